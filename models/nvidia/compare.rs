//! The instructions that turn a comparison into a value.

use crate::{
    Type,
    isa::{Circuit, Wire},
    models::ptx_syntax::{Form, shared::comparison},
    unit::{Compare, Relations, Select},
};

/// One outcome for each half, the low half's first.
pub(super) fn setp_of_pairs(form: &Form) -> Circuit {
    let mut circuit = Circuit::default();
    let [a, b] = [form.source(); 2].map(|kind| circuit.operand(kind));
    let [a, b] = [a, b].map(|pair| circuit.unpack(form.source(), pair));
    for (a, b) in a.into_iter().zip(b) {
        let holds = circuit.step(comparison(form, 1), &[a, b]);
        circuit.result(Type::Predicate, holds);
    }
    circuit
}

/// Truth is 1.0 in a float, and all ones in an integer. Pairs fill a half each.
pub(super) fn set(form: &Form) -> Circuit {
    let (result, places) = (form.result(), form.source().elements().count() as u32);
    let all_ones = u64::MAX >> (64 - result.bits() / places);
    let truth = result.format().map_or(all_ones, |format| format.layout().power_of_two(0));
    // An integer that holds two outcomes is worked out as a pair.
    let shape = if places > 1 { form.source() } else { result };
    let circuit = Circuit::of_unit(&[form.source(); 2], shape, comparison(form, truth));
    Circuit { results: vec![result], ..circuit }
}

/// a if c is at least zero, as -0 is and a NaN is not; otherwise b.
pub(super) fn slct(form: &Form) -> Circuit {
    let at_least = Compare {
        layout: form.layout(),
        flush: form.has("ftz"),
        outcomes: (Relations::GREATER | Relations::EQUAL).giving(1),
        signals: true,
    };
    let kinds = [form.result(), form.result(), form.source()];
    Circuit::elementwise(&kinds, form.result(), |circuit, operands| {
        let holds = circuit.step(at_least, &[operands[2], Wire::ZERO]);
        circuit.step(Select, &[holds, operands[0], operands[1]])
    })
}
