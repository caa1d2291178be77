//! A small read-only memory.

use super::{Inputs, Lanes, Unit};
use crate::{
    Flags,
    arith::{Event, Log, Observer},
    format::Word,
};

const ROWS: usize = 128;

/// One column of a table, at the row `a >> shift`, which it must have.
pub(crate) struct Lookup {
    words: [u32; ROWS],
    shift: u32,
    /// Of the columns that are read together, only the first reports the row.
    is_first: bool,
    /// Whether the upper half of the rows is unused.
    #[cfg(target_arch = "x86_64")]
    short: bool,
}

impl Lookup {
    pub fn new<const N: usize>(rows: &[[i32; N]], column: usize, shift: u32) -> Self {
        Self {
            words: std::array::from_fn(|row| rows.get(row).map_or(0, |row| row[column] as u32)),
            shift,
            is_first: column == 0,
            #[cfg(target_arch = "x86_64")]
            short: rows.len() <= ROWS / 2,
        }
    }

    #[inline(always)]
    fn row(&self, a: u64) -> usize {
        (a >> self.shift) as usize % ROWS
    }
}

impl Unit for Lookup {
    #[inline(always)]
    fn eval(&self, [a, ..]: Inputs, _: &mut Flags) -> u64 {
        self.words[self.row(a)].into()
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        if self.is_first {
            log.sees(Event::Row(self.row(inputs[0])));
        }
        self.eval(inputs, &mut log.flags)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        #[cfg(target_arch = "x86_64")]
        if W::BITS == 32 && lanes.settings.simd.min(crate::Simd::best()) == crate::Simd::Avx512 {
            let (vectors, input) = lanes.inputs[0].as_chunks::<16>();
            let (results, output) = lanes.output.as_chunks_mut::<16>();
            // SAFETY: AVX-512 was detected.
            unsafe { self.permute(vectors, results) };
            return Lanes { inputs: [input; 4], output, ..lanes }.by_definition(self);
        }
        lanes.by_definition(self)
    }
}

#[cfg(target_arch = "x86_64")]
impl Lookup {
    /// The table fits eight registers, and permuting those is several times faster than gathering.
    #[target_feature(enable = "avx512f")]
    fn permute<W: Word>(&self, inputs: &[[W; 16]], outputs: &mut [[W; 16]]) {
        use std::arch::x86_64::*;

        let table: [__m512i; 8] = bytemuck::cast(self.words);
        let shift = _mm512_set1_epi32(self.shift as i32);
        for (input, output) in inputs.iter().zip(outputs) {
            let row = _mm512_srlv_epi32(bytemuck::cast(*input), shift);
            let quarter = |i: usize| _mm512_permutex2var_epi32(table[2 * i], row, table[2 * i + 1]);
            let by_bit = |bit, clear, set| {
                _mm512_mask_blend_epi32(
                    _mm512_test_epi32_mask(row, _mm512_set1_epi32(bit)),
                    clear,
                    set,
                )
            };
            let half = |i: usize| by_bit(32, quarter(2 * i), quarter(2 * i + 1));
            *output =
                bytemuck::cast(if self.short { half(0) } else { by_bit(64, half(0), half(1)) });
        }
    }
}
