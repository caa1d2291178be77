//! What the chips have, and the models do not. A test holds the table to LLVM's assembler.

use crate::models::name_patterns::expand;

/// How their mnemonics begin, and the kinds of instruction that no chip's model has.
#[rustfmt::skip]
const NOWHERE: &[(&str, &str)] = &[
    ("v_interp_mov", "the copy of an attribute, which computes nothing"),
    ("v_mfma_scale v_mfma_f32_{16x16x128,32x32x64}", "CDNA4's MFMA in mixed formats of 8, 6 and 4 bits"),
    ("v_dual", "dual issue; name each half alone"),
    ("s_", "the scalar unit"),
    ("ds_ {global,flat,buffer}_atomic", "memory instructions"),
    ("image_ tbuffer_ buffer_{load,store}_{format,d16_format,d16_hi_format}", "the texture unit"),
];

/// The kind of instruction that this is, if no chip's model has that kind.
pub fn kind_of(text: &str) -> Option<&'static str> {
    let text = text.trim().to_ascii_lowercase();
    let begins = |starts| expand(starts).iter().any(|start| text.starts_with(start));
    NOWHERE.iter().find(|(starts, _)| begins(starts)).map(|(_, kind)| *kind)
}
