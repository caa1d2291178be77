//! `cvt`.

use super::{limit, nans};
use crate::{
    Flags,
    Format::{self, Bf16, E8M0, F16, F32, F64, Tf32},
    Overflow, Rounding, Type,
    arith::{Rounder, Rule},
    fast::FastLogic,
    format::Bits,
    isa::{Circuit, Wire},
    models::ptx_syntax::Form,
    unit::*,
};

pub(super) fn convert(form: &Form) -> Circuit {
    let (source, result) = (form.source(), form.result());
    let convert = |circuit: &mut Circuit, a: Wire| {
        let converted = element(circuit, form, a);
        limit(circuit, form, converted)
    };
    if !matches!((source, result), (Type::Float(_), Type::Packed { .. })) {
        return Circuit::elementwise(&[source], result, |circuit, operands| {
            convert(circuit, operands[0])
        });
    }
    let mut circuit = Circuit::default();
    let [a, b] = [source; 2].map(|kind| circuit.operand(kind));
    // a goes to the high half.
    let halves = [b, a].map(|operand| convert(&mut circuit, operand));
    let packed = circuit.pack(result, &halves);
    circuit.result(result, packed);
    circuit
}

fn element(circuit: &mut Circuit, form: &Form, a: Wire) -> Wire {
    let (from, to, ftz) = (form.layout(), form.result_format(), form.has("ftz"));
    let a = match (to, from.format) {
        // These become plain moves, which leave even a signalling NaN alone.
        (F32, F32) | (F64, F64) if !ftz && !form.is_integral() => return a,
        (F32, Bf16) if !ftz => return circuit.step(Pack { shift: 16 }, &[Wire::ZERO, a]),
        // The flush is an f32 instruction of its own, so a NaN loses its payload first.
        (F64, F32) if ftz => circuit.step(
            Move { layout: from, flush: true, abs: false, neg: false, nans: nans(F32) },
            &[a],
        ),
        (E8M0, _) => circuit.step(CopySign { layout: from, opposite: false }, &[a, Wire::ZERO]),
        _ => a,
    };
    let mut unit = converter(to, from.format, form.rounding());
    unit.integral = form.is_integral();
    // `.ftz` concerns f32 values alone, and on the way to f16 ptxas drops it.
    unit.flush = ftz && from.format == F32 && to != F16;
    unit.rounder.flush = ftz && to == F32;
    if form.has("satfinite") {
        unit.rounder.overflow = Overflow::SaturateInfinity;
    }
    circuit.step(unit, &[a])
}

/// To or from f64, a NaN keeps its sign and payload.
pub(super) fn converter(to: Format, from: Format, rounding: Rounding) -> Convert {
    let nans = if to == F64 || from == F64 { Nans::propagating(to) } else { nans(to) };
    Convert {
        from: *from.layout(),
        flush: false,
        integral: false,
        rounder: Rounder::new(to, rounding),
        nans,
    }
}

pub(super) fn tf32_by_addition(form: &Form) -> Circuit {
    let unit = AddHalfUlp { saturates: form.has("satfinite") };
    Circuit::elementwise(&[form.source()], form.result(), |circuit, operands| {
        let rounded = circuit.step(unit, operands);
        let wires = [operands[0], rounded];
        let text = "Half a unit is added to the bits, and the low 13 are cleared.";
        circuit.remark(Rule::Rounding, text, &wires, |[a, rounded, ..]| a != rounded);
        let text = "This NaN's payload lies all in the cleared bits, so it is a NaN no more.";
        circuit.remark(Rule::Bug, text, &wires, |[a, rounded, ..]| {
            F32.layout().is_nan(a) && !F32.layout().is_nan(rounded)
        });
        rounded
    })
}

/// `cvt.rna.tf32` is integer arithmetic on the bits. So a NaN whose payload is all in the dropped
/// bits becomes infinity, and saturation steps a NaN's pattern down too.
#[derive(Clone, Copy)]
struct AddHalfUlp {
    saturates: bool,
}

impl FastLogic for AddHalfUlp {}

impl Logic for AddHalfUlp {
    const RAISES: bool = true;

    #[inline(always)]
    fn apply<W: Bits>(self, [a, ..]: Inputs<W>, flags: &mut Flags) -> W {
        let (binary32, tf32) = (F32.layout(), Tf32.layout());
        let ulp = W::ONE << tf32.padding;
        let is_finite = |x| binary32.magnitude_of(x) < W::cut(binary32.largest);
        let rounded = a.plus((ulp >> 1).when(is_finite(a))) & !ulp.minus(W::ONE);
        let result = rounded.minus(ulp.when(self.saturates & !is_finite(rounded)));

        let inexact = !binary32.is_nan(a) & (result != a);
        let tiny = binary32.magnitude_of(a) < W::cut(binary32.min_normal).minus(ulp >> 2);
        flags.raise_if(binary32.is_signalling(a), Flags::INVALID);
        flags.raise_if(inexact, Flags::INEXACT);
        flags.raise_if(inexact & tiny, Flags::UNDERFLOW);
        flags.raise_if(inexact & !is_finite(rounded), Flags::OVERFLOW);
        result
    }
}

/// A NaN gives 0, but the top bit alone if either side is 64 bits wide. `.sat` changes nothing.
pub(super) fn to_integer(form: &Form) -> Circuit {
    let (from, to) = (form.layout(), form.result().integer());
    let nan = u64::from(from.bits == 64 || to.bits == 64) << (to.bits - 1);
    let unit = ToInteger { from, flush: form.has("ftz"), to, rounding: form.rounding(), nan };
    Circuit::of_unit(&[form.source()], form.result(), unit)
}

pub(super) fn from_integer(form: &Form) -> Circuit {
    let rounder = Rounder::new(form.result_format(), form.rounding());
    Circuit::elementwise(&[form.source()], form.result(), |circuit, operands| {
        let result = circuit.step(FromInteger { from: form.source().integer(), rounder }, operands);
        limit(circuit, form, result)
    })
}
