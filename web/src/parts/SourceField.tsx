// A field that completes what is typed, and grows when PTX is pasted.

import { useEffect, useId, useMemo, useRef, useState } from "preact/hooks";
import { isPtx } from "../question";
import { type Completion, completions } from "./completions";
import { describedBy, Problem, VERBATIM } from "./controls";

const MAX_ROWS = 16;

interface Props {
  label: string;
  value: string;
  problem: string | undefined;
  /** Completes only this vendor's instructions. */
  vendor?: string;
  onInput: (text: string) => void;
}

export function SourceField({ label, value, problem, vendor, onInput }: Props) {
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const offered = useMemo(
    () => (isOpen ? completions(value, vendor) : []),
    [isOpen, value, vendor],
  );
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    list.current?.children[active]?.scrollIntoView({ block: "nearest" });
  }, [active]);

  const show = (open: boolean) => {
    setOpen(open);
    setActive(-1);
  };
  const choose = (completion: Completion | undefined) => {
    if (completion) onInput(completion.text);
    show(false);
  };
  const actions: Partial<Record<string, () => void>> = {
    ArrowDown: () => (isOpen ? setActive(Math.min(active + 1, offered.length - 1)) : show(true)),
    ArrowUp: () => setActive(Math.max(active - 1, -1)),
    Enter: () => choose(offered[active]),
    Escape: () => show(false),
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const action = isPtx(value) ? undefined : actions[event.key];
    if (action) event.preventDefault();
    action?.();
  };

  return (
    <div class={isPtx(value) ? "field source ptx" : "field source"}>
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
        onInput={(event) => {
          onInput(event.currentTarget.value);
          show(true);
        }}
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
