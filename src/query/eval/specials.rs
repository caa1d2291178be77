//! What special operands give.

use std::fmt;

use serde::Serialize;

use crate::{
    Result, Type,
    cases::{crossed, row},
    program::{Options, Program, Source},
    query::{About, Chips, Operand, Shown, Table, joined, search::Axis, write_notes},
    sorted::sorted_by_key,
};

const MAX_CASES: usize = 2500;

/// The results for special operands, chip by chip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpecialsReport {
    /// What was run.
    pub chips: Vec<About>,
    /// Every way to take a special value for each operand, with the last changing fastest.
    pub cases: Vec<SpecialCase>,
}

/// One set of special operands.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpecialCase {
    /// The operands.
    pub operands: Vec<Operand>,
    /// The first result of each chip.
    pub results: Vec<Shown>,
}

/// Runs `source` on zeros, subnormals, ones, the largest values, infinities and NaNs. Operands can
/// be fixed or limited, as by [`crate::query::Search::ranges`].
pub fn specials(
    source: &Source,
    ranges: &[String],
    chips: &Chips,
    options: &Options,
) -> Result<SpecialsReport> {
    let programs = chips.programs(source, options)?;
    let Some(first) = programs.first() else {
        return Ok(SpecialsReport { chips: Vec::new(), cases: Vec::new() });
    };
    let axes = Axis::each(first, ranges)?;
    let varying = axes.iter().filter(|axis| axis.count() > 1).count();
    let choose = |axis: &Axis| {
        let mut choices = special_values(axis.kind, varying);
        choices.retain(|bits| axis.holds(*bits));
        if choices.is_empty() { vec![axis.bits(axis.first)] } else { choices }
    };
    let columns =
        crossed(&Vec::from_iter(axes.iter().map(choose)), MAX_CASES).ok_or_else(|| {
            first.instruction().misused(format_args!(
                "has more than {MAX_CASES} special cases: fix some operands, as in `{}=1`",
                first.operand_names()[0]
            ))
        })?;
    let case = |index| {
        let operands = row(&columns, index);
        let result = |program: &Program| {
            let instruction = program.instruction();
            Ok(Shown::new(instruction.results()[0], instruction.eval_bits(&operands)?.results[0]))
        };
        Ok(SpecialCase {
            operands: Operand::each(first, &operands),
            results: programs.iter().map(result).collect::<Result<_>>()?,
        })
    };
    Ok(SpecialsReport {
        chips: programs.iter().map(|program| About::new(program, options)).collect(),
        cases: (0..columns.first().map_or(1, Vec::len)).map(case).collect::<Result<_>>()?,
    })
}

/// The more operands vary, the fewer values each takes.
fn special_values(kind: Type, varying: usize) -> Vec<u64> {
    let mut values = match kind.format().map(|format| format.layout()) {
        Some(layout) => {
            let (one, least) = (layout.power_of_two(0), 1 << layout.padding);
            let mut magnitudes = vec![0, one, layout.largest];
            if varying == 1 {
                magnitudes.extend([
                    least,
                    layout.min_normal.saturating_sub(least),
                    layout.min_normal,
                    layout.max_finite,
                ]);
            }
            let mut values: Vec<_> =
                magnitudes.iter().flat_map(|bits| [*bits, layout.with_sign(true, *bits)]).collect();
            values.extend([least, layout.max_finite].into_iter().filter(|_| varying == 2));
            values = sorted_by_key(values, |bits| layout.rank(*bits));
            values.extend(layout.has_nan().then_some(layout.nan));
            if varying == 1 && layout.has_infinity() {
                values.extend([layout.sign | layout.nan | least, layout.largest | least]);
            }
            values
                .iter()
                .map(|bits| kind.elements().map(|(_, shift)| bits << shift).sum())
                .collect()
        }
        None => {
            let axis = Axis::whole(kind);
            let values = vec![axis.bits(axis.first), kind.mask(), 0, 1, axis.bits(axis.last)];
            sorted_by_key(values, |bits| axis.key(*bits))
        }
    };
    values.dedup();
    values
}

impl SpecialsReport {
    fn varying(&self) -> Vec<usize> {
        let first = self.cases.first().map_or(&[][..], |case| &case.operands);
        (0..first.len())
            .filter(|i| self.cases.iter().any(|case| case.operands[*i] != first[*i]))
            .collect()
    }

    fn list(&self) -> Table {
        let names = self
            .cases
            .iter()
            .take(1)
            .flat_map(|case| &case.operands)
            .map(|operand| operand.name.clone());
        let mut table = Table::new(&Vec::from_iter(
            names.chain(self.chips.iter().map(|about| about.chip.to_string())),
        ));
        for SpecialCase { operands, results } in &self.cases {
            let marked = |result: &Shown| {
                format!("{result}{}", if *result == results[0] { "" } else { " *" })
            };
            table.row_of(
                operands
                    .iter()
                    .map(|operand| operand.number.to_string())
                    .chain(results.iter().map(marked)),
            );
        }
        table
    }

    /// Values alone, since bits would make it too wide; but a NaN shows as its bits.
    fn grid(&self, chip: usize, down: usize, across: usize) -> Table {
        let rows = self.cases.chunk_by(|a, b| a.operands[down] == b.operands[down]);
        let corner = format!(
            "{} \\ {}",
            self.cases[0].operands[down].name, self.cases[0].operands[across].name
        );
        let headings =
            rows.clone().take(1).flatten().map(|case| case.operands[across].number.value.clone());
        let mut table = Table::new(&Vec::from_iter([corner].into_iter().chain(headings)));
        for cases in rows {
            let cell = |SpecialCase { results, .. }: &SpecialCase| {
                let Shown { bits, value } = &results[chip];
                format!(
                    "{}{}",
                    if value == "nan" { bits } else { value },
                    if results[chip] == results[0] { "" } else { " *" }
                )
            };
            table.row_of(
                [cases[0].operands[down].number.value.clone()]
                    .into_iter()
                    .chain(cases.iter().map(cell)),
            );
        }
        table
    }
}

impl fmt::Display for SpecialsReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let [down, across] = self.varying()[..] {
            let grids = self
                .chips
                .iter()
                .enumerate()
                .map(|(chip, about)| format!("{about}\n\n{}", self.grid(chip, down, across)));
            f.write_str(&joined(grids, "\n"))?;
        } else {
            write!(f, "{}\n\n{}", joined(&self.chips, "\n"), self.list())?;
        }
        if self
            .cases
            .iter()
            .any(|case| case.results.iter().any(|result| *result != case.results[0]))
        {
            writeln!(f, "\n* differs from {}", self.chips[0].chip)?;
        }
        write_notes(f, self.chips.iter().map(|about| (about.chip, &about.notes)))
    }
}
