//! Which forms exist, and from which chip on. A test holds this table to ptxas.
//!
//! Where rows overlap, the first that a chip has is the one that counts.

use super::{
    Target, approximate::*, arithmetic::*, atomic::*, compare::*, convert::*, stochastic::*,
};
use crate::{
    Evidence,
    isa::Circuit,
    models::ptx_syntax::{
        Form,
        shared::{copysign, setp},
    },
};

pub(super) struct Row {
    pub since: u32,
    /// Which of the targets from then on have it.
    pub is_on: fn(Target) -> bool,
    pub pattern: &'static str,
    pub build: fn(&Form) -> Circuit,
    pub basis: Basis,
}

#[derive(Clone, Copy)]
pub(super) enum Basis {
    Captures,
    /// Captured, but chips before this one are known to differ, and have this evidence.
    CapturesFrom(u32, (Evidence, &'static str)),
    Uncaptured((Evidence, &'static str)),
}

const fn row(since: u32, pattern: &'static str, build: fn(&Form) -> Circuit) -> Row {
    Row { since, is_on: |_| true, pattern, build, basis: Basis::Captures }
}

impl Row {
    const fn before(self, sm: u32, evidence: (Evidence, &'static str)) -> Self {
        Self { basis: Basis::CapturesFrom(sm, evidence), ..self }
    }

    const fn resting_on(self, evidence: (Evidence, &'static str)) -> Self {
        Self { basis: Basis::Uncaptured(evidence), ..self }
    }

    const fn uncaptured(self) -> Self {
        self.resting_on((Evidence::Documented, "the PTX manual"))
    }

    const fn microscaling(self) -> Self {
        let headers = (Evidence::Documented, "the PTX manual and CUDA's conversion headers");
        Self { is_on: |target| target.specific, ..self.resting_on(headers) }
    }

    const fn on_b200_and_b300(self) -> Self {
        Self { is_on: |target| target.is_of_one_chip && target.sm <= 103, ..self }
    }
}

const OTHER_REDUCTION: (Evidence, &str) = (
    Evidence::Bounded,
    "sm_90's bits stand in: this chip reduces the angle in another way, and on [-pi, pi] the CUDA \
     guide bounds the absolute error by 2^-21.41 for sin and 2^-21.19 for cos",
);
const NO_SQRT: (Evidence, &str) = (
    Evidence::Bounded,
    "this chip's unit has no sqrt, so sm_90's rcp of its rsqrt stands in, as ptxas 11.8 emits it \
     for sm_50; the PTX manual bounds their relative errors by 2^-23 and 2^-22.9",
);
const FIRST_SQRT: (Evidence, &str) = (
    Evidence::Bounded,
    "sm_90's bits stand in: the unit gained its sqrt within this generation, and no capture shows \
     that the table is the same; the PTX manual bounds the relative error by 2^-23",
);
const OTHER_CODE: (Evidence, &str) = (
    Evidence::Inferred,
    "carried over from sm_90, though ptxas emits other machine code for this chip",
);
const MEMORY_UNIT: (Evidence, &str) = (
    Evidence::Inferred,
    "the PTX manual, with the NaN of the atomic additions that were captured on sm_90",
);
const MEMORY_EXTREMES: (Evidence, &str) = (
    Evidence::Bounded,
    "`min` and `max` stand in, and are exact between unequal numbers; a capture would settle what \
     the memory system makes of a NaN, and of zeros of both signs",
);
const LOOP: (Evidence, &str) =
    (Evidence::Inferred, "ptxas 13.0 emits a loop around the ordinary addition");
const OUT_OF_BOUNDS: (Evidence, &str) = (
    Evidence::Bounded,
    "it is the plain fma unless an operand is a NaN. The PTX manual does not say which NaN gives +0: \
     0x7ff7 in a or b stands in, and a capture would settle whether c, or another payload or sign, counts",
);
const FLASHINFER: (Evidence, &str) = (
    Evidence::Inferred,
    "the rule that FlashInfer's authors report to equal sm_100a, with no capture here",
);
const LIKE_E4M3: (Evidence, &str) = (
    Evidence::Bounded,
    "each value becomes one of its two neighbours. The rule for e4m3 stands in, and a capture would \
     settle which random bits decide",
);

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row(30, "add|sub|mul {RND} {ftz} {sat} : f32", arithmetic),
    row(30, "add|sub|mul {RND} : f64", arithmetic),
    row(53, "add|sub|mul {rn} {ftz} {sat} : f16|f16x2", arithmetic),
    row(90, "add|sub|mul {rn} : bf16|bf16x2", arithmetic),
    row(30, "fma|mad RND {ftz} {sat} : f32", arithmetic),
    row(30, "fma|mad RND : f64", arithmetic),
    row(53, "fma rn {ftz} {sat} : f16|f16x2", arithmetic),
    row(80, "fma rn {ftz} relu : f16|f16x2", arithmetic),
    row(80, "fma rn {relu} : bf16|bf16x2", arithmetic),
    row(80, "fma rz|rm|rp {relu} : bf16", fma_read_as_f16),
    row(80, "fma rz|rm|rp {relu} : bf16x2", fma_always_nearest),
    row(90, "fma rn oob {sat|relu} : f16|f16x2", arithmetic).resting_on(OUT_OF_BOUNDS),
    row(90, "fma rn oob {relu} : bf16|bf16x2", arithmetic).resting_on(OUT_OF_BOUNDS),
    row(100, "add|sub|mul {RND} {ftz} : f32x2", arithmetic).uncaptured(),
    row(100, "fma RND {ftz} : f32x2", arithmetic).uncaptured(),
    row(100, "add|sub {RND} {sat} : f32 f16|bf16", mixed).uncaptured(),
    row(100, "fma RND {sat} : f32 f16|bf16", mixed).uncaptured(),
    row(30, "div|sqrt RND {ftz} : f32", arithmetic),
    row(30, "div|sqrt RND : f64", arithmetic),
    row(30, "rcp RND {ftz} : f32|f64", reciprocal),

    row(30, "red global add : f32", memory_add),
    row(60, "red global add : f64", memory_add),
    row(70, "red global add noftz : f16", memory_add),
    row(90, "red global add noftz : bf16", memory_add),
    row(60, "red global add noftz : f16x2", memory_add).resting_on(MEMORY_UNIT),
    row(90, "red global add noftz : bf16x2", memory_add).resting_on(MEMORY_UNIT),
    row(90, "red global min|max noftz v2 : f16|bf16|f16x2|bf16x2", memory_min_max).resting_on(MEMORY_EXTREMES),
    row(30, "red shared add : f32", shared_add).resting_on(LOOP),
    row(60, "red shared add : f64", shared_add).resting_on(LOOP),
    row(60, "red shared add noftz : f16x2", shared_add).resting_on(LOOP),
    row(70, "red shared add noftz : f16", shared_add).resting_on(LOOP),
    row(90, "red shared add noftz : bf16|bf16x2", shared_add).resting_on(LOOP),

    row(30, "rcp|rsqrt|lg2 approx {ftz} : f32", approximate),
    row(52, "sqrt approx {ftz} : f32", approximate).before(60, FIRST_SQRT),
    row(30, "sqrt approx {ftz} : f32", sqrt_by_rsqrt).before(52, NO_SQRT),
    row(30, "ex2 approx {ftz} : f32", approximate).before(70, OTHER_CODE),
    row(30, "sin|cos approx {ftz} : f32", approximate).before(70, OTHER_REDUCTION),
    row(75, "tanh approx : f32", approximate),
    row(30, "div approx|full {ftz} : f32", approximate_divide),
    row(75, "ex2|tanh approx : f16|f16x2", approximate_narrow),
    row(90, "ex2 approx ftz : bf16|bf16x2", approximate_narrow),
    row(90, "tanh approx : bf16|bf16x2", approximate_narrow),
    row(30, "rcp|rsqrt approx ftz : f64", approximate_high_word),
    row(30, "rsqrt approx : f64", refined_rsqrt),

    row(30, "abs|neg {ftz} : f32", abs_neg),
    row(53, "abs|neg {ftz} : f16|f16x2", abs_neg),
    row(30, "abs|neg : f64", abs_neg),
    row(80, "abs|neg : bf16|bf16x2", abs_neg),
    row(30, "copysign : f32|f64", copysign),
    row(30, "min|max {ftz} : f32", min_max),
    row(30, "min|max : f64", min_max).before(70, OTHER_CODE),
    row(80, "min|max {ftz} {NaN} : f32|f16|f16x2", min_max),
    row(80, "min|max {NaN} : bf16|bf16x2", min_max),
    row(86, "min|max {ftz} {NaN} xorsign abs : f32|f16|f16x2", min_max),
    row(86, "min|max {NaN} xorsign abs : bf16|bf16x2", min_max),
    row(100, "min3|max3 {ftz} {NaN} {abs} : f32", min_max_of_three).uncaptured(),

    row(30, "setp CMP {ftz} : f32", setp),
    row(53, "setp CMP {ftz} : f16", setp),
    row(30, "setp CMP : f64", setp),
    row(90, "setp CMP : bf16", setp),
    row(53, "setp CMP {ftz} : f16x2", setp_of_pairs).uncaptured(),
    row(90, "setp CMP : bf16x2", setp_of_pairs).uncaptured(),
    row(30, "set CMP {ftz} : f32|u32|s32 f32", set).uncaptured(),
    row(30, "set CMP : f32|u32|s32 f64", set).uncaptured(),
    row(53, "set CMP {ftz} : f16 f32", set).uncaptured(),
    row(53, "set CMP : f16 f64", set).uncaptured(),
    row(53, "set CMP {ftz} : f16|u16|s16|u32|s32 f16", set).uncaptured(),
    row(53, "set CMP {ftz} : f16x2|u32|s32 f16x2", set).uncaptured(),
    row(90, "set CMP : bf16 f64|f32|f16", set).uncaptured(),
    row(90, "set CMP : bf16|u16|s16|u32|s32 bf16", set).uncaptured(),
    row(90, "set CMP : bf16x2|u32|s32 bf16x2", set).uncaptured(),
    row(30, "slct {ftz} : f32|f64|u16|s16|u32|s32|u64|s64 f32", slct).uncaptured(),
    row(30, "testp CLASS : f32|f64", testp),

    row(30, "cvt {IRND} {ftz} {sat} : f32 f32", convert),
    row(30, "cvt {IRND} {sat} : f64|f16 =", convert),
    row(90, "cvt {IRND} : bf16 bf16", convert),
    row(30, "cvt {ftz} {sat} : f64 f32", convert),
    row(30, "cvt {ftz} {sat} : f32 f16", convert),
    row(30, "cvt {sat} : f64 f16", convert),
    row(80, "cvt {RND} : f32 bf16", convert),
    row(90, "cvt {RND} ftz : f32 bf16", convert),
    row(90, "cvt {RND} : f64|f16 bf16", convert),
    row(90, "cvt {RND} : bf16 f16", convert),
    row(30, "cvt RND {ftz} {sat} : f16 f32", convert),
    row(30, "cvt RND {ftz} {sat} : f32 f64", convert),
    row(30, "cvt RND {sat} : f16 f64", convert),
    row(80, "cvt RND {ftz} : bf16 f32", convert),
    row(90, "cvt RND : bf16 f64", convert),
    row(70, "cvt rn|rz satfinite : f16 f32", convert),
    row(80, "cvt rn|rz {relu} {satfinite} : f16|bf16|f16x2|bf16x2 f32", convert),
    row(80, "cvt rna {satfinite} : tf32 f32", tf32_by_addition),
    row(90, "cvt rn|rz {relu} : tf32 f32", convert),
    row(100, "cvt rn|rz {relu} satfinite : tf32 f32", convert).uncaptured(),
    row(89, "cvt rn {relu} satfinite : e4m3x2|e5m2x2 f32|f16x2", convert),
    row(89, "cvt rn {relu} : f16x2 e4m3x2|e5m2x2", convert),
    row(100, "cvt rn {relu} satfinite : e2m1x2|e2m3x2|e3m2x2 f32", convert).microscaling(),
    row(100, "cvt rn {relu} satfinite : e2m1x2 f16x2", convert).microscaling(),
    row(100, "cvt rn {relu} : f16x2 e2m1x2|e2m3x2|e3m2x2", convert).microscaling(),
    row(100, "cvt rz|rp {satfinite} : ue8m0x2 f32|bf16x2", convert).microscaling(),
    row(100, "cvt rn : bf16x2 ue8m0x2", convert).microscaling(),
    row(100, "cvt rs {relu} {satfinite} : f16x2|bf16x2 f32", stochastic).uncaptured().on_b200_and_b300(),
    row(100, "cvt rs {relu} satfinite : e4m3x4 f32", stochastic).resting_on(FLASHINFER).on_b200_and_b300(),
    row(100, "cvt rs {relu} satfinite : e5m2x4|e3m2x4|e2m3x4|e2m1x4 f32", stochastic).resting_on(LIKE_E4M3).on_b200_and_b300(),

    row(30, "cvt IRND {ftz} : INT f32", to_integer),
    row(30, "cvt IRND : INT f64|f16", to_integer),
    row(90, "cvt IRND : INT bf16", to_integer),
    row(30, "cvt IRND {ftz} sat : INT f32", to_integer).uncaptured(),
    row(30, "cvt IRND sat : INT f64|f16", to_integer).uncaptured(),
    row(30, "cvt RND : f64|f32|f16 INT", from_integer),
    row(90, "cvt RND : bf16 INT", from_integer),
    row(30, "cvt RND {ftz} {sat} : f32 INT", from_integer).uncaptured(),
    row(30, "cvt RND sat : f64|f16 INT", from_integer).uncaptured(),
];
