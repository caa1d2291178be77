//! Checks a model against a folder of captures.

use std::path::{Path, PathBuf};

use super::{
    Options, Progress, Report,
    capture::{Digests, Kind, MANIFEST, Manifest, NOTES, UNFINISHED, Vectors, read_table},
    check::Checker,
    column::Part,
    journal::Journal,
    tiles,
};
use crate::{
    Chip, Cpu, Instruction, Matmul, Result, Sweep, Type,
    error::Visible,
    files::{Lines, bad_file, read_capture},
};

/// How deep files may lie in a capture folder.
const MAX_DEPTH: usize = 2;

/// Checks `chip` against the captures in `folder`. It is an error if nothing was checked.
pub fn replay(
    folder: &Path,
    chip: Chip,
    cpu: Cpu,
    options: &Options,
    mut progress: impl FnMut(Progress),
) -> Result<Report> {
    let mut checker = Checker::new(cpu, options, Report::new(chip, folder.display().to_string()))?;
    if let Some(path) = &options.journal {
        checker.journal = Journal::open(path).map_err(|error| error.at(path.display()))?;
    }
    let manifest = folder.join(MANIFEST);
    if manifest.exists() {
        let Manifest { card, driver, .. } =
            Manifest::read(&manifest).map_err(|error| error.at(manifest.display()))?;
        checker.report.source += &format!(", from {card} with {driver}");
    }
    check_folder(folder, &mut checker, &mut progress)?;
    if checker.report.cases == 0 {
        let which = if options.only.is_some() { " that fits the pattern" } else { "" };
        let cause =
            format!("nothing was checked: it holds no capture of an instruction of {chip}{which}");
        return Err(bad_file(cause).at(folder.display()));
    }
    Ok(checker.report)
}

pub(super) fn check_folder(
    folder: &Path,
    checker: &mut Checker,
    progress: &mut dyn FnMut(Progress),
) -> Result<()> {
    let mut paths = files_under(folder, MAX_DEPTH)?;
    if paths.iter().any(|path| path.ends_with(UNFINISHED)) {
        return Err(bad_file("its saving was interrupted").at(folder.display()));
    }
    paths.retain(|path| NOTES.iter().all(|name| *path != folder.join(name)));
    let mut run = Replay { checker, sweeps: Vec::new() };
    for (done, path) in paths.iter().enumerate() {
        let name = path.strip_prefix(folder).unwrap_or(path).display().to_string();
        progress(Progress { done, total: paths.len(), current: &Visible(&name).to_string() });
        run.file(path, &name).map_err(|error| error.at(path.display()))?;
    }
    let Replay { checker, sweeps } = run;
    for (done, (instruction, digests)) in sweeps.iter().enumerate() {
        progress(Progress { done, total: sweeps.len(), current: instruction.name() });
        for block in checker.sweep(instruction, digests)? {
            checker.report.block_differs(instruction, block);
        }
    }
    Ok(())
}

/// The chip that the manifest in `folder` names.
pub fn captured_chip(folder: &Path) -> Result<Chip> {
    let path = folder.join(MANIFEST);
    Manifest::read(&path)
        .and_then(|manifest| manifest.chip.parse())
        .map_err(|error| error.at(path.display()))
}

/// A folder that lies too deep is listed as itself, to be passed over.
fn files_under(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let unreadable = |error| bad_file(error).at(folder.display());
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        match entry.map_err(unreadable)?.path() {
            path if path.is_dir() && depth > 1 => paths.extend(files_under(&path, depth - 1)?),
            path => paths.push(path),
        }
    }
    paths.sort();
    Ok(paths)
}

struct Replay<'a, 'b> {
    checker: &'a mut Checker<'b>,
    /// The slow part waits until every file is known to be sound.
    sweeps: Vec<(Instruction, Digests)>,
}

impl Replay<'_, '_> {
    fn file(&mut self, path: &Path, name: &str) -> Result<()> {
        let Some(kind) = Kind::of(path).filter(|_| path.is_file()) else {
            self.checker.report.pass_over(name, "not a kind of capture that is replayed");
            return Ok(());
        };
        if !self.holds_cases(kind, path)? {
            self.checker.report.pass_over(name, "it holds no case");
        }
        Ok(())
    }

    /// Checks a file's cases, and says whether it has any. One that is not wanted counts as having some.
    fn holds_cases(&mut self, kind: Kind, path: &Path) -> Result<bool> {
        match kind {
            _ if path.metadata().is_ok_and(|file| file.len() == 0) => Ok(false),
            Kind::Vectors => {
                let vectors = Vectors::read(path)?;
                for (heading, card) in &vectors.forms {
                    let (form, part) = Part::of_heading(heading)?;
                    if let Some(instruction) = self.checker.instruction(form)? {
                        vectors.check_widths(&instruction, (&part.kind(&instruction)?, card))?;
                        self.checker.cases(&instruction, part, &vectors.operands, card)?;
                    }
                }
                Ok(vectors.forms.iter().any(|(_, card)| !card.is_empty()))
            }
            Kind::Tiles { form } => {
                let Some(instruction) = self.checker.instruction(&form)? else { return Ok(true) };
                let shape = Matmul::new(&instruction)?.shape();
                let bytes = read_capture(path)?;
                let (mut lines, before) = (Lines::new(&bytes[..]), self.checker.report.cases);
                while lines.advance_to_content()? {
                    let (operands, card) = tiles::parse(&lines.content(), shape)
                        .map_err(|error| lines.locate(error))?;
                    self.checker.cases(&instruction, Part::Result, &operands, &card)?;
                }
                Ok(self.checker.report.cases > before)
            }
            Kind::Digests => {
                let all = Digests::read(path)?;
                let holds_cases = !all.is_empty();
                for digests in all {
                    let Some(instruction) = self.checker.instruction(&digests.form)? else {
                        continue;
                    };
                    if Sweep::of(&instruction)? != digests.sweep {
                        return Err(bad_file(format_args!(
                            "the sweep {} does not suit `{instruction}`",
                            digests.sweep
                        )));
                    }
                    self.sweeps.push((instruction, digests));
                }
                Ok(holds_cases)
            }
            Kind::Table { form, first, step } => {
                let Some(instruction) = self.checker.instruction(&form)? else { return Ok(true) };
                // For f64, a table holds high words.
                let widen = |kinds: &[Type], word: u32| {
                    u64::from(word) << kinds[0].bits().saturating_sub(32)
                };
                let card: Vec<_> = read_table(path)?
                    .into_iter()
                    .map(|word| widen(instruction.results(), word))
                    .collect();
                let input = |i: usize| {
                    widen(instruction.operands(), first.wrapping_add(step.wrapping_mul(i as u32)))
                };
                self.checker.cases(
                    &instruction,
                    Part::Result,
                    &[(0..card.len()).map(input).collect()],
                    &card,
                )?;
                Ok(!card.is_empty())
            }
        }
    }
}
