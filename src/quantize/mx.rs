//! How MX chooses a block's power of two.

use std::str::FromStr;

use super::ieee;
use crate::{Error, Format, Instruction, Result};

const FRACTION_BITS: u32 = Format::F32.fraction_bits();
const FRACTION: u32 = (1 << FRACTION_BITS) - 1;
const NAN_SCALE: u8 = 0xff;

/// How MX chooses a block's power of two.
///
/// torchao's rules follow its version 0.18 on a CPU. An infinity saturates under them, and a block
/// whose scale is 2^-127 is divided by 2^-126, or under `RCEIL` by 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScaleRule {
    /// That of the OCP's specification. The largest elements of a block may saturate.
    #[default]
    Floor,
    /// The smallest scale under which no element saturates.
    Up,
    /// torchao's `FLOOR`, which is otherwise [`Self::Floor`].
    TorchaoFloor,
    /// torchao's `CEIL`: the largest magnitude is first rounded up to a power of two.
    TorchaoCeil,
    /// torchao's `EVEN`: it is first rounded to the elements' precision, with ties away from zero.
    TorchaoEven,
    /// torchao's `RCEIL`: as [`Self::Up`], but by way of a quotient and a logarithm in f32.
    TorchaoRceil,
}

/// A rule, ready for one format of elements.
pub(super) struct Scaler {
    rule: ScaleRule,
    element: Format,
    /// The bits of the largest element, as an f32.
    max: u32,
    divide: Instruction,
}

impl Scaler {
    pub fn new(rule: ScaleRule, element: Format) -> Result<Self> {
        let max = ieee(format!("cvt.f32.{element}"))?.eval(element.max_finite().bits())?;
        Ok(Self { rule, element, max, divide: ieee("div.f32")? })
    }

    /// For blocks with these largest magnitudes: fills their scales, and gives what to divide by.
    pub fn choose(&self, amax: &[f32], scales: &mut [u8]) -> Result<Vec<f32>> {
        let choose = |(amax, scale): (&f32, &mut u8)| {
            *scale = self.scale(*amax)?;
            Ok(self.divisor(*scale))
        };
        amax.iter().zip(scales).map(choose).collect()
    }

    /// An e8m0 has the bias of f32, so all the work is on exponent fields.
    fn scale(&self, amax: f32) -> Result<u8> {
        let bits = amax.to_bits();
        // What is added to the fraction decides when the exponent steps up.
        let increment = match self.rule {
            _ if amax.is_nan() => return Ok(NAN_SCALE),
            ScaleRule::Floor | ScaleRule::Up if amax.is_infinite() => return Ok(NAN_SCALE),
            ScaleRule::TorchaoRceil => {
                return Ok(ceiling_of_log2(self.divide.eval((bits, self.max))?));
            }
            ScaleRule::Floor | ScaleRule::TorchaoFloor => 0,
            ScaleRule::Up => FRACTION - (self.max & FRACTION),
            ScaleRule::TorchaoCeil => FRACTION,
            ScaleRule::TorchaoEven => 1 << (FRACTION_BITS - self.element.fraction_bits() - 1),
        };
        let top_exponent = (self.max >> FRACTION_BITS) - Format::F32.bias() as u32;
        Ok(((bits + increment) >> FRACTION_BITS).saturating_sub(top_exponent) as u8)
    }

    fn divisor(&self, scale: u8) -> f32 {
        match (scale, self.rule) {
            (NAN_SCALE, _) => f32::NAN,
            (0, ScaleRule::Floor | ScaleRule::Up) => f32::from_bits(1 << (FRACTION_BITS - 1)),
            (0, ScaleRule::TorchaoRceil) => 1.0,
            _ => f32::from_bits(u32::from(scale.max(1)) << FRACTION_BITS),
        }
    }
}

/// The e8m0 for `2^ceil(log2(x))`, where the logarithm is rounded to an f32. So an x just above a
/// power of two counts as that power.
fn ceiling_of_log2(x: u32) -> u8 {
    let (field, fraction) = match x >> FRACTION_BITS {
        0 => (0, (2 * x).saturating_sub(1 << FRACTION_BITS)),
        field => (field, x & FRACTION),
    };
    // The logarithm is `whole + fraction * 2^-23 / ln 2`, and half its ulp is `binade * 2^-24`.
    let whole = field as i32 - Format::F32.bias();
    let binade = 1 << whole.max(!whole).max(1).ilog2();
    let steps_up = u64::from(fraction) * 2885 > binade * 1000;
    (field + u32::from(steps_up)).min(254) as u8
}

impl FromStr for ScaleRule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let rules = [
            ("floor", Self::Floor),
            ("up", Self::Up),
            ("torchao-floor", Self::TorchaoFloor),
            ("torchao-ceil", Self::TorchaoCeil),
            ("torchao-even", Self::TorchaoEven),
            ("torchao-rceil", Self::TorchaoRceil),
        ];
        super::rule_named(name, &rules)
    }
}
