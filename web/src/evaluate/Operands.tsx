import { inspect } from "gpufloat";
import { useEffect, useRef, useState } from "preact/hooks";
import { attempt } from "../attempt";
import { Panel, TextField } from "../parts/controls";
import { NumberEditor } from "../parts/NumberEditor";
import { FEW_OPERANDS, type TypedOperand } from "../question";
import { asValue } from "../spelling";

interface Props {
  operands: TypedOperand[];
  onChange: (operands: TypedOperand[]) => void;
}

export function Operands({ operands, onChange }: Props) {
  const [opened, setOpened] = useState<string>();
  const edit = (name: string) => (text: string) =>
    onChange(operands.map((each) => (each.name === name ? { ...each, text } : each)));
  if (operands.length <= FEW_OPERANDS) {
    return (
      <Panel title="Operands">
        {operands.map((operand) => (
          <Editor key={operand.name} {...operand} onChange={edit(operand.name)} />
        ))}
      </Panel>
    );
  }
  const familyOf = ({ name }: TypedOperand) => name.replace(/\d+$/, "");
  return (
    <Panel title="Operands">
      <p class="quiet">Enter a field to see its bits.</p>
      {[...new Set(operands.map(familyOf))].map((family) => (
        <Grid
          key={family}
          operands={operands.filter((operand) => familyOf(operand) === family)}
          opened={opened}
          onOpen={setOpened}
          edit={edit}
        />
      ))}
    </Panel>
  );
}

/** What a button gives is kept as a value, which outlasts a change of type. */
function Editor({ onChange, ...operand }: TypedOperand & { onChange: (text: string) => void }) {
  const onPick = (bits: string) => onChange(asValue(operand.type, bits));
  return <NumberEditor key={operand.type} {...operand} onChange={onChange} onPick={onPick} />;
}

interface GridProps {
  operands: TypedOperand[];
  opened: string | undefined;
  onOpen: (name: string) => void;
  edit: (name: string) => (text: string) => void;
}

/** Small fields. The bits of the opened one lie under its row, but come after all for Tab. */
function Grid({ operands, opened, onOpen, edit }: GridProps) {
  const place = operands.findIndex(({ name }) => name === opened);
  const operand = operands[place];
  const editor = useRef<HTMLDivElement>(null);
  useEffect(() => editor.current?.scrollIntoView({ block: "nearest" }), [opened]);
  const longest = Math.max(...operands.map(({ text }) => text.length));
  return (
    <div class="operand-grid" style={{ "--characters": longest }}>
      {operands.map(({ name, type, text }, index) => (
        <div key={name} style={{ order: index }} onFocusIn={() => onOpen(name)}>
          <TextField
            label={name}
            value={text}
            problem={attempt(() => inspect(type, text)).problem}
            onInput={edit(name)}
          />
        </div>
      ))}
      {operand && (
        <div key="editor" ref={editor} class="opened" style={{ order: place }}>
          <Editor key={operand.name} {...operand} onChange={edit(operand.name)} />
        </div>
      )}
    </div>
  );
}
