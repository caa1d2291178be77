//! Every value of a small format, and what rounds to it.

use std::fmt;

use serde::Serialize;

use crate::{
    Class, Error, ErrorKind, Flags, Float, Format, Result, Rounding,
    arith::{Rounder, Value},
    exact::difference,
    query::{Shown, Table},
    text::decimal,
};

const MAX_BITS: u32 = 16;
/// Enough for every boundary of f16 in full.
const DIGITS: usize = 24;

/// Every pattern of a format, in order. As JSON it is the array of values.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct ValuesReport {
    /// One entry for each pattern.
    pub values: Vec<FormatValue>,
}

/// One pattern.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FormatValue {
    /// Its bits and value.
    #[serde(flatten)]
    pub number: Shown,
    /// The kind of value.
    pub class: Class,
    /// For a finite value, the interval that rounds to it, to nearest even and without overflow.
    /// A square bracket marks an end that belongs to it.
    pub rounds_from: Option<String>,
}

/// Lists a format of at most 16 bits.
pub fn values(format: Format) -> Result<ValuesReport> {
    if format.bits() > MAX_BITS {
        let message = format!("{format} has too many values to list: the limit is {MAX_BITS} bits");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let entry = |float: Float| FormatValue {
        number: float.into(),
        class: float.class(),
        rounds_from: interval(float),
    };
    Ok(ValuesReport {
        values: (0..1 << format.bits()).map(|bits| entry(Float::new(format, bits))).collect(),
    })
}

fn interval(float: Float) -> Option<String> {
    let (format, bits) = (float.format(), float.bits());
    let (layout, rounder) = (format.layout(), Rounder::new(format, Rounding::NearestEven));
    let own = Value::decode(layout, bits);
    let half_step = |exponent: i32| {
        Value::scaled(
            own.negative,
            1,
            exponent.max(layout.min_exponent) - layout.fraction_bits as i32 - 1,
        )
    };
    let exponent = if layout.is_zero(bits) { layout.min_exponent } else { own.exponent };
    let outer = difference(own, half_step(exponent).negated())?;
    let inner = match layout.magnitude_of(bits) {
        0 if layout.zero_sign == 0 && !layout.is_scale() => outer.negated(),
        0 => Value::scaled(own.negative, 0, 0),
        _ => difference(own, half_step(exponent - i32::from(float.fraction_field() == 0)))?,
    };
    let [(low, has_low), (high, has_high)] =
        if own.negative { [outer, inner] } else { [inner, outer] }.map(|end| {
            let mut flags = Flags::NONE;
            (
                decimal(end, DIGITS),
                rounder.round(end, 0, &mut flags) == Some(bits) && !flags.contains(Flags::OVERFLOW),
            )
        });
    Some(format!(
        "{}{low}, {high}{}",
        if has_low { '[' } else { '(' },
        if has_high { ']' } else { ')' }
    ))
}

impl fmt::Display for ValuesReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["bits", "value", "class", "rounds from"]);
        for FormatValue { number, class, rounds_from } in &self.values {
            table.row(&[
                &number.bits,
                &number.value,
                class,
                &rounds_from.as_deref().unwrap_or_default(),
            ]);
        }
        table.fmt(f)
    }
}
