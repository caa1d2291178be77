//! Which instructions exist, on which chips. A test holds this table to LLVM's assembler, whose
//! aliases it includes.

use std::ops::RangeInclusive;

use super::{
    Generation::{self, *},
    Valu,
    arithmetic::*,
    compare::*,
    convert::*,
    cube::cube,
    division::*,
    evidence::Basis::{self, *},
    exponent::*,
    interpolation::interpolate,
    matrix::*,
    microscaling::*,
    modifiers::Takes,
    sequences::*,
    transcendental::transcendental,
};

type Chips = &'static [RangeInclusive<Generation>];

pub(super) struct Row {
    pub chips: Chips,
    pub names: &'static str,
    pub takes: Takes,
    pub build: fn(&mut Valu),
    pub basis: Basis,
}

const fn row(chips: Chips, names: &'static str, takes: Takes, build: fn(&mut Valu)) -> Row {
    Row { chips, names, takes, build, basis: Manual }
}

impl Row {
    const fn on(self, basis: Basis) -> Self {
        Self { basis, ..self }
    }
}

const ALL: Chips = &[Gfx600..=Gfx1201];
const GFX6_7: Chips = &[Gfx600..=Gfx700];
const FROM_GFX7: Chips = &[Gfx700..=Gfx1201];
const FROM_GFX8: Chips = &[Gfx803..=Gfx1201];
const FROM_GFX9: Chips = &[Gfx900..=Gfx1201];
const FROM_GFX906: Chips = &[Gfx906..=Gfx1201];
const GFX8_9: Chips = &[Gfx803..=Gfx950];
const GFX9: Chips = &[Gfx900..=Gfx950];
const FROM_CDNA2: Chips = &[Gfx90a..=Gfx950];
const GFX908: Chips = &[Gfx908..=Gfx908];
const GFX90A: Chips = &[Gfx90a..=Gfx90a];
const CDNA1_2: Chips = &[Gfx908..=Gfx90a];
const CDNA3_4: Chips = &[Gfx942..=Gfx950];
const GFX942: Chips = &[Gfx942..=Gfx942];
const GFX950: Chips = &[Gfx950..=Gfx950];
const RDNA: Chips = &[Gfx1010..=Gfx1201];
const GFX11: Chips = &[Gfx1100..=Gfx1150];
const FROM_GFX11: Chips = &[Gfx1100..=Gfx1201];
const GFX12: Chips = &[Gfx1201..=Gfx1201];
const WITH_MAD: Chips = &[Gfx600..=Gfx90a, Gfx1010..=Gfx1011];
const WITH_FP8: Chips = &[Gfx942..=Gfx950, Gfx1201..=Gfx1201];

const NONE: Takes = "";
const SIGNS: Takes = "abs neg";
const FLOAT: Takes = "abs neg clamp omod";
const OUTPUT: Takes = "clamp omod";
const CLAMPED: Takes = "abs neg clamp8";
const INTEGER: Takes = "abs neg clamp8 omod";
const PACKED: Takes = "neg neg_lo neg_hi op_sel op_sel_hi clamp";
const MIX: Takes = "abs neg op_sel op_sel_hi clamp";

const F64_BOUND: Basis =
    Bounded("a correctly rounded stand-in; the manual allows an error of 2^29 ulp");
const LEGACY_BOUND: Basis =
    Bounded("the newer instruction stands in; both are documented to 1 ulp");
const DOT_BOUND: Basis = Bounded(
    "the manual's two multiply-adds stand in; how this chip aligns the terms is unknown, and on RDNA3 that costs up to 2^-22 of the largest",
);
const CDNA4_BOUND: Basis = Bounded(
    "CDNA3's adder stands in, where a term loses up to 2^-24 of the largest; how this chip aligns the terms is unknown, and AMD promises no bound",
);
const SPARSE_BOUND: Basis = Bounded(
    "CDNA3's adder for dense matrices stands in, where a term loses up to 2^-24 of the largest; how many products a step takes here, and in what order, is unknown",
);
const INTERPOLATION_BOUND: Basis = Bounded(
    "an fma stands in; the manual leaves open whether the product is rounded first, which costs up to half an ulp of it, and whether subnormals are kept",
);
const RANDOM_BOUND: Basis =
    Bounded("it is one of the two neighbours, but which random bits choose is a guess");

/// What CDNA3 and CDNA4 both have.
const NARROW_MFMA: &str = "v_mfma_f32_{4x4x4_16b,32x32x4_2b,16x16x4_4b,32x32x8,16x16x16}_{f16,bf16} \
    v_mfma_f32_{32x32x16,16x16x32}_{fp8,bf8}_{fp8,bf8}";
const WIDE_MFMA: &str = "v_mfma_f32_{4x4x1_16b,32x32x1_2b,16x16x1_4b,32x32x2,16x16x4}_f32 \
    v_mfma_f64_{4x4x4_4b,16x16x4}_f64";

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    row(ALL, "v_{add,sub,subrev}_f32 v_add_f64", FLOAT, sum),
    row(FROM_GFX8, "v_{add,sub,subrev}_f16", FLOAT, sum),
    row(ALL, "v_mul_{f32,f64,legacy_f32}", FLOAT, product),
    row(FROM_GFX8, "v_mul_f16", FLOAT, product),
    row(FROM_GFX11, "v_mul_dx9_zero_f32", FLOAT, product),
    row(&[Gfx600..=Gfx700, Gfx1010..=Gfx1201], "v_mullit_f32", FLOAT, mullit),
    row(ALL, "v_fma_{f32,f64}", FLOAT, fused),
    row(FROM_GFX8, "v_fma_f16", FLOAT, fused),
    row(GFX9, "v_fma_legacy_f16", FLOAT, fused),
    row(FROM_GFX906, "v_fmac_f32", FLOAT, fused),
    row(FROM_CDNA2, "v_fmac_f64", FLOAT, fused),
    row(RDNA, "v_fmac_f16", FLOAT, fused),
    row(&[Gfx942..=Gfx1201], "v_fma{ak,mk}_f32", NONE, fused),
    row(RDNA, "v_fma{ak,mk}_f16", NONE, fused),
    row(&[Gfx1030..=Gfx1201], "v_fma_legacy_f32", FLOAT, fused),
    row(&[Gfx1030..=Gfx1150], "v_fmac_legacy_f32", FLOAT, fused),
    row(FROM_GFX11, "v_fma_dx9_zero_f32", FLOAT, fused),
    row(GFX11, "v_fmac_dx9_zero_f32", FLOAT, fused),
    row(WITH_MAD, "v_{mad,mac,mad_legacy}_f32", FLOAT, unfused),
    row(WITH_MAD, "v_mad{ak,mk}_f32", NONE, unfused),
    row(&[Gfx600..=Gfx700, Gfx1010..=Gfx1011], "v_mac_legacy_f32", FLOAT, unfused),
    row(GFX8_9, "v_{mad,mac}_f16", FLOAT, unfused),
    row(GFX8_9, "v_mad{ak,mk}_f16", NONE, unfused),
    row(GFX9, "v_mad_legacy_f16", FLOAT, unfused),
    row(&[Gfx900..=Gfx900], "v_mad_mix{_f32,lo_f16,hi_f16}", MIX, mix),
    row(&[Gfx904..=Gfx1201], "v_fma_mix{_f32,lo_f16,hi_f16}", MIX, mix),

    row(FROM_GFX9, "v_pk_add_f16", PACKED, sum),
    row(FROM_GFX9, "v_pk_mul_f16", PACKED, product),
    row(FROM_GFX9, "v_pk_fma_f16", PACKED, fused),
    row(&[Gfx908..=Gfx1201], "v_pk_fmac_f16", NONE, fused),
    row(FROM_CDNA2, "v_pk_add_f32", PACKED, sum),
    row(FROM_CDNA2, "v_pk_mul_f32", PACKED, product),
    row(FROM_CDNA2, "v_pk_fma_f32", PACKED, fused),
    row(FROM_GFX9, "v_pk_{min,max}_f16", PACKED, min_max),
    row(GFX12, "v_pk_{min,max}{_num,imum}_f16", PACKED, min_max),
    row(GFX950, "v_pk_{min,max}imum3_f16", PACKED, min_max_of_three),

    row(ALL, "v_{min,max}_{f32,f64}", FLOAT, min_max),
    row(FROM_GFX8, "v_{min,max}_f16", FLOAT, min_max),
    row(GFX12, "v_{min,max}{_num,imum}_{f16,f32,f64}", FLOAT, min_max),
    row(GFX6_7, "v_{min,max}_legacy_f32", FLOAT, min_max_legacy),
    row(ALL, "v_{min,max}3_f32", FLOAT, min_max_of_three),
    row(FROM_GFX9, "v_{min,max}3_f16", FLOAT, min_max_of_three),
    row(FROM_GFX11, "v_{minmax,maxmin}_{f16,f32}", FLOAT, min_max_of_three),
    row(GFX12, "v_{min3,max3,minmax,maxmin}_num_{f16,f32} v_{min,max}imum3_f16", FLOAT, min_max_of_three),
    row(GFX12, "v_{minimummaximum,maximumminimum}_{f16,f32}", FLOAT, min_max_of_three),
    row(&[Gfx950..=Gfx950, Gfx1201..=Gfx1201], "v_{min,max}imum3_f32", FLOAT, min_max_of_three),
    row(ALL, "v_med3_f32", FLOAT, median).on(Siblings),
    row(FROM_GFX9, "v_med3_f16", FLOAT, median).on(Siblings),
    row(GFX12, "v_med3_num_{f16,f32}", FLOAT, median).on(Siblings),

    row(ALL, "v_cmp{,x}_{lt,eq,le,gt,lg,ge,o,u,nge,nlg,ngt,nle,neq,nlt}_{f32,f64}", CLAMPED, compare),
    row(FROM_GFX8, "v_cmp{,x}_{lt,eq,le,gt,lg,ge,o,u,nge,nlg,ngt,nle,neq,nlt}_f16", CLAMPED, compare),
    row(GFX6_7, "v_cmps{,x}_{f,lt,eq,le,gt,lg,ge,o,u,nge,nlg,ngt,nle,neq,nlt,tru}_{f32,f64}", SIGNS, compare),
    row(&[Gfx600..=Gfx1150], "v_cmp{,x}_{f,tru}_{f32,f64}", CLAMPED, compare),
    row(&[Gfx803..=Gfx1150], "v_cmp{,x}_{f,tru}_f16", CLAMPED, compare),
    row(GFX11, "v_cmp{,x}_t_{f16,f32,f64}", CLAMPED, compare),
    row(ALL, "v_cmp{,x}_class_{f32,f64}", SIGNS, class),
    row(FROM_GFX8, "v_cmp{,x}_class_f16", SIGNS, class),

    row(ALL, "v_{trunc,floor,ceil,rndne}_f32", FLOAT, integral),
    row(FROM_GFX7, "v_{trunc,floor,ceil,rndne}_f64", FLOAT, integral),
    row(FROM_GFX8, "v_{trunc,floor,ceil,rndne}_f16", FLOAT, integral),
    row(ALL, "v_fract_{f32,f64}", FLOAT, fract).on(Siblings),
    row(FROM_GFX8, "v_fract_f16", FLOAT, fract).on(Siblings),
    row(ALL, "v_ldexp_{f32,f64}", FLOAT, ldexp),
    row(FROM_GFX8, "v_ldexp_f16", FLOAT, ldexp),
    row(ALL, "v_frexp_mant_{f32,f64}", FLOAT, frexp_mant),
    row(FROM_GFX8, "v_frexp_mant_f16", FLOAT, frexp_mant),
    row(ALL, "v_frexp_exp_i32_{f32,f64}", CLAMPED, frexp_exp),
    row(FROM_GFX8, "v_frexp_exp_i16_f16", CLAMPED, frexp_exp),
    row(ALL, "v_trig_preop_f64", FLOAT, trig_preop).on(Siblings),
    row(ALL, "v_div_scale_{f32,f64}", "neg clamp omod", div_scale).on(Siblings),
    row(ALL, "v_div_fmas_{f32,f64}", FLOAT, div_fmas).on(Siblings),
    row(ALL, "v_div_fixup_{f32,f64}", FLOAT, div_fixup).on(Siblings),
    row(FROM_GFX8, "v_div_fixup_f16", FLOAT, div_fixup).on(Siblings),
    row(GFX9, "v_div_fixup_legacy_f16", FLOAT, div_fixup).on(Siblings),

    row(ALL, "v_cube{id,sc,tc,ma}_f32", FLOAT, cube).on(Siblings),
    row(&[Gfx600..=Gfx908, Gfx1010..=Gfx1030], "v_interp_{p1,p2}_f32", NONE, interpolate).on(INTERPOLATION_BOUND),
    row(&[Gfx803..=Gfx908, Gfx1010..=Gfx1030], "v_interp_{p1ll,p1lv,p2}_f16", NONE, interpolate).on(INTERPOLATION_BOUND),
    row(&[Gfx900..=Gfx908], "v_interp_p2_legacy_f16", NONE, interpolate).on(INTERPOLATION_BOUND),
    row(FROM_GFX11, "v_interp_{p10,p2}{,_f16,_rtz_f16}_f32", "neg clamp", interpolate),

    row(ALL, "v_{rcp,rcp_iflag,rsq,sqrt,exp,log,sin,cos}_f32", FLOAT, transcendental).on(Siblings),
    row(FROM_GFX8, "v_{rcp,rsq,sqrt,exp,log,sin,cos}_f16", FLOAT, transcendental).on(Siblings),
    row(GFX12, "v_s_{rcp,rsq,sqrt,exp,log}_{f16,f32}", FLOAT, transcendental).on(Siblings),
    row(GFX6_7, "v_{rcp,rsq}_{clamp,legacy}_f32 v_log_clamp_f32", FLOAT, transcendental).on(Siblings),
    row(&[Gfx700..=Gfx950], "v_{exp,log}_legacy_f32", FLOAT, transcendental).on(LEGACY_BOUND),
    row(ALL, "v_{rcp,rsq,sqrt}_f64", FLOAT, transcendental).on(F64_BOUND),
    row(GFX6_7, "v_{rcp,rsq}_clamp_f64", FLOAT, transcendental).on(F64_BOUND),

    row(ALL, "v_cvt_{f16_f32,f32_f16,f32_f64,f64_f32}", FLOAT, between_formats),
    row(GFX950, "v_cvt_f32_bf16", SIGNS, between_formats),
    row(ALL, "v_cvt_pkrtz_f16_f32", FLOAT, to_pair),
    row(FROM_GFX11, "v_cvt_pk_rtz_f16_f32", FLOAT, to_pair),
    row(GFX950, "v_cvt_pk_{f16,bf16}_f32", FLOAT, to_pair),
    row(FROM_GFX9, "v_pack_b32_f16", CLAMPED, pack).on(Siblings),
    row(ALL, "v_cvt_{f32,f64}_{i32,u32}", OUTPUT, from_integer),
    row(FROM_GFX8, "v_cvt_f16_{i16,u16}", OUTPUT, from_integer),
    row(ALL, "v_cvt_f32_ubyte{0,1,2,3} v_cvt_off_f32_i4", OUTPUT, from_field),
    row(ALL, "v_cvt_{i32,u32}_{f32,f64}", INTEGER, to_integer),
    row(FROM_GFX8, "v_cvt_{i16,u16}_f16", INTEGER, to_integer),
    row(FROM_GFX11, "v_cvt_pk_{i16,u16}_f32", CLAMPED, to_integer),
    row(ALL, "v_cvt_{flr,rpi}_i32_f32", CLAMPED, to_integer_downward).on(Siblings),
    row(FROM_GFX11, "v_cvt_{floor,nearest}_i32_f32", CLAMPED, to_integer_downward).on(Siblings),
    row(ALL, "v_cvt_pknorm_{i16,u16}_f32", CLAMPED, to_normalised),
    row(FROM_GFX9, "v_cvt_{norm,pknorm}_{i16,u16}_f16", CLAMPED, to_normalised),
    row(FROM_GFX11, "v_cvt_pk_norm_{i16,u16}_{f16,f32}", CLAMPED, to_normalised),
    row(ALL, "v_cvt_pk_u8_f32", CLAMPED, to_byte),
    row(&[Gfx600..=Gfx950], "v_cvt_pkaccum_u8_f32", CLAMPED, to_byte),

    row(WITH_FP8, "v_cvt{,_pk}_f32_{fp8,bf8}", NONE, narrow_or_widen).on(Siblings),
    row(WITH_FP8, "v_cvt_{pk,sr}_{fp8,bf8}_f32", SIGNS, narrow_or_widen).on(Siblings),
    row(GFX950, "v_cvt_sr_{f16,bf16}_f32", SIGNS, narrow_or_widen).on(RANDOM_BOUND),
    row(GFX950, "v_cvt_scalef32_{f16,f32}_{fp8,bf8} v_cvt_scalef32_pk_{f16,bf16,f32}_{fp8,bf8,fp4}", NONE, narrow_or_widen).on(Deduced),
    row(GFX950, "v_cvt_scalef32_pk_{fp8,bf8,fp4}_f32", SIGNS, narrow_or_widen).on(Deduced),
    row(GFX950, "v_cvt_scalef32_pk_{fp8,bf8,fp4}_{f16,bf16}", NONE, narrow_or_widen).on(Deduced),
    row(GFX950, "v_cvt_scalef32_pk32_{f16,bf16,f32}_{fp6,bf6}", NONE, narrow_or_widen).on(Deduced),
    row(GFX950, "v_cvt_scalef32_pk32_{fp6,bf6}_{f16,bf16} v_cvt_scalef32_2xpk16_{fp6,bf6}_f32", NONE, narrow_or_widen).on(Deduced),
    row(GFX950, "v_cvt_scalef32_sr_{fp8,bf8,pk_fp4,pk32_fp6,pk32_bf6}_{f16,bf16,f32}", NONE, narrow_or_widen).on(RANDOM_BOUND),
    row(GFX950, "v_prng_b32", NONE, prng),

    // For given formats, the last that is listed is the widest.
    row(&[Gfx906..=Gfx950, Gfx1011..=Gfx1030], "v_dot2_f32_f16", NONE, unaligned).on(DOT_BOUND),
    row(&[Gfx908..=Gfx950, Gfx1011..=Gfx1030], "v_dot2c_f32_f16", NONE, unaligned).on(DOT_BOUND),
    row(GFX950, "v_dot2{,c}_f32_bf16", NONE, unaligned).on(DOT_BOUND),
    row(GFX11, "v_dot2{acc,c}_f32_f16", NONE, aligned).on(Matrix),
    row(FROM_GFX11, "v_dot2_{f16_f16,bf16_bf16} v_wmma_{f16_16x16x16_f16,bf16_16x16x16_bf16}{.wave64,.wave32,}", NONE, aligned).on(Matrix),
    row(FROM_GFX11, "v_dot2_f32_{f16,bf16} v_wmma_f32_16x16x16_{f16,bf16}{.wave64,.wave32,}", NONE, aligned).on(Matrix),
    row(GFX12, "v_dot4_f32_{fp8,bf8}_{fp8,bf8} v_wmma_f32_16x16x16_{fp8,bf8}_{fp8,bf8}{.wave64,.wave32,}", NONE, aligned).on(Matrix),
    row(GFX12, "v_swmmac_{f16_16x16x32_f16,bf16_16x16x32_bf16}{.wave64,.wave32,}", NONE, aligned).on(Matrix),
    row(GFX12, "v_swmmac_f32_16x16x32_{f16,bf16,fp8_fp8,fp8_bf8,bf8_fp8,bf8_bf8}{.wave64,.wave32,}", NONE, aligned).on(Matrix),
    row(GFX908, "v_mfma_f32_{4x4x2,32x32x2,16x16x2,32x32x4,16x16x8}bf16 v_mfma_f32_{4x4x4,32x32x4,16x16x4,32x32x8,16x16x16}f16", NONE, exact).on(Simulator),
    row(GFX90A, "v_mfma_f32_{4x4x2,32x32x2,16x16x2,32x32x4,16x16x8}bf16", NONE, pairwise).on(Simulator),
    row(GFX90A, "v_mfma_f32_{4x4x4,32x32x4,16x16x4,32x32x8,16x16x16}{f16,bf16_1k}", NONE, pairwise).on(Simulator),
    row(CDNA1_2, "v_mfma_f32_{4x4x1,32x32x1,16x16x1,32x32x2,16x16x4}f32", NONE, chained).on(Simulator),
    row(GFX90A, "v_mfma_f64_{4x4x4,16x16x4}f64", NONE, chained).on(Simulator),
    row(GFX942, "v_mfma_f32_{32x32x4,16x16x8}_xf32", NONE, aligned).on(Matrix),
    row(GFX942, NARROW_MFMA, NONE, aligned).on(Matrix),
    row(GFX950, NARROW_MFMA, NONE, aligned).on(CDNA4_BOUND),
    row(GFX950, "v_mfma_f32_{32x32x16,16x16x32}_{f16,bf16}", NONE, aligned).on(CDNA4_BOUND),
    row(GFX942, WIDE_MFMA, NONE, chained).on(Simulator),
    row(GFX950, WIDE_MFMA, NONE, chained).on(EarlierCores),
    row(CDNA3_4, "v_smfmac_f32_{32x32x16,16x16x32}_{f16,bf16} v_smfmac_f32_{32x32x32,16x16x64}_{fp8,bf8}_{fp8,bf8}", NONE, aligned).on(SPARSE_BOUND),
    row(GFX950, "v_smfmac_f32_{32x32x32,16x16x64}_{f16,bf16} v_smfmac_f32_{32x32x64,16x16x128}_{fp8,bf8}_{fp8,bf8}", NONE, aligned).on(SPARSE_BOUND),

    row(ALL, "seq_fract_{f32,f64}", NONE, safe_fract).on(Sequence),
    row(ALL, "seq_floor_f64", NONE, floor).on(Sequence),
    row(ALL, "seq_div_{f32,f64}", NONE, divide).on(Sequence),
    row(FROM_GFX8, "seq_div_f16", NONE, divide).on(Sequence),
    row(ALL, "seq_div_fast_f32", NONE, fast_divide).on(Sequence),
    row(ALL, "seq_{recip_f32,pk_recip_f32,recip_f64}", NONE, fast_reciprocal).on(Sequence),
    row(FROM_GFX8, "seq_recip_f16", NONE, fast_reciprocal).on(Sequence),
];
