// What callers give, and its translation for the binding.

import type { Question } from "./binding.js";
import { GpufloatError } from "./error.js";
import { loaded } from "./load.js";

/** An instruction, an operation or an expression; or a kernel, whose entry is needed if it has several. */
export type Source = string | { ptx: string; entry?: string | undefined };

/**
 * Text, as the command reads it (`"0x3f800000"`, `"1e-5"`, `"7/512"`); a number, which is rounded
 * once into the operand's type; or a bigint, which is a bit pattern.
 */
export type Value = string | number | bigint;

/** In order, or by name. */
export type Operands = readonly Value[] | Readonly<Record<string, Value>>;

/** How a source becomes instructions. */
export interface Options {
  /** AMD's MODE register: `"0x3f0"`, `"graphics"`, or fields such as `"round32=up,ieee=0"`. */
  mode?: string | undefined;
  /** The type of all variables (`"f16"`), or of some (`"x=bf16,n=s32"`). The default is f32. */
  types?: string | undefined;
  /** Whether a product is fused into a sum. By default it is, except on `x86` and `ieee`. */
  contract?: boolean | undefined;
  /** Whether subnormals are flushed to zero. */
  ftz?: boolean | undefined;
  /** How GPUs divide and take square roots in f32. */
  division?: "precise" | "fast" | "approximate" | undefined;
  /** nvcc's `--use_fast_math`. */
  fast_math?: boolean | undefined;
}

export interface OnChip extends Options {
  /** A target, a product or an architecture. The default is the chip that is best known. */
  chip?: string | undefined;
}

export interface OnChips extends Options {
  /** Targets, products or architectures. `"all"` leaves out those that cannot run the source. */
  chips?: readonly string[] | "all" | undefined;
}

/** The binding would read anything else as if it were a string, and corrupt its memory. */
export function text(value: unknown, what: string): string {
  if (typeof value === "string") return value;
  throw new GpufloatError("BadSettings", `${what} must be a string, not ${typeof value}`);
}

export function optionalText(value: unknown, what: string): string | undefined {
  return value === undefined ? undefined : text(value, what);
}

export function valueText(value: Value): string {
  if (typeof value === "bigint") {
    if (value < 0n) throw new GpufloatError("BadNumber", "a bit pattern cannot be negative");
    return `0x${value.toString(16)}`;
  }
  if (typeof value !== "number") return text(value, "an operand that is no number or bigint");
  if (Number.isNaN(value)) return "nan";
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  const size = Math.abs(value);
  if (size === Infinity) return `${sign}inf`;
  // A double's shortest decimal may lie on the other side of a narrower format's tie. Hex is exact.
  return sign + (Number.isSafeInteger(size) ? String(size) : `0x${size.toString(16)}p0`);
}

export function operandTexts(operands: Operands): string[] {
  if (typeof operands !== "object") {
    throw new GpufloatError("BadOperands", "operands must be an array, or an object of names");
  }
  if (Array.isArray(operands)) return operands.map(valueText);
  return Object.entries(operands).map(([name, value]) => `${name}=${valueText(value)}`);
}

/** @internal */
export function question(source: Source, { chips, ...options }: OnChips): Question {
  const isPtx = typeof source === "object";
  const names = typeof chips === "string" ? chips : chips?.join(",");
  return new (loaded().Question)(
    text(isPtx ? source.ptx : source, "the source"),
    isPtx,
    isPtx ? optionalText(source.entry, "the entry") : undefined,
    names === "" ? undefined : names,
    JSON.stringify(options),
  );
}

/** @internal */
export function questionOnChip(source: Source, { chip, ...options }: OnChip): Question {
  if ("chips" in options) throw new GpufloatError("BadSettings", "give one `chip`, not `chips`");
  const asked = question(source, options);
  return chip === undefined ? asked : asked.on(text(chip, "the chip"));
}

/** The binding's objects hold memory that the garbage collector cannot weigh. */
export function freeing<T extends { free(): void }, R>(object: T, work: (object: T) => R): R {
  try {
    return work(object);
  } finally {
    object.free();
  }
}
