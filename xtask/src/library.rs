//! Fills in the table of the math library's worst errors. Each row names its function, range and bound
//! itself, and is saved as soon as it is measured.

use std::fs;

use gpufloat::{
    Cpu, Evidence,
    program::Options,
    query::{self, Accuracy, Search},
};

use crate::Result;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/cuda-math.md");

pub fn measure(names: &[&str]) -> Result {
    for row in fs::read_to_string(PAGE)?.lines().filter(|line| line.starts_with("| `")) {
        let cells = Vec::from_iter(row.trim_matches('|').split('|').map(str::trim));
        let [function, inputs, bound, ..] = cells[..] else {
            return Err(format!("a row is too short: {row}").into());
        };
        if names.is_empty() || names.contains(&function.trim_matches('`')) {
            let new = format!(
                "| {function} | {inputs} | {bound} | {} |",
                findings(function.trim_matches('`'), inputs, bound)?
            );
            println!("{new}");
            fs::write(PAGE, fs::read_to_string(PAGE)?.replacen(row, &new, 1))?;
        }
    }
    Ok(())
}

fn accuracy(function: &str, range: &str) -> Result<Accuracy> {
    let (source, chip) = (format!("{function}(x)").parse()?, "sm_90".parse()?);
    let (options, mut search) = (Options::default(), Search::default());
    search.ranges.extend((range != "all").then(|| range.into()));
    let mut report =
        query::accuracy(&source, None, &chip, &options, &search, Cpu::detect()?, |_| {})?;
    Some(report.entries.remove(0))
        .filter(|found| found.about.evidence != Evidence::Bounded)
        .ok_or("no CUDA compiler was found".into())
}

/// The worst error, where it is, and the compiler.
fn findings(function: &str, inputs: &str, bound: &str) -> Result<String> {
    let all =
        inputs.split(", ").map(|range| accuracy(function, range)).collect::<Result<Vec<_>>>()?;
    let worst =
        all.iter().filter_map(|found| Some((found.ulp.as_ref()?.error?, found.ulp.as_ref()?)));
    let (error, worst) = worst.max_by(|a, b| a.0.total_cmp(&b.0)).ok_or("no case was measured")?;
    let mut figure = if error > 1e4 { format!("{error:.3e}") } else { format!("{error:.4}") };
    if bound.parse().is_ok_and(|bound: f64| error > bound + 0.5) {
        figure = format!("**{figure}**");
    }
    let counts = [
        ("not finite", all.iter().map(|found| found.not_finite).sum::<u64>()),
        ("unsettled", all.iter().map(|found| found.unsettled).sum()),
    ];
    figure.extend(
        counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(what, count)| format!("; {count} {what}")),
    );
    let compiler = all[0].about.compiler.as_deref().unwrap_or("none needed");
    Ok(format!("{figure} | {} | {compiler}", worst.operands[0].number.value))
}
