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

test("a typed number outlasts a change of format, and shows in all at once", async ({
  app,
  page,
}) => {
  const choose = (name: string) => page.getByRole("radio", { name: ` (${name})` }).check();
  await app.open({ view: "formats" });
  await app.field("Decimal").fill("465");
  await choose("bf8");
  await expect(app.group("x")).toContainText("normal 448.0");
  await choose("fp4");
  await expect(app.group("x")).toContainText("normal 6.0");
  await expect(app.field("Decimal")).toHaveValue("465");

  const row = (name: RegExp) =>
    app.rows("In every format").filter({ hasText: name }).getByRole("cell");
  await expect(row(/^e4m3 fp8/)).toHaveText(["nan 0x7f", "448.0 0x7e", "overflow, inexact"]);
  await expect(row(/^e2m1 fp4/)).toHaveText(["6.0 0x7", "6.0 0x7", "overflow, inexact"]);
  await expect(row(/^bf16/)).toHaveText(["464.0 0x43e8", "", "inexact"]);
});

test("a pattern takes its exact value into another format", async ({ app, page }) => {
  await app.open({ view: "formats", format: "bf16", pattern: "0x3f81" });
  await expect(app.rows("In every format").first()).toContainText("1.0078125");
  await page.getByRole("radio", { name: "f32", exact: true }).check();
  await expect(app.field("Hex")).toHaveValue("0x3f810000");
});
