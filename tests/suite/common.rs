//! What several test modules need.

use std::{
    collections::HashMap,
    io::Read,
    path::{Path, PathBuf},
    process::Command,
    sync::{Arc, LazyLock, Mutex},
};

use gpufloat::{Chip, Cpu, Instruction, Simd, Type};
use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};

use crate::patterns::{pattern, seeded};

pub fn resolve(chip: &str, name: &str) -> Instruction {
    gpufloat::chip(chip).unwrap().instruction(name).unwrap()
}

/// The names of a chip's instructions, less the matrix and dot instructions.
pub fn scalar_names(chip: Chip) -> Vec<String> {
    let is_scalar = |name: &String| chip.instruction(name).unwrap().dot_shape().is_none();
    chip.instruction_names().into_iter().filter(is_scalar).collect()
}

/// The processor at each of its vector levels, the scalar one first.
pub fn cpus() -> impl Iterator<Item = Cpu> {
    Simd::available().map(|simd| Cpu::detect().unwrap().with_simd(simd))
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The program or the folder that `tests/tools.sh` names by this variable.
pub fn tool(variable: &str) -> PathBuf {
    // Else a test that is not marked would fail only where the tools are absent, and so never in CI.
    static IGNORED: LazyLock<String> = LazyLock::new(|| {
        let mut suite = Command::new(std::env::current_exe().unwrap());
        String::from_utf8(suite.args(["--list", "--ignored"]).output().unwrap().stdout).unwrap()
    });
    if let Some(test) = std::thread::current().name().filter(|name| name.contains("::")) {
        let mark = r#"#[ignore = "needs tests/tools.sh"]"#;
        assert!(IGNORED.contains(&format!("{test}: test")), "{test} lacks {mark}");
    }
    let path = std::env::var_os(variable);
    path.unwrap_or_else(|| panic!("{variable} is not set; tests/tools.sh sets it")).into()
}

/// Whether a capture that somebody sent is its evidence. Those have a test of their own.
pub fn is_raised(instruction: &Instruction) -> bool {
    instruction.basis().contains("a card of this chip")
}

/// A count or a seed, which the environment may change.
pub fn setting(variable: &str, default: usize) -> usize {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

/// Data that belongs to others, or is too large to keep here. A test that reads it is marked
/// `#[ignore = "needs ../shared"]`, by which `tests/run` knows it.
pub fn shared(path: &str) -> PathBuf {
    let path = in_repository("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

pub fn decompress(path: &Path) -> String {
    let mut text = String::new();
    let bytes = std::fs::read(path).unwrap();
    lzma_rust2::XzReader::new(&bytes[..], true).read_to_string(&mut text).unwrap();
    text
}

/// `length` seeded cases, as a column for each operand.
pub fn columns(instruction: &Instruction, length: usize) -> Vec<Vec<u64>> {
    const POOL: usize = 20011;
    static POOLS: LazyLock<Mutex<HashMap<Type, Arc<[u64]>>>> = LazyLock::new(Mutex::default);
    let fill = |kind| {
        let (strategy, mut runner) = (pattern(kind), TestRunner::new(seeded(1)));
        (0..POOL).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
    };
    let start =
        instruction.name().bytes().fold(0, |sum, byte| (sum * 31 + usize::from(byte)) % POOL);
    let column = |(place, kind): (usize, &Type)| {
        let pool = POOLS.lock().unwrap().entry(*kind).or_insert_with(|| fill(*kind)).clone();
        // Now and then operands are equal, so that they cancel and tie.
        let index =
            |i: usize| start + i + if i.is_multiple_of(16) { 0 } else { place * (1009 + i * i) };
        (0..length).map(|i| pool[index(i) % POOL]).collect()
    };
    instruction.operands().iter().enumerate().map(column).collect()
}

pub fn case(columns: &[Vec<u64>], index: usize) -> Vec<u64> {
    columns.iter().map(|column| column[index]).collect()
}
