// A field that completes instructions and functions, and grows when PTX is pasted.

import type { Vendor } from "gpufloat";
import { useCallback } from "preact/hooks";
import { isPtx } from "../question";
import { Combobox, type ComboboxProps } from "./Combobox";
import { completeSource } from "./completions";

/** With a vendor, it completes only that vendor's instructions. */
export function SourceField({ vendor, ...rest }: ComboboxProps & { vendor?: Vendor }) {
  const complete = useCallback((typed: string) => completeSource(typed, vendor), [vendor]);
  return isPtx(rest.value) ? (
    <Combobox {...rest} class="source ptx" complete={undefined} />
  ) : (
    <Combobox {...rest} class="source" complete={complete} />
  );
}
