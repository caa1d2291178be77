import { isAmd, targetsOf } from "../known";
import type { KernelFields } from "./fields";
import { changeOf, isAmdgcn, type Side, sidesOf, targetIn } from "./sides";

function isOtherVendors({ text, chip }: Side): boolean {
  const target = chip.trim() && targetIn(text) && targetsOf(chip).value?.[0];
  return !!target && isAmd(target) !== isAmdgcn(text);
}

/** The fields after a change to one side. A new text drops a chip of the other vendor, and so gets its own target. */
export function edited(old: KernelFields, place: number, change: Partial<Side>): KernelFields {
  let fields = { ...old, ...changeOf(old, place, change) };
  for (const [each, side] of sidesOf(fields).entries()) {
    if (side.text !== sidesOf(old)[each]?.text && isOtherVendors(side)) {
      fields = { ...fields, ...changeOf(fields, each, { chip: "" }) };
    }
  }
  return fields;
}
