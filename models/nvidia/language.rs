//! What nvcc makes of an expression.

use crate::{
    Format,
    models::language::{FAST_FORM, Language, recipe},
};

const IN_SOFTWARE: &str = "This chip lacks the conversion: CUDA's headers do in software what sm_100a's instruction does.";

#[rustfmt::skip]
pub(in crate::models) const LANGUAGE: Language = Language {
    contracts: true,
    flushes: |format| format == Format::F32,
    spell: |kind| kind.to_string(),
    recipes: &[
        recipe("add", "add.rn{ftz}.{T}(a, b)"),
        recipe("sub", "sub.rn{ftz}.{T}(a, b)"),
        recipe("mul", "mul.rn{ftz}.{T}(a, b)"),
        recipe("fma", "fma.rn{ftz}.{T}(a, b, c)"),
        recipe("div", "div.rn{ftz}.{T}(a, b)"),
        recipe("div.fast", "div.full{ftz}.{T}(a, b)"),
        recipe("div.approximate", "div.approx{ftz}.{T}(a, b)"),
        recipe("sqrt", "sqrt.rn{ftz}.{T}(a)"),
        recipe("sqrt.fast", "sqrt.approx{ftz}.{T}(a)"),
        recipe("rcp", "rcp.approx{ftz}.{T}(a)"),
        recipe("rsqrt", "rsqrt.approx{ftz}.{T}(a)"),
        recipe("neg", "neg{ftz}.{T}(a)"),
        recipe("abs", "abs{ftz}.{T}(a)"),
        recipe("copysign", "copysign.{T}(b, a)"),
        recipe("min", "min{ftz}.{T}(a, b)"),
        recipe("max", "max{ftz}.{T}(a, b)"),
        recipe("floor", "cvt.rmi{ftz}.{T}.{T}(a)"),
        recipe("ceil", "cvt.rpi{ftz}.{T}.{T}(a)"),
        recipe("trunc", "cvt.rzi{ftz}.{T}.{T}(a)"),
        recipe("rint", "cvt.rni{ftz}.{T}.{T}(a)"),
        recipe("round", "trunc(add.rz{ftz}.{T}(a, copysign(0.5, a)))"),
        recipe("exp2", "ex2.approx{ftz}.f32(a)"),
        recipe("exp", "ex2.approx{ftz}.f32(a * 1.4426950408889634)").noting(FAST_FORM),
        recipe("log2", "lg2.approx{ftz}.f32(a)").noting(FAST_FORM),
        recipe("log", "lg2.approx{ftz}.f32(a) * 0.6931471805599453").noting(FAST_FORM),
        recipe("sin", "sin.approx{ftz}.f32(a)").noting(FAST_FORM),
        recipe("cos", "cos.approx{ftz}.f32(a)").noting(FAST_FORM),
        recipe("tanh", "tanh.approx.f32(a)").noting(FAST_FORM),
        recipe("cast", "cvt.{T}.{F}(a)"),
        recipe("cast", "cvt.rna.{T}.{F}(a)"),
        recipe("cast", "cvt.rn{ftz}.{T}.{F}(a)"),
        recipe("cast", "cvt.rn.{T}.{F}(a)"),
        recipe("cast", "cvt.rzi{ftz}.{T}.{F}(a)"),
        recipe("cast", "sm_100a::cvt.rn.bf16.{F}(a)").noting(IN_SOFTWARE),
        recipe("cast", "sm_100a::cvt.f32.bf16(a)").noting(IN_SOFTWARE),
        recipe("cast", "cvt.rn.satfinite.{T}x2.{F}(0, a)"),
        recipe("cast", "{T}(cvt.rn.f16x2.{F}x2(a))"),
        recipe("cast", "sm_100a::cvt.rn.satfinite.{T}x2.{F}(0, a)").noting(IN_SOFTWARE),
        recipe("cast", "{T}(sm_100a::cvt.rn.f16x2.{F}x2(a))").noting(IN_SOFTWARE),
    ],
};
