// One side: its text, its chip and its launch.

import { Combobox } from "../parts/Combobox";
import { completeChip } from "../parts/completions";
import { Menu, Panel, Problem, TextField } from "../parts/controls";
import { Editor, type Reveal } from "./editor/Editor";
import { type Checked, lineIn } from "./jobs";
import type { Mark } from "./marks";
import { isAmdgcn, type Setting, type Side, targetIn } from "./sides";

interface Props {
  title: string;
  side: Side;
  /** Where this is the second, the side whose launch it has unless told otherwise. */
  first: Side | undefined;
  checked: Checked | undefined;
  /** Of the current text. */
  problem: string | undefined;
  marks: Mark[];
  reveal: Reveal | undefined;
  onShowLine: (line: number) => void;
  onChange: (change: Partial<Side>) => void;
}

const completeForAmd = (typed: string) => completeChip(typed, "AMD");
const completeForNvidia = (typed: string) => completeChip(typed, "NVIDIA");

export function Pane(props: Props) {
  const { title, side, first, checked, problem, marks, reveal, onShowLine, onChange } = props;
  const [entries, isAmd] = [checked?.entries ?? [], isAmdgcn(side.text)];
  const line = lineIn(problem ?? "");
  const field = (label: string, setting: Setting, placeholder?: string) => (
    <TextField
      label={label}
      value={side[setting]}
      placeholder={placeholder}
      onInput={(text) => onChange({ [setting]: text })}
    />
  );
  const launchField = (label: string, setting: Setting) =>
    field(label, setting, first?.[setting] || "0");
  return (
    <Panel
      title={title}
      actions={side.text !== "" && <span class="tag">{isAmd ? "AMD assembly" : "PTX"}</span>}
    >
      <div class="fields">
        <Combobox
          label="Chip"
          value={side.chip}
          placeholder={targetIn(side.text)}
          problem={undefined}
          complete={isAmd ? completeForAmd : completeForNvidia}
          onInput={(chip) => onChange({ chip })}
        />
        <Menu
          label="Entry"
          value={entries.includes(side.entry) ? side.entry : (entries[0] ?? "")}
          choices={entries}
          onChoose={(entry) => onChange({ entry })}
        />
        {isAmd ? (
          field("MODE", "mode", "its own")
        ) : (
          <Menu
            label="ptxas may fuse"
            value={side.contract}
            choices={["on", "off"]}
            titleOf={(choice) => (choice === "on" ? "yes" : "no")}
            onChoose={(contract) => onChange({ contract })}
          />
        )}
      </div>
      <div>
        <Editor
          label={first ? "Second text" : "Text"}
          text={side.text}
          language={isAmd ? "amdgcn" : "ptx"}
          marks={marks}
          reveal={reveal}
          onInput={(text) => onChange({ text })}
        />
        <Problem text={problem} />
        {line !== undefined && (
          <button class="link" onClick={() => onShowLine(line)}>
            Go to line {line}
          </button>
        )}
      </div>
      <div class="fields launch">
        {launchField("Grid", "grid")}
        {launchField("Block", "block")}
        {launchField("Shared bytes", "shared")}
        {launchField("Order's seed", "order")}
      </div>
    </Panel>
  );
}
