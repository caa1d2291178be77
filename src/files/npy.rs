//! Matrices in NumPy's `.npy` files. ml_dtypes saves its types as nameless bytes, such as `<V2`.

use std::{
    fs::{self, File},
    io::{BufReader, Read},
    path::Path,
};

use super::bad_file;
use crate::{Format, Matrix, Result, Type, error::Quoted, format::little_endian};

/// The most elements in a matrix that is read or written.
pub(crate) const MAX_NPY_ELEMENTS: usize = 1 << 28;
/// NumPy's own limit.
const MAX_HEADER_BYTES: u64 = 10_000;
const MAGIC: &[u8] = b"\x93NUMPY";
const FLOATS: [(&str, Format); 4] =
    [("f8", Format::F64), ("f4", Format::F32), ("f2", Format::F16), ("f1", Format::E5M2)];

/// A matrix that owns the bits of its elements.
#[derive(Clone, Debug)]
pub struct Npy {
    bits: Vec<u64>,
    /// The rows and columns in the order of `bits`.
    size: [usize; 2],
    is_by_columns: bool,
    element_bytes: usize,
    format: Option<Format>,
}

impl Npy {
    /// Zeros.
    pub fn new(format: Format, rows: usize, columns: usize) -> Result<Self> {
        let bits = vec![0; count_elements([rows, columns])?];
        Ok(Self {
            bits,
            size: [rows, columns],
            is_by_columns: false,
            element_bytes: format.bits().div_ceil(8) as usize,
            format: Some(format),
        })
    }

    /// Reads two dimensions of floats, unsigned integers or ml_dtypes's types, in either order of
    /// elements and of bytes.
    pub fn read(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(bad_file);
        file.and_then(|file| Self::parse(BufReader::new(file)))
            .map_err(|error| error.at(path.display()))
    }

    fn parse(mut input: impl Read) -> Result<Self> {
        let mut take = |count: u64, what: &str| {
            let mut bytes = Vec::new();
            input.by_ref().take(count).read_to_end(&mut bytes).map_err(bad_file)?;
            let short = || {
                bad_file(format_args!(
                    "it ends within its {what}, after {} of {count} bytes",
                    bytes.len()
                ))
            };
            if bytes.len() as u64 == count { Ok(bytes) } else { Err(short()) }
        };
        let header_length = match take(8, "signature")?.strip_prefix(MAGIC) {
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
        let (descr, shape) = (field("descr", '\'')?, field("shape", ')')?);
        let code = descr.trim_start_matches(['<', '>', '|', '=']);
        let Some(("f" | "u" | "V", bytes @ ("1" | "2" | "4" | "8"))) = code.split_at_checked(1)
        else {
            return Err(bad_file(format_args!(
                "its type {} is neither a float nor unsigned bits",
                Quoted(descr)
            )));
        };
        let sizes: Option<Vec<usize>> =
            shape.split_terminator(',').map(|size| size.parse().ok()).collect();
        let Some(&[rows, columns]) = sizes.as_deref() else {
            return Err(bad_file(format_args!(
                "its shape {} is not that of a matrix",
                Quoted(&format!("({shape})"))
            )));
        };
        let is_by_columns = field("fortran_order", ',')?
            .to_lowercase()
            .parse()
            .map_err(|_| bad_file("its `fortran_order` is neither True nor False"))?;
        let element_bytes = bytes.parse().map_err(bad_file)?;
        let mut data =
            take(count_elements([rows, columns])? as u64 * element_bytes as u64, "data")?;
        if descr.starts_with('>') {
            data.chunks_mut(element_bytes).for_each(<[u8]>::reverse);
        }
        Ok(Self {
            bits: data.chunks(element_bytes).map(little_endian).collect(),
            size: if is_by_columns { [columns, rows] } else { [rows, columns] },
            is_by_columns,
            element_bytes,
            format: FLOATS.iter().find(|(known, _)| *known == code).map(|(_, format)| *format),
        })
    }

    /// Its format, if the file names one.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// As an operand. Nameless bits are taken for `format`, if they are as wide as that.
    pub fn matrix(&self, format: Format) -> Result<Matrix<'_>> {
        let format = self.format.unwrap_or(format);
        if format.bits().div_ceil(8) as usize != self.element_bytes {
            return Err(bad_file(format_args!(
                "its elements of {} bytes are not {format}",
                self.element_bytes
            )));
        }
        let matrix = Matrix::new(&self.bits, self.size[0], self.size[1])?.holding(format);
        Ok(if self.is_by_columns { matrix.transposed() } else { matrix })
    }

    /// The bits of each element.
    pub fn bits_mut(&mut self) -> &mut [u64] {
        &mut self.bits
    }

    /// A format that NumPy lacks is written as unsigned integers.
    pub fn write(&self, path: &Path) -> Result<()> {
        let float = FLOATS[..3].iter().find(|(_, format)| Some(*format) == self.format);
        let code = float.map_or(format!("u{}", self.element_bytes), |(code, _)| code.to_string());
        let ([rows, columns], order) = match self.is_by_columns {
            true => ([self.size[1], self.size[0]], "True"),
            false => (self.size, "False"),
        };
        // The data begins at byte 128.
        let header = format!(
            "{:117}\n",
            format!(
                "{{'descr': '<{code}', 'fortran_order': {order}, 'shape': ({rows}, {columns}), }}"
            )
        );
        let mut bytes = [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes()].concat();
        self.bits.iter().for_each(|bits| bytes.extend(&bits.to_le_bytes()[..self.element_bytes]));
        fs::write(path, bytes).map_err(|error| bad_file(error).at(path.display()))
    }
}

/// A line for each row: values, or bit patterns if it has no format.
impl std::fmt::Display for Npy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [lines, length] = self.size;
        let ([rows, columns], [down, across]) = if self.is_by_columns {
            ([length, lines], [1, length])
        } else {
            (self.size, [length, 1])
        };
        let show = |bits: u64| {
            self.format.map_or(format!("{bits:#x}"), |format| Type::Float(format).value(bits))
        };
        (0..rows).filter(|_| columns > 0).try_for_each(|row| {
            let cells = (0..columns).map(|column| show(self.bits[row * down + column * across]));
            writeln!(f, "{}", Vec::from_iter(cells).join(" "))
        })
    }
}

fn count_elements([rows, columns]: [usize; 2]) -> Result<usize> {
    let count = rows.max(1).checked_mul(columns.max(1)).filter(|count| *count <= MAX_NPY_ELEMENTS);
    count
        .map(|_| rows * columns)
        .ok_or_else(|| bad_file(format_args!("{rows} x {columns} is more than 2^28 elements")))
}
