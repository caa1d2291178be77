//! What takes the place of library code, where a chip has no instruction for an operation.

use crate::{
    Evidence, Flags, Format, Instruction, Rounding, Type,
    arith::{Rounder, Value},
    exact::{Formula, Function, from_f64, to_f64},
    isa::Circuit,
    simd::DefaultEnvironment,
    unit::{Nans, plain},
};

pub(super) const EVIDENCE: (Evidence, &str) = (
    Evidence::Bounded,
    "the chip has no instruction for a step, and IEEE 754's correctly rounded result stands in for its library's",
);

/// The function, correctly rounded.
pub(super) fn function(function: &'static Function, format: Format, flush: bool) -> Instruction {
    let formula = Formula::Apply(function, (0..function.arity).map(Formula::Operand).collect());
    let (rounder, layout) =
        (Rounder { flush, ..Rounder::new(format, Rounding::NearestEven) }, format.layout());
    let circuit = Circuit::elementwise(
        &vec![Type::Float(format); function.arity],
        Type::Float(format),
        |circuit, x| {
            let formula = formula.clone();
            let definition = plain(move |[a, b, c, _], observer| {
                let operands = [a, b, c].map(|bits| observer.read(layout, flush, bits));
                let _environment = DefaultEnvironment::enter();
                let value = close_enough(&formula, &operands, &rounder);
                let result = rounder.round(value, 0, observer);
                result.unwrap_or_else(|| {
                    Nans::propagating(format).choose(layout, layout, [a, b, c], observer)
                })
            });
            circuit.step(definition, x)
        },
    );
    Instruction::new(
        format!("{}.{format}", function.name),
        circuit,
        (Evidence::Documented, "IEEE 754-2019"),
    )
}

/// A value that rounds as the true one does. The quick estimate nearly always is one.
#[inline(never)]
fn close_enough(formula: &Formula, operands: &[Value; 3], rounder: &Rounder) -> Value {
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
