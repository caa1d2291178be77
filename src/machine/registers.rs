//! The columns that hold the registers of a batch.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::{Code, Mask, Register, UNWRITTEN, WARP};
use crate::{
    Simd,
    bulk::{blend, widened, with_raw},
    isa::{Column, ColumnMut, Holder},
};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

// SAFETY: it is 64 bytes and nothing else.
unsafe impl Zeroable for CacheLine {}
// SAFETY: as above.
unsafe impl Pod for CacheLine {}

/// The lanes that take an operation.
pub(super) struct Active {
    pub lanes: Mask,
    pub span: Range<usize>,
    /// Whether every other lane's thread has ended, so that nothing in them needs keeping.
    pub are_all: bool,
}

pub(super) struct Registers {
    columns: Vec<(&'static Holder, Vec<CacheLine>)>,
    /// One of each width. A result is worked out in it, so no operation writes what it reads.
    spares: [Vec<CacheLine>; 4],
    lanes: usize,
    simd: Simd,
}

impl Registers {
    pub fn new(code: &Code, lanes: usize, simd: Simd) -> Self {
        let column = |bytes: usize| vec![CacheLine([UNWRITTEN; 64]); (bytes * lanes).div_ceil(64)];
        let columns =
            code.registers.iter().map(|it| (Holder::of_bytes(it.bytes), column(it.bytes)));
        Self { columns: columns.collect(), spares: [1, 2, 4, 8].map(column), lanes, simd }
    }

    #[inline]
    pub fn column(&self, register: Register) -> Column<'_> {
        let (holder, lines) = &self.columns[register];
        Column { holder, bytes: &cast_slice(lines)[..self.lanes * holder.bytes] }
    }

    /// Its lanes, as the integers that they are.
    #[inline]
    pub fn lanes<T: Pod>(&self, register: Register) -> &[T] {
        cast_slice(self.column(register).bytes)
    }

    #[inline]
    pub fn lane(&self, register: Register, lane: usize) -> u64 {
        with_raw!(self.columns[register].0.bytes, Raw => widened(self.lanes::<Raw>(register)[lane]))
    }

    pub fn fill(&mut self, register: Register, lanes: Range<usize>, bits: u64) {
        let (holder, lines) = &mut self.columns[register];
        with_raw!(holder.bytes, Raw => cast_slice_mut::<_, Raw>(lines)[lanes].fill(bits as Raw));
    }

    /// `compute` fills the span of the active lanes, and the results in those lanes are kept.
    #[inline]
    pub fn write<R>(
        &mut self,
        register: Register,
        active: &Active,
        compute: impl FnOnce(&Self, ColumnMut) -> R,
    ) -> R {
        let holder = self.columns[register].0;
        let width = holder.bytes.trailing_zeros() as usize;
        let bytes = active.span.start * holder.bytes..active.span.end * holder.bytes;
        let mut spare = std::mem::take(&mut self.spares[width]);
        let outcome = compute(
            self,
            ColumnMut { holder, bytes: &mut cast_slice_mut(&mut spare)[bytes.clone()] },
        );
        let own = &mut self.columns[register].1;
        if active.are_all {
            std::mem::swap(own, &mut spare);
        } else {
            let to = ColumnMut { holder, bytes: &mut cast_slice_mut(own)[bytes.clone()] };
            blend(
                &active.lanes.0[active.span.start / WARP..],
                &cast_slice(&spare)[bytes],
                to,
                self.simd,
            );
        }
        self.spares[width] = spare;
        outcome
    }

    /// Gives each active lane the value that `of_lane` has for it.
    #[inline]
    pub fn write_each(
        &mut self,
        register: Register,
        active: &Active,
        mut of_lane: impl FnMut(usize) -> u64,
    ) {
        self.write(register, active, |_, output| {
            with_raw!(output.holder.bytes, Raw => {
                let output = cast_slice_mut::<_, Raw>(output.bytes);
                active.lanes.for_each(|lane| output[lane - active.span.start] = of_lane(lane) as Raw);
            })
        });
    }
}
