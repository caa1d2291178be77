//! What the vector paths are made of.

pub(super) mod direction;
pub(super) mod error_term;
#[cfg(target_arch = "x86_64")]
mod f16c;
pub(super) mod host_float;
#[cfg_attr(target_arch = "x86_64", path = "mxcsr.rs")]
#[cfg_attr(target_arch = "aarch64", path = "fpcr.rs")]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), path = "no_host_loop.rs")]
mod host_loop;
mod lanes;
pub(super) mod narrow;
pub(super) mod narrower;
pub(super) mod native;

pub(crate) use direction::by_sign;
pub(crate) use host_float::widen;
pub(crate) use host_loop::HostLoop;
pub(crate) use lanes::{Lanes, MOST_BYTES, SPARES, Settings, each, unsure, zeros};
pub(crate) use narrower::{Case, Narrower};
