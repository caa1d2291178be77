//! One instruction over a stream of cases.

mod cells;
mod header;
mod reader;

use std::{fmt::Write, io::Read};

use reader::Reader;

use super::Lines;
use crate::{Error, Evaluator, Flags, Instruction, Result, bulk::results_of, program::Program};

/// How a [`Batch`] reads and prints.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct BatchOptions {
    /// Whether the first line is a header. Names in it that are the operands' bind their columns,
    /// and other columns are then ignored. A title, blank lines and comments may precede it.
    pub header: bool,
    /// Whether operands are values, as [`crate::Type::parse`] reads them, and not hexadecimal.
    pub decimal: bool,
    /// Whether each result is followed by its flags, as two hexadecimal digits. They are the model's, unless the evaluator has some.
    pub flags: bool,
}

/// Turns lines of hexadecimal operands into lines of hexadecimal results, in constant memory.
///
/// Each item is the text for the cases that have arrived so far. After a bad line come the results
/// before it, then the error, then nothing.
pub struct Batch<'a, R> {
    reader: Reader,
    evaluator: &'a dyn Evaluator,
    options: BatchOptions,
    lines: Lines<R>,
    columns: Vec<Vec<u64>>,
    /// The line that each case came from.
    line_numbers: Vec<usize>,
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
            reader: Reader::new(instruction, options),
            evaluator,
            options,
            lines: Lines::new(input),
            columns,
            line_numbers: Vec::new(),
            ended: false,
            error: None,
        }
    }

    /// As [`Self::new`], for a program: a header may use the names of its operands.
    pub fn of_program(
        program: &Program,
        evaluator: &'a dyn Evaluator,
        options: BatchOptions,
        input: R,
    ) -> Self {
        let mut batch = Self::new(program.instruction().clone(), evaluator, options, input);
        batch.reader.names = program.operand_names().into();
        batch.reader.program = Some(program.clone());
        batch
    }

    /// What was doubtful in the lines that were read since the last call, a sentence each: columns
    /// that were not bound by name, for example.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.reader.warnings)
    }

    /// Reads cases until input runs dry, and says whether more may come.
    fn read(&mut self) -> Result<bool> {
        while self.lines.advance()? {
            if let Some(case) = self.reader.read(&self.lines)? {
                self.columns.iter_mut().zip(case).for_each(|(column, bits)| column.push(bits));
                self.line_numbers.push(self.lines.number());
            }
            if self.lines.may_wait() {
                return Ok(true);
            }
        }
        self.reader.finish().map(|()| false)
    }

    fn answer(&mut self) -> Result<String> {
        let cases = self.line_numbers.len();
        let operands: Vec<_> = self.columns.iter().map(|column| &column[..cases]).collect();
        let results = match results_of(self.evaluator, &self.reader.instruction, &operands) {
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
        let of_card = match self.options.flags {
            true => self.evaluator.flags(&self.reader.instruction, &operands)?,
            false => None,
        };
        let mut text = String::new();
        for case in 0..cases {
            for (column, kind) in results.iter().zip(self.reader.instruction.results()) {
                _ = write!(text, "{} ", kind.hex(column[case]));
            }
            if self.options.flags {
                let read = of_card.as_ref().and_then(|all| all.get(case).copied());
                let flags = read.map_or_else(|| self.flags(&operands, case), Ok)?;
                _ = write!(text, "{:02x} ", flags.bits());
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
        Ok(self.reader.instruction.eval_bits(&operands)?.flags)
    }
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
