//! How well each matrix instruction is known. A test holds the measured ones to the captures.

use super::{Spelling, rows::Path};
use crate::{
    Evidence,
    Format::{E4M3, E5M2, F16, F64, Tf32},
    Rounding,
    dot::DotShape,
};

const SPARSE: &str = "the dense unit stands in. A capture would settle how many products a sparse step adds, \
    and how many bits it keeps; if it keeps as many, each term moves by less than the last of them";

pub(super) fn of(sm: u32, form: &Spelling, path: Path) -> (Evidence, &'static str) {
    let DotShape { length, a, b, sum, .. } = form.shape(path);
    let has_kind = form.words.iter().any(|word| word.starts_with("kind::"));
    let is_plain = form.has("mma") && !has_kind && a == b;
    let is_fp8 = matches!(a, E4M3 | E5M2) && length == 32;
    let is_published = is_plain
        && match (sm, a) {
            (70, _) => true,
            (80 | 86 | 89 | 100, Tf32) => length == 4,
            (89 | 100, _) if is_fp8 => true,
            (80 | 86 | 89, _) => a.bits() == 16 && length == 8,
            (100, _) => a.bits() == 16 && length == 16,
            _ => false,
        };
    let is_captured = match a {
        F64 => !form.has("m8n8k4") && length != 8 && form.rounding() == Rounding::NearestEven,
        _ => a == b || form.has("wgmma") && sum != F16,
    };
    match sm {
        _ if form.has("sp") => (Evidence::Bounded, SPARSE),
        _ if path == Path::Routine || path == Path::Widened && (length == 16 || has_kind) => {
            (Evidence::Inferred, "the instructions that ptxas 13.0 emits for it")
        }
        90 if is_captured => (Evidence::Sampled, "equals every tile captured from an H200"),
        _ if is_published => (
            Evidence::Sampled,
            "equals Khattak and Mikaitis's captures, which hold no overflow, NaN or zero result",
        ),
        _ if a == F64 => {
            (Evidence::Inferred, "carried over from the f64 forms that were captured on sm_90")
        }
        72 | 80..=110 if !form.has("tcgen05") => {
            (Evidence::Inferred, "carried over from the captured forms of this architecture")
        }
        _ => (
            Evidence::Inferred,
            "the parameters that Microsoft's MMA-Sim reports, with no capture here",
        ),
    }
}
