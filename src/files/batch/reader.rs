//! Turns the lines of a file into cases, past any title and header.

use super::{BatchOptions, cells, header::Header};
use crate::{
    Error, Instruction, Result, Type,
    files::{Lines, bad_file},
};

/// What is known of the lines before the first case, when one of them is a header.
#[derive(Default)]
struct Preamble {
    /// Whether a line has been taken for the header, and whether it had a cell for each operand.
    skipped: Option<bool>,
    /// A comment may itself be the header, as NumPy's `savetxt` writes it.
    has_comment: bool,
    named_in_comment: Option<Header>,
    /// The fault of a line that is no case. It is forgiven if the real header is still to come.
    fault: Option<Error>,
}

pub(super) struct Reader {
    pub instruction: Instruction,
    pub names: Vec<String>,
    /// It may know the operands by further names.
    pub program: Option<crate::program::Program>,
    options: BatchOptions,
    /// Nothing, once the header is settled.
    preamble: Option<Preamble>,
    header: Option<Header>,
    /// The line that named every operand.
    header_line: Option<String>,
    /// Whether the first case after it had all its digits.
    began_padded: Option<bool>,
    /// Whether Excel's hint at the delimiter is all that has come so far.
    follows_hint: bool,
    has_warned: bool,
    pub warnings: Vec<String>,
}

impl Reader {
    pub fn new(instruction: Instruction, options: BatchOptions) -> Self {
        let names = crate::program::operand_names(&instruction);
        let preamble = options.header.then(Preamble::default);
        Self {
            instruction,
            names,
            program: None,
            options,
            preamble,
            header: None,
            header_line: None,
            began_padded: None,
            follows_hint: false,
            has_warned: false,
            warnings: Vec::new(),
        }
    }

    /// The operands on the current line, if it holds a case.
    pub fn read<R>(&mut self, lines: &Lines<R>) -> Result<Option<Vec<u64>>> {
        let content = lines.content();
        let line = &*content;
        // Excel's hint at the delimiter.
        let is_hint = lines.number() == 1 && line.trim_matches('"').starts_with("sep=");
        if is_hint || cells::trimmed(line).is_empty() {
            self.follows_hint |= is_hint;
            self.read_comment(lines);
            return Ok(None);
        }
        if std::mem::take(&mut self.follows_hint)
            && !self.options.header
            && self.is_like_names(line)
        {
            return Err(lines
                .locate(bad_file("this looks like a header: say so, or write 0x before a case")));
        }
        let Some(preamble) = self.preamble.take() else {
            return self.read_body(line, lines.number()).map_err(|error| lines.locate(error));
        };
        self.read_preamble(preamble, line, lines)
    }

    /// It is an error if the input ends with a line that was neither a case nor a title.
    pub fn finish(&mut self) -> Result<()> {
        self.preamble.take().and_then(|preamble| preamble.fault).map_or(Ok(()), Err)
    }

    /// Files that were joined repeat their header. Only among padded cases is `a b` surely no case.
    fn read_body(&mut self, line: &str, number: usize) -> Result<Option<Vec<u64>>> {
        if self.began_padded.is_none() {
            self.drop_unfitting_header(line, number);
        }
        let case = self.case(line);
        if self.header_line.as_deref() == Some(line)
            && (case.is_err() || self.began_padded == Some(true) && !self.is_padded_case(line))
        {
            return Ok(None);
        }
        if self.header_line.as_ref().is_some_and(|header| header.len() == line.len())
            && self.header_in(line).is_ok_and(|header| header.is_some_and(|it| it.is_complete))
        {
            self.warn_once(format!("line {number} has the header's names, and is read as a case"));
        }
        if self.began_padded.is_none() {
            self.began_padded = Some(self.is_padded_case(line));
        }
        case.map(Some)
    }

    /// Where the first row has just the operands, a wider header that has them in order is ignored.
    fn drop_unfitting_header(&mut self, line: &str, number: usize) {
        let has_just_operands =
            cells::operands(line).is_ok_and(|cells| cells.len() == self.names.len());
        let is_unfitting = |header: &mut Header| {
            has_just_operands && header.operands(line).is_err() && header.places().is_sorted()
        };
        if self.header.take_if(is_unfitting).is_some() {
            let warning = "has fewer cells than the header, so the columns are bound in order";
            self.warnings.push(format!("line {number} {warning}"));
        }
    }

    /// A file with one doubtful line may have millions.
    fn warn_once(&mut self, warning: String) {
        if !std::mem::replace(&mut self.has_warned, true) {
            self.warnings.push(warning);
        }
    }

    fn read_comment<R>(&mut self, lines: &Lines<R>) {
        let Some(comment) = lines.comment() else { return };
        if self.preamble.is_none() && !comment.starts_with(' ') && cells::delimiter(&comment) != ' '
        {
            let number = lines.number();
            self.warn_once(format!("line {number} looks like a row, but its # makes it a comment"));
        }
        let header = self.header_in(comment.trim_start_matches(' ')).ok().flatten();
        if let Some(preamble) = &mut self.preamble {
            preamble.has_comment = true;
            let header = header.filter(|header| header.is_complete);
            preamble.named_in_comment = header.or(preamble.named_in_comment.take());
        }
    }

    fn read_preamble<R>(
        &mut self,
        mut preamble: Preamble,
        line: &str,
        lines: &Lines<R>,
    ) -> Result<Option<Vec<u64>>> {
        let header = self.header_in(line);
        if header.as_ref().is_ok_and(|header| header.as_ref().is_some_and(|it| it.is_complete)) {
            // `a b` is also a case of fp4.
            if preamble.skipped == Some(true) && self.is_padded_case(line) {
                return Err(lines.locate(ambiguous()));
            }
            (self.header, self.header_line) = (header?, Some(line.into()));
            return Ok(None);
        }
        if preamble.skipped.is_none() {
            let commented = preamble.named_in_comment.take();
            self.header = commented.filter(|header| header.operands(line).is_ok());
        }
        let case = self.case(line).map_err(|error| lines.locate(error));
        let is_named = self.header.as_ref().is_some_and(|header| header.is_complete);
        let is_text = case.is_err() && self.has_no_number(line) && !is_named;
        let is_header = match preamble.skipped {
            None => !preamble.has_comment || is_text,
            Some(was_whole) => !was_whole && is_text,
        };
        if is_header {
            preamble.skipped = Some(self.has_cell_for_each_operand(line));
            (self.header, preamble.fault) = match header {
                Ok(header) => (header, None),
                Err(error) => (None, Some(lines.locate(error))),
            };
        } else if let Err(error) = case {
            preamble.fault.get_or_insert(error);
        } else if !is_named && self.is_like_names(line) {
            return Err(lines.locate(ambiguous()));
        } else {
            if !is_named {
                self.warn_of_binding(lines.number());
            }
            return preamble.fault.map_or(case.map(Some), Err);
        }
        self.preamble = Some(preamble);
        Ok(None)
    }

    fn warn_of_binding(&mut self, first_line: usize) {
        let bound = |(i, name): (usize, &String)| {
            let place = self.header.as_ref().and_then(|header| header.places().get(i));
            format!("{name} is column {}", place.unwrap_or(&i) + 1)
        };
        let binding = match self.names.len() {
            ..=4 => Vec::from_iter(self.names.iter().enumerate().map(bound)).join(", "),
            _ => "the others take the remaining columns in order".into(),
        };
        self.warnings.push(format!(
            "the header does not name every operand, so {binding}; cases begin at line {first_line}"
        ));
    }

    /// Whether it reads as a case, but might as well be names such as `a0,a1`.
    fn is_like_names(&self, line: &str) -> bool {
        let is_name = |cell: &&str| cell.len() <= 3 && cell.starts_with(char::is_alphabetic);
        self.case(line).is_ok()
            && !self.is_padded_case(line)
            && cells::columns(cells::trimmed(line)).iter().all(is_name)
    }

    /// `v_dot2` and `v_dot4` also take their three registers.
    fn registers(&self) -> Option<[Type; 3]> {
        let [a, b] = self.instruction.dot_shape()?.registers()?;
        Some([a, b, self.instruction.results()[0]])
    }

    fn header_in(&self, line: &str) -> Result<Option<Header>> {
        match self.registers() {
            Some(_) if cells::columns(line).len() < self.names.len() => {
                Header::read(line, &["a", "b", "c"].map(String::from))
            }
            _ => {
                let spelled = self
                    .program
                    .as_ref()
                    .map(|it| it.names_as_in(super::header::headings(line).into_iter()));
                Header::read(line, spelled.as_ref().unwrap_or(&self.names))
            }
        }
    }

    fn has_cell_for_each_operand(&self, line: &str) -> bool {
        let count = cells::columns(cells::trimmed(line)).len();
        count == self.names.len() || count == 3 && self.registers().is_some()
    }

    fn has_no_number(&self, line: &str) -> bool {
        let is_number = |cell: &&str| self.parse(Type::Float(crate::Format::F64), cell).is_ok();
        !cells::columns(line).iter().any(|cell| is_number(cell) && cell.contains(char::is_numeric))
    }

    /// Whether it is a case whose every operand has all its digits, as no header has by chance.
    fn is_padded_case(&self, line: &str) -> bool {
        let is_padded =
            |(cell, kind): (&str, &Type)| cell.len() >= kind.bits().div_ceil(4) as usize;
        let mut cells = cells::columns(line).into_iter().zip(self.instruction.operands());
        self.case(line).is_ok() && (self.options.decimal || cells.all(is_padded))
    }

    fn parse(&self, kind: Type, cell: &str) -> Result<u64> {
        if self.options.decimal { kind.parse(cell) } else { kind.parse_hex(cell) }
    }

    fn case(&self, line: &str) -> Result<Vec<u64>> {
        let may_hold_text = self.header.as_ref().is_some_and(Header::has_other_columns);
        if self.options.decimal && !may_hold_text && cells::may_have_decimal_comma(line) {
            return Err(bad_file("a comma here may be a decimal one: write numbers with a point"));
        }
        let cells = match &self.header {
            Some(header) => header.operands(line)?,
            None => cells::operands(line)?,
        };
        if let (3, Some(registers)) = (cells.len(), self.registers()) {
            let mut operands = Vec::new();
            for (cell, kind) in cells.into_iter().zip(registers) {
                let bits = self.parse(kind, cell)?;
                operands
                    .extend(kind.elements().map(|(element, shift)| bits >> shift & element.mask()));
            }
            return Ok(operands);
        }
        self.instruction.check_count(cells.len())?;
        cells
            .iter()
            .zip(self.instruction.operands())
            .map(|(cell, kind)| self.parse(*kind, cell))
            .collect()
    }
}

fn ambiguous() -> Error {
    bad_file(
        "this may be the header or a case: remove the line above it, or write 0x before a case",
    )
}
