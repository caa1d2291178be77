//! What slice calls work out once about a circuit.

use std::sync::OnceLock;

use super::{Circuit, Evidence, Instruction, Wire};

pub(crate) struct Plan {
    /// Where each wire is kept.
    pub slots: Vec<usize>,
    pub slot_count: usize,
    /// Whether its results can be had in 16-bit lanes.
    pub fits_16_bit_lanes: bool,
    /// What it does in each place of packed operands, if those fill whole integers.
    pub element: Option<Instruction>,
    /// The bytes of every case's result, once a slice call has worked them out.
    pub lookup_table: OnceLock<Vec<u64>>,
}

impl Plan {
    pub fn new(circuit: &Circuit) -> Self {
        let types = |circuit: &Circuit| [&circuit.operands[..], &circuit.results].concat();
        let fills = |element: &&Circuit| {
            types(element).iter().all(|kind| kind.bits() as usize == 8 * kind.size())
        };
        let element = circuit.element.as_deref().filter(fills).cloned();
        let slots = slots(circuit);
        Self {
            slot_count: slots.iter().max().map_or(0, |last| last + 1),
            slots,
            fits_16_bit_lanes: types(circuit).iter().all(|kind| kind.bits() <= u16::BITS)
                && circuit
                    .steps
                    .iter()
                    .all(|step| step.only_watches || step.unit.fits_16_bit_lanes()),
            element: element.map(|element| {
                Instruction::new(String::new(), element, (Evidence::Documented, ""))
            }),
            lookup_table: OnceLock::new(),
        }
    }
}

/// A place to keep each wire. One that is read no more passes its place on, so that slice calls
/// stay in the cache.
fn slots(circuit: &Circuit) -> Vec<usize> {
    let first_step = circuit.operands.len() + 1;
    let mut last_read: Vec<_> = (0..=circuit.last_wire().0).collect();
    for (step, wire) in circuit.steps.iter().zip(first_step..) {
        step.inputs.iter().for_each(|input| last_read[input.0] = wire);
    }
    circuit
        .result_wires
        .iter()
        .chain([&Wire::ZERO])
        .for_each(|kept| last_read[kept.0] = usize::MAX);
    let (mut slots, mut holders) = (Vec::from_iter(0..first_step), Vec::from_iter(0..first_step));
    for wire in first_step..last_read.len() {
        let slot =
            holders.iter().position(|holder| last_read[*holder] < wire).unwrap_or(holders.len());
        holders.resize(holders.len().max(slot + 1), wire);
        holders[slot] = wire;
        slots.push(slot);
    }
    slots
}
