//! Runs sweeps on the host's processor.

use super::{
    Cpu, Sweep,
    runner::{CHUNK_BYTES, Lane, Runner},
    scratch::Scratch,
    sweep::{BLOCK_BITS, hash},
    threads::in_parallel,
};
use crate::{
    Instruction, Result,
    fast::vector::Settings,
    isa::{Column, ColumnMut},
};

/// A kernel sets its machine up for each call, so it takes more at a time.
const INTERPRETED_CHUNK: usize = 1 << 16;

impl Cpu {
    /// The digest of each of these blocks of the instruction's [`Sweep`].
    ///
    /// ```
    /// let truncate = gpufloat::chip("sm_90")?.instruction("cvt.rzi.f32.f32")?;
    /// assert_eq!(gpufloat::Cpu::detect()?.digests(&truncate, &[127])?, [0x1792a2781fae3430]);
    /// # Ok::<(), gpufloat::Error>(())
    /// ```
    pub fn digests(self, instruction: &Instruction, blocks: &[u32]) -> Result<Vec<u64>> {
        let sweep = Sweep::with_blocks(instruction, blocks)?;
        let settings = Settings { simd: self.simd, wants_flags: false };
        let is_wide = instruction.plan().route(self.simd, false).lane_bytes == 8
            && (instruction.interpreter().is_none() || instruction.circuit().is_wide());
        let digest = if is_wide { digest::<u64> } else { digest::<u32> };
        let digests = in_parallel(self.threads, blocks.iter(), |block| {
            digest(instruction, settings, sweep, *block)
        });
        digests.into_iter().collect()
    }
}

fn digest<W: Lane>(
    instruction: &Instruction,
    settings: Settings,
    sweep: Sweep,
    block: u32,
) -> Result<u64> {
    let chunk =
        instruction.interpreter().map_or(CHUNK_BYTES / size_of::<W>(), |_| INTERPRETED_CHUNK);
    let mut runner = Runner::new(instruction, settings);
    let mut scratches = [(); 3].map(|()| Scratch::new());
    let [a, b, results] = scratches.each_mut().map(|scratch| scratch.lanes::<W>(chunk));
    let mut digest = 0u64;
    for first in (0..sweep.block_length()).step_by(chunk).map(|offset| block << BLOCK_BITS | offset)
    {
        settings.simd.run(
            #[inline(always)]
            || {
                let (sweep, first) = (sweep, first);
                for (offset, (a, b)) in a.iter_mut().zip(b.iter_mut()).enumerate() {
                    [*a, *b] = sweep.operands(first + offset as u32);
                }
            },
        );
        let operands = [Column::of(a), Column::of(b)];
        let (operands, columns) =
            (&operands[..instruction.operands().len()], &mut [ColumnMut::of(results)]);
        match instruction.interpreter() {
            Some(interpreter) => interpreter(operands, columns, settings)?,
            None => runner.run::<W>(operands, columns),
        };
        digest = settings.simd.run(
            #[inline(always)]
            || {
                let mut sum = digest;
                for (offset, result) in results.iter().enumerate() {
                    sum =
                        sum.wrapping_add(hash(u64::from(first) + offset as u64, (*result).into()));
                }
                sum
            },
        );
    }
    Ok(digest)
}
