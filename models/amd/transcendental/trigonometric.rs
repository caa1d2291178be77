//! sin and cos of an angle in turns: a cubic on each sixteenth of an eighth of a turn.

use super::tables::{COS, SIN};
use crate::{
    Denormals,
    Format::F32,
    Rounding::{NearestEven, TowardZero},
    arith::{Event, Observer, Rounder, Rule, Value},
    models::single::fixed_point,
    unit::{Nans, Unit, plain},
};

/// Below this magnitude, sin is a product with [`ALMOST_TWO_PI`].
const SMALL_ANGLE: u64 = 0x39c0_0000;
const ALMOST_TWO_PI: u64 = 0x40c9_0fd5;
/// Closer than this to a peak, in units of 2^-31 turns, the magnitude is 1.
const FLAT_TOP: i64 = 46592;

pub(super) fn unit(cosine: bool, denormals: Denormals, nans: Nans) -> impl Unit {
    let layout = F32.layout();
    plain(move |[x, ..], observer| {
        let (exact, rounding) = match layout.magnitude_of(x) {
            magnitude if magnitude > layout.max_finite => (Value::NAN, NearestEven),
            ..SMALL_ANGLE if !cosine => {
                let angle = observer.read(layout, denormals.flushes_inputs(), x);
                (angle.mul(Value::decode(layout, ALMOST_TWO_PI)), NearestEven)
            }
            _ => (interpolate(cosine, x as u32, observer), TowardZero),
        };
        let rounder = Rounder { flush: denormals.flushes_results(), ..Rounder::new(F32, rounding) };
        rounder
            .round(exact, 0, observer)
            .unwrap_or_else(|| nans.choose(layout, layout, [x, 0, 0], observer))
    })
}

fn interpolate(cosine: bool, x: u32, observer: &mut dyn Observer) -> Value {
    let turns = i64::from(fixed_point(x, 31)) % (1 << 31);
    let (quadrant, within) = (turns >> 29, turns % (1 << 29));
    let mirrored = within >= 1 << 28;
    let angle = if mirrored { (1 << 29) - within } else { within };
    let near_peak = cosine ^ (quadrant % 2 == 1) ^ mirrored;
    let (magnitude, scale) = match angle - i64::from(mirrored) {
        ..FLAT_TOP if near_peak => {
            observer.decided_if(
                true,
                Rule::Approximation,
                "So near a peak, the unit gives exactly 1.",
            );
            (1, 0)
        }
        _ if angle == 0 => return Value::scaled(false, 0, 0),
        _ => polynomial(near_peak, mirrored, angle, observer),
    };
    let negative =
        if cosine { matches!(quadrant, 1 | 2) } else { (quadrant >= 2) != (x >> 31 == 1) };
    Value::scaled(negative, magnitude as u128, -scale)
}

/// The magnitude, and its number of fraction bits. Toward a zero, more of them are kept.
fn polynomial(
    near_peak: bool,
    mirrored: bool,
    angle: i64,
    observer: &mut dyn Observer,
) -> (i64, i32) {
    let row = (angle - i64::from(mirrored)) >> 24;
    observer.sees(Event::Row(row as usize));
    let [c0, c1, c2, c3] = if near_peak { COS } else { SIN }[row as usize].map(i64::from);
    let t = angle - (row << 24);
    let v = t - i64::from(mirrored);
    let square = (v >> 7).pow(2);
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
        let lifted = (t << lift) - i64::from(mirrored && (t << extra).trailing_zeros() >= 20);
        let kept = extra.min(10);
        let quadratic = nearest(inner * (square >> (10 - kept)), 23 + kept - extra);
        (4 * ((c1 * lifted) >> (18 + lift - extra)) - quadratic, 34 + extra as i32)
    }
}

/// `x / 2^shift`, to nearest even.
fn nearest(x: i64, shift: u32) -> i64 {
    (x + (1 << (shift - 1)) - 1 + (x >> shift & 1)) >> shift
}
