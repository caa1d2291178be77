//! The very bits that a GPU's arithmetic units give, on any CPU.
//!
//! Name a [`Chip`], resolve an [`Instruction`] once, and run it on values or on slices:
//!
//! ```
//! let h100 = gpufloat::chip("H100")?;
//! let multiply = h100.instruction("mul.rn.ftz.f32")?;
//!
//! // The product would round up to the smallest normal value, yet the chip flushes it.
//! let product: f32 = multiply.eval((f32::MIN_POSITIVE, 0.99999994_f32))?;
//! assert_eq!(product, 0.0);
//!
//! // Unsigned integers stand for the raw bits of any type.
//! let to_fp8 = gpufloat::chip("ieee")?.instruction("cvt.rn.satfinite.e4m3.f32")?;
//! let mut bytes = [0_u8; 3];
//! to_fp8.map(&[1.0_f32, -0.3, 1e6], &mut bytes)?;
//! assert_eq!(bytes, [0x38, 0xaa, 0x7e]);
//!
//! // Every answer says how well it is known.
//! assert_eq!(multiply.evidence(), gpufloat::Evidence::Sampled);
//! # Ok::<(), gpufloat::Error>(())
//! ```
//!
//! - [`Element`] lists the Rust types that hold operands and results.
//! - [`Format`] and [`Float`] decode, print and parse every format from fp4 to f64.
//! - [`Mode`] is AMD's MODE register, and an [`Alu`] adds its sticky flags and its waves.
//! - [`Matmul`] is a whole matrix product, as a chip's matrix unit computes it.
//! - [`Cpu`] caps the vector level and the threads of slice calls. Results depend on neither, nor
//!   on the rounding mode or flush-to-zero state of the calling thread.
//! - Bad input gives an [`Error`], never a panic.
//!
//! With default features off, that is all there is. The feature `query` adds reports that print as
//! text or JSON, `kernel` whole kernels, `compiler` CUDA source and its like, `files` the readers of
//! cases and captures, `cuda` and `wgpu` real GPUs, and `cli` the command.

// What only the optional modules call is unused without them.
#![cfg_attr(not(all(feature = "cuda", feature = "compiler")), allow(dead_code, unused_imports))]

#[cfg(feature = "kernel")]
mod amdgcn;
mod arith;
mod bulk;
#[cfg(feature = "query")]
mod cases;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "compiler")]
pub mod compiler;
#[cfg(all(feature = "query", not(feature = "compiler")))]
#[path = "compiler/absent.rs"]
mod compiler;
mod dot;
mod error;
#[cfg(feature = "query")]
mod exact;
mod fast;
#[cfg(feature = "files")]
pub mod files;
mod format;
#[cfg(feature = "files")]
pub mod gpu;
mod isa;
#[cfg(feature = "kernel")]
pub mod kernel;
#[cfg(feature = "query")]
mod machine;
mod matrix;
#[path = "../models/mod.rs"]
mod models;
#[cfg(feature = "query")]
pub mod program;
#[cfg(feature = "query")]
mod ptx;
pub mod quantize;
#[cfg(feature = "query")]
pub mod query;
mod simd;
mod sorted;
mod text;
mod unit;
#[cfg(feature = "files")]
pub mod validate;

pub use arith::{Flags, Overflow, Rounding, Rule};
pub use bulk::{Cpu, Evaluator, Sweep};
pub use dot::DotShape;
pub use error::{Error, ErrorKind, Result};
pub use float8;
pub use format::{Class, Float, Format};
pub use half;
pub use isa::{Element, Evidence, Instruction, OperandSlices, Operands, Outcome, Type};
pub use matrix::{Matmul, Matrix};
pub use models::{Alu, Chip, Denormals, Mode, Vendor, chip};
pub use simd::Simd;

/// Whether rules are compiled in several copies, each with some choices as constants. In a browser
/// every copy is downloaded, and a call from JavaScript costs far more than one saves.
const SPECIALISES: bool = cfg!(not(target_family = "wasm"));

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct RustPageExamples;
