//! The models against what an H200 returned.

use std::{collections::HashMap, path::Path};

use gpufloat::{
    Chip, Cpu, Evidence, Vendor,
    validate::{self, Options, Report},
};

use crate::common::{cpus, decompress, in_repository, is_raised, resolve, scalar_names, shared};

fn replay(folder: &Path, chip: &str, cpu: Cpu, only: &str) -> Report {
    let mut options = Options::default();
    options.only = Some(only.into());
    let report = validate::replay(folder, chip.parse().unwrap(), cpu, &options, |_| ()).unwrap();
    assert_eq!(report.mismatches, 0, "at {}:\n{report}", cpu.simd());
    report
}

#[test]
fn every_captured_result_matches_at_every_level() {
    for cpu in cpus() {
        let report = replay(&in_repository("tests/captures/sm90/vectors"), "sm_90", cpu, "");
        assert_eq!((report.forms, report.cases, report.passed_over.len()), (925, 6_577_187, 0));
    }
}

#[test]
fn microscaling_conversions_match_cudas_headers_at_every_level() {
    for (cpu, chip) in cpus().flat_map(|cpu| [(cpu, "sm_100a"), (cpu, "sm_120a")]) {
        assert_eq!(replay(&in_repository("tests/captures/sm100"), chip, cpu, "").forms, 7);
    }
}

#[test]
fn sampled_blocks_of_every_sweep_match() {
    let report = replay(&in_repository("tests/captures/sm90"), "sm_90", Cpu::detect().unwrap(), "");
    assert_eq!(report.blocks, 156 + 2 * 324);
}

#[test]
fn sampled_blocks_of_some_sweeps_match_at_every_level() {
    let digests = decompress(&in_repository("tests/captures/sm90/digests.tsv.xz"));
    for (index, line) in digests.lines().enumerate() {
        let words: Vec<_> = line.split_whitespace().collect();
        if words[1] == "a16" || index % 29 == 0 {
            let block = index * 37 % (words.len() - 2);
            for cpu in cpus() {
                let digest = cpu.digests(&resolve("sm_90", words[0]), &[block as u32]).unwrap()[0];
                assert_eq!(
                    format!("{digest:016x}"),
                    words[2 + block],
                    "{} at {}",
                    words[0],
                    cpu.simd()
                );
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_approximate_units_tables_match() {
    let report = replay(&shared("sm90/tables"), "sm_90", Cpu::detect().unwrap(), "");
    assert_eq!((report.forms, report.cases, report.passed_over.len()), (14, 257_159_808, 0));
}

#[test]
fn evidence_claims_no_more_and_no_less_than_the_h200_showed() {
    let mut captured = HashMap::new();
    for file in in_repository("tests/captures/sm90/vectors").read_dir().unwrap() {
        let text = decompress(&file.unwrap().path());
        let forms = text.lines().next().unwrap().split('\t').filter(|name| name.len() > 1);
        let inputs: std::collections::HashSet<_> =
            text.lines().skip(1).map(|line| line.split('\t').next()).collect();
        let every_byte =
            inputs.len() == 256 && inputs.iter().all(|input| input.unwrap().len() == 2);
        let level = if every_byte { Evidence::Exhaustive } else { Evidence::Sampled };
        captured.extend(forms.map(|form| (form.to_owned(), level)));
    }
    for line in decompress(&in_repository("tests/captures/sm90/digests.tsv.xz")).lines() {
        let words: Vec<_> = line.split('\t').collect();
        if words[1] != "hi32" {
            captured.insert(words[0].into(), Evidence::Exhaustive);
        }
    }
    for chip in Chip::all().filter(|chip| chip.vendor() != Vendor::Amd) {
        for name in scalar_names(chip) {
            let claimed =
                chip.instruction(&name).ok().filter(|it| !is_raised(it)).map(|it| it.evidence());
            let claimed =
                claimed.filter(|level| matches!(level, Evidence::Exhaustive | Evidence::Sampled));
            let shown = captured.get(&name).filter(|_| chip.name().starts_with("sm_90"));
            assert_eq!(claimed.as_ref(), shown, "{name} on {chip}");
        }
    }
    assert_eq!(resolve("sm_60", "sin.approx.f32").evidence(), Evidence::Bounded);
    let carried_over = resolve("sm_70", "sin.approx.f32");
    assert!(carried_over.evidence() == Evidence::Inferred || is_raised(&carried_over));
}
