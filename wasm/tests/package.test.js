// The packed tarball, as a user gets it: installed in a folder outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import * as gpufloat from "gpufloat";
import * as kernels from "gpufloat/kernel";

const MAX_GZIPPED_BYTES = 700_000;

const root = join(import.meta.dirname, "..");
const folder = mkdtempSync(join(tmpdir(), "gpufloat-"));
after(() => rmSync(folder, { recursive: true }));

function run(program, ...words) {
  try {
    return execFileSync(program, words, { cwd: folder, encoding: "utf8" }).trim();
  } catch (error) {
    assert.fail(`${error.message}\n${error.stdout}`);
  }
}

const write = (name, text) => writeFileSync(join(folder, name), text);
const tarball = join(folder, run("npm", "pack", "--silent", root));
write("package.json", '{ "type": "module" }');
run("npm", "install", "--offline", tarball);

const readme = readFileSync(join(root, "README.md"), "utf8");
const examples = [...readme.matchAll(/```js\n(.*?)```/gs)].map((match) => match[1]);

/** Each of the reports must have just the fields of the type that it is listed under. */
function checkTypes(module, example, reports) {
  const checks = Object.entries(reports).map(
    ([type, report]) => `(${JSON.stringify(report)}) satisfies import("${module}").${type};`,
  );
  write("types.ts", [example, ...checks].join("\n"));
  const compiler = join(root, "node_modules/.bin/tsc");
  assert.equal(run(compiler, "--strict", "--noEmit", "--module", "nodenext", "types.ts"), "");
}

test("what a first visit downloads is small enough, gzipped", (context) => {
  const installed = join(folder, "node_modules/gpufloat/dist");
  const read = (name) => readFileSync(join(installed, name));
  const scripts = readdirSync(installed).filter((name) => name.endsWith(".js"));
  const downloads = [read("binding_bg.wasm"), Buffer.concat(scripts.map(read))];
  const size = downloads.reduce((sum, bytes) => sum + gzipSync(bytes, { level: 9 }).length, 0);
  context.diagnostic(`${size} bytes`);
  assert.ok(size < MAX_GZIPPED_BYTES, `${size} bytes`);
});

test("the README's examples print what their comments say", () => {
  for (const example of examples) {
    write("example.js", example);
    const promised = [...example.matchAll(/console\.log.*; \/\/ (.*)/g)].map((match) => match[1]);
    assert.deepEqual(run("node", "example.js").split("\n"), promised);
  }
});

test("the browsers' entry refuses calls until it is loaded", () => {
  write(
    "browser.js",
    `import { readFileSync } from "node:fs";
     import { init, listChips } from "./node_modules/gpufloat/dist/index.js";
     try { listChips(); } catch (error) { console.log(error.kind); }
     await init(readFileSync(new URL(import.meta.resolve("gpufloat/gpufloat.wasm"))));
     console.log(listChips()[0].chip);`,
  );
  assert.equal(run("node", "browser.js"), "NotLoaded\nieee");
});

test("the types in js/reports.ts have just the fields of the library's reports", async () => {
  const card = {
    name: "",
    driver: "",
    run: ({ length }) => Promise.resolve(new Uint32Array(length)),
  };
  const search = { ranges: ["a=1..=1.0001"] };
  const reports = {
    Comparison: gpufloat.compare("fma(x, y, 1) / 3", [0.1, 0.2]),
    Outcome: new gpufloat.Program("rcp").evaluate([3]),
    "Signature[]": gpufloat.signatures("rcp"),
    "Accuracy[]": gpufloat.accuracy("rcp", search),
    Diff: gpufloat.diff({ source: "rcp", chip: "H100" }, { source: "rcp", chip: "MI300X" }, search),
    Specials: gpufloat.specials("rcp"),
    "ChipEntry[]": gpufloat.listChips(),
    "InstructionEntry[]": gpufloat.listInstructions("x86"),
    Vocabulary: gpufloat.vocabulary(),
    Mode: gpufloat.readMode("gfx900"),
    Anatomy: gpufloat.inspect("e2m3x2", 1),
    "FormatValue[]": gpufloat.values("e5m2"),
    "Decoded[]": gpufloat.decode(0.1),
    "Cast[]": gpufloat.cast("e4m3", [500]),
    Survey: await gpufloat.survey(card),
  };
  checkTypes("gpufloat", examples[0], reports);
});

test("so have those in js/kernel/reports.ts", () => {
  const ptx = readFileSync(join(root, "../web/src/kernel/examples/saxpy.ptx"), "utf8");
  const [fused, apart] = [true, false].map(
    (contract) => new kernels.Kernel({ ptx }, { chip: "H100", contract }),
  );
  const given = {
    n: 2,
    a: 0.1,
    x: Float32Array.of(3, Infinity),
    y: Float32Array.of(-0.3, -Infinity),
  };
  const settings = { grid: 1, block: 2, births: true, why: ["y", 0] };
  const comparison = fused.compare(apart, settings, given);
  assert.ok(comparison.parting && comparison.reports[0].births.length > 0);
  checkTypes("gpufloat/kernel", examples[1], {
    KernelSignature: fused.signature,
    Comparison: { ...comparison, outputs: [{}, {}] },
    Census: kernels.census(comparison.outputs[0].y),
  });
});

test("the kernels' entry for browsers loads without the other module", () => {
  write(
    "late.js",
    `import { readFileSync } from "node:fs";
     import { init, fill } from "./node_modules/gpufloat/dist/kernel/index.js";
     try { fill("f32", [2]); } catch (error) { console.log(error.kind); }
     await init(readFileSync(new URL(import.meta.resolve("gpufloat/kernel.wasm"))));
     console.log(fill("f32", [2]).bytes.length);`,
  );
  assert.equal(run("node", "late.js"), "NotLoaded\n8");
});
