//! The outline of a PTX module. Operands and initial values stay text until they are needed, so
//! that what one kernel does cannot keep another from running.

use super::{
    refusal,
    tokens::{Tokens, integer},
};
use crate::{
    Float, Format, Result, Type,
    arith::Value,
    program::MAX_NESTING,
    text::{Literal, bad_number},
};

#[derive(Default)]
pub(super) struct Module {
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
}

pub(super) struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub returns: Vec<Variable>,
    pub parameters: Vec<Variable>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub line: usize,
    pub name: String,
    pub is_register: bool,
    /// That of each element.
    pub kind: Option<Type>,
    pub is_untyped: bool,
    /// The number of elements, or of registers after `<`. It is zero after `[]`.
    pub count: Option<u64>,
    pub initial: String,
}

pub(super) enum Statement {
    Block(Vec<Statement>),
    Declaration(Variable),
    Label(String),
    Instruction { line: usize, text: String },
}

#[derive(Clone)]
pub(super) enum Operand<'a> {
    /// A name or a number, after `-` or `!` if it is negated.
    Word { negated: bool, word: &'a str, offset: u64 },
    /// In braces or round brackets, or joined by `|`.
    List(Vec<Operand<'a>>),
}

/// Untyped bits count as unsigned.
pub(super) fn type_named(word: &str) -> Option<Type> {
    match word {
        "pred" => Some(Type::Predicate),
        "b8" | "b16" | "b32" | "b64" => Type::named(&word.replace('b', "u")),
        _ => Type::named(word),
    }
}

impl Module {
    pub fn parse(text: &str) -> Result<Self> {
        let (mut module, tokens) = (Self::default(), &mut Tokens::new(text, 1));
        loop {
            match tokens.peek() {
                "" => return Ok(module),
                ".version" | ".target" | ".address_size" | ".file" => tokens.skip_line(),
                ".visible" | ".extern" | ".weak" | ".common" => _ = tokens.next(),
                ".section" => _ = tokens.until("}")?,
                ".pragma" | ".alias" => _ = tokens.until(";")?,
                ".entry" | ".func" => module.functions.extend(function(tokens)?),
                ".global" | ".const" | ".shared" | ".local" | ".tex" => {
                    module.variables.extend(declarations(tokens)?)
                }
                _ => {
                    return Err(
                        tokens.expected("a directive of PTX, such as `.version` or `.entry`")
                    );
                }
            }
        }
    }
}

/// Nothing, if it is only declared.
fn function(tokens: &mut Tokens) -> Result<Option<Function>> {
    let is_kernel = tokens.next() == ".entry";
    let (returns, name, parameters) =
        (parameters(tokens)?, tokens.word()?.into(), parameters(tokens)?);
    loop {
        match tokens.next() {
            ";" => return Ok(None),
            "{" => {
                return Ok(Some(Function {
                    name,
                    is_kernel,
                    returns,
                    parameters,
                    body: block(tokens, 0)?,
                }));
            }
            ".pragma" => _ = tokens.until(";")?,
            "" => return Err(tokens.expected("`{`")),
            _ => {}
        }
    }
}

fn parameters(tokens: &mut Tokens) -> Result<Vec<Variable>> {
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
fn attributes(tokens: &mut Tokens) -> Result<Variable> {
    let (line, name, initial) = (tokens.line, String::new(), String::new());
    let mut variable = Variable {
        line,
        name,
        is_register: false,
        kind: None,
        is_untyped: false,
        count: None,
        initial,
    };
    while tokens.peek().starts_with('.') {
        for word in tokens.next().split('.') {
            match word {
                "reg" => variable.is_register = true,
                "align" => _ = tokens.integer()?,
                "attribute" => _ = tokens.until(")")?,
                "v2" | "v4" => variable.count = integer(&word[1..]),
                _ if variable.kind.is_none() => {
                    (variable.kind, variable.is_untyped) = (type_named(word), word.starts_with('b'))
                }
                _ => {}
            }
        }
    }
    Ok(variable)
}

fn declarator(tokens: &mut Tokens, attributes: &Variable) -> Result<Variable> {
    let mut variable = Variable { name: tokens.word()?.into(), ..attributes.clone() };
    while let Some([_, close]) =
        [["<", ">"], ["[", "]"]].into_iter().find(|[open, _]| tokens.takes(open))
    {
        let length = if tokens.peek() == close { 0 } else { tokens.integer()? };
        variable.count = Some(length.saturating_mul(variable.count.unwrap_or(1)));
        tokens.expect(close)?;
    }
    Ok(variable)
}

fn declarations(tokens: &mut Tokens) -> Result<Vec<Variable>> {
    let (attributes, mut variables) = (attributes(tokens)?, Vec::new());
    loop {
        let variable = declarator(tokens, &attributes)?;
        if tokens.takes("=") {
            variables.push(Variable { initial: tokens.until(";")?.into(), ..variable });
            return Ok(variables);
        }
        variables.push(variable);
        if !tokens.takes(",") {
            return tokens.expect(";").map(|()| variables);
        }
    }
}

fn block(tokens: &mut Tokens, depth: usize) -> Result<Vec<Statement>> {
    if depth > MAX_NESTING {
        return Err(refusal(
            tokens.line,
            format_args!("blocks are nested more than {MAX_NESTING} deep"),
        ));
    }
    let mut statements = Vec::new();
    loop {
        let (line, mut after) = (tokens.line, *tokens);
        let first = after.next();
        match first.split('.').nth(1).filter(|_| first.starts_with('.')) {
            Some("loc") => tokens.skip_line(),
            Some("reg" | "local" | "param" | "shared" | "const" | "global") => {
                statements.extend(declarations(tokens)?.into_iter().map(Statement::Declaration));
            }
            Some(_) => _ = tokens.until(";")?,
            None if tokens.takes("}") => return Ok(statements),
            None if tokens.takes("{") => {
                statements.push(Statement::Block(block(tokens, depth + 1)?))
            }
            None if after.takes(":") => {
                statements.push(Statement::Label(first.into()));
                *tokens = after;
            }
            None if first.is_empty() => return Err(tokens.expected("`}`")),
            None => {
                statements.push(Statement::Instruction { line, text: tokens.until(";")?.into() })
            }
        }
    }
}

/// Operands, joined by commas. Square brackets change nothing: a name stands for its address.
pub(super) fn operands<'a>(tokens: &mut Tokens<'a>, depth: usize) -> Result<Vec<Operand<'a>>> {
    let mut list = Vec::new();
    while !matches!(tokens.peek(), "" | "}" | ")") {
        if !list.is_empty() {
            tokens.expect(",")?;
        }
        let brackets = [["{", "}"], ["(", ")"]]
            .into_iter()
            .find(|[open, _]| depth < MAX_NESTING && tokens.takes(open));
        list.push(match brackets {
            Some([_, close]) => {
                let inner = operands(tokens, depth + 1)?;
                tokens.expect(close).map(|()| Operand::List(inner))?
            }
            None if tokens.takes("[") => {
                word(tokens).and_then(|address| tokens.expect("]").map(|()| address))?
            }
            None => match word(tokens)? {
                first if tokens.takes("|") => Operand::List(vec![first, word(tokens)?]),
                only => only,
            },
        });
    }
    Ok(list)
}

fn word<'a>(tokens: &mut Tokens<'a>) -> Result<Operand<'a>> {
    let (negated, word) = (tokens.takes("-") || tokens.takes("!"), tokens.word()?);
    let offset = if tokens.takes("+") || tokens.peek() == "-" { tokens.integer()? } else { 0 };
    Ok(Operand::Word { negated, word, offset })
}

/// The bits of a number in this type. A float is converted, as ptxas converts it.
pub(super) fn number(negated: bool, word: &str, kind: Type) -> Result<u64> {
    let pattern = |digits, format| {
        u64::from_str_radix(digits, 16).ok().and_then(|bits| Float::from_bits(format, bits).ok())
    };
    let float = match (word.split_at_checked(2), integer(word)) {
        (Some(("0f" | "0F", digits)), _) => pattern(digits, Format::F32),
        (Some(("0d" | "0D", digits)), _) => pattern(digits, Format::F64),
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
