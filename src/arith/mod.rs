//! Vendor-free integer arithmetic. Operations yield an unrounded [`Value`], and one function,
//! [`Rounder::round`], turns that into bits. No result depends on the host's floating-point unit.

pub(crate) mod constants;
mod flags;
mod integer;
mod observer;
mod operations;
mod round;
mod value;

pub use flags::Flags;
pub(crate) use integer::Integer;
pub use observer::Rule;
pub(crate) use observer::{Aligned, Event, Log, Observer, Rounded, TermName};
pub(crate) use round::Rounder;
pub use round::{Overflow, Rounding};
pub(crate) use value::{Kind, Value};
