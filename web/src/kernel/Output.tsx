// One buffer after a run, a page of elements at a time.

import { census, elements, type KernelBuffer, writeNpy } from "gpufloat/kernel";
import { useMemo, useState } from "preact/hooks";
import { TextField } from "../parts/controls";
import { count } from "../parts/figures";
import { saveFile } from "./files";

const PAGE = 32;

interface Props {
  name: string;
  /** One for each side, all of one type and shape. */
  buffers: [KernelBuffer, ...KernelBuffer[]];
  names: string[];
  chosen: number | undefined;
  onChoose: (place: number) => void;
}

/** Such as `3,5`. */
function indexOf(place: number, shape: readonly number[]): string {
  let rest = place;
  const fastestFirst = shape.toReversed().map((size) => {
    const index = rest % size;
    rest = (rest - index) / size;
    return index;
  });
  return fastestFirst.reverse().join(",") || "0";
}

/** The first from `start` on, or else from the beginning. */
function nextDifference([first, second]: KernelBuffer[], length: number, start: number) {
  if (!first || !second) return undefined;
  const total = first.bytes.length;
  const size = total / length;
  for (let step = 0; step < total; step++) {
    const at = (start * size + step) % total;
    if (first.bytes[at] !== second.bytes[at]) return Math.floor(at / size);
  }
  return undefined;
}

export function Output({ name, buffers, names, chosen, onChoose }: Props) {
  const [{ type, shape }] = buffers;
  const length = shape.reduce((product, size) => product * size, 1);
  const [typed, setTyped] = useState(String(chosen ? chosen - (chosen % PAGE) : 0));
  const isValid = /^\d*$/.test(typed) && Number(typed) < length;
  const start = isValid ? Number(typed) : 0;
  const pages = buffers.map((buffer) => elements(buffer, start, start + PAGE));
  const widest = Math.max(...pages.flat().map(({ value }) => value.length));

  const [first, second] = buffers;
  const counts = useMemo(
    () => [first, second].flatMap((it) => (it ? census(it) : [])),
    [first, second],
  );
  const differs = useMemo(
    () => !!second && nextDifference([first, second], length, 0) !== undefined,
    [first, second, length],
  );
  const jump = (place: number | null | undefined) => {
    if (place === null || place === undefined) return;
    setTyped(String(place - (place % PAGE)));
    onChoose(place);
  };
  const onSide = (side: number) => (second ? ` on ${names[side] ?? ""}` : "");
  return (
    <section class="output" aria-label={`Buffer ${name}`}>
      <header class="row">
        <h3>{name}</h3>
        <code class="quiet">
          {type}[{shape.join(",")}]
        </code>
        {counts.flatMap(({ nans, infinities }, side) =>
          Object.entries({ NaN: nans, infinite: infinities }).map(
            ([what, found]) =>
              found.count > 0 && (
                <button key={`${side}${what}`} class="link" onClick={() => jump(found.first)}>
                  {count(found.count)} {what}
                  {onSide(side)}
                </button>
              ),
          ),
        )}
        {differs && (
          <button
            class="link"
            onClick={() => jump(nextDifference(buffers, length, (chosen ?? start - 1) + 1))}
          >
            Next difference
          </button>
        )}
        {buffers.map((buffer, side) => (
          <button
            key={side}
            class="link"
            onClick={() => saveFile(`${name}${onSide(side)}.npy`, writeNpy(buffer))}
          >
            Save {second && names[side]} as .npy
          </button>
        ))}
      </header>
      <div class="elements" style={{ "--widest": `${widest}ch` }}>
        {pages[0]?.map((own, offset) => {
          const [place, other] = [start + offset, pages[1]?.[offset]];
          const shown = other && other.bits !== own.bits ? [own, other] : [own];
          const isOnlyBits = shown[1]?.value === own.value;
          return (
            <button
              key={place}
              class={shown.length > 1 ? "differs" : undefined}
              title={shown.map(({ bits }) => bits).join(" against ")}
              aria-pressed={place === chosen}
              onClick={() => onChoose(place)}
            >
              <small>
                {name}[{indexOf(place, shape)}]
              </small>
              {shown.map(({ bits, value }) => (
                <span key={bits} class={/nan|inf/.test(value) ? "special" : undefined}>
                  {" "}
                  {isOnlyBits ? bits : value}
                </span>
              ))}
            </button>
          );
        })}
      </div>
      {length > PAGE && (
        <div class="row paging">
          <TextField
            label={`From element, of ${count(length)}`}
            value={typed}
            problem={isValid ? undefined : `give a whole number below ${count(length)}`}
            onInput={setTyped}
          />
          <button
            disabled={start === 0}
            onClick={() => setTyped(String(Math.max(start - PAGE, 0)))}
          >
            Previous
          </button>
          <button disabled={start + PAGE >= length} onClick={() => setTyped(String(start + PAGE))}>
            Next
          </button>
        </div>
      )}
    </section>
  );
}
