// Questions about chips, formats and numbers.

import { optionalText, text, type Value, valueText } from "./input.js";
import { loaded } from "./load.js";
import type {
  Anatomy,
  Cast,
  ChipEntry,
  Decoded,
  FormatValue,
  InstructionEntry,
  Mode,
  Vocabulary,
} from "./reports.js";

/** Every chip. */
export function listChips(): ChipEntry[] {
  return JSON.parse(loaded().list_chips()) as ChipEntry[];
}

/** A chip's instructions, with their evidence. */
export function listInstructions(chip: string): InstructionEntry[] {
  return JSON.parse(loaded().list_instructions(text(chip, "the chip"))) as InstructionEntry[];
}

/** The names of all operations, instructions, formats, flags and levels of evidence. */
export function vocabulary(): Vocabulary {
  return JSON.parse(loaded().vocabulary()) as Vocabulary;
}

/** An AMD chip's MODE register, field by field. */
export function readMode(chip: string, mode = "compute"): Mode {
  return JSON.parse(loaded().mode(text(chip, "the chip"), text(mode, "MODE"))) as Mode;
}

/** An operand of any type, taken apart: its fields, its neighbours and its type's special values. */
export function inspect(type: string, value: Value): Anatomy {
  return JSON.parse(loaded().inspect(text(type, "the type"), valueText(value))) as Anatomy;
}

/** Every value of a format of at most 16 bits, and what rounds to it. */
export function values(format: string): FormatValue[] {
  return JSON.parse(loaded().values(text(format, "the format"))) as FormatValue[];
}

/** A pattern or a value in each of `formats`; with none, in every format that can hold it. */
export function decode(value: Value, formats: readonly string[] = []): Decoded[] {
  const names = formats.map((format) => text(format, "a format"));
  return JSON.parse(loaded().decode(valueText(value), names)) as Decoded[];
}

/** Rounds values into a format under every rounding and overflow policy, by way of `from` if given. */
export function cast(format: string, inputs: readonly Value[], from?: string): Cast[] {
  const [to, source] = [text(format, "the format"), optionalText(from, "the format")];
  return JSON.parse(loaded().cast(to, inputs.map(valueText), source)) as Cast[];
}
