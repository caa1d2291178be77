//! Runs instructions on a real GPU.

#[cfg(feature = "cuda")]
mod amdgcn;
#[cfg(feature = "cuda")]
mod assembler;
mod card;
#[cfg(feature = "cuda")]
mod device;
#[cfg(feature = "cuda")]
mod driver;
mod fragments;
mod ptx;
#[cfg(feature = "wgpu")]
mod wgsl;

pub use card::Card;
#[cfg(feature = "cuda")]
pub use device::{Cuda, Gpu};
pub use ptx::ptx;
#[cfg(feature = "wgpu")]
pub use wgsl::Wgpu;

use crate::{Error, ErrorKind};

/// The threads in each block of an instruction's kernels.
const GROUP: u32 = 256;

fn no_device(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Device, cause.to_string())
}

fn no_kernel(reason: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("no kernel runs it on a card: {reason}"))
}
