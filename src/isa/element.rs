//! The Rust types that stand for operands and results.

use bytemuck::Pod;
use float8::{F8E4M3, F8E5M2};
use half::{bf16, f16};

use super::Type;
use crate::Format;

pub(crate) use sealed::{Column, ColumnMut, Holder};

/// One for each operand or result of a call. Only a matrix instruction has enough to need the heap.
pub(crate) type Columns<T> = smallvec::SmallVec<[T; 4]>;

/// A Rust type that holds an operand or a result.
///
/// `f64`, `f32` (also for tf32), [`half`]'s and [`float8`]'s types, the signed integers and `bool`
/// each hold their own type and no other, so nothing is ever converted unseen. An unsigned
/// integer holds the raw bits of any type that fits it. In a slice, a predicate is such an integer.
pub trait Element: sealed::Element {}

/// One [`Element`], or a tuple of up to four.
pub trait Operands: sealed::Operands {}

/// A reference to a slice, array or `Vec` of [`Element`]s, or a tuple of up to four.
pub trait OperandSlices<'a>: sealed::OperandSlices<'a> {}

pub(super) mod sealed {
    use super::*;

    /// An element type, as a value.
    #[derive(Clone, Copy)]
    pub struct Holder {
        pub name: &'static str,
        /// This holder's own bit, in sets of them.
        pub bit: u16,
        pub bytes: usize,
        /// Whether it holds the bits of any type that fits, so that a value may be too wide.
        pub is_raw: bool,
        pub holds: fn(Type) -> bool,
    }

    /// A slice of some element type.
    #[derive(Clone, Copy)]
    pub struct Column<'a> {
        pub holder: &'static Holder,
        pub bytes: &'a [u8],
    }

    pub struct ColumnMut<'a> {
        pub holder: &'static Holder,
        pub bytes: &'a mut [u8],
    }

    pub trait Element: Copy {
        const HOLDER: &'static Holder;
        fn to_raw(self) -> u64;
        fn from_raw(bits: u64) -> Self;
    }

    pub trait Operands {
        const HOLDERS: &'static [&'static Holder];
        /// Padded with zeros.
        fn to_raw(self) -> [u64; 4];
    }

    pub trait OperandSlices<'a>: Sized {
        fn add_to(self, columns: &mut Columns<Column<'a>>);

        #[inline(always)]
        fn columns(self) -> Columns<Column<'a>> {
            let mut columns = Columns::new();
            self.add_to(&mut columns);
            columns
        }
    }
}

impl Holder {
    /// The smallest unsigned integer that holds `kind`.
    pub(crate) fn smallest(kind: Type) -> &'static Self {
        Self::of_bytes(kind.size())
    }

    /// The unsigned integer of this size.
    pub(crate) fn of_bytes(bytes: usize) -> &'static Self {
        use sealed::Element;
        [u8::HOLDER, u16::HOLDER, u32::HOLDER, u64::HOLDER][bytes.ilog2() as usize]
    }
}

impl<'a> Column<'a> {
    pub(crate) fn of<T: Element + Pod>(slice: &'a [T]) -> Self {
        Self { holder: T::HOLDER, bytes: bytemuck::cast_slice(slice) }
    }
}

impl<'a> ColumnMut<'a> {
    pub(crate) fn of<T: Element + Pod>(slice: &'a mut [T]) -> Self {
        Self { holder: T::HOLDER, bytes: bytemuck::cast_slice_mut(slice) }
    }
}

macro_rules! elements {
    ($($bit:literal: $element:ident as $raw:ty, |$kind:ident| $holds:expr;)*) => {
        $(
            impl Element for $element {}
            impl sealed::Element for $element {
                const HOLDER: &'static Holder = &Holder {
                    name: stringify!($element),
                    bit: 1 << $bit,
                    bytes: size_of::<$raw>(),
                    is_raw: stringify!($element).as_bytes()[0] == b'u',
                    holds: |$kind| $holds,
                };
                #[inline(always)]
                fn to_raw(self) -> u64 {
                    bytemuck::cast::<Self, $raw>(self).into()
                }
                #[inline(always)]
                fn from_raw(bits: u64) -> Self {
                    bytemuck::checked::cast(bits as $raw)
                }
            }
        )*

        const HOLDERS: &[&Holder] = &[$(<$element as sealed::Element>::HOLDER),*];
    };
}

/// The set of the holders that can stand for `kind`.
pub(super) fn holders_of(kind: Type) -> u16 {
    HOLDERS.iter().filter(|holder| (holder.holds)(kind)).map(|holder| holder.bit).sum()
}

/// Those of them whose every value fits it.
pub(super) fn exact_holders_of(kind: Type) -> u16 {
    let exact = HOLDERS.iter().filter(|holder| 8 * holder.bytes == kind.bits() as usize);
    holders_of(kind) & exact.map(|holder| holder.bit).sum::<u16>()
}

elements! {
    0: f64 as u64, |kind| kind == Type::Float(Format::F64);
    1: f32 as u32, |kind| matches!(kind, Type::Float(Format::F32 | Format::Tf32));
    2: f16 as u16, |kind| kind == Type::Float(Format::F16);
    3: bf16 as u16, |kind| kind == Type::Float(Format::Bf16);
    4: F8E4M3 as u8, |kind| kind == Type::Float(Format::E4M3);
    5: F8E5M2 as u8, |kind| kind == Type::Float(Format::E5M2);
    6: i8 as u8, |kind| kind == Type::Integer { signed: true, bits: 8 };
    7: i16 as u16, |kind| kind == Type::Integer { signed: true, bits: 16 };
    8: i32 as u32, |kind| kind == Type::Integer { signed: true, bits: 32 };
    9: i64 as u64, |kind| kind == Type::Integer { signed: true, bits: 64 };
    10: u8 as u8, |kind| kind.bits() <= 8;
    11: u16 as u16, |kind| kind.bits() <= 16;
    12: u32 as u32, |kind| kind.bits() <= 32;
    13: u64 as u64, |kind| kind.bits() <= 64;
    14: bool as u8, |kind| kind == Type::Predicate;
}

impl<A: Element> Operands for A {}
impl<A: Element> sealed::Operands for A {
    const HOLDERS: &'static [&'static Holder] = &[A::HOLDER];

    #[inline(always)]
    fn to_raw(self) -> [u64; 4] {
        [sealed::Element::to_raw(self), 0, 0, 0]
    }
}

macro_rules! slices {
    ($($slice:ty $(, $length:ident)?;)*) => {$(
        impl<'a, T: Element + Pod $(, const $length: usize)?> OperandSlices<'a> for &'a $slice {}
        impl<'a, T: Element + Pod $(, const $length: usize)?> sealed::OperandSlices<'a> for &'a $slice {
            #[inline(always)]
            fn add_to(self, columns: &mut Columns<Column<'a>>) {
                columns.push(Column::of(self));
            }
        }
    )*};
}

slices! { [T]; Vec<T>; [T; N], N; }

macro_rules! tuples {
    ($($($name:ident $index:tt),+;)*) => {$(
        impl<$($name: Element),+> Operands for ($($name,)+) {}
        impl<$($name: Element),+> sealed::Operands for ($($name,)+) {
            const HOLDERS: &'static [&'static Holder] = &[$($name::HOLDER),+];

            #[inline(always)]
            fn to_raw(self) -> [u64; 4] {
                let mut raw = [0; 4];
                $(raw[$index] = sealed::Element::to_raw(self.$index);)+
                raw
            }
        }

        impl<'a, $($name: OperandSlices<'a>),+> OperandSlices<'a> for ($($name,)+) {}
        impl<'a, $($name: OperandSlices<'a>),+> sealed::OperandSlices<'a> for ($($name,)+) {
            #[inline(always)]
            fn add_to(self, columns: &mut Columns<Column<'a>>) {
                $(self.$index.add_to(columns);)+
            }
        }
    )*};
}

tuples! { A 0, B 1; A 0, B 1, C 2; A 0, B 1, C 2, D 3; }
