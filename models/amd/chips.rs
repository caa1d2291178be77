//! The generations, and what sets each apart.

use crate::{
    Format, Mode,
    models::{Family, Spec},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::models) enum Generation {
    Gfx600,
    Gfx700,
    Gfx803,
    Gfx900,
    Gfx906,
    Gfx908,
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx1010,
    Gfx1030,
    Gfx1100,
    Gfx1150,
    Gfx1201,
}

use Generation::*;

const fn chip(
    name: &'static str,
    generation: Generation,
    architecture: &'static str,
    products: &'static [&'static str],
) -> Spec {
    Spec { name, architecture, products, family: Family::Amd(generation) }
}

#[rustfmt::skip]
pub(in crate::models) const CHIPS: &[Spec] = &[
    chip("gfx600", Gfx600, "GCN1, SI, Southern Islands", &["Tahiti", "HD 7970", "R9 280X"]),
    chip("gfx700", Gfx700, "GCN2, CI, Sea Islands", &["Kaveri"]),
    chip("gfx803", Gfx803, "GCN3, VI, Volcanic Islands", &["Fiji", "Polaris", "RX 480", "RX 580", "MI8"]),
    chip("gfx900", Gfx900, "GCN5, Vega", &["RX Vega 56", "RX Vega 64", "MI25"]),
    chip("gfx906", Gfx906, "Vega 20", &["Radeon VII", "MI50", "MI60"]),
    chip("gfx908", Gfx908, "CDNA1, CDNA", &["MI100"]),
    chip("gfx90a", Gfx90a, "CDNA2", &["MI210", "MI250", "MI250X"]),
    chip("gfx942", Gfx942, "CDNA3", &["MI300", "MI300A", "MI300X", "MI325X"]),
    chip("gfx950", Gfx950, "CDNA4", &["MI350X", "MI355X"]),
    chip("gfx1010", Gfx1010, "RDNA1, RDNA", &["RX 5700", "RX 5700 XT"]),
    chip("gfx1030", Gfx1030, "RDNA2", &["RX 6800", "RX 6800 XT", "RX 6900 XT", "W6800"]),
    chip("gfx1100", Gfx1100, "RDNA3", &["RX 7900 XT", "RX 7900 XTX", "W7900"]),
    chip("gfx1150", Gfx1150, "RDNA3.5", &["Strix Point", "Radeon 890M"]),
    chip("gfx1201", Gfx1201, "RDNA4", &["RX 9070", "RX 9070 XT", "R9700"]),
];

impl Generation {
    pub fn is_rdna(self) -> bool {
        self >= Gfx1010
    }

    /// gfx12 always quiets NaNs, clamps NaN to +0, applies output multipliers, and records flags.
    pub(super) fn is_gfx12(self) -> bool {
        self >= Gfx1201
    }

    pub fn absent_mode_bits(self) -> u32 {
        match self {
            _ if self < Gfx900 => Mode::ADDED_BY_GFX9,
            _ if self.is_gfx12() => Mode::DROPPED_BY_GFX12,
            _ => 0,
        }
    }

    /// fract lacks its cap, frexp mistreats infinity and NaN, and div_scale's VCC is unusable.
    pub(super) fn has_first_generation_bugs(self) -> bool {
        self == Gfx600
    }

    /// Before that, f16 is only a storage format: it follows f32's rounding, and is never flushed.
    pub(super) fn has_f16_arithmetic(self) -> bool {
        self >= Gfx803
    }

    pub(super) fn min_max_flush(self) -> bool {
        self >= Gfx900
    }

    /// Whether sin and cos take any number of turns.
    pub(super) fn reduces_any_angle(self) -> bool {
        self >= Gfx900
    }

    /// The formats that it calls fp8 and bf8.
    pub(super) fn eight_bit_formats(self) -> [Format; 2] {
        if self == Gfx942 {
            [Format::E4M3Fnuz, Format::E5M2Fnuz]
        } else {
            [Format::E4M3, Format::E5M2]
        }
    }
}
