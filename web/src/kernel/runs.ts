// The last run, and the last question about one of its elements. Both outlive the view.

import { Kept } from "../state/kept";
import { ask } from "./ask";
import type { KernelFields } from "./fields";
import { files } from "./files";
import type { Element, Failure, Outcome } from "./jobs";
import { readRow } from "./rows";

export interface Run {
  fields: KernelFields;
  why?: Element | undefined;
  /** While it runs: how much of the grid is done. */
  progress?: number;
  outcome?: Outcome;
  failure?: Failure;
  isCancelled?: boolean;
}

class Runner extends Kept<Run | undefined> {
  #stop: (() => void) | undefined;

  start(fields: KernelFields, why?: Element): void {
    this.#stop?.();
    const keys = fields.arguments.map((text) => readRow(text).file);
    const needed = new Map([...files].filter(([key]) => keys.includes(key)));
    this.set({ fields, why, progress: 0 });
    this.#stop = ask("run", { fields, files: needed, why }, (reply) =>
      this.set({ fields, why, ...("answer" in reply ? { outcome: reply.answer } : reply) }),
    );
  }

  cancel(): void {
    this.#stop?.();
    this.set(this.value && { fields: this.value.fields, isCancelled: true });
  }

  clear(): void {
    this.#stop?.();
    this.set(undefined);
  }
}

export const lastRun = new Runner(undefined);
export const lastWhy = new Runner(undefined);

export function startRun(fields: KernelFields): void {
  lastWhy.clear();
  lastRun.start(fields);
}
