//! AArch64, with the default-NaN mode off. A name ends in its registers: `h`, `s` or `d` for a
//! float, and `w` or `x` for an integer. `.ftz` sets FZ, or in f16 arithmetic FZ16.

use super::{BASIC, Fpu, Offer, uniform};
use crate::{
    Format::{self, F16, F32, F64},
    Rounding::*,
    Type,
    isa::{Circuit, Wire},
    models::language::{Language, Optimiser, recipe},
    unit::*,
};

const FORMATS: [(&str, Format); 3] = [("h", F16), ("s", F32), ("d", F64)];

pub(super) fn instructions(fpu: Fpu, offer: Offer) {
    for (s, format) in FORMATS {
        for (name, meaning) in BASIC {
            offer(format!("f{name}.{s}"), Some(meaning), &|| {
                fpu.arithmetic(Operation::named(name), format)
            });
        }
        offer(format!("fmadd.{s}"), Some("a * b + c"), &|| fused(fpu, format, None));
        offer(format!("fmsub.{s}"), Some("c - a * b"), &|| fused(fpu, format, Some(0)));
        offer(format!("fnmsub.{s}"), Some("a * b - c"), &|| fused(fpu, format, Some(2)));
        offer(format!("fneg.{s}"), Some("-a"), &|| {
            uniform(format, 1, |circuit, x| negate(circuit, format, x[0]))
        });
        let clear_sign = CopySign { layout: *format.layout(), opposite: false };
        offer(format!("fabs.{s}"), Some("abs(a)"), &|| {
            uniform(format, 1, |circuit, x| circuit.step(clear_sign, x))
        });
        for (name, meaning) in [("min", "min(a, b)"), ("max", "max(a, b)")] {
            for (nm, one_nan) in [("", OneNan::Wins), ("nm", OneNan::LosesIfQuiet)] {
                let (layout, nans) = (*format.layout(), fpu.nans(format));
                let unit = MinMax { layout, flush: fpu.flush, max: name == "max", one_nan, nans };
                offer(format!("f{name}{nm}.{s}"), Some(meaning), &|| {
                    uniform(format, 2, |circuit, x| circuit.step(unit, x))
                });
            }
        }
        for (letter, rounding, meaning) in [
            ("n", NearestEven, "rint(a)"),
            ("a", NearestAway, "round(a)"),
            ("z", TowardZero, "trunc(a)"),
            ("m", Down, "floor(a)"),
            ("p", Up, "ceil(a)"),
        ] {
            offer(format!("frint{letter}.{s}"), Some(meaning), &|| fpu.integral(format, rounding));
        }
        for (from_size, from) in FORMATS.into_iter().filter(|(_, from)| *from != format) {
            offer(format!("fcvt.{s}.{from_size}"), Some("a"), &|| fpu.convert(format, from));
        }
        for (w, bits, u, signed) in [
            ("w", 32, "s", true),
            ("w", 32, "u", false),
            ("x", 64, "s", true),
            ("x", 64, "u", false),
        ] {
            let integer = Type::Integer { signed, bits };
            let truncate = |circuit: &mut Circuit, x: &[Wire]| {
                circuit.step(fpu.truncator(integer, format, 0), x)
            };
            offer(format!("fcvtz{u}.{w}.{s}"), Some("a"), &|| {
                Circuit::elementwise(&[Type::Float(format)], integer, truncate)
            });
            offer(format!("{u}cvtf.{s}.{w}"), Some("a"), &|| fpu.integer_to_float(format, integer));
        }
    }
}

/// Even a NaN changes its sign.
fn negate(circuit: &mut Circuit, format: Format, x: Wire) -> Wire {
    circuit.step(CopySign { layout: *format.layout(), opposite: true }, &[x, x])
}

fn fused(fpu: Fpu, format: Format, negated: Option<usize>) -> Circuit {
    uniform(format, 3, |circuit, x| {
        let x = [0, 1, 2]
            .map(|i| if negated == Some(i) { negate(circuit, format, x[i]) } else { x[i] });
        circuit.step(fpu.unit(Operation::Fma, format), &x)
    })
}

#[rustfmt::skip]
pub(super) const LANGUAGE: Language = Language {
    contracts: true,
    optimiser: Optimiser::None,
    flushes: |format| format.bits() >= 32,
    spell: |kind| match kind {
        Type::Integer { bits: 32, .. } => "w".into(),
        Type::Integer { bits: 64, .. } => "x".into(),
        _ => FORMATS.iter().find(|(_, format)| kind == Type::Float(*format)).map_or("", |(size, _)| size).into(),
    },
    recipes: &[
        recipe("add", "fadd.{T}{ftz}(a, b)"),
        recipe("sub", "fsub.{T}{ftz}(a, b)"),
        recipe("mul", "fmul.{T}{ftz}(a, b)"),
        recipe("div", "fdiv.{T}{ftz}(a, b)"),
        recipe("sqrt", "fsqrt.{T}{ftz}(a)"),
        recipe("fma", "fmadd.{T}{ftz}(a, b, c)"),
        recipe("fms", "fnmsub.{T}{ftz}(a, b, c)"),
        recipe("fnma", "fmsub.{T}{ftz}(a, b, c)"),
        recipe("neg", "fneg.{T}(a)"),
        recipe("abs", "fabs.{T}(a)"),
        recipe("min", "fminnm.{T}{ftz}(a, b)"),
        recipe("max", "fmaxnm.{T}{ftz}(a, b)"),
        recipe("floor", "frintm.{T}{ftz}(a)"),
        recipe("ceil", "frintp.{T}{ftz}(a)"),
        recipe("trunc", "frintz.{T}{ftz}(a)"),
        recipe("rint", "frintn.{T}{ftz}(a)"),
        recipe("round", "frinta.{T}{ftz}(a)"),
        recipe("cast", "fcvt.{T}.{F}{ftz}(a)"),
        recipe("cast", "fcvtzs.{T}.{F}{ftz}(a)"),
        recipe("cast", "fcvtzu.{T}.{F}{ftz}(a)"),
        recipe("cast", "scvtf.{T}.{F}(a)"),
        recipe("cast", "ucvtf.{T}.{F}(a)"),
    ],
};
