// Typed arrays, and their moves to and from the 64-bit words that the binding takes.

import { GpufloatError } from "./error.js";
import type { Slot } from "./reports.js";

/**
 * A float array or a signed array holds its own type and no other, so nothing is converted unseen.
 * An unsigned array holds the raw bits of any type.
 */
export type Column =
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array;

type ColumnClass = new (length: number) => Column;

const OWN_CLASSES: Partial<Record<string, ColumnClass>> = {
  f64: Float64Array,
  f32: Float32Array,
  tf32: Float32Array,
  s8: Int8Array,
  s16: Int16Array,
  s32: Int32Array,
  s64: BigInt64Array,
};
const RAW_CLASSES = [Uint8Array, Uint16Array, Uint32Array, BigUint64Array];

/** The narrowest unsigned array that holds it. */
export function rawClass({ width }: Slot): ColumnClass {
  return RAW_CLASSES.find((raw) => raw.BYTES_PER_ELEMENT * 8 >= width) ?? BigUint64Array;
}

export function ownClass(slot: Slot): ColumnClass {
  return OWN_CLASSES[slot.type] ?? rawClass(slot);
}

export function checkClass(column: Column, slot: Slot & { name: string }): void {
  const wideEnough = RAW_CLASSES.filter((raw) => raw.BYTES_PER_ELEMENT * 8 >= slot.width);
  if (![ownClass(slot), ...wideEnough].some((allowed) => column instanceof allowed)) {
    const names = [...new Set([ownClass(slot).name, rawClass(slot).name])].join(" or ");
    throw new GpufloatError("BadOperands", `operand ${slot.name} is ${slot.type}: give a ${names}`);
  }
}

/** The same memory, without BigInt: a wide element is two lanes. Floats would lose NaN payloads. */
function lanes({ buffer, byteOffset, byteLength, BYTES_PER_ELEMENT }: Column) {
  const size = Math.min(BYTES_PER_ELEMENT, 4);
  const Lanes = size === 1 ? Uint8Array : size === 2 ? Uint16Array : Uint32Array;
  return new Lanes(buffer as ArrayBuffer, byteOffset, byteLength / size);
}

/** Copies a column into zeroed words of the same length. */
export function widen(column: Column, words: BigUint64Array): void {
  const [from, to] = [lanes(column), lanes(words)];
  const stride = to.length / from.length;
  for (let i = 0; i < from.length; i++) to[i * stride] = from[i] ?? 0;
}

/** Copies words into a column of the same length. */
export function narrow(words: BigUint64Array, column: Column): void {
  const [from, to] = [lanes(words), lanes(column)];
  const stride = from.length / to.length;
  for (let i = 0; i < to.length; i++) to[i] = from[i * stride] ?? 0;
}
