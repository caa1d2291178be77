//! The files of a capture folder.

use std::path::Path;

use crate::{
    Result, Sweep, Type,
    error::Quoted,
    files::{Lines, bad_file, read_capture},
    text::parse_hex,
};

/// What a file holds, going by its name.
pub(super) enum Kind {
    Vectors,
    Digests,
    Table { form: String, first: u32, step: u32 },
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.trim_end_matches(".xz");
        match name.rsplit_once('.')? {
            ("digests", "tsv") => Some(Self::Digests),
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

/// Columns of operands, and for each form the column of its results.
pub(super) struct Vectors {
    pub operands: Vec<Vec<u64>>,
    pub forms: Vec<(String, Vec<u64>)>,
}

impl Vectors {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_capture(path)?;
        let mut lines = Lines::new(&bytes[..]);
        lines.advance_to_content()?;
        let names: Vec<_> = lines.content().split_whitespace().map(String::from).collect();
        let arity = names
            .iter()
            .zip(["a", "b", "c", "d"])
            .take_while(|(name, letter)| name == letter)
            .count();
        if arity == 0 {
            return Err(lines.locate(bad_file("the header must begin with the operand column `a`")));
        }
        let mut columns = vec![Vec::new(); names.len()];
        let mut digits = Vec::new();
        while lines.advance_to_content()? {
            read_row(&lines.content(), &mut columns, &mut digits)
                .map_err(|error| lines.locate(error))?;
        }
        let forms = names.into_iter().skip(arity).zip(columns.split_off(arity)).collect();
        Ok(Self { operands: columns, forms })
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
        digits.extend(words.iter().map(|word| word.len()));
    }
    for ((word, column), digits) in words.into_iter().zip(columns).zip(digits) {
        column.push(word_of(word, *digits)?);
    }
    Ok(())
}

fn word_of(word: &str, digits: usize) -> Result<u64> {
    let bits = parse_hex(word)?;
    if word.len() != digits {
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
        let digest = |word: &str| word_of(word.trim_start_matches("0x"), 16);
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
