//! Reads a number as it was typed, so that it is rounded only once.

use num_bigint::BigUint;

use crate::{
    Error, ErrorKind, Flags, Float, Format, Result, Rounding,
    arith::{Integer, Kind, Rounder, Value},
    error::Quoted,
};

/// The longest number that is read, in characters. Every f64 can be written out in full.
pub(crate) const MAX_NUMBER_CHARS: usize = 2000;
/// The largest exponent that a number may be written with, of either sign.
pub(crate) const MAX_EXPONENT: u32 = 9999;

/// A number that has been read and not yet rounded.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Literal {
    Bits(u64),
    Value(Value),
    /// A pattern that names its format, as PTX's `0f3F800000` does.
    Float(Float),
}

/// The magnitude of a finite number, in full: `integer * 2^twos * 5^fives`.
#[derive(Clone)]
pub(crate) struct Digits {
    pub integer: BigUint,
    pub twos: i32,
    pub fives: i32,
}

pub(crate) fn bad_number(text: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::BadNumber, format!("{} {cause}", Quoted(text)))
}

fn check_length(text: &str) -> Result<()> {
    if text.len() > MAX_NUMBER_CHARS {
        return Err(bad_number(text, format_args!("is longer than {MAX_NUMBER_CHARS} characters")));
    }
    Ok(())
}

/// The numbers in arguments that may have been pasted from a list, such as `[1,` and `2]`.
pub(crate) fn items(texts: &[impl AsRef<str>]) -> Vec<&str> {
    // The commas of a call are not those of a list.
    let split = |text: &'_ str| if text.contains('(') { 1 } else { usize::MAX };
    let pieces = texts
        .iter()
        .map(AsRef::as_ref)
        .flat_map(|text| text.splitn(split(text), [',', '[', ']', '{', '}']));
    pieces.map(str::trim).filter(|piece| !piece.is_empty()).collect()
}

/// A hexadecimal bit pattern, with or without `0x`.
pub(crate) fn parse_hex(text: &str) -> Result<u64> {
    check_length(text)?;
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    pattern(text, digits, 16)
}

fn pattern(text: &str, digits: &str, radix: u32) -> Result<u64> {
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        let base = if radix == 2 { "binary" } else { "hexadecimal" };
        return Err(bad_number(text, format_args!("is not a {base} bit pattern")));
    }
    u64::from_str_radix(digits, radix).map_err(|_| bad_number(text, "is wider than 64 bits"))
}

fn plain(text: &str) -> String {
    text.trim().to_ascii_lowercase().replace('\u{2212}', "-").replace('_', "")
}

/// `0f` and the 8 digits of an f32, or `0d` and the 16 of an f64.
fn ptx_float(body: &str) -> Option<Float> {
    let (format, digits) = match body.split_at_checked(2)? {
        ("0f", digits) if digits.len() == 8 => (Format::F32, digits),
        ("0d", digits) if digits.len() == 16 => (Format::F64, digits),
        _ => return None,
    };
    Some(Float::new(format, pattern(body, digits, 16).ok()?))
}

impl Literal {
    /// A bare pattern has none.
    pub fn value(self) -> Option<Value> {
        match self {
            Self::Bits(_) => None,
            Self::Value(value) => Some(value),
            Self::Float(float) => Some(Value::decode(float.format().layout(), float.bits())),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        check_length(text)?;
        let plain = plain(text);
        let body = plain.strip_prefix(['-', '+']).unwrap_or(&plain);
        if let Some(float) = ptx_float(body) {
            return Ok(Self::Float(if plain.starts_with('-') { -float } else { float }));
        }
        let digits = match body.split_at_checked(2) {
            Some(("0x", digits)) if !digits.contains(['.', 'p']) => Some((digits, 16)),
            Some(("0b", digits)) => Some((digits, 2)),
            _ => None,
        };
        match digits {
            None => {
                let value = magnitude(text, body)?;
                Ok(Self::Value(Value { negative: plain.starts_with('-'), ..value }))
            }
            Some(_) if body != plain => {
                Err(bad_number(text, "is a bit pattern, and takes no sign"))
            }
            Some((digits, radix)) => pattern(text, digits, radix).map(Self::Bits),
        }
    }

    /// The nearest value of `format`.
    pub fn to_float(self, format: Format) -> Result<Float> {
        let value = match self {
            Self::Bits(bits) => return Float::from_bits(format, bits),
            Self::Value(value) => value,
            Self::Float(float) if float.format() == format => return Ok(float),
            Self::Float(float) => Value::decode(float.format().layout(), float.bits()),
        };
        let lacks = |what| Error::new(ErrorKind::BadNumber, format!("{format} has no {what}"));
        let positive = match value.kind {
            Kind::Nan => format.nan().ok_or_else(|| lacks("NaN"))?,
            Kind::Infinite => format.infinity().ok_or_else(|| lacks("infinity"))?,
            Kind::Zero | Kind::Finite => {
                let nearest = Rounder::new(format, Rounding::NearestEven);
                let bits = nearest.round(value, 0, &mut Flags::default());
                return Ok(Float::new(format, bits.ok_or_else(|| lacks("negative values"))?));
            }
        };
        Ok(if value.negative { -positive } else { positive })
    }

    /// The bits of this very value in `integer`, if it is one of its values.
    pub fn to_integer(self, integer: Integer) -> Option<u64> {
        match self {
            Self::Bits(bits) => (bits <= integer.mask()).then_some(bits),
            _ => {
                let mut flags = Flags::NONE;
                integer
                    .round(self.value()?, Rounding::TowardZero, 0, &mut flags)
                    .filter(|_| flags.is_empty())
            }
        }
    }
}

fn magnitude(text: &str, body: &str) -> Result<Value> {
    match body {
        "inf" | "infinity" => Ok(Value::special(Kind::Infinite, false)),
        "nan" => Ok(Value::NAN),
        _ => digits(text, body).map(|Digits { integer, twos, fives }| scaled(integer, twos, fives)),
    }
}

impl Digits {
    /// Of a number without a sign, if it is written in decimal, as a hex float or as a power of two.
    pub fn parse(text: &str) -> Option<Self> {
        digits(text, &plain(text)).ok()
    }
}

fn digits(text: &str, body: &str) -> Result<Digits> {
    let malformed = || {
        bad_number(text, "is not a number; write it like 1.5, -1e-5, 0x1.8p3, 2^-16 or 0x3f800000")
    };
    let unsuffixed = body.strip_suffix('f').unwrap_or(body);
    let (radix, (significand, exponent)) = match body {
        _ if body.starts_with("0x") => (16, unsuffixed[2..].split_once('p').ok_or_else(malformed)?),
        _ if body.starts_with("2^") => (16, ("1", &body[2..])),
        _ => (10, unsuffixed.split_once('e').unwrap_or((unsuffixed, "0"))),
    };
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let all_digits = |digits: &str, radix| {
        !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix))
    };
    let digits = [whole, fraction].concat();
    let unsigned_exponent = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
    if !all_digits(&digits, radix) || !all_digits(unsigned_exponent, 10) {
        return Err(malformed());
    }
    let exponent = (exponent.parse::<i32>().ok())
        .filter(|exponent| exponent.unsigned_abs() <= MAX_EXPONENT)
        .ok_or_else(|| bad_number(text, format_args!("has an exponent beyond ±{MAX_EXPONENT}")))?;
    let integer = BigUint::parse_bytes(digits.as_bytes(), radix).ok_or_else(malformed)?;
    let places = fraction.len() as i32;
    Ok(match radix {
        10 => Digits { integer, twos: exponent - places, fives: exponent - places },
        _ => Digits { integer, twos: exponent - 4 * places, fives: 0 },
    })
}

/// `digits * 2^twos * 5^fives`, to more bits than any rounding looks at.
pub(super) fn scaled(digits: BigUint, twos: i32, fives: i32) -> Value {
    let power = |exponent: i32| BigUint::from(5u8).pow(exponent.max(0).unsigned_abs());
    let (numerator, denominator) = (digits * power(fives), power(-fives));
    let shift = 120 + denominator.bits() as i32 - numerator.bits() as i32;
    let (numerator, denominator) = (numerator << shift.max(0), denominator << (-shift).max(0));
    let quotient = u128::try_from(&numerator / &denominator).expect("at most 121 bits");
    let sticky = numerator % denominator != BigUint::ZERO;
    Value::scaled(false, quotient | u128::from(sticky), twos - shift)
}

impl Float {
    /// Reads a bit pattern (`0x3c00`, `0b0110`) or a value (`1.5`, `-1e-5`, `70000.0f`, `0x1.8p3`,
    /// `2^-16`, PTX's `0f3F800000`, `inf`, `nan`). A value is rounded once, to nearest even, straight
    /// into `format`.
    pub fn parse(format: Format, text: &str) -> Result<Self> {
        Literal::parse(text)?.to_float(format)
    }
}
