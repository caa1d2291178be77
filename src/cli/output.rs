//! Standard output, standard error, and the files that are written.

use std::{
    error::Error,
    fmt::Display,
    io::{self, BufWriter, Write},
    path::Path,
};

use crate::{Instruction, query::Progress};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use super::{DIFFERENCES, DONE, Result, Status, arguments::Output};

impl Output {
    pub fn print(&self, report: &(impl Display + Serialize)) -> Result {
        if self.json { print(serde_json::to_string_pretty(report)? + "\n") } else { print(report) }
    }

    /// A reader that stops early must not turn differences into success.
    pub fn conclude(&self, report: &(impl Display + Serialize), differs: bool) -> Result<Status> {
        match self.print(report) {
            Err(error) if !is_closed_pipe(&*error) => Err(error),
            _ if differs => Ok(DIFFERENCES),
            _ => Ok(DONE),
        }
    }
}

pub fn print(text: impl Display) -> Result {
    let mut output = BufWriter::new(io::stdout().lock());
    let written = write!(output, "{text}").and_then(|()| output.flush());
    Ok(written
        .map_err(|error| io::Error::new(error.kind(), format!("standard output: {error}")))?)
}

pub fn is_closed_pipe(error: &(dyn Error + 'static)) -> bool {
    error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Writes to standard error, with no control codes from users' text. If that fails, no work is lost.
pub fn say(message: impl Display) {
    let visible = |character: char| match character.is_control() && character != '\n' {
        true => character.escape_debug().to_string(),
        false => character.into(),
    };
    _ = writeln!(io::stderr(), "{}", String::from_iter(message.to_string().chars().map(visible)));
}

/// For the commands that print bare numbers, with no evidence beside them.
pub fn warn_of_stand_in(instruction: &Instruction) {
    if let Some(warning) = instruction.stand_in_warning() {
        say(format_args!("warning: {warning}"));
    }
}

pub fn refuse_overwriting(output: &Path, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result {
    // Opening a pipe to compare it would wait, or lose its data.
    let is_same = |input: &Path| {
        output.is_file()
            && input.is_file()
            && same_file::is_same_file(input, output).unwrap_or(false)
    };
    if inputs.into_iter().any(|input| is_same(input.as_ref())) {
        return Err(format!("{} is an input, and is never overwritten", output.display()).into());
    }
    Ok(())
}

/// Draws on standard error if that is a terminal, and clears itself when dropped.
pub fn bar() -> impl Fn(Progress) + Sync {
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
