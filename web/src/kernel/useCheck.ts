import { useEffect, useState } from "preact/hooks";
import { ask } from "./ask";
import type { KernelFields } from "./fields";
import type { Checked } from "./jobs";
import { sidesOf } from "./sides";

/** So that typing does not start a worker for each key. */
const START_DELAY_MS = 200;

/** All that a check depends on. */
const subjectOf = (fields: KernelFields) =>
  sidesOf(fields).flatMap(({ text, entry, chip, mode }) => [text, entry, chip, mode]);

function isSameSubject(first: KernelFields, second: KernelFields): boolean {
  const [own, other] = [subjectOf(first), subjectOf(second)];
  return own.length === other.length && own.every((each, place) => each === other[place]);
}

/** The last check of each side, and whether it is of what the fields now hold. */
export function useCheck(fields: KernelFields): { checked: Checked[]; isCurrent: boolean } {
  const [subject, setSubject] = useState(fields);
  if (!isSameSubject(subject, fields)) setSubject(fields);
  const [last, setLast] = useState<{ of?: KernelFields; checked: Checked[] }>({ checked: [] });

  useEffect(() => {
    let cancel: (() => void) | undefined;
    const timer = setTimeout(() => {
      cancel = ask("check", { fields: subject }, (reply) => {
        if ("answer" in reply) setLast({ of: subject, checked: reply.answer });
        if ("failure" in reply) {
          setLast({ of: subject, checked: [{ entries: [], problem: reply.failure.message }] });
        }
      });
    }, START_DELAY_MS);
    return () => {
      clearTimeout(timer);
      cancel?.();
    };
  }, [subject]);
  return { checked: last.checked, isCurrent: !!last.of && isSameSubject(last.of, fields) };
}
