//! Lets registers share a column where no thread needs both at once, so that they stay in the cache.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
};

use super::{Action, Code, Declared, Flow, Register, Start};
use crate::{Error, ErrorKind, Result, sorted::sorted_by_key};

/// The most columns that a kernel may need, with one for each of its constants.
const MAX_COLUMNS: usize = 1 << 14;

impl Code {
    /// Renumbers the registers, after which each is a column.
    pub fn allocate(&mut self) -> Result<()> {
        let lives = self.lives()?;
        let by_birth = Vec::from_iter(
            (0..lives.len()).filter_map(|register| Some((lives[register]?, register))),
        );
        let (mut columns, mut column_of) = (Vec::new(), vec![0; lives.len()]);
        let mut fixed = HashMap::new();
        // For each width, the columns in use, with the one that is free soonest on top.
        let mut taken: [BinaryHeap<Reverse<(usize, Register)>>; 4] = Default::default();
        let mut free: [Vec<Register>; 4] = Default::default();
        for ([first, last], register) in sorted_by_key(by_birth, Clone::clone) {
            let Declared { bytes, start } = self.registers[register];
            let mut add = |start| {
                columns.push(Declared { bytes, start });
                columns.len() - 1
            };
            if !matches!(start, Start::Unwritten | Start::Anything) {
                column_of[register] = *fixed.entry((bytes, start)).or_insert_with(|| add(start));
                continue;
            }
            let (taken, free) =
                (&mut taken[bytes.ilog2() as usize], &mut free[bytes.ilog2() as usize]);
            while taken.peek().is_some_and(|Reverse((end, _))| *end < first) {
                free.extend(taken.pop().map(|Reverse((_, column))| column));
            }
            column_of[register] = free.pop().unwrap_or_else(|| {
                add(if first == 0 { Start::Unwritten } else { Start::Anything })
            });
            taken.push(Reverse((last, column_of[register])));
        }
        if columns.len() > MAX_COLUMNS {
            let message =
                format!("the kernel needs more than {MAX_COLUMNS} registers and constants at once");
            return Err(Error::new(ErrorKind::BadProgram, message));
        }
        for operation in &mut self.operations {
            let registers = operation
                .inputs
                .iter_mut()
                .chain(&mut operation.outputs)
                .chain(&mut operation.guard);
            registers.for_each(|register| *register = column_of[*register]);
        }
        self.registers = columns;
        Ok(())
    }

    pub(super) fn flow(&self) -> Result<Flow> {
        let jumps = |index: usize| {
            let operation = &self.operations[index];
            let target = match operation.action {
                Action::Branch(label) => Some(self.labels[label]),
                Action::Exit => None,
                _ => return None,
            };
            Some(Vec::from_iter(target.into_iter().chain(operation.guard.map(|_| index + 1))))
        };
        let accesses = |index: usize| {
            let operation = &self.operations[index];
            let reads =
                operation.reads().filter(|read| self.registers[*read].start == Start::Unwritten);
            [
                reads.collect(),
                if operation.guard.is_none() { operation.outputs.clone() } else { Vec::new() },
            ]
        };
        Flow::new(self.operations.len(), self.registers.len(), &jumps, &accesses)
    }

    /// When each register is first and last needed. Operation i happens at 2i + 1, and the start of
    /// the kernel at 0.
    fn lives(&self) -> Result<Vec<Option<[usize; 2]>>> {
        let flow = self.flow()?;
        let mut lives = vec![None; self.registers.len()];
        let mut needed = |register: Register, time: usize| {
            let [first, last] = lives[register].unwrap_or([time; 2]);
            lives[register] = Some([first.min(time), last.max(time)]);
        };
        for ((block, live_in), live_out) in
            flow.blocks.iter().zip(&flow.live_in).zip(&flow.live_out)
        {
            live_in.iter().for_each(|register| needed(*register, 2 * block.start));
            live_out.iter().for_each(|register| needed(*register, 2 * block.end));
        }
        for (index, operation) in self.operations.iter().enumerate() {
            operation
                .reads()
                .chain(operation.outputs.iter().copied())
                .for_each(|register| needed(register, 2 * index + 1));
        }
        Ok(lives)
    }
}
