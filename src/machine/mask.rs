//! Sets of lanes.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

use crate::{Simd, bulk::LANE_BITS};

pub(crate) const WARP: usize = 32;
/// The most threads in a block, and so in a batch.
pub(crate) const MOST_LANES: usize = 1024;

/// A word for each warp of a batch.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Mask(pub [u32; MOST_LANES / WARP]);

impl Mask {
    pub fn first_lanes(count: usize) -> Self {
        Self(std::array::from_fn(|warp| {
            !u32::MAX.unbounded_shl(count.saturating_sub(warp * WARP) as u32)
        }))
    }

    pub fn only(lane: usize) -> Self {
        let mut mask = Self::default();
        mask.0[lane / WARP] = 1 << (lane % WARP);
        mask
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn has(&self, lane: usize) -> bool {
        self.0[lane / WARP] >> (lane % WARP) & 1 != 0
    }

    pub fn first(&self) -> Option<usize> {
        self.warps().next().map(|(warp, bits)| warp * WARP + bits.trailing_zeros() as usize)
    }

    /// Each warp that has a lane in it, with its word.
    pub fn warps(&self) -> impl DoubleEndedIterator<Item = (usize, u32)> + '_ {
        self.0.iter().copied().enumerate().filter(|(_, bits)| *bits != 0)
    }

    pub fn lanes(&self) -> impl Iterator<Item = usize> + '_ {
        self.warps().flat_map(|(warp, bits)| set_bits(bits).map(move |lane| warp * WARP + lane))
    }

    /// As a loop over [`Self::lanes`], but quick for a full warp.
    #[inline(always)]
    pub fn for_each(&self, mut work: impl FnMut(usize)) {
        for (warp, bits) in self.warps() {
            match bits {
                u32::MAX => (warp * WARP..(warp + 1) * WARP).for_each(&mut work),
                _ => set_bits(bits).for_each(|lane| work(warp * WARP + lane)),
            }
        }
    }

    /// All the lanes from its first warp to its last.
    pub fn span(&self) -> Range<usize> {
        let first = self.warps().next().map_or(0, |(warp, _)| warp);
        first * WARP..self.warps().next_back().map_or(0, |(warp, _)| warp + 1) * WARP
    }

    /// Those of its lanes in which a column of predicates is true.
    pub fn wherever(&self, predicates: &[u8], simd: Simd) -> Self {
        let mut chosen = *self;
        simd.run(
            #[inline(always)]
            || {
                for (bits, predicates) in chosen.0.iter_mut().zip(predicates.as_chunks::<WARP>().0)
                {
                    if *bits != 0 {
                        *bits &= word_of(|lane| predicates[lane] != 0);
                    }
                }
            },
        );
        chosen
    }

    #[inline(always)]
    fn zip(mut self, other: Self, rule: impl Fn(u32, u32) -> u32) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = rule(*own, other));
        self
    }
}

/// The lanes of one warp of which something holds.
#[inline(always)]
pub(super) fn word_of(holds: impl Fn(usize) -> bool) -> u32 {
    let mut word = 0;
    for (lane, bit) in LANE_BITS.iter().enumerate() {
        word |= bit & u32::from(holds(lane)).wrapping_neg();
    }
    word
}

pub(super) fn set_bits(mut word: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.zip(other, |own, other| own & other)
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.zip(other, |own, other| own | other)
    }
}

impl BitOrAssign for Mask {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for Mask {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, |own, other| own & !other)
    }
}
