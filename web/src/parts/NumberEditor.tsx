// One number of any type, as decimal, as hex and as bits. Whichever is edited, the others follow.

import { type Anatomy, inspect, type Shown } from "gpufloat";
import { useMemo, useState } from "preact/hooks";
import { attempt, useLastGood } from "../attempt";
import { isPattern } from "../spelling";
import { BitButtons } from "./Bits";
import { TextField } from "./controls";

interface Props {
  name: string;
  type: string;
  text: string;
  onChange: (text: string) => void;
  /** For the pattern that a button gives. */
  onPick: (bits: string) => void;
}

/** It keeps its last good value, so give it a new `key` when the type changes. */
export function NumberEditor({ name, type, text, onChange, onPick }: Props) {
  const { value, problem } = useMemo(() => attempt(() => inspect(type, text)), [type, text]);
  const anatomy = useLastGood(value) ?? inspect(type, 0n);

  // The field that was typed in keeps what was typed. Any other shows the value as the library prints it.
  const [typed, setTyped] = useState<{ field: "decimal" | "hex"; draft: string; text: string }>();
  const own = typed?.text === text ? typed : undefined;
  const isHex = isPattern(text) || /^0[fd][\da-f]+$/.test(text);
  const field = own?.field ?? (isHex ? "hex" : "decimal");
  const draft = own?.draft ?? (isHex && value ? value.bits : text);
  const typeInto = (into: typeof field) => (entered: string) => {
    const next = into === "hex" ? `0x${entered.trim().replace(/^0x/i, "")}` : entered;
    setTyped({ field: into, draft: entered, text: next });
    onChange(next);
  };
  const fieldProps = (which: typeof field, otherwise: string) => ({
    value: field === which ? draft : otherwise,
    problem: field === which ? problem : undefined,
    onInput: typeInto(which),
  });

  return (
    <div class="number" role="group" aria-label={name}>
      <div class="spellings">
        <p class="name">
          <b>{name}</b> <span>{type}</span>
        </p>
        <TextField label="Decimal" {...fieldProps("decimal", anatomy.value)} />
        <TextField label="Hex" {...fieldProps("hex", anatomy.bits)} />
      </div>
      <BitButtons anatomy={anatomy} onChange={(pattern) => onPick(inspect(type, pattern).bits)} />
      <Parts anatomy={anatomy} onPick={onPick} />
      <div class="landmarks" role="group" aria-label="Special values">
        {anatomy.landmarks.map((landmark) => (
          <button key={landmark.name} title={landmark.value} onClick={() => onPick(landmark.bits)}>
            {landmark.name}
          </button>
        ))}
      </div>
    </div>
  );
}

function Parts({ anatomy, onPick }: { anatomy: Anatomy } & Pick<Props, "onPick">) {
  // Not `disabled`, which would drop the focus at the end of the range.
  const step = (label: string, symbol: string, to: Shown | null) => (
    <button
      aria-label={label}
      title={to ? `${label}: ${to.value}` : undefined}
      aria-disabled={!to}
      onClick={() => to && onPick(to.bits)}
    >
      {symbol}
    </button>
  );
  return anatomy.parts.map((part, index) => (
    <div key={index} class="part">
      {step("Next value down", "−", part.below)}
      {step("Next value up", "+", part.above)}
      <p>
        {anatomy.parts.length > 1 && `[${index}] `}
        {part.class?.replace("-nan", " NaN") ?? "integer"} <Digits text={part.exact} />
      </p>
    </div>
  ));
}

const SHOWN_DIGITS = 60;

/** A long one is shortened in the middle, since its exponent matters more than its last digits. */
function Digits({ text }: { text: string }) {
  const [isWhole, setWhole] = useState(false);
  if (isWhole || text.length <= 2 * SHOWN_DIGITS) return <code>{text}</code>;
  const tail = /\d{3}(e.*)?$/.exec(text)?.[0] ?? "";
  return (
    <code>
      {text.slice(0, SHOWN_DIGITS)}
      <button class="link" onClick={() => setWhole(true)}>
        [{text.length - SHOWN_DIGITS - tail.length} more digits]
      </button>
      {tail}
    </code>
  );
}
