// The gallery. It holds questions only: every answer is computed.

import { BLANK, BLANK_QUESTION, isWithin, type State } from "./state/state";

export interface Example {
  title: string;
  story: string;
  change: Partial<State>;
}

const TRUNC = `.version 8.0
.target sm_70
.address_size 64

.visible .entry trunc(.param .u64 out, .param .f32 x)
{
  .reg .f32 %f<3>;
  .reg .b64 %rd<2>;
  ld.param.u64 %rd1, [out];
  ld.param.f32 %f1, [x];
  cvt.rzi.f32.f32 %f2, %f1;
  st.global.f32 [%rd1], %f2;
  ret;
}`;

function question(title: string, story: string, asked: Partial<State>): Example {
  return { title, story, change: { ...BLANK_QUESTION, ...asked, example: title } };
}

const DIVISION = question(
  "180 / 180",
  "With fast math, AMD multiplies by a reciprocal that is one step too small, so 180 / 180 is not 1.",
  {
    source: "x / y",
    operands: ["x=180", "y=180"],
    chips: ["sm_90a", "gfx942", "x86"],
    division: "fast",
    explained: "gfx942",
    from: "1",
    to: "333",
  },
);

export const EXAMPLES: Example[] = [
  DIVISION,
  question(
    "The V_FRACT bug",
    "A fractional part should stay below 1. On AMD's first GCN chips it can be 1.",
    {
      source: "v_fract_f32",
      operands: ["a=-1e-30"],
      chips: ["gfx600", "gfx700", "gfx1201"],
    },
  ),
  question("abs.f16 of a NaN", "IEEE 754 only clears the sign. NVIDIA replaces the whole NaN.", {
    source: "abs.f16",
    operands: ["a=0xfe05"],
    chips: ["ieee", "sm_90a"],
    explained: "sm_90a",
  }),
  {
    title: "Flags hidden by DX10_CLAMP",
    story:
      "Under the default MODE, a division by zero records nothing. Clear DX10_CLAMP, and it does.",
    change: {
      view: "wave",
      waveChip: "gfx1100",
      waveMode: "dx10_clamp=0",
      waveLog: [";v_rcp_f32;0", "dx10_clamp=0;v_rcp_f32;0", "dx10_clamp=0;v_add_f32;1, 1e-30"],
    },
  },
  question(
    "fp8 saturation",
    "Past 448, one chip stops at the largest value and another gives NaN.",
    {
      source: "e4m3(x)",
      operands: ["x=465"],
      chips: ["sm_90a", "gfx950", "gfx1201"],
    },
  ),
  question(
    "fp4 ties",
    "2.5 lies halfway between 2 and 3, and goes to the one whose last bit is 0.",
    {
      source: "e2m1(x)",
      operands: ["x=2.5"],
      chips: ["sm_100a", "gfx950", "ieee"],
      from: "0",
      to: "6",
    },
  ),
  question("NaN to integer", "C leaves int(NaN) undefined, and the chips disagree.", {
    source: "int(x)",
    operands: ["x=nan"],
    chips: ["sm_90a", "gfx942", "x86", "arm"],
  }),
  question(
    "trunc from PTX",
    "Paste what nvcc -ptx gives. The kernel runs as one thread, step by step.",
    {
      source: TRUNC,
      operands: ["p1=-0.75"],
      chips: ["sm_70", "sm_90a"],
    },
  ),
  question(
    "x*s - y*s",
    "A compiler fuses one product into the difference, so the other's rounding is left over.",
    {
      source: "x*s - y*s",
      operands: ["x=1134139801600", "s=0.18033688", "y=1134139801600"],
      chips: ["sm_90a", "gfx942", "x86"],
    },
  ),
  question(
    "A tensor core's sum",
    "In fp8, an H100 cuts every term to 13 bits below the largest, so small ones vanish.",
    {
      source: "wgmma.m64n8k32.f32.e4m3",
      operands: ["a0=16", "a1=0.3", "b0=16", "b1=0.3", "c=0.01"],
      chips: ["sm_90a"],
    },
  ),
];

/** Its MODE is the default one, which a link's blank value is not. */
export const OPENING: State = { ...BLANK, ...DIVISION.change, waveMode: "" };

export function isShowing({ change }: Example, state: State): boolean {
  return isWithin({ ...change, explained: state.explained, example: state.example }, state);
}
