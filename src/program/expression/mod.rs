//! Expressions: parsed into a tree, and lowered to a graph of one chip's instructions.

mod formula;
mod graph;
mod lower;
mod rounded_function;
mod select;
mod tree;

use std::sync::Arc;

pub(super) use formula::meaning;
pub(crate) use formula::{bound_in_order, constant, literal, reference};
pub(super) use graph::Graph;
pub(crate) use tree::MAX_NESTING;
pub(super) use tree::Tree;

use super::{Body, Options, Program, Source, notes_of};
use crate::{Chip, Format, Result, Type};

pub(super) fn compile(
    chip: Chip,
    source: &Source,
    tree: &Tree,
    options: &Options,
) -> Result<Program> {
    let names = tree.variables();
    let graph = lower::lower(chip, tree, &names, options)?;
    let is_scalar = graph.operands.iter().all(|kind| !matches!(kind, Type::Packed { .. }));
    Ok(Program {
        chip,
        source: source.clone(),
        options: options.clone(),
        instruction: graph.instruction(tree.text.clone()),
        notes: notes_of(graph.instructions(), &graph.notes()),
        formula: formula::of(tree, &names, Some(chip)).ok().filter(|_| is_scalar),
        names,
        aliases: Vec::new(),
        body: Body::Expression(Arc::new(graph)),
    })
}

/// The type that a cast names.
fn scalar_type(name: &str) -> Option<Type> {
    Type::aliased(name).filter(|kind| !matches!(kind, Type::Packed { .. }))
}

const F32_TYPE: Type = Type::Float(Format::F32);
