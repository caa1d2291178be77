import type * as binding from "./binding.js";
import { checkClass, type Column, narrow, ownClass, rawClass, widen } from "./columns.js";
import { GpufloatError } from "./error.js";
import {
  freeing,
  type OnChip,
  type Operands,
  operandTexts,
  questionOnChip,
  type Source,
} from "./input.js";
import type { Outcome, Signature } from "./reports.js";

/** The cases that cross into WebAssembly at a time. Its memory never shrinks. */
const CHUNK = 1 << 13;

/** An instruction, an expression or a kernel on one chip, resolved once. */
export class Program {
  readonly #program: binding.Program;
  /** What the chip runs, and the types that it takes and gives. */
  readonly signature: Signature;

  constructor(source: Source, settings: OnChip = {}) {
    this.#program = freeing(questionOnChip(source, settings), (asked) => asked.program());
    this.signature = JSON.parse(this.#program.signature()) as Signature;
  }

  /** Runs one set of operands. */
  evaluate(operands: Operands): Outcome {
    return JSON.parse(this.#program.evaluate(operandTexts(operands))) as Outcome;
  }

  /**
   * Runs a column for each operand, and gives the first result: f32, f64 and signed integers in
   * their own arrays, and all else as raw bits.
   */
  map(...operands: Column[]): Column {
    const length = this.#lengthOf(operands);
    const result = new (ownClass(this.signature.results[0]))(length);
    this.#fill(length, operands, [result]);
    return result;
  }

  /** As {@link map}, but it gives every result, as raw bits. */
  mapBits(...operands: Column[]): Column[] {
    const length = this.#lengthOf(operands);
    const results = this.signature.results.map((slot) => new (rawClass(slot))(length));
    this.#fill(length, operands, results);
    return results;
  }

  #lengthOf(columns: Column[]): number {
    const slots = this.signature.operands;
    const length = columns[0]?.length ?? 0;
    for (const [index, slot] of slots.entries()) {
      const column = columns[index];
      if (column) checkClass(column, slot);
    }
    if (columns.length !== slots.length || columns.some((column) => column.length !== length)) {
      const names = slots.map((slot) => slot.name).join(", ");
      throw new GpufloatError(
        "BadOperands",
        `give a column for each of ${names}, all of one length`,
      );
    }
    return length;
  }

  #fill(length: number, operands: Column[], results: Column[]): void {
    for (let start = 0; start < length; start += CHUNK) {
      const count = Math.min(CHUNK, length - start);
      const chunk = (column: Column) => column.subarray(start, start + count);
      const place = (words: BigUint64Array, index: number) =>
        words.subarray(index * count, (index + 1) * count);
      const inputs = new BigUint64Array(count * operands.length);
      for (const [index, column] of operands.entries()) widen(chunk(column), place(inputs, index));
      const outputs = this.#program.map(count, inputs);
      for (const [index, column] of results.entries()) narrow(place(outputs, index), chunk(column));
    }
  }
}
