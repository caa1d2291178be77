//! What the user wrote, read but not yet given to a chip.

use std::{fmt, str::FromStr, sync::Arc};

use super::expression::Tree;
use crate::{Error, Result, ptx::Entry};

/// An instruction, a vendor-neutral operation, an expression or a PTX kernel.
///
/// It parses from any of the first three: `div.full.f32`, `div`, `e2m1(x / s)`.
#[derive(Clone)]
pub struct Source(Arc<Text>);

pub(crate) enum Text {
    Instruction(String),
    Expression(Tree),
    Kernel(Entry),
}

impl Source {
    /// A kernel or a device function, by its name in PTX or in C++. The name may be left out if
    /// there is only one.
    pub fn ptx(text: &str, entry: Option<&str>) -> Result<Self> {
        Ok(Self(Arc::new(Text::Kernel(Entry::parse(text, entry)?))))
    }

    pub(crate) fn of_instruction(name: &str) -> Self {
        Self(Arc::new(Text::Instruction(name.into())))
    }

    pub(crate) fn text(&self) -> &Text {
        &self.0
    }

    /// The name, if it is one of a chip's own instructions.
    pub fn instruction(&self) -> Option<&str> {
        match self.text() {
            Text::Instruction(name) => Some(name),
            _ => None,
        }
    }

    pub(crate) fn is_expression(&self) -> bool {
        matches!(self.text(), Text::Expression(_))
    }

    pub(crate) fn is_kernel(&self) -> bool {
        matches!(self.text(), Text::Kernel(_))
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self(Arc::new(match Tree::of_operation(text.trim()) {
            Some(tree) => Text::Expression(tree),
            None if text.contains(['+', '-', '\u{2212}', '*', '/', '^', '('])
                || text.trim().len() == 1 =>
            {
                Text::Expression(Tree::parse(text)?)
            }
            None => Text::Instruction(text.into()),
        })))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.text() {
            Text::Instruction(name) => name,
            Text::Expression(tree) => &tree.text,
            Text::Kernel(entry) => entry.name(),
        })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({self})")
    }
}
