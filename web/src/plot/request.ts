// From the plot's fields to what the library is asked.

import type { Question, TypedOperand } from "../question";
import type { State } from "../state/state";
import type { Request } from "./worker";

const SAMPLES = { quick: 2 ** 17, thorough: 2 ** 23, complete: 2 ** 32 };
/** Every true value of a result beyond 32 bits takes long arithmetic, which is far slower. */
const WIDE_SAMPLES = { quick: 2 ** 12, thorough: 2 ** 15, complete: 2 ** 20 };

export function samplesFor({ resultWidth }: Question, effort: State["effort"]): number {
  return (resultWidth > 32 ? WIDE_SAMPLES : SAMPLES)[effort];
}

/** The library plots along the first operand that varies, so those before `along` are always held. */
export function requestFor(
  question: Question,
  operands: TypedOperand[],
  along: TypedOperand,
  { from, to, others, effort, reference }: State,
): Request {
  const held = others === "held" ? operands : operands.slice(0, operands.indexOf(along));
  const ranges = [
    `${along.name}=${from.trim()}..${to.trim() && `=${to.trim()}`}`,
    ...held.filter((each) => each !== along).map(({ name, text }) => `${name}=${text}`),
  ];
  const samples = samplesFor(question, effort);
  return {
    source: question.source,
    settings: { ...question.settings, ranges, samples, reference: reference.trim() || undefined },
  };
}
