//! A matrix that borrows its elements.

use std::fmt;

use bytemuck::Pod;

use super::refusal;
use crate::{Cpu, Element, Format, Result, Simd, Type, isa::Column};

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

    /// Row by row.
    pub(super) fn bits(&self, format: Format, cpu: Cpu) -> Result<Vec<u64>> {
        let ([rows, columns], largest) = (self.size, self.elements.largest(cpu.simd()));
        if largest > Type::Float(format).mask() {
            return Err(refusal(format!(
                "{largest:#x} does not fit the {} bits of {format}",
                format.bits()
            )));
        }
        let mut bits = vec![0; rows * columns];
        if !self.is_by_columns {
            self.elements.load(&mut bits, cpu.simd());
            return Ok(bits);
        }
        // A cache line's worth of columns at a time.
        let mut strip = vec![0; 8.min(columns) * rows];
        for first in (0..columns).step_by(8).filter(|_| rows > 0) {
            let width = 8.min(columns - first);
            self.elements
                .slice(first * rows..(first + width) * rows)
                .load(&mut strip, Simd::Portable);
            for (row, line) in bits.chunks_exact_mut(columns).enumerate() {
                (0..width).for_each(|i| line[first + i] = strip[i * rows + row]);
            }
        }
        Ok(bits)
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
