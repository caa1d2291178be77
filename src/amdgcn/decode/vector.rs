//! The vector instructions on integers and bits.

use super::selection::Selection;
use crate::{
    Result, Type,
    amdgcn::{
        functions::{Integer, function},
        link::Linker,
        operand::{Cell, M0, Opcode, Operand, Place},
        unsupported,
        values::{BOOL, U32},
    },
    machine::{Action, Function, Register, unsigned},
};

impl<'a> Linker<'a> {
    pub(super) fn vector(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let mut name = Integer::named(&opcode.name).ok_or_else(|| opcode.refusal())?;
        let (kind, operands) = (name.kind, opcode.operands.clone());
        let [to, from @ ..] = &operands[..] else { return Err(opcode.misused()) };
        if name.stem.starts_with("accvgpr") {
            name.stem = "mov".into();
        }
        match (&*name.stem, from) {
            ("cndmask", [a, b, mask @ ..]) if mask.len() < 2 => {
                let (selection, holds) = (
                    self.selection(opcode, &[kind; 2], kind)?,
                    self.read(mask.first().map_or(self.vcc(), |it| it.place), BOOL)?,
                );
                let [a, b] = [(0, a), (1, b)].map(|(index, it)| {
                    self.source(&selection, index, *it, kind)
                        .map(|value| self.with_signs(it, value))
                });
                let chosen = self.values.select(holds, b?, a?);
                self.deliver(&selection, *to, chosen)
            }
            (stem, _) if stem.starts_with("cmp") && (2..=3).contains(&operands.len()) => {
                let (selection, inputs) =
                    self.integers(opcode, &operands[operands.len() - 2..], &[kind; 2], BOOL)?;
                let holds = stem
                    .split_once('_')
                    .and_then(|(_, relation)| self.compare(relation, kind, [inputs[0], inputs[1]]));
                self.deliver_comparison(opcode, &selection, holds.ok_or_else(|| opcode.refusal())?)
            }
            ("add" | "sub" | "addc" | "subb", [carry, from @ ..])
                if from.len() >= 2 && kind.size() == 4 =>
            {
                let (selection, mut inputs) =
                    self.integers(opcode, from, &[U32, U32, BOOL][..from.len().min(3)], U32)?;
                inputs.resize(3, self.values.constant(BOOL, 0));
                inputs[..2].rotate_left(name.is_reversed.into());
                let subtracts = name.stem.starts_with("sub");
                let (mut result, carries) =
                    self.with_carry(subtracts, [inputs[0], inputs[1], inputs[2]]);
                if opcode.takes("clamp") {
                    let limit = if subtracts { 0 } else { u32::MAX };
                    let limit = self.values.constant(U32, limit.into());
                    result = self.values.select(carries, limit, result);
                }
                self.deliver(&selection, *to, result)?;
                self.write_mask(carry.place, carries)
            }
            ("mad", [carry, from @ ..]) if kind.size() == 4 => {
                let (selection, inputs) =
                    self.integers(opcode, from, &[kind, kind, unsigned(8)], unsigned(8))?;
                let [result, carries] =
                    ["mad.wide", "mad.carry"].map(|name| self.values.compute(name, kind, &inputs));
                self.deliver(&selection, *to, result)?;
                self.write_mask(carry.place, carries)
            }
            ("swap", [other]) if kind.size() >= 2 => {
                let (selection, inputs) = self.integers(opcode, &operands, &[kind; 2], kind)?;
                self.deliver(&selection, *to, inputs[1])?;
                self.deliver(&selection, *other, inputs[0])
            }
            ("bitop3", _) if kind.size() == 4 => {
                let table = opcode.take_number("bitop3")?.unwrap_or(0) as u8;
                let (selection, mut inputs) = self.integers(opcode, from, &[U32; 3], U32)?;
                inputs.push(self.values.constant(U32, table.into()));
                let result = self.values.compute("lop3", U32, &inputs);
                self.deliver(&selection, *to, result)
            }
            ("movrels" | "movreld", [from]) => {
                self.indexed(name.stem == "movreld", to.place, *from)
            }
            _ if opcode.name.starts_with("v_pk_") => self.on_pairs(opcode, name),
            _ => {
                let mut from = from.to_vec();
                if name.stem == "dot4c" {
                    (name.stem, from) = ("dot4".into(), [&from[..], &[*to]].concat());
                }
                let own = Self::function_of(opcode, &name)?;
                let mut types = own.operands.to_vec();
                types[..2.min(own.operands.len())].rotate_left(name.is_reversed.into());
                let (selection, mut inputs) = self.integers(opcode, &from, &types, own.result)?;
                inputs[..2.min(types.len())].rotate_left(name.is_reversed.into());
                let result = self.values.apply(own, &inputs);
                self.deliver(&selection, *to, result)
            }
        }
    }

    /// With `clamp`, a sum or a difference saturates.
    fn function_of(opcode: &mut Opcode, name: &Integer) -> Result<Function> {
        let own = if opcode.takes("clamp") {
            function(&format!("{}.sat", name.stem), name.kind)
        } else {
            name.function()
        };
        own.filter(|own| own.result != BOOL).ok_or_else(|| opcode.refusal())
    }

    fn integers(
        &mut self,
        opcode: &mut Opcode<'a>,
        from: &[Operand<'a>],
        types: &[Type],
        result: Type,
    ) -> Result<(Selection, Vec<Register>)> {
        if from.len() != types.len() || from.iter().any(Operand::has_sign_modifiers) {
            return Err(opcode.misused());
        }
        let selection = self.selection(opcode, types, result)?;
        let inputs =
            (0..types.len()).map(|index| self.source(&selection, index, from[index], types[index]));
        inputs.collect::<Result<_>>().map(|inputs| (selection, inputs))
    }

    /// `abs`, and then `neg`, on the top bit.
    pub(super) fn with_signs(&mut self, operand: &Operand, mut value: Register) -> Register {
        let kind = unsigned(self.values.size_of(value));
        let sign = 1 << (kind.bits() - 1);
        for (name, bits, is_set) in
            [("and", !sign, operand.is_absolute), ("xor", sign, operand.is_negated)]
        {
            if is_set && kind.size() > 1 {
                value = self.values.compute_with(name, kind, value, &[bits]);
            }
        }
        value
    }

    /// For each half of a packed result, the half of each source that `op_sel` and `op_sel_hi` choose.
    pub(super) fn halves(
        &mut self,
        opcode: &mut Opcode<'a>,
        pair: Type,
    ) -> Result<[Vec<Register>; 2]> {
        let sources = opcode.operands[1..].to_vec();
        let wholes = sources
            .iter()
            .map(|source| self.read_plain(*source, pair))
            .collect::<Result<Vec<_>>>()?;
        let mut chosen = |name, default| {
            let digits = opcode.take_list(name)?.unwrap_or(vec![default; wholes.len()]);
            if digits.len() != wholes.len() {
                return Err(opcode.misused());
            }
            Ok(Vec::from_iter(
                wholes
                    .iter()
                    .zip(digits)
                    .map(|(whole, digit)| self.values.half(*whole, digit != 0)),
            ))
        };
        Ok([chosen("op_sel", 0)?, chosen("op_sel_hi", 1)?])
    }

    fn on_pairs(&mut self, opcode: &mut Opcode<'a>, name: Integer) -> Result<()> {
        let results = match (opcode.name == "v_pk_mov_b32", name.kind.size()) {
            (true, _) => {
                let [low, _] = self.halves(opcode, Type::pair(crate::Format::F32))?;
                low.try_into().map_err(|_| opcode.misused())?
            }
            (false, 2) => {
                let (own, halves) = (Self::function_of(opcode, &name)?, self.halves(opcode, U32)?);
                if own.operands != vec![own.operands[0]; halves[0].len()] && own.name != "ashr"
                    || own.operands.len() != halves[0].len()
                    || own.result.size() != 2
                {
                    return Err(opcode.misused());
                }
                halves.map(|mut inputs| {
                    inputs.rotate_left(name.is_reversed.into());
                    self.values.apply(own, &inputs)
                })
            }
            _ => return Err(opcode.refusal()),
        };
        let [low, high] = results;
        let pair = self.values.pack(low, high);
        self.write(opcode.operands[0].place, pair)
    }

    /// A move from or to the register that lies M0 further on.
    fn indexed(&mut self, is_to: bool, to: Place<'a>, from: Operand<'a>) -> Result<()> {
        /// The longest array that a compiler keeps in registers.
        const MOST: usize = 32;
        let Place::Vectors(first, 1) = (if is_to { to } else { from.place }) else {
            return Err(unsupported("only a vector register can be indexed"));
        };
        let (index, mut value) = (self.get(Cell::Scalar(M0)), self.read_plain(from, U32)?);
        let (exec, limit) = (self.exec(), self.values.constant(U32, MOST as u64));
        let is_beyond = self.values.compute("setp.le", U32, &[limit, index]);
        let strays = self.values.and(is_beyond, exec);
        self.values.emit(
            Action::Trap("M0 indexes more than 32 registers, which is not supported"),
            Some(strays),
            &[],
            &[],
        );
        for offset in 0..MOST {
            let (is_meant, cell) = (
                self.values.compute_with("setp.eq", U32, index, &[offset as u64]),
                Cell::Vector(first + offset),
            );
            let own = self.get(cell);
            if is_to {
                let kept = self.values.select(is_meant, value, own);
                self.set(cell, kept);
            } else {
                value = self.values.select(is_meant, own, value);
            }
        }
        if is_to { Ok(()) } else { self.write(to, value) }
    }
}
