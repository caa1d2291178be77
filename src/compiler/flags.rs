//! What a compiler is told, sorted by how it can be passed on.

use std::path::PathBuf;

use super::{Language, Unit, failure, nvcc::HEADER_PATH};
use crate::{
    Chip, Result, Vendor,
    error::Quoted,
    program::{Division, Options},
};

#[derive(Debug)]
pub(super) struct Flags {
    /// A `#define` or `#undef` for each `-D` or `-U`. They go before the source.
    pub macros: String,
    /// The source's own folder, and that of each `-I`.
    pub folders: Vec<PathBuf>,
    /// nvcc hands these to a shell, so they hold nothing that a shell would read.
    pub others: Vec<String>,
}

impl Flags {
    pub fn new(unit: &Unit, options: &Options, chip: Chip) -> Result<Self> {
        let own_folder = unit.path.iter().map(|path| absolute(path.with_file_name(".")));
        let (macros, folders) = (String::new(), own_folder.collect::<Result<_>>()?);
        let mut flags = Self { macros, folders, others: implied_by(options)? };
        for flag in &options.flags {
            let bad =
                |cause: &str| Err(failure(format!("the compiler's flag {} {cause}", Quoted(flag))));
            let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_=+.,/".contains(it);
            match flag.split_at_checked(2) {
                _ if flag.contains(char::is_control) || flag.ends_with('\\') => {
                    return bad("is more than one line");
                }
                Some(("-D" | "-U" | "-I", "")) => {
                    return bad("needs its value attached, as in `-DN=4`");
                }
                Some(("-D", definition)) => {
                    let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
                    flags.macros += &format!("#define {name} {value}\n");
                }
                Some(("-U", name)) => flags.macros += &format!("#undef {name}\n"),
                Some(("-I", folder)) => flags.folders.push(absolute(folder.into())?),
                _ if !flag.starts_with('-') || !flag.chars().all(is_plain) => {
                    return bad("must begin with `-`, and hold only letters, digits and `-_=+.,/`");
                }
                _ if is_one_of(
                    flag,
                    "arch mcpu target offload-arch gpu-architecture gencode generate-code code gpu-code",
                ) =>
                {
                    return bad("names a target, but the chip decides that");
                }
                _ if is_one_of(
                    flag,
                    "Xptxas ptxas-options optf options-file run o output-file",
                ) =>
                {
                    return bad(
                        "is not supported: only the PTX or the assembly is taken from the compiler",
                    );
                }
                _ => flags.others.push(flag.clone()),
            }
        }
        if chip.vendor() == Vendor::Amd {
            let others = flags.others.iter().flat_map(|flag| for_clang(flag, unit.language));
            let dialect =
                if unit.language == Language::Cuda { "-std=c++17" } else { "-cl-std=CL2.0" };
            return Ok(Self {
                others: [dialect].into_iter().chain(others).map(String::from).collect(),
                ..flags
            });
        }
        // It is the default since CUDA 12.
        if !flags.others.iter().any(|flag| is_one_of(flag, "std")) {
            flags.others.push("--std=c++17".into());
        }
        // Reports then point at the user's lines. `-G` gives them anyway.
        if !flags
            .others
            .iter()
            .any(|flag| is_one_of(flag, "G device-debug lineinfo generate-line-info"))
        {
            flags.others.push("-lineinfo".into());
        }
        Ok(flags)
    }

    /// With those that the environment gives the host's compiler.
    pub fn with_inherited_folders(&self) -> Vec<PathBuf> {
        let inherited = std::env::var_os(HEADER_PATH);
        self.folders
            .iter()
            .cloned()
            .chain(inherited.iter().flat_map(std::env::split_paths))
            .collect()
    }
}

/// What one of nvcc's flags means to clang. Any other is clang's own.
fn for_clang(flag: &str, language: Language) -> Vec<&str> {
    let [in_hip, in_opencl] = match flag.trim_start_matches('-') {
        "use_fast_math" => [
            "-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero -fno-hip-fp32-correctly-rounded-divide-sqrt",
            "-cl-fast-relaxed-math -cl-denorms-are-zero",
        ],
        "fmad=false" => ["-ffp-contract=off"; 2],
        "ftz=true" => ["-fgpu-flush-denormals-to-zero", "-cl-denorms-are-zero"],
        "ftz=false" => ["-fno-gpu-flush-denormals-to-zero", "-fdenormal-fp-math=ieee"],
        "prec-div=false" | "prec-sqrt=false" => ["-fno-hip-fp32-correctly-rounded-divide-sqrt", ""],
        "prec-div=true" | "prec-sqrt=true" => {
            ["-fhip-fp32-correctly-rounded-divide-sqrt", "-cl-fp32-correctly-rounded-divide-sqrt"]
        }
        _ => [flag; 2],
    };
    (if language == Language::Cuda { in_hip } else { in_opencl }).split_whitespace().collect()
}

fn is_one_of(flag: &str, names: &str) -> bool {
    let name = flag.trim_start_matches('-').split('=').next();
    names.split(' ').any(|known| Some(known) == name)
}

fn absolute(path: PathBuf) -> Result<PathBuf> {
    std::path::absolute(path).map_err(failure)
}

/// The compiler's own spelling of the options.
fn implied_by(options: &Options) -> Result<Vec<String>> {
    if options.division == Division::Approximate && !options.fast_math {
        return Err(failure("in source, only fast math gives the approximate division"));
    }
    let is_fast = options.division == Division::Fast;
    let flags = [
        (options.fast_math, "--use_fast_math"),
        (options.contract == Some(false), "--fmad=false"),
        (options.ftz, "--ftz=true"),
        (is_fast, "--prec-div=false"),
        (is_fast, "--prec-sqrt=false"),
    ];
    Ok(flags.into_iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| flag.into()).collect())
}
