//! The targets. Products stand by the fullest target of their chip.

use super::Target;
use crate::models::{Family, Spec};

const fn target(
    name: &'static str,
    sm: u32,
    architecture: &'static str,
    products: &'static [&'static str],
) -> Spec {
    let specific = matches!(name.as_bytes(), [.., b'a' | b'f']);
    Spec { name, architecture, products, family: Family::Nvidia(Target { sm, specific }) }
}

#[rustfmt::skip]
pub(in crate::models) const CHIPS: &[Spec] = &[
    target("sm_60", 60, "Pascal", &["P100", "GP100"]),
    target("sm_70", 70, "Volta", &["V100", "Titan V"]),
    target("sm_75", 75, "Turing", &["T4", "RTX 2060", "RTX 2070", "RTX 2080", "RTX 2080 Ti", "GTX 1650", "GTX 1660"]),
    target("sm_80", 80, "Ampere", &["A100", "A30", "A800"]),
    target("sm_86", 86, "Ampere", &["A10", "A10G", "A40", "RTX A6000", "RTX 3050", "RTX 3060", "RTX 3070", "RTX 3080", "RTX 3090"]),
    target("sm_87", 87, "Ampere", &["Orin", "Jetson Orin"]),
    target("sm_89", 89, "Ada", &["L4", "L40", "L40S", "RTX 6000 Ada", "RTX 4060", "RTX 4070", "RTX 4080", "RTX 4090"]),
    target("sm_90", 90, "Hopper", &[]),
    target("sm_90a", 90, "Hopper", &["H100", "H200", "H800", "H20", "GH200"]),
    target("sm_100", 100, "Blackwell", &[]),
    target("sm_100f", 100, "Blackwell", &[]),
    target("sm_100a", 100, "Blackwell", &["B100", "B200", "GB200"]),
    target("sm_103", 103, "Blackwell", &[]),
    target("sm_103f", 103, "Blackwell", &[]),
    target("sm_103a", 103, "Blackwell", &["B300", "GB300"]),
    target("sm_120", 120, "Blackwell", &[]),
    target("sm_120f", 120, "Blackwell", &[]),
    target("sm_120a", 120, "Blackwell", &["RTX PRO 6000", "RTX 5060", "RTX 5070", "RTX 5080", "RTX 5090"]),
    target("sm_121", 121, "Blackwell", &[]),
    target("sm_121f", 121, "Blackwell", &[]),
    target("sm_121a", 121, "Blackwell", &["GB10", "DGX Spark"]),
];
