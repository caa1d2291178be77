//! What is compared, and how the operands of the two sides are matched.

use crate::{
    Chip, Error, ErrorKind, Result, Type,
    program::{Options, Program, Source, bound_in_order},
    query::{Chips, joined, search::Subject},
};

/// One of the two things that [`super::diff`] compares.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Side {
    /// What is run.
    pub source: Source,
    /// Without one, it is the other side's if that can run it, and otherwise [`Chips::One`].
    pub chip: Option<Chip>,
    /// How it becomes instructions.
    pub options: Options,
}

impl Side {
    /// On no chip in particular.
    pub fn new(source: Source, options: Options) -> Self {
        Self { source, chip: None, options }
    }

    /// Applies settings that are joined by commas: a chip, `ftz`, `contract=off`, `division=fast`,
    /// `use_fast_math`, `compiler=12.9`, a compiler's flag such as `-DN=4`, or what [`crate::Mode::parse`] reads.
    pub fn with(mut self, settings: &str) -> Result<Self> {
        for setting in settings.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
            let is_option = setting.contains('=')
                || setting.starts_with("0x")
                || setting.starts_with('-')
                || ["ftz", "use_fast_math", "compute", "graphics"].contains(&setting);
            if is_option { self.options.set(setting)? } else { self.chip = Some(setting.parse()?) }
        }
        Ok(self)
    }

    fn compile(&self, other: &Self) -> Result<Program> {
        let on = |chip| Program::new(chip, &self.source, &self.options);
        match (self.chip, other.chip.and_then(|chip| on(chip).ok())) {
            (Some(chip), _) => on(chip),
            (None, Some(program)) => Ok(program),
            (None, None) => Ok(Chips::One.programs(&self.source, &self.options)?.remove(0)),
        }
    }
}

/// The first side's operands are the axes.
pub(super) fn subjects(sides: [&Side; 2]) -> Result<[Subject; 2]> {
    let mut programs = [sides[0].compile(sides[1])?, sides[1].compile(sides[0])?];
    for (own, other) in [(0, 1), (1, 0)] {
        let Side { source, options, .. } = sides[own];
        if source.is_expression() && options.types.is_none() && !sides[other].source.is_expression()
        {
            let types = programs[other].instruction().operands();
            let places =
                programs[own].operand_names().iter().zip(order(&programs[own], &programs[other]));
            let declared =
                places.filter_map(|(name, place)| Some(format!("{name}={}", types.get(place)?)));
            let options = Options { types: Some(joined(declared, ",")), ..options.clone() };
            programs[own] = Program::new(programs[own].chip(), source, &options)?;
        }
    }
    let [first, second] = programs;
    let subjects =
        [Subject::new(first.clone()), Subject { order: order(&second, &first), program: second }];
    check_types(&subjects).map(|()| subjects)
}

/// Where each of its operands is among the other's: by name if they have the same names.
fn order(own: &Program, other: &Program) -> Vec<usize> {
    let (own, other) = (own.operand_names(), other.operand_names());
    let by_name: Option<Vec<_>> =
        own.iter().map(|name| other.iter().position(|known| known == name)).collect();
    by_name.filter(|_| own.len() == other.len()).unwrap_or_else(|| (0..own.len()).collect())
}

/// A note, unless every operand of the second side is the first side's of the same name.
pub(super) fn binding([first, second]: &[Subject; 2]) -> Option<String> {
    let (theirs, own) = (first.program.operand_names(), second.program.operand_names());
    let is_by_name = second.order.iter().map(|axis| &theirs[*axis]).eq(own);
    (!is_by_name).then(|| bound_in_order("Side B", own, theirs))
}

fn check_types([first, second]: &[Subject; 2]) -> Result<()> {
    let (a, b) = (first.instruction(), second.instruction());
    // Integers of one width may be read either way.
    let alike = |(x, y): (&Type, &Type)| x.bits() == y.bits() && x.format() == y.format();
    let operands_match = a.operands().len() == b.operands().len()
        && second.order.iter().map(|axis| &a.operands()[*axis]).zip(b.operands()).all(alike);
    if operands_match
        && a.results().len() == b.results().len()
        && a.results().iter().zip(b.results()).all(alike)
    {
        return Ok(());
    }
    let [a, b] = [a, b].map(|side| {
        format!(
            "`{side}` takes ({}) to {}",
            joined(side.operands(), ", "),
            joined(side.results(), ", ")
        )
    });
    Err(Error::new(
        ErrorKind::BadOperands,
        format!("the two sides have different types: {a}, and {b}"),
    ))
}
