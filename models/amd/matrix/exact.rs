//! The matrix cores of CDNA1, which add a few products and the accumulator exactly, and round once.
//! No host float holds such a sum, so there is only the definition.

use super::{INVALID, nans, shape};
use crate::{
    Format::{Bf16, F32},
    Rounding::NearestEven,
    Type,
    arith::{Kind, Rounder, Rule, Value},
    dot::Number,
    isa::Circuit,
    models::amd::Valu,
    unit::plain,
};

/// A term of 24 bits that starts no further below a sum than this is added to it exactly.
const REACH: i32 = 96;

/// It rounds as the exact sum would. The terms are taken from the largest down.
fn sum(terms: &mut [Value]) -> Value {
    let mut total = Value::ZERO;
    for place in 0..terms.len() {
        let largest = (place..terms.len()).max_by_key(|i| terms[*i].exponent);
        terms.swap(place, largest.unwrap_or(place));
        let term = terms[place];
        // The small ones may cancel, so none may leave its mark on the total before they are added up.
        if total.kind == Kind::Finite && term.exponent < total.exponent - REACH {
            return total.plus(sum(&mut terms[place..]));
        }
        total = total.plus(term);
    }
    total
}

pub(in crate::models::amd) fn exact(valu: &mut Valu) {
    let shape = shape(valu);
    let (format, count) = (shape.a, if shape.a == Bf16 { 2 } else { 4 });
    let step = move || {
        plain(move |[a, b, c, _], observer| {
            let factor = |word: u64, k| Value::decode(format.layout(), word >> (16 * k) & 0xffff);
            let mut terms = [Value::decode(F32.layout(), c); 5];
            (0..count).for_each(|k| terms[k] = factor(a, k).times(factor(b, k)));
            let sum = sum(&mut terms[..=count]);
            let text = "A NaN or an invalid operation gives the default NaN.";
            observer.decided_if(sum.kind == Kind::Nan, Rule::Nan, text);
            Rounder::new(F32, NearestEven).round(sum, 0, observer).unwrap_or(INVALID)
        })
    };
    let packed = Type::Packed { format, count: count as u32, stride: 16 };
    valu.circuit = Circuit::dot(shape, nans, |circuit, pairs, c| {
        circuit.wide_within = true;
        pairs.chunks(count).fold(c, |c, pairs| {
            let [a, b] = [0, 1].map(|side| {
                circuit.pack(packed, &Vec::from_iter(pairs.iter().map(|pair| pair[side])))
            });
            circuit.step(step(), &[a, b, c])
        })
    });
}
