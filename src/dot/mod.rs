//! Matrix and dot instructions. Each is modelled as one element of its result: the sum of c and of
//! the products of a row and a column.
//!
//! A vendor's [`Adder`] says once how the terms are aligned and cut. It runs on exact integers as
//! the definition, and on lanes of f64, which hold every such term exactly, as the vector path.

pub(crate) mod cutting;
mod exponents;
mod grid;
mod number;
mod unit;
mod wide;

pub(crate) use exponents::Exponents;
pub(crate) use grid::{Grid, Precision};
pub(crate) use number::{Number, Term};
pub(crate) use unit::{Adder, Cutting, DotUnit, Factor, Pairs};
pub(crate) use wide::{LANES, Wide};

use crate::Format;

/// What a matrix or dot instruction takes for one element of its result.
///
/// Its operands are `length` factors from a row of A, as many from a column of B, and c. If it has
/// block scales, those of A and then those of B follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct DotShape {
    /// The number of products: K.
    pub length: usize,
    /// The format of A.
    pub a: Format,
    /// The format of B.
    pub b: Format,
    /// The format of c, and of the result.
    pub sum: Format,
    /// The format of the block scales, and how many factors share one.
    pub scales: Option<(Format, usize)>,
}

impl DotShape {
    pub(crate) const fn new(length: usize, [a, b]: [Format; 2], sum: Format) -> Self {
        Self { length, a, b, sum, scales: None }
    }

    /// How many scales each side has.
    pub(crate) fn blocks(&self) -> usize {
        self.scales.map_or(0, |(_, block)| self.length / block)
    }

    /// Each run of operands: its name, its format and its length.
    pub fn runs(&self) -> impl Iterator<Item = (&'static str, Format, usize)> + use<> {
        let scales =
            self.scales.map(|(format, _)| ["sa", "sb"].map(|name| (name, format, self.blocks())));
        let plain = [("a", self.a, self.length), ("b", self.b, self.length), ("c", self.sum, 1)];
        plain.into_iter().chain(scales.into_iter().flatten())
    }

    /// The format of each operand.
    pub(crate) fn formats(&self) -> impl Iterator<Item = Format> + use<> {
        self.runs().flat_map(|(_, format, count)| std::iter::repeat_n(format, count))
    }

    /// The places among the operands of factor `k` of side 0 or 1, and of its scale.
    pub(crate) fn places(&self, side: usize, k: usize) -> (usize, Option<usize>) {
        let first_scale = self.place_of_c() + 1 + side * self.blocks();
        (side * self.length + k, self.scales.map(|(_, block)| first_scale + k / block))
    }

    pub(crate) fn place_of_c(&self) -> usize {
        2 * self.length
    }
}
