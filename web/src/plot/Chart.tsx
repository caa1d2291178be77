// The worst error in each band, with a line for each chip. Its only sums are for pixels.

import type { Accuracy, Band } from "gpufloat";
import { useState } from "preact/hooks";
import { figure } from "../parts/figures";
import { useWidth } from "../parts/useWidth";

const HEIGHT = 300;
const MARGIN = { left: 46, right: 6, top: 10, bottom: 26 };
const QUARTERS = [0, 0.25, 0.5, 0.75, 1];
/** Lines differ in dashes as well as in colour. */
const DASHES = ["none", "7 3", "2 3", "9 3 2 3", "4 6"];
const COLOURS = 6;

const strokeOf = (index: number) => ({
  stroke: `var(--series-${index % COLOURS})`,
  strokeDasharray: DASHES[index % DASHES.length],
});

export function Swatch({ index }: { index: number }) {
  return (
    <svg class="swatch" width={28} height={10} aria-hidden>
      <path d="M0 5h28" style={strokeOf(index)} />
    </svg>
  );
}

/** The vertical axis, from 0 to 1. With errors beyond a few ulps it is logarithmic. */
function scaleFor(entries: Accuracy[]) {
  const worst = Math.max(
    0.5,
    ...entries.flatMap(({ bands }) => bands.map(({ ulps }) => ulps ?? 0)),
  );
  if (worst > 16) {
    const top = Math.ceil(Math.log2(worst) / 4) * 4;
    return {
      level: (ulps: number) => Math.max(0, Math.log2(ulps)) / top,
      label: (part: number) => `2^${top * part}`,
    };
  }
  const top = 2 ** Math.ceil(Math.log2(worst));
  return { level: (ulps: number) => ulps / top, label: (part: number) => figure(top * part) };
}

interface Props {
  entries: Accuracy[];
  onZoomIn: (range: { from: string; to: string }) => void;
  onZoomOut: (() => void) | undefined;
}

export function Chart({ entries, onZoomIn, onZoomOut }: Props) {
  const [container, width] = useWidth<HTMLElement>();
  const [cursor, setCursor] = useState<number>();
  const [anchor, setAnchor] = useState<number>();
  const bands = entries[0]?.bands ?? [];
  const scale = scaleFor(entries);
  const step = Math.max(0, width - MARGIN.left - MARGIN.right) / Math.max(1, bands.length);
  const x = (band: number) => MARGIN.left + step * band;
  const y = (level: number) =>
    HEIGHT - MARGIN.bottom - level * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const within = (band: number) => Math.max(0, Math.min(bands.length - 1, Math.floor(band)));
  const bandUnder = ({ clientX, currentTarget }: PointerEvent) =>
    within(
      (clientX - (currentTarget as Element).getBoundingClientRect().left - MARGIN.left) / step,
    );

  const zoom = (one: number, other: number) => {
    const [first, last] = [
      bands[within(Math.min(one, other))],
      bands[within(Math.max(one, other))],
    ];
    if (first && last) onZoomIn({ from: first.from.value, to: last.to.value });
  };
  const zoomAround = (centre = bands.length / 2) =>
    zoom(centre - bands.length / 4, centre + bands.length / 4);
  const onKeyDown = (event: KeyboardEvent) => {
    const move = (by: number) => () =>
      setCursor(within((cursor ?? bands.length / 2) + by * (event.shiftKey ? 16 : 1)));
    const actions: Partial<Record<string, () => void>> = {
      ArrowLeft: move(-1),
      ArrowRight: move(1),
      "+": () => zoomAround(cursor),
      "-": onZoomOut,
    };
    const action = event.ctrlKey || event.metaKey ? undefined : actions[event.key];
    if (action) event.preventDefault();
    action?.();
  };

  /** It breaks off where nothing was measured. */
  const path = (own: Band[]) =>
    own
      .map(({ ulps }, index) =>
        ulps === null
          ? ""
          : `${(own[index - 1]?.ulps ?? null) === null ? "M" : "L"}${x(index)} ${y(scale.level(ulps))}h${step}`,
      )
      .join("");
  const span = (one: number, other: number) => ({
    x: x(Math.min(one, other)),
    width: step * (Math.abs(one - other) + 1),
    y: y(1),
    height: y(0) - y(1),
  });
  const labelled = width > 560 ? QUARTERS : [0, 1];

  return (
    <figure ref={container} class="chart">
      <svg
        width={width}
        height={HEIGHT}
        role="img"
        aria-label="Plot of the worst error. Arrow keys move along it, and plus and minus zoom."
        tabindex={0}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setAnchor(bandUnder(event));
          setCursor(bandUnder(event));
        }}
        onPointerMove={(event) => setCursor(bandUnder(event))}
        onPointerUp={(event) => {
          if (anchor !== undefined && Math.abs(anchor - bandUnder(event)) * step > 4)
            zoom(anchor, bandUnder(event));
          setAnchor(undefined);
        }}
        onPointerCancel={() => setAnchor(undefined)}
      >
        {QUARTERS.map((part) => (
          <g key={part}>
            <path
              class="grid"
              d={`M${x(0)} ${y(part)}H${x(bands.length)}M${x(bands.length * part)} ${y(0)}V${y(1)}`}
            />
            <text x={MARGIN.left - 8} y={y(part) + 4} text-anchor="end">
              {scale.label(part)}
            </text>
          </g>
        ))}
        {labelled.map((part) => (
          <text
            key={part}
            x={x(bands.length * part)}
            y={HEIGHT - 6}
            text-anchor={part === 0 ? "start" : part === 1 ? "end" : "middle"}
          >
            {bands[within(bands.length * part)]?.[part === 1 ? "to" : "from"].value}
          </text>
        ))}
        {cursor !== undefined && (
          <rect class="selection" {...span(within(anchor ?? cursor), within(cursor))} />
        )}
        {entries.map((entry, index) => (
          <path key={entry.chip} class="series" style={strokeOf(index)} d={path(entry.bands)} />
        ))}
      </svg>
      <figcaption>
        <Readout entries={entries} band={cursor} />
        <button disabled={bands.length < 2} onClick={() => zoomAround()}>
          Zoom in
        </button>
        <button disabled={!onZoomOut} onClick={onZoomOut}>
          Zoom out
        </button>
      </figcaption>
    </figure>
  );
}

function Readout({ entries, band }: { entries: Accuracy[]; band: number | undefined }) {
  const bandOf = (entry: Accuracy | undefined) =>
    band === undefined ? undefined : entry?.bands[band];
  const range = bandOf(entries[0]);
  const errors = entries.map((entry) => {
    const ulps = bandOf(entry)?.ulps ?? null;
    return `${entry.chip} ${ulps === null ? "none" : figure(ulps)}`;
  });
  return (
    <output aria-label="At the cursor">
      {range
        ? `${range.from.value} to ${range.to.value}: ${errors.join(", ")}`
        : "Each step across holds equally many values. Drag to zoom."}
    </output>
  );
}
