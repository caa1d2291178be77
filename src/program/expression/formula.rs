//! What an expression means in real arithmetic.

use super::{
    Tree,
    lower::refusal,
    names::{Callee, check_arity, unknown_function},
    tree::Node,
};
use crate::{
    Chip, Error, Instruction, Result, Type,
    arith::Value,
    error::Quoted,
    exact::{Formula, Function, from_f64},
    text::{Digits, Literal, bad_number},
};

/// The most functions and operands in one formula.
const MAX_FORMULA_SIZE: usize = 2048;

/// With a chip, its instructions may be called.
pub(super) fn of(tree: &Tree, names: &[String], chip: Option<Chip>) -> Result<Formula> {
    let operands: Vec<_> =
        names.iter().map(String::as_str).zip((0..).map(Formula::Operand)).collect();
    within(tree, &operands, chip)
}

fn within(tree: &Tree, variables: &[(&str, Formula)], chip: Option<Chip>) -> Result<Formula> {
    let (name, arguments) = match &tree.node {
        Node::Number(literal) => return number(*literal, &tree.text),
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
    let apply = |name, arguments| Formula::Apply(Function::of_logic(name), arguments);
    let [no, yes] = [0.0, 1.0].map(|truth| Formula::Constant(from_f64(truth), None));
    let choose = |condition, a: &Formula, b: &Formula| {
        apply("choose", vec![condition, a.clone(), b.clone()])
    };
    match (name.as_str(), &arguments[..]) {
        ("!", [a]) => return Ok(choose(a.clone(), &no, &yes)),
        ("&&", [a, b]) => return Ok(choose(a.clone(), &choose(b.clone(), &yes, &no), &no)),
        ("||", [a, b]) => return Ok(choose(a.clone(), &yes, &choose(b.clone(), &yes, &no))),
        _ => {}
    }
    let name = if name.ends_with(".where") { "?:" } else { name };
    let Some(callee) = Callee::named(name) else {
        let (chip, own) = name
            .split_once("::")
            .map_or((chip, name), |(lender, own)| (chip.and(lender.parse().ok()), own));
        let instruction = chip.and_then(|chip| chip.find(own, None).ok()?);
        return instruction
            .and_then(|it| applied(&it, arguments))
            .ok_or_else(|| unknown_function(name));
    };
    check_arity(name, callee.arity(), arguments.len())?;
    let formula = match callee {
        Callee::Cast(Type::Float(_)) | Callee::CastInC(Type::Float(_)) => arguments.remove(0),
        Callee::Cast(_) | Callee::CastInC(_) => {
            Formula::Apply(Function::named("trunc").expect("it is one"), arguments)
        }
        Callee::Operation(function) | Callee::InF32(function) => {
            Formula::Apply(function, arguments)
        }
        Callee::Intrinsic(definition) | Callee::Defined(definition) => {
            let meaning = definition.meaning.filter(|_| !definition.is_for_pairs);
            let meaning =
                meaning.ok_or_else(|| refusal(format!("{} has no true value", Quoted(name))))?;
            defined(&meaning, arguments)?
        }
        Callee::Choice => apply("choose", arguments),
        Callee::Comparison(relation, is_swapped) => {
            arguments.rotate_left(is_swapped.into());
            arguments.insert(
                0,
                Formula::Apply(Function::named("sub").expect("it is one"), arguments.clone()),
            );
            let [less, equal] = ["less", "equal"].map(|name| apply(name, arguments.clone()));
            match relation {
                "lt" => less,
                "le" => choose(less, &yes, &equal),
                "eq" => equal,
                _ => choose(equal, &no, &yes),
            }
        }
    };
    // A definition may name an argument several times, so nested ones multiply.
    if formula.size() > MAX_FORMULA_SIZE {
        return Err(refusal(format!(
            "{} is too deeply nested to have its true value worked out",
            Quoted(&tree.text)
        )));
    }
    Ok(formula)
}

/// The formula of an expression in a, b, c and d.
pub(super) fn defined(meaning: &str, arguments: Vec<Formula>) -> Result<Formula> {
    within(
        &Tree::parse(meaning)?,
        &Vec::from_iter(["a", "b", "c", "d"].into_iter().zip(arguments)),
        None,
    )
}

/// A number with all its digits, which `sin(1e100)` and `0.1 * 10 - 1` need.
fn number(literal: Literal, text: &str) -> Result<Formula> {
    let no_value = || bad_number(text, "is a bit pattern, and has no value of its own");
    let value = literal.value().ok_or_else(no_value)?;
    Ok(match text.trim_matches(['-', '+', '(', ')', ' ']) {
        "pi" if value.negative => {
            Formula::Apply(Function::named("neg").expect("it is one"), vec![Formula::Pi])
        }
        "pi" => Formula::Pi,
        _ if matches!(literal, Literal::Float(_)) => Formula::Constant(value, None),
        unsigned => Formula::Constant(value, Digits::parse(unsigned)),
    })
}

fn applied(instruction: &Instruction, arguments: Vec<Formula>) -> Option<Formula> {
    let mut types = instruction.operands().iter().chain(instruction.results());
    let meaning = instruction
        .circuit()
        .meaning
        .filter(|_| !types.any(|kind| matches!(kind, Type::Packed { .. })))?;
    defined(meaning, arguments).ok()
}

pub(in crate::program) fn meaning(instruction: &Instruction) -> Option<Formula> {
    if let Some(shape) = instruction.dot_shape() {
        return Some(crate::program::dot::formula(shape));
    }
    applied(instruction, (0..instruction.operands().len()).map(Formula::Operand).collect())
}

/// A formula in these operands. If its variables have other names, they stand for them in order,
/// and a note says so.
pub(crate) fn reference(
    text: &str,
    program: &crate::program::Program,
) -> Result<(Formula, Option<String>)> {
    let tree = Tree::of_operation(text.trim()).map_or_else(|| Tree::parse(text), Ok)?;
    let own = tree.variables();
    let names = &program.names_as_in(own.iter().map(String::as_str));
    if own.len() > names.len() || own.is_empty() || own.iter().any(|name| names.contains(name)) {
        return Ok((of(&tree, names, None)?, None));
    }
    Ok((of(&tree, &own, None)?, Some(bound_in_order("The reference", &own, names))))
}

/// Says which operand each of `own` was taken for.
pub(crate) fn bound_in_order(whose: &str, own: &[String], operands: &[String]) -> String {
    let pairs = own.iter().zip(operands).map(|(own, operand)| format!("{own} = {operand}"));
    format!(
        "{whose} has other names, which are bound in order: {}.",
        Vec::from_iter(pairs).join(", ")
    )
}

/// A number, or an expression of constants such as `1/3`, not yet rounded.
pub(crate) fn literal(text: &str) -> Result<Literal> {
    Literal::parse(text).or_else(|error| {
        let formula = Tree::parse(text).and_then(|tree| of(&tree, &[], None)).map_err(|_| error)?;
        let reach = Value::REACH;
        let unknown = || {
            bad_number(
                text,
                format_args!(
                    "cannot be worked out: it lies at a pole, or passes beyond 2^±{reach}"
                ),
            )
        };
        formula.strict_value(&[]).map(Literal::Value).ok_or_else(unknown)
    })
}

/// As [`Type::parse`]; but it may also be an expression of constants, which is rounded once.
pub(crate) fn constant(kind: Type, text: &str) -> Result<u64> {
    if text.contains(':') { kind.parse(text) } else { kind.of_literal(literal(text)?, text) }
}
