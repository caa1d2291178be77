//! What the benchmarks share: the registry's forms, their operands, and their peers.

mod columns;
mod forms;
mod peers;

pub use columns::{Columns, Operands};
pub use forms::{Form, Work};
pub use peers::Peer;
