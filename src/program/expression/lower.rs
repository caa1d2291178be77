//! Walks an expression, and gives each part its type.

use super::{
    F32_TYPE, Tree,
    formula::{check_arity, unknown_function},
    graph::{Graph, Origin, Step, Term},
    scalar_type,
    tree::Node,
};
use crate::{
    Chip, Denormals, Error, ErrorKind, Format, Instruction, Mode, Result, Type, Vendor,
    error::Quoted, exact::Function, program::Options,
};

pub(super) fn lower(chip: Chip, tree: &Tree, names: &[String], options: &Options) -> Result<Graph> {
    let mut mode = options.parse_mode(chip)?;
    if options.ftz && chip.vendor() == Vendor::Amd {
        mode = Some(mode.map_or_else(|| Mode::compute(chip), Ok)?.with_denorm32(Denormals::Flush));
    }
    let (default, types) = declared_types(options.types.as_deref().unwrap_or_default(), names)?;
    let mut lowering = Lowering {
        chip,
        mode,
        options,
        names,
        default,
        types,
        steps: Vec::new(),
        products: Vec::new(),
    };
    let result = lowering.term(tree, None, Scope { text: &tree.text, arguments: None })?;
    let operands = lowering.types.into_iter().flatten().collect();
    Ok(Graph { operands, steps: lowering.steps, result }.pruned())
}

/// The type for all, and that of each variable.
fn declared_types(text: &str, names: &[String]) -> Result<(Option<Type>, Vec<Option<Type>>)> {
    let (mut default, mut types) = (None, vec![None; names.len()]);
    for declaration in text.split(',').filter(|declaration| !declaration.trim().is_empty()) {
        let (place, kind) = match declaration.split_once('=') {
            Some((name, kind)) => {
                let place = names.iter().position(|known| known == name.trim());
                (
                    &mut types[place.ok_or_else(|| Error::unknown("variable", name, names))?],
                    kind.trim(),
                )
            }
            None => (&mut default, declaration.trim()),
        };
        *place = Some(
            scalar_type(kind)
                .or(Type::named(kind))
                .map_or_else(|| kind.parse().map(Type::Float), Ok)?,
        );
    }
    Ok((default, types))
}

pub(super) struct Lowering<'a> {
    pub chip: Chip,
    mode: Option<Mode>,
    pub options: &'a Options,
    names: &'a [String],
    default: Option<Type>,
    /// A variable that was not declared takes its type where it is first used.
    types: Vec<Option<Type>>,
    pub steps: Vec<Step>,
    /// The steps that are plain multiplications.
    pub products: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// The part of the user's expression that is being lowered.
    pub text: &'a str,
    /// Within a recipe, what a, b and c stand for.
    pub arguments: Option<&'a [Term]>,
}

pub(super) fn refusal(message: String) -> Error {
    Error::new(ErrorKind::BadProgram, message)
}

impl Lowering<'_> {
    fn plain_type(&self) -> Type {
        self.default.unwrap_or(F32_TYPE)
    }

    /// A number or a new variable takes the type that is `wanted`.
    pub fn term(&mut self, tree: &Tree, wanted: Option<Type>, scope: Scope) -> Result<Term> {
        let kind = wanted.unwrap_or(self.plain_type());
        match (&tree.node, scope.arguments) {
            (Node::Number(literal), _) => {
                Ok(Term { kind, origin: Origin::Constant(kind.of_literal(*literal, &tree.text)?) })
            }
            (Node::Variable(name), Some(arguments)) => {
                Ok(arguments[usize::from(name.as_bytes()[0] - b'a')])
            }
            (Node::Variable(name), None) => {
                let index = self
                    .names
                    .iter()
                    .position(|known| known == name)
                    .expect("the names are the tree's");
                Ok(Term {
                    kind: *self.types[index].get_or_insert(kind),
                    origin: Origin::Operand(index),
                })
            }
            (Node::Call(name, arguments), Some(_)) => self.call(name, arguments, scope),
            (Node::Call(name, arguments), None) => {
                self.call(name, arguments, Scope { text: &tree.text, ..scope })
            }
        }
    }

    fn call(&mut self, name: &str, arguments: &[Tree], scope: Scope) -> Result<Term> {
        if let Some(to) = scalar_type(name) {
            check_arity(name, 1, arguments.len())?;
            let term = self.term(&arguments[0], None, scope)?;
            return self.cast(to, term, scope.text);
        }
        let Some(function) = Function::named(name) else {
            return self.call_instruction(name, arguments, scope);
        };
        check_arity(name, function.arity, arguments.len())?;
        let terms = self.balanced(arguments, scope)?;
        self.apply(function, &terms, scope.text)
    }

    /// The arguments in one type, the widest of theirs. Numbers have none of their own.
    fn balanced(&mut self, arguments: &[Tree], scope: Scope) -> Result<Vec<Term>> {
        let typed = |tree: &Tree| {
            (!matches!(tree.node, Node::Number(_))).then(|| self.term(tree, None, scope))
        };
        let terms =
            arguments.iter().map(typed).map(Option::transpose).collect::<Result<Vec<_>>>()?;
        let types: Vec<_> = terms.iter().flatten().map(|term| term.kind).collect();
        let kind = common_type(if types.is_empty() { vec![self.plain_type()] } else { types });
        let converted = |(tree, term): (&Tree, Option<Term>)| match term {
            Some(term) => self.cast(kind, term, scope.text),
            None => self.term(tree, Some(kind), scope),
        };
        arguments.iter().zip(terms).map(converted).collect()
    }

    /// In a recipe, a packed operand or result stands for its lowest element. The others are zero.
    fn call_instruction(&mut self, name: &str, arguments: &[Tree], scope: Scope) -> Result<Term> {
        let in_recipe = scope.arguments.is_some();
        let instruction = match name.split_once("::") {
            Some((lender, name)) => crate::chip(lender)?.find(name, None)?,
            None => self.chip.find(name, self.mode)?,
        };
        let instruction = instruction.ok_or_else(|| match name.contains(['.', '_']) {
            _ if in_recipe => refusal(String::new()),
            true => self.chip.lacks(name),
            false => unknown_function(name),
        })?;
        if instruction.dot_shape().is_some() {
            return Err(refusal(format!(
                "`{instruction}` is a matrix or dot instruction, and runs only alone"
            )));
        }
        check_arity(name, instruction.operands().len(), arguments.len())?;
        let element = |kind| match kind {
            Type::Packed { format, .. } if in_recipe => Type::Float(format),
            _ => kind,
        };
        let mut inputs = Vec::new();
        for (tree, wanted) in
            arguments.iter().zip(instruction.operands().iter().copied().map(element))
        {
            let term = self.term(tree, Some(wanted), scope)?;
            if term.kind != wanted {
                let (argument, given) = (Quoted(&tree.text), term.kind);
                return Err(refusal(format!(
                    "`{instruction}` takes {wanted}, but {argument} is {given}: cast it, or declare its type"
                )));
            }
            inputs.push(term);
        }
        let kind = element(instruction.results()[0]);
        let instruction =
            if name.contains("::") { instruction.renamed(name.into(), None) } else { instruction };
        Ok(Term { kind, ..self.push(instruction, inputs, scope.text) })
    }

    pub fn push(&mut self, instruction: Instruction, inputs: Vec<Term>, text: &str) -> Term {
        let term = Term { kind: instruction.results()[0], origin: Origin::Step(self.steps.len()) };
        self.steps.push(Step { instruction, inputs, text: text.into(), note: None });
        term
    }
}

/// Formats of fewer than 16 bits, and tf32, only store values: arithmetic on them is in f32.
fn common_type(types: Vec<Type>) -> Type {
    let formats: Vec<_> = types.iter().filter_map(|kind| kind.format()).collect();
    match formats[..] {
        [first @ (Format::F16 | Format::Bf16), ..]
            if formats.iter().all(|other| *other == first) =>
        {
            Type::Float(first)
        }
        _ if formats.contains(&Format::F64) => Type::Float(Format::F64),
        _ => F32_TYPE,
    }
}
