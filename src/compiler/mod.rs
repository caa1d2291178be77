//! The vendors' own compilers, which turn source into PTX or into AMD's assembly with no GPU.
//!
//! None is shipped. [`Compiler::all`] lists those that are installed, and
//! [`Options::compiler`] chooses among them.

mod cache;
mod clang;
mod flags;
mod nvcc;
mod nvrtc;
mod search;
mod unit;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use flags::Flags;
pub(crate) use search::llvm_tool;
use serde::Serialize;
use unit::MAX_SOURCE_BYTES;
pub(crate) use unit::{Language, Unit, declared_types};

use crate::{
    Chip, Error, ErrorKind, Result, Vendor, error::Quoted, program::Options, query::Table,
};

const NVRTC: &str = "NVRTC";
const NVCC: &str = "nvcc";
const CLANG: &str = "clang";
/// The choice of no compiler at all.
const NONE: &str = "none";
const HOW_TO_INSTALL: [&str; 2] = [
    "install one with `pip install 'gpufloat[cuda]'`, or set CUDA_HOME to a toolkit",
    "install ROCm, or conda-forge's `clang-19` and `rocm-device-libs`, and set ROCM_PATH to that",
];

/// A compiler that is installed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Compiler {
    /// `NVRTC`, `nvcc` or `clang`.
    pub name: &'static str,
    /// In full, such as `13.0.88`.
    pub version: String,
    /// The library or the program.
    pub path: PathBuf,
    /// The compute capabilities that it compiles for, in ascending order.
    pub targets: Vec<u32>,
    /// Those of AMD's chips that it compiles for.
    pub chips: Vec<Chip>,
    /// The folder of AMD's device libraries.
    pub libraries: Option<PathBuf>,
}

/// The compilers that were found, in the order in which they are tried. As JSON it is their array.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct CompilerList {
    /// The compilers.
    pub compilers: Vec<Compiler>,
}

/// What made a piece of PTX or of assembly.
#[derive(Clone)]
pub(crate) struct Provenance {
    compiler: Compiler,
    /// Such as `compute_90a` or `gfx942`.
    target: String,
}

impl Compiler {
    /// Those of a toolkit, in `CUDA_HOME`, on the `PATH` or in its usual place, and those of pip's wheels;
    /// then each clang that has AMD's device libraries, in `ROCM_PATH` or likewise.
    pub fn all() -> CompilerList {
        CompilerList {
            compilers: [Vendor::Nvidia, Vendor::Amd]
                .into_iter()
                .flat_map(search::installed)
                .collect(),
        }
    }

    /// Has this process look for wheels in these folders of Python's packages before any others.
    pub fn look_in(folders: impl IntoIterator<Item = PathBuf>) {
        search::add_packages(folders);
    }

    /// Whether each part of a choice, such as `nvcc-13.0`, is its name or begins its version.
    fn answers_to(&self, choice: &str) -> bool {
        choice.split(['-', ' ']).all(|part| {
            part.eq_ignore_ascii_case(self.name)
                || format!("{}.", self.version).starts_with(&format!("{part}."))
        })
    }

    /// The chip's own target, or else the newest older one, whose PTX a driver would compile for it.
    fn target_for(&self, chip: Chip) -> Option<String> {
        let Some(own) = chip.compute_capability() else {
            return self.chips.contains(&chip).then(|| chip.name().into());
        };
        let newest = *self.targets.iter().rfind(|target| **target <= own)?;
        // Targets that end in a letter came with CUDA 12.
        Some(match newest == own && !self.answers_to("11") {
            true => chip.name().replace("sm_", "compute_"),
            false => format!("compute_{newest}"),
        })
    }

    fn vendor(&self) -> Vendor {
        if self.name == CLANG { Vendor::Amd } else { Vendor::Nvidia }
    }

    fn range(&self) -> String {
        match (&self.targets[..], self.chips.len()) {
            ([first, .., last] | [first @ last], _) => format!("sm_{first} to sm_{last}"),
            (_, count) => format!("{count} of AMD's"),
        }
    }

    /// The folder that holds its `bin`, `lib` and `include`.
    fn root(&self) -> &Path {
        let has_parts =
            |folder: &&Path| ["include", "bin"].iter().any(|it| folder.join(it).is_dir());
        let above = self.path.ancestors().skip(2);
        above.clone().take(2).find(has_parts).or(above.take(1).next()).unwrap_or(&self.path)
    }

    /// An error is the compiler's own text.
    fn compile(&self, text: &str, unit: &Unit, target: &str, flags: &Flags) -> Result<String> {
        cache::remembered(self, text, unit, target, flags, || match self.name {
            NVRTC => nvrtc::compile(self, text, target, flags),
            _ => nvcc::compile(self, text, target, flags),
        })
    }
}

impl Provenance {
    /// The compiler's name and version, and what every answer says of it.
    pub fn name_and_note(&self) -> (String, String) {
        let Self { compiler, target } = self;
        let note =
            format!("Compiled by {compiler} for {target}. Another version may give other bits.");
        (compiler.to_string(), note)
    }

    /// The ptxas of the same toolkit.
    pub fn ptxas(&self) -> Option<PathBuf> {
        search::program_in(self.compiler.root(), "ptxas")
    }
}

fn answering(choice: &str, vendor: Vendor) -> Box<dyn Iterator<Item = Compiler>> {
    let choice = choice.to_owned();
    match choice.contains(std::path::is_separator) {
        true => Box::new(search::at(choice.into(), vendor)),
        false => Box::new(search::installed(vendor).filter(move |it| it.answers_to(&choice))),
    }
}

/// The options' own choice, or that of the environment. One of the other vendor's compilers is no choice for this chip.
fn choice(chip: Chip, options: &Options) -> Option<String> {
    let choice = options.compiler.clone().or_else(|| std::env::var("GPUFLOAT_COMPILER").ok());
    let other = if chip.vendor() == Vendor::Amd { Vendor::Nvidia } else { Vendor::Amd };
    choice.filter(|choice| {
        let has = |vendor| answering(choice, vendor).next().is_some();
        !choice.is_empty() && (choice == NONE || has(chip.vendor()) || !has(other))
    })
}

/// Those that were chosen and can compile for this chip, each with its target. They are looked for one by one.
fn candidates(chip: Chip, options: &Options) -> impl Iterator<Item = Provenance> {
    let chosen: Box<dyn Iterator<Item = Compiler>> = match choice(chip, options) {
        None => search::installed(chip.vendor()),
        Some(none) if none == NONE => Box::new(std::iter::empty()),
        Some(choice) => answering(&choice, chip.vendor()),
    };
    chosen.filter_map(move |compiler| {
        Some(Provenance { target: compiler.target_for(chip)?, compiler })
    })
}

/// Whether there is one for this chip. It is an error if one was chosen, and is not there.
pub(crate) fn is_at_hand(chip: Chip, options: &Options) -> Result<bool> {
    match candidates(chip, options).next() {
        None if choice(chip, options).is_some_and(|choice| choice != NONE) => {
            Err(missing(chip, options))
        }
        found => Ok(found.is_some()),
    }
}

fn missing(chip: Chip, options: &Options) -> Error {
    let chosen =
        choice(chip, options).map(|choice| format!(" that answers to {}", Quoted(&choice)));
    let is_amd = chip.vendor() == Vendor::Amd;
    let found = Vec::from_iter(
        search::installed(chip.vendor()).map(|it| format!("{it}, for {}", it.range())),
    );
    let advice = match found[..] {
        [] => HOW_TO_INSTALL[usize::from(is_amd)].into(),
        _ => format!("there are: {}", found.join("; ")),
    };
    let what = if is_amd { "clang with AMD's device libraries" } else { "CUDA compiler" };
    let message = format!("no {what}{} was found for {chip}; {advice}", chosen.unwrap_or_default());
    Error::new(ErrorKind::Device, message)
}

/// NVRTC is the quicker, but it takes neither host code nor the host's headers. So what it refuses goes to nvcc.
fn to_ptx(text: &str, unit: &Unit, chip: Chip, options: &Options) -> Result<(String, Provenance)> {
    let (flags, mut candidates) = (Flags::new(unit, options, chip)?, candidates(chip, options));
    let attempt = |by: Provenance| match by.compiler.compile(text, unit, &by.target, &flags) {
        Ok(ptx) => Ok((ptx, by)),
        Err(log) => Err(format!("{} does not compile it:\n{log}", by.compiler)),
    };
    let first = candidates.next().ok_or_else(|| missing(chip, options))?;
    let is_last_resort = first.compiler.name == NVCC;
    let outcome = attempt(first).or_else(|log| {
        let needs_nvcc = ["host function", "open source file"].iter().any(|it| log.contains(it));
        match candidates.find(|it| !is_last_resort && it.compiler.name == NVCC) {
            Some(nvcc) => attempt(nvcc),
            None if needs_nvcc && !is_last_resort => {
                Err(log + "\nHost code and the host's headers need nvcc, which `pip install 'gpufloat[cuda]'` brings.")
            }
            None => Err(log),
        }
    });
    outcome.map_err(|log| Error::new(ErrorKind::BadProgram, log))
}

/// Each kind of headers is tried in turn. The last complaint is shown, unless that is of the host's headers.
fn to_assembly(
    text: &str,
    unit: &Unit,
    chip: Chip,
    options: &Options,
) -> Result<(String, Provenance)> {
    let (flags, by) = (Flags::new(unit, options, chip)?, candidates(chip, options).next());
    let (by, mut complaints) = (by.ok_or_else(|| missing(chip, options))?, Vec::new());
    for headers in clang::Headers::for_source(&by.compiler, &unit.text, unit.language) {
        let how = (unit.language, headers, unit.wants_types);
        let compile = || clang::compile(&by.compiler, text, chip, how, &flags);
        match cache::remembered(
            &by.compiler,
            text,
            unit,
            (chip, how, clang::PRELUDE),
            &flags,
            compile,
        ) {
            Ok(assembly) => return Ok((assembly, by)),
            Err(log) => complaints.push(log.to_string()),
        }
    }
    let log = complaints
        .iter()
        .rfind(|log| !log.contains("'cmath' file not found"))
        .unwrap_or(&complaints[0]);
    Err(failure(format!("{} does not compile it:\n{log}", by.compiler)))
}

/// In what nvcc or ptxas gives for `--version`, or at the head of PTX.
pub(crate) fn version_in(text: &str) -> Option<String> {
    text.split_once(", V")?.1.split_whitespace().next().map(String::from)
}

fn failure(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::BadProgram, cause.to_string().trim_end())
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.version)
    }
}

impl fmt::Display for CompilerList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&["compiler", "version", "targets", "path"]);
        for compiler @ Compiler { name, version, path, .. } in &self.compilers {
            table.row(&[name, version, &compiler.range(), &path.display()]);
        }
        if !self.compilers.is_empty() {
            table.fmt(f)?;
        }
        for (vendor, advice) in [Vendor::Nvidia, Vendor::Amd].into_iter().zip(HOW_TO_INSTALL) {
            if !self.compilers.iter().any(|compiler| compiler.vendor() == vendor) {
                writeln!(f, "No compiler was found for {vendor}'s chips: {advice}.")?;
            }
        }
        Ok(())
    }
}
