//! The tensor cores' instructions whose sums lie in registers, and those that move their matrices.

use std::sync::Arc;

use super::{
    Opcode,
    layouts::{Factors, Sums, chunk_at, packing},
};
use crate::{
    Format, Result, Type,
    machine::{
        Action, Adder, Fragment, MatrixMove, Register, SharedTile, Shuffle, Source, TileProduct,
        unsigned,
    },
    ptx::{
        link::Linker,
        operands::{U32, U64},
        routine::Operand,
    },
};

/// The warps of a warpgroup, each with 16 rows.
const WARPGROUP: usize = 4;

impl Opcode<'_> {
    /// M, N and K.
    pub(super) fn take_shape(&mut self, shapes: impl Fn([usize; 3]) -> bool) -> Result<[usize; 3]> {
        let read = |word: &str| {
            let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
            let (n, k) = rest.split_once('k')?;
            Some([m.parse().ok()?, n.parse().ok()?, k.parse().ok()?]).filter(|shape| shapes(*shape))
        };
        self.take_with(read).ok_or_else(|| self.refusal())
    }

    pub(super) fn take_integer_adder(&mut self, factors: [Type; 2], sums: Type) -> Option<Adder> {
        let fits = factors.iter().all(|kind| matches!(kind, Type::Integer { bits: 8, .. }))
            && matches!(sums, Type::Integer { signed: true, bits: 32 });
        fits.then(|| Adder::Integer { factors, saturates: self.takes("satfinite") })
    }
}

impl<'a> Linker<'a> {
    pub(super) fn matrix(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        opcode.needs("sync")?;
        opcode.takes("aligned");
        let mnemonic = opcode.mnemonic;
        match mnemonic {
            "ldmatrix" | "stmatrix" => self.move_matrices(opcode, operands),
            "mma" if opcode.text.contains(".kind::") => self.narrow_mma(opcode, operands),
            "mma" => self.mma(opcode, operands),
            "wmma" if opcode.takes("mma") => self.wmma(opcode, operands),
            "wmma" => self.move_fragment(opcode, operands),
            // A product is done at once, which is one of the times at which a card may do it.
            _ if opcode.takes("fence commit_group wait_group") => Ok(()),
            _ => self.wgmma(opcode, operands),
        }
    }

    fn move_matrices(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let (_, _, count) =
            (opcode.needs("m8n8")?, opcode.needs("b16")?, opcode.needs("x1 x2 x4")?);
        let (to, address, from) = match (opcode.mnemonic, operands) {
            ("ldmatrix", [to, address]) => (to.items(), address, &[][..]),
            ("stmatrix", [address, from]) => (&[][..], address, from.items()),
            _ => return Err(opcode.misused()),
        };
        if count != format!("x{}", to.len() + from.len()) {
            return Err(opcode.misused());
        }
        let (address, access) = self.locate(address, opcode.take_space(), U32)?;
        let inputs =
            [vec![self.constant(U32, u64::MAX), address], self.sources(from, U32)?].concat();
        self.emit_to(
            Action::Collective(Arc::new(MatrixMove { access, transposes: opcode.takes("trans") })),
            to,
            U32,
            &inputs,
        )
    }

    fn mma(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let shape =
            opcode.take_shape(|[m, n, k]| matches!([m, n, k], [8 | 16, 8, 4 | 8 | 16 | 32]))?;
        let [sums, a, b, c] =
            [opcode.take_type()?, opcode.take_type()?, opcode.take_type()?, opcode.take_type()?];
        opcode.needs("row").and(opcode.needs("col"))?;
        let is_voltas = shape == [8, 8, 4] && a == Type::Float(Format::F16);
        if c != sums || shape[2] * a.size() < 16 && !is_voltas || !opcode.text.contains("row.col") {
            return Err(opcode.refusal());
        }
        let adder = opcode.take_integer_adder([a, b], sums).map_or_else(
            || self.matrix_unit(opcode, "mma", shape, [sums, a, b]).map(Adder::Float),
            Ok,
        )?;
        if is_voltas {
            return self.quad_pairs(opcode, adder, sums, operands);
        }
        self.multiply_fragments(opcode, adder, shape, [sums, a, b], operands)
    }

    /// The forms that name a kind: with factors of 4 to 8 bits, and perhaps with block scales.
    fn narrow_mma(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let (text, is_row_col) = (opcode.take_all(), opcode.text.contains("row.col"));
        // The only size that a kind has may be left out.
        let instruction =
            self.float(&match text.contains(".block_scale") && !text.contains(".scale_vec") {
                true if text.contains("kind::mxf8") => format!("{text}.scale_vec::1X"),
                true => format!("{text}.scale_vec::2X"),
                false => text.into(),
            })?;
        let shape =
            instruction.dot_shape().filter(|_| is_row_col).ok_or_else(|| opcode.refusal())?;
        let [d, a, b, c, scales @ ..] = operands else { return Err(opcode.misused()) };
        let (depth, room) = (shape.length, 256 / shape.length as u32);
        let sums =
            Sums { kind: Type::Float(shape.sum), rows: 16, columns: 8 }.fragment(d.items().len());
        let mut inputs = vec![self.constant(U32, u64::MAX), self.constant(Type::Predicate, 1)];
        let mut side = |operand: &Operand<'a>, format: Format, breadth, is_a| {
            for mut word in self.sources(operand.items(), U32)? {
                // In a byte of its own, a factor of 4 bits lies in the middle, and one of 6 at the bottom.
                if format.bits() < room {
                    word = self.compute_with(
                        "shr",
                        U32,
                        word,
                        if format.bits() == 4 { 2 } else { 0 },
                    )?;
                    word = self.compute_with(
                        "and",
                        U32,
                        word,
                        Type::Float(format).mask() * 0x0101_0101,
                    )?;
                }
                inputs.push(word);
            }
            let fragment = Factors { room, breadth, depth, is_a }.fragment(operand.items().len());
            fragment.map(|it| (Source::Registers(it), room, false)).ok_or_else(|| opcode.misused())
        };
        let sides = [side(a, shape.a, 16, true)?, side(b, shape.b, 8, false)?];
        let sums =
            sums.filter(|_| c.items().len() == d.items().len()).ok_or_else(|| opcode.misused())?;
        let mut product = TileProduct::new(Adder::Float(instruction), sides, &sums, 0..depth, 1);
        match (shape.scales, scales) {
            (None, []) => {}
            (Some(_), [of_a, in_a, of_b, in_b]) => {
                inputs.push(self.chosen_scales(opcode, of_a, in_a, 2)?);
                inputs.push(self.chosen_scales(opcode, of_b, in_b, 1)?);
                let fragment = |threads: usize| Fragment {
                    width: 1,
                    registers: 1,
                    packed: 4,
                    place: Box::new(move |lane, block| [lane / 4 + lane % threads * 8, block]),
                };
                product = product.with_scales([fragment(2), fragment(1)], shape.blocks());
            }
            _ => return Err(opcode.misused()),
        }
        inputs.extend(self.sources(c.items(), U32)?);
        self.emit_to(Action::Collective(Arc::new(product)), d.items(), U32, &inputs)
    }

    /// Of each four threads, so many supply scales. A selector names their first byte, and which threads
    /// they are. This brings those scales to the lowest bytes of all four.
    fn chosen_scales(
        &mut self,
        opcode: &Opcode,
        scales: &Operand<'a>,
        selector: &Operand<'a>,
        threads: u64,
    ) -> Result<Register> {
        let [byte, group] = self.sources(selector.items(), unsigned(2))?[..] else {
            return Err(opcode.misused());
        };
        let (byte, group) = (self.resized(byte, 4)?, self.resized(group, 4)?);
        let (scales, shift) = (self.source(scales, U32)?, self.compute_with("shl", U32, byte, 3)?);
        let (offered, lane) = (self.compute("shr", U32, &[scales, shift])?, self.lane()?);
        let own = self.compute_with("and", U32, lane, !(4 - threads))?;
        let further = self.compute_with("mul.lo", U32, group, threads)?;
        let (source, everyone) =
            (self.compute("add", U32, &[own, further])?, self.constant(U32, u64::MAX));
        Ok(self.meet("mma.scales", Shuffle, &[everyone, offered, source], U32))
    }

    /// The model of the instruction with this shape. All other words must have been taken.
    pub(super) fn matrix_unit(
        &mut self,
        opcode: &mut Opcode,
        family: &str,
        [m, n, k]: [usize; 3],
        [sums, a, b]: [Type; 3],
    ) -> Result<crate::Instruction> {
        let rounding = (sums == Type::Float(Format::F64)).then(|| opcode.take_one("rn rz rm rp"));
        let rounding = rounding.flatten().map(|word| format!(".{word}")).unwrap_or_default();
        opcode.finish()?;
        self.float(&match family {
            "mma" => {
                format!("mma.sync.aligned.m{m}n{n}k{k}.row.col{rounding}.{sums}.{a}.{b}.{sums}")
            }
            _ => format!("wgmma.mma_async.sync.aligned.m{m}n{n}k{k}.{sums}.{a}.{b}"),
        })
    }

    /// One instruction after another, until K is done.
    pub(super) fn multiply_fragments(
        &mut self,
        opcode: &Opcode,
        adder: Adder,
        [rows, columns, depth]: [usize; 3],
        [kind, a_kind, b_kind]: [Type; 3],
        operands: &[Operand<'a>],
    ) -> Result<()> {
        let [d, a, b, c] = operands else { return Err(opcode.misused()) };
        let step = match &adder {
            Adder::Float(instruction) => {
                instruction.dot_shape().map_or(depth, |shape| shape.length)
            }
            Adder::Integer { .. } => depth,
        };
        let sums = Sums { kind, rows, columns }
            .fragment(d.items().len())
            .filter(|_| c.items().len() == d.items().len() && depth % step == 0);
        let sums = sums.ok_or_else(|| opcode.misused())?;
        let (word, mut inputs) = (
            packing(kind).0,
            vec![self.constant(U32, u64::MAX), self.constant(Type::Predicate, 1)],
        );
        inputs.extend(
            [
                self.sources(a.items(), packing(a_kind).0)?,
                self.sources(b.items(), packing(b_kind).0)?,
            ]
            .concat(),
        );
        let mut partial = self.sources(c.items(), word)?;
        for first in (0..depth).step_by(step) {
            let side = |operand: &Operand, kind: Type, breadth, is_a| {
                let fragment = Factors { room: kind.bits(), breadth, depth, is_a }
                    .fragment(operand.items().len());
                fragment
                    .map(|fragment| (Source::Registers(fragment), kind.bits(), false))
                    .ok_or_else(|| opcode.misused())
            };
            let sides = [side(a, a_kind, rows, true)?, side(b, b_kind, columns, false)?];
            let action = Action::Collective(Arc::new(TileProduct::new(
                adder.clone(),
                sides,
                &sums,
                first..first + step,
                1,
            )));
            let all = [&inputs[..], &partial].concat();
            if first + step == depth {
                return self.emit_to(action, d.items(), word, &all);
            }
            partial.iter_mut().for_each(|register| *register = self.temporary(word));
            self.emit(action, &partial, &all);
        }
        Ok(())
    }

    fn wgmma(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        opcode.needs("mma_async")?;
        let shape @ [_, columns, depth] = opcode
            .take_shape(|[m, n, k]| m == 64 && n % 8 == 0 && (8..=256).contains(&n) && k <= 32)?;
        let types @ [kind, a_kind, b_kind] =
            [opcode.take_type()?, opcode.take_type()?, opcode.take_type()?];
        let adder = opcode.take_integer_adder([a_kind, b_kind], kind).map_or_else(
            || self.matrix_unit(opcode, "wgmma", shape, types).map(Adder::Float),
            Ok,
        )?;
        let [d, a, b, uses_d, flags @ ..] = operands else { return Err(opcode.misused()) };
        let flags = self
            .sources(flags, U32)?
            .into_iter()
            .map(|flag| self.code.constant_in(flag).map(|bits| bits as i32));
        let is_in_registers = matches!(a, Operand::List(_));
        let (scales, transposes) = match (
            &flags.collect::<Option<Vec<_>>>().ok_or_else(|| opcode.misused())?[..],
            a_kind.size(),
            &adder,
        ) {
            _ if depth * a_kind.size() != 32 => return Err(opcode.refusal()),
            ([], _, Adder::Integer { .. }) => ([1, 1], [0, 0]),
            (&[a @ (1 | -1), b @ (1 | -1)], 1 | 4, Adder::Float(_)) => ([a, b], [0, 0]),
            (&[a @ (1 | -1), b @ (1 | -1), of_b @ (0 | 1)], 2, _) if is_in_registers => {
                ([a, b], [0, of_b])
            }
            (&[a @ (1 | -1), b @ (1 | -1), of_a @ (0 | 1), of_b @ (0 | 1)], 2, _)
                if !is_in_registers =>
            {
                ([a, b], [of_a, of_b])
            }
            _ => return Err(opcode.misused()),
        };
        let shared = |side: usize| {
            Source::Shared(SharedTile { is_along_k: transposes[side] == 0, chunk_at })
        };
        let a_source = match is_in_registers {
            true => Source::Registers(
                Factors { room: a_kind.bits(), breadth: 16, depth, is_a: true }
                    .fragment(a.items().len())
                    .ok_or_else(|| opcode.misused())?,
            ),
            false => shared(0),
        };
        let sums = Sums { kind, rows: 16, columns }
            .fragment(d.items().len())
            .ok_or_else(|| opcode.misused())?;
        let sides =
            [(a_source, a_kind.bits(), scales[0] < 0), (shared(1), b_kind.bits(), scales[1] < 0)];
        let inputs = [
            vec![self.constant(U32, u64::MAX), self.source(uses_d, Type::Predicate)?],
            self.sources(a.items(), if is_in_registers { U32 } else { U64 })?,
            vec![self.source(b, U64)?],
            self.sources(d.items(), U32)?,
        ];
        let product = TileProduct::new(adder, sides, &sums, 0..depth, WARPGROUP);
        self.emit_to(Action::Collective(Arc::new(product)), d.items(), U32, &inputs.concat())
    }
}
