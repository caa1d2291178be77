// Why each chip gave what it gave.

import type { Comparison, Decision, RoundedBits, Step, Term } from "gpufloat";
import { Panel, Segments } from "../parts/controls";
import { Table } from "../parts/Table";
import { FEW_OPERANDS, type Question } from "../question";
import { NumberLine } from "./NumberLine";

/** With more steps than this, only the first exception starts open. */
const FEW_STEPS = 4;

interface Props extends Comparison {
  question: Question;
  chip: string;
  isStale: boolean;
  onChoose: (chip: string) => void;
}

export function Explanation({
  question: { nameOf },
  answers,
  line,
  chip,
  isStale,
  onChoose,
}: Props) {
  const answer = answers.find((each) => each.chip === chip) ?? answers[0];
  if (!answer) return null;
  const { steps, first_exception } = answer;
  return (
    <Panel title="Why" isStale={isStale}>
      <NumberLine answers={answers} line={line} nameOf={nameOf} />
      <div class="row">
        <h3>Steps on</h3>
        <Segments
          label="Chip to explain"
          value={answer.chip}
          choices={answers.map((each) => each.chip)}
          titleOf={nameOf}
          onChoose={onChoose}
        />
      </div>
      {steps.length === 0 && <p class="quiet">No floating-point instruction ran.</p>}
      <ol class="steps" aria-label="Steps">
        {steps.map((step, index) => (
          <li key={index}>
            <details open={steps.length <= FEW_STEPS || index === first_exception}>
              <summary>
                <Call step={step} />
                {index === first_exception && steps.length > 1 && (
                  <span class="tag distance">first exception</span>
                )}
              </summary>
              {step.terms.length > 0 && <Terms terms={step.terms} />}
              {step.decisions.map((decision, place) => (
                <Reason key={place} decision={decision} />
              ))}
            </details>
          </li>
        ))}
      </ol>
    </Panel>
  );
}

function Call({ step: { instruction, operands, value, place } }: { step: Step }) {
  const given =
    operands.length > FEW_OPERANDS ? "…" : operands.map((operand) => operand.value).join(", ");
  return (
    <>
      <code>
        <b>{instruction}</b>({given}) = <b>{value}</b>
      </code>
      <span class="quiet">{place}</span>
    </>
  );
}

function Terms({ terms }: { terms: Term[] }) {
  return (
    <div class="reason">
      <Table
        label="Aligned terms"
        headings={["Term", "Value", "Grid", "Kept", "Lost"]}
        rows={terms.map(({ name, value, grid, kept, lost }) => [
          name,
          value,
          `2^${grid}`,
          kept,
          lost,
        ])}
      />
    </div>
  );
}

function Reason({ decision: { rule, text, rounded } }: { decision: Decision }) {
  return (
    <div class="reason">
      {rounded && <Rounding {...rounded} />}
      <p>
        <span class="tag">{rule}</span> {text}
      </p>
    </div>
  );
}

function Rounding({ value, kept, dropped, incremented, neighbours }: RoundedBits) {
  return (
    <figure class="rounding" aria-label="Kept and dropped bits">
      <div class="kept">
        <code>{kept}</code>
        <small>{incremented ? "kept, plus one" : "kept"}</small>
      </div>
      <div class="dropped">
        <code>{dropped}</code>
        <small>dropped</small>
      </div>
      <figcaption>
        of <code>{value}</code>, between <code>{neighbours[0]}</code> and{" "}
        <code>{neighbours[1]}</code>
      </figcaption>
    </figure>
  );
}
