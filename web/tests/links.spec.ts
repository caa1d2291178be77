import { readFileSync } from "node:fs";
import { fromFragment } from "../src/state/link";
import { expect, Playground, test } from "./playground";

// People keep links. Never change this one: it sets every field of version 1.
const VERSION_1 =
  "#view=error&source=x*y+%2B+z+%2F+3&entry=unused&operands=x%3D0.1&operands=y%3D10&operands=z%3D0xc0400000" +
  "&chips=sm_90a&chips=gfx942&mode=round32%3Dup&types=f32&contract=off&ftz=on&division=fast" +
  "&explained=gfx942&along=y&from=1&to=2&reference=x*y&others=free&effort=thorough" +
  "&waveChip=gfx900&waveMode=ieee%3D0&waveInstruction=v_add_f16&waveOperands=1%2C+2" +
  "&waveLog=dx10_clamp%3D0%3Bv_rcp_f32%3B0&waveLog=clear&format=e5m2&pattern=0x7c&v=1";

test("a link of version 1 opens as it always did, and is written back the same", async ({
  app,
  page,
}) => {
  const expectFields = async (fields: Record<string, string>) => {
    for (const [label, value] of Object.entries(fields))
      await expect(app.field(label)).toHaveValue(value);
  };
  await app.open(VERSION_1);
  expect(new URL(await app.copy("Copy link")).hash).toBe(VERSION_1);
  await expectFields({
    Along: "y",
    From: "1",
    To: "2",
    "True value": "x*y",
    "Later operands": "free",
    Cases: "thorough",
  });
  await app.button("Evaluate").click();
  await expectFields({
    Division: "fast",
    "Fuse products": "off",
    "Flush to zero": "on",
    round32: "up",
  });
  await app.expectBits("0x00000000", "0x34400000");
  await expect(page.getByRole("radio", { name: "gfx942" })).toBeChecked();
  await app.button("AMD flags").click();
  await expectFields({ Chip: "gfx900", ieee: "0", Instruction: "v_add_f16", Operands: "1, 2" });
  await expect(app.rows("Operations")).toHaveText([/divide-by-zero$/, /none$/]);
  await app.button("Formats").click();
  await expectFields({ Decimal: "inf" });
});

test("what a link of version 1 leaves out keeps its meaning", async ({ app }) => {
  await app.open("#source=x+%2B+y&chips=x86&v=1");
  expect(await app.copy("Command")).toBe("gpufloat eval 'x + y' x=1 y=1 --chip x86");
  await app.button("AMD flags").click();
  await app.button("Run").click();
  expect(await app.copy("Command")).toBe(
    "gpufloat eval v_mul_f32 1e30 1e30 --chip gfx1100 --mode 0x2f0",
  );
  await app.button("Formats").click();
  await expect(app.group("x")).toContainText("x e4m3");
  await expect(app.field("Hex")).toHaveValue("0x38");
});

test("a link of version 1 keeps its options, its patterns and its plot", async ({ app }) => {
  await app.open(
    "#source=x+%2F+y&operands=x%3D0x43340000&operands=y%3D180&chips=sm_90a&chips=gfx942&chips=x86" +
      "&division=fast&explained=gfx942&from=1&to=333&v=1",
  );
  await app.expectBits("0x3f800000", "0x3f7fffff", "0x3f800000");
  await app.button("Error plot").click();
  expect(await app.copy("Command")).toBe(
    "gpufloat error 'x / y' x=1..=333 y=180 --samples 131072 --chip sm_90a,gfx942,x86 --division fast",
  );
});

// `tests/promises/record` had the release make these: one for each example, and for each choice.
const RELEASED = JSON.parse(
  readFileSync(new URL("../../tests/promises/released/links.json", import.meta.url), "utf8"),
) as { blank: object; links: Record<string, object> };

test("each link that the release made is read as it read it, and opens", async ({ app, page }) => {
  for (const [link, given] of Object.entries(RELEASED.links)) {
    expect(fromFragment(link)).toMatchObject({ ...RELEASED.blank, ...given });
    await app.open(link);
    await expect(async () => expect(new URL(await app.copy("Copy link")).hash).toBe(link)).toPass();
    await expect(page.getByRole("alert")).toHaveText([]);
  }
});

test("the address follows the page, and shows another visitor the same", async ({
  app,
  page,
  context,
}) => {
  await app.open();
  await app.button("trunc from PTX").click();
  await app.field("Decimal").fill("-7.5");
  await expect(page).toHaveURL(await app.copy("Copy link"));

  const visitor = new Playground(await context.newPage());
  await visitor.open(new URL(page.url()).hash);
  await visitor.expectBits("0xc0e00000", "0xc0e00000");
  await expect(visitor.source).toHaveValue(await app.source.inputValue());
});

test("a link that cannot be read says why, and is left as it was", async ({ app, page }) => {
  const links = {
    "#source=rcp&chips=x8": /may have been cut short/,
    "#source=rcp&v=2": /only links of version 1/,
    "#view=constructor&v=1": /its view is none of/,
    [`#${"chips=x86&".repeat(301)}v=1`]: /more than 300 times/,
    [`#source=${"x".repeat(500_000)}&v=1`]: /at most 500,000 characters/,
  };
  for (const [link, message] of Object.entries(links)) {
    await app.open(link);
    await expect(page.getByRole("alert")).toHaveText(message);
    await app.expectBits("0x3f800000", "0x3f7fffff", "0x3f800000");
    expect(new URL(page.url()).hash).toBe(link);
  }
});

const MARKUP = `"><img src=x onerror="document.title='run'"><script>document.title='run'</script>`;

test("text from a hostile link stays text, in every view", async ({ app, page }) => {
  const fields =
    "source entry chips mode types explained along from to reference earlierReference wider example waveChip waveMode waveInstruction waveOperands waveLog format pattern __proto__";
  const hostile = {
    ...Object.fromEntries(fields.split(" ").map((field) => [field, MARKUP])),
    operands: `x=${MARKUP}`,
  };
  const links = [
    hostile,
    { ...hostile, source: "x + __proto__", types: "", mode: "" },
    { ...hostile, source: "x + constructor", types: "", mode: "", operands: ["x=1", "="] },
  ];
  for (const link of links) {
    await app.open(link);
    await expect(app.source).toHaveValue("source" in link ? link.source : MARKUP);
    for (const view of ["Error plot", "AMD flags", "Formats"]) {
      await app.button(view).click();
      await expect(page.getByRole("alert").filter({ hasText: "<img src" }).first()).toBeVisible();
      await expect(page.locator("main :is(img, script)")).toHaveCount(0);
    }
    await expect(page).toHaveTitle(/^gpufloat/);
  }
});

test("a kernel that never ends is stopped", async ({ app }) => {
  const source =
    ".entry k(.param .u64 p) { .reg .b64 %r; ld.param.u64 %r, [p]; L: st.f32 [%r], 0f00000000; bra L; }";
  await app.open({ source, chips: "all" });
  await expect(app.source).toHaveAccessibleDescription(/steps/);
});
