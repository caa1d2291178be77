// What is said of a run as a whole.

import type { Birth, Difference, Parting, Report } from "gpufloat/kernel";
import { EvidenceBadge } from "../parts/badges";
import { count } from "../parts/figures";
import { EXCEPTIONS } from "./marks";
import { Steps } from "./Steps";

export interface OnSides {
  names: string[];
  onShowLine: (side: number, line: number) => void;
}

interface ReportProps {
  name: string;
  report: Report;
  onShowLine: (line: number) => void;
}

const remarked = (birth: Birth) => ({
  ...birth,
  remark: `${EXCEPTIONS[birth.exception]}, ${birth.count === 1 ? "once," : `${count(birth.count)} times, first`} in`,
});

export function SideReport({ name, report, onShowLine }: ReportProps) {
  const { births, notes } = report;
  return (
    <article class="side-report" aria-label={name}>
      <header class="row">
        <h3>{name}</h3>
        <code class="quiet">
          {report.kernel} on {report.chip}
        </code>
        <EvidenceBadge level={report.evidence} basis={report.basis} />
      </header>
      <p class="quiet">
        {report.arguments.map(({ name, value }) => `${name} = ${value}`).join("; ")}
      </p>
      <ul class="notes" aria-label="Notes">
        <li>
          The evidence is {report.evidence}: {report.basis}.
        </li>
        {notes.map((note) => (
          <li key={note} class={note.startsWith("Unsure") ? "unsure" : undefined}>
            {note}
          </li>
        ))}
      </ul>
      {births?.length === 0 && <p class="quiet">No NaN, infinity or flush was born.</p>}
      {births && births.length > 0 && (
        <Steps label="Births" steps={births.map(remarked)} onShowLine={onShowLine} />
      )}
    </article>
  );
}

function describe({ name, elements, differing, by_ulps }: Difference): string {
  if (differing === 0) return `${name}: all ${count(elements)} elements are the same.`;
  const classes = by_ulps.map(([how, many]) => `${count(many)} ${how}`).join(", ");
  return `${name}: ${count(differing)} of ${count(elements)} elements differ: ${classes}.`;
}

export function Differences({ differences }: { differences: Difference[] }) {
  return (
    <ul class="differences" aria-label="Differences">
      {differences.map((difference) => (
        <li key={difference.name}>
          {describe(difference)} {difference.worst && `The worst is ${difference.worst[0]}.`}
        </li>
      ))}
    </ul>
  );
}

export function Parts({ parting, names, onShowLine }: OnSides & { parting: Parting }) {
  const { element, values, steps, explanation, is_first } = parting;
  return (
    <section class="parting" aria-label="Where they part">
      <p>
        <code>{element}</code>{" "}
        {is_first ? "first parts here" : "parts here, or before what could be followed"}. The likely
        cause is {explanation}.
      </p>
      {names.map((name, side) => (
        <div key={name}>
          <h3>
            {name}{" "}
            <code class="quiet">
              ends with {values[side]?.value} ({values[side]?.bits})
            </code>
          </h3>
          <Steps
            label={name}
            steps={steps[side] ?? []}
            onShowLine={(line) => onShowLine(side, line)}
          />
        </div>
      ))}
    </section>
  );
}
