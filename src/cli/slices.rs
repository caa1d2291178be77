//! `batch` and `digest`.

use std::{
    fs::File,
    io::{self, Read},
};

use gpufloat::{
    Cpu, Evaluator, Instruction, Sweep,
    files::{self, BatchOptions},
};

use crate::{
    Result,
    arguments::{Backend, Batch, Device, Digest, Subject},
    print,
};

pub fn batch(arguments: Batch, cpu: Cpu) -> Result {
    if arguments.flags && arguments.device.backend == Some(Backend::Cuda) {
        return Err("--flags cannot come from the card: NVIDIA has none in hardware".into());
    }
    let (instruction, evaluator) = resolve(&arguments.subject, &arguments.device, cpu)?;
    let (name, input): (_, Box<dyn Read>) = match arguments.file.filter(|path| path != "-") {
        None => ("standard input".into(), Box::new(io::stdin())),
        Some(path) => {
            let name = path.display().to_string();
            let file = File::open(path).map_err(|error| format!("{name}: {error}"))?;
            (name, Box::new(file))
        }
    };
    let mut options = BatchOptions::default();
    (options.header, options.flags) = (arguments.header, arguments.flags);
    for text in files::Batch::new(instruction, &*evaluator, options, input) {
        print(text.map_err(|error| format!("{name}: {error}"))?)?;
    }
    Ok(())
}

pub fn digest(Digest { subject, device, mut blocks }: Digest, cpu: Cpu) -> Result {
    let (instruction, evaluator) = resolve(&subject, &device, cpu)?;
    // Blocks that were named go in one call, so that a bad one is refused before any is printed.
    let mut at_once = blocks.len();
    if blocks.is_empty() {
        (blocks, at_once) = ((0..Sweep::of(&instruction)?.blocks()).collect(), 8 * cpu.threads());
    }
    for blocks in blocks.chunks(at_once) {
        for digest in evaluator.digests(&instruction, blocks)? {
            print(format_args!("{digest:016x}\n"))?;
        }
    }
    Ok(())
}

fn resolve(
    subject: &Subject,
    device: &Device,
    cpu: Cpu,
) -> Result<(Instruction, Box<dyn Evaluator>)> {
    if let Some(cuda) = subject.card(device)? {
        return Ok((cuda.card().chip.instruction(&subject.source)?, Box::new(cuda)));
    }
    if subject.chip.is_empty() {
        return Err("--chip is needed, unless the back end is cuda".into());
    }
    Ok((subject.program()?.instruction().clone(), Box::new(cpu)))
}
