//! What crosses to JavaScript in both modules: JSON, and errors.

use gpufloat::Error;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./error.js")]
extern "C" {
    type GpufloatError;

    #[wasm_bindgen(constructor)]
    fn new(kind: &str, message: &str) -> GpufloatError;
}

/// What JavaScript will catch.
pub struct Thrown(JsValue);

pub type Result<T> = std::result::Result<T, Thrown>;

impl Thrown {
    /// `kind` is one of those in `js/error.ts`.
    pub fn new(kind: &str, message: &str) -> Self {
        Self(GpufloatError::new(kind, message).into())
    }
}

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self::new(&format!("{:?}", error.kind()), &error.to_string())
    }
}

impl From<serde_json::Error> for Thrown {
    fn from(error: serde_json::Error) -> Self {
        // The position would be in JSON that the caller never saw.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Self::new("BadSettings", cause)
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_json::from_str(text)?)
}

pub fn to_json(report: impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(&report)?)
}
