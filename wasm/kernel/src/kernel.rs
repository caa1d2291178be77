//! A kernel on one chip, and its launches.

use gpufloat::{
    Cpu,
    kernel::{self, Launch, Parameter},
    program::Source,
    query::Progress,
};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::{
    arguments::Arguments,
    boundary::{Result, from_json, to_json},
};

#[wasm_bindgen]
extern "C" {
    /// Whoever is told how far a run has come. It must not throw.
    pub type Watcher;

    /// The run ends if this gives false.
    #[wasm_bindgen(method)]
    fn progress(this: &Watcher, done: usize, total: usize) -> bool;
}

impl Watcher {
    fn callback(&self) -> impl Fn(Progress) -> bool + Sync {
        |Progress { done, total, .. }| self.progress(done, total)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    grid: [u32; 3],
    block: [u32; 3],
    shared: Option<usize>,
    seed: Option<u64>,
    max_steps: Option<u64>,
    births: Option<bool>,
}

fn read_launch(json: &str) -> Result<Launch> {
    let Settings { grid, block, shared, seed, max_steps, births } = from_json(json)?;
    let mut launch = Launch::new(grid, block);
    launch.shared = shared.unwrap_or(launch.shared);
    launch.seed = seed.unwrap_or(launch.seed);
    launch.max_steps = max_steps.unwrap_or(launch.max_steps);
    launch.traces_births = births.unwrap_or(launch.traces_births);
    Ok(launch)
}

#[wasm_bindgen]
pub fn list_kernels(text: &str, is_ptx: bool) -> Result<Vec<String>> {
    Ok(if is_ptx { kernel::names_in_ptx(text)? } else { kernel::names_in_amdgcn(text)? })
}

#[wasm_bindgen]
pub struct Kernel(kernel::Kernel);

#[wasm_bindgen]
impl Kernel {
    #[wasm_bindgen(constructor)]
    pub fn new(
        text: &str,
        is_ptx: bool,
        entry: Option<String>,
        chip: &str,
        options: &str,
    ) -> Result<Self> {
        let read = if is_ptx { Source::ptx } else { Source::amdgcn };
        let source = read(text, entry.as_deref())?;
        Ok(Self(kernel::Kernel::new(chip.parse()?, &source, &from_json(options)?)?))
    }

    pub fn signature(&self) -> String {
        let describe = |parameter: &Parameter| {
            json!({
                "name": parameter.name(),
                "size": parameter.size(),
                "type": parameter.kind(),
                "may_be_pointer": parameter.may_be_pointer(),
            })
        };
        let parameters = Vec::from_iter(self.0.parameters().iter().map(describe));
        json!({ "name": self.0.name(), "chip": self.0.chip(), "parameters": parameters })
            .to_string()
    }

    pub fn explicit(&self) -> String {
        self.0.explicit_ptx().into()
    }

    pub fn run(
        &self,
        launch: &str,
        arguments: &mut Arguments,
        watcher: &Watcher,
    ) -> Result<String> {
        let (launch, arguments) = (read_launch(launch)?, arguments.lend(&[&self.0])?);
        to_json(self.0.run_with_progress(Cpu::detect()?, &launch, arguments, watcher.callback())?)
    }

    /// It gives the comparison, and its cause as a sentence.
    pub fn compare(
        &self,
        launch: &str,
        other: &Self,
        other_launch: &str,
        arguments: &mut Arguments,
        watcher: &Watcher,
    ) -> Result<String> {
        let sides = [(&self.0, &read_launch(launch)?), (&other.0, &read_launch(other_launch)?)];
        let lent = arguments.lend(&[&self.0, &other.0])?;
        let mut comparison = kernel::compare(Cpu::detect()?, sides, &lent, watcher.callback())?;
        arguments.keep(std::mem::take(&mut comparison.outputs));
        to_json((&comparison, comparison.parting.as_ref().map(|it| it.cause.to_string())))
    }
}
