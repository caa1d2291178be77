// One number in any format, and every value of a small one.

import { type FormatValue, inspect, values } from "gpufloat";
import { useMemo } from "preact/hooks";
import { attempt } from "../attempt";
import { markdownCode, markdownTable, rustString } from "../copy/quote";
import { commandLine, snippets } from "../copy/snippets";
import { vocabulary } from "../known";
import { moveFocusByArrows } from "../parts/arrows";
import { Panel, Problem, Segments } from "../parts/controls";
import { Table } from "../parts/Table";
import { CopyBar } from "../parts/Copy";
import { NumberEditor } from "../parts/NumberEditor";
import { useWidth } from "../parts/useWidth";
import { isPattern } from "../spelling";
import { BLANK, type Editing } from "../state/state";
import { EveryFormat } from "./EveryFormat";

const MAX_LISTED_BITS = 8;
/** Of a value's digits, and of all else in its cell, in pixels. */
const [DIGIT_WIDTH, CELL_MARGIN] = [7, 14];

/** With the name that people know it by, as in "e2m1 (fp4)". */
function titleOf(format: string): string {
  const { names = [] } = vocabulary().formats.find((each) => each.format === format) ?? {};
  const common = names.find((name) => /^(fp|bf)[468]$/.test(name));
  return common ? `${format} (${common})` : format;
}

export function FormatExplorer({ state, update }: Editing) {
  const { formats } = vocabulary();
  const format = formats.some((each) => each.format === state.format) ? state.format : BLANK.format;
  const entry = formats.find((each) => each.format === format);
  const isSmall = entry !== undefined && entry.bits <= MAX_LISTED_BITS;
  const all = useMemo(() => (isSmall ? values(format) : undefined), [format, isSmall]);
  const current = attempt(() => inspect(format, state.pattern)).value;
  const chosen = all?.find(({ bits }) => bits === current?.bits);

  // A number stays as it was typed. A pattern belongs to its format, so its value carries over.
  const choose = (next: string) => {
    const exact = isPattern(state.pattern) ? current?.parts[0]?.exact : undefined;
    update({ format: next, pattern: exact ?? state.pattern });
  };
  const setPattern = (pattern: string) => update({ pattern });
  return (
    <div class="columns lopsided">
      <div class="stack sticky">
        <Panel title="Format">
          <Segments
            label="Format"
            value={format}
            choices={formats.map((each) => each.format)}
            titleOf={titleOf}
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
            onPick={setPattern}
          />
          {chosen?.rounds_from && (
            <p>
              What rounds to it: <code>{chosen.rounds_from}</code>
            </p>
          )}
        </Panel>
      </div>
      <div class="stack">
        <EveryFormat text={state.pattern} format={format} />
        {all ? (
          <Panel
            title={`Every value of ${format}`}
            actions={<CopyBar snippets={() => valueSnippets(format, all)} />}
          >
            <p class="quiet">
              In the order of their bits. Subnormals are slanted; infinities and NaNs are hatched.
            </p>
            <Grid all={all} chosen={chosen} onChoose={setPattern} />
          </Panel>
        ) : (
          <Panel title={`Landmarks of ${format}`}>
            <p class="quiet">A format of up to {MAX_LISTED_BITS} bits is listed in full.</p>
            <Table
              label="Landmarks"
              headings={["name", "bits", "value"]}
              rows={inspect(format, 0n).landmarks.map(({ name, bits, value }) => [
                name,
                bits,
                value,
              ])}
            />
          </Panel>
        )}
      </div>{" "}
    </div>
  );
}

interface GridProps {
  all: FormatValue[];
  chosen: FormatValue | undefined;
  onChoose: (bits: string) => void;
}

function Grid({ all, chosen, onChoose }: GridProps) {
  const [frame, width] = useWidth<HTMLDivElement>();
  const cell = Math.max(...all.map(({ value }) => value.length)) * DIGIT_WIDTH + CELL_MARGIN;
  const columns = [8, 4].find((count) => count * cell <= width) ?? 2;
  return (
    <div ref={frame}>
      <div
        class="values"
        role="toolbar"
        aria-label="Values"
        style={{ "--columns": columns }}
        onKeyDown={(event) => moveFocusByArrows(event, columns)}
      >
        {all.map((each) => (
          <button
            key={each.bits}
            data-class={each.class}
            title={`${each.value}, ${each.class}`}
            aria-pressed={each === chosen}
            tabIndex={each === (chosen ?? all[0]) ? 0 : -1}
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
