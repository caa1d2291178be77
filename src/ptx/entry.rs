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
    pub provenance: Option<crate::compiler::Provenance>,
}

fn read(text: &str) -> Result<Module<'_>> {
    if text.len() > MAX_PTX_BYTES {
        return Err(unsupported(format!("the PTX is longer than {} MiB", MAX_PTX_BYTES >> 20)));
    }
    Module::parse(text)
}

impl Entry {
    pub fn kernels_in(text: &str) -> Result<Vec<String>> {
        Ok(read(text)?
            .functions
            .iter()
            .filter(|it| it.is_kernel)
            .map(|it| it.name.into())
            .collect())
    }

    pub fn parse(text: &str, wanted: Option<&str>) -> Result<Self> {
        let module = read(text)?;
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
            provenance: None,
        })
    }

    #[cfg(feature = "compiler")]
    pub fn made_by(self, provenance: crate::compiler::Provenance) -> Self {
        Self {
            provenance: Some(provenance),
            declared: crate::compiler::declared_types(&self.name),
            ..self
        }
    }

    /// The compiler that made it, and what an answer says of that.
    pub fn compiler(&self) -> Option<(String, String)> {
        self.provenance.as_ref().map(|it| it.name_and_note())
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}
