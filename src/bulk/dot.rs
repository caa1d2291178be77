//! Runs a matrix or dot instruction over slices, a case in each lane.

use crate::{
    Simd,
    dot::{DotUnit, Factor, LANES},
    isa::{Column, ColumnMut},
    simd::DefaultEnvironment,
};

const CHUNK: usize = 256;

pub(super) fn run(unit: &DotUnit, operands: &[Column], results: &mut ColumnMut, simd: Simd) {
    let (shape, _environment) = (unit.shape, DefaultEnvironment::enter());
    let (mut bits, mut finished) = (vec![[0u64; CHUNK]; operands.len()], [0; CHUNK]);
    let (ones, mut products) = (vec![Factor::ONE; shape.length], Vec::new());
    for start in (0..results.len()).step_by(CHUNK) {
        let range = start..results.len().min(start + CHUNK);
        for (column, bits) in operands.iter().zip(&mut bits) {
            column.slice(range.clone()).load(bits, simd);
        }
        for lane in (0..range.len()).step_by(LANES) {
            let read = |side, k| {
                let (place, scale) = shape.places(side, k);
                unit.read_lanes(
                    side,
                    &bits[place][lane..],
                    scale.map_or(&[], |place| &bits[place][lane..]),
                    simd,
                )
            };
            products.clear();
            products.extend((0..shape.length).map(|k| read(0, k).times(read(1, k))));
            let mut sums = [unit.read_sums(&bits[shape.place_of_c()][lane..], simd)];
            unit.accumulate(&ones, &products, &mut sums, simd);
            finished[lane..][..LANES].copy_from_slice(&unit.write_sums(&sums[0], simd));
        }
        for (case, result) in finished[..range.len()].iter_mut().enumerate() {
            if *result == DotUnit::UNSETTLED {
                *result = unit.nan(|place| bits[place][case]);
            }
        }
        results.slice(range).store(&finished, simd);
    }
}
