// The chips side by side, with their bits in line.

import { type Answer, type Comparison, inspect } from "gpufloat";
import { describeChip } from "../known";
import { EvidenceBadge, Flags } from "../parts/badges";
import { Bits } from "../parts/Bits";
import { Panel } from "../parts/controls";
import { CopyBar } from "../parts/Copy";
import { ulps } from "../parts/figures";
import { Notes } from "../parts/Notes";
import type { Question, TypedOperand } from "../question";
import { answerSnippets } from "./snippets";

interface Props extends Comparison {
  question: Question;
  operands: TypedOperand[];
  isStale: boolean;
  onSetMode: (setting: string) => void;
}

export function Results({ question, operands, answers, line, isStale, onSetMode }: Props) {
  const [first] = answers;
  if (!first) return null;
  const { nameOf } = question;
  return (
    <Panel
      title="Results"
      isStale={isStale}
      actions={<CopyBar snippets={() => answerSnippets(question, operands, answers)} />}
    >
      <div class="answers">
        {answers.map((answer, index) => (
          <Row
            key={answer.chip}
            answer={answer}
            first={first}
            nameOf={nameOf}
            distance={line.distances[index] ?? null}
          />
        ))}
      </div>
      <Notes entries={answers} nameOf={nameOf} onSetMode={onSetMode} />
    </Panel>
  );
}

interface RowProps extends Pick<Question, "nameOf"> {
  answer: Answer;
  first: Answer;
  distance: string | null;
}

function Row({ answer, first, distance, nameOf }: RowProps) {
  const { chip, type, bits, value, exact, differs } = answer;
  const difference =
    distance === null || distance === "0" ? "differs from" : `${ulps(distance)} from`;
  const error = exact?.ulps ?? null;
  return (
    <article class={differs ? "answer differs" : "answer"} aria-label={chip}>
      <h3>
        {nameOf(chip)}{" "}
        <small>
          {nameOf(chip) !== chip && `${chip}, `}
          {describeChip(chip)}
        </small>
      </h3>
      <p class="value">
        <output aria-label="Value">{value}</output> <output aria-label="Hex">{bits}</output>
        {answer.further_results.map((further, index) => (
          <code key={index}>
            then {further.value} ({further.bits})
          </code>
        ))}
      </p>
      <div class="trust">
        <EvidenceBadge level={answer.evidence} basis={answer.basis} />
      </div>
      <Bits anatomy={inspect(type, bits)} baseline={inspect(first.type, first.bits)} />
      <p class="facts">
        {differs && (
          <span class="tag distance">
            {difference} {nameOf(first.chip)}
          </span>
        )}
        {error !== null && <span>{error === 0 ? "exact" : `error ${ulps(error)}`}</span>}
        <Flags outcome={answer} />
      </p>
    </article>
  );
}
