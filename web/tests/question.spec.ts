import { expect, test } from "./playground";

test("it opens on a live example, and results follow the typing", async ({ app }) => {
  await app.open();
  await app.expectBits("0x3f800000", "0x3f7fffff", "0x3f800000");
  await app.source.clear();
  await app.source.pressSequentially("x + y");
  await app.expectBits("0x43b40000", "0x43b40000", "0x43b40000");
});

test("instructions are searched for and completed, by keyboard or by mouse", async ({
  app,
  page,
}) => {
  await app.open();
  const options = page.getByRole("listbox").getByRole("option");
  await app.source.fill("ftz rcp approx 32");
  await expect(options).toHaveText([/^rcp.approx.ftz.f32/]);
  await app.source.press("ArrowDown");
  await app.source.press("Enter");
  await expect(app.source).toHaveValue("rcp.approx.ftz.f32");
  await app.expectBits("0x3bb60b61");

  await app.source.fill("v_rcp_f3");
  await options.filter({ hasText: "v_rcp_f32" }).click();
  await app.expectBits("0x3bb60b60");

  await app.source.fill("1 + rsq");
  await options.click();
  await expect(app.source).toHaveValue("1 + rsqrt(");
});

test("pasted PTX runs, once its entry is named", async ({ app }) => {
  const entry = (name: string) => `.func (.param .f32 r) ${name}(.param .f32 x) {
    .reg .f32 %f<3>; ld.param.f32 %f1, [x]; ${name}.f32 %f2, %f1; st.param.f32 [r], %f2; ret; }`;
  await app.open();
  await app.source.fill(`.version 8.0\n.target sm_70\n${entry("neg")}\n${entry("abs")}`);
  await expect(app.source).toHaveAccessibleDescription(/name one of the 2 entries/);
  await app.field("Entry").fill("neg");
  await app.expectBits("0xc3340000");
});

test("chips are added and removed, and one that cannot run it says why", async ({ app, page }) => {
  await app.open();
  await app.button("Remove x86").click();
  await app.field("Add a chip").fill("gfx1201");
  await app.field("Add a chip").press("Enter");
  await expect(page.getByRole("article").getByRole("heading")).toHaveText([
    /sm_90a/,
    /gfx942/,
    /gfx1201/,
  ]);
  await app.source.fill("v_add_f32");
  await app.source.press("Escape");
  await page.getByText("Why some chips are left out").click();
  await expect(app.group("Chips")).toContainText("sm_90a lacks `v_add_f32`");
  await app.expectBits("0x43b40000", "0x43b40000");
});

test("the compiler's options and MODE change the results", async ({ app, page }) => {
  await app.open({
    source: "x*y + z",
    operands: ["x=0.1", "y=10", "z=-1"],
    chips: ["sm_90a", "gfx942"],
  });
  await app.expectBits("0x32800000", "0x32800000");
  await page.getByText("Options").click();
  await app.field("Fuse products").selectOption("off");
  await app.expectBits("0x00000000", "0x00000000");
  await app.field("round32").selectOption("up");
  await app.expectBits("0x00000000", "0x34000000");
  await app.field("Types of variables").fill("f16");
  await app.expectBits("0x0000", "0x0000");
});

test("bad input gets a message beside its field, and the last good result stays", async ({
  app,
  page,
}) => {
  const chips = ["sm_90a", "gfx942", "x86"];
  await app.open({ source: "x / y", operands: ["x=180", "y=180"], chips, division: "fast" });
  await page.getByText("Options").click();
  const mistakes = [
    [app.source, "x / ", /the expression ends/],
    [app.source, "div.ful.f32", /nearest valid spelling is `div.full.f32`/],
    [app.source, "", /Type an instruction/],
    [app.field("Decimal", app.group("x")), "1.2.3", /`1.2.3`/],
    [app.field("Hex", app.group("y")), "0x123456789", /does not fit the 32 bits/],
    [app.field("MODE"), "round32=sideways", /unknown value of round32/],
    [app.field("Types of variables"), "f33", /`f33`/],
  ] as const;
  for (const [field, text, message] of mistakes) {
    const good = await field.inputValue();
    await field.fill(text);
    await expect(field).toHaveAccessibleDescription(message);
    await expect(field).toHaveValue(text);
    await expect(page.getByRole("region", { name: "Results" })).toContainText("last good result");
    await expect(app.button("Command")).toHaveCount(0);
    await app.expectBits("0x3f800000", "0x3f7fffff", "0x3f800000");
    await field.fill(good);
    await expect(page.getByRole("alert")).toHaveCount(0);
  }
});

test("a chip is found by any name that the library takes, and keeps that name", async ({
  app,
  page,
}) => {
  await app.open({ source: "rcp", operands: "a=180", chips: "gfx1201" });
  const [search, options] = [
    app.field("Add a chip"),
    page.getByRole("listbox").getByRole("option"),
  ];
  await search.pressSequentially("rtx 409");
  await expect(options).toHaveText(["RTX 4090 sm_89, NVIDIA Ada"]);
  await expect(page.getByRole("article")).toHaveCount(1);
  await options.click();
  await search.fill("AMD Instinct MI300X");
  await search.press("Enter");
  await expect(page.getByRole("article").getByRole("heading")).toHaveText([
    "gfx1201 AMD RDNA4",
    "RTX 4090 sm_89, NVIDIA Ada",
    "AMD Instinct MI300X gfx942, AMD CDNA3",
  ]);
  await expect(page.getByRole("figure", { name: "Number line" })).toContainText("RTX 4090");
  expect(await app.copy("Markdown")).toContain("| `RTX 4090` |");

  await search.fill("RTX 9999");
  await search.press("Enter");
  await expect(search).toHaveAccessibleDescription(/unknown chip `RTX 9999`/);
  await expect(page.getByRole("article")).toHaveCount(3);
});
