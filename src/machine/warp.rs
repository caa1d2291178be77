//! What the threads of a warp tell each other. Each offers its second input.

use super::{
    Collective, Event, Function, MOST_LANES, Machine, Mask, Origin, Party, Spot, Stop, UNWRITTEN,
    WARP,
    mask::{set_bits, word_of},
};
use crate::Instruction;

/// Each thread gets what the lane that its third input names has offered. With no output, the threads
/// only wait for each other.
pub(crate) struct Shuffle;

/// Each thread gets the set of its team's lanes that offer the same as its third input.
pub(crate) struct Vote;

/// Each thread gets what its team offers, folded by a function.
pub(crate) enum Reduction {
    Integer(Function),
    /// A minimum or a maximum, so the order changes nothing.
    Float(Instruction),
}

/// What one thread has to go by.
struct View<'a> {
    /// What each lane of its warp offers.
    offered: &'a [u64],
    /// The lanes that it waited for, and that came.
    team: u32,
    wanted: u64,
}

impl Machine<'_, '_> {
    #[inline(always)]
    fn exchange(&mut self, parties: &[Party], mut answer: impl FnMut(usize, View) -> u64) {
        let operations = &self.setup.code.operations;
        let asking = || parties.iter().filter(|(at, _)| !operations[*at].outputs.is_empty());
        let (mut present, mut answers) = (Mask::default(), [0; MOST_LANES]);
        for (at, lanes) in asking() {
            lanes.for_each(|lane| {
                self.staged[lane] = self.registers.lane(operations[*at].inputs[1], lane)
            });
            present |= *lanes;
        }
        for (at, lanes) in asking() {
            let (inputs, active) = (&operations[*at].inputs, self.active(*lanes));
            let members = self.registers.lanes::<u32>(inputs[0]);
            lanes.for_each(|lane| {
                let (warp, wanted) = (
                    lane / WARP,
                    inputs.get(2).map_or(0, |input| self.registers.lane(*input, lane)),
                );
                let view = View {
                    offered: &self.staged[warp * WARP..][..WARP],
                    team: members[lane] & present.0[warp],
                    wanted,
                };
                answers[lane] = answer(*at, view);
            });
            self.registers.write_each(operations[*at].outputs[0], &active, |lane| answers[lane]);
        }
    }
}

impl Collective for Shuffle {
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        const ABSENT: &str = "a shuffle reads a lane that takes no part. A card gives anything there, and here it is a NaN";
        let mut strays = None;
        machine.exchange(parties, |at, View { offered, team, wanted }| {
            let source = wanted as usize % WARP;
            if team >> source & 1 == 0 {
                strays = Some(at);
                return u64::from_le_bytes([UNWRITTEN; 8]);
            }
            offered[source]
        });
        machine.record.cautions.extend(strays.map(|at| (at, ABSENT)));
        Ok(())
    }

    fn origin(&self, event: &Event, _: usize, lane: usize, byte: usize) -> Origin {
        let source = lane / WARP * WARP + event.input(2, lane) as usize % WARP;
        match event.lanes.has(source) {
            true => Origin::Copied(vec![Spot::Input { input: 1, lane: source, byte }]),
            false => Origin::Unknown,
        }
    }
}

impl Collective for Vote {
    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        machine.exchange(parties, |_, View { offered, team, wanted }| {
            (team & word_of(|lane| offered[lane] == wanted)).into()
        });
        Ok(())
    }

    /// A vote only steers.
    fn origin(&self, _: &Event, _: usize, _: usize, _: usize) -> Origin {
        Origin::Copied(Vec::new())
    }
}

impl Reduction {
    fn fold(&self, offers: impl Iterator<Item = u64>) -> Option<u64> {
        match self {
            Self::Integer(function) => offers.reduce(|a, b| function.apply(&[a, b])),
            // The first meets itself, so that a lone NaN comes out as any other would.
            Self::Float(instruction) => offers.fold(None, |so_far, offer| {
                instruction
                    .first_result(&[so_far.unwrap_or(offer), offer], &mut Default::default())
                    .ok()
            }),
        }
    }
}

impl Collective for Reduction {
    fn instruction(&self) -> Option<&Instruction> {
        match self {
            Self::Integer(_) => None,
            Self::Float(instruction) => Some(instruction),
        }
    }

    fn run(&self, machine: &mut Machine, parties: &[Party]) -> Result<(), Stop> {
        // The threads of a team are neighbours more often than not.
        let mut last = None;
        machine.exchange(parties, |_, View { offered, team, .. }| {
            let key = (offered.as_ptr(), team);
            let fold = || self.fold(set_bits(team).map(|lane| offered[lane]));
            let total =
                last.filter(|(known, _)| *known == key).map_or_else(fold, |(_, total)| total);
            last = Some((key, total));
            total.unwrap_or(0)
        });
        Ok(())
    }

    fn origin(&self, event: &Event, _: usize, lane: usize, byte: usize) -> Origin {
        let (warp, members) = (lane / WARP, event.input(0, lane) as u32);
        let team = set_bits(members & event.lanes.0[warp]).map(|own| warp * WARP + own);
        Origin::Copied(team.map(|lane| Spot::Input { input: 1, lane, byte }).collect())
    }
}
