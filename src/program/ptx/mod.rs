//! PTX kernels, run as thread 0 of a grid of one thread.
//!
//! The text is cut into tokens, parsed into a module, and linked into one list of operations. Then
//! products are fused, the parameters are surveyed for operands and results, and it can run.

mod decode;
mod fuse;
mod integer;
mod kernel;
mod link;
mod signature;
mod syntax;
mod tokens;

use std::sync::Arc;

pub(super) use kernel::Kernel;
use syntax::Module;

use super::{Body, Options, Program, Source, notes_of};
use crate::{
    Chip, Error, ErrorKind, Evidence, Instruction, Result, Vendor,
    error::Quoted,
    isa::{Circuit, Wire},
};

/// The longest PTX text that is read, in bytes.
pub(crate) const MAX_PTX_BYTES: usize = 16 << 20;
/// The most instructions in a kernel, with those of each function counted for each call.
pub(crate) const MAX_KERNEL_INSTRUCTIONS: usize = 50_000;
/// The most steps that a kernel may take for one case.
pub(crate) const MAX_KERNEL_STEPS: usize = 1_000_000;
/// The most memory that a kernel may use, in bytes.
pub(crate) const MAX_KERNEL_BYTES: usize = 1 << 20;

/// One function of a module.
pub(super) struct Entry {
    module: Module,
    index: usize,
}

fn refusal(line: usize, cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::BadProgram, format!("line {line}: {cause}"))
}

impl Entry {
    pub fn parse(text: &str, name: Option<&str>) -> Result<Self> {
        let refusal = |message: String| Error::new(ErrorKind::BadProgram, message);
        if text.len() > MAX_PTX_BYTES {
            return Err(refusal(format!("the PTX is longer than {} MiB", MAX_PTX_BYTES >> 20)));
        }
        let module = Module::parse(text)?;
        let names = || module.functions.iter().map(|function| function.name.as_str());
        let mangled = name.map(|name| format!("_Z{}{name}", name.len()));
        let has_kernel = module.functions.iter().any(|function| function.is_kernel);
        let is_exact = names().any(|known| Some(known) == name);
        let found = module.functions.iter().enumerate().filter(|(_, function)| match &mangled {
            Some(_) if is_exact => Some(function.name.as_str()) == name,
            Some(mangled) => function.name.starts_with(mangled),
            None => function.is_kernel || !has_kernel,
        });
        match (&found.collect::<Vec<_>>()[..], name) {
            (&[(index, _)], _) => Ok(Self { module, index }),
            ([], Some(name)) => Err(Error::unknown("entry", name, names())),
            ([], None) => Err(refusal("the PTX defines no kernel and no function".into())),
            (several, _) => {
                let names: Vec<_> = several
                    .iter()
                    .take(20)
                    .map(|(_, function)| Quoted(&function.name).to_string())
                    .collect();
                Err(refusal(format!(
                    "name one of the {} entries: {}",
                    several.len(),
                    names.join(", ")
                )))
            }
        }
    }

    pub fn name(&self) -> &str {
        &self.module.functions[self.index].name
    }
}

pub(super) fn compile(
    chip: Chip,
    source: &Source,
    entry: &Entry,
    options: &Options,
) -> Result<Program> {
    if chip.vendor() != Vendor::Nvidia {
        return Err(Error::new(
            ErrorKind::Unsupported,
            format!("PTX runs on NVIDIA's chips, and not on {chip}"),
        ));
    }
    options.parse_mode(chip)?;
    let mut kernel = link::link(chip, &entry.module, &entry.module.functions[entry.index])?;
    let fused =
        if options.contract == Some(false) { Vec::new() } else { fuse::fuse(chip, &mut kernel)? };
    signature::signature(&mut kernel)?;

    let mut notes = notes_of(kernel.instructions(), &[]);
    if !fused.is_empty() {
        let pairs: Vec<_> =
            fused.iter().map(|(product, sum)| format!("{product} into {sum}")).collect();
        notes.push(format!("As ptxas would, these lines were fused: {}.", pairs.join(", ")));
    }
    if (Options { contract: None, ..options.clone() }) != Options::default() {
        notes.push("Of the options for expressions, only contraction changes a kernel.".into());
    }
    let evidence = Instruction::weakest(kernel.instructions()).filter(|(evidence, _)| *evidence == Evidence::Bounded).unwrap_or((
        Evidence::Inferred,
        "the model of each instruction, and ptxas's rule for fusing; ptxas may also fold and reorder",
    ));
    let mut types = Circuit::default();
    kernel.operands.iter().for_each(|slot| _ = types.operand(slot.kind));
    kernel.results.iter().for_each(|slot| types.result(slot.kind, Wire::ZERO));
    let names = kernel.operands.iter().map(|slot| slot.name.clone()).collect();
    let kernel = Arc::new(kernel);
    let shared = kernel.clone();
    let interpreter = Box::new(move |operands: &[u64], flags: &mut _| {
        shared.eval(operands, flags).map_err(|error| {
            let bits: Vec<_> = operands.iter().map(|bits| format!("{bits:#x}")).collect();
            error.at(format_args!("in the PTX, on [{}]", bits.join(", ")))
        })
    });
    let instruction =
        Instruction::interpreted(entry.name().into(), types, Some(interpreter), evidence);
    Ok(Program {
        chip,
        source: source.clone(),
        options: options.clone(),
        instruction,
        names,
        notes,
        formula: None,
        body: Body::Kernel(kernel),
    })
}
