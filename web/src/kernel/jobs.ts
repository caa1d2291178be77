// What the page asks of a worker, and what it gets back.

import type { Difference, KernelBuffer, KernelSignature, Parting, Report } from "gpufloat/kernel";
import type { KernelFields } from "./fields";

/** A buffer's name, and a place that counts through all of it. */
export type Element = [name: string, place: number];

export interface Jobs {
  check: { fields: KernelFields };
  run: { fields: KernelFields; files: Map<string, Uint8Array>; why?: Element };
}

export interface Answers {
  check: Checked[];
  run: Outcome;
}

/** What one side's text holds, and whether its chip can run it. */
export interface Checked {
  entries: string[];
  signature?: KernelSignature;
  problem?: string;
}

/** Each array has an item for each side. */
export interface Outcome {
  reports: Report[];
  /** The buffers that were written, by name. */
  outputs: Record<string, KernelBuffer>[];
  differences: Difference[];
  parting: Parting | null;
}

export interface Failure {
  message: string;
  /** Whose line the message names. */
  side?: number | undefined;
}

export type Request = { [Kind in keyof Jobs]: { kind: Kind; job: Jobs[Kind] } }[keyof Jobs];

export type Reply<Answer> = { progress: number } | { answer: Answer } | { failure: Failure };

/** The line that an error of the library is about, or a place in a history. */
export function lineIn(message: string): number | undefined {
  const line = /^line (\d+)/.exec(message)?.[1];
  return line === undefined ? undefined : Number(line);
}
