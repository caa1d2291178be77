//! What LLVM makes of an expression. Flushing is MODE's business.

use super::Generation::{self, *};
use crate::{
    Denormals,
    Format::{self, *},
    Mode, Type,
    models::language::{FAST_FORM, Language, Optimiser, meaning, recipe},
};

#[rustfmt::skip]
pub(in crate::models) const LANGUAGE: Language = Language {
    contracts: true,
    optimiser: Optimiser::Llvm,
    flushes: |_| false,
    spell: |kind| match kind {
        Type::Float(E4M3 | E4M3Fnuz) => "fp8".into(),
        Type::Float(E5M2 | E5M2Fnuz) => "bf8".into(),
        Type::Float(E2M1) => "fp4".into(),
        _ => kind.to_string().replace('s', "i"),
    },
    recipes: &[
        recipe("add", "v_add_{T}(a, b)"),
        recipe("sub", "v_sub_{T}(a, b)"),
        recipe("sub", "'v_add_{T} neg:[0,1]'(a, b)"),
        recipe("mul", "v_mul_{T}(a, b)"),
        recipe("fma", "v_fma_{T}(a, b, c)"),
        recipe("fms", "'v_fma_{T} neg:[0,0,1]'(a, b, c)"),
        recipe("fnma", "'v_fma_{T} neg:[1,0,0]'(a, b, c)"),
        recipe("fma.twice", "v_mad_{T}(a, b, c)"),
        recipe("fms.twice", "'v_mad_{T} neg:[0,0,1]'(a, b, c)"),
        recipe("fnma.twice", "'v_mad_{T} neg:[1,0,0]'(a, b, c)"),
        recipe("lt", "v_cmp_lt_{F}(a, b)"),
        recipe("le", "v_cmp_le_{F}(a, b)"),
        recipe("eq", "v_cmp_eq_{F}(a, b)"),
        recipe("ne", "v_cmp_neq_{F}(a, b)"),
        recipe("ldexp", "v_ldexp_{T}(a, b)"),
        recipe("ldexp.library", "v_ldexp_{T}(a, b)"),
        recipe("div", "seq_div_{T}(a, b)"),
        recipe("div.fast", "seq_div_fast_{T}(a, b)"),
        recipe("sqrt", "v_sqrt_f16(a)"),
        recipe("sqrt.fast", "v_sqrt_f32(a)"),
        recipe("rcp", "v_rcp_{T}(a)"),
        recipe("rsqrt", "v_rsq_{T}(a)"),
        recipe("min", "v_min_num_{T}(a, b)"),
        recipe("min", "v_min_{T}(a, b)"),
        recipe("max", "v_max_num_{T}(a, b)"),
        recipe("max", "v_max_{T}(a, b)"),
        recipe("floor", "v_floor_{T}(a)"),
        recipe("floor", "seq_floor_{T}(a)"),
        recipe("ceil", "v_ceil_{T}(a)"),
        recipe("trunc", "v_trunc_{T}(a)"),
        recipe("rint", "v_rndne_{T}(a)"),
        recipe("fract", "v_fract_{T}(a)"),
        recipe("exp2", "v_exp_{T}(a)").noting(FAST_FORM),
        recipe("exp", "v_exp_f32(a * 1.4426950408889634)").noting(FAST_FORM),
        recipe("log2", "v_log_{T}(a)").noting(FAST_FORM),
        recipe("log", "v_log_f32(a) * 0.6931471805599453").noting(FAST_FORM),
        recipe("sin", "v_sin_f32(a * 0.15915494309189535)").noting(FAST_FORM),
        recipe("cos", "v_cos_f32(a * 0.15915494309189535)").noting(FAST_FORM),
        recipe("cast", "v_cvt_{T}_{F}(a)"),
        recipe("cast", "v_cvt_pk_{T}_{F}(a, 0)"),
        recipe("cast", "v_cvt_scalef32_pk_{T}_{F}(a, 0, 1)"),
        recipe("cast", "v_cvt_scalef32_pk_{T}_{F}(a, 1)"),
    ],
};

/// The chips before gfx9 whose fma in f32 is as quick as a product and a sum.
const WITH_QUICK_FMA: [&str; 4] = ["gfx600", "gfx701", "gfx702", "gfx801"];

impl Generation {
    /// HIP flushes f32 unless told otherwise, wherever subnormals would be slow.
    pub(in crate::models) fn flushes_in_hip(self, target: &str) -> bool {
        self < Gfx900 && target != "gfx801"
    }

    /// What follows `fma` in the name of the recipe that fuses a product. There is nothing if none is fused.
    pub(in crate::models) fn fusion(
        self,
        target: &str,
        mode: Mode,
        format: Format,
    ) -> Option<&'static str> {
        match format {
            F32 if mode.denorm32() == Denormals::Flush && self < Gfx906 => Some(".twice"),
            F32 if self < Gfx900 && !WITH_QUICK_FMA.contains(&target) => None,
            _ => Some(""),
        }
    }
}

/// What an instruction with these words in its mnemonic computes.
pub(super) fn meaning_of(words: &[&str]) -> Option<&'static str> {
    let is_type = |word: &&str| word.ends_with(|last: char| last.is_ascii_digit());
    let plain = ["s", "fast", "num", "legacy", "iflag", "sr"];
    match words.iter().filter(|word| !is_type(word) && !plain.contains(word)).collect::<Vec<_>>()[..]
    {
        _ if words.iter().any(|word| word.starts_with("ubyte") || *word == "scalef32") => None,
        [&"sin"] => Some("sinpi(2 * a)"),
        [&"cos"] => Some("cospi(2 * a)"),
        [only] => meaning(only),
        _ => None,
    }
}
