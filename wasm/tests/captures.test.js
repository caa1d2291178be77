// The WebAssembly build against what an H200 returned.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Program } from "gpufloat";

const folder = join(import.meta.dirname, "../../tests/captures/sm90/vectors");

/** Each column of a capture, under its heading, as the text of its bits. */
function readColumns(file) {
  const text = execFileSync("xz", ["-dc", join(folder, file)], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const [headings, ...rows] = text
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));
  return headings.map((name, index) => ({ name, words: rows.map((row) => row[index]) }));
}

const toBits = (word) => BigInt(`0x${word}`);

test("every sm_90 capture is reproduced, bit for bit", () => {
  const seen = { forms: 0, results: 0 };
  for (const file of readdirSync(folder)) {
    const columns = readColumns(file);
    const isOperand = ({ name }) => name.length === 1;
    const operands = columns
      .filter(isOperand)
      .map(({ words }) => BigUint64Array.from(words, toBits));
    for (const { name, words } of columns.filter((column) => !isOperand(column))) {
      const program = new Program(name, { chip: "sm_90" });
      const [results] = program.mapBits(...operands);
      const wrong = words.findIndex((word, index) => toBits(word) !== BigInt(results[index]));
      assert.equal(wrong, -1, `${name} differs on line ${wrong + 2} of ${file}`);

      // Single calls take the integer definition, and not the vector path.
      for (let index = 0; index < words.length; index += 499) {
        const { bits } = program.evaluate(operands.map((column) => column[index]));
        assert.equal(BigInt(bits), toBits(words[index]), `${name} on line ${index + 2} of ${file}`);
      }
      seen.forms += 1;
      seen.results += words.length;
    }
  }
  assert.deepEqual(seen, { forms: 925, results: 6_577_187 });
});
