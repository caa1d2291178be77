//! The cells of one line, however it was typed or exported.

use crate::{Result, files::bad_file};

/// What spreadsheets put between cells, apart from tabs.
const DELIMITERS: [char; 2] = [',', ';'];

/// Splits at the first of `delimiters` that is not within quotes.
fn split_once<'a>(text: &'a str, delimiters: &[char]) -> Option<(&'a str, &'a str)> {
    let mut is_quoted = false;
    text.split_once(|character| {
        is_quoted ^= character == '"';
        !is_quoted && delimiters.contains(&character)
    })
}

fn split<'a>(mut line: &'a str, delimiters: &[char]) -> Vec<&'a str> {
    let mut cells = Vec::new();
    while let Some((cell, rest)) = split_once(line, delimiters) {
        cells.push(cell);
        line = rest;
    }
    cells.push(line);
    cells
}

fn unquoted(cell: &str) -> &str {
    cell.trim().trim_matches('"').trim()
}

/// What splits the line into columns: a blank, if nothing else does.
pub(super) fn delimiter(line: &str) -> char {
    [';', ',', '\t'].into_iter().find(|one| split_once(line, &[*one]).is_some()).unwrap_or(' ')
}

pub(super) fn columns(line: &str) -> Vec<&str> {
    columns_at(delimiter(line), line)
}

/// A cell may be empty or hold blanks, unless blanks split the line.
pub(super) fn columns_at(delimiter: char, line: &str) -> Vec<&str> {
    let mut cells = split(line, &[delimiter]);
    cells.retain(|cell| delimiter != ' ' || !cell.is_empty());
    cells.into_iter().map(unquoted).collect()
}

/// The operands on a line that holds nothing else. Blanks, tabs, commas and semicolons all split them.
pub(super) fn operands(line: &str) -> Result<Vec<&str>> {
    let mut operands = Vec::new();
    for (place, cell) in split(trimmed(line), &DELIMITERS).into_iter().enumerate() {
        match cell.trim() {
            "" => return Err(bad_file(format_args!("cell {} is empty", place + 1))),
            cell => operands.extend(cell.split_whitespace().map(unquoted)),
        }
    }
    Ok(operands)
}

/// Without the empty cells at its end.
pub(super) fn trimmed(line: &str) -> &str {
    line.trim_end_matches(|last: char| last.is_whitespace() || DELIMITERS.contains(&last))
}

/// Whether a comma may be a decimal one: it stands between digits, and something else splits cells.
pub(super) fn may_have_decimal_comma(line: &str) -> bool {
    let line = trimmed(line).trim_start();
    let is_within_number =
        |three: &[u8]| three[1] == b',' && three[0].is_ascii_digit() && three[2].is_ascii_digit();
    line.contains([';', '\t', ' ']) && line.as_bytes().windows(3).any(is_within_number)
}
