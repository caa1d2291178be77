//! An approximate unit: an operand chooses a row of coefficients, from which the result is worked.

use super::{Inputs, Lanes, Unit, lanes::each};
use crate::{
    Flags, Simd,
    arith::{Event, Log, Observer},
    format::Word,
};

const ROWS: usize = 128;
/// So many lanes' rows are fetched at a time.
const BLOCK: usize = 256;

/// What a table's rule may use. It is a constant in each loop, and the definition has only integers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Host {
    Integers,
    /// Floats that round to nearest, with an fma that is one instruction.
    Fma,
}

/// A [`Table`] from `|x| argument` and `|x, argument, row, host| result`, which have no branches.
macro_rules! table {
    ($rows:expr, $shift:expr, |$x:ident| $argument:expr, |$($given:pat_param),+| $result:expr) => {
        $crate::unit::Table::new($rows, $shift, #[inline(always)] move |$x| $argument, #[inline(always)] move |$($given),+| $result)
    };
}
pub(crate) use table;

pub(crate) struct Table<const N: usize, Reduce, Finish> {
    columns: Columns<N>,
    reduce: Reduce,
    finish: Finish,
}

impl<const N: usize, Reduce, Finish> Table<N, Reduce, Finish>
where
    Reduce: Fn(u32) -> u32 + Copy,
    Finish: Fn(u32, u32, [i32; N], Host) -> u32 + Copy,
{
    /// The row is `argument >> shift`, which the table must have.
    pub fn new(rows: &[[i32; N]], shift: u32, reduce: Reduce, finish: Finish) -> Self {
        let column = |i| std::array::from_fn(|row| rows.get(row).map_or(0, |row| row[i]));
        let columns = Columns { words: std::array::from_fn(column), shift, height: rows.len() };
        Self { columns, reduce, finish }
    }

    fn map_words(&self, Lanes { inputs, output, settings, .. }: Lanes<u32>) -> Flags {
        let mut fetched = [[0; BLOCK]; N];
        for (operands, output) in inputs[0].chunks(BLOCK).zip(output.chunks_mut(BLOCK)) {
            let (reduce, finish) = (self.reduce, self.finish);
            each!(settings.pass(&[operands], output), |[x, ..]| reduce(x));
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

impl<const N: usize, Reduce, Finish> Unit for Table<N, Reduce, Finish>
where
    Reduce: Fn(u32) -> u32 + Copy + Send + Sync + 'static,
    Finish: Fn(u32, u32, [i32; N], Host) -> u32 + Copy + Send + Sync + 'static,
{
    fn eval(&self, [x, ..]: Inputs, _: &mut Flags) -> u64 {
        let argument = (self.reduce)(x as u32);
        let row = self.columns.words.each_ref().map(|column| column[self.columns.row(argument)]);
        (self.finish)(x as u32, argument, row, Host::Integers).into()
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        log.sees(Event::Row(self.columns.row((self.reduce)(inputs[0] as u32))));
        self.eval(inputs, &mut log.flags)
    }

    fn map<W: Word>(&self, lanes: Lanes<W>) -> Flags {
        lanes.in_narrow_lanes(&|lanes| self.map_words(lanes))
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

struct Columns<const N: usize> {
    words: [[i32; ROWS]; N],
    shift: u32,
    height: usize,
}

impl<const N: usize> Columns<N> {
    #[inline(always)]
    fn row(&self, argument: u32) -> usize {
        debug_assert!(((argument >> self.shift) as usize) < self.height);
        (argument >> self.shift) as usize % ROWS
    }

    #[inline(never)]
    fn fetch(&self, arguments: &[u32], fetched: &mut [[i32; BLOCK]; N], simd: Simd) {
        let permutes = simd.min(Simd::best()) == Simd::Avx512;
        let permuted = if permutes { arguments.len() / 16 * 16 } else { 0 };
        #[cfg(target_arch = "x86_64")]
        if permutes {
            let permute = match self.height {
                ..=32 => Self::permute::<32>,
                33..=64 => Self::permute::<64>,
                _ => Self::permute::<ROWS>,
            };
            // SAFETY: AVX-512 was detected.
            unsafe { permute(self, arguments, fetched) };
        }
        for i in permuted..arguments.len().min(BLOCK) {
            let row = self.row(arguments[i]);
            (0..N).for_each(|column| fetched[column][i] = self.words[column][row]);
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
