import { Panel } from "../parts/controls";
import { Differences, type OnSides, Parts, SideReport } from "./Findings";
import type { Element, Outcome } from "./jobs";
import { Output } from "./Output";

interface Props extends OnSides {
  outcome: Outcome;
  isStale: boolean;
  chosen: Element | undefined;
  onChoose: (element: Element) => void;
}

export function Outputs({ outcome, isStale, chosen, onChoose, ...onSides }: Props) {
  const { outputs, differences, parting } = outcome;
  const [written, { names }] = [Object.entries(outputs[0] ?? {}), onSides];
  const hint = names.length > 1 ? ` Where two differ, that of ${names[0] ?? ""} is on top.` : "";
  return (
    <Panel title="Outputs" isStale={isStale}>
      <div class="stack" inert={isStale}>
        {differences.length > 0 && <Differences differences={differences} />}
        {parting && !chosen && <Parts parting={parting} {...onSides} />}
        {written.map(([name, buffer]) => (
          <Output
            key={name}
            name={name}
            buffers={[buffer, ...outputs.slice(1).flatMap((other) => other[name] ?? [])]}
            names={names}
            chosen={chosen?.[0] === name ? chosen[1] : undefined}
            onChoose={(place) => onChoose([name, place])}
          />
        ))}
        <p class="quiet">
          {written.length === 0
            ? "The kernel wrote no buffer."
            : `Press an element to see what made it.${hint}`}
        </p>
      </div>
    </Panel>
  );
}

export function Reports({
  outcome,
  isStale,
  names,
  onShowLine,
}: Omit<Props, "chosen" | "onChoose">) {
  return (
    <Panel title="Report" isStale={isStale}>
      <div class="stack" inert={isStale}>
        {outcome.reports.map((report, side) => (
          <SideReport
            key={side}
            name={names[side] ?? ""}
            report={report}
            onShowLine={(line) => onShowLine(side, line)}
          />
        ))}
      </div>
    </Panel>
  );
}
