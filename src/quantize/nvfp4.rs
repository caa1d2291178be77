//! How NVFP4 chooses a block's scale, and brings its values into range.

use std::str::FromStr;

use super::{apply, ieee};
use crate::{Cpu, Error, Instruction, Result};

/// The largest e2m1.
pub(super) const MAX_ELEMENT: f32 = 6.0;
/// The largest e4m3.
pub(super) const MAX_SCALE: f32 = 448.0;
/// At and below this tensor scale, `(1 / t) / s` can overflow.
const TINY_TENSOR_SCALE: f32 = 16.0 * f32::MIN_POSITIVE;

/// The order of NVFP4's operations, which moves ties. `amax` is a block's largest magnitude, `s`
/// its scale, and `t` the tensor's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Nvfp4Rule {
    /// `s` is `amax / 6 / t`, at least 2^-6, and an element is `x * ((1 / t) / s)`. Where `t` is at
    /// most 2^-122, so that this factor can overflow, it is [`Self::Divide`].
    #[default]
    Reciprocal,
    /// The same `s`, and an element is `x / (s * t)`.
    Divide,
    /// torchao 0.18 on a CPU: as [`Self::Reciprocal`] for any `t`, and an infinity saturates.
    Torchao,
    /// NVIDIA's Model Optimizer 0.49 on a CPU. `s` is `amax / (6 * t)`, at least 2^-9, or 1 if that
    /// is zero; an element is `x / (s * t)`. -0 becomes +0, and an infinity saturates.
    ModelOpt,
}

/// A rule, ready for one tensor.
pub(super) struct Scaler {
    rule: Nvfp4Rule,
    tensor_scale: f32,
    multiply: Instruction,
    divide: Instruction,
    max: Instruction,
    narrow: Instruction,
    widen: Instruction,
}

impl Scaler {
    pub fn new(rule: Nvfp4Rule, tensor_scale: f32) -> Result<Self> {
        let rule = match rule {
            Nvfp4Rule::Reciprocal if tensor_scale <= TINY_TENSOR_SCALE => Nvfp4Rule::Divide,
            rule => rule,
        };
        let keeps_infinity_apart = matches!(rule, Nvfp4Rule::Reciprocal | Nvfp4Rule::Divide);
        let overflow = if keeps_infinity_apart { "saturate" } else { "satfinite" };
        Ok(Self {
            rule,
            tensor_scale,
            multiply: ieee("mul.f32")?,
            divide: ieee("div.f32")?,
            max: ieee("max.NaN.f32")?,
            narrow: ieee(format!("cvt.{overflow}.e4m3.f32"))?,
            widen: ieee("cvt.f32.e4m3")?,
        })
    }

    /// Whether a value is multiplied by its block's factor, and not divided by it.
    pub fn multiplies(&self) -> bool {
        matches!(self.rule, Nvfp4Rule::Reciprocal | Nvfp4Rule::Torchao)
    }

    /// For blocks with these largest magnitudes: fills their scales, and gives their factors.
    pub fn choose(&self, cpu: Cpu, amax: &[f32], scales: &mut [u8]) -> Result<Vec<f32>> {
        let all = |constant: f32| vec![constant; amax.len()];
        let (t, mut s) = (self.tensor_scale, all(0.0));
        let (mut wanted, least) = if self.rule == Nvfp4Rule::ModelOpt {
            let mut wanted =
                apply(cpu, &self.divide, amax, &all(self.multiply.eval((MAX_ELEMENT, t))?))?;
            wanted.iter_mut().filter(|scale| scale.to_bits() == 0).for_each(|scale| *scale = 1.0);
            (wanted, 1.0 / 512.0)
        } else {
            let unscaled = apply(cpu, &self.divide, amax, &all(MAX_ELEMENT))?;
            (apply(cpu, &self.divide, &unscaled, &all(t))?, 1.0 / 64.0)
        };
        // A finite block saturates, even where its scale overflows f32.
        let is_overflow =
            |(scale, amax): &(&mut f32, &f32)| scale.is_infinite() && amax.is_finite();
        wanted.iter_mut().zip(amax).filter(is_overflow).for_each(|(scale, _)| *scale = MAX_SCALE);
        cpu.map(&self.narrow, &apply(cpu, &self.max, &wanted, &all(least))?, scales)?;
        cpu.map(&self.widen, &*scales, &mut s)?;
        if self.multiplies() {
            apply(cpu, &self.divide, &all(self.divide.eval((1.0_f32, t))?), &s)
        } else {
            apply(cpu, &self.multiply, &s, &all(t))
        }
    }
}

impl FromStr for Nvfp4Rule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let rules = [
            ("reciprocal", Self::Reciprocal),
            ("divide", Self::Divide),
            ("torchao", Self::Torchao),
            ("modelopt", Self::ModelOpt),
        ];
        super::rule_named(name, &rules)
    }
}
