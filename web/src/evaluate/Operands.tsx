import { inspect } from "gpufloat";
import { useState } from "preact/hooks";
import { attempt } from "../attempt";
import { Panel, TextField } from "../parts/controls";
import { NumberEditor } from "../parts/NumberEditor";
import { FEW_OPERANDS, type TypedOperand } from "../question";

interface Props {
  operands: TypedOperand[];
  onChange: (operands: TypedOperand[]) => void;
}

/** Many operands are a grid of small fields, and only the one that was last entered shows its bits. */
export function Operands({ operands, onChange }: Props) {
  const [opened, setOpened] = useState<string>();
  const isGrid = operands.length > FEW_OPERANDS;
  const edit = (name: string) => (text: string) =>
    onChange(operands.map((each) => (each.name === name ? { ...each, text } : each)));
  const detailed = isGrid ? operands.filter(({ name }) => name === opened) : operands;
  const familyOf = ({ name }: TypedOperand) => name.replace(/\d+$/, "");
  const families = isGrid ? [...new Set(operands.map(familyOf))] : [];
  return (
    <Panel title="Operands">
      {families.map((family) => (
        <div key={family} class="operand-grid">
          {operands
            .filter((operand) => familyOf(operand) === family)
            .map(({ name, type, text }) => (
              <div key={name} onFocusIn={() => setOpened(name)}>
                <TextField
                  label={name}
                  value={text}
                  problem={attempt(() => inspect(type, text)).problem}
                  onInput={edit(name)}
                />
              </div>
            ))}
        </div>
      ))}
      {detailed.length === 0 && <p class="quiet">Enter a field to see its bits.</p>}
      {detailed.map((operand) => (
        <NumberEditor
          key={`${operand.name} ${operand.type}`}
          {...operand}
          onChange={edit(operand.name)}
        />
      ))}
    </Panel>
  );
}
