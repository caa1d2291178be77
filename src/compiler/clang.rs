//! clang, with AMD's device libraries: that of an installed ROCm, or a plain one.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::{CLANG, Compiler, Flags, Language, failure, search::matching};
use crate::{Chip, Result, Vendor};

/// Where the device libraries lie, from the folder that holds the compiler's `bin`.
const LIBRARIES: [&str; 6] = [
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib/clang/*/amdgcn/bitcode",
    "lib/clang/*/lib/amdgcn/bitcode",
    "../amdgcn/bitcode",
    "../*-linux-gnu/amdgcn/bitcode",
];

pub(super) const PRELUDE: &str = include_str!("hip_prelude.h");
/// The prelude stands in for these, so each is an empty file.
const OF_RUNTIME: &str = "cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h cuda_fp16.h cuda_bf16.h \
    hip/hip_runtime.h hip/hip_runtime_api.h hip/hip_fp16.h hip/hip_bf16.h";
/// And for these too, unless the host's own are read.
const OF_HOST: &str = "assert.h cassert cfloat climits cmath cstddef cstdint cstdio math.h stdio.h";

/// What declares HIP's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Headers {
    /// Our prelude alone, which needs nothing of the host.
    Own,
    /// With the host's too, which host code needs.
    OwnAndHost,
    Rocm,
}

fn libraries(program: &Path) -> Option<PathBuf> {
    let root = program.canonicalize().ok()?.parent()?.parent()?.to_owned();
    let named = std::env::var_os("HIP_DEVICE_LIB_PATH").map(PathBuf::from);
    let own = LIBRARIES.iter().flat_map(|pattern| matching(&root, pattern));
    named.into_iter().chain(own).find(|folder| folder.join("ocml.bc").is_file())
}

/// The ROCm that it is part of.
fn rocm(program: &Path) -> Option<PathBuf> {
    program
        .ancestors()
        .skip(2)
        .take(3)
        .find(|root| root.join("include/hip/hip_runtime.h").is_file())
        .map(PathBuf::from)
}

pub(super) fn probe(path: &Path) -> Option<Compiler> {
    let libraries = libraries(path)?;
    let asked = Command::new(path)
        .args(["--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"])
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let said = String::from_utf8_lossy(&[asked.stdout, asked.stderr].concat()).into_owned();
    let is_known = |chip: &Chip| {
        chip.vendor() == Vendor::Amd
            && said.split_whitespace().any(|word| word == chip.name())
            && libraries.join(format!("oclc_isa_version_{}.bc", &chip.name()[3..])).is_file()
    };
    Some(Compiler {
        name: CLANG,
        version: said.split_once("clang version ")?.1.split_whitespace().next()?.into(),
        path: path.into(),
        targets: Vec::new(),
        chips: Chip::all().filter(is_known).collect(),
        libraries: Some(libraries),
    })
}

impl Headers {
    /// In the order in which they are tried. Source that names HIP's headers is meant for ROCm's own.
    pub fn for_source(clang: &Compiler, text: &str, language: Language) -> Vec<Self> {
        let mut all = vec![Self::Own, Self::OwnAndHost];
        match rocm(&clang.path) {
            _ if language == Language::OpenCl => all.truncate(1),
            Some(_) => all.insert(
                if text.contains("<hip/") || text.contains("\"hip/") { 0 } else { 2 },
                Self::Rocm,
            ),
            None => {}
        }
        all
    }

    /// Writes what it needs into the folder, and gives the flags.
    fn prepare(self, clang: &Compiler, chip: Chip, folder: &Path) -> std::io::Result<Vec<String>> {
        fs::create_dir_all(folder.join("stand-ins/hip"))?;
        let stand_in =
            |name: &str, text: &str| fs::write(folder.join("stand-ins").join(name), text);
        if let (Self::Rocm, Some(root)) = (self, rocm(&clang.path)) {
            for name in OF_RUNTIME.split(' ').filter(|name| !name.starts_with("hip/")) {
                let own = ["fp16", "bf16"]
                    .into_iter()
                    .find(|kind| name.contains(kind))
                    .unwrap_or("runtime");
                stand_in(name, &format!("#include <hip/hip_{own}.h>\n"))?;
            }
            return Ok(vec![
                format!("--rocm-path={}", root.display()),
                format!("-isystem{}", root.join("include").display()),
                "-include".into(),
                "hip/hip_runtime.h".into(),
            ]);
        }
        OF_RUNTIME
            .split(' ')
            .chain(OF_HOST.split(' ').filter(|_| self == Self::Own))
            .try_for_each(|name| stand_in(name, ""))?;
        fs::write(folder.join("prelude.h"), PRELUDE)?;
        let of_host = if self == Self::Own { "-nostdlibinc" } else { "-DGPUFLOAT_HOST_HEADERS" };
        let wave = format!("-DGPUFLOAT_WAVE={}", chip.wave_sizes()[0]);
        Ok(["-nogpuinc", "-fdeclspec", "-include", "prelude.h", of_host, &wave]
            .map(String::from)
            .into())
    }
}

/// With `wants_types`, each kernel's signature in LLVM's IR follows as a comment. The metadata has only sizes.
pub(super) fn compile(
    clang: &Compiler,
    text: &str,
    chip: Chip,
    (language, headers, wants_types): (Language, Headers, bool),
    flags: &Flags,
) -> Result<String> {
    let folder = tempfile::tempdir().map_err(failure)?;
    fs::write(folder.path().join("unit"), [&flags.macros, text].concat()).map_err(failure)?;
    let own = match language {
        Language::OpenCl => {
            vec!["-xcl".into(), "--target=amdgcn-amd-amdhsa".into(), format!("-mcpu={chip}")]
        }
        Language::Cuda => {
            let device = [
                "-xhip",
                "--offload-device-only",
                &format!("--offload-arch={chip}"),
                "-Istand-ins",
            ]
            .map(String::from);
            [device.into(), headers.prepare(clang, chip, folder.path()).map_err(failure)?].concat()
        }
    };
    let libraries =
        clang.libraries.iter().map(|folder| format!("--rocm-device-lib-path={}", folder.display()));
    let run = |more: &[&str]| {
        let output = Command::new(&clang.path)
            .args(&own)
            .args(libraries.clone())
            .args(flags.folders.iter().map(|folder| format!("-I{}", folder.display())))
            .args(["-O3", "-gline-tables-only", "-fno-crash-diagnostics"])
            .args(&flags.others)
            .args(more)
            .args(["-S", "unit", "-o", "-"])
            .current_dir(&folder)
            // This would change the bits unseen.
            .env_remove("CCC_OVERRIDE_OPTIONS")
            .stdin(Stdio::null())
            .output()
            .map_err(failure)?;
        let log = String::from_utf8_lossy(&output.stderr);
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(failure(log.split("PLEASE submit").next().unwrap_or(&log))),
        }
    };
    let unoptimised = ["-emit-llvm", "-Xclang", "-disable-llvm-passes", "-nogpulib"];
    let steps: &[&[&str]] =
        if wants_types && language == Language::Cuda { &[&[], &unoptimised] } else { &[&[]] };
    let mut texts = crate::bulk::in_parallel(2, steps.iter(), |more| run(more)).into_iter();
    let mut assembly = texts.next().expect("there is a first step")?;
    for ir in texts {
        let ir = ir?;
        assembly.extend(
            ir.lines()
                .filter(|line| line.contains(" amdgpu_kernel "))
                .map(|line| format!("; {line}\n")),
        );
    }
    Ok(assembly)
}

/// The type of each of a kernel's parameters that is a number, from those comments.
pub(super) fn declared_types(assembly: &str, kernel: &str) -> Vec<Option<crate::Type>> {
    let start = format!(" @{kernel}(");
    let signature = assembly
        .lines()
        .rev()
        .take_while(|line| line.starts_with("; "))
        .find_map(|line| line.split_once(&start));
    let read = |parameter: &str| match parameter.split_whitespace().next()? {
        "i1" => crate::Type::named("u8"),
        "bfloat" => crate::Type::named("bf16"),
        name => crate::Type::of_c(name),
    };
    // The commas of a structure's or an attribute's own lie in brackets.
    crate::amdgcn::split(signature.map_or("", |(_, rest)| rest), |it| it == ',').map(read).collect()
}
