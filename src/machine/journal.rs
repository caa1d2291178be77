//! What some blocks did to the grid's memory while they ran ahead of their turn.
//!
//! They read the memory as it was, and wrote only here. When their turn comes the journal is played
//! back. If each read would still have given the same bytes, they did just what they would have done
//! in their turn; if not, the journal is taken back and they run again.

use super::{Action, Buffer, Code, Stop};

/// Blocks that need more wait for their turn, so that memory does not grow with the grid.
const MAX_BYTES: usize = 8 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Read,
    Write,
    /// By the atomic operation at this place in the code, whose result nothing reads.
    Update(usize),
}

struct Entry {
    effect: Effect,
    region: usize,
    start: usize,
    length: usize,
}

pub(crate) struct Journal {
    entries: Vec<Entry>,
    /// Those of each entry in turn.
    bytes: Vec<u8>,
    /// For each region, whether it was read with no entry, since nothing had ever written to it.
    pub assumed_unchanged: Vec<bool>,
}

impl Journal {
    pub fn new(regions: usize) -> Self {
        Self { entries: Vec::new(), bytes: Vec::new(), assumed_unchanged: vec![false; regions] }
    }

    pub fn size(&self) -> usize {
        self.bytes.len() + self.entries.len() * size_of::<Entry>()
    }

    pub fn check_size(&self) -> Result<(), Stop> {
        if self.size() > MAX_BYTES { Err(Stop::OutOfTurn) } else { Ok(()) }
    }

    /// Neighbouring reads make one entry, and so do neighbouring writes.
    #[inline]
    pub(super) fn add(&mut self, effect: Effect, region: usize, start: usize, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        match self.entries.last_mut() {
            Some(last)
                if (last.effect, last.region, last.start + last.length)
                    == (effect, region, start)
                    && !matches!(effect, Effect::Update(_)) =>
            {
                last.length += bytes.len();
            }
            _ => self.entries.push(Entry { effect, region, start, length: bytes.len() }),
        }
    }

    /// Says whether it held. If not, the memory is as it was.
    pub fn play_back(mut self, code: &Code, buffers: &mut [Buffer]) -> bool {
        let writes = || self.entries.iter().filter(|entry| entry.effect != Effect::Read);
        let was_changed = |(buffer, assumed): (&Buffer, &bool)| buffer.is_written && *assumed;
        if buffers.iter().zip(&self.assumed_unchanged).any(was_changed)
            || writes().any(|entry| self.assumed_unchanged[entry.region])
        {
            return false;
        }
        let mut offset = 0;
        for (done, entry) in self.entries.iter().enumerate() {
            if !entry.play(&mut self.bytes[offset..][..entry.length], code, buffers) {
                for entry in self.entries[..done].iter().rev() {
                    offset -= entry.length;
                    if entry.effect != Effect::Read {
                        entry.place(buffers).copy_from_slice(&self.bytes[offset..][..entry.length]);
                    }
                }
                return false;
            }
            offset += entry.length;
        }
        writes().for_each(|entry| buffers[entry.region].is_written = true);
        true
    }
}

impl Entry {
    fn place<'a>(&self, buffers: &'a mut [Buffer]) -> &'a mut [u8] {
        &mut buffers[self.region].writable().expect("it was written to")[self.start..]
            [..self.length]
    }

    /// What it overwrites takes the place of its own bytes, so that it can be taken back.
    fn play(&self, bytes: &mut [u8], code: &Code, buffers: &mut [Buffer]) -> bool {
        if self.effect == Effect::Read {
            return buffers[self.region].bytes()[self.start..][..self.length] == *bytes;
        }
        let place = self.place(buffers);
        if let Effect::Update(at) = self.effect
            && let Action::Atomic(_, update) = &code.operations[at].action
        {
            let operands = [&*place, &*bytes].map(crate::format::little_endian);
            bytes.copy_from_slice(&update.apply(false, &operands).to_le_bytes()[..self.length]);
        }
        place.swap_with_slice(bytes);
        true
    }
}
