// Whole kernels: one, or two side by side.

import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { useLastGood } from "../attempt";
import { useKept } from "../state/kept";
import { type Editing, fieldsOf, isWithin, type State } from "../state/state";
import { Arguments } from "./Arguments";
import { Controls } from "./Controls";
import { edited } from "./edit";
import type { Reveal } from "./editor/Editor";
import { EXAMPLES, FIRST_EXAMPLE } from "./examples";
import { BLANK_KERNEL, type KernelFields } from "./fields";
import "./kernels.css";
import { outcomeMarks, problemMarks } from "./marks";
import { Pane } from "./Pane";
import { Outputs, Reports } from "./Results";
import { parametersOf, rowsFor, withRows } from "./rows";
import { RunBar } from "./RunBar";
import { lastRun, lastWhy, startRun } from "./runs";
import { namesOf, sidesOf } from "./sides";
import { useCheck } from "./useCheck";
import { Why } from "./Why";

const ownPart = (state: State) =>
  Object.fromEntries(fieldsOf(BLANK_KERNEL).map((field) => [field, state[field]])) as KernelFields;

const SECOND_TITLES = { nothing: "", chip: "The same kernel", kernel: "Other kernel" };

/** Enter does so in a field, and with Control or Command anywhere. */
function asksToRun({ key, ctrlKey, metaKey, target }: KeyboardEvent): boolean {
  const isInField = target instanceof HTMLInputElement && target.type === "text";
  return key === "Enter" && (ctrlKey || metaKey || isInField);
}

export function Kernels({ state, update, visit }: Editing) {
  const fields = useMemo(() => ownPart(state), [state]);
  const sides = sidesOf(fields);
  const example = EXAMPLES.find((each) => isWithin(each.fields, state));

  const [opensBlank] = useState(() => isWithin(BLANK_KERNEL, state));
  useLayoutEffect(() => {
    if (opensBlank) update(FIRST_EXAMPLE.fields);
  }, [opensBlank, update]);

  const [last, lastQuestion] = [useKept(lastRun), useKept(lastWhy)];
  const run = last && isWithin(last.fields, state) ? last : undefined;
  const why = run && lastQuestion;
  // An example runs by itself, and a run that an edit has overtaken stops.
  useEffect(() => {
    if (example && lastRun.value?.fields !== example.fields) startRun(example.fields);
  }, [example]);
  useLayoutEffect(() => {
    if (!run && last?.progress !== undefined) lastRun.clear();
    if (!run && lastQuestion?.progress !== undefined) lastWhy.clear();
  }, [run, last, lastQuestion]);

  const { checked, isCurrent } = useCheck(fields);
  const parameters = useLastGood(
    useMemo(() => {
      const signatures = checked.flatMap(({ signature }) => signature ?? []);
      return checked[0]?.signature && parametersOf(signatures);
    }, [checked]),
  );

  const [failure, outcome, story] = [run?.failure, run?.outcome, why?.outcome];
  const problems = useMemo(
    () => [0, 1].map((side) => (isCurrent ? checked[side]?.problem : undefined)),
    [checked, isCurrent],
  );
  const found = useMemo(
    () =>
      [0, 1].map((side) =>
        outcome
          ? outcomeMarks(outcome, story, side)
          : problemMarks(failure?.side === side ? failure.message : undefined),
      ),
    [failure, outcome, story],
  );
  const marks = useMemo(
    () => found.map((own, side) => (problems[side] ? problemMarks(problems[side]) : own)),
    [found, problems],
  );

  const [reveals, setReveals] = useState<(Reveal | undefined)[]>([undefined, undefined]);
  useEffect(() => {
    setReveals(found.map(([first]) => first && { line: first.line, isAsked: false }));
  }, [found]);
  const onShowLine = (side: number, line: number) =>
    setReveals(reveals.with(side, { line, isAsked: true }));

  const onKeyDown = (event: KeyboardEvent) => {
    if (!asksToRun(event)) return;
    event.preventDefault();
    startRun(fields);
  };
  const shown = last?.outcome && {
    outcome: last.outcome,
    isStale: !run,
    names: namesOf(sidesOf(last.fields)),
    onShowLine,
  };
  return (
    <div class={`kernels ${sides.length > 1 ? "two" : "one"}`} onKeyDown={onKeyDown}>
      <Controls
        fields={fields}
        example={example}
        onExample={(chosen) => visit(chosen.fields)}
        onChange={update}
      />
      <div class="stack inputs">
        <div class="panes">
          {sides.map((side, place) => (
            <Pane
              key={place}
              title={place === 0 ? "Kernel" : SECOND_TITLES[fields.against]}
              side={side}
              first={place > 0 ? sides[0] : undefined}
              checked={checked[place]}
              problem={side.text.trim() === "" ? undefined : problems[place]}
              marks={marks[place] ?? []}
              reveal={reveals[place]}
              onShowLine={(line) => onShowLine(place, line)}
              onChange={(change) => update(edited(fields, place, change))}
            />
          ))}
        </div>
        <Arguments
          parameters={parameters}
          rows={rowsFor(parameters ?? [], fields.arguments)}
          onChange={(rows) => update({ arguments: withRows(fields.arguments, rows) })}
        />
      </div>
      <div class="stack findings">
        <RunBar
          run={run}
          hasStaleResult={!!shown}
          names={namesOf(sides)}
          onRun={() => startRun(fields)}
        />
        {shown && <Reports {...shown} />}
        {shown && (
          <Outputs
            {...shown}
            chosen={why?.why}
            onChoose={(element) => lastWhy.start(fields, element)}
          />
        )}
        {shown && why && <Why run={why} names={shown.names} onShowLine={onShowLine} />}
      </div>
    </div>
  );
}
