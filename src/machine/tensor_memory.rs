//! Blackwell's tensor memory, and the matrix instruction whose sums lie there.
//!
//! A block has 512 columns of 128 lanes, with 32 bits in each cell. An address is a lane's number and then 16
//! bits of column. Here the cells lie column by column, so a warp's 32 lanes are neighbours.

use std::{ops::Range, sync::OnceLock};

use super::{
    Adder, Collective, Event, Fragment, Machine, Origin, Packing, Party, SharedTile, Spot, Stop,
    WARP,
    fragment::{Elements, pick_by_lines},
    tile::Tile,
};
use crate::{Instruction, format::little_endian, simd::DefaultEnvironment};

pub(crate) const TENSOR_COLUMNS: usize = 512;
const TENSOR_LANES: usize = 128;
pub(crate) const COLUMN_BYTES: usize = 4 * TENSOR_LANES;
/// An instruction takes 32 bytes of each row of a.
const COLUMNS_OF_A: usize = 8;

/// Its inputs are the address of the sums, a, b, the descriptor of the instruction, whether to start
/// from the sums, and the addresses of any scales of a and of b.
pub(crate) struct TensorProduct {
    region: usize,
    adder: Adder,
    packings: [Packing; 2],
    /// It says how b lies in shared memory, and a too, unless that lies in tensor memory.
    shared: SharedTile,
    has_a_in_shared: bool,
    /// For 64 and 128 rows, and for strips of 8, 16 and 32 columns.
    tiles: [[OnceLock<Tile>; 3]; 2],
}

/// What the inputs say. A place is that of a byte in the block's tensor memory.
struct Order {
    rows: usize,
    columns: usize,
    sums: usize,
    starts_from_sums: bool,
    sides: [Matrix; 2],
    /// They negate a factor.
    flips: [u64; 2],
    /// The place of the first scale of a, and of b.
    scales: [usize; 2],
}

#[derive(Clone, Copy)]
enum Matrix {
    Shared(SharedTile, u64),
    At(usize),
}

/// The column of an address, if it is of lane zero and so many columns follow.
pub(super) fn first_column(address: u64, columns: usize) -> Result<usize, String> {
    let [lane, column] = [address >> 16, address & 0xffff].map(|part| part as usize);
    match column + columns {
        _ if lane != 0 => Err(format!("this matrix cannot begin at lane {lane} of tensor memory")),
        end if end > TENSOR_COLUMNS => Err(format!(
            "a matrix is out of bounds: it reaches column {end} of tensor memory, which has {TENSOR_COLUMNS}"
        )),
        _ => Ok(column),
    }
}

/// That of a matrix in shared memory is Hopper's, with a version and some further modes.
pub(super) fn check_descriptor(descriptor: u64) -> Result<(), String> {
    let flaw = match (descriptor >> 46 & 7, descriptor >> 52 & 0x3ff) {
        (1, 0) => return Ok(()),
        (1, _) => "has a swizzle in 32 bytes or an absolute address, which is not supported",
        _ => "is not one of Blackwell's",
    };
    Err(format!("the descriptor {descriptor:#x} of a matrix {flaw}"))
}

impl Order {
    /// Of 64 rows, each warp's quarter of the lanes has 16.
    fn cell(&self, start: usize, row: usize, column: usize) -> usize {
        let lane = if self.rows == TENSOR_LANES { row } else { row / 16 * WARP + row % 16 };
        start + column * COLUMN_BYTES + 4 * lane
    }

    /// Each 32 rows or columns have a column of cells, which every quarter of the lanes repeats.
    fn scale(&self, side: usize, line: usize, block: usize) -> usize {
        let lane = if side == 0 { line } else { line % WARP };
        self.scales[side] + line / WARP * COLUMN_BYTES + 4 * lane + block
    }

    fn lines(&self, side: usize) -> usize {
        [self.rows, self.columns][side]
    }
}

/// The whole columns from that of a place on.
fn span(place: usize, columns: usize) -> Range<usize> {
    let start = place - place % COLUMN_BYTES;
    start..start + columns * COLUMN_BYTES
}

impl TensorProduct {
    pub fn new(
        region: usize,
        adder: Adder,
        packings: [Packing; 2],
        shared: SharedTile,
        has_a_in_shared: bool,
    ) -> Self {
        Self { region, adder, packings, shared, has_a_in_shared, tiles: Default::default() }
    }

    fn depth(&self) -> usize {
        32 * COLUMNS_OF_A / self.packings[0].room
    }

    /// How many scales a row of a has.
    fn blocks(&self) -> usize {
        self.instruction().and_then(Instruction::dot_shape).map_or(0, |shape| shape.blocks())
    }

    fn scaled_sides(&self) -> Range<usize> {
        0..if self.blocks() > 0 { 2 } else { 0 }
    }

    fn order(&self, input: impl Fn(usize) -> u64) -> Result<Order, String> {
        let field = |shift: usize, bits: usize| (input(3) as usize >> shift) % (1 << bits);
        let (rows, columns) = (16 * field(24, 5), 8 * field(17, 6));
        let may_halve = self.blocks() == 0;
        if !(rows == 128 || rows == 64 && may_halve) || !(8..=256).contains(&columns) {
            return Err(format!("this product cannot have {rows} rows and {columns} columns"));
        }
        let place = |address: u64, columns| {
            let is_second_half = rows == 64 && address >> 16 == 16;
            let (lane, address) =
                if is_second_half { (16, address & 0xffff) } else { (0, address) };
            first_column(address, columns).map(|column| column * COLUMN_BYTES + 4 * lane)
        };
        let matrix = |side: usize| {
            let (is_along_k, Packing { bits, room }) =
                (field(15 + side, 1) == 0, self.packings[side]);
            let is_shared = side == 1 || self.has_a_in_shared;
            let has_whole_chunks = ([rows, columns][side] * room).is_multiple_of(128);
            match () {
                () if !(is_along_k || is_shared && bits >= 8 && has_whole_chunks) => {
                    Err("this matrix cannot be transposed".to_owned())
                }
                () if is_shared => check_descriptor(input(1 + side)).map(|()| {
                    Matrix::Shared(SharedTile { is_along_k, ..self.shared }, input(1 + side))
                }),
                () => place(input(1), COLUMNS_OF_A).map(Matrix::At),
            }
        };
        let mut scales = [0; 2];
        for side in self.scaled_sides() {
            let byte = field([29, 4][side], 2);
            if !byte.is_multiple_of(self.blocks()) {
                return Err(format!("{} scales cannot begin at byte {byte}", self.blocks()));
            }
            // CUTLASS leaves that byte's number in the top of the address too.
            let address = input(5 + side) % (1 << 30);
            scales[side] = place(address, [rows, columns][side].div_ceil(WARP))? + byte;
        }
        Ok(Order {
            rows,
            columns,
            sums: place(input(0), columns)?,
            starts_from_sums: input(4) != 0,
            sides: [matrix(0)?, matrix(1)?],
            flips: [0, 1]
                .map(|side| (field(13 + side, 1) as u64) << (self.packings[side].bits - 1)),
            scales,
        })
    }

    /// Each lane has a row, and each element a column.
    fn tile(&self, rows: usize, columns: usize) -> &Tile {
        self.tiles[rows / TENSOR_LANES][(columns / 8).ilog2() as usize].get_or_init(|| {
            let place = Box::new(|lane: usize, element: usize| [lane, element]);
            let sums = Fragment { width: 1, registers: columns, packed: 1, place };
            let mut tile = Tile::new(self.adder.clone(), &sums, self.depth(), rows / WARP);
            let scales = self.scaled_sides().map(|_| self.blocks());
            for depth in [self.depth(); 2].into_iter().chain(scales) {
                tile.add_side(0..depth, |set, k| pick_by_lines(set, k, depth));
            }
            tile
        })
    }

    /// The place of the byte in which a factor of a begins, and its lowest bit there.
    fn factor_of_a(&self, order: &Order, start: usize, [row, k]: [usize; 2]) -> (usize, usize) {
        let Packing { bits, room } = self.packings[0];
        // Four bits lie in the middle of a byte of their own.
        let bit = k * room + if (bits, room) == (4, 8) { 2 } else { 0 };
        (order.cell(start, row, bit / 32) + bit % 32 / 8, bit % 8)
    }

    /// Reads the factors of these rows of a or columns of b, and their scales.
    fn read_side(
        &self,
        (machine, lane): (&Machine, usize),
        (order, cells): (&Order, &[u8]),
        side: usize,
        lines: Range<usize>,
        factors: &mut [Vec<Elements>; 4],
    ) -> Result<(), Stop> {
        let by_lines = |depth: usize, read: &dyn Fn(usize, usize) -> u64| {
            let entry = |first: usize, k| {
                std::array::from_fn(|own| read((first + own).min(lines.end - 1), k))
            };
            let firsts = lines.clone().step_by(WARP);
            Vec::from_iter(firsts.flat_map(|first| (0..depth).map(move |k| entry(first, k))))
        };
        let packing @ Packing { bits, .. } = self.packings[side];
        factors[side].clear();
        match order.sides[side] {
            Matrix::Shared(tile, descriptor) => {
                let own = &mut factors[side];
                tile.read((machine, lane), descriptor, packing, lines.clone(), self.depth(), own)?
            }
            Matrix::At(start) => {
                factors[side] = by_lines(self.depth(), &|row, k| {
                    let (place, shift) = self.factor_of_a(order, start, [row, k]);
                    (little_endian(&cells[place..][..bits.div_ceil(8)]) >> shift) % (1 << bits)
                })
            }
        }
        factors[side].as_flattened_mut().iter_mut().for_each(|factor| *factor ^= order.flips[side]);
        factors[2 + side] =
            by_lines(self.blocks(), &|line, block| cells[order.scale(side, line, block)].into());
        Ok(())
    }

    /// Each quarter of the lanes has its own copy of the scales of b, and all are taken to be the first.
    fn has_copies_of_scales(&self, order: &Order, cells: &[u8]) -> bool {
        let is_repeated =
            |place: usize| (1..4).all(|copy| cells[place + 4 * WARP * copy] == cells[place]);
        (0..self.blocks())
            .all(|block| (0..order.columns).all(|line| is_repeated(order.scale(1, line, block))))
    }

    /// The tensor memory of a lane's block, among that of the whole batch.
    fn of_block(lane: usize, block_lanes: usize) -> Range<usize> {
        span(lane / block_lanes * TENSOR_COLUMNS * COLUMN_BYTES, TENSOR_COLUMNS)
    }

    /// Calls `visit` with the place of each sum in these columns, in the order of a tile's.
    #[inline(always)]
    fn for_each_sum(
        order: &Order,
        columns: Range<usize>,
        sums: &mut [Elements],
        mut visit: impl FnMut(usize, &mut [u64]),
    ) {
        for (index, sums) in sums.iter_mut().enumerate() {
            let (row, column) =
                (index / columns.len() * WARP, columns.start + index % columns.len());
            for (half, sums) in sums.chunks_exact_mut(16).enumerate() {
                visit(order.cell(order.sums, row + 16 * half, column), sums);
            }
        }
    }
}

impl Collective for TensorProduct {
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        let (operation, lane) = machine.alone(parties);
        let order = self.order(|input| machine.registers.lane(operation.inputs[input], lane));
        let order = &order.map_err(|cause| Stop::fault(lane, cause))?;
        let block = Self::of_block(lane, machine.setup.shape.block_lanes());
        let note = |machine: &mut Machine, place, columns, is_write| {
            machine.memory.note_span(
                self.region,
                lane,
                span(block.start + place, columns),
                is_write,
            )
        };
        note(machine, order.sums, order.columns, false);
        if let Matrix::At(start) = order.sides[0] {
            note(machine, start, COLUMNS_OF_A, false);
        }
        for side in self.scaled_sides() {
            note(machine, order.scales[side], order.lines(side).div_ceil(WARP), false);
        }
        let (mut room, _environment) = (machine.take_workspace(), DefaultEnvironment::enter());
        let cells = &machine.memory.private[self.region][block.clone()];
        if !self.has_copies_of_scales(order, cells) {
            return Err(Stop::fault(
                lane,
                "the four copies of the scales of b in tensor memory differ",
            ));
        }
        self.read_side((machine, lane), (order, cells), 0, 0..order.rows, &mut room.factors)?;
        let strip = WARP.min(1 << order.columns.trailing_zeros());
        let mask = self.instruction().map_or(u64::MAX, |it| it.results()[0].mask());
        let kept = if order.starts_from_sums { mask } else { 0 };
        room.sums.resize(order.rows / WARP * strip, [0; WARP]);
        for columns in (0..order.columns).step_by(strip).map(|first| first..first + strip) {
            let cells = &machine.memory.private[self.region][block.clone()];
            self.read_side((machine, lane), (order, cells), 1, columns.clone(), &mut room.factors)?;
            Self::for_each_sum(order, columns.clone(), &mut room.sums, |place, sums| {
                let cells =
                    cells[place..].as_chunks().0.iter().map(|cell| u32::from_le_bytes(*cell));
                sums.iter_mut().zip(cells).for_each(|(sum, cell)| *sum = u64::from(cell) & kept);
            });
            self.tile(order.rows, strip).add(machine, parties[0].0, &mut room, 0, &|_| lane);
            let cells = &mut machine.memory.private[self.region][block.clone()];
            Self::for_each_sum(order, columns, &mut room.sums, |place, sums| {
                let cells = cells[place..].as_chunks_mut().0.iter_mut();
                cells.zip(sums).for_each(|(cell, sum)| *cell = (*sum as u32).to_le_bytes());
            });
        }
        note(machine, order.sums, order.columns, true);
        machine.workspace = Some(room);
        Ok(())
    }

    fn is_alone(&self) -> bool {
        true
    }

    /// As for 128 rows and as many columns.
    fn steps(&self) -> u64 {
        (TENSOR_LANES * TENSOR_LANES / WARP * self.depth()) as u64
    }

    fn instruction(&self) -> Option<&Instruction> {
        self.adder.instruction()
    }

    fn reads_shared(&self) -> bool {
        true
    }

    fn origin_of_stored(&self, event: &Event, store: usize, lane: usize, byte: usize) -> Origin {
        // A spot is a whole byte.
        let are_bytes = self.packings.iter().all(|packing| packing.bits >= 8);
        let order = self.order(|input| event.input(input, lane));
        let (Ok(order), true) = (&order, are_bytes && self.instruction().is_some()) else {
            return Origin::Unknown;
        };
        let block = Self::of_block(lane, event.block_lanes).start;
        let spot = |place: usize| Spot::Memory { region: self.region, place: block + place };
        let (place, column) = (span(order.sums, 0).start + byte, byte / COLUMN_BYTES);
        let cell = place - place % 4;
        let Some(row) = (0..order.rows).find(|row| order.cell(order.sums, *row, column) == cell)
        else {
            return Origin::Copied(vec![spot(place)]);
        };
        let factor = |side: usize, k: usize| {
            let at = [[row, column][side], k];
            let found = match order.sides[side] {
                Matrix::Shared(tile, descriptor) => {
                    event.in_shared(lane, tile.offset(descriptor, self.packings[side].bits, at))
                }
                Matrix::At(start) => spot(self.factor_of_a(order, start, at).0),
            };
            (Some(found), order.flips[side])
        };
        let mut operands = Vec::new();
        (0..2).for_each(|side| operands.extend((0..self.depth()).map(|k| factor(side, k))));
        operands.push((order.starts_from_sums.then(|| spot(cell)), 0));
        for (side, line) in [row, column].into_iter().enumerate() {
            operands
                .extend((0..self.blocks()).map(|it| (Some(spot(order.scale(side, line, it))), 0)));
        }
        let result =
            little_endian(event.touched[store].held_at(block + cell, 4).unwrap_or_default());
        Origin::Stored { byte: cell, result, operands }
    }
}
