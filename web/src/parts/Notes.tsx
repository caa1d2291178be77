// What the library remarks on, once for all the chips that it concerns.

import type { Question } from "../question";

interface Props {
  entries: { chip: string; notes: string[] }[];
  nameOf: Question["nameOf"];
  onSetMode?: (setting: string) => void;
}

/** The library writes its advice for the command. */
const MODE_ADVICE = /^(.*?)(add |`)--mode ([\w=]+)`?(.*)$/s;

export function Notes({ entries, nameOf, onSetMode }: Props) {
  const notes = [...new Set(entries.flatMap((entry) => entry.notes))];
  if (notes.length === 0) return null;
  const chipsWith = (note: string) =>
    entries.filter((entry) => entry.notes.includes(note)).map(({ chip }) => nameOf(chip));
  return (
    <ul class="notes">
      {notes.map((note) => {
        const [, before, verb, setting, after] = MODE_ADVICE.exec(note) ?? [];
        return (
          <li key={note}>
            <b>{chipsWith(note).join(", ")}</b>{" "}
            {setting && onSetMode ? (
              <>
                {before}
                <button class="link" onClick={() => onSetMode(setting)}>
                  {verb === "add " && "set "}MODE {setting}
                </button>
                {after}
              </>
            ) : (
              note
            )}
          </li>
        );
      })}
    </ul>
  );
}
