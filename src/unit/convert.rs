//! Conversions between formats.

use super::{Inputs, Nans, RANDOM, Unit};
use crate::{
    Flags,
    arith::{Log, Observer, Rounder},
    format::Layout,
};

/// From one format to another, or to an integral value of the same one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convert {
    pub from: Layout,
    /// Whether a subnormal operand counts as zero.
    pub flush: bool,
    /// Whether to round to an integral value. As in IEEE 754, that is never inexact.
    pub integral: bool,
    pub rounder: Rounder,
    pub nans: Nans,
}

impl Convert {
    fn define(&self, inputs: Inputs, observer: &mut impl Observer) -> u64 {
        let (a, random) = (observer.read(&self.from, self.flush, inputs[0]), inputs[RANDOM] as u32);
        let exact =
            if self.integral { a.integral(self.rounder.rounding, random, observer) } else { a };
        self.rounder.round(exact, random, observer).unwrap_or_else(|| self.nan(inputs[0], observer))
    }

    pub fn nan(&self, a: u64, observer: &mut impl Observer) -> u64 {
        self.nans.choose(&self.from, &self.rounder.layout, [a, 0, 0], observer)
    }
}

impl Unit for Convert {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }
}
