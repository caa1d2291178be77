//! An expression, as instructions that feed one another.

use crate::{
    Evidence, Instruction, Type,
    error::Quoted,
    isa::{Circuit, Wire},
    program::{Traced, add_note},
};

/// A value, and where it comes from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Term {
    pub kind: Type,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Operand(usize),
    Constant(u64),
    /// A number that no compiler is to see. In an expression with no variables, each is one.
    Given(u64),
    Step(usize),
}

/// What a compiler may do with a step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The user named the instruction, so it runs as itself.
    Named,
    /// A recipe chose it, or it is a line of PTX. Only ptxas may change it.
    Chosen,
    /// It is all of this operation, such as `add` or `neg`, which may be simplified or fused.
    Operation(&'static str),
    /// Its instruction has only the name and the types of a function in the vendor's library.
    Library,
}

#[derive(Clone)]
pub(super) struct Step {
    pub instruction: Instruction,
    pub inputs: Vec<Term>,
    /// The part of the expression that it helps to compute.
    pub text: String,
    pub role: Role,
    /// Its bits, if it is an operation on constants.
    pub value: Option<u64>,
    pub note: Option<&'static str>,
}

pub(in crate::program) struct Graph {
    pub(super) operands: Vec<Type>,
    /// The operands in the order in which they are taken to be declared, which is that of their names.
    pub(super) declared: Vec<usize>,
    pub(super) steps: Vec<Step>,
    pub(super) result: Term,
    /// Notes on the whole.
    pub(super) remarks: Vec<String>,
    /// The parts of which it is unsure what the compiler makes, each with the reason.
    pub(super) doubts: Vec<(String, &'static str)>,
}

impl Term {
    pub fn constant(kind: Type, bits: u64) -> Self {
        Self { kind, origin: Origin::Constant(bits) }
    }

    pub fn step(self) -> Option<usize> {
        if let Origin::Step(index) = self.origin { Some(index) } else { None }
    }
}

impl Graph {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.steps.iter().map(|step| &step.instruction)
    }

    pub(super) fn calls_library(&self) -> bool {
        self.steps.iter().any(|step| step.role == Role::Library)
    }

    /// Each once.
    pub(super) fn notes(&self) -> Vec<String> {
        let of_steps = self.steps.iter().filter_map(|step| step.note).map(String::from);
        let doubts =
            self.doubts.iter().map(|(part, why)| format!("Unsure of {}: {why}.", Quoted(part)));
        let mut notes = Vec::new();
        for note in of_steps.chain(self.remarks.iter().cloned()).chain(doubts) {
            add_note(&mut notes, &note);
        }
        notes
    }

    /// The steps that need this one, once for each time that they name it.
    pub(super) fn users(&self, index: usize) -> impl Iterator<Item = &Step> {
        let names_it = move |term: &&Term| term.step() == Some(index);
        self.steps
            .iter()
            .flat_map(move |step| step.inputs.iter().filter(names_it).map(move |_| step))
    }

    /// Without the steps that the result does not need, such as products that were fused.
    pub(super) fn pruned(mut self) -> Self {
        let (mut needed, mut pending) = (vec![false; self.steps.len()], vec![self.result]);
        while let Some(term) = pending.pop() {
            if let Origin::Step(index) = term.origin
                && !std::mem::replace(&mut needed[index], true)
            {
                pending.extend(&self.steps[index].inputs);
            }
        }
        for term in
            self.steps.iter_mut().flat_map(|step| &mut step.inputs).chain([&mut self.result])
        {
            if let Origin::Step(index) = &mut term.origin {
                *index = needed[..*index].iter().filter(|needed| **needed).count();
            }
        }
        let mut needed = needed.into_iter();
        self.steps.retain(|_| needed.next() == Some(true));
        self
    }

    /// The whole graph as one circuit, which runs as fast as its parts do.
    pub(super) fn instruction(&self, name: String) -> Instruction {
        let mut circuit = Circuit::default();
        let operands: Vec<_> = self.operands.iter().map(|kind| circuit.operand(*kind)).collect();
        let wire = |circuit: &mut Circuit, outputs: &[Wire], term: &Term| match term.origin {
            Origin::Operand(index) => operands[index],
            Origin::Constant(bits) | Origin::Given(bits) => circuit.constant(bits),
            Origin::Step(index) => outputs[index],
        };
        let mut outputs = Vec::new();
        for step in &self.steps {
            let inputs: Vec<_> =
                step.inputs.iter().map(|term| wire(&mut circuit, &outputs, term)).collect();
            outputs.push(circuit.inline(step.instruction.circuit(), &inputs));
        }
        let result = wire(&mut circuit, &outputs, &self.result);
        circuit.result(self.result.kind, result);
        let guess = (!self.doubts.is_empty())
            .then_some((Evidence::Inferred, "a guess at what the compiler does, as the notes say"));
        let links = [guess, Instruction::weakest(self.instructions())].into_iter().flatten();
        let evidence = links.max_by_key(|(evidence, _)| *evidence as u8);
        Instruction::new(
            name,
            circuit,
            evidence.unwrap_or((Evidence::Documented, "no instruction is needed")),
        )
    }

    pub fn trace(&self, operands: &[u64], mut see: impl FnMut(Traced)) {
        let mut outputs = Vec::new();
        for step in &self.steps {
            let bits = |term: &Term| match term.origin {
                Origin::Operand(index) => operands[index],
                Origin::Constant(bits) | Origin::Given(bits) => bits,
                Origin::Step(index) => outputs[index],
            };
            let inputs = step.inputs.iter().map(bits).collect();
            outputs.push(Traced::run(&step.instruction, &step.text, inputs, &mut see));
        }
    }
}
