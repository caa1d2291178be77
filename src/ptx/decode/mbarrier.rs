//! The barriers that lie in shared memory. Each is a word that atomics change, and that waiting threads poll.

use super::Opcode;
use crate::{
    Result,
    machine::{Access, Action, Function, Register, Space, Update, functions},
    ptx::{
        link::Linker,
        operands::{U32, U64},
        routine::Operand,
    },
};

/// A card's layout is secret. Here, from the lowest bit: the arrivals that are due, those of each phase,
/// the bytes that are due, the phase's parity, and a mark of what is no barrier.
const COUNT_BITS: u32 = 20;
const COUNT: u64 = (1 << COUNT_BITS) - 1;
const BYTES: u64 = (4 << COUNT_BITS) - 1;
const PHASE_BIT: u32 = 62;
const INVALID: u64 = 1 << 63;

const MISUSED: &str = "an mbarrier is not initialised, or gets more arrivals than it waits for";

#[rustfmt::skip]
const FUNCTIONS: &[&[Function]] = functions! { T;
    "mbarrier.init" for [u64] (count: u32) -> T = match u64::from(count) {
        count @ 1..=COUNT => count << COUNT_BITS | count,
        _ => INVALID,
    };
    "mbarrier.arrive" for [u64] (old: T, arrivals: u32, bytes: u32, leavers: u32) -> T = advanced(old, arrivals, bytes, leavers);
    "mbarrier.refuses" for [u64] (old: T, arrivals: u32) -> bool = refuses(old, arrivals);
    "mbarrier.parity" for [u64] (state: T) -> u32 = (state >> PHASE_BIT) as u32 & 1;
    "mbarrier.pending" for [u64] (state: T) -> u32 = (state & COUNT) as u32;
};
const INIT: Function = FUNCTIONS[0][0];
const ARRIVE: Function = FUNCTIONS[1][0];
const REFUSES: Function = FUNCTIONS[2][0];
const PARITY: Function = FUNCTIONS[3][0];
const PENDING: Function = FUNCTIONS[4][0];

fn refuses(old: u64, arrivals: u32) -> bool {
    old >= INVALID || old >> COUNT_BITS & COUNT == 0 || u64::from(arrivals) > old & COUNT
}

/// `bytes` more are due, or fewer if it is negative. `leavers` take no part in later phases.
fn advanced(old: u64, arrivals: u32, bytes: u32, leavers: u32) -> u64 {
    let due = old.wrapping_sub(arrivals.into()) & COUNT;
    let each = (old >> COUNT_BITS).wrapping_sub(leavers.into()) & COUNT;
    let bytes = (old >> (2 * COUNT_BITS)).wrapping_add(bytes.into()) & BYTES;
    let (phase, rest) = (old & 1 << PHASE_BIT, bytes << (2 * COUNT_BITS) | each << COUNT_BITS);
    rest | if due | bytes == 0 { (phase ^ 1 << PHASE_BIT) | each } else { phase | due }
}

impl<'a> Linker<'a> {
    pub(super) fn mbarrier(&mut self, opcode: &mut Opcode, operands: &[Operand<'a>]) -> Result<()> {
        let name = opcode.needs(
            "init inval arrive arrive_drop expect_tx complete_tx test_wait try_wait pending_count",
        )?;
        while opcode.takes("relaxed release acquire cta cluster") {}
        let (space, _) = (opcode.take_space(), opcode.needs("b64")?);
        let [zero, one] = [0, 1].map(|count| self.constant(U32, count));
        match (name, operands) {
            ("init" | "inval", [address, count @ ..])
                if count.len() == usize::from(name == "init") =>
            {
                let count = self.sources(count, U32)?.pop().unwrap_or(zero);
                let ((address, access), state) =
                    (self.locate(address, space, U64)?, self.apply(INIT, &[count]));
                self.emit(Action::Store(access), &[], &[address, state]);
            }
            ("arrive" | "arrive_drop", [to, address, rest @ ..]) if rest.len() < 2 => {
                let [arrivals, bytes] = match (
                    opcode.take_one("expect_tx noComplete"),
                    &self.sources(rest, U32)?[..],
                ) {
                    (Some("expect_tx"), [bytes]) => [one, *bytes],
                    (_, [arrivals]) => [*arrivals, zero],
                    (None, _) => [one, zero],
                    _ => return Err(opcode.misused()),
                };
                let leavers = if name == "arrive" { zero } else { arrivals };
                let old = self.advance(address, space, [arrivals, bytes, leavers])?;
                self.assign(to, "mov", U64, &[old])?;
            }
            ("expect_tx", [address, bytes]) => {
                let bytes = self.source(bytes, U32)?;
                self.advance(address, space, [zero, bytes, zero])?;
            }
            ("complete_tx", [address, bytes]) => {
                let bytes = self.source(bytes, U32)?;
                self.complete_bytes(address, space, bytes)?;
            }
            // A time limit may follow. Here a thread that must wait always gives way at once.
            ("test_wait" | "try_wait", [to, address, phase, limit @ ..]) if limit.len() < 2 => {
                let awaited = if opcode.takes("parity") {
                    self.source(phase, U32).and_then(|it| self.compute("and", U32, &[it, one]))?
                } else {
                    self.source(phase, U64).map(|state| self.apply(PARITY, &[state]))?
                };
                let ((address, access), state) =
                    (self.locate(address, space, U64)?, self.temporary(U64));
                self.emit(Action::Load(Access { polls: true, ..access }), &[state], &[address]);
                self.check_barrier(state, zero)?;
                let current = self.apply(PARITY, &[state]);
                self.assign(to, "setp.ne", U32, &[current, awaited])?;
            }
            ("pending_count", [to, state]) => {
                let pending = self.source(state, U64).map(|state| self.apply(PENDING, &[state]))?;
                self.assign(to, "mov", U32, &[pending])?;
            }
            _ => return Err(opcode.misused()),
        }
        Ok(())
    }

    /// It gives the state that the barrier had.
    fn advance(
        &mut self,
        address: &Operand<'a>,
        space: Space,
        [arrivals, bytes, leavers]: [Register; 3],
    ) -> Result<Register> {
        let ((address, access), old) = (self.locate(address, space, U64)?, self.temporary(U64));
        let action = Action::Atomic(access, Update::Integer(ARRIVE));
        self.emit(action, &[old], &[address, arrivals, bytes, leavers]);
        self.check_barrier(old, arrivals).map(|()| old)
    }

    fn check_barrier(&mut self, state: Register, arrivals: Register) -> Result<()> {
        let is_refused = self.apply(REFUSES, &[state, arrivals]);
        self.emit_if(is_refused, Action::Trap(MISUSED))
    }

    pub(super) fn arrive_once(&mut self, address: &Operand<'a>, space: Space) -> Result<()> {
        let counts = [1, 0, 0].map(|count| self.constant(U32, count));
        self.advance(address, space, counts).map(drop)
    }

    pub(super) fn complete_bytes(
        &mut self,
        address: &Operand<'a>,
        space: Space,
        bytes: Register,
    ) -> Result<()> {
        let (zero, fewer) = (self.constant(U32, 0), self.compute("neg", U32, &[bytes])?);
        self.advance(address, space, [zero, fewer, zero]).map(drop)
    }

    /// `cp.async.mbarrier.arrive`. The copies are done already, so an arrival that it first adds changes nothing.
    pub(super) fn arrive_after_copies(
        &mut self,
        opcode: &mut Opcode,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        opcode.needs_all(&["async", "arrive", "b64"])?;
        let (space, [address]) = (opcode.take_space(), operands) else {
            return Err(opcode.misused());
        };
        if opcode.takes("noinc") { self.arrive_once(address, space) } else { Ok(()) }
    }
}
