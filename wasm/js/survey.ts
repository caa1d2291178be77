// Which of the models a card resembles. The caller reaches the card.

import { text } from "./input.js";
import { loaded } from "./load.js";
import type { Survey } from "./reports.js";

/** One dispatch of a compute shader. */
export interface Job {
  /** WGSL that reads `input` from binding 0 of group 0, and writes its results to binding 1. */
  shader: string;
  input: Uint32Array;
  /** The number of 32-bit results. */
  length: number;
  workgroups: number;
}

/** A real GPU. */
export interface Card {
  name: string;
  driver: string;
  run(job: Job): Promise<Uint32Array>;
}

const WORDS_PER_CASE = 3;

/** Runs the operations that WGSL reaches on a card, and compares the bits with every model. */
export async function survey(
  card: Card,
  { onProgress }: { onProgress?: (done: number, total: number) => void } = {},
): Promise<Survey> {
  const { Trials } = loaded();
  const trials = new Trials();
  try {
    for (let index = 0; index < trials.count(); index++) {
      onProgress?.(index, trials.count());
      const input = trials.cases(index);
      const length = input.length / WORDS_PER_CASE;
      const workgroups = Math.ceil(length / Trials.workgroup());
      const results = await card.run({ shader: trials.shader(index), input, length, workgroups });
      trials.record(index, input, results);
    }
    const json = trials.survey(text(card.name, "the card's name"), text(card.driver, "the driver"));
    return JSON.parse(json) as Survey;
  } finally {
    trials.free();
  }
}
