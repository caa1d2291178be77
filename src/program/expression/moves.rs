//! Steps that only move bits, and so are the same on every chip.

use crate::{
    Evidence, Format, Instruction, Type,
    isa::{Circuit, Wire},
    unit::{Field, Select},
};

fn moving(
    name: &str,
    operands: &[Type],
    result: Type,
    wire: impl FnOnce(&mut Circuit, &[Wire]) -> Wire,
) -> Instruction {
    let mut circuit = Circuit::default();
    let operands = Vec::from_iter(operands.iter().map(|kind| circuit.operand(*kind)));
    let output = wire(&mut circuit, &operands);
    circuit.result(result, output);
    Instruction::new(name.into(), circuit, (Evidence::Documented, "a step only moves bits"))
}

/// The second operand where the first is true, and otherwise the third.
pub(super) fn select(kind: Type) -> Instruction {
    moving(&format!("select.{kind}"), &[Type::Predicate, kind, kind], kind, |circuit, x| {
        circuit.step(Select, x)
    })
}

/// The lower or the upper of a pair.
pub(super) fn element(format: Format, place: usize) -> Instruction {
    let (name, pair) = (format!("{}.{format}", ["low", "high"][place]), Type::pair(format));
    moving(&name, &[pair], Type::Float(format), |circuit, x| circuit.unpack(pair, x[0])[place])
}

pub(super) fn pair(format: Format) -> Instruction {
    let pair = Type::pair(format);
    moving(&format!("pair.{format}"), &[Type::Float(format); 2], pair, |circuit, x| {
        circuit.pack(pair, x)
    })
}

pub(super) fn low_bits(to: Type, from: Type) -> Instruction {
    moving(&format!("low.{to}.{from}"), &[from], to, |circuit, x| {
        circuit.step(Field { shift: 0, mask: to.mask(), flip: 0 }, x)
    })
}

pub(super) fn constant(kind: Type, bits: u64) -> Instruction {
    moving("constant", &[], kind, |circuit, _| circuit.constant(bits))
}

/// A place-holder, which gives zero.
pub(super) fn declared(name: &str, operands: &[Type], result: Type) -> Instruction {
    moving(name, operands, result, |_, _| Wire::ZERO)
}
