//! What takes the place of library code, where a chip has no instruction for an operation.

use crate::{
    Evidence, Flags, Format, Instruction, Rounding, Type,
    arith::{Rounder, Value},
    exact::{Formula, from_f64, to_f64},
    isa::Circuit,
    simd::DefaultEnvironment,
    unit::{Inputs, Nans, plain},
};

pub(super) const EVIDENCE: (Evidence, &str) = (
    Evidence::Bounded,
    "the chip has no instruction for a step, and IEEE 754's correctly rounded result stands in for its library's",
);

/// The formula, correctly rounded.
pub(super) fn function(
    name: &str,
    formula: Formula,
    types: &[Type],
    format: Format,
    flush: bool,
) -> Instruction {
    let (rounder, layout) =
        (Rounder { flush, ..Rounder::new(format, Rounding::NearestEven) }, format.layout());
    let mut circuit = Circuit::default();
    let wires = Vec::from_iter(types.iter().map(|kind| circuit.operand(*kind)));
    let types: Inputs<Type> = std::array::from_fn(|place| *types.get(place).unwrap_or(&types[0]));
    let definition = plain(move |inputs, observer| {
        let operands = std::array::from_fn(|place| match types[place].format() {
            Some(format) => observer.read(format.layout(), flush, inputs[place]),
            None => types[place].integer().decode(inputs[place]),
        });
        let _environment = DefaultEnvironment::enter();
        let value = close_enough(&formula, &operands, &rounder);
        rounder.round(value, 0, observer).unwrap_or_else(|| {
            let alike = [0, 1, 2]
                .map(|place| if types[place] == Type::Float(format) { inputs[place] } else { 0 });
            Nans::propagating(format).choose(layout, layout, alike, observer)
        })
    });
    let result = circuit.step(definition, &wires);
    circuit.result(Type::Float(format), result);
    Instruction::new(format!("{name}.{format}"), circuit, (Evidence::Documented, "IEEE 754-2019"))
}

/// A value that rounds as the true one does. The quick estimate nearly always is one.
#[inline(never)]
fn close_enough(formula: &Formula, operands: &Inputs<Value>, rounder: &Rounder) -> Value {
    let estimate = formula.estimate(&operands.map(to_f64));
    let rounded = |x: f64, rounding| {
        Rounder { rounding, ..*rounder }.round(from_f64(x), 0, &mut Flags::default())
    };
    let settles = |rounding| {
        rounded(estimate.centre - estimate.radius, rounding)
            == rounded(estimate.centre + estimate.radius, rounding)
    };
    // Toward zero as well, so that an exact result raises no flag.
    if estimate.centre.is_nan()
        || estimate.centre.is_normal()
            && settles(Rounding::NearestEven)
            && settles(Rounding::TowardZero)
    {
        from_f64(estimate.centre)
    } else {
        formula.strict_value(operands).unwrap_or(from_f64(estimate.centre))
    }
}
