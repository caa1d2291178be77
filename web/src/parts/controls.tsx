// The plain building blocks of every view.

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

/** What a phone's keyboard must not do to code. */
export const VERBATIM = {
  autocomplete: "off",
  autocapitalize: "off",
  autocorrect: "off",
  spellcheck: false,
} as const;

interface PanelProps {
  title: string;
  actions?: ComponentChildren;
  /** It shows the last good result, and not that of what the fields now hold. So it is dimmed, and has no actions. */
  isStale?: boolean;
  children: ComponentChildren;
}

export function Panel({ title, actions, isStale, children }: PanelProps) {
  return (
    <section class={isStale ? "panel stale" : "panel"} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {isStale ? <span class="tag">last good result</span> : actions}
      </header>
      {children}
    </section>
  );
}

export function Problem({ id, text }: { id?: string; text: string | undefined }) {
  if (!text) return null;
  return (
    <p id={id} class="problem" role="alert">
      {text}
    </p>
  );
}

/** The attributes that tie a field to its problem. */
export function describedBy(id: string, problem: string | undefined) {
  return { "aria-invalid": Boolean(problem), "aria-describedby": problem ? id : undefined };
}

interface TextFieldProps {
  label: string;
  value: string;
  placeholder?: string;
  problem?: string;
  onInput: (text: string) => void;
}

export function TextField({ label, problem, onInput, ...rest }: TextFieldProps) {
  const id = useId();
  return (
    <div class="field">
      <label>
        <span>{label}</span>
        <input
          {...VERBATIM}
          {...describedBy(id, problem)}
          {...rest}
          onInput={(event) => onInput(event.currentTarget.value)}
        />
      </label>
      <Problem id={id} text={problem} />
    </div>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: string;
  choices: readonly T[];
  titleOf?: (choice: T) => string;
  onChoose: (choice: T) => void;
}

export function Menu<T extends string>({
  label,
  value,
  choices,
  titleOf = String,
  onChoose,
}: ChoiceProps<T>) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} value={value} onChange={(event) => onChoose(event.currentTarget.value as T)}>
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {titleOf(choice)}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Segments<T extends string>({
  label,
  value,
  choices,
  titleOf = String,
  onChoose,
}: ChoiceProps<T>) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {choices.map((choice) => (
        <label key={choice}>
          <input
            type="radio"
            name={name}
            checked={choice === value}
            onChange={() => onChoose(choice)}
          />
          {titleOf(choice)}
        </label>
      ))}
    </div>
  );
}
