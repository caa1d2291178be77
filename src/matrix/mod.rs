//! Whole matrix products, made of one instruction.

mod chain;
mod factors;
mod fused;
mod ordinary;
mod product;
mod progress;
mod view;

use bytemuck::Pod;
use product::Product;
use progress::Progress;
pub use view::Matrix;

use crate::{
    Chip, Cpu, DotShape, Element, Error, ErrorKind, Format, Instruction, Result, Rounding, Type,
    isa::ColumnMut,
    unit::{Arithmetic, Nans, Prefer},
};

/// A matrix product, as a chip's matrix unit or its fma computes it.
///
/// Each element starts from c, or from zero, and takes one instruction after another along K, in
/// ascending order. K is padded with zeros to a whole number of instructions.
///
/// ```
/// use gpufloat::{Cpu, Matmul, Matrix, half::bf16};
///
/// let a = [1.0, 0.5, -2.0, 3.0, 0.25, 8.0].map(bf16::from_f32);
/// let a = Matrix::new(&a, 2, 3)?;
/// let mut product = [0.0_f32; 4];
/// Matmul::preset("torch-bf16-f32")?.run(Cpu::detect()?, &a, &a.transposed(), None, &mut product)?;
/// assert_eq!(product, [5.25, -12.875, -12.875, 73.0625]);
/// # Ok::<(), gpufloat::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Matmul {
    instruction: Instruction,
    shape: DotShape,
    /// The instruction's unit, if the product is a plain chain of fma.
    fma: Option<Arithmetic>,
    input_rounding: Option<Rounding>,
    promotion: Option<usize>,
    parts: usize,
    output: Format,
}

fn refusal(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::BadOperands, message)
}

impl Matmul {
    /// It is an error unless the instruction is a matrix or dot instruction, or an fma in f32 or
    /// f64. That takes one product at a time: `sum = fma(a, b, sum)`.
    pub fn new(instruction: &Instruction) -> Result<Self> {
        let fma = instruction.dot_shape().is_none().then(|| fused::fma_of(instruction)).flatten();
        let of_one = |fma: Arithmetic| DotShape::new(1, [fma.from.format; 2], fma.from.format);
        let shape = instruction.dot_shape().or(fma.map(of_one)).ok_or_else(|| {
            instruction.misused("is no matrix or dot instruction, nor a plain fma in f32 or f64")
        })?;
        Ok(Self {
            instruction: instruction.clone(),
            shape,
            fma,
            input_rounding: None,
            promotion: None,
            parts: 1,
            output: shape.sum,
        })
    }

    /// With the chip's widest instruction that takes these formats, has no scales and adds in at
    /// least f32. Where it has none for f32, that is one for tf32.
    pub fn for_formats(chip: Chip, a: Format, b: Format) -> Result<Self> {
        Self::widest(chip, a, b, None)
    }

    /// As [`Self::for_formats`], with block scales of this format: e8m0 for MX, e4m3 for NVFP4.
    pub fn for_scaled_formats(chip: Chip, a: Format, b: Format, scale: Format) -> Result<Self> {
        Self::widest(chip, a, b, Some(scale))
    }

    fn widest(chip: Chip, a: Format, b: Format, scale: Option<Format>) -> Result<Self> {
        let find = |formats: [Format; 2]| {
            let fits = |shape: DotShape| {
                let own_scale = shape.scales.map(|(format, _)| format);
                [shape.a, shape.b] == formats && own_scale == scale && shape.sum.bits() >= 32
            };
            let candidates = chip.dot_names(formats).into_iter();
            candidates
                .flat_map(|name| Self::new(&chip.instruction(name)?))
                .find(|it| fits(it.shape))
        };
        let found = find([a, b]).or_else(|| {
            find([a, b].map(|format| if format == Format::F32 { Format::Tf32 } else { format }))
        });
        found.ok_or_else(|| {
            let scaled = scale.map(|scale| format!(" with scales of {scale}")).unwrap_or_default();
            Error::new(
                ErrorKind::Unsupported,
                format!("no matrix instruction of {chip} is modelled for {a} times {b}{scaled}"),
            )
        })
    }

    /// Rounds operands of another format into the instruction's; formats of up to 8 bits saturate.
    /// Without this they are refused, except f32 for tf32, whose low bits the hardware ignores.
    pub fn with_input_rounding(self, rounding: Rounding) -> Result<Self> {
        if rounding == Rounding::Stochastic {
            return Err(refusal("stochastic rounding needs random bits: cast the operands first"));
        }
        Ok(Self { input_rounding: Some(rounding), ..self })
    }

    /// Starts again from zero after so many products, and adds each such sum to a total in f32, to
    /// nearest even. It must be a multiple of the instruction's K.
    pub fn with_promotion(self, products: usize) -> Result<Self> {
        let length = self.shape.length;
        if products == 0 || !products.is_multiple_of(length) {
            return Err(self.instruction.misused(format_args!(
                "takes {length} products at a time, so it cannot be promoted every {products}"
            )));
        }
        Ok(Self { promotion: Some(products), ..self })
    }

    /// Cuts K into at most so many runs of equally many instructions, the last perhaps shorter. Each
    /// starts from zero, and their sums are added in order, in f32 and to nearest even.
    pub fn with_split_k(self, parts: usize) -> Result<Self> {
        if parts == 0 {
            return Err(refusal("K cannot be split into 0 parts"));
        }
        Ok(Self { parts, ..self })
    }

    /// Rounds the result into this format, to nearest even; formats of up to 8 bits saturate.
    #[must_use]
    pub fn with_output(self, output: Format) -> Self {
        Self { output, ..self }
    }

    /// The instruction.
    pub fn instruction(&self) -> &Instruction {
        &self.instruction
    }

    /// The formats that the instruction takes, and its K.
    pub fn shape(&self) -> DotShape {
        self.shape
    }

    /// The format of the result. By default it is that of the instruction's.
    pub fn output(&self) -> Format {
        self.output
    }

    /// The chip's rule for NaNs, for what is done between instructions and after them.
    fn nans(&self, format: Format) -> Nans {
        match (&self.instruction.circuit().dot, self.fma) {
            (Some(dot), _) => (dot.nans)(format),
            (_, Some(fma)) if fma.from.format == format => fma.nans,
            (_, Some(fma)) if fma.nans.prefer == Prefer::Default => {
                Nans::always(format.layout().magnitude)
            }
            _ => Nans::propagating(format),
        }
    }

    /// Fills `product` with a times b, plus c, row by row. It is vectorised and threaded, and
    /// needs a bounded amount of memory beyond its arguments.
    pub fn run<R: Element + Pod>(
        &self,
        cpu: Cpu,
        a: &Matrix,
        b: &Matrix,
        c: Option<&Matrix>,
        product: &mut [R],
    ) -> Result<()> {
        self.run_with_progress(cpu, a, b, c, product, |_| true)
    }

    /// As [`Self::run`]. Many times a second, one of its threads tells `goes_on` what fraction is
    /// done. If that gives `false`, the run stops with an error, and `product` is partly written.
    pub fn run_with_progress<R: Element + Pod>(
        &self,
        cpu: Cpu,
        a: &Matrix,
        b: &Matrix,
        c: Option<&Matrix>,
        product: &mut [R],
        goes_on: impl Fn(f64) -> bool + Sync,
    ) -> Result<()> {
        let ([rows, depth], [_, columns], results) = (a.size(), b.size(), ColumnMut::of(product));
        if b.size()[0] != depth {
            return Err(refusal(format!(
                "a is {a} and b is {b}, but a needs as many columns as b has rows"
            )));
        }
        if let Some(c) = c.filter(|c| c.size() != [rows, columns]) {
            return Err(refusal(format!("c is {c}, but the product is {rows} x {columns}")));
        }
        if rows.checked_mul(columns) != Some(results.len())
            || !(results.holder.holds)(Type::Float(self.output))
        {
            let (length, holder, output) = (results.len(), results.holder.name, self.output);
            return Err(refusal(format!(
                "the product is {rows} x {columns} of {output}, which a slice of {length} {holder} does not hold"
            )));
        }
        if results.len() == 0 {
            return Ok(());
        }
        let progress = Progress::new([rows, depth, columns], &goes_on);
        Product::new(self, cpu, a, b, c, &progress)?.fill(results)
    }
}
