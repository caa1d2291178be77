// The examples, and the settings of a run as a whole.

import { Menu, TextField } from "../parts/controls";
import { type Example, EXAMPLES } from "./examples";
import { KERNEL_CHOICES, type KernelFields } from "./fields";

const AGAINST_TITLES = { nothing: "nothing", chip: "another chip", kernel: "another kernel" };
const YOUR_OWN = "your own";

interface Props {
  fields: KernelFields;
  example: Example | undefined;
  onExample: (example: Example) => void;
  onChange: (change: Partial<KernelFields>) => void;
}

export function Controls({ fields, example, onExample, onChange }: Props) {
  const titles = EXAMPLES.map(({ title }) => title);
  return (
    <section class="panel kernel-controls" aria-label="Settings">
      <Menu
        label="Example"
        value={example?.title ?? YOUR_OWN}
        choices={example ? titles : [YOUR_OWN, ...titles]}
        onChoose={(title) => EXAMPLES.filter((each) => each.title === title).forEach(onExample)}
      />
      <Menu
        label="Compare with"
        value={fields.against}
        choices={KERNEL_CHOICES.against}
        titleOf={(choice) => AGAINST_TITLES[choice]}
        onChoose={(against) => onChange({ against })}
      />
      <Menu
        label="Mark NaNs"
        value={fields.births}
        choices={KERNEL_CHOICES.births}
        titleOf={(choice) => (choice === "on" ? "yes" : "no, quicker")}
        onChoose={(births) => onChange({ births })}
      />
      <TextField
        label="Limit on steps"
        value={fields.maxSteps}
        placeholder="100000000"
        onInput={(maxSteps) => onChange({ maxSteps })}
      />
      {example && <p class="quiet">{example.story}</p>}
    </section>
  );
}
