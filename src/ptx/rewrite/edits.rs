//! The new text of a function's instructions.

use std::collections::HashMap;

use super::{Form, Stretches, pairs::PAIR};
use crate::{
    Format, Type,
    ptx::routine::{Operand, Routine},
    sorted::sorted_by_key,
};

/// A piece of the old text with the character after it, and what stands for both.
pub(super) type Change<'a> = (&'a str, String);

pub(super) struct Edits<'r, 'a> {
    routine: &'r Routine<'a>,
    forms: &'r [Option<Form<'a>>],
    stretches: &'r Stretches,
    /// What the names of new registers begin with.
    prefix: &'r str,
    declarations: Vec<String>,
    /// How many of the function's registers have each name.
    namesakes: HashMap<&'a str, usize>,
    /// For a step, the instructions that go before it.
    before: HashMap<usize, String>,
    replacements: HashMap<usize, String>,
}

impl<'r, 'a> Edits<'r, 'a> {
    pub fn new(
        routine: &'r Routine<'a>,
        forms: &'r [Option<Form<'a>>],
        stretches: &'r Stretches,
        prefix: &'r str,
    ) -> Self {
        let mut namesakes = HashMap::new();
        routine
            .registers
            .iter()
            .for_each(|register| *namesakes.entry(register.name).or_default() += 1);
        let (declarations, before, replacements) = Default::default();
        Self { routine, forms, stretches, prefix, declarations, namesakes, before, replacements }
    }

    pub fn spelled(&self, operand: &Operand) -> String {
        match operand {
            Operand::Register(register) => self.routine.registers[*register].name.into(),
            Operand::Not(register) => format!("!{}", self.routine.registers[*register].name),
            Operand::Number { negated, word } => {
                format!("{}{word}", if *negated { "-" } else { "" })
            }
            Operand::Name(name) => (*name).into(),
            Operand::Variable(variable) => self.routine.variables[*variable].name.into(),
            Operand::Offset { base, offset, .. } => {
                format!("{}+{}", self.spelled(base), *offset as i64)
            }
            Operand::Label(_) | Operand::List(_) => {
                unreachable!("the linker refused these in arithmetic")
            }
        }
    }

    pub fn insert(&mut self, before: usize, instruction: String) {
        *self.before.entry(before).or_default() += &(instruction + "; ");
    }

    /// A new register.
    pub fn declare(&mut self, kind: Type) -> String {
        let name = format!("{}{}", self.prefix, self.declarations.len());
        let kind =
            if kind == Type::Predicate { "pred".into() } else { format!("b{}", kind.bits()) };
        self.declarations.push(format!(" .reg .{kind} {name};"));
        name
    }

    /// Puts an instruction before a step, and gives the new register that it writes.
    fn compute(&mut self, before: usize, kind: Type, opcode: &str, sources: &str) -> String {
        let name = self.declare(kind);
        self.insert(before, format!("{opcode} {name}, {sources}"));
        name
    }

    /// Likewise, for the halves of a pair of f32.
    pub fn unpack(&mut self, before: usize, pair: &str) -> [String; 2] {
        let halves = [(); 2].map(|()| self.declare(Type::U32));
        self.insert(before, format!("mov.b64 {{{}}}, {pair}", halves.join(", ")));
        halves
    }

    fn form(&self, index: usize) -> Form<'a> {
        self.forms[index].expect("only arithmetic is rewritten")
    }

    /// A name by which step `user` can read what an operand of step `index` held.
    pub fn hold(&mut self, index: usize, operand: usize, user: usize) -> String {
        let operand = &self.routine.steps[index].operands[operand];
        let (text, Operand::Register(register)) = (self.spelled(operand), operand) else {
            return self.spelled(operand);
        };
        let (declared, writers) =
            (&self.routine.registers[*register], &self.stretches.writers[*register]);
        let next_writer = writers.get(writers.partition_point(|writer| *writer < index));
        let is_same_everywhere = !declared.is_inner && self.namesakes[declared.name] == 1;
        let is_unchanged = self.stretches.is_single[*register]
            || self.stretches.of_step[index] == self.stretches.of_step[user]
                && next_writer.is_none_or(|writer| *writer >= user);
        if index == user || is_same_everywhere && is_unchanged {
            return text;
        }
        self.compute(index, declared.kind, &format!("mov.b{}", declared.kind.bits()), &text)
    }

    pub fn negated_if(&mut self, negates: bool, value: String, before: usize) -> String {
        let kind = self.form(before).kind;
        match (negates, kind) {
            (false, _) => value,
            // PTX has no `neg` for these.
            (true, PAIR) => {
                let halves = self.unpack(before, &value);
                let [low, high] =
                    halves.map(|half| self.compute(before, Type::U32, "neg.f32", &half));
                self.compute(before, kind, "mov.b64", &format!("{{{low}, {high}}}"))
            }
            (true, _) => self.compute(before, kind, &format!("neg.{kind}"), &value),
        }
    }

    /// The dividend of a division, times a constant.
    pub fn scaled(&mut self, index: usize, scale: u64, user: usize) -> String {
        if scale == Format::F32.layout().power_of_two(0) {
            return self.hold(index, 1, user);
        }
        let (form, dividend) = (self.form(index), self.hold(index, 1, index));
        self.compute(index, form.kind, &form.nearest("mul"), &format!("{dividend}, 0f{scale:08X}"))
    }

    /// Writes out all but the last multiplication of a fast division or a reciprocal, as ptxas does.
    /// Where the unit would flush the divisor or its reciprocal, both sides are scaled.
    pub fn expand_division(&mut self, index: usize) -> [String; 2] {
        const LARGE: [&str; 3] = ["gt", "0f7E800000", "0f3E800000"];
        const SMALL: [&str; 3] = ["lt", "0f00800000", "0f4B800000"];
        let form = self.form(index);
        let (kind, multiply, is_reciprocal) =
            (form.kind, form.nearest("mul"), form.mnemonic == "rcp");
        let dividend = if is_reciprocal { "0f3F800000".into() } else { self.hold(index, 1, index) };
        let divisor = self.hold(index, if is_reciprocal { 1 } else { 2 }, index);
        let [mut a, mut b] =
            [dividend, divisor].map(|value| self.compute(index, kind, "mov.b32", &value));
        let scalings =
            [(LARGE, is_reciprocal || form.manner == Some("full")), (SMALL, !form.flushes)];
        let mut scalings = Vec::from_iter(
            scalings.into_iter().filter_map(|(scaling, applies)| applies.then_some(scaling)),
        );
        if is_reciprocal {
            scalings.reverse();
        }
        let ftz = form.ftz();
        let size = if scalings.is_empty() {
            String::new()
        } else {
            self.compute(index, kind, &format!("abs{ftz}.f32"), &b)
        };
        for [relation, limit, scale] in scalings {
            let holds = self.compute(
                index,
                Type::Predicate,
                &format!("setp.{relation}{ftz}.f32"),
                &format!("{size}, {limit}"),
            );
            if is_reciprocal {
                a = self.compute(index, kind, "selp.f32", &format!("{scale}, {a}, {holds}"));
            } else {
                [&b, &a].iter().for_each(|side| {
                    self.insert(index, format!("@{holds} {multiply} {side}, {side}, {scale}"))
                });
            }
        }
        if is_reciprocal {
            b = self.compute(index, kind, &multiply, &format!("{b}, {a}"));
        }
        [self.compute(index, kind, "rcp.approx.ftz.f32", &b), a]
    }

    /// The guard and the destination stay.
    pub fn replace(&mut self, index: usize, opcode: &str, sources: &[String]) {
        let step = &self.routine.steps[index];
        let guard =
            step.guard.as_ref().map_or(String::new(), |guard| format!("@{} ", self.spelled(guard)));
        self.replacements.insert(
            index,
            format!("{guard}{opcode} {}, {};", self.spelled(&step.operands[0]), sources.join(", ")),
        );
    }

    pub fn remove(&mut self, index: usize) {
        self.replacements.insert(index, String::new());
    }

    pub fn has_replaced(&self, index: usize) -> bool {
        self.replacements.contains_key(&index)
    }

    /// What is still plain gets its rounding named, so that it stays as it is.
    pub fn finish(mut self) -> Vec<Change<'a>> {
        let opening = self.routine.function.opening;
        let mut changes = vec![(&opening[..0], format!("{{{}", self.declarations.concat()))];
        for (index, step) in self.routine.steps.iter().enumerate() {
            if let Some(form) =
                self.forms[index].filter(|form| form.is_plain() && !self.has_replaced(index))
            {
                let sources = Vec::from_iter(
                    step.operands.iter().skip(1).map(|operand| self.spelled(operand)),
                );
                self.replace(index, &form.nearest(form.mnemonic), &sources);
            }
            let (before, own) = (self.before.remove(&index), self.replacements.remove(&index));
            if before.is_some() || own.is_some() {
                let breaks = || String::from_iter(step.text.matches(['\n', '\r']));
                changes.push((
                    step.text,
                    before.unwrap_or_default()
                        + &own.map_or(format!("{};", step.text), |own| own + &breaks()),
                ));
            }
        }
        changes
    }
}

pub(super) fn applied(text: &str, mut changes: Vec<Change>) -> String {
    changes = sorted_by_key(changes, |(old, _)| old.as_ptr());
    let (mut new_text, mut done) = (String::with_capacity(text.len()), 0);
    for (old, new) in changes {
        let start = old.as_ptr().addr() - text.as_ptr().addr();
        new_text.extend([&text[done..start], &new]);
        done = start + old.len() + 1;
    }
    new_text + &text[done..]
}
