//! `cvt.rs`: two or four values of f32, and then a word of random bits that they share.
//!
//! Each half of that word serves one half of the result. A half that holds two values gives its bits
//! to the lower one as they are, and to the higher one in reverse, as FlashInfer's authors found on a B200.

use super::{convert::converter, limit};
use crate::{
    Flags, Format, Overflow, Rounding, Type,
    fast::FastLogic,
    format::Bits,
    isa::{Circuit, Wire},
    models::ptx_syntax::Form,
    unit::{Field, Inputs, Logic, Pack},
};

pub(super) fn stochastic(form: &Form) -> Circuit {
    let (result, to) = (form.result(), form.result_format());
    let mut convert = converter(to, Format::F32, Rounding::Stochastic);
    if form.has("satfinite") {
        convert.rounder.overflow = Overflow::SaturateInfinity;
    }
    let mut circuit = Circuit::default();
    let values = Vec::from_iter(result.elements().map(|_| circuit.operand(form.source())));
    let random = circuit.operand(Type::U32);
    let (per_half, used) = (values.len() as u32 / 2, if to == Format::F16 { 13 } else { 16 });
    // a goes to the highest place.
    let elements = Vec::from_iter(values.iter().rev().zip(0..).map(|(value, place)| {
        let own = Field { shift: place / per_half * 16, mask: (1 << used) - 1, flip: 0 };
        let own = circuit.step(own, &[random]);
        let fraction = match place % per_half {
            0 => circuit.step(Pack { shift: 32 - used }, &[Wire::ZERO, own]),
            _ => circuit.step(Reverse, &[own]),
        };
        let converted = circuit.step(convert, &[*value, Wire::ZERO, Wire::ZERO, fraction]);
        limit(&mut circuit, form, converted)
    }));
    let packed = circuit.pack(result, &elements);
    circuit.result(result, packed);
    circuit
}

/// The 32 bits of a, in reverse.
#[derive(Clone, Copy)]
struct Reverse;

impl FastLogic for Reverse {}

impl Logic for Reverse {
    #[inline(always)]
    fn apply<W: Bits>(self, [a, ..]: Inputs<W>, _: &mut Flags) -> W {
        W::cut((a.into() as u32).reverse_bits().into())
    }
}
