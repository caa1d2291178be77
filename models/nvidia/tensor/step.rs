//! The tensor core's step: terms are cut toward zero to a common grid, and added exactly.

use crate::{
    Format,
    Rounding::{NearestEven, TowardZero},
    arith::{Observer, TermName},
    dot::{Adder, Cutting, Exponents, Grid, Number, Precision, Term},
};

/// `GROUP` neighbouring products are added exactly before they are aligned.
#[derive(Clone, Copy)]
pub(super) struct Core<const GROUP: usize> {
    /// The products of the instruction, and of one step.
    pub length: usize,
    pub step: usize,
    /// The bits that are kept below the largest exponent.
    pub kept_bits: i32,
    /// The largest exponent counts as at least this.
    pub floor: i32,
    pub precision: Precision,
    pub nan: u64,
}

impl<const GROUP: usize> Core<GROUP> {
    /// One step, over the products at `place(0)`, `place(1)` and so on.
    #[inline(always)]
    fn step<X: Number>(
        &self,
        product: &impl Fn(usize) -> Term<X>,
        place: impl Fn(usize) -> usize,
        (name, c): (TermName, X),
        observer: &mut impl Observer,
    ) -> X {
        let Precision { lowest, highest, .. } = self.precision;
        let mut top = Exponents::all(self.floor);
        for i in 0..self.step {
            top = top.max(product(place(i)).exponent);
        }
        let grid = Grid::new(top.max(c.leading().nominal(lowest, highest)) - self.kept_bits);
        let mut sum = grid.align(name, c, TowardZero, observer);
        for group in 0..self.step / GROUP {
            let first = place(group * GROUP);
            let mut term = product(first).value;
            for k in first + 1..first + GROUP {
                term = term.plus(product(k).value);
            }
            sum = sum.plus(grid.align(
                TermName::Products { first, count: GROUP, stride: 1 },
                term,
                TowardZero,
                observer,
            ));
        }
        // No zero is negative.
        self.precision.round(grid.value(sum), observer).plus(X::ZERO)
    }
}

impl<const GROUP: usize> Adder for Core<GROUP> {
    #[inline(always)]
    fn sum<X: Number>(
        self,
        product: impl Fn(usize) -> Term<X>,
        mut c: X,
        observer: &mut impl Observer,
    ) -> X {
        let mut first = 0;
        while first < self.length {
            c = self.step(
                &product,
                #[inline(always)]
                |i| first + i,
                (TermName::accumulator(first), c),
                observer,
            );
            first += self.step;
        }
        c
    }

    fn only_nan(self) -> Option<u64> {
        Some(self.nan)
    }

    fn cutting(self) -> Option<Cutting> {
        let Self { step, kept_bits, precision, .. } = self;
        let cuts = GROUP == 1 && precision.rounding == TowardZero;
        cuts.then_some(Cutting {
            step,
            kept_bits: kept_bits as u32,
            fraction_bits: precision.fraction_bits as u32,
        })
    }
}

/// `mma.sync` on fp8 where the core has none for it: two f16 steps from zero, then a plain addition.
#[derive(Clone, Copy)]
pub(super) struct ByWayOfF16(pub Core<1>, pub Format);

impl Adder for ByWayOfF16 {
    #[inline(always)]
    fn sum<X: Number>(
        self,
        product: impl Fn(usize) -> Term<X>,
        c: X,
        observer: &mut impl Observer,
    ) -> X {
        let mut sum = X::ZERO;
        // Each register of four is widened into two, of which the lower goes first.
        for half in 0..2 {
            sum = self.0.step(
                &product,
                #[inline(always)]
                |i| i / 2 * 4 + half * 2 + i % 2,
                (TermName::SumSoFar, sum),
                observer,
            );
        }
        Precision::of(self.1, NearestEven).round(sum.plus(c), observer)
    }

    fn only_nan(self) -> Option<u64> {
        Some(self.0.nan)
    }
}
