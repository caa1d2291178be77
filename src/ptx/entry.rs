//! The function of a module that is to run.

use std::sync::Arc;

use super::{MAX_PTX_BYTES, syntax::Module, unsupported};
use crate::{Instruction, Result, Type, machine::choose_entry};

/// One function of a module.
#[derive(Clone)]
pub(crate) struct Entry {
    pub text: Arc<str>,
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
    pub fn parse(text: &str, wanted: Option<&str>) -> Result<Self> {
        if text.len() > MAX_PTX_BYTES {
            return Err(unsupported(format!("the PTX is longer than {} MiB", MAX_PTX_BYTES >> 20)));
        }
        let module = Module::parse(text)?;
        let names = Vec::from_iter(module.functions.iter().map(|function| function.name));
        let kernels =
            Vec::from_iter(module.functions.iter().filter(|it| it.is_kernel).map(|it| it.name));
        let missing = || unsupported("the PTX defines no kernel and no function");
        Ok(Self {
            text: text.into(),
            name: choose_entry(&names, &kernels, wanted)?.ok_or_else(missing)?.into(),
            given: Vec::new(),
            declared: Vec::new(),
            declared_result: None,
            #[cfg(feature = "kernel")]
            provenance: None,
        })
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

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}
