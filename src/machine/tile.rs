//! A matrix instruction on a whole tile, whose elements are spread over the registers of a warp or
//! lie in shared memory.
//!
//! The sums never move. For each k, the factors that a register of sums needs are gathered into the
//! same lanes, and then the instruction runs lane by lane.

use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::{
    Collective, Event, Machine, Operation, Origin, Party, Register, Spot, Stop, WARP,
    fragment::{Elements, Fragment, Side, Source, unpack},
    registers::Active,
};

/// The factors at one k, in the lanes of a warp.
type Line = cutting::Line<WARP, { WARP / LANES }>;
use crate::{
    Instruction, Simd, Type,
    bulk::with_raw,
    dot::{
        Cutting, DotUnit, Factor, LANES, Term, Wide,
        cutting::{self, is_sum_within_reach},
    },
    simd::DefaultEnvironment,
};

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
    /// For each set of columns, the elements that have it.
    by_columns: Vec<Vec<usize>>,
    packed_sums: usize,
    /// As that of a [`Fragment`]. A wave counts as one warp in all else.
    width: usize,
    warps: usize,
    depth: usize,
    /// Whether each half of a register of sums lies in one row.
    has_two_rows: bool,
}

#[derive(Default)]
struct Workspace {
    /// Those of a for one warp after another, and those of b.
    factors: [Vec<Elements>; 2],
    packed: [Vec<[u32; WARP]>; 2],
    lines: [Vec<Line>; 2],
    /// For one warp of the batch after another.
    sums: Vec<Elements>,
    in_f32: Vec<[u32; WARP]>,
    in_f64: [Vec<Term<Wide>>; 2],
    rows: Vec<[Factor; 2]>,
    finished: Vec<Elements>,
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
                let own = sums.places(element).map(|place| place[side]);
                sets[side].iter().position(|set| *set == own).unwrap_or_else(|| {
                    sets[side].push(own);
                    sets[side].len() - 1
                })
            })
        };
        let places = Vec::from_iter((0..sums.count()).map(set_of));
        let with_set =
            |set| (0..places.len()).filter(|element| places[*element][1] == set).collect();
        let by_columns = (0..sets[1].len()).map(with_set).collect();
        let is_one_row = |half: &[usize]| half.iter().all(|row| *row == half[0]);
        let has_two_rows = sets[0].as_flattened().chunks(WARP / 2).all(is_one_row);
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
        Self {
            adder,
            sides,
            sums: places,
            by_columns,
            packed_sums: sums.packed,
            width: sums.width,
            warps,
            depth: ks.len(),
            has_two_rows,
        }
    }

    fn read_factors(
        &self,
        machine: &Machine,
        inputs: &[Register],
        team: Range<usize>,
        factors: &mut [Vec<Elements>; 2],
    ) -> Result<(), Stop> {
        for ((side, factors), warps) in self.sides.iter().zip(factors).zip([team.len(), self.width])
        {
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
        let Workspace { factors, packed, lines: [rows, columns], sums, in_f32, .. } = room;
        let (count, depth, [a, b]) = (self.sums.len(), self.depth, &self.sides);
        let sums = sums[first_sum..][..self.warps * count].as_flattened_mut();
        in_f32.resize(self.warps * count, [0; WARP]);
        rows.resize(self.warps * a.picks.len() * depth, Line::ZEROS);
        columns.resize(depth, Line::ZEROS);
        simd.run(
            #[inline(always)]
            move || {
                let mut strays = 0;
                for (narrow, sum) in in_f32.as_flattened_mut().iter_mut().zip(&*sums) {
                    *narrow = *sum as u32;
                    strays |= u32::from(!is_sum_within_reach(*narrow));
                }
                for (side, format) in [unit.shape.a, unit.shape.b].into_iter().enumerate() {
                    packed[side].resize(factors[side].len(), [0; WARP]);
                    let layout = *format.layout();
                    for (factors, packed) in factors[side].iter().zip(&mut packed[side]) {
                        let (words, is_within) = Line::packed(&layout, factors);
                        (*packed, strays) = (words, strays | u32::from(!is_within));
                    }
                }
                if strays != 0 {
                    return false;
                }
                let of_each_warp = packed[0].len() / self.warps;
                for warp in 0..self.warps {
                    for (row_set, picks) in a.picks.iter().enumerate() {
                        gather(
                            &mut rows[(warp * a.picks.len() + row_set) * depth..],
                            picks,
                            &packed[0][warp * of_each_warp..],
                            simd,
                        );
                    }
                }
                for (picks, elements) in b.picks.iter().zip(&self.by_columns) {
                    gather(columns, picks, &packed[1], simd);
                    let mut k = 0;
                    while k < depth {
                        for element in elements {
                            for warp in 0..self.warps {
                                let rows = &rows
                                    [(warp * a.picks.len() + self.sums[*element][0]) * depth + k..];
                                let sums = &mut in_f32[warp * count + element];
                                // SAFETY: the unit is of this kind, and all was just found within reach.
                                *sums = unsafe {
                                    cutting.add(&rows[..step], &columns[k..][..step], *sums)
                                };
                            }
                        }
                        k += step;
                    }
                }
                sums.iter_mut()
                    .zip(in_f32.as_flattened())
                    .for_each(|(sum, narrow)| *sum = (*narrow).into());
                true
            },
        )
    }

    /// Says whether the sums lie as the f64 lanes need them, and none became a NaN of the unit's own choice.
    fn add_in_f64(
        &self,
        unit: &DotUnit,
        room: &mut Workspace,
        first_sum: usize,
        simd: Simd,
    ) -> bool {
        if !self.has_two_rows || self.warps > 1 || LANES != WARP || simd == Simd::Scalar {
            return false;
        }
        let (Workspace { factors, in_f64: [a, b], rows, sums, finished, .. }, depth) =
            (room, self.depth);
        let sums = &mut sums[first_sum..][..self.sums.len()];
        a.clear();
        a.extend(factors[0].iter().map(|bits| unit.read_lanes(0, bits, &[], simd)));
        finished.resize(sums.len(), [0; WARP]);
        rows.resize(depth, Default::default());
        for (picks, elements) in self.sides[1].picks.iter().zip(&self.by_columns) {
            b.clear();
            b.extend(picks.iter().map(|(line, lanes)| {
                unit.read_lanes(
                    1,
                    &lanes.map(|lane| factors[1][*line][lane as usize % WARP]),
                    &[],
                    simd,
                )
            }));
            for element in elements.iter().copied() {
                for (row, (line, lanes)) in
                    rows.iter_mut().zip(&self.sides[0].picks[self.sums[element][0]])
                {
                    *row =
                        [0, WARP / 2].map(|half| Factor::in_lane(&a[*line], lanes[half] as usize));
                }
                finished[element].copy_from_slice(&unit.add_two_rows(
                    rows,
                    b,
                    &sums[element],
                    simd,
                ));
            }
        }
        let are_settled =
            unit.only_nan.is_some() || !finished.as_flattened().contains(&DotUnit::UNSETTLED);
        if are_settled {
            sums.copy_from_slice(finished);
        }
        are_settled
    }

    /// Where the factor lies that a lane's sum takes from one side. `team` is the first warp that took part.
    fn factor(
        &self,
        event: &Event,
        side: usize,
        [team, rank]: [usize; 2],
        [element, lane, k]: [usize; 3],
    ) -> Spot {
        let (own, rank) = (&self.sides[side], if side == 0 { rank } else { 0 });
        let (line, lanes) = &own.picks[self.sums[element][side]][k];
        let (first_lane, holder) = ((team + rank * self.width) * WARP, lanes[lane] as usize);
        if let Some(tile) = own.shared {
            let place = [rank * own.breadth + line / self.depth * WARP + holder, k];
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
        let (count, warps) = (self.sums.len() / self.width, team.step_by(self.width));
        for (a, warp) in room.factors[0].chunks(room.factors[0].len() / self.warps).zip(warps) {
            let sums = &mut room.sums[warp * count..][..self.sums.len()];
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
                            (machine.batch, (warp + case / WARP / count) * WARP + case % WARP),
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

impl Collective for TileProduct {
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        let (Operation { inputs, outputs, .. }, active) = machine.whole_warps(parties)?;
        let mut room: Box<Workspace> =
            machine.workspace.take().and_then(|kept| kept.downcast().ok()).unwrap_or_default();
        let (shape, simd, _environment) =
            (machine.setup.shape, machine.setup.cpu.simd(), DefaultEnvironment::enter());
        let (c, count) = (&inputs[self.sides[1].inputs.end..], self.sums.len() / self.width);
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
            if !self.instruction().is_some_and(|instruction| {
                self.add_in_f32(instruction, &mut room, first * count, simd)
                    || (instruction.circuit().dot_unit())
                        .is_some_and(|unit| self.add_in_f64(unit, &mut room, first * count, simd))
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
        self.warps * self.width
    }

    fn steps(&self) -> u64 {
        (self.sums.len() / self.width * self.depth) as u64
    }

    fn instruction(&self) -> Option<&Instruction> {
        match &self.adder {
            Adder::Float(instruction) => Some(instruction),
            Adder::Integer { .. } => None,
        }
    }

    fn reads_shared(&self) -> bool {
        self.sides.iter().any(|side| side.shared.is_some())
    }

    fn origin(&self, event: &Event, output: usize, lane: usize, byte: usize) -> Origin {
        let Some(instruction) = self.instruction() else { return Origin::Unknown };
        let (size, first_of_c) = (instruction.results()[0].size(), self.sides[1].inputs.end);
        let (warp, within) = (lane / WARP, lane % event.block_lanes / WARP % self.warps());
        let element = within % self.width * self.sums.len() / self.width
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
            (0..self.depth).map(move |k| (Some(spot(k)), self.sides[side].flip))
        };
        let byte = byte / size * size;
        let c = (event.input(1, warp * WARP) != 0).then_some(Spot::Input {
            input: first_of_c + output,
            lane,
            byte,
        });
        Origin::Computed { byte, operands: of_side(0).chain(of_side(1)).chain([(c, 0)]).collect() }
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
