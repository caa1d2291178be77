//! gpufloat for C and C++. The comments on the exported items become those of the header.

mod calls;
mod handle;
mod status;

pub use calls::*;
pub use handle::*;
pub use status::*;
