//! The elementary functions, each to about `p` significant bits.

use super::real::{MAX_BITS, Real};
use crate::arith::constants;

/// Covers what the constants and a long sum of cut terms lose.
pub(super) const GUARD_BITS: i64 = 24;

pub(super) fn pi(p: i64) -> Real {
    Real::new(constants::pi((p + GUARD_BITS) as u32), -p - GUARD_BITS)
}

pub(super) fn ln2(p: i64) -> Real {
    Real::new(constants::ln2((p + GUARD_BITS) as u32), -p - GUARD_BITS)
}

/// The sum in which term n is the one before, times `x` and the fraction `ratio(n)`.
fn sum(first: Real, x: &Real, p: i64, ratio: impl Fn(i64) -> (i64, i64)) -> Real {
    let (mut term, mut total, p) = (first.clone(), first, p + GUARD_BITS);
    let x = x.clone().cut(p);
    for (above, below) in (1..).map(ratio) {
        term = (&(&term * &x) * &Real::whole(above)).cut(p).over(&Real::whole(below), p);
        total = (&total + &term).cut(p);
        if term.is_zero() || term.size() < total.size() - p {
            break;
        }
    }
    total
}

pub(super) fn exp(x: &Real, p: i64) -> Real {
    let (ln2, limit) = (ln2(p), Real::whole(MAX_BITS));
    let x = x.clone().clamp(-&limit, limit);
    let twos = i64::try_from(x.over(&ln2, p).nearest()).expect("x was limited");
    let rest = &x - &(&ln2 * &Real::whole(twos));
    sum(Real::whole(1), &rest, p, |n| (1, n)).times_power_of_two(twos)
}

/// atanh, or with a `sign` of -1, atan. The argument must be well below 1.
fn odd_powers(x: Real, sign: i64, p: i64) -> Real {
    sum(x.clone(), &(&x * &x), p, |n| (sign * (2 * n - 1), 2 * n + 1))
}

pub(super) fn log(x: &Real, p: i64) -> Option<Real> {
    let one = Real::whole(1);
    (*x > Real::default()).then(|| {
        let twos = (x * &Real::new(3, -1)).size() - 1;
        let near_one = x.times_power_of_two(-twos);
        let half = odd_powers((&near_one - &one).over(&(&near_one + &one), p), 1, p);
        &(&half + &half) + &(&ln2(p) * &Real::whole(twos))
    })
}

/// The sine of x plus so many quarter turns.
pub(super) fn sin(x: &Real, quarters: u8, p: i64) -> Real {
    let wide = p + x.size().max(0);
    let quarter = pi(wide).times_power_of_two(-1);
    let whole = x.over(&quarter, wide).nearest();
    let rest = x - &(&quarter * &Real::new(whole.clone(), 0));
    near_quadrant(whole + quarters, rest, p)
}

/// The sine of x half turns plus so many quarter turns. Its zeros are exact.
pub(super) fn sinpi(x: &Real, quarters: u8, p: i64) -> Real {
    let whole = x.times_power_of_two(1).nearest();
    let rest = &(x - &Real::new(whole.clone(), -1)) * &pi(p);
    near_quadrant(whole + quarters, rest, p)
}

fn near_quadrant(quadrant: num_bigint::BigInt, x: Real, p: i64) -> Real {
    let (square, odd) = (&x * &x, i64::from(!quadrant.bit(0)));
    let first = if odd == 1 { x } else { Real::whole(1) };
    let value = sum(first, &square, p, |n| (-1, (2 * n + odd - 1) * (2 * n + odd)));
    if quadrant.bit(1) { -&value } else { value }
}

pub(super) fn atan(x: &Real, p: i64) -> Real {
    let one = Real::whole(1);
    let halved = |x: Real| x.over(&(&one + &(&one + &(&x * &x)).sqrt(p)), p);
    odd_powers(halved(halved(x.clone())), -1, p).times_power_of_two(2)
}

/// Whether the terms of the asymptotic series of erfc fall far enough before they grow again. The least is near e^(-x^2).
fn is_far(x: &Real, p: i64) -> bool {
    x * x > Real::whole(p + 2 * GUARD_BITS)
}

pub(super) fn erfc(x: &Real, p: i64) -> Real {
    if x.is_negative() {
        return &Real::whole(1) - &erf(x, p);
    }
    if is_far(x, p) {
        return (&erfcx(x, p) * &exp(&-&(x * x), p)).cut(p + GUARD_BITS);
    }
    let lost = i64::try_from((x * x).floor()).expect("x is not far") * 3 / 2;
    &Real::whole(1) - &erf(x, p + lost)
}

/// erfc(x) e^(x^2).
pub(super) fn erfcx(x: &Real, p: i64) -> Real {
    if x.is_negative() || !is_far(x, p) {
        return &erfc(x, p) * &exp(&(x * x), p);
    }
    let terms = sum(Real::whole(1), &Real::whole(1).over(&(x * x), p), p, |n| (1 - 2 * n, 2));
    terms.over(&(x * &pi(p).sqrt(p)), p)
}

pub(super) fn erf(x: &Real, p: i64) -> Real {
    if is_far(x, p) {
        return (&Real::whole(1) - &erfc(&x.signed(false), p)).signed(x.is_negative());
    }
    let square = x * x;
    let terms = sum(x.times_power_of_two(1), &square, p, |n| (2, 2 * n + 1));
    terms.over(&(&exp(&square, p) * &pi(p).sqrt(p)), p)
}
