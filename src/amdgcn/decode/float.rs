//! The floating-point instructions. Each is the chip's own model, under the wave's MODE.

use std::sync::Arc;

use crate::{
    Evidence, Format, Instruction, Mode, Result, Type,
    amdgcn::{
        expression::integer,
        link::Linker,
        operand::{Cell, Opcode, Operand, Place},
        unsupported,
        values::{BOOL, U16, U32},
    },
    error::Quoted,
    machine::{Action, Modal, Register, unsigned},
};

const SCALAR_BASIS: &str = "the manual, by which the scalar unit computes as the vector unit does";

/// An instruction of the chip's, and the name that the kernel knows it by if that is another.
#[derive(Clone)]
pub(super) struct Meaning {
    pub text: String,
    pub alias: Option<(String, Option<(Evidence, &'static str)>)>,
}

impl Meaning {
    pub fn of(text: String) -> Self {
        Self { text, alias: None }
    }

    pub fn under(&self, chip: crate::Chip, mode: Mode) -> Result<Instruction> {
        let own = chip.instruction_in(&self.text, mode)?;
        let Some((name, evidence)) = &self.alias else { return Ok(own) };
        let modifiers = own.name().find(' ').map_or("", |blank| &own.name()[blank..]);
        Ok(own.renamed(format!("{name}{modifiers}"), *evidence))
    }
}

/// A modifier with a digit for each operand, unless all are zero.
fn list(name: &str, digits: impl Iterator<Item = bool>) -> String {
    let digits = Vec::from_iter(digits.map(|is_set| if is_set { "1" } else { "0" }));
    if digits.contains(&"1") { format!(" {name}:[{}]", digits.join(",")) } else { String::new() }
}

fn signs(sources: &[Operand]) -> String {
    list("neg", sources.iter().map(|it| it.is_negated))
        + &list("abs", sources.iter().map(|it| it.is_absolute))
}

fn accumulates(opcode: &Opcode) -> bool {
    ["fmac", "mac", "dot2c", "dot2acc", "pkaccum"].iter().any(|word| opcode.has(word))
}

/// From gfx11 on, a dot instruction may find an inline constant in both halves of a word, where others find zeros above it.
fn check_upper_half(source: Operand) -> Result<()> {
    match source.place {
        Place::Constant(text)
            if integer(text).is_none_or(|it| it != 0 && (-16..=64).contains(&it)) =>
        {
            Err(unsupported(format!(
                "a dot instruction reads the upper half of the constant {}, which is not modelled",
                Quoted(text)
            )))
        }
        _ => Ok(()),
    }
}

impl<'a> Linker<'a> {
    pub(super) fn resolve(&mut self, meaning: &Meaning) -> Result<Instruction> {
        let key =
            format!("{} {}", meaning.text, meaning.alias.as_ref().map_or("", |(name, _)| name));
        if !self.instructions.contains_key(&key) {
            self.instructions.insert(key.clone(), meaning.under(self.chip, self.mode)?);
        }
        Ok(self.instructions[&key].clone())
    }

    /// It gives each result.
    fn run(
        &mut self,
        meaning: Meaning,
        guard: Register,
        inputs: &[Register],
    ) -> Result<Vec<Register>> {
        let (instruction, chip) = (self.resolve(&meaning)?, self.chip);
        let results =
            Vec::from_iter(instruction.results().iter().map(|kind| self.values.temporary(*kind)));
        self.values.remember(results[0], &meaning.text.replace("fmac", "fma"), inputs);
        if !self.changes_mode && self.flags.is_none() && self.mode.excp_en().is_empty() {
            self.values.emit(Action::Float(instruction), Some(guard), &results, inputs);
            return Ok(results);
        }
        let modal = Modal::new(instruction, move |mode| meaning.under(chip, Mode::from_bits(mode)));
        let inputs =
            Vec::from_iter(inputs.iter().copied().chain([self.get(Cell::Mode)]).chain(self.flags));
        let outputs = Vec::from_iter(results.iter().copied().chain(self.flags));
        self.values.emit(Action::Modal(Arc::new(modal)), Some(guard), &outputs, &inputs);
        Ok(results)
    }

    pub(super) fn float(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        if opcode.name.starts_with("v_pk_") && opcode.name.ends_with("_f32") {
            return self.on_pairs_of_f32(opcode);
        }
        let (bare, operands) =
            (self.resolve(&Meaning::of(opcode.name.clone()))?, opcode.operands.clone());
        let (result, registers) =
            (bare.results()[0], bare.dot_shape().and_then(|shape| shape.registers()));
        let written =
            if result == BOOL { operands.len().saturating_sub(2) } else { bare.results().len() };
        let mut sources = operands
            .get(written..)
            .filter(|_| !operands.is_empty())
            .ok_or_else(|| opcode.misused())?
            .to_vec();
        sources.extend(accumulates(opcode).then_some(operands[0]));
        sources.extend(opcode.has("fmas").then(|| Operand::of(self.vcc())));

        let types = registers.map_or(bare.operands().to_vec(), |[a, b]| vec![a, b, result]);
        let selection = self.selection(opcode, &types, result)?;
        if opcode.has("interp") {
            opcode.take("wait_exp");
        }
        let meaning = Meaning::of(
            [&[&*opcode.name.clone()], &opcode.take_all()[..]].concat().join(" ")
                + &signs(&sources),
        );
        // In a mix, the modifiers decide the types.
        let types =
            if registers.is_some() { types } else { self.resolve(&meaning)?.operands().to_vec() };
        let is_whole = |kind: &Type| *kind == BOOL || kind.bits() as usize == 8 * kind.size();
        if sources.len() != types.len()
            || !types.iter().chain([&result]).all(is_whole)
            || bare.results()[1..].iter().any(|it| *it != BOOL)
        {
            return Err(opcode.misused());
        }
        let mut inputs = Vec::new();
        for (index, (source, kind)) in sources.iter().zip(&types).enumerate() {
            if registers.is_some() && self.major >= 11 && (index < 2 || selection.takes_part(index))
            {
                check_upper_half(*source)?;
            }
            let own = self.source(&selection, index, *source, *kind)?;
            let mut parts = vec![self.of_attribute(opcode, index, own)];
            while registers.is_some() && parts.len() < kind.elements().count() {
                parts = parts
                    .iter()
                    .flat_map(|part| [false, true].map(|is_high| self.values.half(*part, is_high)))
                    .collect();
            }
            inputs.extend(parts);
        }
        let exec = self.exec();
        let guard = selection.writing().map_or(exec, |writing| self.values.and(exec, writing));
        if meaning.text == "v_div_fmas_f64" {
            self.certify_division(&inputs);
        }
        let results = self.run(meaning, guard, &inputs)?;
        if result == BOOL {
            return self.deliver_comparison(opcode, &selection, results[0]);
        }
        self.deliver(&selection, operands[0], results[0])?;
        results.get(1).map_or(Ok(()), |mask| self.write_mask(operands[1].place, *mask))
    }

    /// Interpolation finds P0, P10 and P20 in the first three lanes of each four, active or not.
    fn of_attribute(&mut self, opcode: &Opcode, source: usize, own: Register) -> Register {
        let holder = match (opcode.has("interp"), opcode.has("p2"), source) {
            (true, false, 2) => 0,
            (true, false, 0) => 1,
            (true, true, 0) => 2,
            _ => return own,
        };
        let lane = self.values.of_lane(U32, |lane| lane / 4 * 4 + holder);
        self.values.gather(own, lane)
    }

    /// Each half lies in a register of its own, so each runs as the instruction on one value.
    fn on_pairs_of_f32(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let packed = self.resolve(&Meaning::of(opcode.name.clone()))?;
        if opcode.operands.len() != 1 + packed.operands().len() {
            return Err(opcode.misused());
        }
        let (halves, exec) = (self.halves(opcode, Type::pair(Format::F32))?, self.exec());
        let (clamp, mut results) = (if opcode.takes("clamp") { " clamp" } else { "" }, Vec::new());
        for (inputs, negation) in halves.iter().zip(["neg_lo", "neg_hi"]) {
            let negated = list(
                "neg",
                opcode.take_list(negation)?.into_iter().flatten().map(|digit| digit != 0),
            );
            let text = format!("{}{negated}{clamp}", opcode.name.replace("_pk", ""));
            results.extend(self.run(
                Meaning { text, alias: Some((opcode.name.clone(), None)) },
                exec,
                inputs,
            )?);
        }
        self.write_words(opcode.operands[0].place, &results)
    }

    /// The first lane works it out for the wave.
    pub(super) fn scalar_float(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let (name, operands) = (opcode.name.clone(), opcode.operands.clone());
        if self.major < 12 && !self.chip.name().starts_with("gfx115") {
            return Err(unsupported(format!(
                "the scalar unit of {} has no floating point",
                self.chip
            )));
        }
        let mut sources = operands
            .get(usize::from(!opcode.has("cmp"))..)
            .ok_or_else(|| opcode.misused())?
            .to_vec();
        sources.extend(accumulates(opcode).then(|| operands[0]));
        let vector =
            name.strip_prefix("s_").map(|rest| format!("v_{}", rest.replace("cvt_hi", "cvt")));
        let text =
            [&[vector.as_deref().unwrap_or(&name)], &opcode.take_all()[..]].concat().join(" ")
                + &signs(&sources);
        let meaning = Meaning {
            text,
            alias: vector.map(|_| (name, Some((Evidence::Inferred, SCALAR_BASIS)))),
        };
        let instruction = self.resolve(&meaning)?;
        if sources.len() != instruction.operands().len()
            || instruction.results().len() > 1
            || instruction.operands().iter().any(|it| it.size() < 2)
        {
            return Err(opcode.misused());
        }
        let mut inputs = Vec::new();
        for (source, kind) in sources.iter().zip(instruction.operands()) {
            let word = self.read(source.place, *kind)?;
            inputs.push(if kind.size() == 2 {
                self.values.half(word, opcode.has("hi"))
            } else {
                word
            });
        }
        let (is_first, first) =
            (self.values.of_lane(BOOL, |lane| (lane == 0).into()), self.values.constant(U32, 0));
        let result = self.run(meaning, is_first, &inputs)?[0];
        let result = self.values.gather(result, first);
        match instruction.results()[0] {
            BOOL => self.set(Cell::Scc, result),
            kind if kind.size() == 1 => return Err(opcode.refusal()),
            kind => {
                let word = if kind.size() == 2 { self.values.extend(result, U16) } else { result };
                self.write(operands[0].place, word)?;
            }
        }
        Ok(())
    }

    /// An instruction that an expression hid from the compiler. Each value has whole registers, and a predicate is 0 or 1.
    pub(super) fn given(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let (instruction, exec) = (self.instructions[&opcode.name].clone(), self.exec());
        let mut inputs = Vec::new();
        for (operand, kind) in opcode.operands[1..].iter().zip(instruction.operands()) {
            let wide = unsigned(kind.size().max(4));
            let word = self.read(operand.place, wide)?;
            // Inactive lanes hold anything, and the instruction's slice call refuses what does not fit.
            let fitting = self.values.compute_with("and", wide, word, &[kind.mask()]);
            inputs.push(self.low_bits(fitting, *kind));
        }
        let results =
            Vec::from_iter(instruction.results().iter().map(|kind| self.values.temporary(*kind)));
        let size = instruction.results()[0].size();
        self.values.emit(Action::Float(instruction), Some(exec), &results, &inputs);
        let word =
            if size < 4 { self.values.extend(results[0], unsigned(size)) } else { results[0] };
        self.write(opcode.operands[0].place, word)
    }
}
