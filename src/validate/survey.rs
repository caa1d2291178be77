//! Runs the trials of WGSL's operations on a card, through wgpu.

use super::{Options, Progress};
use crate::{
    Cpu, Error, ErrorKind, Result,
    gpu::Wgpu,
    query::{Survey, Trial},
};

/// Runs what WGSL reaches on the card, and compares it with every model that it might be.
pub fn survey(
    gpu: &Wgpu,
    cpu: Cpu,
    options: &Options,
    mut progress: impl FnMut(Progress),
) -> Result<Survey> {
    let wanted = options.filter()?;
    let (mut trials, others): (Vec<_>, Vec<_>) =
        Trial::all()?.into_iter().partition(|trial| wanted(trial.name()));
    if trials.is_empty() {
        let names: Vec<_> = others.iter().map(Trial::name).collect();
        return Err(Error::new(
            ErrorKind::UnknownName,
            format!("nothing was checked: the operations are {}", names.join(", ")),
        ));
    }
    let total = trials.len();
    for (done, trial) in trials.iter_mut().enumerate() {
        progress(Progress { done, total, current: trial.name() });
        let block = |high: u32| (0..1 << 20).map(|low| [high << 20 | low, 0, 0]).collect();
        let batches: Box<dyn Iterator<Item = Vec<[u32; 3]>>> = match trial.arity() {
            1 if options.exhaustive => Box::new((0..1 << 12).map(block)),
            _ => Box::new([trial.cases(options.seed)].into_iter()),
        };
        for cases in batches {
            let results = gpu.run(&trial.shader(), Trial::WORKGROUP, &cases)?;
            trial.record(cpu, &cases, &results)?;
        }
    }
    Ok(Survey::new(gpu.name().into(), gpu.driver(), &trials))
}
