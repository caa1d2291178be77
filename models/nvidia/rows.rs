//! Which forms exist, and from which chip on. A test holds this table to ptxas.
//!
//! Where rows overlap, the first that a chip has is the one that counts.

use super::{approximate::*, arithmetic::*, convert::*};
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
    /// Whether only targets that end in `a` or `f` have it.
    pub specific: bool,
    pub pattern: &'static str,
    pub build: fn(&Form) -> Circuit,
    pub basis: Basis,
}

#[derive(Clone, Copy)]
pub(super) enum Basis {
    Captures,
    /// Captured, but chips before this one are known to differ, and have this evidence.
    CapturesFrom(u32, (Evidence, &'static str)),
    Manual,
    Headers,
}

const fn row(since: u32, pattern: &'static str, build: fn(&Form) -> Circuit) -> Row {
    Row { since, specific: false, pattern, build, basis: Basis::Captures }
}

impl Row {
    const fn before(self, sm: u32, evidence: (Evidence, &'static str)) -> Self {
        Self { basis: Basis::CapturesFrom(sm, evidence), ..self }
    }

    const fn uncaptured(self) -> Self {
        Self { basis: Basis::Manual, ..self }
    }

    const fn microscaling(self) -> Self {
        Self { specific: true, basis: Basis::Headers, ..self }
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
    row(30, "setp CMP {ftz} : f32", setp),
    row(53, "setp CMP {ftz} : f16", setp),
    row(30, "setp CMP : f64", setp),
    row(90, "setp CMP : bf16", setp),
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
    row(100, "cvt rn {relu} : f16x2 e2m1x2|e2m3x2|e3m2x2", convert).microscaling(),
    row(100, "cvt rz|rp {satfinite} : ue8m0x2 f32|bf16x2", convert).microscaling(),
    row(100, "cvt rn : bf16x2 ue8m0x2", convert).microscaling(),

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
