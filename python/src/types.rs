//! The types of operands and results.

use gpufloat::{Float, Format};
use pyo3::prelude::*;

use crate::Result;

#[pyclass(frozen, module = "gpufloat._native")]
pub struct Type(pub gpufloat::Type);

impl From<Format> for Type {
    fn from(format: Format) -> Self {
        Self(gpufloat::Type::Float(format))
    }
}

#[pymethods]
impl Type {
    #[new]
    fn new(name: &str) -> Result<Self> {
        Ok(Self(name.parse()?))
    }

    #[getter]
    fn name(&self) -> String {
        self.0.to_string()
    }

    #[getter]
    fn bits(&self) -> u32 {
        self.0.bits()
    }

    #[getter]
    fn is_float(&self) -> bool {
        matches!(self.0, gpufloat::Type::Float(_))
    }

    fn parse(&self, text: &str) -> Result<u64> {
        Ok(self.0.parse(text)?)
    }

    fn show(&self, bits: u64) -> String {
        gpufloat::query::Shown::new(self.0, bits).to_string()
    }

    /// Nothing, unless the bits are one floating-point value.
    fn classify(&self, bits: u64) -> Option<String> {
        let gpufloat::Type::Float(format) = self.0 else { return None };
        Some(Float::from_bits(format, bits).ok()?.class().to_string())
    }
}
