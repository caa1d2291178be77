//! Stands for the compilers in a build without them. No source is taken there, so these types have
//! no values.

use crate::{Chip, Result, program::Options, ptx};

#[derive(Clone)]
pub(crate) enum Provenance {}

impl Provenance {
    pub fn name_and_note(&self) -> (String, String) {
        match *self {}
    }
}

pub(crate) enum Unit {}

impl Unit {
    pub fn name(&self) -> String {
        match *self {}
    }

    pub fn compile(&self, _: Chip, _: &Options) -> Result<ptx::Entry> {
        match *self {}
    }

    #[cfg(feature = "kernel")]
    pub fn compile_for_amd(&self, _: Chip, _: &Options) -> Result<crate::amdgcn::Entry> {
        match *self {}
    }
}

pub(crate) fn is_at_hand(_: Chip, _: &Options) -> Result<bool> {
    Ok(false)
}
