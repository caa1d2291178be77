//! `gpufloat validate`.

use crate::{
    Cpu,
    gpu::Cuda,
    validate::{self, Options},
};

use super::{
    DONE, Result, Status,
    arguments::{Output, Validate, Validator},
    output::bar,
    subject::check_chip,
};

pub fn run(arguments: Validate, cpu: Cpu) -> Result<Status> {
    let mut options = Options::default();
    (options.exhaustive, options.only, options.seed) =
        (arguments.exhaustive, arguments.only, arguments.seed);
    (options.journal, options.save) = (arguments.resume, arguments.save);
    let report = match (arguments.replay, &arguments.chip, arguments.backend) {
        (Some(folder), chip, _) => {
            let chip = match chip {
                Some(chip) => chip.parse()?,
                None => validate::captured_chip(&folder).map_err(|error| {
                    format!("give --chip, or a folder whose manifest names one: {error}")
                })?,
            };
            validate::replay(&folder, chip, cpu, &options, bar())?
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
            return survey(cpu, &options, &arguments.output).map(|()| DONE);
        }
    };
    arguments.output.conclude(&report, report.mismatches > 0)
}

#[cfg(feature = "wgpu")]
fn survey(cpu: Cpu, options: &Options, output: &Output) -> Result {
    output.print(&validate::survey(&crate::gpu::Wgpu::open()?, cpu, options, bar())?)
}

#[cfg(not(feature = "wgpu"))]
fn survey(_: Cpu, _: &Options, _: &Output) -> Result {
    Err("this build lacks the wgpu back end: build it with `--features wgpu`".into())
}
