//! The `gpufloat` command. It only translates: arguments into the library's calls, and their
//! reports into text.

mod arguments;
mod matmul;
mod questions;
mod slices;
mod subject;
mod validate;

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use arguments::{Arguments, Command, Output};
use gpufloat::{
    Cpu,
    query::{self, Progress},
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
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
        _ = writeln!(io::stderr(), "error: {}", arguments::unshield(&error.to_string()));
        BAD_INPUT.into()
    })
}

fn run(Arguments { command, threads }: Arguments) -> Result<ExitCode> {
    let cpu = Cpu::detect()?.with_threads(threads.map_or(usize::MAX, usize::from));
    match command {
        Command::Eval(arguments) => questions::eval(arguments)?,
        Command::Explain(arguments) => questions::explain(arguments)?,
        Command::Diff(arguments) => return questions::diff(arguments, cpu),
        Command::Error(arguments) => questions::error(arguments, cpu)?,
        Command::Table(arguments) => questions::table(arguments)?,
        Command::Vectors(arguments) => questions::vectors(arguments)?,
        Command::Batch(arguments) => slices::batch(arguments, cpu)?,
        Command::Digest(arguments) => slices::digest(arguments, cpu)?,
        Command::Matmul(arguments) => matmul::run(arguments, cpu)?,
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

impl Output {
    fn print(&self, report: &(impl Display + Serialize)) -> Result {
        if self.json { print(serde_json::to_string_pretty(report)? + "\n") } else { print(report) }
    }

    /// A reader that stops early must not turn differences into success.
    fn conclude(&self, report: &(impl Display + Serialize), differs: bool) -> Result<ExitCode> {
        let printed = self.print(report);
        if differs { Ok(DIFFERENCES.into()) } else { printed.map(|()| ExitCode::SUCCESS) }
    }
}

fn print(text: impl Display) -> Result {
    Ok(io::stdout().write_all(text.to_string().as_bytes())?)
}

/// Draws on standard error if that is a terminal, and clears itself when dropped.
fn bar() -> impl FnMut(Progress) {
    let style = ProgressStyle::with_template(
        "{elapsed_precise} {bar:30} {percent}%, {eta} left  {wide_msg}",
    );
    let bar = ProgressBar::new(0)
        .with_style(style.expect("the template is sound"))
        .with_finish(ProgressFinish::AndClear);
    move |progress| {
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        bar.set_message(progress.current.to_owned());
    }
}
