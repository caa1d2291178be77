// What a launch is given, and its translation for the binding.

import type { Column } from "../columns.js";
import { type Value, valueText } from "../input.js";
import type * as binding from "./binding.js";
import { checked, checkSize, type KernelBuffer } from "./buffer.js";
import { GpufloatError } from "./error.js";

/** A number, as `"2.5"`, `"bf16:2.5"` or any {@link Value}; the null pointer; or a buffer. */
export type Argument = Value | null | Column | KernelBuffer;

/** In the order of the parameters. The names are your own, and by default `p0`, `p1` and so on. */
export type Arguments = readonly Argument[] | Readonly<Record<string, Argument>>;

/** @internal */
export interface Passed {
  name: string;
  is_variable: boolean;
  watched?: readonly number[];
  given:
    | { text: string }
    | { whole: string }
    | { buffer: [type: string, shape: readonly number[]] }
    | { within: [argument: number, offset: number] };
  /** Unless it lies within another. */
  buffer?: KernelBuffer;
}

const TYPES = [
  [Float32Array, "f32"],
  [Float64Array, "f64"],
  [Int8Array, "s8"],
  [Int16Array, "s16"],
  [Int32Array, "s32"],
  [BigInt64Array, "s64"],
  [Uint8Array, "u8"],
  [Uint16Array, "u16"],
  [Uint32Array, "u32"],
  [BigUint64Array, "u64"],
] as const;

const refusal = (message: string) => new GpufloatError("BadOperands", message);

function asBuffer(name: string, given: Column | KernelBuffer): KernelBuffer {
  if ("bytes" in given) return checked(given);
  const type = TYPES.find(([Class]) => given instanceof Class)?.[1];
  if (!type) throw refusal(`${name}: give a number, null, a typed array or { type, shape, bytes }`);
  const bytes = new Uint8Array(given.buffer, given.byteOffset, given.byteLength);
  return { type, shape: [given.length], bytes };
}

/** Buffers are copied in and out, so memory that two arguments share must go in only once. */
function placeWithin(name: string, { bytes }: KernelBuffer, earlier: Passed[]) {
  for (const [place, other] of earlier.entries()) {
    const outer = other.buffer?.bytes;
    if (outer?.buffer !== bytes.buffer) continue;
    const offset = bytes.byteOffset - outer.byteOffset;
    if (offset >= outer.length || offset + bytes.length <= 0) continue;
    if (offset >= 0 && offset + bytes.length <= outer.length) return [place, offset] as const;
    throw refusal(`${name} overlaps ${other.name}, but does not lie within it`);
  }
  return undefined;
}

function translate(name: string, value: Argument, earlier: Passed[]) {
  if (value === null) return { given: { text: "null" } };
  if (typeof value !== "object") {
    const text = valueText(value);
    return { given: Number.isSafeInteger(value) ? { whole: text } : { text } };
  }
  const buffer = asBuffer(name, value);
  const within = placeWithin(name, buffer, earlier);
  if (within) return { given: { within: [...within] } } satisfies Partial<Passed>;
  return { given: { buffer: [buffer.type, buffer.shape] }, buffer } satisfies Partial<Passed>;
}

function named(given: Arguments): [string, Argument][] {
  if (typeof given !== "object" || ArrayBuffer.isView(given)) {
    throw refusal("arguments must be an array, or an object of names");
  }
  if (Array.isArray(given)) return given.map((value: Argument, place) => [`p${place}`, value]);
  const entries = Object.entries(given);
  // JavaScript would move it to the front.
  const digits = entries.find(([name]) => /^\d+$/.test(name));
  if (digits) throw refusal(`an argument cannot be called ${digits[0]}`);
  return entries;
}

/** @internal */
export function passed(
  given: Arguments,
  variables: Readonly<Record<string, Argument>> = {},
  why?: readonly [string, ...number[]],
): Passed[] {
  const all: Passed[] = [];
  const add = (is_variable: boolean) => (entry: [string, Argument]) => {
    const [name] = entry;
    if (all.some((other) => other.name === name)) throw refusal(`two arguments are called ${name}`);
    all.push({ name, is_variable, ...translate(...entry, all) });
  };
  named(given).forEach(add(false));
  Object.entries(variables).forEach(add(true));
  checkSize(all.reduce((sum, { buffer }) => sum + (buffer?.bytes.length ?? 0), 0));
  if (why) {
    const [name, ...index] = why;
    const watched = all.find((each) => each.name === name);
    if (!watched) throw new GpufloatError("UnknownName", `no argument is called ${name}`);
    watched.watched = index;
  }
  return all;
}

/** @internal */
export function copyInto(copies: binding.Arguments, all: Passed[]): void {
  for (const { buffer, ...described } of all) {
    copies.push(JSON.stringify(described), buffer?.bytes ?? new Uint8Array());
  }
}
