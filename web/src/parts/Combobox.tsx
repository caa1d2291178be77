// A field that completes what is typed.

import { useEffect, useId, useMemo, useRef, useState } from "preact/hooks";
import type { Completion } from "./completions";
import { describedBy, Problem, VERBATIM } from "./controls";

const MAX_ROWS = 16;

export interface ComboboxProps {
  label: string;
  value: string;
  placeholder?: string;
  problem: string | undefined;
  onInput: (text: string) => void;
  /** By default a completion is as if it were typed. */
  onChoose?: (text: string) => void;
  /** For Enter, when no completion is marked. */
  onEnter?: () => void;
}

interface Props extends ComboboxProps {
  class?: string;
  /** It must be memoised. Without it, the keys are those of any text area. */
  complete: ((typed: string) => Completion[]) | undefined;
}

export function Combobox(props: Props) {
  const { label, value, placeholder, problem, complete, onInput, onEnter } = props;
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const offered = useMemo(() => (isOpen && complete?.(value)) || [], [isOpen, complete, value]);
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    list.current?.children[active]?.scrollIntoView({ block: "nearest" });
  }, [active]);

  const show = (open: boolean) => {
    setOpen(open);
    setActive(-1);
  };
  const choose = (completion: Completion | undefined) => {
    if (completion) (props.onChoose ?? onInput)(completion.text);
    else onEnter?.();
    show(false);
  };
  const actions: Partial<Record<string, () => void>> = {
    ArrowDown: () => (isOpen ? setActive(Math.min(active + 1, offered.length - 1)) : show(true)),
    ArrowUp: () => setActive(Math.max(active - 1, -1)),
    Enter: () => choose(offered[active]),
    Escape: () => show(false),
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const action = complete && actions[event.key];
    if (action) event.preventDefault();
    action?.();
  };

  return (
    <div class={`field combobox ${props.class ?? ""}`}>
      <label for={id}>{label}</label>
      <textarea
        id={id}
        role="combobox"
        aria-autocomplete="list"
        aria-controls={`${id}-list`}
        aria-expanded={offered.length > 0}
        aria-activedescendant={offered[active] && `${id}-${active}`}
        {...VERBATIM}
        {...describedBy(`${id}-problem`, problem)}
        rows={value.split("\n", MAX_ROWS).length}
        wrap="off"
        value={value}
        placeholder={placeholder}
        onInput={(event) => {
          onInput(event.currentTarget.value);
          show(true);
        }}
        onClick={() => value === "" && show(true)}
        onKeyDown={onKeyDown}
        onBlur={() => show(false)}
      />
      <Problem id={`${id}-problem`} text={problem} />
      {/* A press on the list must not take the focus, which would close it. */}
      <ul
        id={`${id}-list`}
        ref={list}
        role="listbox"
        aria-label="Completions"
        tabIndex={-1}
        hidden={offered.length === 0}
        onMouseDown={(event) => event.preventDefault()}
      >
        {offered.map((completion, index) => (
          <li
            key={completion.name}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            onClick={() => choose(completion)}
          >
            <code>{completion.name}</code> <small>{completion.detail}</small>
          </li>
        ))}
      </ul>
    </div>
  );
}
