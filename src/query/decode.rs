//! What a pattern means, or how a value is stored.

use std::fmt;

use serde::Serialize;

use super::{Shown, Table};
use crate::{Class, Float, Format, Result, text::Literal};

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
}

/// Reads a pattern or a value in each of `formats`; with none, in every format that can hold it.
pub fn decode(number: &str, formats: &[Format]) -> Result<DecodeReport> {
    let literal = Literal::parse(number)?;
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
        }
    }
}

impl fmt::Display for DecodeReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [only] = &self.entries[..] else {
            let mut table = Table::new(&["format", "bits", "value", "class", "fields"]);
            for Decoded { format, number, class, fields, .. } in &self.entries {
                table.row(&[format, &number.bits, &number.value, class, fields]);
            }
            return table.fmt(f);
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
        table.fmt(f)
    }
}
