// What each parameter and variable is given.

import type { Parameter } from "gpufloat/kernel";
import { useMemo, useRef, useState } from "preact/hooks";
import { attempt, messageOf } from "../attempt";
import { Menu, Panel, Problem, TextField } from "../parts/controls";
import { files, keepFile } from "./files";
import { type Fill, FILLS, FIRST_VALUES, NEW_VARIABLE, type Row } from "./rows";
import { DEFAULT_TYPE, readFile } from "./typed";

const VALUES_LABELS: Partial<Record<Fill, string>> = {
  number: "Value",
  repeat: "Values",
  ramp: "First, step",
  uniform: "From, to",
  normal: "Mean, deviation",
};

interface Props {
  /** Nothing, until a kernel has been read. */
  parameters: Parameter[] | undefined;
  rows: Row[];
  onChange: (rows: Row[]) => void;
}

export function Arguments({ parameters, rows, onChange }: Props) {
  const addVariable = (
    <button class="link aside" onClick={() => onChange([...rows, NEW_VARIABLE])}>
      Set a variable
    </button>
  );
  return (
    <Panel title="Arguments" actions={parameters && addVariable}>
      {!parameters && <p class="quiet">A kernel's parameters are listed here once it is read.</p>}
      {parameters && rows.length === 0 && <p class="quiet">This kernel takes none.</p>}
      {parameters &&
        rows.map((row, place) => (
          <ArgumentRow
            key={row.parameter || place}
            row={row}
            parameter={parameters[place]}
            onChange={(change) => onChange(rows.with(place, { ...row, ...change }))}
            onRemove={() => onChange(rows.toSpliced(place, 1))}
          />
        ))}
    </Panel>
  );
}

interface RowProps {
  row: Row;
  /** A variable has none. */
  parameter: Parameter | undefined;
  onChange: (change: Partial<Row>) => void;
  onRemove: () => void;
}

function ArgumentRow({ row, parameter, onChange, onRemove }: RowProps) {
  const { fill } = row;
  const [refusal, setRefusal] = useState<string>();
  // Other rows may be edited while a file is read.
  const latest = useRef(onChange);
  latest.current = onChange;
  const take = (file: File | undefined) => {
    if (!file) return;
    setRefusal(undefined);
    keepFile(file).then(
      (key) => latest.current({ fill: "file", file: key, fileName: file.name, type: "" }),
      (error: unknown) => setRefusal(messageOf(error)),
    );
  };
  const drop = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") take(event.dataTransfer.files[0]);
  };
  const choose = (chosen: Fill) => {
    setRefusal(undefined);
    const type = chosen === "file" ? "" : row.type;
    onChange({ fill: chosen, values: FIRST_VALUES[chosen] ?? "", type });
  };
  const field = (label: string, part: keyof Row, placeholder?: string) => (
    <TextField
      label={label}
      value={row[part]}
      placeholder={placeholder}
      onInput={(text) => onChange({ [part]: text })}
    />
  );
  const isMade = !["number", "null", "file"].includes(fill);
  const valuesLabel = VALUES_LABELS[fill];
  return (
    <div class="argument" role="group" aria-label={row.name} onDragOver={drop} onDrop={drop}>
      <div class="fields">
        {field(parameter ? "Name" : "Variable", "name")}
        <Menu label="Given" value={fill} choices={FILLS} titleOf={titleOf} onChoose={choose} />
        {isMade && field("Type", "type", DEFAULT_TYPE)}
        {isMade && field("Shape", "shape", "threads")}
        {fill === "file" && field("Type", "type", "the file's")}
        {valuesLabel && field(valuesLabel, "values", parameter?.type ?? undefined)}
        {(fill === "uniform" || fill === "normal") && field("Seed", "seed", "0")}
      </div>
      {fill === "number" && parameter?.type === null && (
        <small class="quiet">
          The text gives only its size, {parameter.size} bytes: 2 is an integer, and 2.0 a float.
        </small>
      )}
      {fill === "file" && <FileChoice row={row} onTake={take} />}
      <Problem text={refusal} />
      {!parameter && (
        <button class="link" onClick={onRemove}>
          Remove
        </button>
      )}
    </div>
  );
}

const titleOf = (fill: Fill) => (fill === "file" ? ".npy file" : fill);

function describeFile(row: Row): string {
  const { type, shape, is_by_columns } = readFile(row, files);
  const order = is_by_columns ? ". It was saved by columns, so the kernel sees its transpose" : "";
  return `${row.fileName}: ${type}[${shape.join(",")}]${order}`;
}

function FileChoice({ row, onTake }: { row: Row; onTake: (file: File | undefined) => void }) {
  const { file, fileName, type } = row;
  const { value, problem } = useMemo(
    () => attempt(() => describeFile({ ...NEW_VARIABLE, file, fileName, type })),
    [file, fileName, type],
  );
  return (
    <>
      <label class="drop">
        <input
          type="file"
          accept=".npy"
          aria-label="Choose a .npy file"
          onChange={({ currentTarget }) => {
            onTake(currentTarget.files?.[0]);
            currentTarget.value = "";
          }}
        />
        {value ?? "Drop a .npy file here, or press to choose one"}
      </label>
      {file !== "" && <Problem text={problem} />}
    </>
  );
}
