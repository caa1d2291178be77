//! The transcendental unit. MODE's rounding has no say in it.

mod cubic;
#[rustfmt::skip]
mod tables;
mod trigonometric;

use cubic::{Function, ROW_SHIFT};

use super::Valu;
use crate::{
    Denormals, Flags,
    Format::{self, F16, F32, F64},
    Mode, Rounding,
    arith::{Rounder, Rule},
    isa::{Circuit, Wire},
    models::remarks::approximation,
    unit::*,
};

const ROUNDING_BITS: u32 = 0xf;

pub(super) fn transcendental(valu: &mut Valu) {
    let (name, format) = (valu.operation(), valu.format());
    let is_trigonometric = matches!(name, "sin" | "cos");
    if is_trigonometric && !valu.generation.reduces_any_angle() {
        valu.note(
            "This chip takes only a limited range of turns: 256 by one source, and 1 by another.",
        );
    }
    let x = valu.sources(&[valu.source_type()])[0];
    let flags = if valu.has("iflag") { Flags::NONE } else { Flags::ALL };
    let mut y = valu.reporting(flags, |valu| approximate(valu, name, format, x));
    let layout = format.layout();
    if valu.has("iflag") {
        let watch = rule!(|[x, ..], flags| {
            flags.raise_if(
                F32.layout().magnitude_of(x) < F32.layout().min_normal as u32,
                Flags::INTEGER_DIVIDE_BY_ZERO,
            );
            x
        });
        valu.circuit.watch(watch, &[x]);
    } else if valu.has("clamp") || valu.has("legacy") && matches!(name, "rcp" | "rsq") {
        let (stand_in, keeps_positive) =
            (if valu.has("clamp") { layout.max_finite } else { 0 }, name == "log");
        let finite = plain(move |[y, ..], observer| {
            let replaced = layout.is_infinite(y) && (layout.is_negative(y) || !keeps_positive);
            observer.decided_if(
                replaced,
                Rule::Clamp,
                "This form gives a finite value for infinity.",
            );
            if replaced { layout.sign_of(y) | stand_in } else { y }
        });
        y = valu.step(finite, &[y]);
    }
    // The output multiplier overflows to infinity here, and in f32 does not wait for flushing.
    valu.mode = Mode::from_bits(valu.mode.bits() & !ROUNDING_BITS).with_denorm32(Denormals::Flush);
    valu.finish(format, y);
}

/// The unit's result, with the flags of the function that it approximates.
pub(super) fn approximate(valu: &mut Valu, name: &'static str, format: Format, x: Wire) -> Wire {
    let flush = valu.flushes(format) || format == F32 && !matches!(name, "sin" | "cos");
    let y = valu.reporting(Flags::NONE, |valu| match format {
        F64 => stand_in(valu, name, x),
        F16 => half(valu, name, x),
        _ => single(valu, name, x),
    });
    let layout = *format.layout();
    let exceptions = |exact_at| Exceptions { layout, flush, exact_at };
    match name {
        "sqrt" => valu
            .circuit
            .watch(Arithmetic { flush, ..valu.arithmetic_unit(Operation::Sqrt, format) }, &[x]),
        "rcp" | "rsq" => valu.circuit.watch(exceptions(ExactAt::PowersToPowers), &[x, y]),
        "log" => valu.circuit.watch(exceptions(ExactAt::PowersOfTwo), &[x, y]),
        "exp" => valu.circuit.watch(exceptions(ExactAt::Integers), &[x, y]),
        _ => valu.circuit.watch(exceptions(ExactAt::QuarterTurns), &[x, y]),
    }
    if !flush {
        valu.watch_denormals(format, &[x], format, y);
    }
    if format != F16 || !valu.mode.fp16_ovfl() {
        return y;
    }
    // Even a pole saturates.
    let saturate = rule!(|[x, y, ..]| y - u32::from(
        F16.layout().is_infinite(y) & !F16.layout().is_infinite(x)
    ));
    valu.step(saturate, &[x, y])
}

fn single(valu: &mut Valu, name: &str, x: Wire) -> Wire {
    let (nans, denormals) = (valu.nans(F32), valu.denormals(F32));
    let quiet = if nans.quiet { F32.layout().quiet as u32 } else { 0 };
    let function = match name {
        "rcp" => Function::Rcp,
        "rsq" => Function::Rsq,
        "sqrt" => Function::Sqrt,
        "exp" if valu.format() == F16 => Function::ExpToOdd,
        "exp" => Function::Exp,
        "log" => Function::Log,
        _ => return valu.step(trigonometric::unit(name == "cos", denormals, nans), &[x]),
    };
    piecewise_cubic(&mut valu.circuit, function, quiet, x)
}

fn piecewise_cubic(circuit: &mut Circuit, function: Function, quiet: u32, x: Wire) -> Wire {
    // Loops of its own for each function, with no other function's work in them.
    macro_rules! steps {
        ($function:ident, $table:ident) => {{
            const F: Function = Function::$function;
            let u = circuit.step(rule!(|[x, ..]| F.reduce(x)), &[x]);
            let [c0, c1, c2, c3] =
                [0, 1, 2, 3].map(|i| circuit.step(Lookup::new(tables::$table, i, ROW_SHIFT), &[u]));
            let linear = circuit.step(rule!(|[u, c1, ..]| F.linear(u, c1) as u32), &[u, c1]);
            let inner = circuit.step(rule!(|[u, c2, c3, _]| F.inner(u, c2, c3)), &[u, c2, c3]);
            let quadratic =
                circuit.step(rule!(|[u, inner, ..]| F.quadratic(u, inner) as u32), &[u, inner]);
            let assemble =
                rule!(|[x, c0, l, q]| F.assemble(x, [c0 as i32, l as i32, q as i32], quiet));
            circuit.step(assemble, &[x, c0, linear, quadratic])
        }};
    }
    let y = match function {
        Function::Rcp => steps!(Rcp, RCP),
        Function::Rsq => steps!(Rsq, RSQ),
        Function::Sqrt => steps!(Sqrt, SQRT),
        Function::Exp => steps!(Exp, EXP),
        Function::ExpToOdd => steps!(ExpToOdd, EXP),
        Function::Log => steps!(Log, LOG),
    };
    approximation(circuit, x, y, matches!(function, Function::Rcp | Function::Exp));
    y
}

/// The f32 unit, rounded to nearest. Only then is a subnormal result flushed.
fn half(valu: &mut Valu, name: &str, x: Wire) -> Wire {
    let widened = valu.convert(F32, F16, None, x);
    let y = single(valu, name, widened);
    let (rounder, nans) = (Rounder::new(F16, Rounding::NearestEven), valu.nans(F16));
    let narrowed = valu.step(Convert { rounder, nans, ..valu.converter(F16, F32) }, &[y]);
    let flush = valu.denormals(F16).flushes_results();
    valu.step(Move { layout: rounder.layout, flush, abs: false, neg: false, nans }, &[narrowed])
}

/// Nobody has published the f64 bits. These are right to an ulp or so, where the chips are not.
fn stand_in(valu: &mut Valu, name: &str, x: Wire) -> Wire {
    valu.under(Mode::from_bits(valu.mode.bits() & !ROUNDING_BITS), |valu| {
        let root = if name == "rcp" { x } else { valu.compute(Operation::Sqrt, F64, &[x]) };
        if name == "sqrt" {
            return root;
        }
        let one = valu.circuit.constant(1f64.to_bits());
        valu.compute(Operation::Div, F64, &[one, root])
    })
}
