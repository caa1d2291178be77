//! A function as stretches of straight code, without what nothing needs, and the registers that each
//! instruction reads and writes.

use crate::{
    Result,
    machine::Flow,
    ptx::routine::{Operand, Routine, Step},
};

/// These do nothing but give a result.
const PURE: &str = "mov cvt cvta selp slct set setp testp copysign add sub mul mad fma div rem rcp sqrt rsqrt ex2 lg2 \
    sin cos tanh neg abs min max and or xor not shl shr";

/// A longer loop is not looked through, so that no text can make that take long.
const MOST_IDLE: usize = 64;

/// Basic blocks that always run one after another.
pub(super) struct Stretch {
    pub steps: Vec<usize>,
    /// The registers that may be read afterwards.
    pub live_out: Vec<usize>,
    /// Whether its end may lead to its start.
    pub is_loop: bool,
    pub may_unroll: bool,
}

pub(super) struct Stretches {
    pub all: Vec<Stretch>,
    /// For each step, the number of its stretch. Nothing, if no result of the function depends on it.
    pub of_step: Vec<Option<usize>>,
    /// For each register, the steps that write it.
    pub writers: Vec<Vec<usize>>,
    pub readers: Vec<Vec<usize>>,
    /// For each register, whether one step writes it, on every way to every step that reads it.
    pub is_single: Vec<bool>,
}

impl Step<'_> {
    pub(super) fn mnemonic(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    fn has_destination(&self) -> bool {
        match (self.mnemonic(), self.operands.first()) {
            (_, None | Some(Operand::Offset { .. }))
            | ("st" | "red" | "cp" | "brx" | "nanosleep", _) => false,
            ("tcgen05", _) => self.opcode.contains(".ld"),
            ("bar" | "barrier", _) => self.opcode.contains(".red"),
            ("call", Some(first)) => matches!(first, Operand::List(_)),
            _ => true,
        }
    }

    /// How many of its first operands it writes.
    fn destinations(&self) -> usize {
        if self.opcode.starts_with("tcgen05.ld.red") { 2 } else { self.has_destination().into() }
    }

    pub(super) fn writes(&self) -> Vec<usize> {
        let mut found = Vec::new();
        self.operands
            .iter()
            .take(self.destinations())
            .for_each(|operand| operand.registers(&mut found));
        found
    }

    /// Under a guard, what a destination held may stay, and so counts as read.
    pub(super) fn reads(&self) -> Vec<usize> {
        let (mut found, keeps) = (Vec::new(), self.guard.is_some() || self.mnemonic() == "wgmma");
        let sources = self.operands.iter().skip(if keeps { 0 } else { self.destinations() });
        sources.chain(&self.guard).for_each(|operand| operand.registers(&mut found));
        found
    }
}

impl Stretches {
    pub fn of(routine: &Routine) -> Result<Self> {
        let (steps, mut returned) = (&routine.steps, Vec::new());
        routine.interface[..routine.function.returns.len()]
            .iter()
            .for_each(|operand| operand.registers(&mut returned));
        let is_needed = needed(routine, &returned);
        // One more step, after the last, reads what is returned.
        let jumps = |index: usize| {
            routine
                .jumps(index)
                .filter(|targets| !routine.only_counts(targets[0]..index, &is_needed))
        };
        let accesses = |index: usize| match steps.get(index) {
            Some(step) if is_needed[index] => [step.reads(), step.writes()],
            Some(_) => Default::default(),
            None => [returned.clone(), Vec::new()],
        };
        let flow = Flow::new(steps.len() + 1, routine.registers.len(), &jumps, &accesses)?;

        let (mut follower, mut is_follower) =
            (vec![None; flow.blocks.len()], vec![false; flow.blocks.len()]);
        for (block, predecessors) in flow.predecessors.iter().enumerate() {
            if let [only] = predecessors[..]
                && only < block
                && jumps(flow.blocks[only].end - 1).is_none_or(|targets| targets.len() == 1)
            {
                (follower[only], is_follower[block]) = (Some(block), true);
            }
        }
        let stretch = |first: usize| {
            let blocks =
                Vec::from_iter(std::iter::successors(Some(first), |block| follower[*block]));
            let last = blocks[blocks.len() - 1];
            let live_out =
                if last + 1 == flow.blocks.len() { &returned } else { &flow.live_out[last] };
            let own = blocks
                .iter()
                .flat_map(|block| flow.blocks[*block].clone())
                .filter(|index| is_needed.get(*index) == Some(&true));
            Stretch {
                steps: own.collect(),
                live_out: live_out.clone(),
                is_loop: flow.predecessors[first].contains(&last),
                may_unroll: routine.rolled_loops.binary_search(&flow.blocks[first].start).is_err(),
            }
        };
        let all = Vec::from_iter(
            (0..flow.blocks.len()).filter(|block| !is_follower[*block]).map(stretch),
        );

        let (mut of_step, none) =
            (vec![None; steps.len()], vec![Vec::new(); routine.registers.len()]);
        let (mut writers, mut readers) = (none.clone(), none);
        all.iter().enumerate().for_each(|(number, stretch)| {
            stretch.steps.iter().for_each(|index| of_step[*index] = Some(number))
        });
        for (index, step) in steps.iter().enumerate() {
            step.writes().into_iter().for_each(|register| writers[register].push(index));
            step.reads()
                .into_iter()
                .filter(|_| is_needed[index])
                .for_each(|register| readers[register].push(index));
        }
        let mut is_single = Vec::from_iter(writers.iter().map(|writers| writers.len() == 1));
        flow.live_in[0].iter().chain(&returned).for_each(|register| is_single[*register] = false);
        Ok(Self { all, of_step, writers, readers, is_single })
    }
}

impl Routine<'_> {
    /// Whether the body of a loop does nothing but count, so that ptxas removes it.
    fn only_counts(&self, body: std::ops::Range<usize>, is_needed: &[bool]) -> bool {
        let counts = |step: &Step| {
            matches!(step.mnemonic(), "add" | "setp")
                && [".u32", ".s32"].iter().any(|kind| step.opcode.ends_with(kind))
        };
        let mut needed = body.clone().filter(|index| is_needed[*index]);
        (1..=MOST_IDLE).contains(&body.len()) && needed.all(|index| counts(&self.steps[index]))
    }

    /// The steps that may follow one, unless only the next does.
    fn jumps(&self, index: usize) -> Option<Vec<usize>> {
        let step = self.steps.get(index)?;
        let label = |operand: &Operand| {
            if let Operand::Label(label) = operand { Some(self.labels[*label]) } else { None }
        };
        let end = matches!(step.mnemonic(), "ret" | "exit" | "trap").then_some(self.steps.len());
        let targets = Vec::from_iter(
            step.operands.iter().flat_map(Operand::items).filter_map(label).chain(end),
        );
        (!targets.is_empty())
            .then(|| targets.into_iter().chain(step.guard.as_ref().map(|_| index + 1)).collect())
    }
}

/// For each step, whether it has an effect, or writes a register that such a step reads, and so on.
fn needed(routine: &Routine, returned: &[usize]) -> Vec<bool> {
    let is_pure = |step: &Step| {
        PURE.split(' ').any(|pure| pure == step.mnemonic()) && !step.opcode.contains(".cc")
    };
    let mut is_needed = Vec::from_iter(routine.steps.iter().map(|step| !is_pure(step)));
    let (mut writers, mut pending) = (vec![Vec::new(); routine.registers.len()], returned.to_vec());
    for (index, step) in routine.steps.iter().enumerate() {
        step.writes().into_iter().for_each(|register| writers[register].push(index));
        pending.extend(step.reads().into_iter().filter(|_| is_needed[index]));
    }
    while let Some(register) = pending.pop() {
        for index in std::mem::take(&mut writers[register]) {
            if !std::mem::replace(&mut is_needed[index], true) {
                pending.extend(routine.steps[index].reads());
            }
        }
    }
    is_needed
}
