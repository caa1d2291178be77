// Each chip's worst case, which opens in Evaluate.

import type { Accuracy } from "gpufloat";
import { Table } from "../parts/Table";
import { count, figure } from "../parts/figures";
import type { Question } from "../question";
import { asValue } from "../spelling";
import type { Editing } from "../state/state";
import { Swatch } from "./Chart";

interface Props {
  entries: Accuracy[];
  nameOf: Question["nameOf"];
  /** Without it the cases are of another question, and do not open. */
  visit: Editing["visit"] | undefined;
}

export function Worst({ entries, nameOf, visit }: Props) {
  const row = ({ chip, ulp, measured, cases, evidence }: Accuracy, index: number) => [
    <>
      <Swatch index={index} /> {nameOf(chip)}
    </>,
    ulp ? figure(ulp.error ?? Infinity) : "none measured",
    ulp && (
      <button
        class="link"
        title="Evaluate this case"
        disabled={!visit}
        onClick={() =>
          visit?.({
            view: "evaluate",
            explained: chip,
            operands: ulp.operands.map(({ name, type, bits }) => `${name}=${asValue(type, bits)}`),
          })
        }
      >
        {ulp.operands.map(({ name, value }) => `${name} = ${value}`).join(", ")}
      </button>
    ),
    measured === cases ? "all" : `${count(measured)} of ${count(cases)}`,
    evidence,
  ];
  return (
    <Table
      label="Worst errors"
      headings={["chip", "worst ulps", "at", "measured", "evidence"]}
      rows={entries.map(row)}
    />
  );
}
