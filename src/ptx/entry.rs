//! Finds a function by the name that a user knows it by.

use std::sync::Arc;

use super::{MAX_PTX_BYTES, syntax::Module, unsupported};
use crate::{Error, Instruction, Result, Type, error::Quoted};

/// One function of a module.
#[derive(Clone)]
pub(crate) struct Entry {
    text: Arc<str>,
    name: String,
    /// What the opcodes `given.0`, `given.1` and so on stand for. An expression hides there what no
    /// compiler may change.
    pub given: Vec<Instruction>,
    /// For each parameter, the type that the source gives it or what it points to, where that is known.
    pub declared: Vec<Option<Type>>,
    pub declared_result: Option<Type>,
    /// What made it, if it was compiled from source.
    #[cfg(feature = "kernel")]
    pub provenance: Option<crate::compiler::Provenance>,
}

impl Entry {
    /// A name as PTX has it is tried first, then a whole one of C++, then its last parts.
    pub fn parse(text: &str, wanted: Option<&str>) -> Result<Self> {
        if text.len() > MAX_PTX_BYTES {
            return Err(unsupported(format!("the PTX is longer than {} MiB", MAX_PTX_BYTES >> 20)));
        }
        let module = Module::parse(text)?;
        let names = || module.functions.iter().map(|function| function.name);
        let parts = Vec::from_iter(wanted.unwrap_or_default().trim_start_matches("::").split("::"));
        // Including CUB leaves an empty kernel beside the user's.
        let kernels = module
            .functions
            .iter()
            .filter(|it| it.is_kernel && in_cpp(it.name).last() != Some(&"EmptyKernel"));
        let choices: Vec<Vec<_>> = match wanted {
            Some(wanted) => vec![
                names().filter(|name| *name == wanted).take(1).collect(),
                names().filter(|name| in_cpp(name) == parts).collect(),
                names().filter(|name| is_cpp_name_of(wanted, name)).collect(),
            ],
            None => vec![kernels.map(|function| function.name).collect(), names().collect()],
        };
        match (choices.iter().find(|found| !found.is_empty()).map(Vec::as_slice), wanted) {
            (Some([name]), _) => Ok(Self {
                text: text.into(),
                name: (*name).into(),
                given: Vec::new(),
                declared: Vec::new(),
                declared_result: None,
                #[cfg(feature = "kernel")]
                provenance: None,
            }),
            (Some(several), _) => {
                let names =
                    Vec::from_iter(several.iter().take(20).map(|name| Quoted(name).to_string()));
                Err(unsupported(format!(
                    "name one of the {} entries: {}",
                    several.len(),
                    names.join(", ")
                )))
            }
            (None, Some(wanted)) => Err(Error::unknown("entry", wanted, names())),
            (None, None) => Err(unsupported("the PTX defines no kernel and no function")),
        }
    }

    #[cfg(feature = "kernel")]
    pub fn made_by(self, provenance: crate::compiler::Provenance) -> Self {
        Self {
            provenance: Some(provenance),
            declared: crate::compiler::declared_types(&self.name),
            ..self
        }
    }

    /// The compiler that made it, and what an answer says of that.
    pub fn compiler(&self) -> Option<(String, String)> {
        #[cfg(feature = "kernel")]
        if let Some(provenance) = &self.provenance {
            return Some((provenance.compiler.to_string(), provenance.note()));
        }
        None
    }

    /// Whether this is its whole name, in PTX or in C++.
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.trim_start_matches("::");
        self.name == name || in_cpp(&self.name).into_iter().eq(name.split("::"))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Whether a mangled name ends in these parts.
pub(crate) fn is_cpp_name_of(wanted: &str, mangled: &str) -> bool {
    in_cpp(mangled).ends_with(&Vec::from_iter(wanted.trim_start_matches("::").split("::")))
}

/// The namespaces and the name in a mangled one: `_ZN2ns6kernelEPf` has `ns` and `kernel`.
fn in_cpp(mangled: &str) -> Vec<&str> {
    let Some(rest) = mangled.strip_prefix("_Z") else { return Vec::new() };
    let (is_nested, mut rest) = rest.strip_prefix('N').map_or((false, rest), |rest| (true, rest));
    let next = || {
        // An `L` marks a static function.
        let counted = rest.strip_prefix('L').unwrap_or(rest);
        let name = counted.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let length = counted[..counted.len() - name.len()].parse().ok()?;
        let (part, after) = name.split_at_checked(length)?;
        rest = after;
        Some(part)
    };
    let parts = std::iter::from_fn(next).take(if is_nested { usize::MAX } else { 1 });
    parts
        .filter(|part| !part.starts_with("_GLOBAL__N") && !part.starts_with("_INTERNAL_"))
        .collect()
}
