//! Reads and writes a wave's registers. A write only notes its value, and the register itself gets that
//! before a branch or a change of EXEC. So most values never pass through their register at all.

use std::collections::{BTreeMap, HashMap};

use super::{
    functions::function,
    link::Linker,
    operand::{Cell, Operand, Place, VCC},
    unsupported,
    values::{BOOL, U32, U64},
};
use crate::{
    Result, Type,
    machine::{Action, Register, Start, unsigned},
    program::amd_literal::literal,
};

#[derive(Default)]
pub(super) struct Registers {
    /// The machine's register for each.
    homes: HashMap<Cell, Register>,
    /// What each is known to hold; for a vector register, only in the active lanes.
    held: HashMap<Cell, Register>,
    /// Those of them that have yet to get it.
    pending: BTreeMap<Cell, Register>,
    /// The writes of an instruction that does two things at once, until both have read.
    pub delayed: Option<Vec<(Cell, Register)>>,
}

impl<'a> Linker<'a> {
    fn home(&mut self, cell: Cell) -> Register {
        let bytes = if matches!(cell, Cell::Exec | Cell::Scc) { 1 } else { 4 };
        *self
            .registers
            .homes
            .entry(cell)
            .or_insert_with(|| self.values.code.register(bytes, Start::Unwritten))
    }

    pub fn get(&mut self, cell: Cell) -> Register {
        self.registers.held.get(&cell).copied().unwrap_or_else(|| self.home(cell))
    }

    pub fn exec(&mut self) -> Register {
        self.get(Cell::Exec)
    }

    pub fn copy(&mut self, to: Register, from: Register, guard: Option<Register>) {
        let copy =
            function("mov", unsigned(self.values.size_of(to))).expect("any size can be copied");
        self.values.emit(Action::Integer(copy), guard, &[to], &[from]);
    }

    pub fn set(&mut self, cell: Cell, mut value: Register) {
        // A register of the wave may change before this write takes place.
        if self.values.code.registers[value].start == Start::Unwritten {
            let register = value;
            value = self.values.temporary(unsigned(self.values.size_of(register)));
            self.copy(value, register, None);
        }
        if let Some(delayed) = &mut self.registers.delayed {
            return delayed.push((cell, value));
        }
        if cell == Cell::Exec {
            self.settle(|cell| matches!(cell, Cell::Vector(_)));
            self.registers.held.retain(|cell, _| !matches!(cell, Cell::Vector(_)));
        }
        self.registers.held.insert(cell, value);
        self.registers.pending.insert(cell, value);
    }

    /// Carries out the pending writes to some registers.
    pub fn settle(&mut self, is_chosen: impl Fn(Cell) -> bool) {
        let chosen =
            Vec::from_iter(self.registers.pending.extract_if(.., |cell, _| is_chosen(*cell)));
        for (cell, value) in chosen {
            let (home, guard) =
                (self.home(cell), matches!(cell, Cell::Vector(_)).then(|| self.exec()));
            self.copy(home, value, guard);
        }
    }

    /// Before a place that other ways lead to.
    pub fn settle_and_forget(&mut self) {
        self.settle(|_| true);
        self.registers.held = HashMap::new();
        self.values.forget();
    }

    /// A vector register, in its inactive lanes too.
    pub fn whole(&mut self, place: Place) -> Result<Register> {
        let Place::Vectors(index, 1) = place else {
            return Err(unsupported("an operand must be one vector register"));
        };
        self.settle(|cell| cell == Cell::Vector(index));
        Ok(self.home(Cell::Vector(index)))
    }

    /// Writes its inactive lanes too.
    pub fn set_whole(&mut self, place: Place, value: Register) -> Result<()> {
        let home = self.whole(place)?;
        self.registers.held.retain(|cell, _| self.registers.homes.get(cell) != Some(&home));
        self.copy(home, value, None);
        Ok(())
    }

    pub fn vcc(&self) -> Place<'a> {
        Place::Scalars(VCC, self.values.wave / 32)
    }

    pub fn exec_mask(&self) -> Place<'a> {
        Place::Exec(0, self.values.wave / 32)
    }

    fn check_count(place: Place, wanted: usize) -> Result<()> {
        match place.count() {
            Some(count) if count != wanted => {
                Err(unsupported(format!("an operand has {count} registers, and needs {wanted}")))
            }
            _ => Ok(()),
        }
    }

    /// One of a place's registers.
    fn word(&mut self, place: Place<'a>, index: usize) -> Result<Register> {
        Ok(match place {
            Place::Vectors(first, _) => self.get(Cell::Vector(first + index)),
            Place::Scalars(first, _) => self.get(Cell::Scalar(first + index)),
            Place::Exec(first, _) => {
                let exec = self.exec();
                match (self.values.ballot(exec), self.values.wave, first + index) {
                    (mask, 64, word) => self.values.half(mask, word == 1),
                    (mask, _, 0) => mask,
                    _ => self.values.constant(U32, 0),
                }
            }
            Place::Scc if index == 0 => {
                let scc = self.get(Cell::Scc);
                self.values.compute("widen", BOOL, &[scc])
            }
            Place::Aperture(space) => self.values.constant(U32, space.base() >> (32 * index)),
            _ => self.values.constant(U32, 0),
        })
    }

    /// A value of 16 bits or fewer lies at the bottom of 32. A predicate is this lane's bit of a mask.
    pub fn read(&mut self, place: Place<'a>, kind: Type) -> Result<Register> {
        if kind == BOOL {
            let mask = self.read(place, self.values.mask_type())?;
            return Ok(self.values.own_bit(mask));
        }
        let wide = unsigned(kind.size().max(4));
        Self::check_count(place, wide.size() / 4)?;
        if let Place::Constant(text) = place {
            return self.literal(text, kind).map(|bits| self.values.constant(wide, bits));
        }
        let low = self.word(place, 0)?;
        if wide == U64 {
            self.word(place, 1).map(|high| self.values.pack(low, high))
        } else {
            Ok(low)
        }
    }

    /// Each of its registers.
    pub fn read_words(&mut self, place: Place<'a>, count: usize) -> Result<Vec<Register>> {
        Self::check_count(place, count)?;
        (0..count).map(|index| self.read(place.part(index, 1), U32)).collect()
    }

    /// For an operand that takes no modifier.
    pub fn read_plain(&mut self, operand: Operand<'a>, kind: Type) -> Result<Register> {
        if operand.has_sign_modifiers() || operand.is_sign_extended || operand.is_high.is_some() {
            return Err(unsupported(
                "an operand has a modifier that this instruction does not take",
            ));
        }
        self.read(operand.place, kind)
    }

    /// What is no number names a symbol.
    fn literal(&mut self, text: &'a str, kind: Type) -> Result<u64> {
        literal(text, kind).unwrap_or_else(|| self.relocated(text))
    }

    /// The value has 32 or 64 bits.
    pub fn write(&mut self, place: Place, value: Register) -> Result<()> {
        let size = self.values.size_of(value);
        Self::check_count(place, size / 4)?;
        match place {
            Place::Nothing => {}
            Place::Exec(0, count) if 32 * count == self.values.wave => {
                let exec = self.values.own_bit(value);
                self.set(Cell::Exec, exec);
            }
            Place::Vectors(..) | Place::Scalars(..) | Place::Exec(..) if size == 8 => {
                let halves = [false, true].map(|is_high| self.values.half(value, is_high));
                self.write_words(place, &halves)?;
            }
            Place::Vectors(index, _) => self.set(Cell::Vector(index), value),
            Place::Scalars(index, _) => self.set(Cell::Scalar(index), value),
            Place::Exec(..) if self.values.wave == 32 => {}
            Place::Exec(index, _) => {
                let mut halves = self.read_words(Place::Exec(0, 2), 2)?;
                halves[index] = value;
                let mask = self.values.pack(halves[0], halves[1]);
                self.write(Place::Exec(0, 2), mask)?;
            }
            _ => return Err(unsupported("the result needs a register")),
        }
        Ok(())
    }

    pub fn write_words(&mut self, place: Place, words: &[Register]) -> Result<()> {
        Self::check_count(place, words.len())?;
        words
            .iter()
            .enumerate()
            .try_for_each(|(index, word)| self.write(place.part(index, 1), *word))
    }

    /// Sets a mask to the active lanes in which a predicate holds.
    pub fn write_mask(&mut self, place: Place, predicate: Register) -> Result<()> {
        let exec = self.exec();
        let active = self.values.and(predicate, exec);
        let mask = self.values.ballot(active);
        self.write(place, mask)
    }

    /// Keeps the other half.
    pub fn with_half(
        &mut self,
        place: Place<'a>,
        is_high: bool,
        value: Register,
    ) -> Result<Register> {
        let other = self.read(place, U32).map(|old| self.values.half(old, !is_high))?;
        Ok(if is_high { self.values.pack(other, value) } else { self.values.pack(value, other) })
    }
}
