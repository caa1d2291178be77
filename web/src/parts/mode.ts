// AMD's MODE as it is typed: settings, joined by commas.

import { readMode } from "gpufloat";
import { attempt } from "../attempt";
import { allChips } from "../known";

/** Blank text stands for the MODE of a compute kernel. */
export function readTypedMode(chip: string, text: string) {
  return attempt(() => readMode(chip, text.trim() || undefined));
}

const settingsOf = (text: string) => text.split(",").flatMap((setting) => setting.trim() || []);

const isOnSomeChip = (setting: string) =>
  allChips().some(({ chip }) => readTypedMode(chip, setting).value);

/** Sets apart what only other chips have. A mistake stays in `usable`, to be told. */
export function fitMode(chip: string, text: string): { usable: string; lacking: string[] } {
  const settings = settingsOf(text);
  const lacking = settings.filter((it) => readTypedMode(chip, it).problem && isOnSomeChip(it));
  const usable = settings.filter((setting) => !lacking.includes(setting)).join(",");
  return { usable: lacking.length > 0 ? usable : text, lacking };
}

/** A field replaces its earlier value. A whole MODE, such as `compute`, goes before the fields. */
export function withSetting(text: string, setting: string): string {
  const fieldOf = (each: string) => each.slice(0, each.indexOf("=") + 1);
  const others = settingsOf(text).filter(
    (each) => fieldOf(each) !== fieldOf(setting) && isOnSomeChip(each),
  );
  return (fieldOf(setting) ? [...others, setting] : [setting, ...others]).join(",");
}
