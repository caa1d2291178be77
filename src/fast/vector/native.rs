//! f32 and f64 arithmetic, done by the host's own instructions where they give the very result.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{HostLoop, Lanes, Settings, each, host_float::widened, unsure};
use crate::{
    Flags, Overflow, Rounding,
    arith::Rounder,
    format::{Bits, Word},
    unit::{Arithmetic, Operation},
};

fn is_in_host_float<W: Word>(unit: &Arithmetic) -> bool {
    [unit.from.format, unit.rounder.layout.format] == [W::HOST.format; 2]
        && unit.rounder.overflow == Overflow::Ieee
}

/// Whether a [`HostLoop`] has the format, the rounding and the flags of `unit`.
pub(super) fn has_loop<W: Word>(unit: &Arithmetic, settings: Settings) -> bool {
    let rounder = &unit.rounder;
    is_in_host_float::<W>(unit)
        && !matches!(rounder.rounding, Rounding::NearestAway | Rounding::Stochastic)
        && !(rounder.tininess_before_rounding && (rounder.flush || settings.wants_flags))
        && HostLoop::rounds_as::<W>(unit, settings)
}

/// Whether [`run`] can stand in for `unit` in lanes of `W`.
pub(in crate::fast) fn serves<W: Word>(unit: &Arithmetic, settings: Settings) -> bool {
    let default_mode = unit.rounder.rounding == Rounding::NearestEven
        && !settings.wants_flags
        && (unit.operation != Operation::Fma || settings.simd.has_fma() || W::BITS == 32);
    has_loop::<W>(unit, settings) || is_in_host_float::<W>(unit) && default_mode
}

impl HostLoop {
    /// As [`Self::run`], for lanes of its own width.
    pub fn fill<W: Word>(&self, lanes: &mut Lanes<W>) -> Option<(Flags, bool)> {
        let [a, b, c, _] = lanes.inputs.map(cast_slice);
        (self.lane_bytes == size_of::<W>())
            .then(|| self.run([a, b, c], cast_slice_mut(lanes.output)))?
    }
}

/// Gives the flags, and whether any of the host's NaNs is left in the output.
pub(in crate::fast) fn run<W: Word>(unit: &Arithmetic, lanes: &mut Lanes<W>) -> (Flags, bool) {
    if let Some(host) = HostLoop::new::<false>(unit, lanes.settings) {
        return host.fill(lanes).unwrap_or_else(|| (lanes.by_definition(unit), false));
    }
    // What is left of flushing is done in passes of its own.
    let (mut inputs, settings) = (lanes.inputs, lanes.settings);
    for input in &mut inputs[..unit.operation.arity()] {
        *input = widened((unit.from, unit.flush), input, lanes.take_spare(), settings);
    }
    let (mut pass, rounder) = (settings.lanes(&inputs, lanes.output), unit.rounder);
    let lacks_fma = unit.operation == Operation::Fma && !settings.simd.has_fma();
    if rounder.rounding != Rounding::NearestEven {
        let keeping =
            Arithmetic { flush: false, rounder: Rounder { flush: false, ..rounder }, ..*unit };
        let host = HostLoop::new::<false>(&keeping, settings);
        if host.and_then(|host| host.fill(&mut pass)).is_none() {
            return (lanes.by_definition(unit), false);
        }
    } else if lacks_fma {
        each!(pass, |[a, b, c, _]| W::cut(fma_in_f64([a, b, c].map(|x| x.into() as u32)).into()));
    } else {
        nearest(unit.operation, &mut pass);
    }
    if rounder.flush {
        // What rounded to the smallest normal value may yet have been tiny.
        let is_edge = |y| W::HOST.magnitude_of(y) == W::cut(W::HOST.min_normal);
        each!(pass, |_, y| if is_edge(y) { unsure() } else { W::HOST.flush_if(true, y) });
    }
    if rounder.flush || lacks_fma {
        lanes.settle(unit);
    }
    (Flags::NONE, lanes.has_nans())
}

/// The product is exact in f64. Rounding the sum twice can harm only where the first rounding ends
/// halfway between two values of f32, and among the subnormals, where halfway lies elsewhere.
#[inline(always)]
fn fma_in_f64(operands: [u32; 3]) -> u32 {
    let [a, b, c] = operands.map(|bits| f64::from(f32::from_bits(bits)));
    let sum = a * b + c;
    let rounded = (sum as f32).to_bits();
    let is_halfway = (sum.to_bits() as u32) << 3 == 1 << 31;
    let is_tiny = (rounded << 1 <= 1 << 24) & (sum != 0.0);
    rounded | unsure::<u32>().when(is_halfway | is_tiny)
}

/// The host's own result in each lane.
pub(super) fn nearest<W: Word>(operation: Operation, lanes: &mut Lanes<W>) {
    macro_rules! on_host {
        (|$inputs:pat_param| $result:expr) => {
            each!(lanes, |inputs| {
                let $inputs = inputs.map(W::to_host);
                W::from_host($result)
            })
        };
    }
    match operation {
        Operation::Add => on_host!(|[a, b, ..]| a + b),
        Operation::Sub => on_host!(|[a, b, ..]| a - b),
        Operation::Mul => on_host!(|[a, b, ..]| a * b),
        Operation::Div => on_host!(|[a, b, ..]| a / b),
        Operation::Fma => on_host!(|[a, b, c, _]| W::host_fma(a, b, c)),
        Operation::Sqrt => on_host!(|[a, ..]| W::host_sqrt(a)),
    };
}
