//! The steps that adders share: cutting terms to a common grid, and rounding their sum.

use super::{Exponents, Number};
use crate::{
    Flags, Format, Rounding,
    arith::{Aligned, Event, Kind, Observer, Rounded, Rule, TermName},
};

/// Only where all terms are zero, or one is not finite, would a grid lie further out.
const REACH: i32 = 1000;

/// The multiples of a power of two.
#[derive(Clone, Copy)]
pub(crate) struct Grid<X> {
    exponent: Exponents,
    per_unit: X,
}

impl<X: Number> Grid<X> {
    #[inline(always)]
    pub fn new(exponent: Exponents) -> Self {
        let exponent = exponent.at_least(-REACH).nominal(-REACH, REACH);
        Self { exponent, per_unit: X::power_of_two(Exponents::all(0) - exponent) }
    }

    /// `x`, as a whole number of units.
    #[inline(always)]
    pub fn count(&self, x: X, rounding: Rounding) -> X {
        x.times(self.per_unit).whole(rounding, &mut Flags::default())
    }

    #[inline(always)]
    pub fn value(&self, count: X) -> X {
        count.times(X::power_of_two(self.exponent))
    }

    /// Reports that `x` takes part as `count` units, and gives that.
    #[inline(always)]
    pub fn enter(&self, name: TermName, x: X, count: X, observer: &mut impl Observer) -> X {
        if let (Some(value), Some(kept)) = (x.scalar_value(), self.value(count).scalar_value()) {
            observer.sees(Event::Aligned(Aligned {
                name,
                value,
                kept,
                last_place: self.exponent.first(),
            }));
        }
        count
    }

    /// As [`Self::count`], and reports it.
    #[inline(always)]
    pub fn align(
        &self,
        name: TermName,
        x: X,
        rounding: Rounding,
        observer: &mut impl Observer,
    ) -> X {
        self.enter(name, x, self.count(x, rounding), observer)
    }
}

/// How a step's sum is rounded. Whatever the rounding, overflow gives infinity.
#[derive(Clone, Copy)]
pub(crate) struct Precision {
    pub fraction_bits: i32,
    pub rounding: Rounding,
    /// The exponent below which bits are lost.
    pub lowest: i32,
    pub highest: i32,
}

impl Precision {
    pub const fn of(format: Format, rounding: Rounding) -> Self {
        let layout = format.layout();
        Self {
            fraction_bits: layout.fraction_bits as i32,
            rounding,
            lowest: layout.min_exponent,
            highest: layout.bias,
        }
    }

    #[inline(always)]
    pub fn round<X: Number>(&self, x: X, observer: &mut impl Observer) -> X {
        let grid = Grid::<X>::new(x.leading().at_least(self.lowest) - self.fraction_bits);
        let count = x
            .times(grid.per_unit)
            .whole(self.rounding, &mut InUnits(observer, grid.exponent.first()));
        let rounded = grid.value(count);
        let overflows = rounded
            .scalar_value()
            .is_some_and(|value| value.kind == Kind::Finite && value.exponent > self.highest);
        observer.decided_if(
            overflows,
            Rule::Overflow,
            "The sum is beyond the format, and becomes infinity.",
        );
        rounded.infinite_above(self.highest)
    }
}

/// Passes on what is rounded, in units of this power of two.
struct InUnits<'a, O>(&'a mut O, i32);

impl<O: Observer> Observer for InUnits<'_, O> {
    fn raise_if(&mut self, _: bool, _: Flags) {}

    fn sees(&mut self, event: Event) {
        if let Event::Rounded(rounded) = event {
            let value = rounded.value.times_power_of_two(self.1);
            self.0.sees(Event::Rounded(Rounded { value, last_place: self.1, ..rounded }));
        }
    }
}
