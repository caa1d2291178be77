//! An expression, as instructions that feed one another.

use crate::{
    Evidence, Instruction, Type,
    isa::{Circuit, Wire},
    program::Traced,
};

/// A value, and where it comes from.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub kind: Type,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Operand(usize),
    Constant(u64),
    Step(usize),
}

pub(super) struct Step {
    pub instruction: Instruction,
    pub inputs: Vec<Term>,
    /// The part of the expression that it helps to compute.
    pub text: String,
    pub note: Option<&'static str>,
}

pub(in crate::program) struct Graph {
    pub(super) operands: Vec<Type>,
    pub(super) steps: Vec<Step>,
    pub(super) result: Term,
}

impl Graph {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.steps.iter().map(|step| &step.instruction)
    }

    pub(super) fn notes(&self) -> Vec<&'static str> {
        self.steps.iter().filter_map(|step| step.note).collect()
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
            Origin::Constant(bits) => circuit.constant(bits),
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
        let evidence = Instruction::weakest(self.instructions());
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
                Origin::Constant(bits) => bits,
                Origin::Step(index) => outputs[index],
            };
            let traced = Traced::run(
                &step.instruction,
                step.text.clone(),
                step.inputs.iter().map(bits).collect(),
            );
            outputs.push(traced.results[0]);
            see(traced);
        }
    }
}
