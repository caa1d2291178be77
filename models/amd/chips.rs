//! The generations, and what sets each apart.

use crate::{
    Format, Mode,
    models::{Family, Spec, names::Naming},
};

/// Targets whose vector ALUs have the same instructions share a generation, named after one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::models) enum Generation {
    Gfx600,
    Gfx700,
    Gfx803,
    Gfx900,
    Gfx904,
    Gfx906,
    Gfx908,
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx1010,
    Gfx1011,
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
    more_products: &'static str,
) -> Spec {
    Spec { name, architecture, products, more_products, family: Family::Amd(generation) }
}

/// Within an architecture, the best-known target comes first, and answers to its name.
#[rustfmt::skip]
pub(in crate::models) const CHIPS: &[Spec] = &[
    chip("gfx600", Gfx600, "GCN1, SI, Southern Islands", &["Tahiti", "HD 7970", "R9 280X"], "HD-{7900,7950,7990} R9-280 FirePro-W{8000,9000}"),
    chip("gfx601", Gfx600, "GCN1", &["Pitcairn", "Verde"], "Cape-Verde HD-{7750,7770,7850,7870} HD-{7970,8970}M R9-{270,270X,370} R7-370 FirePro-W{600,4100,5000,7000}"),
    chip("gfx602", Gfx600, "GCN1", &["Oland", "Hainan"], "R7-240 FirePro-W2100"),
    chip("gfx700", Gfx700, "GCN2, CI, Sea Islands", &["Kaveri"], ""),
    chip("gfx701", Gfx700, "GCN2", &["Hawaii"], "FirePro-{W8100,W9100,S9150,S9170}"),
    chip("gfx702", Gfx700, "GCN2", &["R9 290", "R9 390"], "R9-{290,390}X"),
    chip("gfx703", Gfx700, "GCN2", &["Kabini", "Mullins"], ""),
    chip("gfx704", Gfx700, "GCN2", &["Bonaire"], "HD-7790 R7-{260,260X,360} FirePro-W5100"),
    chip("gfx705", Gfx700, "GCN2", &[], ""),
    chip("gfx803", Gfx803, "GCN3, VI, Volcanic Islands", &["Fiji", "Polaris", "RX 480", "RX 580", "MI8"],
        "Polaris-{10,11,12} Ellesmere Baffin RX-{460,470,550,550X,560,560X,570,580-2048SP,590,590-GME,640} RX-Vega-M-{GH,GL} \
        Radeon-{540,540X,550,550X} Pro-580X R9-{Fury,Fury-X,Nano} MI6 WX-{2100,3100,3200,4100,5100,7100} FirePro-S9300-x2"),
    chip("gfx801", Gfx803, "GCN3", &["Carrizo"], ""),
    chip("gfx802", Gfx803, "GCN3", &["Tonga", "Iceland"], "R9-{285,380,380X}"),
    chip("gfx805", Gfx803, "GCN3", &["Tonga Pro"], "FirePro-{S7100X,S7150,W7100}"),
    chip("gfx810", Gfx803, "GCN3", &["Stoney"], ""),
    chip("gfx900", Gfx900, "GCN5, Vega", &["RX Vega 56", "RX Vega 64", "MI25"],
        "Vega-{48,56,64,Frontier-Edition} MI25x2 RX-Vega WX-{8200,9100} Pro-{SSG,V320,V340,V340L}"),
    chip("gfx902", Gfx900, "GCN5", &["Raven", "Picasso"], "Vega-{3,6,8,11} {RX-Vega,Vega-10}-Graphics RX-Vega-{10,11}"),
    chip("gfx904", Gfx904, "GCN5", &["Vega 12"], "Pro-Vega-{16,20}"),
    chip("gfx909", Gfx900, "GCN5", &["Raven 2"], "Vega-3"),
    chip("gfx90c", Gfx900, "GCN5", &["Renoir", "Cezanne"], "Vega-{6,7,8} RX-Vega-Graphics"),
    chip("gfx906", Gfx906, "Vega 20", &["Radeon VII", "MI50", "MI60"], "Pro-{VII,Vega-II}"),
    chip("gfx908", Gfx908, "CDNA1, CDNA", &["MI100"], "Arcturus"),
    chip("gfx90a", Gfx90a, "CDNA2", &["MI210", "MI250", "MI250X"], "MI200 Aldebaran"),
    chip("gfx942", Gfx942, "CDNA3", &["MI300", "MI300A", "MI300X", "MI325X"], "MI{308,308X,325}"),
    chip("gfx950", Gfx950, "CDNA4", &["MI350X", "MI355X"], "MI{350,355}"),
    chip("gfx1010", Gfx1010, "RDNA1, RDNA", &["RX 5700", "RX 5700 XT"], "Navi-10 RX-{5600,5600M,5700M} W5700{,X}"),
    chip("gfx1011", Gfx1011, "RDNA1", &["V520"], "Navi-12 V540 Pro-5600M"),
    chip("gfx1012", Gfx1011, "RDNA1", &["RX 5500"], "Navi-14 RX-{5300,5300M,5500M} W5500{,M} Pro-{5300,5500}M"),
    chip("gfx1013", Gfx1010, "RDNA1", &["BC-250"], ""),
    chip("gfx1030", Gfx1030, "RDNA2", &["RX 6800", "RX 6800 XT", "RX 6900 XT", "W6800"], "Navi-21 RX-{6900,6950} W{6800,6900}X V620"),
    chip("gfx1031", Gfx1030, "RDNA2", &["RX 6700", "RX 6750 XT"], "Navi-22 RX-{6700,6800,6850}M RX-6750-GRE{,-12GB}"),
    chip("gfx1032", Gfx1030, "RDNA2", &["RX 6600", "RX 6650 XT"], "Navi-23 RX-{6600,6650}M RX-{6600,6700,6800}S RX-6750-GRE{,-10GB} W6600{,M}"),
    chip("gfx1033", Gfx1030, "RDNA2", &["Steam Deck"], "Steam-Deck-OLED {Van-Gogh,VanGogh} Custom-GPU-{0405,0932}"),
    chip("gfx1034", Gfx1030, "RDNA2", &["RX 6400", "RX 6500 XT"], "Navi-24 RX-{6300,6500} RX-{6300,6450,6500,6550}M W{6300,6400} W{6300,6500}M"),
    chip("gfx1035", Gfx1030, "RDNA2", &["Radeon 680M"], "Rembrandt Radeon-660M"),
    chip("gfx1036", Gfx1030, "RDNA2", &["Radeon 610M"], "Raphael"),
    chip("gfx1100", Gfx1100, "RDNA3", &["RX 7900 XT", "RX 7900 XTX", "W7900"], "Navi-31 RX-7900{,M} W{7800,7900D}"),
    chip("gfx1101", Gfx1100, "RDNA3", &["RX 7700 XT", "RX 7800 XT"], "Navi-32 RX-{7700,7800,7800M} W7700 V710"),
    chip("gfx1102", Gfx1100, "RDNA3", &["RX 7600"], "Navi-33 RX-{7300,7400,7650,7600M,7600S,7700S} W{7400,7500,7600}"),
    chip("gfx1103", Gfx1100, "RDNA3", &["Radeon 780M"], "Phoenix Hawk-Point Radeon-{740,760}M"),
    chip("gfx1150", Gfx1150, "RDNA3.5", &["Strix Point", "Radeon 890M"], "Radeon-880M"),
    chip("gfx1151", Gfx1150, "RDNA3.5", &["Strix Halo", "Radeon 8060S"], "Radeon-{8040,8050}S"),
    chip("gfx1152", Gfx1150, "RDNA3.5", &["Krackan Point", "Radeon 860M"], "Radeon-840M"),
    chip("gfx1153", Gfx1150, "RDNA3.5", &[], ""),
    chip("gfx1201", Gfx1201, "RDNA4", &["RX 9070", "RX 9070 XT", "R9700"], "Navi-48 R9700S R9600D"),
    chip("gfx1200", Gfx1201, "RDNA4", &["RX 9060"], "Navi-44"),
];

pub(in crate::models) const NAMING: Naming = Naming {
    brands: "AMD ATI Radeon Instinct AI PRO",
    qualifiers: "XT XTX GRE LE LP 50th-Anniversary OEM #-GB Series Graphics Dual-Slot OAM HF VF MxGPU Accelerator",
    also_older: "",
};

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
