//! Conversions between f16, bf16, f32, f64 and the integers.

use super::Valu;
use crate::{
    Flags,
    Format::{F16, F32},
    Rounding::{self, Down, NearestEven, TowardZero},
    Type,
    arith::{Integer, Rule},
    isa::Wire,
    models::f32_bits::{INFINITY, ONE, SIGN, select},
    unit::*,
};

pub(super) fn between_formats(valu: &mut Valu) {
    let (to, from) = (valu.result_format(), valu.format());
    let x = valu.sources(&[valu.source_type()]);
    let result = valu.convert(to, from, None, x[0]);
    valu.finish(to, result);
}

/// Two f32 into one register, a in the low half. MODE's rounding has no say.
pub(super) fn to_pair(valu: &mut Valu) {
    let to = valu.result_format();
    let rounding = if valu.has("pkrtz") || valu.has("rtz") { TowardZero } else { NearestEven };
    let x = valu.sources(&[Type::Float(F32); 2]);
    let halves = [x[0], x[1]].map(|x| valu.convert(to, F32, Some(rounding), x));
    valu.finish_pair(to, halves);
}

/// Not a mere copy: it flushes and quiets.
pub(super) fn pack(valu: &mut Valu) {
    let x = valu.sources(&[Type::Float(F16); 2]);
    let halves = [x[0], x[1]].map(|x| valu.convert(F16, F16, None, x));
    valu.finish_pair(F16, halves);
}

pub(super) fn from_integer(valu: &mut Valu) {
    let (to, from) = (valu.result_format(), valu.source_type());
    let x = valu.sources(&[from]);
    let result = valu.step(FromInteger { from: from.integer(), rounder: valu.rounder(to) }, &x);
    valu.finish(to, result);
}

/// One byte of a register, or with `off` its low four bits as signed sixteenths.
pub(super) fn from_field(valu: &mut Valu) {
    let (shift, from, scale) =
        match valu.words[2].strip_prefix("ubyte").and_then(|byte| byte.parse::<u32>().ok()) {
            Some(byte) => (8 * byte, Integer { signed: false, bits: 8 }, 0),
            None => (0, Integer { signed: true, bits: 4 }, -4),
        };
    let x = valu.sources(&[Type::U32]);
    let field = valu.step(Field { shift, mask: from.mask(), flip: 0 }, &x);
    let whole = valu.step(FromInteger { from, rounder: valu.rounder(F32) }, &[field]);
    let factor = valu.circuit.constant(F32.layout().power_of_two(scale));
    let result = valu.compute(Operation::Mul, F32, &[whole, factor]);
    valu.finish(F32, result);
}

/// Saturates, and turns NaN into 0.
fn integer(valu: &mut Valu, rounding: Rounding, x: Wire) -> Wire {
    let (from, to) = (valu.format(), valu.result_type().integer());
    let result = valu.step(
        ToInteger { from: *from.layout(), flush: valu.flushes(from), to, rounding, nan: 0 },
        &[x],
    );
    valu.watch_denormals(from, &[x], from, x);
    result
}

/// One result, or after `pk` two in one register.
fn to_integers(valu: &mut Valu, element: impl Fn(&mut Valu, Wire) -> Wire) {
    let count = if valu.words[1].starts_with("pk") { 2 } else { 1 };
    let sources = valu.sources(&vec![valu.source_type(); count]);
    let results: Vec<_> = sources.into_iter().map(|x| element(valu, x)).collect();
    let kind = if count == 2 { Type::U32 } else { valu.result_type() };
    let result = valu.circuit.pack(kind, &results);
    valu.finish_unmodified(kind, result);
}

/// From f16, only the clamp bit lets it raise inexact.
pub(super) fn to_integer(valu: &mut Valu) {
    let flags =
        if valu.format() == F16 && !valu.modifiers.clamp { !Flags::INEXACT } else { Flags::ALL };
    to_integers(valu, |valu, x| valu.reporting(flags, |valu| integer(valu, TowardZero, x)));
}

/// floor(x), or exactly floor(x + 0.5). Here a NaN saturates by its sign.
pub(super) fn to_integer_downward(valu: &mut Valu) {
    let adds_half = valu.has("rpi") || valu.has("nearest");
    let (from, flush, to) = (*F32.layout(), valu.flushes(F32), valu.result_type().integer());
    let floor = ToInteger { from, flush, to, rounding: Down, nan: 0 };
    to_integers(valu, |valu, x| {
        let x = valu.step(rule!(|[x, ..]| x & SIGN | (x & !SIGN).min(INFINITY)), &[x]);
        if !adds_half {
            return valu.step(floor, &[x]);
        }
        valu.circuit.watch(floor, &[x]);
        valu.reporting(Flags::NONE, |valu| {
            // Rounding down never takes the sum across an integer.
            let (mut add, half) =
                (valu.arithmetic_unit(Operation::Add, F32), from.power_of_two(-1));
            add.rounder.rounding = Down;
            let half = valu.circuit.constant(half);
            let sum = valu.step(add, &[x, half]);
            valu.step(floor, &[sum])
        })
    });
}

/// From [-1, 1] or [0, 1] onto the integers; the signed range is symmetric.
pub(super) fn to_normalised(valu: &mut Valu) {
    let (format, to) = (valu.format(), valu.result_type().integer());
    let limit = rule!(|[x, ..]| {
        let vanishes = (x & !SIGN > INFINITY) | (x & SIGN != 0) & !to.signed;
        select(vanishes, 0, x & SIGN | (x & !SIGN).min(ONE))
    });
    // Beside this addend an f32 has no fraction, so one fma rounds the product into the low bits.
    let constants = [to.limit(false) as f32, (3 << 22) as f32].map(|c| u64::from(c.to_bits()));
    let mut fma = valu.arithmetic_unit(Operation::Fma, F32);
    fma.rounder.rounding = NearestEven;
    to_integers(valu, |valu, x| {
        valu.reporting(Flags::NONE, |valu| {
            let x = if format == F32 { x } else { valu.convert(F32, format, None, x) };
            let limited = valu.step(limit, &[x]);
            let [factor, addend] = constants.map(|bits| valu.circuit.constant(bits));
            let sum = valu.circuit.step_on_proxies(fma, &[limited, factor, addend]);
            let text = "The limited value times the largest integer is rounded to nearest even.";
            valu.circuit.remark(Rule::Rounding, text, &[limited], |[x, ..]| {
                ![0, ONE].contains(&(x as u32 & !SIGN))
            });
            valu.step(Field { shift: 0, mask: to.mask(), flip: 0 }, &[sum])
        })
    });
}

/// c, with its byte b replaced by a.
pub(super) fn to_byte(valu: &mut Valu) {
    let x = valu.sources(&[Type::Float(F32), Type::U32, Type::U32]);
    let byte = integer(valu, valu.mode.round32(), x[0]);
    let insert =
        rule!(|[byte, place, word, _]| word & !(0xff << (place % 4 * 8)) | byte << (place % 4 * 8));
    let result = valu.step(insert, &[byte, x[1], x[2]]);
    valu.finish_unmodified(Type::U32, result);
}
