//! `batch` and `digest`.

use std::{
    fs::File,
    io::{self, Read},
};

use crate::{
    Cpu, Evaluator, Sweep,
    files::{self, BatchOptions},
    program::Program,
};

use super::{
    Result,
    arguments::{Backend, Batch, Device, Digest, Subject},
    output::{print, say, warn_of_stand_in},
    subject::CHIP_IS_NEEDED,
};

pub fn batch(arguments: Batch, cpu: Cpu) -> Result {
    if arguments.flags && arguments.device.backend == Some(Backend::Cuda) {
        return Err("--flags cannot come from the card: NVIDIA has none in hardware".into());
    }
    let (program, evaluator) = resolve(&arguments.subject, &arguments.device, cpu)?;
    let (name, input): (_, Box<dyn Read>) = match arguments.file.filter(|path| path != "-") {
        None => ("standard input".into(), Box::new(io::stdin())),
        Some(path) => {
            let name = path.display().to_string();
            let file = File::open(path).map_err(|error| format!("{name}: {error}"))?;
            (name, Box::new(file))
        }
    };
    let Batch { header, decimal, flags, .. } = arguments;
    let options = BatchOptions { header, decimal, flags };
    let mut batch = files::Batch::of_program(&program, &*evaluator, options, input);
    while let Some(text) = batch.next() {
        for warning in batch.take_warnings() {
            say(format_args!("warning: {name}: {warning}"));
        }
        print(text.map_err(|error| format!("{name}: {error}"))?)?;
    }
    Ok(())
}

pub fn digest(Digest { subject, device, mut blocks }: Digest, cpu: Cpu) -> Result {
    let (program, evaluator) = resolve(&subject, &device, cpu)?;
    let instruction = program.instruction();
    // Blocks that were named go in one call, so that a bad one is refused before any is printed.
    let mut at_once = blocks.len();
    if blocks.is_empty() {
        (blocks, at_once) = ((0..Sweep::of(instruction)?.blocks()).collect(), 8 * cpu.threads());
    }
    for blocks in blocks.chunks(at_once) {
        for digest in evaluator.digests(instruction, blocks)? {
            print(format_args!("{digest:016x}\n"))?;
        }
    }
    Ok(())
}

fn resolve(subject: &Subject, device: &Device, cpu: Cpu) -> Result<(Program, Box<dyn Evaluator>)> {
    if let Some((gpu, program)) = subject.on_card(device)? {
        return Ok((program, Box::new(gpu)));
    }
    if subject.chip.is_empty() {
        return Err(CHIP_IS_NEEDED.into());
    }
    let program = subject.program()?;
    warn_of_stand_in(program.instruction());
    Ok((program, Box::new(cpu)))
}
