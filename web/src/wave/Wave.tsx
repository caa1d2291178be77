// One AMD wave: its MODE, and the flags that build up as it runs.

import { Alu, type Flag, GpufloatError } from "gpufloat";
import { useMemo } from "preact/hooks";
import { type Attempt, attempt, messageOf, useLastGood } from "../attempt";
import { describeChip, isAmd, targetsOf, vocabulary } from "../known";
import { Flags } from "../parts/badges";
import { Combobox } from "../parts/Combobox";
import { completeChip } from "../parts/completions";
import { Panel, Problem, TextField } from "../parts/controls";
import { Table } from "../parts/Table";
import { CopyBar } from "../parts/Copy";
import { fitMode, readTypedMode, withSetting } from "../parts/mode";
import { ModeEditor } from "../parts/ModeEditor";
import { SourceField } from "../parts/SourceField";
import { MAX_LIST_ITEMS } from "../state/link";
import { BLANK, type Editing } from "../state/state";
import {
  CLEAR,
  type Entry,
  type Operation,
  replay,
  run,
  spellOperation,
  splitOperands,
} from "./log";
import { waveSnippets } from "./snippets";

/** What an operation would give, or which field is at fault. A bad MODE is told by its own editor. */
function preview(chip: string, operation: Operation) {
  if (readTypedMode(chip, operation.mode).problem) return {};
  try {
    return { outcome: run(new Alu(chip), operation) };
  } catch (error) {
    const isAboutOperands =
      error instanceof GpufloatError && ["BadNumber", "BadOperands"].includes(error.kind);
    return isAboutOperands
      ? { operandsProblem: messageOf(error) }
      : { instructionProblem: messageOf(error) };
  }
}

const completeAmdChip = (typed: string) => completeChip(typed, "AMD");

function amdTarget(name: string): Attempt<string> {
  const { value, problem } = targetsOf(name);
  const chip = String(value);
  return isAmd(chip) ? { value: chip } : { problem: problem ?? "Name one of AMD's chips." };
}

export function Wave({ state, update, visit }: Editing) {
  const { waveMode, waveInstruction, waveOperands, waveLog } = state;
  const target = useMemo(() => amdTarget(state.waveChip), [state.waveChip]);
  const chip = useLastGood(target.value) ?? BLANK.waveChip;
  const { usable, lacking } = useMemo(() => fitMode(chip, waveMode), [chip, waveMode]);
  const next = {
    mode: usable,
    instruction: waveInstruction.trim(),
    operands: splitOperands(waveOperands),
  };
  const { outcome, instructionProblem, operandsProblem } = preview(chip, next);

  const replayed = useMemo(
    () => attempt(() => ({ chip, entries: replay(chip, waveLog) })),
    [chip, waveLog],
  );
  const shown = useLastGood(replayed.value) ?? { chip, entries: [] };
  const isFull = waveLog.length >= MAX_LIST_ITEMS;
  const append = (line: string) => update({ waveLog: [...waveLog, line] });
  const isCurrent = Boolean(target.value && replayed.value);
  const canRun = outcome && isCurrent && !isFull;
  const runNext = () => canRun && append(spellOperation(next));

  return (
    <div class="columns">
      <div class="stack">
        <Panel title="Next operation">
          <form
            class="stack"
            onSubmit={(event) => {
              event.preventDefault();
              runNext();
            }}
          >
            <SourceField
              label="Instruction"
              vendor="AMD"
              value={waveInstruction}
              problem={instructionProblem}
              onInput={(text) => update({ waveInstruction: text })}
              onEnter={runNext}
            />
            <TextField
              label="Operands"
              value={waveOperands}
              problem={operandsProblem}
              onInput={(text) => update({ waveOperands: text })}
            />
            <div class="row">
              <button class="primary" disabled={!canRun}>
                Run
              </button>
              {outcome && target.value && (
                <>
                  <span class="quiet">would give</span> <code>{outcome.value}</code>{" "}
                  <Flags outcome={outcome} />
                </>
              )}
            </div>
            {outcome && outcome.suppressed_flags.length > 0 && (
              <p class="quiet">
                DX10_CLAMP keeps hidden flags from being recorded. To record them,{" "}
                <button
                  type="button"
                  class="link"
                  onClick={() => update({ waveMode: withSetting(waveMode, "dx10_clamp=0") })}
                >
                  set MODE dx10_clamp=0
                </button>
                .
              </p>
            )}
            <Problem
              text={
                isFull
                  ? `The list holds at most ${MAX_LIST_ITEMS} operations: start over.`
                  : undefined
              }
            />
          </form>
        </Panel>
        <Panel title="Chip and MODE">
          <Combobox
            label="Chip"
            value={state.waveChip}
            placeholder="MI300X, RX 7900 XTX, gfx1201"
            problem={target.problem}
            complete={completeAmdChip}
            onInput={(waveChip) => update({ waveChip })}
          />
          {target.value && (
            <p class="quiet">
              {chip}, {describeChip(chip)}
            </p>
          )}
          <Problem
            text={
              replayed.problem &&
              `The operations so far cannot run on this chip: ${replayed.problem}`
            }
          />
          <ModeEditor
            key={chip}
            chip={chip}
            text={waveMode}
            usable={usable}
            onChange={(text) => update({ waveMode: text })}
          />
          {lacking.length > 0 && (
            <p class="notes" role="status">
              {chip} has no place for <code>{lacking.join(",")}</code>, so that is not applied.
            </p>
          )}
        </Panel>
      </div>
      <Panel
        title="Sticky flags"
        isStale={!isCurrent}
        actions={
          shown.entries.length > 0 && (
            <CopyBar snippets={() => waveSnippets(shown.chip, shown.entries)} />
          )
        }
      >
        <Lamps lit={shown.entries.at(-1)?.sticky ?? []} />
        <div class="row">
          <button disabled={waveLog.length === 0 || isFull} onClick={() => append(CLEAR)}>
            Clear flags
          </button>
          <button disabled={waveLog.length === 0} onClick={() => visit({ waveLog: [] })}>
            Start over
          </button>
        </div>
        {shown.entries.length > 0 ? (
          <Table
            label="Operations"
            headings={["operation", "MODE", "result", "raised", "sticky after"]}
            rows={shown.entries.map(cells)}
          />
        ) : (
          <p class="empty">
            Run an operation. Each flag that it raises stays set until you clear it.
          </p>
        )}
      </Panel>
    </div>
  );
}

function Lamps({ lit }: { lit: Flag[] }) {
  return (
    <ul class="lamps" aria-label="Flags">
      {vocabulary().flags.map((flag) => (
        <li key={flag} class={lit.includes(flag) ? "lit" : undefined}>
          <b>{lit.includes(flag) ? 1 : 0}</b> {flag}
        </li>
      ))}
    </ul>
  );
}

function cells({ ran, sticky }: Entry) {
  const after = <span class="wraps">{sticky.join(", ") || "none"}</span>;
  if (!ran) return [<i key="clear">flags cleared</i>, "", "", "", after];
  const { instruction, operands, mode, outcome } = ran;
  return [
    `${instruction} ${operands.join(", ")}`,
    mode,
    outcome.value,
    <Flags key="flags" outcome={outcome} />,
    after,
  ];
}
