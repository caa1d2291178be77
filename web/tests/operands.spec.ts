import { expect, test } from "./playground";

test("decimal, hex, bits, steps and special values all edit one operand", async ({ app }) => {
  await app.open({ source: "neg(x)", chips: "x86" });
  const x = app.group("x");
  const [decimal, hex] = [app.field("Decimal", x), app.field("Hex", x)];
  await decimal.fill("0.1");
  await expect(hex).toHaveValue("0x3dcccccd");
  await expect(x).toContainText("0.100000001490116119384765625");
  await hex.clear();
  await hex.pressSequentially("40400000");
  await expect(decimal).toHaveValue("3.0");
  await app.button("bit 31, sign").click();
  await expect(decimal).toHaveValue("-3.0");
  await app.expectBits("0x40400000");
  await app.button("Next value up").click();
  await expect(hex).toHaveValue("0xc03fffff");
  await app.button("Next value down").click();
  await app.button("Next value down").click();
  await expect(hex).toHaveValue("0xc0400001");
  await app.button("sNaN").click();
  await expect(x).toContainText("signalling NaN");
  await app.expectBits("0xff800001");
});

test("sign, exponent and mantissa each have a colour and a name", async ({ app }) => {
  await app.open({ source: "abs.f16" });
  const colours = new Set<string>();
  for (const [bit, name] of [
    [15, "sign"],
    [10, "exponent"],
    [9, "mantissa"],
  ] as const) {
    await expect(app.group("a").getByText(name, { exact: true })).toBeVisible();
    colours.add(
      await app.button(`bit ${bit}, ${name}`).evaluate((button) => getComputedStyle(button).color),
    );
  }
  expect(colours.size).toBe(3);
});

test("every format from fp4 to f64 is edited bit by bit", async ({ app, page }) => {
  await app.open({ view: "formats" });
  const largest = {
    f64: "0x7fefffffffffffff",
    f32: "0x7f7fffff",
    tf32: "0x7f7fe000",
    f16: "0x7bff",
    bf16: "0x7f7f",
    e4m3: "0x7e",
    e5m2: "0x7b",
    e4m3fnuz: "0x7f",
    e5m2fnuz: "0x7f",
    e8m0: "0xfe",
    e2m3: "0x1f",
    e3m2: "0x1f",
    e2m1: "0x7",
  };
  await expect(page.getByRole("radio")).toHaveCount(Object.keys(largest).length);
  for (const [format, bits] of Object.entries(largest)) {
    await page.getByRole("radio", { name: new RegExp(`^${format}\\b`) }).check();
    await app.button("max").click();
    await expect(app.field("Hex")).toHaveValue(bits);
    await app
      .group("x")
      .getByLabel(/^bit 0,/)
      .click();
    await expect(app.field("Hex")).toHaveValue(`0x${(BigInt(bits) ^ 1n).toString(16)}`);
  }
});

test("a packed operand steps one value at a time, and an integer has its own limits", async ({
  app,
}) => {
  await app.open({ source: "neg.f16x2", operands: "a=1:2", chips: "H100" });
  await app.button("Next value up").last().click();
  await app.expectBits("0xc001bc00");
  await app.source.fill("cvt.rn.f32.s16");
  await app.source.press("Escape");
  await app.button("min").click();
  await app.expectBits("0xc7000000");
});

test("what a button gives keeps its value when the type changes", async ({ app }) => {
  await app.open({ source: "add.f32", operands: ["a=5", "b=2"], chips: "ieee" });
  await app.button("1", app.group("a")).click();
  await app.button("bit 31, sign", app.group("b")).click();
  await app.source.fill("add.f64");
  await app.expectBits("0xbff0000000000000");

  await app.source.fill("add.f32");
  await app.source.press("Escape");
  await app.button("sNaN", app.group("a")).click();
  await expect(app.field("Hex", app.group("a"))).toHaveValue("0x7f800001");
  await app.source.fill("add.f64");
  await expect(app.field("Decimal", app.group("a"))).toHaveValue("nan");
});
