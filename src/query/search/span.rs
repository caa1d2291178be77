//! A range of floats as a stretch of the real line, where most of its patterns crowd around zero.

use super::Axis;
use crate::{
    Flags, Format, Rounding, Type,
    arith::Rounder,
    exact::{from_f64, to_f64},
    query::report::measure::{f64_of, last_place},
};

#[derive(Clone, Copy)]
pub(in crate::query) struct Span {
    axis: Axis,
    format: Format,
    pub low: f64,
    pub high: f64,
}

impl Axis {
    /// There is one if it was narrowed to a range of floats whose width is finite.
    pub fn span(self) -> Option<Span> {
        let Type::Float(format) = self.kind else { return None };
        let [low, high] = [self.first, self.last].map(|key| f64_of(self.kind, self.bits(key)));
        let is_narrowed = self.count() < Self::whole(self.kind).count();
        (is_narrowed && low < high && (high - low).is_finite()).then_some(Span {
            axis: self,
            format,
            low,
            high,
        })
    }
}

impl Span {
    /// The key of the least value that is at least this part of the way along.
    pub fn key_at(&self, part: f64) -> u64 {
        let Self { axis, format, low, high } = *self;
        let value = from_f64((low + (high - low) * part).min(high));
        let bits = Rounder::new(format, Rounding::Up).round(value, 0, &mut Flags::default());
        bits.map_or(axis.last, |bits| axis.key(bits).clamp(axis.first, axis.last))
    }

    /// The most by which two neighbouring values differ.
    pub fn widest_gap(&self) -> f64 {
        let exponent = from_f64(self.low.abs().max(self.high.abs())).exponent;
        to_f64(from_f64(1.0).times_power_of_two(last_place(self.axis.kind, exponent)))
    }
}
