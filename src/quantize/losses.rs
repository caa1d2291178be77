//! Counts what a narrowing lost.

use std::ops::Add;

use crate::{
    Flags, Format, Overflow, Rounding,
    arith::{Rounder, Value},
};

/// How many elements met each fate on their way into a format. None is counted twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Losses {
    /// They were not zero, and became zero.
    pub flushed: u64,
    /// They lay beyond the largest finite value, and became it.
    pub saturated: u64,
    /// They were finite, and became infinite.
    pub overflowed: u64,
    /// They were NaN, or became NaN.
    pub nan: u64,
}

impl Losses {
    /// Judges pairs of bit patterns: an element in `from`, and what it became in `to`.
    #[inline(always)]
    pub fn count(from: Format, to: Format, pairs: impl IntoIterator<Item = (u64, u64)>) -> Self {
        let limit = largest_within(from, to);
        let (from, to, mut losses) = (*from.layout(), *to.layout(), Self::default());
        for (before, after) in pairs {
            let is_number = !from.is_nan(before) & !to.is_nan(after);
            let count = |fate: bool| u64::from(is_number & fate);
            let is_largest = to.magnitude_of(after) == to.max_finite;
            losses.flushed += count(!from.is_zero(before) & to.is_zero(after));
            losses.saturated += count((from.magnitude_of(before) > limit) & is_largest);
            losses.overflowed += count(!from.is_infinite(before) & to.is_infinite(after));
            losses.nan += u64::from(!is_number);
        }
        losses
    }
}

/// The largest finite value of `from` that is not beyond that of `to`.
fn largest_within(from: Format, to: Format) -> u64 {
    let down = Rounder { overflow: Overflow::Saturate, ..Rounder::new(from, Rounding::Down) };
    let largest = Value::decode(to.layout(), to.max_finite().bits());
    down.round(largest, 0, &mut Flags::default()).expect("a positive number")
}

impl Add for Losses {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            flushed: self.flushed + other.flushed,
            saturated: self.saturated + other.saturated,
            overflowed: self.overflowed + other.overflowed,
            nan: self.nan + other.nan,
        }
    }
}
