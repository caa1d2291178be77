// A bit pattern means something else in another type. A value does not.

import { inspect } from "gpufloat";
import { attempt } from "./attempt";

/** Such as `0x3c00` or `0b101`. */
export const isPattern = (text: string) => /^0[xb][\da-f]*$/i.test(text.trim());

/** Text that gives exactly these bits in this type, and where there is such text, the same value in others. */
export function asValue(type: string, pattern: string): string {
  const { bits, value } = inspect(type, pattern);
  // PTX's literals name their format, so they carry a NaN's payload.
  const literals = value === "nan" ? ["-nan", `0f${bits.slice(2)}`, `0d${bits.slice(2)}`] : [];
  const givesBits = (text: string) => attempt(() => inspect(type, text)).value?.bits === bits;
  return [value, ...literals].find(givesBits) ?? bits;
}
