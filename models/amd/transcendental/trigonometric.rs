//! sin and cos of an angle in turns: a cubic on each sixteenth of an eighth of a turn.

use super::{
    super::Valu,
    cubic::ROW_SHIFT,
    tables::{COS, SIN},
};
use crate::{
    Format::F32,
    Rounding::NearestEven,
    arith::Rule,
    isa::Wire,
    models::f32_bits::*,
    unit::{Operation::Mul, rule, table},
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

    let unit = table!(
        &[SIN, COS].concat(),
        ROW_SHIFT,
        |x| Angle::new(cosine, x).row() << ROW_SHIFT,
        |x, _, row, _| { Angle::new(cosine, x).interpolate(row) }
    );
    let tabled = valu.step(unit, &[x]);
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

    #[inline(always)]
    fn interpolate(self, row: [i32; 4]) -> u32 {
        let (magnitude, fraction_bits) = polynomial(self, row);
        let magnitude = select(self.is_flat(), ONE, truncate(magnitude as u32, 0, -fraction_bits));
        let is_zero = (self.reduced == 0) & !self.mirrored & !self.near_peak;
        select(is_zero, 0, select(self.negative, SIGN, 0) | magnitude)
    }
}

/// The magnitude, and its number of fraction bits. Toward a zero, more of them are kept.
#[inline(always)]
fn polynomial(angle: Angle, [c0, c1, c2, c3]: [i32; 4]) -> (i64, i32) {
    let Angle { reduced, mirrored, near_peak, .. } = angle;
    let [c0, c1, c2, c3] = [c0 as i64, c1 as i64, c2 as i64, c3 as i64];
    let (row, v) = (reduced >> 24, i64::from(reduced % (1 << 24)));
    let (t, square) = (v + i64::from(mirrored), (v >> 7) * (v >> 7));
    let inner = match near_peak {
        true => nearest((-(c2 + c3) << 24) + c3 * (((1 << 24) - 1 - v) & !63), 17),
        false => nearest((-c2 << 24) - c3 * (v & !63), 17),
    };
    // v to a multiple of 2^s; the rounding never carries beyond 20 bits.
    let rounded = |s: u32| ((v + (1 << (s - 1))) >> s).min(v >> s | 0xf_ffff) << s;
    if near_peak || row >= 2 {
        let product = c1.abs() * rounded(4);
        let linear =
            if product < 1 << 45 { nearest(product, 21) } else { 2 * nearest(product, 22) };
        let product = inner * (square >> 10);
        let bias = if product < 1 << 47 { 1 << 22 } else { 1 << 23 };
        let quadratic = ((product - bias).max(0) + (1 << 29) - 1) >> 29;
        (8 * c0 + linear * c1.signum() - 2 * quadratic, 29)
    } else if row == 1 {
        (256 * c0 + 16 * ((c1 * rounded(2)) >> 20) - nearest(inner * (square >> 10), 23), 34)
    } else {
        let width = 64 - t.leading_zeros();
        let (extra, lift) = (24u32.saturating_sub(width) & !3, (25 - width) & !3);
        let lifted = (t << lift) - i64::from(mirrored && (t << extra) % (1 << 20) == 0);
        let kept = extra.min(10);
        let quadratic = nearest(inner * (square >> (10 - kept)), 23 + kept - extra);
        (4 * ((c1 * lifted) >> (18 + lift - extra)) - quadratic, 34 + extra as i32)
    }
}

/// `x / 2^shift`, to nearest even.
#[inline(always)]
fn nearest(x: i64, shift: u32) -> i64 {
    (x + (1 << (shift - 1)) - 1 + (x >> shift & 1)) >> shift
}
