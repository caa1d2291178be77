//! Which MODE a chip starts with, and which it can have.

use crate::{
    Chip, Error, ErrorKind, Mode, Result, error::Quoted, models::MODE_FIELDS, text::parse_hex,
};

impl Mode {
    /// What LLVM gives a compute kernel: 0x3f0, less the fields that the chip lacks.
    pub fn compute(chip: Chip) -> Result<Self> {
        Ok(Self::from_bits(0x3f0 & !chip.absent_mode_bits()?))
    }

    /// What LLVM gives a graphics shader: the same, with IEEE clear.
    pub fn graphics(chip: Chip) -> Result<Self> {
        Ok(Self::compute(chip)?.with_ieee(false))
    }

    /// Reads settings joined by commas, and applies them in turn to [`Self::compute`]. Each is the
    /// whole register in hex, `compute`, `graphics`, or a field such as `round32=up`.
    pub fn parse(chip: Chip, text: &str) -> Result<Self> {
        let mut mode = Self::compute(chip)?;
        for setting in text.to_ascii_lowercase().replace('-', "_").split(',').map(str::trim) {
            mode = match setting.split_once('=') {
                Some((name, value)) => {
                    let names = || MODE_FIELDS.iter().flat_map(|field| field.names);
                    let field = MODE_FIELDS.iter().find(|field| field.names.contains(&name.trim()));
                    let field = field.ok_or_else(|| Error::unknown("MODE field", name, names()))?;
                    Self::from_bits(field.mask).check(chip)?;
                    mode.with(field, field.parse(value.trim())?)
                }
                None if setting == "compute" => Self::compute(chip)?,
                None if setting == "graphics" => Self::graphics(chip)?,
                None => parse_hex(setting).ok().and_then(|bits| bits.try_into().ok()).map(Self::from_bits).ok_or_else(|| {
                    let forms = "32 bits in hex, `compute`, `graphics`, or a field such as `round32=up`";
                    Error::new(ErrorKind::UnknownName, format!("a MODE setting is {forms}, not {}", Quoted(setting)))
                })?,
            };
        }
        mode.check(chip).map(|()| mode)
    }

    /// It is an error if a field is set that the chip lacks.
    pub(crate) fn check(self, chip: Chip) -> Result<()> {
        let absent = self.bits() & chip.absent_mode_bits()?;
        MODE_FIELDS.iter().find(|field| field.mask & absent != 0).map_or(Ok(()), |field| {
            let (name, mask) = (field.names[0], field.mask);
            Err(Error::new(
                ErrorKind::Unsupported,
                format!("the MODE of {chip} has no field {name} ({mask:#x})"),
            ))
        })
    }
}
