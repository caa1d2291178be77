//! `eval`, `explain`, `diff`, `error`, `table` and `vectors`.

use crate::{
    Cpu,
    files::file_and_entry,
    program::Source,
    query::{self, Chips, EvalReport, PlotAxis, Search, Side, VectorOptions},
};

use super::{
    Result, Status,
    arguments::{Accuracy, Diff, Eval, Question, Sampling, Table, Vectors},
    output::{bar, print, refuse_overwriting},
};

pub fn eval(Eval { question, device }: Eval) -> Result {
    let report = match question.subject.on_card(&device)? {
        Some((gpu, program)) => {
            query::eval_program_on(gpu.card(), &gpu, &program, &question.operands)?
        }
        None => question.answer()?,
    };
    question.output.print(&report)
}

pub fn explain(question: Question) -> Result {
    let report = question.answer()?;
    if question.output.json { question.output.print(&report) } else { print(report.explained()) }
}

impl Question {
    fn answer(&self) -> Result<EvalReport> {
        let Self { subject, operands, .. } = self;
        Ok(query::eval(
            &subject.source()?,
            operands,
            &subject.chips(Chips::Handful)?,
            &subject.options(),
        )?)
    }
}

pub fn diff(Diff { subject, mut rest, sampling, output }: Diff, cpu: Cpu) -> Result<Status> {
    let is_range = |text: &str| {
        let is_named = text.split_once('=').is_some_and(|(name, value)| {
            !value.starts_with('=')
                && name.trim().chars().all(|it| it.is_alphanumeric() || "_%$".contains(it))
        });
        !text.contains('@') && (is_named || text.contains("..")) && file_and_entry(text).is_none()
    };
    let second = rest.first().is_some_and(|text| !is_range(text)).then(|| rest.remove(0));
    let chips = match subject.chips(Chips::Named(Vec::new()))? {
        Chips::Named(chips) if chips.len() == 2 || chips.len() < 2 && second.is_some() => chips,
        _ => return Err("diff needs two sides: give A and B, or two chips to --chip".into()),
    };
    let ((a, a_settings), (b, b_settings)) =
        (split_side(&subject.source), split_side(second.as_deref().unwrap_or_default()));
    let side = |source, chip: Option<&_>, settings| {
        let mut side = Side::new(Source::open(source)?, subject.options());
        side.chip = chip.copied();
        side.with(settings)
    };
    let sides = [
        &side(a, chips.first(), a_settings)?,
        &side(if b.is_empty() { a } else { b }, chips.last(), b_settings)?,
    ];
    let report = query::diff(sides, &sampling.search(rest), cpu, bar())?;
    output.conclude(&report, report.differences > 0)
}

/// An `@` in the path of a file begins no settings, nor does that of an instruction's guard.
fn split_side(text: &str) -> (&str, &str) {
    let is_guard = |rest: &str| {
        rest.starts_with(['%', '!'])
            || rest
                .trim_start_matches('U')
                .strip_prefix('P')
                .is_some_and(|rest| rest.get(1..2) == Some(" "))
    };
    text.rsplit_once('@')
        .filter(|(_, settings)| file_and_entry(settings).is_none() && !is_guard(settings))
        .unwrap_or((text, ""))
}

pub fn error(
    Accuracy { subject, ranges, reference, plot, axis, sampling, output }: Accuracy,
    cpu: Cpu,
) -> Result {
    if let Some(plot) = &plot {
        refuse_overwriting(plot, file_and_entry(&subject.source).map(|(file, _)| file))?;
    }
    let (source, chips, search) =
        (subject.source()?, subject.chips(Chips::One)?, sampling.search(ranges));
    let mut report = query::accuracy(
        &source,
        reference.as_deref(),
        &chips,
        &subject.options(),
        &search,
        cpu,
        bar(),
    )?;
    // Neither may be lost, after a long search, because the other fails.
    let printed = output.print(&report);
    for entry in &mut report.entries {
        if axis == Some(PlotAxis::Linear) && entry.linear_bands.is_empty() {
            return Err("a linear axis needs a finite range of floats, such as -10..10".into());
        }
        entry.axis = axis.unwrap_or(entry.axis);
    }
    if let Some(path) = plot {
        crate::files::replace(&path, |file| write!(file, "{}", report.svg()))?;
    }
    printed
}

impl Sampling {
    fn search(&self, ranges: Vec<String>) -> Search {
        Search { ranges, samples: self.samples.map(u64::from), seed: self.seed }
    }
}

/// A format's name alone asks for its values; with a chip, it is the cast.
pub fn table(Table { subject, ranges, output }: Table) -> Result {
    match subject.source.parse() {
        Ok(format) if subject.chip.is_empty() => output.print(&query::values(format)?),
        _ => output.print(&query::specials(
            &subject.source()?,
            &ranges,
            &subject.chips(Chips::One)?,
            &subject.options(),
        )?),
    }
}

pub fn vectors(Vectors { subject, flags, random, seed }: Vectors) -> Result {
    print(query::vectors(&subject.program()?, VectorOptions { random, seed, flags })?)
}
