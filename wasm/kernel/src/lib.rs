//! Whole kernels, for JavaScript. The modules in `../js/kernel` are its interface.

mod arguments;
#[path = "../../src/boundary.rs"]
mod boundary;
mod buffer;
mod fill;
mod kernel;
