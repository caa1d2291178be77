//! A matrix that borrows its elements.

use std::{fmt, ops::Range};

use bytemuck::Pod;

use super::refusal;
use crate::{Cpu, Element, Format, Result, Type, isa::Column};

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
        let largest = self.elements.largest(cpu.simd());
        if largest > Type::Float(format).mask() {
            let bits = format.bits();
            return Err(refusal(format!("{largest:#x} does not fit the {bits} bits of {format}")));
        }
        Ok(())
    }

    /// The bits of one block, row by row.
    pub(super) fn bits(&self, rows: Range<usize>, columns: Range<usize>, cpu: Cpu) -> Vec<u64> {
        let ([height, width], mut bits) = (self.size, vec![0; rows.len() * columns.len()]);
        if bits.is_empty() {
            return bits;
        }
        if !self.is_by_columns {
            for (line, row) in bits.chunks_exact_mut(columns.len()).zip(rows) {
                let first = row * width + columns.start;
                self.elements.slice(first..first + line.len()).load(line, cpu.simd());
            }
            return bits;
        }
        // A cache line's worth of columns at a time.
        let mut strip = vec![0; 8.min(columns.len()) * rows.len()];
        for offset in (0..columns.len()).step_by(8) {
            let count = 8.min(columns.len() - offset);
            for (line, column) in
                strip.chunks_exact_mut(rows.len()).zip(columns.start + offset..).take(count)
            {
                let first = column * height + rows.start;
                self.elements.slice(first..first + line.len()).load(line, cpu.simd());
            }
            for (row, line) in bits.chunks_exact_mut(columns.len()).enumerate() {
                (0..count).for_each(|i| line[offset + i] = strip[i * rows.len() + row]);
            }
        }
        bits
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
