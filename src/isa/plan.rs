//! What slice calls work out once about a circuit.

use std::sync::OnceLock;

use super::{
    Circuit, Column, ColumnMut, Evidence, Instruction, Wire,
    element::{exact_holders_of, holders_of},
};
use crate::{
    Flags, Simd,
    fast::vector::{HostLoop, Settings},
};

/// How a circuit runs at one vector level, with flags or without.
pub(crate) struct Route {
    /// As they were asked for, but without flags if none would be recorded.
    pub settings: Settings,
    pub lane_bytes: usize,
    /// Whether it is a single instruction of the host.
    pub is_native: bool,
    /// A loop that does all its work, from the operands' own columns.
    pub host_loop: Option<HostLoop>,
}

pub(crate) struct Plan {
    /// For each operand, the holders whose columns need no look at their values.
    operand_holders: Vec<u16>,
    result_holders: Vec<u16>,
    routes: [[Route; 2]; 4],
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
        let fits_16_bit_lanes = types(circuit).iter().all(|kind| kind.bits() <= u16::BITS)
            && circuit.running(false).all(|(step, _)| step.unit.fits_16_bit_lanes());
        let route = |simd, wants_flags| {
            let wants_flags = wants_flags && circuit.records_flags();
            Route::new(circuit, Settings { simd, wants_flags }, fits_16_bit_lanes)
        };
        Self {
            operand_holders: circuit.operands.iter().copied().map(exact_holders_of).collect(),
            result_holders: circuit.results.iter().copied().map(holders_of).collect(),
            routes: Simd::LEVELS.map(|simd| [route(simd, false), route(simd, true)]),
            slot_count: slots.iter().max().map_or(0, |last| last + 1),
            slots,
            fits_16_bit_lanes,
            element: element.map(|element| {
                Instruction::new(String::new(), element, (Evidence::Documented, ""))
            }),
            lookup_table: OnceLock::new(),
        }
    }

    #[inline]
    pub fn route(&self, simd: Simd, wants_flags: bool) -> &Route {
        &self.routes[simd as usize][usize::from(wants_flags)]
    }

    /// The length of these columns, if their types and lengths alone show that they are right.
    #[inline(always)]
    pub fn accepts(&self, operands: &[Column], results: &[ColumnMut]) -> Option<usize> {
        let length = results.first()?.len();
        let is_right = operands.len() == self.operand_holders.len()
            && operands.iter().zip(&self.operand_holders).all(|(column, holders)| {
                column.holder.bit & holders != 0
                    && column.bytes.len() == length * column.holder.bytes
            })
            && results
                .iter()
                .zip(&self.result_holders)
                .all(|(column, holders)| column.holder.bit & holders != 0);
        is_right.then_some(length)
    }
}

impl Route {
    fn new(circuit: &Circuit, settings: Settings, fits_16_bit_lanes: bool) -> Self {
        let steps = Vec::from_iter(circuit.running(settings.wants_flags));
        let needs_64_bit_lanes = settings.simd == Simd::Scalar
            || circuit.is_wide()
            || steps.iter().any(|(step, _)| step.unit.needs_64_bit_lanes(step.settings(settings)));
        let lane_bytes = match needs_64_bit_lanes {
            true => 8,
            false if fits_16_bit_lanes && !settings.wants_flags => 2,
            false => 4,
        };
        let (is_native, host_loop) = match steps[..] {
            [(step, output)] => {
                let is_whole = circuit.takes_operands(step)
                    && circuit.result_wires == [output]
                    && (step.reports == Flags::ALL || !settings.wants_flags);
                (step.unit.is_native(settings), step.unit.host_loop(settings).filter(|_| is_whole))
            }
            _ => (false, None),
        };
        Self { settings, lane_bytes, is_native, host_loop }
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
