import { expect, test } from "./playground";

test("it follows the system's light or dark, and can be swapped", async ({ app, page }) => {
  await app.open();
  const [body, light, dark] = [page.locator("body"), "rgb(245, 244, 240)", "rgb(14, 17, 24)"];
  await expect(body).toHaveCSS("background-color", light);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(body).toHaveCSS("background-color", dark);
  await app.button("Swap light and dark").click();
  await expect(body).toHaveCSS("background-color", light);
});

test("it works by keyboard alone", async ({ app, page }) => {
  await app.open({ source: "neg(x)", chips: "x86" });
  const sign = app.button("bit 31, sign");
  for (let stops = 0; !(await sign.evaluate((button) => button.matches(":focus"))); stops++) {
    expect(stops).toBeLessThan(30);
    await page.keyboard.press("Tab");
  }
  await expect(sign).toHaveCSS("outline-style", "solid");
  for (const key of ["Space", "End", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
  await app.expectBits("0x3f800002");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  await app.expectBits("0x3f800003");
});

test.describe("on a phone", () => {
  const width = 360;
  test.use({ viewport: { width, height: 740 }, hasTouch: true });

  test("nothing is wider than the screen, and a bit is large enough to tap", async ({
    app,
    page,
  }) => {
    const expectToFit = async () =>
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    await app.open({ source: "x / 3", types: "f64", operands: "x=1e-300" });
    await expectToFit();
    const bit = app.button("bit 63, sign");
    expect((await bit.boundingBox())?.width).toBeGreaterThanOrEqual(24);
    await bit.tap();
    await expect(app.field("Decimal")).toHaveValue("-1e-300");

    const gallery = page.getByRole("region", { name: "Gallery" });
    for (const button of await gallery.or(page.getByRole("navigation")).getByRole("button").all()) {
      await button.tap();
      await expectToFit();
    }
  });
});
