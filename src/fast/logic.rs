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
        let nans = move |[a, b, ..]: Inputs<W>| layout.nan_in_top_bit(a) | layout.nan_in_top_bit(b);
        let serves = layout.has_infinity() && lanes.union(nans) >> (W::BITS - 1) == W::ZERO;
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
        let (layout, flush) = (self.layout, self.flush);
        match (layout.format, W::BITS) {
            _ if lanes.settings.wants_flags => return false,
            (Format::F32, 32) if !flush => {
                each!(lanes, |[a, b, ..]| self.between(as_f32(a), as_f32(b)))
            }
            (Format::F64, 64) if !flush => {
                each!(lanes, |[a, b, ..]| self.between(as_f64(a), as_f64(b)))
            }
            (_, 32) if layout.bias == Format::F32.bias() && !layout.is_scale() => {
                let (shift, kept) = (32 - layout.bits, W::cut(layout.sign | layout.magnitude));
                let read = move |x: W| as_f32((x & kept).when(!layout.vanishes(flush, x)) << shift);
                each!(lanes, |[a, b, ..]| self.between(read(a), read(b)))
            }
            (_, 32) if layout.has_infinity() => {
                // At the top of an f32, these patterns keep their order, but not their NaNs.
                let read = move |x: W| {
                    let number = x.when(!layout.vanishes(flush, x)) << (32 - layout.bits);
                    let is_nan = W::cut(layout.largest).is_below(layout.magnitude_of(x));
                    as_f32(number | (!W::ZERO).when(is_nan))
                };
                each!(long lanes, |[a, b, ..]| self.between(read(a), read(b)))
            }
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
