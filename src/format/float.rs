//! A bit pattern that knows its format.

use std::{fmt, ops::Neg};

use super::Format;
use crate::{Error, ErrorKind, Result};

/// A value of any [`Format`], held as its bits. Equality compares bits, so a NaN equals itself
/// and the two zeros differ.
///
/// ```
/// use gpufloat::{Float, Format};
///
/// let x = Float::parse(Format::E4M3, "0.3")?;
/// assert_eq!((x.bits(), x.exact(), x.shortest()), (0x2a, "0.3125".into(), "0.3".into()));
/// assert_eq!(x.next_up().unwrap().to_string(), "0.34375");
/// # Ok::<(), gpufloat::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float {
    format: Format,
    bits: u64,
}

/// The kind of value that a pattern stands for, whatever its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Zero.
    Zero,
    /// Nonzero, and below the smallest normal value.
    Subnormal,
    /// Finite, with full precision.
    Normal,
    /// Infinity.
    Infinite,
    /// A quiet NaN. Formats with a single NaN have only this kind.
    QuietNan,
    /// A signalling NaN.
    SignallingNan,
}

impl Float {
    pub(crate) const fn new(format: Format, bits: u64) -> Self {
        Self { format, bits }
    }

    /// The value with this bit pattern, which must fit the format.
    pub fn from_bits(format: Format, bits: u64) -> Result<Self> {
        if bits.unbounded_shr(format.bits()) != 0 {
            let message = format!("{bits:#x} does not fit the {} bits of {format}", format.bits());
            return Err(Error::new(ErrorKind::BadNumber, message));
        }
        Ok(Self { format, bits })
    }

    /// The format.
    pub const fn format(self) -> Format {
        self.format
    }

    /// The bit pattern.
    pub const fn bits(self) -> u64 {
        self.bits
    }

    /// Whether the sign bit is set, even on a zero or a NaN.
    pub fn is_sign_negative(self) -> bool {
        self.format.layout().is_negative(self.bits)
    }

    /// The exponent field, with its bias.
    pub fn exponent_field(self) -> u64 {
        let layout = self.format.layout();
        layout.magnitude_of(self.bits) >> layout.exponent_shift()
    }

    /// The fraction field.
    pub fn fraction_field(self) -> u64 {
        let layout = self.format.layout();
        (self.bits >> layout.padding) & ((1 << layout.fraction_bits) - 1)
    }

    /// Whether this is a NaN of either kind.
    pub fn is_nan(self) -> bool {
        self.format.layout().is_nan(self.bits)
    }

    /// The kind of value.
    pub fn class(self) -> Class {
        let layout = self.format.layout();
        match self.bits {
            x if layout.is_signalling(x) => Class::SignallingNan,
            x if layout.is_nan(x) => Class::QuietNan,
            x if layout.is_infinite(x) => Class::Infinite,
            x if layout.is_zero(x) => Class::Zero,
            x if layout.is_subnormal(x) => Class::Subnormal,
            _ => Class::Normal,
        }
    }

    /// Clears the sign bit and nothing else, as libcu++'s `fabs` does. See [`Self::copysign`].
    #[must_use]
    pub fn abs(self) -> Self {
        self.with_sign(false)
    }

    /// Takes the sign bit of `sign` and keeps every other bit, a NaN's payload included.
    ///
    /// Patterns with no sign to change stay as they are: all of E8M0, and the zero and the NaN of
    /// the FNUZ formats.
    #[must_use]
    pub fn copysign(self, sign: Self) -> Self {
        self.with_sign(sign.is_sign_negative())
    }

    fn with_sign(self, negative: bool) -> Self {
        Self { bits: self.format.layout().with_sign(negative, self.bits), ..self }
    }

    /// The next larger value. A NaN and the largest value have none.
    pub fn next_up(self) -> Option<Self> {
        self.step(false)
    }

    /// The next smaller value. A NaN and the smallest value have none.
    pub fn next_down(self) -> Option<Self> {
        self.step(true)
    }

    fn step(self, down: bool) -> Option<Self> {
        let layout = self.format.layout();
        let (magnitude, last_place) = (layout.magnitude_of(self.bits), 1 << layout.padding);
        let negative = if layout.is_zero(self.bits) { down } else { self.is_sign_negative() };
        let next = if negative == down {
            magnitude + last_place
        } else {
            magnitude.checked_sub(last_place)?
        };
        (!self.is_nan() && next <= layout.largest)
            .then(|| Self { bits: next, ..self }.with_sign(negative))
    }
}

/// Flips the sign bit and nothing else. See [`Float::copysign`].
impl Neg for Float {
    type Output = Self;

    fn neg(self) -> Self {
        self.with_sign(!self.is_sign_negative())
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Zero => "zero",
            Self::Subnormal => "subnormal",
            Self::Normal => "normal",
            Self::Infinite => "infinite",
            Self::QuietNan => "quiet-nan",
            Self::SignallingNan => "signalling-nan",
        })
    }
}
