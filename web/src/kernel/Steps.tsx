// Instructions as threads ran them, each with a way to its line.

import type { Execution, Step } from "gpufloat/kernel";

/** A matrix instruction has dozens, which are folded away. */
const MOST_OPERANDS = 5;

interface Props {
  label: string;
  steps: (Execution & Partial<Step> & { remark?: string })[];
  onShowLine: (line: number) => void;
}

function Operands({ operands, elements }: Props["steps"][number]) {
  const all = operands.map(({ value }, place) =>
    [elements?.[place], value].filter(Boolean).join(" = "),
  );
  if (all.length <= MOST_OPERANDS) return <>({all.join(", ")})</>;
  return (
    <details>
      <summary>({all.length} operands)</summary>
      {all.join(", ")}
    </details>
  );
}

export function Steps({ label, steps, onShowLine }: Props) {
  return (
    <ol class="executions" aria-label={label}>
      {steps.map((step, place) => (
        <li key={place}>
          <button class="link" onClick={() => onShowLine(step.line)}>
            line {step.line}
          </button>
          <div>
            {step.instruction}
            <Operands {...step} /> = <b title={step.result.bits}>{step.result.value}</b>
            <small>
              {step.remark} block ({step.block.join(",")}), thread ({step.thread.join(",")})
              {step.source && `, ${step.source}`}
            </small>
          </div>
        </li>
      ))}
    </ol>
  );
}
