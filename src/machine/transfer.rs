//! The copies that one thread asks of its block's hardware. Each is done at once, which is one of the
//! times at which a card may do it.

use std::collections::BTreeMap;

use bytemuck::{cast, cast_slice, cast_slice_mut};

use super::{
    Access, COLUMN_BYTES, Collective, Event, MAP_BYTES, Machine, Mask, Operation, Origin, Party,
    Register, SharedTile, Space, Spot, Stop, UNWRITTEN, WARP, address_of,
    memory::Request,
    tensor_map::{CHUNK, TensorBox},
    tensor_memory::{check_descriptor, first_column},
};
use crate::{Type, isa::Column};

const NAN_FILL: &str = "a box reaches beyond its tensor and is filled with NaNs, whose bits on a card are not known here";
const RAGGED_STORE: &str = "a box is stored to rows that are no multiple of 16 bytes. A card writes on to the next multiple, and here the bytes beyond the tensor stay as they are";

#[derive(Clone, Copy)]
pub(crate) enum Transfer {
    /// The inputs are where to, where from, and how many bytes.
    Bytes { to: Space, from: Space },
    /// As that, for a tensor map on its way from shared to global memory.
    Map,
    /// The inputs are those of [`Machine::tensor_box`]. Any output gets the bytes that it counts as.
    Box { loads: bool, gathers: bool },
    /// So many rows of so many chunks, again and again until all 128 lanes of this region of tensor memory
    /// have one. The inputs are an address there, and a descriptor.
    Rows { region: usize, tile: SharedTile, rows: usize, chunks: usize },
}

/// For a box that is combined with its tensor, an element at a time. The first input counts them, and
/// the rest are those of [`Machine::tensor_box`]. The outputs are the element's address in shared memory,
/// that in global memory or else zero, and how many there are.
pub(crate) struct BoxElement;

/// The addresses to write to and to read from.
type Piece = [u64; 2];

impl<'a> Machine<'a, '_> {
    /// The operation that a thread takes alone, and that thread.
    pub(super) fn alone(&self, parties: &[Party]) -> (&'a Operation, usize) {
        let (at, lanes) = parties[0];
        (&self.setup.code.operations[at], lanes.first().expect("a party has a thread"))
    }

    /// Moves pieces of one length, with the lanes of a thread's block lent to them. With no `to` the bytes
    /// stay among the staged ones, and with no `from` they are there already.
    fn move_pieces(
        &mut self,
        lane: usize,
        [to, from]: [Option<Space>; 2],
        pieces: &[Piece],
        length: usize,
    ) -> Result<(), Stop> {
        let count = self.setup.shape.block_lanes();
        let first = lane / count * count;
        let mut addresses = vec![0_u64; first + count];
        for pieces in pieces.chunks(count) {
            let lanes = Mask::first_lanes(first + pieces.len()) - Mask::first_lanes(first);
            for (end, space) in [(1, from), (0, to)] {
                let Some(space) = space else { continue };
                addresses[first..].iter_mut().zip(pieces).for_each(|(own, it)| *own = it[end]);
                let access = &Access { may_be_misaligned: true, ..Access::new(space, Type::U32) };
                let (addresses, stride) = (Column::of(&addresses), CHUNK as usize);
                let request = Request { access, addresses, stride, length };
                let mut outcome = match end {
                    0 => self.memory.store(request, lanes, cast_slice(&self.staged)),
                    _ => self.memory.load(request, lanes, cast_slice_mut(&mut self.staged)),
                };
                if let Err(Stop::Fault(fault)) = &mut outcome {
                    fault.lane = lane;
                }
                outcome?;
            }
        }
        Ok(())
    }

    fn move_bytes(
        &mut self,
        lane: usize,
        spaces: [Option<Space>; 2],
        [to, from, bytes]: [u64; 3],
    ) -> Result<(), Stop> {
        let room = self.memory.shared(lane).len() as u64;
        if !(to | from | bytes).is_multiple_of(CHUNK) {
            let cause =
                "a bulk copy is misaligned: its addresses and its size must be multiples of 16";
            return Err(Stop::fault(lane, cause));
        }
        if spaces[0].is_some() && bytes > room {
            let cause =
                format!("a copy of {bytes} bytes is out of bounds: shared memory has {room}");
            return Err(Stop::fault(lane, cause));
        }
        let piece = |offset| [to, from].map(|start: u64| start.wrapping_add(offset));
        let pieces = Vec::from_iter((0..bytes).step_by(CHUNK as usize).map(piece));
        self.move_pieces(lane, spaces, &pieces, CHUNK as usize)
    }

    /// The tensor map that was last moved by this thread.
    fn staged_map(&self, lane: usize) -> [u8; MAP_BYTES] {
        let first = lane - lane % self.setup.shape.block_lanes();
        *cast_slice(&self.staged)[first * CHUNK as usize..].first_chunk().expect("a warp has room")
    }

    /// The inputs are its address in shared memory, the generic one of its map, and its indices.
    fn tensor_box(
        &mut self,
        inputs: &[Register],
        lane: usize,
        gathers: bool,
    ) -> Result<TensorBox, Stop> {
        let [shared, address] = [0, 1].map(|i| self.registers.lane(inputs[i], lane));
        let published = self.memory.published.get(&address).copied();
        let map = match published.filter(|map| self.memory.assumes(address, map)) {
            Some(map) => map,
            None => {
                // A map only steers, so no history follows it.
                let touched = self.memory.touched.take();
                let spaces = [None, Some(Space::Generic)];
                self.move_bytes(lane, spaces, [0, address, MAP_BYTES as u64])?;
                self.memory.touched = touched;
                self.staged_map(lane)
            }
        };
        let index = |input: &Register| i64::from(self.registers.lane(*input, lane) as i32);
        let (indices, room) =
            (Vec::from_iter(inputs[2..].iter().map(index)), self.memory.shared(lane).len() as u64);
        TensorBox::new(cast(map), &indices, gathers, [shared & u64::from(u32::MAX), room])
            .map_err(|cause| Stop::fault(lane, cause))
    }

    fn move_box(
        &mut self,
        (at, lane): (usize, usize),
        own: &TensorBox,
        loads: bool,
    ) -> Result<(), Stop> {
        let (mut by_length, mut beyond) = (BTreeMap::<_, Vec<Piece>>::new(), Vec::new());
        for chunk in (0..own.chunks()).map(|index| own.chunk(index)) {
            let piece =
                if loads { [chunk.shared, chunk.global] } else { [chunk.global, chunk.shared] };
            beyond.extend((loads && chunk.length < own.whole()).then_some(piece));
            if !loads && (1..own.whole()).contains(&chunk.length) {
                self.record.cautions.insert((at, RAGGED_STORE));
            }
            if chunk.length > 0 {
                by_length.entry(chunk.length).or_default().push(piece);
            }
        }
        let [shared, global] = [Some(Space::Shared), Some(Space::Global)];
        if !beyond.is_empty() {
            let with_nan = own.map.fills_with_nan != 0;
            self.record.cautions.extend(with_nan.then_some((at, NAN_FILL)));
            cast_slice_mut(&mut self.staged).fill(if with_nan { UNWRITTEN } else { 0 });
            self.move_pieces(lane, [shared, None], &beyond, own.whole())?;
        }
        let spaces = if loads { [shared, global] } else { [global, shared] };
        by_length
            .iter()
            .try_for_each(|(length, pieces)| self.move_pieces(lane, spaces, pieces, *length))
    }
}

fn check_store(own: &TensorBox, lane: usize) -> Result<(), Stop> {
    match own.begins_before_tensor() {
        true => Err(Stop::fault(lane, "a box that is stored may not begin at a negative index")),
        false => Ok(()),
    }
}

impl Collective for Transfer {
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        let (Operation { inputs, outputs, .. }, lane) = machine.alone(parties);
        let [first, second, third] = [0, 1, 2]
            .map(|i| inputs.get(i).map_or(0, |input| machine.registers.lane(*input, lane)));
        match *self {
            Self::Bytes { to, from } => {
                machine.move_bytes(lane, [Some(to), Some(from)], [first, second, third])
            }
            Self::Map => {
                let spaces = [Some(Space::Global), Some(Space::Shared)];
                machine.move_bytes(lane, spaces, [first, second, MAP_BYTES as u64])?;
                machine.memory.published.insert(first, machine.staged_map(lane));
                Ok(())
            }
            Self::Box { loads, gathers } => {
                let own = machine.tensor_box(inputs, lane, gathers)?;
                if !loads {
                    check_store(&own, lane)?;
                }
                for output in outputs {
                    machine.registers.fill(
                        *output,
                        lane..lane + 1,
                        own.chunks() * own.whole() as u64,
                    );
                }
                machine.move_box((parties[0].0, lane), &own, loads)
            }
            Self::Rows { region, tile, rows, chunks } => {
                let start = check_descriptor(second).and(first_column(first, 4 * chunks));
                let start = start.map_err(|cause| Stop::fault(lane, cause))? * COLUMN_BYTES;
                let cell = |place: usize| {
                    let (column, row) = (place / COLUMN_BYTES, place % COLUMN_BYTES / 4 % rows);
                    let from = tile.offset(second, 32, [row, column]);
                    [address_of(region) + (start + place) as u64, from as u64]
                };
                let pieces = Vec::from_iter((0..4 * chunks * COLUMN_BYTES).step_by(4).map(cell));
                machine.move_pieces(lane, [Some(Space::Generic), Some(Space::Shared)], &pieces, 4)
            }
        }
    }

    fn is_alone(&self) -> bool {
        true
    }

    fn steps(&self) -> u64 {
        16 * WARP as u64
    }

    /// Each store comes straight after its load. One that has none is a filling.
    fn origin_of_stored(&self, event: &Event, store: usize, lane: usize, byte: usize) -> Origin {
        let load = event.touched[..store].last().filter(|it| !it.is_write);
        let spot = load.map(|it| Spot::Memory { region: it.region, place: it.places[lane] + byte });
        Origin::Copied(Vec::from_iter(spot))
    }
}

impl Collective for BoxElement {
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        let (Operation { inputs, outputs, .. }, lane) = machine.alone(parties);
        let own = machine.tensor_box(&inputs[1..], lane, false)?;
        check_store(&own, lane)?;
        let size = own.kind.size() as u64;
        let byte = machine.registers.lane(inputs[0], lane) * size;
        let (chunk, within) = (own.chunk(byte / CHUNK), byte % CHUNK);
        let global =
            if within < chunk.length as u64 { chunk.global.wrapping_add(within) } else { 0 };
        if (1..own.whole()).contains(&chunk.length) {
            machine.record.cautions.insert((parties[0].0, RAGGED_STORE));
        }
        let results = [chunk.shared + within, global, own.chunks() * CHUNK / size];
        for (output, result) in outputs.iter().zip(results) {
            machine.registers.fill(*output, lane..lane + 1, result);
        }
        Ok(())
    }

    fn is_alone(&self) -> bool {
        true
    }

    /// An address only steers.
    fn origin(&self, _: &Event, _: usize, _: usize, _: usize) -> Origin {
        Origin::Copied(Vec::new())
    }
}
