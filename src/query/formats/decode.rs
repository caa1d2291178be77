//! What a pattern means, or how a value is stored.

use std::fmt;

use serde::Serialize;

use crate::{
    Chip, Class, Float, Format, Result, Type, Vendor,
    program::literal,
    query::{Shown, Table, joined},
};

/// One number in one or more formats. As JSON it is the array of entries.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct DecodeReport {
    /// One entry for each format.
    pub entries: Vec<Decoded>,
}

/// One number in one format.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Decoded {
    /// The format.
    pub format: Format,
    /// Its bits and value there.
    #[serde(flatten)]
    pub number: Shown,
    /// The value with every digit.
    pub exact: String,
    /// The shortest decimal that reads back as it.
    pub shortest: String,
    /// The kind of value.
    pub class: Class,
    /// The sign, exponent and fraction fields that the format has, in binary.
    pub fields: String,
    /// The next smaller value, if there is one.
    pub below: Option<Shown>,
    /// The next larger value, if there is one.
    pub above: Option<Shown>,
    /// For fp8, where the same byte means different things: the chips that convert to this format.
    pub chips: Vec<Chip>,
}

/// Reads a pattern or a value in each of `formats`; with none, in every format that can hold it.
pub fn decode(number: &str, formats: &[Format]) -> Result<DecodeReport> {
    let literal = literal(number)?;
    let floats: Vec<_> = match formats {
        [] => Format::ALL.iter().flat_map(|format| literal.to_float(*format)).collect(),
        _ => formats.iter().map(|format| literal.to_float(*format)).collect::<Result<_>>()?,
    };
    Ok(DecodeReport { entries: floats.into_iter().map(Decoded::new).collect() })
}

impl Decoded {
    fn new(float: Float) -> Self {
        let format = float.format();
        let fields = [
            (float.is_sign_negative().into(), format.layout().sign.count_ones()),
            (float.exponent_field(), format.exponent_bits()),
            (float.fraction_field(), format.fraction_bits()),
        ];
        let binary =
            |(field, width): &(u64, u32)| format!("{field:0width$b}", width = *width as usize);
        Self {
            format,
            number: float.into(),
            exact: float.exact(),
            shortest: float.shortest(),
            class: float.class(),
            fields: fields
                .iter()
                .filter(|(_, width)| *width > 0)
                .map(binary)
                .collect::<Vec<_>>()
                .join(" "),
            below: float.next_down().map(Shown::from),
            above: float.next_up().map(Shown::from),
            chips: chips_with(format),
        }
    }
}

fn chips_with(format: Format) -> Vec<Chip> {
    let converts = |chip: &Chip| {
        let names = [
            "cvt.rn.satfinite.e4m3x2.f32",
            "cvt.rn.satfinite.e5m2x2.f32",
            "v_cvt_pk_fp8_f32",
            "v_cvt_pk_bf8_f32",
        ];
        let mut found = names.iter().filter_map(|name| chip.find(name, None).ok()?);
        found.any(|instruction| Type::format(instruction.results()[0]) == Some(format))
    };
    let is_card = |chip: &Chip| chip.is_fullest_target() && chip.vendor() != Vendor::Ieee;
    Chip::all().filter(|chip| format.bits() == 8 && is_card(chip) && converts(chip)).collect()
}

impl fmt::Display for DecodeReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [only] = &self.entries[..] else {
            let mut table = Table::new(&["format", "bits", "value", "class", "fields"]);
            for Decoded { format, number, class, fields, .. } in &self.entries {
                table.row(&[format, &number.bits, &number.value, class, fields]);
            }
            table.fmt(f)?;
            let mut known = self.entries.iter().filter(|entry| !entry.chips.is_empty()).peekable();
            known.peek().map_or(Ok(()), |_| writeln!(f))?;
            return known.try_for_each(|entry| {
                writeln!(f, "{} is on {}.", entry.format, joined(&entry.chips, ", "))
            });
        };
        let neighbour =
            |shown: &Option<Shown>| shown.as_ref().map_or("none".into(), Shown::to_string);
        let mut table = Table::default();
        table.row(&[&"format", &only.format]);
        table.row(&[&"bits", &only.number.bits]);
        table.row(&[&"fields", &only.fields]);
        table.row(&[&"class", &only.class]);
        table.row(&[&"exact", &only.exact]);
        table.row(&[&"shortest", &only.shortest]);
        table.row(&[&"below", &neighbour(&only.below)]);
        table.row(&[&"above", &neighbour(&only.above)]);
        if !only.chips.is_empty() {
            table.row(&[&"chips", &joined(&only.chips, ", ")]);
        }
        table.fmt(f)
    }
}
