//! An NVIDIA card, through its driver. Nothing else of CUDA is needed.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use cudarc::{
    driver::{
        CudaContext, CudaFunction, CudaSlice, CudaStream, DriverError, LaunchConfig, PushKernelArg,
        sys,
    },
    nvrtc::Ptx,
};

use super::{Card, no_device, ptx, ptx::threads_per_case};
use crate::{Error, ErrorKind, Evaluator, Instruction, Result, Sweep};

/// The cases on the card at a time: at most 128 MiB of its memory.
const CHUNK: usize = 1 << 22;
const GROUP: u32 = 256;
/// `reduce` starts every thread on a result, so no sweep may be shorter than its threads.
const REDUCING_THREADS: u32 = 1 << 16;
/// The first driver that reads PTX 8.1.
const OLDEST_DRIVER: i32 = 12010;

/// The first NVIDIA card that the driver shows. `CUDA_VISIBLE_DEVICES` chooses among several.
pub struct Cuda {
    card: Card,
    stream: Arc<CudaStream>,
    compiled: Mutex<HashMap<String, Arc<Kernels>>>,
}

struct Kernels {
    map: CudaFunction,
    threads_per_case: u32,
    generate: CudaFunction,
    reduce: CudaFunction,
}

fn failed(error: DriverError) -> Error {
    let cause =
        error.error_string().map(|text| text.to_string_lossy().into_owned()).unwrap_or_default();
    no_device(format_args!("the CUDA driver reports {:?}: {cause}", error.0))
}

fn threads(count: u32) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (count.div_ceil(GROUP), 1, 1),
        block_dim: (GROUP, 1, 1),
        shared_mem_bytes: 0,
    }
}

impl Cuda {
    /// It is an error if there is no driver, or no card.
    pub fn open() -> Result<Self> {
        // SAFETY: this only tries to load the driver. Without it, any other call would panic.
        if !unsafe { sys::is_culib_present() } {
            return Err(no_device("no NVIDIA driver was found: the library libcuda is missing"));
        }
        let mut version = 0;
        // SAFETY: the pointer is to a live word.
        unsafe { sys::cuDriverGetVersion(&mut version) }.result().map_err(failed)?;
        let driver = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
        if version < OLDEST_DRIVER {
            return Err(no_device(format_args!(
                "the NVIDIA driver is for {driver}, and 12.1 or later is needed"
            )));
        }
        let context =
            CudaContext::new(0).map_err(|error| failed(error).at("no NVIDIA card can be used"))?;
        let (major, minor) = context.compute_capability().map_err(failed)?;
        let card =
            Card::nvidia(context.name().map_err(failed)?, driver, (10 * major + minor) as u32)?;
        Ok(Self { card, stream: context.default_stream(), compiled: Mutex::default() })
    }

    /// The card, and its model.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// The kernels of the card's own instruction of that name.
    fn kernels(&self, instruction: &Instruction) -> Result<Arc<Kernels>> {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernels) = compiled.get(instruction.name()) {
            return Ok(kernels.clone());
        }
        let source = Ptx::from_src(ptx(self.card.chip, instruction.name())?);
        let module = self.stream.context().load_module(source).map_err(|error| match error.0 {
            sys::CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION => {
                Error::new(ErrorKind::Unsupported, format!("`{instruction}` needs a newer driver"))
            }
            _ => failed(error).at(instruction),
        })?;
        let [map, generate, reduce] =
            ["map", "generate", "reduce"].map(|name| module.load_function(name).map_err(failed));
        let kernels = Arc::new(Kernels {
            map: map?,
            threads_per_case: threads_per_case(instruction)?,
            generate: generate?,
            reduce: reduce?,
        });
        compiled.insert(instruction.name().into(), kernels.clone());
        Ok(kernels)
    }

    /// # Safety
    ///
    /// `operands` must hold a column as long as `results` for each of the kernel's operands.
    unsafe fn launch_map(
        &self,
        kernels: &Kernels,
        operands: &CudaSlice<u64>,
        results: &mut CudaSlice<u64>,
    ) -> Result<(), DriverError> {
        let length = results.len() as u32;
        let mut launch = self.stream.launch_builder(&kernels.map);
        // SAFETY: these are the kernel's parameters, and it stays within `length`.
        unsafe {
            launch
                .arg(operands)
                .arg(results)
                .arg(&length)
                .launch(threads(length * kernels.threads_per_case))
        }
        .map(drop)
    }

    fn map_chunk(&self, kernels: &Kernels, columns: &[&[u64]]) -> Result<Vec<u64>, DriverError> {
        let operands = self.stream.clone_htod(&columns.concat())?;
        let mut results = self.stream.alloc_zeros(columns[0].len())?;
        // SAFETY: the caller checked that there is a column for each operand, all of one length.
        unsafe { self.launch_map(kernels, &operands, &mut results) }?;
        self.stream.clone_dtoh(&results)
    }

    /// Operands pass through memory here too, so the very same kernel is swept.
    fn sweep(
        &self,
        kernels: &Kernels,
        sweep: Sweep,
        blocks: &[u32],
    ) -> Result<Vec<u64>, DriverError> {
        let (length, (right, left, mask)) =
            (sweep.block_length().min(CHUNK as u32), sweep.shifts_and_mask());
        let mut operands = self.stream.alloc_zeros::<u64>(2 * length as usize)?;
        let mut results = self.stream.alloc_zeros::<u64>(length as usize)?;
        let mut digests = Vec::new();
        for block in blocks {
            let mut sums = self.stream.alloc_zeros::<u64>(GROUP as usize)?;
            for first in (0..sweep.block_length() / length)
                .map(|i| block * sweep.block_length() + i * length)
            {
                let mut generate = self.stream.launch_builder(&kernels.generate);
                generate
                    .arg(&mut operands)
                    .arg(&length)
                    .arg(&first)
                    .arg(&right)
                    .arg(&left)
                    .arg(&mask);
                // SAFETY: these are the kernel's parameters, and `length` is a multiple of a group.
                unsafe { generate.launch(threads(length)) }?;
                // SAFETY: an instruction that has a sweep has at most the two operands made above.
                unsafe { self.launch_map(kernels, &operands, &mut results) }?;
                let mut reduce = self.stream.launch_builder(&kernels.reduce);
                reduce.arg(&results).arg(&length).arg(&first).arg(&mut sums);
                // SAFETY: these are the kernel's parameters, and `length` is at least its threads.
                unsafe { reduce.launch(threads(REDUCING_THREADS)) }?;
            }
            digests.push(self.stream.clone_dtoh(&sums)?.into_iter().fold(0, u64::wrapping_add));
        }
        Ok(digests)
    }
}

impl Evaluator for Cuda {
    fn map_bits(&self, instruction: &Instruction, operands: &[&[u64]]) -> Result<Vec<Vec<u64>>> {
        let kernels = self.kernels(instruction)?;
        let length = self.card.chip.instruction(instruction.name())?.check_bit_columns(operands)?;
        let mut results = Vec::with_capacity(length);
        let at_once = 3 * CHUNK / operands.len().max(3);
        for start in (0..length).step_by(at_once) {
            let chunk: Vec<_> =
                operands.iter().map(|column| &column[start..length.min(start + at_once)]).collect();
            results.extend(self.map_chunk(&kernels, &chunk).map_err(failed)?);
        }
        Ok(vec![results])
    }

    fn digests(&self, instruction: &Instruction, blocks: &[u32]) -> Result<Vec<u64>> {
        let sweep = Sweep::with_blocks(&self.card.chip.instruction(instruction.name())?, blocks)?;
        self.sweep(&*self.kernels(instruction)?, sweep, blocks).map_err(failed)
    }
}
