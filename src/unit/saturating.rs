//! An operation and a clamp, as one unit.

use super::{Arithmetic, Clamp, Inputs, Unit};
use crate::{Flags, arith::Log};

/// An operation, and then a clamp to the range from +0 to 1.
pub(crate) struct Saturating(pub Arithmetic);

impl Saturating {
    pub fn clamp(&self) -> Clamp {
        Clamp::unit_interval(self.0.rounder.layout, false)
    }
}

impl Unit for Saturating {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.clamp().eval([self.0.eval(inputs, flags), 0, 0, 0], flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.clamp().observe([self.0.observe(inputs, log), 0, 0, 0], log)
    }
}
