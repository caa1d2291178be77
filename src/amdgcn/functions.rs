//! AMD's own functions on integers, each under the stem of its mnemonics. The others are the machine's.

use crate::{
    Type,
    machine::{self, Function, functions},
};

#[rustfmt::skip]
#[allow(clippy::unnecessary_cast, reason = "a row serves several types")]
const OWN: &[&[Function]] = functions! { T;
    "andn2" for [bool u32 u64] (a: T, b: T) -> T = a & !b;
    "orn2" for [bool u32 u64] (a: T, b: T) -> T = a | !b;
    "andn1" for [u32 u64] (a: T, b: T) -> T = !a & b;
    "orn1" for [u32 u64] (a: T, b: T) -> T = !a | b;
    "nand" for [u32 u64] (a: T, b: T) -> T = !(a & b);
    "nor" for [u32 u64] (a: T, b: T) -> T = !(a | b);
    "xnor" for [u32 u64] (a: T, b: T) -> T = !(a ^ b);
    "or3" for [u32] (a: T, b: T, c: T) -> T = a | b | c;
    "xor3" for [u32] (a: T, b: T, c: T) -> T = a ^ b ^ c;
    "and_or" for [u32] (a: T, b: T, c: T) -> T = a & b | c;
    "bfi" for [u32] (mask: T, a: T, b: T) -> T = mask & a | !mask & b;
    "xad" for [u32] (a: T, b: T, c: T) -> T = (a ^ b).wrapping_add(c);
    "add3" for [u32] (a: T, b: T, c: T) -> T = a.wrapping_add(b).wrapping_add(c);

    // Only as many bits of a count are read as a shift can need.
    "lshl" for [u16] (a: T, count: T) -> T = a.wrapping_shl(count.into());
    "lshl" for [u32 u64] (a: T, count: u32) -> T = a.wrapping_shl(count);
    "lshr" for [u16] (a: T, count: T) -> T = a.wrapping_shr(count.into());
    "lshr" for [u32 u64] (a: T, count: u32) -> T = a.wrapping_shr(count);
    "ashr" for [i16] (a: T, count: u16) -> T = a.wrapping_shr(count.into());
    "ashr" for [i32 i64] (a: T, count: u32) -> T = a.wrapping_shr(count);
    "lshl_or" for [u32] (a: T, count: T, c: T) -> T = a.wrapping_shl(count) | c;
    "lshl_add" for [u32] (a: T, count: T, c: T) -> T = a.wrapping_shl(count).wrapping_add(c);
    "lshl_add" for [u64] (a: T, count: u32, c: T) -> T = (a << (count % 8)).wrapping_add(c);
    "add_lshl" for [u32] (a: T, b: T, count: T) -> T = a.wrapping_add(b).wrapping_shl(count);
    "alignbit" for [u32] (high: T, low: T, count: T) -> T = ((u64::from(high) << 32 | u64::from(low)) >> (count % 32)) as T;
    "alignbyte" for [u32] (high: T, low: T, count: T) -> T = ((u64::from(high) << 32 | u64::from(low)) >> (count % 4 * 8)) as T;
    "bfe" for [u32 i32] (a: T, start: u32, length: u32) -> T = {
        let unused = 32 - length % 32;
        a.wrapping_shr(start).unbounded_shl(unused).unbounded_shr(unused)
    };
    // The scalar form has the length in the upper half of its second operand.
    "s_bfe" for [u32 i32 u64 i64] (a: T, field: u32) -> T = {
        let unused = T::BITS.saturating_sub(field >> 16 & 0x7f);
        a.wrapping_shr(field).unbounded_shl(unused).unbounded_shr(unused)
    };
    "bfm" for [u32 u64] (length: u32, start: u32) -> T = (!T::MAX.wrapping_shl(length)).wrapping_shl(start);
    "bitcmp0" for [u32 u64] (a: T, bit: u32) -> bool = a.wrapping_shr(bit) & 1 == 0;
    "bitcmp1" for [u32 u64] (a: T, bit: u32) -> bool = a.wrapping_shr(bit) & 1 != 0;
    "bitset0" for [u32 u64] (bit: u32, a: T) -> T = a & !(1 as T).wrapping_shl(bit);
    "bitset1" for [u32 u64] (bit: u32, a: T) -> T = a | (1 as T).wrapping_shl(bit);
    "perm" for [u32] (high: T, low: T, selectors: T) -> T = permuted(u64::from(high) << 32 | u64::from(low), selectors);
    "pack_ll" for [u16] (a: u32, b: u32) -> u32 = a & 0xffff | b << 16;
    "pack_lh" for [u16] (a: u32, b: u32) -> u32 = a & 0xffff | b & 0xffff_0000;
    "pack_hl" for [u16] (a: u32, b: u32) -> u32 = a >> 16 | b << 16;
    "pack_hh" for [u16] (a: u32, b: u32) -> u32 = a >> 16 | b & 0xffff_0000;
    "widen" for [bool u8 i8 u16 i16] (a: T) -> u32 = a as u32;
    "cvt_pk" for [u32] (a: T, b: T) -> T = a.min(0xffff) | b.min(0xffff) << 16;
    "cvt_pk" for [i32] (a: T, b: T) -> T = a.clamp(-0x8000, 0x7fff) & 0xffff | b.clamp(-0x8000, 0x7fff) << 16;

    // A bit that is not found is at -1.
    "bcnt" for [u32] (a: T, b: T) -> T = a.count_ones().wrapping_add(b);
    "bcnt0" for [u32 u64] (a: T) -> u32 = a.count_zeros();
    "ctz" for [u32 u64] (a: T) -> u32 = if a == 0 { !0 } else { a.trailing_zeros() };
    "clz" for [u32 u64] (a: T) -> u32 = if a == 0 { !0 } else { a.leading_zeros() };
    "clz" for [i32 i64] (a: T) -> u32 = match a ^ a >> (T::BITS - 1) { 0 => !0, bits => bits.leading_zeros() };

    "subb" for [u32] (a: T, b: T, borrow: bool) -> T = a.wrapping_sub(b).wrapping_sub(borrow.into());
    "borrow" for [u32] (a: T, b: T, borrow: bool) -> bool = (a < b) | (borrow & (a == b));
    "add.overflows" for [i32] (a: T, b: T) -> bool = a.checked_add(b).is_none();
    "sub.overflows" for [i32] (a: T, b: T) -> bool = a.checked_sub(b).is_none();
    "lshl_add.carry" for [u32] (a: T, count: T, c: T) -> bool = ((u64::from(a) << (count % 32)) + u64::from(c)) >> 32 != 0;
    "add.sat" for [u16 i16 u32] (a: T, b: T) -> T = a.saturating_add(b);
    "sub.sat" for [u16 i16 u32] (a: T, b: T) -> T = a.saturating_sub(b);
    "absdiff" for [i32] (a: T, b: T) -> T = a.wrapping_sub(b).wrapping_abs();
    "min3" for [u16 i16 u32 i32] (a: T, b: T, c: T) -> T = a.min(b).min(c);
    "max3" for [u16 i16 u32 i32] (a: T, b: T, c: T) -> T = a.max(b).max(c);
    "med3" for [u16 i16 u32 i32] (a: T, b: T, c: T) -> T = a.min(b).max(a.max(b).min(c));
    "minmax" for [u32 i32] (a: T, b: T, c: T) -> T = a.min(b).max(c);
    "maxmin" for [u32 i32] (a: T, b: T, c: T) -> T = a.max(b).min(c);
    "mul_hi24" for [u32 i32] (a: T, b: T) -> T = (((a << 8 >> 8) as i64 * (b << 8 >> 8) as i64) >> 32) as T;
    "mad24" for [u32 i32] (a: T, b: T, c: T) -> T = (a << 8 >> 8).wrapping_mul(b << 8 >> 8).wrapping_add(c);
    "mad" for [u16 i16] (a: T, b: T, c: T) -> T = a.wrapping_mul(b).wrapping_add(c);
    "mad.wide" for [u16 i16] (a: T, b: T, c: u32) -> u32 = (a as u32).wrapping_mul(b as u32).wrapping_add(c);
    "mad.wide" for [u32 i32] (a: T, b: T, c: u64) -> u64 = (a as u64).wrapping_mul(b as u64).wrapping_add(c);
    "mad.carry" for [u32] (a: T, b: T, c: u64) -> bool = (u64::from(a) * u64::from(b)).checked_add(c).is_none();
    "mad.carry" for [i32] (a: T, b: T, c: i64) -> bool = i128::from(a) * i128::from(b) + i128::from(c) < 0;
    "dot4" for [u8 i8] (a: u32, b: u32, c: u32) -> u32 = (0..4).fold(c, |sum, place| {
        sum.wrapping_add(((a >> (8 * place)) as T as u32).wrapping_mul((b >> (8 * place)) as T as u32))
    });
    "atom.rsub" for [u32 u64] (old: T, b: T) -> T = b.wrapping_sub(old);

    "offset" for [u64] (base: T, offset: u32) -> T = base.wrapping_add(offset.into());
    // The top bit of a buffer's base interleaves the lanes, as scratch does. A wave's offset then counts them all.
    "buffer.address" for [u64] (base: T, offset: u32, of_wave: u32, lanes_log: u32) -> T = {
        (base & 0xffff_ffff_ffff) + u64::from(offset) + u64::from(if base >> 63 == 0 { of_wave } else { of_wave >> (lanes_log % 32) })
    };
    "buffer.holds" for [u32] (records: T, offset: T, of_wave: T, bytes: T) -> bool = {
        u64::from(offset) + u64::from(of_wave) + u64::from(bytes) <= records.into()
    };
    // Of two normal f64, whether the quotient lies within 2^-48 ulp of a tie.
    "is_near_tie" for [u64] (numerator: T, denominator: T) -> bool = {
        let [above, below] = [numerator, denominator].map(|x| u128::from(x & ((1 << 52) - 1) | 1 << 52));
        let rest = (above << (52 + u32::from(above < below))) % below;
        (2 * rest).abs_diff(below) << 47 <= below
    };
};

/// Each byte of `selectors` chooses one of eight bytes, the sign of an odd one, or all zeros or ones.
#[inline(always)]
fn permuted(bytes: u64, selectors: u32) -> u32 {
    let mut result = 0;
    for place in 0..4 {
        let selector = selectors >> (8 * place) & 0xff;
        let (chosen, sign) = (
            (bytes >> (selector % 8 * 8)) as u32 & 0xff,
            (bytes >> (selector % 4 * 16 + 15)) as u32 & 1,
        );
        let other = if selector < 12 { sign } else { u32::from(selector > 12) } * 0xff;
        result |= if selector < 8 { chosen } else { other } << (8 * place);
    }
    result
}

pub(super) fn function(name: &str, kind: Type) -> Option<Function> {
    let own = OWN.iter().copied().flatten().find(|it| it.name == name && it.kind == kind);
    own.copied().or_else(|| machine::function(name, kind).ok())
}

/// The stems that are the machine's functions, or other names of ours.
#[rustfmt::skip]
const RENAMED: [(&str, &str); 24] = [
    ("mov", "mov"), ("not", "not"), ("and", "and"), ("or", "or"), ("xor", "xor"), ("brev", "brev"), ("bfrev", "brev"),
    ("add", "add"), ("sub", "sub"), ("abs", "abs"), ("min", "min"), ("max", "max"), ("sad", "sad"),
    ("mul", "mul.lo"), ("mul_lo", "mul.lo"), ("mul_hi", "mul.hi"), ("mul24", "mul24.lo"), ("bcnt1", "popc"),
    ("ff1", "ctz"), ("ffbl", "ctz"), ("flbit", "clz"), ("ffbh", "clz"), ("cls", "clz"), ("sext", "widen"),
];

/// The mnemonic of an instruction on integers, in the same words whatever the generation.
pub(super) struct Integer {
    /// Without `rev`.
    pub stem: String,
    /// Whether its first two operands change places.
    pub is_reversed: bool,
    /// The last type that it names, which is its operands'.
    pub kind: Type,
    is_widening: bool,
}

impl Integer {
    pub fn named(mnemonic: &str) -> Option<Self> {
        let as_type = |word: &str| {
            Type::named(&word.replace('b', "u").replace("24", "32"))
                .filter(|it| it.format().is_none())
        };
        let plain = mnemonic.replace("_not0", "n1").replace("_not1", "n2");
        let words = plain.split('_').skip(1).filter(|word| {
            !["nc", "co", "ci", "legacy", "pk"].contains(word)
                || *word == "pk" && plain.contains("cvt")
        });
        let (types, stem): (Vec<_>, Vec<_>) = words.partition(|word| as_type(word).is_some());
        let stem = stem.join("_") + if types.last()?.ends_with("24") { "24" } else { "" };
        let unreversed = stem
            .strip_suffix("rev")
            .filter(|rest| ["sub", "subb", "lshl", "lshr", "ashr"].contains(rest));
        let (result, kind) = (as_type(types[0])?, as_type(types.last()?)?);
        Some(Self {
            is_reversed: unreversed.is_some(),
            stem: unreversed.unwrap_or(&stem).into(),
            kind,
            is_widening: result.size() > kind.size(),
        })
    }

    pub fn function(&self) -> Option<Function> {
        let name = match &*self.stem {
            "mad" if self.is_widening => "mad.wide",
            "cvt" if self.is_widening => "widen",
            stem => RENAMED.iter().find(|(own, _)| *own == stem).map_or(stem, |(_, name)| name),
        };
        let is_known = OWN.iter().any(|row| row[0].name == name)
            || RENAMED.iter().any(|(_, known)| *known == name);
        function(name, self.kind)
            .filter(|_| is_known && (self.stem != "sad" || self.kind.size() == 4))
    }
}
