//! Exact arithmetic that shares nothing with the library. It holds a number as a long fixed-point
//! integer, and rounds by searching the format's values for the two that enclose it.

use num_bigint::{BigInt, BigUint, Sign};

pub const INVALID: u8 = 1;
pub const DIVIDE_BY_ZERO: u8 = 4;
pub const OVERFLOW: u8 = 8;
pub const UNDERFLOW: u8 = 16;
pub const INEXACT: u8 = 32;

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i64,
    /// The code of the largest finite magnitude.
    max: u64,
}

const fn spec(
    name: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i64,
    max: u64,
) -> Spec {
    Spec { name, exponent_bits, fraction_bits, bias, max }
}

pub const SPECS: [Spec; 13] = [
    spec("f64", 11, 52, 1023, 0x7fef_ffff_ffff_ffff),
    spec("f32", 8, 23, 127, 0x7f7f_ffff),
    spec("tf32", 8, 10, 127, 0x3_fbff),
    spec("f16", 5, 10, 15, 0x7bff),
    spec("bf16", 8, 7, 127, 0x7f7f),
    spec("e4m3", 4, 3, 7, 0x7e),
    spec("e5m2", 5, 2, 15, 0x7b),
    spec("e4m3fnuz", 4, 3, 8, 0x7f),
    spec("e5m2fnuz", 5, 2, 16, 0x7f),
    spec("e8m0", 8, 0, 127, 0xfe),
    spec("e2m3", 2, 3, 1, 0x1f),
    spec("e3m2", 3, 2, 3, 0x1f),
    spec("e2m1", 2, 1, 1, 0x7),
];

/// A sign, and a magnitude in units of 2^-point.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Finite(bool, BigUint),
    Infinite(bool),
    Nan,
}

use Number::*;

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub rounding: &'static str,
    pub random: u32,
    pub flush: bool,
    pub saturation: &'static str,
}

impl Policy {
    /// Whether to take the upper neighbour of a value that lies `past` the lower, `gap` apart.
    pub fn goes_up(&self, negative: bool, odd: bool, past: &BigUint, gap: &BigUint) -> bool {
        *past != BigUint::ZERO
            && match self.rounding {
                "rn" => past * 2u8 > *gap || past * 2u8 == *gap && odd,
                "rna" => past * 2u8 >= *gap,
                "rp" => !negative,
                "rm" => negative,
                "rs" => (past << 32) + gap * self.random >= gap << 32,
                _ => false,
            }
    }
}

impl Spec {
    pub fn width(&self) -> u32 {
        u32::from(!self.is_scale()) + self.exponent_bits + self.fraction_bits + self.padding()
    }

    /// Enough fraction bits for exact products, and for quotients under stochastic rounding.
    pub fn point(&self) -> u64 {
        2 * (self.bias as u64 + u64::from(self.fraction_bits)) + 80
    }

    fn is_scale(&self) -> bool {
        self.name == "e8m0"
    }

    fn is_fnuz(&self) -> bool {
        self.name.ends_with("fnuz")
    }

    fn has_infinity(&self) -> bool {
        ["f64", "f32", "tf32", "f16", "bf16", "e5m2"].contains(&self.name)
    }

    pub fn has_nan(&self) -> bool {
        self.width() >= 8
    }

    fn padding(&self) -> u32 {
        if self.name == "tf32" { 13 } else { 0 }
    }

    fn sign_bit(&self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// Codes beyond the largest go on as if the exponent were unbounded.
    fn magnitude(&self, code: u64, point: u64) -> BigUint {
        let (field, one) = ((code >> self.fraction_bits) as i64, 1u64 << self.fraction_bits);
        let (significand, field) =
            if field == 0 && !self.is_scale() { (code, 1) } else { (one + code % one, field) };
        BigUint::from(significand)
            << (point as i64 + field - self.bias - i64::from(self.fraction_bits))
    }

    pub fn is_signalling(&self, bits: u64) -> bool {
        self.has_infinity()
            && self.decode(bits, false, self.point()) == Nan
            && bits >> (self.padding() + self.fraction_bits - 1) & 1 == 0
    }

    pub fn decode(&self, bits: u64, flush: bool, point: u64) -> Number {
        let bits = bits >> self.padding();
        let (negative, code) = (bits >= self.sign_bit(), bits % self.sign_bit());
        match code {
            0 if negative && self.is_fnuz() => Nan,
            _ if code == self.max + 1 && self.has_infinity() => Infinite(negative),
            _ if code > self.max => Nan,
            _ if flush && !self.is_scale() && code >> self.fraction_bits == 0 => {
                Finite(negative, BigUint::ZERO)
            }
            _ => Finite(negative, self.magnitude(code, point)),
        }
    }

    /// The bits and the flags; nothing for a NaN.
    pub fn round(&self, x: &Number, policy: &Policy, point: u64) -> Option<(u64, u8)> {
        let beyond =
            |saturates: bool| if saturates || !self.has_nan() { self.max } else { self.max + 1 };
        let (negative, (code, flags)) = match x {
            Nan => return None,
            Finite(_, x) if self.is_scale() && *x == BigUint::ZERO => {
                return Some((0, UNDERFLOW | INEXACT));
            }
            Finite(true, _) | Infinite(true) if self.is_scale() => return None,
            Infinite(negative) if self.has_infinity() && policy.saturation != "satfinite" => {
                (*negative, (self.max + 1, 0))
            }
            Infinite(negative) => {
                (*negative, (beyond(policy.saturation == "satfinite"), OVERFLOW | INEXACT))
            }
            Finite(negative, x) => match self.round_magnitude(*negative, x, policy, point) {
                (code, _) if code > self.max => {
                    let toward_zero =
                        ["rz", if *negative { "rp" } else { "rm" }].contains(&policy.rounding);
                    (
                        *negative,
                        (beyond(toward_zero || !policy.saturation.is_empty()), OVERFLOW | INEXACT),
                    )
                }
                in_range => (*negative, in_range),
            },
        };
        let sign = if negative && !(code == 0 && self.is_fnuz()) { self.sign_bit() } else { 0 };
        Some(((sign | code) << self.padding(), flags))
    }

    fn round_magnitude(
        &self,
        negative: bool,
        x: &BigUint,
        policy: &Policy,
        point: u64,
    ) -> (u64, u8) {
        let value = |code| self.magnitude(code, point);
        let (mut below, mut above) = (0, self.max + 2);
        while above - below > 1 {
            let middle = below.midpoint(above);
            *(if value(middle) <= *x { &mut below } else { &mut above }) = middle;
        }
        let lower = value(below);
        // A scale's significand is always 1, and so odd.
        let odd = below % 2 == 1 || self.is_scale();
        let up =
            *x > lower && policy.goes_up(negative, odd, &(x - &lower), &(value(above) - &lower));

        // With an unbounded exponent, one more value would lie just under the smallest normal one.
        let normal = value(if self.is_scale() { 0 } else { 1 << self.fraction_bits });
        let gap = &normal >> (self.fraction_bits + 1);
        let under = &normal - &gap;
        let tiny =
            *x < normal && !(*x > under && policy.goes_up(negative, true, &(x - &under), &gap));
        match (tiny, *x == lower) {
            (true, _) if policy.flush && *x != BigUint::ZERO => (0, UNDERFLOW | INEXACT),
            (_, true) => (below, 0),
            _ => (below + u64::from(up), INEXACT | if tiny { UNDERFLOW } else { 0 }),
        }
    }
}

impl Number {
    fn is_negative(&self) -> bool {
        matches!(self, Finite(true, _) | Infinite(true))
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Finite(_, x) if *x == BigUint::ZERO)
    }

    pub fn signed(&self) -> Option<BigInt> {
        let Finite(negative, x) = self else { return None };
        Some(BigInt::from_biguint(if *negative { Sign::Minus } else { Sign::Plus }, x.clone()))
    }

    pub fn negated(&self) -> Self {
        match self {
            Finite(negative, x) => Finite(!negative, x.clone()),
            Infinite(negative) => Infinite(!negative),
            Nan => Nan,
        }
    }

    pub fn add(&self, other: &Self, policy: &Policy) -> Self {
        let opposed = self.is_negative() != other.is_negative();
        match (self, other) {
            (Nan, _) | (_, Nan) => Nan,
            (Infinite(_), Infinite(_)) if opposed => Nan,
            (Infinite(negative), _) | (_, Infinite(negative)) => Infinite(*negative),
            _ => match (self.signed().unwrap() + other.signed().unwrap()).into_parts() {
                (Sign::NoSign, zero) => {
                    Finite(if opposed { policy.rounding == "rm" } else { self.is_negative() }, zero)
                }
                (sign, sum) => Finite(sign == Sign::Minus, sum),
            },
        }
    }

    pub fn mul(&self, other: &Self, point: u64) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Nan, _) | (_, Nan) => Nan,
            (Finite(_, a), Finite(_, b)) => Finite(negative, (a * b) >> point),
            _ if self.is_zero() || other.is_zero() => Nan,
            _ => Infinite(negative),
        }
    }

    /// Here and in a root, a last bit stands for whatever is left over.
    pub fn div(&self, other: &Self, point: u64) -> Self {
        let negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Nan, _) | (_, Nan) | (Infinite(_), Infinite(_)) => Nan,
            _ if self.is_zero() && other.is_zero() => Nan,
            (Finite(_, a), Finite(_, b)) if !other.is_zero() => Finite(
                negative,
                ((a << point) / b) | BigUint::from((a << point) % b != BigUint::ZERO),
            ),
            (_, Infinite(_)) => Finite(negative, BigUint::ZERO),
            _ => Infinite(negative),
        }
    }

    pub fn sqrt(&self, point: u64) -> Self {
        match self {
            Finite(false, x) => {
                let root = (x << point).sqrt();
                Finite(false, BigUint::from(&root * &root != x << point) | root)
            }
            _ if self.is_negative() && !self.is_zero() => Nan,
            _ => self.clone(),
        }
    }

    pub fn integral(&self, policy: &Policy, point: u64) -> Self {
        let Finite(negative, x) = self else { return self.clone() };
        let (whole, one) = (x >> point, BigUint::from(1u8) << point);
        let up = policy.goes_up(*negative, whole.bit(0), &(x % &one), &one);
        Finite(*negative, (whole + u8::from(up)) << point)
    }
}
