//! Conversions to and from integers.

use super::{Inputs, RANDOM, Unit};
use crate::{
    Flags, Rounding,
    arith::{Integer, Log, Observer, Rounder, Rule},
    format::Layout,
};

/// From a format to an integer, saturating.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ToInteger {
    pub from: Layout,
    /// Whether a subnormal operand counts as zero.
    pub flush: bool,
    pub to: Integer,
    pub rounding: Rounding,
    /// What a NaN becomes.
    pub nan: u64,
}

impl ToInteger {
    fn define(&self, inputs: Inputs, observer: &mut impl Observer) -> u64 {
        let a = observer.read(&self.from, self.flush, inputs[0]);
        let result = self.to.round(a, self.rounding, inputs[RANDOM] as u32, observer);
        observer.raise_if(result.is_none(), Flags::INVALID);
        let text = "A NaN has no integer value, so the chip gives a fixed one.";
        observer.decided_if(result.is_none(), Rule::Nan, text);
        result.unwrap_or(self.nan)
    }
}

impl Unit for ToInteger {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }
}

/// From an integer to a format.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FromInteger {
    pub from: Integer,
    pub rounder: Rounder,
}

impl FromInteger {
    fn define(&self, inputs: Inputs, observer: &mut impl Observer) -> u64 {
        // Only a scale has no result for an integer: a negative one.
        let result =
            self.rounder.round(self.from.decode(inputs[0]), inputs[RANDOM] as u32, observer);
        observer.raise_if(result.is_none(), Flags::INVALID);
        result.unwrap_or(self.rounder.layout.nan)
    }
}

impl Unit for FromInteger {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }
}
