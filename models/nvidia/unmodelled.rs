//! What PTX has and no chip's model does, and why. A test asks ptxas whether anything else is lacking.

use crate::models::name_patterns::expand;

/// Words that all stand in an instruction's name, and the reason for such a one.
#[rustfmt::skip]
const REASONS: &[(&str, &str)] = &[
    ("atom", "it leaves in memory what `red` does, so name that; kernels run both"),
    ("red.{add,v4,v8}.{v2,v4,v8}", "it does the same to each element of its vector, so name the shortest form; kernels run all"),
    ("redux", "it folds a whole warp by `min` or `max`; kernels run it"),
    ("fma.oob.{rz,rm,rp}", "the PTX manual has only `.rn`: ptxas takes other roundings, and then drops them or emits f16 code"),
    ("mma.m16n8k16.kind::f8f6f4", "the PTX manual has no such shape of this kind; name it without the kind"),
    ("mma.m8n8k4.{bf16,tf32}", "the PTX manual has no such form, though ptxas takes it"),
    ("mma.m8n8k4.f32.f16", "an instruction's model has c in the format of its result; name the form in which both are f32"),
    ("wmma", "ptxas makes it of `mma.sync`, so name that of the same formats; kernels run it"),
];

/// Why no chip's model has this instruction, if it is of such a kind.
pub fn reason(text: &str) -> Option<&'static str> {
    let text = text.trim().to_ascii_lowercase();
    let has_all = |words: &String| words.split('.').all(|word| text.split('.').any(|w| w == word));
    REASONS.iter().find(|(words, _)| expand(words).iter().any(has_all)).map(|(_, why)| *why)
}
