//! Loads, stores, atomics and copies, and the addresses that they take.

use super::{Opcode, function};
use crate::{
    Result, Type,
    machine::{Access, Action, MOST_ACCESSED, OFFSET_BITS, Register, Space, Update, unsigned},
    ptx::{
        link::Linker,
        operands::{U32, U64},
        routine::Operand,
    },
};

/// They change no value.
const CACHE_HINTS: &str = "weak nc ca cg cs lu cv wb wt L1::evict_normal L1::evict_unchanged L1::evict_first \
    L1::evict_last L1::no_allocate L2::evict_normal L2::evict_first L2::evict_last L2::64B L2::128B L2::256B";
/// The machine does one access after another, which is as strong as any of these.
const ORDERINGS: &str = "volatile relaxed acquire release acq_rel mmio cta cluster gpu sys";

/// Whether an atomic on this type must say that it keeps subnormals.
fn needs_noftz(kind: Type) -> bool {
    kind.format().is_some_and(|format| format.bits() == 16)
}

impl Opcode<'_> {
    pub fn take_space(&mut self) -> Space {
        let read = |word| match word {
            "param" | "param::entry" | "param::func" => Some(Space::Parameters),
            "const" => Some(Space::Constants),
            // With no clusters, each block is one.
            "shared" | "shared::cta" | "shared::cluster" => Some(Space::Shared),
            "local" => Some(Space::Local),
            "global" => Some(Space::Global),
            _ => None,
        };
        self.take_with(read).unwrap_or(Space::Generic)
    }

    /// It gives the operands without a cache policy, and whether an ordering is named.
    pub fn take_hints<'o, T>(&mut self, operands: &'o [T]) -> (&'o [T], bool) {
        while self.takes(CACHE_HINTS) {}
        let is_ordered = std::iter::from_fn(|| self.take_one(ORDERINGS)).count() > 0;
        let policies = usize::from(self.takes("L2::cache_hint") && !operands.is_empty());
        (&operands[..operands.len() - policies], is_ordered)
    }

    /// Checks that a vector has as many elements as the name says.
    fn take_vector<T>(&mut self, elements: &[T], kind: Type) -> Result<()> {
        let count =
            self.take_one("v2 v4 v8").map_or(1, |word| usize::from(word.as_bytes()[1] - b'0'));
        let fits = elements.len() == count
            && count * kind.size() <= MOST_ACCESSED
            && kind != Type::Predicate;
        if fits { Ok(()) } else { Err(self.misused()) }
    }
}

impl<'a> Linker<'a> {
    /// The register that holds the address, and the rest of what the machine needs.
    pub(super) fn locate(
        &mut self,
        address: &Operand<'a>,
        space: Space,
        kind: Type,
    ) -> Result<(Register, Access)> {
        let (register, offset, space) = self.address(address, space)?;
        Ok((register, Access { offset, ..Access::new(space, kind) }))
    }

    pub(super) fn access(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        match opcode.mnemonic {
            "cp" => return self.copy_async(opcode, operands),
            "cvta" | "isspacep" => return self.change_space(opcode, operands),
            _ => {}
        }
        let (space, (operands, polls)) = (opcode.take_space(), opcode.take_hints(operands));
        let (kind, is_untyped) = opcode.take_spelled_type()?;
        let (to, address, values) = match (opcode.mnemonic, operands) {
            ("ld" | "ldu", [to, address]) => (to.items(), address, &[][..]),
            ("st" | "red", [address, value]) => (&[][..], address, std::slice::from_ref(value)),
            ("atom", [to, address, values @ ..]) if !values.is_empty() => {
                (to.items(), address, values)
            }
            _ => return Err(opcode.misused()),
        };
        opcode.take_vector(values.first().map_or(to, Operand::items), kind)?;
        let (address, access) = self.locate(address, space, kind)?;
        let access = Access { is_untyped, polls, ..access };
        match opcode.mnemonic {
            "ld" | "ldu" => self.emit_to(Action::Load(access), to, kind, &[address]),
            "st" => {
                let inputs = [vec![address], self.sources(values[0].items(), kind)?].concat();
                self.emit(Action::Store(access), &[], &inputs);
                Ok(())
            }
            _ if kind.format().is_some() => {
                self.update_floats(opcode, Access { polls: true, ..access }, address, to, values)
            }
            _ => {
                let name = match opcode.needs("add min max and or xor inc dec exch cas")? {
                    own @ ("inc" | "dec" | "exch" | "cas") => format!("atom.{own}"),
                    plain => plain.into(),
                };
                let update = function(&name, kind)?;
                if update.operands.len() != values.len() + 1 || to.len() > 1 {
                    return Err(opcode.misused());
                }
                let inputs = [vec![address], self.sources(values, kind)?].concat();
                self.emit_to(
                    Action::Atomic(Access { polls: true, ..access }, Update::Integer(update)),
                    to,
                    kind,
                    &inputs,
                )
            }
        }
    }

    /// The model of an atomic on one element. Only global memory has `min` and `max`.
    pub(super) fn float_update(&mut self, name: &str, kind: Type) -> Result<Update> {
        let noftz = if needs_noftz(kind) { ".noftz" } else { "" };
        let [global, shared] = match name {
            "add" => ["global", "shared"].map(|space| format!("red.{space}.add{noftz}.{kind}")),
            _ => [(); 2].map(|()| format!("red.global.{name}{noftz}.v2.{kind}")),
        };
        Ok(Update::Float { global: self.float(&global)?, shared: self.float(&shared)? })
    }

    /// Each element of a vector is atomic on its own.
    fn update_floats(
        &mut self,
        opcode: &mut Opcode,
        access: Access,
        address: Register,
        to: &[Operand<'a>],
        values: &[Operand<'a>],
    ) -> Result<()> {
        let [values] = values else { return Err(opcode.misused()) };
        let (kind, values) = (access.kind, values.items());
        let name = opcode.needs(if values.len() > 1 { "add min max" } else { "add" })?;
        if opcode.takes("noftz") != needs_noftz(kind) {
            return Err(opcode.refusal());
        }
        if !to.is_empty() && to.len() != values.len() {
            return Err(opcode.misused());
        }
        let update = self.float_update(name, kind)?;
        let address = self.compute("mov", unsigned(self.size_of(address)), &[address])?;
        for (place, value) in self.sources(values, kind)?.into_iter().enumerate() {
            let offset = access.offset.wrapping_add((place * kind.size()) as u64);
            let old = self.temporary(kind);
            let action = Action::Atomic(Access { offset, ..access }, update.clone());
            self.emit(action, &[old], &[address, value]);
            if let Some(to) = to.get(place) {
                self.assign(to, "mov", kind, &[old])?;
            }
        }
        Ok(())
    }

    /// A copy is done at once, which is one of the times at which a card may do it.
    fn copy_async(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        opcode.needs("async")?;
        if opcode.takes("commit_group wait_group wait_all") {
            return Ok(());
        }
        if (opcode.take_space(), opcode.take_space()) != (Space::Shared, Space::Global) {
            return Err(opcode.refusal());
        }
        let (operands, _) = opcode.take_hints(operands);
        opcode.finish()?;
        let [to, from, size, rest @ ..] = operands else { return Err(opcode.misused()) };
        let size = self.source(size, U32)?;
        let Some(bytes @ (4 | 8 | 16)) = self.code.constant_in(size) else {
            return Err(opcode.misused());
        };
        let is_predicate =
            |index: &usize| self.frame_now().routine.registers[*index].kind == Type::Predicate;
        let length = match rest {
            [] => size,
            [ignores @ (Operand::Register(index) | Operand::Not(index))] if is_predicate(index) => {
                let inputs = [self.constant(U32, 0), size, self.source(ignores, Type::Predicate)?];
                self.compute("selp", U32, &inputs)?
            }
            [length] => self.source(length, U32)?,
            _ => return Err(opcode.misused()),
        };
        let ((target, to), (source, from)) =
            (self.locate(to, Space::Shared, U32)?, self.locate(from, Space::Global, U32)?);
        self.emit(Action::Copy { to, from, bytes: bytes as usize }, &[], &[target, source, length]);
        Ok(())
    }

    fn change_space(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let (space, [to, from]) = (opcode.take_space(), operands) else {
            return Err(opcode.misused());
        };
        if space == Space::Generic || opcode.mnemonic == "cvta" && !opcode.takes("u64") {
            return Err(opcode.refusal());
        }
        let address = self.source(from, U64)?;
        if opcode.mnemonic == "cvta" {
            let base = self.constant(
                U64,
                if opcode.takes("to") { space.base().wrapping_neg() } else { space.base() },
            );
            return self.assign(to, "cvta", U64, &[address, base]);
        }
        let (region, own) = (
            self.compute_with("shr", U64, address, OFFSET_BITS.into())?,
            self.constant(U64, space as u64),
        );
        self.assign(
            to,
            if space == Space::Global { "setp.le" } else { "setp.eq" },
            U64,
            &[own, region],
        )
    }
}
