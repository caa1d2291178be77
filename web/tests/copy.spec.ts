import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./playground";

/** Runs a command in a real shell, and gives the words that gpufloat would get. */
function wordsOf(command: string, folder: string): string[] {
  mkdirSync(folder, { recursive: true });
  const script = `gpufloat() { printf '%s\\0' "$@"; }\n${command}`;
  return execFileSync("sh", ["-c", script], { cwd: folder, encoding: "utf8" })
    .split("\0")
    .slice(0, -1);
}

const AWKWARD_PTX = `// it's "$(touch run)" \\ \`\`\` \u202e
/*
END
touch run
*/
.func (.param .f32 r) f$1(.param .f32 x) {
  .reg .f32 %f<3>; ld.param.f32 %f1, [x]; neg.f32 %f2, %f1; st.param.f32 [r], %f2; ret;
}`;
const KERNEL = { source: AWKWARD_PTX, entry: "f$1", operands: "p0=(1 + 2)/4", chips: "H100" };

test("a result is copied as a command that a shell reads back word for word", async ({ app }, {
  outputDir,
}) => {
  await app.open({
    source: "x*y",
    operands: "x=2^-3",
    chips: "gfx942",
    mode: "ieee=0, round32=up",
    ftz: "on",
  });
  expect(wordsOf(await app.copy("Command"), outputDir)).toEqual([
    "eval",
    "x*y",
    "x=2^-3",
    "y=1",
    "--chip",
    "gfx942",
    "--mode",
    "ieee=0, round32=up",
    "--ftz",
  ]);

  await app.open(KERNEL);
  await app.expectBits("0xbf400000");
  expect(wordsOf(await app.copy("Command"), outputDir)).toEqual([
    "eval",
    "kernel.ptx:f$1",
    "p0=(1 + 2)/4",
    "--chip",
    "sm_90a",
  ]);
  expect(readdirSync(outputDir)).toEqual(["kernel.ptx"]);
  expect(readFileSync(join(outputDir, "kernel.ptx"), "utf8")).toBe(`${AWKWARD_PTX}\n`);
});

// wasm/tests/copied.rs compiles and runs these snapshots.
test("each view's result is copied as Rust", async ({ app }) => {
  const links = {
    evaluate: {
      source: "x / y",
      chips: "gfx942",
      mode: "ieee=0",
      types: "f32",
      contract: "off",
      ftz: "on",
      division: "fast",
    },
    kernel: KERNEL,
    error: { view: "error", source: "abs.f16", chips: "H100", from: "1", to: "2", reference: "a" },
    wave: {
      view: "wave",
      waveLog: [";v_rcp_f32;0", "clear", "dx10_clamp=0;v_add_f32;1, 1e-30", ";1/0;"],
    },
    formats: { view: "formats" },
  };
  for (const [name, link] of Object.entries(links)) {
    await app.open(link);
    expect(await app.copy("Rust")).toMatchSnapshot(`${name}.rs`);
  }
});

test("a result is copied as Markdown, with its command and its link", async ({ app }) => {
  await app.open();
  const [markdown, link] = [await app.copy("Markdown"), await app.copy("Copy link")];
  expect(markdown).toContain(
    "`x / y` with `x=180`, `y=180`:\n\n| chip | result | error | flags | evidence |",
  );
  expect(markdown).toContain(
    "| `gfx942` | **`0.99999994` (`0x3f7fffff`)** | -0.5 ulp | inexact (hidden) | inferred |",
  );
  expect(markdown).toContain(
    "```\ngpufloat eval 'x / y' x=180 y=180 --chip sm_90a,gfx942,x86 --division fast\n```",
  );
  expect(markdown).toContain(`(${link})`);

  await app.open(KERNEL);
  expect(await app.copy("Markdown")).toMatch(
    /\n````\ncat > kernel.ptx.*\ngpufloat eval [^\n]*\n````\n/s,
  );
});
