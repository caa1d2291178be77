//! The matrix cores of CDNA3.

use super::{
    F32_PRECISION, INVALID,
    group::{group_sum, top},
};
use crate::{
    Rounding::{Down, TowardZero},
    arith::{Observer, TermName},
    dot::{Adder, Grid, Number, Term},
};

#[derive(Clone, Copy)]
pub(super) struct Cdna3 {
    /// The products of the instruction, and of one step.
    pub length: usize,
    pub step: usize,
    /// Whether the products of even and of odd k are first added apart, as those of fp8 are.
    pub is_split: bool,
}

impl Adder for Cdna3 {
    #[inline(always)]
    fn sum<X: Number>(
        self,
        unlimited: impl Fn(usize) -> Term<X>,
        mut c: X,
        observer: &mut impl Observer,
    ) -> X {
        let product = inlined(
            #[inline(always)]
            |k| {
                let Term { value, exponent } = unlimited(k);
                Term { value: value.infinite_above(F32_PRECISION.highest), exponent }
            },
        );
        let stride = 1 + usize::from(self.is_split);
        for step in 0..self.length / self.step {
            let (start, count) = (step * self.step, self.step / stride);
            let largest = top(&product, start, self.step, 1);
            let (grid, mut sum) = (Grid::new(largest - 24), X::ZERO);
            for first in start..start + stride {
                let part = group_sum(&product, [first, count, stride], TowardZero, observer);
                let units = grid.count(part, Down);
                sum = sum.plus(if self.is_split {
                    grid.enter(TermName::Products { first, count, stride }, part, units, observer)
                } else {
                    units
                });
            }
            let own = c.leading().at_least(F32_PRECISION.lowest);
            let (fine, coarse) =
                (Grid::new(largest.max(own) - 32), Grid::new(largest.max(own) - 24));
            let name = TermName::Products { first: start, count: self.step, stride: 1 };
            let products = fine.value(fine.align(name, grid.value(sum), Down, observer));
            let counted = if self.is_split { c.zero_below(own - (largest - 25)) } else { c };
            let total = products.plus(coarse.value(coarse.enter(
                TermName::accumulator(step),
                c,
                coarse.count(counted, Down),
                observer,
            )));
            let last = Grid::new(total.leading().at_least(F32_PRECISION.lowest) - 31);
            c = F32_PRECISION.round(last.value(last.count(total, Down)), observer);
        }
        c
    }

    fn only_nan(self) -> Option<u64> {
        Some(INVALID)
    }
}

/// Only a closure that is an argument can be marked for inlining.
#[inline(always)]
fn inlined<X, F: Fn(usize) -> Term<X>>(closure: F) -> F {
    closure
}
