// What is said of kernels and their runs, as the library serialises it.

import type { Evidence, Shown } from "../reports.js";
import type { KernelBuffer } from "./buffer.js";

export type { Evidence, Shown };

/** Along x, y and z. */
export type Triple = [number, number, number];

export interface KernelSignature {
  /** As the text has it. */
  name: string;
  chip: string;
  parameters: Parameter[];
}

export interface Parameter {
  name: string;
  /** In bytes. */
  size: number;
  /** Null where the text gives only a size. Compilers write a signed integer or a pointer as unsigned. */
  type: string | null;
  may_be_pointer: boolean;
}

export interface Report {
  chip: string;
  kernel: string;
  compiler: string | null;
  grid: Triple;
  block: Triple;
  /** How each argument was read, then each variable, then each pointer that was left out. */
  arguments: { name: string; value: string; is_written: boolean }[];
  /** That of the weakest link: an instruction that ran, or a guess at what ptxas does. */
  evidence: Evidence;
  basis: string;
  /** Whether floating-point atomics ran, so that a card may give other bits from run to run. */
  depends_on_order: boolean;
  notes: string[];
  births: Birth[] | null;
  history: History | null;
}

/** An instruction, as one thread ran it. */
export interface Execution {
  line: number;
  /** The author's own file and line, such as `softmax.cu:12`. */
  source: string | null;
  block: Triple;
  thread: Triple;
  instruction: string;
  operands: Shown[];
  result: Shown;
}

/** A line at which one kind of exception was born, with the first thread in which it was. */
export interface Birth extends Execution {
  exception: "nan" | "infinity" | "flush";
  count: number;
}

export interface Step extends Execution {
  /** For each operand, the element that it was loaded from. */
  elements: (string | null)[];
}

/** How one element came about. */
export interface History {
  element: string;
  value: Shown;
  is_written: boolean;
  /** A very long history loses its start. */
  is_whole: boolean;
  operations: number;
  /** All the operations, in order; or if they are many, the last few. */
  steps: Step[];
  /** All of them by line: each instruction, and how often it took part. */
  lines: { place: string; instructions: [string, number][]; last: Shown }[];
  /** The shape of each long sum, a sentence each. */
  sums: string[];
}

export interface Comparison {
  /** Each side's chip, or `first` and `second` if that is the same. */
  sides: [string, string];
  reports: [Report, Report];
  /** One for each buffer that either side wrote. */
  differences: Difference[];
  /** For the element of `why`, or else for the worst; null if that is the same on both sides. */
  parting: Parting | null;
  /** For each side, the buffers that either wrote, by name. */
  outputs: [Record<string, KernelBuffer>, Record<string, KernelBuffer>];
}

export interface Difference {
  name: string;
  elements: number;
  differing: number;
  /** Those by how far apart they lie: what each class is called, and its count. */
  by_ulps: [string, number][];
  worst: [string, [Shown, Shown]] | null;
  /** Null if one side has a NaN there. Above 2^53 it is rounded. */
  worst_ulps: number | null;
}

/** The first operation at which two runs part, among those that made one element. */
export interface Parting {
  element: string;
  values: [Shown, Shown];
  cause:
    | "fusion"
    | "approximation"
    | "flushing"
    | "order"
    | "matrix-unit"
    | "rounding"
    | "special-value"
    | "bug"
    | "algorithm"
    | "unmatched";
  /** The cause, in words. */
  explanation: string;
  steps: [Step[], Step[]];
  /** If not, the runs may have parted before what could be followed. */
  is_first: boolean;
}
