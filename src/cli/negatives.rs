//! Clap would take `-inf`, `-x*y` or the name `-d.npy` for options. So the arguments are sorted
//! before it sees them, and no operand's text is changed.

use std::ffi::OsString;

use clap::{Command, CommandFactory};

use super::arguments::Arguments;
use crate::files::file_and_entry;

/// The options first, and then `--` and all the operands, each in their own order.
pub fn set_apart(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let arguments = Vec::from_iter(arguments);
    let names_file =
        |it: &OsString| it.to_string_lossy().split('@').any(|it| file_and_entry(it).is_some());
    let has_file = arguments.iter().any(names_file);
    let mut whole = Arguments::command();
    whole.build();
    let mut command = &whole;
    let mut arguments = arguments.into_iter().peekable();
    let (mut sorted, mut operands) = (Vec::from_iter(arguments.next()), Vec::new());
    while let Some(mut argument) = arguments.next() {
        if is_spelled_as_for_nvcc(&argument.to_string_lossy()) {
            argument = OsString::from_iter(["-".into(), argument]);
        }
        let text = argument.to_string_lossy().into_owned();
        if text == "--" {
            operands.extend(arguments.by_ref());
        } else if let Some(count) = values_wanted(command, &text, has_file) {
            let is_value = |next: &OsString| !next.as_encoded_bytes().starts_with(b"--");
            let mut values = Vec::from_iter((0..count).map_while(|_| arguments.next_if(is_value)));
            if let Some(value) = values.pop_if(|_| count == 1) {
                argument.extend(["=".as_ref(), &*value]);
            }
            sorted.extend([argument].into_iter().chain(values));
        } else if command.has_subcommands() {
            command = command.find_subcommand(&text).unwrap_or(command);
            sorted.push(argument);
        } else {
            operands.push(argument);
        }
    }
    sorted.extend((!operands.is_empty()).then(|| "--".into()).into_iter().chain(operands));
    sorted
}

/// How many of the next arguments belong to this one, if it is an option.
fn values_wanted(command: &Command, text: &str, has_file: bool) -> Option<usize> {
    let count = |option: &clap::Arg| option.get_num_args().map_or(0, |range| range.min_values());
    if let Some(name) = text.strip_prefix("--") {
        return Some(
            command.get_arguments().find(|option| option.get_long() == Some(name)).map_or(0, count),
        );
    }
    let mut letters = text.strip_prefix('-')?.chars();
    let letter = letters.next()?;
    let option = command.get_arguments().find(|option| option.get_short() == Some(letter))?;
    match letters.as_str() {
        // With no file to compile, `-D` and `-I/R` are expressions.
        rest if "DI".contains(letter) && !has_file && !rest.contains('=') => None,
        "" => Some(count(option)),
        // `-od.npy` has its value attached, but `-half(x)` is no `-h`, `-Inf` no `-I` and `-D*x` no `-D`.
        rest if "DI".contains(letter) && !is_macro_or_folder(letter, rest) => None,
        _ => (count(option) > 0).then_some(0),
    }
}

/// Whether what follows `-D` or `-I` is that option's value, and not the rest of an operand.
fn is_macro_or_folder(letter: char, text: &str) -> bool {
    let name = text.split('=').next().unwrap_or_default();
    match letter {
        'D' => name.chars().all(|it| it.is_alphanumeric() || it == '_'),
        _ => {
            std::path::Path::new(text).is_dir()
                || !text.to_ascii_lowercase().starts_with("nf") && !text.contains(['(', '*', '+'])
        }
    }
}

/// nvcc's own options also take a single dash.
fn is_spelled_as_for_nvcc(text: &str) -> bool {
    text == "-use_fast_math"
        || ["-fmad=", "-ftz=", "-prec-div=", "-prec-sqrt=", "-std="]
            .iter()
            .any(|start| text.starts_with(start))
}
