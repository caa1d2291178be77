//! Gives a graph to the passes that stand for ptxas: it is written as PTX, a step on each line, and
//! what they make of that is read back.

use std::{collections::HashMap, fmt::Write};

use super::{
    graph::{Graph, Origin, Role, Step, Term},
    moves,
};
use crate::{
    Chip, Result, Type,
    ptx::{self, Argument, Assignment},
};

/// The line of the first step.
const FIRST_LINE: usize = 3;

/// The opcode that a compiler writes for a step, unless ptxas is not to know it.
pub(super) fn opcode(step: &Step) -> Option<String> {
    let name = step.instruction.name();
    match step.role {
        Role::Named | Role::Library => None,
        _ if !ptx::may_change(name) => None,
        Role::Operation("add" | "sub" | "mul") => Some(name.replace(".rn", "")),
        _ => Some(name.into()),
    }
}

fn text(graph: &Graph) -> String {
    let (mut registers, mut lines) = (String::new(), String::new());
    let mut declare =
        |name: String, kind: Type| _ = write!(registers, " .reg .b{} {name};", 8 * kind.size());
    for (index, kind) in graph.operands.iter().enumerate() {
        declare(format!("x{index}"), *kind);
    }
    let last = (None, Type::U32, std::slice::from_ref(&graph.result));
    let steps = graph
        .steps
        .iter()
        .map(|step| (opcode(step), step.instruction.results()[0], &step.inputs[..]));
    for (index, (opcode, kind, inputs)) in steps.chain([last]).enumerate() {
        declare(format!("v{index}"), kind);
        _ = write!(lines, "{} v{index}", opcode.as_deref().unwrap_or("given"));
        for (place, input) in inputs.iter().enumerate() {
            _ = match input.origin {
                Origin::Operand(operand) => write!(lines, ", x{operand}"),
                Origin::Constant(bits) => write!(lines, ", {bits:#x}"),
                Origin::Step(step) => write!(lines, ", v{step}"),
                Origin::Given(_) => {
                    declare(format!("g{index}_{place}"), input.kind);
                    write!(lines, ", g{index}_{place}")
                }
            };
        }
        lines += ";\n";
    }
    format!(".version 8.8 .target sm_90\n.entry expression() {{{registers}\n{lines}}}")
}

pub(super) fn rewritten(chip: Chip, mut graph: Graph, contracts: bool) -> Result<Graph> {
    let (assignments, guesses) = ptx::rewrite_straight(chip, &text(&graph), contracts)?;
    let old = std::mem::take(&mut graph.steps);
    let mut registers = HashMap::<_, _>::from_iter(
        (0..graph.operands.len()).map(|it| (format!("x{it}"), Origin::Operand(it))),
    );
    for (index, inputs) in
        old.iter().map(|step| &step.inputs[..]).chain([&[graph.result][..]]).enumerate()
    {
        registers.extend(
            inputs
                .iter()
                .enumerate()
                .map(|(place, input)| (format!("g{index}_{place}"), input.origin)),
        );
    }
    for Assignment { line, guard, opcode, arguments } in assignments {
        let [Argument::Register(to), from @ ..] = &arguments[..] else {
            unreachable!("each writes a register")
        };
        let read = |argument: &Argument, kind: Type| -> Result<Term> {
            let origin = match argument {
                Argument::Register(name) => registers[name],
                Argument::Number(word) => Origin::Constant(Argument::bits(false, word, kind)?),
            };
            Ok(Term { kind, origin })
        };
        let Some(step) = old.get(line - FIRST_LINE) else {
            graph.result = read(&from[0], graph.result.kind)?;
            break;
        };
        let (kind, mut from) = (step.instruction.results()[0], Vec::from_iter(from));
        let instruction = match opcode.split('.').next() {
            Some("mov") => {
                registers.insert(to.clone(), read(from[0], kind)?.origin);
                continue;
            }
            Some("given") => step.instruction.clone(),
            Some("selp") => {
                from.rotate_right(1);
                moves::select(kind)
            }
            _ => chip.instruction(&opcode)?,
        };
        let inputs = from
            .iter()
            .zip(instruction.operands())
            .map(|(it, kind)| read(it, *kind))
            .collect::<Result<_>>()?;
        let mut push = |instruction, inputs| {
            graph.steps.push(Step { instruction, inputs, ..step.clone() });
            Term { kind, origin: Origin::Step(graph.steps.len() - 1) }
        };
        let mut result = push(instruction, inputs);
        if let Some(guard) = guard {
            let [condition, otherwise] = [(&guard, Type::Predicate), (to, kind)]
                .map(|(name, kind)| Term { kind, origin: registers[name] });
            result = push(moves::select(kind), vec![condition, result, otherwise]);
        }
        registers.insert(to.clone(), result.origin);
    }
    // A step's note outlives a product that went into its sum.
    graph.remarks.extend(old.iter().filter_map(|step| step.note).map(String::from));
    graph
        .doubts
        .extend(guesses.doubted().map(|(line, why)| (old[line - FIRST_LINE].text.clone(), why)));
    Ok(graph.pruned())
}
