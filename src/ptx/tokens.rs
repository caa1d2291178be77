//! PTX text, as words and marks.

use super::refusal;
use crate::{Error, Result, error::Quoted};

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    /// What is left. It never begins with a blank or a comment.
    rest: &'a str,
    pub line: usize,
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '%' | '.')
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, line: usize) -> Self {
        let mut tokens = Self { rest: text, line };
        tokens.pass(0);
        tokens
    }

    /// Moves on by so many bytes, and then past blanks and comments.
    fn pass(&mut self, mut length: usize) {
        loop {
            let (passed, rest) = self.rest.split_at(length);
            self.line += passed.matches('\n').count() + passed.matches('\r').count()
                - passed.matches("\r\n").count();
            self.rest = rest;
            length = match rest.get(..2) {
                Some("//") => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                Some("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                _ => {
                    rest.len()
                        - rest
                            .trim_start_matches(|c: char| {
                                c.is_whitespace() || matches!(c, '\0' | '\u{feff}')
                            })
                            .len()
                }
            };
            if length == 0 {
                return;
            }
        }
    }

    /// The next word, string or mark; at the end, nothing.
    pub fn peek(&self) -> &'a str {
        let rest = self.rest;
        let word_end =
            |from: usize| rest[from..].find(|c| !in_word(c)).map_or(rest.len(), |end| from + end);
        let length = match rest.chars().next() {
            Some('"') => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
            Some(first) if in_word(first) => {
                let mut end = word_end(0);
                let is_decimal = first.is_ascii_digit() && rest[..end].contains('.');
                if is_decimal
                    && rest[..end].ends_with(['e', 'E'])
                    && rest[end..].starts_with(['+', '-'])
                {
                    end = word_end(end + 1);
                }
                while rest[end..].starts_with("::") {
                    end = word_end(end + 2);
                }
                end
            }
            first => first.map_or(0, char::len_utf8),
        };
        &rest[..length]
    }

    pub fn take_any(&mut self) -> &'a str {
        let token = self.peek();
        self.pass(token.len());
        token
    }

    pub fn takes(&mut self, wanted: &str) -> bool {
        self.peek() == wanted && !self.take_any().is_empty()
    }

    pub fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.takes(wanted) { Ok(()) } else { Err(self.expected(&format!("`{wanted}`"))) }
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.peek() {
            "" => refusal(self.line, format_args!("expected {what}, but nothing follows")),
            found => refusal(self.line, format_args!("expected {what}, not {}", Quoted(found))),
        }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        if self.peek().starts_with(in_word) {
            Ok(self.take_any())
        } else {
            Err(self.expected("a name"))
        }
    }

    /// A whole number, in two's complement.
    pub fn integer(&mut self) -> Result<u64> {
        let negative = self.takes("-");
        let magnitude = integer(self.peek()).ok_or_else(|| self.expected("a whole number"))?;
        self.take_any();
        Ok(if negative { magnitude.wrapping_neg() } else { magnitude })
    }

    /// The text up to the next `end`, which is passed over too.
    pub fn until(&mut self, end: &str) -> Result<&'a str> {
        let (start, line) = (self.rest, self.line);
        loop {
            let text = &start[..start.len() - self.rest.len()];
            match self.take_any() {
                token if token == end => return Ok(text),
                "" => {
                    return Err(refusal(
                        line,
                        format_args!("no `{end}` follows: is the text cut short?"),
                    ));
                }
                _ => {}
            }
        }
    }

    /// As `until(";")`, but a brace that closes the block shows that the semicolon is missing.
    pub fn instruction(&mut self) -> Result<&'a str> {
        let (mut ahead, mut depth, mut line) = (self.clone(), 0, self.line);
        loop {
            let own_line = ahead.line;
            match ahead.take_any() {
                ";" | "" => return self.until(";"),
                "{" => depth += 1,
                "}" if depth == 0 => return Err(super::syntax::no_semicolon(line, "}")),
                "}" => depth -= 1,
                _ => {}
            }
            line = own_line;
        }
    }

    /// For the directives that end with their line, and not with a semicolon.
    pub fn rest_of_line(&mut self) -> &'a str {
        let line = &self.rest[..self.rest.find(['\n', '\r']).unwrap_or(self.rest.len())];
        self.pass(line.len());
        line
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        Some(self.take_any()).filter(|token| !token.is_empty())
    }
}

pub(super) fn integer(word: &str) -> Option<u64> {
    let word = word.strip_suffix('U').unwrap_or(word);
    let (digits, radix) = match word.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (digits, 16),
        Some(("0b" | "0B", digits)) => (digits, 2),
        _ => (word, if word.starts_with('0') { 8 } else { 10 }),
    };
    u64::from_str_radix(digits, radix).ok()
}
