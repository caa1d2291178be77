//! Where an instruction has few cases in all, a long slice is answered from a list of their results.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{column::with_raw, run_circuit};
use crate::{
    Instruction, Simd,
    isa::{Column, ColumnMut},
    unit::Settings,
};

/// A longer list would not stay in the cache.
const MOST_BYTES: usize = 1 << 17;
/// The list is worked out for a slice that is so many times as long.
const PAYOFF: usize = 4;

/// Fills `results` and says so, if that is the quickest way.
pub(super) fn recall(
    instruction: &Instruction,
    operands: &[Column],
    results: &mut [ColumnMut],
    settings: Settings,
) -> bool {
    let (kinds, [results]) = (instruction.operands(), results) else { return false };
    let size = instruction.results()[0].bits().div_ceil(8).next_power_of_two() as usize;
    // The operands' bytes, side by side, are the place in the list.
    let place_bytes: usize = operands.iter().map(|column| column.holder.bytes).sum();
    if settings.wants_flags || settings.simd == Simd::Scalar || !(1..=2).contains(&place_bytes) {
        return false;
    }
    let count = 1 << (8 * place_bytes);
    let pays = instruction.memo().get().is_some() || results.len() >= PAYOFF * count;
    let is_tight =
        kinds.iter().map(|kind| kind.bits().div_ceil(8) as usize).sum::<usize>() == place_bytes;
    if !pays || !is_tight || results.holder.bytes != size || count * size > MOST_BYTES {
        return false;
    }
    let list = instruction.memo().get_or_init(|| {
        let operand = |i: usize| {
            Vec::from_iter((0..count as u64).map(|place| place >> (8 * i) & kinds[i].mask()))
        };
        let cases: Vec<_> = (0..kinds.len()).map(operand).collect();
        let mut list = vec![0; count * size / 8];
        let column = ColumnMut { holder: results.holder, bytes: cast_slice_mut(&mut list) };
        run_circuit(
            instruction,
            &Vec::from_iter(cases.iter().map(|case| Column::of(case))),
            &mut [column],
            settings,
        );
        list
    });
    with_raw!(size, Raw => {
        let (list, results) = (&cast_slice::<_, Raw>(list)[..count], cast_slice_mut(results.bytes));
        match operands {
            [a, b] => pick::<_, 0x10000>(list, a.bytes.iter().zip(b.bytes).map(|(a, b)| u16::from_le_bytes([*a, *b])), results),
            _ if place_bytes == 1 => pick::<_, 0x100>(list, operands[0].bytes.iter().copied(), results),
            _ => pick::<_, 0x10000>(list, cast_slice::<_, u16>(operands[0].bytes).iter().copied(), results),
        }
    });
    true
}

fn pick<R: Copy, const COUNT: usize>(
    list: &[R],
    places: impl Iterator<Item: Into<usize>>,
    results: &mut [R],
) {
    let list = &list[..COUNT];
    results.iter_mut().zip(places).for_each(|(result, place)| *result = list[place.into()]);
}
