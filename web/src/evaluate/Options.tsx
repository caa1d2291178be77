// What a compiler would be told, and AMD's MODE.

import { useEffect, useRef } from "preact/hooks";
import { isAmd } from "../known";
import { Menu, TextField } from "../parts/controls";
import { ModeEditor } from "../parts/ModeEditor";
import type { Problems, Question } from "../question";
import { BLANK, CHOICES, type Editing } from "../state/state";

const SUMMARISED = ["division", "contract", "ftz", "types", "mode"] as const;

interface Props extends Omit<Editing, "visit"> {
  question: Question | undefined;
  problems: Problems;
}

export function Options({ state, update, question, problems }: Props) {
  const details = useRef<HTMLDetailsElement>(null);
  const hasProblem = Boolean(problems.types ?? problems.mode);
  useEffect(() => {
    if (hasProblem && details.current) details.current.open = true;
  }, [hasProblem]);

  const amdChip = question?.settings.chips.find(isAmd);
  const changed = SUMMARISED.filter((field) => state[field] !== BLANK[field]);
  const setMode = (mode: string) => update({ mode });
  return (
    <details class="options" ref={details}>
      <summary>
        Options {changed.length === 0 && <span class="quiet">defaults</span>}
        {changed.map((field) => (
          <span key={field} class="tag distance">
            {field}: {state[field]}
          </span>
        ))}
      </summary>
      <div class="fields">
        <Menu
          label="Division"
          value={state.division}
          choices={CHOICES.division}
          onChoose={(division) => update({ division })}
        />
        <Menu
          label="Fuse products"
          value={state.contract}
          choices={CHOICES.contract}
          onChoose={(contract) => update({ contract })}
        />
        <Menu
          label="Flush to zero"
          value={state.ftz}
          choices={CHOICES.ftz}
          onChoose={(ftz) => update({ ftz })}
        />
      </div>
      <TextField
        label="Types of variables"
        value={state.types}
        placeholder="f32, or x=bf16,n=s32"
        problem={problems.types}
        onInput={(types) => update({ types })}
      />
      {amdChip ? (
        <ModeEditor chip={amdChip} text={state.mode} problem={problems.mode} onChange={setMode} />
      ) : (
        <TextField
          label="MODE"
          value={state.mode}
          placeholder="for AMD's chips only"
          problem={problems.mode}
          onInput={setMode}
        />
      )}
    </details>
  );
}
