// The question on one side; on the other its answers, or its error plot.

import { compare, inspect } from "gpufloat";
import { useMemo } from "preact/hooks";
import { attempt, useLastGood } from "../attempt";
import { Panel, TextField } from "../parts/controls";
import { withSetting } from "../parts/mode";
import { SourceField } from "../parts/SourceField";
import { ErrorPlot } from "../plot/ErrorPlot";
import {
  bindOperands,
  isPtx,
  type Question,
  resolve,
  spellOperands,
  type TypedOperand,
} from "../question";
import type { Editing } from "../state/state";
import { ChipPicker } from "./ChipPicker";
import { Explanation } from "./Explanation";
import { leftBehind } from "./leftBehind";
import { Operands } from "./Operands";
import { Options } from "./Options";
import { Results } from "./Results";

/** Nothing, if an operand is bad: its own editor says why. */
function answer(question: Question, operands: TypedOperand[]) {
  if (operands.some(({ type, text }) => attempt(() => inspect(type, text)).problem))
    return undefined;
  const texts = operands.map(({ name, text }) => `${name}=${text}`);
  return attempt(() => ({
    question,
    operands,
    ...compare(question.source, texts, question.settings),
  }));
}

export function Workbench(editing: Editing) {
  const { state, update } = editing;
  const { source, entry, chips, mode, types, contract, ftz, division } = state;
  const { question, problems } = useMemo(
    () => resolve({ source, entry, chips, mode, types, contract, ftz, division }),
    [source, entry, chips, mode, types, contract, ftz, division],
  );
  const shown = useLastGood(question);
  const operands = useMemo(
    () => bindOperands(shown?.operands ?? [], state.operands),
    [shown, state.operands],
  );
  const outcome = useMemo(() => question && answer(question, operands), [question, operands]);
  const answered = useLastGood(outcome?.value);
  const isStale = !outcome?.value;

  return (
    <div class="columns">
      <div class="stack">
        <Panel title="Question">
          <SourceField
            label="Instruction, expression or PTX"
            value={source}
            problem={problems.source ?? outcome?.problem}
            onInput={(text) => update({ ...leftBehind(state, text), source: text })}
          />
          {isPtx(source) && (
            <TextField
              label="Entry"
              value={entry}
              placeholder="the only one"
              onInput={(text) => update({ entry: text })}
            />
          )}
          <ChipPicker
            chosen={chips}
            question={shown}
            onChange={(names) => update({ chips: names })}
          />
          <Options state={state} update={update} question={shown} problems={problems} />
        </Panel>
        {operands.length > 0 && (
          <Operands
            operands={operands}
            onChange={(all) => update({ operands: spellOperands(all) })}
          />
        )}
      </div>
      <div class="stack">
        {!answered && <p class="empty">Results appear here once the question can be read.</p>}
        {answered && state.view === "error" && (
          <ErrorPlot {...answered} {...editing} isStale={isStale} />
        )}
        {answered && state.view === "evaluate" && (
          <>
            <Results
              {...answered}
              isStale={isStale}
              onSetMode={(setting) => update({ mode: withSetting(mode, setting) })}
            />
            <Explanation
              {...answered}
              isStale={isStale}
              chip={state.explained}
              onChoose={(explained) => update({ explained })}
            />
          </>
        )}
      </div>
    </div>
  );
}
