//! Which threads of a batch run next.
//!
//! The threads that stand at the earliest operation go first, all together, so those that parted at
//! a branch meet again where their ways join. Those that wait for others are looked at again only
//! when no thread can run.

use std::{collections::BTreeMap, sync::Arc};

use super::{Action, Collective, Machine, Mask, Party, Stop, WARP, barrier::Arrivals};

/// A batch asks whether to go on whenever it has taken so many steps.
const STEPS_BETWEEN_ASKING: u64 = 1 << 18;
/// An operation counts as a step for each warp and so many more, so that steps take about equally long.
pub(crate) const DISPATCH_STEPS: u64 = 8;
/// An access to memory counts so many times more.
const STEPS_OF_ACCESS: u64 = 4;

/// The threads that stand at each operation.
#[derive(Default)]
pub(super) struct Groups(pub BTreeMap<usize, Mask>);

impl Groups {
    pub fn add(&mut self, at: usize, lanes: Mask) {
        if !lanes.is_empty() {
            *self.0.entry(at).or_default() |= lanes;
        }
    }
}

#[derive(Default)]
pub(super) struct Schedule {
    ready: Groups,
    /// Threads that went round a loop in which they may be waiting for another to write.
    polling: Groups,
    pub waiting: Groups,
    steps: u64,
    next_asking: u64,
}

impl Schedule {
    /// Lets waiting threads go on to the next operation.
    pub fn release(&mut self, (at, lanes): Party) {
        let rest = self.waiting.0.remove(&at).unwrap_or_default() - lanes;
        self.waiting.add(at, rest);
        self.ready.add(at + 1, lanes);
    }
}

impl Machine<'_, '_> {
    /// Runs these threads of a batch to their end. Its memory must have been reset.
    pub fn run(&mut self, batch: u64, threads: Mask) -> Result<(), Stop> {
        self.start(batch, threads);
        let mut schedule = Schedule { next_asking: STEPS_BETWEEN_ASKING, ..Schedule::default() };
        let mut arrivals = Arrivals::default();
        schedule.ready.add(0, threads);
        while !schedule.ready.0.is_empty() {
            while let Some((mut at, lanes)) = schedule.ready.0.pop_first() {
                self.advance(&mut schedule, &mut at, lanes)
                    .map_err(|stop| self.placed(stop, at))?;
            }
            self.complete_collectives(&mut schedule)?;
            self.complete_barriers(&mut schedule, &mut arrivals)?;
            std::mem::take(&mut schedule.polling.0)
                .into_iter()
                .for_each(|(at, lanes)| schedule.ready.add(at, lanes));
        }
        self.record.steps += schedule.steps;
        schedule.waiting.0.pop_first().map_or(Ok(()), |party| Err(self.deadlock(party, &schedule)))
    }

    pub(super) fn placed(&self, mut stop: Stop, at: usize) -> Stop {
        if let Stop::Fault(fault) = &mut stop {
            (fault.at, fault.batch) = (at, self.batch);
        }
        stop
    }

    fn deadlock(&self, (at, lanes): Party, schedule: &Schedule) -> Stop {
        let operations = &self.setup.code.operations;
        let what = match operations[at].action {
            Action::Barrier { .. } => "this barrier can never complete",
            _ => "this instruction waits for threads of its warp that can never come",
        };
        let others = schedule
            .waiting
            .0
            .keys()
            .next()
            .map(|other| format!(": other threads wait at {}", operations[*other].place()));
        let others = others.unwrap_or_else(|| ": all other threads have ended".into());
        self.placed(Stop::fault(lanes.first().unwrap_or(0), format!("{what}{others}")), at)
    }

    /// Runs a group until it parts, waits, ends, or comes to where another stands.
    fn advance(
        &mut self,
        schedule: &mut Schedule,
        at: &mut usize,
        lanes: Mask,
    ) -> Result<(), Stop> {
        let (code, simd) = (self.setup.code, self.setup.cpu.simd());
        let horizon = schedule.ready.0.keys().next().copied().unwrap_or(usize::MAX);
        let (group, mut has_polled) = (self.active(lanes), false);
        let warps = (group.span.len() / WARP) as u64;
        let steps = warps + DISPATCH_STEPS;
        while *at < horizon {
            let Some(operation) = code.operations.get(*at) else {
                self.alive = self.alive - lanes;
                return Ok(());
            };
            let guarded = operation
                .guard
                .map(|guard| self.active(lanes.wherever(self.registers.lanes(guard), simd)));
            let active = guarded.as_ref().unwrap_or(&group);
            schedule.steps += steps;
            if active.span.is_empty() {
                *at += 1;
                continue;
            }
            self.record.ran[*at] = true;
            let others = || lanes - active.lanes;
            match &operation.action {
                Action::Branch(label) => {
                    let target = code.labels[*label];
                    let loops = target <= *at;
                    if loops {
                        self.check_steps(schedule, &active.lanes)?;
                    }
                    if active.lanes == lanes && !(loops && has_polled) {
                        *at = target;
                        continue;
                    }
                    let groups = if loops && has_polled {
                        &mut schedule.polling
                    } else {
                        &mut schedule.ready
                    };
                    groups.add(target, active.lanes);
                }
                Action::Exit => self.alive = self.alive - active.lanes,
                Action::Barrier { .. } => schedule.waiting.add(*at, active.lanes),
                Action::Collective(collective) if collective.is_alone() => {
                    for lane in active.lanes.lanes() {
                        let party = [(*at, Mask::only(lane))];
                        schedule.steps += collective.steps();
                        self.recording(&party, |machine| collective.run(machine, &party))?;
                    }
                    *at += 1;
                    continue;
                }
                Action::Collective(collective) => {
                    schedule.steps += warps * collective.steps();
                    schedule.waiting.add(*at, active.lanes);
                }
                action => {
                    if let Action::Load(access)
                    | Action::Store(access)
                    | Action::Atomic(access, _)
                    | Action::Copy { to: access, .. } = action
                    {
                        schedule.steps += steps * STEPS_OF_ACCESS;
                        has_polled |= access.polls && !operation.outputs.is_empty();
                    }
                    self.recording(&[(*at, active.lanes)], |machine| machine.execute(*at, active))?;
                    *at += 1;
                    continue;
                }
            }
            schedule.ready.add(*at + 1, others());
            return Ok(());
        }
        schedule.ready.add(*at, lanes);
        Ok(())
    }

    fn check_steps(&self, schedule: &mut Schedule, lanes: &Mask) -> Result<(), Stop> {
        let limit = self.setup.max_steps;
        if schedule.steps > limit {
            let cause =
                format!("this loop is still running after {limit} steps, and may be endless");
            return Err(Stop::fault(lanes.first().unwrap_or(0), cause));
        }
        if schedule.steps > schedule.next_asking {
            schedule.next_asking = schedule.steps + STEPS_BETWEEN_ASKING;
            if !(self.setup.goes_on)() {
                return Err(Stop::Interrupted);
            }
        }
        Ok(())
    }

    fn complete_collectives(&mut self, schedule: &mut Schedule) -> Result<(), Stop> {
        let mut meetings: Vec<(&Arc<dyn Collective>, Vec<Party>)> = Vec::new();
        for (at, lanes) in &schedule.waiting.0 {
            let Action::Collective(collective) = &self.setup.code.operations[*at].action else {
                continue;
            };
            // The lanes of a wave never stand at different operations.
            let may_meet = |other| self.setup.code.wave.is_none() && Arc::ptr_eq(other, collective);
            match meetings.iter_mut().find(|(other, _)| may_meet(other)) {
                Some((_, parties)) => parties.push((*at, *lanes)),
                None => meetings.push((collective, vec![(*at, *lanes)])),
            }
        }
        for (collective, mut parties) in meetings {
            let complete = self.complete_teams(&parties, collective.warps())?;
            parties.iter_mut().for_each(|(_, lanes)| *lanes = *lanes & complete);
            parties.retain(|(_, lanes)| !lanes.is_empty());
            if let Some((at, _)) = parties.first() {
                self.recording(&parties, |machine| collective.run(machine, &parties))
                    .map_err(|stop| self.placed(stop, *at))?;
            }
            parties.into_iter().for_each(|party| schedule.release(party));
        }
        Ok(())
    }

    /// Those of the threads for which all that they wait for have come, or have ended.
    fn complete_teams(&self, parties: &[Party], warps: usize) -> Result<Mask, Stop> {
        let present = parties.iter().fold(Mask::default(), |all, (_, lanes)| all | *lanes);
        let (absent, mut complete) = (self.alive - present, present);
        for (at, lanes) in parties {
            let members = self.setup.code.operations[*at].inputs[0];
            let is_whole_warp = self.setup.code.constant_in(members) == Some(u32::MAX.into());
            if is_whole_warp && absent.is_empty() {
                continue;
            }
            let members = self.registers.lanes::<u32>(members);
            for lane in lanes.lanes() {
                let (warp, bit) = (lane / WARP, 1 << (lane % WARP));
                if members[lane] & bit == 0 {
                    let cause =
                        format!("the thread is not in its own mask, {:#010x}", members[lane]);
                    return Err(self.placed(Stop::fault(lane, cause), *at));
                }
                if members[lane] & absent.0[warp] != 0 {
                    complete.0[warp] &= !bit;
                }
            }
        }
        for block in (0..self.setup.shape.side_by_side)
            .filter(|_| warps > 1)
            .map(|place| self.setup.shape.warps_of(place))
        {
            for (team, absent) in
                complete.0[block.clone()].chunks_mut(warps).zip(absent.0[block].chunks(warps))
            {
                if absent.iter().any(|bits| *bits != 0) {
                    team.fill(0);
                }
            }
        }
        Ok(complete)
    }
}
