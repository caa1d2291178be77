// Some settings belong to one source, and would quietly bend the answer to the next.

import { EXAMPLES } from "../examples";
import { isPtx } from "../question";
import { BLANK, type State } from "../state/state";

const LENT = ["mode", "types", "contract", "ftz", "division", "from", "to"] as const;

/** Each name that PTX declares, before its parameters. */
const entriesOf = (ptx: string) =>
  [...ptx.matchAll(/\.(?:entry|func)\s+(?:\([^()]*\)\s*)?([\w$]+)/g)].map((match) => match[1]);

/** The change that an edit of the source brings with it. Options that the visitor chose stay. */
export function leftBehind(state: State, source: string): Partial<State> {
  if (source.trim() === state.source.trim()) return {};
  const example = EXAMPLES.find(({ title }) => title === state.example)?.change;
  const lent = LENT.filter((field) => example?.[field] === state[field]);
  const entries = entriesOf(source);
  const isSameKernel = isPtx(source) && String(entries) === String(entriesOf(state.source));
  return {
    ...Object.fromEntries(lent.map((field) => [field, BLANK[field]])),
    example: "",
    entry: isSameKernel || entries.includes(state.entry.trim()) ? state.entry : "",
    ...(!isSameKernel && {
      reference: "",
      earlierReference: state.reference.trim() || state.earlierReference,
    }),
  };
}
