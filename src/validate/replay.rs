//! Checks a model against a folder of captures.

use std::path::{Path, PathBuf};

use super::{
    Options, Progress, Random, Report,
    capture::{Digests, Kind, MANIFEST, Manifest, UNFINISHED, Vectors, read_table},
    journal::Journal,
    tiles,
};
use crate::{
    Chip, Cpu, Instruction, Matmul, Result, Sweep, Type,
    error::Visible,
    files::{Lines, bad_file, read_capture},
};

/// The blocks of each sweep that are checked when not all are.
const SAMPLED_BLOCKS: usize = 2;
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
    let journal = options
        .journal
        .as_deref()
        .map(|path| Journal::open(path).map_err(|e| e.at(path.display())));
    let mut run = Replay {
        cpu,
        options,
        wanted: Box::new(options.filter()?),
        journal: journal.transpose()?.unwrap_or_default(),
        report: Report::new(chip, folder.display().to_string()),
        sweeps: Vec::new(),
    };
    let mut paths = files_under(folder, MAX_DEPTH)?;
    if paths.iter().any(|path| path.ends_with(UNFINISHED)) {
        return Err(bad_file("its saving was interrupted").at(folder.display()));
    }
    for path in paths.extract_if(.., |path| *path == folder.join(MANIFEST)) {
        let Manifest { card, driver, .. } =
            Manifest::read(&path).map_err(|error| error.at(path.display()))?;
        run.report.source += &format!(", from {card} with {driver}");
    }
    for (done, path) in paths.iter().enumerate() {
        let name = path.strip_prefix(folder).unwrap_or(path).display().to_string();
        progress(Progress { done, total: paths.len(), current: &Visible(&name).to_string() });
        run.file(path, &name).map_err(|error| error.at(path.display()))?;
    }
    let sweeps = std::mem::take(&mut run.sweeps);
    for (done, (instruction, digests)) in sweeps.iter().enumerate() {
        progress(Progress { done, total: sweeps.len(), current: instruction.name() });
        run.sweep(instruction, digests)?;
    }
    if run.report.cases == 0 {
        let which = if options.only.is_some() { " that fits the pattern" } else { "" };
        let cause =
            format!("nothing was checked: it holds no capture of an instruction of {chip}{which}");
        return Err(bad_file(cause).at(folder.display()));
    }
    Ok(run.report)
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

struct Replay<'a> {
    cpu: Cpu,
    options: &'a Options,
    wanted: Box<dyn Fn(&str) -> bool>,
    journal: Journal,
    report: Report,
    /// The slow part waits until every file is known to be sound.
    sweeps: Vec<(Instruction, Digests)>,
}

impl Replay<'_> {
    fn instruction(&mut self, form: &str) -> Result<Option<Instruction>> {
        if !(self.wanted)(form) {
            return Ok(None);
        }
        let chip = self.report.chip;
        let instruction = chip.find(form, None)?;
        if instruction.is_none() {
            self.report.pass_over(form, format_args!("the model of {chip} lacks it"));
        }
        Ok(instruction)
    }

    fn file(&mut self, path: &Path, name: &str) -> Result<()> {
        let Some(kind) = Kind::of(path).filter(|_| path.is_file()) else {
            self.report.pass_over(name, "not a kind of capture that is replayed");
            return Ok(());
        };
        if !self.holds_cases(kind, path)? {
            self.report.pass_over(name, "it holds no case");
        }
        Ok(())
    }

    /// Checks a file's cases, and says whether it has any. One that is not wanted counts as having some.
    fn holds_cases(&mut self, kind: Kind, path: &Path) -> Result<bool> {
        match kind {
            _ if path.metadata().is_ok_and(|file| file.len() == 0) => Ok(false),
            Kind::Vectors => {
                let vectors = Vectors::read(path)?;
                for (form, card) in &vectors.forms {
                    if let Some(instruction) = self.instruction(form)? {
                        vectors.check_widths(&instruction, card)?;
                        self.cases(&instruction, &vectors.operands, card)?;
                    }
                }
                Ok(vectors.forms.iter().any(|(_, card)| !card.is_empty()))
            }
            Kind::Tiles { form } => {
                let Some(instruction) = self.instruction(&form)? else { return Ok(true) };
                let shape = Matmul::new(&instruction)?.shape();
                let bytes = read_capture(path)?;
                let (mut lines, before) = (Lines::new(&bytes[..]), self.report.cases);
                while lines.advance_to_content()? {
                    let (operands, card) = tiles::parse(&lines.content(), shape)
                        .map_err(|error| lines.locate(error))?;
                    self.cases(&instruction, &operands, &card)?;
                }
                Ok(self.report.cases > before)
            }
            Kind::Digests => {
                let all = Digests::read(path)?;
                let holds_cases = !all.is_empty();
                for digests in all {
                    let Some(instruction) = self.instruction(&digests.form)? else { continue };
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
                let Some(instruction) = self.instruction(&form)? else { return Ok(true) };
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
                self.cases(&instruction, &[(0..card.len()).map(input).collect()], &card)?;
                Ok(!card.is_empty())
            }
        }
    }

    fn cases(
        &mut self,
        instruction: &Instruction,
        operands: &[Vec<u64>],
        card: &[u64],
    ) -> Result<()> {
        let model = self.cpu.map_bits(instruction, operands)?;
        self.report.count(instruction, card.len() as u64);
        self.report.compare(instruction, operands, card, &model[0]);
        Ok(())
    }

    fn sweep(&mut self, instruction: &Instruction, card: &Digests) -> Result<()> {
        let mut blocks: Vec<_> = (0..card.sweep.blocks()).collect();
        if !self.options.exhaustive {
            let mut random = Random::new(self.options.seed, instruction.name());
            blocks.sort_by_cached_key(|_| random.next());
            blocks.truncate(SAMPLED_BLOCKS);
        }
        let expected: Vec<_> = blocks.iter().map(|block| card.blocks[*block as usize]).collect();
        self.report.count_blocks(instruction, card.sweep, blocks.len());

        let fingerprint = expected.iter().fold(0, |sum, digest| Random(sum ^ digest).next());
        let (version, chip, simd) = (env!("CARGO_PKG_VERSION"), self.report.chip, self.cpu.simd());
        let entry = format!("{version} {chip} {simd} {instruction} {fingerprint:016x}");
        if self.journal.holds(&entry) {
            self.report.resumed_blocks += blocks.len() as u64;
            return Ok(());
        }
        let model = self.cpu.digests(instruction, &blocks)?;
        for i in (0..blocks.len()).filter(|i| expected[*i] != model[*i]) {
            self.report.block_differs(instruction, blocks[i], expected[i], model[i]);
        }
        if model == expected { self.journal.record(&entry) } else { Ok(()) }
    }
}
