//! The instructions and modifiers that move values between the lanes of a wave.

use crate::{
    Result, Type,
    amdgcn::{
        expression::integer,
        link::Linker,
        operand::{Opcode, Place},
        values::{BOOL, U32, U64},
    },
    machine::{Register, unsigned},
};

/// DPP works within rows of so many lanes.
const ROW: u32 = 16;

/// How DPP moves an instruction's first source.
pub(super) struct Dpp {
    source: Register,
    /// Where that lane exists and may be read. Elsewhere the source is zero.
    is_readable: Register,
    reads_inactive: bool,
    /// The lanes that are written, if not all the active ones.
    pub writing: Option<Register>,
}

type Rule = Box<dyn Fn(u32) -> Option<u32>>;

/// For each lane, the one that it reads.
fn take_dpp_rule(opcode: &mut Opcode, wave: u32) -> Result<Option<Rule>> {
    for (name, length) in [("quad_perm", 4), ("dpp8", 8)] {
        match opcode.take_list(name)? {
            Some(picks)
                if picks.len() != length || picks.iter().any(|pick| *pick as usize >= length) =>
            {
                return Err(opcode.misused());
            }
            Some(picks) => {
                return Ok(Some(Box::new(move |lane| {
                    Some(lane - lane % length as u32 + picks[lane as usize % length])
                })));
            }
            None => {}
        }
    }
    type Shift = fn(u32, u32) -> Option<u32>;
    let in_rows: [(&str, Shift); 8] = [
        ("row_shl", |own, by| Some(own + by).filter(|source| *source < ROW)),
        ("row_shr", |own, by| own.checked_sub(by)),
        ("row_ror", |own, by| Some((own + ROW - by) % ROW)),
        ("row_share", |_, by| Some(by)),
        ("row_newbcast", |_, by| Some(by)),
        ("row_xmask", |own, by| Some(own ^ by)),
        ("row_mirror", |own, _| Some(own ^ 15)),
        ("row_half_mirror", |own, _| Some(own ^ 7)),
    ];
    for (name, shift) in in_rows {
        if let Some(text) = opcode.take(name) {
            let by = if text.is_empty() { Some(0) } else { integer(text) };
            let by = by.filter(|by| (0..16).contains(by)).ok_or_else(|| opcode.misused())? as u32;
            return Ok(Some(Box::new(move |lane| Some(lane / ROW * ROW + shift(lane % ROW, by)?))));
        }
    }
    let in_wave: [(&str, Shift); 4] = [
        ("wave_shl", |lane, wave| Some(lane + 1).filter(|source| *source < wave)),
        ("wave_shr", |lane, _| lane.checked_sub(1)),
        ("wave_rol", |lane, wave| Some((lane + 1) % wave)),
        ("wave_ror", |lane, wave| Some((lane + wave - 1) % wave)),
    ];
    if let Some((_, shift)) = in_wave.into_iter().find(|(name, _)| opcode.takes(name)) {
        return Ok(Some(Box::new(move |lane| shift(lane, wave))));
    }
    Ok(match opcode.take_number("row_bcast")? {
        Some(15) => Some(Box::new(|lane| (lane / ROW * ROW).checked_sub(1))),
        Some(31) => Some(Box::new(|lane| (lane >= 32).then_some(31))),
        Some(_) => return Err(opcode.misused()),
        None => None,
    })
}

/// The offset of `ds_swizzle_b32`, from a number or from a form such as `swizzle(SWAP,16)`.
fn swizzle_pattern(text: &str) -> Option<u32> {
    let Some(inner) = text.strip_prefix("swizzle(").and_then(|rest| rest.strip_suffix(')')) else {
        return integer(text)?.try_into().ok();
    };
    let parts = Vec::from_iter(inner.split(',').map(str::trim));
    let numbers = Vec::from_iter(
        parts[1..].iter().filter_map(|part| part.parse::<u32>().ok().filter(|it| *it <= 32)),
    );
    let masks = |and: u32, or: u32, xor: u32| Some(and & 31 | (or & 31) << 5 | (xor & 31) << 10);
    match (parts[0], &numbers[..]) {
        ("QUAD_PERM", [a, b, c, d]) => {
            Some(0x8000 | a & 3 | (b & 3) << 2 | (c & 3) << 4 | (d & 3) << 6)
        }
        ("SWAP", [size]) => masks(31, 0, *size),
        ("REVERSE", [size]) => masks(31, 0, size.checked_sub(1)?),
        ("BROADCAST", [size, lane]) => masks(32 - size, *lane, 0),
        ("BITMASK_PERM", _) => {
            let letters = parts.get(1)?.trim_matches('"');
            let set = |of: &str| {
                letters
                    .chars()
                    .fold(0_u32, |mask, letter| mask << 1 | u32::from(of.contains(letter)))
            };
            masks(set("pi"), set("1"), set("i")).filter(|_| letters.len() == 5)
        }
        _ => None,
    }
}

impl<'a> Linker<'a> {
    pub(super) fn dpp(&mut self, opcode: &mut Opcode<'a>) -> Result<Option<Dpp>> {
        let is_dpp8 = opcode.has_modifier("dpp8");
        let Some(rule) = take_dpp_rule(opcode, self.values.wave as u32)? else { return Ok(None) };
        let [rows, banks] = [opcode.take_number("row_mask")?, opcode.take_number("bank_mask")?]
            .map(|mask| mask.unwrap_or(15));
        // Older assemblers print the set bit as `bound_ctrl:0`.
        let (reads_zero, reads_inactive) =
            (opcode.takes("bound_ctrl") || is_dpp8, opcode.take_number("fi")? == Some(1));
        let source = self.values.of_lane(U32, |lane| rule(lane).unwrap_or(lane));
        let mut is_readable = self.values.of_lane(BOOL, |lane| rule(lane).is_some().into());
        if !reads_inactive {
            let is_active = self.is_active(source);
            is_readable = self.values.and(is_active, is_readable);
        }
        let is_enabled = self
            .values
            .of_lane(BOOL, |lane| (rows >> (lane / ROW) & banks >> (lane % ROW / 4) & 1) as u32);
        let writing =
            if reads_zero { is_enabled } else { self.values.and(is_readable, is_enabled) };
        let writing =
            Some(writing).filter(|writing| self.values.code.constant_in(*writing) != Some(1));
        Ok(Some(Dpp { source, is_readable, reads_inactive, writing }))
    }

    fn is_active(&mut self, lane: Register) -> Register {
        let exec = self.exec();
        let mask = self.values.ballot(exec);
        self.values.compute("bitcmp1", self.values.mask_type(), &[mask, lane])
    }

    fn gather_or_zero(
        &mut self,
        value: Register,
        source: Register,
        is_readable: Register,
    ) -> Register {
        let (moved, zero) = (
            self.values.gather(value, source),
            self.values.constant(unsigned(self.values.size_of(value)), 0),
        );
        self.values.select(is_readable, moved, zero)
    }

    pub(super) fn moved(&mut self, dpp: &Dpp, place: Place<'a>, kind: Type) -> Result<Register> {
        let value = if dpp.reads_inactive && kind.size() <= 4 {
            self.whole(place)?
        } else {
            self.read(place, kind)?
        };
        Ok(self.gather_or_zero(value, dpp.source, dpp.is_readable))
    }

    pub(super) fn across_lanes(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        if opcode.operands.iter().any(|it| it.has_sign_modifiers() || it.is_high.is_some()) {
            return Err(opcode.misused());
        }
        let (places, lane) = (opcode.places(), self.values.lane());
        let result = match (&*opcode.name.clone(), &places[..]) {
            ("v_readlane_b32", &[_, from, source]) => {
                let (value, source) = (self.whole(from)?, self.read(source, U32)?);
                self.values.gather(value, source)
            }
            ("v_readfirstlane_b32", &[_, from]) => {
                let (value, exec) = (self.whole(from)?, self.exec());
                let mask = self.values.ballot(exec);
                let (first, zero) = (
                    self.values.compute("ctz", self.values.mask_type(), &[mask]),
                    self.values.constant(U32, 0),
                );
                let first = self.values.compute(
                    "max",
                    Type::Integer { signed: true, bits: 32 },
                    &[first, zero],
                );
                self.values.gather(value, first)
            }
            ("v_writelane_b32", &[to, from, target]) => {
                let (value, target, old) =
                    (self.read(from, U32)?, self.read(target, U32)?, self.whole(to)?);
                let target =
                    self.values.compute_with("and", U32, target, &[self.values.wave as u64 - 1]);
                let is_meant = self.values.compute("setp.eq", U32, &[lane, target]);
                let new = self.values.select(is_meant, value, old);
                return self.set_whole(to, new);
            }
            (name @ ("v_mbcnt_lo_u32_b32" | "v_mbcnt_hi_u32_b32"), &[_, mask, addend]) => {
                let shift = if name.contains("hi") { 32 } else { 0 };
                let below =
                    self.values.of_lane(U32, |lane| (((1_u64 << lane) - 1) >> shift) as u32);
                let (mask, addend) = (self.read(mask, U32)?, self.read(addend, U32)?);
                let counted = self.values.compute("and", U32, &[below, mask]);
                self.values.compute("bcnt", U32, &[counted, addend])
            }
            ("v_permlane64_b32", &[_, _]) if self.values.wave == 32 => return Ok(()),
            ("v_permlane64_b32", &[_, from]) => {
                let (value, source) =
                    (self.whole(from)?, self.values.of_lane(U32, |lane| lane ^ 32));
                self.values.gather(value, source)
            }
            (name @ ("v_permlane16_b32" | "v_permlanex16_b32"), &[to, from, low, high]) => {
                let source = self.within_rows(name.contains("x16"), [low, high])?;
                let digits = opcode.take_list("op_sel")?.unwrap_or_default();
                let [reads_inactive, reads_zero] =
                    [0, 1].map(|place| digits.get(place) == Some(&1));
                let value = if reads_inactive { self.whole(from)? } else { self.read(from, U32)? };
                let moved = self.values.gather(value, source);
                let otherwise =
                    if reads_zero { self.values.constant(U32, 0) } else { self.read(to, U32)? };
                let is_readable = if reads_inactive {
                    self.values.constant(BOOL, 1)
                } else {
                    self.is_active(source)
                };
                self.values.select(is_readable, moved, otherwise)
            }
            ("ds_swizzle_b32", &[_, from]) => {
                let pattern = swizzle_pattern(opcode.take("offset").unwrap_or("0"))
                    .filter(|it| *it < 0xc000)
                    .ok_or_else(|| opcode.misused())?;
                let source = self.values.of_lane(U32, |lane| match pattern >> 15 {
                    0 => lane & 32 | (lane & pattern | pattern >> 5) & 31 ^ pattern >> 10 & 31,
                    _ => lane & !3 | pattern >> (lane % 4 * 2) & 3,
                });
                let (value, is_active) = (self.read(from, U32)?, self.is_active(source));
                self.gather_or_zero(value, source, is_active)
            }
            (name @ ("ds_bpermute_b32" | "ds_permute_b32"), &[_, address, from]) => {
                let (mut source, value) =
                    (self.addressed_lane(opcode, address)?, self.read(from, U32)?);
                let is_readable = if name == "ds_permute_b32" {
                    let (exec, nowhere) = (self.exec(), self.values.constant(U32, u64::MAX));
                    let target = self.values.select(exec, source, nowhere);
                    source = self.values.sender(target);
                    self.values.compute("setp.ne", U32, &[source, nowhere])
                } else {
                    self.is_active(source)
                };
                self.gather_or_zero(value, source, is_readable)
            }
            _ => return Err(opcode.refusal()),
        };
        self.write(places[0], result)
    }

    /// Two registers have four bits for each lane of a row, which name one of that row or of its neighbour.
    fn within_rows(&mut self, crosses: bool, [low, high]: [Place<'a>; 2]) -> Result<Register> {
        let (low, high) = (self.read(low, U32)?, self.read(high, U32)?);
        let (picks, row) = (self.values.pack(low, high), move |lane| {
            (lane / ROW * ROW) ^ (u32::from(crosses) * ROW)
        });
        if let Some(picks) = self.values.code.constant_in(picks) {
            return Ok(self
                .values
                .of_lane(U32, |lane| row(lane) + (picks >> (lane % ROW * 4) & 15) as u32));
        }
        let (field, row) = (
            self.values.of_lane(U32, |lane| 4 << 16 | (lane % ROW * 4)),
            self.values.of_lane(U32, row),
        );
        let pick = self.values.compute("s_bfe", U64, &[picks, field]);
        let pick = self.values.half(pick, false);
        Ok(self.values.compute("or", U32, &[row, pick]))
    }

    /// An address counts four bytes for each lane. RDNA's wave of 64 is two halves that cannot reach each other.
    fn addressed_lane(&mut self, opcode: &mut Opcode<'a>, address: Place<'a>) -> Result<Register> {
        let (address, offset) =
            (self.read(address, U32)?, opcode.take_number("offset")?.unwrap_or(0));
        let address = self.values.compute_with("add", U32, address, &[offset as u64]);
        let bits = if (10..12).contains(&self.major) { 5 } else { self.values.wave.ilog2() };
        let (lane, half) = (
            self.values.compute_with("bfe", U32, address, &[2, bits.into()]),
            self.values.of_lane(U32, |lane| lane >> bits << bits),
        );
        Ok(self.values.compute("or", U32, &[lane, half]))
    }
}
