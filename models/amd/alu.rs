//! The floating-point state of one AMD wave.

use std::mem::replace;

use bytemuck::Pod;
use foldhash::HashMap;

use crate::{
    Chip, Cpu, Element, Error, ErrorKind, Flags, Instruction, Mode, OperandSlices, Operands,
    Outcome, Result, Rounding, isa::ColumnMut,
};

/// An AMD chip with its MODE register and its sticky flags, as an emulator needs them.
///
/// ```
/// use gpufloat::{Alu, Flags};
///
/// let mut alu = Alu::new(gpufloat::chip("gfx600")?)?;
/// alu.set_mode(alu.mode().with_dx10_clamp(false))?; // or no flag is recorded
/// assert_eq!(alu.run("v_fract_f32", -1e-30_f32), Ok(1.0_f32));
/// assert_eq!(alu.run("v_rcp_f32", 0.0_f32), Ok(f32::INFINITY));
/// assert_eq!(alu.flags(), Flags::INEXACT | Flags::DIVIDE_BY_ZERO);
/// # Ok::<(), gpufloat::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Alu {
    chip: Chip,
    mode: Mode,
    flags: Flags,
    traps: Flags,
    /// The instructions that have run under this mode.
    resolved: HashMap<String, Instruction>,
    /// Those of earlier modes. Programs switch between a few, and often: around each division, say.
    earlier: HashMap<Mode, HashMap<String, Instruction>>,
}

const MOST_EARLIER_MODES: usize = 64;

impl Alu {
    /// Under [`Mode::compute`], with no flag set.
    pub fn new(chip: Chip) -> Result<Self> {
        let (flags, traps, resolved, earlier) = Default::default();
        Ok(Self { chip, mode: Mode::compute(chip)?, flags, traps, resolved, earlier })
    }

    /// The chip.
    pub fn chip(&self) -> Chip {
        self.chip
    }

    /// The MODE register.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// It is an error to set a field that the chip lacks.
    pub fn set_mode(&mut self, mode: Mode) -> Result<()> {
        mode.check(self.chip)?;
        self.switch_to(mode);
        Ok(())
    }

    fn switch_to(&mut self, mode: Mode) {
        if mode != self.mode {
            let resolved = self.earlier.remove(&mode).unwrap_or_default();
            if self.earlier.len() == MOST_EARLIER_MODES {
                self.earlier.clear();
            }
            self.earlier
                .insert(replace(&mut self.mode, mode), replace(&mut self.resolved, resolved));
        }
    }

    #[inline]
    fn with_resolved<R>(
        &mut self,
        text: &str,
        run: impl FnOnce(&Instruction) -> Result<R>,
    ) -> Result<R> {
        run(match self.resolved.get(text) {
            Some(instruction) => instruction,
            None => self.resolve(text)?,
        })
    }

    #[cold]
    fn resolve(&mut self, text: &str) -> Result<&Instruction> {
        let instruction = self.chip.instruction_in(text, self.mode)?;
        Ok(self.resolved.entry(text.into()).or_insert(instruction))
    }

    /// Runs an instruction on one lane, as [`Instruction::eval`] does.
    pub fn run<A: Operands, R: Element>(&mut self, instruction: &str, operands: A) -> Result<R> {
        let (result, flags) = self.with_resolved(instruction, |it| it.eval_with_flags(operands))?;
        self.raise_flags(flags);
        Ok(result)
    }

    /// Runs an instruction on one lane, as [`Instruction::eval_bits`] does.
    pub fn run_bits(&mut self, instruction: &str, operands: &[u64]) -> Result<Outcome> {
        let outcome = self.with_resolved(instruction, |it| it.eval_bits(operands))?;
        self.raise_flags(outcome.flags);
        Ok(outcome)
    }

    /// Runs an instruction on a wave: slices of 64 lanes, or from gfx1010 also of 32. A lane whose
    /// bit in `exec` is clear keeps its value in `results`, and raises nothing.
    pub fn run_wave<'a, R: Element + Pod>(
        &mut self,
        instruction: &str,
        exec: u64,
        operands: impl OperandSlices<'a>,
        results: &mut [R],
    ) -> Result<()> {
        let (sizes, lanes) = (self.chip.wave_sizes(), results.len());
        if !sizes.contains(&lanes) {
            let sizes: Vec<_> = sizes.iter().map(usize::to_string).collect();
            let message =
                format!("a wave of {} has {} lanes, not {lanes}", self.chip, sizes.join(" or "));
            return Err(Error::new(ErrorKind::BadOperands, message));
        }
        let flags = self.with_resolved(instruction, |instruction| {
            let results = &mut [ColumnMut::of(results)];
            Cpu::detect()?.run_wave(instruction, exec, &operands.columns(), results, true)
        })?;
        self.raise_flags(flags);
        Ok(())
    }

    /// The enabled exceptions that have occurred since the last call. Hardware would have trapped.
    pub fn take_traps(&mut self) -> Flags {
        std::mem::take(&mut self.traps)
    }

    /// The sticky flags. `fetestexcept` is this, masked.
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// `feclearexcept`.
    pub fn clear_flags(&mut self, flags: Flags) {
        self.flags = self.flags & !flags;
    }

    /// `feraiseexcept`.
    pub fn raise_flags(&mut self, flags: Flags) {
        self.flags |= flags;
        self.traps |= flags & self.mode.excp_en();
    }

    /// `fegetround`: the rounding, if that of f32 and that of f64 agree.
    pub fn rounding(&self) -> Option<Rounding> {
        Some(self.mode.round32()).filter(|rounding| *rounding == self.mode.round64())
    }

    /// `fesetround`: sets the rounding of every format.
    pub fn set_rounding(&mut self, rounding: Rounding) -> Result<()> {
        self.set_mode(self.mode.with_round32(rounding)?.with_round64(rounding)?)
    }

    /// `fegetenv`: the flags in bits 38 to 32, and MODE below them.
    pub fn environment(&self) -> u64 {
        u64::from(self.flags.bits()) << 32 | u64::from(self.mode.bits())
    }

    /// `fesetenv`. The flags are set without trapping.
    pub fn set_environment(&mut self, environment: u64) -> Result<()> {
        if environment >> 32 > Flags::ALL.bits().into() {
            let message = format!("{environment:#x} is no environment: it has bits above bit 38");
            return Err(Error::new(ErrorKind::BadNumber, message));
        }
        self.set_mode(Mode::from_bits(environment as u32))?;
        self.flags = Flags::from_bits((environment >> 32) as u8);
        Ok(())
    }

    /// `feholdexcept`: gives the environment, then clears the flags and disables every trap.
    pub fn hold_environment(&mut self) -> u64 {
        let saved = self.environment();
        self.switch_to(self.mode.with_excp_en(Flags::NONE));
        self.flags = Flags::NONE;
        saved
    }

    /// `feupdateenv`: sets the environment, then raises the flags that were set before.
    pub fn update_environment(&mut self, environment: u64) -> Result<()> {
        let raised = self.flags;
        self.set_environment(environment)?;
        self.raise_flags(raised);
        Ok(())
    }
}
