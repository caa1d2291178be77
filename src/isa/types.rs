//! The types of operands and results, and their text.

use std::{fmt, str::FromStr};

use crate::{
    Error, Float, Format, Result,
    arith::Integer,
    text::{Literal, bad_number, parse_hex},
};

/// What an operand or a result holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// One floating-point value.
    Float(Format),
    /// Several values in one word, the first in its lowest bits.
    #[non_exhaustive]
    Packed {
        /// The format of each value.
        format: Format,
        /// How many values there are.
        count: u32,
        /// The distance between them, in bits.
        stride: u32,
    },
    /// An integer, or raw bits.
    #[non_exhaustive]
    Integer {
        /// Whether it is in two's complement.
        signed: bool,
        /// Its width.
        bits: u32,
    },
    /// False or true, as 0 or 1.
    Predicate,
}

impl Type {
    pub(crate) const U32: Self = Self::Integer { signed: false, bits: 32 };

    /// Two values. Those of six bits take a byte each.
    pub(crate) const fn pair(format: Format) -> Self {
        Self::Packed { format, count: 2, stride: format.bits().next_power_of_two() }
    }

    /// Reads a name such as `f16`, `e4m3x2` or `s32`, in lower case.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let integer = || match name.split_at_checked(1)? {
            (letter @ ("s" | "i" | "u"), bits @ ("8" | "16" | "32" | "64")) => {
                Some(Self::Integer { signed: letter != "u", bits: bits.parse().ok()? })
            }
            _ => None,
        };
        let pair = || {
            name.strip_suffix("x2")
                .and_then(Format::named)
                .filter(|format| format.bits() <= 32)
                .map(Self::pair)
        };
        Format::named(name).map(Self::Float).or_else(pair).or_else(integer)
    }

    /// The width of a bit pattern.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Float(format) => format.bits(),
            Self::Packed { count, stride, .. } => count * stride,
            Self::Integer { bits, .. } => bits,
            Self::Predicate => 1,
        }
    }

    /// The bytes of the smallest unsigned integer that holds a bit pattern.
    pub const fn size(self) -> usize {
        self.bits().div_ceil(8).next_power_of_two() as usize
    }

    /// The format of its value or values, if they are floating-point ones.
    pub const fn format(self) -> Option<Format> {
        match self {
            Self::Float(format) | Self::Packed { format, .. } => Some(format),
            Self::Integer { .. } | Self::Predicate => None,
        }
    }

    /// As [`Self::named`], in any case and with C's names for integers too.
    pub(crate) fn aliased(name: &str) -> Option<Self> {
        Self::named(&match name.to_ascii_lowercase().as_str() {
            "int" => "s32".into(),
            "long" => "s64".into(),
            name => name.replace("uint", "u").replace("int", "s"),
        })
    }

    /// As [`Self::aliased`], with the names that only C and CUDA have.
    pub(crate) fn of_c(name: &str) -> Option<Self> {
        Self::aliased(
            match name.trim_start_matches("__").trim_start_matches("nv_").trim_end_matches("_t") {
                "half2" => "f16x2",
                "bfloat162" => "bf16x2",
                "char" | "signed char" => "s8",
                "unsigned char" => "u8",
                "short" => "s16",
                "unsigned short" => "u16",
                "unsigned" | "unsigned int" => "u32",
                "long long" => "s64",
                "unsigned long" | "unsigned long long" => "u64",
                name => name,
            },
        )
    }

    /// How many steps of this type lie between two values. Nothing, if just one is a NaN.
    pub(crate) fn ulps_between(self, pair: [u64; 2]) -> Option<u64> {
        let Some(layout) = self.format().map(|format| format.layout()) else {
            let [a, b] = pair.map(|bits| self.integer().value(bits));
            return Some(a.abs_diff(b) as u64);
        };
        let ordinal = |bits: u64| {
            i128::from(layout.magnitude_of(bits) >> layout.padding)
                * if layout.sign_of(bits) == 0 { 1 } else { -1 }
        };
        match pair.map(|bits| layout.is_nan(bits)) {
            [true, true] => Some(0),
            [false, false] => Some(ordinal(pair[0]).abs_diff(ordinal(pair[1])) as u64),
            _ => None,
        }
    }

    /// The type of each element, and its lowest bit. A scalar is its own one element.
    pub(crate) fn elements(self) -> impl Iterator<Item = (Self, u32)> {
        let (element, count, stride) = match self {
            Self::Packed { format, count, stride } => (Self::Float(format), count, stride),
            scalar => (scalar, 1, 0),
        };
        (0..count).map(move |i| (element, i * stride))
    }

    pub(crate) const fn mask(self) -> u64 {
        self.integer().mask()
    }

    /// The type as an integer; anything else counts as unsigned bits.
    pub(crate) const fn integer(self) -> Integer {
        Integer { signed: matches!(self, Self::Integer { signed: true, .. }), bits: self.bits() }
    }

    /// Reads a bit pattern or a value, as [`Float::parse`] does. A packed type takes its values
    /// lowest first and joined by colons, such as `1.5:-2`; a single value fills every place.
    pub fn parse(self, text: &str) -> Result<u64> {
        match self {
            Self::Packed { format, count, stride } if text.contains(':') => {
                if text.split(':').count() != count as usize {
                    return Err(bad_number(
                        text,
                        format_args!("is not the {count} values of {self}"),
                    ));
                }
                let place = |(i, text)| Ok(Float::parse(format, text)?.bits() << (i * stride));
                (0..count).zip(text.split(':')).map(place).sum()
            }
            _ => self.of_literal(Literal::parse(text)?, text),
        }
    }

    pub(crate) fn of_literal(self, literal: Literal, text: &str) -> Result<u64> {
        match (self, literal) {
            (_, Literal::Bits(bits)) => self.fit(text, bits),
            (Self::Float(format), literal) => Ok(literal.to_float(format)?.bits()),
            (Self::Packed { format, count, stride }, literal) => {
                let bits = literal.to_float(format)?.bits();
                Ok((0..count).map(|i| bits << (i * stride)).sum())
            }
            (_, literal) => (literal.to_integer(self.integer()))
                .ok_or_else(|| bad_number(text, format_args!("is not a value of {self}"))),
        }
    }

    /// Reads a hexadecimal bit pattern, with or without `0x`.
    pub fn parse_hex(self, text: &str) -> Result<u64> {
        self.fit(text, parse_hex(text)?)
    }

    fn fit(self, text: &str, bits: u64) -> Result<u64> {
        if bits > self.mask() {
            return Err(bad_number(
                text,
                format_args!("does not fit the {} bits of {self}", self.bits()),
            ));
        }
        Ok(bits)
    }

    /// A bit pattern in lower-case hexadecimal, padded with zeros to the width of the type.
    pub fn hex(self, bits: u64) -> impl fmt::Display {
        let digits = self.bits().div_ceil(4) as usize;
        fmt::from_fn(move |f| write!(f, "{bits:0digits$x}"))
    }

    /// The value of a bit pattern, in the form that [`Self::parse`] reads.
    pub fn value(self, bits: u64) -> String {
        match self {
            Self::Float(format) => Float::new(format, bits & self.mask()).to_string(),
            Self::Packed { format, count, stride } => {
                let element = |i| Self::Float(format).value(bits >> (i * stride));
                (0..count).map(element).collect::<Vec<_>>().join(":")
            }
            Self::Integer { .. } | Self::Predicate => self.integer().value(bits).to_string(),
        }
    }
}

/// Reads what `Display` prints.
impl FromStr for Type {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let dense = || {
            let (format, count) = name.rsplit_once('x')?;
            let (format, count) = (Format::named(format)?, count.parse().ok()?);
            let packed = Self::Packed { format, count, stride: format.bits() };
            (2..=64 / format.bits()).contains(&count).then_some(packed)
        };
        let found =
            Self::aliased(name).or_else(dense).or((name == "pred").then_some(Self::Predicate));
        found.ok_or_else(|| Error::unknown("type", name, Format::ALL.iter().map(|f| f.names()[0])))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Float(format) => write!(f, "{format}"),
            Self::Packed { format, count, .. } => write!(f, "{format}x{count}"),
            Self::Integer { signed, bits } => write!(f, "{}{bits}", if signed { 's' } else { 'u' }),
            Self::Predicate => write!(f, "pred"),
        }
    }
}
