//! A kernel's descriptor: the state that it starts in.

use super::{major, refusal, syntax::Module, unsupported};
use crate::{Chip, Mode, Result, error::Quoted};

/// The fields that make up MODE, each with its lowest bit, its width and its default.
pub(crate) const MODE_FIELDS: [(&str, u32, u32, u64); 14] = [
    ("float_round_mode_32", 0, 2, 0),
    ("float_round_mode_16_64", 2, 2, 0),
    ("float_denorm_mode_32", 4, 2, 0),
    ("float_denorm_mode_16_64", 6, 2, 3),
    ("dx10_clamp", 8, 1, 1),
    ("ieee_mode", 9, 1, 1),
    ("exception_fp_ieee_invalid_op", 12, 1, 0),
    ("exception_fp_denorm_src", 13, 1, 0),
    ("exception_fp_ieee_div_zero", 14, 1, 0),
    ("exception_fp_ieee_overflow", 15, 1, 0),
    ("exception_fp_ieee_underflow", 16, 1, 0),
    ("exception_fp_ieee_inexact", 17, 1, 0),
    ("exception_int_div_zero", 18, 1, 0),
    ("fp16_overflow", 23, 1, 0),
];

pub(super) struct Descriptor<'a> {
    pub name: &'a str,
    pub line: usize,
    /// Each directive, and its value.
    pub fields: Vec<(&'a str, &'a str)>,
}

impl<'a> Descriptor<'a> {
    /// The name is without `.amdhsa_`.
    pub fn get(&self, module: &Module<'a>, name: &str) -> Result<Option<u64>> {
        let found = self.fields.iter().find(|(own, _)| own.strip_prefix(".amdhsa_") == Some(name));
        let undefined = &mut |name| Err(unsupported(format!("{} is not defined", Quoted(name))));
        let value =
            found.map(|(_, text)| module.evaluate(text, undefined).map(|value| value as u64));
        value.transpose().map_err(|error| refusal(self.line, format!("`.amdhsa_{name}`: {error}")))
    }

    pub fn mode(&self, module: &Module<'a>, chip: Chip) -> Result<Mode> {
        let mut bits = 0;
        for (name, lowest, width, default) in MODE_FIELDS {
            let value = self.get(module, name)?.unwrap_or(default);
            if value >> width != 0 {
                return Err(refusal(self.line, format!("`.amdhsa_{name}` cannot be {value}")));
            }
            bits |= (value as u32) << lowest;
        }
        if major(chip) >= 12 && !Mode::from_bits(bits).excp_en().is_empty() {
            return Err(refusal(self.line, "the traps of gfx12 are not modelled"));
        }
        Ok(Mode::from_bits(bits & !chip.absent_mode_bits()?))
    }
}
