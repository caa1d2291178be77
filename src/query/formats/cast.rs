//! Values into a format, under every rounding and overflow policy.

use std::fmt;

use serde::Serialize;

use crate::{
    Flags, Float, Format, Overflow, Result, Rounding,
    arith::{Kind, Rounder, Value},
    program::literal,
    query::{Shown, Table},
    text::{Literal, bad_number, items},
    unit::Nans,
};

const ROUNDINGS: [Rounding; 5] = [
    Rounding::NearestEven,
    Rounding::NearestAway,
    Rounding::TowardZero,
    Rounding::Up,
    Rounding::Down,
];
const POLICIES: [Overflow; 3] = [Overflow::Ieee, Overflow::Saturate, Overflow::SaturateInfinity];

/// Every way to cast some values. As JSON it is the array of casts.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct CastReport {
    /// For each value, each overflow policy; and for each of those, each rounding.
    pub casts: Vec<Cast>,
}

/// One value, cast one way.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cast {
    /// The value, as it was given.
    pub input: String,
    /// The destination.
    pub format: Format,
    /// The overflow policy.
    pub overflow: Overflow,
    /// The rounding.
    pub rounding: Rounding,
    /// The result.
    #[serde(flatten)]
    pub result: Shown,
    /// The flags that were raised.
    pub flags: Flags,
}

/// Casts each value into `to`: straight from its text, or with `from`, by way of that format.
pub fn cast(to: Format, values: &[impl AsRef<str>], from: Option<Format>) -> Result<CastReport> {
    let mut casts = Vec::new();
    for text in items(values) {
        let (value, source) = match (literal(text)?, from) {
            (literal, Some(from)) => {
                let source = literal.to_float(from)?;
                (Value::decode(from.layout(), source.bits()), source)
            }
            (Literal::Bits(_), None) => {
                return Err(bad_number(text, "is a bit pattern: say which format it is from"));
            }
            (Literal::Float(source), None) => {
                (Value::decode(source.format().layout(), source.bits()), source)
            }
            // Only if the value is a NaN does its source matter.
            (literal @ Literal::Value(value), None) if value.kind == Kind::Nan => {
                (value, literal.to_float(Format::F64)?)
            }
            (Literal::Value(value), None) => (value, Float::new(Format::F64, 0)),
        };
        for (overflow, rounding) in
            POLICIES.into_iter().flat_map(|policy| ROUNDINGS.map(|r| (policy, r)))
        {
            let (rounder, mut flags) =
                (Rounder { overflow, ..Rounder::new(to, rounding) }, Flags::NONE);
            let bits = rounder.round(value, 0, &mut flags).unwrap_or_else(|| {
                Nans::propagating(to).choose(
                    source.format().layout(),
                    to.layout(),
                    [source.bits(), 0, 0],
                    &mut flags,
                )
            });
            let (input, result) =
                (text.trim().replace('\u{2212}', "-"), Float::new(to, bits).into());
            casts.push(Cast { input, format: to, overflow, rounding, result, flags });
        }
    }
    Ok(CastReport { casts })
}

impl fmt::Display for CastReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let roundings = ROUNDINGS.map(|rounding| rounding.to_string());
        let headings =
            ["value", "overflow"].into_iter().chain(roundings.iter().map(String::as_str));
        let mut table = Table::new(&headings.collect::<Vec<_>>());
        for casts in self.casts.chunks(POLICIES.len() * ROUNDINGS.len()) {
            let overflows = casts.iter().any(|cast| cast.flags.contains(Flags::OVERFLOW));
            for row in
                casts.chunks(ROUNDINGS.len()).take(if overflows { POLICIES.len() } else { 1 })
            {
                let policy: &dyn fmt::Display = if overflows { &row[0].overflow } else { &"any" };
                let results = row.iter().map(|cast| &cast.result as &dyn fmt::Display);
                table.row_of([&row[0].input, policy].into_iter().chain(results));
            }
        }
        table.fmt(f)
    }
}
