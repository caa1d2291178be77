//! Whole kernels. `tests/run` installs the compilers, and sets `NVCC` and the like.

mod amd;
mod blackwell;
mod by_hand;
mod command;
pub mod cuda;
mod elementwise;
mod faults;
mod history;
mod instructions;
#[cfg(target_os = "linux")]
mod kit;
mod parting;
mod random;
pub mod rewrites;
pub mod sass;
pub mod triton;

use std::{fs, process::Command};

use gpufloat::{
    Cpu,
    kernel::{Argument, Kernel, Launch, Report},
    program::{Options, Source},
};

use crate::common::{in_repository, tool};

pub const HEADING: &str = ".version 8.8\n.target sm_80\n.address_size 64\n";

pub fn nvcc(file: &str, flags: &[&str]) -> String {
    let nvcc = tool("NVCC");
    let folder = tempfile::tempdir().unwrap();
    let (source, ptx) = (in_repository("tests/kernels").join(file), folder.path().join("k.ptx"));
    let made = Command::new(nvcc)
        .arg("-ptx")
        .args(flags)
        .arg(source)
        .arg("-o")
        .arg(&ptx)
        .output()
        .unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    fs::read_to_string(ptx).unwrap()
}

fn compiled(chip: &str, ptx: &str, entry: Option<&str>) -> gpufloat::Result<Kernel> {
    Kernel::new(chip.parse()?, &Source::ptx(ptx, entry)?, &Options::default())
}

fn kernel_of(chip: &str, ptx: &str, entry: Option<&str>) -> Kernel {
    compiled(chip, ptx, entry).unwrap_or_else(|error| panic!("{entry:?} on {chip}: {error}"))
}

const AMD: [&str; 4] = ["gfx942", "gfx1100", "gfx90a", "gfx1201"];

/// A kernel of a file in `tests/kernels`, through the chip's own compiler.
fn from_source(chip: &str, file: &str, entry: &str, options: &Options) -> Kernel {
    let source =
        Source::open(&format!("{}:{entry}", in_repository("tests/kernels").join(file).display()))
            .unwrap();
    Kernel::new(chip.parse().unwrap(), &source, options)
        .unwrap_or_else(|error| panic!("{entry} on {chip}: {error}"))
}

fn on_amd(file: &str, entry: &str) -> impl Iterator<Item = Kernel> {
    AMD.into_iter().map(move |chip| from_source(chip, file, entry, &Options::default()))
}

/// Along x alone.
fn launch(grid: usize, block: usize) -> Launch {
    Launch::new([grid as u32, 1, 1], [block as u32, 1, 1])
}

fn run(kernel: &Kernel, launch: &Launch, arguments: Vec<Argument>) -> Report {
    kernel
        .run(Cpu::detect().unwrap(), launch, arguments)
        .unwrap_or_else(|error| panic!("{kernel:?}: {error}"))
}

/// Seeded values from -1 to 1, with full significands.
fn noise(count: usize, seed: u64) -> Vec<f32> {
    let mut state = seed;
    let mut next = |_| {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 32) as i32 as f32 / 2_147_483_648.0
    };
    (0..count).map(&mut next).collect()
}

fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}
