// What the release declared still holds. `tests/promises/record` wrote its declarations down.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import * as gpufloat from "gpufloat";

const INPUTS = "Card Column OnChip OnChips Operands Options Search Side Source Value".split(" ");

const root = join(import.meta.dirname, "..");
const folder = mkdtempSync(join(tmpdir(), "gpufloat-"));
after(() => rmSync(folder, { recursive: true }));

const released = readFileSync(join(root, "../tests/promises/released/package.d.ts"), "utf8");
const named = (pattern) => [...released.matchAll(pattern)].map((match) => match[1]);

test("every function and class of the release is there", () => {
  const names = named(/^export declare \w+ (\w+)/gm);
  assert.ok(names.includes("evaluate"));
  for (const name of names) assert.equal(typeof gpufloat[name], "function", name);
});

test("today's declarations can stand for the release's", () => {
  // The release said that kinds of error may be added.
  const [kinds] = named(/^export type ErrorKind = (.*);/gm);
  const today = JSON.stringify(join(root, "dist/index.js"));
  writeFileSync(
    join(folder, "released.d.ts"),
    released
      .replace(kinds, `import(${today}).ErrorKind`)
      // TypeScript lets a method's parameters narrow, but not those of a function.
      .replace(/(?<=[{;] )(?!constructor)(\w+)(\([^)]*\)): /g, "$1: $2 => "),
  );
  const checks = [
    `import * as today from ${today};`,
    `import type * as released from "./released.js";`,
    "today satisfies typeof released;",
    `(kind: ${kinds}): today.ErrorKind => kind;`,
    // A program reads what it is given, and builds what it passes in.
    ...named(/^export (?:type|interface) (\w+)/gm).map((name) =>
      INPUTS.includes(name)
        ? `(it: released.${name}): today.${name} => it;`
        : `(it: today.${name}): released.${name} => it;`,
    ),
    // An optional field could vanish with no harm to the types above.
    ...named(/^export interface (\w+)/gm).map(
      (name) => `(key: keyof released.${name}): keyof today.${name} => key;`,
    ),
  ];
  writeFileSync(join(folder, "check.ts"), checks.join("\n"));
  const { stdout, status } = spawnSync(
    join(root, "node_modules/.bin/tsc"),
    ["--strict", "--noEmit", "--skipDefaultLibCheck", "--module", "preserve", "check.ts"],
    { cwd: folder, encoding: "utf8" },
  );
  assert.deepEqual([stdout, status], ["", 0]);
});
