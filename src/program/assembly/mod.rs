//! A pasted line of assembly, as an expression. Its registers become operands, and its literals are bound.

mod amd;
pub(crate) mod amd_literal;
mod sass;

use super::expression::{Node, Tree};
use crate::{
    Chip, Error, ErrorKind, Float, Instruction, Result, Type, Vendor, error::Quoted, ptx::Argument,
    text::Literal,
};

/// The longest line that is read, in bytes.
const MAX_LINE_BYTES: usize = 1024;

pub(crate) struct Line {
    /// With no comment, guard or semicolon.
    pub text: String,
    syntax: Syntax,
    opcode: String,
    /// The destination comes first.
    operands: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Ptx,
    Sass,
    Amd,
}

impl Line {
    /// Nothing, unless it is an opcode and operands with commas between them, or an opcode of SASS alone.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let code = without_surroundings(text);
        let (opcode, rest) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
        let is_name = opcode.chars().all(|it| it.is_ascii_alphanumeric() || "._".contains(it));
        let mut operands = split_at_commas(rest);
        let syntax = match opcode {
            _ if !is_name => return Ok(None),
            _ if sass::is_opcode(opcode) && rest.is_empty() => {
                operands = sass::usual_operands(opcode);
                Syntax::Sass
            }
            _ if operands.len() < 2 => return Ok(None),
            _ if opcode.starts_with(|first: char| first.is_ascii_uppercase())
                && !opcode.contains('_')
                || sass::is_opcode(opcode) =>
            {
                Syntax::Sass
            }
            _ if opcode.contains('.') => Syntax::Ptx,
            _ if opcode.contains('_') => Syntax::Amd,
            _ => return Ok(None),
        };
        if code.len() > MAX_LINE_BYTES {
            return Err(Error::new(
                ErrorKind::BadProgram,
                format!("the line is longer than {MAX_LINE_BYTES} bytes"),
            ));
        }
        let text = Vec::from_iter(code.split_whitespace()).join(" ");
        if text.trim_end_matches(';').contains(';') || text.contains(char::is_control) {
            return Err(Error::new(
                ErrorKind::BadProgram,
                "give one line of assembly, or a whole kernel as a file",
            ));
        }
        Ok(Some(Self { text, syntax, opcode: opcode.into(), operands }))
    }

    /// ptxas has yet to compile it, and may change what has a constant.
    pub fn is_ptx(&self) -> bool {
        self.syntax == Syntax::Ptx
    }

    pub fn vendor(&self) -> Vendor {
        if self.syntax == Syntax::Amd { Vendor::Amd } else { Vendor::Nvidia }
    }

    pub fn tree(&self, chip: Chip) -> Result<Tree> {
        let tree = match self.syntax {
            Syntax::Ptx => self.of_ptx(chip),
            Syntax::Sass => {
                crate::ptx::check_chip(chip, "SASS").and_then(|()| sass::tree(self, chip))
            }
            Syntax::Amd => amd::tree(self, chip),
        };
        tree.map(|tree| Tree { text: self.text.clone(), ..tree })
    }

    fn of_ptx(&self, chip: Chip) -> Result<Tree> {
        let read = |text: &str, kind: Type| {
            let word = text.trim_start_matches('-');
            match text.strip_prefix('%') {
                // Inline assembly numbers its operands.
                Some(number) if is_number(number) => self.register(&format!("x{number}")),
                _ if !is_number(text) => self.register(text.trim_start_matches('%')),
                _ if kind.bits() >= 32 && matches!(kind, Type::Float(_)) && !word.contains(['.', 'e', 'E']) && !word.to_ascii_lowercase().starts_with("0f") && !word.to_ascii_lowercase().starts_with("0d") => {
                    Err(self.refusal(format_args!("ptxas takes no integer for a float: write {} with a point, or as in 0f3F800000", Quoted(text))))
                }
                _ => Ok(number(text, kind, Argument::bits(word != text, word, kind)?)),
            }
        };
        let sources = &self.operands[1..];
        let name = crate::ptx::model_name(&self.opcode, sources.len());
        self.applied(&chip.instruction(&name)?, sources, read)
    }

    /// The instruction, on what `read` makes of each source, given its type.
    fn applied<T: AsRef<str>>(
        &self,
        instruction: &Instruction,
        sources: &[T],
        read: impl Fn(&str, Type) -> Result<Tree>,
    ) -> Result<Tree> {
        if instruction.dot_shape().is_some() {
            return Err(self.refusal(format_args!("a matrix or dot instruction takes its operands as lists: give `{instruction}` alone")));
        }
        instruction.check_count(sources.len())?;
        let sources = sources
            .iter()
            .zip(instruction.operands())
            .map(|(text, kind)| read(text.as_ref(), *kind));
        Ok(self.call(instruction.name(), sources.collect::<Result<_>>()?))
    }

    fn call(&self, name: &str, arguments: Vec<Tree>) -> Tree {
        Tree { node: Node::Call(name.into(), arguments), text: self.text.clone() }
    }

    /// The variable for a register. `v[0:1]` becomes `v0_1`.
    fn register(&self, text: &str) -> Result<Tree> {
        let name = text.replace("][", "_").replace(':', "_").replace(['[', ']', ' '], "");
        let is_name = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "_$".contains(it))
            && !text.contains(' ');
        let refusal =
            || self.refusal(format_args!("{} is neither a register nor a number", Quoted(text)));
        is_name.then(|| Tree { node: Node::Variable(name), text: text.into() }).ok_or_else(refusal)
    }

    fn refusal(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::Unsupported, format!("{}: {cause}", Quoted(&self.text)))
    }
}

fn number(text: &str, kind: Type, bits: u64) -> Tree {
    let literal = match kind {
        Type::Float(format) if bits <= kind.mask() => Literal::Float(Float::new(format, bits)),
        _ => Literal::Bits(bits),
    };
    Tree { node: Node::Number(literal), text: text.into() }
}

/// A source with its signs taken off.
struct Signed<'a> {
    is_negated: bool,
    is_absolute: bool,
    text: &'a str,
}

impl<'a> Signed<'a> {
    /// `-|v1|`, or `neg(abs(v1))`. The sign of a number is its own.
    fn of(text: &'a str) -> Self {
        let within = |text: &'a str, opening: &str, closing: char| {
            text.strip_prefix(opening)?.strip_suffix(closing)
        };
        let negated =
            within(text, "neg(", ')').or(text.strip_prefix('-').filter(|rest| !is_number(rest)));
        let text = negated.unwrap_or(text);
        let absolute = within(text, "abs(", ')').or(within(text, "|", '|'));
        Self {
            is_negated: negated.is_some(),
            is_absolute: absolute.is_some(),
            text: absolute.unwrap_or(text),
        }
    }
}

fn is_number(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['-', '+']);
    unsigned.starts_with(|first: char| first.is_ascii_digit())
        || ["INF", "QNAN"].contains(&unsigned)
}

/// A disassembler puts an address before an instruction, and its encoding after.
fn without_surroundings(text: &str) -> &str {
    let text = text.trim();
    let text = text
        .strip_prefix("/*")
        .and_then(|rest| rest.split_once("*/"))
        .map_or(text, |(_, rest)| rest.trim_start());
    let text = text
        .strip_prefix('@')
        .and_then(|rest| rest.split_once(char::is_whitespace))
        .map_or(text, |(_, rest)| rest);
    // CUDA's headers put an instruction in a block of its own.
    let text =
        text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map_or(text, str::trim);
    // In AMD's assembly, a semicolon begins a comment.
    let comments: &[&str] = if text.starts_with("v_") { &["//", ";"] } else { &["//", "/*"] };
    let end =
        comments.iter().filter_map(|mark| text.find(mark)).min().filter(|_| !text.contains('\n'));
    text[..end.unwrap_or(text.len())].trim().trim_end_matches(';').trim_end()
}

/// At those that are in no brackets.
fn split_at_commas(text: &str) -> Vec<String> {
    let mut depth = 0;
    let is_between = |character: char| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        character == ',' && depth == 0
    };
    text.split(is_between).map(|operand| operand.trim().into()).collect()
}
