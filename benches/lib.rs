//! What the benchmarks share: the registry's forms, their operands, and their peers.

mod columns;
mod forms;
mod from_c;
mod peers;
mod timing;

pub use columns::{Columns, Operands};
pub use forms::{Form, Operation, Work};
pub use from_c::additions_from_c;
pub use peers::Peer;
pub use timing::{ENOUGH, time};
