//! A tensor map: the 128 bytes that tell a copy how a tensor lies in global memory, and how a box of it
//! lies in shared memory. A card's layout of them is secret, so this one is our own.

use bytemuck::{Pod, Zeroable};

use crate::{Format, Type};

pub(crate) const MAP_BYTES: usize = size_of::<TensorMap>();
/// A box moves in chunks of so many bytes of shared memory.
pub(super) const CHUNK: u64 = 16;

/// Each field holds what `tensormap.replace` is given for it. The innermost axis comes first.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct TensorMap {
    pub address: u64,
    /// In bytes, for each axis but the innermost.
    pub strides: [u64; 4],
    pub sizes: [u32; 5],
    pub box_sizes: [u32; 5],
    pub element_strides: [u32; 5],
    pub last_axis: u32,
    /// A place in [`ELEMENTS`].
    pub element: u32,
    pub interleave: u32,
    /// A swizzled row has two to this power of chunks.
    pub swizzle: u32,
    pub fills_with_nan: u32,
    pub atomicity: u32,
    pub unused: u32,
}

// SAFETY: it is integers, with no padding.
unsafe impl Zeroable for TensorMap {}
// SAFETY: as above.
unsafe impl Pod for TensorMap {}

const fn integer(signed: bool, bits: u32) -> Option<(Type, u64)> {
    Some((Type::Integer { signed, bits }, 128 / bits as u64))
}

const fn float(format: Format, per_chunk: u64) -> Option<(Type, u64)> {
    Some((Type::Float(format), per_chunk))
}

/// By PTX's numbers: each type, and how many a chunk has. What is missing flushes or rounds on its way.
#[rustfmt::skip]
pub(crate) const ELEMENTS: [Option<(Type, u64)>; 16] = [
    integer(false, 8), integer(false, 16), integer(false, 32), integer(true, 32), integer(false, 64), integer(true, 64),
    float(Format::F16, 8), float(Format::F32, 4), None, float(Format::F64, 2), float(Format::Bf16, 8), None, None,
    float(Format::E2M1, 32), float(Format::E2M1, 16), float(Format::E2M3, 16),
];

/// One box of a tensor whose map is sound.
pub(super) struct TensorBox {
    pub map: TensorMap,
    pub kind: Type,
    per_chunk: u64,
    /// The index of its first element along each axis. For a gather, its column and then its four rows.
    corner: [i64; 5],
    gathers: bool,
    shared: u64,
}

pub(super) struct Chunk {
    pub shared: u64,
    pub global: u64,
    /// How many of its bytes in global memory lie within the tensor.
    pub length: usize,
}

impl TensorMap {
    /// Its type and how many a chunk has; or else what a driver would refuse in it, or we cannot follow.
    pub fn check(&self) -> Result<(Type, u64), &'static str> {
        let element = ELEMENTS.get(self.element as usize).filter(|_| self.last_axis < 5);
        let element = element.ok_or("it was never made, or was not made here")?;
        let (kind, per_chunk) =
            element.ok_or("elements that are flushed or rounded to tf32 are not supported")?;
        let (axes, width) = (self.last_axis as usize + 1, u64::from(self.box_sizes[0]));
        let is_stride = |stride: &u64| stride.is_multiple_of(CHUNK) && *stride < 1 << 40;
        let flaws = [
            (self.address == 0, "it was never made, or its tensor is null"),
            (
                !self.address.is_multiple_of(CHUNK),
                "its tensor must begin at a multiple of 16 bytes",
            ),
            (
                !self.strides[..axes - 1].iter().all(is_stride),
                "its strides must be multiples of 16 bytes, and below 2^40",
            ),
            (self.sizes[..axes].contains(&0), "its tensor is empty"),
            (
                !self.box_sizes[..axes].iter().all(|size| (1..=256).contains(size)),
                "its box must have from 1 to 256 elements along each axis",
            ),
            (!width.is_multiple_of(per_chunk), "a row of its box must be a multiple of 16 bytes"),
            (
                self.fills_with_nan > u32::from(kind.format().is_some() && kind.bits() >= 16),
                "only floats of 16 bits or more can be filled with NaNs",
            ),
            (
                self.element_strides[..axes].iter().any(|stride| *stride != 1),
                "a box that skips elements is not supported",
            ),
            (self.interleave != 0, "interleaved tensors are not supported"),
            (
                self.swizzle > 3 || self.atomicity != 0,
                "only swizzles of 32, 64 and 128 bytes, in chunks of 16, are supported",
            ),
            (
                self.swizzle != 0 && width / per_chunk != 1 << (self.swizzle % 4),
                "a row of its box must be just as wide as its swizzle",
            ),
        ];
        flaws.iter().find(|(is_so, _)| *is_so).map_or(Ok((kind, per_chunk)), |(_, flaw)| Err(flaw))
    }
}

impl TensorBox {
    /// `shared` is where it lies in shared memory, which has `room` bytes.
    pub fn new(
        map: TensorMap,
        indices: &[i64],
        gathers: bool,
        [shared, room]: [u64; 2],
    ) -> Result<Self, String> {
        let (kind, per_chunk) =
            map.check().map_err(|flaw| format!("the tensor map cannot be used: {flaw}"))?;
        let (axes, wanted) = (map.last_axis as usize + 1, if gathers { 2 } else { indices.len() });
        let corner = std::array::from_fn(|axis| indices.get(axis).copied().unwrap_or(0));
        let own = Self { map, kind, per_chunk, corner, gathers, shared };
        let end = shared + own.chunks() * CHUNK;
        Err(match () {
            () if axes != wanted => format!("the tensor map has {axes} axes, and not {wanted}"),
            () if gathers && map.box_sizes[1] != 1 => "a gather needs a box of one row".into(),
            () if corner[0] % per_chunk as i64 != 0 => format!(
                "a box is misaligned: it begins at element {} of a row, which is no multiple of {per_chunk}",
                corner[0]
            ),
            () if !shared.is_multiple_of(128) => format!(
                "a box is misaligned: its offset {shared} in shared memory is no multiple of 128"
            ),
            () if end > room => format!(
                "a box is out of bounds: it reaches offset {end} of shared memory, which has {room} bytes"
            ),
            () => return Ok(own),
        })
    }

    fn chunks_of_row(&self) -> u64 {
        u64::from(self.map.box_sizes[0]) / self.per_chunk
    }

    pub fn chunks(&self) -> u64 {
        let outer = self.map.box_sizes[1..=self.map.last_axis as usize].iter();
        let rows = if self.gathers { 4 } else { outer.map(|size| u64::from(*size)).product() };
        rows * self.chunks_of_row()
    }

    /// The bytes that a whole chunk has in global memory, where nothing is padded.
    pub fn whole(&self) -> usize {
        self.per_chunk as usize * self.kind.bits() as usize / 8
    }

    pub fn begins_before_tensor(&self) -> bool {
        self.corner.iter().any(|index| *index < 0)
    }

    pub fn chunk(&self, index: u64) -> Chunk {
        let Self { map, per_chunk, corner, .. } = self;
        let (mut row, bits) = (index / self.chunks_of_row(), i64::from(self.kind.bits()));
        let first = corner[0] + (index % self.chunks_of_row() * per_chunk) as i64;
        let mut within = if first < 0 { 0 } else { i64::from(map.sizes[0]) - first };
        let mut global = map.address.wrapping_add_signed(first * bits / 8);
        for axis in 1..=map.last_axis as usize {
            let size = u64::from(map.box_sizes[axis]);
            let place = match self.gathers {
                true => corner[1 + row as usize],
                false => corner[axis] + (row % size) as i64,
            };
            if !(0..map.sizes[axis].into()).contains(&place) {
                within = 0;
            }
            global = global.wrapping_add((place as u64).wrapping_mul(map.strides[axis - 1]));
            row /= size;
        }
        let plain = self.shared + index * CHUNK;
        Chunk {
            shared: plain ^ ((plain >> 7) % (1 << map.swizzle) * CHUNK),
            global,
            length: (within.clamp(0, *per_chunk as i64) as usize * bits as usize).div_ceil(8),
        }
    }
}
