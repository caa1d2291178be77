// The true value, its neighbours and each chip's result. The library says where each lies.

import type { Comparison } from "gpufloat";
import { useWidth } from "../parts/useWidth";
import type { Question } from "../question";

/** Of a label's digits, in pixels. Where the labels would touch, the line stands upright. */
const DIGIT_WIDTH = 8;

export function NumberLine({
  answers,
  line: { ticks, exact },
  nameOf,
}: Comparison & Pick<Question, "nameOf">) {
  const [figure, width] = useWidth<HTMLElement>();
  const longest = Math.max(
    ...ticks.map(({ value, bits, leap }) =>
      Math.max(value.length, bits.length, leap ? leap.length + 8 : 8),
    ),
  );
  const isUpright = ticks.length * (longest + 1) * DIGIT_WIDTH > width;
  const truth = answers[0]?.exact?.value;
  const absent = answers.filter(({ chip }) => !ticks.some((tick) => tick.chips.includes(chip)));
  return (
    <figure ref={figure} aria-label="Number line">
      {ticks.length > 0 && (
        <div class={isUpright ? "line upright" : "line level"} style={{ "--ticks": ticks.length }}>
          {ticks.map(({ value, bits, chips, leap }) => (
            <div
              key={bits}
              class={chips.length > 0 ? "tick hit" : "tick"}
              role="group"
              aria-label={value}
            >
              {leap && <span class="leap">{leap} steps</span>}
              <i />
              <p>
                <code>{value}</code> <small>{bits}</small>
              </p>
              <p class="givers">
                {chips.map((chip) => (
                  <b key={chip}>{nameOf(chip)}</b>
                ))}
              </p>
            </div>
          ))}
          {exact !== null && (
            <p class="truth" style={{ "--at": exact }}>
              <span>
                exact <code>{truth}</code>
              </span>
            </p>
          )}
        </div>
      )}
      {absent.length > 0 && (
        <figcaption class="quiet">
          On no number line:{" "}
          {absent.map(({ chip, value }) => `${nameOf(chip)} gives ${value}`).join(", ")}.
        </figcaption>
      )}
    </figure>
  );
}
