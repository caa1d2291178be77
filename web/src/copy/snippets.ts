// What the snippets of all views share.

import type { Question } from "../question";
import { markdownBlock, markdownCode, rustString, shellFile, shellWord } from "./quote";

type Subject = Pick<Question, "source" | "settings">;

/** One result, for pasting elsewhere. */
export interface Snippets {
  command: string;
  rust: string;
  markdown: string;
}

export function commandLine(...words: string[]): string {
  return ["gpufloat", ...words.map(shellWord)].join(" ");
}

export function rustProgram(lines: string[]): string {
  const body = [...lines, "Ok(())"].map((line) => `    ${line}\n`).join("");
  return `fn main() -> gpufloat::Result<()> {\n${body}}\n`;
}

export function rustList(texts: string[]): string {
  return texts.length > 0 ? `[${texts.map(rustString).join(", ")}]` : `[""; 0]`;
}

/** `--x` is an expression, but the command would take it for an option. */
export function sourceWord(source: string): string {
  return source.startsWith("--") ? `(${source})` : source;
}

export function questionCommand(
  verb: string,
  { source, settings }: Subject,
  rest: string[],
): string {
  const { chips, mode, types, contract, ftz, division } = settings;
  const options = [
    ["--chip", chips.join(",")],
    mode ? ["--mode", mode] : [],
    types ? ["--type", types] : [],
    contract === undefined ? [] : ["--contract", contract ? "on" : "off"],
    ftz ? ["--ftz"] : [],
    division && division !== "precise" ? ["--division", division] : [],
  ].flat();
  if (typeof source === "string") {
    return commandLine(verb, sourceWord(source), ...rest, ...options);
  }
  const file = source.entry ? `kernel.ptx:${source.entry}` : "kernel.ptx";
  return `${shellFile("kernel.ptx", source.ptx)}\n${commandLine(verb, file, ...rest, ...options)}`;
}

/** Declares `source`, `chips` and `options`. */
export function questionRust({ source, settings }: Subject): string[] {
  const { chips, mode, types, contract, ftz, division } = settings;
  const changes = [
    mode && `options.mode = Some(${rustString(mode)}.into());`,
    types && `options.types = Some(${rustString(types)}.into());`,
    contract !== undefined && `options.contract = Some(${String(contract)});`,
    ftz && "options.ftz = true;",
    division && division !== "precise" && `options.division = ${rustString(division)}.parse()?;`,
  ].filter((line) => typeof line === "string");
  const parsed =
    typeof source === "string"
      ? `${rustString(source)}.parse()?`
      : `gpufloat::program::Source::ptx(${rustString(source.ptx)}, ${rustOption(source.entry)})?`;
  return [
    `let source = ${parsed};`,
    `let chips = ${rustString(chips.join(","))}.parse()?;`,
    `let ${changes.length > 0 ? "mut " : ""}options = gpufloat::program::Options::default();`,
    ...changes,
  ];
}

export function rustOption(text: string | undefined): string {
  return text ? `Some(${rustString(text)})` : "None";
}

/** Markdown ends with the command, which states every setting. */
export function snippets(command: string, rust: string[], paragraphs: string[]): Snippets {
  const markdown = [...paragraphs, markdownBlock(command)].join("\n\n");
  return { command, rust: rustProgram(rust), markdown };
}

export function markdownShown({ value, bits }: { value: string; bits: string }): string {
  return `${markdownCode(value)} (${markdownCode(bits)})`;
}
