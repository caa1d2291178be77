//! ptxas judges which target has which form. `tests/run` installs it and sets `PTXAS`, and
//! `OLD_PTXAS` for the targets that CUDA 13 dropped.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    process::Command,
};

use gpufloat::{Chip, DotShape, Format, Instruction, Type, Vendor};

use crate::common::tool;

fn chips() -> impl Iterator<Item = Chip> {
    Chip::all().filter(|chip| chip.vendor() == Vendor::Nvidia)
}

fn register(kind: &Type) -> String {
    if *kind == Type::Predicate { "p".into() } else { format!("r{}", kind.bits()) }
}

fn statement(instruction: &Instruction) -> String {
    if let Some(shape) = instruction.dot_shape() {
        return matrix_statement(instruction.name(), shape);
    }
    let [results, operands] = [instruction.results(), instruction.operands()]
        .map(|kinds| Vec::from_iter(kinds.iter().map(register)));
    scalar_statement(instruction.name(), &results.join("|"), &operands)
}

pub fn scalar_statement(name: &str, result: &str, operands: &[String]) -> String {
    let opcode = name.replace("min3", "min").replace("max3", "max");
    let length = [2, 4, 8].into_iter().find(|length| name.contains(&format!(".v{length}.")));
    let vector = length.map_or(result.into(), |it| format!("{{{}}}", vec![result; it].join(", ")));
    match (name.split('.').next().unwrap(), operands) {
        ("red", _) => format!("{opcode} [r64], {vector};"),
        ("atom", _) => format!("{opcode} {vector}, [r64], {vector};"),
        (_, [a, b, c, d, random]) => {
            format!("{opcode} {result}, {{{a}, {b}, {c}, {d}}}, {random};")
        }
        _ => format!("{opcode} {result}, {};", operands.join(", ")),
    }
}

fn matrix_statement(name: &str, shape: DotShape) -> String {
    let is_sparse = name.contains(".sp");
    let fragment = |elements: usize, format: Format| {
        // Only the 64 values of fp4 are packed more tightly than a byte each.
        let bits = if shape.length == 64 { format.bits() } else { format.bits().max(8) };
        let threads = if name.contains("m8n8k4") && shape.a == Format::F16 { 8 } else { 32 };
        let width = bits.max(32);
        let count = elements * bits as usize / threads / width as usize;
        format!("{{{}}}", vec![format!("r{width}"); count].join(", "))
    };
    if name.starts_with("tcgen05") {
        // Its formats are in a descriptor, and not in its name.
        let words =
            name.split('.').filter(|word| word.parse::<Format>().is_err() && *word != "ue4m3");
        let scales = if shape.scales.is_some() { "[r32], [r32], " } else { "" };
        let (opcode, metadata) =
            (Vec::from_iter(words).join("."), if is_sparse { "[r32], " } else { "" });
        return format!("{opcode} [r32], r64, r64, {metadata}r32, {scales}p;");
    }
    let rows = if name.contains("m8n8") { 8 } else { 16 };
    let sums = fragment(rows * 8, shape.sum);
    let metadata = if is_sparse { ", r32, 0" } else { "" };
    if name.starts_with("wgmma") {
        let transposes = if shape.a.bits() == 16 { ", 0, 0" } else { "" };
        return format!("{name} {sums}, r64, r64{metadata}, p, 1, 1{transposes};");
    }
    let (a, b) = (
        fragment(rows * shape.length, shape.a),
        fragment((8 * shape.length) << u8::from(is_sparse), shape.b),
    );
    let scales = if shape.scales.is_some() { ", r32, {0, 0}, r32, {0, 0}" } else { "" };
    format!("{name} {sums}, {a}, {b}, {sums}{metadata}{scales};")
}

/// Whether ptxas reads the form at all. That of CUDA 11 ends at an unknown word.
fn is_legible(name: &str, is_old: bool) -> bool {
    let recent =
        ["e2m", "e3m", "ue8m0", "kind::", "wgmma", "satfinite", ".oob", ".rs.", ".v2.", ".sp"];
    !is_old || !recent.iter().any(|word| name.contains(word))
}

/// The lines that `complaints` puts before the statements.
const HEADING_LINES: usize = 5;

/// Nothing, if it assembles them.
pub fn complaints(ptxas: &Path, chip: Chip, statements: &[&str]) -> Option<String> {
    let version = if chip.compute_capability() < Some(75) { "7.8" } else { "9.0" };
    let heading = format!(
        ".version {version}\n.target {chip}\n.address_size 64\n.visible .entry k() {{\n\
         .reg .pred p; .reg .b8 r8; .reg .b16 r16; .reg .b32 r32; .reg .b64 r64;\n"
    );
    let folder = tempfile::tempdir().unwrap();
    let module = format!("{heading}{}\nret; }}", statements.join("\n"));
    std::fs::write(folder.path().join("k.ptx"), module).unwrap();
    // It makes no code below sm_35, but still holds older PTX to its own target.
    let target = if chip.compute_capability() < Some(35) { "sm_35" } else { chip.name() };
    let output = Command::new(ptxas).current_dir(&folder).args(["-arch", target, "k.ptx"]).output();
    output.map(|it| (!it.status.success()).then(|| String::from_utf8(it.stderr).unwrap())).unwrap()
}

/// The places of the statements that ptxas refuses for this target.
pub fn refused(ptxas: &Path, chip: Chip, statements: &[&str]) -> BTreeSet<usize> {
    let complaints = complaints(ptxas, chip, statements).unwrap_or_default();
    assert!(!complaints.contains("Parsing error"), "{:?}", complaints.lines().rev().nth(1));
    let line = |complaint: &str| {
        complaint.split_once("; error")?.0.rsplit(' ').next()?.parse::<usize>().ok()
    };
    complaints.lines().filter_map(line).map(|n| n - HEADING_LINES - 1).collect()
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_target_has_just_the_forms_that_ptxas_accepts() {
    let (ptxas, old_ptxas) = (tool("PTXAS"), tool("OLD_PTXAS"));
    let mut statements = BTreeMap::new();
    for (chip, name) in
        chips().flat_map(|chip| chip.instruction_names().into_iter().map(move |name| (chip, name)))
    {
        statements
            .entry(name)
            .or_insert_with_key(|name| statement(&chip.instruction(name).unwrap()));
    }
    let mut wrong = Vec::new();
    for chip in chips() {
        let is_old = chip.compute_capability() < Some(75);
        let (names, body): (Vec<_>, Vec<_>) = (statements.iter())
            .filter(|(name, _)| is_legible(name, is_old))
            .map(|(name, statement)| (name, statement.as_str()))
            .unzip();
        let ptxas = if is_old { &old_ptxas } else { &ptxas };
        let refused =
            BTreeSet::from_iter(refused(ptxas, chip, &body).into_iter().map(|it| names[it]));
        assert!(!refused.is_empty(), "no target has every form");
        let own = BTreeSet::from_iter(chip.instruction_names());
        let disputed = names.iter().filter(|name| refused.contains(*name) == own.contains(**name));
        // An `f` target has these too, but spells their scales `.block16` and `.block32`.
        let is_respelled = |name: &str| {
            chip.name().ends_with('f') && name.starts_with("tcgen05") && name.contains("scale_vec")
        };
        wrong.extend(
            disputed.filter(|name| !is_respelled(name)).map(|name| format!("{chip} {name}")),
        );
    }
    assert_eq!(wrong, [""; 0]);
}

/// The versions of PTX that a kernel may ask for.
const VERSIONS: [&str; 17] = [
    "6.5", "7.0", "7.1", "7.2", "7.3", "7.4", "7.7", "7.8", "8.0", "8.1", "8.3", "8.4", "8.5",
    "8.6", "8.7", "8.8", "9.0",
];

#[test]
#[ignore = "needs tests/tools.sh"]
fn every_kernel_assembles_and_asks_for_no_later_version_than_it_needs() {
    let ptxas = tool("PTXAS");
    let (folder, mut assembled) = (tempfile::tempdir().unwrap(), BTreeSet::new());
    for chip in chips() {
        let assemble = |module: &str| {
            std::fs::write(folder.path().join("k.ptx"), module).unwrap();
            // ptxas 13 makes no code for older chips, but still holds their PTX to its own target.
            let target = if chip.compute_capability() < Some(75) { "sm_75" } else { chip.name() };
            Command::new(&ptxas)
                .current_dir(&folder)
                .args(["-arch", target, "k.ptx"])
                .output()
                .unwrap()
        };
        let mut names = chip.instruction_names();
        names.retain(|name| !name.contains("kind::") && !name.contains(".sp"));
        // The kernels of the comparisons differ in only one word.
        names.retain(|name| !name.starts_with("set") || name.contains(".lt."));
        if !assembled.insert(names.clone()) {
            // An older target has had just the same ones.
            names.truncate(1);
        }
        let mut by_version = BTreeMap::<_, Vec<_>>::new();
        for own in names.iter().map(|name| gpufloat::gpu::ptx(chip, name).unwrap()) {
            by_version.entry(own[".version ".len()..][..3].to_owned()).or_default().push(own);
        }
        for (rank, (version, modules)) in by_version.iter().enumerate() {
            // One whole module, then every other's `map` under a name of its own.
            let mut whole = modules[0].clone();
            for (number, own) in modules.iter().enumerate().skip(1) {
                let kernel = own.split_once(".entry map").unwrap().1.split_once("\n}").unwrap().0;
                whole += &format!(".visible .entry map{number}{kernel}\n}}\n");
            }
            let output = assemble(&whole);
            assert!(output.status.success(), "{chip}: {}", String::from_utf8_lossy(&output.stderr));
            // The lowest is the target's own, so one form speaks for all. ptxas alone takes sm_88 before 9.0.
            let place = VERSIONS.iter().position(|known| known == version).unwrap();
            let Some(earlier) = VERSIONS[..place].last().filter(|_| chip.name() != "sm_88") else {
                continue;
            };
            for own in &modules[..if rank == 0 { 1 } else { modules.len() }] {
                let is_taken = assemble(&own.replacen(version, earlier, 1)).status.success();
                assert!(!is_taken, "{earlier} would do for this:\n{own}");
            }
        }
    }
}
