//! One launch on two chips, or of two builds: how far their outputs differ, and where they part.

use std::fmt;

use serde::Serialize;

use super::{Argument, Kernel, Launch, Parting, Report, Step, argument::Given, element::Layout};
use crate::{
    Cpu, Result, Type,
    machine::unsigned,
    query::{Progress, Shown, Table, joined},
};

/// The greatest distance in each class of [`Difference::by_ulps`], but for the last.
const CLASSES: [u64; 5] = [1, 2, 4, 16, 256];

/// What came of running two kernels on the same arguments. It prints without the two reports.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// What each side is called: its chip, or else `first` and `second`.
    pub sides: [String; 2],
    /// That of each run.
    pub reports: [Report; 2],
    /// One for each buffer that either wrote.
    pub differences: Vec<Difference>,
    /// For the watched element, or else for the worst; nothing if that is the same on both sides.
    pub parting: Option<Parting>,
    /// For each side and each argument, the bytes of a buffer that it may write, after the run.
    #[serde(skip)]
    pub outputs: [Vec<Option<Vec<u8>>>; 2],
}

/// How one buffer differs.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The argument's label.
    pub name: String,
    /// How many elements it has.
    pub elements: usize,
    /// How many of them have other bits.
    pub differing: usize,
    /// Those by how far apart they lie: what each class is called, and its count.
    pub by_ulps: Vec<(String, usize)>,
    /// The element that lies furthest apart, and what it holds on each side.
    pub worst: Option<(String, [Shown; 2])>,
    /// How many steps of its format that is; nothing if one side has a NaN there.
    pub worst_ulps: Option<u64>,
    #[serde(skip)]
    place_of_worst: usize,
}

impl Difference {
    fn new(name: &str, layout: &Layout, [first, second]: [&[u8]; 2]) -> Self {
        let (mut counts, mut worst, kind) = ([0; CLASSES.len() + 3], None, layout.kind);
        for (place, pair) in layout
            .elements(first)
            .zip(layout.elements(second))
            .enumerate()
            .filter(|(_, (a, b))| a != b)
        {
            let ulps = kind.ulps_between(pair.into());
            counts[ulps.map_or(CLASSES.len() + 2, |ulps| {
                usize::from(ulps > 0) + CLASSES.partition_point(|most| *most < ulps)
            })] += 1;
            if worst.is_none_or(|(most, ..): (Option<u64>, _, _)| {
                (ulps.is_none(), ulps) > (most.is_none(), most)
            }) {
                worst = Some((ulps, place, <[u64; 2]>::from(pair)));
            }
        }
        let unit = if kind.format().is_some() { " ulp" } else { "" };
        let class = |class: usize| match class {
            0 => "only in a NaN's bits or a zero's sign".into(),
            1 | 2 => format!("by {class}{unit}"),
            _ if class <= CLASSES.len() => {
                format!("by {} to {}", CLASSES[class - 2] + 1, CLASSES[class - 1])
            }
            _ if class == CLASSES.len() + 1 => format!("by over {}", CLASSES[CLASSES.len() - 1]),
            _ => "with a NaN on one side".into(),
        };
        Self {
            name: name.into(),
            elements: first.len() / kind.size(),
            differing: counts.iter().sum(),
            by_ulps: counts
                .iter()
                .enumerate()
                .filter(|(_, count)| **count > 0)
                .map(|(place, count)| (class(place), *count))
                .collect(),
            worst: worst.map(|(_, place, pair)| {
                (layout.name(name, place), pair.map(|bits| Shown::new(kind, bits)))
            }),
            worst_ulps: worst.and_then(|(ulps, ..)| ulps),
            place_of_worst: worst.map_or(0, |(_, place, _)| place),
        }
    }
}

/// A buffer of no stated type is compared byte by byte.
fn layout_of(argument: &Argument) -> Layout {
    let own = argument.layout.clone().filter(|layout| !matches!(layout.kind, Type::Packed { .. }));
    own.unwrap_or(Layout::row_of(
        argument
            .layout
            .as_ref()
            .map_or(unsigned(1), |it| it.kind.elements().next().expect("it has one").0),
    ))
}

/// A report, and the bytes of each buffer that may be written.
pub(super) type Run = (Report, Vec<Option<Vec<u8>>>);

/// Runs on copies of the buffers. `watched` is an argument's place, and that of its element.
pub(super) fn run_on_copies(
    cpu: Cpu,
    (kernel, launch): (&Kernel, &Launch),
    arguments: &[Argument],
    watched: Option<(usize, usize)>,
    goes_on: &(impl Fn(Progress) -> bool + Sync),
) -> Result<Run> {
    let mut copies = Vec::from_iter(arguments.iter().map(|argument| match &argument.given {
        Given::Buffer(bytes) => Some(bytes.to_vec()),
        _ => None,
    }));
    let mut own = Vec::from_iter(
        arguments.iter().zip(&mut copies).map(|(argument, copy)| argument.on(copy.as_deref_mut())),
    );
    if let Some((argument, place)) = watched {
        (own[argument].layout, own[argument].watched) =
            (Some(layout_of(&arguments[argument])), Some(vec![place]));
    }
    let report = kernel
        .run_with_progress(cpu, launch, own, goes_on)
        .map_err(|error| error.at(kernel.chip()))?;
    Ok((report, copies))
}

/// Runs two kernels, each with its launch, on copies of the same arguments. Those are left as they are.
///
/// Give each output its type with [`Argument::holding`]. `goes_on` is as for [`Kernel::run_with_progress`].
pub fn compare(
    cpu: Cpu,
    sides: [(&Kernel, &Launch); 2],
    arguments: &[Argument],
    goes_on: impl Fn(Progress) -> bool + Sync,
) -> Result<Comparison> {
    let run_both = |watched| {
        let run = |side| run_on_copies(cpu, side, arguments, watched, &goes_on);
        Ok::<_, crate::Error>([run(sides[0])?, run(sides[1])?])
    };
    let chips = sides.map(|(kernel, _)| kernel.chip().name());
    let names = if chips[0] == chips[1] { ["first", "second"] } else { chips };
    let (mut comparison, worst) = Comparison::of_runs(names, arguments, run_both(None)?);
    let [first, second] = &comparison.reports;
    let histories = match first.history.clone().zip(second.history.clone()) {
        None if worst.is_some() => {
            let [(a, _), (b, _)] = run_both(worst)?;
            a.history.zip(b.history)
        }
        histories => histories,
    };
    comparison.parting =
        histories.filter(|(a, b)| a.value != b.value).map(|(a, b)| Parting::between([&a, &b]));
    Ok(comparison)
}

impl Comparison {
    /// With no parting yet, but with the place of the worst argument and that of its worst element.
    pub(super) fn of_runs(
        sides: [&str; 2],
        arguments: &[Argument],
        [(first, first_outputs), (second, second_outputs)]: [Run; 2],
    ) -> (Self, Option<(usize, usize)>) {
        let mut differences = Vec::new();
        for (place, argument) in arguments.iter().enumerate() {
            if let (Some(a), Some(b)) = (&first_outputs[place], &second_outputs[place])
                && (first.arguments[place].is_written || second.arguments[place].is_written)
            {
                let name = &first.arguments[place].name;
                differences.push((place, Difference::new(name, &layout_of(argument), [a, b])));
            }
        }
        let differing = differences.iter().rev().filter(|(_, it)| it.differing > 0);
        let worst = differing.max_by_key(|(place, it)| {
            let is_float = layout_of(&arguments[*place]).kind.format().is_some();
            (is_float, it.worst_ulps.is_none(), it.worst_ulps)
        });
        let worst = worst.map(|(place, it)| (*place, it.place_of_worst));
        let comparison = Self {
            sides: sides.map(String::from),
            reports: [first, second],
            differences: differences.into_iter().map(|(_, difference)| difference).collect(),
            parting: None,
            outputs: [first_outputs, second_outputs],
        };
        (comparison, worst)
    }

    /// Whether any element has other bits.
    pub fn differs(&self) -> bool {
        self.differences.iter().any(|difference| difference.differing > 0)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = &self.sides;
        writeln!(f, "{first} against {second}:")?;
        for Difference { name, elements, differing, by_ulps, worst, worst_ulps, .. } in
            &self.differences
        {
            let Some((worst, _)) = worst else {
                writeln!(f, "  {name}: all {elements} elements are the same.")?;
                continue;
            };
            let classes =
                joined(by_ulps.iter().map(|(class, count)| format!("{count} {class}")), ", ");
            let distance = worst_ulps
                .filter(|ulps| *ulps > 0)
                .map(|ulps| format!(", by {ulps}"))
                .unwrap_or_default();
            writeln!(
                f,
                "  {name}: {differing} of {elements} elements differ: {classes}. The worst is {worst}{distance}."
            )?;
        }
        let Some(Parting { element, values: [a, b], cause, steps, is_first }) = &self.parting
        else {
            let watched = self.reports[1].history.as_ref().filter(|_| self.differs());
            return watched.map_or(Ok(()), |history| {
                writeln!(f, "\n{} is the same on both.", history.element)
            });
        };
        let mut table = Table::new(&[&[""][..], &Step::HEADINGS].concat());
        for (side, steps) in self.sides.iter().zip(steps) {
            for (place, step) in steps.iter().enumerate() {
                table.row_of(
                    [if place == 0 { side.clone() } else { String::new() }]
                        .into_iter()
                        .chain(step.cells()),
                );
            }
        }
        writeln!(f, "\n{element} is {a} on {first}, and {b} on {second}.")?;
        writeln!(
            f,
            "{}\n\n{table}",
            if *is_first {
                "They first part here:"
            } else {
                "They part here, or before what could be followed:"
            }
        )?;
        writeln!(f, "The cause is {cause}.")
    }
}
