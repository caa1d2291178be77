//! Instructions that mean the same on `ieee` as on NVIDIA's chips.

use super::Form;
use crate::{
    Type,
    isa::Circuit,
    unit::{Classes, Classify, Compare, CopySign, Relations},
};

pub(in crate::models) fn comparison(form: &Form, truth: u64) -> Compare {
    let (ordered, unordered) = match form.selector().strip_suffix('u') {
        Some(ordered) => (ordered, Relations::UNORDERED),
        None => (form.selector(), Relations::empty()),
    };
    let relations = match ordered {
        "eq" => Relations::EQUAL,
        "ne" => Relations::LESS | Relations::GREATER,
        "lt" => Relations::LESS,
        "le" => Relations::LESS | Relations::EQUAL,
        "gt" => Relations::GREATER,
        "ge" => Relations::GREATER | Relations::EQUAL,
        "num" => Relations::LESS | Relations::EQUAL | Relations::GREATER,
        _ => Relations::UNORDERED,
    };
    Compare {
        layout: form.layout(),
        flush: form.has("ftz"),
        outcomes: (relations | unordered).giving(truth),
        signals: matches!(ordered, "lt" | "le" | "gt" | "ge"),
    }
}

pub(in crate::models) fn setp(form: &Form) -> Circuit {
    Circuit::of_unit(&[form.source(); 2], Type::Predicate, comparison(form, 1))
}

/// `normal` is the classes that the chip counts as normal.
pub(in crate::models) fn testp(form: &Form, normal: Classes) -> Circuit {
    let finite = Classes::ZERO | Classes::SUBNORMAL | Classes::NORMAL;
    let classes = match form.selector() {
        "finite" => finite,
        "infinite" => Classes::INFINITE,
        "number" => finite | Classes::INFINITE,
        "notanumber" => Classes::NAN,
        "normal" => normal,
        _ => Classes::SUBNORMAL,
    };
    Circuit::elementwise(&[form.source()], Type::Predicate, |circuit, operands| {
        let classes = circuit.constant(classes.bits());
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
