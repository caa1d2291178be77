//! Where compilers are installed.

use std::{
    collections::{HashMap, HashSet},
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{LazyLock, Mutex, OnceLock, PoisonError},
};

use super::{Compiler, clang, nvcc, nvrtc};
use crate::Vendor;

/// Where NVRTC lies in a toolkit or a wheel.
const LIBRARIES: [&str; 5] = [
    "lib64/libnvrtc.so.*",
    "lib/libnvrtc.so.*",
    "lib/*-linux-gnu/libnvrtc.so.*",
    "bin/nvrtc64_*_0.dll",
    "bin/*/nvrtc64_*_0.dll",
];

/// Where clang lies in ROCm, in a conda environment or under `/usr`.
const CLANGS: [&str; 5] =
    ["lib/llvm/bin/clang", "llvm/bin/clang", "bin/clang", "bin/clang-[0-9][0-9]", "bin/clang.exe"];

static PACKAGES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(super) fn add_packages(folders: impl IntoIterator<Item = PathBuf>) {
    let mut packages = PACKAGES.lock().unwrap_or_else(PoisonError::into_inner);
    // Python's path holds the current folder, from which no library is loaded unasked.
    packages.extend(folders.into_iter().filter(|folder| folder.is_absolute()));
}

/// What matches a pattern within a folder, in order.
pub(super) fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    glob::glob(&pattern).into_iter().flatten().flatten().collect()
}

pub(super) fn program_in(root: &Path, name: &str) -> Option<PathBuf> {
    Some(root.join("bin").join(name).with_added_extension(env::consts::EXE_EXTENSION))
        .filter(|it| it.is_file())
}

fn wheels_in(packages: &Path) -> Vec<PathBuf> {
    [matching(packages, "nvidia/cu*"), matching(packages, "_rocm_sdk_core")].concat()
}

/// A toolkit that the user named comes first, since that is what builds their code.
fn roots(vendor: Vendor) -> impl Iterator<Item = PathBuf> {
    let (variables, programs, usual) = match vendor {
        Vendor::Amd => (
            ["ROCM_PATH", "HIP_PATH"],
            &["hipcc", "amdclang", "clang"][..],
            ["opt/rocm*", "usr/lib/llvm-*"],
        ),
        _ => (["CUDA_HOME", "CUDA_PATH"], &["nvcc"][..], ["usr/local/cuda*", "opt/cuda"]),
    };
    let named = variables.into_iter().filter_map(env::var_os).map(PathBuf::from);
    let path = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let on_path = path.into_iter().filter(|folder| folder.is_absolute()).flat_map(move |folder| {
        programs.iter().filter_map(move |name| {
            let program = folder.join(name).with_extension(env::consts::EXE_EXTENSION);
            Some(program.canonicalize().ok()?.parent()?.parent()?.into())
        })
    });
    let own = PACKAGES.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let packages =
        own.into_iter().chain(std::iter::once_with(packages_of_python).flatten().cloned());
    let usual = usual.into_iter().flat_map(|pattern| matching("".as_ref(), pattern));
    let usual = env::var_os("CONDA_PREFIX").map(PathBuf::from).into_iter().chain(usual);
    let roots = named.filter(|root| root.is_absolute()).chain(on_path);
    roots.chain(packages.flat_map(|folder| wheels_in(&folder))).chain(usual)
}

pub(super) fn installed(vendor: Vendor) -> Box<dyn Iterator<Item = Compiler>> {
    Box::new(within(roots(vendor), vendor))
}

/// The compiler that this file is, or those in this toolkit, folder of packages or virtual environment.
pub(super) fn at(path: PathBuf, vendor: Vendor) -> impl Iterator<Item = Compiler> {
    let packages = ["lib/python*/site-packages", "Lib/site-packages"].map(|it| matching(&path, it));
    let wheels = packages.concat().into_iter().chain([path.clone()]).flat_map(|it| wheels_in(&it));
    let alone = path.is_file().then(|| probed(&path)).flatten().filter(|it| it.vendor() == vendor);
    alone.into_iter().chain(within([path].into_iter().chain(wheels), vendor))
}

fn within(roots: impl Iterator<Item = PathBuf>, vendor: Vendor) -> impl Iterator<Item = Compiler> {
    let files = move |root: PathBuf| match vendor {
        Vendor::Amd => CLANGS.map(|pattern| matching(&root, pattern)).concat(),
        _ => LIBRARIES
            .iter()
            .flat_map(|pattern| matching(&root, pattern))
            .chain(program_in(&root, "nvcc"))
            .collect(),
    };
    let mut seen = HashSet::new();
    let is_new = move |file: &PathBuf| file.canonicalize().is_ok_and(|file| seen.insert(file));
    roots.flat_map(files).filter(is_new).filter_map(|file| probed(&file))
}

/// One of LLVM's programs. ROCm's comes before that on the `PATH`, which is often too old for a recent chip.
pub(crate) fn llvm_tool(name: &str) -> PathBuf {
    let of_rocm = |root: PathBuf| {
        ["lib/llvm", "llvm"].into_iter().find_map(|folder| program_in(&root.join(folder), name))
    };
    let named = env::var_os("ROCM_PATH").map(PathBuf::from).filter(|root| root.is_absolute());
    let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.is_absolute() && folder.join(name).is_file());
    (named.and_then(|root| program_in(&root, name)))
        .or_else(|| roots(Vendor::Amd).find_map(of_rocm))
        .or_else(|| {
            roots(Vendor::Amd).filter(|_| !on_path).find_map(|root| program_in(&root, name))
        })
        .unwrap_or(name.into())
}

/// Nothing, if it does not run. A process asks each file once.
fn probed(file: &Path) -> Option<Compiler> {
    static KNOWN: LazyLock<Mutex<HashMap<PathBuf, Option<Compiler>>>> =
        LazyLock::new(Mutex::default);
    let probe = |file: &PathBuf| {
        let mut compiler = match file.file_stem()?.to_str()? {
            "nvcc" => nvcc::probe(file),
            name if name.contains("clang") => clang::probe(file),
            _ => nvrtc::probe(file),
        }?;
        compiler.targets.sort_unstable();
        (!compiler.targets.is_empty() || !compiler.chips.is_empty()).then_some(compiler)
    };
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(std::path::absolute(file).ok()?).or_insert_with_key(probe).clone()
}

/// Where the Python on the `PATH` looks for packages.
fn packages_of_python() -> &'static Vec<PathBuf> {
    static FOLDERS: OnceLock<Vec<PathBuf>> = OnceLock::new();
    FOLDERS.get_or_init(|| {
        let mut python = Command::new(if cfg!(windows) { "python" } else { "python3" });
        python
            .args(["-X", "utf8", "-c", r"import sys; print(*sys.path, sep='\n')"])
            .stdin(Stdio::null());
        let listing = python.output().map(|output| output.stdout).unwrap_or_default();
        String::from_utf8_lossy(&listing)
            .lines()
            .map(PathBuf::from)
            .filter(|it| it.is_absolute())
            .collect()
    })
}
