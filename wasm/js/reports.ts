// The library's reports, as it serialises them. Its manual describes each field.

export type Evidence = "exhaustive" | "sampled" | "documented" | "inferred" | "bounded";
export type Vendor = "IEEE" | "NVIDIA" | "AMD" | "CPU";
export type Class = "zero" | "subnormal" | "normal" | "infinite" | "quiet-nan" | "signalling-nan";
export type Flag =
  | "invalid"
  | "denormal"
  | "divide-by-zero"
  | "overflow"
  | "underflow"
  | "inexact"
  | "integer-divide-by-zero";

/** A bit pattern such as `"0x3f800000"`, and its value. Numbers would hold neither exactly. */
export interface Shown {
  bits: string;
  value: string;
}

export interface Operand extends Shown {
  name: string;
  type: string;
}

/** The type of an operand or a result, and its width in bits. */
export interface Slot {
  type: string;
  width: number;
}

export interface Signature {
  chip: string;
  /** The floating-point instructions that the chip runs, in order. */
  listing: string[];
  operands: (Slot & { name: string })[];
  results: [Slot, ...Slot[]];
  evidence: Evidence;
  basis: string;
  notes: string[];
}

/** The first result, and what came with it. */
export interface Outcome extends Shown {
  further_results: Shown[];
  flags: Flag[];
  /** Raised, but kept from being recorded by AMD's DX10_CLAMP. */
  suppressed_flags: Flag[];
  /** Recorded and enabled in MODE, so that the wave would trap. */
  traps: Flag[];
}

export interface Answer extends Outcome {
  chip: string;
  source: string;
  instruction: string;
  operands: Operand[];
  type: string;
  /** Whether the results differ from the first chip's. */
  differs: boolean;
  exact: Exact | null;
  /** If not, the flags are what IEEE 754 would raise. */
  flags_in_hardware: boolean;
  evidence: Evidence;
  basis: string;
  compiler: string | null;
  card: string | null;
  notes: string[];
  steps: Step[];
  /** The index of the first step that flushed, overflowed or made a NaN. */
  first_exception: number | null;
}

/** What real arithmetic gives. */
export interface Exact {
  /** It begins with `~` if it was rounded for printing. */
  value: string;
  /** The result less the true value. */
  ulps: number | null;
  below: Shown | null;
  above: Shown | null;
}

export interface Step extends Shown {
  instruction: string;
  /** The part of the expression, or the line of the kernel. */
  place: string;
  operands: Shown[];
  exact: Exact | null;
  flags: Flag[];
  decisions: Decision[];
  /** Empty, except in a matrix or dot instruction. */
  terms: Term[];
}

/** A product, a partial sum or the accumulator, as a matrix unit aligned it. */
export interface Term {
  name: string;
  value: string;
  kept: string;
  lost: string;
  /** What was kept is a multiple of 2 to this power. */
  grid: number;
}

export interface Decision {
  rule: string;
  text: string;
  rounded: RoundedBits | null;
}

export interface RoundedBits {
  value: string;
  kept: string;
  dropped: string;
  last_place: number;
  incremented: boolean;
  /** The value with the dropped bits cut off, and the one a step further from zero. */
  neighbours: [string, string];
}

export interface Comparison {
  answers: Answer[];
  line: NumberLine;
}

export interface NumberLine {
  ticks: Tick[];
  /** Where the true value lies: 1.25 is a quarter of the way from the second tick to the third. */
  exact: number | null;
  /** For each answer, its steps above the first, in decimal. */
  distances: (string | null)[];
}

export interface Tick extends Shown {
  chips: string[];
  /** If values are left out before it, the steps from the tick before. */
  leap: string | null;
}

export interface About {
  chip: string;
  source: string;
  instruction: string;
  mode: string | null;
  compiler: string | null;
  evidence: Evidence;
  notes: string[];
}

export interface Accuracy extends About {
  cases: number;
  complete: boolean;
  measured: number;
  unsettled: number;
  not_finite: number;
  not_finite_example: Worst | null;
  ulp: Worst | null;
  absolute: Worst | null;
  relative: Worst | null;
  /** The first operand that varies, whose range the bands divide. */
  along: string | null;
  /** Each holds equally many values. */
  bands: Band[];
  /** Each is equally wide. There are none unless it is a finite range of floats. */
  linear_bands: Band[];
  /** Which of the two suits the range. */
  axis: "patterns" | "linear";
}

export interface Worst extends Shown {
  error: number | null;
  operands: Operand[];
  exact: string;
}

export interface Band {
  from: Shown;
  to: Shown;
  ulps: number | null;
}

export interface Diff {
  sides: [About, About];
  cases: number;
  complete: boolean;
  differences: number;
  /** Beyond 2^53, JavaScript rounds it. */
  largest_distance: number;
  farthest: Witness | null;
  causes: { cause: string; count: number; witness: Witness }[];
}

export interface Witness {
  operands: Operand[];
  results: [Shown[], Shown[]];
}

export interface Specials {
  chips: About[];
  cases: { operands: Operand[]; results: Shown[] }[];
}

export interface ChipEntry {
  chip: string;
  vendor: Vendor;
  architecture: string;
  products: string[];
}

export interface InstructionEntry {
  instruction: string;
  operands: string[];
  results: string[];
  evidence: Evidence;
  basis: string;
}

export interface Vocabulary {
  operations: string[];
  instructions: Record<string, Vendor[]>;
  formats: { format: string; names: string[]; bits: number; bias: number }[];
  flags: Flag[];
  evidence: { level: Evidence; meaning: string }[];
}

export interface Mode {
  bits: string;
  fields: ModeField[];
}

export interface ModeField {
  name: string;
  /** One of the choices; or for a set, any of them joined by `+`, or `"0"`. */
  value: string;
  choices: string[];
  is_set: boolean;
}

export interface Anatomy extends Shown {
  type: string;
  /** The values in it, lowest first. A scalar has one. */
  parts: Part[];
  landmarks: (Shown & { name: string })[];
}

export interface Part {
  exact: string;
  class: Class | null;
  /** All its bits, highest first. */
  fields: BitField[];
  /** The whole pattern, with the next smaller value in this place. */
  below: Shown | null;
  above: Shown | null;
}

export interface BitField {
  name: "sign" | "exponent" | "mantissa" | "integer" | "unused";
  binary: string;
}

export interface FormatValue extends Shown {
  class: Class;
  /** The interval that rounds to it, to nearest even. */
  rounds_from: string | null;
}

export interface Decoded extends Shown {
  format: string;
  exact: string;
  shortest: string;
  class: Class;
  fields: string;
  /** For fp8: the chips that convert to this format. */
  chips: string[];
  below: Shown | null;
  above: Shown | null;
}

export interface Cast extends Shown {
  input: string;
  format: string;
  overflow: string;
  rounding: string;
  flags: Flag[];
}

export interface Survey {
  card: string;
  driver: string;
  verdict: string;
  /** The closest first. */
  models: Likeness[];
  resemblances: Resemblance[];
}

/** Counts of operations. In an ordinary case, the operands and the modelled result are normal. */
export interface Likeness {
  chip: string;
  mode: string | null;
  operations: number;
  ordinary_matches: number;
  matches: number;
}

/** Counts of cases, for one operation beside one model. */
export interface Resemblance {
  operation: string;
  chip: string;
  mode: string | null;
  instruction: string;
  cases: number;
  matches: number;
  ordinary_cases: number;
  ordinary_matches: number;
}
