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
//! Libraries differ in the last bit, so each has a [`ScaleRule`] or an [`Nvfp4Rule`]. `amax` is a
//! block's largest magnitude, `max` that of the elements' format, and `t` the tensor's scale.
//!
//! | | block | scale `s` | element |
//! |---|---|---|---|
//! | MX, [`ScaleRule::Floor`] | 32 | `2^(floor(log2(amax)) - floor(log2(max)))`, at least 2^-127 | `x / s` |
//! | MX, [`ScaleRule::Up`] | 32 | `2^ceil(log2(amax / max))`, at least 2^-127 | `x / s` |
//! | NVFP4, by default | 16 | `e4m3(amax / 6 / t)`, from 2^-6 to 448 | `x * ((1 / t) / s)` |
//!
//! An element is rounded into its format and saturated; it stands for `element * (s * t)`. MX's
//! scales are exact. Every other operation is in f32, and every rounding is to nearest even. A block
//! that holds a NaN gets a NaN for its scale, so all of it stands for NaN. So does one that holds an
//! infinity, except under a rule that is named after a library.

mod losses;
mod mx;
mod nvfp4;

pub use losses::Losses;
pub use mx::ScaleRule;
pub use nvfp4::Nvfp4Rule;

use crate::{Cpu, Error, ErrorKind, Format, Instruction, Result, bulk::in_parallel};

/// The elements that are worked on at a time: whole blocks, whose steps stay in the cache.
const PIECE: usize = 1 << 14;
const MAGNITUDE: u32 = Format::F32.layout().magnitude as u32;

#[derive(Clone, Copy, Debug)]
enum Rule {
    Mx(ScaleRule),
    Nvfp4(Nvfp4Rule),
}

/// Fills the scales of blocks with these largest magnitudes, and gives the factor for each.
type Scaler = Box<dyn Fn(&[f32], &mut [u8]) -> Result<Vec<f32>> + Sync>;

/// A block format, with the choices that quantising into it involves.
#[derive(Clone, Copy, Debug)]
pub struct Quantizer {
    element: Format,
    rule: Rule,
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
        Ok(Self { element, rule: Rule::Mx(rule), tensor_scale: 1.0 })
    }

    /// NVFP4, under the default rule. The tensor's scale must be positive and normal.
    pub fn nvfp4(tensor_scale: f32) -> Result<Self> {
        if !tensor_scale.is_normal() || tensor_scale < 0.0 {
            let message =
                format!("a tensor's scale must be a positive, normal f32, not {tensor_scale:?}");
            return Err(Error::new(ErrorKind::BadNumber, message));
        }
        Ok(Self { element: Format::E2M1, rule: Rule::Nvfp4(Nvfp4Rule::default()), tensor_scale })
    }

    /// NVFP4 with the usual scale for this tensor: its largest finite magnitude over 6 * 448, and
    /// at least 2^-126.
    pub fn nvfp4_for(values: &[f32]) -> Result<Self> {
        let amax = largest_magnitude(values.iter().filter(|value| value.is_finite()));
        let scale: u32 = ieee("div.f32")?.eval((amax, nvfp4::MAX_ELEMENT * nvfp4::MAX_SCALE))?;
        Self::nvfp4(f32::from_bits(scale.max(f32::MIN_POSITIVE.to_bits())))
    }

    /// The same, under another rule. It is an error for MX.
    pub fn with_nvfp4_rule(self, rule: Nvfp4Rule) -> Result<Self> {
        match self.rule {
            Rule::Nvfp4(_) => Ok(Self { rule: Rule::Nvfp4(rule), ..self }),
            Rule::Mx(_) => Err(Error::new(ErrorKind::Unsupported, "MX takes no rule of NVFP4's")),
        }
    }

    /// The format of the elements.
    pub fn element_format(self) -> Format {
        self.element
    }

    /// The format of the blocks' scales.
    pub fn scale_format(self) -> Format {
        match self.rule {
            Rule::Mx(_) => Format::E8M0,
            Rule::Nvfp4(_) => Format::E4M3,
        }
    }

    /// How many elements share a scale.
    pub fn block_length(self) -> usize {
        match self.rule {
            Rule::Mx(_) => 32,
            Rule::Nvfp4(_) => 16,
        }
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
        let (element, block, one_thread) = (self.element, self.block_length(), cpu.with_threads(1));
        let (choose, operation) = self.scaler(one_thread)?;
        let narrow = ieee(format!("cvt.satfinite.{element}.f32"))?;
        let outputs = elements.chunks_mut(PIECE).zip(scales.chunks_mut(PIECE / block));
        let pieces = values.chunks(PIECE).zip(outputs);
        let losses = in_parallel(cpu.threads(), pieces, |(values, (elements, scales))| {
            let factors =
                choose(&Vec::from_iter(values.chunks(block).map(largest_magnitude)), scales)?;
            let mut scaled =
                apply(one_thread, &operation, values, &self.spread(&factors, values.len()))?;
            if let Rule::Nvfp4(Nvfp4Rule::ModelOpt) = self.rule {
                scaled
                    .iter_mut()
                    .filter(|x| x.to_bits() == !MAGNITUDE)
                    .for_each(|zero| *zero = 0.0);
            }
            one_thread.map(&narrow, &scaled, elements)?;
            // A value that the scaling itself took to zero is flushed too.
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
        let multiply = ieee("mul.f32")?;
        let widen = |format: Format| ieee(format!("cvt.f32.{format}"));
        let (widen_elements, widen_scales) = (widen(self.element)?, widen(self.scale_format())?);
        let widened = |instruction, bytes: &[u8]| {
            let mut values = vec![0.0_f32; bytes.len()];
            one_thread.map(instruction, bytes, &mut values).map(|()| values)
        };
        let inputs = elements.chunks(PIECE).zip(scales.chunks(PIECE / self.block_length()));
        let pieces = inputs.zip(values.chunks_mut(PIECE));
        let outcomes = in_parallel(cpu.threads(), pieces, |((elements, scales), values)| {
            let tensor_scale = vec![self.tensor_scale; scales.len()];
            let totals =
                apply(one_thread, &multiply, &widened(&widen_scales, scales)?, &tensor_scale)?;
            let operands =
                (&widened(&widen_elements, elements)?, &self.spread(&totals, values.len()));
            one_thread.map(&multiply, operands, values)
        });
        outcomes.into_iter().collect()
    }

    /// With it comes the operation that takes a value and its block's factor to an element.
    fn scaler(self, cpu: Cpu) -> Result<(Scaler, Instruction)> {
        Ok(match self.rule {
            Rule::Mx(rule) => {
                let scaler = mx::Scaler::new(rule, self.element)?;
                (Box::new(move |amax, scales| scaler.choose(amax, scales)), ieee("div.f32")?)
            }
            Rule::Nvfp4(rule) => {
                let scaler = nvfp4::Scaler::new(rule, self.tensor_scale)?;
                let operation = ieee(if scaler.multiplies() { "mul.f32" } else { "div.f32" })?;
                (Box::new(move |amax, scales| scaler.choose(cpu, amax, scales)), operation)
            }
        })
    }

    /// From a number for each block to one for each of so many elements.
    fn spread(self, by_block: &[f32], length: usize) -> Vec<f32> {
        let mut spread = vec![0.0; length];
        spread.chunks_mut(self.block_length()).zip(by_block).for_each(|(block, x)| block.fill(*x));
        spread
    }

    fn check_lengths(self, values: usize, elements: usize, scales: usize) -> Result<()> {
        let blocks = values.div_ceil(self.block_length());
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

fn rule_named<R: Copy>(name: &str, rules: &[(&str, R)]) -> Result<R> {
    let found = rules.iter().find(|(known, _)| *known == name).map(|(_, rule)| *rule);
    found.ok_or_else(|| Error::unknown("scale rule", name, rules.iter().map(|(name, _)| name)))
}
