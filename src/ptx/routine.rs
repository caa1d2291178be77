//! A function's body as one list of instructions, in which each name has been looked up.

use std::collections::HashMap;

use super::{
    MAX_STATEMENTS,
    origins::Origins,
    refusal,
    syntax::{Function, Statement, Variable, no_semicolon},
    tokens::Tokens,
};
use crate::{Result, Type, error::Quoted, program::MAX_NESTING};

pub(super) struct Routine<'a> {
    pub function: &'a Function<'a>,
    /// What it returns and takes, in order.
    pub interface: Vec<Operand<'a>>,
    pub registers: Vec<NamedRegister<'a>>,
    /// Those in memory, its parameters among them.
    pub variables: Vec<&'a Variable<'a>>,
    /// The place among the steps of each label.
    pub labels: Vec<usize>,
    pub steps: Vec<Step<'a>>,
    /// The first steps of the loops that ptxas is told not to unroll, in order.
    pub rolled_loops: Vec<usize>,
}

pub(super) struct NamedRegister<'a> {
    pub name: &'a str,
    pub kind: Type,
    /// Whether the name means this register only in an inner block.
    pub is_inner: bool,
}

pub(super) struct Step<'a> {
    pub line: usize,
    /// The number of the user's file, and the line there.
    pub origin: Option<[u64; 2]>,
    /// All of it but the semicolon.
    pub text: &'a str,
    pub guard: Option<Operand<'a>>,
    pub opcode: &'a str,
    pub operands: Vec<Operand<'a>>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Operand<'a> {
    Register(usize),
    /// After `!`.
    Not(usize),
    Variable(usize),
    Label(usize),
    /// One that the function does not declare: of the module, a special register, or the sink `_`.
    Name(&'a str),
    Number {
        negated: bool,
        word: &'a str,
    },
    /// Something plus a number, in square brackets or not.
    Offset {
        base: Box<Self>,
        offset: u64,
        is_bracketed: bool,
    },
    /// In braces or round brackets, or joined by `|`; or the address of a tensor map, and the list of indices.
    List(Vec<Self>),
}

impl Operand<'_> {
    /// Anything but a list is its own one item.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            only => std::slice::from_ref(only),
        }
    }

    /// Anything but an offset is its own base.
    pub fn base_and_offset(&self) -> (&Self, u64) {
        match self {
            Self::Offset { base, offset, .. } => (base, *offset),
            bare => (bare, 0),
        }
    }

    /// Adds every register that it names.
    pub fn registers(&self, found: &mut Vec<usize>) {
        match self {
            Self::Register(register) | Self::Not(register) => found.push(*register),
            Self::Offset { base, .. } => base.registers(found),
            Self::List(items) => items.iter().for_each(|item| item.registers(found)),
            _ => {}
        }
    }
}

#[derive(Clone)]
enum Meaning<'a> {
    One(Operand<'a>),
    /// Registers that are declared but not yet used. After `<`, a number follows the name.
    Registers(&'a Variable<'a>),
}

struct Reader<'a> {
    routine: Routine<'a>,
    /// A name comes with whether numbers follow it, since `a` and `a<2>` may stand side by side.
    scopes: Vec<HashMap<(&'a str, bool), Meaning<'a>>>,
    origins: Origins,
}

impl<'a> Routine<'a> {
    pub fn of(function: &'a Function<'a>) -> Result<Self> {
        let (interface, registers, variables, labels, steps, rolled_loops) = Default::default();
        let routine =
            Self { function, interface, registers, variables, labels, steps, rolled_loops };
        let mut reader =
            Reader { routine, scopes: vec![HashMap::new()], origins: Origins::default() };
        for variable in function.returns.iter().chain(&function.parameters) {
            reader.declare(variable);
            let operand = reader.look_up(variable.name, variable.line)?;
            reader.routine.interface.push(operand);
        }
        reader.block(&function.body)?;
        Ok(reader.routine)
    }
}

impl<'a> Reader<'a> {
    fn define(&mut self, name: &'a str, meaning: Meaning<'a>) {
        let is_stem =
            matches!(meaning, Meaning::Registers(it) if it.count.is_some() && !it.is_vector);
        self.scopes.last_mut().expect("the function is a scope").insert((name, is_stem), meaning);
    }

    fn declare(&mut self, variable: &'a Variable<'a>) {
        if variable.space == "reg" {
            return self.define(variable.name, Meaning::Registers(variable));
        }
        self.routine.variables.push(variable);
        self.define(
            variable.name,
            Meaning::One(Operand::Variable(self.routine.variables.len() - 1)),
        );
    }

    fn block(&mut self, statements: &'a [Statement<'a>]) -> Result<()> {
        // A label can be used before it stands.
        let mut next_label = self.routine.labels.len();
        for statement in statements {
            if let Statement::Label(name) = statement {
                self.define(name, Meaning::One(Operand::Label(self.routine.labels.len())));
                self.routine.labels.push(0);
            }
        }
        for statement in statements {
            match statement {
                Statement::Block(inner) => {
                    self.scopes.push(HashMap::new());
                    self.block(inner)?;
                    self.scopes.pop();
                }
                Statement::Declaration(variable) => self.declare(variable),
                Statement::Label(_) => {
                    self.routine.labels[next_label] = self.routine.steps.len();
                    next_label += 1;
                }
                Statement::NoUnroll => self.routine.rolled_loops.push(self.routine.steps.len()),
                Statement::Origin(text) => self.origins.read(text),
                Statement::Targets(name, list) => {
                    let line = self.routine.steps.last().map_or(1, |step| step.line);
                    let targets = self.operands(&mut Tokens::new(list, line), 0)?;
                    self.define(name, Meaning::One(Operand::List(targets)));
                }
                Statement::Instruction { line, text } => self.step(*line, text)?,
            }
        }
        Ok(())
    }

    fn step(&mut self, line: usize, text: &'a str) -> Result<()> {
        if self.routine.steps.len() == MAX_STATEMENTS {
            return Err(refusal(
                line,
                format_args!("the kernel has more than {MAX_STATEMENTS} instructions"),
            ));
        }
        let tokens = &mut Tokens::new(text, line);
        let guard = tokens.takes("@").then(|| self.value(tokens)).transpose()?;
        let opcode = tokens.word()?;
        // A texture's address has a form of its own, and is best refused by the instruction's name.
        let is_texture =
            ["tex", "tld4", "suld", "sust", "sured"].iter().any(|name| opcode.starts_with(name));
        let operands = if is_texture { Vec::new() } else { self.operands(tokens, 0)? };
        if matches!(opcode, "ret" | "exit") && !operands.is_empty() {
            return Err(no_semicolon(
                line,
                text[text.find(opcode).unwrap_or(0) + opcode.len()..].trim_start(),
            ));
        }
        if !is_texture && !tokens.peek().is_empty() {
            return Err(tokens.expected("`;`"));
        }
        self.routine.steps.push(Step {
            line,
            origin: self.origins.current(),
            text,
            guard,
            opcode,
            operands,
        });
        Ok(())
    }

    /// Joined by commas.
    fn operands(&mut self, tokens: &mut Tokens<'a>, depth: usize) -> Result<Vec<Operand<'a>>> {
        let (mut list, mut line) = (Vec::new(), tokens.line);
        while !matches!(tokens.peek(), "" | "}" | ")") {
            if !list.is_empty() && !tokens.takes(",") {
                return Err(no_semicolon(line, tokens.peek()));
            }
            line = tokens.line;
            let brackets = [["{", "}"], ["(", ")"]]
                .into_iter()
                .find(|[open, _]| depth < MAX_NESTING && tokens.takes(open));
            list.push(match brackets {
                Some([_, close]) => {
                    let inner = self.operands(tokens, depth + 1)?;
                    tokens.expect(close).map(|()| Operand::List(inner))?
                }
                None => match self.offset(tokens)? {
                    first if tokens.takes("|") => Operand::List(vec![first, self.value(tokens)?]),
                    only => only,
                },
            });
        }
        Ok(list)
    }

    fn offset(&mut self, tokens: &mut Tokens<'a>) -> Result<Operand<'a>> {
        let (is_bracketed, base) = (tokens.takes("["), self.value(tokens)?);
        let offset = if tokens.takes("+") || tokens.peek() == "-" { tokens.integer()? } else { 0 };
        if !is_bracketed && offset == 0 {
            return Ok(base);
        }
        let mut operand = Operand::Offset { base: base.into(), offset, is_bracketed };
        if is_bracketed && tokens.takes(",") {
            tokens.expect("{")?;
            let mut indices = vec![self.value(tokens)?];
            while tokens.takes(",") {
                indices.push(self.value(tokens)?);
            }
            tokens.expect("}")?;
            operand = Operand::List(vec![operand, Operand::List(indices)]);
        }
        if is_bracketed {
            tokens.expect("]")?;
        }
        Ok(operand)
    }

    fn value(&mut self, tokens: &mut Tokens<'a>) -> Result<Operand<'a>> {
        let (line, negated, inverted) = (tokens.line, tokens.takes("-"), tokens.takes("!"));
        let word = tokens.word()?;
        if word.starts_with(|first: char| first.is_ascii_digit() || first == '.') && !inverted {
            return Ok(Operand::Number { negated, word });
        }
        match self.look_up(word, line)? {
            Operand::Register(register) if inverted && !negated => Ok(Operand::Not(register)),
            _ if negated || inverted => {
                Err(refusal(line, format_args!("{} cannot be negated here", Quoted(word))))
            }
            operand => Ok(operand),
        }
    }

    fn look_up(&mut self, name: &'a str, line: usize) -> Result<Operand<'a>> {
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let is_among = |declared: &Variable| {
            declared
                .count
                .zip(name[stem.len()..].parse().ok())
                .is_some_and(|(count, index): (u64, u64)| index < count)
        };
        for (depth, scope) in self.scopes.iter_mut().enumerate().rev() {
            let declared = match (scope.get(&(name, false)), scope.get(&(stem, true))) {
                (Some(Meaning::One(operand)), _) => return Ok(operand.clone()),
                (Some(Meaning::Registers(declared)), _) => declared,
                (_, Some(Meaning::Registers(declared))) if is_among(declared) => declared,
                _ => continue,
            };
            let kind = declared.kind.filter(|_| !declared.is_vector);
            let kind = kind.ok_or_else(|| {
                refusal(
                    line,
                    format_args!(
                        "{} is a vector or has 128 bits, which is not supported",
                        Quoted(name)
                    ),
                )
            })?;
            let register = Operand::Register(self.routine.registers.len());
            self.routine.registers.push(NamedRegister { name, kind, is_inner: depth > 0 });
            scope.insert((name, false), Meaning::One(register.clone()));
            return Ok(register);
        }
        Ok(Operand::Name(name))
    }
}
