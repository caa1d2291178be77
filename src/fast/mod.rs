//! Quicker ways to the bits that the definitions in [`crate::unit`] give. A file here speeds up
//! the units in its namesake there, if it has one.

mod any_unit;
mod arithmetic;
mod convert;
mod exceptions;
mod integers;
mod logic;
mod mostly;
mod rules;
mod saturating;
pub(crate) mod scalar;
mod scale;
mod table;
pub(crate) mod vector;

pub(crate) use any_unit::AnyUnit;
pub(crate) use logic::FastLogic;
pub(crate) use mostly::{Mostly, RARE};
use scalar::Ready;
use vector::{HostLoop, Lanes, Settings};

use crate::{Flags, format::Word, unit::Unit};

/// A unit with its quicker paths. By default, each is the definition.
pub(crate) trait Accelerated: Unit {
    /// A function of one case that is quicker than the definition, if there is one.
    fn specialised(&self, _wants_flags: bool) -> Option<Ready> {
        None
    }

    /// Runs it over many lanes. It may use the host's floating-point unit.
    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        lanes.by_definition(self)
    }

    /// Whether [`Self::map_16`] serves, so long as its inputs fit.
    fn fits_16_bit_lanes(&self) -> bool {
        false
    }

    /// As [`Self::map`], without flags.
    fn map_16(&self, _: Lanes<u16>) -> Flags {
        unreachable!("the unit has no 16-bit lanes")
    }

    /// Whether to run in 64-bit lanes even when all operands and results fit 32 bits.
    fn needs_64_bit_lanes(&self, _: Settings) -> bool {
        false
    }

    /// The loop that does all its work, so long as no result is a NaN.
    fn host_loop(&self, _: Settings) -> Option<HostLoop> {
        None
    }

    /// Whether its vector path is one of the host's instructions.
    fn is_native(&self, _: Settings) -> bool {
        false
    }
}
