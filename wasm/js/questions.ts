// Questions about a source. Each answer is what the command prints with `--json`.

import {
  freeing,
  type OnChip,
  type OnChips,
  type Operands,
  operandTexts,
  optionalText,
  question,
  questionOnChip,
  type Source,
  text,
} from "./input.js";
import type {
  Accuracy,
  Answer,
  Comparison,
  Diff,
  NumberLine,
  Signature,
  Specials,
} from "./reports.js";

/** Which cases to try. */
export interface Search {
  /** For any operand: `"x=1"`, `"x=1..2"` or `"x=1..=2"`. Other operands take every pattern. */
  ranges?: readonly string[] | undefined;
  /** The most cases to try. By default all are tried if there are at most 2^32, and else 2^20. */
  samples?: number | undefined;
  /** Chooses the sample. */
  seed?: number | undefined;
  /** Called as the search goes on. What it throws is thrown when the search ends. */
  onProgress?: ((done: number, total: number) => void) | undefined;
}

/** One of the two things that {@link diff} compares. */
export interface Side extends OnChip {
  source: Source;
}

/** What each chip would run, and the operands that it takes. By default the chips are a handful. */
export function signatures(source: Source, settings: OnChips = {}): Signature[] {
  return JSON.parse(freeing(question(source, settings), (q) => q.signatures())) as Signature[];
}

/** Runs one set of operands on each chip, and explains each result. */
export function evaluate(source: Source, operands: Operands, settings: OnChips = {}): Answer[] {
  return compare(source, operands, settings).answers;
}

/** As {@link evaluate}, with the results laid out on a number line. */
export function compare(source: Source, operands: Operands, settings: OnChips = {}): Comparison {
  const json = freeing(question(source, settings), (q) => q.compare(operandTexts(operands)));
  const [answers, line] = JSON.parse(json) as [Answer[], NumberLine];
  return { answers, line };
}

/** Runs zeros, subnormals, ones, the largest values, infinities and NaNs. */
export function specials(
  source: Source,
  settings: OnChips & Pick<Search, "ranges"> = {},
): Specials {
  const { ranges = [], ...rest } = settings;
  const texts = ranges.map((range) => text(range, "a range"));
  return JSON.parse(freeing(question(source, rest), (q) => q.specials(texts))) as Specials;
}

/** Finds each chip's worst errors against real arithmetic: `reference`, or what the source means. */
export function accuracy(
  source: Source,
  settings: OnChips & Search & { reference?: string | undefined } = {},
): Accuracy[] {
  const { reference, ranges, samples, seed, onProgress, ...rest } = settings;
  const formula = optionalText(reference, "the reference");
  const json = searching({ ranges, samples, seed, onProgress }, (search, watcher) =>
    freeing(question(source, rest), (q) => q.accuracy(formula, search, watcher)),
  );
  return JSON.parse(json) as Accuracy[];
}

/** Searches for the operands on which two sides give different bits. */
export function diff(first: Side, second: Side, search: Search = {}): Diff {
  const asked = ({ source, ...settings }: Side) => questionOnChip(source, settings);
  const json = searching(search, (settings, watcher) =>
    freeing(asked(first), (a) => freeing(asked(second), (b) => a.diff(b, settings, watcher))),
  );
  return JSON.parse(json) as Diff;
}

/** An exception must not pass through WebAssembly, which would not unwind its stack. */
function searching(
  { onProgress, ...search }: Search,
  run: (search: string, watcher: object) => string,
): string {
  const thrown: unknown[] = [];
  const progress = (done: number, total: number) => {
    try {
      if (thrown.length === 0) onProgress?.(done, total);
    } catch (error) {
      thrown.push(error);
    }
  };
  const json = run(JSON.stringify(search), { progress });
  if (thrown.length > 0) throw thrown[0];
  return json;
}
