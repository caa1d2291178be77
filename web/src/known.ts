// The library's lists, fetched when they are first needed.

import * as gpufloat from "gpufloat";
import { type Attempt, attempt } from "./attempt";

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

export const vocabulary = once(gpufloat.vocabulary);
export const allChips = once(gpufloat.listChips);

const entryOf = (chip: string) => allChips().find((entry) => entry.chip === chip);

export function isAmd(chip: string): boolean {
  return entryOf(chip)?.vendor === "AMD";
}

/** The chips that the library takes a name for: one, except for `all` and for lists. */
export function targetsOf(name: string): Attempt<string[]> {
  // Every chip can negate.
  return attempt(() => gpufloat.signatures("-x", { chips: [name] }).map(({ chip }) => chip));
}

/** Such as "NVIDIA Hopper". No one product stands for all that have the chip. */
export function describeChip(chip: string): string {
  const entry = entryOf(chip);
  if (!entry) return "";
  const [vendor, architecture = ""] = [entry.vendor, entry.architecture.split(", ")[0]];
  return vendor === "IEEE" || vendor === "CPU" ? architecture : `${vendor} ${architecture}`;
}
