// Which of the models the visitor's card matches.

import { type Likeness, type Resemblance, type Survey, survey } from "gpufloat";
import { messageOf } from "../attempt";
import { markdownCode, markdownTable, markdownText } from "../copy/quote";
import { commandLine, snippets } from "../copy/snippets";
import { Panel, Problem } from "../parts/controls";
import { Table } from "../parts/Table";
import { CopyBar } from "../parts/Copy";
import { count } from "../parts/figures";
import { Kept, useKept } from "../state/kept";
import { hasWebGpu, withCard } from "./card";

interface Run {
  /** While it runs. */
  running?: { progress: number; cancel: () => void };
  isCancelled?: boolean;
  problem?: string;
  report?: Survey;
}

const latest = new Kept<Run>({});

async function start() {
  const controller = new AbortController();
  const { signal } = controller;
  const tell = (run: Run) => signal.aborted || latest.set(run);
  const cancel = () => {
    tell({ isCancelled: true });
    controller.abort();
  };
  const onProgress = (done: number, total: number) =>
    tell({ running: { progress: done / total, cancel } });
  onProgress(0, 1);
  try {
    tell({ report: await withCard(signal, (card) => survey(card, { onProgress })) });
  } catch (error) {
    tell({ problem: messageOf(error) });
  }
}

export function MyGpu() {
  const { running, isCancelled, problem, report } = useKept(latest);
  return (
    <div class="columns">
      <Panel title="Your card">
        <p>
          This runs the operations that WGSL reaches on your own card, with corner cases and random
          ones, and compares the bits with each model.
        </p>
        <p class="quiet">
          A shader compiler stands in between, and may choose other instructions. So a match is a
          likeness, and no evidence for or against a model.
        </p>
        <div class="row search">
          <button
            class="primary"
            disabled={!hasWebGpu() || running !== undefined}
            onClick={() => void start()}
          >
            Run on my GPU
          </button>
          {running && (
            <>
              <progress aria-label="Operations run" value={running.progress} />
              <button onClick={running.cancel}>Cancel</button>
            </>
          )}
          {isCancelled && <p role="status">The run was cancelled.</p>}
        </div>
        <Problem
          text={
            hasWebGpu()
              ? problem
              : "This browser has no WebGPU here, so your card cannot be reached. All else on this page works without it."
          }
        />
      </Panel>
      {report ? (
        <Findings report={report} />
      ) : (
        <p class="empty">The models that your card resembles will be listed here.</p>
      )}
    </div>
  );
}

const MODEL_HEADINGS = ["model", "same on normal values", "same on all values"];

const nameOf = ({ chip, mode }: Likeness | Resemblance) => (mode ? `${chip}, MODE ${mode}` : chip);

function modelRow(model: Likeness): string[] {
  return [
    nameOf(model),
    ...[model.ordinary_matches, model.matches].map(
      (part) => `${part} of ${model.operations} operations`,
    ),
  ];
}

function Findings({ report }: { report: Survey }) {
  const { card, verdict, models, resemblances } = report;
  const closest = resemblances.filter(
    ({ operation }, index) => operation !== resemblances[index - 1]?.operation,
  );
  const row = (each: Resemblance) => [
    each.operation,
    each.ordinary_matches > 0 ? `${each.instruction} on ${each.chip}` : "none",
    `${count(each.ordinary_matches)} of ${count(each.ordinary_cases)}`,
    `${count(each.matches)} of ${count(each.cases)}`,
  ];
  return (
    <Panel title="Likeness" actions={<CopyBar snippets={() => surveySnippets(report)} />}>
      <p class="verdict" role="status">
        <small>{card}</small> {verdict}
      </p>
      <Table label="Models" headings={MODEL_HEADINGS} rows={models.map(modelRow)} />
      <Table
        label="Operations"
        headings={["operation", "closest instruction", "normal cases", "all cases"]}
        rows={closest.map(row)}
      />
    </Panel>
  );
}

function surveySnippets({ card, verdict, models }: Survey) {
  return snippets(
    commandLine("validate", "--backend", "wgpu"),
    [
      "// Needs the feature `wgpu`.",
      "let (gpu, cpu) = (gpufloat::gpu::Wgpu::open()?, gpufloat::Cpu::detect()?);",
      `print!("{}", gpufloat::validate::survey(&gpu, cpu, &Default::default(), |_| ())?);`,
    ],
    [
      `${markdownCode(card)}, through WebGPU. ${markdownText(verdict)}`,
      markdownTable(MODEL_HEADINGS, models.map(modelRow)),
    ],
  );
}
