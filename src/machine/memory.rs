//! The regions of memory as a batch sees them, and the accesses of all its lanes at once.

use std::{borrow::Cow, collections::BTreeMap, ops::Range};

use bytemuck::cast_slice;

use super::{
    Access, MAP_BYTES, Mask, OFFSET_BITS, Region, Scope, Setup, Space, Stop, UNWRITTEN, Update,
    WARP, address_of,
    journal::{Effect, Journal},
    mask::{set_bits, word_of},
    offset_of, region_of,
};
use crate::{SPECIALISES, isa::Column};

/// A region that the whole grid shares.
pub(crate) struct Buffer<'a> {
    bytes: Bytes<'a>,
    pub is_written: bool,
}

enum Bytes<'a> {
    ReadOnly(&'a [u8]),
    Writable(&'a mut [u8]),
}

impl<'a> Buffer<'a> {
    pub fn read_only(bytes: &'a [u8]) -> Self {
        Self { bytes: Bytes::ReadOnly(bytes), is_written: false }
    }

    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes: Bytes::Writable(bytes), is_written: false }
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::ReadOnly(bytes) => bytes,
            Bytes::Writable(bytes) => bytes,
        }
    }

    pub(super) fn writable(&mut self) -> Option<&mut [u8]> {
        match &mut self.bytes {
            Bytes::ReadOnly(_) => None,
            Bytes::Writable(bytes) => Some(bytes),
        }
    }
}

/// One for each region. Those of regions that the grid does not share are empty.
pub(crate) enum Buffers<'a, 'b> {
    InTurn(&'a mut [Buffer<'b>]),
    Ahead(&'a [Buffer<'b>], &'a mut Journal),
}

/// What one lane asks of memory.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub access: &'a Access,
    pub addresses: Column<'a>,
    /// The bytes that each lane has among the staged ones. Its address is a multiple of this.
    pub stride: usize,
    /// How many of them are moved.
    pub length: usize,
}

pub(crate) struct Memory<'a, 'b> {
    setup: &'a Setup<'a>,
    buffers: Buffers<'a, 'b>,
    /// For each region that the grid does not share, the copies of all the batch's blocks or threads.
    pub private: Vec<Vec<u8>>,
    /// What those hold at the start, where any of it is written.
    images: Vec<Vec<u8>>,
    /// Those of the access under way.
    places: Places,
    /// The accesses of the operation under way, if the run is recorded.
    pub(super) touched: Option<Vec<Touched>>,
    /// The tensor maps that this batch wrote to global memory, by their address.
    pub(super) published: BTreeMap<u64, [u8; MAP_BYTES]>,
}

/// What some lanes read or wrote in one region.
pub(super) struct Touched {
    pub region: usize,
    pub lanes: Mask,
    pub places: Vec<usize>,
    pub length: usize,
    pub is_write: bool,
    /// The bytes themselves, if one lane moved them and no register ever held them.
    pub held: Vec<u8>,
}

impl Touched {
    pub fn held_at(&self, place: usize, bytes: usize) -> Option<&[u8]> {
        self.held.get(place.checked_sub(self.places[self.lanes.first()?])?..)?.get(..bytes)
    }
}

/// Where in a region's bytes each lane of an access goes.
pub(super) struct Places {
    pub of_lane: Vec<usize>,
    /// A bit for each warp whose lanes all take part, and lie one after another as they are staged.
    runs: u32,
}

impl Places {
    /// Calls `piece` with the place in memory, the place among the staged bytes, and the length of
    /// each piece that is moved. A usual length is a constant there.
    #[inline(always)]
    fn for_each(
        &self,
        Request { stride, length, .. }: Request,
        lanes: &Mask,
        mut piece: impl FnMut(usize, usize, usize),
    ) {
        for (warp, bits) in lanes.warps() {
            let (first, places) = (warp * WARP, &self.of_lane.as_chunks::<WARP>().0[warp]);
            macro_rules! lane_by_lane {
                ($length:expr) => {
                    for lane in set_bits(bits) {
                        piece(places[lane % WARP], (first + lane) * stride, $length);
                    }
                };
            }
            match length {
                _ if self.runs >> warp & 1 != 0 => piece(places[0], first * stride, WARP * stride),
                2 if SPECIALISES => lane_by_lane!(2),
                4 if SPECIALISES => lane_by_lane!(4),
                8 if SPECIALISES => lane_by_lane!(8),
                16 if SPECIALISES => lane_by_lane!(16),
                _ => lane_by_lane!(length),
            }
        }
    }
}

impl<'a, 'b> Memory<'a, 'b> {
    pub(super) fn new(setup: &'a Setup, buffers: Buffers<'a, 'b>) -> Self {
        let copies = |region: &Region| match region.scope {
            Scope::Grid => 0,
            Scope::Block => setup.shape.side_by_side,
            Scope::Thread => setup.shape.lanes(),
        };
        let image = |region: &Region| {
            let mut one = Cow::from(&region.initial);
            if !one.is_empty() && copies(region) > 0 {
                one.to_mut().resize(region.size, UNWRITTEN);
            }
            one.repeat(copies(region))
        };
        let regions = setup.code.regions.iter();
        let private = regions.clone().map(|region| vec![0; region.size * copies(region)]).collect();
        Self {
            setup,
            buffers,
            private,
            images: regions.map(image).collect(),
            places: Places { of_lane: vec![0; setup.shape.lanes()], runs: 0 },
            touched: None,
            published: BTreeMap::new(),
        }
    }

    pub fn reset(&mut self) {
        self.published.clear();
        for (bytes, image) in self.private.iter_mut().zip(&self.images) {
            if image.is_empty() { bytes.fill(UNWRITTEN) } else { bytes.copy_from_slice(image) }
        }
    }

    /// The shared memory of a lane's block.
    pub(super) fn shared(&self, lane: usize) -> &[u8] {
        let size = self.setup.code.regions[Space::Shared as usize].size;
        &self.private[Space::Shared as usize][lane / self.setup.shape.block_lanes() * size..]
            [..size]
    }

    /// Tells a recorder that a lane read or wrote these of a region's private bytes.
    pub(super) fn note_span(
        &mut self,
        region: usize,
        lane: usize,
        span: Range<usize>,
        is_write: bool,
    ) {
        if let Some(touched) = &mut self.touched {
            let (places, length) = (vec![span.start; lane + 1], span.len());
            let held = self.private[region][span].into();
            touched.push(Touched {
                region,
                lanes: Mask::only(lane),
                places,
                length,
                is_write,
                held,
            });
        }
    }

    /// A batch that runs ahead does not see its own writes. It may take them to be still there, since
    /// that is checked in its turn. This says whether it does.
    pub(super) fn assumes(&mut self, address: u64, written: &[u8]) -> bool {
        let Buffers::Ahead(_, journal) = &mut self.buffers else { return false };
        journal.add(Effect::Read, region_of(address), offset_of(address), written);
        true
    }

    /// Finds the region that the first of `lanes` points into, and takes out all that do.
    pub(super) fn locate(
        &mut self,
        request: Request,
        lanes: &mut Mask,
    ) -> Result<Option<(usize, Mask)>, Stop> {
        let Some(first) = lanes.first() else { return Ok(None) };
        let Request { access, addresses, stride, length } = request;
        let Setup { code, shape, cpu, .. } = self.setup;
        // An address within a space has 32 bits, whatever register holds it.
        let kept = if access.space.is_region() { u32::MAX.into() } else { u64::MAX };
        let offset = access.offset;
        let address = access.space.base() + (addresses.get(first).wrapping_add(offset) & kept);
        let index = region_of(address);
        let is_allowed =
            index > if access.space == Space::Global { Space::Local as usize } else { 0 };
        let region = code.regions.get(index).filter(|_| is_allowed);
        let start = address_of(index).wrapping_sub(access.space.base());
        let (mut inside, wanted) = (Mask::default(), *lanes);
        if let Some(region) = region.filter(|region| region.size >= length) {
            let misaligned = if access.may_be_misaligned { 0 } else { stride as u64 - 1 };
            let last = (region.size - length) as u64;
            let per_lane = if region.scope == Scope::Thread { region.size } else { 0 };
            let per_block = if region.scope == Scope::Block { region.size } else { 0 };
            let (places, block_warps) =
                (self.places.of_lane.as_chunks_mut::<WARP>().0, shape.block_lanes() / WARP);
            let [across, along] = [per_lane, stride]
                .map(|step| std::array::from_fn::<_, WARP, _>(|lane| lane * step));
            (inside, self.places.runs) = cpu.simd().run(
                #[inline(always)]
                move || {
                    let (mut inside, mut runs) = (Mask::default(), 0);
                    for (warp, bits) in wanted.warps() {
                        let (mut within, places) = ([0; WARP], &mut places[warp]);
                        match addresses.holder.bytes {
                            4 => within
                                .iter_mut()
                                .zip(&cast_slice::<_, [u32; WARP]>(addresses.bytes)[warp])
                                .for_each(|(wide, short)| *wide = (*short).into()),
                            _ => within = cast_slice::<_, [u64; WARP]>(addresses.bytes)[warp],
                        }
                        let block = if per_block > 0 {
                            (warp as u32 / block_warps as u32) as usize
                        } else {
                            0
                        };
                        let own = warp * WARP * per_lane + block * per_block;
                        let (mut strays, mut gaps) = (0, 0);
                        for lane in 0..WARP {
                            within[lane] =
                                (within[lane].wrapping_add(offset) & kept).wrapping_sub(start);
                            places[lane] = (within[lane] as usize).wrapping_add(own + across[lane]);
                            strays |= (last.wrapping_sub(within[lane]) | within[lane]) & 1 << 63
                                | within[lane] & misaligned;
                        }
                        for lane in 0..WARP {
                            gaps |= places[lane].wrapping_sub(along[lane]) ^ places[0];
                        }
                        let fits =
                            |lane: usize| (within[lane] <= last) & (within[lane] & misaligned == 0);
                        inside.0[warp] = if strays == 0 { bits } else { bits & word_of(fits) };
                        runs |=
                            u32::from(inside.0[warp] == u32::MAX && gaps == 0 && length == stride)
                                << warp;
                    }
                    (inside, runs)
                },
            );
        }
        if !inside.has(first) {
            return Err(Stop::fault(first, self.stray(address, request)));
        }
        *lanes = *lanes - inside;
        if let Some(touched) = &mut self.touched {
            let places = self.places.of_lane.clone();
            touched.push(Touched {
                region: index,
                lanes: inside,
                places,
                length,
                is_write: false,
                held: Vec::new(),
            });
        }
        Ok(Some((index, inside)))
    }

    #[cold]
    fn stray(&self, address: u64, Request { access, stride, length, .. }: Request) -> String {
        // An address just before a region is taken for one in it.
        let index = region_of(address.wrapping_add(1 << (OFFSET_BITS - 1)));
        let offset = address.wrapping_sub(address_of(index)) as i64;
        let offset = if access.space.is_region() { offset as i32 as i64 } else { offset };
        let what = format!("an access of {length} bytes");
        match self.setup.code.regions.get(index) {
            None => format!("{what} is out of bounds: nothing lies at {address:#x}"),
            Some(_) if index == 0 => format!(
                "{what} is out of bounds: it goes through a null pointer, at offset {offset}"
            ),
            Some(Region { name, .. })
                if access.space == Space::Global && index <= Space::Local as usize =>
            {
                format!("{what} to global memory has an address in {name}")
            }
            Some(Region { name, size, .. })
                if offset < 0 || offset as u64 + length as u64 > *size as u64 =>
            {
                format!(
                    "{what} is out of bounds: it is at offset {offset} of {name}, which has {size} bytes"
                )
            }
            Some(Region { name, .. }) => {
                format!(
                    "{what} is misaligned: its offset {offset} in {name} is no multiple of {stride}"
                )
            }
        }
    }

    /// Each lane's bytes go to its own place among the staged ones.
    pub(super) fn load(
        &mut self,
        request: Request,
        mut lanes: Mask,
        staged: &mut [u8],
    ) -> Result<(), Stop> {
        while let Some((region, lanes)) = self.locate(request, &mut lanes)? {
            let places = &self.places;
            let (bytes, journal) = match &mut self.buffers {
                _ if self.setup.code.regions[region].scope != Scope::Grid => {
                    (&self.private[region][..], None)
                }
                Buffers::InTurn(buffers) => (buffers[region].bytes(), None),
                Buffers::Ahead(..) if request.access.polls => return Err(Stop::OutOfTurn),
                Buffers::Ahead(buffers, journal) => {
                    let is_written = buffers[region].is_written;
                    journal.assumed_unchanged[region] |= !is_written;
                    (buffers[region].bytes(), Some(journal).filter(|_| is_written))
                }
            };
            places.for_each(
                request,
                &lanes,
                #[inline(always)]
                |place, own, length| {
                    staged[own..][..length].copy_from_slice(&bytes[place..][..length])
                },
            );
            if let Some(journal) = journal {
                note(journal, Effect::Read, region, request, places, &lanes, staged)?;
            }
        }
        Ok(())
    }

    /// The reverse of [`Self::load`]. Of lanes that write to one place, the last wins.
    pub(super) fn store(
        &mut self,
        request: Request,
        mut lanes: Mask,
        staged: &[u8],
    ) -> Result<(), Stop> {
        while let Some((region, lanes)) = self.locate(request, &mut lanes)? {
            match self.target(region, &lanes)? {
                (Target::Bytes(bytes), places) => places.for_each(
                    request,
                    &lanes,
                    #[inline(always)]
                    |place, own, length| {
                        bytes[place..][..length].copy_from_slice(&staged[own..][..length])
                    },
                ),
                (Target::Journal(journal), places) => {
                    note(journal, Effect::Write, region, request, places, &lanes, staged)?
                }
            }
        }
        Ok(())
    }

    /// Where writes to a region go, and each lane's place there.
    pub(super) fn target(
        &mut self,
        region: usize,
        lanes: &Mask,
    ) -> Result<(Target<'_>, &Places), Stop> {
        let Region { name, scope, .. } = &self.setup.code.regions[region];
        if let Some(located) = self.touched.as_mut().and_then(|all| all.last_mut()) {
            located.is_write = true;
        }
        let target = match &mut self.buffers {
            _ if *scope != Scope::Grid => Some(Target::Bytes(&mut self.private[region])),
            Buffers::InTurn(buffers) => {
                let buffer = &mut buffers[region];
                buffer.is_written = buffer.writable().is_some();
                buffer.writable().map(Target::Bytes)
            }
            Buffers::Ahead(buffers, journal) => matches!(buffers[region].bytes, Bytes::Writable(_))
                .then_some(Target::Journal(journal)),
        };
        let refusal = || {
            Stop::fault(
                lanes.first().unwrap_or(0),
                format!("the kernel writes to {name}, which is read-only"),
            )
        };
        Ok((target.ok_or_else(refusal)?, &self.places))
    }
}

pub(super) enum Target<'a> {
    Bytes(&'a mut [u8]),
    Journal(&'a mut Journal),
}

fn note(
    journal: &mut Journal,
    effect: Effect,
    region: usize,
    request: Request,
    places: &Places,
    lanes: &Mask,
    staged: &[u8],
) -> Result<(), Stop> {
    places.for_each(request, lanes, |place, own, length| {
        journal.add(effect, region, place, &staged[own..][..length])
    });
    journal.check_size()
}

impl Update {
    /// What memory holds afterwards. The first operand is what it held.
    pub(super) fn apply(&self, is_shared: bool, operands: &[u64]) -> u64 {
        match self {
            Self::Integer(function) => function.apply(operands),
            Self::Float { global, shared } => {
                let (instruction, mut sum) = (if is_shared { shared } else { global }, [0]);
                instruction
                    .eval_into(operands, &mut sum, None)
                    .expect("the reader checked the types");
                sum[0]
            }
        }
    }
}
