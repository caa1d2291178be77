//! Which model a real card is compared with.

use serde::Serialize;

use super::no_device;
use crate::{Chip, Error, ErrorKind, Result, Vendor};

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

    /// An AMD card of this target, such as `gfx942`. One with no model gets another of its generation.
    pub fn amd(name: impl Into<String>, driver: impl Into<String>, target: &str) -> Result<Self> {
        let name = name.into();
        let in_common = |chip: &Chip| {
            chip.name().bytes().zip(target.bytes()).take_while(|(a, b)| a == b).count()
        };
        let is_kin = |chip: &Chip| {
            chip.vendor() == Vendor::Amd
                && chip.name().len() == target.len()
                && in_common(chip) + 2 >= target.len()
        };
        let chip = Chip::all().filter(is_kin).max_by_key(in_common).ok_or_else(|| {
            no_device(format_args!(
                "{name} is {target}, and no chip of that generation has a model"
            ))
        })?;
        Ok(Self { name, driver: driver.into(), chip, known: chip.name() == target })
    }

    /// It is an error if that is no target of this card's model.
    pub(crate) fn check_is(&self, chip: Chip) -> Result<()> {
        let own = self.chip.compute_capability();
        if chip.name() == self.chip.name() || own.is_some() && own == chip.compute_capability() {
            return Ok(());
        }
        let message =
            format!("the card is {}, modelled as {}, and not {chip}", self.name, self.chip);
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}
