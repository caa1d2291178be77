// Keeps the State, the address bar and the browser's history in step.

import { useEffect } from "preact/hooks";
import { attempt } from "../attempt";
import { OPENING } from "../examples";
import { draftEntry, readEntry, readFirstEntry, writeEntry } from "./entry";
import { Kept, useKept } from "./kept";
import { fromFragment } from "./link";
import { type Editing, isWithin, partShownBy, type State } from "./state";

/** Browsers limit how often the address may be replaced. */
const WRITE_DELAY_MS = 150;

interface Linked {
  state: State;
  linkProblem?: string;
}

/** A bad link is left in the address until an edit, so that it can still be repaired. */
function readAddress(fallback: State): Linked {
  if (location.hash === "") return { state: OPENING };
  const { value, problem } = attempt(() => fromFragment(location.hash));
  return value
    ? { state: value }
    : { state: fallback, linkProblem: `This link was not opened: ${problem}.` };
}

function written(state: State, where: "here" | "next"): Linked {
  const problem = writeEntry(state, where);
  return { state, linkProblem: problem && `The address does not hold this page: ${problem}.` };
}

const reloaded = readFirstEntry();
const linked = new Kept(reloaded ? written(reloaded, "here") : readAddress(OPENING));
let timer: ReturnType<typeof setTimeout> | undefined;

function update(change: Partial<State>) {
  const state = { ...linked.value.state, ...change };
  linked.set({ state });
  draftEntry(state);
  clearTimeout(timer);
  timer = setTimeout(() => linked.set(written(state, "here")), WRITE_DELAY_MS);
}

function visit(change: Partial<State>) {
  const { state } = linked.value;
  if (isWithin(change, state)) return;
  clearTimeout(timer);
  writeEntry(state, "here");
  linked.set(written({ ...state, ...change }, "next"));
}

/** Back restores one view. What was done in the others since then stays. */
function follow() {
  clearTimeout(timer);
  const [{ state }, earlier] = [linked.value, readEntry()];
  linked.set(earlier ? written({ ...state, ...partShownBy(earlier) }, "here") : readAddress(state));
}

export function useLinkedState(): Editing & Linked {
  useEffect(() => {
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return { ...useKept(linked), update, visit };
}
