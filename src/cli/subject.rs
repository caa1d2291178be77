//! The arguments that say what is run, in the library's terms.

use gpufloat::{
    gpu::{Card, Cuda},
    program::{Options, Program, Source},
    query::Chips,
};

use crate::{
    Result,
    arguments::{Backend, Device, Subject},
};

impl Subject {
    pub fn source(&self) -> Result<Source> {
        Ok(Source::open(&self.source)?)
    }

    pub fn chips(&self, default: Chips) -> Result<Chips> {
        Ok(if self.chip.is_empty() { default } else { self.chip.join(",").parse()? })
    }

    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.mode = self.mode.clone();
        options.types = (!self.types.is_empty()).then(|| self.types.join(","));
        (options.contract, options.ftz, options.division) =
            (self.contract, self.ftz, self.division);
        options
    }

    /// On one chip.
    pub fn program(&self) -> Result<Program> {
        let chips = if self.chip.is_empty() {
            Chips::One
        } else {
            Chips::Named(vec![self.chip.join(",").parse()?])
        };
        Ok(chips.programs(&self.source()?, &self.options())?.remove(0))
    }

    /// The card, if one is asked for. There is never a silent fall-back to the model.
    pub fn card(&self, device: &Device) -> Result<Option<Cuda>> {
        if device.backend != Some(Backend::Cuda) {
            return Ok(None);
        }
        if self.mode.is_some() {
            return Err("--mode is for AMD's chips, and --backend cuda for NVIDIA's".into());
        }
        if self.source()?.instruction().is_none() {
            return Err("--backend cuda runs one instruction, and no expression or kernel".into());
        }
        let cuda = Cuda::open()?;
        check_chip(cuda.card(), &self.chip)?;
        Ok(Some(cuda))
    }
}

pub fn check_chip(card: &Card, names: &[String]) -> Result {
    for name in names.iter().flat_map(|names| names.split(',')) {
        if gpufloat::chip(name)?.compute_capability() != card.chip.compute_capability() {
            return Err(format!(
                "--chip names {name}, but the card is {}, modelled as {}",
                card.name, card.chip
            )
            .into());
        }
    }
    Ok(())
}
