//! What ptxas does to arithmetic on pairs of f32, before the rules for all other types apply.

use super::{Edits, Form, Guesses, Stretches};
use crate::{
    Chip, Format, Type,
    ptx::routine::{Operand, Routine, Step},
};

pub(super) const PAIR: Type = Type::pair(Format::F32);
const SINGLE: Type = Type::Float(Format::F32);
/// That of ptxas 13.4, the first that was seen to honour a rounding on pairs.
pub(super) const FIRST_SOUND_VERSION: [u64; 2] = [9, 4];

const BY_VERSION: &str = "this sum of a product is not fused, as PTX says and ptxas 13.4 does; with pairs of f32, ptxas 12.9 and 13.0 may fuse it all the same";

/// Whether it has no such arithmetic of its own, so that ptxas makes two instructions of each.
pub(super) fn splits_pairs(chip: Chip) -> bool {
    chip.compute_capability() >= Some(110)
}

fn is_on_pairs(step: &Step) -> bool {
    Form::of(step).is_some_and(|form| form.kind == PAIR)
}

/// Writes each instruction on pairs as two. Where one step writes a pair, its readers take the halves
/// straight from there, so that products can reach their sums.
pub(super) fn split(routine: &Routine, stretches: &Stretches, edits: &mut Edits) {
    let steps = &routine.steps;
    let packs = |step: &Step| {
        step.opcode == "mov.b64" && step.operands.get(1).is_some_and(|it| it.items().len() == 2)
    };
    let mut halves = vec![None; routine.registers.len()];
    for (register, own) in halves.iter_mut().enumerate().filter(|(it, _)| stretches.is_single[*it])
    {
        let writer = &steps[stretches.writers[register][0]];
        let feeds_pairs = || stretches.readers[register].iter().any(|it| is_on_pairs(&steps[*it]));
        if is_on_pairs(writer) || packs(writer) && feeds_pairs() {
            *own = Some([(); 2].map(|()| edits.declare(SINGLE)));
        }
    }
    let halves_of = |operand: &Operand| match operand {
        Operand::Register(register) => halves[*register].clone(),
        _ => None,
    };
    for (index, step) in steps.iter().enumerate() {
        let [to, from @ ..] = &step.operands[..] else { continue };
        if is_on_pairs(step) {
            let mut sources = [const { Vec::new() }; 2];
            for operand in from {
                let own = halves_of(operand)
                    .unwrap_or_else(|| edits.unpack(index, &edits.spelled(operand)));
                sources.iter_mut().zip(own).for_each(|(sources, half)| sources.push(half));
            }
            let results = halves_of(to).unwrap_or_else(|| [(); 2].map(|()| edits.declare(SINGLE)));
            let opcode = step.opcode.replace("f32x2", "f32");
            for (result, sources) in results.iter().zip(sources) {
                edits.insert(index, format!("{opcode} {result}, {}", sources.join(", ")));
            }
            edits.replace(index, "mov.b64", &[format!("{{{}}}", results.join(", "))]);
        } else if let (true, Some(own)) = (packs(step), halves_of(to)) {
            for (half, source) in own.iter().zip(from[0].items()) {
                edits.insert(index, format!("mov.b32 {half}, {}", edits.spelled(source)));
            }
        } else if let ("mov.b64", to @ [_, _], Some(own), None) =
            (step.opcode, to.items(), from.first().and_then(halves_of), &step.guard)
        {
            for (to, half) in to.iter().zip(own).filter(|(to, _)| **to != Operand::Name("_")) {
                edits.insert(index, format!("mov.b32 {}, {half}", edits.spelled(to)));
            }
            edits.remove(index);
        }
    }
}

/// Doubts each sum that only a pair's rounding, or `--fmad=false`, keeps from taking its product in.
pub(super) fn doubt_roundings(routine: &Routine, contracts: bool, guesses: &mut Guesses) {
    let is_held = |form: Form| form.kind == PAIR && !(form.is_plain() && contracts);
    // For each register that may hold a product, whether that is held back so.
    let mut products = vec![None; routine.registers.len()];
    for step in &routine.steps {
        let taken = step.reads().into_iter().filter_map(|register| products[register]).max();
        let given = match (step.mnemonic(), Form::of(step)) {
            ("mul", Some(form)) => Some(is_held(form)),
            ("mov", _) => taken,
            ("add" | "sub", Some(form)) if taken.is_some_and(|held| held || is_held(form)) => {
                guesses.doubt(BY_VERSION, step.line);
                (guesses.are_needed, guesses.hang_on_version) = (true, true);
                None
            }
            _ => None,
        };
        step.writes().into_iter().for_each(|register| products[register] = given);
    }
}
