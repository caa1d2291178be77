// All that the page shows follows from one State. Links spell out its fields by name, and leave out
// those that equal BLANK: so a field may be added, but none renamed, and no blank value changed.

export const CHOICES = {
  view: ["evaluate", "error", "wave", "formats", "gpu"],
  contract: ["default", "on", "off"],
  ftz: ["off", "on"],
  division: ["precise", "fast", "approximate"],
  others: ["held", "free"],
  effort: ["quick", "thorough", "complete"],
} as const;

type Chosen = { [Field in keyof typeof CHOICES]: (typeof CHOICES)[Field][number] };

export interface State extends Chosen {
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
} satisfies Partial<State>;

export const BLANK: State = {
  ...BLANK_QUESTION,
  waveChip: "gfx1100",
  waveMode: "dx10_clamp=0",
  waveInstruction: "v_mul_f32",
  waveOperands: "1e30, 1e30",
  waveLog: [],
  format: "e4m3",
  pattern: "0x38",
};

export interface Editing {
  state: State;
  update: (change: Partial<State>) => void;
}
