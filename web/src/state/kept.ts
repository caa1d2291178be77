// Values that outlive the view that shows them, such as the result of a long run. A reload loses them.

import { useLayoutEffect, useState } from "preact/hooks";

export class Kept<T> {
  readonly watchers = new Set<() => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    this.#value = value;
    for (const tell of this.watchers) tell();
  }
}

/** The value. The component is drawn again whenever it is set. */
export function useKept<T>(kept: Kept<T>): T {
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    const tell = () => redraw({});
    kept.watchers.add(tell);
    return () => void kept.watchers.delete(tell);
  }, [kept]);
  return kept.value;
}
