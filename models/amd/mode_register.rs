//! AMD's MODE register.

use std::fmt;

use crate::{Error, ErrorKind, Flags, Result, Rounding, text::parse_hex};

/// AMD's MODE register. It keeps every bit that it is given.
///
/// ```
/// use gpufloat::{Denormals, Mode, Rounding};
///
/// let chip = gpufloat::chip("gfx1100")?;
/// let mode = Mode::compute(chip)?.with_round32(Rounding::Up)?.with_denorm32(Denormals::Flush);
/// assert_eq!(mode.bits(), 0x3c1);
/// assert_eq!(Mode::parse(chip, "round32=up,denorm32=flush")?, mode);
/// assert_eq!(chip.instruction_in("v_add_f32", mode)?.eval((1.0_f32, 1e-30_f32)), Ok(1.0000001_f32));
/// # Ok::<(), gpufloat::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mode(u32);

/// Which subnormal values become zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Denormals {
    /// Operands and results.
    Flush,
    /// Results only.
    FlushResults,
    /// Operands only.
    FlushInputs,
    /// None.
    Keep,
}

pub(crate) struct Field {
    /// The first is the one that is printed.
    pub names: &'static [&'static str],
    pub mask: u32,
    /// The names of its values, from 0.
    pub values: &'static [&'static str],
}

const ROUNDINGS: [Rounding; 4] =
    [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero];
const DENORMALS: [Denormals; 4] =
    [Denormals::Flush, Denormals::FlushResults, Denormals::FlushInputs, Denormals::Keep];
const ROUNDING_NAMES: &[&str] = &["nearest", "up", "down", "zero"];
const DENORMAL_NAMES: &[&str] = &["flush", "flush_results", "flush_inputs", "keep"];

const ROUND32: Field = Field { names: &["round32"], mask: 0x3, values: ROUNDING_NAMES };
const ROUND64: Field = Field { names: &["round64", "round16"], mask: 0xc, values: ROUNDING_NAMES };
const DENORM32: Field = Field { names: &["denorm32"], mask: 0x30, values: DENORMAL_NAMES };
const DENORM64: Field =
    Field { names: &["denorm64", "denorm16"], mask: 0xc0, values: DENORMAL_NAMES };
const DX10_CLAMP: Field = Field { names: &["dx10_clamp"], mask: 0x100, values: &["0", "1"] };
const IEEE: Field = Field { names: &["ieee"], mask: 0x200, values: &["0", "1"] };
const EXCP_EN: Field = Field { names: &["excp_en"], mask: 0x7_f000, values: &[] };
const FP16_OVFL: Field = Field { names: &["fp16_ovfl"], mask: 0x80_0000, values: &["0", "1"] };
pub(crate) const FIELDS: [Field; 8] =
    [ROUND32, ROUND64, DENORM32, DENORM64, DX10_CLAMP, IEEE, EXCP_EN, FP16_OVFL];

impl Denormals {
    /// Whether a subnormal operand counts as zero.
    pub const fn flushes_inputs(self) -> bool {
        matches!(self, Self::Flush | Self::FlushInputs)
    }

    /// Whether a subnormal result becomes zero.
    pub const fn flushes_results(self) -> bool {
        matches!(self, Self::Flush | Self::FlushResults)
    }
}

impl Mode {
    pub(crate) const DROPPED_BY_GFX12: u32 = DX10_CLAMP.mask | IEEE.mask | EXCP_EN.mask;
    pub(crate) const ADDED_BY_GFX9: u32 = FP16_OVFL.mask;

    /// The register with these bits.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The register's bits.
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The same, with both roundings to nearest.
    pub(crate) const fn rounding_to_nearest(self) -> Self {
        self.with(&ROUND32, 0).with(&ROUND64, 0)
    }

    pub(crate) const fn get(self, field: &Field) -> usize {
        ((self.0 & field.mask) >> field.mask.trailing_zeros()) as usize
    }

    pub(crate) const fn with(self, field: &Field, value: u32) -> Self {
        Self(self.0 & !field.mask | value << field.mask.trailing_zeros())
    }

    fn with_rounding(self, field: &Field, rounding: Rounding) -> Result<Self> {
        let code = ROUNDINGS.iter().position(|known| *known == rounding);
        let lacking =
            || Error::new(ErrorKind::Unsupported, format!("MODE has no {rounding} rounding"));
        Ok(self.with(field, code.ok_or_else(lacking)? as u32))
    }

    /// The rounding of f32.
    pub const fn round32(self) -> Rounding {
        ROUNDINGS[self.get(&ROUND32)]
    }

    /// Sets [`Self::round32`] to nearest-even, up, down or toward zero.
    pub fn with_round32(self, rounding: Rounding) -> Result<Self> {
        self.with_rounding(&ROUND32, rounding)
    }

    /// The rounding of f64 and f16.
    pub const fn round64(self) -> Rounding {
        ROUNDINGS[self.get(&ROUND64)]
    }

    /// Sets [`Self::round64`] to nearest-even, up, down or toward zero.
    pub fn with_round64(self, rounding: Rounding) -> Result<Self> {
        self.with_rounding(&ROUND64, rounding)
    }

    /// Both roundings as `llvm.get.rounding` gives them: C's codes if they agree, and else 8 to 19.
    pub const fn llvm_rounding(self) -> u32 {
        let (of_f32, of_f64) = (self.get(&ROUND32) as u32, self.get(&ROUND64) as u32);
        if of_f32 == of_f64 {
            (of_f32 + 1) % 4
        } else {
            8 + 3 * of_f32 + of_f64 - (of_f64 > of_f32) as u32
        }
    }

    /// The flushing of f32.
    pub const fn denorm32(self) -> Denormals {
        DENORMALS[self.get(&DENORM32)]
    }

    /// Sets [`Self::denorm32`].
    #[must_use]
    pub const fn with_denorm32(self, denormals: Denormals) -> Self {
        self.with(&DENORM32, denormals as u32)
    }

    /// The flushing of f64 and f16.
    pub const fn denorm64(self) -> Denormals {
        DENORMALS[self.get(&DENORM64)]
    }

    /// Sets [`Self::denorm64`].
    #[must_use]
    pub const fn with_denorm64(self, denormals: Denormals) -> Self {
        self.with(&DENORM64, denormals as u32)
    }

    /// Whether `clamp` turns NaN into +0, and no flag is recorded. gfx12 lacks it.
    pub const fn dx10_clamp(self) -> bool {
        self.get(&DX10_CLAMP) == 1
    }

    /// Sets [`Self::dx10_clamp`].
    #[must_use]
    pub const fn with_dx10_clamp(self, set: bool) -> Self {
        self.with(&DX10_CLAMP, set as u32)
    }

    /// Whether signalling NaNs are quieted, and output multipliers ignored. gfx12 lacks it.
    pub const fn ieee(self) -> bool {
        self.get(&IEEE) == 1
    }

    /// Sets [`Self::ieee`].
    #[must_use]
    pub const fn with_ieee(self, set: bool) -> Self {
        self.with(&IEEE, set as u32)
    }

    /// The flags that trap. gfx12 keeps these outside MODE.
    pub const fn excp_en(self) -> Flags {
        Flags::from_bits(self.get(&EXCP_EN) as u8)
    }

    /// Sets [`Self::excp_en`].
    #[must_use]
    pub const fn with_excp_en(self, flags: Flags) -> Self {
        self.with(&EXCP_EN, flags.bits() as u32)
    }

    /// Whether f16 and fp8 results saturate. Chips before gfx900 lack it.
    pub const fn fp16_ovfl(self) -> bool {
        self.get(&FP16_OVFL) == 1
    }

    /// Sets [`Self::fp16_ovfl`].
    #[must_use]
    pub const fn with_fp16_ovfl(self, set: bool) -> Self {
        self.with(&FP16_OVFL, set as u32)
    }
}

impl Field {
    /// A value's name or its number in hex; for the exception enables, also flags joined by `+`.
    pub fn parse(&self, value: &str) -> Result<u32> {
        let what = format!("value of {}", self.names[0]);
        let largest = self.mask >> self.mask.trailing_zeros();
        if let Some(number) = parse_hex(value).ok().filter(|number| *number <= largest.into()) {
            return Ok(number as u32);
        }
        if !self.values.is_empty() {
            let code = self.values.iter().position(|name| *name == value).map(|code| code as u32);
            return code.ok_or_else(|| Error::unknown(&what, value, self.values));
        }
        value.split('+').try_fold(0, |bits, name| {
            let bit = Flags::ALL.names().position(|flag| flag.replace('-', "_") == name);
            Ok(bits | 1 << bit.ok_or_else(|| Error::unknown(&what, name, Flags::ALL.names()))?)
        })
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl fmt::Debug for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mode({self})")
    }
}
