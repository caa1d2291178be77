// Failures as values, to be shown beside the field that caused them.

import { useState } from "preact/hooks";

export type Attempt<T> = { value: T; problem?: undefined } | { value?: undefined; problem: string };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function attempt<T>(work: () => T): Attempt<T> {
  try {
    return { value: work() };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

/** The value, or while there is none, the last one that there was. It must be memoised. */
export function useLastGood<T>(value: T | undefined): T | undefined {
  const [last, setLast] = useState(value);
  if (value !== undefined && value !== last) setLast(() => value);
  return value ?? last;
}
