import { isPtx } from "../question";
import { vocabulary } from "../known";

const MAX_COMPLETIONS = 50;

export interface Completion {
  name: string;
  /** Who has it, or what it is. */
  detail: string;
  /** The whole field, once it is chosen. */
  text: string;
}

/** Instructions that hold every word typed; or within an expression, the function being named. */
export function completions(typed: string, vendor?: string): Completion[] {
  if (isPtx(typed)) return [];
  const { instructions, operations, formats } = vocabulary();
  const functions = vendor
    ? []
    : [
        ...operations.map((name) => ({ name, detail: "any chip" })),
        ...formats.map(({ format }) => ({ name: format, detail: "cast" })),
      ];

  const [, before, partial] = /^(.*[-+*/(,]\s*)(\w*)$/s.exec(typed) ?? [];
  if (before !== undefined) {
    // One letter is more likely a variable.
    const found = functions.filter(
      ({ name }) => partial && partial.length > 1 && name.startsWith(partial),
    );
    return found.map((each) => ({ ...each, text: `${before}${each.name}(` }));
  }

  const wanted = typed.trim().toLowerCase();
  const words = wanted.split(/[\s.]+/);
  const named = Object.entries(instructions)
    .filter(([, vendors]) => !vendor || vendors.some((each) => each === vendor))
    .map(([name, vendors]) => ({ name, detail: vendors.join(", ") }));
  const rank = ({ name }: { name: string }) => Number(!name.toLowerCase().startsWith(wanted));
  return [...functions, ...named]
    .filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)))
    .sort((a, b) => rank(a) - rank(b) || a.name.length - b.name.length)
    .slice(0, MAX_COMPLETIONS)
    .map((each) => ({ ...each, text: each.name }));
}
