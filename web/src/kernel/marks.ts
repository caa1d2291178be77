// The lines that an editor marks.

import type { Birth } from "gpufloat/kernel";
import { count } from "../parts/figures";
import { lineIn, type Outcome } from "./jobs";

export interface Mark {
  line: number;
  kind: "problem" | Birth["exception"] | "step" | "parting";
  /** It is shown under the line. */
  text?: string;
}

export const EXCEPTIONS = { nan: "NaN", infinity: "infinity", flush: "flush to zero" } as const;

export function problemMarks(message: string | undefined): Mark[] {
  const line = lineIn(message ?? "");
  if (message === undefined || line === undefined) return [];
  return [{ line, kind: "problem", text: message.replace(/^line \d+[:,]? /, "") }];
}

function birthMark({ line, exception, count: times }: Birth): Mark {
  const often = times === 1 ? "once" : `${count(times)} times`;
  return { line, kind: exception, text: `${EXCEPTIONS[exception]} born here, ${often}` };
}

/** The one that matters most comes first. `why` is the run that watched an element. */
export function outcomeMarks(outcome: Outcome, why: Outcome | undefined, side: number): Mark[] {
  const { parting } = why ?? outcome;
  const parts = (parting?.steps[side] ?? []).map(({ line }, place): Mark => {
    const text = place === 0 ? `${parting?.element ?? ""} parts here` : undefined;
    return { line, kind: "parting", text };
  });
  const { steps = [], lines: summed = [] } = why?.reports[side]?.history ?? {};
  const earlier = summed.flatMap(({ place }) => lineIn(place) ?? []);
  const lines = [...new Set([...steps.map(({ line }) => line).reverse(), ...earlier])];
  const births = (outcome.reports[side]?.births ?? []).map(birthMark);
  return [
    ...parts,
    ...births.filter(({ kind }) => kind === "nan"),
    ...births.filter(({ kind }) => kind !== "nan"),
    ...lines.map((line): Mark => ({ line, kind: "step" })),
  ];
}
