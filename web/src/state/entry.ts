// The State of the current entry in the browser's history. The entry holds it whole, since one that
// is too long for a link must outlive a reload too.

import { attempt } from "../attempt";
import { toFragment } from "./link";
import { BLANK, type State } from "./state";

interface Entry {
  id: number;
  state: State;
}

const DRAFT = "gpufloat-draft";

const current = () => history.state as Entry | null;

/** Storage may be refused or full. That costs only the last moment's edits, so it is not told. */
function readDraft(): Entry | undefined {
  return attempt(() => JSON.parse(sessionStorage.getItem(DRAFT) ?? "") as Entry).value;
}

function draftOf(entry: Entry): Entry | undefined {
  const draft = readDraft();
  return draft?.id === entry.id ? draft : undefined;
}

function saveDraft(entry: Entry): void {
  attempt(() => {
    // If this one does not fit, an older one must not stand for it.
    sessionStorage.removeItem(DRAFT);
    sessionStorage.setItem(DRAFT, JSON.stringify(entry));
  });
}

/** Nothing, if the page has not been at this entry before. */
export function readEntry(): State | undefined {
  const entry = current();
  // Else a reload of this entry would take another's draft for its own.
  if (!entry) attempt(() => sessionStorage.removeItem(DRAFT));
  // An older page may have written it.
  return entry ? { ...BLANK, ...(draftOf(entry) ?? entry).state } : undefined;
}

/** As the page loads. An entry that was written while a reload was on its way comes back empty. */
export function readFirstEntry(): State | undefined {
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const draft = load?.type === "reload" && !current() ? readDraft() : undefined;
  return draft ? { ...BLANK, ...draft.state } : readEntry();
}

/** Leaves the address alone. Browsers limit how often an entry is written, but not its draft. */
export function draftEntry(state: State): void {
  const entry = { id: current()?.id ?? Math.random(), state };
  if (!current()) history.replaceState(entry, "");
  saveDraft(entry);
}

/** Gives the reason, if the address could not be made to hold the State. */
export function writeEntry(state: State, where: "here" | "next"): string | undefined {
  const { value: fragment, problem } = attempt(() => toFragment(state));
  const entry = { id: (where === "here" ? current()?.id : undefined) ?? Math.random(), state };
  const written = attempt(() => {
    // No address is better than that of an earlier question.
    const address = fragment ?? location.pathname + location.search;
    history[where === "here" ? "replaceState" : "pushState"](entry, "", address);
    // The draft stays, for a reload that has already begun.
    if (draftOf(entry)) saveDraft(entry);
  });
  return problem ?? written.problem;
}
