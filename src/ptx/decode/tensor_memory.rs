//! `tcgen05`: Blackwell's tensor memory, and the tensor cores that work on it.

use std::sync::Arc;

use super::{Opcode, layouts::chunk_at};
use crate::{
    Format::{self, *},
    Result, Type,
    machine::{
        Access, Action, Adder, COLUMN_BYTES, Function, Packing, Region, Register, Scope,
        SharedTile, Space, Start, TENSOR_COLUMNS, TensorProduct, Transfer, Update, WARP,
        address_of, functions, unsigned,
    },
    ptx::{
        link::Linker,
        operands::{U32, U64},
        routine::Operand,
    },
};

const ALONG_K: SharedTile = SharedTile { is_along_k: true, chunk_at };

/// A word has a bit for each 32 columns, which is set while they are free. So it starts as unwritten memory does.
#[rustfmt::skip]
const FUNCTIONS: &[&[Function]] = functions! { T;
    "tcgen05.find" for [u32] (free: T, columns: T) -> T = first_fit(free, columns);
    "tcgen05.alloc" for [u32] (free: T, columns: T) -> T = free & !bits_of(first_fit(free, columns), columns);
    "tcgen05.dealloc" for [u32] (free: T, first: T, columns: T) -> T = free | bits_of(first, columns);
};
const FIND: Function = FUNCTIONS[0][0];
const ALLOCATE: Function = FUNCTIONS[1][0];
const FREE: Function = FUNCTIONS[2][0];

fn bits_of(first: u32, columns: u32) -> u32 {
    (!u32::MAX.unbounded_shl(columns / 32)).unbounded_shl(first / 32)
}

/// All ones, if there is no room.
fn first_fit(free: u32, columns: u32) -> u32 {
    let last = (TENSOR_COLUMNS as u32)
        .checked_sub(columns)
        .filter(|_| columns > 0 && columns.is_multiple_of(32));
    let is_free = |first: &u32| !free & bits_of(*first, columns) == 0;
    last.and_then(|last| (0..=last).step_by(32).find(is_free)).unwrap_or(u32::MAX)
}

/// The lane and the column of a thread's register, from those of its warp's address. Each is what the
/// thread adds to what the register does, and the second half of `16x32bx2` lies further on by an operand.
fn cell(shape: &str, thread: usize, register: usize) -> [usize; 2] {
    match shape {
        "32x32b" => [thread, register],
        "16x32bx2" => [thread % 16, register],
        "16x64b" => [thread / 4 + thread % 2 * 8, thread / 2 % 2 + 2 * register],
        "16x128b" => [thread / 4 + register % 2 * 8, thread % 4 + register / 2 * 4],
        _ => [thread / 4 + register / 2 % 2 * 8, thread % 4 * 2 + register % 2 + register / 4 * 8],
    }
}

/// A kind of product whose descriptor names its types: the bits that must be so, and what they stand for.
struct Variant {
    bits: u64,
    types: [Type; 3],
    /// What the name of its model ends in.
    suffix: &'static str,
}

/// The bits of a descriptor that give the types of a and of b, and all those that must be clear.
const TYPE_BITS: u64 = 0x3f << 7 | 1 << 23 | 1 << 31 | 0x4f;
/// Without scales, they also give the type of the sums.
const UNSCALED_BITS: u64 = 3 << 4 | 3 << 29;
const SATURATES: u64 = 1 << 3;

fn variants(kind: &str, scales: Option<&str>) -> Vec<Variant> {
    const NARROW: &[(u64, Format)] = &[(0, E4M3), (1, E5M2), (3, E2M3), (4, E3M2), (5, E2M1)];
    const UE8M0: u64 = 1 << 23;
    let floats = |factors: &[(u64, Format)], bits: u64, sums: Format, suffix| {
        let pairs = factors.iter().flat_map(|a| factors.iter().map(move |b| (a, b)));
        Vec::from_iter(pairs.map(|((of_a, a), (of_b, b))| Variant {
            bits: bits | of_a << 7 | of_b << 10,
            types: [sums, *a, *b].map(Type::Float),
            suffix,
        }))
    };
    let [to_f16, to_f32] = [(0, F16), (1 << 4, F32)]
        .map(|(bits, sums)| move |factors: &[_]| floats(factors, bits, sums, ""));
    let lists = match (kind, scales) {
        ("f16", None) => vec![to_f16(&[(0, F16)]), to_f32(&[(0, F16)]), to_f32(&[(1, Bf16)])],
        ("tf32", None) => vec![to_f32(&[(2, Tf32)])],
        ("f8f6f4", None) => vec![to_f16(NARROW), to_f32(NARROW)],
        ("mxf8f6f4", Some("" | "block32" | "scale_vec::1X")) => {
            vec![floats(NARROW, UE8M0, F32, ".block_scale.scale_vec::1X.ue8m0")]
        }
        ("mxf4", Some("")) | ("mxf4" | "mxf4nvf4", Some("block32" | "scale_vec::2X")) => {
            vec![floats(&[(1, E2M1)], UE8M0, F32, ".block_scale.scale_vec::2X.ue8m0")]
        }
        ("mxf4nvf4", Some("block16" | "scale_vec::4X")) => {
            vec![floats(&[(1, E2M1)], 0, F32, ".block_scale.scale_vec::4X.ue4m3")]
        }
        ("i8", None) => {
            let integer = |signed: u64, bits| Type::Integer { signed: signed != 0, bits };
            let variant = |choice: u64| Variant {
                bits: 2 << 4 | (choice & 1) << 7 | (choice & 2) << 9 | (choice / 4 * SATURATES),
                types: [integer(1, 32), integer(choice & 1, 8), integer(choice & 2, 8)],
                suffix: "",
            };
            vec![(0..8).map(variant).collect()]
        }
        _ => Vec::new(),
    };
    lists.into_iter().flatten().collect()
}

impl<'a> Linker<'a> {
    pub(super) fn tensor_memory(
        &mut self,
        opcode: &mut Opcode,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        if opcode.takes("fence::before_thread_sync fence::after_thread_sync") {
            return Ok(());
        }
        let name = opcode
            .needs("alloc dealloc relinquish_alloc_permit ld st wait::ld wait::st mma cp commit")?;
        if !matches!(name, "ld" | "st" | "wait::ld" | "wait::st") {
            opcode.needs("cta_group::1")?;
        }
        if !matches!(name, "mma" | "cp" | "commit") {
            opcode.needs("sync").and(opcode.needs("aligned"))?;
            let everyone = self.constant(U32, u64::MAX);
            self.wait_for_warp(everyone);
        }
        match (name, operands) {
            ("relinquish_alloc_permit" | "wait::ld" | "wait::st", []) => Ok(()),
            ("alloc" | "dealloc", [address, columns]) => {
                self.allocate(opcode, name == "alloc", address, columns)
            }
            ("ld", [registers, extreme, rest @ ..]) if opcode.takes("red") => {
                let name = opcode.needs("min max")?;
                let choice = self.take_choice(opcode, name)?;
                let plain = [std::slice::from_ref(registers), rest].concat();
                self.move_cells(opcode, true, &plain)?;
                self.choose(opcode, choice, extreme, registers.items())
            }
            ("ld" | "st", _) => self.move_cells(opcode, name == "ld", operands),
            ("mma", _) => self.multiply_in_memory(opcode, operands),
            ("cp", [to, from]) => {
                let (rows, chunks) = match opcode.needs("128x256b 128x128b 32x128b")? {
                    "32x128b" => opcode.needs("warpx4").map(|_| (WARP, 1))?,
                    shape => (4 * WARP, if shape == "128x256b" { 2 } else { 1 }),
                };
                let inputs = [self.tensor_address(to)?, self.source(from, U64)?];
                let transfer =
                    Transfer::Rows { region: self.tensor_region(), tile: ALONG_K, rows, chunks };
                self.emit(Action::Collective(Arc::new(transfer)), &[], &inputs);
                Ok(())
            }
            // A product is done at once, which is one of the times at which a card may do it.
            ("commit", [barrier]) => {
                opcode.needs("mbarrier::arrive::one").and(opcode.needs("b64"))?;
                self.arrive_once(barrier, opcode.take_space())
            }
            _ => Err(opcode.misused()),
        }
    }

    /// The region after it holds the word that says which columns are free.
    fn tensor_region(&mut self) -> usize {
        *self.tensor_region.get_or_insert_with(|| {
            let sizes = [("tensor memory", TENSOR_COLUMNS * COLUMN_BYTES), ("its free columns", 4)];
            self.code.regions.extend(
                sizes.map(|(name, size)| Region { size, ..Region::empty(name, Scope::Block) }),
            );
            self.code.regions.len() - 2
        })
    }

    fn tensor_address(&mut self, operand: &Operand<'a>) -> Result<Register> {
        let (base, offset) = operand.base_and_offset();
        self.source(base, U32).and_then(|base| self.compute_with("add", U32, base, offset))
    }

    fn allocate(
        &mut self,
        opcode: &mut Opcode,
        takes: bool,
        address: &Operand<'a>,
        columns: &Operand<'a>,
    ) -> Result<()> {
        let (space, _, columns) =
            (opcode.take_space(), opcode.needs("b32")?, self.source(columns, U32)?);
        let word = address_of(self.tensor_region() + 1);
        let (word, access) = (self.constant(U64, word), Access::new(Space::Generic, U32));
        self.once_for_warp(|linker| {
            if !takes {
                let first = linker.source(address, U32)?;
                linker.emit(
                    Action::Atomic(access, Update::Integer(FREE)),
                    &[],
                    &[word, first, columns],
                );
                return Ok(());
            }
            let free = linker.temporary(U32);
            linker.emit(
                Action::Atomic(access, Update::Integer(ALLOCATE)),
                &[free],
                &[word, columns],
            );
            let first = linker.apply(FIND, &[free, columns]);
            let fails = linker.compute_with("setp.eq", U32, first, u64::MAX)?;
            linker.emit_if(
                fails,
                Action::Trap(
                    "tensor memory lacks so many free columns, or they are no multiple of 32",
                ),
            )?;
            let (address, access) = linker.locate(address, space, U32)?;
            linker.emit(Action::Store(access), &[], &[address, first]);
            Ok(())
        })
    }

    /// `tcgen05.ld` and `tcgen05.st`, as an access for each cell.
    fn move_cells(
        &mut self,
        opcode: &mut Opcode,
        loads: bool,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        let shape = opcode.needs("32x32b 16x32bx2 16x64b 16x128b 16x256b")?;
        let (repeats, _) = (opcode.needs("x1 x2 x4 x8 x16 x32 x64 x128")?, opcode.takes("b32"));
        let parts =
            if opcode.takes(if loads { "pack::16b" } else { "unpack::16b" }) { 2 } else { 1 };
        opcode.finish()?;
        let (registers, address, further) = match (loads, operands) {
            (true, [registers, address, further @ ..])
            | (false, [address, further @ .., registers]) => {
                (registers.items(), address, self.sources(further, U32)?)
            }
            _ => return Err(opcode.misused()),
        };
        let of_each = match shape {
            "16x256b" => 4,
            "16x128b" => 2,
            _ => 1,
        };
        if repeats[1..].parse().map(|repeats: usize| repeats * of_each) != Ok(registers.len())
            || further.len() != usize::from(shape == "16x32bx2")
        {
            return Err(opcode.misused());
        }
        let offset = |thread, register| {
            let [lane, column] = cell(shape, thread, register);
            (column * parts * COLUMN_BYTES + 4 * lane) as u64
        };
        let (lane, mut own) =
            (self.lane()?, self.first_cell(address, cell(shape, WARP - 1, 3)[0] + 1)?);
        for bit in 0..WARP.ilog2() {
            let mut step = self.constant(U32, offset(1 << bit, 0));
            if let (4, [columns]) = (bit, &further[..]) {
                step = self.compute_with("mul.lo", U32, *columns, COLUMN_BYTES as u64)?;
            }
            let shifted = self.compute_with("shr", U32, lane, bit.into())?;
            let is_set = self.compute_with("and", U32, shifted, 1)?;
            let step = self.compute("mul.wide", U32, &[is_set, step])?;
            own = self.compute("add", U64, &[own, step])?;
        }
        for (index, register) in registers.iter().enumerate() {
            let access = |part: usize| Access {
                offset: offset(0, index) + (part * COLUMN_BYTES) as u64,
                ..Access::new(Space::Generic, unsigned(4 / parts))
            };
            if !loads {
                let values =
                    self.source(register, U32).and_then(|whole| self.split(whole, parts))?;
                for (part, value) in values.into_iter().enumerate() {
                    self.emit(Action::Store(access(part)), &[], &[own, value]);
                }
            } else if parts == 1 {
                self.emit_to(Action::Load(access(0)), std::slice::from_ref(register), U32, &[own])?;
            } else {
                let halves = [0, 1].map(|part| {
                    let half = self.temporary(unsigned(2));
                    self.emit(Action::Load(access(part)), &[half], &[own]);
                    half
                });
                self.assign(register, "pack", U32, &halves)?;
            }
        }
        Ok(())
    }

    /// The generic address of the cell at which a warp's access to so many lanes begins.
    fn first_cell(&mut self, address: &Operand<'a>, lanes: usize) -> Result<Register> {
        let (address, rank) = (self.tensor_address(address)?, self.fixed(U32, Start::Rank));
        let (lane, column) = (
            self.compute_with("shr", U32, address, 16)?,
            self.compute_with("and", U32, address, 0xffff)?,
        );
        let quarter = self.compute_with("and", U32, rank, 3 * WARP as u64)?;
        let start = self.compute_with("and", U32, lane, !(WARP - lanes) as u64)?;
        let strays = self.compute("setp.ne", U32, &[start, quarter])?;
        self.emit_if(
            strays,
            Action::Trap("a warp reaches beyond its own 32 lanes of tensor memory"),
        )?;
        let column = self.compute_with("mul.wide", U32, column, COLUMN_BYTES as u64)?;
        let lane = self.compute_with("mul.wide", U32, lane, 4)?;
        let (within, region) = (self.compute("add", U64, &[column, lane])?, self.tensor_region());
        self.compute_with("add", U64, within, address_of(region))
    }

    /// Only the descriptor knows the types, so there is an operation for each choice that it has.
    fn multiply_in_memory(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let kind = opcode.take_with(|word| word.strip_prefix("kind::")).unwrap_or_default();
        let scales = opcode.takes("block_scale").then(|| {
            opcode
                .take_one("block16 block32 scale_vec::1X scale_vec::2X scale_vec::4X")
                .unwrap_or_default()
        });
        opcode.finish()?;
        let variants = variants(kind, scales);
        if variants.is_empty() {
            return Err(opcode.refusal());
        }
        let [d, a, b, descriptor, rest @ .., uses_d] = operands else {
            return Err(opcode.misused());
        };
        let has_a_in_shared = !matches!(a, Operand::Offset { is_bracketed: true, .. });
        let mut inputs = vec![
            self.tensor_address(d)?,
            if has_a_in_shared { self.source(a, U64)? } else { self.tensor_address(a)? },
            self.source(b, U64)?,
            self.source(descriptor, U32)?,
            self.source(uses_d, Type::Predicate)?,
        ];
        match (scales, rest) {
            (Some(_), [of_a, of_b]) => {
                inputs.extend([self.tensor_address(of_a)?, self.tensor_address(of_b)?])
            }
            (None, []) => {}
            (None, [Operand::List(disabled)]) => {
                for lanes in self.sources(disabled, U32)? {
                    let has_any = self.compute_with("setp.ne", U32, lanes, 0)?;
                    self.emit_if(
                        has_any,
                        Action::Trap("a product that leaves some lanes out is not supported"),
                    )?;
                }
            }
            _ => return Err(opcode.misused()),
        }
        let mask = TYPE_BITS | if scales.is_none() { UNSCALED_BITS } else { 0 };
        let (chosen, mut is_unknown) =
            (self.compute_with("and", U32, inputs[3], mask)?, self.constant(Type::Predicate, 1));
        for Variant { bits, types: [sums, a, b], suffix } in variants {
            let adder = match sums.format() {
                Some(_) => Adder::Float(
                    self.float(&format!("tcgen05.mma.kind::{kind}.{sums}.{a}.{b}{suffix}"))?,
                ),
                None => Adder::Integer { factors: [a, b], saturates: bits & SATURATES != 0 },
            };
            let least_room = if kind.starts_with("mxf4") { 4 } else { 8 };
            let packings = [a, b]
                .map(|kind| kind.bits() as usize)
                .map(|bits| Packing { bits, room: bits.max(least_room) });
            let product =
                TensorProduct::new(self.tensor_region(), adder, packings, ALONG_K, has_a_in_shared);
            let is_this = self.compute_with("setp.eq", U32, chosen, bits)?;
            is_unknown = self.compute("xor", Type::Predicate, &[is_unknown, is_this])?;
            self.only_if(is_this, |linker| {
                linker.emit(Action::Collective(Arc::new(product)), &[], &inputs);
                Ok(())
            })?;
        }
        self.emit_if(
            is_unknown,
            Action::Trap(
                "the descriptor of this product names types or a mode that are not supported",
            ),
        )
    }
}
