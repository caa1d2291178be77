//! Sums and products, and rounding to integral values.

use super::Valu;
use crate::{
    Denormals,
    Format::{self, F16, F32},
    Mode, Rounding, Type,
    arith::Rule,
    format::Layout,
    isa::Wire,
    unit::{Operation::*, *},
};

pub(super) fn always_flushing(mode: Mode) -> Mode {
    mode.with_denorm32(Denormals::Flush).with_denorm64(Denormals::Flush)
}

pub(super) fn sum(valu: &mut Valu) {
    valu.elementwise(2, |valu, x| match valu.operation() {
        "add" => valu.compute(Add, valu.format(), x),
        "sub" => valu.compute(Sub, valu.format(), x),
        _ => {
            // The operands swap, but the first NaN in source order still wins.
            let (format, mut unit) = (valu.format(), valu.arithmetic_unit(Sub, valu.format()));
            unit.nans.prefer = Prefer::B;
            let result = valu.step(unit, &[x[1], x[0]]);
            valu.watch_denormals(format, x, format, result);
            result
        }
    });
}

/// In f32's legacy forms, zero times anything is +0.
fn factors(valu: &mut Valu, x: &[Wire]) -> [Wire; 2] {
    if valu.format() != F32 || !["legacy", "dx9", "mullit"].iter().any(|word| valu.has(word)) {
        return [x[0], x[1]];
    }
    let (binary32, flush) = (F32.layout(), valu.flushes(F32));
    let unless_zero = rule!(|[a, b, ..]| {
        if F32.layout().vanishes(flush, a) | F32.layout().vanishes(flush, b) { 0 } else { a }
    });
    let smaller = |[a, b, ..]: Inputs| binary32.magnitude_of(a).min(binary32.magnitude_of(b));
    let text = "A subnormal factor counts as zero.";
    valu.circuit
        .remark(Rule::Flush, text, &x[..2], move |x| flush && binary32.is_subnormal(smaller(x)));
    let text = "In this form, zero times anything is +0.";
    valu.circuit
        .remark(Rule::SignedZero, text, &x[..2], move |x| binary32.vanishes(flush, smaller(x)));
    [valu.step(unless_zero, &[x[0], x[1]]), valu.step(unless_zero, &[x[1], x[0]])]
}

pub(super) fn product(valu: &mut Valu) {
    valu.elementwise(2, |valu, x| {
        let factors = factors(valu, x);
        valu.compute(Mul, valu.format(), &factors)
    });
}

/// For lighting: a legacy product, unless b or c rules it out.
pub(super) fn mullit(valu: &mut Valu) {
    const LAYOUT: &Layout = F32.layout();
    let (flush, lowest) = (valu.flushes(F32), f32::MIN.to_bits());
    valu.elementwise(3, |valu, x| {
        let factors = factors(valu, x);
        let product = valu.compute(Mul, F32, &factors);
        let or_lowest = rule!(|[product, b, c, _]| {
            let lit = (1..=LAYOUT.largest as u32).contains(&LAYOUT.flush_if(flush, c));
            if lit & (b < lowest) & !LAYOUT.is_nan(b) { product } else { lowest }
        });
        valu.step(or_lowest, &[product, x[1], x[2]])
    });
}

pub(super) fn fused(valu: &mut Valu) {
    if valu.format() == F32 && (valu.has("legacy") || valu.has("dx9")) {
        valu.mode = always_flushing(valu.mode);
    }
    valu.elementwise(3, |valu, x| {
        let [a, b] = factors(valu, x);
        valu.compute(Fma, valu.format(), &[a, b, x[2]])
    });
}

/// Rounds twice, and flushes whatever MODE says.
pub(super) fn unfused(valu: &mut Valu) {
    valu.mode = always_flushing(valu.mode);
    valu.elementwise(3, |valu, x| {
        let factors = factors(valu, x);
        let product = valu.compute(Mul, valu.format(), &factors);
        valu.compute(Add, valu.format(), &[product, x[2]])
    });
}

/// An fma of three f32, rounded once into this format.
pub(super) fn fma_into(valu: &mut Valu, to: Format, x: &[Wire]) -> Wire {
    let Convert { rounder, nans, .. } = valu.converter(to, F32);
    let result = valu.step(Arithmetic { rounder, nans, ..valu.arithmetic_unit(Fma, F32) }, x);
    valu.watch_denormals(F32, x, to, result);
    result
}

/// An operand is an f32, or with `op_sel_hi` the half of an f16 pair that `op_sel` picks.
pub(super) fn mix(valu: &mut Valu) {
    let (to, pair) = (valu.result_format(), Type::pair(F16));
    // mad flushes its f16 operands and results too, as the compilers of Mesa and LLVM take it to.
    if valu.operation() == "mad" {
        valu.mode = always_flushing(valu.mode);
    }
    let types = [0, 1, 2]
        .map(|i| if valu.modifiers.is_set("op_sel_hi", i) { pair } else { Type::Float(F32) });
    let mut x = valu.sources(&types);
    for i in (0..3).filter(|i| types[*i] == pair) {
        let half = valu.circuit.unpack(pair, x[i])[usize::from(valu.modifiers.is_set("op_sel", i))];
        let modified = valu.modified(i, F16, half);
        x[i] = valu.convert(F32, F16, None, modified);
    }
    let result = if valu.operation() == "fma" {
        fma_into(valu, to, &x)
    } else {
        let product = valu.compute(Mul, F32, &x[..2]);
        let sum = valu.compute(Add, F32, &[product, x[2]]);
        valu.convert(to, F32, None, sum)
    };
    valu.finish(to, result);
}

pub(super) fn to_integral(valu: &mut Valu, format: Format, rounding: Rounding, x: Wire) -> Wire {
    let mut unit = valu.converter(format, format);
    (unit.integral, unit.rounder.rounding) = (true, rounding);
    let result = valu.step(unit, &[x]);
    valu.watch_denormals(format, &[x], format, result);
    result
}

pub(super) fn integral(valu: &mut Valu) {
    let rounding = match valu.operation() {
        "trunc" => Rounding::TowardZero,
        "floor" => Rounding::Down,
        "ceil" => Rounding::Up,
        _ => Rounding::NearestEven,
    };
    valu.elementwise(1, |valu, x| to_integral(valu, valu.format(), rounding, x[0]));
}

/// x - floor(x), which can round up to 1. Every chip but the first caps it just below.
pub(super) fn fraction(valu: &mut Valu, format: Format, x: Wire) -> Wire {
    let floor = to_integral(valu, format, Rounding::Down, x);
    let difference = valu.compute(Sub, format, &[x, floor]);
    let layout = *format.layout();
    let upper = layout.power_of_two(0) - u64::from(!valu.generation.has_first_generation_bugs());
    let result = valu.step(Clamp { layout, upper, keeps_nan: true }, &[difference]);
    let text = "x - floor(x) rounded up to 1.0, and this chip lacks the cap that later ones have.";
    valu.circuit.remark(Rule::Bug, text, &[result], move |[y, ..]| y == layout.power_of_two(0));
    result
}

pub(super) fn fract(valu: &mut Valu) {
    if valu.generation.has_first_generation_bugs() {
        valu.note("This chip lacks the cap below 1.0, so a tiny negative operand gives 1.0.");
    }
    valu.elementwise(1, |valu, x| fraction(valu, valu.format(), x[0]));
}
