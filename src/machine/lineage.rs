//! Follows an element back through a [`Trace`], to the floating-point operations that made it.
//!
//! The events are taken last first. Each gives the bits that later ones wanted of it, and wants others in
//! turn. Addresses and branches are not followed.

use std::{
    collections::{BTreeMap, HashMap},
    mem::take,
    ops::Range,
};

use super::{
    AcrossWave, Action, Code, Event, Operation, Origin, Register, Scope, Space, Spot, Trace,
    Update, WARP, influence::parts_behind, mask::set_bits,
};
use crate::{Instruction, Type};

/// The most times that some bits are wanted, which bounds both time and memory.
const MAX_WANTS: usize = 1 << 22;

/// The operations that made an element, in the order in which they ran.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lineage {
    pub steps: Vec<Made>,
    /// The element, with its last steps. Its type and its bits are left to the caller.
    pub element: Term,
    pub was_written: bool,
    /// Whether a part was dropped, or is not followed.
    pub is_partial: bool,
}

/// One instruction in one thread. Of one on pairs, it has only the values that matter.
#[derive(Clone, Debug)]
pub(crate) struct Made {
    pub at: usize,
    /// The batch and the lane.
    pub thread: (u64, usize),
    pub instruction: Instruction,
    /// All the instruction's operands.
    pub case: Vec<u64>,
    pub operands: Vec<Term>,
    pub result: (Type, u64),
}

#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub kind: Type,
    pub bits: u64,
    /// The steps that it comes from. Integer instructions may have joined several.
    pub makers: Vec<usize>,
    /// The region and the place of the first byte that it takes from a buffer as the launch gave it.
    pub input: Option<(usize, usize)>,
}

impl Term {
    fn new(kind: Type, bits: u64) -> Self {
        Self { kind, bits, makers: Vec::new(), input: None }
    }
}

impl Default for Term {
    fn default() -> Self {
        Self::new(Type::U32, 0)
    }
}

/// An operand of a step; or else the element itself.
type Reader = Option<(usize, usize)>;

#[derive(Clone, Copy)]
struct Want {
    lane: usize,
    reader: Reader,
    bits: u64,
}

struct Walk<'a> {
    code: &'a Code,
    lineage: Lineage,
    batch: u64,
    of_registers: Vec<Vec<Want>>,
    /// For each region, by the byte.
    of_memory: Vec<BTreeMap<usize, Vec<Reader>>>,
    /// The steps of the event at hand, by their lane, their output and their lowest bit.
    steps: HashMap<[usize; 3], usize>,
    wants: usize,
}

impl Trace {
    pub fn followed(&self, code: &Code) -> Lineage {
        let mut walk = Walk {
            code,
            lineage: Lineage::default(),
            batch: 0,
            of_registers: vec![Vec::new(); code.registers.len()],
            of_memory: vec![BTreeMap::new(); code.regions.len()],
            steps: HashMap::new(),
            wants: 0,
        };
        let (region, bytes) = self.element.clone();
        walk.of_memory[region].extend(bytes.map(|place| (place, vec![None])));
        for batch in self.batches.values().rev() {
            walk.batch = batch.index;
            batch.events.iter().rev().for_each(|event| walk.undo(event));
            // What is still wanted here was never written, unless the batch's start is lost.
            let mut is_left =
                walk.of_registers.iter_mut().fold(false, |is, wants| is | !take(wants).is_empty());
            for (wanted, _) in walk
                .of_memory
                .iter_mut()
                .zip(&code.regions)
                .filter(|(_, it)| it.scope != Scope::Grid)
            {
                is_left |= !take(wanted).is_empty();
            }
            walk.lineage.is_partial |= is_left && batch.is_cut;
        }
        walk.finish(&self.lost)
    }
}

impl Walk<'_> {
    fn finish(mut self, lost: &BTreeMap<usize, Range<usize>>) -> Lineage {
        for (region, wanted) in take(&mut self.of_memory).into_iter().enumerate() {
            for (place, readers) in wanted {
                if lost.get(&region).is_some_and(|lost| lost.contains(&place)) {
                    self.lineage.is_partial = true;
                } else if region > Space::Local as usize {
                    readers.into_iter().for_each(|reader| {
                        _ = self.term(reader).input.get_or_insert((region, place))
                    });
                }
            }
        }
        let Lineage { steps, element, .. } = &mut self.lineage;
        let count = steps.len();
        steps.reverse();
        for term in steps.iter_mut().flat_map(|step| &mut step.operands).chain([element]) {
            term.makers.iter_mut().for_each(|maker| *maker = count - 1 - *maker);
        }
        self.lineage
    }

    fn term(&mut self, reader: Reader) -> &mut Term {
        match reader {
            Some((step, operand)) => &mut self.lineage.steps[step].operands[operand],
            None => &mut self.lineage.element,
        }
    }

    fn may_want(&mut self) -> bool {
        self.wants += 1;
        self.lineage.is_partial |= self.wants > MAX_WANTS;
        self.wants <= MAX_WANTS
    }

    fn want_input(&mut self, event: &Event, input: usize, want: Want) {
        if event.is_data(input) && want.bits != 0 && self.may_want() {
            self.of_registers[self.code.operations[event.at].inputs[input]].push(want);
        }
    }

    /// `bits` count from the spot's lowest.
    fn want(&mut self, event: &Event, spot: Spot, bits: u64, reader: Reader) {
        match spot {
            Spot::Input { input, lane, byte } => {
                self.want_input(event, input, Want { lane, reader, bits: bits << (8 * byte) })
            }
            Spot::Memory { region, place } => {
                for byte in bytes_of(bits) {
                    if self.may_want() {
                        self.of_memory[region].entry(place + byte).or_default().push(reader);
                    }
                }
            }
        }
    }

    /// What these lanes were wanted for, with one entry for each lane and reader.
    fn take_wants(&mut self, event: &Event, register: Register) -> Vec<Want> {
        let mut wants = Vec::from_iter(
            self.of_registers[register].extract_if(.., |want| event.lanes.has(want.lane)),
        );
        wants.sort_unstable_by_key(|want| (want.lane, want.reader));
        wants.dedup_by(|later, first| {
            let is_same = (later.lane, later.reader) == (first.lane, first.reader);
            first.bits |= if is_same { later.bits } else { 0 };
            is_same
        });
        wants
    }

    /// Who wanted each of so many bytes, which an event wrote.
    fn take_bytes(&mut self, region: usize, start: usize, length: usize) -> Vec<(usize, Reader)> {
        let wanted = self.of_memory[region].extract_if(start..start + length, |_, _| true);
        let wanted = Vec::from_iter(
            wanted.flat_map(|(place, all)| all.into_iter().map(move |it| (place - start, it))),
        );
        self.lineage.was_written |= wanted.iter().any(|(_, reader)| reader.is_none());
        wanted
    }

    fn undo(&mut self, event: &Event) {
        let operation @ Operation { action, outputs, .. } = &self.code.operations[event.at];
        let wanted = Vec::from_iter(outputs.iter().enumerate().flat_map(|(output, register)| {
            self.take_wants(event, *register).into_iter().map(move |want| (output, want))
        }));
        self.steps.clear();
        if let Action::Atomic(access, update) = action {
            return self.undo_atomic(event, access.kind, update, &wanted);
        }
        self.undo_stores(event, operation);
        for (output, want @ Want { lane, bits, .. }) in wanted {
            match action {
                Action::Float(instruction) => self.undo_float(event, instruction, output, want),
                Action::Modal(modal) if output < modal.at_start.results().len() => {
                    let mode = event.input(modal.at_start.operands().len(), lane);
                    self.undo_float(
                        event,
                        &modal.under(mode as u32).expect("it ran"),
                        output,
                        want,
                    );
                }
                Action::Integer(function) => {
                    let case = Vec::from_iter(
                        (0..function.operands.len()).map(|input| event.input(input, lane)),
                    );
                    for input in (0..case.len()).filter(|input| event.is_data(*input)) {
                        self.want_input(
                            event,
                            input,
                            Want { bits: function.bits_behind(&case, input, bits), ..want },
                        );
                    }
                }
                Action::AcrossWave(kind) => self.undo_across_wave(event, *kind, want),
                Action::Load(access) => {
                    for byte in bytes_of(bits) {
                        self.follow(
                            event,
                            event.loaded(lane, output * access.kind.size() + byte),
                            output,
                            want,
                        );
                    }
                }
                Action::Collective(collective) => {
                    for byte in bytes_of(bits) {
                        self.follow(
                            event,
                            collective.origin(event, output, lane, byte),
                            output,
                            want,
                        );
                    }
                }
                _ => {}
            }
        }
    }

    fn undo_stores(&mut self, event: &Event, operation: &Operation) {
        for (index, store) in event.touched.iter().enumerate().rev().filter(|(_, it)| it.is_write) {
            if self.of_memory[store.region].is_empty() {
                continue;
            }
            // Of lanes that write to one place, the last wins.
            for lane in Vec::from_iter(store.lanes.lanes()).into_iter().rev() {
                for (byte, reader) in
                    self.take_bytes(store.region, store.places[lane], store.length)
                {
                    let origin = match &operation.action {
                        Action::Store(access) => {
                            let size = access.kind.size();
                            Origin::Copied(vec![Spot::Input {
                                input: 1 + byte / size,
                                lane,
                                byte: byte % size,
                            }])
                        }
                        Action::Collective(collective) => {
                            collective.origin_of_stored(event, index, lane, byte)
                        }
                        _ => event.loaded(lane, byte),
                    };
                    self.follow(event, origin, 0, Want { lane, reader, bits: 0xff });
                }
            }
        }
    }

    /// For one byte of what is wanted.
    fn follow(
        &mut self,
        event: &Event,
        origin: Origin,
        output: usize,
        Want { lane, reader, .. }: Want,
    ) {
        match (origin, self.code.operations[event.at].instruction()) {
            (Origin::Copied(spots), _) => {
                spots.into_iter().for_each(|spot| self.want(event, spot, 0xff, reader))
            }
            (origin @ (Origin::Computed { .. } | Origin::Stored { .. }), Some(instruction)) => {
                let (byte, result, operands) = match origin {
                    Origin::Computed { byte, operands } => {
                        (byte, event.output(output, lane) >> (8 * byte), operands)
                    }
                    Origin::Stored { byte, result, operands } => (byte, result, operands),
                    _ => unreachable!("it is one of these"),
                };
                let read = |((spot, flip), kind): (&(Option<Spot>, u64), &Type)| {
                    (spot.map_or(0, |spot| event.read(spot, kind.size())) ^ flip) & kind.mask()
                };
                let case = operands.iter().zip(instruction.operands()).map(read).collect();
                let (kind, spots) = (
                    instruction.results()[0],
                    Vec::from_iter(operands.iter().map(|(spot, _)| *spot)),
                );
                let result = (kind, result & kind.mask());
                let parts = Vec::from_iter(
                    instruction
                        .operands()
                        .iter()
                        .enumerate()
                        .map(|(operand, kind)| (operand, *kind, 0)),
                );
                let step = self.step(
                    event,
                    [lane, output, 8 * byte],
                    instruction,
                    (case, result),
                    &parts,
                    &spots,
                );
                self.link(reader, step);
            }
            _ => self.lineage.is_partial = true,
        }
    }

    /// Finds or adds the step with this key. `parts` are the values that it takes: each one's operand,
    /// type and lowest bit.
    fn step(
        &mut self,
        event: &Event,
        key: [usize; 3],
        instruction: &Instruction,
        (case, result): (Vec<u64>, (Type, u64)),
        parts: &[(usize, Type, u32)],
        spots: &[Option<Spot>],
    ) -> usize {
        let new = self.lineage.steps.len();
        let step = *self.steps.entry(key).or_insert(new);
        if step == new {
            let operands = parts
                .iter()
                .map(|(operand, kind, shift)| {
                    Term::new(*kind, case[*operand] >> shift & kind.mask())
                })
                .collect();
            let (at, thread, instruction) = (event.at, (self.batch, key[0]), instruction.clone());
            self.lineage.steps.push(Made { at, thread, instruction, case, operands, result });
            for (place, (operand, kind, shift)) in parts.iter().enumerate() {
                if let Some(spot) = spots[*operand] {
                    self.want(event, spot, kind.mask() << shift, Some((step, place)));
                }
            }
        }
        step
    }

    fn link(&mut self, reader: Reader, step: usize) {
        let makers = &mut self.term(reader).makers;
        makers.extend((!makers.contains(&step)).then_some(step));
    }

    fn undo_float(
        &mut self,
        event: &Event,
        instruction: &Instruction,
        output: usize,
        Want { lane, reader, bits }: Want,
    ) {
        let inputs = 0..instruction.operands().len();
        let spots =
            Vec::from_iter(inputs.clone().map(|input| Some(Spot::Input { input, lane, byte: 0 })));
        for (kind, shift) in instruction.results()[output]
            .elements()
            .filter(|(kind, shift)| bits >> shift & kind.mask() != 0)
        {
            let case = inputs.clone().map(|input| event.input(input, lane)).collect();
            let result = (kind, event.output(output, lane) >> shift & kind.mask());
            let parts = parts_behind(instruction, kind.mask() << shift);
            let step = self.step(
                event,
                [lane, output, shift as usize],
                instruction,
                (case, result),
                &parts,
                &spots,
            );
            self.link(reader, step);
        }
    }

    fn undo_across_wave(&mut self, event: &Event, kind: AcrossWave, want: Want) {
        let wave = self.code.wave.unwrap_or(WARP);
        let first = want.lane / wave * wave;
        match kind {
            AcrossWave::Gather => self.want_input(
                event,
                0,
                Want { lane: first + event.input(1, want.lane) as usize % wave, ..want },
            ),
            AcrossWave::Ballot => {
                (0..wave).filter(|lane| want.bits >> lane & 1 != 0).for_each(|lane| {
                    self.want_input(event, 0, Want { lane: first + lane, bits: 1, ..want })
                })
            }
            AcrossWave::Invert => {}
        }
    }

    fn undo_atomic(
        &mut self,
        event: &Event,
        kind: Type,
        update: &Update,
        of_old: &[(usize, Want)],
    ) {
        for (lane, old, new) in event.turns.iter().rev().copied() {
            let access =
                event.touched.iter().find(|it| it.lanes.has(lane)).expect("the lane had its turn");
            let (region, place) = (access.region, access.places[lane]);
            let inputs = 1..self.code.operations[event.at].inputs.len();
            let case = Vec::from_iter(
                [old].into_iter().chain(inputs.clone().map(|input| event.input(input, lane))),
            );
            let in_memory = Spot::Memory { region, place };
            let spots = Vec::from_iter(
                [in_memory]
                    .into_iter()
                    .chain(inputs.map(|input| Spot::Input { input, lane, byte: 0 }))
                    .map(Some),
            );
            for (byte, reader) in self.take_bytes(region, place, kind.size()) {
                match update {
                    Update::Float { global, shared } => {
                        let instruction =
                            if region == Space::Shared as usize { shared } else { global };
                        let parts = [(0, kind, 0), (1, kind, 0)];
                        let step = self.step(
                            event,
                            [lane, 0, 0],
                            instruction,
                            (case.clone(), (kind, new)),
                            &parts,
                            &spots,
                        );
                        self.link(reader, step);
                    }
                    // What a compare-and-swap compares only steers it.
                    Update::Integer(function) if function.name == "atom.cas" => {
                        let source = if case[0] == case[1] { spots[2] } else { spots[0] };
                        self.want(
                            event,
                            source.expect("each has a spot"),
                            0xff << (8 * byte),
                            reader,
                        );
                    }
                    Update::Integer(function) => {
                        for (operand, spot) in spots.iter().flatten().enumerate() {
                            self.want(
                                event,
                                *spot,
                                function.bits_behind(&case, operand, 0xff << (8 * byte)),
                                reader,
                            );
                        }
                    }
                }
            }
            for (_, want) in of_old.iter().filter(|(_, want)| want.lane == lane) {
                self.want(event, in_memory, want.bits, want.reader);
            }
        }
    }
}

fn bytes_of(bits: u64) -> impl Iterator<Item = usize> {
    set_bits((0..8).map(|byte| u32::from(bits >> (8 * byte) & 0xff != 0) << byte).sum())
}
