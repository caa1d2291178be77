//! `wmma`, as the `mma` instructions, loads and stores that it is made of.

use super::{
    Opcode,
    layouts::{Factors, Sums, packing},
};
use crate::{
    Format, Result, Type,
    machine::{Access, Action, Adder, Register, unsigned},
    ptx::{
        link::Linker,
        operands::{U32, U64},
        routine::Operand,
    },
};

fn is_wmma_shape(shape: [usize; 3]) -> bool {
    matches!(shape, [16, 16, 16 | 8] | [32, 8, 16] | [8, 32, 16] | [8, 8, 4])
}

impl<'a> Linker<'a> {
    /// ptxas makes it of the widest `mma` that the chip has, except in tf32, where K is always 4.
    pub(super) fn wmma(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let shape = opcode.take_shape(is_wmma_shape)?;
        opcode.needs("row col").and(opcode.needs("row col"))?;
        let types = Vec::from_iter(std::iter::from_fn(|| opcode.take_type().ok()));
        let types @ [sums, a, b] = match types[..] {
            [sums, c] if c == sums => [sums, Type::Float(Format::F16), Type::Float(Format::F16)],
            [sums, a, b, c] if c == sums => [sums, a, b],
            _ => return Err(opcode.refusal()),
        };
        let step = match (a.format(), self.chip.compute_capability()) {
            (Some(Format::Tf32), _) => [16, 8, 4],
            (Some(Format::F64), _) | (_, Some(..75)) => [8, 8, 4],
            (_, Some(..80)) => [16, 8, 8],
            _ => [16, 8, 16],
        };
        let adder = opcode
            .take_integer_adder([a, b], sums)
            .map_or_else(|| self.matrix_unit(opcode, "mma", step, types).map(Adder::Float), Ok)?;
        self.multiply_fragments(opcode, adder, shape, types, operands)
    }

    /// `wmma.load` and `wmma.store`, as an access for each element.
    pub(super) fn move_fragment(
        &mut self,
        opcode: &mut Opcode,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        let (loads, role) = (opcode.needs("load store")? == "load", opcode.needs("a b c d")?);
        let ([rows, columns, depth], is_by_rows) =
            (opcode.take_shape(is_wmma_shape)?, opcode.needs("row col")? == "row");
        let (space, kind) = (opcode.take_space(), opcode.take_type()?);
        let (registers, address, stride) = match operands {
            [registers, address, stride @ ..] if loads && stride.len() < 2 => {
                (registers.items(), address, stride.first())
            }
            [address, registers, stride @ ..] if stride.len() < 2 => {
                (registers.items(), address, stride.first())
            }
            _ => return Err(opcode.misused()),
        };
        // A fragment of b counts its columns first.
        let (fragment, size, runs_along) = match role {
            _ if kind == Type::Predicate || depth * kind.size() < 16 => {
                return Err(opcode.refusal());
            }
            "a" => (
                Factors { room: kind.bits(), breadth: rows, depth, is_a: true }
                    .fragment(registers.len()),
                [rows, depth],
                usize::from(is_by_rows),
            ),
            "b" => (
                Factors { room: kind.bits(), breadth: columns, depth, is_a: false }
                    .fragment(registers.len()),
                [columns, depth],
                usize::from(!is_by_rows),
            ),
            _ => (
                Sums { kind, rows, columns }.fragment(registers.len()),
                [rows, columns],
                usize::from(is_by_rows),
            ),
        };
        let fragment = fragment.ok_or_else(|| opcode.misused())?;
        let stride = match stride {
            Some(stride) => self.source(stride, U32)?,
            None => self.constant(U32, size[runs_along] as u64),
        };
        let (base, access) = self.locate(address, space, unsigned(kind.size()))?;
        let (base, lane) = (self.resized(base, 8)?, self.lane()?);
        let spacing = (fragment.place)(1, 0)[1] as u64;
        let own = [
            self.compute_with("shr", U32, lane, 2)?,
            self.compute_with("and", U32, lane, 3)
                .and_then(|it| self.compute_with("mul.lo", U32, it, spacing))?,
        ];
        let (word, mut values) = (packing(kind).0, Vec::new());
        let everyone = self.constant(U32, u64::MAX);
        self.wait_for_warp(everyone);
        for (index, register) in registers.iter().enumerate() {
            let mut parts = if loads {
                Vec::new()
            } else {
                self.source(register, word).and_then(|whole| self.split(whole, fragment.packed))?
            };
            for part in 0..fragment.packed {
                let place = (fragment.place)(0, index * fragment.packed + part);
                let address = self.element_address(
                    base,
                    [own[1 - runs_along], stride, own[runs_along]],
                    place[1 - runs_along],
                    kind,
                )?;
                let access = Access {
                    offset: access.offset.wrapping_add((place[runs_along] * kind.size()) as u64),
                    ..access
                };
                if loads {
                    parts.push(self.temporary(kind));
                    self.emit(Action::Load(access), &parts[part..], &[address]);
                } else {
                    self.emit(Action::Store(access), &[], &[address, parts[part]]);
                }
            }
            values.extend(loads.then(|| self.joined(parts)).transpose()?);
        }
        registers
            .iter()
            .zip(values)
            .try_for_each(|(to, value)| self.assign(to, "mov", word, &[value]))
    }

    /// base + ((line + further) * stride + along) elements.
    fn element_address(
        &mut self,
        base: Register,
        [line, stride, along]: [Register; 3],
        further: usize,
        kind: Type,
    ) -> Result<Register> {
        let line = self.compute_with("add", U32, line, further as u64)?;
        let index = self
            .compute("mul.lo", U32, &[line, stride])
            .and_then(|start| self.compute("add", U32, &[start, along]))?;
        let bytes = self.compute_with("mul.wide", U32, index, kind.size() as u64)?;
        self.compute("add", U64, &[base, bytes])
    }
}
