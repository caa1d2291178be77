//! A kernel, launched on arrays in place.

use gpufloat::kernel::{self, Argument, Launch, TensorMap};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::{
    Error, Raised, Result,
    compiler::Text,
    cpu,
    patience::interruptibly,
    program::{Report, bytes_of},
};

#[pyclass(frozen, module = "gpufloat._native")]
pub struct Kernel(kernel::Kernel);

#[derive(FromPyObject)]
enum Given<'py> {
    /// As the command takes it.
    Text(String),
    /// With whether it may be written, and its type and shape if it holds numbers.
    Array(Bound<'py, PyUntypedArray>, bool, Option<(String, Vec<usize>)>),
}

/// The grid, the block, the shared memory, the seed, the limit on steps, and whether to trace births.
#[derive(FromPyObject)]
struct Settings([u32; 3], [u32; 3], usize, u64, Option<u64>, bool);

impl From<Settings> for Launch {
    fn from(Settings(grid, block, shared, seed, max_steps, births): Settings) -> Self {
        let mut launch = Self::new(grid, block);
        (launch.shared, launch.seed, launch.traces_births) = (shared, seed, births);
        launch.max_steps = max_steps.unwrap_or(launch.max_steps);
        launch
    }
}

#[derive(FromPyObject)]
struct Map {
    kind: String,
    shape: Vec<usize>,
    strides: Vec<usize>,
    box_shape: Vec<usize>,
    swizzle: usize,
    fills_with_nan: bool,
    is_padded: bool,
}

impl Map {
    fn native(&self) -> Result<TensorMap> {
        let mut map = TensorMap::new(self.kind.parse()?, &self.shape, &self.box_shape);
        (map.strides, map.swizzle) = (self.strides.clone(), self.swizzle);
        (map.fills_with_nan, map.is_padded) = (self.fills_with_nan, self.is_padded);
        Ok(map)
    }
}

/// An argument, with the name of the variable that it fills and the map that it is passed in.
#[derive(FromPyObject)]
struct Passed<'py>(Option<String>, Given<'py>, Option<Map>);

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

    fn run(
        &self,
        py: Python,
        launch: Settings,
        given: Vec<Passed>,
        why: Option<(usize, Vec<usize>)>,
        against: Option<(Py<Self>, Settings)>,
        threads: Option<isize>,
    ) -> Result<Report> {
        let (launch, against) =
            (Launch::from(launch), against.map(|(other, own)| (other, Launch::from(own))));
        let against = against.as_ref().map(|(other, launch)| (&other.get().0, launch));
        let (arguments, cpu) =
            (self.arguments(&given, why, against.map(|(other, _)| other))?, cpu(threads)?);
        let run = move |goes_on: &(dyn Fn() -> bool + Sync)| -> gpufloat::Result<_> {
            Ok(match against {
                None => {
                    let report =
                        self.0.run_with_progress(cpu, &launch, arguments, |_| goes_on())?;
                    (report.to_string(), serde_json::to_string(&report))
                }
                Some(other) => {
                    let comparison =
                        kernel::compare(cpu, [(&self.0, &launch), other], &arguments, |_| {
                            goes_on()
                        })?;
                    let [first, second] = &comparison.reports;
                    (format!("{first}\n{second}\n{comparison}"), serde_json::to_string(&comparison))
                }
            })
        };
        let (text, data) = interruptibly(py, run, |_| Ok(()))?;
        Ok((text, data?))
    }
}

impl Kernel {
    /// A number is read by whichever of the two kernels knows its type.
    fn arguments<'a>(
        &self,
        given: &'a [Passed],
        why: Option<(usize, Vec<usize>)>,
        other: Option<&kernel::Kernel>,
    ) -> Result<Vec<Argument<'a>>> {
        let mut arguments = Vec::new();
        for (place, Passed(variable, one, _)) in given.iter().enumerate() {
            let parameter = variable.as_ref().map(|name| self.0.variable(name)).transpose()?;
            let of_each =
                [&self.0].into_iter().chain(other).filter_map(|it| it.parameters().get(place));
            arguments.push(
                match (one, parameter.or(of_each.min_by_key(|it| it.kind().is_none()))) {
                    (Given::Text(text), Some(parameter)) => {
                        let name = variable.clone().unwrap_or(format!("p{place}"));
                        parameter
                            .parse(text)
                            .map_err(|error| Raised(Error::new_err(format!("{name}: {error}"))))?
                    }
                    _ => Argument::null(),
                },
            );
        }
        let arrays = given.iter().enumerate().filter_map(|(owner, Passed(_, one, _))| match one {
            Given::Array(array, is_writable, _) => Some(Span {
                owner,
                start: bytes_of(array).cast(),
                length: reach_of(array),
                is_writable: *is_writable,
            }),
            Given::Text(_) => None,
        });
        let (mut arrays, mut spans) = (Vec::from_iter(arrays), Vec::<Span>::new());
        arrays.sort_by_key(|array| array.start);
        // For each argument, the one that starts its memory, and how many bytes further on it lies.
        let mut owners = Vec::from_iter((0..given.len()).map(|place| (place, 0)));
        for array in arrays {
            match spans
                .last_mut()
                .filter(|span| array.start.addr() < span.start.addr() + span.length)
            {
                Some(span) => {
                    let offset = array.start.addr() - span.start.addr();
                    arguments[array.owner] = Argument::within(span.owner, offset);
                    owners[array.owner] = (span.owner, offset);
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
        let mut described = Vec::new();
        for (place, (mut argument, Passed(variable, one, map))) in
            arguments.into_iter().zip(given).enumerate()
        {
            if let Given::Array(array, _, Some((kind, shape))) = one {
                let is_alone = owners.iter().all(|(owner, offset)| *owner != place || *offset == 0);
                argument = argument.holding(kind.parse()?, if is_alone { shape } else { &[] });
                if let Some((watched, index)) =
                    why.as_ref().filter(|(watched, _)| owners[*watched].0 == place)
                {
                    argument = argument
                        .watched(&[index[0] + owners[*watched].1 / array.dtype().itemsize()]);
                }
            } else if why.as_ref().is_some_and(|(watched, _)| owners[*watched].0 == place) {
                // The library says why it cannot be watched.
                argument = argument.watched(&[]);
            }
            if let Some(map) = map {
                argument = argument.mapped(map.native()?);
            }
            described
                .push(variable.iter().fold(argument, |argument, name| argument.for_variable(name)));
        }
        Ok(described)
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
