//! A matrix instruction whose sums are spread over the registers of a warp, or of several. Its factors
//! lie in registers too, or in shared memory.

use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::{
    Adder, Collective, Event, Machine, Operation, Origin, Party, Register, Spot, Stop, WARP,
    fragment::{Elements, Fragment, Packing, SharedTile, Source, unpack},
    registers::Active,
    tile::Tile,
};
use crate::{Instruction, bulk::with_raw, simd::DefaultEnvironment};

/// The lanes, and whether to start from c.
const LEADING_INPUTS: usize = 2;

/// After the lanes, its inputs are whether to start from c, and then a, b, any block scales of each,
/// and c. Where several warps take part, each has further rows of a and of the sums.
pub(crate) struct TileProduct {
    tile: Tile,
    sides: Vec<Side>,
    packed_sums: usize,
    /// As that of a [`Fragment`]. A wave counts as one warp in all else.
    width: usize,
}

/// a, b or the scales of one, as one instruction reads them.
struct Side {
    /// Their places among the inputs.
    inputs: Range<usize>,
    shared: Option<SharedTile>,
    bits: usize,
    /// It negates a factor.
    flip: u64,
    /// The rows of a that one warp has, or the columns of b.
    breadth: usize,
}

impl TileProduct {
    /// `ks` are those that this instruction adds. Each side comes with the width of its elements,
    /// and whether it is negated.
    pub fn new(
        adder: Adder,
        sides: [(Source, u32, bool); 2],
        sums: &Fragment,
        ks: Range<usize>,
        warps: usize,
    ) -> Self {
        let tile = Tile::new(adder, sums, ks.len(), warps);
        let mut product =
            Self { tile, sides: Vec::new(), packed_sums: sums.packed, width: sums.width };
        sides.into_iter().for_each(|side| product.add_side(side, ks.clone()));
        product
    }

    /// Each row of a and each column of b has so many scales, of a byte each.
    pub fn with_scales(mut self, scales: [Fragment; 2], blocks: usize) -> Self {
        for fragment in scales {
            self.add_side((Source::Registers(fragment), 8, false), 0..blocks);
        }
        self
    }

    fn add_side(&mut self, (source, bits, is_negated): (Source, u32, bool), ks: Range<usize>) {
        let (registers, shared) = match &source {
            Source::Registers(fragment) => (fragment.registers, None),
            Source::Shared(tile) => (1, Some(*tile)),
        };
        let (first, sets) = (self.first_of_c(), &self.tile.sets[self.sides.len() % 2]);
        self.sides.push(Side {
            inputs: first..first + registers,
            shared,
            bits: bits as usize,
            flip: u64::from(is_negated) << (bits - 1),
            breadth: sets.iter().flatten().max().map_or(0, |last| last + 1),
        });
        self.tile.add_side(ks.clone(), |set, k| source.pick(set, k, ks.len()));
    }

    fn first_of_c(&self) -> usize {
        self.sides.last().map_or(LEADING_INPUTS, |side| side.inputs.end)
    }

    fn read_factors(
        &self,
        machine: &Machine,
        inputs: &[Register],
        team: Range<usize>,
        factors: &mut [Vec<Elements>],
    ) -> Result<(), Stop> {
        let holders = [team.len(), self.width].into_iter().cycle();
        for ((side, factors), warps) in self.sides.iter().zip(factors).zip(holders) {
            factors.clear();
            for (rank, warp) in team.clone().take(warps).enumerate() {
                let (registers, lane) = (&inputs[side.inputs.clone()], warp * WARP);
                match side.shared {
                    Some(tile) => tile.read(
                        (machine, lane),
                        machine.registers.lane(registers[0], lane),
                        Packing::dense(side.bits),
                        rank * side.breadth..(rank + 1) * side.breadth,
                        self.tile.depth,
                        factors,
                    )?,
                    None => unpack(machine, registers, warp, side.bits, factors),
                }
            }
            factors
                .iter_mut()
                .flatten()
                .filter(|_| side.flip != 0)
                .for_each(|factor| *factor ^= side.flip);
        }
        Ok(())
    }

    /// Where the factor lies that a lane's sum takes from one side. `team` is the first warp that took part.
    fn factor(
        &self,
        event: &Event,
        side: usize,
        [team, rank]: [usize; 2],
        [element, lane, k]: [usize; 3],
    ) -> Spot {
        let (own, rank) = (&self.sides[side], if side.is_multiple_of(2) { rank } else { 0 });
        let (line, lanes) = &self.tile.picks[side][self.tile.sums[element][side % 2]][k];
        let (first_lane, holder) = ((team + rank * self.width) * WARP, lanes[lane] as usize);
        if let Some(tile) = own.shared {
            let place = [rank * own.breadth + line / self.tile.depth * WARP + holder, k];
            return event.in_shared(
                first_lane,
                tile.offset(event.input(own.inputs.start, first_lane), own.bits, place),
            );
        }
        let packed = 8 * event.input_bytes(own.inputs.start) / own.bits;
        let (warp, index) =
            (line / (own.inputs.len() * packed), line % (own.inputs.len() * packed));
        Spot::Input {
            input: own.inputs.start + index / packed,
            lane: first_lane + warp * WARP + holder,
            byte: index % packed * own.bits / 8,
        }
    }
}

impl Collective for TileProduct {
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        let (Operation { inputs, outputs, .. }, active) = machine.whole_warps(parties)?;
        let mut room = machine.take_workspace();
        let (shape, simd, _environment) =
            (machine.setup.shape, machine.setup.cpu.simd(), DefaultEnvironment::enter());
        let (c, count) = (&inputs[self.first_of_c()..], self.tile.sums.len() / self.width);
        let bits = 8 * machine.registers.column(c[0]).holder.bytes / self.packed_sums;
        room.sums.clear();
        let mut warps = active.lanes.warps().map(|(warp, _)| warp);
        while let Some(first) = warps.next() {
            let (size, team) = (self.warps(), first..first + self.warps());
            let block = shape.warps_of(first * WARP / shape.block_lanes());
            if (first - block.start) % size != 0
                || team.end > block.end
                || !team.clone().skip(1).eq(warps.by_ref().take(size - 1))
            {
                return Err(Stop::fault(
                    first * WARP,
                    format!("this instruction needs all of {size} neighbouring warps"),
                ));
            }
            room.sums.resize(first * count, [0; WARP]);
            for warp in team.clone() {
                match machine.registers.lane(inputs[1], warp * WARP) {
                    0 => room.sums.resize((warp + 1) * count, [0; WARP]),
                    _ => unpack(machine, c, warp, bits, &mut room.sums),
                }
            }
            self.read_factors(machine, inputs, team.clone(), &mut room.factors)?;
            let lane_of = |sum: usize| sum / WARP / count * WARP + sum % WARP;
            self.tile.add(machine, parties[0].0, &mut room, first * count, &lane_of);
        }
        for (index, output) in outputs.iter().enumerate() {
            machine.registers.write(*output, &active, |_, output| {
                let sums = room.sums.chunks_exact(count).skip(active.span.start / WARP).map(|sums| &sums[index * self.packed_sums..][..self.packed_sums]);
                simd.run(
                    #[inline(always)]
                    || with_raw!(output.holder.bytes, Raw => {
                        for (words, sums) in cast_slice_mut::<_, [Raw; WARP]>(output.bytes).iter_mut().zip(sums) {
                            *words = [0; WARP];
                            for (sums, place) in sums.iter().zip(0..) {
                                words.iter_mut().zip(sums).for_each(|(word, sum)| *word |= (sum << (place * bits)) as Raw);
                            }
                        }
                    }),
                )
            });
        }
        machine.workspace = Some(room);
        Ok(())
    }

    fn warps(&self) -> usize {
        self.tile.warps * self.width
    }

    fn steps(&self) -> u64 {
        (self.tile.sums.len() / self.width * self.tile.depth) as u64
    }

    fn instruction(&self) -> Option<&Instruction> {
        self.tile.instruction()
    }

    fn reads_shared(&self) -> bool {
        self.sides.iter().any(|side| side.shared.is_some())
    }

    fn origin(&self, event: &Event, output: usize, lane: usize, byte: usize) -> Origin {
        // A spot is a whole byte.
        let are_bytes = self.sides.iter().all(|side| side.bits >= 8);
        let Some(instruction) = self.instruction().filter(|_| are_bytes) else {
            return Origin::Unknown;
        };
        let (size, first_of_c) = (instruction.results()[0].size(), self.first_of_c());
        let (warp, within) = (lane / WARP, lane % event.block_lanes / WARP % self.warps());
        let element = within % self.width * self.tile.sums.len() / self.width
            + output * self.packed_sums
            + byte / size;
        let of_side = |side: usize| {
            let spot = move |k| {
                self.factor(
                    event,
                    side,
                    [warp - within, within / self.width],
                    [element, lane % WARP, k],
                )
            };
            (0..self.tile.picks[side][0].len()).map(move |k| (Some(spot(k)), self.sides[side].flip))
        };
        let byte = byte / size * size;
        let c = (event.input(1, warp * WARP) != 0).then_some(Spot::Input {
            input: first_of_c + output,
            lane,
            byte,
        });
        let scales = (2..self.sides.len()).flat_map(of_side);
        let operands = of_side(0).chain(of_side(1)).chain([(c, 0)]).chain(scales).collect();
        Origin::Computed { byte, operands }
    }
}

impl<'a> Machine<'a, '_> {
    /// The one operation at which the parties stand. It is a fault if a warp lacks a thread.
    pub(super) fn whole_warps(&self, parties: &[Party]) -> Result<(&'a Operation, Active), Stop> {
        let (at, lanes) = parties[0];
        match lanes.warps().find(|(_, bits)| *bits != u32::MAX) {
            Some((warp, bits)) => Err(Stop::fault(
                warp * WARP + bits.trailing_zeros() as usize,
                "this instruction needs all 32 threads of its warp",
            )),
            None => Ok((&self.setup.code.operations[at], self.active(lanes))),
        }
    }
}
