//! Moves bits between the caller's slices, of any width, and lanes.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::{
    Simd,
    format::Bits,
    isa::{Column, ColumnMut},
};

/// Evaluates `$body` with `$raw` as the unsigned integer of `$bytes` bytes.
macro_rules! with_raw {
    ($bytes:expr, $raw:ident => $body:expr) => {
        with_raw!($bytes, $raw => $body; 1 u8, 2 u16, 4 u32, _ u64)
    };
    ($bytes:expr, $raw:ident => $body:expr; $($size:tt $type:ty),*) => {
        match $bytes {
            $($size => {
                type $raw = $type;
                $body
            })*
        }
    };
}

pub(crate) use with_raw;

impl<'a> Column<'a> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.bytes.len() >> self.holder.bytes.trailing_zeros()
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> u64 {
        with_raw!(self.holder.bytes, Raw => widened(cast_slice::<_, Raw>(self.bytes)[index]))
    }

    #[inline]
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let size = self.holder.bytes;
        Self { bytes: &self.bytes[range.start * size..range.end * size], ..*self }
    }

    /// Where an element lies, and its size.
    pub(super) fn address_of(&self, index: usize) -> (usize, usize) {
        (self.bytes.as_ptr().addr() + index * self.holder.bytes, self.holder.bytes)
    }

    /// The elements themselves, if they are as wide as a lane.
    pub(super) fn as_lanes<W: Bits>(&self) -> Option<&'a [W]> {
        (self.holder.bytes == size_of::<W>()).then(|| cast_slice(self.bytes))
    }

    pub(crate) fn largest(&self, simd: Simd) -> u64 {
        simd.run(
            #[inline(always)]
            || with_raw!(self.holder.bytes, Raw => widened(cast_slice(self.bytes).iter().copied().fold(0, Raw::max))),
        )
    }

    pub(crate) fn load<W: Bits>(&self, lanes: &mut [W], simd: Simd) {
        simd.run(
            #[inline(always)]
            || {
                with_raw!(self.holder.bytes, Raw => {
                    for (lane, element) in lanes.iter_mut().zip(cast_slice::<_, Raw>(self.bytes)) {
                        *lane = W::cut(widened(*element));
                    }
                })
            },
        )
    }
}

impl<'a> ColumnMut<'a> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.bytes.len() >> self.holder.bytes.trailing_zeros()
    }

    pub(crate) fn get(&self, index: usize) -> u64 {
        Column { holder: self.holder, bytes: self.bytes }.get(index)
    }

    pub(crate) fn slice(&mut self, range: Range<usize>) -> ColumnMut<'_> {
        let (holder, size) = (self.holder, self.holder.bytes);
        ColumnMut { holder, bytes: &mut self.bytes[range.start * size..range.end * size] }
    }

    pub(super) fn chunks(self, length: usize) -> impl Iterator<Item = Self> {
        let holder = self.holder;
        self.bytes.chunks_mut(length * holder.bytes).map(move |bytes| Self { holder, bytes })
    }

    pub(crate) fn store<W: Bits>(self, lanes: &[W], simd: Simd) {
        simd.run(
            #[inline(always)]
            || {
                with_raw!(self.holder.bytes, Raw => {
                    for (element, lane) in cast_slice_mut::<_, Raw>(self.bytes).iter_mut().zip(lanes) {
                        *element = widened(*lane) as Raw;
                    }
                })
            },
        )
    }
}

#[inline(always)]
pub(crate) fn widened(bits: impl Into<u64>) -> u64 {
    bits.into()
}
