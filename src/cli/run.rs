//! `run`.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use crate::{
    Chip, Cpu,
    files::Array,
    kernel::{Argument, Kernel, Launch, Parameter, Report},
    program::Source,
};
use clap::Args;
use serde::Serialize;

use super::{
    Result,
    arguments::{Compiling, Output},
    output::{bar, print, refuse_overwriting},
};

#[derive(Args)]
pub struct Arguments {
    /// The PTX or CUDA, and the kernel's name if it has several
    #[arg(value_name = "FILE[:ENTRY]")]
    source: String,
    /// In the order of the parameters: a number, TYPE:VALUE, FILE.npy, zeros such as f32[64,64], or
    /// null. NAME is your own label for it
    #[arg(value_name = "[NAME=]ARG")]
    given: Vec<String>,
    /// One chip, or several joined by commas
    #[arg(long, required = true, value_delimiter = ',', value_name = "C[,D]")]
    chip: Vec<Chip>,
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
    /// Run nothing, and print the PTX with each of ptxas's choices written out
    #[arg(long, conflicts_with_all = ["out", "json"])]
    explicit: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    compiling: Compiling,
}

fn sizes(text: &str) -> std::result::Result<[u32; 3], String> {
    let given: Option<Vec<u32>> = text.split(',').map(|size| size.trim().parse().ok()).collect();
    let given = given
        .filter(|sizes| sizes.len() <= 3)
        .ok_or("give one to three whole numbers, joined by commas")?;
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
}

/// One argument as it was typed.
struct Typed<'a> {
    name: String,
    text: &'a str,
    is_variable: bool,
}

/// What one chip gave.
#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    report: Report,
    written: Vec<Written>,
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

pub fn run(arguments: Arguments, cpu: Cpu) -> Result {
    let (source, options) = (Source::open(&arguments.source)?, arguments.compiling.options());
    let kernels = arguments.chip.iter().map(|chip| Kernel::new(*chip, &source, &options));
    let mut kernels = kernels.collect::<crate::Result<Vec<_>>>()?;
    let (Some(grid), Some(block), false) = (arguments.grid, arguments.block, arguments.explicit)
    else {
        return print(kernels[0].explicit_ptx());
    };
    let mut launch = Launch::new(grid, block);
    (launch.shared, launch.seed, launch.max_steps, launch.traces_births) =
        (arguments.shared, arguments.seed, arguments.max_steps, arguments.births);
    let (typed, mut outcomes) = (arguments.typed()?, Vec::new());
    for kernel in &mut kernels {
        kernel.confirm(arguments.ptxas.as_deref());
        outcomes.push(launch_on(kernel, cpu, &launch, &typed)?);
    }
    if let Some(folder) = &arguments.out {
        save(&mut outcomes, folder, &typed)?;
    }
    arguments.output.print(&Outcomes(outcomes))
}

impl Arguments {
    fn typed(&self) -> Result<Vec<Typed<'_>>> {
        // A label becomes a file's name, and a path may hold `=` too.
        let is_label = |name: &str| {
            !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-$:".contains(it))
        };
        let labelled = |text| {
            str::split_once(text, '=')
                .filter(|(name, _)| is_label(name) && !Path::new(text).is_file())
        };
        let mut all = Vec::new();
        for (place, text) in self.given.iter().enumerate() {
            let (name, text) = labelled(text)
                .map_or((format!("p{place}"), &**text), |(name, text)| (name.into(), text));
            all.push(Typed { name, text, is_variable: false });
        }
        for text in &self.set {
            let (name, text) =
                labelled(text).ok_or_else(|| format!("--set takes NAME=ARG, not `{text}`"))?;
            all.push(Typed { name: name.into(), text, is_variable: true });
        }
        match all
            .iter()
            .enumerate()
            .find(|(place, one)| all[..*place].iter().any(|other| other.name == one.name))
        {
            Some((_, twice)) => Err(format!("two arguments are called `{}`", twice.name).into()),
            None => Ok(all),
        }
    }
}

impl Typed<'_> {
    fn file(&self) -> Option<&Path> {
        self.text.to_ascii_lowercase().ends_with(".npy").then(|| Path::new(self.text))
    }

    /// Nothing, if it is a number or null.
    fn array(&self) -> Result<Option<Array>> {
        if let Some(path) = self.file() {
            return Ok(Some(Array::read(path)?));
        }
        let Some((kind, shape)) = self.text.strip_suffix(']').and_then(|text| text.split_once('['))
        else {
            return Ok(None);
        };
        let shape: Option<Vec<usize>> =
            shape.split(',').map(|size| size.trim().parse().ok()).collect();
        Ok(Some(Array::zeros(
            kind.parse()?,
            &shape.ok_or("a shape is whole numbers joined by commas, as in f32[64,64]")?,
        )?))
    }
}

fn launch_on(kernel: &Kernel, cpu: Cpu, launch: &Launch, typed: &[Typed]) -> Result<Outcome> {
    let arrays = typed
        .iter()
        .map(|one| Ok(one.array().map_err(|error| format!("{}: {error}", one.name))?));
    let mut arrays = arrays.collect::<Result<Vec<_>>>()?;
    let mut arguments = Vec::new();
    for (place, (one, array)) in typed.iter().zip(&mut arrays).enumerate() {
        let parameter: Option<&Parameter> = if one.is_variable {
            Some(kernel.variable(&one.name)?)
        } else {
            kernel.parameters().get(place)
        };
        let argument = match (array, parameter) {
            (Some(array), _) => Argument::buffer(array.bytes_mut()),
            (None, Some(parameter)) => {
                parameter.parse(one.text).map_err(|error| format!("{}: {error}", one.name))?
            }
            // The library says how many it takes.
            (None, None) => Argument::null(),
        };
        arguments.push(if one.is_variable {
            argument.for_variable(&one.name)
        } else {
            argument.named(&one.name)
        });
    }
    let show = bar();
    let mut report = kernel.run_with_progress(cpu, launch, arguments, |progress| {
        show(progress);
        true
    })?;
    let mut written = Vec::new();
    for (reading, array) in
        report.arguments.iter().zip(arrays).filter_map(|(reading, array)| Some((reading, array?)))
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
    Ok(Outcome { report, written })
}

/// Nothing is written unless every chip has run, and no input is in the way.
fn save(outcomes: &mut [Outcome], folder: &Path, typed: &[Typed]) -> Result {
    let (are_several, mut folders) = (outcomes.len() > 1, Vec::new());
    for Outcome { report, written } in outcomes.iter_mut() {
        let folder = if are_several { folder.join(report.chip.name()) } else { folder.into() };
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
        for (place, Outcome { report, written }) in self.0.iter().enumerate() {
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
        Ok(())
    }
}
