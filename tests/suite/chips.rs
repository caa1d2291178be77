//! Chips, as people and their tools name them.

use std::collections::BTreeSet;

use gpufloat::{Chip, Evidence, Format, Matmul, chip, gpu::Card};
use pci_ids::FromId;

use crate::{
    command::{json, refuses},
    common::{resolve, tool},
};

#[test]
fn chips_answer_to_what_people_and_tools_print() {
    let names = [
        ("sm_30", "GRID K520; GeForce GT 750M; GeForce GTX 780M; Quadro K2000; compute_30"),
        ("sm_32", "GK20A; Jetson TK1"),
        ("sm_35", "Tesla K40m; Tesla K20Xm; GeForce GTX 780 Ti; GeForce GTX TITAN Black"),
        ("sm_37", "Tesla K80"),
        ("sm_50", "GeForce GTX 750 Ti; GeForce GTX 960M; GeForce 940MX; Quadro K2200"),
        ("sm_52", "GeForce GTX TITAN X; Tesla M40 24GB; NVIDIA GeForce GTX 980 Ti"),
        ("sm_53", "NVIDIA Tegra X1; Jetson Nano; NVIDIA Jetson Nano 2GB Developer Kit"),
        ("sm_60", "Tesla P100-PCIE-16GB; Quadro GP100; Pascal"),
        ("sm_61", "NVIDIA GeForce GTX 1080 Ti; TITAN X (Pascal); NVIDIA TITAN Xp; gtx1060 6gb"),
        ("sm_62", "NVIDIA Tegra X2"),
        ("sm_70", "Tesla V100-SXM2-32GB; Tesla V100S-PCIE-32GB; GRID V100DX-16Q; NVIDIA TITAN V"),
        ("sm_87", "Jetson Nano Super; Jetson Orin Nano Super; NVIDIA Tegra Orin (nvgpu)"),
        ("sm_80", "NVIDIA A100-SXM4-40GB MIG 1g.5gb+me; GRID A100D-2-20C"),
        ("gfx90a", "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+"),
        ("sm_72", "Xavier; Jetson AGX Xavier; Jetson Xavier NX"),
        ("sm_75", "Tesla T4; Quadro RTX 6000; GeForce RTX 2070 Super with Max-Q Design; 7.5"),
        ("sm_80", "compute_80; Ampere; NVIDIA A100-SXM4-80GB; NVIDIA A100 80GB PCIe MIG 1g.10gb"),
        ("sm_86", "NVIDIA GeForce RTX 3050 Ti Laptop GPU; NVIDIA RTX A4000; NVIDIA A10-4Q"),
        ("sm_86", "8.6+PTX; NVIDIA A2; NVIDIA GeForce RTX 2050; RTX 3080 12 GB"),
        ("sm_87", "Orin (nvgpu); Jetson Orin Nano; NVIDIA Jetson AGX Orin 64GB"),
        ("sm_89", "NVIDIA GeForce RTX 4090; rtx4090; RTX4070TiSUPER; NVIDIA GeForce RTX 4090 D"),
        ("sm_89", "NVIDIA RTX 4000 SFF Ada Generation; NVIDIA GeForce RTX 3050 A Laptop GPU"),
        ("sm_89", "GPU 0: NVIDIA L4 (UUID: GPU-4b8f3a2e-0000-1111-2222-333344445555)"),
        ("sm_90", "SM_90; compute_90; 9.0"),
        ("sm_90a", "h100; hopper; NVIDIA H100 80GB HBM3; NVIDIA H100 NVL; NVIDIA GH200 480GB"),
        ("sm_90a", "compute_90a; 9.0a; NVIDIA H20-3e; NVIDIA GH200 144G HBM3e"),
        ("sm_103a", "NVIDIA B300 SXM6 AC"),
        ("sm_110a", "NVIDIA Thor; Jetson AGX Thor; sm_101a"),
        ("sm_120a", "RTX 5090; NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition"),
        ("sm_121a", "NVIDIA GB10"),
        ("gfx600", "SI; AMD Radeon HD 7900 Series"),
        ("gfx803", "GCN3; polaris10; Radeon RX 580 Series"),
        ("gfx906", "AMD Radeon VII; AMD Instinct MI60 / MI50"),
        ("gfx90a", "AMD Instinct MI250X/MI250; amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"),
        ("gfx942", "MI300X; gfx942:sramecc+:xnack-; AMD Instinct MI300X VF"),
        ("gfx1030", "AMD Radeon RX 6800/6800 XT / 6900 XT"),
        ("gfx1031", "AMD Radeon RX 6800M; AMD Radeon RX 6750 GRE 12GB"),
        ("gfx1032", "AMD Radeon RX 6800S; AMD Radeon RX 6750 GRE 10GB"),
        ("gfx1033", "Steam Deck; AMD Custom GPU 0405 (RADV VANGOGH)"),
        ("gfx1100", "AMD Radeon RX 7900 XTX; AMD Radeon\u{2122} PRO W7900 Dual Slot"),
        ("gfx1103", "AMD Radeon(TM) 780M Graphics"),
        ("gfx1150", "RDNA 3.5"),
        ("gfx1151", "Radeon 8060S Graphics; Strix Halo"),
        ("gfx1200", "AMD Radeon RX 9060 XT"),
        ("gfx1201", "RDNA4; AMD Radeon AI PRO R9700"),
    ];
    for (target, names) in names {
        for name in names.split("; ") {
            assert_eq!(chip(name).map(Chip::name), Ok(target), "{name}");
        }
    }
    for known in Chip::all() {
        assert_eq!(chip(known.name()), Ok(known));
        assert!(known.products().iter().all(|product| chip(product) == Ok(known)), "{known}");
    }
    assert_eq!(json("eval add.f32 1 2 --chip 'Tesla T4,compute_80'")[1]["chip"], "sm_80");
}

#[test]
fn a_name_that_is_unknown_or_ambiguous_is_never_guessed() {
    let message = |name: &str| chip(name).unwrap_err().to_string();
    let unknown = "RTX 6090; RTX 4095; GTX 580; RX 9090; H300; MI400; AMD A10; Radeon T4; Apple M4; \
        AMD Radeon Graphics; NVIDIA; RTX 4090 Ampere; RX 6800/9999; RTX 3060 A; gfx942:fast+; ";
    for name in unknown.split("; ") {
        let message = message(name);
        assert!(message.starts_with("unknown chip") && !message.contains("nearest"), "{message}");
    }
    for name in ["sm_20", "compute_130", "gfx1250", "gfx11-generic", "13.0"] {
        assert!(message(name).contains("is not modelled"), "{name}");
    }
    for (name, chips) in [
        ("RTX 4000", "(sm_75, sm_89)"),
        ("AMD Radeon RX Vega Graphics", "(gfx902, gfx90c)"),
        ("TITAN X", "(sm_52, sm_61)"),
        ("GeForce GT 730", "(sm_30, sm_35, an older one)"),
        ("RX 6750 GRE", "(gfx1031, gfx1032)"),
        ("RX 7900 XT/7600", "(gfx1100, gfx1102)"),
    ] {
        assert!(message(name).contains(chips), "{}", message(name));
    }
    assert!(message("Hoper").contains("`Hopper`") && message("MI3000X").contains("`MI300X`"));
    assert!(message(&"RTX ".repeat(100)).contains("longer than 256 bytes"));
}

/// The names that are taken for another chip than their die's, how many are known, and the rest.
fn judge(products: BTreeSet<(String, &str)>) -> (Vec<String>, usize, Vec<String>) {
    let (mut wrong, mut right, mut refused) = (Vec::new(), 0, Vec::new());
    for (name, target) in products {
        match chip(&name) {
            Ok(found) if target.split(' ').any(|target| target == found.name()) => right += 1,
            Ok(found) => wrong.push(format!("{name} is {target}, not {found}")),
            Err(_) => refused.push(name),
        }
    }
    (wrong, right, refused)
}

fn target_of<'a>(die: &str, dies: &[(&str, &'a str)]) -> Option<&'a str> {
    let begins = |starts: &str| starts.split(", ").any(|start| die.starts_with(start));
    dies.iter().find(|(starts, _)| begins(starts)).map(|(_, target)| *target)
}

/// The PCI ID Repository lists each device as `DIE [PRODUCT]`.
#[test]
fn nvidias_products_are_the_chips_that_the_pci_ids_say() {
    #[rustfmt::skip]
    let dies = [
        ("GF", "Fermi"), ("GK10", "sm_30"), ("GK210", "sm_37"), ("GK", "sm_35"), ("GM10", "sm_50"),
        ("GM20", "sm_52"), ("GP100", "sm_60"), ("GP10", "sm_61"), ("GV", "sm_70"), ("TU", "sm_75"),
        ("GA100", "sm_80"), ("GA10", "sm_86"), ("AD", "sm_89"), ("GH", "sm_90a"),
        ("GB10", "sm_100a"), ("GB20", "sm_120a"),
    ];
    let mut products = BTreeSet::new();
    for device in pci_ids::Vendor::from_id(0x10de).unwrap().devices() {
        let Some((die, product)) = device.name().split_once(" [") else { continue };
        let product = product.trim_end_matches(']').trim_end_matches(" / Max-Q");
        if let (true, Ok(found)) = (die.starts_with("TU11"), chip(product)) {
            assert!(found.instruction("mma.m16n8k8.f32.f16").is_err(), "{product}");
        }
        products.extend(target_of(die, &dies).map(|target| (product.to_owned(), target)));
    }
    let (wrong, right, refused) = judge(products);
    println!("{right} are known; refused: {refused:?}");
    // NVIDIA's own list of compute capabilities has these two only as we do.
    assert_eq!(
        wrong,
        ["GeForce GT 1030 is sm_30, not sm_61", "GeForce GTX 750 Ti is sm_30, not sm_50"]
    );
    assert!(right >= 380, "{right}");
}

/// libdrm's `amdgpu.ids` gives the name that ROCm prints for each device, and the PCI IDs its die.
#[test]
#[ignore = "needs tests/tools.sh"]
fn amds_products_are_the_chips_that_the_pci_ids_say() {
    #[rustfmt::skip]
    let dies = [
        ("Tahiti, Malta", "gfx600"), ("Pitcairn, Curacao, Wimbledon, Neptune, Cape Verde", "gfx601"),
        ("Oland", "gfx602"), ("Hawaii", "gfx701 gfx702"), ("Bonaire, Tobago", "gfx704"),
        ("Tonga", "gfx802 gfx805"), ("Fiji, Ellesmere, Baffin, Lexa, Polaris", "gfx803"),
        ("Vega 10", "gfx900"), ("Raven, Picasso", "gfx902"), ("Vega 20", "gfx906"),
        ("Arcturus", "gfx908"), ("Aldebaran", "gfx90a"), ("Aqua Vanjaram", "gfx942"),
        ("Navi 10", "gfx1010"), ("Navi 12", "gfx1011"), ("Navi 14", "gfx1012"), ("Navi 21", "gfx1030"),
        ("Navi 22", "gfx1031"), ("Navi 23", "gfx1032"), ("VanGogh, Sephiroth", "gfx1033"),
        ("Navi 24", "gfx1034"), ("Rembrandt", "gfx1035"), ("Raphael, Mendocino", "gfx1036"),
        ("Navi 31", "gfx1100"), ("Navi 32, Navi32", "gfx1101"), ("Navi 33", "gfx1102"),
        ("Phoenix, HawkPoint", "gfx1103"), ("Strix Halo", "gfx1151"), ("Strix", "gfx1150"),
        ("Krackan", "gfx1152"), ("Navi 44", "gfx1200"), ("Navi 48", "gfx1201"),
    ];
    let path = tool("LAVAPIPE").join("share/libdrm/amdgpu.ids");
    let product = |line: &str| {
        let [device, _, name] = Vec::from_iter(line.split(",\t"))[..] else { return None };
        let device = pci_ids::Device::from_vid_pid(0x1002, u16::from_str_radix(device, 16).ok()?)?;
        Some((name.to_owned(), target_of(device.name(), &dies)?))
    };
    let text = std::fs::read_to_string(path).unwrap();
    let (wrong, right, refused) = judge(text.lines().filter_map(product).collect());
    println!("{right} are known; refused: {refused:?}");
    assert_eq!(wrong, [""; 0]);
    assert!(right >= 130, "{right}");
}

#[test]
fn the_smaller_turing_cards_have_no_tensor_cores() {
    for name in ["GTX 1650", "NVIDIA GeForce GTX 1660 SUPER", "NVIDIA T600 Laptop GPU"] {
        let card = chip(name).unwrap();
        assert!(card.name() == "sm_75" && card != chip("T4").unwrap());
        assert!(card.instruction("tanh.approx.f32").is_ok());
        assert!(card.instruction_names().iter().all(|name| !name.contains("mma")));
        assert!(Matmul::for_formats(card, Format::F16, Format::F16).is_err());
        assert_eq!(Card::nvidia(name, "", 75).unwrap().chip, card);
    }
    refuses("eval mma.m16n8k8.f32.f16 a=1 --chip 'GTX 1650'", "", &["no tensor cores"]);
}

#[test]
fn a_sibling_never_borrows_the_captures_of_another_chip() {
    for sibling in ["gfx1031", "gfx1101", "gfx1103", "gfx1151", "gfx1200", "sm_72", "sm_110a"] {
        let sibling = chip(sibling).unwrap();
        for name in sibling.instruction_names() {
            let evidence = sibling.instruction(&name).unwrap().evidence();
            assert!(!matches!(evidence, Evidence::Exhaustive | Evidence::Sampled), "{name}");
        }
    }
}

#[test]
fn the_evidence_says_where_an_older_generation_differs() {
    for (chip, name, evidence) in [
        ("sm_35", "sin.approx.f32", Evidence::Bounded),
        ("sm_61", "cos.approx.ftz.f32", Evidence::Bounded),
        ("sm_70", "sin.approx.f32", Evidence::Inferred),
        ("sm_50", "sqrt.approx.f32", Evidence::Bounded),
        ("sm_53", "sqrt.approx.f32", Evidence::Bounded),
        ("sm_60", "sqrt.approx.f32", Evidence::Inferred),
    ] {
        assert_eq!(resolve(chip, name).evidence(), evidence, "{name} on {chip}");
    }
    let [root, rsqrt, rcp] =
        ["sqrt", "rsqrt", "rcp"].map(|name| resolve("sm_50", &format!("{name}.approx.ftz.f32")));
    for x in (0..=u32::MAX).step_by(1_000_003).chain([1 << 31, 0x7f80_0000]) {
        assert_eq!(root.eval::<_, u32>(x), rcp.eval(rsqrt.eval::<_, u32>(x).unwrap()), "{x:x}");
    }
    assert_eq!(
        resolve("sm_50", "sqrt.approx.f32").eval(2_f32.powi(-70).powi(2)),
        Ok(2_f32.powi(-70))
    );
}

#[test]
fn what_a_chip_has_is_never_said_to_be_lacking() {
    for instruction in ["v_interp_mov_f32", "s_add_f32", "atom.global.add.f32"] {
        refuses(&format!("eval {instruction} 1 2 3"), "", &["is not modelled"]);
    }
    refuses("eval v_dot2_f32_f16 1 2 3 --chip gfx900", "", &["gfx900 lacks"]);
}
