//! Seeded operands that favour the corners. The SoftFloat tests mount this file too.

use gpufloat::{Format, Type};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(0x6770_7566),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Runs of ones and of zeros, which make ties and carries.
fn field(width: u32) -> impl Strategy<Value = u64> {
    (any::<u64>(), 0..=width, 0..=width, 0..6usize).prop_map(move |(random, i, j, shape)| {
        let run = 1u64.unbounded_shl(i).wrapping_sub(1 << j.min(63));
        let bits = [random, random << i.min(63), run, !run, random % 3, !(random % 3)][shape];
        bits & !u64::MAX.unbounded_shl(width)
    })
}

fn float(format: Format) -> impl Strategy<Value = u64> {
    let (top, bias) = ((1i32 << format.exponent_bits()) - 1, format.bias());
    // Where narrower formats and integers end, and where products leave the range.
    let marks = vec![
        0,
        top,
        bias,
        bias,
        bias / 2,
        bias + bias / 2,
        bias - 126,
        bias - 14,
        bias + 15,
        bias + 31,
        bias + 63,
        bias + 127,
    ];
    let spread = prop_oneof![Just(0), -2..=2, -12..=12, -bias..=bias];
    let exponent = (prop::sample::select(marks), spread)
        .prop_map(move |(mark, off)| (mark + off).clamp(0, top));
    let width = if format == Format::Tf32 { 23 } else { format.fraction_bits() };
    (0..2u64, exponent, field(width)).prop_map(move |(sign, exponent, fraction)| {
        let bits = (sign << format.exponent_bits() | exponent as u64) << width | fraction;
        bits & u64::MAX >> (64 - format.bits())
    })
}

pub fn pattern(kind: Type) -> BoxedStrategy<u64> {
    match kind {
        Type::Float(format) => float(format).boxed(),
        Type::Packed { format, count, stride, .. } => {
            prop::collection::vec(float(format), count as usize)
                .prop_map(move |elements| {
                    elements.iter().rev().fold(0, |word, element| word << stride | element)
                })
                .boxed()
        }
        _ => field(kind.bits()).boxed(),
    }
}
