//! Conversions to and from fp8, fp6 and fp4: plain, scaled, and with stochastic rounding.

use super::Valu;
use crate::{
    Format::{self, E4M3, E4M3Fnuz, E5M2, E5M2Fnuz, F32},
    Overflow, Rounding, Type,
    isa::Wire,
    models::f32_bits,
    unit::*,
};

/// How `count` values travel: two to an operand or result, but those of six bits eight to one.
fn words(format: Format, count: u32) -> Vec<Type> {
    match (count, format.bits()) {
        (1, _) => vec![Type::Float(format)],
        (_, 6) => vec![Type::Packed { format, count: 8, stride: 6 }; count as usize / 8],
        _ => vec![Type::pair(format); count as usize / 2],
    }
}

fn converter(valu: &Valu, to: Format, from: Format) -> Convert {
    let mut unit = valu.converter(to, from);
    unit.rounder.rounding =
        if valu.has("sr") { Rounding::Stochastic } else { Rounding::NearestEven };
    if matches!(to, E4M3Fnuz | E5M2Fnuz) && valu.mode.fp16_ovfl() {
        unit.rounder.overflow = Overflow::SaturateInfinity;
    }
    // No NaN of eight bits or fewer has a payload or a sign of its own.
    unit.nans = match to {
        E4M3 | E5M2 | E4M3Fnuz | E5M2Fnuz => Nans::always(unit.nans.default),
        _ if !to.layout().has_nan() => Nans::propagating(to),
        _ if from.bits() <= 8 => Nans::always(unit.nans.default),
        _ => unit.nans,
    };
    unit
}

/// The operands are the values, then with `sr` the random bits, then with `scalef32` the scale.
pub(super) fn narrow_or_widen(valu: &mut Valu) {
    let (to, from) = (valu.result_format(), valu.format());
    let count =
        if valu.has("pk32") || valu.has("2xpk16") { 32 } else { 1 + u32::from(valu.has("pk")) };
    let separate = from == F32 && !(valu.has("sr") && valu.has("pk"));
    let values = if separate { vec![Type::Float(F32); count as usize] } else { words(from, count) };
    let extras =
        [valu.has("sr").then_some(Type::U32), valu.has("scalef32").then_some(Type::Float(F32))];
    let x = valu
        .sources(&values.iter().copied().chain(extras.into_iter().flatten()).collect::<Vec<_>>());
    let (mut random, scale) = (x.get(values.len()).copied().unwrap_or(Wire::ZERO), x[x.len() - 1]);

    let mut elements: Vec<_> =
        values.iter().zip(&x).flat_map(|(kind, x)| valu.circuit.unpack(*kind, *x)).collect();
    if valu.has("2xpk16") {
        elements = (0..32).map(|i| elements[i / 2 + i % 2 * 16]).collect();
    }
    let scale = valu.has("scalef32").then(|| power_and_nan(valu, to.bits() > from.bits(), scale));
    for (i, element) in elements.iter_mut().enumerate() {
        if valu.has("sr") && i > 0 {
            random = next_random(valu, random);
        }
        *element = convert(valu, converter(valu, to, from), [*element, random], scale);
    }
    let results = words(to, count);
    for (kind, elements) in results.iter().zip(elements.chunks(elements.len() / results.len())) {
        let packed = valu.circuit.pack(*kind, elements);
        valu.circuit.result(*kind, packed);
    }
}

/// Only the scale's exponent field counts. Widening multiplies by it, and narrowing divides.
fn power_and_nan(valu: &mut Valu, widens: bool, scale: Wire) -> [Wire; 2] {
    let direction = if widens { 1 } else { -1 };
    [
        valu.step(rule!(|[scale, ..]| (direction * f32_bits::exponent(scale)) as u32), &[scale]),
        valu.step(rule!(|[scale, ..]| (f32_bits::exponent(scale) == 128).into()), &[scale]),
    ]
}

fn convert(
    valu: &mut Valu,
    unit: Convert,
    [x, random]: [Wire; 2],
    scale: Option<[Wire; 2]>,
) -> Wire {
    let to = unit.rounder.layout;
    // As many of the top random bits count as an f32 has bits to drop.
    let mask = u64::from(!(u32::MAX >> (23 - to.fraction_bits)));
    let random = if valu.has("sr") {
        valu.step(Field { shift: 0, mask, flip: 0 }, &[random])
    } else {
        Wire::ZERO
    };
    if let Some([exponent, is_nan]) = scale {
        return valu.scale(unit, &[x, exponent, is_nan, random]);
    }
    let result = valu.step(unit, &[x, Wire::ZERO, Wire::ZERO, random]);
    valu.watch_denormals(unit.from.format, &[x], to.format, result);
    result
}

fn next_random(valu: &mut Valu, random: Wire) -> Wire {
    valu.step(rule!(|[x, ..]| (x << 1) ^ ((x >> 31) * 197)), &[random])
}

pub(super) fn prng(valu: &mut Valu) {
    let x = valu.sources(&[Type::U32]);
    let result = next_random(valu, x[0]);
    valu.finish_unmodified(Type::U32, result);
}
