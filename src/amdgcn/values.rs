//! Makes the machine's operations. A value is a register that is written once; what is already at hand
//! is not worked out again, so that pairs and lane masks cost nothing where they are only passed on.

use std::{collections::HashMap, sync::Arc};

use super::functions::function;
use crate::{
    Type,
    machine::{AcrossWave, Action, Code, Function, Operation, Register, Start, unsigned},
};

pub(super) const U8: Type = unsigned(1);
pub(super) const U16: Type = unsigned(2);
pub(super) const U32: Type = unsigned(4);
pub(super) const U64: Type = unsigned(8);
pub(super) const BOOL: Type = Type::Predicate;

/// A name and a type, and each input with how often it had been written.
type Recipe = (Arc<str>, Type, Vec<(Register, u32)>);

pub(super) struct Values {
    pub code: Code,
    pub wave: usize,
    /// What the operations that are emitted next are given.
    pub line: usize,
    pub origin: Option<(Arc<str>, u64)>,
    fixed: HashMap<(usize, Start), Register>,
    /// These two hold since the last label.
    known: HashMap<Recipe, Register>,
    recipes: HashMap<Register, Recipe>,
    writes: HashMap<Register, u32>,
}

impl Values {
    pub fn new(wave: usize) -> Self {
        let (origin, fixed, known, recipes, writes) = Default::default();
        Self {
            code: Code { wave: Some(wave), ..Code::new() },
            wave,
            line: 1,
            origin,
            fixed,
            known,
            recipes,
            writes,
        }
    }

    /// The type of a set of lanes.
    pub fn mask_type(&self) -> Type {
        unsigned(self.wave / 8)
    }

    pub fn size_of(&self, value: Register) -> usize {
        self.code.registers[value].bytes
    }

    /// A register that is never written.
    pub fn fixed(&mut self, kind: Type, start: Start) -> Register {
        *self
            .fixed
            .entry((kind.size(), start))
            .or_insert_with(|| self.code.register(kind.size(), start))
    }

    pub fn constant(&mut self, kind: Type, bits: u64) -> Register {
        self.fixed(kind, Start::Constant(bits & kind.mask()))
    }

    /// What hangs on a lane's place in its wave alone.
    pub fn of_lane(&mut self, kind: Type, rule: impl Fn(u32) -> u32) -> Register {
        let (table, tables) =
            (Vec::from_iter((0..self.wave as u32).map(rule)), &mut self.code.lane_tables);
        if table.iter().all(|entry| *entry == table[0]) {
            return self.constant(kind, table[0].into());
        }
        let index = tables.iter().position(|known| *known == table).unwrap_or_else(|| {
            tables.push(table);
            tables.len() - 1
        });
        self.fixed(kind, Start::OfLane(index))
    }

    pub fn lane(&mut self) -> Register {
        self.of_lane(U32, |lane| lane)
    }

    /// The outputs are registers that exist.
    pub fn emit(
        &mut self,
        action: Action,
        guard: Option<Register>,
        outputs: &[Register],
        inputs: &[Register],
    ) {
        outputs.iter().for_each(|output| *self.writes.entry(*output).or_default() += 1);
        let (line, origin) = (self.line, self.origin.clone());
        self.code.operations.push(Operation {
            line,
            origin,
            guard,
            action,
            inputs: inputs.into(),
            outputs: outputs.into(),
        });
    }

    pub fn temporary(&mut self, kind: Type) -> Register {
        self.code.register(kind.size(), Start::Anything)
    }

    /// Other ways lead here, on which no value has been worked out.
    pub fn forget(&mut self) {
        (self.known, self.recipes) = Default::default();
    }

    fn recipe(&self, name: &str, kind: Type, inputs: &[Register]) -> Recipe {
        (
            name.into(),
            kind,
            inputs
                .iter()
                .map(|input| (*input, self.writes.get(input).copied().unwrap_or(0)))
                .collect(),
        )
    }

    /// Notes how a value was made, for [`Self::made_by`].
    pub fn remember(&mut self, value: Register, name: &str, inputs: &[Register]) {
        self.recipes.insert(value, self.recipe(name, BOOL, inputs));
    }

    /// The inputs, if the value was made so and they still hold what they held.
    pub fn made_by(&self, name: &str, value: Register) -> Option<Vec<Register>> {
        let recipe = self.recipes.get(&value).filter(|(own, ..)| **own == *name)?;
        let inputs = Vec::from_iter(recipe.2.iter().map(|(input, _)| *input));
        (self.recipe(name, recipe.1, &inputs) == *recipe).then_some(inputs)
    }

    fn once(
        &mut self,
        name: &str,
        [kind, result]: [Type; 2],
        action: Action,
        inputs: &[Register],
    ) -> Register {
        let recipe = self.recipe(name, kind, inputs);
        if let Some(known) = self.known.get(&recipe) {
            return *known;
        }
        let value = self.temporary(result);
        self.emit(action, None, &[value], inputs);
        self.known.insert(recipe.clone(), value);
        self.recipes.insert(value, recipe);
        value
    }

    /// In every lane, active or not.
    pub fn apply(&mut self, function: Function, inputs: &[Register]) -> Register {
        match inputs.iter().map(|input| self.code.constant_in(*input)).collect::<Option<Vec<_>>>() {
            Some(constants) => self.constant(function.result, function.apply(&constants)),
            None => self.shortcut(&function, inputs).unwrap_or_else(|| {
                self.once(
                    function.name,
                    [function.kind, function.result],
                    Action::Integer(function),
                    inputs,
                )
            }),
        }
    }

    /// For a function that is known to exist.
    pub fn compute(&mut self, name: &str, kind: Type, inputs: &[Register]) -> Register {
        self.apply(function(name, kind).expect("the reader names it"), inputs)
    }

    /// The last operands are constants.
    pub fn compute_with(
        &mut self,
        name: &str,
        kind: Type,
        input: Register,
        constants: &[u64],
    ) -> Register {
        let function = function(name, kind).expect("the reader names it");
        let constants = function.operands[1..]
            .iter()
            .zip(constants)
            .map(|(kind, bits)| self.constant(*kind, *bits));
        let inputs = Vec::from_iter([input].into_iter().chain(constants));
        self.apply(function, &inputs)
    }

    fn shortcut(&mut self, function: &Function, inputs: &[Register]) -> Option<Register> {
        let constant = |input: Register| self.code.constant_in(input);
        match (function.name, inputs) {
            ("mov", [value]) => Some(*value),
            ("add" | "or", &[a, b]) if constant(b) == Some(0) => Some(a),
            ("and", &[a, b]) if a == b || constant(b) == Some(function.kind.mask()) => Some(a),
            ("selp", &[a, b, holds]) => constant(holds).map(|holds| if holds != 0 { a } else { b }),
            ("half", &[whole, is_high]) => {
                self.made_by("pack", whole)?.get(constant(is_high)? as usize).copied()
            }
            ("pack", &[low, high]) => {
                let (low, high) = (self.made_by("half", low)?, self.made_by("half", high)?);
                (low[0] == high[0] && [constant(low[1]), constant(high[1])] == [Some(0), Some(1)])
                    .then_some(low[0])
            }
            ("and" | "or" | "xor" | "andn2" | "orn2", &[a, b])
                if function.result == self.mask_type() =>
            {
                let predicates = [self.made_by("ballot", a)?[0], self.made_by("ballot", b)?[0]];
                let combined = self.compute(function.name, BOOL, &predicates);
                Some(self.ballot(combined))
            }
            _ => None,
        }
    }

    pub fn pack(&mut self, low: Register, high: Register) -> Register {
        self.compute("pack", unsigned(2 * self.size_of(low)), &[low, high])
    }

    pub fn half(&mut self, whole: Register, is_high: bool) -> Register {
        self.compute_with("half", unsigned(self.size_of(whole)), whole, &[is_high.into()])
    }

    /// To 32 bits, from a value of this type.
    pub fn extend(&mut self, value: Register, from: Type) -> Register {
        if from.size() == 4 { value } else { self.compute("widen", from, &[value]) }
    }

    pub fn select(&mut self, holds: Register, a: Register, b: Register) -> Register {
        self.compute("selp", unsigned(self.size_of(a)), &[a, b, holds])
    }

    pub fn and(&mut self, a: Register, b: Register) -> Register {
        self.compute("and", BOOL, &[a, b])
    }

    pub fn not(&mut self, predicate: Register) -> Register {
        self.compute("not", BOOL, &[predicate])
    }

    pub fn is_not_zero(&mut self, value: Register) -> Register {
        self.compute_with("setp.ne", unsigned(self.size_of(value)), value, &[0])
    }

    /// The set of lanes in which a predicate holds.
    pub fn ballot(&mut self, predicate: Register) -> Register {
        self.once(
            "ballot",
            [self.mask_type(); 2],
            Action::AcrossWave(AcrossWave::Ballot),
            &[predicate],
        )
    }

    /// The reverse of [`Self::ballot`].
    pub fn own_bit(&mut self, mask: Register) -> Register {
        match (self.made_by("ballot", mask), self.code.constant_in(mask)) {
            (Some(inputs), _) => inputs[0],
            (_, Some(bits)) => self.of_lane(BOOL, |lane| (bits >> lane & 1) as u32),
            _ => {
                let lane = self.lane();
                self.compute("bitcmp1", self.mask_type(), &[mask, lane])
            }
        }
    }

    /// The value of the lane that `source` names.
    pub fn gather(&mut self, value: Register, source: Register) -> Register {
        if self.code.constant_in(value).is_some() {
            return value;
        }
        self.once(
            "gather",
            [unsigned(self.size_of(value)); 2],
            Action::AcrossWave(AcrossWave::Gather),
            &[value, source],
        )
    }

    /// The last lane whose `target` names this one, or else all ones.
    pub fn sender(&mut self, target: Register) -> Register {
        self.once("invert", [U32; 2], Action::AcrossWave(AcrossWave::Invert), &[target])
    }
}
