//! Works out at once what is the same for every thread, and drops what nothing reads.

use super::{Action, Code, Start};
use crate::Result;

/// Each round of [`Code::drop_dead`] can make more dead in earlier blocks, but soon little.
const MOST_ROUNDS: usize = 4;

impl Code {
    pub fn simplify(&mut self) {
        self.fold_constants();
        self.drop_unread();
    }

    /// A register that only ever gets one constant may as well start with it.
    fn fold_constants(&mut self) {
        let mut writers = vec![0; self.registers.len()];
        self.operations.iter().flat_map(|it| &it.outputs).for_each(|output| writers[*output] += 1);
        let mut is_folded = vec![false; self.operations.len()];
        for (index, is_folded) in is_folded.iter_mut().enumerate() {
            let guard = self.operations[index].guard.and_then(|guard| self.constant_in(guard));
            if guard.is_some_and(|holds| holds != 0) {
                self.operations[index].guard = None;
            }
            let operation = &self.operations[index];
            if let (Action::Integer(function), None, &[output]) =
                (&operation.action, operation.guard, &operation.outputs[..])
                && writers[output] == 1
                && let Some(inputs) = operation
                    .inputs
                    .iter()
                    .map(|input| self.constant_in(*input))
                    .collect::<Option<Vec<_>>>()
            {
                self.registers[output].start = Start::Constant(function.apply(&inputs));
                *is_folded = true;
            }
        }
        self.retain(|index, _| !is_folded[index]);
    }

    /// Drops each integer operation whose result is never read, though its register may be. A reader
    /// whose text has few registers, each used for many values, leaves many such.
    pub fn drop_dead(&mut self) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            let (flow, mut is_needed) = (self.flow()?, vec![true; self.operations.len()]);
            // The last block in which each register was found live, counted from one.
            let mut live_in = vec![0; self.registers.len()];
            for (index, block) in flow.blocks.iter().enumerate().rev() {
                flow.live_out[index].iter().for_each(|register| live_in[*register] = index + 1);
                for at in block.clone().rev() {
                    let operation = &self.operations[at];
                    let is_live = |output: &usize| match self.registers[*output].start {
                        Start::Anything => live_in[*output] != 0,
                        _ => live_in[*output] == index + 1,
                    };
                    is_needed[at] = operation.outputs.iter().any(is_live)
                        || !matches!(operation.action, Action::Integer(_) | Action::AcrossWave(_));
                    if is_needed[at] {
                        let overwritten =
                            operation.outputs.iter().filter(|_| operation.guard.is_none());
                        overwritten.for_each(|output| live_in[*output] = 0);
                        operation.reads().for_each(|input| live_in[input] = index + 1);
                    }
                }
            }
            if !is_needed.contains(&false) {
                break;
            }
            self.retain(|at, _| is_needed[at]);
        }
        Ok(())
    }

    fn drop_unread(&mut self) {
        let mut readers = vec![0; self.registers.len()];
        self.operations.iter().flat_map(|it| it.reads()).for_each(|input| readers[input] += 1);
        let mut is_needed = vec![true; self.operations.len()];
        for (operation, is_needed) in self.operations.iter_mut().zip(&mut is_needed).rev() {
            match operation.action {
                _ if operation.outputs.iter().any(|output| readers[*output] > 0) => {}
                Action::Integer(_) => {
                    operation.reads().for_each(|input| readers[input] -= 1);
                    *is_needed = false;
                }
                Action::Atomic(..) => operation.outputs.clear(),
                _ => {}
            }
        }
        self.retain(|index, _| is_needed[index]);
    }
}
