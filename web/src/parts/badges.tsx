// Small marks that go with a result.

import type { Evidence, Outcome } from "gpufloat";
import { useId } from "preact/hooks";
import { vocabulary } from "../known";

/** A meter of how well a result is known, which explains itself when pressed. */
export function EvidenceBadge({ level, basis }: { level: Evidence; basis: string }) {
  const id = useId();
  const levels = vocabulary().evidence;
  const weakness = levels.findIndex((each) => each.level === level);
  return (
    <>
      <button class="evidence" aria-label={`Evidence: ${level}`} popovertarget={id}>
        <span class="meter">
          {levels.map((each, index) => (
            <i key={each.level} class={index < levels.length - weakness ? "lit" : undefined} />
          ))}
        </span>
        {level}
      </button>
      <div id={id} class="evidence-note" popover="auto" role="note">
        <h3>How well is this known?</h3>
        <p>
          <b>{level}</b>: {basis}.
        </p>
        <dl>
          {levels.map((each) => (
            <div key={each.level} aria-current={each.level === level}>
              <dt>{each.level}</dt>
              <dd>{each.meaning}</dd>
            </div>
          ))}
        </dl>
        <button popovertarget={id}>Close</button>
      </div>
    </>
  );
}

export function flagWords({ flags, suppressed_flags, traps }: Outcome): string[] {
  return [
    ...flags.map((flag) => (traps.includes(flag) ? `${flag} (traps)` : flag)),
    ...suppressed_flags.map((flag) => `${flag} (hidden)`),
  ];
}

export function Flags({ outcome }: { outcome: Outcome }) {
  const words = flagWords(outcome);
  return (
    <span class="flags">
      {words.length === 0 && <span class="quiet">no flags</span>}
      {words.map((word, index) => (
        <span key={word} class={index < outcome.flags.length ? "tag" : "tag hollow"}>
          {word}
        </span>
      ))}
    </span>
  );
}
