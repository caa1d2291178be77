//! One instruction over a stream of cases.

use std::{fmt::Write, io::Read};

use super::{Lines, bad_file};
use crate::{Error, Evaluator, Flags, Instruction, Result, bulk::results_of, text::parse_hex};

/// How a [`Batch`] reads and prints.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct BatchOptions {
    /// Whether the first line is a header, to be skipped. Blank lines and comments may precede it.
    pub header: bool,
    /// Whether each result is followed by the model's flags, as two hexadecimal digits.
    pub flags: bool,
}

/// Turns lines of hexadecimal operands into lines of hexadecimal results, in constant memory.
///
/// Each item is the text for the cases that have arrived so far. After a bad line come the results
/// before it, then the error, then nothing.
pub struct Batch<'a, R> {
    instruction: Instruction,
    evaluator: &'a dyn Evaluator,
    options: BatchOptions,
    lines: Lines<R>,
    columns: Vec<Vec<u64>>,
    /// The line that each case came from.
    line_numbers: Vec<usize>,
    /// Whether a comment has come while the header was awaited.
    commented: bool,
    ended: bool,
    error: Option<Error>,
}

impl<'a, R: Read> Batch<'a, R> {
    /// Nothing is read until the first item is asked for.
    pub fn new(
        instruction: Instruction,
        evaluator: &'a dyn Evaluator,
        options: BatchOptions,
        input: R,
    ) -> Self {
        let columns = vec![Vec::new(); instruction.operands().len()];
        Self {
            instruction,
            evaluator,
            options,
            lines: Lines::new(input),
            columns,
            line_numbers: Vec::new(),
            commented: false,
            ended: false,
            error: None,
        }
    }

    /// Reads cases until input runs dry, and says whether more may come.
    fn read(&mut self) -> Result<bool> {
        while self.lines.advance()? {
            if !self.skips_as_header() {
                self.read_case().map_err(|error| self.lines.locate(error))?;
                let cases = self.columns.first().map_or(0, Vec::len);
                self.line_numbers.resize(cases, self.lines.number());
            }
            if self.lines.may_wait() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A comment at the top may itself be the header. So the line after one is skipped only if it
    /// names the operands, or is no case.
    fn skips_as_header(&mut self) -> bool {
        if !self.options.header {
            return false;
        }
        let line = self.lines.content();
        if fields(&line).next().is_none() {
            self.commented |= self.lines.has_comment();
            return true;
        }
        self.options.header = false;
        let names_operands = fields(&line)
            .zip(["a", "b", "c", "d"])
            .all(|(field, name)| field.eq_ignore_ascii_case(name));
        !self.commented || names_operands || fields(&line).any(|field| parse_hex(field).is_err())
    }

    fn read_case(&mut self) -> Result<()> {
        let line = self.lines.content();
        let cells = line.trim_end_matches(is_separator);
        if cells.is_empty() {
            return Ok(());
        }
        if cells.contains(';') {
            return Err(bad_file(
                "cells are split by blanks, tabs or commas, and not by semicolons",
            ));
        }
        if let Some(place) = cells.split(',').position(|cell| cell.trim().is_empty()) {
            return Err(bad_file(format_args!("cell {} is empty", place + 1)));
        }
        let count = fields(cells).count();
        if let (3, Some([a, b])) =
            (count, self.instruction.dot_shape().and_then(|shape| shape.registers()))
        {
            let mut columns = self.columns.iter_mut();
            for (field, kind) in fields(cells).zip([a, b, self.instruction.results()[0]]) {
                let bits = kind.parse_hex(field)?;
                kind.elements().zip(&mut columns).for_each(|((element, shift), column)| {
                    column.push(bits >> shift & element.mask())
                });
            }
            return Ok(());
        }
        self.instruction.check_count(count)?;
        for ((field, kind), column) in
            fields(cells).zip(self.instruction.operands()).zip(&mut self.columns)
        {
            column.push(kind.parse_hex(field)?);
        }
        Ok(())
    }

    fn answer(&mut self) -> Result<String> {
        // A bad line may have left its first operands behind.
        let cases = self.line_numbers.len();
        let operands: Vec<_> = self.columns.iter().map(|column| &column[..cases]).collect();
        let results = match results_of(self.evaluator, &self.instruction, &operands) {
            Ok(results) => results,
            // A kernel can fail on one case.
            Err(error) => {
                let failed = (0..cases).find(|case| self.flags(&operands, *case).is_err());
                let case = failed.ok_or_else(|| error.clone())?;
                self.error = Some(error.at(format_args!("line {}", self.line_numbers[case])));
                self.ended = true;
                self.line_numbers.truncate(case);
                return self.answer();
            }
        };
        let mut text = String::new();
        for case in 0..cases {
            for (column, kind) in results.iter().zip(self.instruction.results()) {
                _ = write!(text, "{} ", kind.hex(column[case]));
            }
            if self.options.flags {
                _ = write!(text, "{:02x} ", self.flags(&operands, case)?.bits());
            }
            text.pop();
            text.push('\n');
        }
        self.columns.iter_mut().for_each(Vec::clear);
        self.line_numbers.clear();
        Ok(text)
    }

    /// Slice calls give only the flags of all cases together.
    fn flags(&self, operands: &[&[u64]], case: usize) -> Result<Flags> {
        let operands: Vec<_> = operands.iter().map(|column| column[case]).collect();
        Ok(self.instruction.eval_bits(&operands)?.flags)
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ','
}

fn fields(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_separator).filter(|field| !field.is_empty()).map(|field| field.trim_matches('"'))
}

impl<R: Read> Iterator for Batch<'_, R> {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return self.error.take().map(Err);
        }
        let more = self.read();
        (self.ended, self.error) = (more != Ok(true), more.err());
        Some(self.answer())
    }
}
