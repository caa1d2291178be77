//! The dot unit of RDNA3 and of RDNA4, which also runs WMMA.

use std::ops::Range;

use super::{
    F32_PRECISION, INVALID,
    group::{group_sum, top},
};
use crate::{
    Format::F32,
    Rounding::{Down, TowardZero},
    arith::{Kind, Observer, Rule, TermName, Value},
    dot::{Adder, Grid, Number, Pairs, Precision, Term},
};

const FACTOR_NAN: u64 = 0xffc0_0a3d;

/// A step takes two products.
#[derive(Clone, Copy)]
pub(super) struct Rdna3 {
    pub length: usize,
}

impl Adder for Rdna3 {
    #[inline(always)]
    fn sum<X: Number>(
        self,
        product: impl Fn(usize) -> Term<X>,
        mut c: X,
        observer: &mut impl Observer,
    ) -> X {
        for step in 0..self.length / 2 {
            let (against, [p, q]) =
                (c.half_signed(true), [product(2 * step), product(2 * step + 1)]);
            c = flushed(c, "The subnormal accumulator counts as zero.", observer);
            let top = c.leading().max(p.value.leading()).max(q.value.leading());
            let grid = Grid::new((p.exponent.max(q.exponent) - 24).max(top - 26));
            let mut sum = grid.align(TermName::accumulator(step), c, TowardZero, observer);
            for (k, term) in [(2 * step, p.value), (2 * step + 1, q.value)] {
                // A product against the accumulator's sign is complemented, but never incremented.
                let excess = term.half_signed(false).plus(against);
                let text = "A product whose sign is not the accumulator's, even a zero, is one unit of the grid too large.";
                observer.decided_if(
                    excess.scalar_value().is_some_and(|excess| excess.kind != Kind::Zero),
                    Rule::Bug,
                    text,
                );
                sum = sum.plus(grid.enter(
                    TermName::product(k),
                    term,
                    grid.count(term, TowardZero).plus(excess),
                    observer,
                ));
            }
            let rounded =
                Precision { lowest: -1000, ..F32_PRECISION }.round(grid.value(sum), observer);
            c = flushed(
                rounded,
                "The sum is below the smallest normal value, so it becomes zero.",
                observer,
            );
        }
        c
    }

    fn only_nan(self) -> Option<u64> {
        None
    }

    fn nan(self, factors: Pairs, c: u64) -> u64 {
        nan(factors, (0..self.length / 2).map(|step| 2 * step..2 * step + 2), c, INVALID)
    }
}

#[inline(always)]
fn flushed<X: Number>(x: X, text: &'static str, observer: &mut impl Observer) -> X {
    // What zeros alone add up to lies far below any product.
    let is_lost = |value: Value| {
        value.kind == Kind::Finite && (-500..F32_PRECISION.lowest).contains(&value.exponent)
    };
    observer.decided_if(x.scalar_value().is_some_and(is_lost), Rule::Flush, text);
    x.zero_below(x.leading() - F32_PRECISION.lowest)
}

/// A step takes one or two groups, each of the products from one register.
#[derive(Clone, Copy)]
pub(super) struct Rdna4 {
    pub length: usize,
    pub group: usize,
    /// Whether the second and the third of four steps change places, as in a wave of 32.
    pub interleaved: bool,
}

impl Rdna4 {
    #[inline(always)]
    fn step_length(self) -> usize {
        self.length.min(2 * self.group)
    }

    #[inline(always)]
    fn first_of(self, step: usize) -> usize {
        self.step_length() * if self.interleaved { step % 2 * 2 + step / 2 } else { step }
    }
}

impl Adder for Rdna4 {
    #[inline(always)]
    fn sum<X: Number>(
        self,
        product: impl Fn(usize) -> Term<X>,
        mut c: X,
        observer: &mut impl Observer,
    ) -> X {
        for step in 0..self.length / self.step_length() {
            let (start, own) = (self.first_of(step), c.leading().at_least(F32_PRECISION.lowest));
            let unit = (top(&product, start, self.step_length(), 1) - 24).max(own - 26);
            let grid = Grid::new(unit);
            // An accumulator that lies wholly below the grid is not floored to minus one unit.
            let mut sum = grid.enter(
                TermName::accumulator(step),
                c,
                grid.count(c.zero_below(own - unit), Down),
                observer,
            );
            for group in 0..self.step_length() / self.group {
                let (first, count) = (start + group * self.group, self.group);
                let part = group_sum(&product, [first, count, 1], Down, observer);
                sum = sum.plus(grid.align(
                    TermName::Products { first, count, stride: 1 },
                    part,
                    Down,
                    observer,
                ));
            }
            c = F32_PRECISION.round(grid.value(sum), observer).plus(X::ZERO);
        }
        c
    }

    fn only_nan(self) -> Option<u64> {
        None
    }

    fn nan(self, factors: Pairs, c: u64) -> u64 {
        let steps = (0..self.length / self.step_length())
            .map(|step| self.first_of(step)..self.first_of(step) + self.step_length());
        nan(factors, steps, c, if self.group == 4 { FACTOR_NAN } else { INVALID })
    }
}

/// A NaN among a step's products replaces the accumulator's, so the last such step decides.
fn nan(
    factors: Pairs,
    steps: impl DoubleEndedIterator<Item = Range<usize>>,
    c: u64,
    invalid: u64,
) -> u64 {
    let of_step = |step: Range<usize>| {
        let mut infinities = Value::ZERO;
        for [a, b] in step.map(factors) {
            if a.kind == Kind::Nan || b.kind == Kind::Nan {
                return Some(FACTOR_NAN);
            } else if a.kind == Kind::Infinite || b.kind == Kind::Infinite {
                infinities = infinities.plus(a.times(b));
            }
        }
        (infinities.kind == Kind::Nan).then_some(invalid)
    };
    let binary32 = F32.layout();
    steps.rev().find_map(of_step).unwrap_or(if binary32.is_nan(c) {
        c | binary32.quiet
    } else {
        invalid
    })
}
