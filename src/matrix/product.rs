//! One product, worked through block by block, so that its memory is bounded.

use std::{
    ops::Range,
    sync::{Mutex, PoisonError},
};

use super::{
    Matmul, Matrix,
    chain::Chain,
    factors::{Factors, WIDTH},
    progress::Progress,
};
use crate::{
    Cpu, Evidence, Format, Instruction, Overflow, Result, Rounding, Type,
    arith::Rounder,
    bulk::in_parallel,
    fast::Accelerated,
    isa::{Circuit, ColumnMut},
    unit::{Arithmetic, Convert, Nans, Operation},
};

/// The most rows and columns of the result that one thread works on at a time.
const BLOCK: [usize; 2] = [128, 256];
/// About how much of K is unpacked at a time. With a block's sums, that fits the second cache.
const PANEL_DEPTH: usize = 96;
/// Fewer products than this would not pay for a thread.
const THREADED_PRODUCTS: usize = 1 << 16;

/// A matrix whose elements have been checked, and the way into the format that is wanted.
struct Operand<'a> {
    matrix: Matrix<'a>,
    conversion: Option<Instruction>,
}

/// a transposed, or b: each has K down its rows.
struct Side<'a> {
    factors: Operand<'a>,
    format: Format,
    scales: Option<Operand<'a>>,
}

/// The rows and the columns of a part of the result.
type Block = [Range<usize>; 2];

pub(super) struct Product<'a> {
    matmul: &'a Matmul,
    /// For one block, so with one thread.
    cpu: Cpu,
    threads: usize,
    progress: &'a Progress<'a>,
    sides: [Side<'a>; 2],
    c: Option<Operand<'a>>,
    /// From the instruction's sum to the format in which sums are added up.
    widen: Option<Instruction>,
    add: Instruction,
    /// From that format to the result's.
    narrow: Option<Instruction>,
}

impl<'a> Product<'a> {
    /// Refuses any operand that does not suit the instruction, before a result is written.
    pub fn new(
        matmul: &'a Matmul,
        cpu: Cpu,
        a: &Matrix<'a>,
        b: &Matrix<'a>,
        c: Option<&Matrix<'a>>,
        progress: &'a Progress<'a>,
    ) -> Result<Self> {
        let shape = matmul.shape;
        let total = if shape.sum == Format::F64 { Format::F64 } else { Format::F32 };
        let (rounder, nans) = (Rounder::new(total, Rounding::NearestEven), matmul.nans(total));
        let add = Arithmetic {
            operation: Operation::Add,
            from: rounder.layout,
            flush: false,
            rounder,
            nans,
        };
        let read_c = |c: &Matrix<'a>| {
            matmul.operand(cpu, c.clone(), shape.sum, None).map_err(|error| error.at("c"))
        };
        Ok(Self {
            matmul,
            cpu: cpu.with_threads(1),
            threads: cpu.threads(),
            progress,
            sides: [
                matmul.side(cpu, "a", a.transposed(), shape.a)?,
                matmul.side(cpu, "b", b.clone(), shape.b)?,
            ],
            c: c.map(read_c).transpose()?,
            widen: matmul.conversion(total, shape.sum, Rounding::NearestEven),
            add: instruction_of(add, total, &[total; 2]),
            narrow: matmul.conversion(matmul.output, total, Rounding::NearestEven),
        })
    }

    pub fn fill(&self, results: ColumnMut) -> Result<()> {
        let [[depth, height], [_, width]] =
            self.sides.each_ref().map(|it| it.factors.matrix.size());
        let is_large = (height * width).saturating_mul(depth) > THREADED_PRODUCTS;
        let threads = if is_large { self.threads } else { 1 };
        // Blocks shrink until each thread has one: first in width, since fewer rows share less work.
        let across = threads.div_ceil(height.div_ceil(BLOCK[0]));
        let wide = width.div_ceil(across).next_multiple_of(WIDTH).min(BLOCK[1]);
        let across = width.div_ceil(wide);
        let high = height.div_ceil(threads.div_ceil(across)).min(BLOCK[0]);
        let results = Mutex::new(results);
        let outcomes = in_parallel(threads, 0..height.div_ceil(high) * across, |block| {
            let (top, left) = (block / across * high, block % across * wide);
            let (rows, columns) = (top..height.min(top + high), left..width.min(left + wide));
            let bits = self.total(&[rows.clone(), columns.clone()])?;
            let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
            for (line, row) in bits.chunks(columns.len()).zip(rows) {
                let first = row * width + left;
                results.slice(first..first + line.len()).store(line, self.cpu.simd());
            }
            Ok(())
        });
        outcomes.into_iter().collect()
    }

    /// K is cut into parts, and each of those into runs that start from zero.
    fn total(&self, block: &Block) -> Result<Vec<u64>> {
        self.progress.advance(0)?;
        let Matmul { shape, parts, promotion, .. } = *self.matmul;
        let depth = self.sides[0].factors.matrix.size()[0];
        let part = depth.div_ceil(shape.length).div_ceil(parts).max(1) * shape.length;
        let run = promotion.map_or(part, |products| part.min(products));
        let mut c = self.c.as_ref().map(|c| c.bits(block.clone(), self.cpu)).transpose()?;
        let sum_of_part = |ks: Range<usize>| {
            let sum_of_run = |ks| converted(&self.widen, self.sum(block, ks, c.take())?, self.cpu);
            self.added(pieces(ks, run).map(sum_of_run))
        };
        let total = self.added(pieces(0..depth, part).map(sum_of_part));
        converted(&self.narrow, total?, self.cpu)
    }

    /// In order, up to the first error.
    fn added(&self, mut sums: impl Iterator<Item = Result<Vec<u64>>>) -> Result<Vec<u64>> {
        let first = sums.next().expect("there is always a piece")?;
        sums.try_fold(first, |total, next| {
            Ok(self.cpu.map_bits(&self.add, &[total, next?])?.swap_remove(0))
        })
    }

    /// One instruction after another over `ks`, starting from c or from zero.
    fn sum(&self, block: &Block, ks: Range<usize>, c: Option<Vec<u64>>) -> Result<Vec<u64>> {
        let (Self { matmul, cpu, progress, .. }, [rows, columns]) = (self, block);
        let mut sums = c.unwrap_or_else(|| vec![0; rows.len() * columns.len()]);
        for ks in pieces(ks, PANEL_DEPTH.next_multiple_of(matmul.shape.length)) {
            let read = |i: usize| self.sides[i].panel(matmul, ks.clone(), block[i].clone(), *cpu);
            Chain { matmul, factors: [read(0)?, read(1)?], cpu: *cpu, progress }.run(&mut sums)?;
            progress.advance(sums.len() * ks.len())?;
        }
        Ok(sums)
    }
}

/// `whole` in pieces of at most this length. An empty range is its own one piece.
fn pieces(whole: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = (whole.start..whole.end.max(whole.start + 1)).step_by(length);
    starts.map(move |start| start..whole.end.min(start + length))
}

impl Operand<'_> {
    /// Row by row.
    fn bits(&self, [rows, columns]: Block, cpu: Cpu) -> Result<Vec<u64>> {
        converted(&self.conversion, self.matrix.bits(rows, columns, cpu), cpu)
    }
}

impl Side<'_> {
    fn panel(
        &self,
        matmul: &Matmul,
        ks: Range<usize>,
        lines: Range<usize>,
        cpu: Cpu,
    ) -> Result<Factors> {
        let (shape, size) = (matmul.shape, [ks.len(), lines.len()]);
        let scales = match (&self.scales, shape.scales) {
            (Some(scales), Some((_, block))) => {
                scales.bits([ks.start / block..ks.end.div_ceil(block), lines.clone()], cpu)?
            }
            _ => Vec::new(),
        };
        Ok(Factors::new(shape, self.format, self.factors.bits([ks, lines], cpu)?, scales, size))
    }
}

impl Matmul {
    fn side<'a>(
        &self,
        cpu: Cpu,
        name: &str,
        matrix: Matrix<'a>,
        format: Format,
    ) -> Result<Side<'a>> {
        let ([depth, width], scales) = (matrix.size(), matrix.scales());
        let factors = self
            .operand(cpu, matrix, format, self.input_rounding)
            .map_err(|error| error.at(name))?;
        let scales = match (self.shape.scales, scales) {
            (None, None) => None,
            (Some((format, block)), Some(scales))
                if scales.size() == [depth.div_ceil(block), width] =>
            {
                let scales = self.operand(cpu, scales, format, None);
                Some(scales.map_err(|error| error.at(format_args!("the scales of {name}")))?)
            }
            (None, Some(_)) => {
                return Err(self
                    .instruction
                    .misused(format_args!("has no block scales, but {name} does")));
            }
            (Some((format, block)), _) => {
                let blocks = depth.div_ceil(block);
                let [rows, columns] = if name == "a" { [width, blocks] } else { [blocks, width] };
                return Err(self.instruction.misused(format_args!(
                    "needs {rows} x {columns} scales of {format} for {name}, one for each {block} along K"
                )));
            }
        };
        Ok(Side { factors, format, scales })
    }

    fn operand<'a>(
        &self,
        cpu: Cpu,
        matrix: Matrix<'a>,
        wanted: Format,
        rounding: Option<Rounding>,
    ) -> Result<Operand<'a>> {
        let stored = |format| if format == Format::Tf32 { Format::F32 } else { format };
        let given = stored(matrix.format(wanted)?);
        matrix.check_width(given, cpu)?;
        if rounding.is_none() && given != stored(wanted) {
            return Err(self.instruction.misused(format_args!(
                "takes {wanted}, not {given}: cast it, or for a and b choose an input rounding"
            )));
        }
        let conversion = rounding.and_then(|rounding| self.conversion(wanted, given, rounding));
        Ok(Operand { matrix, conversion })
    }

    /// Nothing, between a format and itself.
    fn conversion(&self, to: Format, from: Format, rounding: Rounding) -> Option<Instruction> {
        let (overflow, nans) = match to.bits() {
            ..=8 => (Overflow::SaturateInfinity, Nans::propagating(to)),
            _ => (Overflow::Ieee, self.nans(to)),
        };
        let rounder = Rounder { overflow, ..Rounder::new(to, rounding) };
        let unit = Convert { from: *from.layout(), flush: false, integral: false, rounder, nans };
        (to != from).then(|| instruction_of(unit, to, &[from]))
    }
}

fn instruction_of(
    unit: impl Accelerated + Copy,
    result: Format,
    operands: &[Format],
) -> Instruction {
    let operands = Vec::from_iter(operands.iter().copied().map(Type::Float));
    let circuit = Circuit::of_unit(&operands, Type::Float(result), unit);
    Instruction::new("matmul".into(), circuit, (Evidence::Documented, ""))
}

fn converted(conversion: &Option<Instruction>, bits: Vec<u64>, cpu: Cpu) -> Result<Vec<u64>> {
    match conversion {
        Some(conversion) => Ok(cpu.map_bits(conversion, &[bits])?.swap_remove(0)),
        None => Ok(bits),
    }
}
