//! A matrix instruction on a whole tile, whose elements are spread over the registers of a warp or
//! lie in shared memory.
//!
//! The sums never move. For each k, the factors that a register of sums needs are gathered into the
//! same lanes, and then the instruction runs lane by lane.

use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::{Collective, Machine, Operation, Party, Register, Stop, WARP, registers::Active};
use crate::{
    Instruction, Simd, Type,
    bulk::{widened, with_raw},
    dot::{
        Cutting,
        cutting::{Line, SUM_REACH, is_within},
    },
    simd::DefaultEnvironment,
};

/// One element for each lane of a warp.
type Elements = [u64; WARP];

/// A matrix that lies in the registers of a warp.
pub(crate) struct Fragment {
    pub registers: usize,
    /// How many elements a register holds, the first in its lowest bits.
    pub packed: usize,
    /// The row and the column of a lane's element. For a factor, the column is k.
    pub place: Box<dyn Fn(usize, usize) -> [usize; 2]>,
}

/// A matrix in shared memory, in chunks of 16 bytes. One register holds its descriptor.
#[derive(Clone, Copy)]
pub(crate) struct SharedTile {
    /// Whether a chunk runs along a row of a or a column of b, as opposed to across them.
    pub is_along_k: bool,
    /// The offset of a chunk, from the descriptor, the way that it runs, its line, and its place there.
    pub chunk_at: fn(u64, bool, usize, usize) -> usize,
}

pub(crate) enum Source {
    Registers(Fragment),
    Shared(SharedTile),
}

#[derive(Clone)]
pub(crate) enum Adder {
    Float(Instruction),
    /// Exact, and then wrapped or saturated into 32 bits.
    Integer {
        factors: [Type; 2],
        saturates: bool,
    },
}

/// After the lanes, its inputs are whether to start from c, and then a, b and c. Where several warps
/// take part, each has further rows of a and of the sums, and all have the same b.
pub(crate) struct TileProduct {
    adder: Adder,
    sides: [Side; 2],
    /// For each element of a lane's sums, its place in each side's `picks`.
    sums: Vec<[usize; 2]>,
    packed_sums: usize,
    warps: usize,
    depth: usize,
}

struct Side {
    /// Their places among the inputs.
    inputs: Range<usize>,
    shared: Option<SharedTile>,
    bits: usize,
    /// It negates a factor.
    flip: u64,
    /// The rows of a that one warp has, or the columns of b.
    breadth: usize,
    /// For each set of rows or columns that a register of sums has, and each k: which of the side's
    /// [`Elements`] holds the factors, and in which lanes.
    picks: Vec<Vec<(usize, [u32; WARP])>>,
}

#[derive(Default)]
struct Workspace {
    /// Those of a for one warp after another, and those of b.
    factors: [Vec<Elements>; 2],
    packed: [Vec<[u32; WARP]>; 2],
    lines: [Vec<Line>; 2],
    /// For one warp of the batch after another.
    sums: Vec<Elements>,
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
        let (mut sets, mut first_input) = ([Vec::new(), Vec::new()], 2);
        let set_of = |element: usize| {
            [0, 1].map(|side| {
                let own: [usize; WARP] =
                    std::array::from_fn(|lane| (sums.place)(lane, element)[side]);
                sets[side].iter().position(|set| *set == own).unwrap_or_else(|| {
                    sets[side].push(own);
                    sets[side].len() - 1
                })
            })
        };
        let places = Vec::from_iter((0..sums.registers * sums.packed).map(set_of));
        let mut sets = sets.iter();
        let sides = sides.map(|(source, bits, is_negated)| {
            let sets = sets.next().expect("each side has its sets");
            let (registers, shared) = match &source {
                Source::Registers(fragment) => (fragment.registers, None),
                Source::Shared(tile) => (1, Some(*tile)),
            };
            first_input += registers;
            Side {
                inputs: first_input - registers..first_input,
                shared,
                bits: bits as usize,
                flip: u64::from(is_negated) << (bits - 1),
                breadth: sets.iter().flatten().max().map_or(0, |last| last + 1),
                picks: sets
                    .iter()
                    .map(|set| ks.clone().map(|k| source.pick(set, k, ks.len())).collect())
                    .collect(),
            }
        });
        Self { adder, sides, sums: places, packed_sums: sums.packed, warps, depth: ks.len() }
    }

    fn read_factors(
        &self,
        machine: &Machine,
        inputs: &[Register],
        team: Range<usize>,
        factors: &mut [Vec<Elements>; 2],
    ) -> Result<(), Stop> {
        for ((side, factors), warps) in self.sides.iter().zip(factors).zip([team.len(), 1]) {
            factors.clear();
            for (rank, warp) in team.clone().take(warps).enumerate() {
                let registers = &inputs[side.inputs.clone()];
                match side.shared {
                    Some(tile) => side.read_shared(
                        machine,
                        tile,
                        registers[0],
                        [warp, rank, self.depth],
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

    /// Says whether the factors and the sums were within reach of the f32 lanes.
    #[inline(never)]
    fn add_in_f32(
        &self,
        instruction: &Instruction,
        room: &mut Workspace,
        first_sum: usize,
        simd: Simd,
    ) -> bool {
        let Some(unit) = instruction.circuit().dot_unit().filter(|_| simd != Simd::Scalar) else {
            return false;
        };
        let Some(cutting @ Cutting { step, .. }) = unit.cutting_in_f32() else { return false };
        let Workspace { factors, packed, lines: [rows, columns], sums } = room;
        let sums = &mut sums[first_sum..][..self.warps * self.sums.len()];
        let [a, b] = &self.sides;
        rows.resize(self.warps * a.picks.len() * self.depth, Line::ZEROS);
        columns.resize(self.depth, Line::ZEROS);
        simd.run(
            #[inline(always)]
            || {
                let mut reaches = sums.as_flattened().iter().fold(true, |all, sum| {
                    all & is_within(f32::from_bits(*sum as u32).into(), SUM_REACH)
                });
                for ((factors, packed), format) in
                    factors.iter().zip(&mut *packed).zip([unit.shape.a, unit.shape.b])
                {
                    packed.resize(factors.len(), [0; WARP]);
                    let layout = *format.layout();
                    for (factors, packed) in factors.iter().zip(packed) {
                        let (words, within) = <Line>::packed(&layout, factors);
                        (*packed, reaches) = (words, reaches & within);
                    }
                }
                if !reaches {
                    return false;
                }
                let of_warps = rows
                    .chunks_mut(a.picks.len() * self.depth)
                    .zip(packed[0].chunks(packed[0].len() / self.warps));
                for (rows, packed) in of_warps {
                    for (lines, picks) in rows.chunks_mut(self.depth).zip(&a.picks) {
                        gather(lines, picks, packed, simd);
                    }
                }
                for (column_set, picks) in b.picks.iter().enumerate() {
                    gather(columns, picks, &packed[1], simd);
                    for (element, [row_set, _]) in
                        self.sums.iter().enumerate().filter(|(_, sets)| sets[1] == column_set)
                    {
                        for warp in 0..self.warps {
                            let rows = &rows[(warp * a.picks.len() + row_set) * self.depth..]
                                [..self.depth];
                            let (sums, mut narrow) =
                                (&mut sums[warp * self.sums.len() + element], [0; WARP]);
                            narrow
                                .iter_mut()
                                .zip(&*sums)
                                .for_each(|(narrow, sum)| *narrow = *sum as u32);
                            for (a, b) in rows.chunks_exact(step).zip(columns.chunks_exact(step)) {
                                // SAFETY: the unit is of this kind, and all was just found within reach.
                                narrow = unsafe { cutting.add(a, b, narrow) };
                            }
                            sums.iter_mut()
                                .zip(narrow)
                                .for_each(|(sum, narrow)| *sum = narrow.into());
                        }
                    }
                }
                true
            },
        )
    }

    /// The operands of one warp's sums, as the instruction's slice call takes them.
    fn columns(&self, factors: [&[Elements]; 2], sums: &[Elements]) -> Vec<Vec<u64>> {
        let column = |side: usize, k: usize| {
            let picks = self.sums.iter().map(|sets| &self.sides[side].picks[sets[side]][k]);
            picks
                .flat_map(|(line, lanes)| lanes.map(|lane| factors[side][*line][lane as usize]))
                .collect()
        };
        let of_side = |side| (0..self.depth).map(move |k| column(side, k));
        of_side(0).chain(of_side(1)).chain([sums.concat()]).collect()
    }

    fn add_by_slices(
        &self,
        machine: &mut Machine,
        at: usize,
        room: &mut Workspace,
        team: Range<usize>,
    ) {
        for (a, warp) in room.factors[0].chunks(room.factors[0].len() / self.warps).zip(team) {
            let sums = &mut room.sums[warp * self.sums.len()..][..self.sums.len()];
            let columns = self.columns([a, &room.factors[1]], sums);
            let sums = sums.as_flattened_mut();
            match &self.adder {
                Adder::Float(instruction) => {
                    let results = machine
                        .setup
                        .cpu
                        .map_bits(instruction, &columns)
                        .expect("the reader checked the types");
                    sums.copy_from_slice(&results[0]);
                    let Some(watcher) = &mut machine.watcher else { continue };
                    for (case, sum) in sums.iter().enumerate() {
                        let operands = Vec::from_iter(columns.iter().map(|column| column[case]));
                        watcher.sees(
                            at,
                            (machine.batch, warp * WARP + case % WARP),
                            instruction,
                            &operands,
                            *sum,
                        );
                    }
                }
                Adder::Integer { factors, saturates } => {
                    for (case, sum) in sums.iter_mut().enumerate() {
                        let factor = |side: usize, k: usize| {
                            factors[side].integer().value(columns[side * self.depth + k][case])
                        };
                        let total =
                            (0..self.depth).map(|k| factor(0, k) * factor(1, k)).sum::<i128>()
                                + i128::from(*sum as i32);
                        let kept = if *saturates {
                            total.clamp(i32::MIN.into(), i32::MAX.into())
                        } else {
                            total
                        };
                        *sum = (kept as u32).into();
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn gather(lines: &mut [Line], picks: &[(usize, [u32; WARP])], packed: &[[u32; WARP]], simd: Simd) {
    for (line, (source, lanes)) in lines.iter_mut().zip(picks) {
        *line = Line::unpacked(simd.permuted(&packed[*source], lanes));
    }
}

/// Adds the elements of one warp's registers to `elements`.
fn unpack(
    machine: &Machine,
    registers: &[Register],
    warp: usize,
    bits: usize,
    elements: &mut Vec<Elements>,
) {
    let mask = u64::MAX >> (64 - bits);
    machine.setup.cpu.simd().run(
        #[inline(always)]
        || {
            for column in registers.iter().map(|register| machine.registers.column(*register)) {
                for shift in (0..8 * column.holder.bytes).step_by(bits) {
                    let mut own = [0; WARP];
                    with_raw!(column.holder.bytes, Raw => {
                        let words = &bytemuck::cast_slice::<_, [Raw; WARP]>(column.bytes)[warp];
                        own.iter_mut().zip(words).for_each(|(own, word)| *own = widened(*word) >> shift & mask);
                    });
                    elements.push(own);
                }
            }
        },
    )
}

impl Source {
    /// Where the factors of these rows or columns lie, at one k.
    fn pick(&self, set: &[usize; WARP], k: usize, depth: usize) -> (usize, [u32; WARP]) {
        let Self::Registers(fragment) = self else {
            return (set[0] / WARP * depth + k, set.map(|index| (index % WARP) as u32));
        };
        let in_element = |element: usize| {
            let places: [_; WARP] = std::array::from_fn(|lane| (fragment.place)(lane, element));
            let holder = |index: &usize| {
                places.iter().position(|place| *place == [*index, k]).map(|lane| lane as u32)
            };
            Some((element, set.iter().map(holder).collect::<Option<Vec<_>>>()?.try_into().ok()?))
        };
        (0..fragment.registers * fragment.packed)
            .find_map(in_element)
            .expect("a layout keeps them in one register")
    }
}

impl Side {
    /// For each 32 rows or columns, and each k, an entry.
    fn read_shared(
        &self,
        machine: &Machine,
        tile: SharedTile,
        descriptor: Register,
        [warp, rank, depth]: [usize; 3],
        factors: &mut Vec<Elements>,
    ) -> Result<(), Stop> {
        let (descriptor, memory) =
            (machine.registers.lane(descriptor, warp * WARP), machine.memory.shared(warp * WARP));
        let (start, per_chunk, first) = (factors.len(), 128 / self.bits, rank * self.breadth);
        factors.resize(start + self.breadth.div_ceil(WARP) * depth, [0; WARP]);
        let [lines, length] =
            if tile.is_along_k { [self.breadth, depth] } else { [depth, self.breadth] };
        for line in 0..lines {
            for along in (0..length).step_by(per_chunk) {
                let offset = match tile.is_along_k {
                    true => (tile.chunk_at)(descriptor, true, first + line, along / per_chunk),
                    false => (tile.chunk_at)(descriptor, false, line, (first + along) / per_chunk),
                };
                let Some(chunk) = memory.get(offset..).and_then(<[u8]>::first_chunk::<16>) else {
                    let size = memory.len();
                    let cause = format!(
                        "a matrix is out of bounds: it reaches offset {offset} of shared memory, which has {size} bytes"
                    );
                    return Err(Stop::fault(warp * WARP, cause));
                };
                with_raw!(self.bits / 8, Raw => {
                    let chunk: [Raw; 16 / size_of::<Raw>()] = bytemuck::cast(*chunk);
                    if tile.is_along_k {
                        let entries = &mut factors[start + line / WARP * depth + along..];
                        entries.iter_mut().zip(chunk).for_each(|(entry, factor)| entry[line % WARP] = widened(factor));
                    } else {
                        let entry = &mut factors[start + along / WARP * depth + line][along % WARP..];
                        entry.iter_mut().zip(chunk).for_each(|(place, factor)| *place = widened(factor));
                    }
                });
            }
        }
        Ok(())
    }
}

impl Collective for TileProduct {
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        let (Operation { inputs, outputs, .. }, active) = machine.whole_warps(parties)?;
        let mut room: Box<Workspace> =
            machine.workspace.take().and_then(|kept| kept.downcast().ok()).unwrap_or_default();
        let (shape, simd, _environment) =
            (machine.setup.shape, machine.setup.cpu.simd(), DefaultEnvironment::enter());
        let (c, count) = (&inputs[self.sides[1].inputs.end..], self.sums.len());
        let bits = 8 * machine.registers.column(c[0]).holder.bytes / self.packed_sums;
        room.sums.clear();
        let mut warps = active.lanes.warps().map(|(warp, _)| warp);
        while let Some(first) = warps.next() {
            let team = first..first + self.warps;
            let block = shape.warps_of(first * WARP / shape.block_lanes());
            if (first - block.start) % self.warps != 0
                || team.end > block.end
                || !team.clone().skip(1).eq(warps.by_ref().take(self.warps - 1))
            {
                return Err(Stop::fault(
                    first * WARP,
                    format!("this instruction needs all of {} neighbouring warps", self.warps),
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
            if !self.instruction().is_some_and(|instruction| {
                self.add_in_f32(instruction, &mut room, first * count, simd)
            }) {
                self.add_by_slices(machine, parties[0].0, &mut room, team);
            }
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
        self.warps
    }

    fn steps(&self) -> u64 {
        (self.sums.len() * self.depth) as u64
    }

    fn instruction(&self) -> Option<&Instruction> {
        match &self.adder {
            Adder::Float(instruction) => Some(instruction),
            Adder::Integer { .. } => None,
        }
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
