//! Runs a kernel on columns of cases.

use std::ops::Range;

use super::{Outline, signature::Slot};
use crate::{
    Cpu, Error, ErrorKind, Flags, Instruction, Result, Simd,
    bulk::with_raw,
    fast::vector::Settings,
    isa::{Column, ColumnMut},
    machine::{
        Buffer, Buffers, Code, DISPATCH_STEPS, MOST_LANES, Machine, Mask, Setup, Shape, Stop, WARP,
        Watcher, offset_of, region_of,
    },
    program::Traced,
};

/// The most instructions that one case may run, where an access to memory counts as five.
const MAX_INSTRUCTIONS: u64 = 5_000_000;
/// The most memory that one case may use, in bytes.
const MAX_BYTES: usize = 2 << 20;
/// About the most that a batch of cases takes.
const BATCH_BYTES: usize = 1 << 18;
/// A result's bytes start as this. If they end so, the case runs again with zeros, to see whether
/// the kernel stored that value or nothing.
const UNTOUCHED: u64 = 0xa5a5_a5a5_a5a5_a5a5;

pub(in crate::program) struct Elementwise {
    code: Code,
    operands: Vec<Slot>,
    results: Vec<Slot>,
    pub outline: Option<Outline>,
}

impl<F: FnMut(usize, usize, &Instruction, &[u64])> Watcher for F {
    fn sees(
        &mut self,
        at: usize,
        (_, lane): (u64, usize),
        instruction: &Instruction,
        operands: &[u64],
        _: u64,
    ) {
        self(at, lane, instruction, operands);
    }
}

/// Why some cases have no results.
enum Failure<'a> {
    Fault(String),
    Unstored(&'a Slot),
}

impl Elementwise {
    pub(super) fn new(
        mut code: Code,
        [operands, results]: [Vec<Slot>; 2],
        outline: Option<Outline>,
    ) -> Result<Self> {
        code.allocate()?;
        if code.bytes_of_thread() > MAX_BYTES {
            let message = format!(
                "one case needs more than {} MiB of memory: launch the kernel with `gpufloat run`",
                MAX_BYTES >> 20
            );
            return Err(Error::new(ErrorKind::BadProgram, message));
        }
        Ok(Self { code, operands, results, outline })
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.code.instructions()
    }

    pub(super) fn map(
        &self,
        operands: &[Column],
        results: &mut [ColumnMut],
        settings: Settings,
    ) -> Result<Flags> {
        let mut flags = Flags::NONE;
        let mut raise = |_, _, instruction: &Instruction, operands: &[u64]| {
            _ = instruction.first_result(operands, &mut flags)
        };
        let cases = 0..results[0].len();
        let watcher = settings.wants_flags.then_some(&mut raise as &mut dyn Watcher);
        let Err((failed, failure)) =
            self.run(cases.clone(), operands, results, settings.simd, watcher)
        else {
            return Ok(flags);
        };
        if let [case] = Vec::from_iter(failed.clone())[..] {
            let bits =
                Vec::from_iter(operands.iter().map(|column| format!("{:#x}", column.get(case))));
            return Err(failure.error().at(format_args!("in the PTX, on [{}]", bits.join(", "))));
        }
        // The first case that fails is found alone, so that the error does not depend on its neighbours.
        let middle = failed.start.midpoint(failed.end);
        for part in [failed.start..middle, middle..failed.end, failed.end..cases.end]
            .into_iter()
            .filter(|part| !part.is_empty())
        {
            let operands = Vec::from_iter(operands.iter().map(|column| column.slice(part.clone())));
            let mut results =
                Vec::from_iter(results.iter_mut().map(|column| column.slice(part.clone())));
            flags |= self.map(&operands, &mut results, settings)?;
        }
        Ok(flags)
    }

    /// The results of one case. Where one is never stored it is zero, and there is a note.
    pub fn trace(
        &self,
        case: &[u64],
        mut see: impl FnMut(Traced),
    ) -> Result<(Vec<u64>, Option<String>)> {
        let mut watcher = |at: usize, lane: usize, instruction: &Instruction, operands: &[u64]| {
            let operation = &self.code.operations[at];
            let place = match &self.outline {
                Some(outline) => outline.part(operation).unwrap_or_default().into(),
                None => operation.place(),
            };
            // One with no operands is how an expression passes a number.
            if !operands.is_empty() && lane == 0 {
                Traced::run(instruction, &place, operands.into(), &mut see);
            }
        };
        let mut results = vec![0; self.results.len()];
        let (operands, mut columns) = (
            Vec::from_iter(case.chunks(1).map(Column::of)),
            Vec::from_iter(results.chunks_mut(1).map(ColumnMut::of)),
        );
        match self.run(0..1, &operands, &mut columns, Simd::Scalar, Some(&mut watcher)) {
            Ok(()) => Ok((results, None)),
            Err((_, Failure::Unstored(slot))) => Ok((
                results,
                Some(format!(
                    "With these operands, the kernel stores nothing through {}.",
                    slot.name
                )),
            )),
            Err((_, failure)) => Err(failure.error().at("in the PTX")),
        }
    }

    /// It stops at the first batch that fails, and gives its cases.
    fn run(
        &self,
        cases: Range<usize>,
        operands: &[Column],
        results: &mut [ColumnMut],
        simd: Simd,
        watcher: Option<&mut dyn Watcher>,
    ) -> Result<(), (Range<usize>, Failure<'_>)> {
        let lanes = (BATCH_BYTES / self.code.bytes_of_thread().max(1)).clamp(WARP, MOST_LANES)
            / WARP
            * WARP;
        let shape = Shape {
            grid: [1; 3],
            block: [lanes.min(cases.len()).max(1) as u32, 1, 1],
            side_by_side: 1,
            wave: self.code.wave,
        };
        let max_steps = MAX_INSTRUCTIONS * ((shape.lanes() / WARP) as u64 + DISPATCH_STEPS);
        let setup = Setup {
            code: &self.code,
            shape,
            cpu: Cpu::single(simd),
            max_steps,
            seed: 0,
            goes_on: &|| true,
        };
        let mut buffers = Vec::from_iter(
            self.code.regions.iter().map(|region| Buffer::read_only(&region.initial)),
        );
        let mut machine = Machine::new(
            &setup,
            Buffers::InTurn(&mut buffers),
            watcher.map(|it| it as &mut dyn Watcher),
        );
        let mut column = vec![0; lanes];
        for start in cases.clone().step_by(lanes) {
            let batch = start..cases.end.min(start + lanes);
            let (column, mut suspects) = (&mut column[..batch.len()], Vec::new());
            for blank in [UNTOUCHED, 0] {
                machine.memory.reset();
                column.fill(blank);
                self.results.iter().for_each(|slot| self.put(&mut machine, slot, column));
                for (slot, operand) in self.operands.iter().zip(operands) {
                    operand.slice(batch.clone()).load(column, simd);
                    self.put(&mut machine, slot, column);
                }
                let outcome = machine.run(
                    0,
                    Mask::first_lanes(batch.len().next_multiple_of(self.code.wave.unwrap_or(1))),
                );
                self.check(outcome, &machine).map_err(|failure| (batch.clone(), failure))?;
                let mut unstored = None;
                for (index, slot) in self.results.iter().enumerate() {
                    self.take(&machine, slot, column);
                    results
                        .iter_mut()
                        .skip(index)
                        .take(1)
                        .for_each(|result| result.slice(batch.clone()).store(column, simd));
                    let untouched = blank & slot.kind.mask();
                    if blank == 0 {
                        unstored = unstored.or(suspects
                            .iter()
                            .any(|(own, case): &(_, usize)| *own == index && column[*case] == 0)
                            .then_some(slot));
                    } else if !slot.is_operand
                        && column.iter().fold(false, |found, bits| found | (*bits == untouched))
                    {
                        suspects.extend(
                            (0..column.len())
                                .filter(|case| column[*case] == untouched)
                                .map(|case| (index, case)),
                        );
                    }
                }
                if let Some(slot) = unstored {
                    return Err((batch, Failure::Unstored(slot)));
                }
                if suspects.is_empty() {
                    break;
                }
                machine.stop_watching();
            }
        }
        Ok(())
    }

    /// A slice has nowhere to carry a caution, so that is a fault too.
    fn check(&self, outcome: Result<(), Stop>, machine: &Machine) -> Result<(), Failure<'_>> {
        let (at, cause) = match (&outcome, machine.record.cautions.first()) {
            (_, Some((at, caution))) => (*at, *caution),
            (Err(Stop::Fault(fault)), _) => (fault.at, fault.cause.as_str()),
            _ => return Ok(()),
        };
        Err(Failure::Fault(format!("line {}: {cause}", self.code.operations[at].line)))
    }

    fn put(&self, machine: &mut Machine, slot: &Slot, column: &[u64]) {
        let (region, offset) = (region_of(slot.address), offset_of(slot.address));
        // A wave runs whole, so its last case fills it up.
        let filling = column.last().into_iter().cycle().take(self.code.wave.unwrap_or(0));
        let size = self.code.regions[region].size;
        let (own, rest) = machine.memory.private[region].split_at_mut(column.len() * size);
        with_raw!(slot.kind.size(), Raw => {
            let put = |(own, bits): (&mut [u8], &u64)| own[offset..][..size_of::<Raw>()].copy_from_slice(&(*bits as Raw).to_le_bytes());
            own.chunks_exact_mut(size).zip(column).for_each(put);
            rest.chunks_exact_mut(size).zip(filling).for_each(put);
        });
    }

    fn take(&self, machine: &Machine, slot: &Slot, column: &mut [u64]) {
        let (region, offset, mask) =
            (region_of(slot.address), offset_of(slot.address), slot.kind.mask());
        let own =
            machine.memory.private[region].chunks_exact(self.code.regions[region].size).zip(column);
        with_raw!(slot.kind.size(), Raw => own.for_each(|(own, bits)| {
            *bits = crate::bulk::widened(bytemuck::pod_read_unaligned::<Raw>(&own[offset..][..size_of::<Raw>()])) & mask;
        }));
    }
}

impl Failure<'_> {
    fn error(self) -> Error {
        let message = match self {
            Self::Fault(cause) => cause,
            Self::Unstored(slot) => format!(
                "the kernel stores nothing through {}, so this case has no result",
                slot.name
            ),
        };
        Error::new(ErrorKind::BadProgram, message)
    }
}
