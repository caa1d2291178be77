//! The unsigned integers that hold one bit pattern each.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Not, Shl, Shr, Sub};

use super::{Format, Layout};

/// A lane of a vector: `u32` or `u64`. Bit-level rules are generic over it, so that one text
/// serves the scalar definition and the vector loops.
pub(crate) trait Word:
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
    /// The host's float of the same width.
    type Host: Copy
        + PartialOrd
        + Add<Output = Self::Host>
        + Sub<Output = Self::Host>
        + Mul<Output = Self::Host>
        + Div<Output = Self::Host>;

    /// The layout of [`Self::Host`].
    const HOST: &Layout;
    const BITS: u32;
    const ZERO: Self;
    const ONE: Self;

    /// The low bits of `bits`.
    fn cut(bits: u64) -> Self;
    /// The wrapping sum.
    fn plus(self, other: Self) -> Self;
    /// The wrapping difference.
    fn minus(self, other: Self) -> Self;
    /// A left shift whose count differs from lane to lane.
    fn shl_by(self, count: Self) -> Self;
    /// A right shift whose count differs from lane to lane.
    fn shr_by(self, count: Self) -> Self;
    /// As [`Self::shr_by`], for a count that may pass the width.
    #[inline(always)]
    fn shr_or_zero(self, count: Self) -> Self {
        self.shr_by(count).when(count < Self::cut(Self::BITS.into()))
    }
    fn leading_zeros(self) -> Self;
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
    fn widen_single(self) -> Self;
    fn narrow_to_single(self) -> Self;
    fn unsigned_to_host(self) -> Self;

    /// `self` where `condition` holds, and zero elsewhere.
    #[inline(always)]
    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::ZERO }
    }
}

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
            const BITS: u32 = <$word>::BITS;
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
                self.wrapping_shl(count as u32)
            }
            #[inline(always)]
            fn shr_by(self, count: Self) -> Self {
                self.wrapping_shr(count as u32)
            }
            #[inline(always)]
            fn leading_zeros(self) -> Self {
                <$word>::leading_zeros(self).into()
            }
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
            fn widen_single(self) -> Self {
                Self::from_host(f32::from_bits(self as u32).into())
            }
            #[inline(always)]
            fn narrow_to_single(self) -> Self {
                (self.to_host() as f32).to_bits().into()
            }
            #[inline(always)]
            fn unsigned_to_host(self) -> Self {
                Self::from_host(self as $host)
            }
        }
    };
}

word!(u32, f32, Format::F32);
word!(u64, f64, Format::F64);
