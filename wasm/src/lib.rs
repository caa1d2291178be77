//! The library and its queries, for JavaScript. Settings come in as JSON and reports go out as
//! JSON; the modules in `../js` give both their types, and are the package's interface.

mod alu;
mod program;
mod question;
mod reference;
mod survey;

use gpufloat::{Error, Instruction, Outcome};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./error.js")]
extern "C" {
    type GpufloatError;

    #[wasm_bindgen(constructor)]
    fn new(kind: &str, message: &str) -> GpufloatError;
}

/// What JavaScript will catch.
pub struct Thrown(JsValue);

type Result<T> = std::result::Result<T, Thrown>;

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self(GpufloatError::new(&format!("{:?}", error.kind()), &error.to_string()).into())
    }
}

impl From<serde_json::Error> for Thrown {
    fn from(error: serde_json::Error) -> Self {
        // The position would be in JSON that the caller never saw.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Self(GpufloatError::new("BadSettings", cause).into())
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_json::from_str(text)?)
}

fn to_json(report: impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(&report)?)
}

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
