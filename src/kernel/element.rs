//! The elements of a buffer, as a user names them.

use crate::{Error, ErrorKind, Result, Type, format::little_endian, query::joined};

/// What a buffer holds.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub kind: Type,
    /// Empty, if it is one row of any length.
    pub shape: Vec<usize>,
    /// Whether its first axis runs fastest.
    pub is_by_columns: bool,
}

impl Layout {
    pub fn row_of(kind: Type) -> Self {
        Self { kind, shape: Vec::new(), is_by_columns: false }
    }

    /// The axes, the fastest first.
    fn axes(&self) -> Vec<usize> {
        let all = 0..self.shape.len();
        if self.is_by_columns { all.collect() } else { all.rev().collect() }
    }

    /// The place of an element in a buffer of so many bytes. One number alone counts through all of it.
    pub fn place_of(&self, index: &[usize], bytes: usize) -> Result<usize> {
        let count = bytes / self.kind.size();
        let place = match index {
            [place] => Some(*place),
            _ if index.len() != self.shape.len() => None,
            _ => self.axes().into_iter().rev().try_fold(0_usize, |place, axis| {
                place
                    .checked_mul(self.shape[axis])?
                    .checked_add(index[axis])
                    .filter(|_| index[axis] < self.shape[axis])
            }),
        };
        place.filter(|place| *place < count).ok_or_else(|| {
            let shape =
                if self.shape.is_empty() { count.to_string() } else { joined(&self.shape, ",") };
            Error::new(
                ErrorKind::BadOperands,
                format!("there is no element [{}] in {}[{shape}]", joined(index, ","), self.kind),
            )
        })
    }

    /// Such as `y[3,5]`.
    pub fn name(&self, buffer: &str, mut place: usize) -> String {
        let mut index = vec![place; self.shape.len().max(1)];
        for axis in self.axes() {
            (index[axis], place) =
                (place % self.shape[axis].max(1), place / self.shape[axis].max(1));
        }
        format!("{buffer}[{}]", joined(index, ","))
    }

    pub fn elements<'a>(&self, bytes: &'a [u8]) -> impl Iterator<Item = u64> + use<'a> {
        let mask = self.kind.mask();
        bytes.chunks_exact(self.kind.size()).map(move |element| little_endian(element) & mask)
    }
}
