// Whole kernels, through `gpufloat/kernel`.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { evaluate, GpufloatError } from "gpufloat";
import { census, elements, fill, Kernel, listKernels, readNpy, writeNpy } from "gpufloat/kernel";

const root = join(import.meta.dirname, "../..");
const example = (name) => readFileSync(join(root, "web/src/kernel/examples", name), "utf8");
const [saxpy, softmax] = ["saxpy.ptx", "softmax.ptx"].map((name) => ({ ptx: example(name) }));
const forAmd = { amdgcn: example("softmax.s") };
const onH100 = (source, settings) => new Kernel(source, { chip: "H100", ...settings });
const values = (buffer) => elements(buffer).map(({ value }) => value);
const lineOf = (text, part) => text.split("\n").findIndex((line) => line.includes(part)) + 1;

function refuses(work, kind, message) {
  assert.throws(work, (error) => {
    assert.ok(error instanceof GpufloatError, String(error));
    assert.match(error.message, message);
    assert.equal(error.kind, kind);
    return true;
  });
}

const kernelWith = (parameters, body, before = "") => ({
  ptx: `.version 8.8\n.target sm_80\n.address_size 64\n${before}
    .entry k(${parameters}) { .reg .b32 r<3>; .reg .b64 d<3>; ${body} }`,
});

test("a kernel writes its buffers in place, and says what it is unsure of", () => {
  const [x, y] = [Float32Array.of(3, 7, 9), Float32Array.of(-0.3, -0.7, 5)];
  const kernel = onH100(saxpy);
  const report = kernel.run({ grid: 1, block: 32 }, { n: 2, a: 0.1, x, y });
  const fused = (a, b) => Math.fround(Math.fround(0.1) * a + Math.fround(b));
  assert.deepEqual([...y], [fused(3, -0.3), fused(7, -0.7), 5]);
  assert.deepEqual(
    report.arguments.map(({ is_written }) => is_written),
    [false, false, false, true],
  );
  assert.equal(report.evidence, "inferred");
  assert.match(report.notes.join(), /these lines were fused/);
  assert.match(kernel.explicit(), /fma\.rn\.f32/);
  assert.deepEqual(kernel.signature.parameters[1], {
    name: "a",
    size: 4,
    type: "f32",
    may_be_pointer: false,
  });
});

test("it finds where NaNs are born, and what made an element", () => {
  const [x, y] = [fill("f32", [2, 32], { ramp: [-4, 1.5] }), fill("f32", [2, 32])];
  const launch = { grid: 2, block: 32, births: true, why: ["y", 1, 31] };
  const { births, history } = onH100(softmax).run(launch, { x, y });
  assert.deepEqual(
    births.filter(({ exception }) => exception === "nan").map(({ line, count }) => [line, count]),
    [[lineOf(softmax.ptx, "div.full"), 2]],
  );
  assert.deepEqual(census(y).nans, { count: 2, first: 62 });
  assert.deepEqual([history.element, history.value.value], ["y[1,31]", "nan"]);
  assert.match(history.sums[0], /32 terms is a tree of 5 levels/);
});

test("two vendors' kernels are compared on copies, and each agrees with its instructions", () => {
  const [x, y] = [fill("f32", [32], { normal: [0, 2] }), fill("f32", [32])];
  const other = new Kernel(forAmd, { chip: "MI300X" });
  const found = onH100(softmax).compare(other, { grid: 1, block: 32 }, { x, y });
  assert.deepEqual(new Set(values(y)), new Set(["0.0"]));
  const [first, second] = found.outputs.map((output) => values(output.y));
  const differing = first.filter((value, place) => value !== second[place]).length;
  assert.ok(differing > 0);
  assert.equal(found.differences[0].differing, differing);
  assert.equal(found.parting.cause, "approximation");
  assert.match(found.parting.explanation, /approximate unit/);
  for (const [side, [{ instruction, operands, result }]] of found.parting.steps.entries()) {
    const bits = operands.map((operand) => operand.bits);
    assert.equal(evaluate(instruction, bits, { chips: [found.sides[side]] })[0].bits, result.bits);
  }
});

test("the other side may have a launch of its own", () => {
  const kernel = onH100({ ptx: example("sum.ptx") });
  const given = { x: fill("f32", [256], { normal: [0, 1] }), total: new Float32Array(1) };
  const differing = (against) =>
    kernel.compare(kernel, { grid: 8, block: 32, against }, given).differences[0].differing;
  assert.deepEqual([differing({}), differing({ seed: 1 })], [0, 1]);
});

test("both modules read Blackwell's PTX", () => {
  const body = "ld.param.u64 d0, [p]; ld.b64 d1, [d0]; add.rn.f32x2 d1, d1, d1; st.b64 [d0], d1;";
  const pair = Float32Array.of(1.5, -4);
  new Kernel(kernelWith(".param .u64 p", body), { chip: "B200" }).run({ grid: 1, block: 1 }, [
    pair,
  ]);
  assert.deepEqual([...pair], [3, -8]);
  const ptx = `.func (.param .f32 r) f(.param .f32 x) { .reg .f32 v; ld.param.f32 v, [x];
    max.f32 v, v, 0f40000000, 0f40400000; st.param.f32 [r], v; ret; }`;
  assert.equal(evaluate({ ptx }, [1], { chips: ["B200"] })[0].value, "3.0");
});

test("arguments that share memory share it in the kernel too", () => {
  const body = `ld.param.u64 d0, [p]; ld.param.u64 d1, [q];
    st.u32 [d0+4], 7; ld.u32 r0, [d1]; st.u32 [d1+4], r0;`;
  const kernel = onH100(kernelWith(".param .u64 p, .param .u64 q", body));
  const [all, launch] = [new Uint32Array(3), { grid: 1, block: 1 }];
  kernel.run(launch, [all, all.subarray(1)]);
  assert.deepEqual([...all], [0, 7, 7]);
  refuses(() => kernel.run(launch, [all.subarray(1), all]), "BadOperands", /p1 overlaps p0/);
});

test("a variable is set, and one that is not set is noted", () => {
  const body = "ld.param.u64 d0, [p]; ld.const.u32 r0, [c]; st.u32 [d0], r0;";
  const kernel = onH100(kernelWith(".param .u64 p", body, ".const .u32 c;"));
  const [out, launch] = [new Uint32Array(1), { grid: 1, block: 1 }];
  assert.match(kernel.run(launch, [out]).notes.join(), /Nothing sets the constant `c`/);
  kernel.run({ ...launch, variables: { c: 9 } }, [out]);
  assert.equal(out[0], 9);
});

test("a whole number is refused where the text does not say whether it is a float", () => {
  const amdgcn = forAmd.amdgcn.replace(
    "    .group_segment_fixed_size",
    "      - .offset: 16\n        .size: 4\n        .value_kind: by_value\n$&",
  );
  const kernel = new Kernel({ amdgcn }, { chip: "MI300X" });
  const run = (scale) =>
    kernel.run({ grid: 1, block: 32 }, { x: fill("f32", [32]), y: fill("f32", [32]), scale });
  refuses(() => run(2), "BadOperands", /^scale: .*"2\.0" for a float/);
  assert.deepEqual(
    ["2", "2.0", 2.5].map((scale) => run(scale).arguments[2].value),
    ["2 (u32)", "2.0 (f32)", "2.5 (f32)"],
  );
});

test("an address is checked in all its 64 bits", () => {
  for (const offset of [2 ** 32, -4]) {
    const body = `ld.param.u64 d0, [p]; add.s64 d0, d0, ${offset}; st.global.u32 [d0], 1;`;
    const run = () =>
      onH100(kernelWith(".param .u64 p", body)).run({ grid: 1, block: 1 }, [new Uint32Array(4)]);
    refuses(run, "Fault", new RegExp(`^line 5, .*out of bounds: it is at offset ${offset} `));
  }
});

test("what a progress callback throws ends the run", () => {
  const endless = onH100(kernelWith("", "again: bra again;"));
  const onProgress = () => assert.fail("enough");
  assert.throws(() => endless.run({ grid: 1, block: 1, onProgress }, []), /enough/);
  refuses(() => endless.run({ grid: 1, block: 1, max_steps: 1000 }, []), "Fault", /endless/);
});

test("buffers are filled from a pattern or a seed", () => {
  assert.deepEqual(values(fill("f16", [3], { repeat: ["nan", 0.5] })), ["nan", "0.5", "nan"]);
  assert.deepEqual(values(fill("s8", [3], { ramp: [-1, 1.5] })), ["-1", "0", "2"]);
  assert.deepEqual(values(fill("e2m1", [3], { ramp: [2, 1.5] })), ["2.0", "4.0", "4.0"]);
  const drawn = (pattern) => values(fill("f64", [4096], pattern)).map(Number);
  const mean = (numbers) => numbers.reduce((sum, each) => sum + each) / numbers.length;
  const [uniform, normal] = [drawn({ uniform: [2, 4] }), drawn({ normal: [5, 3], seed: 1 })];
  // SplitMix64 begins with 0xe220a8397b1dcdaf. Links rely on it.
  assert.equal(uniform[0], 2 + (2 * Number(0xe220a8397b1dcdafn >> 11n)) / 2 ** 53);
  assert.ok(uniform.every((each) => each >= 2 && each < 4));
  assert.ok(Math.abs(mean(normal) - 5) < 0.2);
  assert.ok(Math.abs(mean(normal.map((each) => (each - 5) ** 2)) - 9) < 0.6);
  assert.notDeepEqual(drawn({ normal: [5, 3], seed: 2 }), normal);
});

test(".npy files are read and written", () => {
  const file = readFileSync(join(root, "docs/logits.npy"));
  const logits = readNpy(file);
  assert.deepEqual([logits.type, logits.bytes.length], ["f32", 2048]);
  assert.deepEqual(Buffer.from(writeNpy(logits)), file);

  const narrow = fill("bf16", [2, 3], { ramp: [1, 1] });
  const saved = Buffer.from(writeNpy(narrow)).toString("latin1");
  const changed = (from, to) => Buffer.from(saved.replace(from, to), "latin1");
  assert.deepEqual(values(readNpy(changed("<u2", "<V2"), "bf16")), values(narrow));
  assert.deepEqual(readNpy(changed("False", "True ")).shape, [3, 2]);
  refuses(() => readNpy(changed("<u2", "<V2")), "BadFile", /names no type/);
  refuses(() => readNpy(file, "f16"), "BadFile", /size of f16/);
  refuses(() => readNpy(file.subarray(0, 200)), "BadFile", /ends within its data/);
  refuses(() => readNpy(changed("(2, 3), }       ", "(2147483647,), }")), "BadFile", /./);
});

test("bad input is refused with its cause, and the module goes on working", () => {
  const [kernel, launch] = [onH100(softmax), { grid: 1, block: 32 }];
  const given = { x: new Float32Array(32), y: new Float32Array(32) };
  const misspelt = { ptx: softmax.ptx.replace("ex2.approx", "ex3.approx") };
  for (const [work, kind, message] of [
    [() => onH100(misspelt), "BadProgram", new RegExp(`^line ${lineOf(softmax.ptx, "ex2")}:`)],
    [() => onH100(forAmd), "Unsupported", /AMD's chips/],
    [() => onH100(softmax.ptx), "BadSettings", /\{ ptx \} or \{ amdgcn \}/],
    [() => kernel.run({ ...launch, gird: 1 }, given), "BadSettings", /unknown field `gird`/],
    [() => kernel.run({ grid: 1 }, given), "BadSettings", /the block needs/],
    [() => kernel.run({ ...launch, block: 2000 }, given), "BadOperands", /1 to 1024/],
    [() => kernel.run({ ...launch, grid: 2 }, given), "Fault", /block \(1,0,0\).*out of bounds/],
    [() => kernel.run({ ...launch, why: ["y", 32] }, given), "BadOperands", /no element \[32\]/],
    [() => kernel.run(launch, { ...given, y: [1, 2] }), "BadOperands", /^y: give/],
    [() => kernel.run(launch, { ...given, y: new Float32Array(0) }), "Fault", /has 0 bytes/],
    [() => kernel.run(launch, [given.x, given.y, 1]), "BadOperands", /takes 2 arguments/],
    [() => fill("f32", [1 << 16, 1 << 16]), "BadOperands", /at most 256 MiB/],
    [() => fill("u8", [300], { ramp: [0, 1] }), "BadNumber", /`256` is not a value of u8/],
    [() => fill("f16x2", [1], { normal: [0, 1] }), "BadSettings", /only repeat/],
    [() => fill("f32", [1], { repeat: [] }), "BadSettings", /no value/],
    [() => elements({ type: "f32", shape: [2], bytes: new Uint8Array(4) }), "BadOperands", /8 b/],
  ]) {
    refuses(work, kind, message);
  }
  assert.deepEqual(new Set(given.y), new Set([0]));
  kernel.run(launch, given);
  assert.deepEqual(new Set(given.y), new Set([1 / 32]));
  const both = { ptx: saxpy.ptx + softmax.ptx.slice(softmax.ptx.indexOf(".visible")) };
  assert.deepEqual([listKernels(both), listKernels(forAmd)], [["saxpy", "softmax"], ["softmax"]]);
});
