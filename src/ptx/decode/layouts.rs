//! How the tensor cores' matrices lie in registers and in shared memory.

use crate::{
    Type,
    machine::{Fragment, unsigned},
};

/// Rows of a or columns of b, by k. Each register holds 8 of them, four lanes to each.
#[derive(Clone, Copy)]
pub(super) struct Factors {
    /// The bits that each takes in its register.
    pub room: u32,
    pub breadth: usize,
    pub depth: usize,
    pub is_a: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Sums {
    pub kind: Type,
    pub rows: usize,
    pub columns: usize,
}

/// The type of a register, and how many elements it holds.
pub(super) fn packing(kind: Type) -> (Type, usize) {
    (unsigned(kind.size().max(4)), 4 / kind.size().min(4))
}

impl Factors {
    /// `wmma` holds some fragments more than once, and so has more registers.
    pub fn fragment(self, registers: usize) -> Option<Fragment> {
        let packed = (32 / self.room).max(1) as usize;
        let [across, along] = [self.breadth / 8, self.depth / (4 * packed)];
        let place = move |lane: usize, element: usize| {
            let register = element / packed % (across * along);
            let [line, part] = if self.is_a {
                [register % across, register / across]
            } else {
                [register / along, register % along]
            };
            [8 * line + lane / 4, (4 * part + lane % 4) * packed + element % packed]
        };
        (registers > 0 && registers.is_multiple_of(across * along)).then(|| Fragment {
            width: 1,
            registers,
            packed,
            place: Box::new(place),
        })
    }
}

impl Sums {
    pub fn fragment(self, registers: usize) -> Option<Fragment> {
        let ((_, packed), down) = (packing(self.kind), self.rows / 8);
        let place = move |lane: usize, element: usize| {
            [
                8 * (element / 2 % down) + lane / 4,
                8 * (element / 2 / down) + 2 * (lane % 4) + element % 2,
            ]
        };
        (32 * registers * packed == self.rows * self.columns).then(|| Fragment {
            width: 1,
            registers,
            packed,
            place: Box::new(place),
        })
    }
}

/// Where a chunk of 16 bytes lies. A swizzled row has 2, 4 or 8 of them, and 8 rows make an atom.
pub(super) fn chunk_at(descriptor: u64, is_along_k: bool, line: usize, chunk: usize) -> usize {
    let field = |shift: u32| (descriptor >> shift & 0x3fff) as usize * 16;
    let (start, leading, stride, phase) =
        (field(0), field(16), field(32), (descriptor >> 49 & 7) as usize);
    let width: usize = 1 << [0, 3, 2, 1][(descriptor >> 62) as usize];
    let [next_lines, next_chunks] =
        if is_along_k || width > 1 { [stride, leading] } else { [leading, stride] };
    let plain = start
        + line / 8 * next_lines
        + (chunk >> width.trailing_zeros()) * next_chunks
        + (line % 8 * width + (chunk & (width - 1))) * 16;
    plain ^ ((plain >> 7).wrapping_sub(phase) & (width - 1)) << 4
}
