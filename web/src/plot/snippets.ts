import type { Accuracy } from "gpufloat";
import { markdownCode, markdownTable, markdownText } from "../copy/quote";
import {
  questionCommand,
  questionRust,
  rustList,
  rustOption,
  type Snippets,
  snippets,
} from "../copy/snippets";
import { count, figure } from "../parts/figures";
import type { Question } from "../question";
import { gapsOf, reachOf } from "./coverage";
import type { Request } from "./worker";

export function searchSnippets(
  request: Request,
  entries: Accuracy[],
  nameOf: Question["nameOf"],
): Snippets {
  const { ranges, samples, reference } = request.settings;
  const words = [
    ...ranges,
    "--samples",
    String(samples),
    ...(reference ? [`--reference=${reference}`] : []),
  ];
  const row = ({ chip, ulp, cases, measured, evidence }: Accuracy) => [
    markdownCode(nameOf(chip)),
    ulp ? figure(ulp.error ?? Infinity) : "none measured",
    ulp?.operands.map(({ name, value }) => markdownCode(`${name}=${value}`)).join(", ") ?? "",
    `${count(measured)} of ${count(cases)}`,
    evidence,
  ];
  const gaps = entries.flatMap((entry) =>
    gapsOf(entry).map((gap) => `- ${markdownCode(nameOf(entry.chip))}: ${markdownText(gap)}`),
  );
  return snippets(
    questionCommand("error", request, words),
    [
      ...questionRust(request),
      "let mut search = gpufloat::query::Search::default();",
      `search.ranges = ${rustList(ranges)}.map(String::from).into();`,
      `search.samples = Some(${samples});`,
      `let (truth, cpu) = (${rustOption(reference)}, gpufloat::Cpu::detect()?);`,
      "let report = gpufloat::query::accuracy(&source, truth, &chips, &options, &search, cpu, |_| ())?;",
      `print!("{report}");`,
    ],
    [
      `The worst errors of ${markdownCode(entries[0]?.source ?? "")}:`,
      markdownTable(["chip", "worst ulps", "at", "measured", "evidence"], entries.map(row)),
      [reachOf(entries), ...gaps].join("\n"),
    ],
  );
}
