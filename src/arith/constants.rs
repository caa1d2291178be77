//! Constants to any number of fraction bits. The last few may be wrong.

use num_bigint::BigInt;

/// By Machin's formula, pi / 4 = 4 atan(1/5) - atan(1/239).
pub(crate) fn pi(bits: u32) -> BigInt {
    odd_powers(5, -1, bits) * 16 - odd_powers(239, -1, bits) * 4
}

/// 2 atanh(1/3).
pub(crate) fn ln2(bits: u32) -> BigInt {
    odd_powers(3, 1, bits) * 2
}

/// atanh(1/x), or with a `sign` of -1, atan(1/x).
fn odd_powers(x: i32, sign: i32, bits: u32) -> BigInt {
    let first = (BigInt::from(1) << bits) / x;
    let powers = std::iter::successors(Some(first), |power| Some(power / (sign * x * x)));
    powers.take_while(|power| power.bits() > 0).zip(0..).map(|(power, i)| power / (2 * i + 1)).sum()
}
