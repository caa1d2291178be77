//! A matrix that borrows its elements.

use std::{fmt, ops::Range};

use bytemuck::{Pod, cast_slice};

use super::{factors::WIDTH, refusal};
use crate::{Cpu, Element, Format, Result, Type, bulk::with_raw, isa::Column};

/// An operand of a [`super::Matmul`]. It prints as its size.
#[derive(Clone)]
pub struct Matrix<'a> {
    elements: Column<'a>,
    format: Option<Format>,
    size: [usize; 2],
    is_by_columns: bool,
    scales: Option<Box<Self>>,
}

impl<'a> Matrix<'a> {
    /// The elements come row by row. Unsigned integers are the bits of the format that the
    /// instruction takes, one element in each.
    pub fn new<T: Element + Pod>(elements: &'a [T], rows: usize, columns: usize) -> Result<Self> {
        if rows.checked_mul(columns) != Some(elements.len()) {
            return Err(refusal(format!(
                "{} elements are no matrix of {rows} x {columns}",
                elements.len()
            )));
        }
        Ok(Self {
            elements: Column::of(elements),
            format: None,
            size: [rows, columns],
            is_by_columns: false,
            scales: None,
        })
    }

    /// Says which format its unsigned integers are the bits of.
    #[must_use]
    pub fn holding(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Adds block scales. They lie as the elements do, but with one for each block along K.
    #[must_use]
    pub fn with_scales(self, scales: Self) -> Self {
        Self { scales: Some(Box::new(scales)), ..self }
    }

    /// The same elements and scales, with rows and columns exchanged.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let scales = self.scales.as_ref().map(|scales| Box::new(scales.transposed()));
        Self {
            size: [self.size[1], self.size[0]],
            is_by_columns: !self.is_by_columns,
            scales,
            ..*self
        }
    }

    /// Its rows and its columns.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    pub(super) fn scales(&self) -> Option<Self> {
        self.scales.as_deref().cloned()
    }

    /// The format that it was said to hold; else the one that is wanted, if it can; else its own.
    pub(super) fn format(&self, wanted: Format) -> Result<Format> {
        let holder = self.elements.holder;
        let holds = |format: &Format| (holder.holds)(Type::Float(*format));
        let is_raw = (holder.holds)(Type::Predicate);
        let own = Format::ALL.iter().copied().find(|format| !is_raw && holds(format));
        let format = self.format.or(own).unwrap_or(wanted);
        Some(format)
            .filter(holds)
            .ok_or_else(|| refusal(format!("{} does not hold {format}", holder.name)))
    }

    /// It is an error if an element is wider than `format`.
    pub(super) fn check_width(&self, format: Format, cpu: Cpu) -> Result<()> {
        if 8 * self.elements.holder.bytes <= format.bits() as usize {
            return Ok(());
        }
        let largest = self.elements.largest(cpu.simd());
        if largest > Type::Float(format).mask() {
            let bits = format.bits();
            return Err(refusal(format!("{largest:#x} does not fit the {bits} bits of {format}")));
        }
        Ok(())
    }

    /// The bits of one block, row by row.
    pub(super) fn bits(&self, rows: Range<usize>, columns: Range<usize>, cpu: Cpu) -> Vec<u64> {
        let ([height, width], count) = (self.size, rows.len() * columns.len());
        // The room is for the lanes that `Factors` adds.
        let mut bits = Vec::with_capacity(count + WIDTH);
        bits.resize(count, 0);
        if bits.is_empty() {
            return bits;
        }
        if self.is_by_columns {
            let first = columns.start * height + rows.start;
            with_raw!(self.elements.holder.bytes, Raw => {
                transpose(&cast_slice::<_, Raw>(self.elements.bytes)[first..], height, &mut bits, columns.len())
            });
            return bits;
        }
        for (line, row) in bits.chunks_exact_mut(columns.len()).zip(rows) {
            let first = row * width + columns.start;
            self.elements.slice(first..first + line.len()).load(line, cpu.simd());
        }
        bits
    }
}

/// Fills `rows`, each of this width, from `columns`, which begin `stride` apart.
pub(super) fn transpose<T: Copy + Into<u64>>(
    columns: &[T],
    stride: usize,
    rows: &mut [u64],
    width: usize,
) {
    /// A cache line's worth of columns.
    const STRIP: usize = 8;
    let height = rows.len() / width;
    let column = |i: usize| &columns[i * stride..][..height];
    for first in (0..width - width % STRIP).step_by(STRIP) {
        let strip: [_; STRIP] = std::array::from_fn(|i| column(first + i));
        for row in 0..height {
            let line = &mut rows[row * width + first..][..STRIP];
            (0..STRIP).for_each(|i| line[i] = strip[i][row].into());
        }
    }
    for i in width - width % STRIP..width {
        rows.chunks_exact_mut(width).zip(column(i)).for_each(|(row, x)| row[i] = (*x).into());
    }
}

impl fmt::Display for Matrix<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {}", self.size[0], self.size[1])
    }
}

impl fmt::Debug for Matrix<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matrix({self} of {})", self.elements.holder.name)
    }
}
