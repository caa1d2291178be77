// The library's lists, fetched when they are first needed.

import * as gpufloat from "gpufloat";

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

/** What people call it: "NVIDIA H100". */
export function describeChip(chip: string): string {
  const entry = entryOf(chip);
  if (!entry) return "";
  const { vendor, architecture, products } = entry;
  return vendor === "IEEE" || vendor === "CPU"
    ? architecture
    : `${vendor} ${products[0] ?? architecture}`;
}
