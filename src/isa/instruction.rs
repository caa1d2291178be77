//! A resolved instruction, and what it checks of its operands.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use super::{
    Circuit, Column, ColumnMut, Evidence, Plan, Type, element::Holder, scalar_calls::ScalarCalls,
};
use crate::{Error, ErrorKind, Flags, Result, Simd, fast::vector::Settings};

/// One instruction of one chip, resolved once and ready to run. It is cheap to clone.
///
/// ```
/// use gpufloat::{Flags, half::f16};
///
/// let narrow = gpufloat::chip("H100")?.instruction("cvt.rz.f16.f32")?;
/// let (y, flags): (f16, _) = narrow.eval_with_flags(70000.0_f32)?;
/// assert_eq!((y, flags), (f16::MAX, Flags::OVERFLOW | Flags::INEXACT));
/// # Ok::<(), gpufloat::Error>(())
/// ```
#[derive(Clone)]
pub struct Instruction(Arc<Resolved>);

/// What no circuit can be: a matrix unit, or a kernel, which branches and can fail as it runs.
/// It fills as many results as it is given columns for.
pub(crate) type Interpreter =
    Box<dyn Fn(&[Column], &mut [ColumnMut], Settings) -> Result<Flags> + Send + Sync>;

struct Resolved {
    name: String,
    evidence: Evidence,
    basis: &'static str,
    circuit: Circuit,
    /// With this, the circuit only declares the types.
    interpreter: Option<Interpreter>,
    plan: OnceLock<Plan>,
    scalar: ScalarCalls,
}

/// What one evaluation gave.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The bits of each result. Nearly every instruction has one.
    pub results: Vec<u64>,
    /// The flags that were raised and recorded.
    pub flags: Flags,
    /// The flags that were raised, but that AMD's DX10_CLAMP kept from being recorded.
    pub suppressed_flags: Flags,
    /// The recorded flags whose exception is enabled in AMD's MODE: the wave would trap.
    pub traps: Flags,
}

impl Instruction {
    pub(crate) fn new(name: String, circuit: Circuit, evidence: (Evidence, &'static str)) -> Self {
        let interpreter = circuit.dot_unit().cloned().map(|unit| -> Interpreter {
            Box::new(move |operands, results, _| {
                for index in 0..results[0].len() {
                    let case = Vec::from_iter(operands.iter().map(|column| column.get(index)));
                    results[0]
                        .slice(index..index + 1)
                        .store(&[unit.eval(&case, None)], Simd::Portable);
                }
                Ok(Flags::NONE)
            })
        });
        Self::interpreted(name, circuit, interpreter, evidence)
    }

    pub(crate) fn interpreted(
        name: String,
        circuit: Circuit,
        interpreter: Option<Interpreter>,
        (evidence, basis): (Evidence, &'static str),
    ) -> Self {
        Self(Arc::new(Resolved {
            name,
            evidence,
            basis,
            plan: OnceLock::new(),
            scalar: ScalarCalls::new(&circuit, interpreter.is_none()),
            circuit,
            interpreter,
        }))
    }

    /// The same circuit under another name, and perhaps with other evidence.
    pub(crate) fn renamed(&self, name: String, evidence: Option<(Evidence, &'static str)>) -> Self {
        Self::new(name, self.circuit().clone(), evidence.unwrap_or((self.0.evidence, self.0.basis)))
    }

    /// A part of this sequence, with a name, types and a meaning. It is not to be run.
    pub(crate) fn of_part(&self, part: &super::Part) -> Self {
        let mut circuit = Circuit { meaning: part.meaning, ..Circuit::default() };
        part.operands.iter().for_each(|(kind, _)| _ = circuit.operand(*kind));
        circuit.result(part.result, super::Wire::ZERO);
        Self::new(part.name.clone(), circuit, (self.0.evidence, self.0.basis))
    }

    /// The evidence of the one that is least well known.
    pub(crate) fn weakest<'a>(
        all: impl Iterator<Item = &'a Self>,
    ) -> Option<(Evidence, &'static str)> {
        all.map(|one| (one.0.evidence, one.0.basis)).max_by_key(|(evidence, _)| *evidence as u8)
    }

    /// The name, as the vendor's assembler spells it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The type of each operand.
    pub fn operands(&self) -> &[Type] {
        &self.0.circuit.operands
    }

    /// The type of each result. Nearly every instruction has one.
    pub fn results(&self) -> &[Type] {
        &self.0.circuit.results
    }

    /// How well the model is known to match the chip.
    pub fn evidence(&self) -> Evidence {
        self.0.evidence
    }

    /// What the evidence consists of, in a phrase.
    pub fn basis(&self) -> &str {
        self.0.basis
    }

    /// What to tell a reader who sees only its results, if they are [`Evidence::Bounded`].
    pub fn stand_in_warning(&self) -> Option<String> {
        let warning = || format!("the real bits of `{self}` are unknown: {}", self.basis());
        (self.evidence() == Evidence::Bounded).then(warning)
    }

    /// What would surprise a reader of its results, a sentence each. Most have none.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.0.circuit.notes.iter().copied()
    }

    #[inline]
    pub(crate) fn circuit(&self) -> &Circuit {
        &self.0.circuit
    }

    #[inline]
    pub(super) fn scalar(&self) -> &ScalarCalls {
        &self.0.scalar
    }

    #[inline]
    pub(crate) fn plan(&self) -> &Plan {
        self.0.plan.get_or_init(|| Plan::new(self.circuit()))
    }

    pub(crate) fn interpreter(&self) -> Option<&Interpreter> {
        self.0.interpreter.as_ref()
    }

    /// Every result and the flags, for operands given as raw bits. This runs the definition itself, and
    /// allocates; [`Self::eval`] and [`Self::eval_into`] are several times quicker.
    pub fn eval_bits(&self, operands: &[u64]) -> Result<Outcome> {
        let mut results = vec![0; self.results().len()];
        let (circuit, flags) = (self.circuit(), self.define_into(operands, &mut results)?);
        let (flags, suppressed_flags) = (flags & !circuit.hidden, flags & circuit.hidden);
        Ok(Outcome { results, flags, suppressed_flags, traps: flags & circuit.trapping })
    }

    /// Reads each operand from text, as [`Type::parse`] does.
    pub fn parse_operands(&self, texts: &[impl AsRef<str>]) -> Result<Vec<u64>> {
        self.check_count(texts.len())?;
        let parse = |(i, (kind, text)): (usize, (&Type, &str))| {
            kind.parse(text).map_err(|error| error.at(format_args!("operand {}", i + 1)))
        };
        self.operands().iter().zip(texts.iter().map(AsRef::as_ref)).enumerate().map(parse).collect()
    }

    pub(crate) fn misused(&self, how: impl fmt::Display) -> Error {
        Error::new(ErrorKind::BadOperands, format!("`{self}` {how}"))
    }

    pub(crate) fn check_count(&self, given: usize) -> Result<()> {
        let wanted = self.operands().len();
        if given == wanted {
            return Ok(());
        }
        let types: Vec<_> = match self.dot_shape() {
            Some(shape) => shape
                .runs()
                .map(|(name, format, count)| format!("{count} {format} of {name}"))
                .collect(),
            None => self.operands().iter().map(Type::to_string).collect(),
        };
        let noun = if wanted == 1 { "operand" } else { "operands" };
        Err(self.misused(format_args!("takes {wanted} {noun} ({}), not {given}", types.join(", "))))
    }

    pub(crate) fn check_result_count(&self, given: usize) -> Result<()> {
        let wanted = self.results().len();
        let wrong =
            || self.misused(format_args!("needs a place for each result: {wanted}, not {given}"));
        (given == wanted).then_some(()).ok_or_else(wrong)
    }

    pub(crate) fn check_bits(&self, operands: &[u64]) -> Result<()> {
        self.check_count(operands.len())?;
        (0..operands.len()).try_for_each(|index| self.check_width(index, operands[index]))
    }

    pub(crate) fn check_width(&self, index: usize, bits: u64) -> Result<()> {
        let kind = self.operands()[index];
        if bits > kind.mask() {
            return Err(self.misused(format_args!(
                "takes {kind} as operand {}, and {bits:#x} does not fit it",
                index + 1
            )));
        }
        Ok(())
    }

    /// Checks all the operands, and as many results as are given.
    #[inline(never)]
    pub(crate) fn check_holders<'a>(
        &self,
        operands: impl ExactSizeIterator<Item = &'a Holder>,
        results: impl Iterator<Item = &'a Holder>,
    ) -> Result<()> {
        self.check_count(operands.len())?;
        let check = |role, (i, (kind, holder)): (usize, (&Type, &Holder))| {
            (holder.holds)(*kind).then_some(()).ok_or_else(|| {
                let (place, name) = (i + 1, holder.name);
                self.misused(format_args!(
                    "has {kind} as {role} {place}, which Rust's {name} does not hold"
                ))
            })
        };
        self.operands()
            .iter()
            .zip(operands)
            .enumerate()
            .try_for_each(|one| check("operand", one))?;
        self.results().iter().zip(results).enumerate().try_for_each(|one| check("result", one))
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Instruction({self})")
    }
}
