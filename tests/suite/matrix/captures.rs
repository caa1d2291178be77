//! The matrix units against what real cards returned.

use std::{collections::BTreeSet, fs};

use gpufloat::{Chip, Evidence, Matmul, Matrix, files::Npy, validate};

use super::instructions;
use crate::{
    command::output,
    common::{cpus, decompress, in_repository, resolve, shared},
};

/// A chip, an instruction, and a line with its operands and then its result.
type Row = (String, String, String);

fn published_for_nvidia() -> Vec<Row> {
    let mut rows = Vec::new();
    let folders = [shared("nvidia-public"), shared("nvidia-public/a2")];
    let entries = folders.iter().flat_map(|folder| folder.read_dir().unwrap());
    for path in entries.map(|entry| entry.unwrap().path()) {
        let Some(stem) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".tsv.xz") else {
            continue;
        };
        let [card, a, d] = stem.split('-').collect::<Vec<_>>()[..] else { panic!("{stem}") };
        for line in decompress(&path).lines() {
            let (m, k) =
                (if card == "v100" { 8 } else { 16 }, line.split_whitespace().count() / 2 - 1);
            rows.push((
                card.into(),
                format!("mma.sync.aligned.m{m}n8k{k}.row.col.{d}.{a}.{a}.{d}"),
                line.into(),
            ));
        }
    }
    rows
}

fn published_for_amd() -> Vec<Row> {
    let text = fs::read_to_string(shared("amd/matrix.tsv")).unwrap();
    let row = |line: &str| {
        <[String; 3]>::try_from(Vec::from_iter(line.splitn(3, '\t').map(String::from)))
            .unwrap()
            .into()
    };
    text.lines().skip(1).map(row).collect()
}

fn check(rows: &[Row]) {
    for rows in rows.chunk_by(|a, b| (&a.0, &a.1) == (&b.0, &b.1)) {
        let instruction = resolve(&rows[0].0, &rows[0].1);
        let mut columns = vec![Vec::new(); instruction.operands().len() + 1];
        for (.., line) in rows {
            assert_eq!(line.split_whitespace().count(), columns.len());
            line.split_whitespace()
                .zip(&mut columns)
                .for_each(|(word, column)| column.push(u64::from_str_radix(word, 16).unwrap()));
        }
        let card = columns.pop().unwrap();
        for cpu in cpus() {
            let ours = cpu.map_bits(&instruction, &columns).unwrap().remove(0);
            let wrong = (0..rows.len())
                .find(|i| ours[*i] != card[*i])
                .map(|i| (&rows[i], format!("{:x}", ours[i])));
            assert_eq!(wrong, None, "at {}", cpu.simd());
        }
    }
}

#[test]
fn every_tile_from_the_h200_matches_at_every_level() {
    for cpu in cpus() {
        let folder = in_repository("tests/captures/sm90/mma");
        let report =
            validate::replay(&folder, "h200".parse().unwrap(), cpu, &Default::default(), |_| ())
                .unwrap();
        assert_eq!(
            (report.forms, report.cases, report.mismatches),
            (24, 24 * 64 * 128, 0),
            "at {}: {report}",
            cpu.simd()
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_published_row_from_nvidias_cards_matches_at_every_level() {
    let rows = published_for_nvidia();
    assert_eq!(rows.len(), 26_000);
    check(&rows);
}

#[test]
#[ignore = "needs ../shared"]
fn every_published_row_from_amds_cards_matches_at_every_level() {
    let rows = published_for_amd();
    assert_eq!(rows.len(), 468);
    check(&rows);
}

#[test]
#[ignore = "needs ../shared"]
fn dot2_takes_its_three_registers() {
    let path = shared("amd/vectors.tsv");
    let text = fs::read_to_string(path).unwrap();
    let rows: Vec<Vec<_>> = text
        .lines()
        .filter(|line| line.contains("\tv_dot"))
        .map(|line| line.split('\t').collect())
        .collect();
    assert_eq!(rows.len(), 31);
    for row in rows {
        assert_eq!(
            output(&format!("batch {} --chip {} --mode {}", row[2], row[0], row[1]), row[3]).trim(),
            row[4],
            "{row:?}"
        );
    }
}

#[test]
fn every_element_of_pytorchs_products_matches_at_every_level() {
    let folder = tempfile::tempdir().unwrap();
    let archive = fs::File::open(in_repository("tests/captures/sm90/torch-mm.npz")).unwrap();
    zip::ZipArchive::new(archive).unwrap().extract(&folder).unwrap();
    assert_eq!(Matmul::preset_names().count() * 3, folder.path().read_dir().unwrap().count());
    for name in Matmul::preset_names() {
        let (matmul, case) =
            (Matmul::preset(name).unwrap(), name["torch-".len()..].replace('-', "_"));
        let [a, b, mut card] = ["a", "b", "d"]
            .map(|part| Npy::read(&folder.path().join(format!("{case}_{part}.npy"))).unwrap());
        let [a, b]: [Matrix; 2] = [&a, &b].map(|npy| npy.matrix(matmul.shape().a).unwrap());
        for cpu in cpus() {
            let mut ours = vec![0u64; 48 * 48];
            matmul.run(cpu, &a, &b.transposed(), None, &mut ours).unwrap();
            assert!(ours == card.bits_mut(), "{name} at {}", cpu.simd());
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn evidence_claims_no_more_and_no_less_than_the_captures_show() {
    let (nvidia, amd) = (published_for_nvidia(), published_for_amd());
    let files = in_repository("tests/captures/sm90/mma").read_dir().unwrap();
    let own = files.map(|file| {
        ("h200".into(), file.unwrap().file_name().to_str().unwrap().replace(".tsv.xz", ""))
    });
    let published = nvidia.into_iter().chain(amd).map(|(chip, name, _)| (chip, name));
    let dots = crate::amd::published::shown()
        .filter(|(chip, name)| resolve(chip, name).dot_shape().is_some());
    let published = published.chain(dots.map(|(chip, name)| (chip.into(), name.into())));
    // Without a suffix, the wave has 32 lanes.
    let key = |(chip, name): (String, String)| {
        format!("{} {}", chip.parse::<Chip>().unwrap(), name.replace(".wave32", ""))
    };
    let shown: BTreeSet<_> =
        own.chain(published).collect::<BTreeSet<_>>().into_iter().map(key).collect();
    let claims = |chip: Chip| {
        let measured = instructions(chip).filter(|instruction| {
            matches!(instruction.evidence(), Evidence::Exhaustive | Evidence::Sampled)
                && !crate::common::is_raised(instruction)
        });
        measured.map(move |instruction| key((chip.to_string(), instruction.to_string())))
    };
    let claimed: BTreeSet<_> =
        Chip::all().filter(|chip| chip.is_fullest_target()).flat_map(claims).collect();
    assert_eq!(Vec::from_iter(claimed.symmetric_difference(&shown)), Vec::<&String>::new());
}
