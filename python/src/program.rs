//! A source on a chip, and the questions about it.

use gpufloat::{
    Chip, Instruction,
    program::{self, Options},
    query::{self, Chips, Search, Side},
};
use numpy::{
    PyArrayDescrMethods, PyReadonlyArray1, PyReadwriteArray1, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::{Result, compiler::Text, cpu, types::Type};

/// A report as text, and as JSON.
pub type Report = (String, String);

/// It runs on the first of its chips, and is explained on them all.
#[pyclass(frozen, module = "gpufloat._native")]
pub struct Program {
    first: program::Program,
    chips: Chips,
    options: Options,
}

#[pymethods]
impl Program {
    #[new]
    fn new(py: Python, text: Text, chips: Option<&str>, options: &str) -> Result<Self> {
        let (source, chips) = (text.source()?, chips.map_or(Ok(Chips::Handful), str::parse)?);
        let options = serde_json::from_str(options)?;
        Ok(Self {
            first: py.detach(|| chips.programs(&source, &options))?.remove(0),
            chips,
            options,
        })
    }

    /// The target's name, of one chip and no more.
    #[staticmethod]
    fn target(chip: &str) -> Result<&'static str> {
        Ok(gpufloat::chip(chip)?.name())
    }

    #[getter]
    fn name(&self) -> &str {
        self.instruction().name()
    }

    /// The name and type of each, and for the vectors of a matrix instruction, the length.
    #[getter]
    fn operands(&self) -> Vec<(&str, Type, Option<usize>)> {
        let Some(shape) = self.instruction().dot_shape() else {
            let declared = self.first.operand_names().iter().zip(self.instruction().operands());
            return declared.map(|(name, kind)| (name.as_str(), Type(*kind), None)).collect();
        };
        shape
            .runs()
            .map(|(name, format, length)| (name, format.into(), (name != "c").then_some(length)))
            .collect()
    }

    fn place_of_operand(&self, name: &str) -> Option<usize> {
        self.first.place_of_operand(name)
    }

    #[getter]
    fn results(&self) -> Vec<Type> {
        self.instruction().results().iter().copied().map(Type).collect()
    }

    #[getter]
    fn stand_in(&self) -> Option<String> {
        self.instruction().stand_in_warning()
    }

    #[getter]
    fn evidence(&self) -> String {
        self.instruction().evidence().to_string()
    }

    #[getter]
    fn compiler(&self) -> Option<&str> {
        self.first.compiler()
    }

    #[getter]
    fn listing(&self) -> Vec<&str> {
        self.first.listing()
    }

    #[getter]
    fn notes(&self) -> &[String] {
        self.first.notes()
    }

    fn map(
        &self,
        py: Python,
        operands: Vec<PyReadonlyArray1<u8>>,
        mut results: Vec<PyReadwriteArray1<u8>>,
        threads: Option<isize>,
    ) -> Result<()> {
        let operands = operands.iter().map(|column| Ok(column.as_slice()?));
        let results = results.iter_mut().map(|column| Ok(column.as_slice_mut()?));
        let (operands, mut results) =
            (operands.collect::<Result<Vec<_>>>()?, results.collect::<Result<Vec<_>>>()?);
        let cpu = cpu(threads)?;
        Ok(py.detach(|| cpu.map_bytes(self.instruction(), &operands, &mut results))?)
    }

    /// As `map`, on whole arrays whose dtypes have been checked, into a new one that nothing else has
    /// seen. It says whether they lay so that it could. Viewing them as bytes would be most of a short call.
    fn fill(
        &self,
        py: Python,
        operands: Vec<Bound<PyUntypedArray>>,
        result: &Bound<PyUntypedArray>,
        threads: Option<isize>,
    ) -> Result<bool> {
        let is_plain = |array: &Bound<PyUntypedArray>| {
            array.is_c_contiguous()
                && array.is_aligned()
                && !array.is_empty()
                && array.shape() == result.shape()
        };
        if !operands.iter().chain([result]).all(is_plain) {
            return Ok(false);
        }
        // SAFETY: the arrays are contiguous and outlive the call, and only the result is written.
        let (operands, result) = unsafe {
            (Vec::from_iter(operands.iter().map(|array| &*bytes_of(array))), &mut *bytes_of(result))
        };
        let cpu = cpu(threads)?;
        py.detach(|| cpu.map_bytes(self.instruction(), &operands, &mut [result]))?;
        Ok(true)
    }

    fn explain(&self, py: Python, operands: Vec<String>) -> Result<Report> {
        let Self { first, chips, options } = self;
        let report = py.detach(|| query::eval(first.source(), &operands, chips, options))?;
        Ok((report.explained().to_string(), serde_json::to_string(&report)?))
    }

    fn diff(
        &self,
        py: Python,
        other: &Self,
        ranges: Vec<String>,
        samples: Option<u64>,
        seed: u64,
        threads: Option<isize>,
    ) -> Result<Report> {
        let (mut search, cpu) = (Search::default(), cpu(threads)?);
        (search.ranges, search.samples, search.seed) = (ranges, samples, seed);
        let report =
            py.detach(|| query::diff([&self.side(), &other.side()], &search, cpu, |_| {}))?;
        Ok((report.to_string(), serde_json::to_string(&report)?))
    }
}

impl Program {
    pub fn instruction(&self) -> &Instruction {
        self.first.instruction()
    }

    fn side(&self) -> Side {
        let mut side = Side::new(self.first.source().clone(), self.options.clone());
        side.chip = Some(self.first.chip());
        side
    }
}

/// Its first element, and as many bytes as all its elements have.
pub fn bytes_of(array: &Bound<PyUntypedArray>) -> *mut [u8] {
    // SAFETY: it points to a live array.
    let start = unsafe { (*numpy::npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data };
    std::ptr::slice_from_raw_parts_mut(start.cast(), array.len() * array.dtype().itemsize())
}

#[pyfunction]
pub fn chips() -> Vec<&'static str> {
    Chip::all().map(Chip::name).collect()
}

#[pyfunction]
pub fn instructions(chip: &str) -> Result<Vec<String>> {
    Ok(gpufloat::chip(chip)?.instruction_names())
}
