//! Instructions, as they ran.

use super::expression;
use crate::{Instruction, Type, arith::Log, exact::Formula};

/// One floating-point instruction, or one part of a sequence.
pub(crate) struct Traced {
    pub instruction: Instruction,
    /// The part of an expression, the line of a kernel, or the sequence.
    pub place: String,
    pub operands: Vec<u64>,
    pub results: Vec<u64>,
    pub log: Log,
}

impl Traced {
    /// Shows `see` the instruction, or each part of it if it is a sequence, and gives its first result.
    pub(super) fn run(
        instruction: &Instruction,
        place: &str,
        operands: Vec<u64>,
        mut see: impl FnMut(Self),
    ) -> u64 {
        let circuit = instruction.circuit();
        // On a pair, no part gives the whole result.
        if circuit.parts.is_empty() || matches!(circuit.results[0], Type::Packed { .. }) {
            let (results, log) = circuit.observe(&operands);
            let first = results[0];
            see(Self {
                instruction: instruction.clone(),
                place: place.into(),
                operands,
                results,
                log,
            });
            return first;
        }
        let place = if place.is_empty() {
            instruction.name().into()
        } else {
            format!("{place}, in {instruction}")
        };
        circuit.observe_parts(&operands, |part, operands, result, log| {
            let instruction = instruction.of_part(part);
            see(Self { instruction, place: place.clone(), operands, results: vec![result], log });
        })
    }

    pub fn formula(&self) -> Option<Formula> {
        expression::meaning(&self.instruction)
    }
}
