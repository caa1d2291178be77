//! MFMA and WMMA, and how their matrices lie in a wave's registers. The layouts are those of AMD's manuals
//! and of its Matrix Instruction Calculator.

use std::sync::Arc;

use super::float::Meaning;
use crate::{
    Format, Mode, Result, Type,
    amdgcn::{
        link::Linker,
        operand::{Cell, Opcode, Operand, Place},
        unsupported,
        values::{BOOL, U32},
    },
    machine::{Action, Adder, Fragment, Register, Source, TileProduct, WARP, unsigned},
};

const NOT_ALL_ACTIVE: &str =
    "a matrix instruction runs while some lanes are inactive, which is not modelled";
const OTHER_OVERFLOW: &str =
    "WMMA with sums in f16 runs after the kernel has changed fp16_ovfl, which is not modelled";

/// Several square products at once, each of `side` rows and columns.
#[derive(Clone, Copy)]
struct Tile {
    side: usize,
    depth: usize,
    blocks: usize,
    wave: usize,
    family: Family,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    /// `rows` neighbouring rows of the sums lie in one lane.
    Mfma {
        rows: usize,
    },
    /// Each group of 16 lanes has all the factors.
    Rdna3,
    Rdna4,
}

impl Tile {
    /// The elements that each lane has of a or b.
    fn factors(self) -> usize {
        if self.family == Family::Rdna3 {
            self.depth
        } else {
            self.side * self.depth * self.blocks / self.wave
        }
    }

    /// A row of a or a column of b, counted through all the blocks, and k.
    fn place_of_factor(self, lane: usize, element: usize) -> [usize; 2] {
        let lines = self.side * self.blocks;
        [lane % lines, (lane / lines * self.factors() + element) % self.depth]
    }

    fn place_of_sum(self, lane: usize, element: usize) -> [usize; 2] {
        let Self { side, wave, .. } = self;
        let (group, groups) = (lane / side, wave / side);
        let (row, block) = match self.family {
            Family::Rdna3 => (element * groups + group, 0),
            Family::Rdna4 => (group * 8 + element, 0),
            Family::Mfma { rows: 1 } if side == 4 => (group / 4, group % 4),
            Family::Mfma { rows } => {
                let row = (element / rows * groups + group) * rows + element % rows;
                (row % side, row / side)
            }
        };
        [block * side + row, block * side + lane % side]
    }

    fn fragment(
        self,
        kind: Type,
        elements: usize,
        place: fn(Self, usize, usize) -> [usize; 2],
    ) -> Fragment {
        let packed = 4 / kind.size().min(4);
        Fragment {
            width: self.wave / WARP,
            registers: elements / packed,
            packed,
            place: Box::new(move |lane, element| place(self, lane, element)),
        }
    }
}

impl<'a> Linker<'a> {
    pub(super) fn matrix(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let [to, a, b, c] = opcode.exactly()?;
        let (adder, [of_a, of_b, of_sums]) = self.adder(opcode)?;
        let tile = self.tile(opcode, of_a, of_sums).ok_or_else(|| opcode.refusal())?;
        let (exec, count) = (self.exec(), tile.side * tile.side * tile.blocks / tile.wave);
        let inactive = self.values.not(exec);
        self.values.emit(Action::Trap(NOT_ALL_ACTIVE), Some(inactive), &[], &[]);
        if self.changes_mode && of_sums == Type::Float(Format::F16) {
            self.check_overflow_mode();
        }
        let sums = tile.fragment(of_sums, count, Tile::place_of_sum);
        let mut inputs = vec![self.values.constant(U32, u64::MAX), self.values.constant(BOOL, 1)];
        let sides = [of_a, of_b]
            .map(|kind| (tile.fragment(kind, tile.factors(), Tile::place_of_factor), kind));
        for (operand, (fragment, kind)) in [a, b].into_iter().zip(&sides) {
            inputs.extend(self.read_matrix(operand, fragment.registers, *kind)?);
        }
        // gfx11 gives a sum of 16 bits a register to itself, and `op_sel` says which half.
        let half = match tile.family == Family::Rdna3 && of_sums.size() == 2 {
            true => Some(Self::half_of_sums(opcode)?),
            false => None,
        };
        let registers = if half.is_some() { count } else { sums.registers };
        let mut start = self.read_matrix(c, registers, of_sums)?;
        if let Some(is_high) = half {
            let halves = Vec::from_iter(start.iter().map(|word| self.values.half(*word, is_high)));
            start = halves.chunks(2).map(|two| self.values.pack(two[0], two[1])).collect();
        }
        inputs.extend(start);
        // Working out where each factor lies takes far longer than one product.
        let product = self
            .products
            .entry(format!("{} {of_a} {of_b} {count}", opcode.name))
            .or_insert_with(|| {
                let sides = sides.map(|(fragment, kind)| {
                    (Source::Registers(fragment), 8 * kind.size() as u32, false)
                });
                Arc::new(TileProduct::new(adder, sides, &sums, 0..tile.depth, 1))
            });
        let product = product.clone();
        let holder = if sums.packed > 1 { U32 } else { of_sums };
        let results = Vec::from_iter((0..sums.registers).map(|_| self.values.temporary(holder)));
        self.values.emit(Action::Collective(product), None, &results, &inputs);
        let words = holder.size() / 4;
        if to.place.count() != Some(registers * words) {
            return Err(opcode.misused());
        }
        (0..registers).try_for_each(|index| {
            let place = to.place.part(index * words, words);
            let Some(is_high) = half else { return self.write(place, results[index]) };
            let sum = self.values.half(results[index / 2], index % 2 == 1);
            self.with_half(place, is_high, sum).and_then(|word| self.write(place, word))
        })
    }

    /// A product is resolved once, and in f16 it depends on this field of MODE.
    fn check_overflow_mode(&mut self) {
        let (now, field) = (self.get(Cell::Mode), Mode::from_bits(0).with_fp16_ovfl(true).bits());
        let changes = self.values.compute_with("xor", U32, now, &[self.mode.bits().into()]);
        let change = self.values.compute_with("and", U32, changes, &[field.into()]);
        let is_changed = self.values.is_not_zero(change);
        self.values.emit(Action::Trap(OTHER_OVERFLOW), Some(is_changed), &[], &[]);
    }

    fn half_of_sums(opcode: &mut Opcode) -> Result<bool> {
        match opcode.take_list("op_sel")?.as_deref() {
            None => Ok(false),
            Some([0, 0, high @ (0 | 1)]) => Ok(*high == 1),
            Some(_) => Err(opcode.misused()),
        }
    }

    fn read_matrix(
        &mut self,
        operand: Operand<'a>,
        registers: usize,
        kind: Type,
    ) -> Result<Vec<Register>> {
        let (holder, words) = (if kind.size() < 4 { U32 } else { kind }, kind.size().div_ceil(4));
        if operand.place.count().is_some_and(|count| count != registers * words) {
            return Err(unsupported(format!("a matrix needs {} registers", registers * words)));
        }
        if let (Place::Constant(_), 2) = (operand.place, kind.size()) {
            // A constant fills both halves.
            let word = self.read_plain(operand, kind)?;
            let half = self.values.half(word, false);
            return Ok(vec![self.values.pack(half, half); registers]);
        }
        (0..registers)
            .map(|index| {
                self.read_plain(
                    Operand { place: operand.place.part(index * words, words), ..operand },
                    holder,
                )
            })
            .collect()
    }

    /// With the types of a, b and the sums.
    fn adder(&mut self, opcode: &mut Opcode<'a>) -> Result<(Adder, [Type; 3])> {
        if opcode.has("i32") {
            let signs = match opcode.name.rsplit(|it: char| it == '_' || it.is_ascii_digit()).nth(1)
            {
                Some("i") if opcode.has("mfma") && opcode.name.ends_with('8') => vec![1, 1],
                Some("iu") if opcode.name.ends_with('8') => {
                    opcode.take_list("neg_lo")?.unwrap_or_default()
                }
                _ => return Err(opcode.refusal()),
            };
            let [a, b] =
                [0, 1].map(|side| Type::Integer { signed: signs.get(side) == Some(&1), bits: 8 });
            return Ok((Adder::Integer { factors: [a, b], saturates: false }, [a, b, unsigned(4)]));
        }
        let suffix = if opcode.has("wmma") && self.values.wave == 64 { ".wave64" } else { "" };
        let instruction = self.resolve(&Meaning::of(format!("{}{suffix}", opcode.name)))?;
        let shape = instruction.dot_shape().ok_or_else(|| opcode.refusal())?;
        Ok((Adder::Float(instruction), [shape.a, shape.b, shape.sum].map(Type::Float)))
    }

    /// The number of blocks is not in every name, but the sums' registers tell it.
    fn tile(&self, opcode: &Opcode, factors: Type, sums: Type) -> Option<Tile> {
        let sizes = opcode
            .name
            .split('_')
            .nth(3)?
            .splitn(3, 'x')
            .map(|size| size.split(char::is_alphabetic).next()?.parse().ok());
        let [side @ (4 | 16 | 32), columns, depth @ 1..=32] =
            sizes.collect::<Option<Vec<usize>>>()?[..]
        else {
            return None;
        };
        let room = if self.major == 11 { 4 } else { sums.size() };
        let (wave, elements) = (self.values.wave, opcode.operands[0].place.count()? * 4 / room);
        let family = match (opcode.has("mfma"), self.major, wave) {
            (true, 9, _) => Family::Mfma { rows: if sums.size() == 8 { 1 } else { 4 } },
            (false, 11, _) if [side, depth] == [16, 16] => Family::Rdna3,
            (false, 12, 32) if [side, depth] == [16, 16] => Family::Rdna4,
            _ => return None,
        };
        let tile = Tile { side, depth, blocks: elements * wave / (side * side), wave, family };
        let fills_wave = match family {
            Family::Mfma { rows } => {
                let per_lane = tile.factors() * factors.size();
                tile.blocks.is_power_of_two()
                    && side * tile.blocks <= wave
                    && depth.is_power_of_two()
                    && [4, 8, 16].contains(&per_lane)
                    && (side * tile.blocks == wave || tile.blocks == 1 || rows == 1)
                    && elements >= rows
            }
            _ => tile.blocks == 1,
        };
        (columns == side && fills_wave).then_some(tile)
    }
}
