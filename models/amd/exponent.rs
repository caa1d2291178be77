//! ldexp, frexp and trig_preop.

use std::sync::LazyLock;

use num_bigint::BigInt;

use super::Valu;
use crate::{
    Flags,
    Format::{F16, F64},
    Rounding, Type,
    arith::{Kind, Rounder, Rule, Value, constants},
    unit::plain,
};

/// The bits of 2/pi that the hardware holds. The manual's further 17 read as zero.
const TABLE_BITS: u32 = 1184;

pub(super) fn ldexp(valu: &mut Valu) {
    let format = valu.format();
    let exponent = Type::Integer { signed: true, bits: if format == F16 { 16 } else { 32 } };
    let x = valu.sources(&[Type::Float(format), exponent]);
    let scaled = move |a: Value, [_, n, ..]: [u64; 4]| {
        a.times_power_of_two(exponent.integer().value(n) as i32)
    };
    let result = valu.derive(valu.converter(format, format), &x, scaled);
    valu.finish(format, result);
}

pub(super) fn frexp_mant(valu: &mut Valu) {
    let (format, buggy) = (valu.format(), valu.generation.has_first_generation_bugs());
    valu.elementwise(1, |valu, x| {
        if buggy {
            let text = "This chip takes an infinity for a NaN here.";
            valu.circuit.remark(Rule::Bug, text, x, move |[a, ..]| format.layout().is_infinite(a));
        }
        valu.derive(valu.converter(format, format), x, move |a, _| match a.kind {
            Kind::Finite => Value { exponent: -1, ..a },
            Kind::Infinite if buggy => Value::NAN,
            _ => a,
        })
    });
}

pub(super) fn frexp_exp(valu: &mut Valu) {
    let (format, kind) = (valu.format(), valu.result_type());
    let (flush, buggy) = (valu.flushes(format), valu.generation.has_first_generation_bugs());
    let exponent = plain(move |[a, ..], observer| {
        let a = observer.read(format.layout(), flush, a);
        let exponent = match a.kind {
            Kind::Finite => a.exponent + 1,
            Kind::Zero => 0,
            Kind::Infinite | Kind::Nan => -i32::from(buggy),
        };
        exponent as u64 & kind.mask()
    });
    let x = valu.sources(&[Type::Float(format)]);
    let result = valu.step(exponent, &x);
    valu.finish_unmodified(kind, result);
}

static TWO_OVER_PI: LazyLock<BigInt> =
    LazyLock::new(|| (BigInt::from(2) << (2 * TABLE_BITS + 64)) / constants::pi(TABLE_BITS + 64));

/// The 53 bits of 2/pi that segment b of an argument reduction needs, for an argument as large as a.
pub(super) fn trig_preop(valu: &mut Valu) {
    let (table, rounder) = (&*TWO_OVER_PI, Rounder::new(F64, Rounding::TowardZero));
    let segment = plain(move |[a, b, ..], _| {
        let field = (a >> 52 & 0x7ff) as i32;
        let skipped = 53 * (b % 32) as i32 + (field - 1077).max(0);
        let bits = ((table << (skipped + 53)) >> TABLE_BITS).iter_u64_digits().next().unwrap_or(0)
            % (1 << 53);
        let scale = -53 - skipped + if field >= 1968 { 128 } else { 0 };
        rounder
            .round(Value::scaled(false, bits.into(), scale), 0, &mut Flags::default())
            .unwrap_or(0)
    });
    let x = valu.sources(&[Type::Float(F64), Type::U32]);
    let result = valu.step(segment, &x);
    valu.finish(F64, result);
}
