// A pattern's bits, field by field: to read, or to click.

import type { Anatomy } from "gpufloat";
import { useState } from "preact/hooks";
import { moveFocusByArrows } from "./arrows";

/** Highest first, each with the place in the whole pattern at which it starts. */
function fieldsOf({ parts }: Anatomy) {
  let next = 0;
  const fields = parts.toReversed().flatMap((part) => part.fields);
  return fields.map(({ name, binary }) => ({
    name,
    digits: binary.split(""),
    start: (next += binary.length) - binary.length,
  }));
}

const digitsOf = (anatomy: Anatomy) => fieldsOf(anatomy).flatMap((field) => field.digits);

/** Marks the bits that differ from those of `baseline`. */
export function Bits({ anatomy, baseline }: { anatomy: Anatomy; baseline: Anatomy }) {
  const [own, theirs] = [digitsOf(anatomy), digitsOf(baseline)];
  const differing = own.flatMap((digit, place) =>
    digit === theirs[place] ? [] : [own.length - 1 - place],
  );
  const label = `${own.join("")}${differing.length > 0 ? `, differing in bits ${differing.join(", ")}` : ""}`;
  return (
    <div class="bits" role="img" aria-label={label}>
      {fieldsOf(anatomy).map(({ name, digits, start }) => (
        <span key={start} class={name}>
          {digits.map((digit, index) =>
            digit === theirs[start + index] ? (
              <span key={index}>{digit}</span>
            ) : (
              <mark key={index}>{digit}</mark>
            ),
          )}
        </span>
      ))}
    </div>
  );
}

const SHORT_NAMES = { sign: "sign", exponent: "exp", mantissa: "man", integer: "int", unused: "–" };

export function BitButtons({
  anatomy,
  onChange,
}: {
  anatomy: Anatomy;
  onChange: (pattern: string) => void;
}) {
  const all = digitsOf(anatomy);
  const [focused, setFocused] = useState(0);
  const flip = (place: number) =>
    onChange(`0b${all.with(place, all[place] === "1" ? "0" : "1").join("")}`);
  return (
    <div class="bit-buttons" role="toolbar" aria-label="Bits" onKeyDown={moveFocusByArrows}>
      {fieldsOf(anatomy).map(({ name, digits, start }) => (
        <div key={start} class={name}>
          <div>
            {digits.map((digit, index) => (
              <button
                key={index}
                aria-label={`bit ${all.length - 1 - start - index}, ${name}`}
                aria-pressed={digit === "1"}
                tabIndex={start + index === Math.min(focused, all.length - 1) ? 0 : -1}
                onFocus={() => setFocused(start + index)}
                onClick={() => flip(start + index)}
              >
                {digit}
              </button>
            ))}
          </div>
          <small aria-hidden>{digits.length < 3 ? SHORT_NAMES[name] : name}</small>
        </div>
      ))}
    </div>
  );
}
