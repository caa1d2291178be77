//! Fills in the table of the math library's worst errors. Each row names its function, range and bound
//! itself, and is saved as soon as it is measured.

use std::fs;

use gpufloat::{
    Cpu,
    program::Options,
    query::{self, Search},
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

/// The worst error, where it is, and the compiler. A bound with an exponent is an absolute one.
fn findings(function: &str, inputs: &str, bound: &str) -> Result<String> {
    let (mut all, is_absolute) = (Vec::new(), bound.contains('e'));
    for range in inputs.split(", ") {
        let mut search = Search::default();
        search.ranges.extend((range != "all").then(|| range.into()));
        let (source, chip) = (format!("{function}(x)").parse()?, "sm_90".parse()?);
        all.extend(
            query::accuracy(
                &source,
                None,
                &chip,
                &Options::default(),
                &search,
                Cpu::detect()?,
                |_| {},
            )?
            .entries,
        );
    }
    let worst = all
        .iter()
        .filter_map(|found| if is_absolute { found.absolute.as_ref() } else { found.ulp.as_ref() });
    let worst = worst
        .filter_map(|worst| Some((worst.error?, &worst.operands[0])))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let (error, at) = worst.ok_or("no case was measured")?;
    let counts = [
        ("not finite", all.iter().map(|found| found.not_finite).sum::<u64>()),
        ("unsettled", all.iter().map(|found| found.unsettled).sum()),
    ];
    let remarks = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(what, count)| format!("; {count} {what}"));
    let is_beyond =
        error > bound.parse::<f64>().unwrap_or(f64::INFINITY) + if is_absolute { 0.0 } else { 0.5 };
    let figure =
        if is_absolute || error > 1e4 { format!("{error:.3e}") } else { format!("{error:.4}") };
    let (figure, compiler) = (
        if is_beyond { format!("**{figure}**") } else { figure },
        all[0].about.compiler.as_deref(),
    );
    if all.iter().any(|found| found.about.evidence == gpufloat::Evidence::Bounded) {
        return Err("no CUDA compiler was found".into());
    }
    Ok(format!(
        "{figure}{} | {} | {}",
        String::from_iter(remarks),
        at.number.value,
        compiler.unwrap_or("none needed")
    ))
}
