//! The few kinds of hardware unit that every instruction is wired from.
//!
//! These are the definitions, in integers. Quicker ways to the same bits are in [`crate::fast`].

mod arithmetic;
mod convert;
mod exceptions;
mod integers;
mod logic;
mod nans;
mod rules;
mod saturating;
mod scale;
mod table;

pub(crate) use arithmetic::{Arithmetic, Operation};
pub(crate) use convert::Convert;
pub(crate) use exceptions::{ExactAt, Exceptions, Raise};
pub(crate) use integers::{FromInteger, ToInteger};
pub(crate) use logic::*;
pub(crate) use nans::{Nans, Prefer};
pub(crate) use rules::{AnyWidthRule, Plain, Rule32, Rule64, inferred, plain, rule};
pub(crate) use saturating::Saturating;
pub(crate) use scale::Scale;
pub(crate) use table::{Columns, Host, ROWS, Table, table};

use crate::{Flags, arith::Log, format::Bits};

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
}

/// A unit whose definition has no branches, and holds for integers of any width.
pub(crate) trait Logic: Copy + Send + Sync + 'static {
    /// Whether `apply` ever raises a flag.
    const RAISES: bool = false;

    fn apply<W: Bits>(self, inputs: Inputs<W>, flags: &mut Flags) -> W;

    /// Says what is worth saying about a result that `apply` gave.
    fn describe(self, _: Inputs, _result: u64, _: &mut Log) {}
}

impl<L: Logic> Unit for L {
    #[inline(always)]
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.apply(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        let result = self.apply(inputs, &mut log.flags);
        self.describe(inputs, result, log);
        result
    }
}
