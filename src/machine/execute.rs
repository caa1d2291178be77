//! The state of one batch, and the operations that each thread does on its own.

use std::collections::BTreeSet;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    Access, Action, Buffers, Code, Mask, Operation, Recorder, Scope, Shape, Space, Start,
    UNWRITTEN, Update, WARP,
    journal::Effect,
    mask::word_of,
    memory::{Memory, Request, Target},
    registers::{Active, Registers},
};
use crate::{
    Cpu, Instruction,
    bulk::with_raw,
    cases::Random,
    format::little_endian,
    isa::{ColumnMut, Columns},
    sorted::sorted_by_key,
};

/// The most bytes that one thread loads or stores at once.
pub(crate) const MOST_ACCESSED: usize = 32;

/// What all the batches of a run share.
pub(crate) struct Setup<'a> {
    pub code: &'a Code,
    pub shape: Shape,
    /// It has one thread.
    pub cpu: Cpu,
    /// For one batch. A step is about the time of one operation of one warp.
    pub max_steps: u64,
    /// Chooses the order of the batches and of the lanes in an atomic. Zero is ascending order.
    pub seed: u64,
    /// It is asked now and then, and can end the run.
    pub goes_on: &'a (dyn Fn() -> bool + Sync),
}

/// Sees each floating-point instruction of each thread.
pub(crate) trait Watcher {
    /// `thread` is its batch and its lane. Of a matrix instruction, only the elements that may be
    /// NaNs or infinities are seen.
    fn sees(
        &mut self,
        at: usize,
        thread: (u64, usize),
        instruction: &Instruction,
        operands: &[u64],
        result: u64,
    );
}

pub(crate) enum Stop {
    Fault(Box<Fault>),
    /// The batch ran ahead of its turn, and cannot go on so.
    OutOfTurn,
    Interrupted,
}

pub(crate) struct Fault {
    /// The place of the operation.
    pub at: usize,
    pub batch: u64,
    pub lane: usize,
    pub cause: String,
}

impl Stop {
    /// The operation and the batch are filled in on the way out.
    #[cold]
    pub fn fault(lane: usize, cause: impl Into<String>) -> Self {
        Self::Fault(Box::new(Fault { at: 0, batch: 0, lane, cause: cause.into() }))
    }
}

/// What is known of a run, besides what it wrote.
pub(crate) struct Record {
    /// For each operation, whether any thread took it.
    pub ran: Vec<bool>,
    /// Operations, and what is to be said of them.
    pub cautions: BTreeSet<(usize, &'static str)>,
    pub steps: u64,
}

impl Record {
    pub fn new(code: &Code) -> Self {
        Self { ran: vec![false; code.operations.len()], cautions: BTreeSet::new(), steps: 0 }
    }

    pub fn add(&mut self, other: Self) {
        self.ran.iter_mut().zip(other.ran).for_each(|(own, other)| *own |= other);
        self.cautions.extend(other.cautions);
        self.steps += other.steps;
    }
}

pub(crate) struct Machine<'a, 'b> {
    pub(super) setup: &'a Setup<'a>,
    pub(super) registers: Registers,
    pub memory: Memory<'a, 'b>,
    pub record: Record,
    pub(super) watcher: Option<&'a mut dyn Watcher>,
    pub(super) recorder: Option<&'a mut dyn Recorder>,
    pub(super) batch: u64,
    /// The threads that have not ended.
    pub(super) alive: Mask,
    /// What is on its way between memory and registers, lane after lane. Words keep it aligned.
    pub(super) staged: Vec<u64>,
    /// Whatever a collective keeps from one use to the next.
    pub(super) workspace: Option<Box<dyn std::any::Any>>,
}

impl<'a, 'b> Machine<'a, 'b> {
    pub fn new(
        setup: &'a Setup,
        buffers: Buffers<'a, 'b>,
        watcher: Option<&'a mut dyn Watcher>,
    ) -> Self {
        let Setup { code, shape, cpu, .. } = setup;
        let lanes = shape.lanes();
        let mut registers = Registers::new(code, lanes, cpu.simd());
        for (register, declared) in code.registers.iter().enumerate() {
            let mut each = |value: &dyn Fn(usize) -> u32| {
                (0..lanes)
                    .for_each(|lane| registers.fill(register, lane..lane + 1, value(lane).into()));
            };
            match declared.start {
                Start::Thread(axis) => each(&|lane| shape.indices(0, lane)[1][axis]),
                Start::Rank => each(&|lane| (lane % shape.block_lanes()) as u32),
                Start::OfLane(table) => {
                    each(&|lane| code.lane_tables[table][lane % code.lane_tables[table].len()])
                }
                Start::Constant(bits) => registers.fill(register, 0..lanes, bits),
                Start::BlockSize(axis) => {
                    registers.fill(register, 0..lanes, shape.block[axis].into())
                }
                Start::GridSize(axis) => {
                    registers.fill(register, 0..lanes, shape.grid[axis].into())
                }
                Start::SharedSize => registers.fill(
                    register,
                    0..lanes,
                    code.regions[Space::Shared as usize].size as u64,
                ),
                Start::Unwritten | Start::Anything | Start::Block(_) => {}
            }
        }
        Self {
            setup,
            registers,
            memory: Memory::new(setup, buffers),
            record: Record::new(code),
            watcher,
            recorder: None,
            batch: 0,
            alive: Mask::default(),
            staged: vec![0; lanes * MOST_ACCESSED / 8],
            workspace: None,
        }
    }

    pub fn stop_watching(&mut self) {
        self.watcher = None;
    }

    /// Gives the registers what they hold when this batch starts.
    pub(super) fn start(&mut self, batch: u64, threads: Mask) {
        let Setup { code, shape, .. } = self.setup;
        (self.batch, self.alive) = (batch, threads);
        for (register, declared) in code.registers.iter().enumerate() {
            match declared.start {
                Start::Unwritten => self.registers.fill(
                    register,
                    0..shape.lanes(),
                    u64::from_le_bytes([UNWRITTEN; 8]),
                ),
                Start::Block(axis) => {
                    for first in (0..shape.lanes()).step_by(shape.block_lanes()) {
                        let index = shape.indices(batch, first)[0][axis];
                        self.registers.fill(
                            register,
                            first..first + shape.block_lanes(),
                            index.into(),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn active(&self, lanes: Mask) -> Active {
        Active { span: lanes.span(), are_all: lanes == self.alive, lanes }
    }

    /// Does one operation that neither waits nor changes the way through the code.
    pub(super) fn execute(&mut self, at: usize, active: &Active) -> Result<(), Stop> {
        let (operation, simd) = (&self.setup.code.operations[at], self.setup.cpu.simd());
        let Operation { action, inputs, outputs, .. } = operation;
        match action {
            Action::Float(instruction) => self.compute(at, instruction, active),
            Action::Modal(modal) => self.compute_under_mode(at, modal, active)?,
            Action::AcrossWave(kind) => self.across_wave(*kind, operation, active),
            Action::Integer(function) => {
                self.registers.write(outputs[0], active, |registers, output| {
                    let input = |i: usize| {
                        inputs.get(i).map_or(&[][..], |input| {
                            registers.column(*input).slice(active.span.clone()).bytes
                        })
                    };
                    (function.run)(simd, std::array::from_fn(input), output.bytes);
                })
            }
            Action::Load(access) => self.load(operation, access, active)?,
            Action::Store(access) => self.store(operation, access, active)?,
            Action::Atomic(access, update) => self.update(at, access, update, active)?,
            Action::Copy { to, from, bytes } => self.copy(operation, [to, from], *bytes, active)?,
            Action::Trap(cause) => {
                return Err(Stop::fault(active.lanes.first().unwrap_or(0), *cause));
            }
            Action::Caution(caution) => _ = self.record.cautions.insert((at, caution)),
            Action::ActiveLanes(caution) => {
                self.registers
                    .write_each(outputs[0], active, |lane| active.lanes.0[lane / WARP].into());
                if active.lanes.warps().any(|(warp, bits)| bits != self.alive.0[warp]) {
                    self.record.cautions.insert((at, caution));
                }
            }
            Action::Branch(_) | Action::Exit | Action::Barrier { .. } | Action::Collective(_) => {
                unreachable!("the scheduler takes these")
            }
        }
        Ok(())
    }

    pub(super) fn compute(&mut self, at: usize, instruction: &Instruction, active: &Active) {
        let Operation { inputs, outputs, .. } = &self.setup.code.operations[at];
        let (inputs, count) =
            (&inputs[..instruction.operands().len()], instruction.results().len());
        self.registers.write(outputs[0], active, |registers, output| {
            let operands = Columns::from_iter(
                inputs.iter().map(|input| registers.column(*input).slice(active.span.clone())),
            );
            let mut results = [output, ColumnMut::of(&mut self.staged[active.span.clone()])];
            self.setup
                .cpu
                .run(instruction, &operands, &mut results[..count], false)
                .expect("the reader checked the types");
            let Some(watcher) = &mut self.watcher else { return };
            for lane in active.lanes.lanes() {
                let own = lane - active.span.start;
                let operands = Columns::from_iter(operands.iter().map(|column| column.get(own)));
                watcher.sees(at, (self.batch, lane), instruction, &operands, results[0].get(own));
            }
        });
        if count > 1 {
            self.registers.write_each(outputs[1], active, |lane| self.staged[lane]);
        }
    }

    fn load(
        &mut self,
        operation: &Operation,
        access: &Access,
        active: &Active,
    ) -> Result<(), Stop> {
        let (count, size) = (operation.outputs.len(), access.kind.size());
        let addresses = self.registers.column(operation.inputs[0]);
        let request = Request { access, addresses, stride: count * size, length: count * size };
        let Setup { code, .. } = self.setup;
        // A parameter or a constant is the same for every thread, so one of them reads it.
        if let (Some(_), Some(first)) =
            (code.constant_in(operation.inputs[0]), active.lanes.first())
            && access.space.is_region()
            && code.regions[access.space as usize].scope == Scope::Grid
        {
            self.memory.load(request, Mask::only(first), cast_slice_mut(&mut self.staged))?;
            for (element, output) in operation.outputs.iter().enumerate() {
                let bits = little_endian(
                    &cast_slice(&self.staged)[(first * count + element) * size..][..size],
                );
                self.registers.write(*output, active, |_, output| with_raw!(size, Raw => cast_slice_mut::<_, Raw>(output.bytes).fill(bits as Raw)));
            }
            return Ok(());
        }
        self.memory.load(request, active.lanes, cast_slice_mut(&mut self.staged))?;
        for (element, output) in operation.outputs.iter().enumerate() {
            self.registers.write(*output, active, |_, output| {
                with_raw!(size, Raw => {
                    let staged = &cast_slice::<_, Raw>(&self.staged)[active.span.start * count..active.span.end * count];
                    let output = cast_slice_mut::<_, Raw>(output.bytes);
                    match count {
                        1 => output.copy_from_slice(staged),
                        _ => output.iter_mut().zip(staged.chunks_exact(count)).for_each(|(to, own)| *to = own[element]),
                    }
                })
            });
        }
        Ok(())
    }

    fn store(
        &mut self,
        operation: &Operation,
        access: &Access,
        active: &Active,
    ) -> Result<(), Stop> {
        let (values, size) = (&operation.inputs[1..], access.kind.size());
        let (addresses, stride) = (self.registers.column(operation.inputs[0]), values.len() * size);
        let request = Request { access, addresses, stride, length: stride };
        if let [only] = values {
            return self.memory.store(request, active.lanes, self.registers.column(*only).bytes);
        }
        for (element, value) in values.iter().enumerate() {
            with_raw!(size, Raw => {
                let staged = cast_slice_mut::<_, Raw>(&mut self.staged).chunks_exact_mut(values.len());
                let pairs = staged.zip(self.registers.lanes::<Raw>(*value)).take(active.span.end).skip(active.span.start);
                pairs.for_each(|(own, from)| own[element] = *from);
            });
        }
        self.memory.store(request, active.lanes, cast_slice(&self.staged))
    }

    fn copy(
        &mut self,
        operation: &Operation,
        [to, from]: [&Access; 2],
        stride: usize,
        active: &Active,
    ) -> Result<(), Stop> {
        let [targets, sources] = [0, 1].map(|i| self.registers.column(operation.inputs[i]));
        let lengths = self.registers.lanes::<u32>(operation.inputs[2]);
        let (staged, mut rest) = (cast_slice_mut(&mut self.staged), active.lanes);
        staged[active.span.start * stride..active.span.end * stride].fill(0);
        while let Some(first) = rest.first() {
            let (length, mut alike) = (lengths[first] as usize, rest);
            rest.warps().for_each(|(warp, _)| {
                alike.0[warp] &= word_of(|lane| lengths[warp * WARP + lane] == lengths[first])
            });
            if length > stride {
                return Err(Stop::fault(
                    first,
                    format!("a copy of {stride} bytes is told to read {length}"),
                ));
            }
            if length > 0 {
                self.memory.load(
                    Request { access: from, addresses: sources, stride, length },
                    alike,
                    staged,
                )?;
            }
            rest = rest - alike;
        }
        self.memory.store(
            Request { access: to, addresses: targets, stride, length: stride },
            active.lanes,
            staged,
        )
    }

    /// The lanes take turns.
    fn update(
        &mut self,
        at: usize,
        access: &Access,
        update: &Update,
        active: &Active,
    ) -> Result<(), Stop> {
        let (Operation { inputs, outputs, .. }, size) =
            (&self.setup.code.operations[at], access.kind.size());
        let request = Request {
            access,
            addresses: self.registers.column(inputs[0]),
            stride: size,
            length: size,
        };
        let mut rest = active.lanes;
        while let Some((region, lanes)) = self.memory.locate(request, &mut rest)? {
            let mut turns = Vec::from_iter(lanes.lanes());
            if self.setup.seed != 0 {
                let mut random =
                    Random(Random(Random(self.setup.seed).next() ^ at as u64).next() ^ self.batch);
                turns = sorted_by_key(turns, |_| random.next());
            }
            let (bytes, places) = match self.memory.target(region, &lanes)? {
                (Target::Bytes(bytes), places) => (bytes, places),
                (Target::Journal(journal), places) if outputs.is_empty() && inputs.len() == 2 => {
                    let values = self.registers.column(inputs[1]).bytes;
                    for lane in turns {
                        journal.add(
                            Effect::Update(at),
                            region,
                            places.of_lane[lane],
                            &values[lane * size..][..size],
                        );
                    }
                    journal.check_size()?;
                    continue;
                }
                (Target::Journal(_), _) => return Err(Stop::OutOfTurn),
            };
            let is_shared = region == Space::Shared as usize;
            for lane in turns {
                let place = &mut bytes[places.of_lane[lane]..][..size];
                let mut operands = Columns::from_iter(
                    inputs.iter().map(|input| self.registers.lane(*input, lane)),
                );
                operands[0] = little_endian(place);
                let result = update.apply(is_shared, &operands);
                place.copy_from_slice(&result.to_le_bytes()[..size]);
                self.staged[lane] = operands[0];
                if let Some(recorder) = &mut self.recorder {
                    recorder.sees_turn(lane, operands[0], result);
                }
                if let (Some(watcher), Update::Float { global, shared }) =
                    (&mut self.watcher, update)
                {
                    watcher.sees(
                        at,
                        (self.batch, lane),
                        if is_shared { shared } else { global },
                        &operands,
                        result,
                    );
                }
            }
        }
        outputs
            .iter()
            .for_each(|old| self.registers.write_each(*old, active, |lane| self.staged[lane]));
        Ok(())
    }
}
