//! Every test that needs nothing but Rust. One binary links faster than many.

mod amd;
mod api;
mod arm;
mod bytes;
mod captures;
mod command;
mod common;
mod docs;
mod exact;
mod expressions;
mod fuzz;
mod kernels;
mod matrix;
mod oracle;
mod patterns;
mod ptxas;
mod quantize;
mod searches;
mod text;
mod user_cases;
mod validate;
mod vectors;
mod x86;
