//! The `gpufloat` command. It only translates: arguments into the library's calls, and their
//! reports into text.

mod arguments;
mod validate;

use std::{
    fmt::Display,
    fs::File,
    io::{self, Read, Write},
    process::ExitCode,
};

use arguments::{Arguments, Backend, Batch, Command, Digest, Eval, How, Output, Selection};
use gpufloat::{
    Cpu, Evaluator, Instruction, Sweep,
    files::{self, BatchOptions},
    gpu::{Card, Cuda},
    query::{self, Chips},
};
use serde::Serialize;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    run(Arguments::from_command_line()).unwrap_or_else(|error| {
        if error
            .downcast_ref()
            .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        _ = writeln!(io::stderr(), "error: {}", arguments::unshield(&error.to_string()));
        BAD_INPUT.into()
    })
}

fn run(Arguments { command, threads }: Arguments) -> Result<ExitCode> {
    let cpu = Cpu::detect()?.with_threads(threads.map_or(usize::MAX, usize::from));
    match command {
        Command::Eval(arguments) => eval(arguments)?,
        Command::Batch(arguments) => batch(arguments, cpu)?,
        Command::Digest(arguments) => digest(arguments, cpu)?,
        Command::List(list) => match list.chip {
            Some(chip) => list.output.print(&query::list_instructions(chip.parse()?)?)?,
            None => list.output.print(&query::list_chips())?,
        },
        Command::Decode(decode) => {
            let formats = decode
                .format
                .iter()
                .map(|name| name.parse())
                .collect::<gpufloat::Result<Vec<_>>>()?;
            decode.output.print(&query::decode(&decode.number, &formats)?)?;
        }
        Command::Cast(cast) => {
            let from = cast.from.as_deref().map(str::parse).transpose()?;
            cast.output.print(&query::cast(cast.format.parse()?, &cast.values, from)?)?;
        }
        Command::Validate(arguments) => return validate::run(arguments, cpu),
    }
    Ok(ExitCode::SUCCESS)
}

fn eval(Eval { instruction, operands, chip, how, output }: Eval) -> Result {
    if let Some(cuda) = how.card(&chip)? {
        return output.print(&query::eval_on(cuda.card(), &cuda, &instruction, &operands)?);
    }
    let chips = if chip.is_empty() { Chips::Handful } else { chip.join(",").parse()? };
    output.print(&query::eval(&instruction, &operands, &chips, how.mode.as_deref())?)
}

fn batch(arguments: Batch, cpu: Cpu) -> Result {
    if arguments.flags && arguments.selection.how.backend == Some(Backend::Cuda) {
        return Err("--flags cannot come from the card: NVIDIA has none in hardware".into());
    }
    let (instruction, evaluator) = arguments.selection.resolve(cpu)?;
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

fn digest(Digest { selection, mut blocks }: Digest, cpu: Cpu) -> Result {
    let (instruction, evaluator) = selection.resolve(cpu)?;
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

impl How {
    /// The card, if one is asked for. There is never a silent fall-back to the model.
    fn card(&self, chips: &[String]) -> Result<Option<Cuda>> {
        if self.backend != Some(Backend::Cuda) {
            return Ok(None);
        }
        if self.mode.is_some() {
            return Err("--mode is for AMD's chips, and --backend cuda for NVIDIA's".into());
        }
        let cuda = Cuda::open()?;
        check_chip(cuda.card(), chips)?;
        Ok(Some(cuda))
    }
}

fn check_chip(card: &Card, names: &[String]) -> Result {
    for name in names.iter().flat_map(|names| names.split(',')) {
        if gpufloat::chip(name)?.compute_capability() != card.chip.compute_capability() {
            return Err(format!(
                "--chip names {name}, but the card is {}, modelled as {}",
                card.name, card.chip
            )
            .into());
        }
    }
    Ok(())
}

impl Selection {
    fn resolve(&self, cpu: Cpu) -> Result<(Instruction, Box<dyn Evaluator>)> {
        if let Some(cuda) = self.how.card(self.chip.as_slice())? {
            return Ok((cuda.card().chip.instruction(&self.instruction)?, Box::new(cuda)));
        }
        let chip =
            self.chip.as_ref().ok_or("--chip is needed, unless the back end is cuda")?.parse()?;
        Ok((query::resolve(chip, &self.instruction, self.how.mode.as_deref())?, Box::new(cpu)))
    }
}

impl Output {
    fn print(&self, report: &(impl Display + Serialize)) -> Result {
        if self.json { print(serde_json::to_string_pretty(report)? + "\n") } else { print(report) }
    }
}

fn print(text: impl Display) -> Result {
    Ok(io::stdout().write_all(text.to_string().as_bytes())?)
}
