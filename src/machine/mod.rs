//! The machine that runs kernels, whoever their vendor. A reader turns text into [`Code`].
//!
//! A register is a column with a lane for each thread, and an operation is one vector loop over the
//! threads that stand at it. Small blocks run side by side, as a batch of up to 1024 lanes. The
//! machine has no floating-point arithmetic of its own: each such operation is a chip's instruction.

mod allocate;
mod barrier;
mod code;
mod execute;
mod flow;
mod fragment;
mod functions;
mod grid;
mod influence;
mod integer;
mod journal;
mod lineage;
mod linked;
mod mask;
mod matrix_move;
mod memory;
mod modal;
mod names;
mod registers;
mod schedule;
mod shape;
mod simplify;
mod tensor_map;
mod tensor_memory;
mod tile;
mod tile_product;
mod trace;
mod transfer;
mod warp;
mod wave;

pub(crate) use code::*;
pub(crate) use execute::{MOST_ACCESSED, Machine, Record, Setup, Stop, Watcher};
pub(crate) use flow::Flow;
pub(crate) use fragment::{Fragment, Packing, SharedTile, Source};
pub(crate) use functions::{function, unsigned};
pub(crate) use grid::run_grid;
pub(crate) use integer::{Function, Value, functions, next_column, result_column};
pub(crate) use lineage::{Lineage, Made, Term};
pub(crate) use linked::*;
pub(crate) use mask::{MOST_LANES, Mask, WARP};
pub(crate) use matrix_move::MatrixMove;
pub(crate) use memory::{Buffer, Buffers};
pub(crate) use modal::Modal;
pub(crate) use names::{choose_entry, is_cpp_name_of, is_whole_name_of};
pub(crate) use schedule::DISPATCH_STEPS;
pub(crate) use shape::Shape;
pub(crate) use tensor_map::{ELEMENTS, MAP_BYTES, TensorMap};
pub(crate) use tensor_memory::{COLUMN_BYTES, TENSOR_COLUMNS, TensorProduct};
pub(crate) use tile::Adder;
pub(crate) use tile_product::TileProduct;
pub(crate) use trace::{Event, Origin, Recorder, Spot, Trace};
pub(crate) use transfer::{BoxElement, Transfer};
pub(crate) use warp::{Reduction, Shuffle, Vote};
pub(crate) use wave::AcrossWave;
