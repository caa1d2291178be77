//! What users write in place of one instruction: neutral operations, expressions, lines of assembly,
//! and kernels in PTX or CUDA.

mod assembly;
pub(crate) mod dot;
mod elementwise;
mod expression;
mod options;
mod source;
mod trace;

use std::{fmt, sync::Arc};

#[cfg(feature = "kernel")]
pub(crate) use assembly::amd_literal;
pub(crate) use expression::{MAX_NESTING, bound_in_order, constant, literal, reference};
pub use options::{Division, Options};
pub use source::Source;
pub(crate) use source::Text;
pub(crate) use trace::Traced;

use crate::{
    Chip, Error, ErrorKind, Flags, Instruction, Outcome, Result, error::Quoted, exact::Formula,
};

/// A [`Source`], made of one chip's own instructions.
///
/// ```
/// use gpufloat::program::{Options, Program};
///
/// let h100 = gpufloat::chip("H100")?;
/// let program = Program::new(h100, &"x*s - y*s".parse()?, &Options::default())?;
/// assert_eq!(program.listing(), ["mul.rn.f32", "neg.f32", "fma.rn.f32"]);
/// let (x, s) = (1134139801600_f32, 0.18033688_f32);
/// assert_eq!(program.instruction().eval((x, s, x)), Ok(7916_f32));
/// # Ok::<(), gpufloat::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    chip: Chip,
    source: Source,
    options: Options,
    instruction: Instruction,
    names: Vec<String>,
    /// The other name of each operand that has one.
    aliases: Vec<Option<String>>,
    notes: Vec<String>,
    compiler: Option<String>,
    formula: Option<Formula>,
    body: Body,
}

#[derive(Clone)]
enum Body {
    Instruction,
    Expression(Arc<expression::Graph>),
    Kernel(Arc<elementwise::Elementwise>),
}

impl Program {
    /// Chooses the chip's instructions, as its compiler would under these options.
    pub fn new(chip: Chip, source: &Source, options: &Options) -> Result<Self> {
        match source.text() {
            Text::Instruction(name) => Self::of_instruction(chip, source, name, options),
            Text::Expression(tree) => expression::compile(chip, source, tree, options),
            Text::Line(line) => expression::compile(chip, source, &line.tree(chip)?, options),
            _ => elementwise::compile(chip, source, &source.entry(chip, options)?, options, None),
        }
    }

    fn of_instruction(chip: Chip, source: &Source, name: &str, options: &Options) -> Result<Self> {
        let instruction = match options.parse_mode(chip)? {
            Some(mode) => chip.instruction_in(name, mode)?,
            None => chip.instruction(name)?,
        };
        let names = operand_names(&instruction);
        let mut notes: Vec<_> = instruction.notes().map(String::from).collect();
        if (Options { mode: None, ..options.clone() }) != Options::default() {
            notes.push(
                "The options for expressions do not change an instruction that is named in full."
                    .into(),
            );
        }
        let formula = expression::meaning(&instruction);
        Ok(Self {
            chip,
            source: source.clone(),
            options: options.clone(),
            instruction,
            names,
            aliases: Vec::new(),
            notes,
            compiler: None,
            formula,
            body: Body::Instruction,
        })
    }

    /// The chip.
    pub fn chip(&self) -> Chip {
        self.chip
    }

    /// What it was made from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    /// The name and version of the compiler that it went through, if any did. Its bits depend on that.
    pub fn compiler(&self) -> Option<&str> {
        self.compiler.as_deref()
    }

    /// The whole program, to be run as any instruction is.
    pub fn instruction(&self) -> &Instruction {
        &self.instruction
    }

    /// The name of each operand: a, b and c; an expression's variables, in the order in which they
    /// first appear; a0, b0 and so on for a matrix instruction; or p0, p1 and so on, after the places of a kernel's parameters.
    pub fn operand_names(&self) -> &[String] {
        &self.names
    }

    /// The place of the operand that has this name, be it one of [`Self::operand_names`] or the one
    /// that a kernel's parameter has in its PTX.
    pub fn place_of_operand(&self, name: &str) -> Option<usize> {
        let by_alias = || self.aliases.iter().position(|alias| alias.as_deref() == Some(name));
        let bare = if matches!(self.source.text(), Text::Line(_)) {
            name.trim_start_matches('%')
        } else {
            name
        };
        self.names.iter().position(|known| known == bare).or_else(by_alias)
    }

    /// The names of the floating-point instructions that it is made of, in order. In an expression, each
    /// function of the math library counts as one.
    pub fn listing(&self) -> Vec<&str> {
        match &self.body {
            Body::Instruction => vec![self.instruction.name()],
            Body::Expression(graph) => graph.instructions().map(Instruction::name).collect(),
            Body::Kernel(kernel) => match &kernel.outline {
                Some(outline) => outline.listing.iter().map(String::as_str).collect(),
                None => kernel.instructions().map(Instruction::name).collect(),
            },
        }
    }

    /// The operands' names, spelled as among these words where a kernel's own are used there.
    pub(crate) fn names_as_in<'a>(&self, words: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut names = self.names.clone();
        words
            .filter_map(|word| Some((self.place_of_operand(word)?, word)))
            .for_each(|(place, word)| names[place] = word.into());
        names
    }

    /// The listing in one line; or for a kernel, its name.
    pub(crate) fn summary(&self) -> String {
        if self.source.is_kernel() { self.source.to_string() } else { self.listing().join("; ") }
    }

    /// What would surprise a reader of its results, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Reads the operands, each `value` or `name=value`, with or without the brackets and commas of
    /// a list. A value is as for [`crate::Type::parse`], or an expression of constants such as `7/512`.
    ///
    /// A matrix instruction also takes whole lists, as in `a=1:2:3`. A lone value fills every place;
    /// what is left out is 0, or for a scale, 1.
    pub fn parse_operands(&self, texts: &[impl AsRef<str>]) -> Result<Vec<u64>> {
        let texts = self.bind(texts)?;
        let given = texts.iter().flatten().count();
        let shape = self.instruction.dot_shape().filter(|_| given > 0);
        let parse = |(place, text): (usize, &Option<String>)| {
            let text = text.as_deref().or(shape.map(|shape| dot::default(shape, place)));
            let (text, name) = (text.ok_or_else(|| self.miscounted(given))?, &self.names[place]);
            constant(self.instruction.operands()[place], text)
                .map_err(|error| error.at(format_args!("operand {name}")))
        };
        texts.iter().enumerate().map(parse).collect()
    }

    /// The text for each operand that has one. Those without a name fill the places that are left.
    pub(crate) fn bind(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Option<String>>> {
        let (mut bound, mut unnamed) = (vec![None; self.names.len()], Vec::new());
        let mut texts = crate::text::items(texts);
        let runs = self
            .instruction
            .dot_shape()
            .map(|shape| dot::take_runs(shape, &mut texts))
            .transpose()?;
        for text in &texts {
            let Some((name, value)) = split_name(text) else {
                unnamed.push(text.to_string());
                continue;
            };
            let place = self
                .place_of_operand(name)
                .ok_or_else(|| Error::unknown("operand", name, &self.names))?;
            if bound[place].replace(value.into()).is_some() {
                let message = format!("the operand {} is given twice", Quoted(name));
                return Err(Error::new(ErrorKind::BadOperands, message));
            }
        }
        for (text, of_run) in bound.iter_mut().zip(runs.into_iter().flatten()) {
            *text = text.take().or(of_run);
        }
        let mut unnamed = unnamed.into_iter();
        bound.iter_mut().filter(|text| text.is_none()).for_each(|text| *text = unnamed.next());
        unnamed.next().map_or(Ok(bound), |_| Err(self.miscounted(texts.len())))
    }

    fn miscounted(&self, given: usize) -> Error {
        if let (Some(_), Err(error)) =
            (self.instruction.dot_shape(), self.instruction.check_count(given))
        {
            return error;
        }
        let operands = self.names.iter().zip(self.instruction.operands());
        let operands: Vec<_> = operands.map(|(name, kind)| format!("{name}: {kind}")).collect();
        let (wanted, operands) = (operands.len(), operands.join(", "));
        let noun = if wanted == 1 { "operand" } else { "operands" };
        self.instruction.misused(format_args!("takes {wanted} {noun} ({operands}), not {given}"))
    }

    /// What it would compute with no rounding, if that is known.
    pub(crate) fn formula(&self) -> Option<&Formula> {
        self.formula.as_ref()
    }

    /// As [`Instruction::eval_bits`], but a result that a kernel does not store is zero. [`Self::trace`] says so.
    pub(crate) fn outcome(&self, operands: &[u64]) -> Result<Outcome> {
        let outcome = self.instruction.eval_bits(operands);
        let Body::Kernel(kernel) = &self.body else { return outcome };
        outcome.or_else(|error| {
            let mut flags = Flags::NONE;
            let (results, _) =
                kernel.trace(operands, |traced| flags |= traced.log.flags).map_err(|_| error)?;
            Ok(Outcome { results, flags, suppressed_flags: Flags::NONE, traps: Flags::NONE })
        })
    }

    /// Runs it, and shows `see` each step. It gives what is worth noting about this run.
    pub(crate) fn trace(
        &self,
        operands: &[u64],
        mut see: impl FnMut(Traced),
    ) -> Result<Option<String>> {
        match &self.body {
            Body::Instruction => _ = Traced::run(&self.instruction, "", operands.into(), &mut see),
            Body::Expression(graph) => graph.trace(operands, see),
            Body::Kernel(kernel) => return kernel.trace(operands, see).map(|(_, note)| note),
        }
        Ok(None)
    }
}

/// The `=` of a range is no such sign.
fn split_name(text: &str) -> Option<(&str, &str)> {
    text.split_once('=')
        .filter(|(name, _)| !name.ends_with(".."))
        .map(|(name, value)| (name.trim(), value))
}

/// The names of an instruction's operands.
pub(crate) fn operand_names(instruction: &Instruction) -> Vec<String> {
    match instruction.dot_shape() {
        Some(shape) => dot::names(shape).map(|(_, name)| name).collect(),
        None => (0..instruction.operands().len()).map(letter).collect(),
    }
}

/// a to z, and then a26 and so on.
fn letter(index: usize) -> String {
    ('a'..='z').nth(index).map_or_else(|| format!("a{index}"), String::from)
}

/// The notes of these instructions, each once.
pub(crate) fn notes_of<'a>(instructions: impl Iterator<Item = &'a Instruction>) -> Vec<String> {
    let mut notes = Vec::new();
    for note in instructions.flat_map(Instruction::notes) {
        add_note(&mut notes, note);
    }
    notes
}

/// Unless it is there already.
fn add_note(notes: &mut Vec<String>, note: &str) {
    if !notes.iter().any(|known| known == note) {
        notes.push(note.into());
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Program({} on {})", self.instruction, self.chip)
    }
}
