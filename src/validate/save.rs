//! Writes a capture folder as a run goes. Each file appears whole, so the folder can be replayed at any moment.

use std::{
    fmt::Write as _,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    Progress, Report,
    capture::{
        Digests, FATAL, FORMAT_VERSION, JOURNAL, MANIFEST, MATCHED, Manifest, OPERAND_COLUMNS,
        REPORT, Vectors,
    },
    cases::signature,
    check::Checker,
    column::{Part, instruction_of},
    journal::Journal,
    markdown, replay, tiles,
};
use crate::{Chip, Error, ErrorKind, Result, Type, files::bad_file, gpu::Card};

pub(super) struct Folder {
    path: PathBuf,
    /// This run's own, since an earlier one may have left a file of the same types.
    vectors: String,
    /// What the card was doing each time that a run died, a line each.
    fatal: String,
}

impl Folder {
    /// Fails now, and not after a long run, if the folder cannot be made. What it holds already is checked.
    pub fn open(
        path: &Path,
        card: &Card,
        checker: &mut Checker,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Self> {
        let failed = |error| bad_file(error).at(path.display());
        let (name, driver, chip) = (card.name.clone(), card.driver.clone(), card.chip.to_string());
        let (seed, exhaustive) = (checker.options.seed, checker.options.exhaustive);
        let manifest =
            Manifest { format_version: FORMAT_VERSION, card: name, driver, chip, seed, exhaustive };
        let names =
            (1..).map(|run| if run == 1 { "vectors".into() } else { format!("vectors-{run}") });
        let vectors = names.into_iter().find(|name| !path.join(name).exists()).unwrap_or_default();
        let fatal = fs::read_to_string(path.join(FATAL)).unwrap_or_default();
        let folder = Self { path: path.into(), vectors, fatal };

        let is_new = !path.exists() || path.read_dir().map_err(failed)?.next().is_none();
        if !is_new && !checker.options.resumes {
            return Err(
                bad_file("is not empty, and nothing is ever overwritten").at(path.display())
            );
        } else if !is_new {
            check_continues(&path.join(MANIFEST), &manifest)?;
        }
        let text = serde_json::to_string_pretty(&manifest).map_err(bad_file)? + "\n";
        folder.write(MANIFEST, text.as_bytes())?;
        checker.journal = Journal::open(&path.join(JOURNAL)).map_err(|it| it.at(path.display()))?;
        // The folder's report is written anew, and must lose no earlier verdict to a narrower pattern.
        checker.wanted = Box::new(|_| true);
        replay::check_folder(path, checker, progress).map(|()| folder)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        let unfinished = path.with_added_extension("partial");
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(&self.path))?;
            let mut file = File::create(&unfinished)?;
            file.write_all(bytes).and_then(|()| file.sync_all())?;
            fs::rename(&unfinished, &path)
        };
        write().map_err(|error| bad_file(error).at(path.display()))
    }

    fn compress(&self, name: &str, text: &str) -> Result<()> {
        let compress = || -> io::Result<_> {
            let options = lzma_rust2::XzOptions::with_preset(2);
            let mut writer = lzma_rust2::XzWriter::new(Vec::new(), options)?;
            writer.write_all(text.as_bytes()).and_then(|()| writer.finish())
        };
        self.write(name, &compress().map_err(bad_file)?)
    }

    /// A fault of the card's can take the process with it. So the subject is noted first, and a later run
    /// passes over what is still noted.
    pub fn attempt<T>(&mut self, subject: &str, ask: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.fatal.lines().any(|line| line == subject) {
            let reason = format!("an earlier run ended on it; to try again, delete {FATAL}");
            return Err(Error::new(ErrorKind::Unsupported, reason));
        }
        let path = self.path.join(FATAL);
        let note =
            |text: &str| fs::write(&path, text).map_err(|it| bad_file(it).at(path.display()));
        let noted = format!("{}{subject}\n", self.fatal);
        note(&noted)?;
        let answer = ask();
        if answer.as_ref().is_err_and(|error| error.kind() == ErrorKind::Device) {
            self.fatal = noted;
        }
        note(&self.fatal).and(answer)
    }

    pub fn add_vectors(&self, chip: Chip, types: &[Type], vectors: &Vectors) -> Result<()> {
        let Some((heading, _)) = vectors.forms.first() else { return Ok(()) };
        let first = instruction_of(chip, Part::of_heading(heading)?.0)?;
        // A product of one pair has the operands of an fma, and shares its file.
        if types.len() > 3 && first.is_some_and(|it| it.dot_shape().is_some()) {
            return vectors.forms.iter().try_for_each(|(form, results)| {
                let text = tiles::text(types, &vectors.operands, results);
                self.compress(&format!("mma/{form}.tsv.xz"), &text)
            });
        }
        let name = format!("{}/{}.tsv.xz", self.vectors, signature(types));
        self.compress(&name, &vectors_text(chip, types, vectors)?)
    }

    pub fn add_digests(&self, Digests { form, sweep, blocks }: &Digests) -> Result<()> {
        let blocks = Vec::from_iter(blocks.iter().map(|digest| format!("{digest:016x}")));
        let (path, line) =
            (self.path.join("digests.tsv"), format!("{form}\t{sweep}\t{}\n", blocks.join(" ")));
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(line.as_bytes()))
            .map_err(|error| bad_file(error).at(path.display()))
    }

    /// An error gains a word on what is kept.
    pub fn close(self, report: &Report, outcome: Result<()>) -> Result<()> {
        let holds_cases = ["vectors", "mma"].iter().any(|name| self.path.join(name).exists());
        if self.fatal.is_empty() {
            _ = fs::remove_file(self.path.join(FATAL));
        }
        if !holds_cases && self.fatal.is_empty() {
            // So that the same command can be tried again.
            [MANIFEST, JOURNAL]
                .into_iter()
                .for_each(|name| _ = fs::remove_file(self.path.join(name)));
            _ = fs::remove_dir(&self.path);
            return outcome;
        }
        self.write(MATCHED, report.matched().as_bytes())?;
        self.write(REPORT, markdown::of(report, outcome.as_ref().err()).as_bytes())?;
        let kept =
            format!(" They are kept in {}, and --resume goes on from there.", self.path.display());
        outcome.map_err(|error| report.cut_short(&error, &kept))
    }
}

fn check_continues(path: &Path, now: &Manifest) -> Result<()> {
    let earlier = Manifest::read(path).map_err(|error| error.at(path.display()))?;
    let Manifest { format_version, card, driver, seed, .. } = &earlier;
    let cause = if earlier != (Manifest { exhaustive: earlier.exhaustive, ..now.clone() }) {
        format!(
            "only its own card can go on with it: {card} with {driver} and the seed {seed}, in format {format_version}"
        )
    } else if earlier.exhaustive && !now.exhaustive {
        "its run was exhaustive, and so must the next be".into()
    } else {
        return Ok(());
    };
    Err(bad_file(cause).at(path.display()))
}

fn vectors_text(chip: Chip, types: &[Type], vectors: &Vectors) -> Result<String> {
    let mut columns: Vec<_> =
        OPERAND_COLUMNS.into_iter().zip(types.iter().copied().zip(&vectors.operands)).collect();
    for (heading, column) in &vectors.forms {
        let (form, part) = Part::of_heading(heading)?;
        let instruction = instruction_of(chip, form)?.expect("it has just run");
        columns.push((heading, (part.kind(&instruction)?, column)));
    }
    let mut text = columns.iter().map(|(name, _)| *name).collect::<Vec<_>>().join("\t");
    for case in 0..vectors.operands[0].len() {
        for ((_, (kind, column)), place) in columns.iter().zip(0..) {
            _ = write!(text, "{}{}", if place == 0 { '\n' } else { '\t' }, kind.hex(column[case]));
        }
    }
    Ok(text + "\n")
}
