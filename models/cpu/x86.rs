//! SSE, with FMA and F16C. `.ftz` sets both FTZ and DAZ. The denormal flag is not modelled.

use super::{BASIC, Fpu, Offer, uniform};
use crate::{
    Flags,
    Format::{self, F16, F32, F64},
    Type,
    arith::Rule,
    isa::{Circuit, Wire},
    models::language::{Language, Optimiser, recipe},
    unit::*,
};

pub(super) fn instructions(fpu: Fpu, offer: Offer) {
    for (s, format) in [("ss", F32), ("sd", F64)] {
        for (name, meaning) in BASIC {
            offer(format!("{name}{s}"), Some(meaning), &|| {
                fpu.arithmetic(Operation::named(name), format)
            });
        }
        offer(format!("vfmadd213{s}"), Some("b * a + c"), &|| fused(fpu, format, [false, false]));
        offer(format!("vfmsub213{s}"), Some("b * a - c"), &|| fused(fpu, format, [false, true]));
        offer(format!("vfnmadd213{s}"), Some("c - b * a"), &|| fused(fpu, format, [true, false]));
        offer(format!("min{s}"), Some("min(a, b)"), &|| choose(fpu, format, Relations::LESS));
        offer(format!("max{s}"), Some("max(a, b)"), &|| choose(fpu, format, Relations::GREATER));
        offer(format!("round{s}"), None, &|| fpu.integral(format, fpu.rounding));
        for (q, bits) in [("", 32), ("q", 64)] {
            let integer = Type::Integer { signed: true, bits };
            offer(format!("cvtt{s}2si{q}"), Some("a"), &|| truncate(fpu, integer, format));
            offer(format!("cvtsi2{s}{q}"), Some("a"), &|| fpu.integer_to_float(format, integer));
        }
    }
    for (name, to, from) in [
        ("cvtss2sd", F64, F32),
        ("cvtsd2ss", F32, F64),
        ("vcvtps2ph", F16, F32),
        ("vcvtph2ps", F32, F16),
    ] {
        offer(name.into(), Some("a"), &|| fpu.convert(to, from));
    }
}

/// A copy that leaves every NaN as it is.
fn pass(circuit: &mut Circuit, format: Format, flush: bool, neg: bool, x: Wire) -> Wire {
    let nans = Nans { quiet: false, ..Nans::propagating(format) };
    let unit = Move { layout: *format.layout(), flush, abs: false, neg, nans };
    if flush || neg { circuit.step(unit, &[x]) } else { x }
}

/// The 213 forms multiply b by a, so b's NaN comes first.
fn fused(fpu: Fpu, format: Format, [negate_product, negate_c]: [bool; 2]) -> Circuit {
    uniform(format, 3, |circuit, x| {
        let b = pass(circuit, format, false, negate_product, x[1]);
        let c = pass(circuit, format, false, negate_c, x[2]);
        circuit.step(fpu.unit(Operation::Fma, format), &[b, x[0], c])
    })
}

fn choose(fpu: Fpu, format: Format, relations: Relations) -> Circuit {
    let layout = *format.layout();
    uniform(format, 2, |circuit, x| {
        let [a, b] = [0, 1].map(|i| pass(circuit, format, fpu.flush, false, x[i]));
        let takes_a = circuit.step(
            Compare { layout, flush: false, outcomes: relations.giving(1), signals: true },
            &[a, b],
        );
        let text = "So the second operand is the result.";
        circuit.remark(Rule::Nan, text, &[a, b], move |[a, b, ..]| {
            layout.is_nan(a) || layout.is_nan(b)
        });
        let text = "The zeros are equal, so the second operand is the result.";
        circuit.remark(Rule::SignedZero, text, &[a, b], move |[a, b, ..]| {
            a != b && layout.is_zero(a | b)
        });
        circuit.step(Select, &[takes_a, a, b])
    })
}

/// Whatever does not fit gives the lowest integer, which Intel calls the indefinite one.
fn truncate(fpu: Fpu, to: Type, from: Format) -> Circuit {
    let (layout, indefinite) = (*from.layout(), to.integer().sign());
    Circuit::elementwise(&[Type::Float(from)], to, |circuit, x| {
        let saturated = circuit.step(fpu.truncator(to, from, indefinite), x);
        let [limit, indefinite] = [layout.power_of_two(to.bits() as i32 - 1), indefinite]
            .map(|bits| circuit.constant(bits));
        let reaches = Compare {
            layout,
            flush: false,
            outcomes: (Relations::GREATER | Relations::EQUAL).giving(1),
            signals: false,
        };
        let beyond =
            circuit.reporting(Flags::NONE, |circuit| circuit.step(reaches, &[x[0], limit]));
        let text = "On overflow, x86 gives the lowest integer whatever the sign.";
        circuit.remark(Rule::Overflow, text, &[beyond], |[beyond, ..]| beyond == 1);
        circuit.step(Select, &[beyond, indefinite, saturated])
    })
}

#[rustfmt::skip]
pub(super) const LANGUAGE: Language = Language {
    contracts: false,
    optimiser: Optimiser::None,
    flushes: |format| format.bits() >= 32,
    spell: |kind| match kind {
        Type::Float(F32) => "ss".into(),
        Type::Float(F64) => "sd".into(),
        _ => kind.to_string(),
    },
    recipes: &[
        recipe("add", "add{T}{ftz}(a, b)"),
        recipe("sub", "sub{T}{ftz}(a, b)"),
        recipe("mul", "mul{T}{ftz}(a, b)"),
        recipe("div", "div{T}{ftz}(a, b)"),
        recipe("sqrt", "sqrt{T}{ftz}(a)"),
        recipe("fma", "vfmadd213{T}{ftz}(b, a, c)"),
        recipe("fms", "vfmsub213{T}{ftz}(b, a, c)"),
        recipe("fnma", "vfnmadd213{T}{ftz}(b, a, c)"),
        recipe("min", "min{T}{ftz}(a, b)"),
        recipe("max", "max{T}{ftz}(a, b)"),
        recipe("floor", "round{T}.rm{ftz}(a)"),
        recipe("ceil", "round{T}.rp{ftz}(a)"),
        recipe("trunc", "round{T}.rz{ftz}(a)"),
        recipe("rint", "round{T}{ftz}(a)"),
        recipe("cast", "cvt{F}2{T}{ftz}(a)"),
        recipe("cast", "vcvtps2ph{ftz}(a)"),
        recipe("cast", "vcvtph2ps(a)"),
        recipe("cast", "cvtt{F}2si{ftz}(a)"),
        recipe("cast", "cvtt{F}2siq{ftz}(a)"),
        recipe("cast", "cvtsi2{T}(a)"),
        recipe("cast", "cvtsi2{T}q(a)"),
    ],
};
