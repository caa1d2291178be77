//! A kernel, launched on arrays in place.

use std::{
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    time::Duration,
};

use gpufloat::kernel::{self, Argument, Launch};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::{
    Error, Raised, Result,
    compiler::Text,
    cpu,
    program::{Report, bytes_of},
};

/// How long a signal such as Ctrl-C may wait to be seen.
const PATIENCE: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "gpufloat._native")]
pub struct Kernel(kernel::Kernel);

#[derive(FromPyObject)]
enum Given<'py> {
    /// As the command takes it.
    Text(String),
    /// With whether it may be written.
    Array(Bound<'py, PyUntypedArray>, bool),
}

/// The memory of one array, or of several that overlap.
struct Span {
    /// The place of the argument that starts it.
    owner: usize,
    start: *mut u8,
    length: usize,
    is_writable: bool,
}

#[pymethods]
impl Kernel {
    #[new]
    fn new(py: Python, text: Text, chip: &str, options: &str) -> Result<Self> {
        let options = serde_json::from_str(options)?;
        py.detach(|| {
            let mut kernel = kernel::Kernel::new(chip.parse()?, &text.source()?, &options)?;
            kernel.confirm(None);
            Ok(Self(kernel))
        })
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn explicit_ptx(&self) -> &str {
        self.0.explicit_ptx()
    }

    /// The arguments come in order, each with the name of the variable that it fills, if it does.
    fn run(
        &self,
        py: Python,
        shape: ([u32; 3], [u32; 3], usize),
        given: Vec<(Option<String>, Given)>,
        settings: (u64, Option<u64>, bool),
        threads: Option<isize>,
    ) -> Result<Report> {
        let ((grid, block, shared), (seed, max_steps, births)) = (shape, settings);
        let mut launch = Launch::new(grid, block);
        (launch.shared, launch.seed, launch.traces_births) = (shared, seed, births);
        launch.max_steps = max_steps.unwrap_or(launch.max_steps);
        let (arguments, cpu) = (self.arguments(&given)?, cpu(threads)?);
        let (is_interrupted, (sender, receiver)) = (&AtomicBool::new(false), mpsc::channel());
        // Only Python's main thread sees signals, so this one does nothing but wait and look for them.
        let report = py.detach(move || {
            std::thread::scope(|scope| {
                scope.spawn(move || {
                    _ = sender.send(self.0.run_with_progress(cpu, &launch, arguments, |_| {
                        !is_interrupted.load(Relaxed)
                    }));
                });
                loop {
                    match receiver.recv_timeout(PATIENCE) {
                        Ok(outcome) => return Ok::<_, Raised>(outcome?),
                        Err(RecvTimeoutError::Disconnected) => unreachable!("the run panicked"),
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(|py| py.check_signals())
                                .inspect_err(|_| is_interrupted.store(true, Relaxed))
                                .map_err(Raised)?;
                        }
                    }
                }
            })
        })?;
        Ok((report.to_string(), serde_json::to_string(&report)?))
    }
}

impl Kernel {
    fn arguments<'a>(&self, given: &'a [(Option<String>, Given)]) -> Result<Vec<Argument<'a>>> {
        let mut arguments = Vec::new();
        for (place, (variable, one)) in given.iter().enumerate() {
            let parameter = variable.as_ref().map(|name| self.0.variable(name)).transpose()?;
            arguments.push(match (one, parameter.or(self.0.parameters().get(place))) {
                (Given::Text(text), Some(parameter)) => {
                    let name = variable.clone().unwrap_or(format!("p{place}"));
                    parameter
                        .parse(text)
                        .map_err(|error| Raised(Error::new_err(format!("{name}: {error}"))))?
                }
                _ => Argument::null(),
            });
        }
        let arrays = given.iter().enumerate().filter_map(|(owner, (_, one))| match one {
            Given::Array(array, is_writable) => Some(Span {
                owner,
                start: bytes_of(array).cast(),
                length: reach_of(array),
                is_writable: *is_writable,
            }),
            Given::Text(_) => None,
        });
        let (mut arrays, mut spans) = (Vec::from_iter(arrays), Vec::<Span>::new());
        arrays.sort_by_key(|array| array.start);
        for array in arrays {
            match spans
                .last_mut()
                .filter(|span| array.start.addr() < span.start.addr() + span.length)
            {
                Some(span) => {
                    let offset = array.start.addr() - span.start.addr();
                    arguments[array.owner] = Argument::within(span.owner, offset);
                    (span.length, span.is_writable) = (
                        span.length.max(offset + array.length),
                        span.is_writable | array.is_writable,
                    );
                }
                None => spans.push(array),
            }
        }
        for Span { owner, start, length, is_writable } in spans {
            // SAFETY: the arrays outlive the arguments, arrays that overlap share one allocation, and no two spans overlap.
            arguments[owner] = unsafe {
                match is_writable {
                    true => Argument::buffer(std::slice::from_raw_parts_mut(start, length)),
                    false => Argument::read_only(std::slice::from_raw_parts(start, length)),
                }
            };
        }
        let for_its_variable = |(argument, (variable, _)): (Argument<'a>, &(Option<String>, _))| {
            variable.iter().fold(argument, |argument, name| argument.for_variable(name))
        };
        Ok(arguments.into_iter().zip(given).map(for_its_variable).collect())
    }
}

/// The bytes from its first element to the end of its last. An axis that runs backward adds nothing.
fn reach_of(array: &Bound<PyUntypedArray>) -> usize {
    let axes = array.shape().iter().zip(array.strides());
    let last: usize = axes
        .map(|(size, stride)| size.saturating_sub(1) * usize::try_from(*stride).unwrap_or(0))
        .sum();
    if array.is_empty() { 0 } else { last + array.dtype().itemsize() }
}
