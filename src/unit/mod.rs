//! The few kinds of hardware unit that every instruction is wired from.
//!
//! A unit's `eval` is its definition, in integers. Its `map` is a shortcut to that definition over
//! many lanes, which may use the host's floating-point unit.

mod arithmetic;
mod carrier;
mod convert;
mod exceptions;
mod lanes;
mod logic;
mod nans;
mod narrow;
mod native;
mod rules;
mod scale;
mod table;

pub(crate) use arithmetic::{Arithmetic, Operation};
pub(crate) use carrier::widen;
pub(crate) use convert::{Convert, FromInteger, ToInteger};
pub(crate) use exceptions::{Denormal, ExactAt, Exceptions, Raise};
pub(crate) use lanes::{Lanes, MOST_BYTES, SPARES, Settings, zeros};
pub(crate) use logic::*;
pub(crate) use nans::{Nans, Prefer};
pub(crate) use narrow::Narrower;
pub(crate) use native::Saturating;
pub(crate) use rules::{narrow_rule, plain, rule, wide_rule};
pub(crate) use scale::Scale;
pub(crate) use table::{Table, table};

use crate::{Flags, arith::Log, format::Word};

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

    fn apply<W: Word>(self, inputs: Inputs<W>, flags: &mut Flags) -> W;

    /// Says what is worth saying about a result that `apply` gave.
    fn describe(self, _: Inputs, _result: u64, _: &mut Log) {}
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

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let logic = *self;
        if !L::RAISES {
            return lanes::each!(lanes, |inputs| logic.apply(inputs, &mut Flags::default()));
        }
        lanes.each(
            #[inline(always)]
            move |inputs, _, flags| logic.apply(inputs, flags),
        )
    }
}
