//! What explanations say of every vendor's approximate unit.

use crate::{
    Format::F32,
    arith::Rule,
    isa::{Circuit, Wire},
};

/// The unit gave y for x. With `never_vanishes`, the function has no zero at a finite argument.
pub(super) fn approximation(circuit: &mut Circuit, x: Wire, y: Wire, never_vanishes: bool) {
    let binary32 = F32.layout();
    let text = "The approximate unit takes a subnormal operand for zero.";
    circuit.remark(Rule::Flush, text, &[x], |[x, ..]| binary32.is_subnormal(x));
    let text =
        "The result is below the smallest normal value, and the approximate unit gives zero.";
    circuit.remark(Rule::Flush, text, &[x, y], move |[x, y, ..]| {
        never_vanishes && binary32.is_zero(y) && !binary32.is_zero(x) && !binary32.is_infinite(x)
    });
    let text = "The operand is a NaN, or lies outside the function's domain.";
    circuit.remark(Rule::Nan, text, &[y], |[y, ..]| binary32.is_nan(y));
}
