//! MODE and the sticky flags, as a kernel reads and writes them.

use crate::{
    Flags, Result,
    amdgcn::{
        expression::integer,
        link::Linker,
        operand::{Cell, Opcode, Place, split},
        syntax::Statement,
        unsupported,
        values::U32,
    },
    error::Quoted,
    machine::{Action, Register},
};

const FLAGS_UNMEASURED: &str = "the kernel reads its flags. Only those of `v_mul_f32` were ever captured, and the others follow IEEE 754";

/// What a kernel's floating point must allow for. Most do neither, and their instructions are resolved once.
pub(in crate::amdgcn) struct Environment {
    pub changes_mode: bool,
    pub reads_flags: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Hardware {
    Mode,
    /// TRAPSTS, or on gfx12 EXCP_FLAG_USER.
    Flags {
        is_of_gfx12: bool,
    },
    /// Where scratch lies, which the machine knows anyway.
    Scratch,
}

/// A register, its lowest bit and how many: `hwreg(HW_REG_MODE, 4, 2)`, or those three in one number.
fn field(text: &str) -> Option<(Hardware, u64, u64)> {
    let parts = text
        .strip_prefix("hwreg(")
        .and_then(|rest| rest.strip_suffix(')'))
        .map(|parts| Vec::from_iter(parts.split(',').map(str::trim)));
    let (name, lowest, width) = match parts.as_deref() {
        Some([name]) => (name.to_string(), 0, 32),
        Some([name, lowest, width]) => (name.to_string(), integer(lowest)?, integer(width)?),
        Some(_) => return None,
        None => integer(text)
            .map(|number| ((number & 63).to_string(), number >> 6 & 31, (number >> 11 & 31) + 1))?,
    };
    let register = match name.trim_start_matches("HW_REG_").trim_start_matches("WAVE_") {
        "MODE" | "1" => Hardware::Mode,
        "TRAPSTS" | "3" => Hardware::Flags { is_of_gfx12: false },
        "EXCP_FLAG_USER" | "18" => Hardware::Flags { is_of_gfx12: true },
        "FLAT_SCR_LO" | "FLAT_SCR_HI" => Hardware::Scratch,
        _ => return None,
    };
    ((0..32).contains(&lowest) && (1..=32).contains(&width)).then_some((
        register,
        lowest as u64,
        width as u64,
    ))
}

impl Environment {
    pub fn of<'a>(statements: impl Iterator<Item = &'a Statement<'a>>) -> Self {
        let mut found = Self { changes_mode: false, reads_flags: false };
        for Statement { mnemonic, rest, .. } in statements {
            let register = |place| Some(field(split(rest, |it| it == ',').nth(place)?)?.0);
            match mnemonic.to_ascii_lowercase().split('_').nth(1) {
                Some("round" | "denorm") => found.changes_mode = true,
                Some("setreg") => found.changes_mode |= register(0) == Some(Hardware::Mode),
                Some("getreg") => {
                    found.reads_flags |= matches!(register(1), Some(Hardware::Flags { .. }))
                }
                _ => {}
            }
        }
        found
    }
}

impl<'a> Linker<'a> {
    pub(super) fn environment(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let places = opcode.places();
        let is_gfx12 = self.major >= 12;
        let named = |text| {
            let found = field(text)
                .filter(|(register, ..)| *register != Hardware::Flags { is_of_gfx12: !is_gfx12 });
            found.ok_or_else(|| {
                unsupported(format!(
                    "{} is not supported: only MODE and the flags of this chip are",
                    Quoted(text)
                ))
            })
        };
        let ((register, lowest, width), from) = match (&*opcode.name, &places[..]) {
            ("s_getreg_b32", &[to, Place::Constant(text)]) => {
                let (register, lowest, width) = named(text)?;
                if register != Hardware::Mode {
                    self.values.emit(Action::Caution(FLAGS_UNMEASURED), None, &[], &[]);
                }
                let whole = self.hardware(register).ok_or_else(|| opcode.refusal())?;
                let value = self.values.compute_with("s_bfe", U32, whole, &[width << 16 | lowest]);
                return self.write(to, value);
            }
            ("s_setreg_b32" | "s_setreg_imm32_b32", &[Place::Constant(text), from]) => {
                (named(text)?, from)
            }
            ("s_round_mode", &[from]) => ((Hardware::Mode, 0, 4), from),
            ("s_denorm_mode", &[from]) => ((Hardware::Mode, 4, 4), from),
            _ => return Err(opcode.misused()),
        };
        let (value, Some(old)) = (self.read(from, U32)?, self.hardware(register)) else {
            return Ok(());
        };
        let present = if register == Hardware::Mode {
            !self.chip.absent_mode_bits()?
        } else {
            Flags::ALL.bits().into()
        };
        let mask = self.values.constant(U32, ((1 << width) - 1) << lowest & u64::from(present));
        let moved = self.values.compute_with("lshl", U32, value, &[lowest]);
        let new = self.values.compute("bfi", U32, &[mask, moved, old]);
        match self.flags.filter(|_| register != Hardware::Mode) {
            Some(flags) => self.copy(flags, new, None),
            None => self.set(Cell::Mode, new),
        }
        Ok(())
    }

    /// Nothing, if no instruction of the kernel can tell what it holds.
    fn hardware(&mut self, register: Hardware) -> Option<Register> {
        match register {
            Hardware::Mode => Some(self.get(Cell::Mode)),
            Hardware::Scratch => None,
            // A wave's flags are those that any of its lanes raised.
            Hardware::Flags { .. } => {
                Some((0..self.values.wave.ilog2()).fold(self.flags?, |flags, step| {
                    let partner = self.values.of_lane(U32, |lane| lane ^ 1 << step);
                    let other = self.values.gather(flags, partner);
                    self.values.compute("or", U32, &[flags, other])
                }))
            }
        }
    }
}
