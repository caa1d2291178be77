// One AMD wave: its MODE, and the flags that build up as it runs.

import { Alu, type Flag, GpufloatError } from "gpufloat";
import { useMemo } from "preact/hooks";
import { attempt, messageOf, useLastGood } from "../attempt";
import { allChips, describeChip, isAmd, vocabulary } from "../known";
import { Flags } from "../parts/badges";
import { Menu, Panel, Problem, Table, TextField } from "../parts/controls";
import { CopyBar } from "../parts/Copy";
import { ModeEditor, modeFor, readTypedMode } from "../parts/ModeEditor";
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

export function Wave({ state, update, visit }: Editing) {
  const { waveMode, waveInstruction, waveOperands, waveLog } = state;
  const chip = isAmd(state.waveChip) ? state.waveChip : BLANK.waveChip;
  const next = {
    mode: waveMode,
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

  return (
    <div class="columns">
      <div class="stack">
        <Panel title="Next operation">
          <form
            class="stack"
            onSubmit={(event) => {
              event.preventDefault();
              append(spellOperation(next));
            }}
          >
            <SourceField
              label="Instruction"
              vendor="AMD"
              value={waveInstruction}
              problem={instructionProblem}
              onInput={(text) => update({ waveInstruction: text })}
            />
            <TextField
              label="Operands"
              value={waveOperands}
              problem={operandsProblem}
              onInput={(text) => update({ waveOperands: text })}
            />
            <div class="row">
              <button class="primary" disabled={!outcome || !replayed.value || isFull}>
                Run
              </button>
              {outcome && (
                <>
                  <span class="quiet">would give</span> <code>{outcome.value}</code>{" "}
                  <Flags outcome={outcome} />
                </>
              )}
            </div>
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
          <Menu
            label="Chip"
            value={chip}
            choices={allChips()
              .map((entry) => entry.chip)
              .filter(isAmd)}
            titleOf={(each) => `${each}: ${describeChip(each)}`}
            onChoose={(waveChip) => update({ waveChip, waveMode: modeFor(waveChip, waveMode) })}
          />
          <Problem
            text={
              chip === state.waveChip
                ? undefined
                : `The link names no AMD target, so this is ${chip}.`
            }
          />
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
            onChange={(text) => update({ waveMode: text })}
          />
        </Panel>
      </div>
      <Panel
        title="Sticky flags"
        isStale={!replayed.value}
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
