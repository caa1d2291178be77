// The worst error in ulps over a range of one operand.

import { type Accuracy, inspect } from "gpufloat";
import { useMemo, useState } from "preact/hooks";
import { attempt } from "../attempt";
import { Menu, Panel, Problem, Table, TextField } from "../parts/controls";
import { CopyBar } from "../parts/Copy";
import { count, figure } from "../parts/figures";
import type { Question, TypedOperand } from "../question";
import { CHOICES, type Editing, type State } from "../state/state";
import { Chart, Swatch } from "./Chart";
import { searchSnippets } from "./snippets";
import { useSearch } from "./useSearch";
import type { Request } from "./worker";

const SAMPLES: Record<State["effort"], number> = {
  quick: 2 ** 17,
  thorough: 2 ** 23,
  complete: 2 ** 32,
};

type Range = Pick<State, "from" | "to">;
const WHOLE: Range = { from: "", to: "" };

interface Props extends Editing {
  question: Question;
  operands: TypedOperand[];
  isStale: boolean;
}

/** The library plots along the first operand that varies, so those before `along` are always held. */
function rangesOf(
  operands: TypedOperand[],
  along: TypedOperand,
  { from, to }: Range,
  others: State["others"],
) {
  const held = others === "held" ? operands : operands.slice(0, operands.indexOf(along));
  return [
    `${along.name}=${from.trim()}..${to.trim() && `=${to.trim()}`}`,
    ...held.filter((each) => each !== along).map(({ name, text }) => `${name}=${text}`),
  ];
}

export function ErrorPlot({ question, operands, isStale, state, update, visit }: Props) {
  const { from, to, others, effort, reference } = state;
  const along = operands.find(({ name }) => name === state.along) ?? operands[0];
  const [fromProblem, toProblem] = [from, to].map((end) =>
    along && end.trim() ? attempt(() => inspect(along.type, end)).problem : undefined,
  );
  const isReadable = !fromProblem && !toProblem;

  const request = useMemo((): Request | undefined => {
    if (!along || !isReadable) return undefined;
    const ranges = rangesOf(operands, along, { from, to }, others);
    const search = { ranges, samples: SAMPLES[effort], reference: reference.trim() || undefined };
    return { source: question.source, settings: { ...question.settings, ...search } };
  }, [question, operands, along, isReadable, from, to, others, effort, reference]);
  const [cancelled, setCancelled] = useState<Request>();
  const { progress, problem, found } = useSearch(request === cancelled ? undefined : request);

  const [wider, setWider] = useState<Range[]>([]);
  const zoomIn = (range: Range) => {
    setWider([...wider, { from, to }]);
    update(range);
  };
  const zoomOut = () => {
    setWider(wider.slice(0, -1));
    update(wider.at(-1) ?? WHOLE);
  };

  if (!along) return <p class="empty">There is no operand to plot along.</p>;
  const isAboutReference = problem?.includes("reference");
  const isBehind = progress === undefined && found !== undefined && found.request !== request;
  return (
    <Panel
      title="Error in ulps"
      isStale={isStale || isBehind}
      actions={found && <CopyBar snippets={() => searchSnippets(found.request, found.entries)} />}
    >
      <div class="fields">
        <Menu
          label="Along"
          value={along.name}
          choices={operands.map(({ name }) => name)}
          onChoose={(name) => update({ along: name })}
        />
        <TextField
          label="From"
          value={from}
          placeholder="lowest"
          problem={fromProblem}
          onInput={(text) => update({ from: text })}
        />
        <TextField
          label="To"
          value={to}
          placeholder="highest"
          problem={toProblem}
          onInput={(text) => update({ to: text })}
        />
      </div>
      <Problem text={isAboutReference ? undefined : problem} />
      <div class="row search">
        {progress !== undefined && (
          <>
            <progress aria-label="Search" value={progress} />
            <button onClick={() => setCancelled(request)}>Cancel</button>
          </>
        )}
        {request && request === cancelled && (
          <>
            <p role="status">The search was cancelled.</p>
            <button onClick={() => setCancelled(undefined)}>Search again</button>
          </>
        )}
        {progress === undefined && !isBehind && found?.entries[0] && (
          <Reach entry={found.entries[0]} />
        )}
      </div>
      {found && (
        <Chart
          entries={found.entries}
          onZoomIn={zoomIn}
          onZoomOut={from || to ? zoomOut : undefined}
        />
      )}
      {found && <Worst entries={found.entries} visit={visit} />}
      <div class="fields roomy">
        <Menu
          label="Cases"
          value={effort}
          choices={CHOICES.effort}
          titleOf={(each) => `up to ${count(SAMPLES[each])}`}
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
          onInput={(text) => update({ reference: text })}
        />
      </div>
    </Panel>
  );
}

function Reach({ entry: { complete, cases } }: { entry: Accuracy }) {
  return (
    <p class="quiet" role="status">
      {complete
        ? `All ${count(cases)} cases were tried.`
        : `${count(cases)} cases were tried, so a worse one may exist.`}
    </p>
  );
}

function Worst({ entries, visit }: { entries: Accuracy[] } & Pick<Editing, "visit">) {
  const row = ({ chip, ulp, not_finite, evidence }: Accuracy, index: number) => [
    <>
      <Swatch index={index} /> {chip}
    </>,
    ulp ? figure(ulp.error ?? Infinity) : "none measured",
    ulp && (
      <button
        class="link"
        title="Evaluate this case"
        onClick={() =>
          visit({
            view: "evaluate",
            explained: chip,
            operands: ulp.operands.map(({ name, bits }) => `${name}=${bits}`),
          })
        }
      >
        {ulp.operands.map(({ name, value }) => `${name} = ${value}`).join(", ")}
      </button>
    ),
    count(not_finite),
    evidence,
  ];
  return (
    <Table
      label="Worst errors"
      headings={["chip", "worst ulps", "at", "not finite", "evidence"]}
      rows={entries.map(row)}
    />
  );
}
