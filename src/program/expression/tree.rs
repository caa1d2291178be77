//! The syntax of expressions.

use super::scalar_type;
use crate::{
    Error, ErrorKind, Result,
    error::Quoted,
    exact::{self, Function},
    program::letter,
    text::Literal,
};

/// The longest expression that is read, in bytes.
pub(crate) const MAX_EXPRESSION_BYTES: usize = 4096;
/// The most operators and calls in one expression.
pub(crate) const MAX_EXPRESSION_OPERATIONS: usize = 128;
/// How deep an expression's brackets and signs may go, and a kernel's blocks and calls.
pub(crate) const MAX_NESTING: usize = 32;

pub(crate) struct Tree {
    pub(super) node: Node,
    /// As it was written.
    pub text: String,
}

pub(super) enum Node {
    Number(Literal),
    Variable(String),
    /// An operator is a call too: `add`, `sub`, `mul`, `div` or `neg`.
    Call(String, Vec<Tree>),
}

impl Tree {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_EXPRESSION_BYTES {
            let message = format!("the expression is longer than {MAX_EXPRESSION_BYTES} bytes");
            return Err(Error::new(ErrorKind::BadProgram, message));
        }
        let text = text.replace('\u{2212}', "-");
        let mut parser = Parser { text: &text, at: 0, depth: 0, operations: 0 };
        let tree = parser.sum()?;
        if parser.rest().is_empty() { Ok(tree) } else { Err(parser.expected("+, -, * or /")) }
    }

    /// A function or a cast that is named alone, applied to a, b and c.
    pub fn of_operation(name: &str) -> Option<Self> {
        let arity =
            Function::named(name).map(|function| function.arity).or(scalar_type(name).map(|_| 1))?;
        let variable = |name: String| Self { text: name.clone(), node: Node::Variable(name) };
        let arguments = (0..arity).map(letter).map(variable).collect();
        Some(Self { node: Node::Call(name.into(), arguments), text: name.into() })
    }

    /// In the order in which they first appear.
    pub fn variables(&self) -> Vec<String> {
        let (mut names, mut pending) = (Vec::new(), vec![self]);
        while let Some(tree) = pending.pop() {
            match &tree.node {
                Node::Variable(name) if !names.contains(name) => names.push(name.clone()),
                Node::Call(_, arguments) => pending.extend(arguments.iter().rev()),
                _ => {}
            }
        }
        names
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    operations: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start()
    }

    /// Where the next token begins.
    fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let token = &self.rest()[..length];
        self.at = self.start() + length;
        token
    }

    fn takes(&mut self, symbol: char) -> bool {
        self.rest().starts_with(symbol) && !self.advance(1).is_empty()
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        let column = self.text[..self.start()].chars().count() + 1;
        Error::new(
            ErrorKind::BadProgram,
            format!("{}, column {column}: {cause}", Quoted(self.text)),
        )
    }

    fn expected(&self, what: &str) -> Error {
        match self.rest() {
            "" => self.error(format_args!("expected {what}, but the expression ends")),
            rest if rest.starts_with(['^', '*']) => self.error("write a power as pow(x, y)"),
            rest => self.error(format_args!("expected {what}, not {}", Quoted(rest))),
        }
    }

    fn tree(&mut self, start: usize, node: Node) -> Result<Tree> {
        self.operations += usize::from(matches!(node, Node::Call(..)));
        if self.operations > MAX_EXPRESSION_OPERATIONS {
            return Err(
                self.error(format_args!("more than {MAX_EXPRESSION_OPERATIONS} operations"))
            );
        }
        Ok(Tree {
            node,
            text: self.text[start..self.at].split_whitespace().collect::<Vec<_>>().join(" "),
        })
    }

    fn chain(
        &mut self,
        operators: [(char, &str); 2],
        operand: fn(&mut Self) -> Result<Tree>,
    ) -> Result<Tree> {
        let start = self.start();
        let mut tree = operand(self)?;
        while let Some((_, name)) = operators.iter().find(|(symbol, _)| self.takes(*symbol)) {
            let node = Node::Call((*name).into(), vec![tree, operand(self)?]);
            tree = self.tree(start, node)?;
        }
        Ok(tree)
    }

    fn sum(&mut self) -> Result<Tree> {
        self.chain([('+', "add"), ('-', "sub")], |parser| {
            parser.chain([('*', "mul"), ('/', "div")], Self::factor)
        })
    }

    fn factor(&mut self) -> Result<Tree> {
        if self.depth > MAX_NESTING {
            return Err(self.error(format_args!("nested more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let start = self.start();
        let factor = if self.takes('(') {
            self.sum().and_then(|inner| self.close().map(|()| inner))
        } else if self.takes('+') {
            self.factor()
        } else {
            self.node().and_then(|node| self.tree(start, node))
        };
        self.depth -= 1;
        factor
    }

    fn close(&mut self) -> Result<()> {
        if self.takes(')') { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn node(&mut self) -> Result<Node> {
        if self.takes('-') {
            return Ok(match self.factor()? {
                Tree { node: Node::Number(Literal::Value(value)), .. } => {
                    Node::Number(Literal::Value(value.negated()))
                }
                Tree { node: Node::Number(Literal::Float(float)), .. } => {
                    Node::Number(Literal::Float(-float))
                }
                operand => Node::Call("neg".into(), vec![operand]),
            });
        }
        if self.rest().starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return Ok(Node::Number(Literal::parse(self.advance(number_length(self.rest())))?));
        }
        let name = self.name()?;
        if self.takes('(') {
            let mut arguments = vec![self.sum()?];
            while self.takes(',') {
                arguments.push(self.sum()?);
            }
            return self.close().map(|()| Node::Call(name.into(), arguments));
        }
        match Literal::parse(name) {
            // A number may hold `_`, but `in_f` is a name.
            Ok(special) if !name.contains('_') => Ok(Node::Number(special)),
            _ if name == "pi" => Ok(Node::Number(Literal::Value(exact::pi()))),
            _ if name.chars().all(|c| c.is_alphanumeric() || c == '_') && !name.is_empty() => {
                Ok(Node::Variable(name.into()))
            }
            _ => Err(self.expected("`(` after the name of an instruction")),
        }
    }

    /// An instruction with blanks in its name goes in quotes.
    fn name(&mut self) -> Result<&'a str> {
        let rest = self.rest();
        if let Some(quote) = rest.chars().next().filter(|first| matches!(first, '\'' | '"')) {
            let length =
                rest[1..].find(quote).ok_or_else(|| self.error("this quote is never closed"))?;
            return Ok(&self.advance(length + 2)[1..=length]);
        }
        match rest
            .find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '.' | ':'))
            .unwrap_or(rest.len())
        {
            0 => Err(self.expected("a number, a name or `(`")),
            length => Ok(self.advance(length)),
        }
    }
}

/// A sign belongs to the number only where it begins an exponent.
fn number_length(text: &str) -> usize {
    let markers = if text.starts_with("0x") || text.starts_with("0X") {
        ['p', 'P', '^']
    } else if ["0f", "0F", "0d", "0D"].iter().any(|prefix| text.starts_with(prefix)) {
        ['^'; 3]
    } else {
        ['e', 'E', '^']
    };
    let ends = |(at, c): &(usize, char)| match c {
        '+' | '-' => !text[..*at].ends_with(markers),
        '^' => &text[..*at] != "2",
        _ => !c.is_ascii_alphanumeric() && !matches!(c, '.' | '_'),
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}
