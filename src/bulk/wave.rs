//! A column of at most 64 lanes, of which only some are active. All lanes are worked out, and the
//! active ones' results are kept.

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::{SmallVec, smallvec};

use super::{Cpu, with_raw};
use crate::{
    Flags, Instruction, Result, Simd,
    isa::{Column, ColumnMut, Columns},
};

const MOST_LANES: usize = u64::BITS as usize;

/// Holds a column of any type.
type Register = [u64; MOST_LANES];

impl Cpu {
    /// Only the lanes whose bit is set in `exec` give results and raise flags.
    pub(crate) fn run_wave(
        self,
        instruction: &Instruction,
        exec: u64,
        operands: &[Column],
        results: &mut [ColumnMut],
        wants_flags: bool,
    ) -> Result<Flags> {
        let lanes = match instruction.plan().accepts(operands, results) {
            Some(lanes) => lanes,
            None => instruction.check_columns(operands, results, self.simd)?,
        };
        if lanes > MOST_LANES {
            let how = format_args!("runs on at most {MOST_LANES} lanes under a mask, not {lanes}");
            return Err(instruction.misused(how));
        }
        let all = u64::MAX.unbounded_shr((MOST_LANES - lanes) as u32);
        let wants_flags = wants_flags && instruction.circuit().records_flags();
        match exec & all {
            0 => Ok(Flags::NONE),
            exec if exec == all => self.run(instruction, operands, results, wants_flags),
            exec if wants_flags || instruction.interpreter().is_some() => {
                self.run_on_active_operands(instruction, exec, operands, results, wants_flags)
            }
            exec => self.run_and_blend(instruction, exec, operands, results, false),
        }
    }

    /// An inactive lane could raise a flag or fail, so it gets the operands of an active one.
    #[inline(never)]
    fn run_on_active_operands(
        self,
        instruction: &Instruction,
        exec: u64,
        operands: &[Column],
        results: &mut [ColumnMut],
        wants_flags: bool,
    ) -> Result<Flags> {
        let mut registers: SmallVec<[Register; 4]> = smallvec![[0; _]; operands.len()];
        let mut copies = Columns::new();
        for (operand, register) in operands.iter().zip(&mut registers) {
            let (holder, bytes) =
                (operand.holder, &mut cast_slice_mut(register)[..operand.bytes.len()]);
            with_raw!(holder.bytes, Raw => {
                let active = cast_slice::<_, Raw>(operand.bytes)[exec.trailing_zeros() as usize];
                cast_slice_mut(bytes).fill(active);
            });
            blend(&halves(exec), operand.bytes, ColumnMut { holder, bytes }, self.simd);
            copies.push(Column { holder, bytes });
        }
        self.run_and_blend(instruction, exec, &copies, results, wants_flags)
    }

    fn run_and_blend(
        self,
        instruction: &Instruction,
        exec: u64,
        operands: &[Column],
        results: &mut [ColumnMut],
        wants_flags: bool,
    ) -> Result<Flags> {
        let (mut one, mut several): ([Register; 1], Vec<Register>);
        let registers: &mut [Register] = if results.len() == 1 {
            one = [[0; _]];
            &mut one
        } else {
            several = vec![[0; _]; results.len()];
            &mut several
        };
        let mut computed = Columns::new();
        for (result, register) in results.iter().zip(registers) {
            let bytes = &mut cast_slice_mut(register)[..result.bytes.len()];
            computed.push(ColumnMut { holder: result.holder, bytes });
        }
        let flags = self.run(instruction, operands, &mut computed, wants_flags)?;
        for (result, computed) in results.iter_mut().zip(&computed) {
            blend(
                &halves(exec),
                computed.bytes,
                ColumnMut { holder: result.holder, bytes: result.bytes },
                self.simd,
            );
        }
        Ok(flags)
    }
}

/// Copies the lanes whose bit is set. Each word of `exec` stands for 32.
pub(crate) fn blend(exec: &[u32], from: &[u8], to: ColumnMut, simd: Simd) {
    simd.run(
        #[inline(always)]
        || {
            with_raw!(to.holder.bytes, Raw => {
                let from = cast_slice::<_, Raw>(from).chunks(32);
                let words = cast_slice_mut::<_, Raw>(to.bytes).chunks_mut(32).zip(from);
                for ((to, from), mask) in words.zip(exec) {
                    // Merging in place would become a masked store, which is slow on AMD's hosts.
                    let mut merged = [0; 32];
                    for (((merged, old), new), bit) in merged.iter_mut().zip(&*to).zip(from).zip(&LANE_BITS) {
                        *merged = std::hint::select_unpredictable(mask & bit != 0, *new, *old);
                    }
                    to.copy_from_slice(&merged[..to.len()]);
                }
            })
        },
    )
}

fn halves(exec: u64) -> [u32; 2] {
    [exec as u32, (exec >> 32) as u32]
}

/// Testing a mask against these is one vector instruction.
pub(crate) static LANE_BITS: [u32; 32] = {
    let (mut bits, mut lane) = ([0; 32], 0);
    while lane < 32 {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};
