//! A kernel for AMD's chips that was written for an expression.
//!
//! Its compiler keeps in scalar registers whatever it takes for the same in all lanes. So the kernel indexes each
//! pointer by its thread, though here every thread finds its own case at index zero.

use super::{Outline, Slot, program};
use crate::{
    Chip, Result,
    amdgcn::Entry,
    compiler::Provenance,
    machine::{Action, Linked, Region, Scope, Space, Start, address_of},
    program::{Options, Program, Source, notes_of},
};

/// Its parameters point to the operands, and then to the result.
pub(in crate::program) fn compile_for_amd(
    chip: Chip,
    source: &Source,
    entry: &Entry,
    options: &Options,
    outline: Outline,
) -> Result<Program> {
    let Linked { mut code, parameters, .. } = entry.compile(chip, options)?;
    let (mut pointers, mut operands) =
        (vec![0; code.regions[Space::Parameters as usize].size], Vec::new());
    for (place, (parameter, kind)) in
        parameters.iter().zip(outline.operands.iter().chain([&outline.result])).enumerate()
    {
        let (address, name) = (address_of(code.regions.len()), format!("p{place}"));
        code.regions
            .push(Region { size: kind.size().max(4), ..Region::empty(&name, Scope::Thread) });
        pointers[parameter.offset()..][..8].copy_from_slice(&address.to_le_bytes());
        operands.push(Slot {
            name,
            alias: None,
            parameter: Some(place),
            address,
            kind: *kind,
            is_operand: false,
        });
    }
    code.regions[Space::Parameters as usize].initial = pointers;
    for register in
        code.registers.iter_mut().filter(|register| matches!(register.start, Start::Thread(_)))
    {
        register.start = Start::Constant(0);
    }
    // What is said of a division in f64 has nowhere to go, and its evidence stays `bounded`.
    code.retain(|_, operation| !matches!(operation.action, Action::Caution(_)));
    code.simplify();
    let (compiler, on_compiler) = entry.provenance.as_ref().map(Provenance::name_and_note).unzip();
    let notes = notes_of(code.instructions())
        .into_iter()
        .chain(outline.notes.clone())
        .chain(on_compiler)
        .collect();
    let (results, basis) = (
        operands.split_off(outline.operands.len()),
        "the model of each instruction that the compiler chose",
    );
    Ok(Program {
        notes,
        compiler,
        ..program(chip, source, code, [operands, results], Some(outline), basis)?
    })
}
