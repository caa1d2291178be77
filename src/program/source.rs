//! What the user wrote, read but not yet given to a chip.

use std::{fmt, str::FromStr, sync::Arc};

use super::{Options, assembly::Line, expression::Tree};
#[cfg(feature = "compiler")]
use crate::compiler::Language;
use crate::{Chip, Error, ErrorKind, Result, Vendor, compiler::Unit, ptx::Entry};

/// An instruction, a vendor-neutral operation, an expression, a line of assembly, or a kernel in assembly or in source.
///
/// It parses from any of the first four: `div.full.f32`, `div`, `e2m1(x / s)`, `FMUL R0, R1, -R2`.
#[derive(Clone)]
pub struct Source(Arc<Text>);

pub(crate) enum Text {
    Instruction(String),
    Expression(Tree),
    Line(Line),
    Ptx(Entry),
    Code(Unit),
    #[cfg(feature = "kernel")]
    Amdgcn(crate::amdgcn::Entry),
}

// It never changes, so a panic cannot leave it broken. A line's instruction hides that from the compiler.
impl std::panic::RefUnwindSafe for Text {}

impl Source {
    /// A kernel or a device function, by its name in PTX or in C++. The name may be left out if
    /// there is only one.
    pub fn ptx(text: &str, entry: Option<&str>) -> Result<Self> {
        Ok(Self(Arc::new(Text::Ptx(Entry::parse(text, entry)?))))
    }

    /// A kernel or a device function in CUDA or HIP, by its name in C++, such as `ns::scale<float, 4>`.
    /// That of a lone kernel may be left out. It is compiled when it is given to a chip.
    #[cfg(feature = "compiler")]
    pub fn cuda(text: &str, entry: Option<&str>) -> Result<Self> {
        Self::code(Language::Cuda, text, None, entry)
    }

    /// A kernel in OpenCL C, for AMD's chips. It is compiled when it is given to one.
    #[cfg(feature = "compiler")]
    pub fn opencl(text: &str, entry: Option<&str>) -> Result<Self> {
        Self::code(Language::OpenCl, text, None, entry)
    }

    /// A kernel in AMD's assembly, with its descriptor and metadata, as clang and Triton print it.
    #[cfg(feature = "kernel")]
    pub fn amdgcn(text: &str, entry: Option<&str>) -> Result<Self> {
        Ok(Self(Arc::new(Text::Amdgcn(crate::amdgcn::Entry::parse(text, entry)?))))
    }

    /// The path names it in errors, and its headers are looked for beside it.
    #[cfg(feature = "compiler")]
    pub(crate) fn code(
        language: Language,
        text: &str,
        path: Option<&std::path::Path>,
        entry: Option<&str>,
    ) -> Result<Self> {
        Ok(Self(Arc::new(Text::Code(Unit::new(language, text, path, entry)?))))
    }

    /// Its PTX, if it is a kernel.
    pub(crate) fn entry(&self, chip: Chip, options: &Options) -> Result<Entry> {
        match self.text() {
            Text::Ptx(entry) => Ok(entry.clone()),
            Text::Code(unit) if chip.vendor() != Vendor::Amd => {
                crate::ptx::check_chip(chip, "CUDA").and_then(|()| unit.compile(chip, options))
            }
            _ if self.is_kernel() => Err(Error::new(
                ErrorKind::Unsupported,
                "a kernel for AMD's chips cannot take the place of an instruction: launch it with `gpufloat run`",
            )),
            _ => Err(Error::new(
                ErrorKind::BadProgram,
                format!(
                    "`{self}` is no kernel: give a file of PTX, AMD's assembly, CUDA, HIP or OpenCL C"
                ),
            )),
        }
    }

    /// The only vendor whose chips can run it in the place of an instruction.
    pub(crate) fn vendor(&self) -> Option<Vendor> {
        match self.text() {
            Text::Instruction(_) | Text::Expression(_) => None,
            Text::Line(line) => Some(line.vendor()),
            _ => Some(Vendor::Nvidia),
        }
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
        !matches!(self.text(), Text::Instruction(_) | Text::Expression(_) | Text::Line(_))
    }

    /// Whether it is a kernel that has yet to be compiled.
    pub(crate) fn is_source_code(&self) -> bool {
        matches!(self.text(), Text::Code(_))
    }
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_expression = text.contains([
            '+', '-', '\u{2212}', '*', '/', '^', '(', '<', '>', '=', '!', '?', '%', '&', '|',
        ]) || text.trim().len() == 1;
        Ok(Self(Arc::new(match (Tree::of_operation(text.trim()), Line::parse(text)?) {
            (Some(tree), _) => Text::Expression(tree),
            (_, Some(line)) => Text::Line(line),
            _ if is_expression => Text::Expression(Tree::parse(text)?),
            _ => Text::Instruction(text.into()),
        })))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text() {
            Text::Instruction(name) => f.pad(name),
            Text::Expression(tree) => f.pad(&tree.text),
            Text::Line(line) => f.pad(&line.text),
            Text::Ptx(entry) => f.pad(entry.name()),
            Text::Code(unit) => f.pad(&unit.name()),
            #[cfg(feature = "kernel")]
            Text::Amdgcn(entry) => f.pad(&entry.name),
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({self})")
    }
}
