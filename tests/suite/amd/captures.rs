//! The models against what AMD's rocjitsu published.

use std::{collections::BTreeSet, fs};

use gpufloat::{Cpu, Evidence, Float, Instruction};

use super::{chips, published, resolve_in, words};
use crate::common::{cpus, resolve, scalar_names, shared};

fn rows(file: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(shared(file)).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

fn scalar_rows() -> Vec<Vec<String>> {
    rows("amd/vectors.tsv").into_iter().filter(|row| !row[2].starts_with("v_dot")).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn every_row_matches_at_every_level() {
    let rows = scalar_rows();
    let mut wrong = Vec::new();
    for (row, cpu) in rows.iter().flat_map(|row| cpus().map(move |cpu| (row, cpu))) {
        let instruction = resolve_in(&row[0], &row[1], &row[2]);
        let operands: Vec<_> = words(&row[3]).into_iter().map(|word| [word; 32]).collect();
        let results: Vec<_> =
            cpu.map_bits(&instruction, &operands).unwrap().iter().map(|column| column[0]).collect();
        // Such a row establishes no more than that. Others may leave out a VCC.
        let right = match row[4].as_str() {
            "nan" => Float::from_bits(instruction.results()[0].format().unwrap(), results[0])
                .unwrap()
                .is_nan(),
            expected => results.starts_with(&words(expected)),
        };
        wrong.extend((!right).then(|| format!("{:?} gave {results:x?}", &row[..6])));
    }
    wrong.dedup();
    assert!(wrong.is_empty() && rows.len() > 900, "{}", wrong.join("\n"));
}

/// rocjitsu's digest: FNV-1a over whole words.
fn digest(cpu: Cpu, instruction: &Instruction, inputs: &[u32]) -> u64 {
    let mut results = vec![0u32; inputs.len()];
    cpu.map(instruction, inputs, &mut results).unwrap();
    results.into_iter().fold(14695981039346656037, |hash, result| {
        (hash ^ u64::from(result)).wrapping_mul(1099511628211)
    })
}

#[test]
fn the_f32_digests_match_at_every_level() {
    let grid =
        |sign: f32| (0..1 << 24).map(|i| (sign * (i as f32 / 16777216.0)).to_bits()).collect();
    let digests: [(_, Vec<u32>, u64); 6] = [
        ("v_rcp_f32", (0x3f80_0000..0x4000_0000).collect(), 0xd54ec24992572df9),
        ("v_rsq_f32", (0x3f80_0000..0x4080_0000).collect(), 0x010bc79eb6e48caf),
        ("v_sqrt_f32", (0x3f80_0000..0x4080_0000).collect(), 0x514d49d31f12176b),
        ("v_log_f32", (0x3f00_0000..0x4000_0000).collect(), 0xc33a54efbae098be),
        ("v_exp_f32", grid(1.0), 0x68959bb684f42e5f),
        ("v_exp_f32", grid(-1.0), 0x88b75684494db8d3),
    ];
    for ((name, inputs, expected), cpu) in
        digests.iter().flat_map(|digest| cpus().map(move |cpu| (digest, cpu)))
    {
        assert_eq!(
            digest(cpu, &resolve("gfx1100", name), inputs),
            *expected,
            "{name} at {}",
            cpu.simd()
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_f16_digests_match_at_every_level() {
    let rows = rows("amd/f16-digests.tsv");
    let inputs: Vec<_> = (0..1 << 16).collect();
    for (row, cpu) in rows.iter().flat_map(|row| cpus().map(move |cpu| (row, cpu))) {
        let mode = format!("denorm16={},fp16_ovfl={}", row[1], row[2]);
        let rdna3 = resolve_in("gfx1100", &format!("{mode},ieee={}", row[3]), &row[0]);
        let rdna4 = (row[3] == "1").then(|| resolve_in("gfx1201", &mode, &row[0]));
        for instruction in rdna4.into_iter().chain([rdna3]) {
            assert_eq!(format!("{:016x}", digest(cpu, &instruction, &inputs)), row[4], "{row:?}");
        }
    }
    assert_eq!(rows.len(), 32);
}

#[test]
#[ignore = "needs ../shared"]
fn evidence_claims_no_more_and_no_less_than_the_captures_show() {
    let rows = scalar_rows();
    let confirmed = rows.iter().filter(|row| row[5] == "hardware-confirmed");
    let mut shown: BTreeSet<_> =
        confirmed.map(|row| format!("{} {}", row[0], row[2].split(' ').next().unwrap())).collect();
    let scalar =
        published::shown().filter(|(chip, name)| resolve(chip, name).dot_shape().is_none());
    shown.extend(scalar.map(|(chip, name)| format!("{chip} {name}")));
    let (mut claimed, mut exhaustive) = (BTreeSet::new(), BTreeSet::new());
    for (chip, name) in
        chips().flat_map(|chip| scalar_names(chip).into_iter().map(move |name| (chip, name)))
    {
        let instruction = chip.instruction(&name).unwrap();
        if crate::common::is_raised(&instruction) {
            continue;
        }
        let evidence = instruction.evidence();
        claimed.extend(
            matches!(evidence, Evidence::Exhaustive | Evidence::Sampled)
                .then(|| format!("{chip} {name}")),
        );
        exhaustive.extend((evidence == Evidence::Exhaustive).then_some(name));
    }
    assert_eq!(claimed, shown);
    // Those whose digests above cover every input, or every significand that the exponent leaves alone.
    assert_eq!(
        Vec::from_iter(exhaustive),
        ["v_exp_f16", "v_log_f16", "v_rcp_f32", "v_rsq_f32", "v_sqrt_f32"]
    );
}
