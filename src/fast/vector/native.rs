//! f32 and f64 arithmetic, done by the host's own instructions where they give the very result.

use super::{HostLoop, Lanes, Settings, each, host_float::widened, unsure};
use crate::{
    Flags, Overflow, Rounding, Simd,
    format::Word,
    unit::{Arithmetic, Operation},
};

/// Whether [`run`] can stand in for `unit` in lanes of `W`.
pub(in crate::fast) fn serves<W: Word>(unit: &Arithmetic, settings: Settings) -> bool {
    let rounder = &unit.rounder;
    let same_format = unit.from.format == W::HOST.format && rounder.layout.format == W::HOST.format;
    let controllable = settings.simd >= Simd::Avx2
        && !matches!(rounder.rounding, Rounding::NearestAway | Rounding::Stochastic)
        && !(rounder.tininess_before_rounding && (rounder.flush || settings.wants_flags));
    let default_mode = rounder.rounding == Rounding::NearestEven
        && !settings.wants_flags
        && (unit.operation != Operation::Fma || settings.simd.has_fma());
    same_format && rounder.overflow == Overflow::Ieee && (controllable || default_mode)
}

/// Gives the flags, and whether any of the host's NaNs is left in the output.
pub(in crate::fast) fn run<W: Word>(unit: &Arithmetic, lanes: &mut Lanes<W>) -> (Flags, bool) {
    if let Some(host) = HostLoop::new::<false>(unit, lanes.settings) {
        return host.fill(lanes).unwrap_or_else(|| (lanes.by_definition(unit), false));
    }
    let (mut inputs, settings) = (lanes.inputs, lanes.settings);
    for input in &mut inputs[..unit.operation.arity()] {
        *input = widened((unit.from, unit.flush), input, lanes.take_spare(), settings);
    }
    let mut pass = settings.lanes(&inputs, lanes.output);
    nearest(unit.operation, &mut pass);
    if unit.rounder.flush {
        // What rounded to the smallest normal value may yet have been tiny.
        let is_edge = |y| W::HOST.magnitude_of(y) == W::cut(W::HOST.min_normal);
        each!(pass, |_, y| if is_edge(y) { unsure() } else { W::HOST.flush_if(true, y) });
        lanes.settle(unit);
    }
    (Flags::NONE, lanes.has_nans())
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
