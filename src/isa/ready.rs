//! Joins the ready functions of a circuit's units into one for the whole circuit.

use super::{Circuit, Type, Wire, circuit::Step};
use crate::{Flags, fast::scalar::Ready, unit::Inputs};

impl Circuit {
    /// A function that gives the first result. There is none for a circuit that is very large, or
    /// has more operands than a unit.
    pub fn ready(&self, wants_flags: bool) -> Option<Ready> {
        if self.operands.len() > 4 {
            return None;
        }
        if let Some(element) = &self.element {
            return Some(self.on_both_halves(element.ready(wants_flags)?));
        }
        let steps = Vec::from_iter(self.running(wants_flags));
        if let Some(chain) = self.chain(&steps, wants_flags) {
            return Some(chain);
        }
        match self.last_wire().0 {
            ..16 => Some(self.walker::<16>(&steps, wants_flags)),
            16..64 => Some(self.walker::<64>(&steps, wants_flags)),
            64..256 => Some(self.walker::<256>(&steps, wants_flags)),
            _ => None,
        }
    }

    fn on_both_halves(&self, element: Ready) -> Ready {
        let half = |kind: Type| kind.elements().last().expect("a type has elements");
        let ((operand, shift), (_, result_shift)) = (half(self.operands[0]), half(self.results[0]));
        let mask = operand.mask();
        Box::new(move |a, b, c, d| {
            let (low, flags) = element(a & mask, b & mask, c & mask, d & mask);
            let [a, b, c, d] = [a, b, c, d].map(|x| x >> shift & mask);
            let (high, more_flags) = element(a, b, c, d);
            (low | high << result_shift, flags | more_flags)
        })
    }

    /// Where the operands go into one step, and each later step reads only the one before, nothing
    /// needs to be kept in memory.
    fn chain(&self, steps: &[(&Step, Wire)], wants_flags: bool) -> Option<Ready> {
        let [(first, _), later @ ..] = steps else { return None };
        let follows = |((step, _), (_, before)): (&(&Step, Wire), &(&Step, Wire))| {
            step.inputs == [*before, Wire::ZERO, Wire::ZERO, Wire::ZERO]
        };
        let is_chain = self.takes_operands(first)
            && later.iter().zip(steps).all(follows)
            && steps.last()?.1 == self.result_wires[0]
            && steps.iter().all(|(step, _)| !wants_flags || step.reports == Flags::ALL);
        let then = |before: Ready, (step, _): &(&Step, Wire)| -> Ready {
            let step = step.ready(wants_flags);
            Box::new(move |a, b, c, d| {
                let (x, flags) = before(a, b, c, d);
                let (y, more_flags) = step(x, 0, 0, 0);
                (y, flags | more_flags)
            })
        };
        (is_chain && steps.len() <= 4).then(|| later.iter().fold(first.ready(wants_flags), then))
    }

    /// Keeps the wires on the stack, in so many words. Constants are worked out ahead.
    fn walker<const WIRES: usize>(&self, steps: &[(&Step, Wire)], wants_flags: bool) -> Ready {
        let (mut constants, mut links) = ([0; WIRES], Vec::new());
        for (step, output) in steps {
            let (ready, inputs) = (step.ready(wants_flags), step.inputs.map(|wire| wire.0 as u8));
            match (inputs == [0; 4]).then(|| ready(0, 0, 0, 0)) {
                Some((constant, Flags::NONE)) => constants[output.0] = constant,
                _ => links.push(Link {
                    ready,
                    inputs,
                    output: output.0 as u8,
                    reports: step.reports,
                }),
            }
        }
        let result = self.result_wires[0].0;
        Box::new(move |a, b, c, d| {
            let (mut wires, mut flags) = (constants, Flags::NONE);
            // Past the last operand they are zeros, which must not replace a constant.
            for (wire, operand) in wires[1..].iter_mut().zip([a, b, c, d]) {
                *wire |= operand;
            }
            for link in &links {
                let [a, b, c, d] = link.inputs.map(|wire| wires[usize::from(wire) % WIRES]);
                let (output, raised) = (link.ready)(a, b, c, d);
                wires[usize::from(link.output) % WIRES] = output;
                flags |= raised & link.reports;
            }
            (wires[result % WIRES], flags)
        })
    }
}

struct Link {
    ready: Ready,
    inputs: Inputs<u8>,
    output: u8,
    reports: Flags,
}
