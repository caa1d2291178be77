//! AMD's MODE register, field by field.

use serde::Serialize;

use crate::{Chip, Flags, Mode, Result, models::MODE_FIELDS, query::joined};

/// One value of a chip's MODE.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModeReport {
    /// The register, such as `0x3f0`.
    pub bits: String,
    /// The fields that the chip has, lowest first.
    pub fields: Vec<ModeField>,
}

/// One field of MODE. [`Mode::parse`] reads it as `name=value`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ModeField {
    /// Its name.
    pub name: &'static str,
    /// Its value: one of the choices; or for a set, any of them joined by `+`, or `0`.
    pub value: String,
    /// The names of its values, or of the members of a set.
    pub choices: Vec<&'static str>,
    /// Whether it holds a set of flags.
    pub is_set: bool,
}

/// Reads MODE as [`Mode::parse`] does, and names each field.
pub fn mode(chip: Chip, text: &str) -> Result<ModeReport> {
    let (mode, absent) = (Mode::parse(chip, text)?, chip.absent_mode_bits()?);
    let fields = MODE_FIELDS.iter().filter(|field| field.mask & absent == 0).map(|field| {
        let (code, is_set) = (mode.get(field), field.values.is_empty());
        let value = match code {
            0 if is_set => "0".into(),
            _ if is_set => joined(Flags::from_bits(code as u8).names(), "+"),
            _ => field.values[code].into(),
        };
        let choices = if is_set { Flags::ALL.names().collect() } else { field.values.into() };
        ModeField { name: field.names[0], value, choices, is_set }
    });
    Ok(ModeReport { bits: mode.to_string(), fields: fields.collect() })
}
