//! The approximate unit, MUFU, as a step of a circuit.

mod datapath;
#[rustfmt::skip]
mod tables;

pub(super) use datapath::Function;

use datapath::{OFFSET_BITS, powers};

use crate::{
    isa::{Circuit, Wire},
    models::remarks::approximation,
    unit::table,
};

/// The unit's result for an f32.
pub(super) fn mufu(circuit: &mut Circuit, function: Function, x: Wire) -> Wire {
    // A loop of its own for each function, with no other function's work in it.
    macro_rules! step {
        ($function:ident, $rows:ident) => {{
            const F: Function = Function::$function;
            let unit =
                table!(tables::$rows, OFFSET_BITS, |x| F.reduce(x), |x, argument, row, _| {
                    F.assemble(x, F.weights().sum(row, powers(argument)))
                });
            circuit.step(unit, &[x])
        }};
    }
    let y = match function {
        Function::Rcp => step!(Rcp, RCP),
        Function::Rsqrt => step!(Rsqrt, RSQRT),
        Function::Sqrt => step!(Sqrt, SQRT),
        Function::Ex2 => step!(Ex2, EX2),
        Function::Lg2 => step!(Lg2, LG2),
        Function::Sin => step!(Sin, SIN),
        Function::Cos => step!(Cos, SIN),
        Function::Tanh => step!(Tanh, TANH),
    };
    if function != Function::Tanh {
        approximation(circuit, x, y, matches!(function, Function::Rcp | Function::Ex2));
    }
    y
}
