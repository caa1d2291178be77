// Made by tests/promises/record.
export {};
export declare class Alu { constructor(chip: string); get mode(): string; set mode(mode: string); get flags(): Flag[]; clearFlags(): void; run(instruction: string, operands: readonly Value[]): Outcome; }
export type Column = Float32Array | Float64Array | Int8Array | Int16Array | Int32Array | BigInt64Array | Uint8Array | Uint16Array | Uint32Array | BigUint64Array;
type ColumnClass = new (length: number) => Column;
declare function rawClass({ width }: Slot): ColumnClass;
declare function ownClass(slot: Slot): ColumnClass;
declare function checkClass(column: Column, slot: Slot & { name: string; }): void;
declare function widen(column: Column, words: BigUint64Array): void;
declare function narrow(words: BigUint64Array, column: Column): void;
export type ErrorKind = "UnknownName" | "Unsupported" | "BadNumber" | "BadOperands" | "BadProgram" | "BadSettings" | "NotLoaded";
export declare class GpufloatError extends Error { readonly kind: ErrorKind; readonly name = "GpufloatError"; constructor(kind: ErrorKind, message: string); }
export type Source = string | { ptx: string; entry?: string | undefined; };
export type Value = string | number | bigint;
export type Operands = readonly Value[] | Readonly<Record<string, Value>>;
export interface Options { mode?: string | undefined; types?: string | undefined; contract?: boolean | undefined; ftz?: boolean | undefined; division?: "precise" | "fast" | "approximate" | undefined; }
export interface OnChip extends Options { chip?: string | undefined; }
export interface OnChips extends Options { chips?: readonly string[] | "all" | undefined; }
declare function text(value: unknown, what: string): string;
declare function optionalText(value: unknown, what: string): string | undefined;
declare function valueText(value: Value): string;
declare function operandTexts(operands: Operands): string[];
declare function freeing<T extends { free(): void; }, R>(object: T, work: (object: T) => R): R;
export declare function init(module?: string | URL | BufferSource): Promise<void>;
export declare class Program { readonly signature: Signature; constructor(source: Source, settings?: OnChip); evaluate(operands: Operands): Outcome; map(...operands: Column[]): Column; mapBits(...operands: Column[]): Column[]; }
export interface Search { ranges?: readonly string[] | undefined; samples?: number | undefined; seed?: number | undefined; onProgress?: ((done: number, total: number) => void) | undefined; }
export interface Side extends OnChip { source: Source; }
export declare function signatures(source: Source, settings?: OnChips): Signature[];
export declare function evaluate(source: Source, operands: Operands, settings?: OnChips): Answer[];
export declare function compare(source: Source, operands: Operands, settings?: OnChips): Comparison;
export declare function specials(source: Source, settings?: OnChips & Pick<Search, "ranges">): Specials;
export declare function accuracy(source: Source, settings?: OnChips & Search & { reference?: string | undefined; }): Accuracy[];
export declare function diff(first: Side, second: Side, search?: Search): Diff;
export declare function listChips(): ChipEntry[];
export declare function listInstructions(chip: string): InstructionEntry[];
export declare function vocabulary(): Vocabulary;
export declare function readMode(chip: string, mode?: string): Mode;
export declare function inspect(type: string, value: Value): Anatomy;
export declare function values(format: string): FormatValue[];
export declare function decode(value: Value, formats?: readonly string[]): Decoded[];
export declare function cast(format: string, inputs: readonly Value[], from?: string): Cast[];
export type Evidence = "exhaustive" | "sampled" | "documented" | "inferred" | "bounded";
export type Vendor = "IEEE" | "NVIDIA" | "AMD" | "CPU";
export type Class = "zero" | "subnormal" | "normal" | "infinite" | "quiet-nan" | "signalling-nan";
export type Flag = "invalid" | "denormal" | "divide-by-zero" | "overflow" | "underflow" | "inexact" | "integer-divide-by-zero";
export interface Shown { bits: string; value: string; }
export interface Operand extends Shown { name: string; type: string; }
export interface Slot { type: string; width: number; }
export interface Signature { chip: string; listing: string[]; operands: (Slot & { name: string; })[]; results: [Slot, ...Slot[]]; evidence: Evidence; basis: string; notes: string[]; }
export interface Outcome extends Shown { further_results: Shown[]; flags: Flag[]; suppressed_flags: Flag[]; traps: Flag[]; }
export interface Answer extends Outcome { chip: string; source: string; instruction: string; operands: Operand[]; type: string; differs: boolean; exact: Exact | null; flags_in_hardware: boolean; evidence: Evidence; basis: string; card: string | null; notes: string[]; steps: Step[]; first_exception: number | null; }
export interface Exact { value: string; ulps: number | null; below: Shown | null; above: Shown | null; }
export interface Step extends Shown { instruction: string; place: string; operands: Shown[]; exact: Exact | null; flags: Flag[]; decisions: Decision[]; terms: Term[]; }
export interface Term { name: string; value: string; kept: string; lost: string; grid: number; }
export interface Decision { rule: string; text: string; rounded: RoundedBits | null; }
export interface RoundedBits { value: string; kept: string; dropped: string; last_place: number; incremented: boolean; neighbours: [string, string]; }
export interface Comparison { answers: Answer[]; line: NumberLine; }
export interface NumberLine { ticks: Tick[]; exact: number | null; distances: (string | null)[]; }
export interface Tick extends Shown { chips: string[]; leap: string | null; }
export interface About { chip: string; source: string; instruction: string; mode: string | null; evidence: Evidence; notes: string[]; }
export interface Accuracy extends About { cases: number; complete: boolean; measured: number; unsettled: number; not_finite: number; not_finite_example: Worst | null; ulp: Worst | null; absolute: Worst | null; relative: Worst | null; along: string | null; bands: Band[]; }
export interface Worst extends Shown { error: number | null; operands: Operand[]; exact: string; }
export interface Band { from: Shown; to: Shown; ulps: number | null; }
export interface Diff { sides: [About, About]; cases: number; complete: boolean; differences: number; largest_distance: number; farthest: Witness | null; causes: { cause: string; count: number; witness: Witness; }[]; }
export interface Witness { operands: Operand[]; results: [Shown[], Shown[]]; }
export interface Specials { chips: About[]; cases: { operands: Operand[]; results: Shown[]; }[]; }
export interface ChipEntry { chip: string; vendor: Vendor; architecture: string; products: string[]; }
export interface InstructionEntry { instruction: string; operands: string[]; results: string[]; evidence: Evidence; basis: string; }
export interface Vocabulary { operations: string[]; instructions: Record<string, Vendor[]>; formats: { format: string; names: string[]; bits: number; bias: number; }[]; flags: Flag[]; evidence: { level: Evidence; meaning: string; }[]; }
export interface Mode { bits: string; fields: ModeField[]; }
export interface ModeField { name: string; value: string; choices: string[]; is_set: boolean; }
export interface Anatomy extends Shown { type: string; parts: Part[]; landmarks: (Shown & { name: string; })[]; }
export interface Part { exact: string; class: Class | null; fields: BitField[]; below: Shown | null; above: Shown | null; }
export interface BitField { name: "sign" | "exponent" | "mantissa" | "integer" | "unused"; binary: string; }
export interface FormatValue extends Shown { class: Class; rounds_from: string | null; }
export interface Decoded extends Shown { format: string; exact: string; shortest: string; class: Class; fields: string; chips: string[]; below: Shown | null; above: Shown | null; }
export interface Cast extends Shown { input: string; format: string; overflow: string; rounding: string; flags: Flag[]; }
export interface Survey { card: string; driver: string; verdict: string; models: Likeness[]; resemblances: Resemblance[]; }
export interface Likeness { chip: string; mode: string | null; operations: number; ordinary_matches: number; matches: number; }
export interface Resemblance { operation: string; chip: string; mode: string | null; instruction: string; cases: number; matches: number; ordinary_cases: number; ordinary_matches: number; }
export interface Job { shader: string; input: Uint32Array; length: number; workgroups: number; }
export interface Card { name: string; driver: string; run(job: Job): Promise<Uint32Array>; }
export declare function survey(card: Card, { onProgress }?: { onProgress?: (done: number, total: number) => void; }): Promise<Survey>;
