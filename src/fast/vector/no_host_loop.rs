//! On hosts other than x86-64 and AArch64, no loop sets the floating-point environment itself.

use super::Settings;
use crate::{Flags, unit::Arithmetic};

/// There is never one.
#[derive(Clone, Copy)]
pub(crate) struct HostLoop {
    pub lane_bytes: usize,
    never: std::convert::Infallible,
}

impl HostLoop {
    pub fn rounds_as<W>(_: &Arithmetic, _: Settings) -> bool {
        false
    }

    pub fn new<const SATURATES: bool>(_: &Arithmetic, _: Settings) -> Option<Self> {
        None
    }

    pub fn run(&self, _: [&[u8]; 3], _: &mut [u8]) -> Option<(Flags, bool)> {
        match self.never {}
    }
}
