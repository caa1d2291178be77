// One number, rounded into each format.

import { type Cast, cast, inspect } from "gpufloat";
import { useMemo } from "preact/hooks";
import { attempt, useLastGood } from "../attempt";
import { vocabulary } from "../known";
import { Panel } from "../parts/controls";
import { Table } from "../parts/Table";
import { isPattern } from "../spelling";

/** A pattern is one of `format`. A value goes straight from its text into each. */
function castEverywhere(text: string, format: string) {
  const from = isPattern(text) ? format : undefined;
  // A cast would take a list too.
  inspect(from ?? "f64", text);
  const rows = vocabulary().formats.map(({ format: to, names }) => {
    const nearest = cast(to, [text], from).filter(({ rounding }) => rounding === "nearest-even");
    const under = (policy: string) => nearest.find(({ overflow }) => overflow === policy);
    return { names, plain: under("ieee"), saturated: under("satfinite") };
  });
  return { number: from ? `${text} of ${from}` : text, rows };
}

/** With every digit, if they are few: a short decimal in bf16 would pass for the number itself. */
function Result({ format, bits, value }: Cast) {
  const exact = inspect(format, bits).parts[0]?.exact ?? value;
  return (
    <>
      {exact.length <= 14 ? exact : `~${value}`} <small class="quiet">{bits}</small>
    </>
  );
}

/** Such as fp4 or half, but not the longer spellings of a format's own name. */
const isNickname = (name: string) => !/e\dm\d|^binary|float\d/.test(name);

export function EveryFormat({ text, format }: { text: string; format: string }) {
  const current = useMemo(() => attempt(() => castEverywhere(text, format)).value, [text, format]);
  const shown = useLastGood(current);
  if (!shown) return null;
  return (
    <Panel title="In every format" isStale={!current}>
      <p class="quiet">
        <code>{shown.number}</code>, rounded to nearest even. Where it overflows, a saturating
        conversion gives the largest finite value.
      </p>
      <Table
        label="In every format"
        headings={["format", "rounded", "saturated", "flags"]}
        rows={shown.rows.map(({ names: [name, ...others], plain, saturated }) => [
          <>
            {name} <small class="quiet">{others.filter(isNickname).join(", ")}</small>
          </>,
          plain && <Result {...plain} />,
          saturated && (plain?.flags.includes("overflow") || saturated.bits !== plain?.bits) && (
            <Result {...saturated} />
          ),
          plain?.flags.join(", "),
        ])}
      />
    </Panel>
  );
}
