//! The `gpufloat` command. It only translates: arguments into the library's calls, and their
//! reports into text.

mod arguments;
mod progress;

use std::{
    fmt::Display,
    fs::File,
    io::{self, Read, Write},
    process::ExitCode,
};

use arguments::{Arguments, Batch, Command, Digest, Output, Selection, Validate};
use gpufloat::{
    Cpu, Instruction, Sweep,
    files::{self, BatchOptions},
    query::{self, Chips},
    validate,
};
use serde::Serialize;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const DIFFERENCES: u8 = 1;
const BAD_INPUT: u8 = 2;

fn main() -> ExitCode {
    run(Arguments::from_command_line()).unwrap_or_else(|error| {
        if error
            .downcast_ref()
            .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        _ = writeln!(io::stderr(), "error: {error}");
        BAD_INPUT.into()
    })
}

fn run(Arguments { command, threads }: Arguments) -> Result<ExitCode> {
    let cpu = Cpu::detect()?.with_threads(threads.map_or(usize::MAX, usize::from));
    match command {
        Command::Eval(eval) => {
            let chips =
                if eval.chip.is_empty() { Chips::Handful } else { eval.chip.join(",").parse()? };
            eval.output.print(&query::eval(
                &eval.instruction,
                &eval.operands,
                &chips,
                eval.mode.text.as_deref(),
            )?)?;
        }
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
        Command::Validate(arguments) => return validate(arguments, cpu),
    }
    Ok(ExitCode::SUCCESS)
}

fn batch(arguments: Batch, cpu: Cpu) -> Result {
    let instruction = arguments.selection.resolve()?;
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
    for text in files::Batch::new(instruction, cpu, options, input) {
        print(text.map_err(|error| format!("{name}: {error}"))?)?;
    }
    Ok(())
}

fn digest(Digest { selection, mut blocks }: Digest, cpu: Cpu) -> Result {
    let instruction = selection.resolve()?;
    // Blocks that were named go in one call, so that a bad one is refused before any is printed.
    let mut at_once = blocks.len();
    if blocks.is_empty() {
        (blocks, at_once) = ((0..Sweep::of(&instruction)?.blocks()).collect(), 8 * cpu.threads());
    }
    for blocks in blocks.chunks(at_once) {
        for digest in cpu.digests(&instruction, blocks)? {
            print(format_args!("{digest:016x}\n"))?;
        }
    }
    Ok(())
}

fn validate(arguments: Validate, cpu: Cpu) -> Result<ExitCode> {
    let mut options = validate::Options::default();
    (options.exhaustive, options.only) = (arguments.exhaustive, arguments.only);
    (options.seed, options.journal) = (arguments.seed, arguments.resume);
    let report = validate::replay(
        &arguments.replay,
        arguments.chip.parse()?,
        cpu,
        &options,
        progress::bar(),
    )?;
    let printed = arguments.output.print(&report);
    // A reader that stops early must not turn differences into success.
    if report.mismatches > 0 { Ok(DIFFERENCES.into()) } else { printed.map(|()| ExitCode::SUCCESS) }
}

impl Selection {
    fn resolve(&self) -> gpufloat::Result<Instruction> {
        query::resolve(self.chip.parse()?, &self.instruction, self.mode.text.as_deref())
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
