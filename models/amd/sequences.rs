//! What compilers emit where no one instruction will do. Each raises what its instructions raise.

use super::{Valu, arithmetic::*, compare::extreme, division::*, transcendental::approximate};
use crate::{
    Denormals,
    Format::{self, F16, F32, F64},
    Rounding::Down,
    Type,
    isa::{Part, Wire},
    models::language::meaning,
    unit::{Operation::*, *},
};

/// Says that the steps since the last part are this instruction, which gave `output`.
fn part(valu: &mut Valu, mnemonic: &str, format: Format, operands: &[Wire], output: Wire) -> Wire {
    let part = Part::new(
        format!("v_{mnemonic}_{format}"),
        meaning(mnemonic),
        Type::Float(format),
        operands,
    );
    valu.circuit.part(part, output)
}

/// An operation that an explanation shows as a step.
fn shown(valu: &mut Valu, operation: Operation, format: Format, operands: &[Wire]) -> Wire {
    let output = valu.compute(operation, format, operands);
    part(valu, &format!("{operation:?}").to_ascii_lowercase(), format, operands, output)
}

fn reciprocal(valu: &mut Valu, format: Format, x: Wire) -> Wire {
    let output = approximate(valu, "rcp", format, x);
    part(valu, "rcp", format, &[x], output)
}

fn converted(valu: &mut Valu, to: Format, from: Format, x: Wire) -> Wire {
    let mut part = Part::new(format!("v_cvt_{to}_{from}"), meaning("cvt"), Type::Float(from), &[x]);
    part.result = Type::Float(to);
    let output = valu.convert(to, from, None, x);
    valu.circuit.part(part, output)
}

fn scaled(valu: &mut Valu, format: Format, operands: [Wire; 3]) -> [Wire; 2] {
    let [output, moved] = scale(valu, format, operands);
    [part(valu, "div_scale", format, &operands, output), moved]
}

fn fixed_up(valu: &mut Valu, format: Format, operands: [Wire; 3]) -> Wire {
    let output = fixup(valu, format, operands);
    part(valu, "div_fixup", format, &operands, output)
}

/// `value`, limited to just below 1; but x itself if that is a NaN, which min would drop.
fn capped(valu: &mut Valu, format: Format, x: Wire, value: Wire) -> Wire {
    let layout = *format.layout();
    let cap = valu.circuit.constant(layout.power_of_two(0) - 1);
    let limited = extreme(valu, format, false, [value, cap]);
    let is_nan = valu.step(
        Compare { layout, flush: false, outcomes: Relations::UNORDERED.giving(1), signals: false },
        &[x, x],
    );
    part(valu, "min", format, &[value, cap], limited);
    let output = valu.step(Select, &[is_nan, x, limited]);
    let mut choice = Part::new("v_cndmask_b32".into(), None, Type::Float(format), &[limited, x]);
    choice.is_optional = true;
    choice.operands.push((Type::Predicate, is_nan));
    valu.circuit.part(choice, output)
}

/// LLVM's f64 floor for gfx600. The cap makes it wrong for tiny negative operands.
fn floor_from_fract(valu: &mut Valu, x: Wire) -> Wire {
    let fraction = fraction(valu, F64, x);
    part(valu, "fract", F64, &[x], fraction);
    let fraction = capped(valu, F64, x, fraction);
    let negated = valu.with_signs(F64, false, true, fraction);
    shown(valu, Add, F64, &[x, negated])
}

pub(super) fn floor(valu: &mut Valu) {
    valu.elementwise(1, |valu, x| floor_from_fract(valu, x[0]));
}

/// LLVM's way round the bug in `v_fract`: floor, subtract, and cap.
pub(super) fn safe_fract(valu: &mut Valu) {
    let format = valu.format();
    valu.elementwise(1, |valu, x| {
        let lacks_floor = format == F64 && valu.generation.has_first_generation_bugs();
        let floor = if lacks_floor {
            floor_from_fract(valu, x[0])
        } else {
            let floor = to_integral(valu, format, Down, x[0]);
            part(valu, "floor", format, x, floor)
        };
        let difference = shown(valu, Sub, format, &[x[0], floor]);
        capped(valu, format, x[0], difference)
    });
}

/// Newton's method on operands that div_scale has moved into a safe range.
fn quotient(valu: &mut Valu, format: Format, a: Wire, b: Wire) -> Wire {
    let [d, _] = scaled(valu, format, [b, b, a]);
    let [n, mut moved] = scaled(valu, format, [a, b, a]);
    if format == F64 && valu.generation.has_first_generation_bugs() {
        let one_changed =
            rule!(wide | [a, n, b, d] | ((a >> 32 == n >> 32) != (b >> 32 == d >> 32)).into());
        moved = valu.step(one_changed, &[a, n, b, d]);
    }
    let mut r = reciprocal(valu, format, d);
    let (minus_d, one) = (
        valu.with_signs(format, false, true, d),
        valu.circuit.constant(format.layout().power_of_two(0)),
    );
    // The compiler turns f32 subnormals on for these steps.
    let [remainder, q] = valu.under(valu.mode.with_denorm32(Denormals::Keep), |valu| {
        let refine = |valu: &mut Valu, estimate, target, r| {
            let error = shown(valu, Fma, format, &[minus_d, estimate, target]);
            shown(valu, Fma, format, &[error, r, estimate])
        };
        for _ in 0..if format == F64 { 2 } else { 1 } {
            r = refine(valu, r, one, r);
        }
        let mut q = shown(valu, Mul, format, &[n, r]);
        if format == F32 {
            q = refine(valu, q, n, r);
        }
        [shown(valu, Fma, format, &[minus_d, q, n]), q]
    });
    let mut last =
        Part::new(format!("v_div_fmas_{format}"), None, Type::Float(format), &[remainder, r, q]);
    last.operands.push((Type::Predicate, moved));
    let unscaled = fmas(valu, format, [remainder, r, q, moved]);
    valu.circuit.part(last, unscaled);
    fixed_up(valu, format, [unscaled, b, a])
}

/// In f32, with a last correction whose only purpose is to push the result off a tie.
fn half_quotient(valu: &mut Valu, a: Wire, b: Wire) -> Wire {
    let [n, d] = [a, b].map(|x| converted(valu, F32, F16, x));
    let (r, minus_d) = (reciprocal(valu, F32, d), valu.with_signs(F32, false, true, d));
    let q = shown(valu, Mul, F32, &[n, r]);
    let error = shown(valu, Fma, F32, &[minus_d, q, n]);
    let q = shown(valu, Fma, F32, &[error, r, q]);
    let error = shown(valu, Fma, F32, &[minus_d, q, n]);
    let correction = shown(valu, Mul, F32, &[error, r]);
    let power = valu.step(Field { shift: 0, mask: 0xff80_0000, flip: 0 }, &[correction]);
    let q = shown(valu, Add, F32, &[power, q]);
    let narrowed = converted(valu, F16, F32, q);
    fixed_up(valu, F16, [narrowed, b, a])
}

fn true_quotient(valu: &mut Valu, a: Wire, b: Wire) -> Wire {
    match valu.format() {
        F16 => half_quotient(valu, a, b),
        format => quotient(valu, format, a, b),
    }
}

pub(super) fn divide(valu: &mut Valu) {
    valu.elementwise(2, |valu, x| true_quotient(valu, x[0], x[1]));
}

pub(super) fn fast_divide(valu: &mut Valu) {
    valu.elementwise(2, |valu, x| {
        let reciprocal = reciprocal(valu, valu.format(), x[1]);
        shown(valu, Mul, valu.format(), &[x[0], reciprocal])
    });
}

/// libclc's fast reciprocal: the instruction for a scalar f32, and a true division for all else.
pub(super) fn fast_reciprocal(valu: &mut Valu) {
    valu.elementwise(1, |valu, x| {
        if valu.format() == F32 && !valu.has("pk") {
            return reciprocal(valu, F32, x[0]);
        }
        let one = valu.circuit.constant(valu.format().layout().power_of_two(0));
        true_quotient(valu, one, x[0])
    });
}
