// From what was typed to a question that the library can answer, or to the field that is at fault.

import { type Options, readMode, type Signature, signatures, type Source } from "gpufloat";
import { attempt } from "./attempt";
import { isAmd } from "./known";
import type { State } from "./state/state";

export type Asked = Pick<
  State,
  "source" | "entry" | "chips" | "mode" | "types" | "contract" | "ftz" | "division"
>;

export interface Question {
  source: Source;
  settings: Options & { chips: string[] };
  operands: Signature["operands"];
  /** The bits of the first result. */
  resultWidth: number;
  /** What the visitor called a chip. */
  nameOf: (chip: string) => string;
  /** Why some of the chosen chips are left out. */
  omissions: { chip: string; reason: string }[];
}

export type Problems = Partial<Record<"source" | "types" | "mode", string>>;

export function isPtx(text: string): boolean {
  return /\.(version|entry|func)\s/.test(text);
}

export function resolve(asked: Asked): { question?: Question; problems: Problems } {
  if (asked.source.trim() === "") {
    return { problems: { source: "Type an instruction or an expression, or paste PTX." } };
  }
  const source = isPtx(asked.source)
    ? { ptx: asked.source, entry: asked.entry.trim() || undefined }
    : asked.source.trim();
  const options: Options = {
    types: asked.types.trim() || undefined,
    contract: asked.contract === "default" ? undefined : asked.contract === "on",
    ftz: asked.ftz === "on",
    division: asked.division,
  };

  const handful = attempt(() => signatures(source, options));
  if (!handful.value) {
    const typesAreAtFault = options.types && attempt(() => signatures(source)).value;
    return { problems: { [typesAreAtFault ? "types" : "source"]: handful.problem } };
  }

  const omissions: Question["omissions"] = [];
  const orOmit = <T>(chip: string, work: () => T): T | undefined => {
    const { value, problem } = attempt(work);
    if (problem) omissions.push({ chip, reason: problem });
    return value;
  };
  const named = [...new Set(asked.chips)].map((name) => ({
    name,
    found: orOmit(name, () => signatures(source, { ...options, chips: [name] })) ?? [],
  }));
  const nameOf = (chip: string) =>
    named
      .filter(({ found }) => found.length === 1 && found[0]?.chip === chip)
      .map(({ name }) => name)
      .join(", ") || chip;
  const chosen = named.flatMap(({ found }) => found);
  const able = chosen.length > 0 ? chosen : handful.value;
  const candidates = [...new Set(able.map(({ chip }) => chip))];

  const mode = (candidates.some(isAmd) && asked.mode.trim()) || undefined;
  const chips = candidates.filter(
    (chip) => !mode || !isAmd(chip) || orOmit(chip, () => readMode(chip, mode)),
  );
  if (mode && !chips.some(isAmd)) return { problems: { mode: omissions.at(-1)?.reason } };

  const [operands, resultWidth] = [able[0]?.operands ?? [], able[0]?.results[0].width ?? 0];
  const settings = { ...options, mode, chips };
  return {
    question: { source, settings, operands, resultWidth, nameOf, omissions },
    problems: {},
  };
}

/** With more operands than this, as in a matrix instruction, those not given are 0, but scales 1. */
export const FEW_OPERANDS = 8;

export interface TypedOperand {
  name: string;
  type: string;
  text: string;
}

const blankText = (name: string, count: number) =>
  count > FEW_OPERANDS && !/^s[ab]\d*$/.test(name) ? "0" : "1";

/** Texts follow their names; when no name is left, as from `x / y` to `div`, they keep their order. */
export function bindOperands(slots: Signature["operands"], given: string[]): TypedOperand[] {
  const pairs = given.map((pair) => /^([^=]*)=?(.*)$/s.exec(pair)?.slice(1) ?? []);
  const textOf = (name: string) => pairs.find((pair) => pair[0] === name)?.[1];
  const isByName = slots.some(({ name }) => textOf(name) !== undefined);
  return slots.map(({ name, type }, index) => ({
    name,
    type,
    text: (isByName ? textOf(name) : pairs[index]?.[1]) ?? blankText(name, slots.length),
  }));
}

/** As `name=text`. Of many operands the blank ones are left out, but never all of them. */
export function spellOperands(operands: TypedOperand[]): string[] {
  const isImplied = ({ name, text }: TypedOperand, index: number) =>
    operands.length > FEW_OPERANDS && text === blankText(name, operands.length) && index > 0;
  return operands
    .filter((operand, index) => !isImplied(operand, index))
    .map(({ name, text }) => `${name}=${text}`);
}
