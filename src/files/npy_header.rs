//! What every `.npy` file has: a header, and then its data.

use std::io::{self, Read, Write};

use bytemuck::cast_slice_mut;

use super::{bad_file, refuse_archive};
use crate::{Error, Format, Result, Type, error::Quoted, format::little_endian};

/// NumPy's own limit.
const MAX_HEADER_BYTES: u64 = 10_000;
const MAGIC: &[u8] = b"\x93NUMPY";

/// The last is not NumPy's own, so it is read and never written.
const FLOATS: [(&str, Format); 4] =
    [("f8", Format::F64), ("f4", Format::F32), ("f2", Format::F16), ("f1", Format::E5M2)];

#[derive(Clone, Debug)]
pub(super) struct Header {
    /// A type such as `<f4`, or a list of fields in square brackets.
    pub descr: String,
    pub shape: Vec<usize>,
    pub is_by_columns: bool,
}

impl Header {
    pub fn read(input: &mut impl Read) -> Result<Self> {
        let mut take = |count: u64, what: &str| {
            let mut bytes = Vec::new();
            input.by_ref().take(count).read_to_end(&mut bytes).map_err(bad_file)?;
            if bytes.len() as u64 == count {
                Ok(bytes)
            } else {
                Err(cut_short(what, bytes.len(), count))
            }
        };
        let signature = take(8, "signature")?;
        refuse_archive(&signature)?;
        let header_length = match signature.strip_prefix(MAGIC) {
            Some([1, 0]) => little_endian(&take(2, "header")?),
            Some([2 | 3, 0]) => little_endian(&take(4, "header")?),
            _ => return Err(bad_file("it is no .npy file of version 1, 2 or 3")),
        };
        if header_length > MAX_HEADER_BYTES {
            return Err(bad_file(format_args!(
                "its header is longer than {MAX_HEADER_BYTES} bytes"
            )));
        }
        let header = String::from_utf8_lossy(&take(header_length, "header")?)
            .replace('"', "'")
            .replace(' ', "");
        let field = |name: &str, end: char| {
            let rest = header
                .split_once(&format!("'{name}':"))
                .map(|(_, rest)| rest.trim_start_matches(['\'', '(']));
            rest.and_then(|rest| rest.split([end, '}']).next())
                .ok_or_else(|| bad_file(format_args!("its header has no `{name}`")))
        };
        let shape = field("shape", ')')?;
        let fields = header.split_once("'descr':[").and_then(|(_, rest)| rest.rsplit_once(']'));
        let descr = fields.map_or_else(
            || field("descr", '\'').map(String::from),
            |(list, _)| Ok(format!("[{list}]")),
        )?;
        // Python 2 wrote a long integer as `2L`.
        let sizes = shape.split_terminator(',').map(|size| size.trim_end_matches('L').parse().ok());
        let unreadable = || {
            bad_file(format_args!(
                "its shape {} is no list of sizes",
                Quoted(&format!("({shape})"))
            ))
        };
        let is_by_columns = field("fortran_order", ',')?
            .to_ascii_lowercase()
            .parse()
            .map_err(|_| bad_file("its `fortran_order` is neither True nor False"))?;
        Ok(Self {
            descr,
            shape: sizes.collect::<Option<_>>().ok_or_else(unreadable)?,
            is_by_columns,
        })
    }

    pub fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        let (order, quote) = (
            if self.is_by_columns { "True" } else { "False" },
            if self.descr.starts_with('[') { "" } else { "'" },
        );
        let text = format!(
            "{{'descr': {quote}{}{quote}, 'fortran_order': {order}, 'shape': {}, }}",
            self.descr,
            tuple(&self.shape)
        );
        // The data begins at a multiple of 64 bytes, and no sooner than 128.
        let length = (text.len() + 11).next_multiple_of(64).max(128) - 10;
        let padded = text.clone() + &" ".repeat(length - 1 - text.len()) + "\n";
        file.write_all(
            &[MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat(),
        )
    }
}

/// The format that a code such as `f4` stands for.
pub(super) fn format_named(code: &str) -> Option<Format> {
    FLOATS.iter().find(|(known, _)| *known == code).map(|(_, format)| *format)
}

/// Nothing, unless it is one of NumPy's own floats.
pub(super) fn code_of(kind: Type) -> Option<&'static str> {
    FLOATS[..3].iter().find(|(_, format)| Type::Float(*format) == kind).map(|(code, _)| *code)
}

/// As Python writes it.
pub(super) fn tuple(shape: &[usize]) -> String {
    let sizes = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    format!("({sizes}{})", if shape.len() == 1 { "," } else { "" })
}

fn cut_short(what: &str, read: usize, wanted: u64) -> Error {
    bad_file(format_args!("it ends within its {what}, after {read} of {wanted} bytes"))
}

/// Makes room for so many bytes, in zeros.
pub(super) fn grow(words: &mut Vec<u64>, bytes: usize) -> Result<()> {
    let length = bytes.div_ceil(size_of::<u64>());
    let lacking = |_| bad_file(format_args!("there is no memory for {bytes} bytes"));
    words.try_reserve_exact(length - words.len()).map_err(lacking)?;
    words.resize(length, 0);
    Ok(())
}

/// A piece at a time, so that a header's claim alone takes no memory.
pub(super) fn read_words(mut input: impl Read, bytes: usize) -> Result<Vec<u64>> {
    const PIECE: usize = 4 << 20;
    let mut words = Vec::new();
    for start in (0..bytes).step_by(PIECE) {
        let end = bytes.min(start + PIECE);
        grow(&mut words, end)?;
        let mut piece = &mut cast_slice_mut::<_, u8>(&mut words)[start..end];
        let read = std::io::copy(&mut input.by_ref().take((end - start) as u64), &mut piece);
        let reached = start + read.map_err(bad_file)? as usize;
        if reached < end {
            return Err(cut_short("data", reached, bytes as u64));
        }
    }
    Ok(words)
}
