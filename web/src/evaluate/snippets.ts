import type { Answer } from "gpufloat";
import { markdownCode, markdownTable, markdownText } from "../copy/quote";
import {
  markdownShown,
  questionCommand,
  questionRust,
  rustList,
  type Snippets,
  snippets,
} from "../copy/snippets";
import { flagWords } from "../parts/badges";
import { ulps } from "../parts/figures";
import { type Question, spellOperands, type TypedOperand } from "../question";

export function answerSnippets(
  question: Question,
  operands: TypedOperand[],
  answers: Answer[],
): Snippets {
  const texts = spellOperands(operands);
  const row = (answer: Answer) => {
    const results = [answer, ...answer.further_results].map(markdownShown).join(", ");
    const error = answer.exact?.ulps ?? null;
    return [
      markdownCode(question.nameOf(answer.chip)),
      answer.differs ? `**${results}**` : results,
      error === null ? "" : ulps(error),
      flagWords(answer).join(", "),
      answer.evidence,
    ];
  };
  const given = texts.length > 0 ? ` with ${texts.map(markdownCode).join(", ")}` : "";
  const notes = answers.flatMap(({ chip, notes }) =>
    notes.map((note) => `- ${markdownCode(question.nameOf(chip))}: ${markdownText(note)}`),
  );
  return snippets(
    questionCommand("eval", question, texts),
    [
      ...questionRust(question),
      `let report = gpufloat::query::eval(&source, &${rustList(texts)}, &chips, &options)?;`,
      `print!("{report}");`,
    ],
    [
      `${markdownCode(answers[0]?.source ?? "")}${given}:`,
      markdownTable(["chip", "result", "error", "flags", "evidence"], answers.map(row)),
      ...(notes.length > 0 ? [notes.join("\n")] : []),
    ],
  );
}
