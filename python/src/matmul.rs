//! Whole matrix products.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use gpufloat::Matrix;
use numpy::{PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::{Result, cpu, patience::interruptibly, program::Program, types::Type};

/// So few products are done in the blink of an eye, and are not worth a thread that watches them.
const BRIEF: usize = 1 << 20;

/// Contiguous, by rows or by columns.
#[derive(FromPyObject)]
enum Bits<'py> {
    U8(PyReadonlyArray2<'py, u8>),
    U16(PyReadonlyArray2<'py, u16>),
    U32(PyReadonlyArray2<'py, u32>),
    U64(PyReadonlyArray2<'py, u64>),
}

/// Contiguous by rows.
#[derive(FromPyObject)]
enum BitsMut<'py> {
    U8(PyReadwriteArray2<'py, u8>),
    U16(PyReadwriteArray2<'py, u16>),
    U32(PyReadwriteArray2<'py, u32>),
    U64(PyReadwriteArray2<'py, u64>),
}

macro_rules! for_its_width {
    ($value:expr, $kind:ident, |$array:pat_param| $body:expr) => {
        match $value {
            $kind::U8($array) => $body,
            $kind::U16($array) => $body,
            $kind::U32($array) => $body,
            $kind::U64($array) => $body,
        }
    };
}

impl Bits<'_> {
    fn matrix(&self) -> Result<Matrix<'_>> {
        for_its_width!(self, Bits, |array| {
            let (elements, rows, columns) = (array.as_slice()?, array.shape()[0], array.shape()[1]);
            Ok(match array.is_c_contiguous() {
                true => Matrix::new(elements, rows, columns)?,
                false => Matrix::new(elements, columns, rows)?.transposed(),
            })
        })
    }
}

/// The elements, their format, and their block scales.
#[derive(FromPyObject)]
struct Factor<'py>(Bits<'py>, String, Option<Bits<'py>>);

impl Factor<'_> {
    fn matrix(&self) -> Result<Matrix<'_>> {
        let matrix = self.0.matrix()?.holding(self.1.parse()?);
        Ok(match &self.2 {
            Some(scales) => matrix.with_scales(scales.matrix()?),
            None => matrix,
        })
    }
}

#[pyclass(frozen, module = "gpufloat._native")]
pub struct Matmul(gpufloat::Matmul);

#[pymethods]
impl Matmul {
    #[new]
    fn new(program: &Program) -> Result<Self> {
        Ok(Self(gpufloat::Matmul::new(program.instruction())?))
    }

    #[staticmethod]
    fn preset(name: &str) -> Result<Self> {
        Ok(Self(gpufloat::Matmul::preset(name)?))
    }

    #[staticmethod]
    fn for_formats(chip: &str, a: &str, b: &str, scale: Option<&str>) -> Result<Self> {
        let (chip, a, b) = (chip.parse()?, a.parse()?, b.parse()?);
        Ok(Self(match scale {
            Some(scale) => gpufloat::Matmul::for_scaled_formats(chip, a, b, scale.parse()?)?,
            None => gpufloat::Matmul::for_formats(chip, a, b)?,
        }))
    }

    /// What is not given stays as it is.
    fn with_choices(
        &self,
        input_rounding: Option<&str>,
        promotion: Option<usize>,
        split_k: Option<usize>,
        output: Option<&str>,
    ) -> Result<Self> {
        let mut matmul = self.0.clone();
        if let Some(name) = input_rounding {
            matmul = matmul.with_input_rounding(name.parse()?)?;
        }
        if let Some(products) = promotion {
            matmul = matmul.with_promotion(products)?;
        }
        if let Some(parts) = split_k {
            matmul = matmul.with_split_k(parts)?;
        }
        if let Some(name) = output {
            matmul = matmul.with_output(name.parse()?);
        }
        Ok(Self(matmul))
    }

    /// Those of a, b, c and the result.
    #[getter]
    fn types(&self) -> [Type; 4] {
        let shape = self.0.shape();
        [shape.a, shape.b, shape.sum, self.0.output()].map(Type::from)
    }

    #[getter]
    fn stand_in(&self) -> Option<String> {
        self.0.instruction().stand_in_warning()
    }

    #[getter]
    fn scale_type(&self) -> Option<Type> {
        self.0.shape().scales.map(|(format, _)| format.into())
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.instruction().name()
    }

    /// While it lasts, `show` is told what fraction is done.
    fn run(
        &self,
        py: Python,
        factors: [Factor; 2],
        c: Option<Bits>,
        product: BitsMut,
        threads: Option<isize>,
        show: Py<PyAny>,
    ) -> Result<()> {
        let (cpu, a, b) = (cpu(threads)?, factors[0].matrix()?, factors[1].matrix()?);
        let c = c.as_ref().map(Bits::matrix).transpose()?;
        for_its_width!(product, BitsMut, |mut product| {
            let product = product.as_slice_mut()?;
            if product.len().saturating_mul(a.size()[1]) <= BRIEF {
                return Ok(py.detach(|| self.0.run(cpu, &a, &b, c.as_ref(), product))?);
            }
            let done = AtomicU64::new(0);
            let work = |goes_on: &(dyn Fn() -> bool + Sync)| {
                self.0.run_with_progress(cpu, &a, &b, c.as_ref(), product, |fraction| {
                    done.store(fraction.to_bits(), Relaxed);
                    goes_on()
                })
            };
            interruptibly(py, work, |py| {
                show.call1(py, (f64::from_bits(done.load(Relaxed)),)).map(drop)
            })
        })
    }
}
