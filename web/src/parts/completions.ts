import type { Vendor } from "gpufloat";
import { allChips, describeChip, targetsOf, vocabulary } from "../known";

const MAX_COMPLETIONS = 50;

export interface Completion {
  name: string;
  /** Who has it, or what it is. */
  detail: string;
  /** The whole field, once it is chosen. */
  text: string;
}

/** Instructions that hold every word typed; or within an expression, the function being named. */
export function completeSource(typed: string, vendor?: Vendor): Completion[] {
  const { instructions, operations, formats } = vocabulary();
  const functions = [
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
    .filter(([, vendors]) => !vendor || vendors.includes(vendor))
    .map(([name, vendors]) => ({ name, detail: vendors.join(", ") }));
  const rank = ({ name }: { name: string }) => Number(!name.toLowerCase().startsWith(wanted));
  return [...functions, ...named]
    .filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)))
    .sort((a, b) => rank(a) - rank(b) || a.name.length - b.name.length)
    .slice(0, MAX_COMPLETIONS)
    .map((each) => ({ ...each, text: each.name }));
}

const squashed = (text: string) => text.toLowerCase().replaceAll(/[\s_-]/g, "");

/** Targets and products that hold every word typed; first, whatever else the library takes it for. */
export function completeChip(typed: string, vendor?: Vendor): Completion[] {
  const entries = allChips().filter((entry) => !vendor || entry.vendor === vendor);
  const detailOf = (chip: string) => `${chip}, ${describeChip(chip)}`;
  const named = [
    ...entries.map(({ chip }) => ({ name: chip, detail: describeChip(chip) })),
    ...entries.flatMap(({ chip, products }) =>
      products.map((name) => ({ name, detail: detailOf(chip) })),
    ),
  ];
  const words = typed.split(/\s+/).map(squashed);
  const found = named.filter(({ name, detail }) =>
    words.every((word) => squashed(`${name},${detail}`).includes(word)),
  );
  const isListed = found.some(({ name }) => squashed(name) === squashed(typed));
  const target = !isListed && typed.trim() && String(targetsOf(typed).value);
  const own = entries
    .filter(({ chip }) => chip === target)
    .map(({ chip }) => ({ name: typed.trim(), detail: detailOf(chip) }));
  return [...own, ...found].map((each) => ({ ...each, text: each.name }));
}
