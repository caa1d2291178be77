//! Which bits of which lane a vector instruction takes, and where its result goes: halves, SDWA and DPP.

use super::lanes::Dpp;
use crate::{
    Result, Type,
    amdgcn::{
        link::Linker,
        operand::{Opcode, Operand, Place},
        unsupported,
        values::{BOOL, U8, U16, U32},
    },
    machine::{Register, unsigned},
};

/// The stems of gfx9 that leave the upper half of their register as it is. Its others clear it, as all did before.
const KEEPING_ON_GFX9: [&str; 12] = [
    "mad", "mac", "madak", "madmk", "fma", "div", "min3", "max3", "med3", "add_i16", "sub_i16",
    "cvt_pk",
];

/// The lowest bit, and how many.
type Field = (u64, u64);

pub(super) struct Selection {
    sources: Vec<Option<Field>>,
    result: Option<Field>,
    /// What SDWA does with the rest of the result's register.
    unused: Option<&'static str>,
    keeps_other_half: bool,
    dpp: Option<Dpp>,
}

impl Selection {
    /// Whether a modifier picks a part of this source.
    pub fn takes_part(&self, source: usize) -> bool {
        self.sources[source].is_some()
    }

    /// The lanes that it writes, if not all the active ones.
    pub fn writing(&self) -> Option<Register> {
        self.dpp.as_ref().and_then(|dpp| dpp.writing)
    }
}

impl<'a> Linker<'a> {
    /// `types` are those of the sources, and `result` that of the first result.
    pub(super) fn selection(
        &mut self,
        opcode: &mut Opcode<'a>,
        types: &[Type],
        result: Type,
    ) -> Result<Selection> {
        let mut sdwa = |name: &str| match opcode
            .take(name)
            .map(|text| text.split_once('_').unwrap_or((text, "")))
        {
            None | Some(("DWORD", "")) => Ok(None),
            Some(("WORD", place @ ("0" | "1"))) => Ok(Some((16 * u64::from(place == "1"), 16))),
            Some(("BYTE", place @ ("0" | "1" | "2" | "3"))) => {
                Ok(Some((8 * u64::from(place.as_bytes()[0] - b'0'), 8)))
            }
            _ => Err(opcode.misused()),
        };
        let (mut sources, mut field) =
            (vec![sdwa("src0_sel")?, sdwa("src1_sel")?], sdwa("dst_sel")?);
        sources.resize(types.len().max(2), None);
        let unused = opcode
            .take("dst_unused")
            .map(|text| ["PAD", "SEXT", "PRESERVE"].into_iter().find(|it| text.ends_with(it)));
        let unused = unused.map(|found| found.ok_or_else(|| opcode.misused())).transpose()?;
        let mut byte = opcode.take_number("byte_sel")?.map(|byte| byte as u64 % 4);
        let digits = if opcode.name.contains("mix") || opcode.name.starts_with("v_pk_") {
            None
        } else {
            opcode.take_list("op_sel")?
        };
        match (digits.as_deref(), result.size()) {
            (None, _) => {}
            (Some([0, 0, low, high]), 1) => byte = Some((low % 2 + high % 2 * 2).into()),
            (Some([high, low]), _) if types == [types[0]] && types[0].size() == 1 => {
                byte = Some((low % 2 + high % 2 * 2).into())
            }
            (Some(digits), _) => {
                let kinds = types.iter().chain([&result]);
                if digits
                    .iter()
                    .zip(kinds.map(Some).chain([None]))
                    .any(|(digit, kind)| *digit != 0 && kind.is_none_or(|it| it.size() != 2))
                {
                    return Err(opcode.misused());
                }
                let high =
                    |place: usize| digits.get(place).filter(|digit| **digit != 0).map(|_| (16, 16));
                (0..types.len()).for_each(|place| sources[place] = sources[place].or(high(place)));
                field = field.or(high(types.len()));
            }
        }
        match (byte.map(|byte| (8 * byte, 8)), result.size()) {
            (byte, 1) if result != BOOL => field = byte.or(Some((0, 8))),
            (byte, _) => sources[0] = sources[0].or(byte),
        }
        let stem = &opcode.name[2..];
        let keeps_on_gfx9 =
            KEEPING_ON_GFX9.iter().any(|it| stem == *it || stem.starts_with(&format!("{it}_")))
                && !opcode.has("legacy");
        let keeps_other_half =
            unused.is_none() && (self.major >= 10 || self.major == 9 && keeps_on_gfx9);
        let field = field.or(opcode.name.contains("mixhi").then_some((16, 16)));
        Ok(Selection { sources, result: field, unused, keeps_other_half, dpp: self.dpp(opcode)? })
    }

    pub(super) fn low_bits(&mut self, mut value: Register, kind: Type) -> Register {
        while self.values.size_of(value) > kind.size() {
            value = self.values.half(value, false);
        }
        value
    }

    /// A source, before its sign is changed.
    pub(super) fn source(
        &mut self,
        selection: &Selection,
        index: usize,
        operand: Operand<'a>,
        kind: Type,
    ) -> Result<Register> {
        let word = match selection.dpp.as_ref().filter(|_| index == 0) {
            Some(dpp) => self.moved(dpp, operand.place, kind)?,
            None => self.read(operand.place, kind)?,
        };
        let field = selection.sources[index]
            .or(operand.is_high.map(|is_high| (16 * u64::from(is_high), 16)));
        Ok(match field.filter(|_| self.values.size_of(word) == 4) {
            Some((lowest, 16)) if kind.size() == 2 => self.values.half(word, lowest == 16),
            Some((lowest, width)) => {
                let from = Type::Integer { signed: operand.is_sign_extended, bits: 32 };
                let part = self.values.compute_with("bfe", from, word, &[lowest, width]);
                self.low_bits(part, kind)
            }
            None => self.low_bits(word, kind),
        })
    }

    pub(super) fn deliver(
        &mut self,
        selection: &Selection,
        to: Operand<'a>,
        value: Register,
    ) -> Result<()> {
        let size = self.values.size_of(value);
        let field = selection.result.or(to.is_high.map(|is_high| (16 * u64::from(is_high), 16)));
        let word = match (field, selection.unused) {
            (None, _) if size >= 4 => value,
            (None, _) if size == 2 && selection.keeps_other_half => {
                self.with_half(to.place, false, value)?
            }
            (Some((lowest, 16)), None) if size == 2 => {
                self.with_half(to.place, lowest == 16, value)?
            }
            (_, _) if size == 8 => {
                return Err(unsupported("a result of 64 bits has no part to select"));
            }
            (field, unused) => {
                let (lowest, width) = field.unwrap_or((0, 16));
                let whole = self.values.extend(value, [U8, U16, U32][size.ilog2() as usize]);
                let from = Type::Integer { signed: unused == Some("SEXT"), bits: 32 };
                let cut = self.values.compute_with("bfe", from, whole, &[0, width]);
                let moved = self.values.compute_with("lshl", U32, cut, &[lowest]);
                match unused == Some("PRESERVE") || unused.is_none() && field.is_some() {
                    true => {
                        let (mask, old) = (
                            self.values.constant(U32, ((1 << width) - 1) << lowest),
                            self.read(to.place, U32)?,
                        );
                        self.values.compute("bfi", U32, &[mask, moved, old])
                    }
                    false => moved,
                }
            }
        };
        let word = match selection.writing() {
            Some(writing) => self
                .read(to.place, unsigned(size.max(4)))
                .map(|old| self.values.select(writing, word, old))?,
            None => word,
        };
        match to.place {
            Place::Vectors(..) => self.write(to.place, word),
            _ => Err(unsupported("the result needs a vector register")),
        }
    }

    /// `v_cmpx` writes EXEC, and before gfx10 its named mask too.
    pub(super) fn deliver_comparison(
        &mut self,
        opcode: &Opcode<'a>,
        selection: &Selection,
        holds: Register,
    ) -> Result<()> {
        let holds = selection.writing().map_or(holds, |writing| self.values.and(holds, writing));
        let writes_exec = opcode.has("cmpx") || opcode.has("cmpsx");
        match opcode.operands.len() {
            3 => self.write_mask(opcode.operands[0].place, holds)?,
            _ if !writes_exec => self.write_mask(self.vcc(), holds)?,
            _ if self.major < 10 => return Err(opcode.misused()),
            _ => {}
        }
        if writes_exec { self.write_mask(self.exec_mask(), holds) } else { Ok(()) }
    }
}
