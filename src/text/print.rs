//! Prints a value in decimal: in full, or with the fewest digits that read back as it.

use std::fmt;

use num_bigint::BigUint;

use super::parse::scaled;
use crate::{
    Flags, Float, Rounding,
    arith::{Kind, Rounder, Value},
};

/// Up to this many significant digits, `Display` prints the exact value.
const READABLE_DIGITS: usize = 12;

/// `digits * 10^exponent`.
#[derive(Clone)]
struct Decimal {
    digits: BigUint,
    exponent: i32,
}

impl Decimal {
    fn of(value: Value) -> Self {
        let zeros = value.significand.trailing_zeros();
        let (odd, twos) = (value.significand >> zeros, value.exponent - 127 + zeros as i32);
        let factor = BigUint::from(if twos < 0 { 5u8 } else { 2 }).pow(twos.unsigned_abs());
        Self { digits: factor * odd, exponent: twos.min(0) }
    }

    fn significant_digits(&self) -> usize {
        self.digits.to_string().trim_end_matches('0').len()
    }

    /// The fewest digits that read back as `float`; of two such, the nearer.
    fn shortened(self, float: Float) -> Self {
        let nearest = Rounder::new(float.format(), Rounding::NearestEven);
        let reads_back = |candidate: &Self| {
            let value = scaled(candidate.digits.clone(), candidate.exponent, candidate.exponent);
            let mut flags = Flags::NONE;
            let decoded = |bits| Value::decode(&nearest.layout, bits);
            nearest.round(value, 0, &mut flags).map(decoded) == Some(decoded(float.abs().bits()))
                && !flags.contains(Flags::OVERFLOW)
        };
        let neighbours = |dropped: u32| {
            let last_place = BigUint::from(10u8).pow(dropped);
            let (below, twice_rest) =
                (&self.digits / &last_place, &self.digits % &last_place * 2u8);
            let above = &below + 1u8;
            let upward = twice_rest > last_place || twice_rest == last_place && below.bit(0);
            let exponent = self.exponent + dropped as i32;
            if upward { [above, below] } else { [below, above] }
                .map(|digits| Self { digits, exponent })
        };
        let length = self.digits.to_string().len() as u32;
        (1..length).rev().flat_map(neighbours).find(reads_back).unwrap_or_else(|| self.clone())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.digits.to_string();
        let (digits, point) = (all.trim_end_matches('0'), all.len() as i32 + self.exponent);
        let places = point.unsigned_abs() as usize;
        match point {
            -3..=0 => write!(f, "0.{}{digits}", "0".repeat(places)),
            1..=16 if digits.len() <= places => write!(f, "{digits:0<places$}.0"),
            1..=16 => write!(f, "{}.{}", &digits[..places], &digits[places..]),
            _ if digits.len() == 1 => write!(f, "{digits}e{}", point - 1),
            _ => write!(f, "{}.{}e{}", &digits[..1], &digits[1..], point - 1),
        }
    }
}

impl Float {
    /// The value in decimal, with every digit.
    pub fn exact(self) -> String {
        self.spell(|exact| exact)
    }

    /// The shortest decimal that [`Float::parse`] reads back as this value.
    pub fn shortest(self) -> String {
        self.spell(|exact| exact.shortened(self))
    }

    fn spell(self, shorten: impl FnOnce(Decimal) -> Decimal) -> String {
        spell(Value::decode(self.format().layout(), self.bits()), |exact| {
            shorten(exact).to_string()
        })
    }
}

fn spell(value: Value, magnitude: impl FnOnce(Decimal) -> String) -> String {
    let sign = if value.negative { "-" } else { "" };
    match value.kind {
        Kind::Nan => "nan".into(),
        Kind::Infinite => format!("{sign}inf"),
        Kind::Zero => format!("{sign}0.0"),
        Kind::Finite => format!("{sign}{}", magnitude(Decimal::of(value))),
    }
}

/// The value in full if that takes at most so many digits, and otherwise rounded, after a `~`.
/// Of one that is out of reach, only the bound is printed.
pub(crate) fn decimal(value: Value, digits: usize) -> String {
    if value.is_out_of_reach() {
        let (is_huge, sign) = (value.exponent > 0, if value.negative { "-" } else { "" });
        let relation = if is_huge == value.negative { '<' } else { '>' };
        return format!("{relation}{sign}2^{}", Value::REACH * value.exponent.signum());
    }
    let mut mark = "";
    let text = spell(value, |exact| {
        if exact.significant_digits() <= digits {
            return exact.to_string();
        }
        mark = "~";
        let dropped = (exact.digits.to_string().len() - digits) as u32;
        let last_place = BigUint::from(10u8).pow(dropped);
        Decimal {
            digits: (exact.digits + &last_place / 2u8) / last_place,
            exponent: exact.exponent + dropped as i32,
        }
        .to_string()
    });
    format!("{mark}{text}")
}

/// The exact value if it has at most 12 significant digits, and otherwise the shortest. So the
/// largest E4M3 value prints as 448.0, although 450 would read back as it.
impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spell(|exact| match exact.significant_digits() {
            ..=READABLE_DIGITS => exact,
            _ => exact.shortened(*self),
        }))
    }
}
