//! The library and its queries, for JavaScript. Settings come in as JSON and reports go out as
//! JSON; the modules in `../js` give both their types, and are the package's interface.

mod alu;
mod boundary;
mod program;
mod question;
mod reference;
mod survey;

use boundary::{Result, from_json, to_json};
use gpufloat::{Instruction, Outcome};
use serde_json::json;

/// Under the names that an answer gives the same things.
fn outcome_json(instruction: &Instruction, outcome: &Outcome) -> String {
    let results = instruction.results().iter().zip(&outcome.results);
    let mut shown = Vec::from_iter(
        results.map(|(kind, bits)| json!(gpufloat::query::Shown::new(*kind, *bits))),
    );
    let mut first = shown.remove(0);
    first["further_results"] = shown.into();
    first["flags"] = json!(outcome.flags);
    first["suppressed_flags"] = json!(outcome.suppressed_flags);
    first["traps"] = json!(outcome.traps);
    first.to_string()
}
