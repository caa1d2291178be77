//! The instructions on integers and bits, as the functions that they are made of.

use super::{Opcode, function};
use crate::{
    Result, Type,
    machine::{Action, Register, unsigned},
    ptx::{
        link::Linker,
        operands::{S64, U32, U64},
        routine::Operand,
    },
};

/// Those that are one function each, of the same name.
const PLAIN: &str = "selp add sub neg mul mul24 sad div rem abs min max and or xor not cnot lop3 shl shr shf popc clz \
    brev bfind bfe bfi bmsk szext fns";

/// For each mode of `prmt`, its four sets of selectors.
const PERMUTATIONS: [(&str, u64); 6] = [
    ("f4e", 0x6543_5432_4321_3210),
    ("b4e", 0x0123_7012_6701_5670),
    ("rc8", 0x3333_2222_1111_0000),
    ("ecl", 0x3333_3222_3211_3210),
    ("ecr", 0x3210_2210_1110_0000),
    ("rc16", 0x3232_1010_3232_1010),
];

const DIVISION_BY_ZERO: &str = "an integer is divided by zero, and PTX leaves the result open";

impl<'a> Linker<'a> {
    pub(super) fn integer(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let is_plain = PLAIN.split(' ').any(|plain| plain == opcode.mnemonic);
        let is_composite = ["cvt", "prmt", "dp4a", "dp2a", "addc", "subc", "mad", "madc", "mad24"]
            .contains(&opcode.mnemonic);
        let ([to, from @ ..], true) = (operands, is_plain || is_composite) else {
            return Err(opcode.refusal());
        };
        if let Some(word) = opcode.take_one("u16x2 s16x2") {
            return self.in_halves(
                opcode,
                Type::Integer { signed: word == "s16x2", bits: 16 },
                to,
                from,
            );
        }
        let kind = opcode.take_type()?;
        if kind.format().is_some() && opcode.mnemonic != "selp" {
            return Err(opcode.refusal());
        }
        let sets_carry = opcode.takes("cc");
        match opcode.mnemonic {
            "add" | "sub" if sets_carry => self.sum(opcode, kind, true, to, from),
            "addc" | "subc" | "mad" | "madc" | "mad24" => {
                self.sum(opcode, kind, sets_carry, to, from)
            }
            _ if sets_carry => Err(opcode.refusal()),
            "cvt" => self.convert(opcode, kind, to, from),
            "dp4a" | "dp2a" => self.dot(opcode, kind, to, from),
            "prmt" => {
                let mut inputs = self.inputs(opcode, "prmt", kind, from)?;
                if let Some((_, sets)) =
                    opcode.take_with(|word| PERMUTATIONS.iter().find(|(mode, _)| *mode == word))
                {
                    let sets = self.constant(U64, *sets);
                    inputs[2] = self.compute("selectors", U64, &[sets, inputs[2]])?;
                }
                self.assign(to, "prmt", kind, &inputs)
            }
            _ => {
                let name = opcode.take_name();
                let inputs = self.inputs(opcode, &name, kind, from)?;
                if matches!(opcode.mnemonic, "div" | "rem") {
                    let is_zero = self.compute_with("setp.eq", kind, inputs[1], 0)?;
                    self.emit_if(is_zero, Action::Caution(DIVISION_BY_ZERO))?;
                }
                self.assign(to, &name, kind, &inputs)
            }
        }
    }

    /// The operands, each in the type that the function takes it in.
    fn inputs(
        &mut self,
        opcode: &Opcode,
        name: &str,
        kind: Type,
        from: &[Operand<'a>],
    ) -> Result<Vec<Register>> {
        let wanted = function(name, kind).map_err(|_| opcode.refusal())?.operands;
        if wanted.len() != from.len() {
            return Err(opcode.misused());
        }
        let of = |wanted: &Type| {
            if kind.format().is_some() && wanted.size() == kind.size() { kind } else { *wanted }
        };
        from.iter().zip(wanted).map(|(operand, wanted)| self.source(operand, of(wanted))).collect()
    }

    /// The lower half and the upper.
    pub(super) fn halves(&mut self, word: Register) -> Result<[Register; 2]> {
        let kind = unsigned(self.size_of(word));
        Ok([self.compute_with("half", kind, word, 0)?, self.compute_with("half", kind, word, 1)?])
    }

    /// A word in so many parts, lowest first.
    pub(super) fn split(&mut self, word: Register, count: usize) -> Result<Vec<Register>> {
        let mut parts = vec![word];
        while parts.len() < count {
            parts = parts
                .into_iter()
                .map(|part| self.halves(part))
                .collect::<Result<Vec<_>>>()?
                .concat();
        }
        Ok(parts)
    }

    /// The reverse of [`Self::split`].
    pub(super) fn joined(&mut self, mut parts: Vec<Register>) -> Result<Register> {
        while parts.len() > 1 {
            let wider = unsigned(2 * self.size_of(parts[0]));
            parts = parts
                .chunks(2)
                .map(|pair| self.compute("pack", wider, pair))
                .collect::<Result<_>>()?;
        }
        Ok(parts[0])
    }

    fn in_halves(
        &mut self,
        opcode: &mut Opcode,
        kind: Type,
        to: &Operand<'a>,
        from: &[Operand<'a>],
    ) -> Result<()> {
        let (name, ([a, b], "add" | "min" | "max")) = (opcode.take_name(), (from, opcode.mnemonic))
        else {
            return Err(opcode.refusal());
        };
        let [a, b] = [self.source(a, U32)?, self.source(b, U32)?];
        let ([a0, a1], [b0, b1]) = (self.halves(a)?, self.halves(b)?);
        let results =
            [self.compute(&name, kind, &[a0, b0])?, self.compute(&name, kind, &[a1, b1])?];
        self.assign(to, "pack", U32, &results)
    }

    /// A `mad` is a product and then a sum. A sum may take the carry, and may set it. A difference
    /// is the sum with the complement, so its carry means that nothing was borrowed.
    fn sum(
        &mut self,
        opcode: &mut Opcode,
        mut kind: Type,
        sets_carry: bool,
        to: &Operand<'a>,
        from: &[Operand<'a>],
    ) -> Result<()> {
        let (subtracts, takes_carry) =
            (opcode.mnemonic.starts_with("sub"), opcode.mnemonic.ends_with('c'));
        let mut inputs = match (opcode.mnemonic.strip_prefix("mad"), from) {
            (Some(rest), [factors @ .., addend]) => {
                let name =
                    format!("mul{}.{}", rest.trim_end_matches('c'), opcode.needs("lo hi wide")?);
                let factors = self.inputs(opcode, &name, kind, factors)?;
                let product = self.compute(&name, kind, &factors)?;
                kind = Type::Integer {
                    signed: kind.integer().signed,
                    bits: 8 * self.size_of(product) as u32,
                };
                vec![product, self.source(addend, kind)?]
            }
            _ => self.inputs(opcode, "add", kind, from)?,
        };
        if !sets_carry && !takes_carry {
            return self.assign(
                to,
                if opcode.takes("sat") { "add.sat" } else { "add" },
                kind,
                &inputs,
            );
        }
        if subtracts {
            inputs[1] = self.compute("not", kind, &inputs[1..])?;
        }
        inputs.push(if takes_carry {
            self.carry
        } else {
            self.constant(Type::Predicate, subtracts.into())
        });
        let carry = self.compute("carry", kind, &inputs)?;
        self.assign(to, "addc", kind, &inputs)?;
        if sets_carry {
            self.compute_into(self.carry, "mov", Type::Predicate, &[carry])
        } else {
            Ok(())
        }
    }

    fn convert(
        &mut self,
        opcode: &mut Opcode,
        kind: Type,
        to: &Operand<'a>,
        from: &[Operand<'a>],
    ) -> Result<()> {
        let (source, saturates, packs) =
            (opcode.take_type()?, opcode.takes("sat"), opcode.takes("pack"));
        let converted = |linker: &mut Self, operand: &Operand<'a>| {
            let mut value = linker.source(operand, source)?;
            if source.size() < 8 {
                value = linker.compute("extend", source, &[value])?;
            }
            if saturates {
                let wide = if source.integer().signed { S64 } else { U64 };
                let [low, high] = [true, false].map(|negative| {
                    kind.integer().limit(negative).min(source.integer().limit(negative))
                });
                value = linker.compute_with("max", wide, value, low.wrapping_neg())?;
                value = linker.compute_with("min", wide, value, high)?;
            }
            Ok::<_, crate::Error>(value)
        };
        match from {
            [only] if !packs && kind.size() == 8 && source.size() < 8 && !saturates => {
                let value = self.source(only, source)?;
                self.emit_to(
                    Action::Integer(function("extend", source)?),
                    std::slice::from_ref(to),
                    kind,
                    &[value],
                )
            }
            [only] if !packs => {
                converted(self, only).and_then(|value| self.assign(to, "truncate", kind, &[value]))
            }
            [high, low, rest @ ..] if packs && saturates && kind.size() + rest.len() == 2 => {
                opcode.takes("b32");
                let [low, high] = [converted(self, low)?, converted(self, high)?];
                let mut parts = [self.resized(low, kind.size())?, self.resized(high, kind.size())?];
                if let [upper] = rest {
                    let upper = self.source(upper, U32)?;
                    parts = [self.compute("pack", unsigned(2), &parts)?, self.resized(upper, 2)?];
                }
                self.assign(to, "pack", U32, &parts)
            }
            _ => Err(opcode.misused()),
        }
    }

    fn dot(
        &mut self,
        opcode: &mut Opcode,
        a_kind: Type,
        to: &Operand<'a>,
        from: &[Operand<'a>],
    ) -> Result<()> {
        let (b_kind, &[a, b, mut sum]) = (opcode.take_type()?, &self.sources(from, U32)?[..])
        else {
            return Err(opcode.misused());
        };
        if (a_kind.size(), b_kind.size()) != (4, 4) {
            return Err(opcode.refusal());
        }
        let count = if opcode.mnemonic == "dp4a" { 4 } else { 2 };
        let first_byte = if count == 2 && opcode.needs("lo hi")? == "hi" { 2 } else { 0 };
        for place in 0..count {
            let mut field = |word, kind, index: u64, bits: u64| {
                let [start, length] = [index * bits, bits].map(|number| self.constant(U32, number));
                self.compute("bfe", kind, &[word, start, length])
            };
            let factors =
                [field(a, a_kind, place, 32 / count)?, field(b, b_kind, first_byte + place, 8)?];
            let product = self.compute("mul.lo", U32, &factors)?;
            sum = self.compute("add", U32, &[sum, product])?;
        }
        self.assign(to, "mov", U32, &[sum])
    }

    /// A list on either side of `mov` stands for the parts of a word, lowest first.
    pub(super) fn copy(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let (kind, [to, from]) = (opcode.take_type()?, operands) else {
            return Err(opcode.misused());
        };
        let (to, from) = (to.items(), from.items());
        let count = match (to.len(), from.len()) {
            (1, count @ (1 | 2 | 4)) | (count @ (2 | 4), 1) if kind.size() >= count => count,
            _ => return Err(opcode.misused()),
        };
        let part = if count == 1 { kind } else { unsigned(kind.size() / count) };
        let parts = self.sources(from, if from.len() == 1 { kind } else { part })?;
        let parts =
            if to.len() == 1 { vec![self.joined(parts)?] } else { self.split(parts[0], count)? };
        let each = if to.len() == 1 { kind } else { part };
        to.iter().zip(parts).try_for_each(|(to, value)| self.assign(to, "mov", each, &[value]))
    }
}
