//! What each PTX instruction becomes. The floating-point ones are the chip's own.

use super::{
    integer::Function,
    kernel::{Access, Action, Register, width},
    link::{Linker, unsupported},
    syntax::{Operand, operands, type_named},
    tokens::Tokens,
};
use crate::{Error, Instruction, Result, Type, error::Quoted};

const ADDRESS: Type = Type::Integer { signed: false, bits: 64 };
/// With one thread, these have nothing to do.
const IDLE: [&str; 6] = ["bar", "barrier", "membar", "fence", "prefetch", "griddepcontrol"];

/// An instruction's name, split up.
struct Opcode<'a> {
    text: &'a str,
    /// The mnemonic, then the modifiers.
    words: Vec<&'a str>,
    types: Vec<Type>,
}

impl Opcode<'_> {
    fn refusal(&self) -> Error {
        unsupported(format!("{} is not supported, or not with these operands", Quoted(self.text)))
    }

    fn has(&self, modifier: &str) -> bool {
        self.words.contains(&modifier)
    }

    fn access(&self, kind: Type) -> Access {
        Access { kind, is_untyped: self.text.ends_with(&format!(".b{}", kind.bits())) }
    }
}

fn items<'a>(operand: &'a Operand<'a>) -> &'a [Operand<'a>] {
    match operand {
        Operand::List(items) => items,
        only => std::slice::from_ref(only),
    }
}

impl Linker<'_> {
    /// A guard becomes a branch round the instruction.
    pub fn decode(&mut self, mut tokens: Tokens) -> Result<()> {
        let skip = self.label();
        if tokens.takes("@") {
            let (negated, word) = (!tokens.takes("!"), tokens.next());
            let fails =
                self.source(&Operand::Word { negated, word, offset: 0 }, Type::Predicate)?;
            self.emit(Action::Branch(skip), None, &[fails]);
        }
        let text = tokens.next();
        let words = text.split('.').filter(|word| type_named(word).is_none()).collect();
        let opcode =
            Opcode { text, words, types: text.split('.').filter_map(type_named).collect() };
        let operands = operands(&mut tokens, 0).ok().filter(|_| tokens.peek().is_empty());
        self.dispatch(&opcode, &operands.ok_or_else(|| opcode.refusal())?)?;
        self.place(skip);
        Ok(())
    }

    fn dispatch(&mut self, opcode: &Opcode, operands: &[Operand]) -> Result<()> {
        let is_float = opcode.types.iter().any(|kind| kind.format().is_some());
        match (opcode.words.first().copied().unwrap_or_default(), &opcode.types[..], operands) {
            ("bra", [], [Operand::Word { word, .. }]) => {
                self.target(word).map(|label| self.jump(label))?
            }
            ("ret", [], []) => self.jump(self.returns[self.returns.len() - 1]),
            ("exit", [], []) => self.jump(self.returns[0]),
            ("trap", [], []) => self.emit(Action::Trap, None, &[]),
            ("call", [], _) => self.call(operands)?,
            (idle, [], _) if IDLE.contains(&idle) => {}
            ("ld" | "ldu", [kind], [values, address, ..]) => {
                for (value, address) in self.addresses(items(values), address, *kind)? {
                    let output = self.destination(value)?;
                    self.emit(Action::Load(opcode.access(*kind)), output, &[address]);
                }
            }
            ("st", [kind], [address, values, ..]) => {
                for (value, address) in self.addresses(items(values), address, *kind)? {
                    let value = self.source(value, *kind)?;
                    self.emit(Action::Store(opcode.access(*kind)), None, &[address, value]);
                }
            }
            ("atom", [kind], [old, address, value]) => {
                self.add_in_memory(opcode, *kind, Some(old), [address, value])?
            }
            ("red", [kind], [address, value]) => {
                self.add_in_memory(opcode, *kind, None, [address, value])?
            }
            ("mov" | "cvta", [kind], [to, from]) => {
                self.copy(*kind, to, from).map_err(|error| error.at(Quoted(opcode.text)))?
            }
            ("setp" | "set", [.., kind], [to, a, b, rest @ ..]) if rest.len() < 2 => {
                self.compare(opcode, *kind, to, [a, b], rest.first())?
            }
            ("cvt", [to, from], [output, input]) if !is_float => {
                let mut value = self.source(input, *from)?;
                if opcode.has("sat") {
                    let (to, within) = (to.integer(), from.integer());
                    let [low, high] = [true, false]
                        .map(|negative| to.limit(negative).min(within.limit(negative)));
                    let [low, high] = [low.wrapping_neg(), high].map(|bits| self.constant(bits));
                    value = self.compute("max", *from, &[value, low])?;
                    value = self.compute("min", *from, &[value, high])?;
                }
                let extended = self.compute("mov", *from, &[value])?;
                self.assign("mov", *to, output, &[extended])?;
            }
            (mnemonic, _, [to, from @ ..]) if is_float && mnemonic != "selp" => {
                let instruction = self.float(opcode.text)?;
                if instruction.operands().len() != from.len() || instruction.dot_shape().is_some() {
                    return Err(opcode.refusal());
                }
                let inputs = from
                    .iter()
                    .zip(instruction.operands())
                    .map(|(from, kind)| self.source(from, *kind));
                let (inputs, output) = (inputs.collect::<Result<Vec<_>>>()?, self.destination(to)?);
                self.emit(Action::Float(instruction.clone(), [0; 4]), output, &inputs);
                // A narrow signed result fills its register.
                if let (kind @ Type::Integer { signed: true, bits: ..32 }, Some(output)) =
                    (instruction.results()[0], output)
                {
                    self.assign("mov", kind, to, &[output])?;
                }
            }
            (_, [kind], [to, from @ ..]) => self.integer(opcode, *kind, to, from)?,
            _ => return Err(opcode.refusal()),
        }
        Ok(())
    }

    fn float(&mut self, name: &str) -> Result<Instruction> {
        if !self.instructions.contains_key(name) {
            self.instructions.insert(name.into(), self.chip.instruction(name)?);
        }
        Ok(self.instructions[name].clone())
    }

    fn jump(&mut self, label: usize) {
        let always = self.constant(1);
        self.emit(Action::Branch(label), None, &[always]);
    }

    fn function(name: &str, kind: Type) -> Result<Action> {
        let function = Function::named(name, kind.integer());
        function
            .map(Action::Integer)
            .ok_or_else(|| unsupported(format!("{} of {kind} is not supported", Quoted(name))))
    }

    /// Into a new register.
    pub fn compute(&mut self, name: &str, kind: Type, inputs: &[Register]) -> Result<Register> {
        let output = self.kernel.register(0);
        self.emit(Self::function(name, kind)?, Some(output), inputs);
        Ok(output)
    }

    fn assign(&mut self, name: &str, kind: Type, to: &Operand, inputs: &[Register]) -> Result<()> {
        let output = self.destination(to)?;
        self.emit(Self::function(name, kind)?, output, inputs);
        Ok(())
    }

    pub fn offset(&mut self, address: Register, offset: u64) -> Result<Register> {
        let amount = self.constant(offset);
        if offset == 0 { Ok(address) } else { self.compute("add", ADDRESS, &[address, amount]) }
    }

    /// Each element of a vector, with its address.
    fn addresses<'a>(
        &mut self,
        values: &'a [Operand<'a>],
        first: &Operand,
        kind: Type,
    ) -> Result<Vec<(&'a Operand<'a>, Register)>> {
        if values.len() > 8 {
            return Err(unsupported("a vector has at most 8 elements"));
        }
        let first = self.source(first, ADDRESS)?;
        values
            .iter()
            .zip((0..).step_by(width(kind)))
            .map(|(value, offset)| Ok((value, self.offset(first, offset)?)))
            .collect()
    }

    fn add_in_memory(
        &mut self,
        opcode: &Opcode,
        kind: Type,
        old: Option<&Operand>,
        [address, value]: [&Operand; 2],
    ) -> Result<()> {
        // Only the adders of global memory are known.
        let add = match kind {
            _ if !opcode.has("add") || opcode.has("shared") && kind.format().is_some() => {
                return Err(opcode.refusal());
            }
            Type::Integer { .. } => Self::function("add", kind)?,
            _ => Action::Float(
                self.float(&format!(
                    "red.global.add{}.{kind}",
                    if opcode.has("noftz") { ".noftz" } else { "" }
                ))?,
                [0; 4],
            ),
        };
        let (address, value) = (self.source(address, ADDRESS)?, self.source(value, kind)?);
        let [before, after] = [0; 2].map(|zero| self.kernel.register(zero));
        self.emit(Action::Load(opcode.access(kind)), Some(before), &[address]);
        self.emit(add, Some(after), &[before, value]);
        self.emit(Action::Store(opcode.access(kind)), None, &[address, after]);
        old.map_or(Ok(()), |old| self.assign("mov", kind, old, &[before]))
    }

    /// A list on either side stands for the parts of a word, lowest first.
    fn copy(&mut self, kind: Type, to: &Operand, from: &Operand) -> Result<()> {
        let (to, from) = (items(to), items(from));
        let parts = match (to.len(), from.len()) {
            (1, parts @ (1 | 2 | 4)) | (parts @ (2 | 4), 1) if kind.bits() as usize >= parts => {
                parts as u32
            }
            _ => return Err(unsupported("a word has two or four parts")),
        };
        let part = if parts == 1 {
            kind
        } else {
            Type::Integer { signed: false, bits: kind.bits() / parts }
        };
        let mut word = self.source(&from[0], if from.len() == 1 { kind } else { part })?;
        let length = self.constant(part.bits().into());
        for (higher, place) in from.iter().zip(0..).skip(1) {
            let (higher, start) =
                (self.source(higher, part)?, self.constant((place * part.bits()).into()));
            word = self.compute("bfi", kind, &[higher, word, start, length])?;
        }
        if let [only] = to {
            return self.assign("mov", kind, only, &[word]);
        }
        to.iter().zip(0..).try_for_each(|(to, place)| {
            let start = self.constant((place * part.bits()).into());
            self.assign("bfe", kind, to, &[word, start, length])
        })
    }

    /// `setp` gives a predicate and perhaps its opposite; `set` gives 1.0, or all ones.
    fn compare(
        &mut self,
        opcode: &Opcode,
        kind: Type,
        to: &Operand,
        sides: [&Operand; 2],
        other: Option<&Operand>,
    ) -> Result<()> {
        let relation = opcode.words.get(1).ok_or_else(|| opcode.refusal())?;
        let (inputs, mut holds) =
            ([self.source(sides[0], kind)?, self.source(sides[1], kind)?], self.kernel.register(0));
        let ftz = if opcode.has("ftz") { ".ftz" } else { "" };
        let test = match kind.format() {
            Some(_) => Action::Float(self.float(&format!("setp.{relation}{ftz}.{kind}"))?, [0; 4]),
            None => Self::function(&format!("setp.{relation}"), kind)?,
        };
        self.emit(test, Some(holds), &inputs);
        let joiner = ["and", "or", "xor"].into_iter().find(|word| opcode.has(word));
        let (truth, result) = match opcode.types[0] {
            _ if opcode.words[0] == "setp" => (1, Type::Predicate),
            kind @ Type::Float(format) => (format.layout().power_of_two(0), kind),
            kind => (kind.mask(), kind),
        };
        let mut outcomes = Vec::new();
        for to in items(to).iter().take(2) {
            let outcome = match (joiner, other) {
                (Some(joiner), Some(other)) => self
                    .source(other, Type::Predicate)
                    .and_then(|other| self.compute(joiner, Type::Predicate, &[holds, other]))?,
                (None, None) => holds,
                _ => return Err(opcode.refusal()),
            };
            outcomes.push((to, outcome));
            holds = self.compute("not", Type::Predicate, &[holds])?;
        }
        let [truth, zero] = [truth, 0].map(|bits| self.constant(bits));
        outcomes
            .into_iter()
            .try_for_each(|(to, outcome)| self.assign("selp", result, to, &[truth, zero, outcome]))
    }

    /// A `mad` is a product and then a sum; and a sum may take the carry, and may set it.
    fn integer(
        &mut self,
        opcode: &Opcode,
        mut kind: Type,
        to: &Operand,
        from: &[Operand],
    ) -> Result<()> {
        let mut words: Vec<_> = opcode.words.iter().copied().filter(|word| *word != "cc").collect();
        let source = |(place, from)| match (opcode.words.first(), place) {
            (Some(&"selp"), 2) => self.source(from, Type::Predicate),
            (Some(&"selp"), _) => self.source(from, kind),
            _ => self.source(from, if kind == Type::Predicate { kind } else { ADDRESS }),
        };
        let mut inputs = from.iter().enumerate().map(source).collect::<Result<Vec<_>>>()?;
        if let ([mnemonic @ ("mad" | "madc"), half], [a, b, c]) = (&words[..], &inputs[..]) {
            inputs = vec![self.compute(&format!("mul.{half}"), kind, &[*a, *b])?, *c];
            kind = if *half == "wide" { ADDRESS } else { kind };
            words = vec![if *mnemonic == "mad" { "add" } else { "addc" }];
        }
        let name = words.join(".");
        if matches!(name.as_str(), "addc" | "subc") {
            inputs.push(self.carry);
        }
        let function = Function::named(&name, kind.integer())
            .filter(|function| function.arity == inputs.len());
        let function = function.ok_or_else(|| opcode.refusal())?;
        let flag = if name.starts_with("sub") { "borrow" } else { "carry" };
        let carry = opcode.has("cc").then(|| self.compute(flag, kind, &inputs)).transpose()?;
        let output = self.destination(to)?;
        self.emit(Action::Integer(function), output, &inputs);
        if let Some(carry) = carry {
            self.emit(Self::function("mov", kind)?, Some(self.carry), &[carry]);
        }
        Ok(())
    }
}
