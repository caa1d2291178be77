//! Turns a function, and all that it calls, into one list of operations.

use std::collections::HashMap;

use super::{
    MAX_KERNEL_BYTES, MAX_KERNEL_INSTRUCTIONS,
    kernel::{
        Action, Kernel, MAX_REGIONS, Operation, Parameter, Register, address_of, width, write,
    },
    refusal,
    syntax::{Function, Module, Operand, Statement, Variable, number, operands},
    tokens::Tokens,
};
use crate::{
    Chip, Error, ErrorKind, Instruction, Result, Type, error::Quoted, program::MAX_NESTING,
};

#[derive(Clone, Copy)]
enum Symbol {
    Register(Register),
    /// Registers whose names are this one and a number below this count.
    Registers(u64),
    /// A variable, by the register that holds its address.
    Address(Register),
    Label(usize),
}

pub(super) struct Linker<'a> {
    pub chip: Chip,
    pub kernel: Kernel,
    pub line: usize,
    /// The flag that `add.cc` and its kin set.
    pub carry: Register,
    /// The labels at the end of each function that is being linked, outermost first.
    pub returns: Vec<usize>,
    pub instructions: HashMap<String, Instruction>,
    functions: HashMap<&'a str, &'a Function>,
    variables: HashMap<&'a str, &'a Variable>,
    /// The module's names come first.
    scopes: Vec<HashMap<String, Symbol>>,
    constants: HashMap<u64, Register>,
    statements: usize,
}

pub(super) fn unsupported(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::BadProgram, cause)
}

pub(super) fn link(chip: Chip, module: &Module, entry: &Function) -> Result<Kernel> {
    let mut kernel = Kernel::default();
    let (zero, carry) = (kernel.register(0), kernel.register(0));
    kernel.allocate(0)?;
    let mut linker = Linker {
        chip,
        kernel,
        line: 0,
        carry,
        returns: Vec::new(),
        instructions: HashMap::new(),
        functions: module
            .functions
            .iter()
            .map(|function| (function.name.as_str(), function))
            .collect(),
        variables: module
            .variables
            .iter()
            .map(|variable| (variable.name.as_str(), variable))
            .collect(),
        scopes: vec![HashMap::new()],
        constants: HashMap::from([(0, zero)]),
        statements: 0,
    };
    linker.enter(entry).map_err(|error| refusal(linker.line, error))?;
    Ok(linker.kernel)
}

impl Kernel {
    /// A new region, of zeros.
    pub(super) fn allocate(&mut self, bytes: u64) -> Result<usize> {
        let start = self.memory.len();
        if bytes > (MAX_KERNEL_BYTES - start) as u64 || self.regions.len() == MAX_REGIONS {
            let limits =
                format!("{} KiB of memory, or {MAX_REGIONS} variables", MAX_KERNEL_BYTES >> 10);
            return Err(unsupported(format!("the kernel needs more than {limits}")));
        }
        self.memory.resize(start + bytes as usize, 0);
        self.regions.push(start..self.memory.len());
        Ok(self.regions.len() - 1)
    }
}

impl Linker<'_> {
    fn enter(&mut self, entry: &Function) -> Result<()> {
        let mut symbols = Vec::new();
        for (place, variable) in entry.returns.iter().chain(&entry.parameters).enumerate() {
            self.line = variable.line;
            if variable.is_register {
                return Err(unsupported("the entry's parameters must be `.param`, and not `.reg`"));
            }
            symbols.push(self.define(variable)?);
            let (region, kind) =
                (self.kernel.regions.len() - 1, variable.kind.filter(|_| variable.count.is_none()));
            let is_returned = place < entry.returns.len();
            self.kernel.parameters.push(Parameter {
                region,
                kind,
                is_untyped: variable.is_untyped,
                is_returned,
            });
        }
        self.inline(entry, symbols)
    }

    fn inline(&mut self, function: &Function, arguments: Vec<Symbol>) -> Result<()> {
        if self.returns.len() > MAX_NESTING || self.scopes.len() > 4 * MAX_NESTING {
            return Err(unsupported(format!(
                "calls are nested more than {MAX_NESTING} deep, or recurse"
            )));
        }
        let names = function
            .returns
            .iter()
            .chain(&function.parameters)
            .map(|variable| variable.name.clone());
        let end = self.label();
        self.returns.push(end);
        self.block(&function.body, names.zip(arguments).collect())?;
        self.returns.pop();
        self.place(end);
        Ok(())
    }

    fn block(
        &mut self,
        statements: &[Statement],
        mut scope: HashMap<String, Symbol>,
    ) -> Result<()> {
        // Declarations and labels count too, so that no arrangement of calls can take long.
        self.statements += statements.len() + scope.len();
        if self.statements > MAX_KERNEL_INSTRUCTIONS {
            return Err(unsupported(format!(
                "the kernel has more than {MAX_KERNEL_INSTRUCTIONS} instructions"
            )));
        }
        for statement in statements {
            match statement {
                Statement::Label(name) => {
                    _ = scope.insert(name.clone(), Symbol::Label(self.label()))
                }
                Statement::Declaration(variable) => {
                    self.line = variable.line;
                    scope.insert(variable.name.clone(), self.define(variable)?);
                }
                _ => {}
            }
        }
        self.scopes.push(scope);
        for statement in statements {
            match statement {
                Statement::Block(inner) => self.block(inner, HashMap::new())?,
                Statement::Label(name) => self.target(name).map(|label| self.place(label))?,
                Statement::Instruction { line, text } => {
                    self.line = *line;
                    self.decode(Tokens::new(text, *line))?;
                }
                Statement::Declaration(_) => {}
            }
        }
        self.scopes.pop();
        Ok(())
    }

    fn define(&mut self, variable: &Variable) -> Result<Symbol> {
        if variable.is_register {
            return Ok(variable
                .count
                .map_or_else(|| Symbol::Register(self.kernel.register(0)), Symbol::Registers));
        }
        let unknown = |what| {
            unsupported(format!("{} has {what} that is not supported", Quoted(&variable.name)))
        };
        let (kind, mut values) = (variable.kind.ok_or_else(|| unknown("a type"))?, Vec::new());
        let mut pending = operands(&mut Tokens::new(&variable.initial, 0), 0)
            .map_err(|_| unknown("an initial value"))?;
        while let Some(operand) = pending.pop() {
            match operand {
                Operand::List(inner) => pending.extend(inner),
                Operand::Word { negated, word, .. } => values.push(number(negated, word, kind)?),
            }
        }
        let count = variable.count.unwrap_or(1).max(values.len() as u64);
        let region = self.kernel.allocate(count.saturating_mul(width(kind) as u64))?;
        let bytes = &mut self.kernel.memory[self.kernel.regions[region].clone()];
        bytes
            .chunks_mut(width(kind))
            .zip(values.into_iter().rev())
            .for_each(|(bytes, bits)| write(bytes, bits));
        Ok(Symbol::Address(self.constant(address_of(region))))
    }

    fn symbol(&mut self, name: &str) -> Result<Symbol> {
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit());
        for scope in self.scopes.iter_mut().rev() {
            if let Some(symbol) = scope.get(name) {
                return Ok(*symbol);
            }
            if let (Some(Symbol::Registers(count)), Ok(index)) =
                (scope.get(stem), name[stem.len()..].parse::<u64>())
                && index < *count
            {
                return Ok(*scope
                    .entry(name.into())
                    .or_insert(Symbol::Register(self.kernel.register(0))));
            }
        }
        let symbol = match (self.variables.get(name), name.split('.').next()) {
            (Some(variable), _) => self.define(variable)?,
            (_, Some("%tid" | "%ctaid" | "%laneid" | "%warpid")) => {
                Symbol::Address(self.constant(0))
            }
            (_, Some("%ntid")) => Symbol::Address(self.constant(1)),
            (_, Some("%nctaid")) => {
                let register = self.kernel.grid_size.unwrap_or_else(|| self.kernel.register(1));
                Symbol::Address(*self.kernel.grid_size.insert(register))
            }
            (_, Some("WARP_SZ")) => Symbol::Address(self.constant(32)),
            _ => {
                return Err(unsupported(format!(
                    "{} is not declared, or is not supported",
                    Quoted(name)
                )));
            }
        };
        Ok(*self.scopes[0].entry(name.into()).or_insert(symbol))
    }

    pub fn constant(&mut self, bits: u64) -> Register {
        *self.constants.entry(bits).or_insert_with(|| self.kernel.register(bits))
    }

    pub fn label(&mut self) -> usize {
        self.kernel.labels.push(0);
        self.kernel.labels.len() - 1
    }

    /// The label stands for the next operation.
    pub fn place(&mut self, label: usize) {
        self.kernel.labels[label] = self.kernel.operations.len();
    }

    pub fn target(&mut self, name: &str) -> Result<usize> {
        match self.symbol(name)? {
            Symbol::Label(label) => Ok(label),
            _ => Err(unsupported(format!("{} is not a label", Quoted(name)))),
        }
    }

    /// The register that holds a source operand of this type.
    pub fn source(&mut self, operand: &Operand, kind: Type) -> Result<Register> {
        let Operand::Word { negated, word, offset } = *operand else {
            return Err(unsupported("a list stands where one operand is needed"));
        };
        let base = match word.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            true => number(negated, word, kind).map(|bits| self.constant(bits))?,
            false => match self.symbol(word)? {
                Symbol::Register(register) if negated && kind == Type::Predicate => {
                    self.compute("not", kind, &[register])?
                }
                Symbol::Register(register) | Symbol::Address(register) if !negated => register,
                _ => return Err(unsupported(format!("{} is not a value", Quoted(word)))),
            },
        };
        self.offset(base, offset)
    }

    /// The register that an operand names; nothing for the sink, `_`.
    pub fn destination(&mut self, operand: &Operand) -> Result<Option<Register>> {
        let symbol = match operand {
            Operand::Word { word: "_", .. } => return Ok(None),
            Operand::Word { negated: false, word, offset: 0 } => Some(self.symbol(word)?),
            _ => None,
        };
        match symbol {
            Some(Symbol::Register(register)) => Ok(Some(register)),
            _ => Err(unsupported("the destination is not a register")),
        }
    }

    pub fn emit(&mut self, action: Action, output: Option<Register>, inputs: &[Register]) {
        self.kernel.operations.push(Operation {
            line: self.line,
            action,
            output,
            inputs: inputs.into(),
        });
    }

    /// The callee's parameters become other names for the caller's.
    pub fn call(&mut self, operands: &[Operand]) -> Result<()> {
        let (returns, name, arguments): (&[_], _, &[_]) = match operands {
            [Operand::List(returns), Operand::Word { word, .. }, Operand::List(arguments)] => {
                (returns, word, arguments)
            }
            [Operand::List(returns), Operand::Word { word, .. }] => (returns, word, &[]),
            [Operand::Word { word, .. }, Operand::List(arguments)] => (&[], word, arguments),
            [Operand::Word { word, .. }] => (&[], word, &[]),
            _ => return Err(unsupported("an indirect `call` is not supported")),
        };
        let function = self.functions.get(name).copied();
        let function = function.filter(|function| {
            (function.returns.len(), function.parameters.len()) == (returns.len(), arguments.len())
        });
        let function = function.ok_or_else(|| {
            unsupported(format!("{} is not defined here with these parameters", Quoted(name)))
        })?;
        let mut symbols = Vec::new();
        for (operand, variable) in
            returns.iter().chain(arguments).zip(function.returns.iter().chain(&function.parameters))
        {
            let kind = variable.kind.unwrap_or(Type::U32);
            let register = self.source(operand, kind)?;
            symbols.push(match variable.is_register {
                true if symbols.len() < returns.len() => {
                    self.destination(operand)?.map_or(Symbol::Address(register), Symbol::Register)
                }
                true => Symbol::Register(self.compute("mov", kind, &[register])?),
                false => Symbol::Address(register),
            });
        }
        self.inline(function, symbols)
    }
}
