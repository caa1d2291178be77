//! The plain product: a chain of fused multiply-adds.

use std::{any::Any, ops::Range};

use super::factors::{Factors, WIDTH};
use crate::{
    Format, Instruction, Rounding, Simd, Type,
    unit::{Arithmetic, Operation},
};

/// The unit of an instruction that is one fma in f32 or f64, and nothing more.
pub(super) fn fma_of(instruction: &Instruction) -> Option<Arithmetic> {
    let circuit = instruction.circuit();
    let [(step, _)] = Vec::from_iter(circuit.running(false))[..] else { return None };
    let unit: &Arithmetic = (&*step.unit as &dyn Any).downcast_ref()?;
    let format = unit.from.format;
    let is_plain = unit.operation == Operation::Fma
        && matches!(format, Format::F32 | Format::F64)
        && circuit.operands == [Type::Float(format); 3]
        && circuit.results == [Type::Float(format)]
        && circuit.takes_operands(step);
    is_plain.then_some(*unit)
}

/// Whether the host's own fma gives its bits, wherever they are no NaN.
pub(super) fn is_the_hosts(fma: &Arithmetic, simd: Simd) -> bool {
    let flushes = fma.flush || fma.rounder.flush;
    simd.has_fma() && !flushes && fma.rounder.rounding == Rounding::NearestEven
}

/// `sums` with all the products added by the host, unless a result is a NaN.
#[inline(never)]
pub(super) fn accumulate([a, b]: [&Factors; 2], sums: &[u64], simd: Simd) -> Option<Vec<u64>> {
    let mut results = sums.to_vec();
    macro_rules! add_in {
        ($float:ty) => {
            for first in (0..b.width).step_by(WIDTH) {
                let columns: Range<usize> = first..b.width.min(first + WIDTH);
                let read = |bits: &[u64]| {
                    let mut lanes: [$float; WIDTH] = [0.0; WIDTH];
                    for (lane, bits) in lanes.iter_mut().zip(bits) {
                        *lane = <$float>::from_bits(*bits as _);
                    }
                    lanes
                };
                let lines = Vec::from_iter((0..b.depth).map(|k| read(b.line(k, first))));
                for (row, sums) in results.chunks_mut(b.width).enumerate() {
                    let sums = &mut sums[columns.clone()];
                    let start = read(sums);
                    let lanes = simd.run(
                        #[inline(always)]
                        || {
                            let mut lanes = start;
                            for (k, line) in lines.iter().enumerate() {
                                let factor = <$float>::from_bits(a.line(k, row)[0] as _);
                                for i in 0..WIDTH {
                                    lanes[i] = factor.mul_add(line[i], lanes[i]);
                                }
                            }
                            lanes
                        },
                    );
                    sums.iter_mut().zip(lanes).for_each(|(sum, x)| *sum = x.to_bits().into());
                }
            }
        };
    }
    match a.format {
        Format::F32 => add_in!(f32),
        _ => add_in!(f64),
    }
    let layout = a.format.layout();
    (!results.iter().fold(false, |any, bits| any | layout.is_nan(*bits))).then_some(results)
}
