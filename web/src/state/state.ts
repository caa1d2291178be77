// All that the page shows follows from one State. Links spell out its fields by name, and leave out
// those that equal BLANK: so a field may be added, but none renamed, and no blank value changed.

import { BLANK_KERNEL, KERNEL_CHOICES, type KernelFields } from "../kernel/fields";

export const CHOICES = {
  ...KERNEL_CHOICES,
  view: ["evaluate", "error", "kernels", "wave", "formats", "gpu"],
  contract: ["default", "on", "off"],
  ftz: ["off", "on"],
  division: ["precise", "fast", "approximate"],
  others: ["held", "free"],
  effort: ["quick", "thorough", "complete"],
  axis: ["suited", "linear", "patterns"],
} as const;

type Chosen = { [Field in keyof typeof CHOICES]: (typeof CHOICES)[Field][number] };

export interface State extends Chosen, KernelFields {
  /** An instruction, an expression or PTX. */
  source: string;
  entry: string;
  /** Each is `name=text`. */
  operands: string[];
  chips: string[];
  mode: string;
  types: string;
  /** The chip whose steps are shown. */
  explained: string;
  /** The error plot's operand, its range, and the true value. */
  along: string;
  from: string;
  to: string;
  reference: string;
  /** The true value of the question before this one. */
  earlierReference: string;
  /** The ranges that were zoomed in from. Each is `from;to`. */
  wider: string[];
  /** The title of the example whose source this still is. */
  example: string;
  waveChip: string;
  waveMode: string;
  waveInstruction: string;
  waveOperands: string;
  /** Each is `mode;instruction;operands`, or `clear`. */
  waveLog: string[];
  format: string;
  pattern: string;
}

export const BLANK_QUESTION = {
  view: "evaluate",
  source: "",
  entry: "",
  operands: [],
  chips: [],
  mode: "",
  types: "",
  contract: "default",
  ftz: "off",
  division: "precise",
  explained: "",
  along: "",
  from: "",
  to: "",
  reference: "",
  others: "held",
  effort: "quick",
  axis: "suited",
  earlierReference: "",
  wider: [],
  example: "",
} satisfies Partial<State>;

const BLANK_WAVE = {
  waveChip: "gfx1100",
  waveMode: "dx10_clamp=0",
  waveInstruction: "v_mul_f32",
  waveOperands: "1e30, 1e30",
  waveLog: [],
} satisfies Partial<State>;

const BLANK_NUMBER = { format: "e4m3", pattern: "0x38" } satisfies Partial<State>;

export const BLANK: State = { ...BLANK_QUESTION, ...BLANK_KERNEL, ...BLANK_WAVE, ...BLANK_NUMBER };

/** The fields that each view shows. */
const PARTS: Record<State["view"], Partial<State>> = {
  evaluate: BLANK_QUESTION,
  error: BLANK_QUESTION,
  kernels: BLANK_KERNEL,
  wave: BLANK_WAVE,
  formats: BLANK_NUMBER,
  gpu: {},
};

export const fieldsOf = (part: Partial<State>) => Object.keys(part) as (keyof State)[];

/** The view, and the fields that it shows. */
export function partShownBy(state: State): Partial<State> {
  const fields = ["view" as const, ...fieldsOf(PARTS[state.view])];
  return Object.fromEntries(fields.map((field) => [field, state[field]]));
}

/** Whether the change would change nothing. */
export function isWithin(change: Partial<State>, state: State): boolean {
  return fieldsOf(change).every((field) => String(change[field]) === String(state[field]));
}

export interface Editing {
  state: State;
  /** An edit in place, such as a key press. */
  update: (change: Partial<State>) => void;
  /** A step that Back undoes: another view, or a click that replaces the visitor's work. */
  visit: (change: Partial<State>) => void;
}
