//! The copies of the tensor memory accelerator (TMA), and the tensor maps that steer them.

use std::{mem::offset_of, sync::Arc};

use super::{Opcode, function};
use crate::{
    Format, Result, Type,
    machine::{
        Access, Action, BoxElement, ELEMENTS, MAP_BYTES, Register, Space, TensorMap, Transfer,
        Update,
    },
    ptx::{
        link::Linker,
        operands::{U32, U64},
        routine::Operand,
        unsupported,
    },
};

/// For each field of a map: its name, its offset, its type, and how many axes have one.
const FIELDS: [(&str, usize, Type, u64); 11] = [
    ("global_address", offset_of!(TensorMap, address), U64, 0),
    ("global_stride", offset_of!(TensorMap, strides), U64, 4),
    ("global_dim", offset_of!(TensorMap, sizes), U32, 5),
    ("box_dim", offset_of!(TensorMap, box_sizes), U32, 5),
    ("element_stride", offset_of!(TensorMap, element_strides), U32, 5),
    ("rank", offset_of!(TensorMap, last_axis), U32, 0),
    ("elemtype", offset_of!(TensorMap, element), U32, 0),
    ("interleave_layout", offset_of!(TensorMap, interleave), U32, 0),
    ("swizzle_mode", offset_of!(TensorMap, swizzle), U32, 0),
    ("fill_mode", offset_of!(TensorMap, fills_with_nan), U32, 0),
    ("swizzle_atomicity", offset_of!(TensorMap, atomicity), U32, 0),
];

impl<'a> Linker<'a> {
    /// An address with its offset added, in 64 bits.
    fn whole_address(&mut self, operand: &Operand<'a>, space: Space) -> Result<Register> {
        let (base, offset, own) = self.address(operand, space)?;
        let base = self.resized(base, 8)?;
        self.compute_with("add", U64, base, offset.wrapping_add(own.base() - space.base()))
    }

    pub(super) fn copy_bulk(
        &mut self,
        opcode: &mut Opcode,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        if opcode.takes("mbarrier") {
            return self.arrive_after_copies(opcode, operands);
        }
        opcode.needs("async").and(opcode.needs("bulk"))?;
        if opcode.takes("commit_group wait_group") {
            opcode.takes("read");
            return Ok(());
        }
        let axes = match opcode.takes("tensor") {
            true => Some(usize::from(opcode.needs("1d 2d 3d 4d 5d")?.as_bytes()[0] - b'0')),
            false => None,
        };
        let (spaces, (operands, _)) =
            ([(); 2].map(|()| opcode.take_space()), opcode.take_hints(operands));
        if opcode.takes("prefetch") {
            opcode.takes("tile tile::gather4");
            return opcode.needs("L2").map(drop);
        }
        opcode.takes("cta_group::1");
        let (loads, operands, barrier) = match (spaces, operands) {
            ([Space::Shared, Space::Global], [operands @ .., barrier]) => (
                true,
                operands,
                opcode.needs("mbarrier::complete_tx::bytes").map(|_| Some(barrier))?,
            ),
            ([Space::Global, Space::Shared], _) => {
                (false, operands, opcode.needs("bulk_group").map(|_| None)?)
            }
            _ => return Err(opcode.refusal()),
        };
        let bytes = match axes {
            Some(axes) => self.copy_box(opcode, operands, axes, loads)?,
            None => {
                opcode.finish()?;
                let ([to, from, bytes], [to_space, from_space]) = (operands, spaces) else {
                    return Err(opcode.misused());
                };
                let inputs = [
                    self.whole_address(to, to_space)?,
                    self.whole_address(from, from_space)?,
                    self.source(bytes, U32)?,
                ];
                let transfer = Transfer::Bytes { to: to_space, from: from_space };
                self.emit(Action::Collective(Arc::new(transfer)), &[], &inputs);
                inputs[2]
            }
        };
        barrier.map_or(Ok(()), |barrier| self.complete_bytes(barrier, Space::Shared, bytes))
    }

    /// It gives the register that counts the bytes.
    fn copy_box(
        &mut self,
        opcode: &mut Opcode,
        operands: &[Operand<'a>],
        axes: usize,
        loads: bool,
    ) -> Result<Register> {
        let gathers =
            axes == 2 && opcode.takes(if loads { "tile::gather4" } else { "tile::scatter4" });
        let reduction = match !loads && !gathers && opcode.takes("reduce") {
            true => Some(opcode.needs("add min max inc dec and or xor")?),
            false => None,
        };
        opcode.takes("tile");
        opcode.finish()?;
        let (shared, tensor) = match (loads, operands) {
            (true, [shared, tensor]) | (false, [tensor, shared]) => (shared, tensor),
            _ => return Err(opcode.misused()),
        };
        let [map, indices] = tensor.items() else { return Err(opcode.misused()) };
        if indices.items().len() != if gathers { 5 } else { axes } {
            return Err(opcode.misused());
        }
        let mut inputs = vec![
            self.whole_address(shared, Space::Shared)?,
            self.whole_address(map, Space::Generic)?,
        ];
        inputs.extend(self.sources(indices.items(), U32)?);
        let bytes = self.temporary(U32);
        match reduction {
            Some(name) => self.reduce_box(name, &inputs)?,
            None => {
                let transfer = Transfer::Box { loads, gathers };
                self.emit(Action::Collective(Arc::new(transfer)), &[bytes], &inputs)
            }
        }
        Ok(bytes)
    }

    /// A loop of ordinary atomics. Only the map knows their type, so there is a loop for each that it may be.
    fn reduce_box(&mut self, name: &str, inputs: &[Register]) -> Result<()> {
        let after = self.branch_on_guard()?;
        let (element, offset) = (self.temporary(U32), offset_of!(TensorMap, element) as u64);
        let access = Access { offset, ..Access::new(Space::Generic, U32) };
        self.emit(Action::Load(access), &[element], &[inputs[1]]);
        for (kind, number) in ELEMENTS.iter().zip(0..) {
            let Some((kind, update)) =
                kind.and_then(|(it, _)| Some((it, self.reduction(name, it)?)))
            else {
                continue;
            };
            let ([again, next], zero) =
                ([(); 2].map(|()| self.code.label()), self.constant(U32, 0));
            let is_another = self.compute_with("setp.ne", U32, element, number)?;
            self.emit_if(is_another, Action::Branch(next))?;
            let index = self.compute("mov", U32, &[zero])?;
            let [shared, global, count, value] = [U32, U64, U32, kind].map(|it| self.temporary(it));
            self.code.place(again);
            let action = Action::Collective(Arc::new(BoxElement));
            self.emit(action, &[shared, global, count], &[&[index], inputs].concat());
            self.emit(Action::Load(Access::new(Space::Shared, kind)), &[value], &[shared]);
            self.guard = Some(self.compute_with("setp.ne", U64, global, 0)?);
            self.emit(
                Action::Atomic(Access::new(Space::Global, kind), update),
                &[],
                &[global, value],
            );
            self.guard = None;
            let one = self.constant(U32, 1);
            self.compute_into(index, "add", U32, &[index, one])?;
            let goes_on = self.compute("setp.lt", U32, &[index, count])?;
            self.emit_if(goes_on, Action::Branch(again))?;
            self.emit(Action::Branch(after), &[], &[]);
            self.code.place(next);
        }
        self.emit(
            Action::Trap("this reduction is not supported for the type in its tensor map"),
            &[],
            &[],
        );
        self.code.place(after);
        Ok(())
    }

    fn reduction(&mut self, name: &str, kind: Type) -> Option<Update> {
        match (name, kind.format()) {
            ("add", Some(_)) | ("min" | "max", Some(Format::F16 | Format::Bf16)) => {
                self.float_update(name, kind).ok()
            }
            (_, Some(_)) => None,
            _ if kind.size() < 4 => None,
            ("inc" | "dec", _) => function(&format!("atom.{name}"), kind).ok().map(Update::Integer),
            _ => function(name, kind).ok().map(Update::Integer),
        }
    }

    pub(super) fn tensor_map(
        &mut self,
        opcode: &mut Opcode,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        if opcode.takes("cp_fenceproxy") {
            return self.publish_map(opcode, operands);
        }
        opcode.needs_all(&["replace", "tile", "b1024"])?;
        let field = opcode.take_with(|word| FIELDS.into_iter().find(|(name, ..)| *name == word));
        let (name, offset, kind, axes) = field.ok_or_else(|| opcode.refusal())?;
        let (space, own) = (opcode.take_space(), opcode.take_type()?);
        if name == "global_stride" && self.module.version < [8, 6] {
            return Err(unsupported(
                "a tensor map's stride needs `.version` 8.6: before it, compilers differ on its unit",
            ));
        }
        let (address, axis, value) = match operands {
            [address, value] if axes == 0 => (address, Some(0), value),
            [address, axis, value] => {
                let axis = self.source(axis, U32)?;
                (address, self.code.constant_in(axis).filter(|axis| *axis < axes), value)
            }
            _ => return Err(opcode.misused()),
        };
        let axis = axis.filter(|_| own == kind).ok_or_else(|| opcode.misused())?;
        let ((address, access), value) =
            (self.locate(address, space, kind)?, self.source(value, kind)?);
        let offset = access.offset.wrapping_add(offset as u64 + axis * kind.size() as u64);
        self.emit(Action::Store(Access { offset, ..access }), &[], &[address, value]);
        Ok(())
    }

    fn publish_map(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        opcode.needs_all(&[
            "global",
            "shared::cta",
            "tensormap::generic",
            "release",
            "cta cluster gpu sys",
            "sync",
            "aligned",
        ])?;
        let [to, from, bytes] = operands else { return Err(opcode.misused()) };
        if self.source(bytes, U32)? != self.constant(U32, MAP_BYTES as u64) {
            return Err(opcode.misused());
        }
        let inputs =
            [self.whole_address(to, Space::Global)?, self.whole_address(from, Space::Shared)?];
        self.once_for_warp(|linker| {
            linker.emit(Action::Collective(Arc::new(Transfer::Map)), &[], &inputs);
            Ok(())
        })
    }
}
