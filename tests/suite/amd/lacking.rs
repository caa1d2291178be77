//! The table in `docs/amd.md` of what LLVM's assembler knows for our chips, and the models lack.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use gpufloat::Chip;

use super::{
    chips,
    llvm::{known_to, modelled},
};
use crate::{
    common::{in_repository, tool},
    docs::keep_current,
};

const HEADER: &str = "| instructions | count | chips | why |\n|---|---|---|---|\n";

/// How the mnemonics begin, and why they are not modelled.
const REASONS: [(&str, &str); 6] = [
    (
        "v_mfma_f32_16x16x128 v_mfma_f32_32x32x64 v_mfma_scale",
        "They mix formats of 8, 6 and 4 bits, with or without block scales. No capture, model or error bound was found, \
        and no earlier unit is like enough to stand in.",
    ),
    ("v_interp_mov", "It copies an attribute from LDS, and computes nothing."),
    (
        "v_dual",
        "Each is half of a pair that is issued together, and computes as the instruction without `dual`. Kernels run \
        them, where the chip has that instruction.",
    ),
    (
        "s_",
        "The scalar unit computes as the vector instruction of the same name. Kernels run them so.",
    ),
    (
        "ds_ buffer_atomic flat_atomic global_atomic",
        "They update memory, so they have a meaning only in a kernel. Kernels run the usual ones, and refuse the rest by name.",
    ),
    (
        "image_ tbuffer_ buffer_load buffer_store",
        "The texture unit filters and converts by the formats and samplers in a descriptor, which are not modelled.",
    ),
];

/// Every mnemonic of every target. The assembler's table of them is one string in LLVM's library,
/// with each name after its length. The disassembler could not list them, as it lacks gfx6 and gfx7.
fn mnemonics(assembler: &Path) -> Vec<String> {
    let library = fs::read(assembler.with_file_name("../lib/libLLVM-22.so")).unwrap();
    let is_table = |text: &&[u8]| text.starts_with(b"\x11buffer_atomic_add\x15");
    let mut rest = library.split(|byte| *byte == 0).find(is_table).unwrap();
    let mut names = Vec::new();
    while let Some((length, tail)) = rest.split_first() {
        let name;
        (name, rest) = tail.split_at((*length).into());
        names.push(String::from_utf8(name.into()).unwrap());
    }
    names
}

fn is_floating_point(name: &str) -> bool {
    let marks = "f16 f32 f64 fp4 fp6 fp8 bf6 bf8 _fmin _fmax _fcmpswap _flt _format _sample _gather _bvh _lod";
    marks.split(' ').any(|mark| name.contains(mark)) && !name.ends_with("_e32")
}

/// Neighbours in the order of their names are joined, as in "gfx600 to gfx908".
fn ranges(having: &BTreeSet<&str>) -> String {
    let mut all = Vec::from_iter(chips().map(Chip::name));
    all.sort_by_key(|name| (name.len(), *name));
    let runs = all.split(|name| !having.contains(name)).filter_map(|run| match run {
        [] => None,
        [only] => Some(only.to_string()),
        [first, .., last] => Some(format!("{first} to {last}")),
    });
    Vec::from_iter(runs).join(", ")
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn all_that_the_models_lack_is_listed_with_a_reason() {
    let assembler = tool("LLVM_BIN").join("llvm-mc");
    let mut names = mnemonics(&assembler);
    names.retain(|name| is_floating_point(name));
    assert!(names.len() > 1000, "{}", names.len());
    let mut lacking = BTreeMap::<_, BTreeSet<_>>::new();
    for chip in chips() {
        let ours = modelled(chip, &names);
        let others = Vec::from_iter(names.iter().filter(|name| !ours.contains(*name)).cloned());
        for name in known_to(&assembler, chip, &others) {
            lacking.entry(name).or_default().insert(chip.name());
        }
    }

    let mut table = String::from(HEADER);
    for (starts, reason) in REASONS {
        let (mut shown, mut count, mut having) = (Vec::new(), 0, BTreeSet::new());
        for start in starts.split(' ') {
            let own = Vec::from_iter(lacking.extract_if(.., |name, _| name.starts_with(start)));
            for (name, chips) in [&own[0], &own[own.len() - 1]] {
                let chip: Chip = chips.first().unwrap().parse().unwrap();
                let error = chip.instruction(name).unwrap_err().to_string();
                assert!(error.contains("is not modelled"), "{error}");
            }
            shown.push(if own.len() == 1 {
                format!("`{}`", own[0].0)
            } else {
                format!("`{start}*`")
            });
            count += own.len();
            having.extend(own.into_iter().flat_map(|(_, chips)| chips));
        }
        table += &format!("| {} | {count} | {} | {reason} |\n", shown.join(", "), ranges(&having));
    }
    assert!(lacking.is_empty(), "these have no reason: {lacking:?}");

    let path = in_repository("docs/amd.md");
    let page = fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once(HEADER).unwrap();
    let after = rest.split_inclusive('\n').skip_while(|line| line.starts_with('|'));
    keep_current(&path, &[before, &table, &String::from_iter(after)].concat());
}
