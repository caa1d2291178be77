//! Instructions that mean the same on `ieee` as on NVIDIA's chips.

use super::Form;
use crate::{
    Type,
    isa::Circuit,
    unit::{Classify, Compare, CopySign},
};

pub(in crate::models) fn setp(form: &Form) -> Circuit {
    let (ordered, unordered) = match form.selector().strip_suffix('u') {
        Some(ordered) => (ordered, Compare::UNORDERED),
        None => (form.selector(), 0),
    };
    let relations = match ordered {
        "eq" => Compare::EQUAL,
        "ne" => Compare::LESS | Compare::GREATER,
        "lt" => Compare::LESS,
        "le" => Compare::LESS | Compare::EQUAL,
        "gt" => Compare::GREATER,
        "ge" => Compare::GREATER | Compare::EQUAL,
        "num" => Compare::LESS | Compare::EQUAL | Compare::GREATER,
        _ => Compare::UNORDERED,
    };
    let unit = Compare {
        layout: form.layout(),
        flush: form.has("ftz"),
        relations: relations | unordered,
        signals: matches!(ordered, "lt" | "le" | "gt" | "ge"),
    };
    Circuit::elementwise(&[form.source(); 2], Type::Predicate, |circuit, operands| {
        circuit.step(unit, operands)
    })
}

/// `normal` is the classes that the chip counts as normal.
pub(in crate::models) fn testp(form: &Form, normal: u64) -> Circuit {
    let finite = Classify::ZERO | Classify::SUBNORMAL | Classify::NORMAL;
    let classes = match form.selector() {
        "finite" => finite,
        "infinite" => Classify::INFINITE,
        "number" => finite | Classify::INFINITE,
        "notanumber" => Classify::NAN,
        "normal" => normal,
        _ => Classify::SUBNORMAL,
    };
    Circuit::elementwise(&[form.source()], Type::Predicate, |circuit, operands| {
        let classes = circuit.constant(classes);
        circuit.step(Classify(form.layout()), &[operands[0], classes])
    })
}

/// The sign of a on the magnitude of b: the reverse of C's order.
pub(in crate::models) fn copysign(form: &Form) -> Circuit {
    Circuit::elementwise(&[form.source(); 2], form.result(), |circuit, operands| {
        circuit
            .step(CopySign { layout: form.layout(), opposite: false }, &[operands[1], operands[0]])
    })
}
