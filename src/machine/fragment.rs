//! How the matrices of a tile lie in registers and in shared memory, and the reading of them.

use std::ops::Range;

use super::{Machine, Register, Stop, WARP};
use crate::bulk::{widened, with_raw};

/// One element for each lane of a warp.
pub(super) type Elements = [u64; WARP];

/// A matrix that lies in the registers of a warp, or of a wave.
pub(crate) struct Fragment {
    /// The warps that it is spread over: two, for a wave of 64 lanes.
    pub width: usize,
    pub registers: usize,
    /// How many elements a register holds, the first in its lowest bits.
    pub packed: usize,
    /// The row and the column of a lane's element. For a factor, the column is k.
    pub place: Box<dyn Fn(usize, usize) -> [usize; 2]>,
}

impl Fragment {
    /// How many [`Elements`] it has: all those of one warp, and then those of the next.
    pub(super) fn count(&self) -> usize {
        self.width * self.registers * self.packed
    }

    /// The row and the column in each lane of one of them.
    pub(super) fn places(&self, index: usize) -> [[usize; 2]; WARP] {
        let of_warp = self.registers * self.packed;
        std::array::from_fn(|lane| (self.place)(index / of_warp * WARP + lane, index % of_warp))
    }
}

/// A matrix in shared memory, in chunks of 16 bytes. One register holds its descriptor.
#[derive(Clone, Copy)]
pub(crate) struct SharedTile {
    /// Whether a chunk runs along a row of a or a column of b, as opposed to across them.
    pub is_along_k: bool,
    /// The offset of a chunk, from the descriptor, the way that it runs, its line, and its place there.
    pub chunk_at: fn(u64, bool, usize, usize) -> usize,
}

pub(crate) enum Source {
    Registers(Fragment),
    Shared(SharedTile),
}

/// How the factors lie in a chunk. Those narrower than their room lie close, with padding after the last.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    pub bits: usize,
    /// The bits that each has to itself.
    pub room: usize,
}

impl Packing {
    pub fn dense(bits: usize) -> Self {
        Self { bits, room: bits }
    }
}

/// Which of a side's [`Elements`] holds the factors that 32 sums need, and in which lanes.
pub(super) type Pick = (usize, [u32; WARP]);

/// For a side that has an entry for each 32 rows or columns, and each k.
pub(super) fn pick_by_lines(set: &[usize; WARP], k: usize, depth: usize) -> Pick {
    (set[0] / WARP * depth + k, set.map(|index| (index % WARP) as u32))
}

/// Adds the elements of one warp's registers to `elements`.
pub(super) fn unpack(
    machine: &Machine,
    registers: &[Register],
    warp: usize,
    bits: usize,
    elements: &mut Vec<Elements>,
) {
    let mask = u64::MAX >> (64 - bits);
    machine.setup.cpu.simd().run(
        #[inline(always)]
        || {
            for column in registers.iter().map(|register| machine.registers.column(*register)) {
                for shift in (0..8 * column.holder.bytes).step_by(bits) {
                    let mut own = [0; WARP];
                    with_raw!(column.holder.bytes, Raw => {
                        let words = &bytemuck::cast_slice::<_, [Raw; WARP]>(column.bytes)[warp];
                        own.iter_mut().zip(words).for_each(|(own, word)| *own = widened(*word) >> shift & mask);
                    });
                    elements.push(own);
                }
            }
        },
    )
}

impl Source {
    /// Where the factors of these rows or columns lie, at one k.
    pub(super) fn pick(&self, set: &[usize; WARP], k: usize, depth: usize) -> Pick {
        let Self::Registers(fragment) = self else {
            return pick_by_lines(set, k, depth);
        };
        let in_element = |element: usize| {
            let places = fragment.places(element);
            let holder = |index: &usize| {
                places.iter().position(|place| *place == [*index, k]).map(|lane| lane as u32)
            };
            Some((element, set.iter().map(holder).collect::<Option<Vec<_>>>()?.try_into().ok()?))
        };
        (0..fragment.count()).find_map(in_element).expect("a layout keeps them in one register")
    }
}

impl SharedTile {
    /// The offset of the factor that has this k in a row of a or a column of b.
    pub(super) fn offset(self, descriptor: u64, bits: usize, [line, k]: [usize; 2]) -> usize {
        let ([line, along], per_chunk) =
            (if self.is_along_k { [line, k] } else { [k, line] }, 128 / bits);
        (self.chunk_at)(descriptor, self.is_along_k, line, along / per_chunk)
            + along % per_chunk * bits / 8
    }

    /// Adds an entry for each 32 of these rows or columns, and each k. `lane` is the thread that reads.
    pub(super) fn read(
        self,
        (machine, lane): (&Machine, usize),
        descriptor: u64,
        Packing { bits, room }: Packing,
        wanted: Range<usize>,
        depth: usize,
        factors: &mut Vec<Elements>,
    ) -> Result<(), Stop> {
        let (memory, start, per_chunk) = (machine.memory.shared(lane), factors.len(), 128 / room);
        factors.resize(start + wanted.len().div_ceil(WARP) * depth, [0; WARP]);
        let [lines, length] =
            if self.is_along_k { [wanted.len(), depth] } else { [depth, wanted.len()] };
        let (chunks, skipped) = (length / per_chunk, wanted.start / per_chunk);
        for line in 0..lines {
            for (place, along) in (0..chunks).map(|place| (place, place * per_chunk)) {
                let offset = match self.is_along_k {
                    true => (self.chunk_at)(descriptor, true, wanted.start + line, place),
                    false => (self.chunk_at)(descriptor, false, line, skipped + place),
                };
                let Some(chunk) = memory.get(offset..).and_then(<[u8]>::first_chunk::<16>) else {
                    let size = memory.len();
                    let cause = format!(
                        "a matrix is out of bounds: it reaches offset {offset} of shared memory, which has {size} bytes"
                    );
                    return Err(Stop::fault(lane, cause));
                };
                macro_rules! spread {
                    ($chunk:expr) => {
                        if self.is_along_k {
                            let entries = &mut factors[start + line / WARP * depth + along..];
                            entries
                                .iter_mut()
                                .zip($chunk)
                                .for_each(|(entry, factor)| entry[line % WARP] = factor);
                        } else {
                            let entry =
                                &mut factors[start + along / WARP * depth + line][along % WARP..];
                            entry
                                .iter_mut()
                                .zip($chunk)
                                .for_each(|(place, factor)| *place = factor);
                        }
                    };
                }
                if bits < 8 {
                    let factor =
                        |i| (u128::from_le_bytes(*chunk) >> (i * bits)) as u64 % (1 << bits);
                    spread!((0..per_chunk).map(factor));
                } else {
                    with_raw!(bits / 8, Raw => {
                        let chunk: [Raw; 16 / size_of::<Raw>()] = bytemuck::cast(*chunk);
                        spread!(chunk.into_iter().map(widened));
                    });
                }
            }
        }
        Ok(())
    }
}
