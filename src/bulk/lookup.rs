//! Where an instruction has few cases in all, a long slice is answered from a look-up table.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{column::with_raw, runner::run_circuit};
use crate::{
    Instruction, Simd, Type,
    fast::vector::Settings,
    isa::{Column, ColumnMut, Holder},
};

/// A longer table would not stay in the cache.
const MOST_BYTES: usize = 1 << 17;
/// Before AVX-512, 64-bit lanes are so slow that the next cache will do.
const MOST_BYTES_FOR_WIDE_LANES: usize = 1 << 19;
/// The table is worked out for a slice that is so many times as long.
const PAYOFF: usize = 4;

/// The operands' bytes, side by side, are a case's place in the table.
fn places(instruction: &Instruction) -> usize {
    let bytes: usize = instruction.operands().iter().map(|kind| kind.size()).sum();
    if bytes <= 2 { 1 << (8 * bytes) } else { 0 }
}

/// Whether the table is the quickest way through so many cases.
pub(super) fn pays(instruction: &Instruction, length: usize, simd: Simd) -> bool {
    let (plan, count) = (instruction.plan(), places(instruction));
    let is_slow = simd < Simd::Avx512 && plan.route(simd, false).lane_bytes == 8;
    let most_bytes = if is_slow { MOST_BYTES_FOR_WIDE_LANES } else { MOST_BYTES };
    count > 1
        && (plan.lookup_table.get().is_some() || length >= PAYOFF * count)
        && matches!(instruction.results(), [result] if count * result.size() <= most_bytes)
        && !plan.fits_16_bit_lanes
        && instruction.interpreter().is_none()
}

pub(super) fn table(instruction: &Instruction, settings: Settings) -> &[u64] {
    instruction
        .plan()
        .lookup_table
        .get_or_init(|| work_out(instruction, places(instruction), settings))
}

fn work_out(instruction: &Instruction, count: usize, settings: Settings) -> Vec<u64> {
    let operand = |(kind, i): (&Type, u32)| {
        Vec::from_iter((0..count as u64).map(|place| place >> (8 * i) & kind.mask()))
    };
    let cases = Vec::from_iter(instruction.operands().iter().zip(0..).map(operand));
    let holder = Holder::smallest(instruction.results()[0]);
    let mut table = vec![0; count * holder.bytes / 8];
    let operands = Vec::from_iter(cases.iter().map(|case| Column::of(case)));
    run_circuit(
        instruction,
        &operands,
        &mut [ColumnMut { holder, bytes: cast_slice_mut(&mut table) }],
        settings,
    );
    table
}

/// Each column must be of its type's own size.
pub(super) fn look_up(table: &[u64], operands: &[Column], results: &mut ColumnMut) {
    with_raw!(results.holder.bytes, Raw => {
        let (table, results) = (cast_slice::<_, Raw>(table), cast_slice_mut(results.bytes));
        match operands {
            [a, b] => pick::<_, 0x10000>(table, a.bytes.iter().zip(b.bytes).map(|(a, b)| u16::from_le_bytes([*a, *b])), results),
            [a] if a.holder.bytes == 1 => pick::<_, 0x100>(table, a.bytes.iter().copied(), results),
            _ => pick::<_, 0x10000>(table, cast_slice::<_, u16>(operands[0].bytes).iter().copied(), results),
        }
    });
}

fn pick<R: Copy, const COUNT: usize>(
    table: &[R],
    places: impl Iterator<Item: Into<usize>>,
    results: &mut [R],
) {
    let table = &table[..COUNT];
    results.iter_mut().zip(places).for_each(|(result, place)| *result = table[place.into()]);
}
