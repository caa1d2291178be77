//! Lines of text, in constant memory.

use std::{
    borrow::Cow,
    io::{BufRead, BufReader, Read},
};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::{bad_file, refuse_archive};
use crate::{Error, Result};

/// The longest line that is read, in bytes.
const MAX_LINE_BYTES: usize = 1 << 16;

/// Text as UTF-8, whatever byte-order mark it begins with.
pub(crate) fn decoded<R: Read>(reader: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().strip_bom(true).build(reader)
}

pub(crate) struct Lines<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    line: Vec<u8>,
    number: usize,
    after_carriage_return: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        let reader = BufReader::with_capacity(MAX_LINE_BYTES, decoded(reader));
        Self { reader, line: Vec::new(), number: 0, after_carriage_return: false }
    }

    /// Reads the next line, if there is one. A line ends in LF, CRLF or CR.
    pub fn advance(&mut self) -> Result<bool> {
        self.line.clear();
        self.number += 1;
        loop {
            let buffer = self.reader.fill_buf().map_err(bad_file)?;
            let Some(first) = buffer.first() else { return Ok(!self.line.is_empty()) };
            if self.number == 1 && self.line.is_empty() {
                refuse_archive(buffer)?;
            }
            if std::mem::take(&mut self.after_carriage_return) && *first == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            self.line.extend(&buffer[..end.unwrap_or(buffer.len())]);
            if self.line.len() > MAX_LINE_BYTES {
                return Err(
                    self.locate(bad_file(format_args!("longer than {MAX_LINE_BYTES} bytes")))
                );
            }
            self.after_carriage_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.reader.consume(used);
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    /// Reads on to the next line that holds more than blanks and a comment.
    pub fn advance_to_content(&mut self) -> Result<bool> {
        while self.advance()? {
            if !self.content().trim().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether reading another line may have to wait for input.
    pub fn may_wait(&self) -> bool {
        let ends = self.reader.buffer().iter().skip(self.after_carriage_return.into());
        !ends.into_iter().any(|byte| matches!(byte, b'\n' | b'\r'))
    }
}

impl<R> Lines<R> {
    /// Where the comment begins, or else the line ends.
    fn comment_start(&self) -> usize {
        let is_quoted = |at: usize| {
            let quotes = |text: &[u8]| text.iter().filter(|byte| **byte == b'"').count();
            quotes(&self.line[..at]) % 2 == 1 && quotes(&self.line[at..]) > 0
        };
        let begins = |at: &usize| {
            self.line[*at] == b'#' && !is_cell_error(&self.line[at + 1..]) && !is_quoted(*at)
        };
        (0..self.line.len()).find(begins).unwrap_or(self.line.len())
    }

    /// The line, less any `#` comment.
    pub fn content(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.line[..self.comment_start()])
    }

    /// What follows the `#`.
    pub fn comment(&self) -> Option<Cow<'_, str>> {
        self.line.get(self.comment_start() + 1..).map(String::from_utf8_lossy)
    }

    pub fn number(&self) -> usize {
        self.number
    }

    pub fn locate(&self, error: Error) -> Error {
        error.at(format_args!("line {}", self.number))
    }
}

/// Whether this, after a `#`, is what a spreadsheet leaves in a cell whose formula failed: `#N/A`,
/// `#DIV/0!`, `#NAME?` and their translations. That is a damaged row, and no comment.
fn is_cell_error(rest: &[u8]) -> bool {
    let cell = rest.split(|byte| b",;\t \"".contains(byte)).next().unwrap_or_default();
    let english = ["NV", "N/A", "DIV/0!", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!", "SPILL!"];
    let is_capitals = !cell.iter().any(u8::is_ascii_lowercase) && cell.len() > 2;
    let has_next_cell = matches!(rest.get(cell.len()), Some(b',' | b';' | b'\t'));
    english.iter().any(|name| name.as_bytes() == cell)
        || is_capitals && has_next_cell && !cell.iter().all(u8::is_ascii_alphanumeric)
}
