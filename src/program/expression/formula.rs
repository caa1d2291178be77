//! What an expression means in real arithmetic.

use super::{Tree, scalar_type, tree::Node};
use crate::{
    Chip, Error, ErrorKind, Instruction, Result, Type,
    error::Quoted,
    exact::{FUNCTIONS, Formula, Function},
    text::{Literal, bad_number},
};

/// With a chip, its instructions may be called.
pub(super) fn of(tree: &Tree, names: &[String], chip: Option<Chip>) -> Result<Formula> {
    let operands: Vec<_> =
        names.iter().map(String::as_str).zip((0..).map(Formula::Operand)).collect();
    within(tree, &operands, chip)
}

fn within(tree: &Tree, variables: &[(&str, Formula)], chip: Option<Chip>) -> Result<Formula> {
    let (name, arguments) = match &tree.node {
        Node::Number(Literal::Value(value)) => return Ok(Formula::Constant(*value)),
        Node::Number(Literal::Bits(_)) => {
            return Err(bad_number(&tree.text, "is a bit pattern, and has no value of its own"));
        }
        Node::Variable(name) => {
            let found = variables
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, formula)| formula.clone());
            return found.ok_or_else(|| {
                Error::unknown("variable", name, variables.iter().map(|(name, _)| name))
            });
        }
        Node::Call(name, arguments) => (name, arguments),
    };
    let mut arguments =
        arguments.iter().map(|tree| within(tree, variables, chip)).collect::<Result<Vec<_>>>()?;
    let function = match scalar_type(name) {
        Some(Type::Float(_)) => {
            return check_arity(name, 1, arguments.len()).map(|()| arguments.remove(0));
        }
        Some(_) => Function::named("trunc"),
        None => Function::named(name),
    };
    if let Some(function) = function {
        return check_arity(name, function.arity, arguments.len())
            .map(|()| Formula::Apply(function, arguments));
    }
    let instruction = chip.and_then(|chip| chip.find(name, None).ok()?);
    instruction
        .and_then(|instruction| applied(&instruction, arguments))
        .ok_or_else(|| unknown_function(name))
}

pub(super) fn unknown_function(name: &str) -> Error {
    Error::unknown("function", name, FUNCTIONS.iter().map(|function| function.name))
}

pub(super) fn check_arity(name: &str, wanted: usize, given: usize) -> Result<()> {
    let noun = if wanted == 1 { "argument" } else { "arguments" };
    let refusal = || {
        Error::new(
            ErrorKind::BadProgram,
            format!("{} takes {wanted} {noun}, not {given}", Quoted(name)),
        )
    };
    if given == wanted { Ok(()) } else { Err(refusal()) }
}

fn applied(instruction: &Instruction, arguments: Vec<Formula>) -> Option<Formula> {
    let mut types = instruction.operands().iter().chain(instruction.results());
    let meaning = instruction
        .circuit()
        .meaning
        .filter(|_| !types.any(|kind| matches!(kind, Type::Packed { .. })))?;
    within(
        &Tree::parse(meaning).ok()?,
        &Vec::from_iter(["a", "b", "c"].into_iter().zip(arguments)),
        None,
    )
    .ok()
}

pub(in crate::program) fn meaning(instruction: &Instruction) -> Option<Formula> {
    if let Some(shape) = instruction.dot_shape() {
        return Some(crate::program::dot::formula(shape));
    }
    applied(instruction, (0..instruction.operands().len()).map(Formula::Operand).collect())
}

/// A formula in these operands. If its variables have other names, they stand for them in order.
pub(crate) fn reference(text: &str, names: &[String]) -> Result<Formula> {
    let tree = Tree::of_operation(text.trim()).map_or_else(|| Tree::parse(text), Ok)?;
    let own = tree.variables();
    let renamed = own.len() <= names.len() && !own.iter().any(|name| names.contains(name));
    of(&tree, if renamed { &own } else { names }, None)
}

/// As [`Type::parse`]; but a float may also be an expression of constants, which is rounded once.
pub(crate) fn constant(kind: Type, text: &str) -> Result<u64> {
    kind.parse(text).or_else(|error| {
        let formula = Tree::parse(text).and_then(|tree| of(&tree, &[], None)).ok();
        let (Type::Float(format), Some(formula)) = (kind, formula) else { return Err(error) };
        Ok(Literal::Value(formula.value(&[])).to_float(format)?.bits())
    })
}
