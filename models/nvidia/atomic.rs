//! The atomics, each as what memory holds afterwards: it held a, and b was applied to it. A form on
//! a vector does the same to each element, and is modelled as one of them.

use super::arithmetic::{extreme, unit};
use crate::{
    Format, Rounding,
    isa::Circuit,
    models::ptx_syntax::Form,
    unit::{MinMax, Operation},
};

/// The memory system has adders of its own: that for f32 always flushes, and that for f64 leaves a
/// signalling NaN as it is.
pub(super) fn memory_add(form: &Form) -> Circuit {
    let format = form.result_format();
    let mut add = unit(Operation::Add, format, Rounding::NearestEven, format == Format::F32);
    add.nans.quiet = false;
    Circuit::of_unit(&[form.source(); 2], form.result(), add)
}

/// Shared memory has no adder, so the thread loops over its own addition, with the old value second.
pub(super) fn shared_add(form: &Form) -> Circuit {
    let add = unit(Operation::Add, form.result_format(), Rounding::NearestEven, false);
    Circuit::elementwise(&[form.source(); 2], form.result(), |circuit, operands| {
        circuit.step(add, &[operands[1], operands[0]])
    })
}

pub(super) fn memory_min_max(form: &Form) -> Circuit {
    let unit = MinMax { max: form.has("max"), ..extreme(form) };
    Circuit::of_unit(&[form.source(); 2], form.result(), unit)
}
