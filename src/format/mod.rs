//! Floating-point formats, as data.

mod float;
mod layout;
mod word;

use std::{fmt, str::FromStr};

pub use float::{Class, Float};
pub(crate) use layout::{Layout, Specials};
pub(crate) use word::{Bits, Word, little_endian};

use crate::{Error, Result};

/// A floating-point format.
///
/// It parses from its usual names, in any case: `half`, `fp16`, `float8_e4m3fn` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// IEEE binary64.
    F64,
    /// IEEE binary32.
    F32,
    /// TensorFloat-32, held as an f32 whose low 13 bits are ignored.
    Tf32,
    /// IEEE binary16.
    F16,
    /// bfloat16.
    Bf16,
    /// OCP fp8 with no infinity and one NaN of each sign.
    E4M3,
    /// OCP fp8 with IEEE's special values.
    E5M2,
    /// fp8 with no infinity; the pattern of -0 is its only NaN.
    E4M3Fnuz,
    /// fp8 with no infinity; the pattern of -0 is its only NaN.
    E5M2Fnuz,
    /// The MX scale: a power of two or NaN, with no sign and no zero.
    E8M0,
    /// fp6 with finite values only.
    E2M3,
    /// fp6 with finite values only.
    E3M2,
    /// fp4, with finite values only.
    E2M1,
}

impl Format {
    /// Every format, widest first.
    pub const ALL: &[Format] = {
        use Format::*;
        &[F64, F32, Tf32, F16, Bf16, E4M3, E5M2, E4M3Fnuz, E5M2Fnuz, E8M0, E2M3, E3M2, E2M1]
    };

    #[inline(always)]
    pub(crate) const fn layout(self) -> &'static Layout {
        use Specials::*;
        // Exponent bits, fraction bits, bias.
        match self {
            Self::F64 => &const { Layout::new(Self::F64, 11, 52, 1023, Ieee) },
            Self::F32 => &const { Layout::new(Self::F32, 8, 23, 127, Ieee) },
            Self::Tf32 => &const { Layout::new(Self::Tf32, 8, 10, 127, Ieee).padded(13) },
            Self::F16 => &const { Layout::new(Self::F16, 5, 10, 15, Ieee) },
            Self::Bf16 => &const { Layout::new(Self::Bf16, 8, 7, 127, Ieee) },
            Self::E4M3 => &const { Layout::new(Self::E4M3, 4, 3, 7, NanOnly) },
            Self::E5M2 => &const { Layout::new(Self::E5M2, 5, 2, 15, Ieee) },
            Self::E4M3Fnuz => &const { Layout::new(Self::E4M3Fnuz, 4, 3, 8, NanForMinusZero) },
            Self::E5M2Fnuz => &const { Layout::new(Self::E5M2Fnuz, 5, 2, 16, NanForMinusZero) },
            Self::E8M0 => &const { Layout::new(Self::E8M0, 8, 0, 127, Scale) },
            Self::E2M3 => &const { Layout::new(Self::E2M3, 2, 3, 1, FiniteOnly) },
            Self::E3M2 => &const { Layout::new(Self::E3M2, 3, 2, 3, FiniteOnly) },
            Self::E2M1 => &const { Layout::new(Self::E2M1, 2, 1, 1, FiniteOnly) },
        }
    }

    /// The names that the format parses from. The first is the one that it prints.
    pub const fn names(self) -> &'static [&'static str] {
        match self {
            Self::F64 => &["f64", "fp64", "float64", "binary64", "double"],
            Self::F32 => &["f32", "fp32", "float32", "binary32", "float", "single"],
            Self::Tf32 => &["tf32", "tensorfloat32", "xf32"],
            Self::F16 => &["f16", "fp16", "float16", "binary16", "half"],
            Self::Bf16 => &["bf16", "bfloat16"],
            Self::E4M3 => &["e4m3", "e4m3fn", "float8_e4m3fn", "f8e4m3fn", "fp8_e4m3", "fp8"],
            Self::E5M2 => &["e5m2", "float8_e5m2", "f8e5m2", "fp8_e5m2", "bf8"],
            Self::E4M3Fnuz => &["e4m3fnuz", "float8_e4m3fnuz", "f8e4m3fnuz", "fp8_e4m3fnuz"],
            Self::E5M2Fnuz => &["e5m2fnuz", "float8_e5m2fnuz", "f8e5m2fnuz", "fp8_e5m2fnuz"],
            Self::E8M0 => &["e8m0", "ue8m0", "e8m0fnu", "float8_e8m0fnu", "f8e8m0fnu"],
            Self::E2M3 => &["e2m3", "e2m3fn", "float6_e2m3fn", "f6e2m3fn", "fp6_e2m3", "fp6"],
            Self::E3M2 => &["e3m2", "e3m2fn", "float6_e3m2fn", "f6e3m2fn", "fp6_e3m2", "bf6"],
            Self::E2M1 => &["e2m1", "e2m1fn", "float4_e2m1fn", "f4e2m1fn", "fp4_e2m1", "fp4"],
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let answers = |format: &Self| format.names().iter().any(|n| n.eq_ignore_ascii_case(name));
        Self::ALL.iter().copied().find(answers)
    }

    /// The width of a bit pattern.
    pub const fn bits(self) -> u32 {
        self.layout().bits
    }

    /// The width of the exponent field.
    pub const fn exponent_bits(self) -> u32 {
        self.layout().magnitude.count_ones() - self.fraction_bits()
    }

    /// The width of the fraction field, which leaves out the leading one.
    pub const fn fraction_bits(self) -> u32 {
        self.layout().fraction_bits
    }

    /// The exponent field of 1.0.
    pub const fn bias(self) -> i32 {
        self.layout().bias
    }

    /// The largest finite value.
    pub const fn max_finite(self) -> Float {
        Float::new(self, self.layout().max_finite)
    }

    /// The smallest positive normal value.
    pub const fn min_normal(self) -> Float {
        Float::new(self, self.layout().min_normal)
    }

    /// Positive infinity, if the format has it.
    pub fn infinity(self) -> Option<Float> {
        let layout = self.layout();
        layout.has_infinity().then_some(Float::new(self, layout.largest))
    }

    /// A quiet NaN with no payload, if the format has one.
    pub fn nan(self) -> Option<Float> {
        let layout = self.layout();
        layout.has_nan().then_some(Float::new(self, layout.nan))
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = Self::ALL.iter().flat_map(|format| format.names());
        Self::named(name.trim()).ok_or_else(|| Error::unknown("format", name, names))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names()[0])
    }
}
