//! The files of a capture folder.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{
    Instruction, Result, Sweep, Type,
    error::Quoted,
    files::{Lines, bad_file, decoded, read_capture},
    text::parse_hex,
};

pub(super) const MANIFEST: &str = "manifest.json";
pub(super) const REPORT: &str = "report.md";
pub(super) const MATCHED: &str = "matched.tsv";
pub(super) const JOURNAL: &str = "sweeps.log";
pub(super) const FATAL: &str = "ended-on.txt";
/// The files of a folder that hold no results.
pub(super) const NOTES: [&str; 5] = [MANIFEST, REPORT, MATCHED, JOURNAL, FATAL];
/// Marks a folder of format 1 whose saving was interrupted.
pub(super) const UNFINISHED: &str = "UNFINISHED";
/// A folder without a manifest has version 1. Version 2 adds a MODE, flags and a second result to headings.
pub(super) const FORMAT_VERSION: u32 = 2;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub format_version: u32,
    pub card: String,
    pub driver: String,
    pub chip: String,
    pub seed: u64,
    /// Whether every block of its sweeps was compared.
    #[serde(default)]
    pub exhaustive: bool,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        // The version comes first, since a later one may have other fields.
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u32,
        }
        let text = std::io::read_to_string(decoded(&read_capture(path)?[..])).map_err(bad_file)?;
        let Versioned { format_version } = serde_json::from_str(&text).map_err(bad_file)?;
        if format_version > FORMAT_VERSION {
            return Err(bad_file(format_args!(
                "format version {format_version} needs a newer gpufloat"
            )));
        }
        serde_json::from_str(&text).map_err(bad_file)
    }
}

/// What a file holds, going by its name.
pub(super) enum Kind {
    Vectors,
    Digests,
    Tiles { form: String },
    Table { form: String, first: u32, step: u32 },
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.trim_end_matches(".xz");
        match name.rsplit_once('.')? {
            ("digests", "tsv") => Some(Self::Digests),
            (form, "tsv")
                if ["mma.", "wgmma.", "v_"].iter().any(|start| form.starts_with(start)) =>
            {
                Some(Self::Tiles { form: form.into() })
            }
            (types, "tsv") => {
                types.split('_').all(|name| Type::named(name).is_some()).then_some(Self::Vectors)
            }
            (stem, "u32") => {
                let [form, first, step] = stem.split('-').collect::<Vec<_>>()[..] else {
                    return None;
                };
                let first = u32::from_str_radix(first, 16).ok()?;
                Some(Self::Table { form: form.into(), first, step: step.parse().ok()? })
            }
            _ => None,
        }
    }
}

/// Columns of operands, and under each heading a column of results.
#[derive(Default)]
pub(super) struct Vectors {
    /// The line that each case was read from.
    lines: Vec<usize>,
    pub operands: Vec<Vec<u64>>,
    pub forms: Vec<(String, Vec<u64>)>,
}

/// The headings of the columns that hold operands.
pub(super) const OPERAND_COLUMNS: [&str; 5] = ["a", "b", "c", "d", "e"];

impl Vectors {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_capture(path)?;
        let mut lines = Lines::new(&bytes[..]);
        lines.advance_to_content()?;
        let names: Vec<_> = lines.content().split_whitespace().map(String::from).collect();
        let arity = names
            .iter()
            .zip(OPERAND_COLUMNS)
            .take_while(|(name, letter)| name.eq_ignore_ascii_case(letter))
            .count();
        if arity == 0 {
            return Err(lines.locate(bad_file("the header must begin with the operand column `a`")));
        }
        let mut columns = vec![Vec::new(); names.len()];
        let (mut digits, mut numbers) = (Vec::new(), Vec::new());
        while lines.advance_to_content()? {
            numbers.push(lines.number());
            read_row(&lines.content(), &mut columns, &mut digits)
                .map_err(|error| lines.locate(error))?;
        }
        let forms = names.into_iter().skip(arity).zip(columns.split_off(arity)).collect();
        Ok(Self { lines: numbers, operands: columns, forms })
    }

    pub fn of(operands: Vec<Vec<u64>>) -> Self {
        Self { operands, ..Self::default() }
    }

    /// It is an error if a word is too wide for its place in the instruction.
    pub fn check_widths(&self, instruction: &Instruction, results: (&Type, &[u64])) -> Result<()> {
        let operands = instruction.operands().iter().zip(self.operands.iter().map(Vec::as_slice));
        for (kind, column) in operands.chain([results]) {
            if let Some((bits, line)) =
                column.iter().zip(&self.lines).find(|(bits, _)| **bits > kind.mask())
            {
                return Err(bad_file(format_args!(
                    "line {line}: {bits:x} does not fit {kind}, in `{instruction}`"
                )));
            }
        }
        Ok(())
    }
}

/// Every word of a column is as wide as its first, so a row that was cut short never passes as whole.
fn read_row(line: &str, columns: &mut [Vec<u64>], digits: &mut Vec<usize>) -> Result<()> {
    let words: Vec<_> = line.split_whitespace().collect();
    if words.len() != columns.len() {
        return Err(bad_file(format_args!(
            "{} columns, where the header has {}",
            words.len(),
            columns.len()
        )));
    }
    if digits.is_empty() {
        digits.extend(words.iter().map(|word| digit_count(word)));
    }
    for ((word, column), digits) in words.into_iter().zip(columns).zip(digits) {
        column.push(word_of(word, *digits)?);
    }
    Ok(())
}

fn digit_count(word: &str) -> usize {
    word.rsplit(['x', 'X']).next().map_or(0, str::len)
}

pub(super) fn word_of(word: &str, digits: usize) -> Result<u64> {
    let bits = parse_hex(word)?;
    if digit_count(word) != digits {
        return Err(bad_file(format_args!("{} should have {digits} digits", Quoted(word))));
    }
    Ok(bits)
}

/// One form's digests.
pub(super) struct Digests {
    pub form: String,
    pub sweep: Sweep,
    pub blocks: Vec<u64>,
}

impl Digests {
    pub fn read(path: &Path) -> Result<Vec<Self>> {
        let bytes = read_capture(path)?;
        let (mut lines, mut all) = (Lines::new(&bytes[..]), Vec::new());
        while lines.advance_to_content()? {
            all.push(Self::parse(&lines.content()).map_err(|error| lines.locate(error))?);
        }
        Ok(all)
    }

    fn parse(line: &str) -> Result<Self> {
        let mut words = line.split_whitespace();
        let (Some(form), Some(sweep)) = (words.next(), words.next()) else {
            return Err(bad_file("expected a form, a sweep and its digests"));
        };
        let sweep: Sweep = sweep.parse()?;
        let digest = |word: &str| word_of(word, 16);
        let blocks = words.map(digest).collect::<Result<Vec<_>>>()?;
        if blocks.len() != sweep.blocks() as usize {
            return Err(bad_file(format_args!(
                "{} digests, where {sweep} has {}",
                blocks.len(),
                sweep.blocks()
            )));
        }
        Ok(Self { form: form.into(), sweep, blocks })
    }
}

/// The results in a table file, which stores their differences.
pub(super) fn read_table(path: &Path) -> Result<Vec<u32>> {
    let bytes = read_capture(path)?;
    let (words, []) = bytes.as_chunks::<4>() else {
        return Err(bad_file("ends inside a 32-bit word"));
    };
    let mut sum = 0u32;
    let restore = |word: &[u8; 4]| {
        sum = sum.wrapping_add(u32::from_le_bytes(*word));
        sum
    };
    Ok(words.iter().map(restore).collect())
}
