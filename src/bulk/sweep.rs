//! Sweeps over every input, and the hash that reduces a block of results to a digest.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use crate::{Error, ErrorKind, Instruction, Result, format::Bits};

pub(super) const BLOCK_BITS: u32 = 23;

/// A way to make operands from an index i.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sweep {
    /// a = i, below 2^16.
    A16,
    /// a = i, below 2^32.
    A32,
    /// a = i >> 16 and b = i & 0xffff.
    A16B16,
    /// a = b = i.
    A32A32,
    /// a = i << 32.
    Hi32,
}

/// Each sweep's name, and the widths of the operands that it makes.
const SWEEPS: [(Sweep, &str, &[u32]); 5] = [
    (Sweep::A16, "a16", &[16]),
    (Sweep::A32, "a32", &[32]),
    (Sweep::A16B16, "a16b16", &[16, 16]),
    (Sweep::A32A32, "a32a32", &[32, 32]),
    (Sweep::Hi32, "hi32", &[64]),
];

impl Sweep {
    /// The sweep that suits an instruction's operands.
    pub fn of(instruction: &Instruction) -> Result<Self> {
        let widths: Vec<_> = instruction.operands().iter().map(|kind| kind.bits()).collect();
        SWEEPS.iter().find(|(.., made)| *made == widths).map(|(sweep, ..)| *sweep).ok_or_else(
            || {
                let sweeps = "sweeps cover one operand of 16, 32 or 64 bits, or two of 16 or 32";
                Error::new(
                    ErrorKind::Unsupported,
                    format!("`{instruction}` has no sweep: {sweeps}"),
                )
            },
        )
    }

    /// The number of blocks.
    pub const fn blocks(self) -> u32 {
        if matches!(self, Self::A16) { 1 } else { 1 << (32 - BLOCK_BITS) }
    }

    /// The number of indices in a block.
    pub const fn block_length(self) -> u32 {
        if matches!(self, Self::A16) { 1 << 16 } else { 1 << BLOCK_BITS }
    }

    /// As [`Self::of`], and it is an error if the sweep lacks one of `blocks`.
    pub(crate) fn with_blocks(instruction: &Instruction, blocks: &[u32]) -> Result<Self> {
        let sweep = Self::of(instruction)?;
        let last = sweep.blocks() - 1;
        match blocks.iter().find(|block| **block > last) {
            Some(block) => {
                Err(instruction.misused(format_args!("has no block {block}: its last is {last}")))
            }
            None => Ok(sweep),
        }
    }

    /// With these, a = i >> right << left, and b = i & mask.
    #[inline(always)]
    pub(crate) fn shifts_and_mask(self) -> (u32, u32, u64) {
        match self {
            Self::A16 | Self::A32 | Self::A32A32 => (0, 0, u32::MAX.into()),
            Self::A16B16 => (16, 0, 0xffff),
            Self::Hi32 => (0, 32, 0),
        }
    }

    /// Operands a and b for an index.
    #[inline(always)]
    pub(super) fn operands<W: Bits>(self, index: u32) -> [W; 2] {
        let (index, (right, left, mask)) = (W::cut(index.into()), self.shifts_and_mask());
        [index >> right << left, index & W::cut(mask)]
    }

    /// A block's indices, in pieces that are quick to hold in memory.
    pub(crate) fn pieces(self, block: u32) -> impl Iterator<Item = RangeInclusive<u32>> {
        const PIECE: u32 = 1 << 16;
        let firsts = (0..self.block_length())
            .step_by(PIECE as usize)
            .map(move |offset| block << BLOCK_BITS | offset);
        firsts.map(|first| first..=first + (PIECE - 1))
    }

    /// A column for each operand.
    pub(crate) fn columns(self, indices: RangeInclusive<u32>) -> Vec<Vec<u64>> {
        let column =
            |operand: usize| indices.clone().map(|index| self.operands(index)[operand]).collect();
        (0..SWEEPS[self as usize].2.len()).map(column).collect()
    }
}

/// What one result adds to its block's digest.
#[inline(always)]
pub(super) fn hash(index: u64, result: u64) -> u64 {
    let mixed =
        (result ^ index.wrapping_mul(0x9E37_79B9_7F4A_7C15)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    mixed ^ mixed >> 32
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = SWEEPS.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(name));
        let unknown = || Error::unknown("sweep", name, SWEEPS.map(|(_, name, _)| name));
        found.map(|(sweep, ..)| *sweep).ok_or_else(unknown)
    }
}

impl fmt::Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(SWEEPS[*self as usize].1)
    }
}
