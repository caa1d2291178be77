//! The functions on integers, bits and predicates that all readers share, under PTX's names. A name
//! that PTX lacks is a piece of one of its instructions.

use super::{Function, functions};
use crate::{Error, ErrorKind, Result, Type, error::Quoted};

/// These do not depend on the sign, so the unsigned one serves any type of its size.
#[rustfmt::skip]
#[allow(clippy::unnecessary_cast, reason = "a row serves several types")]
const ON_BITS: &[&[Function]] = functions! { T;
    "mov" for [bool u8 u16 u32 u64] (a: T) -> T = a;
    "cvta" for [u64] (a: T, base: T) -> T = a.wrapping_add(base);
    "truncate" for [u8 u16 u32 u64] (a: u64) -> T = a as T;
    "selp" for [bool u8 u16 u32 u64] (a: T, b: T, c: bool) -> T = if c { a } else { b };
    "add" for [u16 u32 u64] (a: T, b: T) -> T = a.wrapping_add(b);
    "sub" for [u16 u32 u64] (a: T, b: T) -> T = a.wrapping_sub(b);
    "neg" for [u16 u32 u64] (a: T) -> T = a.wrapping_neg();
    "mul.lo" for [u16 u32 u64] (a: T, b: T) -> T = a.wrapping_mul(b);
    "addc" for [u32 u64] (a: T, b: T, carry: bool) -> T = a.wrapping_add(b).wrapping_add(carry.into());
    "carry" for [u32 u64] (a: T, b: T, carry: bool) -> bool = (a > !b) | (carry & (a == !b));
    "and" for [bool u16 u32 u64] (a: T, b: T) -> T = a & b;
    "or" for [bool u16 u32 u64] (a: T, b: T) -> T = a | b;
    "xor" for [bool u16 u32 u64] (a: T, b: T) -> T = a ^ b;
    "not" for [bool u16 u32 u64] (a: T) -> T = !a;
    "cnot" for [u16 u32 u64] (a: T) -> T = (a == 0).into();
    "lop3" for [u32] (a: T, b: T, c: T, table: T) -> T = look_up([a, b, c], table);
    "shl" for [u16 u32 u64] (a: T, count: u32) -> T = a.unbounded_shl(count);
    "shf.l.wrap" for [u32] (a: T, b: T, count: T) -> T = (joined(a, b) << (count % 32) >> 32) as T;
    "shf.l.clamp" for [u32] (a: T, b: T, count: T) -> T = (joined(a, b) << count.min(32) >> 32) as T;
    "shf.r.wrap" for [u32] (a: T, b: T, count: T) -> T = (joined(a, b) >> (count % 32)) as T;
    "shf.r.clamp" for [u32] (a: T, b: T, count: T) -> T = (joined(a, b) >> count.min(32)) as T;
    "popc" for [u32 u64] (a: T) -> u32 = a.count_ones();
    "clz" for [u32 u64] (a: T) -> u32 = a.leading_zeros();
    "brev" for [u32 u64] (a: T) -> T = a.reverse_bits();
    "bfi" for [u32 u64] (a: T, b: T, start: u32, length: u32) -> T = {
        let field = (!T::MAX.unbounded_shl(length % 256)).unbounded_shl(start % 256);
        b & !field | a.unbounded_shl(start % 256) & field
    };
    "bmsk.wrap" for [u32] (start: T, length: T) -> T = !(T::MAX << (length % 32)) << (start % 32);
    "bmsk.clamp" for [u32] (start: T, length: T) -> T = (!T::MAX.unbounded_shl(length)).unbounded_shl(start);
    "fns" for [u32] (mask: T, base: T, offset: i32) -> T = nth_set(mask, base, offset);
    "prmt" for [u32] (a: T, b: T, selectors: T) -> T = permuted(joined(a, b), selectors);
    // Each mode has four sets of selectors, 16 bits each.
    "selectors" for [u64] (sets: T, c: u32) -> u32 = (sets >> (c % 4 * 16)) as u32;
    "pack" for [u16] (low: u8, high: u8) -> T = T::from(high) << 8 | T::from(low);
    "pack" for [u32] (low: u16, high: u16) -> T = T::from(high) << 16 | T::from(low);
    "pack" for [u64] (low: u32, high: u32) -> T = joined(low, high);
    "half" for [u16] (a: T, is_high: bool) -> u8 = (if is_high { a >> 8 } else { a }) as u8;
    "half" for [u32] (a: T, is_high: bool) -> u16 = (if is_high { a >> 16 } else { a }) as u16;
    "half" for [u64] (a: T, is_high: bool) -> u32 = (if is_high { a >> 32 } else { a }) as u32;
    "setp.eq" for [u16 u32 u64] (a: T, b: T) -> bool = a == b;
    "setp.ne" for [u16 u32 u64] (a: T, b: T) -> bool = a != b;
    "atom.exch" for [u32 u64] (_old: T, b: T) -> T = b;
    "atom.cas" for [u16 u32 u64] (old: T, b: T, c: T) -> T = if old == b { c } else { old };
};

#[rustfmt::skip]
#[allow(clippy::unnecessary_cast, reason = "a row serves several types")]
const ON_NUMBERS: &[&[Function]] = functions! { T;
    "extend" for [u8 i8 u16 i16 u32 i32 u64 i64] (a: T) -> u64 = a as u64;
    "add.sat" for [i32] (a: T, b: T) -> T = a.saturating_add(b);
    "sub.sat" for [i32] (a: T, b: T) -> T = a.saturating_sub(b);
    "mul.wide" for [u16 i16] (a: T, b: T) -> u32 = (a as u32).wrapping_mul(b as u32);
    "mul.wide" for [u32 i32] (a: T, b: T) -> u64 = (a as u64).wrapping_mul(b as u64);
    "mul.hi" for [u16 i16 u32 i32] (a: T, b: T) -> T = ((a as u64).wrapping_mul(b as u64) >> T::BITS) as T;
    "mul.hi" for [u64 i64] (a: T, b: T) -> T = ((a as u128).wrapping_mul(b as u128) >> T::BITS) as T;
    "mul24.lo" for [u32 i32] (a: T, b: T) -> T = (a << 8 >> 8).wrapping_mul(b << 8 >> 8);
    "mul24.hi" for [u32 i32] (a: T, b: T) -> T = (((a << 8 >> 8) as i64 * (b << 8 >> 8) as i64) >> 16) as T;
    "sad" for [u16 i16 u32 i32 u64 i64] (a: T, b: T, c: T) -> T = c.wrapping_add(a.abs_diff(b) as T);
    "div" for [u16 i16 u32 i32 u64 i64] (a: T, b: T) -> T = if b == 0 { !0 } else { a.wrapping_div(b) };
    "rem" for [u16 i16 u32 i32 u64 i64] (a: T, b: T) -> T = if b == 0 { !0 } else { a.wrapping_rem(b) };
    "abs" for [i16 i32 i64] (a: T) -> T = a.wrapping_abs();
    "min" for [u16 i16 u32 i32 u64 i64] (a: T, b: T) -> T = a.min(b);
    "max" for [u16 i16 u32 i32 u64 i64] (a: T, b: T) -> T = a.max(b);
    "min.relu" for [i16 i32] (a: T, b: T) -> T = a.min(b).max(0);
    "max.relu" for [i16 i32] (a: T, b: T) -> T = a.max(b).max(0);
    "shr" for [u16 i16 u32 i32 u64 i64] (a: T, count: u32) -> T = a.unbounded_shr(count);
    // What is shifted out at the top leaves zeros, or copies of the sign.
    "bfind" for [u32 i32 u64 i64] (a: T) -> u32 = (T::BITS - 1).wrapping_sub((a ^ a.unbounded_shr(T::BITS)).leading_zeros());
    "bfind.shiftamt" for [u32 i32 u64 i64] (a: T) -> u32 = match a ^ a.unbounded_shr(T::BITS) { 0 => !0, bits => bits.leading_zeros() };
    "bfe" for [u32 i32 u64 i64] (a: T, start: u32, length: u32) -> T = {
        let unused = T::BITS.saturating_sub(length % 256);
        a.unbounded_shr(start % 256).unbounded_shl(unused).unbounded_shr(unused)
    };
    "szext.wrap" for [u32 i32] (a: T, bits: u32) -> T = a.unbounded_shl(32 - bits % 32).unbounded_shr(32 - bits % 32);
    "szext.clamp" for [u32 i32] (a: T, bits: u32) -> T = a.unbounded_shl(32 - bits.min(32)).unbounded_shr(32 - bits.min(32));
    "setp.lt" for [u16 i16 u32 i32 u64 i64] (a: T, b: T) -> bool = a < b;
    "setp.le" for [u16 i16 u32 i32 u64 i64] (a: T, b: T) -> bool = a <= b;
    "atom.inc" for [u32] (old: T, limit: T) -> T = if old >= limit { 0 } else { old + 1 };
    "atom.dec" for [u32] (old: T, limit: T) -> T = if (old == 0) | (old > limit) { limit } else { old - 1 };
};

#[inline(always)]
fn joined(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Each bit of the result is the bit of `table` that the three operands' bits number.
#[inline(always)]
fn look_up([a, b, c]: [u32; 3], table: u32) -> u32 {
    let mut result = 0;
    for row in 0..8 {
        let holds = |x: u32, bit: u32| if row & bit != 0 { x } else { !x };
        result |= holds(a, 4) & holds(b, 2) & holds(c, 1) & (table >> row & 1).wrapping_neg();
    }
    result
}

/// Each four bits choose one of eight bytes, or with their top bit, its sign in every bit.
#[inline(always)]
fn permuted(bytes: u64, selectors: u32) -> u32 {
    let mut result = 0;
    for place in 0..4 {
        let selector = selectors >> (4 * place);
        let byte = (bytes >> (8 * (selector & 7))) as u32 & 0xff;
        result |= if selector & 8 == 0 { byte } else { (byte >> 7) * 0xff } << (8 * place);
    }
    result
}

/// The place of the so-manyth set bit from `base`, upward or downward. If there is none, all ones.
fn nth_set(mask: u32, base: u32, offset: i32) -> u32 {
    let (base, skipped) = (base % 32, offset.unsigned_abs().saturating_sub(1) as usize);
    let places = if offset < 0 { 0 } else { base }..=if offset > 0 { 31 } else { base };
    let mut set = places.filter(|place| mask >> place & 1 != 0);
    (if offset < 0 { set.nth_back(skipped) } else { set.nth(skipped) }).unwrap_or(u32::MAX)
}

pub(crate) const fn unsigned(bytes: usize) -> Type {
    Type::Integer { signed: false, bits: 8 * bytes as u32 }
}

pub(crate) fn function(name: &str, kind: Type) -> Result<Function> {
    let find = |table: &[&[Function]], kind| {
        table.iter().copied().flatten().find(|it| it.name == name && it.kind == kind).copied()
    };
    let bits = if kind == Type::Predicate { kind } else { unsigned(kind.size()) };
    let number = if kind.format().is_some() { bits } else { kind };
    let found = find(ON_BITS, bits).or_else(|| find(ON_NUMBERS, number));
    let found = found.ok_or_else(|| {
        Error::new(ErrorKind::BadProgram, format!("{} is not supported for {kind}", Quoted(name)))
    })?;
    Ok(Function { kind: number, ..found })
}
