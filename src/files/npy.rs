//! Matrices in NumPy's `.npy` files. ml_dtypes saves its types as nameless bytes, such as `<V2`.

use std::{
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    bad_file,
    npy_header::{Header, code_of, format_named, grow, read_words, tuple},
    replace,
};
use crate::{
    Cpu, Format, Matmul, Matrix, Result, Type,
    bulk::{widened, with_raw},
    error::Quoted,
};

/// The most elements in a matrix that is read or written.
const MAX_NPY_ELEMENTS: usize = 1 << 28;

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
        Self::product_with_progress(matmul, cpu, [a, b], c, |_| true)
    }

    pub(crate) fn product_with_progress(
        matmul: &Matmul,
        cpu: Cpu,
        [a, b]: [&Matrix; 2],
        c: Option<&Matrix>,
        goes_on: impl Fn(f64) -> bool + Sync,
    ) -> Result<Self> {
        let mut product = Self::new(matmul.output(), a.size()[0], b.size()[1])?;
        let count = product.count();
        with_raw!(product.stride, Raw => {
            let elements = &mut cast_slice_mut::<_, Raw>(&mut product.words)[..count];
            matmul.run_with_progress(cpu, a, b, c, elements, goes_on)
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
        let Header { descr, shape, is_by_columns } = Header::read(&mut input)?;
        let code = descr.trim_start_matches(['<', '>', '|', '=']);
        let Some(("f" | "u" | "V", bytes @ ("1" | "2" | "4" | "8"))) = code.split_at_checked(1)
        else {
            return Err(bad_file(format_args!(
                "its type {} is neither a float nor unsigned bits",
                Quoted(&descr)
            )));
        };
        let [rows, columns] = shape[..] else {
            return Err(bad_file(format_args!(
                "its shape `{}` is not that of a matrix",
                tuple(&shape)
            )));
        };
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
            format: format_named(code),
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
        let float = self.format.map(Type::Float).and_then(code_of);
        let code = float.map_or(format!("u{}", self.element_bytes), String::from);
        let shape =
            if self.is_by_columns { vec![self.size[1], self.size[0]] } else { self.size.into() };
        let header = Header { descr: format!("<{code}"), shape, is_by_columns: self.is_by_columns };
        replace(path, |file| {
            header.write(file)?;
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

fn count_elements([rows, columns]: [usize; 2]) -> Result<usize> {
    let count = rows.max(1).checked_mul(columns.max(1)).filter(|count| *count <= MAX_NPY_ELEMENTS);
    count
        .map(|_| rows * columns)
        .ok_or_else(|| bad_file(format_args!("{rows} x {columns} is more than 2^28 elements")))
}
