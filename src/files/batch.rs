//! One instruction over a stream of cases.

use std::{fmt::Write, io::Read};

use super::Lines;
use crate::{Cpu, Error, Flags, Instruction, Result};

/// How a [`Batch`] reads and prints.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct BatchOptions {
    /// Whether the first line that is not blank is a header, to be skipped.
    pub header: bool,
    /// Whether each result is followed by its flags, as two hexadecimal digits.
    pub flags: bool,
}

/// Turns lines of hexadecimal operands into lines of hexadecimal results, in constant memory.
///
/// Each item is the text for the cases that have arrived so far. After a bad line come the results
/// before it, then the error, then nothing.
pub struct Batch<R> {
    instruction: Instruction,
    cpu: Cpu,
    options: BatchOptions,
    lines: Lines<R>,
    columns: Vec<Vec<u64>>,
    ended: bool,
    error: Option<Error>,
}

impl<R: Read> Batch<R> {
    /// Nothing is read until the first item is asked for.
    pub fn new(instruction: Instruction, cpu: Cpu, options: BatchOptions, input: R) -> Self {
        let columns = vec![Vec::new(); instruction.operands().len()];
        Self {
            instruction,
            cpu,
            options,
            lines: Lines::new(input),
            columns,
            ended: false,
            error: None,
        }
    }

    /// Reads cases until input runs dry, and says whether more may come.
    fn read(&mut self) -> Result<bool> {
        while self.lines.advance()? {
            if self.options.header {
                self.options.header = self.lines.is_blank();
            } else {
                self.read_case().map_err(|error| self.lines.locate(error))?;
            }
            if self.lines.may_wait() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn read_case(&mut self) -> Result<()> {
        let line = self.lines.content();
        let fields =
            line.split(|c: char| c.is_whitespace() || c == ',').filter(|field| !field.is_empty());
        let count = fields.clone().count();
        if count > 0 {
            self.instruction.check_count(count)?;
        }
        for ((field, kind), column) in
            fields.zip(self.instruction.operands()).zip(&mut self.columns)
        {
            column.push(kind.parse_hex(field.trim_matches('"'))?);
        }
        Ok(())
    }

    fn answer(&mut self) -> Result<String> {
        // A bad line may have left its first operands behind.
        let cases = self.columns.iter().map(Vec::len).min().unwrap_or(0);
        let operands: Vec<_> = self.columns.iter().map(|column| &column[..cases]).collect();
        let results = self.cpu.map_bits(&self.instruction, &operands)?;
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
        Ok(text)
    }

    /// Slice calls give only the flags of all cases together.
    fn flags(&self, operands: &[&[u64]], case: usize) -> Result<Flags> {
        let operands: Vec<_> = operands.iter().map(|column| column[case]).collect();
        Ok(self.instruction.eval_bits(&operands)?.flags)
    }
}

impl<R: Read> Iterator for Batch<R> {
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
