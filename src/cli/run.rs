//! `run`.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use crate::{
    Chip, Cpu, Vendor,
    files::Array,
    gpu::Gpu,
    kernel::{Comparison, Kernel, Launch, Report, compare},
    program::{Options, Source},
    query::Side,
};
use clap::Args;
use serde::Serialize;

use super::{
    DONE, Result, Status,
    arguments::{Compiling, Device, Output},
    kernel_arguments::Typed,
    output::{bar, print, refuse_overwriting},
    subject::CHIP_IS_NEEDED,
};

#[derive(Args)]
pub struct Arguments {
    /// The PTX, AMD's assembly or code object, CUDA, HIP or OpenCL C; and the kernel's name if it has several
    #[arg(value_name = "FILE[:ENTRY]")]
    source: String,
    /// In the order of the parameters: a number, TYPE:VALUE, FILE.npy, zeros such as f32[64,64], or
    /// null. NAME is your own label for it
    #[arg(value_name = "[NAME=]ARG")]
    given: Vec<String>,
    /// One chip, or several joined by commas. Each other one is compared with the first
    #[arg(long, required_unless_present = "backend", value_delimiter = ',', value_name = "C[,D]")]
    chip: Vec<Chip>,
    #[command(flatten)]
    device: Device,
    /// Compare with another file, or with other settings: a chip, ftz, contract=off, use_fast_math,
    /// compiler=12.9, -DN=4, round32=up, or a launch of its own, as in block=16x16,grid=4,shared=512
    #[arg(long, value_name = "[FILE[:ENTRY]][@SETTINGS]")]
    against: Option<String>,
    /// Show the floating-point operations that made this element of a buffer, such as y[3] or c[2,5]
    #[arg(long, value_name = "NAME[INDEX]")]
    why: Option<String>,
    /// Change the MODE that a kernel starts with on AMD's chips, as in round32=up,dx10_clamp=0
    #[arg(long, value_name = "M")]
    mode: Option<String>,
    /// The blocks of the grid
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes, required_unless_present = "explicit")]
    grid: Option<[u32; 3]>,
    /// The threads of a block
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sizes, required_unless_present = "explicit")]
    block: Option<[u32; 3]>,
    /// The dynamic shared memory of a block
    #[arg(long, value_name = "BYTES", default_value_t = 0)]
    shared: usize,
    /// Fill a __constant__ or __device__ variable
    #[arg(long, value_name = "NAME=ARG")]
    set: Vec<String>,
    /// Save each buffer that the kernel wrote as DIR/NAME.npy [default: print a summary of each]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// List each line where a NaN, an infinity or a flush was born
    #[arg(long)]
    births: bool,
    /// Choose another order for the blocks, and for the threads at an atomic
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Take a loop for endless after so many steps of a block
    #[arg(long, value_name = "N", default_value_t = Launch::new([1; 3], [1; 3]).max_steps)]
    max_steps: u64,
    /// The ptxas that confirms our guesses at what it does [default: the compiler's own, or that in CUDA_HOME or on the PATH]
    #[arg(long, value_name = "FILE")]
    ptxas: Option<PathBuf>,
    /// Run nothing, and print the PTX with each of ptxas's choices written out, or AMD's assembly
    #[arg(long, conflicts_with_all = ["out", "json"])]
    explicit: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    compiling: Compiling,
}

fn sizes(text: &str) -> std::result::Result<[u32; 3], String> {
    let given: Option<Vec<u32>> =
        text.split([',', 'x']).map(|size| size.trim().parse().ok()).collect();
    let given = given
        .filter(|sizes| sizes.len() <= 3)
        .ok_or("give one to three whole numbers, joined by commas")?;
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
}

/// What one chip gave.
#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    report: Report,
    written: Vec<Written>,
    /// With the first.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "without_reports")]
    comparison: Option<Comparison>,
}

#[derive(Serialize)]
struct Written {
    name: String,
    summary: String,
    file: Option<PathBuf>,
    #[serde(skip)]
    array: Array,
}

#[derive(Serialize)]
struct Outcomes(Vec<Outcome>);

fn without_reports<S: serde::Serializer>(
    comparison: &Option<Comparison>,
    to: S,
) -> std::result::Result<S::Ok, S::Error> {
    let kept = |it: &Comparison| serde_json::json!({ "differences": it.differences, "parting": it.parting });
    comparison.as_ref().map(kept).serialize(to)
}

pub fn run(mut arguments: Arguments, cpu: Cpu) -> Result<Status> {
    let gpu = arguments.card()?;
    let mut sides = arguments.sides()?;
    if arguments.explicit {
        return print(sides[0].0.explicit_ptx()).map(|()| DONE);
    }
    sides.iter_mut().for_each(|(kernel, _)| kernel.confirm(arguments.ptxas.as_deref()));
    let typed = Typed::all(&arguments.given, &arguments.set, arguments.why.as_deref())?;
    let (mut arrays, kernels) =
        (Typed::arrays(&typed)?, Vec::from_iter(sides.iter().map(|(kernel, _)| kernel)));
    let (show, (first, launch), mut outcomes) = (bar(), &sides[0], Vec::new());
    let goes_on = |progress: crate::query::Progress| {
        show(progress);
        true
    };
    let (given, mut comparisons) = (Typed::arguments(&typed, &mut arrays, &kernels)?, Vec::new());
    for (other, own_launch) in &sides[1..] {
        comparisons.push(compare(cpu, [(first, launch), (other, own_launch)], &given, goes_on)?);
    }
    if let Some(gpu) = &gpu {
        comparisons.push(first.compare_with_card(gpu, cpu, launch, &given, goes_on)?);
    }
    if comparisons.is_empty() {
        let report = first.run_with_progress(cpu, launch, given, goes_on)?;
        outcomes.push(Outcome::new(report, std::mem::take(&mut arrays)));
    } else {
        drop(given);
    }
    for mut comparison in comparisons {
        let mut outcome = |side: usize| {
            let filled = |(array, bytes): (&Option<Array>, Option<Vec<u8>>)| {
                let (mut array, bytes) = array.clone().zip(bytes)?;
                array.bytes_mut().copy_from_slice(&bytes);
                Some(array)
            };
            let outputs = std::mem::take(&mut comparison.outputs[side]);
            Outcome::new(
                comparison.reports[side].clone(),
                arrays.iter().zip(outputs).map(filled).collect(),
            )
        };
        outcomes.extend(outcomes.is_empty().then(|| outcome(0)));
        let own = outcome(1);
        outcomes.push(Outcome { comparison: Some(comparison), ..own });
    }
    drop(show);
    if let Some(folder) = &arguments.out {
        save(&mut outcomes, folder, &typed)?;
    }
    let differs = outcomes.iter().flat_map(|outcome| &outcome.comparison).any(Comparison::differs);
    arguments.output.conclude(&Outcomes(outcomes), differs)
}

impl Arguments {
    /// The card, if one is asked for. Its chip is the default.
    fn card(&mut self) -> Result<Option<Gpu>> {
        let gpu = match self.device.vendor()? {
            None if self.chip.is_empty() => return Err(CHIP_IS_NEEDED.into()),
            None => return Ok(None),
            Some(_) if self.chip.len() > 1 || self.against.is_some() => {
                return Err(
                    "a card is compared with its own model alone: drop --against and other chips"
                        .into(),
                );
            }
            Some(vendor) => Gpu::open(vendor, self.device.card.unwrap_or(0))?,
        };
        self.chip.resize(1, gpu.card().chip);
        gpu.card().check_is(self.chip[0])?;
        Ok(Some(gpu))
    }

    /// One for each chip, and then for what they are run against.
    fn sides(&self) -> Result<Vec<(Kernel, Launch)>> {
        let mut launch = Launch {
            grid: self.grid.unwrap_or([1; 3]),
            block: self.block.unwrap_or([1; 3]),
            shared: self.shared,
            seed: self.seed,
            max_steps: self.max_steps,
            traces_births: self.births,
        };
        let (source, options) = (
            Source::open(&self.source)?,
            Options { mode: self.mode.clone(), ..self.compiling.options() },
        );
        let mut sides = Vec::from_iter(
            self.chip.iter().map(|chip| (*chip, source.clone(), options.clone(), launch.clone())),
        );
        if let Some(against) = &self.against {
            // A file's name may hold `@` too.
            let split = against
                .rsplit_once('@')
                .filter(|(_, settings)| crate::files::file_and_entry(settings).is_none());
            let (file, settings) = split.unwrap_or((against, ""));
            let mut other =
                Side::new(if file.is_empty() { source } else { Source::open(file)? }, options);
            for setting in settings.split(',').map(str::trim) {
                match setting.split_once('=') {
                    Some(("grid", text)) => launch.grid = sizes(text)?,
                    Some(("block", text)) => launch.block = sizes(text)?,
                    Some(("shared", text)) => {
                        launch.shared =
                            text.parse().map_err(|_| "shared= takes a number of bytes")?
                    }
                    Some(("seed", text)) => {
                        launch.seed = text.parse().map_err(|_| "seed= takes a whole number")?
                    }
                    _ => other = other.with(setting)?,
                }
            }
            if self.chip.len() > 2 - usize::from(other.chip.is_some()) {
                return Err("with --against there are two sides, and so at most two chips".into());
            }
            sides.truncate(1);
            sides.push((
                other.chip.unwrap_or(self.chip[self.chip.len() - 1]),
                other.source,
                other.options,
                launch,
            ));
        }
        let has_amd = sides.iter().any(|(chip, ..)| chip.vendor() == Vendor::Amd);
        let compiled = |(chip, source, mut options, launch): (Chip, Source, Options, Launch)| {
            options.mode.take_if(|_| has_amd && chip.vendor() != Vendor::Amd);
            Ok((Kernel::new(chip, &source, &options)?, launch))
        };
        sides.into_iter().map(compiled).collect()
    }
}

impl Outcome {
    fn new(mut report: Report, arrays: Vec<Option<Array>>) -> Self {
        let mut written = Vec::new();
        for (reading, array) in report
            .arguments
            .iter()
            .zip(arrays)
            .filter_map(|(reading, array)| Some((reading, array?)))
        {
            if array.is_by_columns() {
                report.notes.push(format!(
                    "{} is stored column by column, and the kernel gets its bytes in that order.",
                    reading.name
                ));
            }
            if reading.is_written {
                written.push(Written {
                    name: reading.name.clone(),
                    summary: array.to_string(),
                    file: None,
                    array,
                });
            }
        }
        Self { report, written, comparison: None }
    }
}

/// Nothing is written unless every chip has run, and no input is in the way.
fn save(outcomes: &mut [Outcome], folder: &Path, typed: &[Typed]) -> Result {
    let (mut folders, first) = (
        Vec::new(),
        outcomes.get(1).and_then(|second| Some(second.comparison.as_ref()?.sides[0].clone())),
    );
    for Outcome { written, comparison, .. } in outcomes.iter_mut() {
        let side = comparison.as_ref().map(|comparison| &comparison.sides[1]).or(first.as_ref());
        let folder = side.map_or(folder.into(), |side| folder.join(side));
        for one in written {
            refuse_overwriting(
                one.file.insert(folder.join(format!("{}.npy", one.name))),
                typed.iter().filter_map(Typed::file),
            )?;
        }
        folders.push(folder);
    }
    for (outcome, folder) in outcomes.iter().zip(folders) {
        std::fs::create_dir_all(&folder)
            .map_err(|error| format!("{}: {error}", folder.display()))?;
        outcome
            .written
            .iter()
            .try_for_each(|one| one.file.iter().try_for_each(|file| one.array.write(file)))?;
    }
    Ok(())
}

impl fmt::Display for Outcomes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, Outcome { report, written, .. }) in self.0.iter().enumerate() {
            writeln!(f, "{}{report}", if place == 0 { "" } else { "\n" })?;
            if written.is_empty() {
                writeln!(f, "The kernel wrote to no buffer.")?;
            }
            for Written { name, summary, file, .. } in written {
                match file {
                    Some(file) => writeln!(f, "{name} is saved as {}", file.display())?,
                    None => writeln!(f, "{name}: {summary}")?,
                }
            }
        }
        self.0
            .iter()
            .flat_map(|outcome| &outcome.comparison)
            .try_for_each(|comparison| write!(f, "\n{comparison}"))
    }
}
