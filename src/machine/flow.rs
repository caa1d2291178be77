//! The basic blocks of a list of steps, and which registers are live between them.

use std::{collections::BTreeSet, ops::Range};

use crate::{Error, ErrorKind, Result};

/// The most pairs of a register and a block through which it is live.
const MAX_LIVE: usize = 1 << 24;

pub(crate) struct Flow {
    pub blocks: Vec<Range<usize>>,
    pub predecessors: Vec<Vec<usize>>,
    /// For each block, the registers whose value at its start may be read.
    pub live_in: Vec<Vec<usize>>,
    /// And those whose value at its end may be.
    pub live_out: Vec<Vec<usize>>,
}

impl Flow {
    /// `jumps` gives the steps that may follow one, unless only the next does. `accesses` gives the
    /// registers that a step reads, and those that it is sure to overwrite.
    pub fn new(
        steps: usize,
        registers: usize,
        jumps: &dyn Fn(usize) -> Option<Vec<usize>>,
        accesses: &dyn Fn(usize) -> [Vec<usize>; 2],
    ) -> Result<Self> {
        let mut starts = BTreeSet::new();
        starts.extend([0, steps]);
        for step in 0..steps {
            starts.extend(
                jumps(step).into_iter().flat_map(|targets| targets.into_iter().chain([step + 1])),
            );
        }
        let starts = Vec::from_iter(starts);
        let blocks = Vec::from_iter(starts.windows(2).map(|pair| pair[0]..pair[1]));
        let mut predecessors = vec![Vec::new(); blocks.len()];
        let (mut exposed, mut overwritten) =
            (vec![Vec::new(); registers], vec![Vec::new(); registers]);
        for (index, block) in blocks.iter().enumerate() {
            for next in jumps(block.end - 1)
                .unwrap_or(vec![block.end])
                .into_iter()
                .filter(|next| *next < steps)
            {
                predecessors[starts.partition_point(|start| *start < next)].push(index);
            }
            for [reads, writes] in block.clone().map(accesses) {
                reads
                    .into_iter()
                    .filter(|read| overwritten[*read].last() != Some(&index))
                    .for_each(|read| exposed[read].push(index));
                writes.into_iter().for_each(|written| overwritten[written].push(index));
            }
        }
        let none = vec![Vec::new(); blocks.len()];
        let mut flow = Self { blocks, predecessors, live_in: none.clone(), live_out: none };
        let mut visits = 0;
        for (register, (exposed, overwritten)) in exposed.into_iter().zip(&overwritten).enumerate()
        {
            visits += flow.spread(register, exposed, overwritten);
            if visits > MAX_LIVE {
                let message =
                    "too many of the kernel's registers are live across too many branches";
                return Err(Error::new(ErrorKind::BadProgram, message));
            }
        }
        Ok(flow)
    }

    /// Walks back from the blocks that read a register to those that write it, and counts the steps.
    fn spread(&mut self, register: usize, mut pending: Vec<usize>, overwritten: &[usize]) -> usize {
        let adds = |live: &mut Vec<usize>| {
            (live.last() != Some(&register)).then(|| live.push(register)).is_some()
        };
        let mut visits = 0;
        while let Some(block) = pending.pop() {
            if adds(&mut self.live_in[block]) {
                for before in &self.predecessors[block] {
                    visits += 1;
                    if adds(&mut self.live_out[*before])
                        && overwritten.binary_search(before).is_err()
                    {
                        pending.push(*before);
                    }
                }
            }
        }
        visits
    }
}
