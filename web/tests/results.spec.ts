import { expect, test } from "./playground";

test("chips stand side by side, with the differing bits, the distance and the flags", async ({
  app,
}) => {
  await app.open({ source: "rcp", operands: "a=180", chips: ["H100", "gfx1201", "gfx942"] });
  const [nvidia, amd] = [app.answer("sm_90a"), app.answer("gfx1201")];
  await expect(nvidia.locator("mark")).toHaveCount(0);
  await expect(amd.locator("mark")).toHaveText(["0"]);
  await expect(amd.getByRole("img")).toHaveAccessibleName(/differing in bits 0$/);
  await expect(amd).toContainText("-1 ulp from H100");
  await expect(amd).toContainText("error -0.7111 ulp");
  await expect(amd.getByText("inexact", { exact: true })).toBeVisible();
  await expect(app.answer("gfx942")).toContainText("inexact (hidden)");
});

test("the evidence badge explains itself", async ({ app, page }) => {
  await app.open();
  await app.button("Evidence: sampled").click();
  const note = page.getByRole("note");
  await expect(note).toContainText("sampled: equals every result captured from an H200");
  await expect(note.getByRole("definition")).toHaveCount(5);
  await page.keyboard.press("Escape");
  await expect(note).toBeHidden();
});

test("the number line shows the exact value between its neighbours, and each chip's result", async ({
  app,
  page,
}) => {
  await app.open({ source: "fp4(x)", operands: "x=2.25", chips: "B200" });
  const line = page.getByRole("figure", { name: "Number line" });
  await expect(line.getByRole("group")).toHaveText([/^1.5/, /^2.0.*B200$/, /^3.0/, /^4.0/]);
  await expect(line).toContainText("exact 2.25");
  const [two = 0, three = 0] = await line.locator("i").evaluateAll((dots) =>
    dots
      .slice(1)
      .map((dot) => dot.getBoundingClientRect())
      .map(({ x, width }) => x + width / 2),
  );
  const pin = await line.locator(".truth").boundingBox();
  expect(((pin?.x ?? 0) - two) / (three - two)).toBeCloseTo(0.25, 1);

  const bits = page.getByRole("figure", { name: "Kept and dropped bits" });
  await expect(bits.locator("div")).toHaveText(["10kept", "01dropped"]);
});

test("an expression is explained step by step, on the chosen chip", async ({ app, page }) => {
  await app.open({ source: "x*y + z", operands: ["x=1e30", "y=1e30"], chips: ["H100", "x86"] });
  const steps = page.getByRole("list", { name: "Steps" }).getByRole("listitem");
  await expect(steps).toHaveText([/^fma.rn.f32\(1e30, 1e30, 1.0\) = inf/]);
  await page.getByRole("radio", { name: "x86" }).check();
  await expect(steps).toHaveText([
    /^mulss.*x\*y.*first exception.*overflow/,
    /^addss\(inf, 1.0\) = inf/,
  ]);
});

const GALLERY = {
  "180 / 180": ["0x3f800000", "0x3f7fffff", "0x3f800000"],
  "The V_FRACT bug": ["0x3f800000", "0x3f7fffff", "0x3f7fffff"],
  "abs.f16 of a NaN": ["0x7e05", "0x7fff"],
  "fp8 saturation": ["0x7e", "0x7f", "0x7f"],
  "fp4 ties": ["0x4", "0x4", "0x4"],
  "NaN to integer": ["0x00000000", "0x00000000", "0x80000000", "0x00000000"],
  "trunc from PTX": ["0x80000000", "0x80000000"],
  "x*s - y*s": ["0x45f76000", "0x45f76000", "0x00000000"],
  "A tensor core's sum": ["0x43800c00"],
};

test("each example of the gallery is one click away", async ({ app, page }) => {
  await app.open({ view: "formats" });
  for (const [title, bits] of Object.entries(GALLERY)) {
    await app.button(title).click();
    await app.expectBits(...bits);
    await expect(
      page.getByRole("region", { name: "Gallery" }).getByRole("button", { pressed: true }),
    ).toHaveText(title);
  }
  await app.button("Flags hidden by DX10_CLAMP").click();
  await expect(app.rows("Operations")).toHaveText([
    /divide-by-zero \(hidden\)none$/,
    /divide-by-zero$/,
    /divide-by-zero, inexact$/,
  ]);
});

test("a matrix instruction shows what it kept of each term", async ({ app }) => {
  await app.open();
  await app.button("A tensor core's sum").click();
  await expect(app.rows("Aligned terms")).toHaveText([/^c/, /^a0\*b0/, /0\.093750\.00390625$/]);

  await app.open({
    source: "tcgen05.mma.cta_group::1.kind::mxf4.block_scale.scale_vec::2X.f32.e2m1.e2m1.ue8m0",
    chips: "sm_100a",
    operands: ["a0=2", "b0=3"],
  });
  await expect(app.field("sa0")).toHaveValue("1");
  await app.expectBits("0x40c00000");
});
