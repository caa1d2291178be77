//! A matrix instruction on a whole tile, wherever its matrices lie.
//!
//! The sums never move. For each k, the factors that 32 sums need are gathered into the same lanes,
//! and then the instruction runs lane by lane.

use std::ops::Range;

use super::{
    Machine, WARP,
    fragment::{Elements, Fragment, Pick},
};
use crate::{
    Instruction, Simd, Type,
    dot::{
        Cutting, DotUnit, Factor, LANES, Term, Wide,
        cutting::{self, is_sum_within_reach},
    },
};

/// The factors at one k, in the lanes of a warp.
type Line = cutting::Line<WARP, { WARP / LANES }>;

#[derive(Clone)]
pub(crate) enum Adder {
    Float(Instruction),
    /// Exact, and then wrapped or saturated into 32 bits.
    Integer {
        factors: [Type; 2],
        saturates: bool,
    },
}

/// Its sides are a and b, and then any block scales of each. Where it has several warps, each has
/// further rows of a and of the sums, and all have the same b.
pub(super) struct Tile {
    adder: Adder,
    /// The sets of rows, and of columns, that the lanes of an element of the sums have.
    pub sets: [Vec<[usize; WARP]>; 2],
    /// For each element of a lane's sums, its place among each kind of `sets`.
    pub sums: Vec<[usize; 2]>,
    /// For each side, each of its sets, and each k.
    pub picks: Vec<Vec<Vec<Pick>>>,
    /// For each set of columns, the elements that have it.
    by_columns: Vec<Vec<usize>>,
    pub warps: usize,
    pub depth: usize,
    /// Whether each half of a register of sums lies in one row.
    has_two_rows: bool,
}

#[derive(Default)]
pub(super) struct Workspace {
    /// For each side. Those of a, and its scales, are for one warp after another.
    pub factors: [Vec<Elements>; 4],
    /// For one warp after another.
    pub sums: Vec<Elements>,
    packed: [Vec<[u32; WARP]>; 2],
    lines: [Vec<Line>; 2],
    in_f32: Vec<[u32; WARP]>,
    in_f64: [Vec<Term<Wide>>; 2],
    rows: Vec<[Factor; 2]>,
    finished: Vec<Elements>,
}

impl Adder {
    pub fn instruction(&self) -> Option<&Instruction> {
        match self {
            Self::Float(instruction) => Some(instruction),
            Self::Integer { .. } => None,
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn take_workspace(&mut self) -> Box<Workspace> {
        self.workspace.take().and_then(|kept| kept.downcast().ok()).unwrap_or_default()
    }
}

impl Tile {
    /// It has no sides yet.
    pub fn new(adder: Adder, sums: &Fragment, depth: usize, warps: usize) -> Self {
        let mut sets = [Vec::new(), Vec::new()];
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
        Self {
            adder,
            sets,
            sums: places,
            picks: Vec::new(),
            by_columns,
            warps,
            depth,
            has_two_rows,
        }
    }

    /// `pick` finds the factors of a set of rows or columns at one of the `ks`.
    pub fn add_side(&mut self, ks: Range<usize>, pick: impl Fn(&[usize; WARP], usize) -> Pick) {
        let sets = self.sets[self.picks.len() % 2].iter();
        self.picks.push(sets.map(|set| ks.clone().map(|k| pick(set, k)).collect()).collect());
    }

    pub fn instruction(&self) -> Option<&Instruction> {
        self.adder.instruction()
    }

    /// Adds the products to the sums from `first_sum` on. `lane_of` gives the thread that answers for a
    /// sum, by its place among all. The floating-point environment must be the default one.
    pub fn add(
        &self,
        machine: &mut Machine,
        at: usize,
        room: &mut Workspace,
        first_sum: usize,
        lane_of: &dyn Fn(usize) -> usize,
    ) {
        let simd = machine.setup.cpu.simd();
        if !self.instruction().is_some_and(|instruction| {
            self.add_in_f32(instruction, room, first_sum, simd)
                || (instruction.circuit().dot_unit())
                    // A watcher must see the NaNs that these lanes would make.
                    .filter(|_| machine.watcher.is_none())
                    .is_some_and(|unit| self.add_in_f64(unit, room, first_sum, simd))
        }) {
            self.add_by_slices(machine, at, room, first_sum, lane_of);
        }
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
        let (count, depth, [a, b]) =
            (self.sums.len(), self.depth, [&self.picks[0], &self.picks[1]]);
        let sums = sums[first_sum..][..self.warps * count].as_flattened_mut();
        in_f32.resize(self.warps * count, [0; WARP]);
        rows.resize(self.warps * a.len() * depth, Line::ZEROS);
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
                    for (row_set, picks) in a.iter().enumerate() {
                        gather(
                            &mut rows[(warp * a.len() + row_set) * depth..],
                            picks,
                            &packed[0][warp * of_each_warp..],
                            simd,
                        );
                    }
                }
                for (picks, elements) in b.iter().zip(&self.by_columns) {
                    gather(columns, picks, &packed[1], simd);
                    let mut k = 0;
                    while k < depth {
                        for element in elements {
                            for warp in 0..self.warps {
                                let rows =
                                    &rows[(warp * a.len() + self.sums[*element][0]) * depth + k..];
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

    /// Says whether there are f64 lanes, and no sum became a NaN of the unit's own choice.
    fn add_in_f64(
        &self,
        unit: &DotUnit,
        room: &mut Workspace,
        first_sum: usize,
        simd: Simd,
    ) -> bool {
        if LANES != WARP || simd == Simd::Scalar {
            return false;
        }
        let count = self.warps * self.sums.len();
        room.finished.resize(count, [0; WARP]);
        if self.has_two_rows && self.warps == 1 && unit.shape.scales.is_none() {
            self.add_two_rows(unit, room, first_sum, simd);
        } else {
            self.add_lanes(unit, room, first_sum, simd);
        }
        let are_settled =
            unit.only_nan.is_some() || !room.finished.as_flattened().contains(&DotUnit::UNSETTLED);
        if are_settled {
            room.sums[first_sum..][..count].copy_from_slice(&room.finished);
        }
        are_settled
    }

    fn add_two_rows(&self, unit: &DotUnit, room: &mut Workspace, first_sum: usize, simd: Simd) {
        let (Workspace { factors, in_f64: [a, b], rows, sums, finished, .. }, depth) =
            (room, self.depth);
        let sums = &sums[first_sum..];
        a.clear();
        a.extend(factors[0].iter().map(|bits| unit.read_lanes(0, bits, &[], simd)));
        rows.resize(depth, Default::default());
        for (picks, elements) in self.picks[1].iter().zip(&self.by_columns) {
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
                    rows.iter_mut().zip(&self.picks[0][self.sums[element][0]])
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
    }

    fn add_lanes(&self, unit: &DotUnit, room: &mut Workspace, first_sum: usize, simd: Simd) {
        let (Workspace { factors, in_f64: [a, b], sums, finished, .. }, depth) = (room, self.depth);
        let read = |side: usize, rank: usize, set: usize, terms: &mut Vec<Term<Wide>>| {
            let picked = |side: usize, k: usize| {
                let (line, lanes) = &self.picks[side][set][k];
                let own = &factors[side][rank * factors[side].len() / self.warps + line];
                lanes.map(|lane| own[lane as usize % WARP])
            };
            let span = unit.shape.scales.map_or(depth, |(_, span)| span);
            for first in (0..depth).step_by(span) {
                let scales =
                    unit.shape.scales.map_or([0; WARP], |_| picked(2 + side, first / span));
                let term = |k| unit.read_lanes(side, &picked(side, k), &scales, simd);
                terms.extend((first..first + span).map(term));
            }
        };
        let (row_sets, count) = (self.sets[0].len(), self.sums.len());
        a.clear();
        (0..self.warps).for_each(|rank| (0..row_sets).for_each(|set| read(0, rank, set, a)));
        for (set, elements) in self.by_columns.iter().enumerate() {
            b.clear();
            read(1, 0, set, b);
            for (rank, element) in
                elements.iter().flat_map(|it| (0..self.warps).map(move |rank| (rank, *it)))
            {
                let rows = &a[(rank * row_sets + self.sums[element][0]) * depth..][..depth];
                let own = rank * count + element;
                finished[own].copy_from_slice(&unit.add_lanes(
                    [rows, b],
                    &sums[first_sum + own],
                    simd,
                ));
            }
        }
    }

    /// The operands of one warp's sums, as the instruction's slice call takes them.
    fn columns(&self, factors: [&[Elements]; 4], sums: &[Elements]) -> Vec<Vec<u64>> {
        let column = |side: usize, k: usize| {
            let mut column = Vec::with_capacity(sums.len() * WARP);
            for (line, lanes) in self.sums.iter().map(|sets| &self.picks[side][sets[side % 2]][k]) {
                column.extend(lanes.map(|lane| factors[side][*line][lane as usize % WARP]));
            }
            column
        };
        let of_side = |side: usize| (0..self.picks[side][0].len()).map(move |k| column(side, k));
        let scales = (2..self.picks.len()).flat_map(of_side);
        of_side(0).chain(of_side(1)).chain([sums.concat()]).chain(scales).collect()
    }

    fn add_by_slices(
        &self,
        machine: &mut Machine,
        at: usize,
        room: &mut Workspace,
        first_sum: usize,
        lane_of: &dyn Fn(usize) -> usize,
    ) {
        for rank in 0..self.warps {
            let first_sum = first_sum + rank * self.sums.len();
            let factors = std::array::from_fn(|side| {
                let all = &room.factors[side][..];
                if side % 2 == 0 { &all[rank * all.len() / self.warps..] } else { all }
            });
            let sums = &mut room.sums[first_sum..][..self.sums.len()];
            let columns = self.columns(factors, sums);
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
                            (machine.batch, lane_of(first_sum * WARP + case)),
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
fn gather(lines: &mut [Line], picks: &[Pick], packed: &[[u32; WARP]], simd: Simd) {
    for (line, (source, lanes)) in lines.iter_mut().zip(picks) {
        *line = Line::unpacked(simd.permuted(&packed[*source], lanes));
    }
}
