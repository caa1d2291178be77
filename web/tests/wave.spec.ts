import { expect, test } from "./playground";

test("MODE is edited field by field", async ({ app, page }) => {
  await app.open({ view: "wave", waveMode: "" });
  const register = app.field("MODE register");
  await expect(register).toHaveText("0x3f0");
  const edits = [
    ["round32", "up", "0x3f1"],
    ["round64", "zero", "0x3fd"],
    ["denorm32", "flush", "0x3cd"],
    ["denorm64", "flush_inputs", "0x38d"],
    ["dx10_clamp", "0", "0x28d"],
    ["ieee", "0", "0x8d"],
    ["fp16_ovfl", "1", "0x80008d"],
  ] as const;
  for (const [field, value, bits] of edits) {
    await app.field(field).selectOption(value);
    await expect(register).toHaveText(bits);
  }
  await app.field("overflow").check();
  await expect(register).toHaveText("0x80808d");
  await expect(page.getByText("overflow (traps)")).toBeVisible();

  await app.field("Chip").fill("gfx1201");
  await expect(app.field("dx10_clamp")).toHaveCount(0);
  await expect(register).toHaveText("0x80008d");
  await app.field("MODE").fill("0xf2");
  await expect(app.field("round32")).toHaveValue("down");
});

test("flags build up over operations, until they are cleared", async ({ app, page }) => {
  await app.open({ view: "wave" });
  const set = page
    .getByRole("list", { name: "Flags" })
    .getByRole("listitem")
    .filter({ hasText: "1" });
  const run = async (instruction: string, operands: string) => {
    await app.field("Instruction").fill(instruction);
    await app.field("Operands").focus();
    await app.field("Operands").fill(operands);
    await app.field("Operands").press("Enter");
  };
  await run("v_rcp_f32", "0");
  await run("v_sub_f32", "inf, inf");
  await run("v_add_f32", "1 1");
  await expect(set).toHaveText(["1 invalid", "1 divide-by-zero"]);

  await run("v_add_f32", "1");
  await expect(app.field("Operands")).toHaveAccessibleDescription(/takes 2 operands/);
  await run("v_nothing", "1");
  await expect(app.field("Instruction")).toHaveAccessibleDescription(/unknown instruction/);
  await expect(app.rows("Operations")).toHaveCount(3);

  await app.button("Clear flags").click();
  await expect(set).toHaveCount(0);
  await run("v_add_f32", "1, 1e-30");
  await expect(set).toHaveText(["1 inexact"]);
  await app.button("Start over").click();
  await expect(app.rows("Operations")).toHaveCount(0);
});

test("it opens in the default MODE, and Enter runs operations and expressions", async ({ app }) => {
  await app.open();
  await app.button("AMD flags").click();
  await expect(app.field("MODE register")).toHaveText("0x3f0");
  await app.button("set MODE dx10_clamp=0").click();
  const operations = { div: "1, 3", rcp: "1 / 4", "1/0": "" };
  for (const [source, operands] of Object.entries(operations)) {
    await app.field("Operands").fill(operands);
    await app.field("Instruction").fill(source);
    await app.field("Instruction").press("Enter");
  }
  await expect(app.rows("Operations")).toHaveText([
    /^div 1, 30x2f00.33333334inexact/,
    /^rcp 1\/40x2f04.0no flags/,
    /^1\/0 0x2f0infdivide-by-zero/,
  ]);
});

test("a setting outlasts a chip that lacks it", async ({ app, page }) => {
  await app.open({ view: "wave" });
  await app.field("Chip").fill("RX 9070");
  await expect(page.getByText("gfx1201 has no place for dx10_clamp=0")).toBeVisible();
  await app.field("round32").selectOption("up");
  await app.field("Chip").fill("H100");
  await expect(app.field("Chip")).toHaveAccessibleDescription(/AMD/);
  await expect(app.button("Run")).toBeDisabled();
  await app.field("Chip").fill("gfx1100");
  await expect(app.field("MODE register")).toHaveText("0x2f1");
});
