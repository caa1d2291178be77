//! LLVM judges which chip has which instruction, and its constant folder is a second opinion.
//! `tests/run` installs it and sets `LLVM_BIN`.

use std::{collections::BTreeSet, fmt::Write, path::PathBuf, process::Command};

use gpufloat::{Chip, Format, Type};

use super::chips;
use crate::common::{case, columns, resolve, tool};

/// Standard output and standard error.
fn run(tool: &PathBuf, arguments: &[&str], input: &str) -> [String; 2] {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output = Command::new(tool).args(arguments).arg(file.path()).output().unwrap();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

/// Those of these mnemonics that the assembler knows for the chip.
pub(super) fn known_to(assembler: &PathBuf, chip: Chip, names: &[String]) -> BTreeSet<String> {
    // Given no operands, an instruction that the chip has draws another complaint.
    let [_, complaints] =
        run(assembler, &["-triple=amdgcn", "-mcpu", chip.name()], &names.join("\n"));
    let lines: Vec<_> = complaints.lines().collect();
    let known = lines.windows(2).filter(|pair| pair[0].contains("too few operands"));
    known.map(|pair| pair[1].into()).collect()
}

/// Those of these mnemonics that the chip's model has. MFMA has spellings beyond the listed ones.
pub(super) fn modelled(chip: Chip, names: &[String]) -> BTreeSet<String> {
    let listed = BTreeSet::from_iter(chip.instruction_names());
    let has_mfma = listed.iter().any(|name| name.contains("mfma"));
    let resolves = |name: &str| has_mfma && name.contains("mfma") && chip.instruction(name).is_ok();
    names.iter().filter(|name| listed.contains(*name) || resolves(name)).cloned().collect()
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_chip_has_just_the_instructions_that_llvm_knows_for_it() {
    let assembler = tool("LLVM_BIN").join("llvm-mc");
    let is_mnemonic = |name: &String| name.starts_with("v_") && !name.contains('.');
    let all: BTreeSet<_> = chips().flat_map(Chip::instruction_names).filter(is_mnemonic).collect();
    let all = Vec::from_iter(all);
    for chip in chips() {
        let ours = modelled(chip, &all);
        let known = known_to(&assembler, chip, &all);
        assert_eq!(Vec::from_iter(known.symmetric_difference(&ours)), [""; 0], "{chip}");
    }
}

/// The operands of each seeded case that LLVM folds, with our result on `chip` and LLVM's.
fn folded(opt: &PathBuf, chip: &str, name: &str, intrinsic: &str) -> Vec<(Vec<u64>, u64, u64)> {
    const CASES: usize = 2000;
    let instruction = resolve(chip, name);
    let ir = |kind: &Type| match kind {
        Type::Float(Format::F16) => "half",
        Type::Float(Format::F32) => "float",
        Type::Float(_) => "double",
        Type::Packed { .. } => "<2 x half>",
        _ => "i32",
    };
    let (columns, mut module) = (columns(&instruction, CASES), String::new());
    let (result, width) = (ir(&instruction.results()[0]), instruction.results()[0].bits());
    for i in 0..CASES {
        let constant = |(kind, bits): (&Type, u64)| {
            format!("{0} bitcast (i{1} {bits} to {0})", ir(kind), kind.bits())
        };
        let arguments: Vec<_> =
            instruction.operands().iter().zip(case(&columns, i)).map(constant).collect();
        let call = format!("call {result} @llvm.amdgcn.{intrinsic}({})", arguments.join(", "));
        writeln!(module, "define i{width} @f{i}() {{ %r = {call} %b = bitcast {result} %r to i{width} ret i{width} %b }}").unwrap();
    }
    let [module, errors] = run(
        opt,
        &["-mtriple=amdgcn-amd-amdhsa", "-mcpu", chip, "-passes=instcombine", "-S"],
        &module,
    );
    let returned: Vec<_> =
        module.lines().filter_map(|line| line.strip_prefix("  ret ")?.split(' ').nth(1)).collect();
    assert_eq!(returned.len(), CASES, "{errors}");
    let compare = |(i, text): (usize, &&str)| {
        let (operands, theirs) =
            (case(&columns, i), text.parse::<i64>().ok()? as u64 & u64::MAX >> (64 - width));
        Some((operands.clone(), instruction.eval_bits(&operands).unwrap().results[0], theirs))
    };
    let cases: Vec<_> = returned.iter().enumerate().filter_map(compare).collect();
    assert!(cases.len() > CASES * 9 / 10, "LLVM folded only {} cases of {name}", cases.len());
    cases
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn llvms_constant_folder_agrees() {
    let opt = tool("LLVM_BIN").join("opt");
    let pairs = [
        ("gfx900", "v_fract_f16", "fract.f16"),
        ("gfx900", "v_fract_f32", "fract.f32"),
        ("gfx900", "v_fract_f64", "fract.f64"),
        ("gfx900", "v_med3_f32", "fmed3.f32"),
        ("gfx900", "v_mul_legacy_f32", "fmul.legacy"),
        ("gfx1030", "v_fma_legacy_f32", "fma.legacy"),
        ("gfx900", "v_cvt_pkrtz_f16_f32", "cvt.pkrtz"),
        ("gfx900", "v_trig_preop_f64", "trig.preop.f64"),
        ("gfx900", "v_cubeid_f32", "cubeid"),
        ("gfx900", "v_cubesc_f32", "cubesc"),
        ("gfx900", "v_cubetc_f32", "cubetc"),
        ("gfx900", "v_cubema_f32", "cubema"),
    ];
    for (chip, name, intrinsic) in pairs {
        let kind = resolve(chip, name).results()[0];
        let is_subnormal = |bits: &u64| f32::from_bits(*bits as u32).is_subnormal();
        for (operands, ours, theirs) in folded(&opt, chip, name, intrinsic) {
            let excused = match name {
                // Silicon flushes here whatever MODE says, and the folder does not.
                "v_fma_legacy_f32" => operands.iter().chain([&theirs]).any(is_subnormal),
                // The folder simplifies an infinity away before it looks for the manual's NaN rule.
                "v_med3_f32" => [f32::is_nan, f32::is_infinite]
                    .iter()
                    .all(|is| operands.iter().any(|x| is(f32::from_bits(*x as u32)))),
                // The manual reads only the exponent field, and the folder hands a NaN on.
                "v_trig_preop_f64" => f64::from_bits(operands[0]).is_nan(),
                // The folder keeps the sign of a zero, which silicon loses.
                "v_cubema_f32" if theirs == 1 << 31 => true,
                // Silicon chooses the face as if subnormals were zeros, and the folder does not.
                _ if name.contains("cube") => operands.iter().any(is_subnormal),
                _ => false,
            };
            // The folder's NaNs are LLVM's own, and not the chip's.
            let agrees = ours == theirs || kind.value(ours) == "nan" && kind.value(theirs) == "nan";
            assert!(agrees || excused, "{name} of {operands:x?}: {ours:x}, not {theirs:x}");
        }
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn llvms_constant_folder_misses_only_the_bug_on_gfx600() {
    let opt = tool("LLVM_BIN").join("opt");
    let cases = folded(&opt, "gfx600", "v_fract_f32", "fract.f32");
    let differing = cases
        .iter()
        .filter(|(x, ours, theirs)| ours != theirs && f32::from_bits(x[0] as u32).is_finite());
    assert_eq!(
        BTreeSet::from_iter(differing.map(|(_, ours, theirs)| (*ours, *theirs))),
        [(0x3f80_0000, 0x3f7f_ffff)].into()
    );
}
