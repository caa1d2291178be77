//! The native half of the Python package. It sees flat, contiguous arrays of raw bits; the modules
//! in `../gpufloat` give them shapes and dtypes, and are the package's interface.

mod compiler;
mod kernel;
mod matmul;
mod patience;
mod program;
mod quantize;
mod types;

use gpufloat::Cpu;
use pyo3::{create_exception, exceptions::PyValueError, prelude::*};

create_exception!(gpufloat, Error, PyValueError, "A request was refused, for the cause it names.");

/// Any error, on its way to Python.
struct Raised(PyErr);

type Result<T> = std::result::Result<T, Raised>;

macro_rules! raise_as_error {
    ($($error:ty),*) => {$(
        impl From<$error> for Raised {
            fn from(error: $error) -> Self {
                Self(Error::new_err(error.to_string()))
            }
        }
    )*};
}

raise_as_error!(gpufloat::Error, numpy::AsSliceError, serde_json::Error);

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

/// By default, every core.
fn cpu(threads: Option<isize>) -> Result<Cpu> {
    match threads {
        None => Ok(Cpu::detect()?),
        Some(cap @ 1..) => Ok(Cpu::detect()?.with_threads(cap.unsigned_abs())),
        Some(cap) => Err(Raised(Error::new_err(format!("threads must be at least 1, not {cap}")))),
    }
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Error,
        compiler::{compilers, look_in, main},
        kernel::Kernel,
        matmul::Matmul,
        program::{Program, chips, instructions},
        quantize::{Quantizer, count_losses},
        types::Type,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
