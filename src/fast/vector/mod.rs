//! What the vector paths are made of.

pub(super) mod direction;
pub(super) mod error_term;
pub(super) mod host_float;
mod lanes;
#[cfg_attr(not(target_arch = "x86_64"), path = "no_mxcsr.rs")]
mod mxcsr;
pub(super) mod narrow;
pub(super) mod narrower;
pub(super) mod native;

pub(crate) use direction::by_sign;
pub(crate) use host_float::widen;
pub(crate) use lanes::{Lanes, MOST_BYTES, SPARES, Settings, each, unsure, zeros};
pub(crate) use mxcsr::HostLoop;
pub(crate) use narrower::{Case, Narrower};
