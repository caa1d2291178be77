import type * as binding from "./binding.js";
import { text, type Value, valueText } from "./input.js";
import { loaded } from "./load.js";
import type { Flag, Outcome } from "./reports.js";

/** An AMD chip with its MODE register and its sticky flags. */
export class Alu {
  readonly #alu: binding.Alu;

  /** Under the MODE of a compute kernel, with no flag set. */
  constructor(chip: string) {
    this.#alu = new (loaded().Alu)(text(chip, "the chip"));
  }

  /** The register, such as `"0x3f0"`. It is set from any text that `Options.mode` takes. */
  get mode(): string {
    return this.#alu.mode();
  }

  set mode(mode: string) {
    this.#alu.set_mode(text(mode, "MODE"));
  }

  /** The flags that were recorded since they were last cleared. */
  get flags(): Flag[] {
    return JSON.parse(this.#alu.flags()) as Flag[];
  }

  clearFlags(): void {
    this.#alu.clear_flags();
  }

  /** Runs an instruction, an operation or an expression on one lane. */
  run(source: string, operands: readonly Value[]): Outcome {
    const json = this.#alu.run(text(source, "the source"), operands.map(valueText));
    return JSON.parse(json) as Outcome;
  }
}
