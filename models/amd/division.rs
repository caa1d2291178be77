//! div_scale, div_fmas and div_fixup, as silicon does them. The manuals' pseudocode differs.

use super::Valu;
use crate::{
    Format::{self, F16, F32},
    Type,
    arith::{Kind, Value},
    isa::Wire,
    unit::{Nans, Operation::Fma, plain},
};

/// The power of two by which operands are moved away from the ends of the range.
fn scale_step(format: Format) -> i32 {
    if format == F32 { 64 } else { 128 }
}

fn exponent_field(format: Format, x: u64) -> i32 {
    (format.layout().magnitude_of(x) >> format.fraction_bits()) as i32
}

/// The steps by which the denominator and the numerator are scaled.
fn scaling(format: Format, denominator: u64, numerator: u64) -> (i32, i32) {
    let (below, above) = (exponent_field(format, denominator), exponent_field(format, numerator));
    let (gap, huge) = (if format == F32 { 96 } else { 768 }, 2 * format.bias() - 1);
    match above - below {
        difference if difference >= gap => (1, 0),
        _ if below == 0 => (1, 1),
        difference if below >= huge && difference <= -gap => (-1, 0),
        _ if below >= huge => (-1, -1),
        difference if difference <= -gap => (0, 1),
        _ if above <= format.fraction_bits() as i32 + 1 => (1, 1),
        _ => (0, 0),
    }
}

/// The scaled value, which is the denominator or the numerator; and VCC, set if the quotient moved.
pub(super) fn scale(valu: &mut Valu, format: Format, operands: [Wire; 3]) -> [Wire; 2] {
    let (layout, flush, unit) =
        (format.layout(), valu.flushes(format), valu.converter(format, format));
    let scaled = plain(move |[value, denominator, numerator, _], observer| {
        if [denominator, numerator].iter().any(|x| layout.is_zero(layout.flush_if(flush, *x))) {
            return unit.nans.default;
        }
        let steps = scaling(format, denominator, numerator);
        let exponent = scale_step(format) * if value == denominator { steps.0 } else { steps.1 };
        let result = unit.rounder.round(
            Value::read(layout, flush, value).times_power_of_two(exponent),
            0,
            observer,
        );
        result.unwrap_or_else(|| unit.define([value, 0, 0, 0], observer))
    });
    let moved = plain(move |[_, denominator, numerator, _], _| {
        let steps = scaling(format, denominator, numerator);
        (steps.0 != steps.1).into()
    });
    let result = valu.step(scaled, &operands);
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
    let definition = plain(move |[a, b, c, vcc], observer| {
        let [x, y, z] = [a, b, c].map(|bits| Value::decode(&fma.from, bits));
        let exponent = vcc as i32 * scale_step(format) * if z.exponent >= 1 { 1 } else { -1 };
        let exact = x.mul(y).add(z, fma.rounder.rounding).times_power_of_two(exponent);
        fma.rounder.round(exact, 0, observer).unwrap_or_else(|| fma.nan([a, b, c, 0], observer))
    });
    let result = valu.step(definition, &operands);
    valu.watch_denormals(format, &operands[..3], format, result);
    result
}

pub(super) fn div_fmas(valu: &mut Valu) {
    let (format, float) = (valu.format(), valu.source_type());
    let x = valu.sources(&[float, float, float, Type::Predicate]);
    let result = fmas(valu, format, [x[0], x[1], x[2], x[3]]);
    valu.finish(format, result);
}

/// Gives a quotient its sign, and replaces it where the division is special or leaves the range.
pub(super) fn fixup(valu: &mut Valu, format: Format, operands: [Wire; 3]) -> Wire {
    let (layout, flush, rounder, nans) = (
        format.layout(),
        valu.flushes(format),
        valu.rounder(format),
        Nans { quiet: true, ..valu.nans(format) },
    );
    let vanishing = -format.bias() - format.fraction_bits() as i32;
    let definition = plain(move |[quotient, denominator, numerator, _], observer| {
        let [below, above] =
            [denominator, numerator].map(|bits| observer.read(layout, flush, bits));
        let special = above.div(below, 2, observer);
        let far = |exponent| Value::scaled(special.negative, 1, exponent);
        let gap = exponent_field(format, numerator) - exponent_field(format, denominator);
        let exact = match special.kind {
            Kind::Finite if gap < vanishing && format != F16 => far(2 * vanishing),
            Kind::Finite if layout.magnitude_of(quotient) > layout.max_finite => {
                far(-2 * vanishing)
            }
            Kind::Finite => return layout.with_sign(special.negative, quotient),
            _ => special,
        };
        rounder
            .round(exact, 0, observer)
            .unwrap_or_else(|| nans.choose(layout, layout, [numerator, denominator, 0], observer))
    });
    let result = valu.step(definition, &operands);
    valu.watch_denormals(format, &operands[1..], format, result);
    result
}

pub(super) fn div_fixup(valu: &mut Valu) {
    valu.elementwise(3, |valu, x| fixup(valu, valu.format(), [x[0], x[1], x[2]]));
}
