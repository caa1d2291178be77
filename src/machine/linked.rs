//! What a reader makes of a kernel: its code, and how it is launched.

use super::{Code, Space, offset_of};
use crate::Type;

/// The most bytes of each space. No card has more, except of global memory.
pub(crate) const MAX_PARAMETER_BYTES: usize = 32 << 10;
/// What an H100 or a B200 gives a block. No chip has more, and a matrix descriptor reaches little further.
pub(crate) const MAX_SHARED_BYTES: usize = 227 << 10;
pub(crate) const MAX_LOCAL_BYTES: usize = 512 << 10;
pub(crate) const MAX_GLOBAL_BYTES: usize = 1 << 30;
/// The most variables of the module that one kernel may name.
pub(crate) const MAX_VARIABLES: usize = 4096;

/// A kernel, and what it takes to launch it.
pub(crate) struct Linked {
    pub code: Code,
    pub is_kernel: bool,
    pub returns: Vec<Placed>,
    pub parameters: Vec<Placed>,
    /// Those in global and constant memory that the code names.
    pub variables: Vec<Placed>,
    /// What the launch itself leaves among the parameters, each with its offset and its bytes.
    pub hidden: Vec<(Hidden, usize, usize)>,
    /// Where dynamic shared memory begins.
    pub static_shared: usize,
    pub uses_dynamic_shared: bool,
    pub required_block: Option<[u32; 3]>,
    pub most_threads: Option<u64>,
    /// What every report is to say.
    pub notes: Vec<String>,
    /// The names of the functions that it is made of.
    pub functions: Vec<String>,
}

/// A variable, and where it lies.
#[derive(Clone)]
pub(crate) struct Placed {
    pub name: String,
    pub space: Space,
    /// A generic one.
    pub address: u64,
    pub bytes: usize,
    /// That of each element.
    pub kind: Type,
    pub is_array: bool,
    pub is_untyped: bool,
    pub is_pointer: bool,
    pub is_initialised: bool,
    /// Whether its argument is a size, and the kernel gets the address of so much shared memory.
    pub asks_for_shared: bool,
}

/// A number that a kernel finds in memory, and that no argument gives.
#[derive(Clone, Copy)]
pub(crate) enum Hidden {
    Constant(u64),
    /// Along x, y or z: the blocks of the grid, the threads of a block, and those of the grid.
    Blocks(usize),
    BlockSize(usize),
    Threads(usize),
    /// How many axes the launch uses.
    Axes,
    DynamicShared,
    SharedSize,
}

impl Placed {
    /// One value of a known type.
    pub fn new(name: &str, space: Space, address: u64, kind: Type) -> Self {
        let [is_array, is_untyped, is_pointer, is_initialised, asks_for_shared] = [false; 5];
        Self {
            name: name.into(),
            space,
            address,
            bytes: kind.size(),
            kind,
            is_array,
            is_untyped,
            is_pointer,
            is_initialised,
            asks_for_shared,
        }
    }

    /// Where it lies in its region.
    pub fn offset(&self) -> usize {
        offset_of(self.address)
    }
}
