//! sin and cos of an angle in turns: a cubic on each sixteenth of an eighth of a turn.

use super::{
    super::Valu,
    cubic::{ROW_SHIFT, jammed, near24, nearest, squared},
    tables::{COS, SIN},
};
use crate::{
    Format::F32,
    Rounding::NearestEven,
    arith::Rule,
    fast::{Mostly, RARE},
    isa::Wire,
    models::f32_bits::*,
    unit::{Host, Operation::Mul, rule, table},
};

/// Below this magnitude, sin is a product with [`ALMOST_TWO_PI`].
const SMALL_ANGLE: u32 = 0x39c0_0000;
const ALMOST_TWO_PI: u32 = 0x40c9_0fd5;
/// Closer than this to a peak, in units of 2^-31 turns, the magnitude is 1.
const FLAT_TOP: u32 = 46592;

pub(super) fn sine_or_cosine(valu: &mut Valu, cosine: bool, x: Wire) -> Wire {
    // The multiplier also gives the NaNs: an infinite angle is multiplied by zero.
    let least = if cosine { 0 } else { SMALL_ANGLE };
    let is_tabled = move |x: u32| (least..INFINITY).contains(&(x & !SIGN));
    let angle = valu.step(rule!(|[x, ..]| select(is_tabled(x), 0, x)), &[x]);
    let factor = valu.step(rule!(|[x, ..]| select(x & !SIGN == INFINITY, 0, ALMOST_TWO_PI)), &[x]);
    let mut multiply = valu.arithmetic_unit(Mul, F32);
    multiply.rounder.rounding = NearestEven;
    let product = valu.step(multiply, &[angle, factor]);

    let rows = [SIN, COS].concat();
    let any = table!(
        &rows,
        ROW_SHIFT,
        |x| Angle::new(cosine, x).row() << ROW_SHIFT,
        |x, _, row, host| {
            let angle = Angle::new(cosine, x);
            angle.signed(select(
                angle.is_near_zero(),
                angle.near_zero(row),
                angle.away_from_zero(row, host),
            ))
        }
    );
    let common = table!(
        &rows,
        ROW_SHIFT,
        |x| Angle::new(cosine, x).row() << ROW_SHIFT,
        |x, _, row, host| {
            let angle = Angle::new(cosine, x);
            select(
                angle.is_near_zero() & is_tabled(x),
                RARE,
                angle.signed(angle.away_from_zero(row, host)),
            )
        }
    );
    let tabled = valu.step(Mostly { common, any }, &[x]);
    let text = "So near a peak, the unit gives exactly 1.";
    valu.circuit.remark(Rule::Approximation, text, &[x], move |[x, ..]| {
        is_tabled(x as u32) && Angle::new(cosine, x as u32).is_flat()
    });
    let choose = rule!(|[x, tabled, product, _]| select(is_tabled(x), tabled, product));
    valu.step(choose, &[x, tabled, product])
}

/// An angle, brought into the first eighth of a turn.
#[derive(Clone, Copy)]
struct Angle {
    /// In units of 2^-31 turns; one less if it was mirrored.
    reduced: u32,
    mirrored: bool,
    near_peak: bool,
    negative: bool,
}

impl Angle {
    #[inline(always)]
    fn new(cosine: bool, x: u32) -> Self {
        let turns = fixed_point(x, 31);
        let (quadrant, mirrored) = ((turns >> 29) + u32::from(cosine), turns >> 28 & 1 == 1);
        Self {
            reduced: select(mirrored, !turns, turns) % (1 << 28),
            mirrored,
            near_peak: (quadrant & 1 == 1) ^ mirrored,
            negative: (quadrant & 2 == 2) ^ (!cosine & (x & SIGN != 0)),
        }
    }

    #[inline(always)]
    fn row(self) -> u32 {
        (self.reduced >> 24) + select(self.near_peak, SIN.len() as u32, 0)
    }

    #[inline(always)]
    fn is_flat(self) -> bool {
        self.near_peak & (self.reduced < FLAT_TOP)
    }

    /// In the first two rows, more bits are kept.
    #[inline(always)]
    fn is_near_zero(self) -> bool {
        self.row() < 2
    }

    /// An exact zero is positive.
    #[inline(always)]
    fn signed(self, magnitude: u32) -> u32 {
        let is_zero = (self.reduced == 0) & !self.mirrored & !self.near_peak;
        select(is_zero, 0, select(self.negative, SIGN, 0) | magnitude)
    }

    /// The offset within the row.
    #[inline(always)]
    fn offset(self) -> u32 {
        self.reduced % (1 << 24)
    }

    /// The offset to a multiple of `2^shift`; the rounding never carries beyond 20 bits.
    #[inline(always)]
    fn rounded(self, shift: u32) -> u32 {
        let v = self.offset();
        ((v + (1 << (shift - 1))) >> shift).min(v >> shift | 0xf_ffff) << shift
    }

    /// The factor of the offset's square. c2 is never positive, and c3 only near a peak.
    #[inline(always)]
    fn inner(self, c2: i32, c3: i32) -> u32 {
        let start = -c2 - if self.near_peak { c3 } else { 0 };
        let along = select(self.near_peak, !self.offset() % (1 << 24), self.offset()) >> 6;
        ((start as u32) << 7) + nearest(c3.unsigned_abs() * along, 11)
    }

    #[inline(always)]
    fn away_from_zero(self, [c0, c1, c2, c3]: [i32; 4], host: Host) -> u32 {
        let linear = near24(c1.unsigned_abs(), self.rounded(4), 21, host);
        let product = jammed(self.inner(c2, c3), squared(self.offset() >> 7, 5), 21);
        // The product loses half of its 24th bit, and is then rounded up.
        let quadratic = (product + select(product < 1 << 26, 255 - 2, 255 - 4)) >> 8;
        let sum = 8 * c0 + if self.near_peak { -linear } else { linear } - 2 * quadratic as i32;
        select(self.is_flat(), ONE, truncate(sum as u32, 0, -29))
    }

    #[inline(always)]
    fn near_zero(self, [c0, c1, c2, c3]: [i32; 4]) -> u32 {
        let (inner, c0, c1) = (i64::from(self.inner(c2, c3)), i64::from(c0), i64::from(c1));
        let square = i64::from(self.offset() >> 7).pow(2);
        let (magnitude, fraction_bits) = if self.row() == 1 {
            let linear = (c1 * i64::from(self.rounded(2))) >> 20;
            (256 * c0 + 16 * linear - nearest_wide(inner * (square >> 10), 23), 34)
        } else {
            let t = self.offset() + u32::from(self.mirrored);
            let width = 32 - t.leading_zeros();
            let (extra, lift) = (24u32.saturating_sub(width) & !3, (25 - width) & !3);
            let lifted =
                (t << lift) - u32::from(self.mirrored && (t << extra).is_multiple_of(1 << 20));
            let kept = extra.min(10);
            let quadratic = nearest_wide(inner * (square >> (10 - kept)), 23 + kept - extra);
            (4 * ((c1 * i64::from(lifted)) >> (18 + lift - extra)) - quadratic, 34 + extra as i32)
        };
        truncate(magnitude as u32, 0, -fraction_bits)
    }
}

/// `x / 2^shift`, to nearest even.
#[inline(always)]
fn nearest_wide(x: i64, shift: u32) -> i64 {
    (x + (1 << (shift - 1)) - 1 + (x >> shift & 1)) >> shift
}
