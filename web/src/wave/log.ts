// The operations that a wave has run, and its flags after each.

import { Alu, type Flag, type Outcome } from "gpufloat";

export const CLEAR = "clear";

export interface Operation {
  mode: string;
  instruction: string;
  operands: string[];
}

export interface Entry {
  /** Without one, the flags were cleared. */
  ran?: Operation & { outcome: Outcome };
  sticky: Flag[];
}

/** Blanks part operands as commas do, except around the operator of a constant such as `1 / 3`. */
export function splitOperands(text: string): string[] {
  return text
    .replaceAll(/\s([-+*/^])\s/g, "$1")
    .split(/[\s,]+/)
    .filter(Boolean);
}

export function spellOperation({ mode, instruction, operands }: Operation): string {
  return [mode.trim(), instruction.trim(), operands.join(", ")].join(";");
}

export function run(alu: Alu, { mode, instruction, operands }: Operation): Outcome {
  if (instruction.includes(";"))
    throw new Error("Give one operation at a time, with no semicolon.");
  alu.mode = mode.trim() || "compute";
  return alu.run(instruction, operands);
}

export function replay(chip: string, log: string[]): Entry[] {
  const alu = new Alu(chip);
  return log.map((line) => {
    if (line === CLEAR) {
      alu.clearFlags();
      return { sticky: alu.flags };
    }
    const [mode = "", instruction = "", ...rest] = line.split(";");
    const operands = splitOperands(rest.join(";"));
    const outcome = run(alu, { mode, instruction, operands });
    return { ran: { mode: alu.mode, instruction, operands, outcome }, sticky: alu.flags };
  });
}
