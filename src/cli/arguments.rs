//! The command line.

use std::{ffi::OsString, num::NonZeroUsize, path::PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};

/// The very bits that a GPU's arithmetic units give.
#[derive(Parser)]
#[command(
    name = "gpufloat",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
  gpufloat eval mul.rn.ftz.f32 0x00800000 0x3f7fffff
  gpufloat cast e4m3 0.3 500
  gpufloat list --chip h100

GPUFLOAT_SIMD=scalar|portable|avx2|avx512|neon caps the vector level.
Exit status: 0 done, 1 a comparison found differences, 2 bad input or nothing to run on."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Use at most this many threads
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run one instruction on one set of operands, chip by chip
    #[command(after_help = "\
Examples:
  gpufloat eval add.rz.f32 1 -1e-30
  gpufloat eval abs.f16 0xfe05 --chip ieee,h100
  gpufloat eval 'v_mul_f32 clamp mul:2' 0.3 1.1 --chip gfx1100 --mode graphics,round32=up
  gpufloat eval add.f16x2 1:2 0.5:0.25 --chip all --json")]
    Eval(Eval),
    /// Run one instruction on many cases: a line of hex operands in, a line of hex results out
    #[command(after_help = "\
Examples:
  echo 3f800000 33800000 | gpufloat batch add.rp.f32 --chip h100 --flags
  gpufloat batch cvt.rn.bf16.f32 --chip a100 --header cases.csv")]
    Batch(Batch),
    /// Sweep an instruction's inputs, and print a digest for each block
    #[command(
        after_help = "Example:\n  gpufloat digest cvt.rzi.f32.f32 --chip sm_90 --blocks 0,127"
    )]
    Digest(Digest),
    /// List the chips, or a chip's instructions with their evidence
    #[command(after_help = "Examples:\n  gpufloat list\n  gpufloat list --chip 'RTX 4090' --json")]
    List(List),
    /// Show what a bit pattern means, or how a value is stored
    #[command(
        after_help = "Examples:\n  gpufloat decode 0.1\n  gpufloat decode 0x7e --format e4m3"
    )]
    Decode(Decode),
    /// Round values into a format, with each rounding and overflow policy side by side
    #[command(
        after_help = "Examples:\n  gpufloat cast fp4 0.25 0.75 5 7\n  gpufloat cast bf16 0x3f808000 --from f32"
    )]
    Cast(Cast),
    /// Check a model against the card in this machine, or against captures from one
    #[command(after_help = "\
Examples:
  gpufloat validate --exhaustive --save my-card
  gpufloat validate --backend wgpu
  gpufloat validate --replay tests/captures/sm90 --chip sm_90 --only 'cvt*e4m3'
  gpufloat validate --replay tests/captures/sm90 --chip sm_90 --exhaustive --resume sweeps.log")]
    Validate(Validate),
}

#[derive(Args)]
pub struct Output {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Eval {
    /// The instruction, as the vendor's assembler spells it
    #[arg(value_name = "OP")]
    pub instruction: String,
    /// Bit patterns (0x3f800000, 0b0110) or values (1.5, -0, 1e-5, 0x1.8p3, 2^-16, inf, nan)
    #[arg(value_name = "OPERAND")]
    pub operands: Vec<String>,
    /// Targets, products or architectures, joined by commas, or `all` [default: a handful]
    #[arg(long, value_name = "A,B,...")]
    pub chip: Vec<String>,
    #[command(flatten)]
    pub how: How,
    #[command(flatten)]
    pub output: Output,
}

/// One instruction of one chip.
#[derive(Args)]
pub struct Selection {
    /// The instruction, as the vendor's assembler spells it
    #[arg(value_name = "OP")]
    pub instruction: String,
    /// A target, product or architecture
    #[arg(long, required_unless_present = "backend")]
    pub chip: Option<String>,
    #[command(flatten)]
    pub how: How,
}

#[derive(Args)]
pub struct How {
    /// AMD's MODE register: in hex (0x3f0), as a preset (compute, graphics), or as fields
    /// (round32=up,denorm32=flush,ieee=0)
    #[arg(long, value_name = "M")]
    pub mode: Option<String>,
    /// What runs the instruction [default: cpu]
    #[arg(long)]
    pub backend: Option<Backend>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    /// The model
    Cpu,
    /// The NVIDIA card in this machine
    Cuda,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Validator {
    /// An NVIDIA card, instruction by instruction
    Cuda,
    /// Any card, through WGSL
    Wgpu,
}

#[derive(Args)]
pub struct Batch {
    #[command(flatten)]
    pub selection: Selection,
    /// The cases, with operands split by blanks, tabs or commas [default: standard input]
    pub file: Option<PathBuf>,
    /// Add each case's flags: 01 invalid, 02 denormal, 04 divide by zero, 08 overflow,
    /// 10 underflow, 20 inexact, 40 integer divide by zero
    #[arg(long)]
    pub flags: bool,
    /// Skip the first line
    #[arg(long)]
    pub header: bool,
}

#[derive(Args)]
pub struct Digest {
    #[command(flatten)]
    pub selection: Selection,
    /// The blocks of 2^23 inputs; for f32, a block is one sign and exponent [default: all]
    #[arg(long, value_delimiter = ',', value_name = "N,...")]
    pub blocks: Vec<u32>,
}

#[derive(Args)]
pub struct List {
    /// List this chip's instructions
    #[arg(long)]
    pub chip: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Decode {
    /// A bit pattern or a value
    pub number: String,
    /// The formats [default: all that can hold it]
    #[arg(long, value_delimiter = ',', value_name = "F,...")]
    pub format: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Cast {
    /// The format to round into
    pub format: String,
    /// The values
    #[arg(value_name = "VALUE", required = true)]
    pub values: Vec<String>,
    /// Read the values, or bit patterns, in this format first [default: round once, from the text]
    #[arg(long, value_name = "FORMAT")]
    pub from: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Validate {
    /// How the card is reached
    #[arg(long, default_value = "cuda")]
    pub backend: Validator,
    /// Write what the card returned into this new folder
    #[arg(long, value_name = "DIR")]
    pub save: Option<PathBuf>,
    /// Use no card, but the captures in this folder
    #[arg(long, value_name = "DIR", requires = "chip", conflicts_with_all = ["backend", "save"])]
    pub replay: Option<PathBuf>,
    /// The model that the captures are compared with
    #[arg(long)]
    pub chip: Option<String>,
    /// Check every input where there are at most 2^32; in a replay, every block of every sweep
    #[arg(long)]
    pub exhaustive: bool,
    /// Check only the instructions whose names hold this; `*` stands for anything
    #[arg(long, value_name = "PATTERN")]
    pub only: Option<String>,
    /// Chooses the sample
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Note each sweep that matches in this file, and skip those that it already holds
    #[arg(long, value_name = "FILE", requires = "replay")]
    pub resume: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

impl Arguments {
    pub fn from_command_line() -> Self {
        let takes_values = std::env::args_os()
            .any(|word| ["eval", "decode", "cast"].iter().any(|name| word == *name));
        if takes_values {
            Self::parse_from(std::env::args_os().map(shield_negative))
        } else {
            Self::parse()
        }
    }
}

/// Clap would take `-inf` or `-0x1p3` for options. Numbers may use a true minus sign, so theirs
/// becomes one.
fn shield_negative(argument: OsString) -> OsString {
    let is_number = |rest: &&str| {
        let named = ["inf", "nan"].iter().any(|name| rest.to_ascii_lowercase().starts_with(name));
        named || rest.starts_with(|first: char| first.is_ascii_digit() || first == '.')
    };
    let negative = argument.to_str().and_then(|text| text.strip_prefix('-')).filter(is_number);
    negative.map(|rest| format!("\u{2212}{rest}").into()).unwrap_or(argument)
}

/// A message that quotes what was really typed.
pub fn unshield(message: &str) -> String {
    message.replace('\u{2212}', "-")
}
