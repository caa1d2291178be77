//! What the stand-in's card holds, and how it runs a kernel.

use std::{
    collections::BTreeMap,
    env,
    ffi::CStr,
    process::{self, Command},
    sync::{Mutex, MutexGuard},
};

use gpufloat::{
    Chip, Cpu,
    kernel::{Argument, Kernel, Launch},
    program::{Options, Source},
};

pub type Status = std::ffi::c_int;

const INVALID_VALUE: Status = 1;
const NOT_INITIALIZED: Status = 3;
const NO_DEVICE: Status = 100;
const INVALID_CONTEXT: Status = 201;
const INVALID_CODE: Status = 218;
const LAUNCH_FAILED: Status = 719;
/// Allocations lie this far apart.
const SPACING: u64 = 1 << 40;

pub fn name_of(error: Status) -> &'static CStr {
    match error {
        NO_DEVICE => c"NO_DEVICE",
        INVALID_CODE => c"INVALID_CODE",
        LAUNCH_FAILED => c"LAUNCH_FAILED",
        _ => c"MISUSE",
    }
}

pub fn cards(vendor: &str) -> Vec<String> {
    let all = env::var("STAND_IN_CARDS").unwrap_or_default();
    all.split(',').filter(|target| target.starts_with(vendor)).map(String::from).collect()
}

/// What follows `kind=` in the planted fault.
fn planted(kind: &str) -> Option<String> {
    Some(env::var("STAND_IN_FAULT").ok()?.strip_prefix(kind)?.strip_prefix('=')?.into())
}

fn strikes(kind: &str, module: &str) -> bool {
    planted(kind).is_some_and(|text| module.contains(&text))
}

/// Its kernels have one text between them, so any will do: `map`, or the one of the tests' `grids.cu` that is run.
pub fn disassembled(code_object: &[u8]) -> String {
    let file = tempfile::Builder::new().suffix(".hsaco").tempfile().unwrap();
    std::fs::write(&file, code_object).unwrap();
    let open = |entry| Source::open(&format!("{}{entry}", file.path().display())).ok();
    let source = [":map", "", ":spaces"].into_iter().find_map(open);
    let kernel = Kernel::new(state().chip.unwrap(), &source.unwrap(), &Options::default());
    kernel.unwrap().explicit_ptx().into()
}

struct Module {
    text: String,
    /// By name, with the address of each.
    variables: BTreeMap<String, u64>,
}

pub struct State {
    is_started: bool,
    is_lost: bool,
    chip: Option<Chip>,
    handles: usize,
    allocations: BTreeMap<u64, Vec<u8>>,
    modules: BTreeMap<usize, Module>,
    /// By handle, each with its module's.
    functions: BTreeMap<usize, (usize, Kernel)>,
}

pub fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> = Mutex::new(State {
        is_started: false,
        is_lost: false,
        chip: None,
        handles: 0,
        allocations: BTreeMap::new(),
        modules: BTreeMap::new(),
        functions: BTreeMap::new(),
    });
    STATE.lock().unwrap()
}

impl State {
    pub fn start(&mut self, vendor: &str) -> Result<(), Status> {
        self.is_started = !cards(vendor).is_empty();
        self.is_started.then_some(()).ok_or(NO_DEVICE)
    }

    pub fn check_started(&self) -> Result<(), Status> {
        self.is_started.then_some(()).ok_or(NOT_INITIALIZED)
    }

    pub fn enter(&mut self, target: &str) {
        self.chip = Some(target.parse().unwrap());
    }

    /// As on a real card, a fault spoils every later call.
    pub fn check_usable(&self) -> Result<(), Status> {
        self.chip.ok_or(INVALID_CONTEXT)?;
        if self.is_lost { Err(LAUNCH_FAILED) } else { Ok(()) }
    }

    fn handle(&mut self) -> Result<usize, Status> {
        self.handles += 1;
        self.check_usable().map(|()| self.handles)
    }

    pub fn allocate(&mut self, bytes: usize) -> Result<u64, Status> {
        let address = self.handle()? as u64 * SPACING;
        self.allocations.insert(address, vec![0xa5; bytes]);
        if bytes == 0 { Err(INVALID_VALUE) } else { Ok(address) }
    }

    pub fn free(&mut self, address: u64) -> Result<(), Status> {
        self.allocations.remove(&address).map(drop).ok_or(INVALID_VALUE)
    }

    pub fn memory(&mut self, address: u64, bytes: usize) -> Result<&mut [u8], Status> {
        self.check_usable()?;
        let whole = self.allocations.get_mut(&(address / SPACING * SPACING));
        whole
            .and_then(|it| it.get_mut((address % SPACING) as usize..)?.get_mut(..bytes))
            .ok_or(INVALID_VALUE)
    }

    pub fn load(&mut self, mut text: String) -> Result<usize, Status> {
        let handle = self.handle()?;
        if strikes("refuse", &text) {
            return Err(INVALID_CODE);
        }
        if let Some((from, to)) = planted("swap").as_deref().and_then(|it| it.split_once('=')) {
            text = text.replace(from, to);
        }
        self.modules.insert(handle, Module { text, variables: BTreeMap::new() });
        Ok(handle)
    }

    pub fn unload(&mut self, module: usize) -> Result<(), Status> {
        self.functions.retain(|_, (own, _)| *own != module);
        self.modules.remove(&module).map(drop).ok_or(INVALID_VALUE)
    }

    /// Only the kernel knows its size, so it gets the most that a constant has.
    pub fn variable(&mut self, module: usize, name: &str) -> Result<(u64, usize), Status> {
        let address = self.allocate(1 << 16)?;
        self.modules.get_mut(&module).ok_or(INVALID_VALUE)?.variables.insert(name.into(), address);
        Ok((address, 1 << 16))
    }

    pub fn function(&mut self, module: usize, name: &str) -> Result<usize, Status> {
        let handle = self.handle()?;
        let (text, chip) =
            (&self.modules.get(&module).ok_or(INVALID_VALUE)?.text, self.chip.unwrap());
        let source = match chip.compute_capability() {
            Some(_) => Source::ptx(text, Some(name)),
            None => Source::amdgcn(text, Some(name)),
        };
        let kernel = source.and_then(|source| Kernel::new(chip, &source, &Options::default()));
        let kernel = kernel.map_err(|error| eprintln!("{error}")).map_err(|()| INVALID_CODE)?;
        self.functions.insert(handle, (module, kernel));
        Ok(handle)
    }

    /// `parameter` gives so many bytes of the parameter in that place. A fault shows only in the next call.
    pub fn launch(
        &mut self,
        function: usize,
        launch: &Launch,
        parameter: impl Fn(usize, usize) -> Vec<u8>,
    ) -> Result<(), Status> {
        self.check_usable()?;
        let (module, kernel) = self.functions.get(&function).ok_or(INVALID_VALUE)?;
        let Module { text, variables } = &self.modules[module];
        if strikes("abort", text) {
            process::abort();
        } else if strikes("interrupt", text) {
            Command::new("sh").args(["-c", "kill -INT $PPID"]).status().unwrap();
        }
        let given =
            kernel.parameters().iter().enumerate().map(|(place, it)| parameter(place, it.size()));
        let given = Vec::from_iter(given);
        let mut unused = BTreeMap::from_iter(self.allocations.iter_mut());
        let mut arguments = Vec::new();
        for (own, bytes) in kernel.parameters().iter().zip(&given) {
            let bits =
                bytes.iter().take(8).rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte));
            let unsigned = || format!("u{}", 8 * own.size()).parse().ok();
            arguments.push(match (unused.remove(&bits), own.kind().or_else(unsigned)) {
                (Some(memory), _) => Argument::buffer(memory),
                (None, Some(kind)) => Argument::value(kind, bits),
                (None, None) => Argument::read_only(bytes),
            });
        }
        for (name, address) in variables {
            let memory =
                &mut unused.remove(address).unwrap()[..kernel.variable(name).unwrap().size()];
            arguments.push(Argument::buffer(memory).for_variable(name));
        }
        let outcome = kernel.run(Cpu::detect().unwrap(), launch, arguments);
        self.is_lost =
            outcome.map_err(|error| eprintln!("{error}")).is_err() || strikes("lose", text);
        Ok(())
    }
}
