//! The targets. Products stand by the fullest target of their chip.

use super::Target;
use crate::models::{Family, Spec, names::Naming};

const fn target(
    name: &'static str,
    sm: u32,
    architecture: &'static str,
    products: &'static [&'static str],
    more_products: &'static str,
) -> Spec {
    let specific = matches!(name.as_bytes(), [.., b'a' | b'f']);
    let is_of_one_chip = matches!(name.as_bytes(), [.., b'a']);
    let family =
        Family::Nvidia(Target { sm, specific, is_of_one_chip, has_tensor_cores: sm >= 70 });
    Spec { name, architecture, products, more_products, family }
}

#[rustfmt::skip]
pub(in crate::models) const CHIPS: &[Spec] = &[
    target("sm_30", 30, "Kepler", &["K10", "GTX 680", "GTX 770"],
        "GTX-{645,650,660,670,690,760} GTX-{660,680,760,765,770,775,780,860,870,880}M GTX-{670,675,680}MX \
        GT-{630,640,720,730,740} GT-{640,645,650,730,740,745,750,755}M Tesla-K8 GRID-K{1,2} K{340,520} NVS-510 Quadro-410 \
        K{420,600,2000,2000D,4000,4200,5000} K{500,1000,1100,2000,2100,3000,3100,4000,4100,5000,5100}M"),
    target("sm_32", 32, "Kepler", &["Tegra K1", "Jetson TK1"], "GK20A"),
    target("sm_35", 35, "Kepler", &["K20", "K40", "GTX 780", "GTX Titan"],
        "K20{c,m,s,X,Xm} K40{c,d,m,s,st,t} K{5200,6000} K{510,610}M {GTX-,}Titan-{Black,Z} \
        GT-{630,635,640,710,720,730} GT-{720,730,735,740}M GeForce-{825,910,920}M"),
    target("sm_37", 37, "Kepler", &["K80"], ""),
    target("sm_50", 50, "Maxwell", &["M10", "GTX 750"],
        "GTX-745 GTX-{850,860,950,960}M GTX-{950,960}A GeForce-{830,840,845,930,940,945}M GeForce-940A {920,930,940}MX MX{110,130} \
        K{620,1200,2200} K{620,2200}M M{520,620,1200} M{500,600,1000,2000}M NVS-810"),
    target("sm_52", 52, "Maxwell", &["M40", "M60", "GTX 970", "GTX 980", "GTX Titan X"],
        "GTX-{950,960} GTX-{965,970,980}M Titan-X Tesla-M{4,6} M{2000,2200,4000,5000,5500,6000} M{3000,4000,5000}M"),
    target("sm_53", 53, "Maxwell", &["Tegra X1", "Jetson TX1", "Jetson Nano"], "GM20B"),
    target("sm_60", 60, "Pascal", &["P100", "GP100"], ""),
    target("sm_61", 61, "Pascal", &["P4", "P40", "GTX 1060", "GTX 1070", "GTX 1080", "Titan Xp"],
        "GT-{1010,1030} GTX-1050 MX{150,230,250,330,350} Titan-X P{6,10} P10{2,4,6}-100 P104-101 P106-090 \
        P{400,500,520,600,620,1000,2000,2200,3000,3200,4000,4200,5000,5200,6000}"),
    target("sm_62", 62, "Pascal", &["Tegra X2", "Jetson TX2"], "GP10B Jetson-TX2{i,-NX}"),
    target("sm_70", 70, "Volta", &["V100", "Titan V"], "V100{S,D,DX,X} GV100 PG50{0,3}-216"),
    target("sm_72", 72, "Volta", &["Xavier"], "Xavier-NX Tegra-Xavier GV11B"),
    target("sm_75", 75, "Turing", &["T4", "RTX 2060", "RTX 2070", "RTX 2080", "RTX 2080 Ti"],
        "T4G T10 Tesla-T40 Titan-RTX {Quadro-,}RTX-{3000,4000,5000,6000,8000} CMP-{40,50}HX"),
    target("sm_80", 80, "Ampere", &["A100", "A30", "A800"], "A100{D,X,DX} A30X AX800 PG506-{207,217,230,232} CMP-170HX"),
    target("sm_86", 86, "Ampere", &["A10", "A10G", "A40", "RTX A6000", "RTX 3050", "RTX 3060", "RTX 3070", "RTX 3080", "RTX 3090"],
        "A{2,16} A10M RTX-2050 MX570{,-A} {RTX-,}A{400,500,1000,2000,3000,4000,4000H,4500,5000,5500,6000} CMP-{70,90}HX"),
    target("sm_87", 87, "Ampere", &["Orin", "Jetson Orin"], "Orin-{NX,Nano} {Jetson,Orin}-Nano-Super Tegra-Orin GA10B"),
    target("sm_88", 88, "Ampere", &[], ""),
    target("sm_89", 89, "Ada", &["L4", "L40", "L40S", "RTX 6000 Ada", "RTX 4060", "RTX 4070", "RTX 4080", "RTX 4090"],
        "L{2,20} L40G RTX-{4050,4090-D,3050-A} RTX-{500,1000,2000,2000E,3000,3500,4000,4500,5000,5880,6000} Ada-Lovelace"),
    target("sm_90", 90, "Hopper", &[], ""),
    target("sm_90a", 90, "Hopper", &["H100", "H200", "H800", "H20", "GH200"], "H{100,800}{L,XM} H20{B,-3e}"),
    target("sm_100", 100, "Blackwell", &[], ""),
    target("sm_100f", 100, "Blackwell", &[], ""),
    target("sm_100a", 100, "Blackwell", &["B100", "B200", "GB200"], ""),
    target("sm_103", 103, "Blackwell", &[], ""),
    target("sm_103f", 103, "Blackwell", &[], ""),
    target("sm_103a", 103, "Blackwell", &["B300", "GB300"], ""),
    target("sm_110", 110, "Blackwell", &[], ""),
    target("sm_110f", 110, "Blackwell", &[], ""),
    target("sm_110a", 110, "Blackwell", &["Thor"], "Jetson-T{4000,5000}"),
    target("sm_120", 120, "Blackwell", &[], ""),
    target("sm_120f", 120, "Blackwell", &[], ""),
    target("sm_120a", 120, "Blackwell", &["RTX PRO 6000", "RTX 5060", "RTX 5070", "RTX 5080", "RTX 5090"],
        "RTX-{5050,5090-D,5090-D-v2,6000D} RTX-PRO-{500,1000,2000,3000,4000,4500,5000}"),
    target("sm_121", 121, "Blackwell", &[], ""),
    target("sm_121f", 121, "Blackwell", &[], ""),
    target("sm_121a", 121, "Blackwell", &["GB10", "DGX Spark"], ""),
];

/// The smaller Turing chips, TU116 and TU117. Compilers target them as `sm_75` too, so only a
/// product's name selects this.
pub(in crate::models) const WITHOUT_TENSOR_CORES: Spec = Spec {
    family: Family::Nvidia(Target {
        sm: 75,
        specific: false,
        is_of_one_chip: false,
        has_tensor_cores: false,
    }),
    ..target(
        "sm_75",
        75,
        "Turing",
        &["GTX 1650", "GTX 1660"],
        "GTX-1630 MX{450,550} T{400,400E,500,550,600,1000,1200,2000} CMP-30HX",
    )
};

pub(in crate::models) const NAMING: Naming = Naming {
    brands: "NVIDIA GeForce Tesla Quadro GRID Jetson AGX DRIVE HGX DGX",
    qualifiers: "Ti SUPER TiSUPER Boost OEM Laptop Mobile Embedded GPU Max-Q with-Max-Q-Design LHR Lite-Hash-Rate Rev-{A,#} \
        Generation SFF {Workstation,Server,Mac,SFF,Collectors}-Edition Developer-Kit nvgpu \
        #-{GB,G} GDDR#{,X} HBM#{,e} PCIe SXM{,#,-#-GB} DGXS FHHL NVL{,#} CNX LS AC Active PG#-# \
        MIG-{#c-,}#g-#gb{,+me} #-#-{C,Q} #-{A,B,C,Q} #-GB-{N,H}",
    also_older: "GT-{630,640,710,730} GT-720M",
};
