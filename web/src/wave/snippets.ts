import { markdownCode, markdownTable, rustString } from "../copy/quote";
import {
  commandLine,
  markdownShown,
  rustList,
  type Snippets,
  snippets,
  sourceWord,
} from "../copy/snippets";
import { flagWords } from "../parts/badges";
import type { Entry } from "./log";

export function waveSnippets(chip: string, entries: Entry[]): Snippets {
  // The command keeps no flags between runs, so each line shows only its own.
  const commands = entries.flatMap(({ ran }) =>
    ran
      ? commandLine(
          "eval",
          sourceWord(ran.instruction),
          ...ran.operands,
          "--chip",
          chip,
          "--mode",
          ran.mode,
        )
      : [],
  );
  const statement = ({ ran }: Entry) =>
    ran
      ? `alu.raise_flags(run(${rustString(ran.mode)}, ${rustString(ran.instruction)}, &${rustList(ran.operands)})?);`
      : "alu.clear_flags(gpufloat::Flags::ALL);";
  const row = ({ ran, sticky }: Entry) => [
    ...(ran
      ? [
          markdownCode(`${ran.instruction} ${ran.operands.join(", ")}`),
          markdownCode(ran.mode),
          markdownShown(ran.outcome),
          flagWords(ran.outcome).join(", "),
        ]
      : ["flags cleared", "", "", ""]),
    sticky.join(", ") || "none",
  ];
  return snippets(
    commands.join("\n"),
    [
      `let chip = gpufloat::chip(${rustString(chip)})?;`,
      "let mut alu = gpufloat::Alu::new(chip)?;",
      "let run = |mode: &str, source: &str, operands: &[&str]| {",
      "    let mut options = gpufloat::program::Options::default();",
      "    options.mode = Some(mode.into());",
      "    let program = gpufloat::program::Program::new(chip, &source.parse()?, &options)?;",
      "    program.instruction().eval_bits(&program.parse_operands(operands)?).map(|it| it.flags)",
      "};",
      ...entries.map(statement),
      `println!("{}", alu.flags());`,
    ],
    [
      `Sticky flags on ${markdownCode(chip)}:`,
      markdownTable(["operation", "MODE", "result", "raised", "sticky after"], entries.map(row)),
    ],
  );
}
