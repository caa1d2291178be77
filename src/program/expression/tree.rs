//! An expression, as it was written.

use super::{names::Callee, parser};
use crate::{Error, ErrorKind, Result, program::letter, text::Literal};

/// The longest expression that is read, in bytes.
const MAX_EXPRESSION_BYTES: usize = 4096;
/// The most operators and calls in one expression.
pub(super) const MAX_EXPRESSION_OPERATIONS: usize = 128;
/// How deep an expression's brackets and signs may go, and a kernel's blocks and calls.
pub(crate) const MAX_NESTING: usize = 32;

#[derive(Clone)]
pub(crate) struct Tree {
    pub(in crate::program) node: Node,
    /// As it was written.
    pub text: String,
}

#[derive(Clone)]
pub(in crate::program) enum Node {
    Number(Literal),
    Variable(String),
    /// An operator is a call too: `add`, `sub`, `mul`, `div` or `neg`, or else its own sign, such
    /// as `<=`, `?:` or `(s16)`.
    Call(String, Vec<Tree>),
}

impl Tree {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_EXPRESSION_BYTES {
            let message = format!("the expression is longer than {MAX_EXPRESSION_BYTES} bytes");
            return Err(Error::new(ErrorKind::BadProgram, message));
        }
        parser::parse(&text.replace('\u{2212}', "-"))
    }

    /// A function or a cast that is named alone, applied to a, b and c.
    pub fn of_operation(name: &str) -> Option<Self> {
        let arity = Callee::named(name)?.arity();
        let variable = |name: String| Self { text: name.clone(), node: Node::Variable(name) };
        let arguments = (0..arity).map(letter).map(variable).collect();
        Some(Self { node: Node::Call(name.into(), arguments), text: name.into() })
    }

    /// Itself and all within it, from left to right.
    pub(super) fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let tree = pending.pop()?;
            if let Node::Call(_, arguments) = &tree.node {
                pending.extend(arguments.iter().rev());
            }
            Some(tree)
        })
    }

    /// The names of its functions and operators.
    pub(super) fn calls(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(|tree| {
            if let Node::Call(name, _) = &tree.node { Some(&**name) } else { None }
        })
    }

    /// In the order in which they first appear.
    pub fn variables(&self) -> Vec<String> {
        let mut names = Vec::new();
        for tree in self.parts() {
            match &tree.node {
                Node::Variable(name) if !names.contains(name) => names.push(name.clone()),
                _ => {}
            }
        }
        names
    }
}
