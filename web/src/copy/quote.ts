// A user's text, made safe inside each language.

export function shellWord(text: string): string {
  if (/^[\w.,:+/@%-][\w.,:=+/@%-]*$/.test(text)) return text;
  // A control character could end a terminal's paste early. The library reads none but as a blank.
  return `'${text.replaceAll(/\p{Cc}/gu, " ").replaceAll("'", `'\\''`)}'`;
}

/** A command that writes the text to a file. */
export function shellFile(name: string, text: string): string {
  let end = "END";
  while (text.includes(end)) end += "_";
  return `cat > ${name} <<'${end}'\n${text.replaceAll(/(?![\n\t])\p{Cc}/gu, " ")}\n${end}`;
}

export function rustString(text: string): string {
  const escape = (character: string) =>
    `"\\`.includes(character)
      ? `\\${character}`
      : `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
  return `"${text.replaceAll(/["\\]|(?!\n)[\p{Cc}\p{Cf}]/gu, escape)}"`;
}

function fenceFor(text: string, shortest: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

export function markdownCode(text: string): string {
  const [fence, line] = [fenceFor(text, 1), text.replaceAll(/\s+/g, " ")];
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

export function markdownBlock(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}\n${text}\n${fence}`;
}

export function markdownText(text: string): string {
  return text.replaceAll(/[\\`*_[\]<>&~$@#]/g, "\\$&").replaceAll(/\s+/g, " ");
}

/** The cells are Markdown already. */
export function markdownTable(headings: string[], rows: string[][]): string {
  const line = (cells: string[]) =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [headings, headings.map(() => "---"), ...rows].map(line).join("\n");
}
