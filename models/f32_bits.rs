//! Taking an f32 apart and putting one together, without branches, as approximate units do.

pub const SIGN: u32 = 1 << 31;
pub const FRACTION: u32 = (1 << 23) - 1;
pub const ONE: u32 = 0x3f80_0000;
pub const INFINITY: u32 = 0x7f80_0000;

#[inline(always)]
pub fn select(condition: bool, then: u32, otherwise: u32) -> u32 {
    if condition { then } else { otherwise }
}

#[inline(always)]
pub fn exponent(x: u32) -> i32 {
    (x >> 23 & 0xff) as i32 - 127
}

/// The low 32 bits of |x|, cut to so many fraction bits.
#[inline(always)]
pub fn fixed_point(x: u32, fraction_bits: i32) -> u32 {
    let (significand, left) = (x & FRACTION | 1 << 23, exponent(x) + fraction_bits - 23);
    significand.unbounded_shl(left as u32) | significand.unbounded_shr(left.wrapping_neg() as u32)
}

/// A 24-bit significand at this exponent; zero if that is subnormal.
#[inline(always)]
pub fn compose(exponent: i32, significand: u32) -> u32 {
    let bits = (exponent.wrapping_add(126) << 23).wrapping_add(significand as i32);
    select(bits < 1 << 23, 0, bits as u32)
}

/// The leading 24 bits of `(high + low / 2^32) * 2^scale`.
#[inline(always)]
pub fn truncate(high: u32, low: u32, scale: i32) -> u32 {
    let (high, low, scale) = if high == 0 { (low, 0, scale - 32) } else { (high, low, scale) };
    let zeros = leading_zeros(high | 1);
    let significand = (high << zeros | low >> 1 >> (31 - zeros)) >> 8;
    select(high == 0, 0, (((scale + 157 - zeros as i32) as u32) << 23) + significand)
}

/// Of a word that is not zero. Few vector units count zeros, but all convert to f32, which is exact for 24 bits.
#[inline(always)]
pub fn leading_zeros(x: u32) -> u32 {
    let is_wide = x >> 24 != 0;
    let leading = select(is_wide, x >> 8, x) as i32 as f32;
    select(is_wide, 150, 158) - (leading.to_bits() >> 23)
}
