//! Runs a circuit over slices: a chunk of lanes at a time, and within it a step at a time. So each
//! kind of unit has one vector loop, whatever instruction it is part of.

use std::ops::Range;

use super::scratch::Scratch;
use crate::{
    Flags, Instruction, Simd,
    fast::AnyUnit,
    fast::vector::{Lanes, MOST_BYTES, SPARES, Settings, zeros},
    format::Bits,
    isa::{Circuit, Column, ColumnMut, Plan, Wire},
    simd::{DefaultEnvironment, Prefetch},
};

/// Enough bytes on a wire to hide the cost of a step's call, and few enough to stay in the cache.
pub(super) const CHUNK_BYTES: usize = 8192;

pub(crate) trait Lane: Bits + Default + crate::Element {
    fn map(unit: &dyn AnyUnit, lanes: Lanes<Self>) -> Flags;
}

impl Lane for u16 {
    fn map(unit: &dyn AnyUnit, lanes: Lanes<Self>) -> Flags {
        unit.map_16(lanes)
    }
}

impl Lane for u32 {
    fn map(unit: &dyn AnyUnit, lanes: Lanes<Self>) -> Flags {
        unit.map_32(lanes)
    }
}

impl Lane for u64 {
    fn map(unit: &dyn AnyUnit, lanes: Lanes<Self>) -> Flags {
        unit.map_64(lanes)
    }
}

pub(super) fn run_circuit(
    instruction: &Instruction,
    operands: &[Column],
    results: &mut [ColumnMut],
    settings: Settings,
) -> Flags {
    let run = match instruction.plan().route(settings.simd, settings.wants_flags).lane_bytes {
        2 => Runner::run::<u16>,
        4 => Runner::run::<u32>,
        _ => Runner::run::<u64>,
    };
    run(&mut Runner::new(instruction, settings), operands, results)
}

pub(super) struct Runner<'a> {
    circuit: &'a Circuit,
    plan: &'a Plan,
    settings: Settings,
    scratch: Scratch,
    _environment: DefaultEnvironment,
}

impl<'a> Runner<'a> {
    pub fn new(instruction: &'a Instruction, settings: Settings) -> Self {
        Self {
            circuit: instruction.circuit(),
            plan: instruction.plan(),
            settings,
            scratch: Scratch::new(),
            _environment: DefaultEnvironment::enter(),
        }
    }

    /// Fills as many of the circuit's results as are given.
    pub fn run<W: Lane>(&mut self, operands: &[Column], results: &mut [ColumnMut]) -> Flags {
        // A lone instruction of the host passes nothing on through the cache, so it can take more.
        let is_lone = self.plan.route(self.settings.simd, self.settings.wants_flags).is_native;
        let (length, mut flags) = (results[0].len(), Flags::NONE);
        let chunk = if is_lone { MOST_BYTES } else { CHUNK_BYTES } / size_of::<W>();
        for start in (0..length).step_by(chunk) {
            let end = length.min(start + chunk);
            if end < length {
                let results = results
                    .iter()
                    .map(|column| Column { holder: column.holder, bytes: column.bytes });
                Prefetch::ask(
                    operands.iter().copied().chain(results).map(|column| column.address_of(end)),
                );
            }
            flags |= self.run_chunk::<W>(operands, results, start..end);
        }
        flags
    }

    fn run_chunk<W: Lane>(
        &mut self,
        operands: &[Column],
        results: &mut [ColumnMut],
        range: Range<usize>,
    ) -> Flags {
        let (circuit, settings, slots, length) =
            (self.circuit, self.settings, &self.plan.slots, range.len());
        let (spare, wires) = self
            .scratch
            .lanes::<W>((SPARES + self.plan.slot_count) * length)
            .split_at_mut(SPARES * length);
        let start = |wire: Wire| slots[wire.0] * length;
        // Operands as wide as a lane are read in place.
        let in_place = |Wire(wire)| match wire {
            0 => Some(zeros(length)),
            _ => Some(&operands.get(wire - 1)?.as_lanes::<W>()?[range.clone()]),
        };
        for (operand, wire) in operands.iter().zip((1..).map(Wire)) {
            if in_place(wire).is_none() {
                operand
                    .slice(range.clone())
                    .load(&mut wires[start(wire)..][..length], settings.simd);
            }
        }
        let steps = circuit.running(settings.wants_flags);
        let ends_in_place = matches!(results, [only] if only.holder.bytes == size_of::<W>())
            && steps.clone().next_back().is_some_and(|(_, wire)| wire == circuit.result_wires[0]);

        let mut flags = Flags::NONE;
        for (step, wire) in steps {
            let (before, rest) = wires.split_at_mut(start(wire));
            let (own, after) = rest.split_at_mut(length);
            let read = |input: Wire| match start(input).checked_sub(start(wire) + length) {
                Some(offset) => &after[offset..][..length],
                None => &before[start(input)..][..length],
            };
            let inputs = step.inputs.map(|input| in_place(input).unwrap_or_else(|| read(input)));
            let output = if ends_in_place && wire == circuit.result_wires[0] {
                bytemuck::cast_slice_mut(results[0].slice(range.clone()).bytes)
            } else {
                own
            };
            let mut lanes = Lanes { inputs, output, spare, settings: step.settings(settings) };
            flags |= step.reports
                & match settings.simd {
                    Simd::Scalar => lanes.one_by_one(|inputs, flags| step.unit.eval(inputs, flags)),
                    _ => W::map(&*step.unit, lanes),
                };
        }
        for (result, wire) in
            results.iter_mut().zip(&circuit.result_wires).filter(|_| !ends_in_place)
        {
            let lanes = in_place(*wire).unwrap_or(&wires[start(*wire)..][..length]);
            result.slice(range.clone()).store(lanes, settings.simd);
        }
        flags
    }
}
