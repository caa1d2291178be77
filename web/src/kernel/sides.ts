// The one or two things that are run: each is a text, a chip and a launch.

import type { KernelFields } from "./fields";

const FIRST = {
  text: "kernel",
  entry: "kernelEntry",
  chip: "kernelChip",
  contract: "kernelContract",
  mode: "kernelMode",
  grid: "grid",
  block: "block",
  shared: "shared",
  order: "order",
} as const;

export type Setting = keyof typeof FIRST;
export type Side = Record<Setting, string>;
type FieldNames = Record<Setting, keyof KernelFields>;

const SECOND: FieldNames = {
  text: "otherKernel",
  entry: "otherEntry",
  chip: "otherChip",
  contract: "otherContract",
  mode: "otherMode",
  grid: "otherGrid",
  block: "otherBlock",
  shared: "otherShared",
  order: "otherOrder",
};

const FIELD_NAMES: Record<KernelFields["against"], FieldNames[]> = {
  nothing: [FIRST],
  chip: [FIRST, { ...SECOND, text: FIRST.text, entry: FIRST.entry }],
  kernel: [FIRST, SECOND],
};

export function sidesOf(fields: KernelFields): Side[] {
  const read = (names: FieldNames) =>
    Object.entries(names).map(([setting, field]) => [setting, fields[field]]);
  return FIELD_NAMES[fields.against].map((names) => Object.fromEntries(read(names)) as Side);
}

/** The fields to set, for a change to one side. */
export function changeOf(fields: KernelFields, place: number, change: Partial<Side>) {
  const names = FIELD_NAMES[fields.against][place] ?? FIRST;
  const named = Object.entries(change).map(([setting, value]) => [
    names[setting as Setting],
    value,
  ]);
  return Object.fromEntries(named) as Partial<KernelFields>;
}

export function isAmdgcn(text: string): boolean {
  return /^[ \t]*(\.amdgcn_target|\.amdhsa_kernel|s_endpgm)\b/m.test(text);
}

/** The chip that the text says it is for. */
export function targetIn(text: string): string | undefined {
  return /^[ \t]*\.(?:amdgcn_)?target\b[^\n]{0,80}?\b(sm_\w+|gfx\w+)/m.exec(text)?.[1];
}

export const chipOf = (side: Side) => side.chip.trim() || targetIn(side.text);

/** What results call each side. */
export function namesOf(sides: Side[]): string[] {
  const chips = sides.map((side) => chipOf(side) ?? "");
  const areAlike = chips.length > 1 && chips[0] === chips[1];
  return areAlike ? chips.map((chip, place) => `${place ? "second" : "first"} ${chip}`) : chips;
}
