// What made the element that was pressed.

import type { History } from "gpufloat/kernel";
import { useEffect, useRef } from "preact/hooks";
import { Panel, Problem } from "../parts/controls";
import { count } from "../parts/figures";
import { Table } from "../parts/Table";
import { type OnSides, Parts } from "./Findings";
import { lastWhy, type Run } from "./runs";
import { Steps } from "./Steps";

export function Why({ run, ...onSides }: OnSides & { run: Run }) {
  const { progress, failure, outcome } = run;
  const { names, onShowLine } = onSides;
  const top = useRef<HTMLDivElement>(null);
  useEffect(() => {
    top.current?.scrollIntoView({ block: "nearest" });
  }, [outcome, failure]);
  return (
    <Panel title="What made it">
      <div ref={top} class="landing" />
      {progress !== undefined && (
        <div class="row">
          <progress aria-label="Following the element" value={progress || undefined} />
          <button onClick={() => lastWhy.clear()}>Cancel</button>
        </div>
      )}
      <Problem text={failure?.message} />
      {outcome?.parting && <Parts parting={outcome.parting} {...onSides} />}
      {outcome && !outcome.parting && names.length > 1 && <p>It is the same on both sides.</p>}
      {outcome?.reports.map(
        ({ history }, side) =>
          history && (
            <Story
              key={side}
              name={names[side] ?? ""}
              history={history}
              onShowLine={(line) => onShowLine(side, line)}
            />
          ),
      )}
    </Panel>
  );
}

function summary({ operations, is_written, is_whole }: History): string {
  if (operations === 0 && !is_written && is_whole)
    return "is as it was given: the kernel never wrote it";
  if (operations === 0) return "was made by no floating-point operation";
  return `was made by ${operations === 1 ? "one operation" : `${count(operations)} operations`}`;
}

interface StoryProps {
  name: string;
  history: History;
  onShowLine: (line: number) => void;
}

function Story({ name, history, onShowLine }: StoryProps) {
  const { element, value, steps, lines, sums } = history;
  const isCut = steps.length < history.operations;
  return (
    <article class="side-report" aria-label={`History on ${name}`}>
      <p>
        On <b>{name}</b>,{" "}
        <code>
          {element} = {value.value} ({value.bits})
        </code>{" "}
        {summary(history)}.
      </p>
      {!history.is_whole && (
        <p class="notes">
          This is only a part of its history: the rest is too long to keep, or passes through an
          instruction that is not followed.
        </p>
      )}
      {isCut && (
        <Table
          label="Operations by line"
          headings={["place", "last result", "operations"]}
          rows={lines.map(({ place, last, instructions }) => [
            place,
            last.value,
            instructions.map(([instruction, times]) => `${count(times)} ${instruction}`).join(", "),
          ])}
        />
      )}
      {sums.map((sum) => (
        <p key={sum}>{sum}</p>
      ))}
      {isCut && <p class="quiet">The last {steps.length}:</p>}
      <Steps label="Steps" steps={steps} onShowLine={onShowLine} />
    </article>
  );
}
