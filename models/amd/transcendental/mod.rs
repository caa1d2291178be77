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
    Rounding,
    arith::{Rounder, Rule},
    fast::{Mostly, RARE},
    format::Bits,
    isa::{Circuit, Wire},
    models::remarks::approximation,
    unit::*,
};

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
    let layout = *format.layout();
    if valu.has("iflag") {
        let vanishes = rule!(|[x, ..]| (x & F32.layout().largest as u32 == 0).into());
        let vanishes = valu.step(vanishes, &[x]);
        valu.circuit.watch(Raise(Flags::INTEGER_DIVIDE_BY_ZERO), &[vanishes]);
    } else if valu.has("clamp") || valu.has("legacy") && matches!(name, "rcp" | "rsq") {
        let (replacement, keeps_positive) =
            (if valu.has("clamp") { layout.max_finite } else { 0 }, name == "log");
        let finite = rule!(
            any | [y, ..] | {
                let replaced = layout.is_infinite(y) & (layout.is_negative(y) | !keeps_positive);
                if replaced { layout.sign_of(y) | W::cut(replacement) } else { y }
            }
        );
        let (text, unlimited) = ("This form gives a finite value for infinity.", y);
        y = valu.step(finite, &[y]);
        valu.circuit
            .remark(Rule::Clamp, text, &[unlimited, y], |[before, after, ..]| before != after);
    }
    // The output multiplier overflows to infinity here, and in f32 does not wait for flushing.
    valu.mode = valu.mode.rounding_to_nearest().with_denorm32(Denormals::Flush);
    valu.finish(format, y);
}

/// The unit's result, with the flags of the function that it approximates.
pub(super) fn approximate(valu: &mut Valu, name: &'static str, format: Format, x: Wire) -> Wire {
    let flush = valu.flushes(format) || format == F32 && !matches!(name, "sin" | "cos");
    let y = valu.reporting(Flags::NONE, |valu| match format {
        F64 => correctly_rounded(valu, name, x),
        F16 => half(valu, name, x),
        _ => in_f32(valu, name, x),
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

fn in_f32(valu: &mut Valu, name: &str, x: Wire) -> Wire {
    let quiet = if valu.nans(F32).quiet { F32.layout().quiet as u32 } else { 0 };
    let function = match name {
        "rcp" => Function::Rcp,
        "rsq" => Function::Rsq,
        "sqrt" => Function::Sqrt,
        "exp" if valu.format() == F16 => Function::ExpToOdd,
        "exp" => Function::Exp,
        "log" => Function::Log,
        _ => return trigonometric::sine_or_cosine(valu, name == "cos", x),
    };
    piecewise_cubic(&mut valu.circuit, function, quiet, x)
}

fn piecewise_cubic(circuit: &mut Circuit, function: Function, quiet: u32, x: Wire) -> Wire {
    // A loop of its own for each function, with no other function's work in it.
    macro_rules! unit {
        ($function:ident, $rows:ident) => {{
            const F: Function = Function::$function;
            table!(tables::$rows, ROW_SHIFT, |x| F.reduce(x), |x, u, [c0, c1, c2, c3], host| {
                let quadratic = F.quadratic(u, F.inner(u, c2 as u32, c3 as u32), host);
                let y = F.assemble(x, [c0, F.linear(u, c1 as u32, host), quadratic], quiet);
                if F == Function::LogAwayFromOne && Function::is_close_to_one(x) { RARE } else { y }
            })
        }};
    }
    let y = match function {
        Function::Rcp => circuit.step(unit!(Rcp, RCP), &[x]),
        Function::Rsq => circuit.step(unit!(Rsq, RSQ), &[x]),
        Function::Sqrt => circuit.step(unit!(Sqrt, SQRT), &[x]),
        Function::Exp => circuit.step(unit!(Exp, EXP), &[x]),
        Function::ExpToOdd => circuit.step(unit!(ExpToOdd, EXP), &[x]),
        Function::Log | Function::LogAwayFromOne => {
            circuit.step(Mostly { common: unit!(LogAwayFromOne, LOG), any: unit!(Log, LOG) }, &[x])
        }
    };
    approximation(circuit, x, y, matches!(function, Function::Rcp | Function::Exp));
    y
}

/// The f32 unit, rounded to nearest. Only then is a subnormal result flushed.
fn half(valu: &mut Valu, name: &str, x: Wire) -> Wire {
    let widened = valu.convert(F32, F16, None, x);
    let y = in_f32(valu, name, widened);
    let (rounder, nans) = (Rounder::new(F16, Rounding::NearestEven), valu.nans(F16));
    let narrowed = valu.step(Convert { rounder, nans, ..valu.converter(F16, F32) }, &[y]);
    let flush = valu.denormals(F16).flushes_results();
    valu.step(Move { layout: rounder.layout, flush, abs: false, neg: false, nans }, &[narrowed])
}

/// Nobody has published the f64 bits. These are right to an ulp or so, where the chips are not.
fn correctly_rounded(valu: &mut Valu, name: &str, x: Wire) -> Wire {
    valu.under(valu.mode.rounding_to_nearest(), |valu| {
        let root = if name == "rcp" { x } else { valu.compute(Operation::Sqrt, F64, &[x]) };
        if name == "sqrt" {
            return root;
        }
        let one = valu.circuit.constant(1f64.to_bits());
        valu.compute(Operation::Div, F64, &[one, root])
    })
}
