//! `gpufloat validate`.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    Cpu, Vendor,
    gpu::Gpu,
    validate::{self, Options},
};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    BAD_INPUT, DONE, Result, Status,
    arguments::{Validate, Validator},
    output::{bar, say},
    subject::check_chip,
};

const TIME_OF_A_REPORT: Duration = Duration::from_secs(4 * 60);

pub fn run(arguments: Validate, cpu: Cpu) -> Result<Status> {
    let options = Options {
        exhaustive: arguments.exhaustive,
        only: arguments.only.clone(),
        seed: arguments.seed,
        ..Options::default()
    };
    if let Some(folder) = &arguments.replay {
        let chip = match &arguments.chip {
            Some(chip) => chip.parse()?,
            None => validate::captured_chip(folder).map_err(|error| {
                format!("give --chip, or a folder whose manifest names one: {error}")
            })?,
        };
        let options = Options { journal: arguments.resume, ..options };
        let report = validate::replay(folder, chip, cpu, &options, bar())?;
        return arguments.output.conclude(&report, report.mismatches > 0);
    }
    let open = |vendor| Gpu::open(vendor, arguments.card.unwrap_or(0));
    let gpu = match arguments.backend {
        Some(Validator::Cuda) => open(Vendor::Nvidia)?,
        Some(Validator::Hip) => open(Vendor::Amd)?,
        Some(Validator::Wgpu) => return survey(&arguments, cpu, &options),
        None => {
            let vendors = match arguments.chip.as_deref().map(crate::chip).transpose()? {
                Some(chip) => vec![chip.vendor()],
                None => vec![Vendor::Nvidia, Vendor::Amd],
            };
            let mut causes = String::new();
            let found = vendors.into_iter().find_map(|vendor| {
                open(vendor).map_err(|error| causes += &format!("{error}\n")).ok()
            });
            let Some(gpu) = found else {
                return survey(&arguments, cpu, &options)
                    .map_err(|it| format!("{causes}{it}").into());
            };
            gpu
        }
    };
    live(&gpu, &arguments, cpu, options)
}

fn live(gpu: &Gpu, arguments: &Validate, cpu: Cpu, options: Options) -> Result<Status> {
    check_chip(gpu.card(), arguments.chip.as_slice())?;
    let Validate { report: brief, resume, save, .. } = arguments;
    let options = Options {
        save: brief.clone().or(resume.clone()).or(save.clone()),
        resumes: save.is_none(),
        is_brief: brief.is_some(),
        most_cases: arguments.cases,
        mode: arguments.mode.clone(),
        time_limit: arguments.minutes.or(brief.as_ref().map(|_| TIME_OF_A_REPORT)),
        ..options
    };
    let archive = brief.as_deref().map(archive_of).transpose()?;
    for signal in [SIGINT, SIGTERM] {
        // The first lets the form at hand finish, and the second ends the process at once.
        flag::register_conditional_shutdown(signal, BAD_INPUT.into(), options.stop.clone())?;
        flag::register(signal, options.stop.clone())?;
    }
    let outcome = validate::live(gpu.card(), gpu, cpu, &options, bar());
    if let Some((folder, archive)) = brief.as_ref().zip(archive)
        && folder.join("report.md").exists()
    {
        pack(folder, &archive).map_err(|error| format!("{}: {error}", archive.display()))?;
        let text = folder.join("report.md");
        say(format_args!(
            "To report this card, send {} with the text of {}.",
            archive.display(),
            text.display()
        ));
    }
    let report = outcome?;
    arguments.output.conclude(&report, report.mismatches > 0)
}

/// One that is there already must be of an earlier run into the same folder.
fn archive_of(folder: &Path) -> Result<PathBuf> {
    let archive =
        PathBuf::from_iter(std::path::absolute(folder)?.components()).with_added_extension("zip");
    if archive.exists() && !folder.join("manifest.json").exists() {
        return Err(
            format!("{} is there already, and is never overwritten", archive.display()).into()
        );
    }
    Ok(archive)
}

/// Bug trackers take a zip file. Most of what goes into it is compressed already.
fn pack(folder: &Path, archive: &Path) -> Result {
    let mut zip = ZipWriter::new(File::create(archive)?);
    let top = Path::new(archive.file_stem().unwrap_or_default());
    let everything = format!("{}/**/*", glob::Pattern::escape(&folder.to_string_lossy()));
    for path in glob::glob(&everything)? {
        let path = std::path::absolute(path?)?;
        if path.is_file() {
            let within = path.strip_prefix(std::path::absolute(folder)?)?;
            zip.start_file_from_path(top.join(within), SimpleFileOptions::default())?;
            io::copy(&mut File::open(&path)?, &mut zip)?;
        }
    }
    Ok(zip.finish()?.sync_all()?)
}

fn survey(arguments: &Validate, cpu: Cpu, options: &Options) -> Result<Status> {
    let Validate { chip, card, mode, minutes, cases, save, resume, report, .. } = arguments;
    let saves = [save, resume, report].iter().any(|folder| folder.is_some());
    if saves
        || chip.is_some()
        || card.is_some()
        || mode.is_some()
        || minutes.is_some()
        || cases.is_some()
    {
        return Err(
            "--backend wgpu takes any card, but it compares with every model and saves nothing: \
            it takes only --exhaustive, --only, --seed and --json"
                .into(),
        );
    }
    through_wgpu(arguments, cpu, options).map(|()| DONE)
}

#[cfg(feature = "wgpu")]
fn through_wgpu(arguments: &Validate, cpu: Cpu, options: &Options) -> Result {
    let wgpu = crate::gpu::Wgpu::open()?;
    if arguments.backend.is_none() && wgpu.is_software() {
        return Err(format!("wgpu finds only {}, which runs on the CPU", wgpu.name()).into());
    }
    arguments.output.print(&validate::survey(&wgpu, cpu, options, bar())?)
}

#[cfg(not(feature = "wgpu"))]
fn through_wgpu(_: &Validate, _: Cpu, _: &Options) -> Result {
    Err("this build lacks the wgpu back end, which takes any card. To get it, run \
        `cargo install --path . --features wgpu` in a clone of gpufloat"
        .into())
}
