//! Runs a circuit over slices: a chunk of lanes at a time, and within it a step at a time. So each
//! kind of unit has one vector loop, whatever instruction it is part of.

use std::ops::Range;

use crate::{
    Flags, Result, Simd,
    format::Word,
    isa::{AnyUnit, Circuit, Column, ColumnMut, Interpreter, Wire},
    simd::DefaultEnvironment,
    unit::{Lanes, Settings},
};

/// Enough lanes to hide the cost of a step's call, and few enough to stay in the cache.
pub(super) const CHUNK: usize = 2048;
/// A lone step passes nothing on through the cache, so it can take more.
const LONE_STEP_CHUNK: usize = 4096;
const CACHE_LINE: usize = 64;

pub(crate) trait Lane: Word + Default + crate::Element {
    fn map(unit: &dyn AnyUnit, lanes: Lanes<Self>) -> Flags;
}

impl Lane for u32 {
    fn map(unit: &dyn AnyUnit, lanes: Lanes<Self>) -> Flags {
        unit.map_narrow(lanes)
    }
}

impl Lane for u64 {
    fn map(unit: &dyn AnyUnit, lanes: Lanes<Self>) -> Flags {
        unit.map_wide(lanes)
    }
}

pub(super) fn needs_wide_lanes(circuit: &Circuit, settings: Settings) -> bool {
    settings.simd == Simd::Scalar
        || circuit.is_wide()
        || circuit
            .steps
            .iter()
            .any(|step| step.runs(settings) && step.unit.needs_wide_lanes(step.settings(settings)))
}

/// One case at a time, for what is no circuit.
pub(super) fn interpret(
    interpreter: &Interpreter,
    operands: &[Column],
    results: &mut [ColumnMut],
) -> Result<Flags> {
    let (mut case, mut flags) = (vec![0u64; operands.len()], Flags::NONE);
    for i in 0..results[0].len() {
        for (column, operand) in operands.iter().zip(case.chunks_mut(1)) {
            column.slice(i..i + 1).load(operand, Simd::Portable);
        }
        for (column, result) in results.iter_mut().zip(interpreter(&case, &mut flags)?) {
            column.slice(i..i + 1).store(&[result], Simd::Portable);
        }
    }
    Ok(flags)
}

/// Zeroed lanes that begin on a cache line.
pub(super) struct Aligned<W>(Vec<W>);

impl<W: Word> Aligned<W> {
    pub fn new(length: usize) -> Self {
        Self(vec![W::ZERO; length + CACHE_LINE / size_of::<W>()])
    }

    pub fn lanes(&mut self) -> &mut [W] {
        let spare = CACHE_LINE / size_of::<W>();
        let (start, length) =
            (self.0.as_ptr().align_offset(CACHE_LINE).min(spare), self.0.len() - spare);
        &mut self.0[start..][..length]
    }
}

pub(super) struct Runner<'a, W> {
    circuit: &'a Circuit,
    settings: Settings,
    chunk: usize,
    /// Where each wire's chunk of lanes begins.
    starts: Vec<usize>,
    wires: Aligned<W>,
    _environment: DefaultEnvironment,
}

impl<'a, W: Lane> Runner<'a, W> {
    /// `length` only spares a short slice the room for a whole chunk.
    pub fn new(circuit: &'a Circuit, settings: Settings, length: usize) -> Self {
        let chunk = length.clamp(1, if circuit.steps.len() == 1 { LONE_STEP_CHUNK } else { CHUNK });
        let starts: Vec<_> = circuit.slots().into_iter().map(|slot| slot * chunk).collect();
        let wires = Aligned::new(starts.iter().max().unwrap_or(&0) + chunk);
        Self { circuit, settings, chunk, starts, wires, _environment: DefaultEnvironment::enter() }
    }

    /// Fills as many of the circuit's results as are given.
    pub fn run(&mut self, operands: &[Column], results: &mut [ColumnMut]) -> Flags {
        // Operands as wide as a lane are read in place. The first wire is the zero.
        let in_place: Vec<_> =
            [None].into_iter().chain(operands.iter().map(Column::as_lanes)).collect();
        let (length, mut flags) = (results[0].len(), Flags::NONE);
        for start in (0..length).step_by(self.chunk) {
            let range = start..length.min(start + self.chunk);
            flags |= self.run_chunk(operands, &in_place, results, range);
        }
        flags
    }

    fn run_chunk(
        &mut self,
        operands: &[Column],
        in_place: &[Option<&[W]>],
        results: &mut [ColumnMut],
        range: Range<usize>,
    ) -> Flags {
        let (circuit, settings, starts) = (self.circuit, self.settings, &self.starts);
        let (wires, length) = (self.wires.lanes(), range.len());
        let steps = circuit.steps.iter().zip(in_place.len()..circuit.last_wire().0 + 1);
        let steps = steps.filter(|(step, _)| step.runs(settings));
        let ends_in_place = matches!(results, [only] if only.holder.bytes == size_of::<W>())
            && steps
                .clone()
                .next_back()
                .is_some_and(|(_, wire)| Wire(wire) == circuit.result_wires[0]);

        for (operand, wire) in
            operands.iter().zip(1..).filter(|(_, wire)| in_place[*wire].is_none())
        {
            operand.slice(range.clone()).load(&mut wires[starts[wire]..][..length], settings.simd);
        }
        let mut flags = Flags::NONE;
        for (step, wire) in steps {
            let (before, rest) = wires.split_at_mut(starts[wire]);
            let (own, after) = rest.split_at_mut(length);
            let read = |i: usize| {
                let (input, start) = (step.inputs[i], starts[step.inputs[i].0]);
                let lanes =
                    before.get(start..).unwrap_or_else(|| &after[start - starts[wire] - length..]);
                read(input, in_place, lanes, &range)
            };
            let output = if ends_in_place && Wire(wire) == circuit.result_wires[0] {
                bytemuck::cast_slice_mut(results[0].slice(range.clone()).bytes)
            } else {
                own
            };
            let inputs = [read(0), read(1), read(2), read(3)];
            let mut lanes = Lanes { inputs, output, settings: step.settings(settings) };
            flags |= step.reports
                & match settings.simd {
                    Simd::Scalar => lanes.one_by_one(|inputs, flags| step.unit.eval(inputs, flags)),
                    _ => W::map(&*step.unit, lanes),
                };
        }
        for (result, wire) in
            results.iter_mut().zip(&circuit.result_wires).filter(|_| !ends_in_place)
        {
            result
                .slice(range.clone())
                .store(read(*wire, in_place, &wires[starts[wire.0]..], &range), settings.simd);
        }
        flags
    }
}

#[inline(always)]
fn read<'a, W>(
    wire: Wire,
    in_place: &[Option<&'a [W]>],
    lanes: &'a [W],
    range: &Range<usize>,
) -> &'a [W] {
    match in_place.get(wire.0) {
        Some(Some(operand)) => &operand[range.clone()],
        _ => &lanes[..range.len()],
    }
}
