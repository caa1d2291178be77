//! Tools that rewrite tables in gpufloat's source and docs.

#[path = "../../models/nvidia/mufu/datapath.rs"]
mod datapath;
mod fit;
mod library;
#[path = "../../models"]
mod models {
    pub mod f32_bits;
}

use std::{fs, path::Path, process::ExitCode};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage:
  cargo xtask fit TABLES         fit the approximate unit's coefficients to a folder of result tables
  cargo xtask library [NAME...]  measure these of CUDA's functions, or all, for docs/cuda-math.md";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let outcome = match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["fit", tables] => fit::source(Path::new(tables)).and_then(|source| {
            Ok(fs::write(
                concat!(env!("CARGO_MANIFEST_DIR"), "/../models/nvidia/mufu/tables.rs"),
                source,
            )?)
        }),
        ["library", names @ ..] => library::measure(names),
        _ => Err(USAGE.into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}
