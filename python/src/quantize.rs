//! Block formats, and counts of what a narrowing lost.

use gpufloat::quantize::{self, Losses};
use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use crate::{Result, cpu};

type Counts = (u64, u64, u64, u64);

fn counts(Losses { flushed, saturated, overflowed, nan, .. }: Losses) -> Counts {
    (flushed, saturated, overflowed, nan)
}

#[pyfunction]
pub fn count_losses(
    py: Python,
    source: &str,
    target: &str,
    before: PyReadonlyArray1<u64>,
    after: PyReadonlyArray1<u64>,
) -> Result<Counts> {
    let (from, to) = (source.parse()?, target.parse()?);
    let pairs = before.as_slice()?.iter().copied().zip(after.as_slice()?.iter().copied());
    Ok(counts(py.detach(|| Losses::count(from, to, pairs))))
}

#[pyclass(frozen, module = "gpufloat._native")]
pub struct Quantizer(quantize::Quantizer);

#[pymethods]
impl Quantizer {
    #[staticmethod]
    fn mx(element: &str, rule: &str) -> Result<Self> {
        Ok(Self(quantize::Quantizer::mx(element.parse()?, rule.parse()?)?))
    }

    #[staticmethod]
    fn nvfp4(tensor_scale: f32) -> Result<Self> {
        Ok(Self(quantize::Quantizer::nvfp4(tensor_scale)?))
    }

    #[staticmethod]
    fn nvfp4_for(py: Python, values: PyReadonlyArray1<f32>) -> Result<Self> {
        let values = values.as_slice()?;
        Ok(Self(py.detach(|| quantize::Quantizer::nvfp4_for(values))?))
    }

    fn with_nvfp4_rule(&self, rule: &str) -> Result<Self> {
        Ok(Self(self.0.with_nvfp4_rule(rule.parse()?)?))
    }

    #[getter]
    fn element_format(&self) -> String {
        self.0.element_format().to_string()
    }

    #[getter]
    fn scale_format(&self) -> String {
        self.0.scale_format().to_string()
    }

    #[getter]
    fn block_length(&self) -> usize {
        self.0.block_length()
    }

    #[getter]
    fn tensor_scale(&self) -> f32 {
        self.0.tensor_scale()
    }

    fn quantize(
        &self,
        py: Python,
        values: PyReadonlyArray1<f32>,
        mut elements: PyReadwriteArray1<u8>,
        mut scales: PyReadwriteArray1<u8>,
        threads: Option<isize>,
    ) -> Result<Counts> {
        let (cpu, values) = (cpu(threads)?, values.as_slice()?);
        let (elements, scales) = (elements.as_slice_mut()?, scales.as_slice_mut()?);
        Ok(counts(py.detach(|| self.0.quantize(cpu, values, elements, scales))?))
    }

    fn dequantize(
        &self,
        py: Python,
        elements: PyReadonlyArray1<u8>,
        scales: PyReadonlyArray1<u8>,
        mut values: PyReadwriteArray1<f32>,
        threads: Option<isize>,
    ) -> Result<()> {
        let (cpu, values) = (cpu(threads)?, values.as_slice_mut()?);
        let (elements, scales) = (elements.as_slice()?, scales.as_slice()?);
        Ok(py.detach(|| self.0.dequantize(cpu, elements, scales, values))?)
    }
}
