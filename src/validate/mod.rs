//! Checks the models against what real cards returned.

mod bound;
mod capture;
mod check;
mod column;
mod journal;
mod live;
mod markdown;
mod plan;
mod replay;
mod report;
mod save;
#[cfg(feature = "wgpu")]
mod survey;
mod tiles;

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

pub use live::live;
pub use replay::{captured_chip, replay};
pub use report::{Mismatch, PassedOver, Report};
#[cfg(feature = "wgpu")]
pub use survey::survey;

use crate::{
    Error, ErrorKind, Result,
    cases::{self, Random},
    error::Quoted,
    query::Progress,
};

/// How many random cases follow the corners.
const RANDOM_CASES: usize = 8192;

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
    /// For [`live`]: whether `save` may hold an earlier run on the same card, which this one goes on with.
    pub resumes: bool,
    /// For [`live`]: few random cases, so that the capture is small; and the card's digests of every sweep.
    pub is_brief: bool,
    /// For [`live`]: the cases of each form are thinned out to at most so many.
    pub most_cases: Option<std::num::NonZeroUsize>,
    /// For [`live`] on AMD's chips: this MODE alone, in place of five.
    pub mode: Option<String>,
    /// For [`live`]: what has not begun by then is passed over.
    pub time_limit: Option<Duration>,
    /// For [`live`]: once this is set, from any thread, the run ends with an error.
    pub stop: Arc<AtomicBool>,
}

impl Options {
    fn filter(&self) -> Result<impl Fn(&str) -> bool + use<>> {
        let only = self.only.as_deref().unwrap_or_default();
        let anywhere = format!("*{}*", only.trim_matches('*')).replace("**", "*");
        let pattern = glob::Pattern::new(&anywhere.to_ascii_lowercase()).map_err(|error| {
            Error::new(
                ErrorKind::UnknownName,
                format!("bad pattern {}: {}", Quoted(only), error.msg),
            )
        })?;
        Ok(move |name: &str| pattern.matches(&name.to_ascii_lowercase()))
    }
}
