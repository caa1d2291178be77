//! Records a run, so that one element of its output can be followed back. Memory is bounded: the
//! oldest events go first, and before them the batches that never wrote the element.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
    rc::Rc,
};

use smallvec::SmallVec;

use super::{Action, Code, Machine, Mask, Party, Register, Scope, Space, Stop, memory::Touched};
use crate::format::little_endian;

/// The most that is kept in all, and of the batches that did not write the element.
const MAX_BYTES: usize = 256 << 20;
const MAX_BYSTANDERS_BYTES: usize = 16 << 20;

/// Sees each operation of a run, for all its lanes at once.
pub(crate) trait Recorder {
    fn sees_start(&mut self, batch: u64);
    fn sees_before(&mut self, machine: &Machine, party: Party);
    /// One lane's turn at an atomic operation.
    fn sees_turn(&mut self, lane: usize, old: u64, new: u64);
    fn sees_after(&mut self, machine: &mut Machine);
}

impl Machine<'_, '_> {
    #[inline(always)]
    pub(super) fn recording(
        &mut self,
        parties: &[Party],
        run: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        if let Some(recorder) = self.recorder.take() {
            parties.iter().for_each(|party| recorder.sees_before(self, *party));
            (self.recorder, self.memory.touched) = (Some(recorder), Some(Vec::new()));
        }
        run(self)?;
        if let Some(recorder) = self.recorder.take() {
            recorder.sees_after(self);
            self.recorder = Some(recorder);
        }
        Ok(())
    }
}

/// A byte that an operation read.
#[derive(Clone, Copy)]
pub(crate) enum Spot {
    Input {
        input: usize,
        lane: usize,
        byte: usize,
    },
    /// `place` counts among the copies that all the batch's blocks or threads have.
    Memory {
        region: usize,
        place: usize,
    },
}

/// What made a byte.
pub(crate) enum Origin {
    /// That is not followed, and the history says so.
    Unknown,
    Copied(Vec<Spot>),
    /// The operation's instruction, whose result begins at `byte`. An operand is what begins at its spot,
    /// or else zero, with some bits flipped.
    Computed {
        byte: usize,
        operands: Vec<(Option<Spot>, u64)>,
    },
    /// As that, for a result that went to memory and to no register.
    Stored {
        byte: usize,
        result: u64,
        operands: Vec<(Option<Spot>, u64)>,
    },
}

/// A register, as it was.
#[derive(Clone)]
struct Snapshot {
    column: Rc<[u8]>,
    bytes: usize,
    /// Whether any of it may come from a buffer or from floating point, unlike an index or an address.
    is_data: bool,
}

/// One operation, as some lanes took it.
pub(crate) struct Event {
    pub(super) at: usize,
    pub lanes: Mask,
    pub block_lanes: usize,
    inputs: SmallVec<[Snapshot; 3]>,
    outputs: SmallVec<[Snapshot; 1]>,
    pub(super) touched: Vec<Touched>,
    /// Each lane of an atomic in turn, with what memory held before and after.
    pub(super) turns: Vec<(usize, u64, u64)>,
    /// The shared memory of all the batch's blocks, and the size of one, if it was read with no load.
    shared: Option<(Rc<[u8]>, usize)>,
    /// The memory that it took.
    cost: usize,
}

impl Snapshot {
    fn lane(&self, lane: usize) -> u64 {
        little_endian(&self.column[lane * self.bytes..][..self.bytes])
    }
}

impl Event {
    pub fn input(&self, input: usize, lane: usize) -> u64 {
        self.inputs[input].lane(lane)
    }

    pub fn input_bytes(&self, input: usize) -> usize {
        self.inputs[input].bytes
    }

    pub(super) fn is_data(&self, input: usize) -> bool {
        self.inputs[input].is_data
    }

    pub(super) fn output(&self, output: usize, lane: usize) -> u64 {
        self.outputs[output].lane(lane)
    }

    /// One of the bytes that a lane loaded. A copy that is cut short has zeros for the rest.
    pub fn loaded(&self, lane: usize, byte: usize) -> Origin {
        let load =
            self.touched.iter().find(|it| !it.is_write && it.lanes.has(lane) && byte < it.length);
        let spot =
            load.map(|load| Spot::Memory { region: load.region, place: load.places[lane] + byte });
        Origin::Copied(Vec::from_iter(spot))
    }

    /// A byte in the shared memory of a lane's block.
    pub fn in_shared(&self, lane: usize, offset: usize) -> Spot {
        let size = self.shared.as_ref().map_or(0, |(_, size)| *size);
        Spot::Memory {
            region: Space::Shared as usize,
            place: lane / self.block_lanes * size + offset,
        }
    }

    /// What began at a spot, in a register, in shared memory, or among the bytes that an access kept.
    pub(super) fn read(&self, spot: Spot, bytes: usize) -> u64 {
        little_endian(match (spot, &self.shared) {
            (Spot::Input { input, lane, byte }, _) => {
                &self.inputs[input].column[lane * self.input_bytes(input) + byte..][..bytes]
            }
            (Spot::Memory { region, place }, Some((shared, _)))
                if region == Space::Shared as usize =>
            {
                &shared[place..][..bytes]
            }
            (Spot::Memory { region, place }, _) => {
                let mut reads =
                    self.touched.iter().filter(|it| !it.is_write && it.region == region);
                reads.find_map(|read| read.held_at(place, bytes)).unwrap_or_default()
            }
        })
    }
}

#[derive(Default)]
pub(super) struct Batch {
    pub index: u64,
    pub events: VecDeque<Event>,
    /// Whether its first events were dropped.
    pub is_cut: bool,
    wrote_element: bool,
    cost: usize,
}

pub(crate) struct Trace {
    /// The element's region, and its bytes there.
    pub(super) element: (usize, Range<usize>),
    /// By their turn.
    pub(super) batches: BTreeMap<u64, Batch>,
    /// For each region of the grid, a range that holds all that the dropped events wrote there.
    pub(super) lost: BTreeMap<usize, Range<usize>>,
    /// The turns of the batches that are kept though they did not write the element.
    bystanders: VecDeque<u64>,
    cost: usize,
    bystanders_cost: usize,
    is_of_grid: Vec<bool>,
    /// For each register, whether it holds data; and its copy, if it has not been written since.
    is_data: Vec<bool>,
    snapshots: Vec<Option<Snapshot>>,
    shared: Option<Rc<[u8]>>,
    /// Those of the operations under way.
    pending: Vec<Event>,
}

impl Trace {
    pub fn new(code: &Code, region: usize, bytes: Range<usize>) -> Self {
        Self {
            element: (region, bytes),
            batches: BTreeMap::new(),
            lost: BTreeMap::new(),
            bystanders: VecDeque::new(),
            cost: 0,
            bystanders_cost: 0,
            is_of_grid: code.regions.iter().map(|region| region.scope == Scope::Grid).collect(),
            is_data: vec![false; code.registers.len()],
            snapshots: vec![None; code.registers.len()],
            shared: None,
            pending: Vec::new(),
        }
    }

    fn snapshot(&mut self, machine: &Machine, register: Register, cost: &mut usize) -> Snapshot {
        let copy = || {
            let column = machine.registers.column(register);
            *cost += column.bytes.len();
            Snapshot {
                column: column.bytes.into(),
                bytes: column.holder.bytes,
                is_data: self.is_data[register],
            }
        };
        self.snapshots[register].get_or_insert_with(copy).clone()
    }

    fn lose(&mut self, event: &Event) {
        self.cost -= event.cost;
        for store in event.touched.iter().filter(|it| it.is_write && self.is_of_grid[it.region]) {
            let (own, lost) = (store.hull(), self.lost.entry(store.region));
            let lost = lost.or_insert(own.clone());
            *lost = lost.start.min(own.start)..lost.end.max(own.end);
        }
    }

    fn drop_oldest_bystander(&mut self) -> Option<()> {
        let batch = self.batches.remove(&self.bystanders.pop_front()?)?;
        self.bystanders_cost -= batch.cost;
        batch.events.iter().for_each(|event| self.lose(event));
        Some(())
    }

    fn keep(&mut self, event: Event) {
        let (region, bytes) = &self.element;
        let mut batch = self.batches.last_entry().expect("a batch has started");
        let batch = batch.get_mut();
        batch.wrote_element |=
            event.touched.iter().any(|it| it.is_write && it.region == *region && it.meets(bytes));
        (batch.cost, self.cost) = (batch.cost + event.cost, self.cost + event.cost);
        batch.events.push_back(event);
        while self.cost > MAX_BYTES && self.drop_oldest_bystander().is_some() {}
        while self.cost > MAX_BYTES {
            let mut oldest = self.batches.first_entry().expect("something is kept");
            match oldest.get_mut().events.pop_front() {
                Some(event) => {
                    oldest.get_mut().is_cut = true;
                    self.lose(&event);
                }
                None => _ = oldest.remove(),
            }
        }
    }
}

impl Touched {
    fn hull(&self) -> Range<usize> {
        let (mut first, mut last) = (usize::MAX, 0);
        self.lanes.for_each(|lane| {
            (first, last) = (first.min(self.places[lane]), last.max(self.places[lane]))
        });
        first..last + self.length
    }

    fn meets(&self, bytes: &Range<usize>) -> bool {
        let mut meets = false;
        self.lanes.for_each(|lane| {
            meets |=
                (self.places[lane] < bytes.end) & (bytes.start < self.places[lane] + self.length)
        });
        meets
    }
}

impl Recorder for Trace {
    fn sees_start(&mut self, index: u64) {
        let last = self.batches.last_key_value();
        let turn = last.map_or(0, |(turn, _)| turn + 1);
        if let Some((turn, batch)) = last.filter(|(_, batch)| !batch.wrote_element) {
            self.bystanders.push_back(*turn);
            self.bystanders_cost += batch.cost;
        }
        self.batches.insert(turn, Batch { index, ..Batch::default() });
        while self.bystanders_cost > MAX_BYSTANDERS_BYTES && self.drop_oldest_bystander().is_some()
        {
        }
        self.is_data.fill(false);
        self.snapshots.fill(None);
        self.shared = None;
    }

    fn sees_before(&mut self, machine: &Machine, (at, lanes): Party) {
        let (code, mut cost) = (machine.setup.code, size_of::<Event>());
        let operation = &code.operations[at];
        // An address is not followed.
        let inputs = if matches!(operation.action, Action::Load(_) | Action::Copy { .. }) {
            &[][..]
        } else {
            &operation.inputs
        };
        let is_of_indices = matches!(operation.action, Action::Integer(_) | Action::AcrossWave(_))
            && !inputs.iter().any(|input| self.is_data[*input]);
        if is_of_indices && (lanes == machine.alive || !self.is_data[operation.outputs[0]]) {
            (self.is_data[operation.outputs[0]], self.snapshots[operation.outputs[0]]) =
                (false, None);
            return;
        }
        let inputs = inputs.iter().map(|input| self.snapshot(machine, *input, &mut cost)).collect();
        let shared =
            matches!(&operation.action, Action::Collective(it) if it.reads_shared()).then(|| {
                let all = self.shared.get_or_insert_with(|| {
                    cost += machine.memory.private[Space::Shared as usize].len();
                    machine.memory.private[Space::Shared as usize][..].into()
                });
                (all.clone(), code.regions[Space::Shared as usize].size)
            });
        let (outputs, touched, turns) = Default::default();
        let block_lanes = machine.setup.shape.block_lanes();
        self.pending.push(Event {
            at,
            lanes,
            block_lanes,
            inputs,
            outputs,
            touched,
            turns,
            shared,
            cost,
        });
    }

    fn sees_turn(&mut self, lane: usize, old: u64, new: u64) {
        let event = self.pending.last_mut().expect("an atomic is under way");
        event.turns.push((lane, old, new));
        event.cost += size_of_val(&event.turns[0]);
    }

    fn sees_after(&mut self, machine: &mut Machine) {
        while let Some(mut event) = self.pending.pop() {
            let operation = &machine.setup.code.operations[event.at];
            event.touched = machine.memory.touched.take().unwrap_or_default();
            for access in &event.touched {
                event.cost += size_of_val(&access.places[..]) + access.held.len();
                self.shared.take_if(|_| access.is_write && access.region == Space::Shared as usize);
            }
            let is_parameter =
                event.touched.first().is_some_and(|it| it.region == Space::Parameters as usize);
            for output in operation.outputs.iter().copied() {
                self.is_data[output] =
                    !is_parameter || self.is_data[output] && event.lanes != machine.alive;
                self.snapshots[output] = None;
                if operation.instruction().is_some() {
                    event.outputs.push(self.snapshot(machine, output, &mut event.cost));
                }
            }
            self.keep(event);
        }
    }
}
