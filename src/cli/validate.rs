//! `gpufloat validate`.

use std::process::ExitCode;

use gpufloat::{
    Cpu,
    gpu::Cuda,
    validate::{self, Options, Progress},
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{
    Result,
    arguments::{Output, Validate, Validator},
    check_chip,
};

const DIFFERENCES: u8 = 1;

pub fn run(arguments: Validate, cpu: Cpu) -> Result<ExitCode> {
    let mut options = Options::default();
    (options.exhaustive, options.only, options.seed) =
        (arguments.exhaustive, arguments.only, arguments.seed);
    (options.journal, options.save) = (arguments.resume, arguments.save);
    let report = match (arguments.replay, &arguments.chip, arguments.backend) {
        (Some(folder), Some(chip), _) => {
            validate::replay(&folder, chip.parse()?, cpu, &options, bar())?
        }
        (.., Validator::Cuda) => {
            let cuda = Cuda::open()?;
            check_chip(cuda.card(), arguments.chip.as_slice())?;
            validate::live(cuda.card(), &cuda, cpu, &options, bar())?
        }
        (.., Validator::Wgpu) if options.save.is_some() || arguments.chip.is_some() => {
            return Err("--backend wgpu compares with every model and saves nothing: drop --chip and --save".into());
        }
        (.., Validator::Wgpu) => {
            return survey(cpu, &options, &arguments.output).map(|()| ExitCode::SUCCESS);
        }
    };
    let printed = arguments.output.print(&report);
    // A reader that stops early must not turn differences into success.
    if report.mismatches > 0 { Ok(DIFFERENCES.into()) } else { printed.map(|()| ExitCode::SUCCESS) }
}

#[cfg(feature = "wgpu")]
fn survey(cpu: Cpu, options: &Options, output: &Output) -> Result {
    output.print(&validate::survey(&gpufloat::gpu::Wgpu::open()?, cpu, options, bar())?)
}

#[cfg(not(feature = "wgpu"))]
fn survey(_: Cpu, _: &Options, _: &Output) -> Result {
    Err("this build lacks the wgpu back end: build it with `--features wgpu`".into())
}

/// Draws on standard error if that is a terminal, and clears itself when dropped.
fn bar() -> impl FnMut(Progress) {
    let style = ProgressStyle::with_template("{elapsed_precise} {bar:30} {pos}/{len} {wide_msg}");
    let bar = ProgressBar::new(0)
        .with_style(style.expect("the template is sound"))
        .with_finish(ProgressFinish::AndClear);
    move |progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(progress.current.to_owned());
    }
}
