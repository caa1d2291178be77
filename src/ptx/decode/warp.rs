//! Shuffles, votes and reductions across a warp.

use std::sync::Arc;

use super::Opcode;
use crate::{
    Result, Type,
    machine::{Action, Collective, Register, Shuffle, Vote},
    ptx::{link::Linker, operands::U32, routine::Operand},
};

const SCHEDULED: &str =
    "which threads run together is up to the card. Here it is all that have come the same way";

impl<'a> Linker<'a> {
    pub(super) fn across_warp(
        &mut self,
        opcode: &mut Opcode<'a>,
        operands: &[Operand<'a>],
    ) -> Result<()> {
        let [to, from @ ..] = operands else { return Err(opcode.misused()) };
        let (first, second) = match to.items() {
            [first] => (first, None),
            [first, second] => (first, Some(second)),
            _ => return Err(opcode.misused()),
        };
        // The forms from before Volta wait for nobody.
        let (members, from) = match from {
            [from @ .., members] if opcode.takes("sync") => (self.source(members, U32)?, from),
            _ => (self.active_lanes(), from),
        };
        let (always, text) = (self.constant(Type::Predicate, 1), opcode.text);
        let vote = |linker: &mut Self, offered, wanted| {
            linker.meet(text, Vote, &[members, offered, wanted], U32)
        };
        let (value, flag) = match (opcode.mnemonic, from) {
            ("activemask", []) => (opcode.needs("b32").map(|_| members)?, None),
            ("shfl", [value, lane, limits]) => {
                opcode.needs("b32")?;
                let [value, lane, limits] =
                    [self.source(value, U32)?, self.source(lane, U32)?, self.source(limits, U32)?];
                let (source, is_within) =
                    self.shuffle_source(opcode.needs("up down bfly idx")?, lane, limits)?;
                (self.meet(text, Shuffle, &[members, value, source], U32), Some(is_within))
            }
            ("vote", [predicate]) => {
                let (kind, predicate) =
                    (opcode.needs("ballot all any uni")?, self.source(predicate, Type::Predicate)?);
                opcode.needs(if kind == "ballot" { "b32" } else { "pred" })?;
                let agreeing =
                    vote(self, predicate, if kind == "uni" { predicate } else { always });
                let (other, relation) = match kind {
                    "ballot" => return self.assign(to, "mov", U32, &[agreeing]),
                    "any" => (self.constant(U32, 0), "setp.ne"),
                    _ => (vote(self, always, always), "setp.eq"),
                };
                return self.assign(to, relation, U32, &[agreeing, other]);
            }
            ("match", [value]) => {
                let (kind, wants_all) = (opcode.take_type()?, opcode.needs("any all")? == "all");
                let value = self.source(value, kind)?;
                let alike = vote(self, value, value);
                if !wants_all {
                    return self.assign(to, "mov", U32, &[alike]);
                }
                let (team, none) = (vote(self, always, always), self.constant(U32, 0));
                let agree = self.compute("setp.eq", U32, &[alike, team])?;
                (self.compute("selp", U32, &[team, none, agree])?, Some(agree))
            }
            ("redux", [value]) => {
                let name = opcode.needs("add min max and or xor")?;
                let choice = self.take_choice(opcode, name)?;
                let value = self.candidate(&choice, value)?;
                (self.meet(text, choice.rule, &[members, value], U32), None)
            }
            ("elect", []) => {
                let (team, own) = (vote(self, always, always), self.lane()?);
                let reversed = self.compute("brev", U32, &[team])?;
                let leader = self.compute("clz", U32, &[reversed])?;
                (leader, Some(self.compute("setp.eq", U32, &[leader, own])?))
            }
            _ => return Err(opcode.misused()),
        };
        self.assign(first, "mov", U32, &[value])?;
        match (second, flag) {
            (Some(second), Some(flag)) => self.assign(second, "mov", Type::Predicate, &[flag]),
            (Some(_), None) => Err(opcode.misused()),
            (None, _) => Ok(()),
        }
    }

    /// Threads meet at any instruction of the same name.
    pub(super) fn meet(
        &mut self,
        name: &'a str,
        collective: impl Collective + 'static,
        inputs: &[Register],
        result: Type,
    ) -> Register {
        let collective =
            self.collectives.entry(name).or_insert_with(|| Arc::new(collective)).clone();
        let output = self.temporary(result);
        self.emit(Action::Collective(collective), &[output], inputs);
        output
    }

    fn active_lanes(&mut self) -> Register {
        let output = self.temporary(U32);
        self.emit(Action::ActiveLanes(SCHEDULED), &[output], &[]);
        output
    }

    /// The lane that a shuffle reads, and whether the one that it aimed at lies within its segment.
    fn shuffle_source(
        &mut self,
        mode: &str,
        lane: Register,
        limits: Register,
    ) -> Result<(Register, Register)> {
        const S32: Type = Type::Integer { signed: true, bits: 32 };
        let (own, lane) = (self.lane()?, self.compute_with("and", U32, lane, 31)?);
        let segment = self
            .compute_with("shr", U32, limits, 8)
            .and_then(|high| self.compute_with("and", U32, high, 31))?;
        let (within, first) = (
            self.compute_with("xor", U32, segment, 31)?,
            self.compute("and", U32, &[own, segment])?,
        );
        let mut in_segment = |index| {
            self.compute("and", U32, &[index, within])
                .and_then(|low| self.compute("or", U32, &[first, low]))
        };
        let (bound, indexed) = (in_segment(limits)?, in_segment(lane)?);
        let aim = match mode {
            "up" => self.compute("sub", U32, &[own, lane])?,
            "down" => self.compute("add", U32, &[own, lane])?,
            "bfly" => self.compute("xor", U32, &[own, lane])?,
            _ => indexed,
        };
        let is_within =
            self.compute("setp.le", S32, &if mode == "up" { [bound, aim] } else { [aim, bound] })?;
        Ok((self.compute("selp", U32, &[aim, own, is_within])?, is_within))
    }
}
