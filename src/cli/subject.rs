//! The arguments that say what is run, in the library's terms.

use crate::{
    Vendor,
    gpu::{Card, Gpu},
    program::{Options, Program, Source},
    query::Chips,
};

use super::{
    Result,
    arguments::{Backend, Compiling, Device, Subject},
    output::say,
};

pub const CHIP_IS_NEEDED: &str = "--chip is needed, unless the back end is a card";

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

    /// The card and its own instruction, if a card is asked for.
    pub fn on_card(&self, device: &Device) -> Result<Option<(Gpu, Program)>> {
        let Some(vendor) = device.vendor()? else { return Ok(None) };
        if self.mode.is_some() && vendor != Vendor::Amd {
            return Err("--mode is for AMD's chips, and --backend cuda for NVIDIA's".into());
        }
        let source = self.source()?;
        if source.instruction().is_none() {
            return Err("here a card runs one instruction, and no expression or kernel".into());
        }
        let gpu = Gpu::open(vendor, device.card.unwrap_or(0))?;
        check_chip(gpu.card(), &self.chip)?;
        let options = Options { mode: self.mode.clone(), ..Options::default() };
        let program = Program::new(gpu.card().chip, &source, &options)?;
        Ok(Some((gpu, program)))
    }
}

impl Device {
    /// Whose card is asked for. There is never a silent fall-back to the model.
    pub fn vendor(&self) -> Result<Option<Vendor>> {
        match self.backend {
            Some(Backend::Cuda) => Ok(Some(Vendor::Nvidia)),
            Some(Backend::Hip) => Ok(Some(Vendor::Amd)),
            _ if self.card.is_some() => Err("--card needs --backend cuda or --backend hip".into()),
            _ => Ok(None),
        }
    }
}

pub fn check_chip(card: &Card, names: &[String]) -> Result {
    for name in names.iter().flat_map(|names| names.split(',')) {
        card.check_is(crate::chip(name)?)
            .map_err(|error| format!("--chip names {name}, but {error}"))?;
    }
    Ok(())
}
