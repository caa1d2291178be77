export { Alu } from "./alu.js";
export type { Column } from "./columns.js";
export { type ErrorKind, GpufloatError } from "./error.js";
export type { OnChip, OnChips, Operands, Options, Source, Value } from "./input.js";
export { init } from "./load.js";
export { Program } from "./program.js";
export {
  accuracy,
  compare,
  diff,
  evaluate,
  type Search,
  type Side,
  signatures,
  specials,
} from "./questions.js";
export {
  cast,
  decode,
  inspect,
  listChips,
  listInstructions,
  readMode,
  values,
  vocabulary,
} from "./reference.js";
export type * from "./reports.js";
export { type Card, type Job, survey } from "./survey.js";
