//! A report for a bug tracker.

use std::fmt::Write;

use super::{Mismatch, Report};
use crate::Error;

/// A tracker takes about 65,000 characters. The capture has the rest.
const MOST_LISTED: usize = 100;

/// A driver's words stay text, whatever marks they hold.
fn quoted(text: &str) -> String {
    String::from_iter(
        text.lines().map(|line| format!("    {}\n", line.replace(char::is_control, " "))),
    )
}

/// `ending` is the error that cut the run short.
pub(super) fn of(report: &Report, ending: Option<&Error>) -> String {
    let (version, system) = (env!("CARGO_PKG_VERSION"), std::env::consts::OS);
    let Report { chip, forms, mismatches, passed_over, .. } = report;
    let mut text = format!(
        "# {chip}: {mismatches} mismatches in {forms} forms, with {} passed over{}\n\n",
        passed_over.len(),
        if ending.is_some() { ", and cut short" } else { "" }
    );
    _ = write!(text, "gpufloat {version} on {system}\n\n{}", quoted(&report.totals().to_string()));
    if let Some(error) = ending {
        _ = write!(text, "\n## The run was cut short\n\n{}", quoted(&error.to_string()));
    }
    let mut differing = report.examples.clone();
    differing.dedup_by(|a, b| a.instruction == b.instruction);
    if !differing.is_empty() {
        text += "\n## Mismatches\n\n| card | model | to see the model's side |\n|---|---|---|\n";
    }
    for Mismatch { card, model, command, .. } in differing.iter().take(MOST_LISTED) {
        _ = writeln!(text, "| `{card}` | `{model}` | `{command}` |");
    }
    if differing.len() > MOST_LISTED {
        _ = writeln!(text, "\n{} more differ.", differing.len() - MOST_LISTED);
    }
    if !report.passed_over.is_empty() {
        let lines = report.passed_over_by_reason().into_iter().take(MOST_LISTED);
        _ = write!(text, "\n## Passed over\n\n{}", String::from_iter(lines.map(|it| quoted(&it))));
    }
    text
}
