//! The command line.

use std::{
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use crate::{program::Division, query::PlotAxis};
use clap::{Args, Parser, Subcommand, ValueEnum, builder::BoolishValueParser};

/// The very bits that a GPU's arithmetic units give.
#[derive(Parser)]
#[command(
    name = "gpufloat",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
  gpufloat eval mul.rn.ftz.f32 0x00800000 0x3f7fffff
  gpufloat explain 'x / y' 180 180 --division fast
  gpufloat diff rcp --chip h100,mi300x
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
    /// Run an instruction, an expression or a kernel on one set of operands, chip by chip
    #[command(after_help = "\
Examples:
  gpufloat eval add.rz.f32 1 -1e-30
  gpufloat eval min nan 1
  gpufloat eval 'x*s - y*s' x=1134139801600 y=1134139801600 s=0.18033687770366669 --chip h100,mi300x,x86
  gpufloat eval 'v_mul_f32 clamp mul:2' 0.3 1.1 --chip gfx1100 --mode graphics,round32=up
  gpufloat eval 'x > 0 ? x : expm1f(x)' -0.5 --chip h100
  gpufloat eval 'FFMA.FTZ R0, R1, -R2, R3' 1 2 3
  gpufloat eval kernel.cu:gelu 0.5 --json")]
    Eval(Eval),
    /// As eval, with the bits that were dropped and the rule that decided
    #[command(after_help = "\
Examples:
  gpufloat explain e4m3 464 --chip h100
  gpufloat explain rcp 180 --chip h100,mi300x")]
    Explain(Question),
    /// Search for the operands on which two chips, instructions, modes or expressions differ
    #[command(after_help = "\
Examples:
  gpufloat diff rcp.approx.f32 rcp.rn.f32 a=1..2
  gpufloat diff rcp --chip h100,mi300x
  gpufloat diff v_mul_f16 @denorm16=flush
  gpufloat diff 'x*y + z' @contract=off
  gpufloat diff 'acosf(x)@compiler=11.8' @compiler=13.0 --chip a100")]
    Diff(Diff),
    /// Find the worst error in ulps, absolute and relative, and where it is
    #[command(after_help = "\
Examples:
  gpufloat error tanh.approx.f32 --plot tanh.svg
  gpufloat error sin -pi..pi --chip h100,mi300x
  gpufloat error kernel.ptx:exp --reference 'exp(x)' --samples 1000000")]
    Error(Accuracy),
    /// Print what special operands give, or a small format's values and rounding boundaries
    #[command(after_help = "Examples:\n  gpufloat table min --chip h100,x86\n  gpufloat table fp4")]
    Table(Table),
    /// Print corner cases and their results in hex, for testing another implementation
    #[command(
        after_help = "Example:\n  gpufloat vectors fma.rz.f32 --chip h100 --flags --random 1000"
    )]
    Vectors(Vectors),
    /// Run one instruction on many cases: a line of hex operands in, a line of hex results out
    #[command(after_help = "\
Examples:
  echo 3f800000 33800000 | gpufloat batch add.rp.f32 --chip h100 --flags
  gpufloat batch cvt.rn.bf16.f32 --chip a100 --header cases.csv
  gpufloat batch 'y - x' --chip mi300x --header --decimal values.csv")]
    Batch(Batch),
    /// Sweep an instruction's inputs, and print a digest for each block
    #[command(
        after_help = "Example:\n  gpufloat digest cvt.rzi.f32.f32 --chip sm_90 --blocks 0,127"
    )]
    Digest(Digest),
    /// Multiply matrices from .npy files, as a chip's matrix unit does
    #[command(after_help = "\
Examples:
  gpufloat matmul a.npy b.npy --preset torch-bf16 -o d.npy
  gpufloat matmul a.npy b.npy --chip mi300x --format bf16 --round-inputs nearest-even --split-k 4")]
    Matmul(super::matmul::Arguments),
    /// Launch a kernel on its whole grid, with buffers from .npy files
    #[command(after_help = "\
Examples:
  gpufloat run saxpy.cu --chip h100 --grid 4 --block 256 1000 2.5 x=x.npy y=y.npy --out results
  gpufloat run softmax.ptx:softmax --chip a100 --grid 8 --block 128 --shared 16 x.npy 'f32[8,500]' 500 --births
  gpufloat run kernel.ptx --chip h100 --explicit > explicit.ptx")]
    Run(super::run::Arguments),
    /// List the chips, or a chip's instructions with their evidence
    #[command(after_help = "Examples:\n  gpufloat list\n  gpufloat list --chip 'RTX 4090' --json")]
    List(List),
    /// List the compilers that were found, for NVIDIA and for AMD
    #[command(after_help = "Example:\n  gpufloat compilers --json")]
    Compilers(Output),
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
  gpufloat validate --report my-card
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

/// What is run, where, and how.
#[derive(Args)]
pub struct Subject {
    /// An instruction as the vendor's assembler spells it, an operation (div, min, e4m3), an
    /// expression, a line of assembly, or FILE.cu:ENTRY or FILE.ptx:ENTRY
    #[arg(value_name = "OP")]
    pub source: String,
    /// Targets, products or architectures, joined by commas, or `all`
    #[arg(long, value_name = "A,B,...")]
    pub chip: Vec<String>,
    /// AMD's MODE register: in hex (0x3f0), as a preset (compute, graphics), or as fields
    /// (round32=up,denorm32=flush,ieee=0)
    #[arg(long, value_name = "M")]
    pub mode: Option<String>,
    /// The type of the variables (f16), or of some (x=bf16,n=s32) [default: f32]
    #[arg(long = "type", value_name = "T", help_heading = COMPILER)]
    pub types: Vec<String>,
    #[command(flatten)]
    pub compiling: Compiling,
}

const COMPILER: &str = "Options for expressions and source";

/// How an expression or source becomes instructions.
#[derive(Args)]
pub struct Compiling {
    /// Fuse products into sums [default: on, except on x86 and ieee]
    #[arg(long, visible_alias = "fmad", value_name = "on|off", value_parser = BoolishValueParser::new(), hide_possible_values = true, help_heading = COMPILER)]
    pub contract: Option<bool>,
    /// Flush subnormals to zero
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "true|false", hide_possible_values = true, help_heading = COMPILER)]
    pub ftz: Option<bool>,
    /// How GPUs divide and take square roots in f32: precise, fast or approximate
    #[arg(long, value_name = "KIND", default_value = "precise", help_heading = COMPILER)]
    pub division: Division,
    /// Flush, divide approximately, and take intrinsics for the math library, as nvcc's option does
    #[arg(long = "use_fast_math", alias = "use-fast-math", help_heading = COMPILER)]
    pub fast_math: bool,
    /// The compiler: nvrtc, nvcc, clang, a version such as 12.9, a path, or none [default: the first found]
    #[arg(long, value_name = "WHICH", help_heading = COMPILER)]
    pub compiler: Option<String>,
    /// Define a macro in the source
    #[arg(short = 'D', value_name = "NAME[=VALUE]", help_heading = COMPILER)]
    pub macros: Vec<String>,
    /// Look for the source's headers in this folder
    #[arg(short = 'I', value_name = "DIR", help_heading = COMPILER)]
    pub folders: Vec<String>,
    /// As nvcc's option, for source
    #[arg(long, value_name = "true|false", hide_possible_values = true, help_heading = COMPILER)]
    pub prec_div: Option<bool>,
    /// As nvcc's option, for source
    #[arg(long, value_name = "true|false", hide_possible_values = true, help_heading = COMPILER)]
    pub prec_sqrt: Option<bool>,
    /// The dialect of C++, such as c++20
    #[arg(long, value_name = "DIALECT", help_heading = COMPILER)]
    pub std: Option<String>,
    /// Pass any other flag to the compiler, as in --compiler-flag=-G
    #[arg(long, value_name = "FLAG", help_heading = COMPILER)]
    pub compiler_flag: Vec<String>,
}

#[derive(Args)]
pub struct Question {
    #[command(flatten)]
    pub subject: Subject,
    /// Bit patterns (0x3f800000, 0b0110) or values (1.5, -0, 1e-5, 0x1.8p3, 2^-16, 7/512, inf,
    /// nan), in order or as NAME=VALUE
    #[arg(value_name = "OPERAND")]
    pub operands: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Eval {
    #[command(flatten)]
    pub question: Question,
    #[command(flatten)]
    pub device: Device,
}

#[derive(Args)]
pub struct Device {
    /// What runs it [default: cpu]
    #[arg(long)]
    pub backend: Option<Backend>,
    /// Which of the vendor's cards, counted from 0 [default: 0]
    #[arg(long, value_name = "N")]
    pub card: Option<usize>,
}

#[derive(Args)]
pub struct Sampling {
    /// Try at most this many cases [default: all if there are at most 2^32, else 2^20]
    #[arg(long, value_name = "N")]
    pub samples: Option<NonZeroU64>,
    /// Chooses the sample
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Diff {
    #[command(flatten)]
    pub subject: Subject,
    /// The other side, then any ranges: NAME=VALUE, NAME=LOW..HIGH or NAME=LOW..=HIGH. Either side
    /// may end in @ and its own settings (@mi300x,ftz,contract=off,compiler=12.9,round32=up), and
    /// B may be those alone
    #[arg(value_name = "B|RANGE")]
    pub rest: Vec<String>,
    #[command(flatten)]
    pub sampling: Sampling,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Accuracy {
    #[command(flatten)]
    pub subject: Subject,
    /// For any operand, in order or after NAME=: VALUE, LOW..HIGH or LOW..=HIGH [default: all]
    #[arg(value_name = "RANGE")]
    pub ranges: Vec<String>,
    /// The true value, as an expression [default: what OP means]
    #[arg(long, value_name = "EXPRESSION")]
    pub reference: Option<String>,
    /// Draw the errors into this SVG file
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// How the plot lays out its operand: linear, or patterns for equally many values in each step
    /// [default: whichever suits the range]
    #[arg(long, value_name = "KIND", requires = "plot")]
    pub axis: Option<PlotAxis>,
    #[command(flatten)]
    pub sampling: Sampling,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Table {
    #[command(flatten)]
    pub subject: Subject,
    /// Operands to hold fixed, as NAME=VALUE
    #[arg(value_name = "OPERAND")]
    pub ranges: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Vectors {
    #[command(flatten)]
    pub subject: Subject,
    /// Add each case's flags, as batch does
    #[arg(long)]
    pub flags: bool,
    /// Add this many random cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub random: usize,
    /// Chooses them
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    /// The model
    Cpu,
    /// An NVIDIA card in this machine
    Cuda,
    /// An AMD card in this machine
    Hip,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Validator {
    /// An NVIDIA card, instruction by instruction
    Cuda,
    /// An AMD card, likewise, with its flags
    Hip,
    /// Any card, through WGSL
    Wgpu,
}

#[derive(Args)]
pub struct Batch {
    #[command(flatten)]
    pub subject: Subject,
    #[command(flatten)]
    pub device: Device,
    /// The cases, with operands split by blanks, tabs, commas or semicolons [default: standard input]
    pub file: Option<PathBuf>,
    /// Add each case's flags: 01 invalid, 02 denormal, 04 divide by zero, 08 overflow,
    /// 10 underflow, 20 inexact, 40 integer divide by zero
    #[arg(long)]
    pub flags: bool,
    /// Take the first line for a header. Names in it that are the operands' bind their columns
    #[arg(long)]
    pub header: bool,
    /// Read the operands as values (1.5, -1e-5, inf), and not as hex
    #[arg(long)]
    pub decimal: bool,
}

#[derive(Args)]
pub struct Digest {
    #[command(flatten)]
    pub subject: Subject,
    #[command(flatten)]
    pub device: Device,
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

fn minutes(text: &str) -> Result<Duration, &'static str> {
    let duration =
        text.parse().ok().and_then(|it: f64| Duration::try_from_secs_f64(60.0 * it).ok());
    duration.ok_or("give a number of minutes, such as 2.5")
}

#[derive(Args)]
pub struct Validate {
    /// How the card is reached [default: cuda, hip or wgpu, whichever finds one]
    #[arg(long)]
    pub backend: Option<Validator>,
    /// Which of the vendor's cards, counted from 0 [default: 0]
    #[arg(long, value_name = "N")]
    pub card: Option<usize>,
    /// In a few minutes, write a small capture into this folder, a report for a bug tracker in it, and
    /// all of it as DIR.zip. If it holds a run that was cut short, go on with that
    #[arg(long, value_name = "DIR", conflicts_with_all = ["save", "resume"])]
    pub report: Option<PathBuf>,
    /// Begin nothing after so many minutes [default: 4 with --report, else no limit]
    #[arg(long, value_name = "N", value_parser = minutes)]
    pub minutes: Option<Duration>,
    /// On a card, at most so many cases of each form, apart from its sweep
    #[arg(long, value_name = "N")]
    pub cases: Option<NonZeroUsize>,
    /// On an AMD card, only this MODE [default: five, which give each field every value]
    #[arg(long, value_name = "M")]
    pub mode: Option<String>,
    /// Write what the card returned into this new folder
    #[arg(long, value_name = "DIR")]
    pub save: Option<PathBuf>,
    /// Use no card, but the captures in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["backend", "save", "card", "report", "minutes", "cases", "mode"])]
    pub replay: Option<PathBuf>,
    /// The model that the captures are compared with [default: the one in their manifest]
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
    /// On a card: as --save, but go on with what this folder holds. In a replay: note each sweep that
    /// matches in this file, and skip those that it already holds
    #[arg(long, value_name = "DIR|FILE", conflicts_with = "save")]
    pub resume: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}
