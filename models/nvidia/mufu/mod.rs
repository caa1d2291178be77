//! The approximate unit, MUFU, as steps of a circuit.

mod datapath;
#[rustfmt::skip]
mod tables;

pub(super) use datapath::Function;

use crate::{
    isa::{Circuit, Wire},
    unit::{Lookup, rule},
};

/// The unit's result for an f32.
pub(super) fn mufu(circuit: &mut Circuit, function: Function, x: Wire) -> Wire {
    // A loop of its own for each function, with no other function's work in it.
    macro_rules! steps {
        ($function:ident, $table:ident) => {{
            const FUNCTION: Function = Function::$function;
            let reduce = rule(
                #[inline(always)]
                |[x, ..], _| FUNCTION.reduce(x),
            );
            let interpolate = rule(
                #[inline(always)]
                |[x, c0, c1, c2], _| {
                    let row = [c0 as i32, c1 as i32, c2 as i32];
                    FUNCTION.assemble(x, FUNCTION.weights().sum(row, FUNCTION.reduce(x)))
                },
            );
            let argument = circuit.step(reduce, &[x]);
            let read = |column| Lookup::new(tables::$table, column, datapath::OFFSET_BITS);
            let [c0, c1, c2] = [0, 1, 2].map(|column| circuit.step(read(column), &[argument]));
            circuit.step(interpolate, &[x, c0, c1, c2])
        }};
    }
    match function {
        Function::Rcp => steps!(Rcp, RCP),
        Function::Rsqrt => steps!(Rsqrt, RSQRT),
        Function::Sqrt => steps!(Sqrt, SQRT),
        Function::Ex2 => steps!(Ex2, EX2),
        Function::Lg2 => steps!(Lg2, LG2),
        Function::Sin => steps!(Sin, SIN),
        Function::Cos => steps!(Cos, SIN),
        Function::Tanh => steps!(Tanh, TANH),
    }
}
