//! NVRTC, the compiler that is a library.

use std::{
    ffi::{CString, c_char, c_int, c_uint, c_void},
    mem::ManuallyDrop,
    path::{Path, PathBuf},
    ptr::{null, null_mut},
};

use libloading::Library;

use super::{Compiler, Flags, NVRTC, cache, failure, search::matching, version_in};
use crate::{Result, simd::DefaultEnvironment};

/// Where CUDA's headers lie. Before CUDA 13, each wheel had a folder of its own.
const HEADERS: [&str; 5] = [
    "include",
    "include/cccl",
    "targets/*/include",
    "targets/*/include/cccl",
    "../cuda_[rcn][uc]*/include",
];

type Program = *mut c_void;
type Strings = *const *const c_char;

/// It is never unloaded, since it leaves handlers that run at exit.
struct Nvrtc(ManuallyDrop<Library>);

/// Calls one of its functions, all of which give zero for success.
macro_rules! call {
    ($nvrtc:expr, $name:ident($($value:expr => $kind:ty),*)) => {
        $nvrtc.0.get::<unsafe extern "C" fn($($kind),*) -> c_int>(stringify!($name).as_bytes())
            .map_err(failure)
            .and_then(|function| match function($($value),*) {
                0 => Ok(()),
                status => Err(failure(format!("{} gave the error {status}", stringify!($name)))),
            })
    };
}

impl Nvrtc {
    fn load(path: &Path) -> Result<Self> {
        // SAFETY: these are NVIDIA's libraries, which may be loaded at any time.
        let load = |path: &Path| unsafe { Library::new(path) }.map(ManuallyDrop::new);
        // It asks for its builtins by name alone, and a wheel's folder is on no path.
        let builtins = matching(path.parent().unwrap_or(path), "*nvrtc-builtins[.6][s4]*");
        builtins.iter().for_each(|path| _ = load(path));
        load(path).map(Self).map_err(failure)
    }

    fn targets(&self) -> Result<Vec<u32>> {
        let mut count = 0;
        // SAFETY: the signatures are those of `nvrtc.h`, and the list is as long as was asked for.
        unsafe {
            call!(self, nvrtcGetNumSupportedArchs(&mut count => *mut c_uint))?;
            let mut targets = vec![0; count as usize];
            call!(self, nvrtcGetSupportedArchs(targets.as_mut_ptr() => *mut c_uint))?;
            Ok(targets)
        }
    }

    /// The PTX, or the log.
    fn compile(&self, text: &str, flags: &[String]) -> Result<String> {
        let text = CString::new(text).map_err(failure)?;
        let flags = flags
            .iter()
            .map(|flag| CString::new(&**flag).map_err(failure))
            .collect::<Result<Vec<_>>>()?;
        let pointers = Vec::from_iter(flags.iter().map(|flag| flag.as_ptr()));
        let (mut program, mut size, _environment) = (null_mut(), 0, DefaultEnvironment::enter());
        let as_text =
            |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).trim_end_matches('\0').to_owned();
        // SAFETY: the signatures are those of `nvrtc.h`, each string outlives its call, and each buffer
        // is as long as was asked for.
        unsafe {
            call!(self, nvrtcCreateProgram(
                &mut program => *mut Program, text.as_ptr() => *const c_char, c"unit.cu".as_ptr() => *const c_char,
                0 => c_int, null() => Strings, null() => Strings
            ))?;
            let compiled = call!(self, nvrtcCompileProgram(
                program => Program, pointers.len() as c_int => c_int, pointers.as_ptr() => Strings
            ));
            let mut read = || {
                if let Err(status) = &compiled {
                    call!(self, nvrtcGetProgramLogSize(program => Program, &mut size => *mut usize))?;
                    let mut log = vec![0; size];
                    call!(self, nvrtcGetProgramLog(program => Program, log.as_mut_ptr() => *mut u8))?;
                    return Err(if size > 1 { failure(as_text(log)) } else { status.clone() });
                }
                call!(self, nvrtcGetPTXSize(program => Program, &mut size => *mut usize))?;
                let mut ptx = vec![0; size];
                call!(self, nvrtcGetPTX(program => Program, ptx.as_mut_ptr() => *mut u8))?;
                Ok(as_text(ptx))
            };
            let outcome = read();
            call!(self, nvrtcDestroyProgram(&mut program => *mut Program)).and(outcome)
        }
    }

    /// From CUDA 13.3 on, it holds the headers itself, and unpacks them on request.
    fn bundled_headers(&self, version: &str) -> Option<[PathBuf; 2]> {
        let folder = cache::folder()?.join(format!("headers-{version}"));
        let (path, mut log) = (CString::new(folder.to_str()?).ok()?, null());
        // SAFETY: the signature is that of `nvrtc.h`.
        let unpacked = unsafe {
            call!(self, nvrtcInstallBundledHeaders(
                path.as_ptr() => *const c_char, 0 => c_uint, &mut log => *mut *const c_char
            ))
        };
        unpacked.ok().map(|()| [folder.join("cccl"), folder])
    }
}

pub(super) fn probe(path: &Path) -> Option<Compiler> {
    let nvrtc = Nvrtc::load(path).ok()?;
    // Only the PTX has the version in full.
    let version = version_in(&nvrtc.compile("", &[]).ok()?)?;
    Some(Compiler {
        name: NVRTC,
        version,
        path: path.into(),
        targets: nvrtc.targets().ok()?,
        chips: Vec::new(),
        libraries: None,
    })
}

pub(super) fn compile(
    compiler: &Compiler,
    text: &str,
    target: &str,
    flags: &Flags,
) -> Result<String> {
    let nvrtc = Nvrtc::load(&compiler.path)?;
    let own = match nvrtc.bundled_headers(&compiler.version) {
        Some(bundled) => bundled.into(),
        None => HEADERS.map(|pattern| matching(compiler.root(), pattern)).concat(),
    };
    let folders = flags.folders.iter().chain(&own).map(|folder| format!("-I{}", folder.display()));
    let all = folders.chain([format!("-arch={target}")]).chain(flags.others.iter().cloned());
    nvrtc.compile(&[&flags.macros, text].concat(), &Vec::from_iter(all))
}
