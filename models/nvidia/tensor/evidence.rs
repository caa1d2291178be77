//! How well each matrix instruction is known. A test holds the measured ones to the captures.

use crate::{
    Evidence,
    Format::{E4M3, E5M2, F16, F64, Tf32},
    dot::DotShape,
};

pub(super) fn of(sm: u32, name: &str, shape: &DotShape) -> (Evidence, &'static str) {
    let DotShape { length, a, b, sum, .. } = *shape;
    let is_plain = name.starts_with("mma") && !name.contains("kind::") && a == b;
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
        F64 => name.contains("m16n8") && length != 8,
        _ => a == b || name.starts_with("wgmma") && sum != F16,
    };
    match sm {
        90 if is_captured => (Evidence::Sampled, "equals every tile captured from an H200"),
        _ if is_published => (
            Evidence::Sampled,
            "equals Khattak and Mikaitis's captures, which hold no overflow, NaN or zero result",
        ),
        _ if a == F64 => {
            (Evidence::Inferred, "carried over from the f64 forms that were captured on sm_90")
        }
        72 | 80..=110 if !name.starts_with("tcgen05") => {
            (Evidence::Inferred, "carried over from the captured forms of this architecture")
        }
        _ => (
            Evidence::Inferred,
            "the parameters that Microsoft's MMA-Sim reports, with no capture here",
        ),
    }
}
