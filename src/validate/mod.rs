//! Checks the models against what real cards returned.

mod capture;
mod cases;
mod journal;
mod live;
mod replay;
mod report;
mod save;
#[cfg(feature = "wgpu")]
mod survey;

use std::path::PathBuf;

pub use live::live;
pub use replay::replay;
pub use report::{Mismatch, PassedOver, Report};
#[cfg(feature = "wgpu")]
pub use survey::{Resemblance, Survey, survey};

use crate::{Error, ErrorKind, Result, error::Quoted};

/// How much to check.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to check every block of every sweep, and not only a seeded sample.
    pub exhaustive: bool,
    /// Only the instructions whose names hold this text; `*` stands for anything.
    pub only: Option<String>,
    /// Chooses the sample.
    pub seed: u64,
    /// For [`replay`]: a file that remembers which sweeps have matched, so that a run can resume.
    pub journal: Option<PathBuf>,
    /// For [`live`]: a new folder, to hold what the card returned.
    pub save: Option<PathBuf>,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The steps that are done.
    pub done: usize,
    /// All the steps.
    pub total: usize,
    /// What is being checked now.
    pub current: &'a str,
}

impl Options {
    fn filter(&self) -> Result<impl Fn(&str) -> bool + use<>> {
        let only = self.only.as_deref().unwrap_or_default();
        let anywhere = format!("*{}*", only.trim_matches('*')).replace("**", "*");
        let pattern = glob::Pattern::new(&anywhere.to_lowercase()).map_err(|error| {
            Error::new(
                ErrorKind::UnknownName,
                format!("bad pattern {}: {}", Quoted(only), error.msg),
            )
        })?;
        Ok(move |name: &str| pattern.matches(&name.to_lowercase()))
    }
}

/// SplitMix64, so that a seed means the same on every host and in every release.
struct Random(u64);

impl Random {
    fn new(seed: u64, name: &str) -> Self {
        Self(name.bytes().fold(seed, |state, byte| Self(state ^ u64::from(byte)).next()))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ z >> 31
    }
}
