//! The syntax of expressions, which is C's.

use super::tree::{MAX_EXPRESSION_OPERATIONS, MAX_NESTING, Node, Tree};
use crate::{Error, ErrorKind, Result, Type, error::Quoted, exact, text::Literal};

/// From those that bind least. Each is a sign and the name of its call.
const OPERATORS: [&[(&str, &str)]; 6] = [
    &[("||", "||")],
    &[("&&", "&&")],
    &[("==", "=="), ("!=", "!=")],
    &[("<=", "<="), (">=", ">="), ("<", "<"), (">", ">")],
    &[("+", "add"), ("-", "sub")],
    &[("*", "mul"), ("/", "div"), ("%", "%")],
];

pub(super) fn parse(text: &str) -> Result<Tree> {
    let mut parser = Parser { text, at: 0, depth: 0, operations: 0 };
    let tree = parser.choice()?;
    // A line of C may be pasted with its semicolon.
    parser.takes(";");
    if parser.rest().is_empty() { Ok(tree) } else { Err(parser.expected("an operator")) }
}

/// The cast that C's name of a type stands for.
fn cast_named(text: &str) -> Option<String> {
    let kind = Type::of_c(&Vec::from_iter(text.split_whitespace()).join(" "))?;
    (!matches!(kind, Type::Packed { .. })).then(|| kind.to_string())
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

    fn takes(&mut self, sign: &str) -> bool {
        self.rest().starts_with(sign) && !self.advance(sign.len()).is_empty()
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

    /// `a ? b : c`, or anything simpler.
    fn choice(&mut self) -> Result<Tree> {
        let (start, condition) = (self.start(), self.chain(0)?);
        if !self.takes("?") {
            return Ok(condition);
        }
        let first = self.nested(Self::choice)?;
        if !self.takes(":") {
            return Err(self.expected("`:`"));
        }
        let node = Node::Call("?:".into(), vec![condition, first, self.nested(Self::choice)?]);
        self.tree(start, node)
    }

    /// Operands joined by the operators of this rank.
    fn chain(&mut self, rank: usize) -> Result<Tree> {
        let Some(operators) = OPERATORS.get(rank) else { return self.factor() };
        let (start, mut tree) = (self.start(), self.chain(rank + 1)?);
        let mut count = 0;
        while let Some((_, name)) = operators.iter().find(|(sign, _)| self.takes(sign)) {
            count += 1;
            if count > 1 && name.starts_with(['<', '>']) {
                return Err(self.error(
                    "C and Python read a chain of comparisons differently: join them with &&",
                ));
            }
            let node = Node::Call((*name).into(), vec![tree, self.chain(rank + 1)?]);
            tree = self.tree(start, node)?;
        }
        Ok(tree)
    }

    fn nested(&mut self, read: fn(&mut Self) -> Result<Tree>) -> Result<Tree> {
        if self.depth > MAX_NESTING {
            return Err(self.error(format_args!("nested more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let tree = read(self);
        self.depth -= 1;
        tree
    }

    fn factor(&mut self) -> Result<Tree> {
        self.nested(|parser| {
            let start = parser.start();
            if let Some(cast) = parser.cast() {
                let node = Node::Call(cast, vec![parser.factor()?]);
                parser.tree(start, node)
            } else if parser.takes("(") {
                parser.choice().and_then(|inner| parser.close().map(|()| inner))
            } else if parser.takes("+") {
                parser.factor()
            } else {
                parser.node().and_then(|node| parser.tree(start, node))
            }
        })
    }

    /// Takes `(half)` or `static_cast<half>`, if an operand follows.
    fn cast(&mut self) -> Option<String> {
        let rest = self.rest();
        let (name, after) = match rest.strip_prefix("static_cast<") {
            Some(rest) => rest.split_once('>')?,
            None => rest.strip_prefix('(')?.split_once(')')?,
        };
        let begins_operand = |first: char| first.is_alphanumeric() || "_.(-+'\"".contains(first);
        // In `(half) - x`, it is a variable.
        let is_sum = ["- ", "+ "].iter().any(|sign| after.trim_start().starts_with(sign));
        let cast = cast_named(name)
            .filter(|_| after.trim_start().starts_with(begins_operand) && !is_sum)?;
        self.advance(rest.len() - after.len());
        Some(format!("({cast})"))
    }

    fn close(&mut self) -> Result<()> {
        if self.takes(")") { Ok(()) } else { Err(self.expected("`)`")) }
    }

    fn node(&mut self) -> Result<Node> {
        if self.takes("-") {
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
        if self.takes("!") {
            return Ok(Node::Call("!".into(), vec![self.factor()?]));
        }
        if self.rest().starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return Ok(Node::Number(Literal::parse(self.advance(number_length(self.rest())))?));
        }
        // In C++, this names the global namespace.
        self.takes("::");
        let name = self.name()?;
        if self.takes("(") {
            let mut arguments = vec![self.choice()?];
            while self.takes(",") {
                arguments.push(self.choice()?);
            }
            let name = cast_named(name).filter(|_| name.contains('_')).unwrap_or(name.into());
            return self.close().map(|()| Node::Call(name, arguments));
        }
        let name = ["np.", "numpy.", "torch.", "math."]
            .iter()
            .find_map(|prefix| {
                name.strip_prefix(prefix).filter(|it| ["pi", "inf", "nan"].contains(it))
            })
            .unwrap_or(name);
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
        // A lone colon belongs to `?:`.
        let is_of_name = |(at, c): &(usize, char)| {
            c.is_alphanumeric()
                || matches!(c, '_' | '.')
                || rest[*at..].starts_with("::")
                || *c == ':' && rest[..*at].ends_with(':')
        };
        match rest.char_indices().find(|it| !is_of_name(it)).map_or(rest.len(), |(at, _)| at) {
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
