import { expect, test } from "./playground";

test("the explorer shows every value of a small format", async ({ app, page }) => {
  await app.open({ view: "formats" });
  const values = page.getByRole("toolbar", { name: "Values" }).getByRole("button");
  await expect(values).toHaveCount(256);
  await page.getByRole("radio", { name: "e2m1" }).check();
  const sizes = ["0.0", "0.5", "1.0", "1.5", "2.0", "3.0", "4.0", "6.0"];
  await expect(values.locator("span")).toHaveText([...sizes, ...sizes.map((size) => `-${size}`)]);

  await values.nth(4).click();
  await expect(page.getByText("What rounds to it")).toContainText("[1.75, 2.5]");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(app.field("Decimal")).toHaveValue("-2.0");
});
