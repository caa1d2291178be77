//! Finds the approximate unit's coefficients from a card's results.
//!
//! Each result confines its row's sum to an interval. A least-squares fit to the middles of some
//! intervals lands beside the true integers, and of those only ones that give every result pass.

use std::{
    collections::BTreeMap,
    fmt::Write,
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use crate::{
    Result,
    datapath::{Function, LOW_BITS, OFFSET_BITS, Sum, powers},
};

/// The results of a row that the least-squares fit looks at, at most.
const SAMPLES: usize = 4001;
/// How far from the fit an integer is tried.
const REACH: i32 = 4;
const LARGEST_SUM: u64 = (1 << 41) - 1;

/// Each table's name, the form that shows it, and its number of rows.
const TABLES: [(&str, Function, &str, u32); 7] = [
    ("RCP", Function::Rcp, "rcp.approx.ftz.f32", 128),
    ("RSQRT", Function::Rsqrt, "rsqrt.approx.ftz.f32", 128),
    ("SQRT", Function::Sqrt, "sqrt.approx.ftz.f32", 128),
    ("EX2", Function::Ex2, "ex2.approx.ftz.f32", 64),
    ("LG2", Function::Lg2, "lg2.approx.ftz.f32", 64),
    ("SIN", Function::Sin, "sin.approx.ftz.f32", 64),
    ("TANH", Function::Tanh, "tanh.approx.f32", 51),
];

/// What went into the unit, and what came out.
type Case = (u32, u32);

/// The text of `tables.rs`.
pub fn source(folder: &Path) -> Result<String> {
    let mut text = String::from(
        "//! The rows (c0, c1, c2) of each function. `cargo xtask fit` writes this file.\n",
    );
    for (name, function, form, rows) in TABLES {
        let mut cases = BTreeMap::<u32, Vec<Case>>::new();
        for case in read_cases(folder, function, form)? {
            cases.entry(function.reduce(case.0) >> OFFSET_BITS).or_default().push(case);
        }
        write!(text, "\npub const {name}: &[[i32; 3]] = &[")?;
        for row in 0..rows {
            let cases = cases.get(&row).ok_or(format!("no table of {form} reaches row {row}"))?;
            let fitted =
                fit_row(function, cases).ok_or(format!("no integers fit row {row} of {form}"))?;
            write!(text, "{}{fitted:?},", if row % 3 == 0 { "\n    " } else { " " })?;
        }
        text += "\n];\n";
    }
    Ok(text)
}

/// The cases in every table of `form` that covers a whole binade.
fn read_cases(folder: &Path, function: Function, form: &str) -> Result<Vec<Case>> {
    let mut paths =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut cases = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let first = name
            .strip_prefix(form)
            .and_then(|rest| rest.strip_prefix('-')?.strip_suffix("-1.u32.xz"));
        let Some(first) = first else { continue };
        let mut bytes = Vec::new();
        lzma_rust2::XzReader::new(BufReader::new(File::open(&path)?), true)
            .read_to_end(&mut bytes)?;
        let differences = bytes.as_chunks().0;
        let mut inputs: Vec<_> =
            (u32::from_str_radix(first, 16)?..).take(differences.len()).collect();
        if function == Function::Sin {
            let to_turns = gpufloat::chip("sm_90")?.instruction("mul.rz.f32")?;
            to_turns.map((&inputs.clone(), &vec![0x3e22_f983_u32; inputs.len()]), &mut inputs)?;
        }
        let mut result = 0u32;
        for (input, difference) in inputs.into_iter().zip(differences) {
            result = result.wrapping_add(u32::from_le_bytes(*difference));
            cases.push((input, result));
        }
    }
    Ok(cases)
}

fn fit_row(function: Function, cases: &[Case]) -> Option<[i32; 3]> {
    let sample = cases.iter().step_by((cases.len() / SAMPLES) | 1);
    let points =
        sample.filter_map(|case| Some((terms(function, case.0), middle_sum(function, *case)?)));
    let estimate = least_squares(points.collect()).map(|c| c.round() as i32);
    let offsets = || -REACH..=REACH;
    let mut nearby: Vec<_> = offsets()
        .flat_map(|a| offsets().flat_map(move |b| offsets().map(move |c| [a, b, c])))
        .collect();
    nearby.sort_by_key(|offset| offset.map(i32::abs).iter().sum::<i32>());
    let gives = |row, (x, result): &Case| {
        function.assemble(*x, function.weights().sum(row, powers(function.reduce(*x)))) == *result
    };
    let candidates = nearby.into_iter().map(|offset| [0, 1, 2].map(|i| estimate[i] + offset[i]));
    candidates.into_iter().find(|row| cases.iter().all(|case| gives(*row, case)))
}

/// What c0, c1 and c2 are multiplied by.
fn terms(function: Function, x: u32) -> [f64; 3] {
    let (weights, [k, square]) = (function.weights(), powers(function.reduce(x)));
    [1 << weights.shift, k, square << weights.square_shift].map(f64::from)
}

/// The middle of the sums that give this result, less the bias. Nothing, if the result is forced.
fn middle_sum(function: Function, (x, result): Case) -> Option<f64> {
    let value = |sum: u64| {
        let sum = Sum { high: (sum >> LOW_BITS) as u32, low: sum as u32 % (1 << LOW_BITS) };
        f32::from_bits(function.assemble(x, sum))
    };
    let direction = value(LARGEST_SUM).partial_cmp(&value(0)).filter(|order| order.is_ne())?;
    let order = |sum| value(sum).total_cmp(&f32::from_bits(result));
    let first = first_sum_where(|sum| order(sum) != direction.reverse());
    let end = first_sum_where(|sum| order(sum) == direction);
    Some((first + end) as f64 / 2.0 - 0.5 - f64::from(function.weights().bias))
}

fn first_sum_where(holds: impl Fn(u64) -> bool) -> u64 {
    let (mut low, mut high) = (0, LARGEST_SUM);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle + 1 }
    }
    low
}

/// Solves the normal equations by Gauss-Jordan elimination.
fn least_squares(points: Vec<([f64; 3], f64)>) -> [f64; 3] {
    let mut rows = [[0.0; 4]; 3];
    for (terms @ [a, b, c], sum) in points {
        for (row, term) in rows.iter_mut().zip(terms) {
            row.iter_mut().zip([a, b, c, sum]).for_each(|(cell, other)| *cell += term * other);
        }
    }
    for pivot in 0..3 {
        let unit_row = rows[pivot].map(|cell| cell / rows[pivot][pivot]);
        rows = rows.map(|row| [0, 1, 2, 3].map(|i| row[i] - row[pivot] * unit_row[i]));
        rows[pivot] = unit_row;
    }
    rows.map(|row| row[3])
}
