//! f64 arithmetic in a mode that the host lacks. No host float is wider, so the host gives the nearest
//! result, and its fma gives the error term: what that result lacks.

use super::{Lanes, Settings, direction::Direction, each, host_float::two_sum, native, unsure};
use crate::{
    Flags, Rounding,
    format::Word,
    unit::{Arithmetic, Operation},
};

/// Within so many binades of 1, operands leave nothing over that could underflow.
const RANGE: i32 = 300;

/// Whether [`run`] can stand in for `unit` in lanes of `W`.
pub(in crate::fast) fn serves<W: Word>(unit: &Arithmetic, settings: Settings) -> bool {
    let formats = [unit.from.format, unit.rounder.layout.format];
    W::BITS == 64 && formats == [W::HOST.format; 2] && settings.simd.has_fma()
}

pub(in crate::fast) fn run<W: Word>(unit: &Arithmetic, lanes: &mut Lanes<W>) -> Flags {
    let (errors, settings, inputs) = (lanes.take_spare(), lanes.settings, lanes.inputs);
    native::nearest(unit.operation, lanes);
    let mut pass = settings.lanes(&[inputs[0], inputs[1], inputs[2], lanes.output], errors);
    // From the operands, and the nearest result y.
    macro_rules! error {
        (|$inputs:pat_param| $error:expr) => {
            each!(pass, |inputs| {
                let $inputs = inputs.map(W::to_host);
                W::from_host($error)
            })
        };
    }
    let fma = W::host_fma;
    let zero = W::ZERO.to_host();
    match unit.operation {
        Operation::Add => error!(|[a, b, ..]| two_sum::<W>(a, b)[1]),
        Operation::Sub => error!(|[a, b, ..]| two_sum::<W>(a, -b)[1]),
        Operation::Mul => error!(|[a, b, _, y]| fma(a, b, -y)),
        Operation::Div => error!(|[a, b, _, y]| fma(-y, b, a) / b),
        Operation::Sqrt => error!(|[a, .., y]| fma(-y, y, a) / (y + y)),
        // Boldo and Muller's error of an fma.
        Operation::Fma => error!(|[a, b, c, y]| {
            let [small, smallest] = two_sum::<W>(c, fma(a, b, -(a * b)));
            let [large, middle] = two_sum::<W>(a * b, small);
            ((large - y) + middle) + smallest
        }),
    };
    let [least, most] = [-RANGE, RANGE].map(|exponent| W::cut(W::HOST.power_of_two(exponent)));
    let is_extreme = move |x: W| {
        let magnitude = W::HOST.magnitude_of(x);
        (magnitude != W::ZERO) & (magnitude.minus(least) > most.minus(least))
    };
    let adds = matches!(unit.operation, Operation::Add | Operation::Sub | Operation::Fma);
    let zeros_differ = adds && unit.rounder.rounding == Rounding::Down;
    each!(
        settings.lanes(&[inputs[0], inputs[1], inputs[2], lanes.output], errors),
        |[a, b, c, y], error| {
            let is_moot = is_extreme(a)
                | is_extreme(b)
                | is_extreme(c)
                | zeros_differ & (y.to_host() == zero);
            if is_moot { unsure() } else { error }
        }
    );
    let direction = Direction::new(unit.rounder.rounding);
    let flags = settings.lanes(&[errors, inputs[3]], lanes.output).each(
        #[inline(always)]
        move |[error, random, ..], nearest, flags| {
            let (host, inexact) = (W::HOST, error.to_host() != zero);
            let (negative, parts) = (host.is_negative(nearest), truncated(nearest, error, inexact));
            let is_close = inexact & direction.is_close(negative, parts, random, W::ONE << 20);
            let is_unsure = is_close | host.is_nan(error);
            flags.raise_if(inexact & !is_unsure, Flags::INEXACT);
            if is_unsure { unsure() } else { direction.round(negative, parts, random) }
        },
    );
    flags | lanes.settle(unit)
}

/// The neighbour toward zero of `nearest + error`, and nearly the fraction of a unit beyond it.
#[inline(always)]
fn truncated<W: Word>(nearest: W, error: W, inexact: bool) -> [W; 2] {
    let host = W::HOST;
    let overshot = inexact & host.is_negative(nearest ^ error);
    let kept = nearest.minus(W::from(overshot));
    let per_unit = W::cut(host.power_of_two(host.fraction_bits as i32) + host.power_of_two(0))
        .minus(kept & W::cut(host.largest));
    let fraction = host.magnitude_of(error).to_host() * per_unit.to_host();
    let fixed = W::from_host(fraction + W::cut(host.power_of_two(0)).to_host())
        << (W::BITS - host.fraction_bits);
    [kept, (if overshot { !fixed } else { fixed | W::ONE }).when(inexact)]
}
