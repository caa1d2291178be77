//! `mma.m8n8k4` in f16 from sm_80 on, where ptxas 13.0 calls a routine that works in f32.

use crate::{
    DotShape,
    Format::{F16, F32},
    Rounding::NearestEven,
    isa::{Circuit, Wire},
    models::nvidia::{arithmetic, convert::converter, nans},
    unit::Operation::{Add, Fma, Mul},
};

pub(super) fn circuit(shape: DotShape) -> Circuit {
    let [add, mul, fma] = [Add, Mul, Fma].map(|it| arithmetic::unit(it, F32, NearestEven, false));
    let [widen, narrow] =
        [[F32, F16], [F16, F32]].map(|[to, from]| converter(to, from, NearestEven));
    let circuit = Circuit::dot(shape, nans, |circuit, pairs, c| {
        let pairs = pairs.iter().map(|pair| pair.map(|factor| circuit.step(widen, &[factor])));
        let pairs = Vec::from_iter(pairs);
        if shape.sum == F32 {
            let sum =
                pairs.iter().fold(Wire::ZERO, |sum, [a, b]| circuit.step(fma, &[*a, *b, sum]));
            return circuit.step(add, &[c, sum]);
        }
        let mut sum = circuit.step(widen, &[c]);
        for [first, [a, b]] in pairs.as_chunks().0 {
            let product = circuit.step(mul, first);
            let of_two = circuit.step(fma, &[*a, *b, product]);
            sum = circuit.step(add, &[sum, of_two]);
        }
        circuit.step(narrow, &[sum])
    });
    circuit.noting("On this chip no tensor core has this shape, so it is worked out in f32.")
}
