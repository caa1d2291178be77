//! Slice calls: vectorised, and threaded when large.

mod bytes;
mod call;
mod column;
mod digest;
mod dot;
mod evaluator;
mod lookup;
mod runner;
mod scratch;
mod sweep;
#[cfg_attr(target_family = "wasm", path = "no_threads.rs")]
mod threads;
mod wave;

use std::sync::LazyLock;

use bytemuck::Pod;
use call::Call;
pub(crate) use column::{widened, with_raw};
pub use evaluator::Evaluator;
pub(crate) use evaluator::results_of;
pub(crate) use runner::Lane;
pub use sweep::Sweep;
pub(crate) use threads::in_parallel;
pub(crate) use wave::{LANE_BITS, blend};

use crate::{
    Element, Flags, Instruction, OperandSlices, Result, Simd,
    fast::vector::MOST_BYTES,
    isa::{Column, ColumnMut},
};

/// The host's processor, as an evaluator of slices. Its settings never change a result.
///
/// ```
/// use gpufloat::{Cpu, Simd};
///
/// let add = gpufloat::chip("sm_90")?.instruction("add.rp.f32")?;
/// let cpu = Cpu::detect()?.with_simd(Simd::Avx2).with_threads(1);
/// let mut sums = [0.0_f32; 2];
/// cpu.map(&add, (&[1.0_f32, 2.0], &[1e-30_f32, 2.0]), &mut sums)?;
/// assert_eq!(sums, [1.0000001, 4.0]);
/// # Ok::<(), gpufloat::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu {
    simd: Simd,
    threads: usize,
}

impl Cpu {
    /// Every core, at the best vector level that the variable `GPUFLOAT_SIMD` allows.
    #[inline]
    pub fn detect() -> Result<Self> {
        static DETECTED: LazyLock<Result<Cpu>> = LazyLock::new(|| {
            let threads = std::thread::available_parallelism().map_or(1, usize::from);
            let cpu = Cpu { simd: Simd::best(), threads };
            let Some(cap) = std::env::var_os("GPUFLOAT_SIMD").filter(|cap| !cap.is_empty()) else {
                return Ok(cpu);
            };
            let cap = cap.to_string_lossy().parse::<Simd>();
            Ok(cpu.with_simd(cap.map_err(|error| error.at("GPUFLOAT_SIMD"))?))
        });
        DETECTED.clone()
    }

    /// One thread, at a level that the processor has.
    pub(crate) fn single(simd: Simd) -> Self {
        Self { simd, threads: 1 }
    }

    /// Caps the vector level.
    #[must_use]
    pub fn with_simd(self, cap: Simd) -> Self {
        Self { simd: self.simd.min(cap), ..self }
    }

    /// Caps the number of threads.
    #[must_use]
    #[inline]
    pub fn with_threads(self, cap: usize) -> Self {
        Self { threads: self.threads.min(cap).max(1), ..self }
    }

    /// The vector level in use.
    pub fn simd(self) -> Simd {
        self.simd
    }

    /// The most threads that a call uses.
    pub fn threads(self) -> usize {
        self.threads
    }

    /// As [`Instruction::map`].
    #[inline]
    pub fn map<'a, R: Element + Pod>(
        self,
        instruction: &Instruction,
        operands: impl OperandSlices<'a>,
        results: &mut [R],
    ) -> Result<()> {
        self.run(instruction, &operands.columns(), &mut [ColumnMut::of(results)], false).map(drop)
    }

    /// As [`Instruction::map_with_flags`].
    #[inline]
    pub fn map_with_flags<'a, R: Element + Pod>(
        self,
        instruction: &Instruction,
        operands: impl OperandSlices<'a>,
        results: &mut [R],
    ) -> Result<Flags> {
        self.run(instruction, &operands.columns(), &mut [ColumnMut::of(results)], true)
    }

    /// Runs any instruction on raw bits: a column in for each operand, and one out for each result.
    pub fn map_bits(
        self,
        instruction: &Instruction,
        operands: &[impl AsRef<[u64]>],
    ) -> Result<Vec<Vec<u64>>> {
        let length = operands.first().map_or(0, |column| column.as_ref().len());
        let mut results = vec![vec![0; length]; instruction.results().len()];
        let operands: Vec<_> = operands.iter().map(|column| Column::of(column.as_ref())).collect();
        let mut columns: Vec<_> = results.iter_mut().map(|column| ColumnMut::of(column)).collect();
        self.run(instruction, &operands, &mut columns, false)?;
        Ok(results)
    }

    #[inline(always)]
    pub(crate) fn run(
        self,
        instruction: &Instruction,
        operands: &[Column],
        results: &mut [ColumnMut],
        wants_flags: bool,
    ) -> Result<Flags> {
        let plan = instruction.plan();
        let (route, accepted) =
            (plan.route(self.simd, wants_flags), plan.accepts(operands, results));
        // A short column that is one instruction of the host goes straight there. A NaN needs the
        // chip's own rule, so then it starts again the long way.
        if let (Some(host), Some(_), [output]) = (&route.host_loop, accepted, &mut *results)
            && output.holder.bytes == host.lane_bytes
            && output.bytes.len() <= MOST_BYTES
            && let inputs = [0, 1, 2].map(|i| operands.get(i).unwrap_or(&operands[0]).bytes)
            && let Some((flags, false)) = host.run(inputs, output.bytes)
        {
            return Ok(flags & !instruction.circuit().hidden);
        }
        let length = match accepted {
            Some(length) => length,
            None => instruction.check_columns(operands, results, self.simd)?,
        };
        let (settings, threads) = (route.settings, self.threads);
        Call { instruction, settings, threads, length }.run(operands, results)
    }
}

impl Instruction {
    /// Fills `results` with the first result for each element of `operands`: one slice, or a
    /// tuple of slices of one length. See [`Element`] for the types, and [`Cpu`] for how it runs.
    #[inline]
    pub fn map<'a, R: Element + Pod>(
        &self,
        operands: impl OperandSlices<'a>,
        results: &mut [R],
    ) -> Result<()> {
        Cpu::detect()?.map(self, operands, results)
    }

    /// As [`Self::map`], and gives the flags that any element raised.
    #[inline]
    pub fn map_with_flags<'a, R: Element + Pod>(
        &self,
        operands: impl OperandSlices<'a>,
        results: &mut [R],
    ) -> Result<Flags> {
        Cpu::detect()?.map_with_flags(self, operands, results)
    }

    /// The length that all the slices share.
    fn check_columns(
        &self,
        operands: &[Column],
        results: &[ColumnMut],
        simd: Simd,
    ) -> Result<usize> {
        let result_holders = results.iter().map(|column| column.holder);
        self.check_holders(operands.iter().map(|column| column.holder), result_holders)?;
        let length = results.first().map_or_else(|| operands[0].len(), ColumnMut::len);
        for (index, column) in operands.iter().enumerate() {
            if column.len() != length {
                let (place, given) = (index + 1, column.len());
                return Err(self.misused(format_args!(
                    "needs slices of one length, but operand {place} has {given} elements and another {length}"
                )));
            }
            if column.holder.bytes * 8 > self.operands()[index].bits() as usize {
                self.check_width(index, column.largest(simd))?;
            }
        }
        Ok(length)
    }

    /// The length that these columns of raw operands share.
    #[cfg(feature = "cuda")]
    pub(crate) fn check_bit_columns(&self, operands: &[&[u64]]) -> Result<usize> {
        self.check_columns(
            &Vec::from_iter(operands.iter().map(|column| Column::of(column))),
            &[],
            Simd::Portable,
        )
    }
}
