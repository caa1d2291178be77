import { expect, test } from "./playground";

const KERNEL = `.func (.param .f32 r) mine(.param .f32 x) {
  .reg .f32 %f<3>; ld.param.f32 %f1, [x]; neg.f32 %f2, %f1; st.param.f32 [r], %f2; ret; }`;

test("Back undoes a click in the gallery, and brings back a kernel or a list", async ({
  app,
  page,
}) => {
  await app.open();
  await app.source.fill(KERNEL);
  await app.button("fp4 ties").click();
  await expect(app.source).toHaveValue("e2m1(x)");
  await page.goBack();
  await expect(app.source).toHaveValue(KERNEL);

  await app.button("AMD flags").click();
  await app.button("Run").click();
  for (const destroyer of ["Flags hidden by DX10_CLAMP", "Start over"]) {
    await app.button(destroyer).click();
    await expect(app.rows("Operations")).not.toHaveCount(1);
    await page.goBack();
    await expect(app.rows("Operations")).toHaveText([/^v_mul_f32 1e30, 1e30/]);
  }
});

test("Back returns to the last view, and keeps what was done in the one that it leaves", async ({
  app,
  page,
}) => {
  await app.open();
  await app.button("Formats").click();
  await app.button("Formats").click();
  await app.field("Decimal").fill("465");
  await page.goBack();
  await expect(app.source).toHaveValue("x / y");
  await page.goForward();
  await expect(app.field("Decimal")).toHaveValue("465");
  await page.goBack();
  await app.button("Formats").click();
  await expect(app.field("Decimal")).toHaveValue("465");
});

test("a reload keeps an edit that the address has yet to show, and the theme", async ({
  app,
  page,
}) => {
  await page.clock.install();
  await app.open();
  await app.button("Swap light and dark").click();
  await page.clock.pauseAt(Date.now() + 60_000);
  await app.source.fill("x - y");
  expect(new URL(page.url()).hash).toBe("");
  await page.reload();
  await expect(app.source).toHaveValue("x - y");
  await expect(page).toHaveURL(/source=x\+-\+y/);
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(14, 17, 24)");
});

test("a kernel that is too long for a link outlives a reload", async ({ app, page }) => {
  const long = `/* ${"x".repeat(500_000)} */ ${KERNEL}`;
  await app.open({ source: "x + y", chips: "H100" });
  await app.source.fill(long);
  await expect(page.getByRole("alert")).toHaveText(/at most 500,000 characters/);
  expect(new URL(page.url()).hash).toBe("");
  await page.reload();
  await app.expectBits("0xbf800000");
  expect((await app.source.inputValue()) === long).toBe(true);
});
