//! Numbers to and from text, exactly, and without the host's floating-point unit.

mod parse;
mod print;

pub(crate) use parse::{Digits, Literal, bad_number, items, parse_hex};
pub(crate) use print::decimal;
