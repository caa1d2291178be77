// A State as the fragment of a URL, which no server sees.

import { BLANK_KERNEL } from "../kernel/fields";
import { BLANK, CHOICES, fieldsOf, type State } from "./state";

const VERSION = "1";
const MAX_LINK_CHARS = 500_000;
export const MAX_LIST_ITEMS = 300;

const FIELDS = fieldsOf(BLANK);

function checkLength(fragment: string): string {
  if (fragment.length <= MAX_LINK_CHARS) return fragment;
  throw new Error(`a link holds at most ${MAX_LINK_CHARS.toLocaleString("en")} characters`);
}

export function toFragment(whole: State): string {
  // A kernel is long, and may be private: no link to another view gives it away.
  const state = whole.view === "kernels" ? whole : { ...whole, ...BLANK_KERNEL };
  const pairs = FIELDS.filter((field) => state[field] !== BLANK[field]).flatMap((field) =>
    [state[field]].flat().map((value) => [field, value]),
  );
  // Last, so that a link that was cut short lacks it, and no link ends in punctuation.
  return checkLength(`#${new URLSearchParams([...pairs, ["v", VERSION]]).toString()}`);
}

export function toLink(state: State): string {
  return new URL(toFragment(state), location.href).href;
}

export function fromFragment(fragment: string): State {
  const parameters = new URLSearchParams(checkLength(fragment).slice(1));
  const version = parameters.get("v");
  if (version === null) throw new Error("it has no version, so it may have been cut short");
  if (version !== VERSION) throw new Error(`this page reads only links of version ${VERSION}`);
  return Object.fromEntries(
    FIELDS.map((field) => [field, read(field, parameters.getAll(field))]),
  ) as unknown as State;
}

function read(field: keyof State, values: string[]): string | string[] {
  if (values.length > MAX_LIST_ITEMS) {
    throw new Error(`it gives ${field} more than ${MAX_LIST_ITEMS} times`);
  }
  const blank = BLANK[field];
  if (Array.isArray(blank)) return values;
  const value = values[0] ?? blank;
  const choices = (CHOICES as Partial<Record<string, readonly string[]>>)[field];
  if (choices?.includes(value) === false) {
    throw new Error(`its ${field} is none of ${choices.join(", ")}`);
  }
  return value;
}
