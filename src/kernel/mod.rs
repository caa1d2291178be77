//! Whole kernels, on their whole grid.
//!
//! ```
//! use gpufloat::{
//!     Cpu,
//!     kernel::{Argument, Kernel, Launch},
//!     program::{Options, Source},
//! };
//!
//! let ptx = ".version 8.0\n.target sm_80\n.address_size 64
//!     .entry halve(.param .u64 x) {
//!         .reg .b32 i, v; .reg .b64 p;
//!         ld.param.u64 p, [x]; mov.u32 i, %tid.x; mad.wide.u32 p, i, 4, p;
//!         ld.global.f32 v, [p]; mul.rn.f32 v, v, 0f3F000000; st.global.f32 [p], v;
//!     }";
//! let kernel = Kernel::new(gpufloat::chip("H100")?, &Source::ptx(ptx, None)?, &Options::default())?;
//! let mut x = [1.0_f32, 3.0, -8.0];
//! let launch = Launch::new([1, 1, 1], [3, 1, 1]);
//! let report = kernel.run(Cpu::detect()?, &launch, vec![Argument::buffer(&mut x)])?;
//! assert_eq!((x, report.evidence), ([0.5, 1.5, -4.0], gpufloat::Evidence::Sampled));
//! # Ok::<(), gpufloat::Error>(())
//! ```

mod argument;
mod binding;
mod births;
mod comparison;
#[cfg(feature = "compiler")]
mod confirm;
mod element;
mod history;
mod launch;
#[cfg(feature = "cuda")]
mod on_card;
mod parting;
mod reduction;
mod report;
mod tensor_map;
mod watch;

use std::{
    fmt,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

pub use argument::{Argument, Parameter};
pub use births::{Birth, Exception};
pub use comparison::{Comparison, Difference, compare};
pub(crate) use element::Layout;
pub use history::{History, LineSummary, Step};
pub use launch::Launch;
pub use parting::{Cause, Parting};
pub use report::{Reading, Report};
pub use tensor_map::TensorMap;

use crate::{
    Chip, Cpu, Error, ErrorKind, Result, Vendor,
    compiler::Provenance,
    machine::{Action, Linked, Recorder, Setup, Shape, Stop, Watcher, is_cpp_name_of, run_grid},
    program::{Options, Source, Text},
    ptx::{self, Rewritten, WHOLE_GRID},
    query::Progress,
};

/// The names of the kernels in a module of PTX, in order.
pub fn names_in_ptx(text: &str) -> Result<Vec<String>> {
    ptx::Entry::kernels_in(text)
}

/// The names of the kernels in a module of AMD's assembly, in order.
pub fn names_in_amdgcn(text: &str) -> Result<Vec<String>> {
    crate::amdgcn::Entry::kernels_in(text)
}

/// A kernel for one chip, checked and ready to launch.
pub struct Kernel {
    chip: Chip,
    name: String,
    provenance: Option<Provenance>,
    form: Form,
    linked: Linked,
    parameters: Vec<Parameter>,
    variables: Vec<Parameter>,
}

enum Form {
    Ptx(Box<Ptx>),
    /// AMD's, which leaves no choices.
    Assembly {
        text: std::sync::Arc<str>,
        is_mode_changed: bool,
    },
}

/// PTX, and what ptxas makes of it.
struct Ptx {
    entry: ptx::Entry,
    contracts: bool,
    rewritten: Rewritten,
    confirmation: Option<Confirmation>,
}

/// What came of asking ptxas whether our guesses are right.
struct Confirmation {
    holds: bool,
    note: String,
}

impl Kernel {
    /// Whatever could not run is refused here, by its line. Source is compiled under the options. For PTX only
    /// contraction counts, as ptxas's `--fmad`; and for AMD's assembly only MODE, which changes that at the start.
    pub fn new(chip: Chip, source: &Source, options: &Options) -> Result<Self> {
        let refusal = |message: String| Err(Error::new(ErrorKind::BadProgram, message));
        let taken = match source.text() {
            Text::Ptx(_) => {
                Some(("PTX", "contraction", Options { contract: None, ..options.clone() }))
            }
            Text::Amdgcn(_) => {
                Some(("assembly", "MODE", Options { mode: None, ..options.clone() }))
            }
            _ => None,
        };
        if options.types.is_some() {
            return refusal("a kernel declares its own types".into());
        } else if let Some((what, option, rest)) = taken
            && (Options { compiler: None, ..rest }) != Options::default()
        {
            return refusal(format!(
                "{what} is compiled already, and of the options it takes only {option}"
            ));
        }
        let for_amd = match source.text() {
            Text::Amdgcn(entry) => Some(entry.clone()),
            Text::Code(unit) if chip.vendor() == Vendor::Amd => {
                Some(unit.compile_for_amd(chip, options)?)
            }
            _ => None,
        };
        let (mut linked, name, provenance, form) = match for_amd {
            Some(entry) => (
                entry.compile(chip, options)?,
                entry.name,
                entry.provenance,
                Form::Assembly { text: entry.text, is_mode_changed: options.mode.is_some() },
            ),
            None => {
                let entry = source.entry(chip, options)?;
                let ((linked, rewritten), contracts) =
                    (entry.compile(chip, options, WHOLE_GRID)?, options.lets_ptxas_contract());
                (
                    linked,
                    entry.name().into(),
                    entry.provenance.clone(),
                    Form::Ptx(Box::new(Ptx { entry, contracts, rewritten, confirmation: None })),
                )
            }
        };
        if !linked.is_kernel {
            return refusal(format!(
                "`{source}` is a device function, and only a kernel can be launched"
            ));
        }
        linked.code.simplify();
        let parameters = Parameter::each(&linked.parameters, &linked.code, &name);
        let variables = Parameter::each(&linked.variables, &linked.code, &name);
        linked.code.allocate()?;
        Ok(Self { chip, name, provenance, form, linked, parameters, variables })
    }

    /// Its name in the PTX or the assembly.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The chip.
    pub fn chip(&self) -> Chip {
        self.chip
    }

    /// In order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The `__device__` or `__constant__` variable of this name, as compiled or in C++, if the kernel uses it.
    pub fn variable(&self, name: &str) -> Result<&Parameter> {
        let mut all = self.variables.iter();
        let found = all
            .clone()
            .find(|it| it.name() == name)
            .or_else(|| all.find(|it| is_cpp_name_of(name, it.name())));
        found.ok_or_else(|| {
            Error::unknown("variable", name, self.variables.iter().map(Parameter::name))
        })
    }

    /// The module with each of ptxas's choices for this kernel written out, line for line. It is what
    /// runs here, and a card gives the same bits from it wherever ptxas honours a stated rounding.
    ///
    /// On AMD's chips it is the assembly, to whose lines the reports point.
    pub fn explicit_ptx(&self) -> &str {
        match &self.form {
            Form::Ptx(ptx) => &ptx.rewritten.text,
            Form::Assembly { text, .. } => text,
        }
    }

    /// Runs every block, with the buffers in place. Results never depend on `cpu`.
    ///
    /// A fault in the kernel is an error that names the line, the block and the thread. The buffers
    /// then hold what was written before it.
    pub fn run(&self, cpu: Cpu, launch: &Launch, arguments: Vec<Argument>) -> Result<Report> {
        self.run_with_progress(cpu, launch, arguments, |_| true)
    }

    /// As [`Self::run`]. `goes_on` is called many times a second, from any thread, and ends the run
    /// with an error if it gives false.
    pub fn run_with_progress(
        &self,
        cpu: Cpu,
        launch: &Launch,
        mut arguments: Vec<Argument>,
        goes_on: impl Fn(Progress) -> bool + Sync,
    ) -> Result<Report> {
        let mut code = self.linked.code.clone();
        launch.fit(self, &mut code)?;
        let mut binding = self.bind(&mut code, &mut arguments, launch)?;
        let (shape, mut watch) =
            (Shape::new(&code, launch.grid, launch.block), binding.watch(&code, &arguments)?);
        let recorder = watch.as_mut().map(|watch| &mut watch.trace as &mut dyn Recorder);
        let (done, total) = (AtomicU64::new(0), shape.batches() as usize);
        let goes_on =
            || goes_on(Progress { done: done.load(Relaxed) as usize, total, current: self.name() });
        let setup = Setup {
            code: &code,
            shape,
            cpu: cpu.with_threads(1),
            max_steps: launch.max_steps,
            seed: launch.seed,
            goes_on: &goes_on,
        };
        let mut births = births::Births::default();
        let watcher = launch.traces_births.then_some(&mut births as &mut dyn Watcher);
        let outcome = binding.lend(&mut arguments, |buffers| {
            run_grid(&setup, buffers, cpu.threads(), watcher, recorder, &done)
        });
        let record = outcome.map_err(|stop| {
            let Stop::Fault(fault) = stop else {
                return Error::new(ErrorKind::Fault, "the run was interrupted");
            };
            let is_loop = matches!(code.operations[fault.at].action, Action::Branch(_));
            let advice = if is_loop { ". If it is not, raise the limit on steps" } else { "" };
            let [block, thread] = shape.indices(fault.batch, fault.lane).map(report::Index);
            Error::new(
                ErrorKind::Fault,
                format!(
                    "{}, block {block}, thread {thread}: {}{advice}",
                    code.operations[fault.at].place(),
                    fault.cause
                ),
            )
        })?;
        let births = launch.traces_births.then(|| births.listed(&code, shape));
        let history = watch.map(|watch| watch.history(code, shape, &arguments));
        Ok(Report {
            births,
            history,
            ..self.report(launch, &record, binding.readings, binding.notes)
        })
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({} on {})", self.name(), self.chip)
    }
}
