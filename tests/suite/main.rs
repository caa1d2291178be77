//! Every test that needs nothing but Rust. One binary links faster than many.

mod amd;
mod api;
mod captures;
mod command;
mod common;
mod docs;
mod exact;
mod oracle;
mod patterns;
mod ptxas;
mod text;
mod validate;
mod vectors;
