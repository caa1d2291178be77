//! A linked kernel, and the loop that runs it.

use std::ops::Range;

use super::{MAX_KERNEL_STEPS, integer::Function, refusal};
use crate::{Flags, Instruction, Result, Type, format::little_endian, program::Traced};

pub(super) type Register = usize;

/// Every variable has a region of addresses to itself, so that a stray access is caught. An address
/// is the region's number and then this many bits of offset, and fits 32 bits.
pub(super) const OFFSET_BITS: u32 = 20;
pub(super) const MAX_REGIONS: usize = 1 << (32 - OFFSET_BITS);

#[derive(Default)]
pub(in crate::program) struct Kernel {
    pub(super) operations: Vec<Operation>,
    /// What each register holds at the start. Constants are registers too, and the first is zero.
    pub(super) registers: Vec<u64>,
    pub(super) memory: Vec<u8>,
    /// Where each region lies in the memory. The first is empty, so that null points nowhere.
    pub(super) regions: Vec<Range<usize>>,
    /// The place in the list of operations that each label stands for.
    pub(super) labels: Vec<usize>,
    pub(super) parameters: Vec<Parameter>,
    /// The register that holds the size of the grid, if it is read.
    pub(super) grid_size: Option<Register>,
    pub(super) operands: Vec<Slot>,
    pub(super) results: Vec<Slot>,
}

pub(super) struct Parameter {
    pub region: usize,
    /// Nothing, for a structure.
    pub kind: Option<Type>,
    pub is_untyped: bool,
    pub is_returned: bool,
}

/// Where an operand is put, or a result is found.
pub(super) struct Slot {
    pub name: String,
    pub address: u64,
    pub kind: Type,
}

pub(super) struct Operation {
    pub line: usize,
    pub action: Action,
    pub output: Option<Register>,
    pub inputs: Vec<Register>,
}

pub(super) enum Action {
    /// The operands' bits are first flipped by the masks, which negates those of a fused sum.
    Float(Instruction, [u64; 4]),
    Integer(Function),
    /// From the address that is the first input.
    Load(Access),
    /// The second input, to the address that is the first.
    Store(Access),
    /// To a label, if the input is not zero.
    Branch(usize),
    Trap,
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub kind: Type,
    pub is_untyped: bool,
}

impl Kernel {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.operations.iter().filter_map(|operation| match &operation.action {
            Action::Float(instruction, _) => Some(instruction),
            _ => None,
        })
    }

    pub(super) fn register(&mut self, initial: u64) -> Register {
        self.registers.push(initial);
        self.registers.len() - 1
    }

    pub(super) fn eval(&self, operands: &[u64], flags: &mut Flags) -> Result<Vec<u64>> {
        let run = |_, instruction: &Instruction, operands: &[u64]| {
            instruction.first_result(operands, flags)
        };
        Ok(self.run(operands, run)?.0)
    }

    /// It gives a note if a result was never stored.
    pub fn trace(&self, operands: &[u64], mut see: impl FnMut(Traced)) -> Result<Option<String>> {
        let (_, stored) = self.run(operands, |line, instruction, operands| {
            let traced = Traced::run(instruction, format!("line {line}"), operands.into());
            let result = traced.results[0];
            see(traced);
            Ok(result)
        })?;
        let missing = self.results.iter().zip(stored).find(|(_, stored)| !stored);
        Ok(missing.map(|(slot, _)| {
            format!("With these operands, the kernel stores nothing through {}.", slot.name)
        }))
    }

    /// The results, and whether each was stored.
    fn run(
        &self,
        operands: &[u64],
        mut float: impl FnMut(usize, &Instruction, &[u64]) -> Result<u64>,
    ) -> Result<(Vec<u64>, Vec<bool>)> {
        let (mut registers, mut memory) = (self.registers.clone(), self.memory.clone());
        let place = |slot: &Slot| {
            self.bytes(slot.address, slot.kind).expect("the signature made room for it")
        };
        self.operands
            .iter()
            .zip(operands)
            .for_each(|(slot, bits)| write(&mut memory[place(slot)], *bits));
        let (mut next, mut stored) = (0, vec![false; self.results.len()]);
        for steps in 0.. {
            let Some(Operation { line, action, output, inputs }) = self.operations.get(next) else {
                break;
            };
            if steps == MAX_KERNEL_STEPS {
                return Err(refusal(
                    *line,
                    format_args!("the kernel is still running after {steps} steps"),
                ));
            }
            next += 1;
            let mut x: [u64; 4] =
                std::array::from_fn(|i| inputs.get(i).map_or(0, |input| registers[*input]));
            let stray =
                || refusal(*line, "the address lies outside every variable, operand and result");
            let result = match action {
                Action::Float(instruction, flips) => {
                    for ((x, flip), kind) in x.iter_mut().zip(flips).zip(instruction.operands()) {
                        *x = (*x ^ flip) & kind.mask();
                    }
                    float(*line, instruction, &x[..inputs.len()])?
                }
                Action::Integer(function) => function.apply(x).ok_or_else(|| {
                    refusal(*line, "an integer is divided by zero, and PTX leaves the result open")
                })?,
                Action::Load(Access { kind, .. }) => kind
                    .integer()
                    .value(little_endian(&memory[self.bytes(x[0], *kind).ok_or_else(stray)?]))
                    as u64,
                Action::Store(Access { kind, .. }) => {
                    write(&mut memory[self.bytes(x[0], *kind).ok_or_else(stray)?], x[1]);
                    stored
                        .iter_mut()
                        .zip(&self.results)
                        .for_each(|(stored, slot)| *stored |= slot.address == x[0]);
                    continue;
                }
                Action::Branch(label) => {
                    next = if x[0] != 0 { self.labels[*label] } else { next };
                    continue;
                }
                Action::Trap => return Err(refusal(*line, "the kernel traps")),
            };
            output.iter().for_each(|output| registers[*output] = result);
        }
        Ok((
            self.results
                .iter()
                .map(|slot| little_endian(&memory[place(slot)]) & slot.kind.mask())
                .collect(),
            stored,
        ))
    }

    /// Where a value lies in the memory.
    pub(super) fn bytes(&self, address: u64, kind: Type) -> Option<Range<usize>> {
        let region = self.regions.get(usize::try_from(address >> OFFSET_BITS).ok()?)?;
        let start = region.start + address as usize % (1 << OFFSET_BITS);
        Some(start..start + width(kind)).filter(|bytes| bytes.end <= region.end)
    }
}

pub(super) fn width(kind: Type) -> usize {
    kind.bits().div_ceil(8) as usize
}

pub(super) fn address_of(region: usize) -> u64 {
    (region as u64) << OFFSET_BITS
}

pub(super) fn write(bytes: &mut [u8], bits: u64) {
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}
