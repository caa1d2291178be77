//! Conversion with a power of two on the way.

use super::{Convert, Inputs, Unit};
use crate::{
    Flags,
    arith::{Log, Observer, Value},
};

/// Converts a times 2^b, where b is an `i32`. Where c is not zero, the result is a NaN.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale(pub Convert);

impl Scale {
    fn define(&self, [a, b, c, random]: Inputs, observer: &mut impl Observer) -> u64 {
        let Self(unit) = self;
        let scaled = observer.read(&unit.from, unit.flush, a).times_power_of_two(b as i32);
        let result =
            unit.rounder.round(if c == 0 { scaled } else { Value::NAN }, random as u32, observer);
        result.unwrap_or_else(|| unit.nan(a, observer))
    }
}

impl Unit for Scale {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }
}
