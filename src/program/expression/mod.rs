//! Expressions: parsed into a tree, and lowered to a graph of one chip's instructions.
//!
//! [`lower`] gives each part its type, [`select`] chooses instructions, and [`simplify`] and [`fuse`] do
//! what the chip's compiler would. On NVIDIA's chips the graph then goes through [`ptxas`]. One that
//! calls the math library is compiled as CUDA or HIP instead, by [`library`].

mod calls;
mod dialect;
mod formula;
mod fuse;
mod graph;
#[cfg(feature = "compiler")]
mod library;
mod lower;
mod moves;
mod names;
mod parser;
mod ptxas;
mod rounded_function;
mod select;
mod simplify;
mod tree;

use std::sync::Arc;

use dialect::Dialect;
pub(super) use formula::meaning;
pub(crate) use formula::{bound_in_order, constant, literal, reference};
pub(super) use graph::Graph;
use graph::Role;
pub(crate) use tree::MAX_NESTING;
pub(super) use tree::{Node, Tree};

use super::{Body, Options, Program, Source, Text, notes_of};
use crate::{Chip, Format, Result, Type, Vendor};

pub(super) fn compile(
    chip: Chip,
    source: &Source,
    tree: &Tree,
    options: &Options,
) -> Result<Program> {
    let names = tree.variables();
    let mut lowering = lower::Lowering::new(chip, tree, &names, options)?;
    let is_ptx = matches!(source.text(), Text::Line(line) if line.is_ptx());
    let translated = lowering.dialect.translated(tree)?;
    let mut graph = lowering.graph(&translated, if is_ptx { Role::Chosen } else { Role::Named })?;
    let is_scalar = graph
        .operands
        .iter()
        .chain([&graph.result.kind])
        .all(|kind| !matches!(kind, Type::Packed { .. }));
    let meant = if lowering.dialect == Dialect::C { &translated } else { tree };
    let formula = formula::of(meant, &names, Some(chip)).ok().filter(|_| is_scalar);
    #[cfg(feature = "compiler")]
    if graph.calls_library() {
        let program = library::compile(chip, source, &graph, &lowering.options, lowering.mode)?;
        return Ok(Program { options: options.clone(), names, formula, ..program });
    }
    graph = lowering.fused(graph);
    if chip.vendor() == Vendor::Nvidia {
        graph = ptxas::rewritten(chip, graph, lowering.contracts())?;
    }
    Ok(Program {
        chip,
        source: source.clone(),
        options: options.clone(),
        instruction: graph.instruction(tree.text.clone()),
        notes: [notes_of(graph.instructions()), graph.notes()].concat(),
        compiler: None,
        formula,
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
const F64_TYPE: Type = Type::Float(Format::F64);
