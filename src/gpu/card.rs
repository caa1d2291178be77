//! Which model a real card is compared with.

use serde::Serialize;

use super::no_device;
use crate::{Chip, Result};

/// A real GPU, and the model that stands for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Card {
    /// What its driver calls it.
    pub name: String,
    /// Its driver.
    pub driver: String,
    /// The model of its chip, or else of the nearest older one.
    pub chip: Chip,
    /// Whether the model is of this very chip.
    pub known: bool,
}

impl Card {
    /// An NVIDIA card of compute capability `sm`, such as 86.
    pub fn nvidia(name: impl Into<String>, driver: impl Into<String>, sm: u32) -> Result<Self> {
        let name = name.into();
        let is_own = |chip: &Chip| chip.compute_capability() == Some(sm);
        // Only its name tells whether a Turing card has tensor cores.
        let own = name.parse().ok().filter(is_own).or(Chip::all().filter(is_own).last());
        // A newer card can run PTX only for a target without a suffix.
        let plain =
            Chip::all().filter(|chip| chip.name().ends_with(|last: char| last.is_ascii_digit()));
        let older =
            plain.filter(|chip| chip.compute_capability().is_some_and(|known| known < sm)).last();
        let chip = own
            .or(older)
            .ok_or_else(|| no_device(format_args!("{name} is sm_{sm}, older than any model")))?;
        Ok(Self { name, driver: driver.into(), chip, known: own.is_some() })
    }
}
