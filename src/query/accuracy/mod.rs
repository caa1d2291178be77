//! The worst errors over a range of operands.

mod bands;
mod plot;
mod scan;
mod smooth;

use std::fmt;

pub use bands::{Band, PlotAxis};
use scan::{Findings, MAX_PRECISE_CASES, Meter};
use serde::Serialize;

use super::{
    About, Chips, Operand, Progress, Search, Shown, Table, joined,
    report::measure::{digits, figure},
    search::{Domain, Effort, Subject, USUAL_EFFORT},
    write_notes,
};
use crate::{
    Cpu, Error, ErrorKind, Result, Type,
    program::{self, Options, Program, Source},
    text::decimal,
};

/// Every true value of an f64 is worked out in long arithmetic.
const WIDE_EFFORT: Effort = Effort { complete: MAX_PRECISE_CASES / 16, sampled: 1 << 15 };

/// The worst errors of each chip. As JSON it is the array of entries.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct AccuracyReport {
    /// One entry for each chip.
    pub entries: Vec<Accuracy>,
}

/// The worst errors of one chip's first result.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// What was measured.
    #[serde(flatten)]
    pub about: About,
    /// How many cases were tried.
    pub cases: u64,
    /// Whether those are all that there are, and none is unsettled.
    pub complete: bool,
    /// How many have a finite result, and a true value within the range of its format.
    pub measured: u64,
    /// How many were passed over, since their true value would have taken too long to settle.
    pub unsettled: u64,
    /// How many have such a true value, but give infinity or NaN.
    pub not_finite: u64,
    /// One of those.
    pub not_finite_example: Option<Worst>,
    /// The worst error in units of the last place at the true value.
    pub ulp: Option<Worst>,
    /// The worst absolute error.
    pub absolute: Option<Worst>,
    /// The worst relative error, where the true value is at least the smallest normal one.
    pub relative: Option<Worst>,
    /// The name of the first operand that varies.
    pub along: Option<String>,
    /// Its range, in up to 512 bands with equally many values.
    pub bands: Vec<Band>,
    /// The same in bands of equal width. There are none unless it is a finite range of floats.
    pub linear_bands: Vec<Band>,
    /// The axis that suits the range, and that [`AccuracyReport::svg`] draws.
    pub axis: PlotAxis,
}

/// A case, and its error.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Worst {
    /// The size of the error, if it is finite.
    pub error: Option<f64>,
    /// The operands.
    pub operands: Vec<Operand>,
    /// The result.
    #[serde(flatten)]
    pub result: Shown,
    /// The true value, printed as [`super::Exact::value`] is.
    pub exact: String,
}

/// Measures `source` against real arithmetic: against `reference`, an expression in its operands,
/// or without one, against what it means itself.
pub fn accuracy(
    source: &Source,
    reference: Option<&str>,
    chips: &Chips,
    options: &Options,
    search: &Search,
    cpu: Cpu,
    mut progress: impl FnMut(Progress),
) -> Result<AccuracyReport> {
    let measure = |program: Program| {
        let (mut about, mut findings) = (About::new(&program, options), Findings::default());
        let (meter, binding) = meter(program, reference, search)?;
        about.notes.extend(binding);
        meter.domain.scan(
            cpu,
            &[&meter.subject],
            &mut progress,
            |batch, results| meter.batch(batch, results),
            |part| findings.absorb(part),
        )?;
        Accuracy::new(about, &meter, &findings)
    };
    Ok(AccuracyReport {
        entries: chips
            .programs(source, options)?
            .into_iter()
            .map(measure)
            .collect::<Result<_>>()?,
    })
}

/// With it comes a note, if the reference's names are not the operands'.
fn meter(
    program: Program,
    reference: Option<&str>,
    search: &Search,
) -> Result<(Meter, Option<String>)> {
    let instruction = program.instruction();
    let refusal = |cause| Error::new(ErrorKind::Unsupported, format!("`{instruction}` {cause}"));
    if instruction
        .operands()
        .iter()
        .chain(&instruction.results()[..1])
        .any(|kind| matches!(kind, Type::Packed { .. }))
    {
        return Err(refusal("has packed values: measure its scalar form"));
    }
    let (formula, binding) = match reference {
        Some(text) => {
            program::reference(text, &program).map_err(|error| error.at("the reference"))?
        }
        None => program.formula().map(|formula| (formula.clone(), None)).ok_or_else(|| {
            refusal("has no true value of its own: give a reference, such as `exp(x)`")
        })?,
    };
    let domain = Domain::new(
        &program,
        search,
        if instruction.results()[0].bits() > 32 { WIDE_EFFORT } else { USUAL_EFFORT },
    )?;
    Ok((Meter::new(Subject::new(program), formula, domain), binding))
}

impl Accuracy {
    /// Each figure comes from the precise true value.
    fn new(about: About, meter: &Meter, findings: &Findings) -> Result<Self> {
        let program = &meter.subject.program;
        let worst = |measure: usize, case: &Vec<u64>| {
            let (kind, result) = (
                program.instruction().results()[0],
                program.instruction().eval_bits(case)?.results[0],
            );
            let truth = meter.truth(case);
            Ok(Worst {
                error: truth
                    .and_then(|truth| meter.errors(truth, result))
                    .map(|errors| errors[measure])
                    .filter(|error| error.is_finite()),
                operands: Operand::each(program, case),
                result: Shown::new(kind, result),
                exact: truth.map_or("unknown".into(), |truth| decimal(truth, digits(kind))),
            })
        };
        let [ulp, absolute, relative]: [Result<_>; 3] = [0, 1, 2].map(|measure| {
            findings.worst[measure].as_ref().map(|(_, case)| worst(measure, case)).transpose()
        });
        let banding = meter.banding.as_ref();
        let [bands, linear_bands] = banding.map(|it| it.bands(&findings.bands)).unwrap_or_default();
        Ok(Self {
            about,
            cases: meter.domain.cases,
            complete: meter.domain.is_complete && findings.unsettled == 0,
            measured: findings.measured,
            unsettled: findings.unsettled,
            not_finite: findings.not_finite,
            not_finite_example: findings
                .first_not_finite
                .as_ref()
                .map(|case| worst(0, case))
                .transpose()?,
            ulp: ulp?,
            absolute: absolute?,
            relative: relative?,
            along: banding.map(|it| program.operand_names()[it.place].clone()),
            bands,
            linear_bands,
            axis: banding.map_or(PlotAxis::Patterns, |it| it.suited_axis()),
        })
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { about, cases, measured, unsettled, not_finite, .. } = self;
        let reach = if self.complete { "complete" } else { "not complete" };
        writeln!(
            f,
            "{about}\n\n{measured} of {cases} cases were measured. The search was {reach}."
        )?;
        let outside = cases - measured - unsettled - not_finite;
        if outside > 0 {
            writeln!(f, "In {outside}, the true value is not a number within the format's range.")?;
        }
        if *unsettled > 0 {
            writeln!(
                f,
                "In {unsettled}, the true value is too slow to settle: narrow the range, or take a sample."
            )?;
        }
        if let Some(Worst { operands, result, exact, .. }) = &self.not_finite_example {
            writeln!(
                f,
                "In {not_finite}, the result is not finite: {} gives {result} for {exact}.",
                Operand::listed(operands)
            )?;
        }
        let mut table = Table::new(&["worst", "error", "at", "result", "exact"]);
        for (name, worst) in
            [("ulp", &self.ulp), ("absolute", &self.absolute), ("relative", &self.relative)]
        {
            let Some(worst) = worst else { continue };
            let error = match worst.error.unwrap_or(f64::INFINITY) {
                error if name == "ulp" || error == 0.0 => figure(error),
                error => format!("{} = 2^{:.2}", figure(error), error.log2()),
            };
            table.row(&[
                &name,
                &error,
                &Operand::listed(&worst.operands),
                &worst.result,
                &worst.exact,
            ]);
        }
        if *measured > 0 { write!(f, "\n{table}") } else { Ok(()) }
    }
}

impl fmt::Display for AccuracyReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&joined(&self.entries, "\n"))?;
        write_notes(f, self.entries.iter().map(|entry| (entry.about.chip, &entry.about.notes)))
    }
}
