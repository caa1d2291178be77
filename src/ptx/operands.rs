//! The registers that operands stand for, and the integer functions that join them up.

use super::{link::Linker, routine::Operand, syntax::number, unsupported};
use crate::{
    Result, Type,
    error::Quoted,
    machine::{Action, Function, Placed, Register, Space, Start, WARP, function, unsigned},
};

pub(super) const U32: Type = Type::U32;
pub(super) const U64: Type = unsigned(8);
pub(super) const S64: Type = Type::Integer { signed: true, bits: 64 };

impl<'a> Linker<'a> {
    /// Into a new register. Nothing else reads that, so it needs no guard.
    pub fn compute(&mut self, name: &str, kind: Type, inputs: &[Register]) -> Result<Register> {
        Ok(self.apply(function(name, kind)?, inputs))
    }

    /// As [`Self::compute`], with a function that has no name in PTX.
    pub fn apply(&mut self, function: Function, inputs: &[Register]) -> Register {
        let (output, guard) = (self.temporary(function.result), self.guard.take());
        self.emit(Action::Integer(function), &[output], inputs);
        self.guard = guard;
        output
    }

    /// As [`Self::compute`], with a constant as the last input.
    pub fn compute_with(
        &mut self,
        name: &str,
        kind: Type,
        input: Register,
        last: u64,
    ) -> Result<Register> {
        let last = self.constant(function(name, kind)?.operands[1], last);
        self.compute(name, kind, &[input, last])
    }

    pub fn compute_into(
        &mut self,
        output: Register,
        name: &str,
        kind: Type,
        inputs: &[Register],
    ) -> Result<()> {
        self.emit(Action::Integer(function(name, kind)?), &[output], inputs);
        Ok(())
    }

    pub fn assign(
        &mut self,
        to: &Operand<'a>,
        name: &str,
        kind: Type,
        inputs: &[Register],
    ) -> Result<()> {
        let function = function(name, kind)?;
        // A function of the unsigned type may stand in for one of the signed.
        let result = if function.result.size() == kind.size() && function.result != Type::Predicate
        {
            kind
        } else {
            function.result
        };
        self.emit_to(Action::Integer(function), std::slice::from_ref(to), result, inputs)
    }

    /// Emits an operation whose results are of this type. A wider register gets them extended.
    pub fn emit_to(
        &mut self,
        action: Action,
        to: &[Operand<'a>],
        kind: Type,
        inputs: &[Register],
    ) -> Result<()> {
        let (mut outputs, mut wider) = (Vec::new(), Vec::new());
        for operand in to {
            let own = match operand {
                Operand::Name("_") => None,
                Operand::Register(_) => Some(self.register(operand, kind)?),
                _ => return Err(self.no_value(operand, "a register that can be written")),
            };
            let exact = own.filter(|own| self.size_of(*own) == kind.size());
            outputs.push(exact.unwrap_or_else(|| self.temporary(kind)));
            wider.extend(own.filter(|_| exact.is_none()).zip(outputs.last().copied()));
        }
        self.emit(action, &outputs, inputs);
        for (own, result) in wider {
            let extended = self.compute("extend", kind, &[result])?;
            self.compute_into(own, "truncate", unsigned(self.size_of(own)), &[extended])?;
        }
        Ok(())
    }

    pub fn size_of(&self, register: Register) -> usize {
        self.code.registers[register].bytes
    }

    /// A register that is at least as wide as this type.
    fn register(&self, operand: &Operand, kind: Type) -> Result<Register> {
        let (Operand::Register(index) | Operand::Not(index)) = operand else {
            return Err(self.no_value(operand, "a register"));
        };
        let (frame, is_predicate) = (self.frame_now(), kind == Type::Predicate);
        let declared = &frame.routine.registers[*index];
        if declared.kind.size() < kind.size() || (declared.kind == Type::Predicate) != is_predicate
        {
            return Err(unsupported(format!(
                "{} is declared as {}, and cannot hold {kind}",
                Quoted(declared.name),
                declared.kind
            )));
        }
        Ok(frame.registers[*index])
    }

    /// The low bits of a register, or its bits with zeros above.
    pub fn resized(&mut self, register: Register, bytes: usize) -> Result<Register> {
        match self.size_of(register) {
            own if own == bytes => Ok(register),
            8 => self.compute("truncate", unsigned(bytes), &[register]),
            own => self
                .compute("extend", unsigned(own), &[register])
                .and_then(|wide| self.resized(wide, bytes)),
        }
    }

    /// The register that holds a source operand of this type.
    pub fn source(&mut self, operand: &Operand<'a>, kind: Type) -> Result<Register> {
        let register = match operand {
            Operand::Register(_) => self.register(operand, kind)?,
            Operand::Not(_) if kind == Type::Predicate => {
                self.compute("not", kind, &[self.register(operand, kind)?])?
            }
            Operand::Number { negated, word } => self.constant(kind, number(*negated, word, kind)?),
            Operand::Offset { base, offset, is_bracketed: false } if kind.size() > 1 => {
                let base = self.source(base, kind)?;
                self.compute_with("add", unsigned(kind.size()), base, *offset)?
            }
            _ if kind == Type::Predicate => return Err(self.no_value(operand, "a predicate")),
            _ => match (self.variable(operand)?, operand) {
                (Some(placed), _) if placed.space == Space::Global && kind.size() < 8 => {
                    return Err(unsupported(
                        "addresses of 32 bits are not supported in global memory",
                    ));
                }
                (Some(placed), _) => self.address_in_space(&placed, kind),
                (None, Operand::Name(name)) => match self.function_address(name) {
                    Some(address) => self.constant(kind, address),
                    None => self.special(name)?,
                },
                _ => return Err(self.no_value(operand, "a value")),
            },
        };
        self.resized(register, kind.size())
    }

    pub fn sources(&mut self, operands: &[Operand<'a>], kind: Type) -> Result<Vec<Register>> {
        operands.iter().map(|operand| self.source(operand, kind)).collect()
    }

    fn address_in_space(&mut self, placed: &Placed, kind: Type) -> Register {
        if !placed.is_dynamic_shared() {
            return self.constant(kind, placed.address - placed.space.base());
        }
        // No other constant may share it, since it is filled in at the end.
        let register = self.code.register(kind.size(), Start::Constant(0));
        self.dynamic_shared.push(register);
        register
    }

    /// The register and the offset of an address, and the space that it is in. A variable knows its own.
    pub fn address(
        &mut self,
        operand: &Operand<'a>,
        space: Space,
    ) -> Result<(Register, u64, Space)> {
        let (base, offset) = operand.base_and_offset();
        if let Some(placed) = self.variable(base)? {
            if ![Space::Generic, placed.space].contains(&space)
                && (space, placed.space) != (Space::Parameters, Space::Local)
            {
                return Err(unsupported(format!("{} lies in another space", Quoted(&placed.name))));
            }
            return Ok((self.address_in_space(&placed, U64), offset, placed.space));
        }
        let is_short = |index: &usize| self.frame_now().routine.registers[*index].kind.size() == 4;
        let kind =
            if matches!(base, Operand::Register(index) if is_short(index)) { U32 } else { U64 };
        let is_in_function =
            space == Space::Parameters && !self.frame_now().routine.function.is_kernel;
        Ok((self.source(base, kind)?, offset, if is_in_function { Space::Local } else { space }))
    }

    pub fn lane(&mut self) -> Result<Register> {
        let rank = self.fixed(U32, Start::Rank);
        self.compute_with("and", U32, rank, WARP as u64 - 1)
    }

    fn special(&mut self, name: &str) -> Result<Register> {
        let (stem, axis) = name.split_once('.').unwrap_or((name, ""));
        let start = match (stem, ["x", "y", "z"].iter().position(|known| *known == axis)) {
            ("%tid", Some(axis)) => Start::Thread(axis),
            ("%ntid", Some(axis)) => Start::BlockSize(axis),
            // With no clusters, each block is one.
            ("%ctaid" | "%clusterid", Some(axis)) => Start::Block(axis),
            ("%nctaid" | "%nclusterid", Some(axis)) => Start::GridSize(axis),
            ("%cluster_ctaid", Some(_)) | ("%cluster_ctarank", None) => Start::Constant(0),
            ("%cluster_nctaid", Some(_)) | ("%cluster_nctarank", None) => Start::Constant(1),
            ("WARP_SZ", None) => Start::Constant(WARP as u64),
            ("%total_smem_size", None) => Start::SharedSize,
            _ => return self.derived_special(name),
        };
        Ok(self.fixed(U32, start))
    }

    fn derived_special(&mut self, name: &str) -> Result<Register> {
        let (ones, lane) = (self.constant(U32, u64::MAX), self.lane()?);
        let from_own = self.compute("shl", U32, &[ones, lane])?;
        let above = self.compute_with("shl", U32, from_own, 1)?;
        match name {
            "%laneid" => Ok(lane),
            "%warpid" => {
                let rank = self.fixed(U32, Start::Rank);
                self.compute_with("shr", U32, rank, WARP.ilog2().into())
            }
            "%lanemask_ge" => Ok(from_own),
            "%lanemask_gt" => Ok(above),
            "%lanemask_lt" => self.compute("not", U32, &[from_own]),
            "%lanemask_le" => self.compute("not", U32, &[above]),
            "%lanemask_eq" => self.compute("xor", U32, &[from_own, above]),
            "%dynamic_smem_size" => {
                let (all, start) =
                    (self.fixed(U32, Start::SharedSize), self.code.register(4, Start::Constant(0)));
                self.dynamic_shared.push(start);
                self.compute("sub", U32, &[all, start])
            }
            "%clock" | "%clock64" | "%globaltimer" | "%smid" | "%nsmid" | "%gridid" => {
                Err(unsupported(format!(
                    "{} is not supported: it differs from run to run, or from card to card",
                    Quoted(name)
                )))
            }
            _ => Err(self.no_value(&Operand::Name(name), "a value")),
        }
    }

    fn no_value(&self, operand: &Operand, wanted: &str) -> crate::Error {
        unsupported(match operand {
            Operand::Name(name) => format!("{} is not declared, or is not supported", Quoted(name)),
            _ => format!("an operand is not {wanted}"),
        })
    }
}
