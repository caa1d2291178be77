//! What the chips have, and the models do not. A test holds the table to LLVM's assembler.

use super::split_mnemonic;
use crate::models::name_patterns::expand;

/// Targets, and instructions of theirs that are modelled only on other chips.
#[rustfmt::skip]
const ELSEWHERE: &[(&str, &str)] = &[
    ("gfx906", "v_dot2_f32_f16"),
    ("gfx908 gfx101{1,2} gfx103{0,1,2,3,4,5,6}", "v_dot2{,c}_f32_f16"),
    ("gfx908", "v_mfma_f32_{4x4x2,32x32x2,16x16x2,32x32x4,16x16x8}bf16"),
    ("gfx908 gfx942 gfx950", "v_mfma_f32_{4x4x4,32x32x4,16x16x4,32x32x8,16x16x16}f16"),
    ("gfx908 gfx942 gfx950", "v_mfma_f32_{4x4x1,32x32x1,16x16x1,32x32x2,16x16x4}f32"),
    ("gfx942 gfx950", "v_mfma_f32_{4x4x4,32x32x4,16x16x4,32x32x8,16x16x16}bf16_1k v_mfma_f32_32x32x4bf16"),
    ("gfx942 gfx950", "v_mfma_f64_{4x4x4,16x16x4}f64"),
    ("gfx950", "v_mfma_f32_{4x4x4_16b,32x32x4_2b,16x16x4_4b,32x32x8,16x16x16}_{f16,bf16}"),
    ("gfx950", "v_mfma_f32_{32x32x16,16x16x32}_{fp8,bf8}_{fp8,bf8}"),
    ("gfx950", "v_mfma_f32_{4x4x1_16b,32x32x1_2b,16x16x1_4b,32x32x2,16x16x4}_f32 v_mfma_f64_{4x4x4_4b,16x16x4}_f64"),
];

/// How their mnemonics begin, and the kinds of instruction that no chip's model has.
#[rustfmt::skip]
const NOWHERE: &[(&str, &str)] = &[
    ("v_cube", "the cube instructions"),
    ("v_interp", "interpolation"),
    ("v_smfmac v_swmmac", "sparse matrix instructions"),
    ("v_dot2_{f16,bf16} v_wmma_{f16,bf16}", "dot and matrix instructions with 16-bit results"),
    ("v_mfma_scale v_mfma_f32_{16x16x128,32x32x64} v_mfma_f32_{16x16x32,32x32x16}_{f16,bf16}", "the MFMA shapes that came with CDNA4"),
    ("v_dual", "dual issue; name each half alone"),
    ("s_", "the scalar unit"),
    ("ds_ {global,flat,buffer}_atomic", "memory instructions"),
];

/// Whether the target has this instruction, although its model does not.
pub fn is_on(target: &str, text: &str) -> bool {
    let text = text.trim().to_ascii_lowercase();
    let lists = |patterns, wanted: &str| expand(patterns).iter().any(|name| name == wanted);
    let (mnemonic, _) = split_mnemonic(&text);
    ELSEWHERE.iter().any(|(targets, names)| lists(targets, target) && lists(names, mnemonic))
}

/// The kind of instruction that this is, if no chip's model has that kind.
pub fn kind_of(text: &str) -> Option<&'static str> {
    let text = text.trim().to_ascii_lowercase();
    let begins = |starts| expand(starts).iter().any(|start| text.starts_with(start));
    NOWHERE.iter().find(|(starts, _)| begins(starts)).map(|(_, kind)| *kind)
}
