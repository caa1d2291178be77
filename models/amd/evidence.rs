//! How well each instruction is known on each chip. A test holds the measured ones to the captures.

use crate::{Evidence, models::name_patterns::expand};

/// What a row's rule rests on, where no capture shows it.
#[derive(Clone, Copy)]
pub(super) enum Basis {
    Manual,
    /// The manuals leave the bits open, or are wrong about them.
    Siblings,
    Deduced,
    Sequence,
    /// The rule of the matrix or dot unit, as captured from other instructions or chips.
    Matrix,
    Simulator,
    /// What the simulator reports of all the matrix cores before this chip's.
    EarlierCores,
    Bounded(&'static str),
}

/// The instructions that have captured results.
fn captured(target: &str) -> &'static str {
    match target {
        "gfx1030" => "v_add_f16 v_mul_f16",
        "gfx942" => {
            "v_mfma_f32_{32x32x8,16x16x16}_{f16,bf16} v_mfma_f32_{4x4x4_16b,32x32x4_2b,16x16x4_4b}_f16 \
            v_mfma_f32_{32x32x4,16x16x8}_xf32 v_mfma_f32_32x32x16_{fp8_fp8,fp8_bf8,bf8_bf8}"
        }
        "gfx1100" => {
            "v_dot2_f32_{f16,bf16} v_wmma_f32_16x16x16_{f16,bf16} \
            v_add_f16 v_add_f32 v_cos_f16 v_cos_f32 v_div_fixup_f32 v_div_fmas_f32 \
            v_div_fmas_f64 v_div_scale_f32 v_div_scale_f64 v_exp_f16 v_exp_f32 \
            v_fma_dx9_zero_f32 v_fma_f16 v_fma_f32 v_fma_mix_f32 v_log_f16 v_log_f32 v_mul_f16 \
            v_mul_f32 v_rcp_f16 v_rcp_f32 v_rsq_f16 v_rsq_f32 v_sin_f16 v_sin_f32 v_sqrt_f16 \
            v_sqrt_f32"
        }
        "gfx1201" => {
            "v_dot2_f32_{f16,bf16} v_dot4_f32_{fp8,bf8}_{fp8,bf8} v_wmma_f32_16x16x16_{f16,bf16}.wave{32,64} \
            v_add_f16 v_add_f32 v_add_f64 v_ceil_f32 v_ceil_f64 v_cos_f16 v_cos_f32 \
            v_cvt_f64_i32 v_cvt_f64_u32 v_div_fixup_f32 v_div_fmas_f32 v_div_fmas_f64 \
            v_div_scale_f32 v_div_scale_f64 v_exp_f16 v_exp_f32 v_floor_f16 v_floor_f64 \
            v_fma_dx9_zero_f32 v_fma_f16 v_fma_f32 v_fma_mix_f32 v_ldexp_f16 v_log_f16 v_log_f32 \
            v_max3_num_f32 v_max_num_f16 v_max_num_f32 v_max_num_f64 v_maximum3_f32 \
            v_maximum_f16 v_maximum_f32 v_maximum_f64 v_maximumminimum_f16 v_maximumminimum_f32 \
            v_maxmin_num_f16 v_med3_num_f16 v_med3_num_f32 v_min_num_f16 v_min_num_f32 \
            v_minimum3_f16 v_minimum3_f32 v_minimum_f16 v_minimum_f32 v_minimummaximum_f16 \
            v_minmax_num_f32 v_mul_f32 v_rcp_f16 v_rcp_f32 v_rsq_f16 v_rsq_f32 v_sin_f16 \
            v_sin_f32 v_sqrt_f16 v_sqrt_f32 v_trunc_f16"
        }
        _ => "",
    }
}

/// The instructions whose tests hold a part of what rocjitsu and GoC captured.
fn spot_checked(target: &str) -> &'static str {
    match target {
        "gfx1100" => "v_wmma_f16_16x16x16_f16.wave{32,64} v_wmma_bf16_16x16x16_bf16.wave32",
        "gfx1201" => {
            "v_wmma_{f16_16x16x16_f16,bf16_16x16x16_bf16}.wave{32,64} v_swmmac_f32_16x16x32_f16.wave64 \
            v_cube{id,sc,tc,ma}_f32 v_interp_{p10,p2}{,_f16,_rtz_f16}_f32"
        }
        _ => "",
    }
}

pub(super) fn of(target: &str, name: &str, basis: Basis) -> (Evidence, &'static str) {
    let measured = matches!(target, "gfx1100" | "gfx1201");
    let is_among = |patterns| {
        let is_it = |known: &String| known == name || known.strip_suffix(".wave32") == Some(name);
        expand(patterns).iter().any(is_it)
    };
    match (name, basis) {
        (_, Basis::Bounded(bound)) => (Evidence::Bounded, bound),
        ("v_rcp_f32", _) if measured => {
            (Evidence::Exhaustive, "equals AMD's digest of every input in [1, 2)")
        }
        ("v_rsq_f32" | "v_sqrt_f32", _) if measured => {
            (Evidence::Exhaustive, "equals AMD's digest of every input in [1, 4)")
        }
        ("v_exp_f16" | "v_log_f16", _) if measured => {
            (Evidence::Exhaustive, "equals AMD's digests of every input")
        }
        _ if is_among(captured(target)) => {
            (Evidence::Sampled, "equals every result that AMD's rocjitsu captured")
        }
        _ if is_among(spot_checked(target)) => {
            (Evidence::Sampled, "equals each published result of this chip that was compared")
        }
        (_, Basis::Manual) if measured => (
            Evidence::Documented,
            "the manual, and this chip's measured rules for NaNs and modifiers",
        ),
        (_, Basis::Manual) => {
            (Evidence::Inferred, "the manual, with corners carried over from gfx1100 and gfx1201")
        }
        (_, Basis::Siblings) => {
            (Evidence::Inferred, "carried over from what was measured on gfx1100 and gfx1201")
        }
        (_, Basis::Deduced) => (Evidence::Inferred, "the manual, and OCP's convention for scales"),
        (_, Basis::Matrix) => {
            (Evidence::Inferred, "carried over from the captured instructions of this unit")
        }
        (_, Basis::Simulator) => (
            Evidence::Inferred,
            "the rule that Microsoft's MMA-Sim reports, with no capture here; the bits of a NaN are a guess",
        ),
        (_, Basis::EarlierCores) => (
            Evidence::Inferred,
            "the chain of fma that Microsoft's MMA-Sim reports for CDNA1 to CDNA3; the bits of a NaN are a guess",
        ),
        (_, Basis::Sequence) => {
            (Evidence::Inferred, "what LLVM 22 emits, built from the models of its instructions")
        }
    }
}
