//! Questions about a source.

use gpufloat::{
    Cpu,
    program::{Options, Source},
    query::{self, Chips, Progress, Side},
};
use wasm_bindgen::prelude::*;

use crate::{
    Result, from_json,
    program::{Program, signature},
    to_json,
};

#[wasm_bindgen]
extern "C" {
    /// Whoever is told how far a search has come. It must not throw.
    pub type Watcher;

    #[wasm_bindgen(method)]
    fn progress(this: &Watcher, done: usize, total: usize);
}

impl Watcher {
    fn callback(&self) -> impl FnMut(Progress) {
        |Progress { done, total, .. }| self.progress(done, total)
    }
}

/// What is run, where, and how.
#[wasm_bindgen]
pub struct Question {
    source: Source,
    chips: Option<Chips>,
    options: Options,
}

#[wasm_bindgen]
impl Question {
    #[wasm_bindgen(constructor)]
    pub fn new(
        text: &str,
        is_ptx: bool,
        entry: Option<String>,
        chips: Option<String>,
        options: &str,
    ) -> Result<Self> {
        Ok(Self {
            source: if is_ptx { Source::ptx(text, entry.as_deref())? } else { text.parse()? },
            chips: chips.as_deref().map(str::parse).transpose()?,
            options: from_json(options)?,
        })
    }

    /// For the calls that take one chip: it is an error to name several.
    pub fn on(mut self, chip: &str) -> Result<Self> {
        self.chips = Some(Chips::Named(vec![chip.parse()?]));
        Ok(self)
    }

    fn chips_or<'a>(&'a self, default: &'a Chips) -> &'a Chips {
        self.chips.as_ref().unwrap_or(default)
    }

    fn programs(&self, default: &Chips) -> Result<Vec<gpufloat::program::Program>> {
        Ok(self.chips_or(default).programs(&self.source, &self.options)?)
    }

    pub fn program(&self) -> Result<Program> {
        Ok(Program::new(self.programs(&Chips::One)?.remove(0)))
    }

    pub fn signatures(&self) -> Result<String> {
        to_json(Vec::from_iter(self.programs(&Chips::Handful)?.iter().map(signature)))
    }

    pub fn compare(&self, operands: Vec<String>) -> Result<String> {
        let chips = self.chips_or(&Chips::Handful);
        let report = query::eval(&self.source, &operands, chips, &self.options)?;
        to_json((&report, report.number_line()))
    }

    pub fn specials(&self, ranges: Vec<String>) -> Result<String> {
        to_json(query::specials(&self.source, &ranges, self.chips_or(&Chips::One), &self.options)?)
    }

    pub fn accuracy(
        &self,
        reference: Option<String>,
        search: &str,
        watcher: &Watcher,
    ) -> Result<String> {
        to_json(query::accuracy(
            &self.source,
            reference.as_deref(),
            self.chips_or(&Chips::One),
            &self.options,
            &from_json(search)?,
            Cpu::detect()?,
            watcher.callback(),
        )?)
    }

    pub fn diff(&self, other: &Self, search: &str, watcher: &Watcher) -> Result<String> {
        let (sides, search) = ([&self.side(), &other.side()], from_json(search)?);
        to_json(query::diff(sides, &search, Cpu::detect()?, watcher.callback())?)
    }

    fn side(&self) -> Side {
        let mut side = Side::new(self.source.clone(), self.options.clone());
        if let Some(Chips::Named(chips)) = &self.chips {
            side.chip = chips.first().copied();
        }
        side
    }
}
