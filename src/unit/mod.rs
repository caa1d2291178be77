//! The few kinds of hardware unit that every instruction is wired from.
//!
//! A unit's `eval` is its definition, in integers. Its `map` is a shortcut to that definition over
//! many lanes, which may use the host's floating-point unit.

mod arithmetic;
mod carrier;
mod convert;
mod direction;
mod exceptions;
mod integers;
mod lanes;
mod logic;
#[cfg(target_arch = "x86_64")]
mod mxcsr;
mod nans;
mod narrow;
mod narrower;
mod native;
mod residual;
mod rules;
mod saturating;
mod scale;
mod table;

pub(crate) use arithmetic::{Arithmetic, Operation};
pub(crate) use carrier::widen;
pub(crate) use convert::Convert;
pub(crate) use exceptions::{Denormal, ExactAt, Exceptions, Raise};
pub(crate) use integers::{FromInteger, ToInteger};
pub(crate) use lanes::{Lanes, MOST_BYTES, SPARES, Settings, each, unsure, zeros};
pub(crate) use logic::*;
pub(crate) use nans::{Nans, Prefer};
pub(crate) use narrower::Narrower;
pub(crate) use rules::{Either, Narrow, Wide, inferred, plain, rule};
pub(crate) use saturating::Saturating;
pub(crate) use scale::Scale;
pub(crate) use table::{Host, Table, table};

use crate::{
    Flags,
    arith::Log,
    format::{Bits, Word},
};

/// What a unit reads. An input that is not connected is zero.
pub(crate) type Inputs<W = u64> = [W; 4];

/// The input that carries the random bits of stochastic rounding.
pub(crate) const RANDOM: usize = 3;

pub(crate) trait Unit: Send + Sync + 'static {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64;

    /// The same definition, with an observer that keeps what it reports.
    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.eval(inputs, &mut log.flags)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        lanes.by_definition(self)
    }

    /// Whether [`Self::map_short`] serves. See [`Logic::is_short`].
    fn has_short_lanes(&self) -> bool {
        false
    }

    /// As [`Self::map`], without flags.
    fn map_short(&self, _: Lanes<u16>) -> Flags {
        unreachable!("the unit has no 16-bit lanes")
    }

    /// Whether to run in 64-bit lanes even when all operands and results fit 32 bits.
    fn needs_wide_lanes(&self, _: Settings) -> bool {
        false
    }

    /// Whether its vector path is one of the host's instructions.
    fn is_native(&self, _: Settings) -> bool {
        false
    }
}

/// A unit whose definition has no branches, and so is its own vector path.
pub(crate) trait Logic: Copy + Send + Sync + 'static {
    /// Whether `apply` ever raises a flag.
    const RAISES: bool = false;

    fn apply<W: Bits>(self, inputs: Inputs<W>, flags: &mut Flags) -> W;

    /// Says what is worth saying about a result that `apply` gave.
    fn describe(self, _: Inputs, _result: u64, _: &mut Log) {}

    /// Whether it works in 16-bit lanes, and its result fits them, so long as its inputs do.
    fn is_short(self) -> bool {
        false
    }

    /// Fills the output and says so, if there is a cheaper way for these lanes, which raises nothing.
    fn shortcut<W: Bits>(self, _: &mut Lanes<W>) -> bool {
        false
    }
}

fn apply_all<L: Logic, W: Bits>(logic: L, mut lanes: Lanes<W>) -> Flags {
    if logic.shortcut(&mut lanes) {
        Flags::NONE
    } else if L::RAISES {
        lanes.each(
            #[inline(always)]
            move |inputs, _, flags| logic.apply(inputs, flags),
        )
    } else {
        each!(lanes, |inputs| logic.apply(inputs, &mut Flags::default()))
    }
}

impl<L: Logic> Unit for L {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.apply(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        let result = self.apply(inputs, &mut log.flags);
        self.describe(inputs, result, log);
        result
    }

    fn map<W: Word>(&self, lanes: Lanes<W>) -> Flags {
        apply_all(*self, lanes)
    }

    fn has_short_lanes(&self) -> bool {
        self.is_short()
    }

    fn map_short(&self, lanes: Lanes<u16>) -> Flags {
        apply_all(*self, lanes)
    }
}
