// Prints links that the release's page makes, each with what that page reads from it.
// It is bundled in the release's web/src.

import { EXAMPLES } from "./examples";
import { fromFragment, toFragment } from "./state/link";
import { BLANK, CHOICES } from "./state/state";

function recorded(change: object) {
  const link = toFragment({ ...BLANK, ...change });
  const fields = Object.entries(fromFragment(link));
  const blank = new Map(Object.entries(BLANK));
  const given = fields.filter(([field, value]) => String(value) !== String(blank.get(field)));
  return [link, Object.fromEntries(given)];
}

const choices = Object.entries(CHOICES).flatMap(([field, values]) =>
  values.map((value) => ({ source: "x / y", [field]: value })),
);
const changes = [...EXAMPLES.map(({ change }) => change), ...choices];
console.log(
  JSON.stringify({ blank: BLANK, links: Object.fromEntries(changes.map(recorded)) }, null, 1),
);
