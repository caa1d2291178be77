// AMD's MODE register, as text and field by field.

import { type ModeField, readMode } from "gpufloat";
import { useMemo } from "preact/hooks";
import { useLastGood } from "../attempt";
import { Menu, TextField } from "./controls";
import { readTypedMode, withSetting } from "./mode";

interface Props {
  chip: string;
  text: string;
  /** The part of the text that is read. */
  usable?: string;
  /** One that the text has on other chips. */
  problem?: string;
  onChange: (text: string) => void;
}

export function ModeEditor({ chip, text, usable = text, problem: elsewhere, onChange }: Props) {
  const { value, problem } = useMemo(() => readTypedMode(chip, usable), [chip, usable]);
  const mode = useLastGood(value) ?? readMode(chip);
  const set = ({ name }: ModeField, choice: string) =>
    onChange(withSetting(text, `${name}=${choice}`));
  return (
    <div class="mode">
      <div class="register">
        <TextField
          label="MODE"
          value={text}
          placeholder="compute"
          problem={problem ?? elsewhere}
          onInput={onChange}
        />
        <output aria-label="MODE register">{mode.bits}</output>
      </div>
      <div class="fields">
        {mode.fields.map((field) =>
          field.is_set ? (
            <FlagSet key={field.name} field={field} onChoose={(choice) => set(field, choice)} />
          ) : (
            <Menu
              key={field.name}
              label={field.name}
              value={field.value}
              choices={field.choices}
              onChoose={(choice) => set(field, choice)}
            />
          ),
        )}
      </div>
    </div>
  );
}

function FlagSet({ field, onChoose }: { field: ModeField; onChoose: (choice: string) => void }) {
  const isSet = (flag: string) => field.value.split("+").includes(flag);
  const toggle = (flag: string) =>
    onChoose(field.choices.filter((each) => isSet(each) !== (each === flag)).join("+") || "0");
  return (
    <fieldset>
      <legend>{field.name}: the flags that trap</legend>
      {field.choices.map((flag) => (
        <label key={flag}>
          <input type="checkbox" checked={isSet(flag)} onChange={() => toggle(flag)} /> {flag}
        </label>
      ))}
    </fieldset>
  );
}
