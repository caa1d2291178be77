//! ldexp, frexp and trig_preop.

use std::sync::LazyLock;

use num_bigint::BigInt;

use super::Valu;
use crate::{
    Flags,
    Format::{F16, F64},
    Rounding, Type,
    arith::{Log, Observer, Rounder, Rule, Value, constants},
    fast::FastLogic,
    format::{Bits, Layout},
    isa::Wire,
    unit::*,
};

/// The bits of 2/pi that the hardware holds. The manual's further 17 read as zero.
const TABLE_BITS: u32 = 1184;

pub(super) fn ldexp(valu: &mut Valu) {
    let format = valu.format();
    let exponent = Type::Integer { signed: true, bits: if format == F16 { 16 } else { 32 } };
    let x = valu.sources(&[Type::Float(format), exponent]);
    let extend = rule!(|[n, ..]| n as i16 as u32);
    let exponent = if format == F16 { valu.step(extend, &x[1..]) } else { x[1] };
    let result = valu.scale(valu.converter(format, format), &[x[0], exponent]);
    valu.finish(format, result);
}

/// The power of two that takes a into [0.5, 1), or its opposite, as an `i32` cut to `mask`.
#[derive(Clone, Copy)]
struct Exponent {
    layout: Layout,
    flush: bool,
    opposite: bool,
    /// What an infinity or a NaN gives.
    beyond: u32,
    mask: u64,
}

impl FastLogic for Exponent {}

impl Logic for Exponent {
    #[inline(always)]
    fn apply<W: Bits>(self, [a, ..]: Inputs<W>, _: &mut Flags) -> W {
        let layout = &self.layout;
        let magnitude = layout.magnitude_of(layout.flush_if(self.flush, a));
        let zeros = magnitude.min(W::cut(layout.min_normal)).leading_zeros();
        let field = (magnitude >> layout.fraction_bits).max(W::ONE).minus(zeros);
        let exponent =
            field.plus(W::cut((W::BITS as i32 - layout.fraction_bits as i32 - layout.bias) as u64));
        let signed = if self.opposite { W::ZERO.minus(exponent) } else { exponent };
        let is_finite = magnitude < W::cut(layout.largest);
        (if is_finite { signed.when(magnitude != W::ZERO) } else { W::cut(self.beyond.into()) })
            & W::cut(self.mask)
    }

    fn describe(self, [a, ..]: Inputs, _: u64, log: &mut Log) {
        log.read(&self.layout, self.flush, a);
    }
}

pub(super) fn frexp_mant(valu: &mut Valu) {
    let (format, buggy) = (valu.format(), valu.generation.has_first_generation_bugs());
    let layout = *format.layout();
    let unit = Exponent { layout, flush: false, opposite: true, beyond: 0, mask: u32::MAX.into() };
    valu.elementwise(1, |valu, x| {
        let (exponent, mut is_nan) = (valu.step(unit, x), Wire::ZERO);
        if buggy {
            is_nan = valu.step(rule!(any | [a, ..] | layout.is_infinite(a).into()), x);
            let text = "This chip takes an infinity for a NaN here.";
            valu.circuit.remark(Rule::Bug, text, &[is_nan], |[is_nan, ..]| is_nan == 1);
        }
        valu.scale(valu.converter(format, format), &[x[0], exponent, is_nan])
    });
}

pub(super) fn frexp_exp(valu: &mut Valu) {
    let (format, kind) = (valu.format(), valu.result_type());
    let (layout, flush) = (*format.layout(), valu.flushes(format));
    let beyond = u32::MAX.when(valu.generation.has_first_generation_bugs());
    let x = valu.sources(&[Type::Float(format)]);
    let result =
        valu.step(Exponent { layout, flush, opposite: false, beyond, mask: kind.mask() }, &x);
    valu.finish_unmodified(kind, result);
}

/// By the number of bits skipped: the next 53 bits of 2/pi, and those times 2^128.
static SEGMENTS: LazyLock<[[u64; 2]; TABLE_BITS as usize + 1]> = LazyLock::new(|| {
    let bits = (BigInt::from(2) << (2 * TABLE_BITS + 64)) / constants::pi(TABLE_BITS + 64);
    let words = Vec::from_iter(bits.iter_u32_digits().rev());
    let rounder = Rounder::new(F64, Rounding::TowardZero);
    let segment = |skipped: i32| {
        let word =
            |i: usize| words.get(skipped as usize / 32 + i).map_or(0, |word| u128::from(*word));
        let bits = (word(0) << 96 | word(1) << 64 | word(2) << 32) << (skipped % 32) >> (128 - 53);
        let value = |scale| Value::scaled(false, bits, scale - 53 - skipped);
        [0, 128].map(|scale| rounder.round(value(scale), 0, &mut Flags::default()).unwrap_or(0))
    };
    std::array::from_fn(|skipped| segment(skipped as i32))
});

/// The 53 bits of 2/pi that segment b of an argument reduction needs, for an argument as large as a.
pub(super) fn trig_preop(valu: &mut Valu) {
    let segments = &*SEGMENTS;
    let segment = rule!(
        wide | [a, b, ..] | {
            let field = a >> 52 & 0x7ff;
            let skipped = 53 * (b % 32) + field.saturating_sub(1077);
            segments[skipped.min(TABLE_BITS.into()) as usize][usize::from(field >= 1968)]
        }
    );
    let x = valu.sources(&[Type::Float(F64), Type::U32]);
    let result = valu.step(segment, &x);
    valu.finish(F64, result);
}
