import { allChips, describeChip } from "../known";
import type { Question } from "../question";

interface Props {
  /** With none, the library chooses a handful. */
  chosen: string[];
  question: Question | undefined;
  onChange: (chips: string[]) => void;
}

export function ChipPicker({ chosen, question, onChange }: Props) {
  const omissions = question?.omissions ?? [];
  const isOmitted = (chip: string) => omissions.some((each) => each.chip === chip);
  const standIns = chosen.every(isOmitted) ? (question?.settings.chips ?? []) : [];
  const listed = [...new Set([...chosen, ...standIns])];
  const others = allChips().filter(({ chip }) => !listed.includes(chip));
  return (
    <div class="chips" role="group" aria-label="Chips">
      <div class="row">
        {listed.map((chip) => (
          <button
            key={chip}
            class="token"
            aria-label={`Remove ${chip}`}
            title={describeChip(chip)}
            onClick={() => onChange(listed.filter((each) => each !== chip))}
          >
            {isOmitted(chip) ? <s>{chip}</s> : <span>{chip}</span>} ×
          </button>
        ))}
        <select
          aria-label="Add a chip"
          value=""
          onChange={(event) => onChange([...listed, event.currentTarget.value])}
        >
          <option value="" disabled>
            Add a chip
          </option>
          {[...new Set(others.map(({ vendor }) => vendor))].map((vendor) => (
            <optgroup key={vendor} label={vendor}>
              {others
                .filter((entry) => entry.vendor === vendor)
                .map(({ chip, architecture, products }) => (
                  <option key={chip} value={chip}>
                    {chip}: {products.slice(0, 3).join(", ") || architecture}
                  </option>
                ))}
            </optgroup>
          ))}
        </select>
      </div>
      {omissions.length > 0 && (
        <details class="omissions">
          <summary>Why some chips are left out</summary>
          {omissions.map(({ chip, reason }) => (
            <p key={chip}>{reason}</p>
          ))}
        </details>
      )}
    </div>
  );
}
