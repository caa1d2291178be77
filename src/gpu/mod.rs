//! Runs instructions on a real GPU.

mod card;
#[cfg(feature = "cuda")]
mod cuda;
mod fragments;
mod ptx;
#[cfg(feature = "wgpu")]
mod wgsl;

pub use card::Card;
#[cfg(feature = "cuda")]
pub use cuda::Cuda;
pub use ptx::ptx;
#[cfg(feature = "wgpu")]
pub use wgsl::Wgpu;

use crate::{Error, ErrorKind};

fn no_device(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Device, cause.to_string())
}
