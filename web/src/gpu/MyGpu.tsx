// Which of the models the visitor's card matches.

import { type Likeness, type Resemblance, type Survey, survey } from "gpufloat";
import { useState } from "preact/hooks";
import { messageOf } from "../attempt";
import { markdownCode, markdownTable, markdownText } from "../copy/quote";
import { commandLine, snippets } from "../copy/snippets";
import { Panel, Problem, Table } from "../parts/controls";
import { CopyBar } from "../parts/Copy";
import { count } from "../parts/figures";
import { hasWebGpu, withCard } from "./card";

export function MyGpu() {
  const [{ progress, problem, report }, setRun] = useState<{
    progress?: number;
    problem?: string;
    report?: Survey;
  }>({});
  const start = async () => {
    setRun({ progress: 0 });
    try {
      const onProgress = (done: number, total: number) => setRun({ progress: done / total });
      setRun({ report: await withCard((card) => survey(card, { onProgress })) });
    } catch (error) {
      setRun({ problem: messageOf(error) });
    }
  };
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
            disabled={!hasWebGpu() || progress !== undefined}
            onClick={() => void start()}
          >
            Run on my GPU
          </button>
          {progress !== undefined && <progress aria-label="Operations run" value={progress} />}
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
    `${each.instruction} on ${each.chip}`,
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
