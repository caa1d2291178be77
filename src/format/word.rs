//! The unsigned integers that hold one bit pattern each.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use super::{Format, Layout};

/// A lane of a vector: `u16`, `u32` or `u64`. Bit-level rules are generic over it, so that one text
/// serves the scalar definition and the vector loops.
pub(crate) trait Bits:
    bytemuck::Pod
    + Ord
    + From<bool>
    + Into<u64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const BITS: u32;
    const ZERO: Self;
    const ONE: Self;

    /// The low bits of `bits`.
    fn cut(bits: u64) -> Self;
    /// The wrapping sum.
    fn plus(self, other: Self) -> Self;
    /// The wrapping difference.
    fn minus(self, other: Self) -> Self;
    /// A left shift whose count differs from lane to lane, and may pass the width.
    fn shl_by(self, count: Self) -> Self;
    /// The same, to the right.
    fn shr_by(self, count: Self) -> Self;
    fn leading_zeros(self) -> Self;
    /// `self < other`, where neither has its top bit set. Most vectors compare only signed lanes.
    fn is_below(self, other: Self) -> bool;

    /// `self` where `condition` holds, and zero elsewhere.
    #[inline(always)]
    fn when(self, condition: bool) -> Self {
        std::hint::select_unpredictable(condition, self, Self::ZERO)
    }
}

/// A lane that is as wide as one of the host's floats.
pub(crate) trait Word: Bits {
    type Host: Copy
        + PartialOrd
        + Neg<Output = Self::Host>
        + Add<Output = Self::Host>
        + Sub<Output = Self::Host>
        + Mul<Output = Self::Host>
        + Div<Output = Self::Host>;

    /// The layout of [`Self::Host`].
    const HOST: &Layout;

    fn to_host(self) -> Self::Host;
    fn from_host(float: Self::Host) -> Self;
    fn host_sqrt(float: Self::Host) -> Self::Host;
    fn host_fma(a: Self::Host, b: Self::Host, c: Self::Host) -> Self::Host;

    // Each of these is one of the host's instructions, on bits.
    fn round_ties_even(self) -> Self;
    fn round_ties_away(self) -> Self;
    fn trunc(self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    /// From an f32 in the low bits.
    fn widen_f32(self) -> Self;
    fn narrow_to_f32(self) -> Self;
    fn unsigned_to_host(self) -> Self;
    fn unsigned_to_f32(self) -> Self;
}

/// The pattern in up to eight bytes, the lowest first.
pub(crate) fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte))
}

macro_rules! bits {
    ($($bits:ty),*) => {$(
        impl Bits for $bits {
            const BITS: u32 = <$bits>::BITS;
            const ZERO: Self = 0;
            const ONE: Self = 1;

            #[inline(always)]
            fn cut(bits: u64) -> Self {
                bits as Self
            }
            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline(always)]
            fn shl_by(self, count: Self) -> Self {
                if count < Self::BITS as Self { self << count } else { 0 }
            }
            #[inline(always)]
            fn shr_by(self, count: Self) -> Self {
                if count < Self::BITS as Self { self >> count } else { 0 }
            }
            #[inline(always)]
            fn leading_zeros(self) -> Self {
                <$bits>::leading_zeros(self) as Self
            }
            #[inline(always)]
            fn is_below(self, other: Self) -> bool {
                self.cast_signed() < other.cast_signed()
            }
        }
    )*};
}

bits!(u16, u32, u64);

macro_rules! on_host {
    ($($name:ident $method:ident),*) => {$(
        #[inline(always)]
        fn $name(self) -> Self {
            Self::from_host(self.to_host().$method())
        }
    )*};
}

macro_rules! word {
    ($word:ty, $host:ty, $format:expr) => {
        impl Word for $word {
            type Host = $host;
            const HOST: &Layout = $format.layout();

            #[inline(always)]
            fn to_host(self) -> $host {
                <$host>::from_bits(self)
            }
            #[inline(always)]
            fn from_host(float: $host) -> Self {
                float.to_bits()
            }
            #[inline(always)]
            fn host_sqrt(float: $host) -> $host {
                float.sqrt()
            }
            #[inline(always)]
            fn host_fma(a: $host, b: $host, c: $host) -> $host {
                a.mul_add(b, c)
            }
            on_host!(round_ties_even round_ties_even, round_ties_away round, trunc trunc, floor floor, ceil ceil);
            #[inline(always)]
            fn widen_f32(self) -> Self {
                Self::from_host(f32::from_bits(self as u32).into())
            }
            #[inline(always)]
            fn narrow_to_f32(self) -> Self {
                (self.to_host() as f32).to_bits().into()
            }
            #[inline(always)]
            fn unsigned_to_host(self) -> Self {
                Self::from_host(self as $host)
            }
            #[inline(always)]
            fn unsigned_to_f32(self) -> Self {
                (self as f32).to_bits().into()
            }
        }
    };
}

word!(u32, f32, Format::F32);
word!(u64, f64, Format::F64);
