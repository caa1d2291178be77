// Keeps the State and the address bar in step.

import { useEffect, useState } from "preact/hooks";
import { attempt } from "../attempt";
import { OPENING } from "../examples";
import { fromFragment, toFragment } from "./link";
import type { Editing, State } from "./state";

/** Browsers limit how often the address may be replaced. */
const WRITE_DELAY_MS = 150;

interface Linked {
  state: State;
  linkProblem?: string;
  /** Until then the address is left alone, so that a bad link can still be repaired. */
  isEdited?: boolean;
}

function readAddress(fallback: State): Linked {
  if (location.hash === "") return { state: OPENING };
  const { value, problem } = attempt(() => fromFragment(location.hash));
  return value
    ? { state: value }
    : { state: fallback, linkProblem: `This link was not opened: ${problem}.` };
}

export function useLinkedState(): Editing & Linked {
  const [linked, setLinked] = useState(() => readAddress(OPENING));
  const { state, isEdited } = linked;

  useEffect(() => {
    const follow = () => setLinked((old) => readAddress(old.state));
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  useEffect(() => {
    if (!isEdited) return;
    const timer = setTimeout(() => {
      const { problem } = attempt(() => history.replaceState(null, "", toFragment(state)));
      if (problem)
        setLinked((old) => ({ ...old, linkProblem: `The address is out of date: ${problem}.` }));
    }, WRITE_DELAY_MS);
    return () => clearTimeout(timer);
  }, [state, isEdited]);

  const update = (change: Partial<State>) =>
    setLinked((old) => ({ state: { ...old.state, ...change }, isEdited: true }));
  return { ...linked, update };
}
