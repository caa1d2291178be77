//! gpufloat for C and C++. The comments on the exported items become those of the header.

mod columns;
mod flags;
mod handle;
mod one_case;
mod status;

pub use columns::*;
pub use flags::*;
pub use handle::*;
pub use one_case::*;
pub use status::*;
