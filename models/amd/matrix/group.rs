//! What the units of RDNA4 and CDNA3 share: products are first aligned among themselves.

use crate::{
    Rounding,
    arith::{Observer, TermName},
    dot::{Exponents, Grid, Number, Term},
};

/// The largest exponent of `count` products.
#[inline(always)]
pub(super) fn top<X: Number>(
    product: &impl Fn(usize) -> Term<X>,
    first: usize,
    count: usize,
    stride: usize,
) -> Exponents {
    let mut top = Exponents::NONE;
    for i in 0..count {
        top = top.max(product(first + i * stride).exponent);
    }
    top
}

/// The sum of some products, each cut to 24 bits below the largest exponent among them.
#[inline(always)]
pub(super) fn group_sum<X: Number>(
    product: &impl Fn(usize) -> Term<X>,
    [first, count, stride]: [usize; 3],
    rounding: Rounding,
    observer: &mut impl Observer,
) -> X {
    let (grid, mut sum) = (Grid::new(top(product, first, count, stride) - 24), X::ZERO);
    for i in 0..count {
        let k = first + i * stride;
        sum = sum.plus(grid.align(TermName::product(k), product(k).value, rounding, observer));
    }
    grid.value(sum)
}
