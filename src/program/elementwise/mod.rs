//! A PTX kernel in the place of an instruction. Each case is a grid of one thread, with memory of its
//! own, and the machine runs many side by side.

mod cases;
mod signature;

use std::sync::Arc;

pub(super) use cases::Elementwise;

use super::{Body, Options, Program, Source, notes_of};
use crate::{
    Chip, Evidence, Instruction, Result,
    error::Quoted,
    isa::{Circuit, Wire},
    machine::{Action, Code, Scope, Space, Start},
    ptx::{Cooperation, Entry, ONE_THREAD},
};

pub(super) fn compile(
    chip: Chip,
    source: &Source,
    entry: &Entry,
    options: &Options,
) -> Result<Program> {
    let (mut linked, rewritten) = entry.compile(chip, options, ONE_THREAD)?;
    drop_barriers(&mut linked.code)?;
    stand_alone(&mut linked.code, |start| !matches!(start, Start::GridSize(_)));
    let slots = signature::signature(&mut linked, entry.name())?;
    stand_alone(&mut linked.code, |_| true);

    let mut notes = notes_of(linked.code.instructions(), &[]);
    notes.extend(rewritten.guesses.decisions().into_iter().chain(rewritten.guesses.doubts()));
    for variable in linked
        .variables
        .iter()
        .filter(|variable| variable.space == Space::Constants && !variable.is_initialised)
    {
        notes.push(format!(
            "Nothing sets the constant {}, so it reads as zeros. `gpufloat run --set` can fill it.",
            Quoted(&variable.name)
        ));
    }
    if (Options { contract: None, ..options.clone() }) != Options::default() {
        notes.push("Of the options for expressions, only contraction changes a kernel.".into());
    }
    let evidence = Instruction::weakest(linked.code.instructions())
        .filter(|(evidence, _)| *evidence == Evidence::Bounded);
    let evidence = evidence.unwrap_or((
        Evidence::Inferred,
        "the model of each instruction, and rules for what ptxas does to them",
    ));
    let mut types = Circuit::default();
    slots[0].iter().for_each(|slot| _ = types.operand(slot.kind));
    slots[1].iter().for_each(|slot| types.result(slot.kind, Wire::ZERO));
    let (names, aliases) =
        slots[0].iter().map(|slot| (slot.name.clone(), slot.alias.clone())).unzip();
    let kernel = Arc::new(Elementwise::new(linked.code, slots)?);
    let shared = kernel.clone();
    let instruction = Instruction::interpreted(
        entry.name().into(),
        types,
        Some(Box::new(move |operands, results, settings| shared.map(operands, results, settings))),
        evidence,
    );
    let (source, options) = (source.clone(), options.clone());
    Ok(Program {
        chip,
        source,
        options,
        instruction,
        names,
        aliases,
        notes,
        formula: None,
        body: Body::Kernel(kernel),
    })
}

/// A lone thread waits for nobody. But a kernel that would read what others write is refused.
fn drop_barriers(code: &mut Code) -> Result<()> {
    let is_barrier =
        |action: &Action| matches!(action, Action::Barrier { .. } | Action::Collective(_));
    let (mut has_stored, mut reads_back, mut polls_shared) = (false, false, None);
    for operation in &code.operations {
        match &operation.action {
            Action::Load(access) | Action::Atomic(access, _)
                if access.space == Space::Shared && access.polls =>
            {
                polls_shared = Some(operation)
            }
            Action::Load(access) | Action::Store(access)
                if matches!(access.space, Space::Parameters | Space::Constants | Space::Local) => {}
            Action::Load(access) => reads_back |= has_stored || access.space == Space::Shared,
            Action::Store(_) | Action::Atomic(..) | Action::Copy { .. } => has_stored = true,
            _ => {}
        }
    }
    let barrier = code
        .operations
        .iter()
        .find(|it| is_barrier(&it.action) && (reads_back || !it.outputs.is_empty()));
    if let Some((operation, by)) =
        barrier.map(|it| (it, "a barrier")).or(polls_shared.map(|it| (it, "shared memory")))
    {
        return Err(Cooperation::refusal(by).at(format_args!("line {}", operation.line)));
    }
    code.retain(|_, operation| !is_barrier(&operation.action));
    Ok(())
}

/// Makes the thread the only one of its grid, as far as the chosen special registers tell.
fn stand_alone(code: &mut Code, is_chosen: impl Fn(Start) -> bool) {
    for register in code.registers.iter_mut().filter(|register| is_chosen(register.start)) {
        register.start = match register.start {
            Start::Thread(_) | Start::Block(_) | Start::Rank => Start::Constant(0),
            Start::BlockSize(_) | Start::GridSize(_) => Start::Constant(1),
            other => other,
        };
    }
    for (index, region) in code.regions.iter_mut().enumerate().skip(1) {
        region.scope = if index == Space::Constants as usize { Scope::Grid } else { Scope::Thread };
    }
    code.simplify();
}
