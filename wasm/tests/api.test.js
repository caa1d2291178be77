import assert from "node:assert/strict";
import { test } from "node:test";
import * as gpufloat from "gpufloat";

const { Alu, Program, compare, evaluate, inspect } = gpufloat;
const h100 = (source) => new Program(source, { chip: "H100" });
const refuses = (call, kind, message) =>
  assert.throws(call, { name: "GpufloatError", kind, message });

test("operands are text, numbers or bits, in order or by name", () => {
  const divide = h100("div.full.f32");
  for (const operands of [["4.6875", "15/16"], [4.6875, 0.9375], { b: 0x3f700000n, a: 4.6875 }]) {
    assert.equal(divide.evaluate(operands).bits, "0x40a00001");
  }
});

test("a number is rounded once, from its exact value", () => {
  const cases = [
    [1 + 2 ** -24, "0x3f800000"],
    [1 + 2 ** -24 + 2 ** -52, "0x3f800001"],
    [2 ** -150, "0x00000000"],
    [-0, "0x80000000"],
    [-Infinity, "0xff800000"],
    [NaN, "0x7fc00000"],
  ];
  for (const [number, bits] of cases) assert.equal(inspect("f32", number).bits, bits);
  for (const number of [Math.PI, -0.1, 1e-310, Number.MIN_VALUE, Number.MAX_VALUE, 2 ** 60 + 256]) {
    const [bits] = new BigUint64Array(Float64Array.of(number).buffer);
    assert.equal(BigInt(inspect("f64", number).bits), bits);
  }
});

test("bulk calls take and give typed arrays", () => {
  const many = Float32Array.from({ length: 20_001 }, (_, index) => index);
  const sums = h100("add.rn.f32").map(many.subarray(1), many.subarray(0, -1));
  assert.deepEqual(
    sums,
    many.subarray(1).map((x) => 2 * x - 1),
  );
  assert.deepEqual(
    h100("e4m3").map(Float32Array.of(1, -0.3, 1e6)),
    Uint8Array.of(0x38, 0xaa, 0x7e),
  );
  assert.deepEqual(h100("cvt.rzi.s8.f64").map(Float64Array.of(-1.5, 300)), Int8Array.of(-1, 127));
  assert.deepEqual(h100("cvt.rn.f64.s16").map(Int16Array.of(-2)), Float64Array.of(-2));
  assert.deepEqual(h100("abs.f16").map(new Uint16Array()), new Uint16Array());

  const scale = new Program("v_div_scale_f32", { chip: "gfx1100" });
  const [one, two] = [Float32Array.of(1), Float32Array.of(2)];
  assert.deepEqual(scale.mapBits(one, two, one), [Uint32Array.of(0x3f800000), Uint8Array.of(0)]);
});

test("bad input is refused with its cause, and the module goes on working", () => {
  const add = h100("add.f16");
  const word = Uint16Array.of(1);
  refuses(() => h100("add.f33"), "UnknownName", /nearest valid spelling is `add.f32`/);
  refuses(() => add.map(Float32Array.of(1), word), "BadOperands", /a is f16: give a Uint16Array/);
  refuses(() => add.map(word), "BadOperands", /a column for each of a, b/);
  refuses(() => add.map(word, Uint16Array.of(1, 2)), "BadOperands", /one length/);
  refuses(() => add.map(word, Uint32Array.of(0x10000)), "BadOperands", /does not fit/);
  refuses(() => add.evaluate([1, -1n]), "BadNumber", /cannot be negative/);
  refuses(() => add.evaluate([1, null]), "BadSettings", /must be a string/);
  refuses(() => evaluate("rcp", [1], { flush: true }), "BadSettings", /unknown field `flush`/);
  refuses(() => evaluate(5, [1]), "BadSettings", /the source must be a string/);
  refuses(() => evaluate(`${"(".repeat(999)}x`, [1]), "BadProgram", /nested more than/);
  refuses(() => new Program("rcp", { chip: "all" }), "UnknownName", /one chip is needed/);
  refuses(() => new Alu("h100"), "Unsupported", /no MODE register/);
  refuses(() => inspect("f64x9", 1), "UnknownName", /unknown type/);
  assert.equal(add.evaluate([1, 2]).value, "3.0");
});

test("flags stay set until they are cleared", () => {
  const alu = new Alu("gfx1100");
  assert.deepEqual(alu.run("v_rcp_f32", [0]).suppressed_flags, ["divide-by-zero"]);
  assert.deepEqual(alu.flags, []);
  assert.deepEqual(alu.run("1 / x", ["1/3 - 1/3"]).suppressed_flags, ["divide-by-zero"]);
  alu.mode = "dx10_clamp=0";
  alu.run("v_rcp_f32", [0]);
  alu.run("v_add_f32", [1, 1e-30]);
  assert.deepEqual([alu.mode, alu.flags], ["0x2f0", ["divide-by-zero", "inexact"]]);
  alu.clearFlags();
  assert.deepEqual(alu.flags, []);
});

test("every choice of every MODE field reads back", () => {
  assert.deepEqual(
    gpufloat.readMode("gfx1201").fields.map((field) => field.name),
    ["round32", "round64", "denorm32", "denorm64", "fp16_ovfl"],
  );
  for (const { name, choices } of gpufloat.readMode("gfx1100").fields) {
    for (const choice of choices) {
      const { fields } = gpufloat.readMode("gfx1100", `${name}=${choice}`);
      assert.equal(fields.find((field) => field.name === name).value, choice);
    }
  }
});

test("every type that an instruction takes can be taken apart", () => {
  const entries = ["ieee", "B200", "gfx950"].flatMap((chip) => gpufloat.listInstructions(chip));
  for (const type of new Set(entries.flatMap((entry) => [...entry.operands, ...entry.results]))) {
    for (const { bits } of inspect(type, 0n).landmarks) {
      const fields = inspect(type, bits)
        .parts.toReversed()
        .flatMap((part) => part.fields);
      assert.equal(BigInt(`0b${fields.map((field) => field.binary).join("")}`), BigInt(bits), type);
    }
  }
});

test("neighbours are the next values in order, and end where the type does", () => {
  for (const { format } of gpufloat.vocabulary().formats.filter(({ bits }) => bits <= 8)) {
    for (const { bits } of gpufloat.values(format)) {
      const [part] = inspect(format, bits).parts;
      const [decoded] = gpufloat.decode(bits, [format]);
      const beside = ({ below, above }) =>
        [below, above].map((x) => x?.value.replace(/^-0.0$/, "0.0"));
      assert.deepEqual(beside(part), beside(decoded), `${bits} in ${format}`);
    }
  }
  assert.equal(inspect("f64", "inf").parts[0].above, null);
  assert.equal(inspect("s8", -128).parts[0].below, null);
  assert.equal(inspect("u64", 0).parts[0].below, null);
  assert.equal(inspect("tf32", 1).parts[0].above.bits, "0x3f802000");
  assert.equal(inspect("f16x2", "1:2").parts[1].above.bits, "0x40013c00");
});

test("the number line places the true value among its neighbours", () => {
  const line = (...question) => compare(...question).line;
  const tie = line("fp4", [2.5], { chips: ["B200"] });
  assert.deepEqual(
    tie.ticks.map((tick) => tick.value),
    ["1.5", "2.0", "3.0", "4.0"],
  );
  assert.deepEqual([tie.exact, tie.ticks[1].chips], [1.5, ["sm_100a"]]);

  const nan = line("s32", [NaN], { chips: ["H100", "x86"] });
  assert.deepEqual([nan.exact, nan.distances], [null, ["0", "-2147483648"]]);
  assert.deepEqual(
    nan.ticks.map((tick) => tick.leap),
    [null, "2147483648", null],
  );

  const zeros = line("min", [-0, 0], { chips: ["x86", "H100"] });
  const givers = zeros.ticks.map(({ value, chips }) => [value, ...chips].join(" "));
  assert.deepEqual(givers, ["-1e-45", "-0.0 sm_90a", "0.0 x86", "1e-45"]);

  const beyond = line("e4m3", [1000], { chips: ["H100", "gfx1201"] });
  assert.deepEqual([beyond.exact, beyond.ticks.length, beyond.distances], [1.5, 2, ["0", null]]);
  assert.equal(line("mul.rn.f64", [5e-324, 1.25]).exact, 1.25);
});

test("searches report progress, and survive a callback that throws", () => {
  const seen = [];
  const search = { ranges: ["1..2"], samples: 1 << 15, onProgress: (...step) => seen.push(step) };
  const [{ ulp }] = gpufloat.accuracy("rcp.rn.f32", search);
  assert.ok(ulp.error > 0.49 && ulp.error <= 0.5);
  assert.deepEqual(seen, [
    [0, 8],
    [4, 8],
  ]);

  const sides = ["H100", "MI300X"].map((chip) => ({ source: "rcp", chip }));
  const onProgress = () => assert.fail("stop");
  assert.throws(() => gpufloat.diff(...sides, { ...search, onProgress }), /stop/);
  const { farthest } = gpufloat.diff(...sides, { ranges: ["a=180"] });
  assert.deepEqual(
    farthest.results.map(([{ bits }]) => bits),
    ["0x3bb60b61", "0x3bb60b60"],
  );
});

/** A stand-in for a card, which computes each shader's expression with these instructions. */
function modelledCard(settings, instructions) {
  const run = ({ shader, input, length }) => {
    const expression = /bitcast<u32>\((.*)\);/.exec(shader)[1];
    const name = Object.keys(instructions).find((start) => expression.startsWith(start));
    const program = new Program(instructions[name], settings);
    const column = (_, place) =>
      Uint32Array.from({ length }, (_, index) => input[3 * index + place]);
    return Promise.resolve(
      Uint32Array.from(program.mapBits(...program.signature.operands.map(column))[0]),
    );
  };
  return { name: "a model", driver: "none", run };
}

test("a survey names the model that a card follows", async () => {
  const instructions = {
    "a + b": "v_add_f32",
    "a * b": "v_mul_f32",
    "a / b": "seq_div_fast_f32",
    "1.0 / a": "v_rcp_f32",
    fma: "v_fma_f32",
    inverseSqrt: "v_rsq_f32",
    sqrt: "v_sqrt_f32",
    exp2: "v_exp_f32",
    log2: "v_log_f32",
    fract: "v_fract_f32",
    trunc: "v_trunc_f32",
    min: "v_min_f32",
    max: "v_max_f32",
    pack2x16float: "v_cvt_f16_f32",
  };
  const { verdict, models } = await gpufloat.survey(
    modelledCard({ chip: "gfx1201" }, instructions),
  );
  assert.match(verdict, /^The card matches gfx1201 with MODE 0xf0: on normal values, 14 of 14/);
  assert.equal(models[0].matches, 14);

  const short = { name: "", driver: "", run: () => Promise.resolve(Uint32Array.of(0)) };
  await assert.rejects(gpufloat.survey(short), /there are 1 results for/);
});
