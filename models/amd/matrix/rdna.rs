//! The dot unit of RDNA3 and of RDNA4, which also runs WMMA.

use std::ops::Range;

use super::{
    group::{group_sum, top},
    nans,
    sums::{Sums, flushed},
};
use crate::{
    Format::{self, F16},
    Rounding::{Down, TowardZero},
    arith::{Kind, Observer, Rule, TermName, Value},
    dot::{Adder, Grid, Number, Pairs, Term},
};

/// What a NaN among the factors leaves in the result, as far as there is room.
const PAYLOAD: u64 = 0xa3d;

/// A step takes two products.
#[derive(Clone, Copy)]
pub(super) struct Rdna3 {
    pub length: usize,
    pub sums: Sums,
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
            let top = if self.sums.format == F16 { top.at_least(self.sums.lowest()) } else { top };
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
            c = self.sums.round(grid.value(sum), observer);
        }
        c
    }

    fn only_nan(self) -> Option<u64> {
        None
    }

    fn nan(self, factors: Pairs, c: u64) -> u64 {
        let steps = (0..self.length / 2).map(|step| 2 * step..2 * step + 2);
        nan(factors, steps, (self.sums.format, c), false)
    }
}

/// A step takes one or two groups, each of the products from one register.
#[derive(Clone, Copy)]
pub(super) struct Rdna4 {
    pub length: usize,
    pub group: usize,
    /// Whether the second and the third of four steps change places, as in a wave of 32.
    pub interleaved: bool,
    pub sums: Sums,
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
            let (start, own) = (self.first_of(step), c.leading().at_least(self.sums.lowest()));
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
            c = self.sums.round(grid.value(sum), observer);
        }
        c
    }

    fn only_nan(self) -> Option<u64> {
        None
    }

    fn nan(self, factors: Pairs, c: u64) -> u64 {
        let steps = (0..self.length / self.step_length())
            .map(|step| self.first_of(step)..self.first_of(step) + self.step_length());
        nan(factors, steps, (self.sums.format, c), self.group == 4)
    }
}

/// A NaN among a step's products replaces the accumulator's, so the last such step decides.
fn nan(
    factors: Pairs,
    steps: impl DoubleEndedIterator<Item = Range<usize>>,
    (format, c): (Format, u64),
    marks_invalid: bool,
) -> u64 {
    let (layout, default) = (format.layout(), nans(format).default);
    let marked = default | PAYLOAD & (layout.quiet - 1);
    let invalid = if marks_invalid { marked } else { default };
    let of_step = |step: Range<usize>| {
        let mut infinities = Value::ZERO;
        for [a, b] in step.map(factors) {
            if a.kind == Kind::Nan || b.kind == Kind::Nan {
                return Some(marked);
            } else if a.kind == Kind::Infinite || b.kind == Kind::Infinite {
                infinities = infinities.plus(a.times(b));
            }
        }
        (infinities.kind == Kind::Nan).then_some(invalid)
    };
    steps.rev().find_map(of_step).unwrap_or(if layout.is_nan(c) {
        c | layout.quiet
    } else {
        invalid
    })
}
