import { useState } from "preact/hooks";
import { describeChip, targetsOf } from "../known";
import { Combobox } from "../parts/Combobox";
import { completeChip } from "../parts/completions";
import type { Question } from "../question";

interface Props {
  /** With none, the library chooses a handful. */
  chosen: string[];
  question: Question | undefined;
  onChange: (chips: string[]) => void;
}

export function ChipPicker({ chosen, question, onChange }: Props) {
  const omissions = question?.omissions ?? [];
  const isOmitted = (name: string) =>
    omissions.some(({ chip }) => chip === name || chip === String(targetsOf(name).value));
  const standIns = chosen.every(isOmitted) ? (question?.settings.chips ?? []) : [];
  const listed = [...new Set([...chosen, ...standIns])];

  const [{ typed, problem }, setSearch] = useState<{ typed: string; problem?: string }>({
    typed: "",
  });
  const add = (name: string) => {
    onChange([...new Set([...listed, name])]);
    setSearch({ typed: "" });
  };
  const addTyped = () => {
    if (typed.trim() === "") return;
    const [only, another] = completeChip(typed);
    const { problem: refusal } = targetsOf(typed);
    if (!refusal) add(typed.trim());
    else if (only && !another) add(only.text);
    else setSearch({ typed, problem: refusal });
  };
  return (
    <div class="chips" role="group" aria-label="Chips">
      <div class="row">
        {listed.map((chip) => (
          <button
            key={chip}
            class="token"
            aria-label={`Remove ${chip}`}
            title={describeChip(chip)}
            onClick={() => onChange(listed.filter((each) => each !== chip))}
          >
            {isOmitted(chip) ? <s>{chip}</s> : <span>{chip}</span>} ×
          </button>
        ))}
      </div>
      <Combobox
        label="Add a chip"
        placeholder="RTX 4090, MI300X, sm_80"
        value={typed}
        problem={problem}
        complete={completeChip}
        onInput={(text) => setSearch({ typed: text })}
        onChoose={add}
        onEnter={addTyped}
      />
      {omissions.length > 0 && (
        <details class="omissions">
          <summary>Why some chips are left out</summary>
          {omissions.map(({ chip, reason }) => (
            <p key={chip}>
              {reason.includes(chip) || `${chip}: `}
              {reason}
            </p>
          ))}
        </details>
      )}
    </div>
  );
}
