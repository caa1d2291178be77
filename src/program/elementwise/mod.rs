//! A kernel in the place of an instruction. Each case is a grid of one thread, with memory of its
//! own, and the machine runs many side by side.

#[cfg(feature = "compiler")]
mod amd;
mod cases;
mod signature;

use std::{collections::HashMap, sync::Arc};

#[cfg(feature = "compiler")]
pub(super) use amd::compile_for_amd;
pub(super) use cases::Elementwise;
use signature::Slot;

use super::{Body, Options, Program, Source, add_note, notes_of};
use crate::{
    Chip, Evidence, Instruction, Result, Type,
    error::Quoted,
    isa::{Circuit, Wire},
    machine::{Action, Code, Linked, Operation, Scope, Space, Start},
    ptx::{Cooperation, Entry, Guesses, ONE_THREAD},
};

/// What is known of a kernel that was written for an expression.
pub(super) struct Outline {
    pub operands: Vec<Type>,
    pub result: Type,
    /// Its instructions, with each of the library's functions as one.
    pub listing: Vec<String>,
    /// For each line of its source, the part of the expression.
    pub parts: HashMap<u64, String>,
    pub notes: Vec<String>,
}

impl Outline {
    /// The part of the expression that an operation helps to compute.
    fn part(&self, operation: &Operation) -> Option<&str> {
        self.parts.get(&operation.origin.as_ref()?.1).map(String::as_str)
    }
}

pub(super) fn compile(
    chip: Chip,
    source: &Source,
    entry: &Entry,
    options: &Options,
    outline: Option<Outline>,
) -> Result<Program> {
    let (mut linked, rewritten) = entry.compile(chip, options, ONE_THREAD)?;
    let notes = notes(&linked, &rewritten.guesses, outline.as_ref());
    drop_barriers(&mut linked.code)?;
    stand_alone(&mut linked.code, |start| !matches!(start, Start::GridSize(_)));
    let mut slots = signature::signature(&mut linked, entry.name())?;
    stand_alone(&mut linked.code, |_| true);
    for slot in slots.iter_mut().flatten() {
        let declared =
            slot.parameter.map_or(entry.declared_result, |place| *entry.declared.get(place)?);
        // A function passes a short integer in 32 bits.
        let declared = declared.map(|kind| match kind {
            Type::Integer { signed, bits: ..32 } if slot.kind.size() == 4 => {
                Type::Integer { signed, bits: 32 }
            }
            kind => kind,
        });
        slot.kind = declared.filter(|kind| kind.size() == slot.kind.size()).unwrap_or(slot.kind);
    }
    if let Some(Outline { operands, result, .. }) = &outline {
        debug_assert_eq!(slots.each_ref().map(Vec::len), [operands.len(), 1]);
        slots
            .iter_mut()
            .flatten()
            .zip(operands.iter().chain([result]))
            .for_each(|(slot, kind)| slot.kind = *kind);
    }

    let (compiler, on_compiler) = entry.compiler().unzip();
    let on_options = (compiler.is_none()
        && (Options { contract: None, ..options.clone() }) != Options::default())
    .then(|| "Of the options, only contraction changes PTX.".into());
    let on_types = (compiler.is_some() && options.types.is_some())
        .then(|| "The types are those that the source declares.".into());
    let notes = notes
        .into_iter()
        .chain([on_options, on_types, on_compiler].into_iter().flatten())
        .collect();
    let basis = "the model of each instruction, and rules for what ptxas does to them";
    let program = program(chip, source, linked.code, slots, outline, basis)?;
    Ok(Program { options: options.clone(), notes, compiler, ..program })
}

/// With no options, notes or compiler yet. `basis` is what its evidence rests on at best.
fn program(
    chip: Chip,
    source: &Source,
    code: Code,
    slots: [Vec<Slot>; 2],
    outline: Option<Outline>,
    basis: &'static str,
) -> Result<Program> {
    let evidence = Instruction::weakest(code.instructions())
        .filter(|(evidence, _)| *evidence == Evidence::Bounded);
    let evidence = evidence.unwrap_or((Evidence::Inferred, basis));
    let mut types = Circuit::default();
    slots[0].iter().for_each(|slot| _ = types.operand(slot.kind));
    slots[1].iter().for_each(|slot| types.result(slot.kind, Wire::ZERO));
    let (names, aliases) =
        slots[0].iter().map(|slot| (slot.name.clone(), slot.alias.clone())).unzip();
    let kernel = Arc::new(Elementwise::new(code, slots, outline)?);
    let shared = kernel.clone();
    let instruction = Instruction::interpreted(
        source.to_string(),
        types,
        Some(Box::new(move |operands, results, settings| shared.map(operands, results, settings))),
        evidence,
    );
    Ok(Program {
        chip,
        source: source.clone(),
        options: Options::default(),
        instruction,
        names,
        aliases,
        notes: Vec::new(),
        compiler: None,
        formula: None,
        body: Body::Kernel(kernel),
    })
}

fn notes(linked: &Linked, guesses: &Guesses, outline: Option<&Outline>) -> Vec<String> {
    let mut notes = notes_of(linked.code.instructions());
    if let Some(outline) = outline {
        notes.extend_from_slice(&outline.notes);
        for (line, why) in guesses.doubted() {
            let part = linked
                .code
                .operations
                .iter()
                .filter(|it| it.line == line)
                .find_map(|it| outline.part(it));
            let note = format!(
                "Unsure of a step in {}: {why}.",
                part.map_or("the library".into(), |part| Quoted(part).to_string())
            );
            add_note(&mut notes, &note);
        }
        return notes;
    }
    notes.extend(guesses.decisions().into_iter().chain(guesses.doubts()));
    let unset =
        linked.variables.iter().filter(|it| it.space == Space::Constants && !it.is_initialised);
    notes.extend(unset.map(|variable| {
        format!(
            "Nothing sets the constant {}, so it reads as zeros. `gpufloat run --set` can fill it.",
            Quoted(&variable.name)
        )
    }));
    notes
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
