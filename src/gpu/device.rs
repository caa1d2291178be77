//! A card of either vendor, which runs instructions through its driver.

use std::sync::{Arc, Mutex, PoisonError};

use super::{
    Card, GROUP, amdgcn, assembler,
    driver::{Context, Driver, Memory, Module},
    no_device, ptx,
};
use crate::{Evaluator, Flags, Instruction, Mode, Result, Sweep, Vendor};

/// The cases on the card at a time, of an instruction with three operands: 96 MiB of its memory.
const CHUNK: usize = 1 << 21;
/// `reduce` starts every thread on a result, so no sweep may be shorter than its threads.
const REDUCING_THREADS: u32 = 1 << 16;

/// An NVIDIA card through CUDA's driver, or an AMD card through HIP's runtime.
///
/// It runs its own chip's instruction of the name that it is given, on AMD under the same MODE.
pub struct Gpu {
    card: Card,
    target: String,
    pub(crate) context: Context,
    /// The last assembly, and its code object.
    assembled: Mutex<(String, Arc<[u8]>)>,
}

/// An instruction's module.
struct Kernels<'a> {
    module: Module<'a>,
    /// The threads that run one case.
    team: u32,
    /// Those that `map` writes: one for each result, and on AMD then the flags.
    columns: usize,
}

impl Gpu {
    /// The card of this number among the vendor's, from 0. It is an error if there is no driver, or no such card.
    pub fn open(vendor: Vendor, number: usize) -> Result<Self> {
        if ![Vendor::Nvidia, Vendor::Amd].contains(&vendor) {
            return Err(no_device("only NVIDIA's and AMD's cards can be opened"));
        }
        let driver = Driver::start(vendor)?;
        let count = driver.count()?;
        if number >= count {
            let name = |number| driver.card(number).map_or("unknown".into(), |(card, _)| card.name);
            let cards = String::from_iter((0..count).map(|it| format!("; {it} is {}", name(it))));
            return Err(no_device(format_args!("there is no {vendor} card {number}{cards}")));
        }
        let (card, target) = driver.card(number)?;
        Ok(Self {
            card,
            target,
            context: driver.into_context(number)?,
            assembled: Mutex::default(),
        })
    }

    /// The card, and its model.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// PTX, or AMD's assembly.
    pub(crate) fn load(&self, text: &str) -> Result<Module<'_>> {
        if self.card.chip.vendor() != Vendor::Amd {
            return self.context.load(text.as_bytes());
        }
        let mut assembled = self.assembled.lock().unwrap_or_else(PoisonError::into_inner);
        if assembled.0 != text {
            *assembled = (text.into(), assembler::code_object(text, &self.target)?.into());
        }
        self.context.load(&assembled.1)
    }

    fn own(&self, instruction: &Instruction) -> Result<Instruction> {
        match instruction.circuit().mode {
            Some(mode) => self.card.chip.instruction_in(instruction.name(), Mode::from_bits(mode)),
            None => self.card.chip.instruction(instruction.name()),
        }
    }

    fn kernels(&self, own: &Instruction) -> Result<Kernels<'_>> {
        let chip = self.card.chip;
        let (text, team, columns) = match chip.vendor() {
            Vendor::Amd => (
                amdgcn::module(chip, own)?,
                amdgcn::threads_per_case(chip, own),
                own.results().len() + 1,
            ),
            _ => (ptx(chip, own.name())?, ptx::threads_per_case(own)?, own.results().len()),
        };
        Ok(Kernels { module: self.load(&text)?, team, columns })
    }

    /// Every column that the kernel writes.
    fn columns(&self, kernels: &Kernels, operands: &[&[u64]]) -> Result<Vec<Vec<u64>>> {
        let (length, at_once) = (operands[0].len(), 3 * CHUNK / operands.len().max(3));
        let mut columns = vec![Vec::with_capacity(length); kernels.columns];
        for start in (0..length).step_by(at_once) {
            let count = at_once.min(length - start);
            let chunk = Vec::from_iter(operands.iter().map(|column| &column[start..][..count]));
            let mut words = vec![0_u64; count * kernels.columns];
            let from = self.context.upload(bytemuck::cast_slice(&chunk.concat()))?;
            let to = self.context.upload(bytemuck::cast_slice(&words))?;
            kernels.map(&from, &to, count as u32)?;
            self.context.read(to.address, bytemuck::cast_slice_mut(&mut words))?;
            columns.iter_mut().zip(words.chunks(count)).for_each(|(all, new)| all.extend(new));
        }
        Ok(columns)
    }
}

impl Kernels<'_> {
    /// Every parameter has at most 64 bits, and both cards and hosts are little-endian.
    fn launch(&self, entry: &str, threads: u32, arguments: &[u64]) -> Result<()> {
        let shape = ([threads.div_ceil(GROUP), 1, 1], [GROUP, 1, 1], 0);
        let arguments = Vec::from_iter(arguments.iter().map(bytemuck::bytes_of));
        // SAFETY: each caller gives a word for every parameter of its kernel.
        unsafe { self.module.launch(entry, shape, &arguments) }
    }

    fn map(&self, operands: &Memory, results: &Memory, length: u32) -> Result<()> {
        let arguments =
            [operands.address, results.address, length.into(), self.team.ilog2().into()];
        self.launch("map", length * self.team, &arguments)
    }
}

impl Evaluator for Gpu {
    fn map_bits(&self, instruction: &Instruction, operands: &[&[u64]]) -> Result<Vec<Vec<u64>>> {
        let own = self.own(instruction)?;
        own.check_bit_columns(operands)?;
        let mut columns = self.columns(&self.kernels(&own)?, operands)?;
        columns.truncate(own.results().len());
        Ok(columns)
    }

    /// Flags belong to a wave, so here each case takes a whole one.
    fn flags(&self, instruction: &Instruction, operands: &[&[u64]]) -> Result<Option<Vec<Flags>>> {
        if self.card.chip.vendor() != Vendor::Amd {
            return Ok(None);
        }
        let (own, team) = (self.own(instruction)?, self.card.chip.wave_sizes()[0] as u32);
        own.check_bit_columns(operands)?;
        let words = self.columns(&Kernels { team, ..self.kernels(&own)? }, operands)?.pop();
        Ok(words.map(|words| words.into_iter().map(|bits| Flags::from_bits(bits as u8)).collect()))
    }

    /// Operands pass through memory here too, so the very same kernel is swept.
    fn digests(&self, instruction: &Instruction, blocks: &[u32]) -> Result<Vec<u64>> {
        let own = self.own(instruction)?;
        let (sweep, kernels) = (Sweep::with_blocks(&own, blocks)?, self.kernels(&own)?);
        let (length, (right, left, mask)) =
            (sweep.block_length().min(CHUNK as u32), sweep.shifts_and_mask());
        let operands = self.context.allocate(2 * 8 * length as usize)?;
        let results = self.context.allocate(kernels.columns * 8 * length as usize)?;
        let sums = self.context.allocate(8 * GROUP as usize)?;
        let digest = |block: &u32| {
            let mut words = [0_u64; GROUP as usize];
            self.context.write(sums.address, bytemuck::cast_slice(&words))?;
            for offset in (0..sweep.block_length()).step_by(length as usize) {
                let [count, first] = [length, block * sweep.block_length() + offset].map(u64::from);
                let recipe = [operands.address, count, first, right.into(), left.into(), mask];
                kernels.launch("generate", length, &recipe)?;
                kernels.map(&operands, &results, length)?;
                let summed = [results.address, count, first, sums.address];
                kernels.launch("reduce", REDUCING_THREADS, &summed)?;
            }
            self.context.read(sums.address, bytemuck::cast_slice_mut(&mut words))?;
            Ok(words.into_iter().fold(0, u64::wrapping_add))
        };
        blocks.iter().map(digest).collect()
    }
}

/// The first NVIDIA card that the driver shows. [`Gpu`] opens any.
pub struct Cuda(Gpu);

impl Cuda {
    /// It is an error if there is no driver, or no card.
    pub fn open() -> Result<Self> {
        Gpu::open(Vendor::Nvidia, 0).map(Self)
    }

    /// The card, and its model.
    pub fn card(&self) -> &Card {
        self.0.card()
    }
}

impl Evaluator for Cuda {
    fn map_bits(&self, instruction: &Instruction, operands: &[&[u64]]) -> Result<Vec<Vec<u64>>> {
        self.0.map_bits(instruction, operands)
    }

    fn digests(&self, instruction: &Instruction, blocks: &[u32]) -> Result<Vec<u64>> {
        self.0.digests(instruction, blocks)
    }
}
