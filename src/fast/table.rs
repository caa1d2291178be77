//! An approximate unit over many lanes: reduce them all, fetch their rows, and finish them all.

use super::{
    Accelerated,
    vector::{Lanes, each},
};
use crate::{
    Flags, Simd,
    format::Word,
    simd::Prefetch,
    unit::{Columns, Host, Table},
};

/// So many lanes' rows are fetched at a time.
const BLOCK: usize = 256;

impl<const N: usize, Reduce, Finish> Accelerated for Table<N, Reduce, Finish>
where
    Reduce: Fn(u32) -> u32 + Copy + Send + Sync + 'static,
    Finish: Fn(u32, u32, [i32; N], Host) -> u32 + Copy + Send + Sync + 'static,
{
    fn map<W: Word>(&self, lanes: Lanes<W>) -> Flags {
        lanes.in_32_bit_lanes(&|lanes| self.map_32(lanes))
    }
}

impl<const N: usize, Reduce, Finish> Table<N, Reduce, Finish>
where
    Reduce: Fn(u32) -> u32 + Copy,
    Finish: Fn(u32, u32, [i32; N], Host) -> u32 + Copy,
{
    fn map_32(&self, Lanes { inputs, output, settings, .. }: Lanes<u32>) -> Flags {
        let (mut fetched, mut ahead) = ([[0; BLOCK]; N], Prefetch::take());
        for (operands, output) in inputs[0].chunks(BLOCK).zip(output.chunks_mut(BLOCK)) {
            ahead.iter_mut().for_each(|ahead| ahead.advance(BLOCK));
            let (reduce, finish) = (self.reduce, self.finish);
            each!(settings.lanes(&[operands], output), |[x, ..]| reduce(x));
            self.columns.fetch(output, &mut fetched, settings.simd);
            if settings.simd.has_fma() {
                settings.simd.run(
                    #[inline(always)]
                    || finish_all(operands, &fetched, output, finish, Host::Fma),
                );
            } else {
                finish_all(operands, &fetched, output, finish, Host::Integers);
            }
        }
        Flags::NONE
    }
}

/// Replaces each argument by its result.
#[inline(always)]
fn finish_all<const N: usize>(
    operands: &[u32],
    fetched: &[[i32; BLOCK]; N],
    arguments: &mut [u32],
    finish: impl Fn(u32, u32, [i32; N], Host) -> u32,
    host: Host,
) {
    for i in 0..BLOCK.min(operands.len()).min(arguments.len()) {
        let mut row = [0; N];
        for column in 0..N {
            row[column] = fetched[column][i];
        }
        arguments[i] = finish(operands[i], arguments[i], row, host);
    }
}

impl<const N: usize> Columns<N> {
    #[inline(never)]
    fn fetch(&self, arguments: &[u32], fetched: &mut [[i32; BLOCK]; N], simd: Simd) {
        let done = match simd.min(Simd::best()) {
            #[cfg(target_arch = "x86_64")]
            Simd::Avx512 => {
                let permute = match self.height {
                    ..=32 => Self::permute::<32>,
                    33..=64 => Self::permute::<64>,
                    _ => Self::permute::<{ crate::unit::ROWS }>,
                };
                // SAFETY: AVX-512 was detected.
                unsafe { permute(self, arguments, fetched) };
                arguments.len() / 16 * 16
            }
            #[cfg(target_arch = "x86_64")]
            Simd::Avx2 => {
                // SAFETY: AVX2 was detected.
                unsafe { self.transpose(arguments, fetched) };
                arguments.len() / 8 * 8
            }
            _ => 0,
        };
        for i in done..arguments.len().min(BLOCK) {
            let row = &self.rows[self.row(arguments[i])];
            (0..N).for_each(|column| fetched[column][i] = row[column]);
        }
    }

    /// Loads eight whole rows and turns them into columns, which is faster than gathering.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn transpose(&self, arguments: &[u32], fetched: &mut [[i32; BLOCK]; N]) {
        use std::arch::x86_64::*;

        for (arguments, start) in arguments.as_chunks::<8>().0.iter().zip((0..BLOCK).step_by(8)) {
            let row = |lane: usize| bytemuck::cast(self.rows[self.row(arguments[lane])]);
            let two = |lane| _mm256_set_m128i(row(lane + 4), row(lane));
            let (a, b, c, d) = (two(0), two(1), two(2), two(3));
            let (low_ab, low_cd) = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
            let (high_ab, high_cd) = (_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
            let columns: [[i32; 8]; 4] = bytemuck::cast([
                _mm256_unpacklo_epi64(low_ab, low_cd),
                _mm256_unpackhi_epi64(low_ab, low_cd),
                _mm256_unpacklo_epi64(high_ab, high_cd),
                _mm256_unpackhi_epi64(high_ab, high_cd),
            ]);
            for (words, column) in fetched.iter_mut().zip(&columns) {
                words[start..][..8].copy_from_slice(column);
            }
        }
    }

    /// A column fits eight registers, and permuting those is several times faster than gathering.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f")]
    fn permute<const HEIGHT: usize>(&self, arguments: &[u32], fetched: &mut [[i32; BLOCK]; N]) {
        use std::arch::x86_64::*;

        let shift = _mm512_set1_epi32(self.shift as i32);
        for (arguments, start) in arguments.as_chunks::<16>().0.iter().zip((0..BLOCK).step_by(16)) {
            let row = _mm512_srlv_epi32(bytemuck::cast(*arguments), shift);
            let [odd_quarter, odd_half] =
                [32, 64].map(|bit| _mm512_test_epi32_mask(row, _mm512_set1_epi32(bit)));
            for (column, words) in self.words.iter().zip(&mut *fetched) {
                let table = |i: usize| bytemuck::cast(column.as_chunks::<16>().0[i]);
                let quarter =
                    |i: usize| _mm512_permutex2var_epi32(table(2 * i), row, table(2 * i + 1));
                let half = |i: usize| {
                    _mm512_mask_blend_epi32(odd_quarter, quarter(2 * i), quarter(2 * i + 1))
                };
                let found: [i32; 16] = bytemuck::cast(match HEIGHT {
                    32 => quarter(0),
                    64 => half(0),
                    _ => _mm512_mask_blend_epi32(odd_half, half(0), half(1)),
                });
                words[start..][..16].copy_from_slice(&found);
            }
        }
    }
}
