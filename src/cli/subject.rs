//! The arguments that say what is run, in the library's terms.

use crate::{
    gpu::{Card, Cuda},
    program::{Options, Program, Source},
    query::Chips,
};

use super::{
    Result,
    arguments::{Backend, Compiling, Device, Subject},
    output::say,
};

impl Compiling {
    pub fn options(&self) -> Options {
        let Self { contract, division, fast_math, .. } = *self;
        let named = [
            self.prec_div.map(|is_on| format!("--prec-div={is_on}")),
            self.prec_sqrt.map(|is_on| format!("--prec-sqrt={is_on}")),
            self.std.as_ref().map(|dialect| format!("--std={dialect}")),
            (fast_math && self.ftz == Some(false)).then(|| "--ftz=false".into()),
        ];
        let flags = (self.macros.iter().map(|text| format!("-D{text}")))
            .chain(self.folders.iter().map(|folder| format!("-I{folder}")))
            .chain(named.into_iter().flatten())
            .chain(self.compiler_flag.iter().cloned());
        let (ftz, compiler) = (self.ftz == Some(true), self.compiler.clone());
        Options {
            contract,
            ftz,
            division,
            fast_math,
            compiler,
            flags: flags.collect(),
            ..Options::default()
        }
    }
}

impl Subject {
    pub fn source(&self) -> Result<Source> {
        Ok(Source::open(&self.source)?)
    }

    pub fn chips(&self, default: Chips) -> Result<Chips> {
        Ok(if self.chip.is_empty() { default } else { self.chip.join(",").parse()? })
    }

    pub fn options(&self) -> Options {
        let types = (!self.types.is_empty()).then(|| self.types.join(","));
        Options { mode: self.mode.clone(), types, ..self.compiling.options() }
    }

    /// On one chip.
    pub fn program(&self) -> Result<Program> {
        let chips = if self.chip.is_empty() {
            Chips::One
        } else {
            Chips::Named(vec![self.chip.join(",").parse()?])
        };
        let program = chips.programs(&self.source()?, &self.options())?.remove(0);
        // These commands print bare numbers, with no notes beside them.
        program
            .compiler()
            .iter()
            .for_each(|compiler| say(format_args!("note: compiled by {compiler}")));
        Ok(program)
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
        if crate::chip(name)?.compute_capability() != card.chip.compute_capability() {
            return Err(format!(
                "--chip names {name}, but the card is {}, modelled as {}",
                card.name, card.chip
            )
            .into());
        }
    }
    Ok(())
}
