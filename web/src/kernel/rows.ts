// What each argument is given, as it is typed. The State holds a row as a query string.

import type { KernelSignature, Parameter } from "gpufloat/kernel";

export const FILLS = [
  "number",
  "null",
  "zeros",
  "repeat",
  "ramp",
  "uniform",
  "normal",
  "file",
] as const;
export type Fill = (typeof FILLS)[number];

const MOST_OTHER_ROWS = 32;

const BLANK_ROW = {
  /** The parameter that it was typed for, so that it is not passed to another kernel. A variable has none. */
  parameter: "",
  name: "",
  type: "",
  shape: "",
  values: "",
  seed: "",
  /** The key of a dropped file, and its name. */
  file: "",
  fileName: "",
};

export type Row = typeof BLANK_ROW & { fill: Fill };

export const NEW_VARIABLE: Row = { ...BLANK_ROW, fill: "number" };

/** What a row starts with when it takes another fill. */
export const FIRST_VALUES: Partial<Record<Fill, string>> = {
  repeat: "1",
  ramp: "0, 1",
  uniform: "-1, 1",
  normal: "0, 1",
};

export function rowText(row: Partial<Row>): string {
  return new URLSearchParams(Object.entries(row).filter(([, value]) => value !== "")).toString();
}

export function readRow(text: string): Row {
  const given = Object.fromEntries(new URLSearchParams(text));
  return { ...BLANK_ROW, ...given, fill: FILLS.find((fill) => fill === given.fill) ?? "number" };
}

/** Where the sides differ, the one that has more parameters, or that knows a type, tells. */
export function parametersOf(signatures: KernelSignature[]): Parameter[] {
  const [first = [], second = []] = signatures.map((signature) => signature.parameters);
  const typed = first.map((own, place) => ({
    ...own,
    type: own.type ?? second[place]?.type ?? null,
  }));
  return [...typed, ...second.slice(first.length)];
}

/** One for each parameter, and then those of variables. */
export function rowsFor(parameters: Parameter[], texts: string[]): Row[] {
  const typed = texts.map(readRow);
  const rows = parameters.map(({ name, may_be_pointer }, place): Row => {
    const parameter = `${place}:${name}`;
    const fresh = { ...BLANK_ROW, parameter, name: /_param_\d+$/.test(name) ? `p${place}` : name };
    return (
      typed.find((row) => row.parameter === parameter) ??
      (may_be_pointer ? { ...fresh, fill: "zeros" } : { ...fresh, fill: "number" })
    );
  });
  return [...rows, ...typed.filter((row) => row.parameter === "")];
}

/** The State's rows after an edit. Some for other parameters stay, as those of another entry. */
export function withRows(texts: string[], rows: Row[]): string[] {
  const replaced = new Set(["", ...rows.map((row) => row.parameter)]);
  const others = texts.filter((text) => !replaced.has(readRow(text).parameter));
  return [...rows.map(rowText), ...others.slice(0, MOST_OTHER_ROWS)];
}
