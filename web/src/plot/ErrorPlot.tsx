// The worst error in ulps over a range of one operand.

import { type Accuracy, inspect } from "gpufloat";
import { useMemo } from "preact/hooks";
import { attempt, useLastGood } from "../attempt";
import { Menu, Panel, Problem, TextField } from "../parts/controls";
import { CopyBar } from "../parts/Copy";
import { count } from "../parts/figures";
import { withSetting } from "../parts/mode";
import { Notes } from "../parts/Notes";
import type { Question, TypedOperand } from "../question";
import { CHOICES, type Editing } from "../state/state";
import { Chart } from "./Chart";
import { gapsOf, reachOf } from "./coverage";
import { requestFor, samplesFor } from "./request";
import { searchSnippets } from "./snippets";
import { useSearch } from "./useSearch";
import { Worst } from "./Worst";

interface Props extends Editing {
  question: Question;
  operands: TypedOperand[];
  isStale: boolean;
}

export function ErrorPlot({ question, operands, isStale, ...editing }: Props) {
  const { state, update } = editing;
  const { from, to, others, effort, reference, earlierReference } = state;
  const along = operands.find(({ name }) => name === state.along) ?? operands[0];
  const [fromProblem, toProblem] = [from, to].map((end) =>
    along && end.trim() ? attempt(() => inspect(along.type, end)).problem : undefined,
  );
  const isReadable = along && !isStale && !fromProblem && !toProblem;
  const request = isReadable ? requestFor(question, operands, along, state) : undefined;
  const { progress, problem, entries, isCancelled, setCancelled } = useSearch(request);
  const { nameOf } = question;
  const shown = useLastGood(useMemo(() => entries && { entries, nameOf }, [entries, nameOf]));

  if (!along) return <p class="empty">There is no operand to plot along.</p>;
  const isAboutReference = problem?.includes("reference");
  return (
    <Panel
      title="Error in ulps"
      actions={
        request && entries && <CopyBar snippets={() => searchSnippets(request, entries, nameOf)} />
      }
    >
      <div class="fields">
        <Menu
          label="Along"
          value={along.name}
          choices={operands.map(({ name }) => name)}
          onChoose={(name) => update({ along: name, wider: [] })}
        />
        <TextField
          label="From"
          value={from}
          placeholder="lowest"
          problem={fromProblem}
          onInput={(text) => update({ from: text, wider: [] })}
        />
        <TextField
          label="To"
          value={to}
          placeholder="highest"
          problem={toProblem}
          onInput={(text) => update({ to: text, wider: [] })}
        />
      </div>
      <div class="fields roomy">
        <Menu
          label="Cases"
          value={effort}
          choices={CHOICES.effort}
          titleOf={(each) => `up to ${count(samplesFor(question, each))}`}
          onChoose={(each) => update({ effort: each })}
        />
        <Menu
          label="Later operands"
          value={others}
          choices={CHOICES.others}
          titleOf={(each) => (each === "held" ? "as they are" : "any value")}
          onChoose={(each) => update({ others: each })}
        />
        <TextField
          label="True value"
          value={reference}
          placeholder="what it means"
          problem={isAboutReference ? problem : undefined}
          onInput={(text) => update({ reference: text, earlierReference: "" })}
        />
      </div>
      {earlierReference && (
        <p class="quiet">
          The last question's true value was put aside.{" "}
          <button
            class="link"
            onClick={() => update({ reference: earlierReference, earlierReference: "" })}
          >
            Use {earlierReference} again
          </button>
        </p>
      )}
      <Problem text={isAboutReference ? undefined : problem} />
      <div class="row search">
        {progress !== undefined && (
          <>
            <progress aria-label="Search" value={progress} />
            <button onClick={() => setCancelled(true)}>Cancel</button>
          </>
        )}
        {isCancelled && (
          <>
            <p role="status">The search was cancelled.</p>
            <button onClick={() => setCancelled(false)}>Search again</button>
          </>
        )}
        {entries && <p role="status">{reachOf(entries)}</p>}
      </div>
      {shown && <Findings {...shown} {...editing} isStale={!entries} />}
    </Panel>
  );
}

interface FindingsProps extends Editing {
  entries: Accuracy[];
  nameOf: Question["nameOf"];
  isStale: boolean;
}

function Findings({ entries, nameOf, isStale, state, update, visit }: FindingsProps) {
  const [first] = entries;
  if (!first) return null;
  const { from, to, wider } = state;
  const canBeLinear = first.linear_bands.length > 0;
  const axis = state.axis === "suited" || !canBeLinear ? first.axis : state.axis;
  const zoomIn = (range: { from: string; to: string }) =>
    update({ ...range, wider: [...wider, `${from};${to}`] });
  const zoomOut = () => {
    const [low = "", high = ""] = wider.at(-1)?.split(";") ?? [];
    update({ from: low, to: high, wider: wider.slice(0, -1) });
  };
  return (
    <>
      {isStale && (
        <p>
          <span class="tag">earlier result</span> for <code>{first.source}</code>
        </p>
      )}
      <div class={isStale ? "stack dimmed" : "stack"}>
        <Notes
          entries={entries.map((it) => ({ chip: it.chip, notes: [...gapsOf(it), ...it.notes] }))}
          nameOf={nameOf}
          onSetMode={(setting) => update({ mode: withSetting(state.mode, setting) })}
        />
        <Chart
          lines={entries.map(({ chip, bands, linear_bands }) => ({
            name: nameOf(chip),
            bands: axis === "linear" ? linear_bands : bands,
          }))}
          axis={axis}
          onChooseAxis={canBeLinear ? (chosen) => update({ axis: chosen }) : undefined}
          onZoomIn={isStale ? undefined : zoomIn}
          onZoomOut={wider.length > 0 ? zoomOut : undefined}
        />
        <Worst entries={entries} nameOf={nameOf} visit={isStale ? undefined : visit} />
      </div>
    </>
  );
}
