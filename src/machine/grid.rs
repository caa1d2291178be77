//! Runs every batch of a grid. The outcome is always that of running them one after another; with
//! several of the host's threads, they run ahead of their turn and keep a [`Journal`].

use std::{
    ops::Range,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use super::{Buffer, Buffers, Machine, Record, Recorder, Setup, Stop, Watcher, journal::Journal};
use crate::{bulk::in_parallel, cases::Random};

/// A thread of the host takes about so many steps at a time, which is some milliseconds.
const SHARE_STEPS: u64 = 1 << 18;
/// Or fewer, if its journal would have more bytes than this.
const SHARE_BYTES: usize = 1 << 19;
const SHARES_FOR_EACH_THREAD: usize = 4;

/// `done` counts the batches that have run, for whoever reports progress.
pub(crate) fn run_grid(
    setup: &Setup,
    buffers: &mut [Buffer],
    threads: usize,
    watcher: Option<&mut dyn Watcher>,
    recorder: Option<&mut dyn Recorder>,
    done: &AtomicU64,
) -> Result<Record, Stop> {
    let mut grid = Grid { setup, buffers, record: Record::new(setup.code), done };
    let batches = setup.shape.batches();
    if threads == 1 || batches == 1 || watcher.is_some() || recorder.is_some() {
        grid.run_in_turn(0..batches, watcher, recorder)?;
        return Ok(grid.record);
    }
    let (mut next, mut share, mut patience) = (0, 1, 1);
    while next < batches {
        let count = (threads * SHARES_FOR_EACH_THREAD) as u64;
        let length = share.min((batches - next).div_ceil(count));
        let starts =
            (0..count).map(|index| next + index * length).take_while(|start| *start < batches);
        let shares = Vec::from_iter(starts.map(|start| start..batches.min(start + length)));
        next = shares[shares.len() - 1].end;
        match grid.run_round(&shares, threads)? {
            Some(cost) => {
                (share, patience) = ((length as f64 / cost.max(1.0 / 16.0)).ceil() as u64, 1)
            }
            // Batches that depend on each other are tried less and less often.
            None => {
                let end = batches.min(next.saturating_add(count * (patience - 1)));
                grid.run_in_turn(next..end, None, None)?;
                (next, share, patience) = (end, 1, patience * 4);
            }
        }
    }
    Ok(grid.record)
}

struct Grid<'a, 'b> {
    setup: &'a Setup<'a>,
    buffers: &'a mut [Buffer<'b>],
    record: Record,
    done: &'a AtomicU64,
}

impl Grid<'_, '_> {
    fn run_in_turn(
        &mut self,
        turns: Range<u64>,
        watcher: Option<&mut dyn Watcher>,
        recorder: Option<&mut dyn Recorder>,
    ) -> Result<(), Stop> {
        let watcher = watcher.map(|watcher| watcher as &mut dyn Watcher);
        let mut machine = Machine::new(self.setup, Buffers::InTurn(self.buffers), watcher);
        machine.recorder = recorder.map(|recorder| recorder as &mut dyn Recorder);
        for turn in turns {
            machine.take_turn(turn)?;
            self.done.store(turn + 1, Relaxed);
        }
        self.record.add(machine.record);
        Ok(())
    }

    /// It gives the cost of the costliest share, where 1 is just right; or nothing, if any had to run again.
    fn run_round(&mut self, shares: &[Range<u64>], threads: usize) -> Result<Option<f64>, Stop> {
        let (setup, buffers, has_stopped) = (self.setup, &*self.buffers, AtomicBool::new(false));
        let run_ahead = |turns: &Range<u64>| {
            if has_stopped.load(Relaxed) {
                return None;
            }
            let mut journal = Journal::new(buffers.len());
            let mut machine = Machine::new(setup, Buffers::Ahead(buffers, &mut journal), None);
            let outcome = turns.clone().try_for_each(|turn| machine.take_turn(turn));
            has_stopped.fetch_or(outcome.is_err(), Relaxed);
            let record = machine.record;
            Some((journal, record, outcome))
        };
        let mut most = Some(0.0);
        for (turns, ahead) in shares.iter().zip(in_parallel(threads, shares.iter(), run_ahead)) {
            match ahead {
                Some((_, _, Err(Stop::Interrupted))) => return Err(Stop::Interrupted),
                None | Some((_, _, Err(Stop::OutOfTurn))) => {}
                Some((journal, record, outcome)) => {
                    let cost = (record.steps as f64 / SHARE_STEPS as f64)
                        .max(journal.size() as f64 / SHARE_BYTES as f64);
                    if journal.play_back(setup.code, self.buffers) {
                        outcome?;
                        self.record.add(record);
                        self.done.store(turns.end, Relaxed);
                        most = most.map(|most| cost.max(most));
                        continue;
                    }
                }
            }
            self.run_in_turn(turns.clone(), None, None)?;
            most = None;
        }
        Ok(most)
    }
}

impl Machine<'_, '_> {
    fn take_turn(&mut self, turn: u64) -> Result<(), Stop> {
        let Setup { shape, seed, goes_on, .. } = self.setup;
        if !goes_on() {
            return Err(Stop::Interrupted);
        }
        let batch = if *seed == 0 { turn } else { shuffled(turn, shape.batches(), *seed) };
        self.memory.reset();
        self.recorder.iter_mut().for_each(|recorder| recorder.sees_start(batch));
        self.run(batch, shape.occupied(batch))
    }
}

/// A permutation of the numbers below `count`, which takes no memory.
fn shuffled(mut index: u64, count: u64, seed: u64) -> u64 {
    let bits = count.next_power_of_two().ilog2();
    let mask = (1 << bits) - 1;
    // Each line permutes the numbers of so many bits. One that lands beyond `count` goes round again.
    loop {
        let mut random = Random(seed);
        for key in [(); 3].map(|()| random.next()) {
            index = index.wrapping_mul(key | 1).wrapping_add(key >> 32) & mask;
            index ^= index >> bits.div_ceil(2).max(1);
        }
        if index < count {
            return index;
        }
    }
}
