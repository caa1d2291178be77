//! MX and NVFP4: blocks of narrow elements that share a scale.
//!
//! ```
//! use gpufloat::{Cpu, Format, quantize::{Quantizer, ScaleRule}};
//!
//! let (cpu, mxfp4) = (Cpu::detect()?, Quantizer::mx(Format::E2M1, ScaleRule::Floor)?);
//! let (mut elements, mut scales, mut restored) = ([0; 3], [0; 1], [0.0; 3]);
//! let losses = mxfp4.quantize(cpu, &[0.1, -5.0, 14.0], &mut elements, &mut scales)?;
//! mxfp4.dequantize(cpu, &elements, &scales, &mut restored)?;
//! assert_eq!(restored, [0.0, -4.0, 12.0]);
//! assert_eq!((losses.flushed, losses.saturated), (1, 1));
//! # Ok::<(), gpufloat::Error>(())
//! ```
//!
//! Libraries differ in the last bit, so here are the formulas. `amax` is a block's largest
//! magnitude, and `max` that of the elements' format.
//!
//! | | block | scale `s` |
//! |---|---|---|
//! | MX, [`ScaleRule::Floor`] | 32 | `2^(floor(log2(amax)) - floor(log2(max)))`, at least 2^-127 |
//! | MX, [`ScaleRule::Up`] | 32 | `2^ceil(log2(amax / max))`, at least 2^-127 |
//! | NVFP4 | 16 | `e4m3(amax / 6 / t)`, at least 2^-6 and at most 448 |
//!
//! `t` is the tensor's scale, and 1 in MX. An element is `x / (s * t)`, rounded into its format and
//! saturated; it stands for `element * (s * t)`. MX's scales are exact. Every other operation is in
//! f32, and every rounding is to nearest even. A block that holds an infinity or a NaN gets a NaN
//! for its scale, so all of it stands for NaN.

mod losses;

use std::str::FromStr;

pub use losses::Losses;

use crate::{Cpu, Error, ErrorKind, Format, Instruction, Result, bulk::in_parallel};

/// The elements that are worked on at a time: whole blocks, whose steps stay in the cache.
const PIECE: usize = 1 << 14;
const MAGNITUDE: u32 = Format::F32.layout().magnitude as u32;

/// How MX chooses a block's power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScaleRule {
    /// That of the OCP's specification. The largest elements of a block may saturate.
    #[default]
    Floor,
    /// The smallest scale under which no element saturates, which torchao calls `RCEIL`.
    Up,
}

/// A block format, with the choices that quantising into it involves.
#[derive(Clone, Copy, Debug)]
pub struct Quantizer {
    element: Format,
    scale: Format,
    block_length: usize,
    /// The value that a block's largest magnitude is aimed at.
    target: f32,
    /// The rounding of every step that leads to a scale, as `ieee` spells it.
    rounding: &'static str,
    least_scale: f32,
    tensor_scale: f32,
}

impl Quantizer {
    /// MX, whose elements are e4m3, e5m2, e2m3, e3m2 or e2m1.
    pub fn mx(element: Format, rule: ScaleRule) -> Result<Self> {
        use Format::*;
        if !matches!(element, E4M3 | E5M2 | E2M3 | E3M2 | E2M1) {
            let message = format!("MX has e4m3, e5m2, e2m3, e3m2 or e2m1 elements, not {element}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let max: f32 = ieee(format!("cvt.f32.{element}"))?.eval(element.max_finite().bits())?;
        let (target, rounding) = match rule {
            ScaleRule::Floor => (f32::from_bits(max.to_bits() & f32::INFINITY.to_bits()), "rz"),
            ScaleRule::Up => (max, "rp"),
        };
        let (least_scale, tensor_scale) = (f32::MIN_POSITIVE / 2.0, 1.0);
        Ok(Self {
            element,
            scale: E8M0,
            block_length: 32,
            target,
            rounding,
            least_scale,
            tensor_scale,
        })
    }

    /// NVFP4, in the order of torchao's operations. The tensor's scale must be positive and normal.
    pub fn nvfp4(tensor_scale: f32) -> Result<Self> {
        if !tensor_scale.is_normal() || tensor_scale < 0.0 {
            let message =
                format!("a tensor's scale must be a positive, normal f32, not {tensor_scale:?}");
            return Err(Error::new(ErrorKind::BadNumber, message));
        }
        Ok(Self {
            element: Format::E2M1,
            scale: Format::E4M3,
            block_length: 16,
            target: 6.0,
            rounding: "rn",
            least_scale: 1.0 / 64.0,
            tensor_scale,
        })
    }

    /// NVFP4 with the usual scale for this tensor: its largest finite magnitude over 6 * 448, and
    /// at least 2^-126.
    pub fn nvfp4_for(values: &[f32]) -> Result<Self> {
        let amax = largest_magnitude(values.iter().filter(|value| value.is_finite()));
        let scale: u32 = ieee("div.f32")?.eval((amax, 6.0_f32 * 448.0))?;
        Self::nvfp4(f32::from_bits(scale.max(f32::MIN_POSITIVE.to_bits())))
    }

    /// The format of the elements.
    pub fn element_format(self) -> Format {
        self.element
    }

    /// The format of the blocks' scales.
    pub fn scale_format(self) -> Format {
        self.scale
    }

    /// How many elements share a scale.
    pub fn block_length(self) -> usize {
        self.block_length
    }

    /// The scale of the whole tensor, which is 1 in MX.
    pub fn tensor_scale(self) -> f32 {
        self.tensor_scale
    }

    /// Fills a byte for each value, and one for each block; the last block may be short. The losses
    /// are those of the scaled values.
    pub fn quantize(
        self,
        cpu: Cpu,
        values: &[f32],
        elements: &mut [u8],
        scales: &mut [u8],
    ) -> Result<Losses> {
        self.check_lengths(values.len(), elements.len(), scales.len())?;
        let (Self { element, scale, rounding, .. }, one_thread) = (self, cpu.with_threads(1));
        let (divide, spread) = (ieee("div.f32")?, self.spreader(one_thread)?);
        let (choose, narrow) =
            (self.chooser(one_thread)?, ieee(format!("cvt.satfinite.{element}.f32"))?);
        let to_scale = ieee(format!("cvt.{rounding}.saturate.{scale}.f32"))?;
        let outputs = elements.chunks_mut(PIECE).zip(scales.chunks_mut(PIECE / self.block_length));
        let pieces = values.chunks(PIECE).zip(outputs);
        let losses = in_parallel(cpu.threads(), pieces, |(values, (elements, scales))| {
            one_thread.map(&to_scale, &choose(values)?, scales)?;
            let scaled = apply(one_thread, &divide, values, &spread(scales, values.len())?)?;
            one_thread.map(&narrow, &scaled, elements)?;
            // A value that the division itself took to zero is flushed too.
            let before = scaled.iter().zip(values).map(|(scaled, value)| {
                if scaled.to_bits() & MAGNITUDE == 0 { value.to_bits() } else { scaled.to_bits() }
            });
            let pairs = before.map(u64::from).zip(elements.iter().map(|&bits| bits.into()));
            Ok(cpu.simd().run(
                #[inline(always)]
                || Losses::count(Format::F32, element, pairs),
            ))
        });
        losses.into_iter().try_fold(Losses::default(), |sum, losses| Ok(sum + losses?))
    }

    /// Fills `values` with what the elements stand for.
    pub fn dequantize(
        self,
        cpu: Cpu,
        elements: &[u8],
        scales: &[u8],
        values: &mut [f32],
    ) -> Result<()> {
        self.check_lengths(values.len(), elements.len(), scales.len())?;
        let one_thread = cpu.with_threads(1);
        let (multiply, spread) = (ieee("mul.f32")?, self.spreader(one_thread)?);
        let widen = ieee(format!("cvt.f32.{}", self.element))?;
        let inputs = elements.chunks(PIECE).zip(scales.chunks(PIECE / self.block_length));
        let pieces = inputs.zip(values.chunks_mut(PIECE));
        let outcomes = in_parallel(cpu.threads(), pieces, |((elements, scales), values)| {
            let mut widened = vec![0.0_f32; elements.len()];
            one_thread.map(&widen, elements, &mut widened)?;
            one_thread.map(&multiply, (&widened, &spread(scales, elements.len())?), values)
        });
        outcomes.into_iter().collect()
    }

    /// From values to each block's scale, before that is rounded into its format.
    fn chooser(self, cpu: Cpu) -> Result<impl Fn(&[f32]) -> Result<Vec<f32>>> {
        let (divide, max) = (ieee(format!("div.{}.f32", self.rounding))?, ieee("max.NaN.f32")?);
        let steps =
            [(divide.clone(), self.target), (divide, self.tensor_scale), (max, self.least_scale)];
        Ok(move |values: &[f32]| {
            let amax = Vec::from_iter(values.chunks(self.block_length).map(largest_magnitude));
            steps.iter().try_fold(amax, |scales, (step, constant)| {
                apply(cpu, step, &scales, &vec![*constant; scales.len()])
            })
        })
    }

    /// From the blocks' scales to `s * t`, for each of so many elements.
    fn spreader(self, cpu: Cpu) -> Result<impl Fn(&[u8], usize) -> Result<Vec<f32>>> {
        let (widen, multiply) = (ieee(format!("cvt.f32.{}", self.scale))?, ieee("mul.f32")?);
        Ok(move |scales: &[u8], length| {
            let (mut widened, mut spread) = (vec![0.0; scales.len()], vec![0.0; length]);
            cpu.map(&widen, scales, &mut widened)?;
            let totals = apply(cpu, &multiply, &widened, &vec![self.tensor_scale; scales.len()])?;
            spread.chunks_mut(self.block_length).zip(totals).for_each(|(block, s)| block.fill(s));
            Ok(spread)
        })
    }

    fn check_lengths(self, values: usize, elements: usize, scales: usize) -> Result<()> {
        let blocks = values.div_ceil(self.block_length);
        if (elements, scales) == (values, blocks) {
            return Ok(());
        }
        let message = format!(
            "{values} values go with as many elements and {blocks} scales, not {elements} and {scales}"
        );
        Err(Error::new(ErrorKind::BadOperands, message))
    }
}

/// The arithmetic is the model's, so that the host's rounding and flushing change nothing.
fn ieee(name: impl AsRef<str>) -> Result<Instruction> {
    crate::chip("ieee")?.instruction(name.as_ref())
}

fn apply(cpu: Cpu, operation: &Instruction, a: &[f32], b: &[f32]) -> Result<Vec<f32>> {
    let mut results = vec![0.0; a.len()];
    cpu.map(operation, (a, b), &mut results).map(|()| results)
}

/// A NaN counts as the largest.
fn largest_magnitude<'a>(values: impl IntoIterator<Item = &'a f32>) -> f32 {
    f32::from_bits(values.into_iter().map(|value| value.to_bits() & MAGNITUDE).fold(0, u32::max))
}

impl FromStr for ScaleRule {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "floor" => Ok(Self::Floor),
            "up" => Ok(Self::Up),
            _ => Err(Error::unknown("scale rule", name, ["floor", "up"])),
        }
    }
}
