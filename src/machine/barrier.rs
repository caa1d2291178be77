//! The barriers of a block. They count warps, and a warp comes once all its living threads have.

use std::collections::BTreeMap;

use super::{Action, Machine, Mask, Party, Stop, WARP, schedule::Schedule};

const BARRIERS: u64 = 16;

/// For a block's place in the batch and a barrier's number, the warps that came and did not wait.
pub(super) type Arrivals = BTreeMap<(usize, u64), usize>;

#[derive(Clone, Copy, PartialEq)]
struct Arrival {
    barrier: u64,
    /// Zero for all.
    threads: u64,
    waits: bool,
}

impl Machine<'_, '_> {
    pub(super) fn complete_barriers(
        &mut self,
        schedule: &mut Schedule,
        arrivals: &mut Arrivals,
    ) -> Result<(), Stop> {
        let operations = &self.setup.code.operations;
        let is_barrier = |(at, _): &Party| matches!(operations[*at].action, Action::Barrier { .. });
        let parties = Vec::from_iter(
            schedule.waiting.0.iter().map(|(at, lanes)| (*at, *lanes)).filter(is_barrier),
        );
        if parties.is_empty() {
            return Ok(());
        }
        let mut released = Mask::default();
        for place in 0..self.setup.shape.side_by_side {
            let warps = self.setup.shape.warps_of(place);
            let living = warps.clone().filter(|warp| self.alive.0[*warp] != 0).count();
            let mut waiting = [const { Vec::new() }; BARRIERS as usize];
            for warp in warps {
                let Some(Arrival { barrier, threads, waits }) = self.arrival_of(warp, &parties)?
                else {
                    continue;
                };
                if waits {
                    waiting[barrier as usize].push((warp, threads));
                } else {
                    *arrivals.entry((place, barrier)).or_default() += 1;
                    released.0[warp] = self.alive.0[warp];
                }
            }
            for (waiting, barrier) in waiting.iter().zip(0..) {
                let Some((_, threads)) = waiting.first() else { continue };
                let early = arrivals.entry((place, barrier)).or_default();
                let wanted = if *threads == 0 { living } else { *threads as usize / WARP };
                let from_early = (*early).min(wanted - 1);
                if let Some(team) = waiting.get(..wanted - from_early) {
                    *early -= from_early;
                    let mut lanes = Mask::default();
                    team.iter().for_each(|(warp, _)| lanes.0[*warp] = self.alive.0[*warp]);
                    self.count(&parties, lanes);
                    released |= lanes;
                }
            }
        }
        parties.into_iter().for_each(|(at, lanes)| schedule.release((at, lanes & released)));
        Ok(())
    }

    /// Nothing, unless all the warp's living threads stand at one barrier.
    fn arrival_of(&self, warp: usize, parties: &[Party]) -> Result<Option<Arrival>, Stop> {
        let (mut found, mut present) = (None, 0);
        for (at, lanes) in parties.iter().filter(|(_, lanes)| lanes.0[warp] != 0) {
            let (operation, lane) = (
                &self.setup.code.operations[*at],
                warp * WARP + lanes.0[warp].trailing_zeros() as usize,
            );
            let [barrier, threads] = [0, 1].map(|i| self.registers.lane(operation.inputs[i], lane));
            if barrier >= BARRIERS || threads % WARP as u64 != 0 {
                let cause = format!(
                    "there is no barrier {barrier} for {threads} threads: they go from 0 to 15, and count whole warps"
                );
                return Err(self.placed(Stop::fault(lane, cause), *at));
            }
            let arrival = Arrival {
                barrier,
                threads,
                waits: matches!(operation.action, Action::Barrier { waits: true }),
            };
            if *found.get_or_insert(arrival) == arrival {
                present |= lanes.0[warp];
            }
        }
        Ok(found.filter(|_| present == self.alive.0[warp]))
    }

    /// Tells those of a barrier's threads that ask how many have their predicate true.
    fn count(&mut self, parties: &[Party], team: Mask) {
        let (operations, simd) = (&self.setup.code.operations, self.setup.cpu.simd());
        let asking = || {
            parties
                .iter()
                .filter(|(at, _)| !operations[*at].outputs.is_empty())
                .map(|(at, lanes)| (&operations[*at], *lanes & team))
        };
        let agreeing = asking().map(|(operation, lanes)| {
            lanes.wherever(self.registers.lanes(operation.inputs[2]), simd).lanes().count()
        });
        let counts =
            [agreeing.sum::<usize>(), asking().map(|(_, lanes)| lanes.lanes().count()).sum()];
        for (operation, lanes) in asking() {
            let active = self.active(lanes);
            for (output, count) in operation.outputs.iter().zip(counts) {
                self.registers.write_each(*output, &active, |_| count as u64);
            }
        }
    }
}
