//! The outline of a PTX module. Operands and initial values stay text until they are needed, so
//! that what one kernel does cannot keep another from running.

use std::collections::HashMap;

use super::{
    refusal,
    tokens::{Tokens, integer},
};
use crate::{
    Float, Format, Result, Type,
    arith::Value,
    error::Quoted,
    program::MAX_NESTING,
    text::{Literal, bad_number},
};

#[derive(Default)]
pub(super) struct Module<'a> {
    pub functions: Vec<Function<'a>>,
    pub variables: Vec<Variable<'a>>,
    /// The place of each name among the functions, and among the variables.
    places: [HashMap<&'a str, usize>; 2],
    /// The two numbers after `.version`.
    pub version: [u64; 2],
    /// The words after `.target`.
    pub target: Vec<&'a str>,
    /// The user's source files, by number.
    pub files: HashMap<u64, &'a str>,
}

pub(super) struct Function<'a> {
    pub name: &'a str,
    pub is_kernel: bool,
    pub returns: Vec<Variable<'a>>,
    pub parameters: Vec<Variable<'a>>,
    /// What stands before the body, such as `.reqntid`, each with its numbers.
    pub directives: Vec<(&'a str, Vec<u64>)>,
    /// The brace that opens the body.
    pub opening: &'a str,
    pub body: Vec<Statement<'a>>,
}

#[derive(Clone, Default)]
pub(super) struct Variable<'a> {
    pub line: usize,
    pub name: &'a str,
    /// `reg`, `param`, `shared` and so on.
    pub space: &'a str,
    /// That of each element. Nothing, if it is not supported.
    pub kind: Option<Type>,
    pub is_untyped: bool,
    pub is_pointer: bool,
    pub is_vector: bool,
    pub is_external: bool,
    pub alignment: u64,
    /// The number of elements, or of registers after `<`. It is zero after `[]`.
    pub count: Option<u64>,
    pub initial: &'a str,
}

pub(super) enum Statement<'a> {
    Block(Vec<Self>),
    Declaration(Variable<'a>),
    Label(&'a str),
    /// What follows `.loc`.
    Origin(&'a str),
    /// The pragma that keeps ptxas from unrolling the loop which it begins.
    NoUnroll,
    /// What follows `.branchtargets`, with the label before it.
    Targets(&'a str, &'a str),
    /// Without its semicolon.
    Instruction {
        line: usize,
        text: &'a str,
    },
}

/// Untyped bits count as unsigned.
pub(super) fn type_named(word: &str) -> Option<Type> {
    match word {
        "pred" => Some(Type::Predicate),
        "b8" | "b16" | "b32" | "b64" => Type::named(&word.replace('b', "u")),
        _ => Type::named(word),
    }
}

impl<'a> Module<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let (mut module, tokens) = (Self::default(), &mut Tokens::new(text, 1));
        loop {
            let is_external = tokens.takes(".extern");
            match tokens.peek() {
                "" => {
                    module.places[0] = module
                        .functions
                        .iter()
                        .enumerate()
                        .rev()
                        .map(|(place, it)| (it.name, place))
                        .collect();
                    module.places[1] = module
                        .variables
                        .iter()
                        .enumerate()
                        .map(|(place, it)| (it.name, place))
                        .collect();
                    return Ok(module);
                }
                ".version" => {
                    let word = Tokens::new(tokens.rest_of_line(), 0).nth(1).unwrap_or_default();
                    let mut numbers = word.split('.').filter_map(integer);
                    module.version = [(); 2].map(|()| numbers.next().unwrap_or(0));
                }
                ".address_size" => _ = tokens.rest_of_line(),
                ".target" => {
                    module.target = Tokens::new(tokens.rest_of_line(), 0).skip(1).collect()
                }
                ".file" => {
                    let mut words = Tokens::new(tokens.rest_of_line(), 0).skip(1);
                    module.files.extend(
                        words
                            .next()
                            .and_then(integer)
                            .zip(words.next().map(|name| name.trim_matches('"'))),
                    );
                }
                ".visible" | ".weak" | ".common" => _ = tokens.take_any(),
                ".section" => _ = tokens.until("}")?,
                ".pragma" | ".alias" => _ = tokens.until(";")?,
                ".entry" | ".func" => module.functions.extend(function(tokens)?),
                ".global" | ".const" | ".shared" | ".local" | ".tex" => {
                    let variables = declarations(tokens)?.into_iter();
                    module
                        .variables
                        .extend(variables.map(|variable| Variable { is_external, ..variable }));
                }
                _ => {
                    return Err(
                        tokens.expected("a directive of PTX, such as `.version` or `.entry`")
                    );
                }
            }
        }
    }

    pub fn place_of_function(&self, name: &str) -> Option<usize> {
        self.places[0].get(name).copied()
    }

    pub fn function(&self, name: &str) -> Option<&Function<'a>> {
        self.place_of_function(name).map(|place| &self.functions[place])
    }

    pub fn variable(&self, name: &str) -> Option<&Variable<'a>> {
        self.places[1].get(name).map(|place| &self.variables[*place])
    }
}

/// Nothing, if it is only declared.
fn function<'a>(tokens: &mut Tokens<'a>) -> Result<Option<Function<'a>>> {
    let is_kernel = tokens.take_any() == ".entry";
    let (returns, name, parameters) = (parameters(tokens)?, tokens.word()?, parameters(tokens)?);
    let mut directives: Vec<(_, Vec<_>)> = Vec::new();
    loop {
        match tokens.take_any() {
            ";" => return Ok(None),
            opening @ "{" => {
                let body = block(tokens, 0)?;
                return Ok(Some(Function {
                    name,
                    is_kernel,
                    returns,
                    parameters,
                    directives,
                    opening,
                    body,
                }));
            }
            ".pragma" => _ = tokens.until(";")?,
            "" => return Err(tokens.expected("`{`")),
            word if word.starts_with('.') => directives.push((word, Vec::new())),
            word => directives
                .last_mut()
                .into_iter()
                .for_each(|(_, numbers)| numbers.extend(integer(word))),
        }
    }
}

fn parameters<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Variable<'a>>> {
    let mut parameters = Vec::new();
    if tokens.takes("(") {
        while !tokens.takes(")") {
            let attributes = attributes(tokens)?;
            parameters.push(declarator(tokens, &attributes)?);
            tokens.takes(",");
        }
    }
    Ok(parameters)
}

/// What comes before the names in a declaration.
fn attributes<'a>(tokens: &mut Tokens<'a>) -> Result<Variable<'a>> {
    let mut variable = Variable { line: tokens.line, ..Variable::default() };
    while tokens.peek().starts_with('.') {
        for word in tokens.take_any().split('.').skip(1) {
            match word {
                _ if variable.space.is_empty() => variable.space = word,
                "ptr" => variable.is_pointer = true,
                // That of a pointer is about what it points to.
                "align" if variable.is_pointer => _ = tokens.integer()?,
                "align" => variable.alignment = tokens.integer()?,
                "attribute" => _ = tokens.until(")")?,
                "v2" | "v4" => (variable.count, variable.is_vector) = (integer(&word[1..]), true),
                _ if variable.kind.is_none() => {
                    (variable.kind, variable.is_untyped) = (type_named(word), word.starts_with('b'))
                }
                _ => {}
            }
        }
    }
    Ok(variable)
}

fn declarator<'a>(tokens: &mut Tokens<'a>, attributes: &Variable<'a>) -> Result<Variable<'a>> {
    let mut variable = Variable { name: tokens.word()?, ..attributes.clone() };
    while let Some([_, close]) =
        [["<", ">"], ["[", "]"]].into_iter().find(|[open, _]| tokens.takes(open))
    {
        let length = if tokens.peek() == close { 0 } else { tokens.integer()? };
        variable.count = Some(length.saturating_mul(variable.count.unwrap_or(1)));
        tokens.expect(close)?;
    }
    Ok(variable)
}

fn declarations<'a>(tokens: &mut Tokens<'a>) -> Result<Vec<Variable<'a>>> {
    let (attributes, mut variables) = (attributes(tokens)?, Vec::new());
    loop {
        let line = tokens.line;
        let variable = declarator(tokens, &attributes)?;
        if tokens.takes("=") {
            variables.push(Variable { initial: tokens.until(";")?, ..variable });
            return Ok(variables);
        }
        variables.push(variable);
        if !tokens.takes(",") {
            return if tokens.takes(";") {
                Ok(variables)
            } else {
                Err(no_semicolon(line, tokens.peek()))
            };
        }
    }
}

pub(super) fn no_semicolon(line: usize, found: &str) -> crate::Error {
    refusal(line, format_args!("a semicolon or a comma is missing before {}", Quoted(found)))
}

fn block<'a>(tokens: &mut Tokens<'a>, depth: usize) -> Result<Vec<Statement<'a>>> {
    if depth > MAX_NESTING {
        return Err(refusal(
            tokens.line,
            format_args!("blocks are nested more than {MAX_NESTING} deep"),
        ));
    }
    let mut statements = Vec::new();
    loop {
        let (line, mut after) = (tokens.line, tokens.clone());
        let first = after.take_any();
        match first.split('.').nth(1).filter(|_| first.starts_with('.')) {
            Some("loc") => {
                statements.push(Statement::Origin(&tokens.rest_of_line()[first.len()..]))
            }
            Some("reg" | "local" | "param" | "shared" | "const" | "global") => {
                statements.extend(declarations(tokens)?.into_iter().map(Statement::Declaration));
            }
            Some("branchtargets") => {
                let (list, label) = (&tokens.until(";")?[first.len()..], statements.pop());
                let Some(Statement::Label(label)) = label else {
                    return Err(refusal(line, "a list of targets has no label"));
                };
                statements.push(Statement::Targets(label, list));
            }
            Some("pragma") => statements
                .extend(tokens.until(";")?.contains("nounroll").then_some(Statement::NoUnroll)),
            Some("callprototype" | "calltargets") => _ = tokens.until(";")?,
            Some(_) => {
                return Err(refusal(
                    line,
                    format_args!("the directive {} is not supported", Quoted(first)),
                ));
            }
            None if tokens.takes("}") => return Ok(statements),
            None if tokens.takes("{") => {
                statements.push(Statement::Block(block(tokens, depth + 1)?))
            }
            None if after.takes(":") => {
                statements.push(Statement::Label(first));
                *tokens = after;
            }
            None if first.is_empty() => return Err(tokens.expected("`}`")),
            None => statements.push(Statement::Instruction { line, text: tokens.instruction()? }),
        }
    }
}

/// The bits of a number in this type. A float is converted, as ptxas converts it.
pub(super) fn number(negated: bool, word: &str, kind: Type) -> Result<u64> {
    let pattern = |digits, format| {
        u64::from_str_radix(digits, 16).ok().and_then(|bits| Float::from_bits(format, bits).ok())
    };
    let float = match (word.split_at_checked(2), integer(word)) {
        (Some(("0f" | "0F", digits)), _) => pattern(digits, Format::F32),
        (Some(("0d" | "0D", digits)), _) => pattern(digits, Format::F64),
        (_, Some(whole)) if kind == Type::Predicate => return Ok((whole != 0).into()),
        (_, Some(whole)) => {
            return Ok((if negated { whole.wrapping_neg() } else { whole }) & kind.mask());
        }
        _ => Float::parse(Format::F64, word).ok(),
    };
    let float = float.ok_or_else(|| bad_number(word, "is not a number"))?;
    let float = if negated { -float } else { float };
    if float.format().bits() == kind.bits() {
        return Ok(float.bits());
    }
    kind.of_literal(Literal::Value(Value::decode(float.format().layout(), float.bits())), word)
}
