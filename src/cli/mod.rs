//! The `gpufloat` command. It only translates: arguments into the library's calls, and their
//! reports into text.

mod arguments;
mod kernel_arguments;
mod matmul;
mod negatives;
mod output;
mod questions;
mod run;
mod slices;
mod subject;
mod validate;

use crate::{Cpu, compiler::Compiler, query};
use arguments::{Arguments, Command};
use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What the process exits with.
type Status = u8;

const DONE: Status = 0;
const DIFFERENCES: Status = 1;
const BAD_INPUT: Status = 2;

/// The first argument is the command's own name.
pub fn main(arguments: impl Iterator<Item = std::ffi::OsString>) -> Status {
    let outcome = match Arguments::try_parse_from(negatives::set_apart(arguments)) {
        Ok(arguments) => run(arguments),
        Err(error) if error.use_stderr() => {
            output::say(error.render().to_string().trim_end());
            return BAD_INPUT;
        }
        Err(help) => help.print().map(|()| DONE).map_err(Into::into),
    };
    outcome.unwrap_or_else(|error| {
        if output::is_closed_pipe(&*error) {
            return DONE;
        }
        output::say(format_args!("error: {error}"));
        BAD_INPUT
    })
}

fn run(Arguments { command, threads }: Arguments) -> Result<Status> {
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
        Command::Run(arguments) => return run::run(arguments, cpu),
        Command::List(list) => match list.chip {
            Some(chip) => list.output.print(&query::list_instructions(chip.parse()?)?)?,
            None => list.output.print(&query::list_chips())?,
        },
        Command::Compilers(output) => output.print(&Compiler::all())?,
        Command::Decode(decode) => {
            let formats =
                decode.format.iter().map(|name| name.parse()).collect::<crate::Result<Vec<_>>>()?;
            decode.output.print(&query::decode(&decode.number, &formats)?)?;
        }
        Command::Cast(cast) => {
            let from = cast.from.as_deref().map(str::parse).transpose()?;
            cast.output.print(&query::cast(cast.format.parse()?, &cast.values, from)?)?;
        }
        Command::Validate(arguments) => return validate::run(arguments, cpu),
    }
    Ok(DONE)
}
