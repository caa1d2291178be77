//! The vocabulary that chips are described in.

mod circuit;
mod dot;
mod element;
mod evidence;
mod instruction;
mod plan;
mod ready;
mod scalar_calls;
mod types;

pub(crate) use circuit::{Circuit, Part, Wire};
pub(crate) use element::{Column, ColumnMut, Columns, Holder};
pub use element::{Element, OperandSlices, Operands};
pub use evidence::Evidence;
pub use instruction::{Instruction, Outcome};
pub(crate) use plan::Plan;
pub use types::Type;
