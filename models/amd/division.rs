//! div_scale, div_fmas and div_fixup, as silicon does them. The manuals' pseudocode differs.

use super::Valu;
use crate::{
    Flags,
    Format::{self, F16, F32},
    Type,
    arith::{Log, Observer, Value},
    format::{Bits, Layout},
    isa::Wire,
    unit::{Operation::*, *},
};

/// The power of two by which operands are moved away from the ends of the range.
pub(super) fn scale_step(format: Format) -> i32 {
    if format == F32 { 64 } else { 128 }
}

#[inline(always)]
fn exponent_field<W: Bits>(layout: &Layout, x: W) -> i32 {
    (layout.magnitude_of(x) >> layout.fraction_bits).into() as i32
}

/// The steps by which the denominator and the numerator are scaled.
#[inline(always)]
fn scaling<W: Bits>(layout: &Layout, denominator: W, numerator: W) -> (i32, i32) {
    let (below, above) = (exponent_field(layout, denominator), exponent_field(layout, numerator));
    let (gap, huge) = (if layout.format == F32 { 96 } else { 768 }, 2 * layout.bias - 1);
    match above - below {
        difference if difference >= gap => (1, 0),
        _ if below == 0 => (1, 1),
        difference if below >= huge && difference <= -gap => (-1, 0),
        _ if below >= huge => (-1, -1),
        difference if difference <= -gap => (0, 1),
        _ if above <= layout.fraction_bits as i32 + 1 => (1, 1),
        _ => (0, 0),
    }
}

/// The scaled value, which is the denominator or the numerator; and VCC, set if the quotient moved.
pub(super) fn scale(valu: &mut Valu, format: Format, operands: [Wire; 3]) -> [Wire; 2] {
    let (unit, step) = (valu.converter(format, format), scale_step(format));
    let Convert { from: layout, flush, .. } = unit;
    let has_zero = rule!(
        any | [_, denominator, numerator, _] | {
            (layout.vanishes(flush, denominator) | layout.vanishes(flush, numerator)).into()
        }
    );
    let exponent = rule!(
        any | [value, denominator, numerator, _] | {
            let steps = scaling(&layout, denominator, numerator);
            W::cut(((step * if value == denominator { steps.0 } else { steps.1 }) as u32).into())
        }
    );
    let moved = rule!(
        any | [_, denominator, numerator, _] | {
            let steps = scaling(&layout, denominator, numerator);
            (steps.0 != steps.1).into()
        }
    );
    let (has_zero, exponent) = (valu.step(has_zero, &operands), valu.step(exponent, &operands));
    // With a zero on either side the result is the default NaN, and no flag is raised.
    let nan = valu.circuit.constant(unit.nans.default);
    let value = valu.step(Select, &[has_zero, nan, operands[0]]);
    let result = valu.step(Scale(unit), &[value, exponent]);
    valu.watch_denormals(format, &operands, format, result);
    [result, valu.step(moved, &operands)]
}

pub(super) fn div_scale(valu: &mut Valu) {
    if valu.generation.has_first_generation_bugs() {
        valu.note(
            "This chip's VCC result is known to be unusable. What is shown is that of later chips.",
        );
    }
    let format = valu.format();
    let x = valu.sources(&[Type::Float(format); 3]);
    let [scaled, moved] = scale(valu, format, [x[0], x[1], x[2]]);
    valu.finish(format, scaled);
    valu.circuit.result(Type::Predicate, moved);
}

/// An fma that keeps subnormal operands, and with VCC undoes the scaling before it rounds. It and
/// the fixup quiet a NaN whatever MODE says.
pub(super) fn fmas(valu: &mut Valu, format: Format, operands: [Wire; 4]) -> Wire {
    let mut fma = valu.arithmetic_unit(Fma, format);
    (fma.flush, fma.nans.quiet) = (false, true);
    let result = valu.step(Fmas(fma), &operands);
    valu.watch_denormals(format, &operands[..3], format, result);
    result
}

pub(super) struct Fmas(pub Arithmetic);

impl Fmas {
    fn define(&self, [a, b, c, vcc]: Inputs, observer: &mut impl Observer) -> u64 {
        let Self(fma) = self;
        let [x, y, z] = [a, b, c].map(|bits| Value::decode(&fma.from, bits));
        let exponent =
            vcc as i32 * scale_step(fma.from.format) * if z.exponent >= 1 { 1 } else { -1 };
        let exact = x.mul(y).add(z, fma.rounder.rounding).times_power_of_two(exponent);
        fma.rounder.round(exact, 0, observer).unwrap_or_else(|| fma.nan([a, b, c, 0], observer))
    }
}

impl Unit for Fmas {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.define(inputs, flags)
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(inputs, log)
    }
}

pub(super) fn div_fmas(valu: &mut Valu) {
    let (format, float) = (valu.format(), valu.source_type());
    let x = valu.sources(&[float, float, float, Type::Predicate]);
    let result = fmas(valu, format, [x[0], x[1], x[2], x[3]]);
    valu.finish(format, result);
}

/// Gives a quotient its sign, and replaces it where the division is special or leaves the range.
pub(super) fn fixup(valu: &mut Valu, format: Format, operands: [Wire; 3]) -> Wire {
    let mut divide = valu.arithmetic_unit(Div, format);
    divide.nans.quiet = true;
    let Arithmetic { from: layout, flush, .. } = divide;
    let vanishing = if format == F16 { i32::MIN } else { layout.least_exponent() - 1 };
    // What replaces the quotient is a division too: the real one, or one far out of the range.
    let proxy = |is_numerator: bool| {
        let ends = [layout.min_normal, layout.max_finite];
        let [if_tiny, if_huge] = if is_numerator { ends } else { [ends[1], ends[0]] };
        rule!(
            any | [quotient, denominator, numerator, _] | {
                let is_special = |x: W| {
                    layout.vanishes(flush, x) | (layout.magnitude_of(x) >= W::cut(layout.largest))
                };
                let own = if is_numerator { numerator } else { denominator };
                let gap = exponent_field(&layout, numerator) - exponent_field(&layout, denominator);
                let is_huge = layout.magnitude_of(quotient) > W::cut(layout.max_finite);
                let magnitude = if gap < vanishing {
                    if_tiny
                } else if is_huge {
                    if_huge
                } else {
                    layout.power_of_two(0)
                };
                if is_special(denominator) | is_special(numerator) {
                    own
                } else {
                    layout.sign_of(own) | W::cut(magnitude)
                }
            }
        )
    };
    let proxies = [true, false].map(|is_numerator| valu.step(proxy(is_numerator), &operands));
    let replacement = valu.circuit.step_on_proxies(divide, &proxies);
    let choose = rule!(
        any | [quotient, replacement, ..] | {
            let stays = layout.magnitude_of(replacement) == W::cut(layout.power_of_two(0));
            if stays {
                layout.sign_of(replacement) | layout.magnitude_of(quotient)
            } else {
                replacement
            }
        }
    );
    let result = valu.step(choose, &[operands[0], replacement]);
    valu.watch_denormals(format, &operands[1..], format, result);
    result
}

pub(super) fn div_fixup(valu: &mut Valu) {
    valu.elementwise(3, |valu, x| fixup(valu, valu.format(), [x[0], x[1], x[2]]));
}
