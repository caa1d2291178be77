//! A definition without branches is its own vector loop.

use super::{
    Accelerated,
    scalar::{Ready, evaluate, ready, shortcut, with_layout},
    vector::{Lanes, each},
};
use crate::{
    Flags, Format,
    format::{Bits, Word},
    unit::*,
};

/// What may make a [`Logic`] unit quicker still.
pub(crate) trait FastLogic: Logic {
    /// As [`Accelerated::specialised`].
    fn specialised(self, _wants_flags: bool) -> Option<Ready> {
        None
    }

    /// Whether it works in 16-bit lanes, and its result fits them, so long as its inputs do.
    fn fits_16_bit_lanes(self) -> bool {
        false
    }

    /// Fills the output and says so, if there is a cheaper way for these lanes, which raises nothing.
    fn shortcut<W: Bits>(self, _: &mut Lanes<W>) -> bool {
        false
    }
}

impl<L: FastLogic> Accelerated for L {
    fn specialised(&self, wants_flags: bool) -> Option<Ready> {
        FastLogic::specialised(*self, wants_flags)
    }

    fn map<W: Word>(&self, lanes: Lanes<W>) -> Flags {
        apply_all(*self, lanes)
    }

    fn fits_16_bit_lanes(&self) -> bool {
        FastLogic::fits_16_bit_lanes(*self)
    }

    fn map_16(&self, lanes: Lanes<u16>) -> Flags {
        apply_all(*self, lanes)
    }
}

fn apply_all<L: FastLogic, W: Bits>(logic: L, mut lanes: Lanes<W>) -> Flags {
    if logic.shortcut(&mut lanes) {
        Flags::NONE
    } else if L::RAISES {
        lanes.each(
            #[inline(always)]
            move |inputs, _, flags| logic.apply(inputs, flags),
        )
    } else {
        each!(lanes, |inputs| logic.apply(inputs, &mut Flags::default()))
    }
}

/// The definition, in a copy for each format.
macro_rules! specialised_by_format {
    () => {
        fn specialised(self, wants_flags: bool) -> Option<Ready> {
            with_layout!(self.layout.format, LAYOUT => ready(
                wants_flags,
                #[inline(always)]
                move |inputs| evaluate(&Self { layout: *LAYOUT, ..self }, inputs),
            ))
        }
    };
}

impl FastLogic for MinMax {
    fn specialised(self, wants_flags: bool) -> Option<Ready> {
        with_layout!(self.layout.format, LAYOUT => shortcut!(self, wants_flags, |[a, b, ..]| {
            let has_nan = LAYOUT.is_nan(a) | LAYOUT.is_nan(b);
            (!has_nan).then(|| (Self { layout: *LAYOUT, ..self }.of_numbers(a, b), Flags::NONE))
        }))
    }

    fn shortcut<W: Bits>(self, lanes: &mut Lanes<W>) -> bool {
        let layout = self.layout;
        let magnitude = move |x: W| layout.magnitude_of(x);
        let serves = layout.has_infinity()
            && !layout.is_nan(lanes.greatest(move |[a, b, ..]| magnitude(a).max(magnitude(b))));
        if serves {
            each!(long lanes, |[a, b, ..]| self.of_numbers(a, b));
        }
        serves
    }

    fn fits_16_bit_lanes(self) -> bool {
        self.layout.bits <= 16
    }
}

impl FastLogic for Compare {
    specialised_by_format!();

    fn shortcut<W: Bits>(self, lanes: &mut Lanes<W>) -> bool {
        let (as_f32, as_f64) =
            (|x: W| f32::from_bits(x.into() as u32), |x: W| f64::from_bits(x.into()));
        match (self.layout.format, W::BITS) {
            _ if lanes.settings.wants_flags => return false,
            (Format::F32 | Format::Tf32, 32) if self.flush || self.layout.padding != 0 => {
                let (flush, kept) = (self.flush, W::cut(self.layout.sign | self.layout.magnitude));
                let read = move |x: W| as_f32(Format::F32.layout().flush_if(flush, x & kept));
                each!(lanes, |[a, b, ..]| self.between(read(a), read(b)))
            }
            _ if self.flush => return false,
            (Format::F32, 32) => each!(lanes, |[a, b, ..]| self.between(as_f32(a), as_f32(b))),
            (Format::F64, 64) => each!(lanes, |[a, b, ..]| self.between(as_f64(a), as_f64(b))),
            _ => return false,
        };
        true
    }

    fn fits_16_bit_lanes(self) -> bool {
        self.layout.bits <= 16
    }
}

impl FastLogic for Classify {
    fn fits_16_bit_lanes(self) -> bool {
        self.0.bits <= 16
    }
}

impl FastLogic for Move {
    specialised_by_format!();

    fn fits_16_bit_lanes(self) -> bool {
        self.layout.bits <= 16
    }
}

impl FastLogic for Clamp {
    specialised_by_format!();

    fn fits_16_bit_lanes(self) -> bool {
        self.layout.bits <= 16
    }
}

impl FastLogic for CopySign {
    specialised_by_format!();

    fn fits_16_bit_lanes(self) -> bool {
        self.layout.bits <= 16
    }
}

impl FastLogic for Field {
    fn fits_16_bit_lanes(self) -> bool {
        self.shift < 16 && self.flip <= u16::MAX.into()
    }
}

impl FastLogic for Select {
    fn fits_16_bit_lanes(self) -> bool {
        true
    }
}

impl FastLogic for Constant {
    fn fits_16_bit_lanes(self) -> bool {
        self.0 <= u16::MAX.into()
    }
}

impl FastLogic for Pack {}
impl FastLogic for Raise {}
