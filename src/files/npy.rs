//! Matrices in NumPy's `.npy` files. ml_dtypes saves its types as nameless bytes, such as `<V2`.

use std::{
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use bytemuck::{cast_slice, cast_slice_mut};

use super::{bad_file, refuse_archive, replace};
use crate::{
    Cpu, Error, Format, Matmul, Matrix, Result, Type,
    bulk::{widened, with_raw},
    error::Quoted,
    format::little_endian,
};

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
    /// The elements, `stride` bytes each and in the host's byte order. Words keep them aligned.
    words: Vec<u64>,
    stride: usize,
    /// The rows and columns in the order of the elements.
    size: [usize; 2],
    is_by_columns: bool,
    element_bytes: usize,
    format: Option<Format>,
}

impl Npy {
    /// Zeros.
    pub fn new(format: Format, rows: usize, columns: usize) -> Result<Self> {
        let (size, element_bytes) = ([rows, columns], format.bits().div_ceil(8) as usize);
        let mut words = Vec::new();
        grow(&mut words, count_elements(size)? * element_bytes)?;
        let (stride, format) = (element_bytes, Some(format));
        Ok(Self { words, stride, size, is_by_columns: false, element_bytes, format })
    }

    /// What [`Matmul::run`] gives.
    pub fn product(
        matmul: &Matmul,
        cpu: Cpu,
        a: &Matrix,
        b: &Matrix,
        c: Option<&Matrix>,
    ) -> Result<Self> {
        let mut product = Self::new(matmul.output(), a.size()[0], b.size()[1])?;
        let count = product.count();
        with_raw!(product.stride, Raw => {
            matmul.run(cpu, a, b, c, &mut cast_slice_mut::<_, Raw>(&mut product.words)[..count])
        })?;
        Ok(product)
    }

    fn count(&self) -> usize {
        self.size[0] * self.size[1]
    }

    fn element(&self, index: usize) -> u64 {
        with_raw!(self.stride, Raw => widened(cast_slice::<_, Raw>(&self.words)[index]))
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
        let (descr, shape) = (field("descr", '\'')?, field("shape", ')')?);
        let code = descr.trim_start_matches(['<', '>', '|', '=']);
        let Some(("f" | "u" | "V", bytes @ ("1" | "2" | "4" | "8"))) = code.split_at_checked(1)
        else {
            return Err(bad_file(format_args!(
                "its type {} is neither a float nor unsigned bits",
                Quoted(descr)
            )));
        };
        // Python 2 wrote a long integer as `2L`.
        let sizes: Option<Vec<usize>> = shape
            .split_terminator(',')
            .map(|size| size.trim_end_matches('L').parse().ok())
            .collect();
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
        let mut words = read_words(input, count_elements([rows, columns])? * element_bytes)?;
        if descr.starts_with('>') != cfg!(target_endian = "big") {
            cast_slice_mut::<_, u8>(&mut words).chunks_mut(element_bytes).for_each(<[u8]>::reverse);
        }
        Ok(Self {
            words,
            stride: element_bytes,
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
        let [lines, length] = self.size;
        let matrix = with_raw!(self.stride, Raw => {
            Matrix::new(&cast_slice::<_, Raw>(&self.words)[..self.count()], lines, length)
        })?
        .holding(format);
        Ok(if self.is_by_columns { matrix.transposed() } else { matrix })
    }

    /// The bits of each element. From then on, each takes eight bytes.
    pub fn bits_mut(&mut self) -> &mut [u64] {
        if self.stride < size_of::<u64>() {
            self.words = (0..self.count()).map(|index| self.element(index)).collect();
            self.stride = size_of::<u64>();
        }
        &mut self.words
    }

    /// A format that NumPy lacks is written as unsigned integers. If writing fails, an old file
    /// stays as it was.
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
        replace(path, |file| {
            file.write_all(&[MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes()].concat())?;
            let mut elements = (0..self.count()).map(|index| self.element(index).to_le_bytes());
            elements.try_for_each(|bytes| file.write_all(&bytes[..self.element_bytes]))
        })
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
        (0..rows * columns).try_for_each(|index| {
            let (row, column) = (index / columns, index % columns);
            let end = if column + 1 == columns { '\n' } else { ' ' };
            write!(f, "{}{end}", show(self.element(row * down + column * across)))
        })
    }
}

fn cut_short(what: &str, read: usize, wanted: u64) -> Error {
    bad_file(format_args!("it ends within its {what}, after {read} of {wanted} bytes"))
}

/// Makes room for so many bytes, in zeros.
fn grow(words: &mut Vec<u64>, bytes: usize) -> Result<()> {
    let length = bytes.div_ceil(size_of::<u64>());
    let lacking = |_| bad_file(format_args!("there is no memory for {bytes} bytes"));
    words.try_reserve_exact(length - words.len()).map_err(lacking)?;
    words.resize(length, 0);
    Ok(())
}

/// A piece at a time, so that a header's claim alone takes no memory.
fn read_words(mut input: impl Read, bytes: usize) -> Result<Vec<u64>> {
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

fn count_elements([rows, columns]: [usize; 2]) -> Result<usize> {
    let count = rows.max(1).checked_mul(columns.max(1)).filter(|count| *count <= MAX_NPY_ELEMENTS);
    count
        .map(|_| rows * columns)
        .ok_or_else(|| bad_file(format_args!("{rows} x {columns} is more than 2^28 elements")))
}
