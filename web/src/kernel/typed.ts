// Turns what was typed into what the library takes.

import {
  type Argument,
  fill,
  Kernel,
  type KernelSource,
  type Launch,
  MAX_BUFFER_BYTES,
  type Pattern,
  readNpy,
} from "gpufloat/kernel";
import { messageOf } from "../attempt";
import type { KernelFields } from "./fields";
import type { Row } from "./rows";
import { chipOf, isAmdgcn, type Side } from "./sides";

export const DEFAULT_TYPE = "f32";

const words = (text: string) => text.split(/[\s,]+/).filter(Boolean);

function wholeNumbers(text: string, what: string): number[] {
  const parts = text.trim().split(/\s*[,x]\s*/);
  // With a zero in front it could be hexadecimal.
  if (parts.every((part) => /^(0|[1-9]\d{0,14})$/.test(part)) && !/(^|\D)0x/.test(text)) {
    return parts.map(Number);
  }
  throw new Error(`${what} takes whole numbers, such as 64 or 8, 8`);
}

function optionalCount(text: string, what: string): number | undefined {
  if (text.trim() === "") return undefined;
  if (/^\d{1,15}$/.test(text.trim())) return Number(text);
  throw new Error(`${what} takes a whole number of at most 15 digits`);
}

export function sourceOf({ text }: Side): KernelSource {
  return isAmdgcn(text) ? { amdgcn: text } : { ptx: text };
}

/** `entries` are those of its text. An entry of an earlier text gives way to the first. */
export function kernelOf(side: Side, entries: string[]): Kernel {
  const entry = entries.includes(side.entry) ? side.entry : entries[0];
  if (entry === undefined) {
    throw new Error("there is no kernel here: PTX needs `.entry`, and assembly `.amdhsa_kernel`");
  }
  const chip = chipOf(side);
  if (!chip) throw new Error("the text names no target, so choose a chip");
  const options = isAmdgcn(side.text)
    ? { mode: side.mode.trim() || undefined }
    : { contract: side.contract === "off" ? false : undefined };
  return new Kernel({ ...sourceOf(side), entry }, { chip, ...options });
}

/** What is left empty is as on the first side. */
export function launchOf(side: Side, first: Side, fields: KernelFields): Launch {
  const own = (setting: keyof Side) => side[setting].trim() || first[setting];
  return {
    grid: wholeNumbers(own("grid"), "the grid"),
    block: wholeNumbers(own("block"), "the block"),
    shared: optionalCount(own("shared"), "shared memory"),
    seed: optionalCount(own("order"), "the order's seed"),
    max_steps: optionalCount(fields.maxSteps, "the limit on steps"),
    births: fields.births === "on",
  };
}

function patternOf(row: Row): Pattern | undefined {
  if (row.fill === "zeros") return undefined;
  if (row.fill === "repeat") return { repeat: words(row.values) };
  const decimal = (word: string) => (/^[-+]?0[a-df-z]/i.test(word) ? NaN : Number(word));
  const [a = NaN, b = NaN, ...rest] = words(row.values).map(decimal);
  if (!Number.isFinite(a) || !Number.isFinite(b) || rest.length > 0) {
    throw new Error("give two finite decimal numbers, such as -1, 1");
  }
  if (row.fill === "ramp") return { ramp: [a, b] };
  const seed = optionalCount(row.seed, "the seed");
  return row.fill === "uniform" ? { uniform: [a, b], seed } : { normal: [a, b], seed };
}

export function readFile(row: Row, files: Map<string, Uint8Array>) {
  const file = files.get(row.file);
  if (file) return readNpy(file, row.type.trim() || undefined);
  throw new Error(
    row.file ? `the page no longer holds ${row.fileName}: drop it again` : "drop a .npy file",
  );
}

function argumentOf(row: Row, threads: number, files: Map<string, Uint8Array>): Argument {
  if (row.fill === "null") return null;
  if (row.fill === "file") return readFile(row, files);
  if (row.fill === "number") {
    if (row.values.trim() === "") throw new Error("give it a number");
    return row.values.trim();
  }
  const shape = row.shape.trim() === "" ? [threads] : wholeNumbers(row.shape, "the shape");
  return fill(row.type.trim() || DEFAULT_TYPE, shape, patternOf(row));
}

/** A buffer with no shape has an element for each thread of the launch. */
export function argumentsOf(rows: Row[], launch: Launch, files: Map<string, Uint8Array>) {
  const threads = [launch.grid, launch.block].flat().reduce((count, size) => count * size);
  const [given, variables] = [new Map<string, Argument>(), new Map<string, Argument>()];
  let bytes = 0;
  for (const row of rows) {
    const name = row.name.trim();
    if (name === "") throw new Error("every argument needs a name");
    if (given.has(name) || variables.has(name)) throw new Error(`two arguments are called ${name}`);
    try {
      const argument = argumentOf(row, threads, files);
      bytes += argument instanceof Object && "bytes" in argument ? argument.bytes.length : 0;
      (row.parameter === "" ? variables : given).set(name, argument);
    } catch (error) {
      throw new Error(`${name}: ${messageOf(error)}`, { cause: error });
    }
    if (bytes > MAX_BUFFER_BYTES) {
      throw new Error(`buffers hold at most ${MAX_BUFFER_BYTES >> 20} MiB in all`);
    }
  }
  // The library passes null for what is left out, so one side may have pointers that the other lacks.
  const passed = [...given];
  while (passed.at(-1)?.[1] === null) passed.pop();
  return { given: Object.fromEntries(passed), variables: Object.fromEntries(variables) };
}
