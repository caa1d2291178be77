//! Joins the ready functions of a circuit's units into one for the whole circuit.

use super::{Circuit, Wire};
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
        let result = u8::try_from(self.result_wires[0].0).ok();
        let (links, result) = (self.links(wants_flags)?, result?);
        Some(match self.last_wire().0 {
            _ if self.is_chain(&links, result) => self.chain(links),
            ..16 => walker::<16>(links, result),
            16..64 => walker::<64>(links, result),
            _ => walker::<256>(links, result),
        })
    }

    /// The steps that run. Those that only give a constant are worked out here.
    fn links(&self, wants_flags: bool) -> Option<Vec<Link>> {
        let wires = u8::try_from(self.last_wire().0).ok()?;
        let (mut constants, mut links) = (vec![None; usize::from(wires) + 1], Vec::new());
        for (step, output) in self.running(wants_flags) {
            let ready = step.ready(wants_flags);
            let is_constant = step.inputs == [Wire::ZERO; 4] && output != self.result_wires[0];
            if let Some((constant, Flags::NONE)) = is_constant.then(|| ready(0, 0, 0, 0)) {
                constants[output.0] = Some(constant);
                continue;
            }
            links.push(Link {
                ready,
                inputs: step
                    .inputs
                    .map(|wire| if constants[wire.0].is_some() { 0 } else { wire.0 as u8 }),
                constants: step.inputs.map(|wire| constants[wire.0].unwrap_or(0)),
                output: output.0 as u8,
                reports: if wants_flags { step.reports } else { Flags::ALL },
            });
        }
        Some(links)
    }

    fn on_both_halves(&self, element: Ready) -> Ready {
        let (operand, shift) = self.operands[0].elements().last().expect("a type has elements");
        let result_shift = self.results[0].bits() / 2;
        let mask = operand.mask();
        Box::new(move |a, b, c, d| {
            let (low, flags) = element(a & mask, b & mask, c & mask, d & mask);
            let [a, b, c, d] = [a, b, c, d].map(|x| x >> shift & mask);
            let (high, more_flags) = element(a, b, c, d);
            (low | high << result_shift, flags | more_flags)
        })
    }

    /// Whether each of a few steps after the first reads only the one before.
    fn is_chain(&self, links: &[Link], result: u8) -> bool {
        let follows = |[before, link]: &[Link; 2]| link.reads([before.output, 0, 0, 0]);
        links.len() <= 4
            && links.last().is_some_and(|last| last.output == result)
            && links.array_windows().all(follows)
            && links.iter().all(|link| link.reports == Flags::ALL)
    }

    /// No wire needs to be kept in memory.
    fn chain(&self, links: Vec<Link>) -> Ready {
        let mut links = links.into_iter();
        let first = links.next().expect("a chain has a step");
        let in_order = [1, 2, 3, 4]
            .map(|wire| if usize::from(wire) <= self.operands.len() { wire } else { 0 });
        let first: Ready = match first {
            _ if first.reads(in_order) => first.ready,
            // A conversion, with its random bits.
            _ if first.reads([1, 0, 0, 2]) => Box::new(move |a, b, _, _| (first.ready)(a, 0, 0, b)),
            _ => Box::new(move |a, b, c, d| first.run(&[0, a, b, c, d, 0, 0, 0])),
        };
        links.fold(first, |before, Link { ready, .. }| {
            Box::new(move |a, b, c, d| {
                let (x, flags) = before(a, b, c, d);
                let (y, more_flags) = ready(x, 0, 0, 0);
                (y, flags | more_flags)
            })
        })
    }
}

/// A step, ready to run. Each input is a constant, or else a wire.
struct Link {
    ready: Ready,
    inputs: Inputs<u8>,
    constants: Inputs,
    output: u8,
    reports: Flags,
}

impl Link {
    fn reads(&self, wires: Inputs<u8>) -> bool {
        self.inputs == wires && self.constants == [0; 4]
    }

    /// The remainder spares a check of bounds.
    #[inline(always)]
    fn run<const WIRES: usize>(&self, wires: &[u64; WIRES]) -> (u64, Flags) {
        let input = |i: usize| wires[usize::from(self.inputs[i]) % WIRES] | self.constants[i];
        (self.ready)(input(0), input(1), input(2), input(3))
    }
}

/// Keeps the wires on the stack, in so many words.
fn walker<const WIRES: usize>(links: Vec<Link>, result: u8) -> Ready {
    Box::new(move |a, b, c, d| {
        let (mut wires, mut flags) = ([0; WIRES], Flags::NONE);
        wires[1..5].copy_from_slice(&[a, b, c, d]);
        for link in &links {
            let (output, raised) = link.run(&wires);
            wires[usize::from(link.output) % WIRES] = output;
            flags |= raised & link.reports;
        }
        (wires[usize::from(result) % WIRES], flags)
    })
}
