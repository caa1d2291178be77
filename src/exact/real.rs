//! Binary fractions of any length.

use std::{
    cmp::Ordering,
    ops::{Add, Mul, Neg, Sub},
};

use num_bigint::{BigInt, Sign};

use crate::{
    arith::{Kind, Value},
    text::Digits,
};

/// Sums and products are exact up to this length, which spans all values that are within reach.
pub(super) const MAX_BITS: i64 = 2 * Value::REACH as i64;

/// `odd * 2^exponent`, or zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Real {
    odd: BigInt,
    exponent: i64,
}

impl Real {
    pub fn new(integer: impl Into<BigInt>, exponent: i64) -> Self {
        let integer = integer.into();
        let normalised = |zeros| Self { odd: &integer >> zeros, exponent: exponent + zeros as i64 };
        integer.trailing_zeros().map(normalised).unwrap_or_default()
    }

    pub fn whole(integer: i64) -> Self {
        Self::new(integer, 0)
    }

    /// Nothing, for an infinity or a NaN.
    pub fn of(value: Value) -> Option<Self> {
        let magnitude = Self::new(value.significand, i64::from(value.exponent) - 127);
        matches!(value.kind, Kind::Zero | Kind::Finite).then(|| magnitude.signed(value.negative))
    }

    pub fn of_digits(Digits { integer, twos, fives }: &Digits, precision: i64) -> Self {
        let whole = Self::new(integer.clone(), (*twos).into());
        let power = Self::new(BigInt::from(5).pow(fives.unsigned_abs()), 0);
        if *fives < 0 { whole.over(&power, precision) } else { &whole * &power }
    }

    /// Rounded to odd, so that it rounds into any format as the whole would.
    pub fn value(&self) -> Value {
        let Self { odd, exponent } = self.clone().cut(126);
        let magnitude = u128::try_from(odd.magnitude()).expect("at most 127 bits");
        Value::scaled(self.is_negative(), magnitude, exponent as i32)
    }

    pub fn is_zero(&self) -> bool {
        self.odd.sign() == Sign::NoSign
    }

    pub fn is_negative(&self) -> bool {
        self.odd.sign() == Sign::Minus
    }

    pub fn is_whole(&self) -> bool {
        self.exponent >= 0
    }

    /// The magnitude is below two to this power, and at least half of that.
    pub fn size(&self) -> i64 {
        if self.is_zero() { i64::MIN / 2 } else { self.odd.bits() as i64 + self.exponent }
    }

    /// The magnitude, with this sign.
    pub fn signed(&self, negative: bool) -> Self {
        if self.is_negative() == negative { self.clone() } else { -self }
    }

    pub fn times_power_of_two(&self, exponent: i64) -> Self {
        Self::new(self.odd.clone(), self.exponent + exponent)
    }

    /// Rounds to odd. So a result that is not exact never looks as if it were.
    pub fn cut(self, precision: i64) -> Self {
        match self.odd.bits() as i64 - precision {
            ..=0 => self,
            excess => Self::new(self.odd >> excess | BigInt::from(1), self.exponent + excess),
        }
    }

    pub fn rounded(&self, precision: i64) -> Self {
        let last_place = if self.is_zero() { 0 } else { self.size() - precision };
        Self::new(self.times_power_of_two(-last_place).nearest(), last_place)
    }

    pub fn floor(&self) -> BigInt {
        &self.odd << self.exponent.max(0) >> (-self.exponent).max(0)
    }

    /// A tie goes up.
    pub fn nearest(&self) -> BigInt {
        (self + &Self::new(1, -1)).floor()
    }

    /// The divisor must not be zero.
    pub fn over(&self, divisor: &Self, precision: i64) -> Self {
        let shift = (precision + divisor.odd.bits() as i64 - self.odd.bits() as i64).max(0);
        let dividend = &self.odd << shift;
        let quotient = &dividend / &divisor.odd;
        let sticky = (dividend - &quotient * &divisor.odd).sign() != Sign::NoSign;
        let sticky = i32::from(sticky) * if quotient.sign() == Sign::Minus { -1 } else { 1 };
        Self::new(quotient * 2 + sticky, self.exponent - divisor.exponent - shift - 1)
    }

    /// Of the magnitude.
    pub fn sqrt(&self, precision: i64) -> Self {
        let shift = 2 * precision + self.exponent.rem_euclid(2);
        let radicand = self.odd.magnitude() << shift;
        let root = radicand.sqrt();
        let sticky = u8::from(&root * &root != radicand);
        Self::new(root * 2u8 + sticky, (self.exponent - shift) / 2 - 1)
    }
}

impl Neg for &Real {
    type Output = Real;

    fn neg(self) -> Real {
        Real { odd: -&self.odd, exponent: self.exponent }
    }
}

impl Add for &Real {
    type Output = Real;

    fn add(self, other: Self) -> Real {
        if self.is_zero() || other.is_zero() {
            return if self.is_zero() { other } else { self }.clone();
        }
        let exponent = self.exponent.min(other.exponent);
        let aligned = |x: &Real| &x.odd << (x.exponent - exponent);
        Real::new(aligned(self) + aligned(other), exponent).cut(MAX_BITS)
    }
}

impl Sub for &Real {
    type Output = Real;

    fn sub(self, other: Self) -> Real {
        self + &-other
    }
}

impl Mul for &Real {
    type Output = Real;

    fn mul(self, other: Self) -> Real {
        Real::new(&self.odd * &other.odd, self.exponent + other.exponent).cut(MAX_BITS)
    }
}

impl Ord for Real {
    fn cmp(&self, other: &Self) -> Ordering {
        (self - other).odd.sign().cmp(&Sign::NoSign)
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
