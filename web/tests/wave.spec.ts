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

  await app.field("Chip").selectOption("gfx1201");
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
