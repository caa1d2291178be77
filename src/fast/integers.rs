//! Conversions to and from integers: one case in a 64-bit word, or many through a host float.

use std::hint::select_unpredictable;

use super::{
    Accelerated,
    scalar::{Normal, Ready, shortcut, with_layout},
    vector::{
        Lanes, by_sign,
        direction::Direction,
        each,
        host_float::{integral, widened},
        narrow::{narrow_all, narrow_inexact},
    },
};
use crate::{
    Flags,
    Format::F32,
    Rounding, Simd,
    arith::Integer,
    format::{Bits, Layout, Word},
    unit::{FromInteger, RANDOM, ToInteger},
};

impl ToInteger {
    #[inline(always)]
    fn on_normal_value(
        &self,
        from: &Layout,
        direction: &Direction<u64>,
        a: u64,
        random: u64,
    ) -> Option<(u64, Flags)> {
        let x = Normal::read(from, a)?;
        let parts = x.whole_and_fraction()?;
        let whole = direction.round(x.negative, parts, random);
        let limit = select_unpredictable(x.negative, self.to.limit(true), self.to.limit(false));
        let mut flags = Flags::NONE;
        flags.raise_if(whole > limit, Flags::INVALID);
        flags.raise_if((whole <= limit) & (parts[1] != 0), Flags::INEXACT);
        let whole = whole.min(limit);
        Some((
            select_unpredictable(x.negative, whole.wrapping_neg(), whole) & self.to.mask(),
            flags,
        ))
    }
}

impl Accelerated for ToInteger {
    fn specialised(&self, wants_flags: bool) -> Option<Ready> {
        let (unit, direction) = (*self, Direction::new(self.rounding));
        with_layout!(unit.from.format, FROM => shortcut!(unit, wants_flags, |[a, .., random]| {
            unit.on_normal_value(FROM, &direction, a, random)
        }))
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let (Self { from, flush, to, nan, rounding }, settings) = (*self, lanes.settings);
        let a = widened((from, flush), lanes.inputs[0], lanes.take_spare(), settings);
        integral(rounding, [a, lanes.inputs[RANDOM]], lanes.output, settings);
        let limits = [false, true].map(|negative| W::cut(to.limit(negative)));
        settings.lanes(&[a], lanes.output).each(
            #[inline(always)]
            move |[a, ..], rounded, flags| {
                let host = W::HOST;
                let (negative, magnitude) = (host.is_negative(a), host.magnitude_of(rounded));
                let top = W::cut(host.bias as u64 + u64::from(W::BITS - 1));
                let binade = magnitude >> host.fraction_bits;
                let significand =
                    magnitude << (W::BITS - 1 - host.fraction_bits) | W::cut(host.sign);
                let whole = significand.shr_by(top.minus(binade));
                let limit = by_sign(negative, limits);
                let saturates = (binade > top) | (whole > limit);
                flags.raise_if(saturates, Flags::INVALID);
                flags.raise_if(!saturates & (rounded != a), Flags::INEXACT);
                let whole = if saturates { limit } else { whole };
                let signed = by_sign(negative, [whole, W::ZERO.minus(whole)]) & W::cut(to.mask());
                if host.is_nan(a) { W::cut(nan) } else { signed }
            },
        )
    }
}

impl Accelerated for FromInteger {
    fn specialised(&self, wants_flags: bool) -> Option<Ready> {
        let (unit, direction) = (*self, Direction::new(self.rounder.rounding));
        let format = Some(unit.rounder.layout).filter(|layout| !layout.is_scale())?.format;
        let is_exact = unit.from.bits <= format.fraction_bits() + 1;
        with_layout!(format, TO => shortcut!(unit, wants_flags, |[a, .., random]| {
            let (negative, magnitude) = unit.from.split(a);
            // A zero is too common to leave to the definition.
            let x = Normal::scaled(negative, magnitude.max(1), 0);
            let rounded = match TO.fraction_bits >= 23 && is_exact {
                true => x.map(|x| (x.exactly(TO), Flags::NONE)),
                false => x.and_then(|x| x.round(TO, &direction, random, false)),
            };
            rounded.map(|(bits, flags)| (bits.when(magnitude != 0), flags))
        }))
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let (mut rounder, settings) = (self.rounder, lanes.settings);
        let (to, inputs, precision) = (rounder.layout, lanes.inputs, W::HOST.fraction_bits + 1);
        let is_plain = rounder.rounding == Rounding::NearestEven && !settings.wants_flags;
        // Before AVX-512, x86 converts 64-bit integers one at a time.
        let is_one_instruction = W::BITS == 32 || settings.simd > Simd::Avx2;
        if is_plain && is_one_instruction && (to.format == F32 || to.format == W::HOST.format) {
            return self.nearest(to.format == F32, lanes);
        }
        // Most integers are far smaller than their type allows.
        let digits = self.digits(&lanes, (to.fraction_bits + 1).max(16));
        if W::BITS == 64 && to.bits <= 32 && digits < 32 {
            let from = Integer { bits: self.from.bits.min(32), ..self.from };
            return lanes.in_32_bit_lanes(&|lanes| Self { from, rounder }.map(lanes));
        } else if is_plain && to.format == F32 {
            return self.nearest(true, lanes);
        }
        let convert = |lanes: Lanes<W>| match digits < W::HOST.fraction_bits {
            true => self.by_adding(lanes),
            false => self.nearest(false, lanes),
        };
        if to.format == W::HOST.format {
            // The host's conversion serves if it rounds as asked, or has nothing to round.
            let serves = is_plain || digits <= precision;
            return if serves {
                convert(lanes)
            } else {
                self.rounded(Some(rounder.rounding), lanes)
            };
        }
        if digits <= to.fraction_bits + 1 && to.bias >= to.fraction_bits as i32 && !to.is_scale() {
            // Nothing is rounded, so the cheapest rounding will do.
            rounder.rounding = Rounding::NearestEven;
        }
        let floats = lanes.take_spare();
        let (flags, has_nans) = if digits <= precision {
            convert(settings.lanes(&inputs, floats));
            narrow_all(&rounder, floats, &mut lanes)
        } else {
            self.rounded(None, settings.lanes(&inputs, floats));
            narrow_inexact(self, &rounder, floats, &mut lanes)
        };
        if !has_nans {
            return flags;
        }
        flags
            | lanes.patch_nans(
                #[inline(always)]
                move |_, flags| {
                    *flags = Flags::INVALID;
                    W::cut(to.nan)
                },
            )
    }
}

impl FromInteger {
    /// The bits of the greatest magnitude. The lanes are read only if their type has over `enough`.
    fn digits<W: Word>(&self, lanes: &Lanes<W>, enough: u32) -> u32 {
        let from = self.from;
        if from.bits <= enough {
            return from.bits;
        }
        let union: u64 = lanes.union(move |[a, ..]| from.split(a).1).into();
        u64::BITS - union.leading_zeros()
    }

    /// By the host's instruction, which rounds to nearest: to f32, or else to the host float.
    fn nearest<W: Word>(&self, to_f32: bool, mut lanes: Lanes<W>) -> Flags {
        let from = self.from;
        macro_rules! by {
            ($convert:ident, $to:expr) => {
                each!(lanes, |[a, ..]| {
                    let (negative, magnitude) = from.split(a);
                    magnitude.$convert() | W::cut($to.sign).when(negative)
                })
            };
        }
        if to_f32 { by!(unsigned_to_f32, F32.layout()) } else { by!(unsigned_to_host, W::HOST) }
    }

    /// Into the host float, for magnitudes of fewer bits than its fraction. Added to the pattern of a
    /// float whose last place is 1, an integer adds to its value.
    fn by_adding<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let (host, sign, mask) = (W::HOST, W::cut(self.from.sign()), W::cut(self.from.mask()));
        let large = W::cut(host.power_of_two(host.fraction_bits as i32) | (host.min_normal / 2));
        each!(lanes, |[a, ..]| {
            let extended = (a & mask ^ sign).minus(sign);
            W::from_host(large.plus(extended).to_host() - large.to_host())
        })
    }

    /// Rounds into the host float as asked, or to odd if `rounding` is `None`.
    fn rounded<W: Word>(&self, rounding: Option<Rounding>, mut lanes: Lanes<W>) -> Flags {
        let (from, precision) = (self.from, W::HOST.fraction_bits + 1);
        let direction = Direction::new(rounding.unwrap_or(Rounding::TowardZero));
        let odd = W::from(rounding.is_none());
        lanes.each(
            #[inline(always)]
            move |[a, .., random], _, flags| {
                let (negative, magnitude) = from.split(a);
                let zeros = magnitude.leading_zeros();
                let dropped = magnitude.shl_by(zeros) << precision;
                let kept = (magnitude & !(!W::ZERO >> precision).shr_by(zeros)).unsigned_to_host();
                flags.raise_if(dropped != W::ZERO, Flags::INEXACT);
                let rounded = direction.round(negative, [kept, dropped], random);
                rounded | odd.when(dropped != W::ZERO) | W::cut(W::HOST.sign).when(negative)
            },
        )
    }
}
