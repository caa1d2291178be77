//! The approximate unit, MUFU, as steps of a circuit.

mod datapath;
#[rustfmt::skip]
mod tables;

pub(super) use datapath::Function;

use datapath::{OFFSET_BITS, Sum, powers};

use crate::{
    isa::{Circuit, Wire},
    models::remarks::approximation,
    unit::{Lookup, rule},
};

/// The unit's result for an f32.
pub(super) fn mufu(circuit: &mut Circuit, function: Function, x: Wire) -> Wire {
    // Loops of its own for each function, with no other function's work in them.
    macro_rules! steps {
        ($function:ident, $table:ident) => {{
            const FUNCTION: Function = Function::$function;
            let argument = circuit.step(rule!(|[x, ..]| FUNCTION.reduce(x)), &[x]);
            let [high, low] = interpolate(circuit, FUNCTION, tables::$table, argument);
            circuit.step(
                rule!(|[x, high, low, _]| FUNCTION.assemble(x, Sum { high, low })),
                &[x, high, low],
            )
        }};
    }
    let y = match function {
        Function::Rcp => steps!(Rcp, RCP),
        Function::Rsqrt => steps!(Rsqrt, RSQRT),
        Function::Sqrt => steps!(Sqrt, SQRT),
        Function::Ex2 => steps!(Ex2, EX2),
        Function::Lg2 => steps!(Lg2, LG2),
        Function::Sin => steps!(Sin, SIN),
        Function::Cos => steps!(Cos, SIN),
        Function::Tanh => steps!(Tanh, TANH),
    };
    if function != Function::Tanh {
        approximation(circuit, x, y, matches!(function, Function::Rcp | Function::Ex2));
    }
    y
}

/// The two parts of the sum.
fn interpolate(
    circuit: &mut Circuit,
    function: Function,
    table: &[[i32; 3]],
    argument: Wire,
) -> [Wire; 2] {
    let powers = circuit.step(rule!(|[argument, ..]| powers(argument)), &[argument]);
    let [c0, c1, c2] =
        [0, 1, 2].map(|column| circuit.step(Lookup::new(table, column, OFFSET_BITS), &[argument]));
    let (weights, inputs) = (function.weights(), [c0, c1, c2, powers]);
    let high =
        rule!(|[c0, c1, c2, powers]| weights.sum([c0 as i32, c1 as i32, c2 as i32], powers).high);
    let low =
        rule!(|[c0, c1, c2, powers]| weights.sum([c0 as i32, c1 as i32, c2 as i32], powers).low);
    // Only a result that can lie near zero is shifted far enough to show the low part.
    let shows_low =
        matches!(function, Function::Lg2 | Function::Sin | Function::Cos | Function::Tanh);
    [circuit.step(high, &inputs), if shows_low { circuit.step(low, &inputs) } else { Wire::ZERO }]
}
