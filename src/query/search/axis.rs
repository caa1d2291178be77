//! The values that one operand takes.

use crate::{
    Result, Simd, Type,
    format::Bits,
    program::{Program, constant},
    text::bad_number,
};

/// A run of keys. Keys are bit patterns, changed so that they sort as their values do.
#[derive(Clone, Copy)]
pub(in crate::query) struct Axis {
    pub kind: Type,
    pub first: u64,
    pub last: u64,
}

impl Axis {
    pub fn each(program: &Program, ranges: &[String]) -> Result<Vec<Self>> {
        let declared = program.operand_names().iter().zip(program.instruction().operands());
        let parse = |((name, &kind), text): ((&String, _), Option<String>)| {
            let whole = Self::whole(kind);
            text.map_or(Ok(whole), |text| whole.narrowed(&text))
                .map_err(|error| error.at(format_args!("operand {name}")))
        };
        declared.zip(program.bind(ranges)?).map(parse).collect()
    }

    pub fn whole(kind: Type) -> Self {
        Self { kind, first: 0, last: kind.mask() }
    }

    /// A range that ends at zero treats both zeros alike, and an open end stops short of NaNs.
    /// A NaN that has the pattern of -0 counts as that.
    fn narrowed(self, text: &str) -> Result<Self> {
        let key = |text: &str| constant(self.kind, text).map(|bits| self.key(bits));
        let Some((low, high)) = text.split_once("..") else {
            return key(text).map(|key| Self { first: key, last: key, ..self });
        };
        let (high, is_included) =
            high.strip_prefix('=').map_or((high, high.is_empty()), |high| (high, true));
        let layout = self
            .kind
            .format()
            .filter(|format| self.kind == Type::Float(*format))
            .map(|format| format.layout());
        let top = layout.map_or(self.last, |layout| self.key(layout.largest));
        let bottom = if self.sign() == 0 { 0 } else { self.last - top };
        let first = if low.is_empty() { bottom } else { key(low)? };
        let end = if high.is_empty() { top } else { key(high)? };
        let last = match layout {
            _ if is_included => Some(end),
            Some(layout) if layout.is_zero(self.bits(end)) => self.sign().checked_sub(2),
            _ => end.checked_sub(1),
        };
        let last = last
            .filter(|last| *last >= first)
            .ok_or_else(|| bad_number(text, format_args!("holds no value of {}", self.kind)))?;
        Ok(Self { first, last, ..self })
    }

    pub fn count(&self) -> u128 {
        u128::from(self.last - self.first) + 1
    }

    fn sign(&self) -> u64 {
        match self.kind {
            Type::Float(format) => format.layout().sign,
            Type::Integer { signed: true, bits } => 1 << (bits - 1),
            _ => 0,
        }
    }

    /// What turns the pattern of a negative value into its key, and back.
    fn negative_flip(&self) -> u64 {
        if matches!(self.kind, Type::Float(_)) && self.sign() != 0 {
            self.kind.mask()
        } else {
            self.sign()
        }
    }

    #[inline]
    pub fn key(&self, bits: u64) -> u64 {
        bits ^ if bits & self.sign() == 0 { self.sign() } else { self.negative_flip() }
    }

    pub fn bits(&self, key: u64) -> u64 {
        unkey(key, self.sign(), self.negative_flip())
    }

    pub fn holds(&self, bits: u64) -> bool {
        (self.first..=self.last).contains(&self.key(bits))
    }

    /// The cases from `first` on, in an order in which each value stays for `period` cases.
    pub(super) fn fill<W: Bits>(&self, column: &mut [W], first: u64, period: u64, simd: Simd) {
        let (count, length) = (self.count() as u64, column.len());
        let (sign, flip, mut done) = (W::cut(self.sign()), W::cut(self.negative_flip()), 0);
        while done < length {
            let case = first + done as u64;
            let place = case / period % count;
            let (run, stride) = match (count, period) {
                (1, _) => (u64::MAX, W::ZERO),
                (_, 1) => (count - place, W::ONE),
                _ => (period - case % period, W::ZERO),
            };
            let lanes = &mut column[done..][..run.min((length - done) as u64) as usize];
            done += lanes.len();
            let start = W::cut(self.first + place);
            simd.run(
                #[inline(always)]
                move || {
                    let mut key = start;
                    for lane in lanes {
                        (*lane, key) = (unkey(key, sign, flip), key.plus(stride));
                    }
                },
            );
        }
    }
}

#[inline(always)]
fn unkey<W: Bits>(key: W, sign: W, negative_flip: W) -> W {
    key ^ if key & sign == W::ZERO { negative_flip } else { sign }
}
