import { markdownCode, markdownTable, rustString } from "../copy/quote";
import { commandLine, markdownShown, rustList, type Snippets, snippets } from "../copy/snippets";
import { flagWords } from "../parts/badges";
import type { Entry } from "./log";

export function waveSnippets(chip: string, entries: Entry[]): Snippets {
  // The command keeps no flags between runs, so each line shows only its own.
  const commands = entries.flatMap(({ ran }) =>
    ran
      ? commandLine("eval", ran.instruction, ...ran.operands, "--chip", chip, "--mode", ran.mode)
      : [],
  );
  const statements = ({ ran }: Entry) => {
    if (!ran) return ["alu.clear_flags(gpufloat::Flags::ALL);"];
    const name = rustString(ran.instruction);
    return [
      `alu.set_mode(gpufloat::Mode::from_bits(${ran.mode}))?;`,
      `alu.run_bits(${name}, &chip.instruction(${name})?.parse_operands(&${rustList(ran.operands)})?)?;`,
    ];
  };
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
      ...entries.flatMap(statements),
      `println!("{}", alu.flags());`,
    ],
    [
      `Sticky flags on ${markdownCode(chip)}:`,
      markdownTable(["operation", "MODE", "result", "raised", "sticky after"], entries.map(row)),
    ],
  );
}
