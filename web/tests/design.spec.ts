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

const MATRIX = "wgmma.m64n8k32.f32.e4m3";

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

  test("no number is cut off", async ({ app, page }) => {
    const links: Record<string, string | string[]>[] = [
      { view: "formats", format: "e5m2" },
      { view: "formats", format: "f64", pattern: "1e-300" },
      { view: "wave", waveLog: "dx10_clamp=0;v_fma_f64;180, 1e-300, 1e-310" },
      { view: "error", source: "x / y", operands: "y=180", from: "1", to: "2", chips: "H100" },
      { source: MATRIX, operands: ["a0=0.015625", "b0=0.3", "c=0.01"] },
    ];
    for (const link of links) {
      await app.open(link);
      await expect(page.getByRole("table").first()).toBeVisible();
      const clipped = await page
        .locator("main :is(div, p, .operand-grid input):not(.strip, .bit-buttons *, .bit-buttons)")
        .evaluateAll((all) =>
          all
            .filter(
              (each) => each.clientWidth > 0 && getComputedStyle(each).overflowX !== "visible",
            )
            .filter(
              (each) =>
                each.scrollWidth > each.clientWidth || each.scrollHeight > each.clientHeight,
            )
            .map((each) => each.outerHTML.slice(0, 100)),
        );
      expect(clipped).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
  });

  test("a long exact value shows its exponent, and all its digits on request", async ({ app }) => {
    await app.open({ source: "-x", types: "f64", operands: "x=1e-300" });
    const exact = app.group("x").locator("code");
    await expect(exact).toHaveText(/^1\.0{16}25\d+\[\d+ more digits]\d25e-300$/);
    await exact.getByRole("button").tap();
    await expect(exact).toHaveText(/^1\.\d{700,}e-300$/);
  });

  test("the bits of a matrix operand open in sight", async ({ app }) => {
    await app.open({ source: MATRIX });
    for (const name of ["a1", "b30", "a17"]) {
      await app.field(name).tap();
      await expect(app.group(name)).toBeInViewport({ ratio: 0.99 });
      await expect(app.field(name)).toBeInViewport();
      await expect(app.field(name)).toBeFocused();
    }
  });
});
