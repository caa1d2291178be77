//! The chip `ieee`: IEEE 754's operations on every format, with no vendor's quirks.

use super::{
    Family, Spec,
    language::{Language, Optimiser, recipe},
    ptx_syntax::{Form, Pattern, Request, shared},
};
use crate::{
    Evidence, Format, Instruction, Overflow, Rounding, Rule, Type,
    arith::Rounder,
    fast::Accelerated,
    isa::{Circuit, Wire},
    unit::*,
};

pub(super) const CHIP: Spec = Spec {
    name: "ieee",
    architecture: "IEEE 754",
    products: &[],
    more_products: "",
    family: Family::Ieee,
};

type Row = (&'static str, fn(&Form) -> Circuit);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("add|sub|mul|fma|div|sqrt {RND|rna|rs} {ftz|ftz_in|ftz_out} {saturate|satfinite} : ANY", arithmetic),
    ("cvt {RND|rna|rs} {ftz|ftz_in|ftz_out} {saturate|satfinite} : ANY ANY", convert),
    ("cvt IRND|rnai|rsi {ftz} {saturate|satfinite} : ANY =", convert),
    ("cvt IRND|rnai|rsi {ftz} : INT ANY", to_integer),
    ("cvt {RND|rna|rs} {saturate|satfinite} : ANY INT", from_integer),
    ("min|max {ftz} {NaN} : ANY", min_max),
    ("abs|neg : ANY", sign),
    ("copysign : ANY", shared::copysign),
    ("setp CMP {ftz} : ANY", shared::setp),
    ("testp CLASS : ANY", |form| shared::testp(form, Classes::NORMAL)),
];

#[rustfmt::skip]
pub(super) const LANGUAGE: Language = Language {
    contracts: false,
    optimiser: Optimiser::None,
    flushes: |format| format == Format::F32,
    spell: |kind| kind.to_string(),
    recipes: &[
        recipe("add", "add{ftz}.{T}(a, b)"),
        recipe("sub", "sub{ftz}.{T}(a, b)"),
        recipe("mul", "mul{ftz}.{T}(a, b)"),
        recipe("div", "div{ftz}.{T}(a, b)"),
        recipe("fma", "fma{ftz}.{T}(a, b, c)"),
        recipe("sqrt", "sqrt{ftz}.{T}(a)"),
        recipe("neg", "neg.{T}(a)"),
        recipe("abs", "abs.{T}(a)"),
        recipe("copysign", "copysign.{T}(b, a)"),
        recipe("min", "min{ftz}.{T}(a, b)"),
        recipe("max", "max{ftz}.{T}(a, b)"),
        recipe("floor", "cvt.rmi{ftz}.{T}.{T}(a)"),
        recipe("ceil", "cvt.rpi{ftz}.{T}.{T}(a)"),
        recipe("trunc", "cvt.rzi{ftz}.{T}.{T}(a)"),
        recipe("rint", "cvt.rni{ftz}.{T}.{T}(a)"),
        recipe("round", "cvt.rnai{ftz}.{T}.{T}(a)"),
        recipe("cast", "cvt.{T}.{F}(a)"),
        recipe("cast", "cvt.rzi.{T}.{F}(a)"),
    ],
};

pub(super) fn find(text: &str) -> Option<Instruction> {
    let request = Request::new(text);
    ROWS.iter().find_map(|(pattern, build)| {
        let form = Pattern(pattern).matching(&request)?;
        let circuit = Circuit { meaning: form.meaning(), ..build(&form) };
        Some(Instruction::new(form.name(), circuit, (Evidence::Documented, "IEEE 754-2019")))
    })
}

pub(super) fn names() -> Vec<String> {
    ROWS.iter()
        .flat_map(|(pattern, _)| Pattern(pattern).forms(false))
        .map(|form| form.name())
        .collect()
}

/// The plain names, and every spelling of the operation and types that `text` names.
pub(super) fn spellings_near(text: &str) -> Vec<String> {
    let request = Request::new(text);
    let related = ROWS.iter().flat_map(|(pattern, _)| Pattern(pattern).variants(&request));
    related.map(|form| form.name()).chain(names()).collect()
}

fn flushes_operands(form: &Form) -> bool {
    form.has("ftz") || form.has("ftz_in")
}

fn rounder(form: &Form) -> Rounder {
    let overflow = match (form.has("satfinite"), form.has("saturate")) {
        (true, _) => Overflow::SaturateInfinity,
        (_, true) => Overflow::Saturate,
        _ => Overflow::Ieee,
    };
    let flush = form.has("ftz") || form.has("ftz_out");
    Rounder { flush, overflow, ..Rounder::new(form.result_format(), form.rounding()) }
}

/// An instruction that is one unit. Stochastic rounding takes its random bits as a last operand.
fn one_step(form: &Form, arity: usize, unit: impl Accelerated) -> Circuit {
    let (mut circuit, mut inputs) = (Circuit::default(), Inputs::<Wire>::default());
    inputs[..arity].fill_with(|| circuit.operand(form.source()));
    if form.rounding() == Rounding::Stochastic {
        inputs[RANDOM] = circuit.operand(Type::U32);
    }
    let result = circuit.step(unit, &inputs);
    circuit.result(form.result(), result);
    circuit
}

fn arithmetic(form: &Form) -> Circuit {
    let (operation, nans) =
        (Operation::named(form.mnemonic()), Nans::propagating(form.result_format()));
    let unit = Arithmetic {
        operation,
        from: form.layout(),
        flush: flushes_operands(form),
        rounder: rounder(form),
        nans,
    };
    one_step(form, operation.arity(), unit)
}

fn convert(form: &Form) -> Circuit {
    let unit = Convert {
        from: form.layout(),
        flush: flushes_operands(form),
        integral: form.is_integral(),
        rounder: rounder(form),
        nans: Nans::propagating(form.result_format()),
    };
    one_step(form, 1, unit)
}

fn to_integer(form: &Form) -> Circuit {
    let (from, to) = (form.layout(), form.result().integer());
    one_step(
        form,
        1,
        ToInteger { from, flush: form.has("ftz"), to, rounding: form.rounding(), nan: 0 },
    )
}

fn from_integer(form: &Form) -> Circuit {
    one_step(form, 1, FromInteger { from: form.source().integer(), rounder: rounder(form) })
}

/// IEEE's minimumNumber and maximumNumber; with `.NaN`, its minimum and maximum.
fn min_max(form: &Form) -> Circuit {
    let unit = MinMax {
        layout: form.layout(),
        flush: form.has("ftz"),
        max: form.mnemonic() == "max",
        one_nan: if form.has("NaN") { OneNan::Wins } else { OneNan::Loses },
        nans: Nans::propagating(form.result_format()),
    };
    one_step(form, 2, unit)
}

fn sign(form: &Form) -> Circuit {
    let opposite = form.mnemonic() == "neg";
    Circuit::elementwise(&[form.source()], form.result(), |circuit, operands| {
        let is_moot = opposite && form.layout().is_scale();
        circuit.remark(Rule::Clamp, "The format has no sign.", &[], move |_| is_moot);
        let sign = if opposite { operands[0] } else { Wire::ZERO };
        circuit.step(CopySign { layout: form.layout(), opposite }, &[operands[0], sign])
    })
}
