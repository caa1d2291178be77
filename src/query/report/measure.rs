//! How far a result is from the true value.

use serde::Serialize;

use crate::{
    Flags, Float, Format, Rounding, Type,
    arith::{Kind, Rounder, Value},
    exact::{Formula, RIGHT_BITS, difference, to_f64},
    query::Shown,
    text::decimal,
};

/// What real arithmetic gives, beside a result.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Exact {
    /// The true value. If it had to be rounded for printing, it begins with `~`; if it is out of
    /// reach, it is a bound such as `>2^8192`.
    pub value: String,
    /// The result less the true value, in units of the last place at the true value. Where that is
    /// zero and the result is not, there is no such unit; nor is there a figure for an error below
    /// 2^-112 of the true value.
    pub ulps: Option<f64>,
    /// The largest value of the result's format that is not above it.
    pub below: Option<Shown>,
    /// The smallest value of the result's format that is not below it.
    pub above: Option<Shown>,
}

impl Exact {
    pub(in crate::query) fn new(truth: Value, kind: Type, result: u64) -> Self {
        let neighbour = |rounding| {
            let (format, mut flags) = (kind.format()?, Flags::NONE);
            let bits = Rounder::new(format, rounding).round(truth, 0, &mut flags)?;
            let is_beyond = flags.contains(Flags::OVERFLOW) && !rounding.truncates(truth.negative);
            (truth.kind == Kind::Finite && !is_beyond).then(|| Float::new(format, bits).into())
        };
        let exponent = if truth.kind == Kind::Finite { truth.exponent } else { i32::MIN };
        let error = difference(value_of(kind, result), truth);
        // An error that is lost in the true value's last bits, or below f64, has no figure.
        let ulps = error.and_then(|error| {
            let ulps = to_f64(error.times_power_of_two(-last_place(kind, exponent)));
            let is_sure =
                ulps != 0.0 && error.exponent >= exponent.saturating_sub(RIGHT_BITS as i32);
            (is_sure || error.kind == Kind::Zero).then_some(ulps)
        });
        Self {
            value: decimal(truth, digits(kind)),
            ulps: ulps.filter(|ulps| {
                ulps.is_finite()
                    && (truth.kind == Kind::Finite || *ulps == 0.0 || kind.format().is_none())
            }),
            below: neighbour(Rounding::Down),
            above: neighbour(Rounding::Up),
        }
    }
}

/// Enough digits to show where a value lies between two of this type.
pub(in crate::query) fn digits(kind: Type) -> usize {
    if kind.bits() > 32 { 24 } else { 14 }
}

/// The true value, fit for printing.
pub(in crate::query) fn truth(
    formula: &Formula,
    types: &[Type],
    operands: &[u64],
) -> Option<Value> {
    formula.strict_value(&values_of(types, operands))
}

pub(in crate::query) fn values_of(types: &[Type], operands: &[u64]) -> Vec<Value> {
    types.iter().zip(operands).map(|(kind, bits)| value_of(*kind, *bits)).collect()
}

/// Of a scalar.
pub(in crate::query) fn value_of(kind: Type, bits: u64) -> Value {
    match kind {
        Type::Float(format) => Value::decode(format.layout(), bits),
        _ => kind.integer().decode(bits),
    }
}

#[inline]
pub(crate) fn f64_of(kind: Type, bits: u64) -> f64 {
    match kind {
        Type::Float(Format::F32) => f32::from_bits(bits as u32).into(),
        _ => to_f64(value_of(kind, bits)),
    }
}

/// The exponent of one ulp, for a value with this exponent.
#[inline]
pub(in crate::query) fn last_place(kind: Type, exponent: i32) -> i32 {
    kind.format().map_or(0, |format| {
        let highest = format.max_finite().exponent_field() as i32 - format.bias();
        exponent.clamp(format.layout().min_exponent, highest) - format.fraction_bits() as i32
    })
}

/// Four significant digits.
pub(in crate::query) fn figure(x: f64) -> String {
    match x.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e4 => {
            let text = format!("{x:.*}", (3.0 - size.log10().floor()) as usize);
            if text.parse() == Ok(x) { x.to_string() } else { text }
        }
        _ => format!("{x:.3e}"),
    }
}
