//! A tensor map that the host makes, and passes to a kernel by value.

use super::{Argument, Parameter};
use crate::{
    Error, ErrorKind, Result, Type,
    machine::{self, ELEMENTS, MAP_BYTES, Placed, Space, unsigned},
};

/// What CUDA's `cuTensorMapEncodeTiled` is told, except that the outermost axis comes first, as in
/// NumPy and Triton. [`Argument::mapped`] passes it.
///
/// ```
/// use gpufloat::kernel::{Argument, TensorMap};
///
/// let matrix = vec![0.0_f32; 100 * 64];
/// let mut map = TensorMap::new("f32".parse()?, &[100, 64], &[16, 32]);
/// map.swizzle = 128;
/// let argument = Argument::read_only(&matrix).mapped(map);
/// # Ok::<(), gpufloat::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TensorMap {
    /// The type of an element. Those of 4 and 6 bits lie close in global memory.
    pub kind: Type,
    /// The elements of the tensor along each of its one to five axes.
    pub shape: Vec<usize>,
    /// The elements from one index to the next, along each axis. The last is 1.
    pub strides: Vec<usize>,
    /// The elements of the box that one copy moves, along each axis.
    pub box_shape: Vec<usize>,
    /// The bytes of a swizzled row in shared memory: 32, 64 or 128, or 0 for none.
    pub swizzle: usize,
    /// Whether what lies beyond the tensor reads as NaN, and not as zero.
    pub fills_with_nan: bool,
    /// Whether each 16 elements of 4 bits take 16 bytes of shared memory, as those of 6 bits always do.
    pub is_padded: bool,
}

impl TensorMap {
    /// For a tensor that lies row by row with no gaps, with no swizzle.
    pub fn new(kind: Type, shape: &[usize], box_shape: &[usize]) -> Self {
        let stride = |axis: usize| shape[axis + 1..].iter().copied().fold(1, usize::saturating_mul);
        Self {
            kind,
            shape: shape.into(),
            strides: (0..shape.len()).map(stride).collect(),
            box_shape: box_shape.into(),
            swizzle: 0,
            fills_with_nan: false,
            is_padded: false,
        }
    }

    /// The bytes that a parameter gets, and how a report shows them. `pass` gives those of a pointer.
    pub(super) fn passed(
        &self,
        parameter: &Parameter,
        pass: impl Fn(&Parameter) -> Result<(Vec<u8>, String)>,
    ) -> Result<(Vec<u8>, String)> {
        let refusal = |flaw| {
            Error::new(ErrorKind::BadOperands, format!("the tensor map cannot be used: {flaw}"))
        };
        if (parameter.placed.space, parameter.size()) != (Space::Parameters, MAP_BYTES) {
            return Err(refusal("only a parameter of 128 bytes takes one"));
        }
        let placed =
            Placed { bytes: 8, kind: unsigned(8), is_array: false, ..parameter.placed.clone() };
        let (address, shown) = pass(&Parameter { placed, ..parameter.clone() })?;
        let map = self.encoded(crate::format::little_endian(&address)).map_err(refusal)?;
        Ok((bytemuck::bytes_of(&map).into(), format!("a tensor map of {shown}")))
    }

    fn encoded(&self, address: u64) -> Result<machine::TensorMap, &'static str> {
        let (axes, bits) = (self.shape.len(), u64::from(self.kind.bits()));
        if !(1..=5).contains(&axes) || self.strides.len() != axes || self.box_shape.len() != axes {
            return Err("its shape, its strides and its box must have the same 1 to 5 axes");
        }
        if self.strides[axes - 1] != 1 {
            return Err("its last stride must be 1");
        }
        let swizzle = [0, 32, 64, 128].iter().position(|bytes| *bytes == self.swizzle);
        let mut map = machine::TensorMap {
            address,
            last_axis: axes as u32 - 1,
            element: self
                .element()
                .ok_or("it cannot have elements of this type, or cannot pad them")?
                as u32,
            element_strides: [1; 5],
            swizzle: swizzle.ok_or("its swizzle must be 0, 32, 64 or 128")? as u32,
            fills_with_nan: self.fills_with_nan.into(),
            ..Default::default()
        };
        for (axis, own) in (0..axes).rev().enumerate() {
            let short =
                |size: usize| u32::try_from(size).map_err(|_| "its sizes must be below 2^32");
            (map.sizes[axis], map.box_sizes[axis]) =
                (short(self.shape[own])?, short(self.box_shape[own])?);
            if axis > 0 {
                let stride = (self.strides[own] as u64)
                    .checked_mul(bits)
                    .filter(|bits| bits.is_multiple_of(8));
                map.strides[axis - 1] = stride.map_or(u64::MAX, |bits| bits / 8);
            }
        }
        map.check().map(|_| map)
    }

    /// Its place in [`ELEMENTS`]. A narrow type that is not there moves as any of its width does.
    fn element(&self) -> Option<usize> {
        let bits = self.kind.bits();
        let per_chunk = if bits == 6 || self.is_padded { 16 } else { u64::from(128 / bits.max(1)) };
        let find = |fits: &dyn Fn(Type) -> bool| {
            ELEMENTS
                .iter()
                .position(|it| it.is_some_and(|(kind, count)| fits(kind) && count == per_chunk))
        };
        find(&|kind| kind == self.kind).or_else(|| find(&|kind| kind.bits() == bits && bits <= 16))
    }
}

impl Argument<'_> {
    /// Makes a buffer, or a pointer into one, the tensor of a map. The parameter gets that map.
    #[must_use]
    pub fn mapped(self, map: TensorMap) -> Self {
        Self { map: Some(map), ..self }
    }
}
