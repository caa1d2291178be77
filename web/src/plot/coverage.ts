// How much of its range a search speaks for.

import type { Accuracy } from "gpufloat";
import { count } from "../parts/figures";

export function reachOf(entries: Accuracy[]): string {
  const cases = entries[0]?.cases ?? 0;
  const tried = entries.every(({ complete }) => complete)
    ? `All ${count(cases)} cases were tried.`
    : `${count(cases)} cases were tried, so a worse one may exist.`;
  const isAllMeasured = entries.every(({ measured }) => measured === cases);
  return isAllMeasured ? tried : `${tried} Not all could be measured.`;
}

/** Why some cases have no error, and so are in neither the plot nor the worst case. */
export function gapsOf(entry: Accuracy): string[] {
  const { cases, measured, unsettled, not_finite, not_finite_example: example } = entry;
  const at = example?.operands.map(({ name, value }) => `${name} = ${value}`).join(", ");
  const gaps = [
    [
      cases - measured - unsettled - not_finite,
      "the true value is not a number within the format's range",
    ],
    [unsettled, "the true value is too slow to settle: narrow the range, or try fewer cases"],
    [not_finite, `the result is not finite: ${at ?? ""} gives ${example?.value ?? ""}`],
  ] as const;
  return gaps.flatMap(([number, why]) => (number > 0 ? `In ${count(number)} cases, ${why}.` : []));
}
