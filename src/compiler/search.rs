//! Where compilers are installed.

use std::{
    collections::{HashMap, HashSet},
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{LazyLock, Mutex, OnceLock, PoisonError},
};

use super::{Compiler, nvcc, nvrtc};

/// Where NVRTC lies in a toolkit or a wheel.
const LIBRARIES: [&str; 5] = [
    "lib64/libnvrtc.so.*",
    "lib/libnvrtc.so.*",
    "lib/*-linux-gnu/libnvrtc.so.*",
    "bin/nvrtc64_*_0.dll",
    "bin/*/nvrtc64_*_0.dll",
];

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
    Some(root.join("bin").join(name).with_extension(env::consts::EXE_EXTENSION))
        .filter(|it| it.is_file())
}

fn wheels_in(packages: &Path) -> Vec<PathBuf> {
    matching(packages, "nvidia/cu*")
}

/// A toolkit that the user named comes first, since that is what builds their code.
pub(super) fn installed() -> impl Iterator<Item = Compiler> {
    let named = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let path = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let on_path = path.into_iter().filter_map(|folder| {
        let nvcc = folder.join("nvcc").with_extension(env::consts::EXE_EXTENSION);
        Some(nvcc.canonicalize().ok().filter(|_| folder.is_absolute())?.parent()?.parent()?.into())
    });
    let own = PACKAGES.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let packages =
        own.into_iter().chain(std::iter::once_with(packages_of_python).flatten().cloned());
    let usual = env::var_os("CONDA_PREFIX").map(PathBuf::from).into_iter();
    let usual = usual.chain(matching("/usr/local".as_ref(), "cuda*")).chain(["/opt/cuda".into()]);
    let roots = named.filter(|root| root.is_absolute()).chain(on_path);
    within(roots.chain(packages.flat_map(|folder| wheels_in(&folder))).chain(usual))
}

/// The compiler that this file is, or those in this toolkit, folder of packages or virtual environment.
pub(super) fn at(path: PathBuf) -> impl Iterator<Item = Compiler> {
    let packages = ["lib/python*/site-packages", "Lib/site-packages"].map(|it| matching(&path, it));
    let wheels = packages.concat().into_iter().chain([path.clone()]).flat_map(|it| wheels_in(&it));
    let alone = path.is_file().then(|| probed(&path)).flatten();
    alone.into_iter().chain(within([path].into_iter().chain(wheels)))
}

fn within(roots: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = Compiler> {
    let files = |root: PathBuf| {
        let libraries = LIBRARIES.iter().flat_map(|pattern| matching(&root, pattern));
        Vec::from_iter(libraries.chain(program_in(&root, "nvcc")))
    };
    let mut seen = HashSet::new();
    let is_new = move |file: &PathBuf| file.canonicalize().is_ok_and(|file| seen.insert(file));
    roots.flat_map(files).filter(is_new).filter_map(|file| probed(&file))
}

/// Nothing, if it does not run. A process asks each file once.
fn probed(file: &Path) -> Option<Compiler> {
    static KNOWN: LazyLock<Mutex<HashMap<PathBuf, Option<Compiler>>>> =
        LazyLock::new(Mutex::default);
    let probe = |file: &PathBuf| {
        let is_nvcc = file.file_stem()? == "nvcc";
        let mut compiler = if is_nvcc { nvcc::probe(file) } else { nvrtc::probe(file) }?;
        compiler.targets.sort_unstable();
        (!compiler.targets.is_empty()).then_some(compiler)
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
