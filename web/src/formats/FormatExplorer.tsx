// One number in any format, and every value of a small one.

import { type FormatValue, inspect, values } from "gpufloat";
import { useMemo } from "preact/hooks";
import { attempt, useLastGood } from "../attempt";
import { markdownCode, markdownTable, rustString } from "../copy/quote";
import { commandLine, snippets } from "../copy/snippets";
import { vocabulary } from "../known";
import { moveFocusByArrows } from "../parts/arrows";
import { Panel, Problem, Segments, Table } from "../parts/controls";
import { CopyBar } from "../parts/Copy";
import { NumberEditor } from "../parts/NumberEditor";
import { BLANK, type Editing } from "../state/state";

const MAX_LISTED_BITS = 8;
const COLUMNS = 8;

export function FormatExplorer({ state, update }: Editing) {
  const { formats } = vocabulary();
  const format = formats.some((each) => each.format === state.format) ? state.format : BLANK.format;
  const entry = formats.find((each) => each.format === format);
  const isSmall = entry !== undefined && entry.bits <= MAX_LISTED_BITS;
  const all = useMemo(() => (isSmall ? values(format) : undefined), [format, isSmall]);
  const current = useLastGood(
    useMemo(() => attempt(() => inspect(format, state.pattern)).value, [format, state.pattern]),
  );
  const chosen = all?.find(({ bits }) => bits === current?.bits);

  // The value carries over, where the new format has a place for it.
  const choose = (next: string) => {
    const carried = attempt(() => inspect(next, current?.value ?? "1")).value ?? inspect(next, "1");
    update({ format: next, pattern: carried.bits });
  };
  const setPattern = (pattern: string) => update({ pattern });
  return (
    <div class={all ? "columns lopsided" : "columns"}>
      <div class="stack sticky">
        <Panel title="Format">
          <Segments
            label="Format"
            value={format}
            choices={formats.map((each) => each.format)}
            onChoose={choose}
          />
          <Problem
            text={
              format === state.format
                ? undefined
                : `The link names no format, so this is ${format}.`
            }
          />
          <p class="quiet">
            {entry?.bits} bits, with an exponent bias of {entry?.bias}. Also called{" "}
            {entry?.names.slice(1).join(", ")}.
          </p>
          <NumberEditor
            key={format}
            name="x"
            type={format}
            text={state.pattern}
            onChange={setPattern}
          />
          {chosen?.rounds_from && (
            <p>
              What rounds to it: <code>{chosen.rounds_from}</code>
            </p>
          )}
        </Panel>
      </div>
      {all ? (
        <Panel
          title={`Every value of ${format}`}
          actions={<CopyBar snippets={() => valueSnippets(format, all)} />}
        >
          <p class="quiet">
            In the order of their bits. Subnormals are slanted; infinities and NaNs are hatched.
          </p>
          <Grid all={all} chosen={chosen ?? all[0]} onChoose={setPattern} />
        </Panel>
      ) : (
        <Panel title={`Landmarks of ${format}`}>
          <p class="quiet">A format of up to {MAX_LISTED_BITS} bits is listed in full.</p>
          <Table
            label="Landmarks"
            headings={["name", "bits", "value"]}
            rows={inspect(format, 0n).landmarks.map(({ name, bits, value }) => [name, bits, value])}
          />
        </Panel>
      )}
    </div>
  );
}

interface GridProps {
  all: FormatValue[];
  chosen: FormatValue | undefined;
  onChoose: (bits: string) => void;
}

function Grid({ all, chosen, onChoose }: GridProps) {
  return (
    <div class="scroller">
      <div
        class="values"
        role="toolbar"
        aria-label="Values"
        style={{ "--columns": COLUMNS }}
        onKeyDown={(event) => moveFocusByArrows(event, COLUMNS)}
      >
        {all.map((each) => (
          <button
            key={each.bits}
            data-class={each.class}
            title={`${each.value}, ${each.class}`}
            aria-pressed={each === chosen}
            tabIndex={each === chosen ? 0 : -1}
            onClick={() => onChoose(each.bits)}
          >
            <small>{each.bits}</small> <span>{each.value}</span>
          </button>
        ))}
      </div>
    </div>
  );
}

function valueSnippets(format: string, all: FormatValue[]) {
  const row = ({ bits, value, class: kind, rounds_from }: FormatValue) => [
    markdownCode(bits),
    value,
    kind,
    rounds_from ? markdownCode(rounds_from) : "",
  ];
  return snippets(
    commandLine("table", format),
    [`print!("{}", gpufloat::query::values(${rustString(format)}.parse()?)?);`],
    [markdownTable(["bits", "value", "class", "rounds from"], all.map(row))],
  );
}
