// The worst error in each band, with a line for each chip. Its only sums are for pixels.

import type { Accuracy, Band } from "gpufloat";
import { useState } from "preact/hooks";
import { Segments } from "../parts/controls";
import { figure } from "../parts/figures";
import { useWidth } from "../parts/useWidth";
import { scaleReaching } from "./scale";

const HEIGHT = 300;
const MARGIN = { left: 46, right: 6, top: 10, bottom: 26 };
const QUARTERS = [0, 0.25, 0.5, 0.75, 1];
/** Of a label's digits, in pixels. */
const DIGIT_WIDTH = 7;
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

interface Line {
  name: string;
  bands: Band[];
}

interface Props {
  lines: Line[];
  axis: Accuracy["axis"];
  onChooseAxis: ((axis: Accuracy["axis"]) => void) | undefined;
  onZoomIn: ((range: { from: string; to: string }) => void) | undefined;
  onZoomOut: (() => void) | undefined;
}

export function Chart({ lines, axis, onChooseAxis, onZoomIn, onZoomOut }: Props) {
  const [container, width] = useWidth<HTMLElement>();
  const [cursor, setCursor] = useState<number>();
  const [anchor, setAnchor] = useState<number>();
  const bands = lines[0]?.bands ?? [];
  const scale = scaleReaching(
    Math.max(...lines.flatMap((line) => line.bands.map(({ ulps }) => ulps ?? 0))),
  );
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
    if (first && last) onZoomIn?.({ from: first.from.value, to: last.to.value });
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
  const labelAt = (part: number) =>
    bands[within(bands.length * part)]?.[part === 1 ? "to" : "from"].value ?? "";
  // The labels at the ends lie wholly on one side of their ticks.
  const fits = (parts: number[]) =>
    Math.max(...parts.map((part) => labelAt(part).length)) *
      DIGIT_WIDTH *
      Math.max(2, 1.5 * (parts.length - 1)) <
    step * bands.length;
  const labelled = [QUARTERS, [0, 0.5, 1], [0, 1]].find(fits) ?? [0];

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
            {labelAt(part)}
          </text>
        ))}
        {cursor !== undefined && (
          <rect class="selection" {...span(within(anchor ?? cursor), within(cursor))} />
        )}
        {lines.map((line, index) => (
          <path key={line.name} class="series" style={strokeOf(index)} d={path(line.bands)} />
        ))}
      </svg>
      <figcaption>
        <Readout lines={lines} axis={axis} band={cursor} />
        {onChooseAxis && (
          <Segments
            label="Axis"
            value={axis}
            choices={["linear", "patterns"]}
            onChoose={onChooseAxis}
          />
        )}
        <button disabled={!onZoomIn || bands.length < 2} onClick={() => zoomAround()}>
          Zoom in
        </button>
        <button disabled={!onZoomOut} onClick={onZoomOut}>
          Zoom out
        </button>
      </figcaption>
    </figure>
  );
}

function Readout({ lines, axis, band = -1 }: Pick<Props, "lines" | "axis"> & { band?: number }) {
  const range = lines[0]?.bands[band];
  const errors = lines.map(({ name, bands }) => {
    const ulps = bands[band]?.ulps ?? null;
    return `${name} ${ulps === null ? "none" : figure(ulps)}`;
  });
  const step = axis === "linear" ? "is equally wide" : "holds equally many bit patterns";
  return (
    <output aria-label="At the cursor">
      {range
        ? `${range.from.value} to ${range.to.value}: ${errors.join(", ")}`
        : `Each step across ${step}. Drag to zoom.`}
    </output>
  );
}
