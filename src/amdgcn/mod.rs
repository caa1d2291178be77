//! Reads AMD's assembly, as clang and Triton print it.
//!
//! The text is parsed into a [`syntax::Module`], and the statements that a kernel can reach become the
//! machine's operations. A wave's lanes never part: a scalar register is a column that holds one value
//! in all of them, and EXEC is a predicate that guards the vector instructions.

#[cfg(feature = "compiler")]
mod code_object;
mod data;
mod decode;
mod descriptor;
mod expression;
mod functions;
mod link;
mod metadata;
mod operand;
mod registers;
mod start;
mod syntax;
mod values;

use std::{fmt::Display, sync::Arc};

#[cfg(feature = "compiler")]
pub(crate) use code_object::disassembled;
pub(crate) use descriptor::MODE_FIELDS as DESCRIPTOR_MODE;
pub(crate) use operand::split;

use crate::{
    Chip, Error, ErrorKind, Instruction, Result, Type, Vendor,
    compiler::Provenance,
    machine::{Linked, choose_entry},
    program::Options,
};

/// The longest text that is read, in bytes.
pub(crate) const MAX_ASSEMBLY_BYTES: usize = 16 << 20;

fn unsupported(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::BadProgram, cause)
}

fn refusal(line: usize, cause: impl Display) -> Error {
    unsupported(format!("line {line}: {cause}"))
}

/// One kernel of a module.
#[derive(Clone)]
pub(crate) struct Entry {
    pub text: Arc<str>,
    pub name: String,
    /// What the mnemonics `given.0`, `given.1` and so on stand for. An expression hides there what no
    /// compiler may change.
    pub given: Vec<Instruction>,
    /// For each parameter, the type of number that the source gives it, where that is known.
    pub declared: Vec<Option<Type>>,
    /// What made it, if it was compiled from source.
    pub provenance: Option<Provenance>,
}

fn read(text: &str) -> Result<syntax::Module<'_>> {
    if text.len() > MAX_ASSEMBLY_BYTES {
        return Err(unsupported(format!(
            "the assembly is longer than {} MiB",
            MAX_ASSEMBLY_BYTES >> 20
        )));
    }
    syntax::Module::parse(text)
}

impl Entry {
    pub fn kernels_in(text: &str) -> Result<Vec<String>> {
        Ok(read(text)?.descriptors.iter().map(|descriptor| descriptor.name.into()).collect())
    }

    pub fn parse(text: &str, wanted: Option<&str>) -> Result<Self> {
        let module = read(text)?;
        let kernels = Vec::from_iter(module.descriptors.iter().map(|descriptor| descriptor.name));
        let missing = || unsupported("the assembly has no `.amdhsa_kernel`, and so no kernel");
        let name = choose_entry(&kernels, &kernels, wanted)?.ok_or_else(missing)?.into();
        Ok(Self {
            text: text.into(),
            name,
            given: Vec::new(),
            declared: Vec::new(),
            provenance: None,
        })
    }

    /// Everything that the machine cannot run is refused here, by its line. A MODE among the options
    /// changes the one that the kernel starts with.
    pub fn compile(&self, chip: Chip, options: &Options) -> Result<Linked> {
        if chip.vendor() != Vendor::Amd {
            let message = format!("AMD's assembly runs on AMD's chips, and not on {chip}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        link::link(chip, &syntax::Module::parse(&self.text)?, self, options.mode.as_deref())
    }
}

/// The 9 of gfx942, or the 11 of gfx1100.
pub(crate) fn major(chip: Chip) -> u32 {
    let digits = chip.name().trim_start_matches("gfx");
    digits[..digits.len() - 2].parse().expect("it is one of AMD's")
}
