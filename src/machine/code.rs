//! A kernel, as the machine runs it: one list of operations on registers and regions of memory.

use std::sync::Arc;

use super::{AcrossWave, Event, Function, Machine, Mask, Modal, Origin, Stop};
use crate::{Instruction, Type};

/// A place in [`Code::registers`].
pub(crate) type Register = usize;

#[derive(Clone, Default)]
pub(crate) struct Code {
    pub operations: Vec<Operation>,
    pub registers: Vec<Declared>,
    /// The place among the operations that each label stands for.
    pub labels: Vec<usize>,
    /// Those of each [`Space`], and then one for each global variable.
    pub regions: Vec<Region>,
    /// If its threads run in waves, the lanes of one. These never part, and a block takes whole waves:
    /// the code itself masks the lanes that have no thread.
    pub wave: Option<usize>,
    /// Each has an entry for every lane of a wave.
    pub lane_tables: Vec<Vec<u32>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub bytes: usize,
    pub start: Start,
}

/// What a register holds when a thread starts. Only the first two kinds are ever written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Start {
    Unwritten,
    /// Each lane that matters is written before it is read, and by an earlier operation.
    Anything,
    Constant(u64),
    /// The thread's index in its block, along x, y or z.
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    /// The thread's place in its block, with x running fastest.
    Rank,
    /// Its lane's entry in one of [`Code::lane_tables`].
    OfLane(usize),
    /// The bytes of the block's shared memory.
    SharedSize,
}

/// Every byte that nothing wrote. It makes a NaN in each of the formats that have one.
pub(crate) const UNWRITTEN: u8 = 0xff;

#[derive(Clone)]
pub(crate) struct Operation {
    pub line: usize,
    /// The user's own file and line.
    pub origin: Option<(Arc<str>, u64)>,
    /// Only the threads in which this predicate is not zero take part.
    pub guard: Option<Register>,
    pub action: Action,
    pub inputs: Vec<Register>,
    pub outputs: Vec<Register>,
}

#[derive(Clone)]
pub(crate) enum Action {
    Float(Instruction),
    Modal(Arc<Modal>),
    Integer(Function),
    /// It takes no guard.
    AcrossWave(AcrossWave),
    /// From the address that is the input, an element into each output.
    Load(Access),
    /// To the address that is the first input, an element from each of the others.
    Store(Access),
    /// As a store, but what is there is combined with the other inputs. Any output gets the old value.
    Atomic(Access, Update),
    /// The inputs are the address to copy to, the one to copy from, and how many bytes to take. The
    /// rest of the `bytes` become zeros.
    Copy {
        to: Access,
        from: Access,
        bytes: usize,
    },
    Branch(usize),
    Exit,
    /// Stops the run, for this reason.
    Trap(&'static str),
    /// The run goes on, but its report says this of the line.
    Caution(&'static str),
    /// The lanes of its warp that take it together. Where that is not all, the report says this.
    ActiveLanes(&'static str),
    /// The inputs are its number, how many threads it waits for (zero for all), and a predicate. Any
    /// outputs get how many of those threads have it true, and how many there are.
    Barrier {
        waits: bool,
    },
    /// Unless a thread takes it alone, the first input names the lanes of the warp that are waited for.
    Collective(Arc<dyn Collective>),
}

/// Threads that have met at one operation.
pub(crate) type Party = (usize, Mask);

/// What the threads of a warp, or of several, do together.
pub(crate) trait Collective: Send + Sync {
    /// There are several parties where the threads stand at different copies of the operation.
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop>;

    /// How many neighbouring warps take part.
    fn warps(&self) -> usize {
        1
    }

    /// Whether a thread asks it of its block's hardware alone. Then it waits for nobody, no input names
    /// lanes, and the one party is that thread.
    fn is_alone(&self) -> bool {
        false
    }

    /// How many steps it counts as, for each warp.
    fn steps(&self) -> u64 {
        4
    }

    fn instruction(&self) -> Option<&Instruction> {
        None
    }

    /// Whether it reads shared memory other than by a load.
    fn reads_shared(&self) -> bool {
        false
    }

    /// What made a byte of an output in one lane, for the history of an element.
    fn origin(&self, _event: &Event, _output: usize, _lane: usize, _byte: usize) -> Origin {
        Origin::Unknown
    }

    /// Likewise, for a byte of those that a lane stored. `store` is a place among the event's accesses.
    fn origin_of_stored(
        &self,
        _event: &Event,
        _store: usize,
        _lane: usize,
        _byte: usize,
    ) -> Origin {
        Origin::Unknown
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub space: Space,
    /// It is added to the address.
    pub offset: u64,
    /// That of each element.
    pub kind: Type,
    /// Whether the text gives only the size of that type.
    pub is_untyped: bool,
    /// Whether the thread may be waiting for another to write there.
    pub polls: bool,
    pub may_be_misaligned: bool,
}

impl Access {
    pub fn new(space: Space, kind: Type) -> Self {
        Self { space, offset: 0, kind, is_untyped: false, polls: false, may_be_misaligned: false }
    }
}

#[derive(Clone)]
pub(crate) enum Update {
    Integer(Function),
    /// The memory system has adders of its own, while shared memory uses the thread's.
    Float {
        global: Instruction,
        shared: Instruction,
    },
}

/// The first four are regions, and an address in one of them counts from its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Parameters = 1,
    Constants,
    Shared,
    Local,
    /// Any of the regions that follow, by its generic address.
    Global,
    /// Any region.
    Generic,
}

/// A generic address is a region's number and then so many bits of offset. So null points nowhere,
/// and an access that strays from one buffer never reaches another.
pub(crate) const OFFSET_BITS: u32 = 40;

pub(crate) fn address_of(region: usize) -> u64 {
    (region as u64) << OFFSET_BITS
}

pub(crate) fn region_of(address: u64) -> usize {
    (address >> OFFSET_BITS) as usize
}

pub(crate) fn offset_of(address: u64) -> usize {
    (address % (1 << OFFSET_BITS)) as usize
}

impl Space {
    /// The generic address of its own address zero.
    pub fn base(self) -> u64 {
        if self.is_region() { address_of(self as usize) } else { 0 }
    }

    pub fn is_region(self) -> bool {
        !matches!(self, Self::Global | Self::Generic)
    }
}

#[derive(Clone)]
pub(crate) struct Region {
    /// What a message calls it.
    pub name: String,
    pub scope: Scope,
    pub size: usize,
    /// What its first bytes hold at the start. The rest are [`UNWRITTEN`].
    pub initial: Vec<u8>,
}

/// Who shares one copy of a region.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Grid,
    Block,
    Thread,
}

impl Region {
    pub fn empty(name: impl Into<String>, scope: Scope) -> Self {
        Self { name: name.into(), scope, size: 0, initial: Vec::new() }
    }
}

impl Operation {
    /// The inputs, and the guard.
    pub fn reads(&self) -> impl Iterator<Item = Register> + '_ {
        self.inputs.iter().copied().chain(self.guard)
    }

    pub fn instruction(&self) -> Option<&Instruction> {
        match &self.action {
            Action::Float(instruction) => Some(instruction),
            Action::Modal(modal) => Some(&modal.at_start),
            Action::Atomic(access, Update::Float { global, shared }) => {
                Some(if access.space == Space::Shared { shared } else { global })
            }
            Action::Collective(collective) => collective.instruction(),
            _ => None,
        }
    }

    /// The user's own file and line.
    pub fn source(&self) -> Option<String> {
        self.origin.as_ref().map(|(file, line)| format!("{file}:{line}"))
    }

    /// Its line, and the user's own if that is known.
    pub fn place(&self) -> String {
        match &self.origin {
            Some((file, line)) => format!("line {} ({file}:{line})", self.line),
            None => format!("line {}", self.line),
        }
    }
}

impl Code {
    pub fn new() -> Self {
        let regions = [
            ("nothing", Scope::Grid),
            ("the parameters", Scope::Grid),
            ("constant memory", Scope::Grid),
            ("shared memory", Scope::Block),
            ("local memory", Scope::Thread),
        ];
        Self {
            regions: regions.map(|(name, scope)| Region::empty(name, scope)).into(),
            ..Self::default()
        }
    }

    pub fn register(&mut self, bytes: usize, start: Start) -> Register {
        self.registers.push(Declared { bytes, start });
        self.registers.len() - 1
    }

    pub fn label(&mut self) -> usize {
        self.labels.push(0);
        self.labels.len() - 1
    }

    /// The label stands for the next operation.
    pub fn place(&mut self, label: usize) {
        self.labels[label] = self.operations.len();
    }

    pub fn constant_in(&self, register: Register) -> Option<u64> {
        match self.registers[register].start {
            Start::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.operations.iter().filter_map(Operation::instruction)
    }

    /// Drops the operations for which `keep` gives false, and keeps the labels true.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &Operation) -> bool) {
        let (mut moved_to, mut kept) = (Vec::new(), 0);
        self.operations.retain(|operation| {
            let stays = keep(moved_to.len(), operation);
            moved_to.push(kept);
            kept += usize::from(stays);
            stays
        });
        self.labels.iter_mut().for_each(|place| *place = *moved_to.get(*place).unwrap_or(&kept));
    }
}
