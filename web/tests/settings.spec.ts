import { expect, test } from "./playground";

const kernel = (name: string, step = "neg") => `.func (.param .f32 r) ${name}(.param .f32 x) {
  .reg .f32 %f<3>; ld.param.f32 %f1, [x]; ${step}.f32 %f2, %f1; st.param.f32 [r], %f2; ret; }`;

test("an example's options end with it, and the visitor's own stay", async ({ app, page }) => {
  await app.open();
  await app.field("Decimal", app.group("x")).fill("4.6875");
  await app.field("Decimal", app.group("y")).fill("0.9375");
  await page.reload();
  await expect(app.field("Value", app.answer("sm_90a"))).toHaveText("5.0000005");
  await app.source.fill("a / b");
  await app.expectBits("0x40a00000", "0x40a00000", "0x40a00000");

  await page.getByText("Options").click();
  await app.field("Division").selectOption("fast");
  await app.source.clear();
  await app.source.pressSequentially("x / y + 0");
  await expect(app.field("Value", app.answer("sm_90a"))).toHaveText("5.0000005");
});

test("a true value is put aside with its question, and can be taken up again", async ({ app }) => {
  const link = { view: "error", types: "f16", from: "1", to: "2", chips: "x86" };
  await app.open({ ...link, source: "x*x", reference: "x*x + 1" });
  await app.source.fill("sqrt(x)");
  await expect(app.field("True value")).toHaveValue("");
  await expect(app.rows("Worst errors")).toHaveText([/x860\.(49\d*|5)x/]);
  await app.button("Use x*x + 1 again").click();
  await expect(app.field("True value")).toHaveValue("x*x + 1");
});

test("an entry and a true value outlast an edit of their kernel, but not another kernel", async ({
  app,
}) => {
  const source = kernel("one") + kernel("two");
  await app.open({ view: "error", source, entry: "two", reference: "-p0", from: "1", to: "1.01" });
  await app.source.fill(kernel("one") + kernel("two", "abs"));
  await expect(app.field("Entry")).toHaveValue("two");
  await expect(app.field("True value")).toHaveValue("-p0");
  await app.source.fill(kernel("three"));
  await expect(app.field("True value")).toHaveValue("");
  await app.button("Evaluate").click();
  await app.expectBits("0xbf800000");
});

test("a note's advice on MODE is a button", async ({ app, page }) => {
  await app.open({ source: "rcp", operands: "a=0", chips: "gfx942", mode: "round32=up" });
  await expect(page.getByRole("main")).not.toContainText("--mode");
  await app.button("set MODE dx10_clamp=0").click();
  await expect(app.answer("gfx942").getByText("divide-by-zero", { exact: true })).toBeVisible();
  await expect(app.field("MODE")).toHaveValue("round32=up,dx10_clamp=0");

  await app.open({ source: "x*y", operands: "x=0x1", chips: "gfx600" });
  await app.expectBits("0x00000000");
  await app.button("MODE compute").click();
  await app.expectBits("0x00000001");
});
