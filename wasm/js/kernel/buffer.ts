// Buffers of any type and shape: made from a pattern or a `.npy` file, and read element by element.

import { freeing, text, type Value, valueText } from "../input.js";
import { GpufloatError } from "./error.js";
import { loaded } from "./load.js";
import type { Shown } from "./reports.js";

/** The most bytes in the buffers of one launch. WebAssembly has 4 GiB, and a comparison takes copies. */
export const MAX_BUFFER_BYTES = 256 << 20;

export interface KernelBuffer {
  /** Such as `f32`, `bf16` or `s8`. An element narrower than a byte takes a whole one. */
  type: string;
  /** The last axis runs fastest. */
  shape: readonly number[];
  /** The lowest byte of each element first. */
  bytes: Uint8Array;
}

/** Each number is rounded to the nearest float, or down to an integer. The default seed is 0. */
export type Pattern =
  | { repeat: readonly Value[] }
  | { ramp: readonly [first: number, step: number] }
  | { uniform: readonly [from: number, to: number]; seed?: number | undefined }
  | { normal: readonly [mean: number, deviation: number]; seed?: number | undefined };

export interface Census {
  nans: { count: number; first: number | null };
  infinities: { count: number; first: number | null };
}

const isCount = (value: unknown) => Number.isSafeInteger(value) && (value as number) >= 0;
const sizeOf = (type: string) => loaded().size_of_type(text(type, "the type"));

/** @internal */
export function checkSize(bytes: number): void {
  if (bytes <= MAX_BUFFER_BYTES) return;
  const message = `buffers hold at most ${MAX_BUFFER_BYTES >> 20} MiB in all, not ${bytes} bytes`;
  throw new GpufloatError("BadOperands", message);
}

function countElements(shape: readonly number[]): number {
  if (!Array.isArray(shape) || !shape.every((size) => isCount(size) && size < 2 ** 32)) {
    throw new GpufloatError("BadOperands", "a shape is an array of whole numbers below 2^32");
  }
  return (shape as number[]).reduce((count, size) => count * size, 1);
}

/** @internal */
export function checked(buffer: KernelBuffer): KernelBuffer {
  const { type, shape, bytes } = buffer;
  const size = countElements(shape) * sizeOf(type);
  if (!(bytes instanceof Uint8Array) || bytes.length !== size) {
    const message = `${type}[${shape.join(",")}] takes a Uint8Array of ${size} bytes`;
    throw new GpufloatError("BadOperands", message);
  }
  checkSize(size);
  return buffer;
}

/** A new buffer, of zeros unless a pattern is given. */
export function fill(type: string, shape: readonly number[], pattern?: Pattern): KernelBuffer {
  const count = countElements(shape);
  checkSize(count * sizeOf(type));
  if (!pattern) return { type, shape, bytes: new Uint8Array(count * sizeOf(type)) };
  const { seed = 0, ...rule } = { seed: undefined, ...pattern };
  if (!isCount(seed)) throw new GpufloatError("BadSettings", "a seed is a whole number");
  const json = JSON.stringify("repeat" in rule ? { repeat: rule.repeat.map(valueText) } : rule);
  return { type, shape, bytes: loaded().fill(type, count, json, BigInt(seed)) };
}

/**
 * The array in a `.npy` file, in the file's own order: if that is by columns, the shape is reversed.
 * `type` reads the same bits as another type of their size, and is needed for those of ml_dtypes.
 */
export function readNpy(
  file: Uint8Array,
  type?: string,
): KernelBuffer & { is_by_columns: boolean } {
  if (!(file instanceof Uint8Array)) throw new GpufloatError("BadFile", "give a Uint8Array");
  checkSize(file.length);
  return freeing(new (loaded().Npy)(file), (npy) => {
    const [own, shape, is_by_columns] = JSON.parse(npy.header()) as [
      string | null,
      number[],
      boolean,
    ];
    const [bytes, read] = [npy.bytes(), type ?? own];
    if (read === null) throw new GpufloatError("BadFile", "it names no type of number: give one");
    if (bytes.length !== countElements(shape) * sizeOf(read)) {
      throw new GpufloatError("BadFile", `its elements do not have the size of ${read}`);
    }
    return { type: read, shape: is_by_columns ? shape.reverse() : shape, bytes, is_by_columns };
  });
}

/** A `.npy` file. A format that NumPy lacks is saved as unsigned integers. */
export function writeNpy(buffer: KernelBuffer): Uint8Array {
  const { type, shape, bytes } = checked(buffer);
  return loaded().write_npy(type, Uint32Array.from(shape), bytes);
}

/** The bits and the value of each element; `start` and `end` are as for `slice`. */
export function elements(buffer: KernelBuffer, start = 0, end = Infinity): Shown[] {
  const { type, bytes } = checked(buffer);
  const [from, to] = [start, end].map((place) => Math.trunc(place) * sizeOf(type));
  return JSON.parse(loaded().show(type, bytes.subarray(from, to))) as Shown[];
}

/** How many NaNs and infinities it holds, and where the first of each is. Pairs are not counted. */
export function census(buffer: KernelBuffer): Census {
  const { type, bytes } = checked(buffer);
  return JSON.parse(loaded().census(type, bytes)) as Census;
}
