// Colours for PTX and AMD's assembly. They only help the eye: the library does the reading.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const TOKENS = [
  [/^\/\/.*/, "comment"],
  [/^\.[\w.:]+/, "meta"],
  [/^(%[\w.$]+|[sva](\d+\b|\[\d+:\d+\]))/, "variableName"],
  [/^-?\d[\w.]*/, "number"],
  [/^[\w$][\w$.:]*/, null],
] as const;

/** A semicolon begins a comment in AMD's assembly, and ends a statement in PTX. */
function language(semicolon: "comment" | null) {
  return StreamLanguage.define({
    token(stream) {
      if (stream.eatSpace()) return null;
      if (semicolon && stream.match(/^;.*/)) return semicolon;
      const found = TOKENS.find(([pattern]) => stream.match(pattern));
      if (!found) stream.next();
      return found?.[1] ?? null;
    },
  });
}

export const LANGUAGES = { ptx: language(null), amdgcn: language("comment") };

export const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.comment, color: "var(--quiet)" },
    { tag: tags.meta, color: "var(--series-3)" },
    { tag: tags.variableName, color: "var(--mantissa)" },
    { tag: tags.number, color: "var(--exponent)" },
  ]),
);
