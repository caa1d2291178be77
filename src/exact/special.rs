//! The special functions of CUDA's library: to about `p` bits, and as estimates where `libm` has none.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

use num_bigint::BigInt;

use super::{real::Real, series::*, to_f64};

fn whole(integer: i64) -> Real {
    Real::whole(integer)
}

pub(super) fn estimate_erfcx(x: f64) -> f64 {
    if x > 25.0 {
        let step = 0.5 / (x * x);
        let terms = (1..9).rev().fold(1.0, |rest, n| 1.0 - f64::from(2 * n - 1) * step * rest);
        return terms * FRAC_2_SQRT_PI / 2.0 / x;
    }
    let square = x * x;
    let lost = if square.is_finite() { libm::fma(x, x, -square) } else { 0.0 };
    libm::erfc(x) * libm::exp(square) * (1.0 + lost)
}

/// Halley's method on erf, or where its argument is near 1, on erfc.
pub(super) fn estimate_erfinv(y: f64) -> f64 {
    if y.abs() >= 0.5 || y.is_nan() {
        return estimate_erfcinv(1.0 - y.abs()).copysign(y);
    }
    let first = y / FRAC_2_SQRT_PI * (1.0 + PI / 12.0 * y * y);
    if y.abs() < 1e-5 { first } else { (0..2).fold(first, |x, _| halley_step(x, libm::erf(x) - y)) }
}

fn halley_step(x: f64, excess: f64) -> f64 {
    let half = libm::exp(x * x / 2.0);
    let newton = excess * half * half / FRAC_2_SQRT_PI;
    x - newton / (1.0 + x * newton)
}

pub(super) fn estimate_erfcinv(y: f64) -> f64 {
    match y {
        0.0 => f64::INFINITY,
        ..0.0 => f64::NAN,
        ..=0.5 => {
            let depth = -libm::log(y);
            let first = (depth - libm::log(PI * depth) / 2.0).sqrt();
            (0..3).fold(first, |x, _| halley_step(x, y - libm::erfc(x)))
        }
        ..1.5 => estimate_erfinv(1.0 - y),
        1.5.. => -estimate_erfcinv(2.0 - y),
        _ => y,
    }
}

/// Newton's method: on erf, or in the tail, where y may lie beyond f64, on the logarithm of erfc.
pub(super) fn erfcinv(y: &Real, p: i64) -> Option<Real> {
    let rest = &whole(1) - y;
    if rest.is_negative() {
        return erfcinv(&(&whole(2) - y), p).map(|x| -&x);
    }
    let (depth, slope, is_tail) = (-&log(y, p)?, whole(2).over(&pi(p).sqrt(p), p), y.size() < 0);
    let mut x = if is_tail { depth.sqrt(p) } else { rest.over(&slope, p) };
    loop {
        let square = &x * &x;
        let step = if is_tail {
            let scaled = erfcx(&x, p);
            &(&(&log(&scaled, p)? - &square) + &depth) * &scaled
        } else {
            &(&rest - &erf(&x, p)) * &exp(&square, p)
        };
        x = (&x + &step.over(&slope, p)).cut(p);
        // Each step doubles the right bits.
        if step.is_zero() || step.size() < x.size() - p / 2 - 8 {
            return Some(x);
        }
    }
}

/// Of the magnitude of the gamma function. There is nothing at a pole.
pub(super) fn lgamma(x: &Real, p: i64) -> Option<Real> {
    if [1, 2].iter().any(|zero| *x == whole(*zero)) {
        return Some(Real::default());
    }
    log_gamma(x, p + 4 * GUARD_BITS)
}

/// Stirling's series, once x has been raised far enough for it.
fn log_gamma(x: &Real, p: i64) -> Option<Real> {
    if *x <= Real::default() {
        let sine = sinpi(x, 0, p).signed(false);
        return Some(&(&log(&pi(p), p)? - &log(&sine, p)?) - &log_gamma(&(&whole(1) - x), p)?);
    }
    let (mut x, mut passed) = (x.clone(), whole(1));
    while x < whole(p) {
        (passed, x) = ((&passed * &x).cut(p), &x + &whole(1));
    }
    let leading = &(&(&x - &Real::new(1, -1)) * &log(&x, p)?) - &x;
    let mut total = &(&leading + &log(&pi(p).times_power_of_two(1), p)?.times_power_of_two(-1))
        - &log(&passed, p)?;
    let (mut power, step) = (whole(1).over(&x, p), whole(-1).over(&(&x * &x), p));
    // The Bernoulli number of 2k is 2k T / (4^k (4^k - 1)) in size, where T is the kth tangent number.
    for (tangent, k) in tangent_numbers(p as usize / 8).into_iter().zip(1..) {
        let divisor = &(&Real::new(1, 2 * k) - &whole(1)) * &Real::new(2 * k - 1, 2 * k);
        total = (&total + &(&power * &Real::new(tangent, 0)).over(&divisor, p)).cut(2 * p);
        power = (&power * &step).cut(p);
    }
    Some(total)
}

/// 1, 2, 16, 272 and so on, by Brent and Harvey's recurrence.
fn tangent_numbers(count: usize) -> Vec<BigInt> {
    let mut numbers = vec![BigInt::from(1)];
    (1..count).for_each(|k| numbers.push(&numbers[k - 1] * k));
    for k in 1..count {
        (k..count).for_each(|j| numbers[j] = &numbers[j - 1] * (j - k) + &numbers[j] * (j - k + 2));
    }
    numbers
}

pub(super) fn gamma(x: &Real, p: i64) -> Option<Real> {
    if let (true, Ok(count @ 1..=1024)) = (x.is_whole(), i64::try_from(x.floor())) {
        return Some((1..count).fold(whole(1), |product, factor| &product * &whole(factor)));
    }
    Some(exp(&lgamma(x, p)?, p).signed(x.is_negative() && x.floor().bit(0)))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bessel {
    J,
    Y,
    I,
}

/// Of the order 0 or 1.
pub(super) fn bessel(kind: Bessel, order: i64, x: &Real, p: i64) -> Option<Real> {
    if kind == Bessel::Y && *x <= Real::default() {
        return None;
    }
    let size = x.signed(false);
    let value = if size > whole(p) {
        hankel(kind, order, &size, p)
    } else {
        ascending(kind, order, &size, p)?
    };
    Some(if order == 1 && x.is_negative() { -&value } else { value })
}

/// The power series. For Y, each term is weighed by the logarithm and two values of the digamma function.
fn ascending(kind: Bessel, order: i64, x: &Real, p: i64) -> Option<Real> {
    let wide = p + GUARD_BITS + 2 * to_f64(x.value()) as i64;
    let half = x.times_power_of_two(-1);
    let (step, one) = ((&half * &half).signed(kind != Bessel::I), whole(1));
    let mut term = if order == 1 { half.clone() } else { one.clone() };
    let mut weight = match kind {
        Bessel::Y => &(&log(&half, wide)? + &euler(p)?).times_power_of_two(1) - &whole(order),
        _ => one.clone(),
    };
    let (mut total, floor) = (Real::default(), term.size() - wide);
    for k in 1.. {
        total = (&total + &(&term * &weight)).cut(2 * wide);
        term = (&term * &step).cut(wide).over(&whole(k * (k + order)), wide);
        if term.size() <= floor || term.is_zero() {
            break;
        }
        if kind == Bessel::Y {
            weight = &weight - &whole(2 * k + order).over(&whole(k * (k + order)), wide);
        }
    }
    Some(match kind {
        Bessel::Y => (&total - &whole(2 * order).over(x, wide)).over(&pi(p), p),
        _ => total,
    })
}

/// Euler's constant is the slope of lgamma at 1, negated.
fn euler(p: i64) -> Option<Real> {
    Some(
        -&log_gamma(&(&whole(1) + &Real::new(1, -p)), 2 * p + 2 * GUARD_BITS)?
            .times_power_of_two(p),
    )
}

/// The asymptotic series, whose least term is near e^(-2x).
fn hankel(kind: Bessel, order: i64, x: &Real, p: i64) -> Real {
    let (mut term, mut sums, p) = (whole(1), [(); 4].map(|()| Real::default()), p + GUARD_BITS);
    for k in 0..p {
        sums[k as usize % 4] = &sums[k as usize % 4] + &term;
        term = (&term * &whole(4 * order - (2 * k + 1).pow(2)))
            .over(&(x * &whole(8 * k + 8)), p)
            .cut(p);
        if term.size() < -p {
            break;
        }
    }
    let ([a, b, c, d], scale) = (&sums, (&pi(p) * x).sqrt(p));
    if kind == Bessel::I {
        return (&(&(a + c) - &(b + d)) * &exp(x, p)).over(&(&scale * &whole(2).sqrt(p)), p);
    }
    // The phase is x less an eighth of a turn, less a quarter for order 1, and another for Y.
    let quarters = 4 - order as u8 - u8::from(kind == Bessel::Y);
    let [sine, cosine] = [0, 1].map(|more| sin(x, quarters + more, p));
    (&(&(a - c) * &(&cosine + &sine)) - &(&(b - d) * &(&sine - &cosine))).over(&scale, p)
}

pub(super) fn estimate_bessel_i(order: i32, x: f64) -> f64 {
    let (size, sign) = (x.abs(), if order == 1 { x.signum() } else { 1.0 });
    // Each is summed from its least term, so that little error builds up.
    let series = |count: i32, ratio: &dyn Fn(i32) -> f64| {
        (1..count).rev().fold(1.0, |rest, k| 1.0 + ratio(k) * rest)
    };
    sign * match size {
        ..20.0 => {
            let count = if size < 1e-4 { 3 } else { 12 + 2 * size as i32 };
            (size / 2.0).powi(order)
                * series(count, &|k| size * size / f64::from(4 * k * (k + order)))
        }
        750.0.. => f64::INFINITY,
        _ => {
            let half = libm::exp(size / 2.0);
            let terms = series(30, &|k| {
                f64::from((2 * k - 1).pow(2) - 4 * order) / (f64::from(8 * k) * size)
            });
            terms / (2.0 * PI * size).sqrt() * half * half
        }
    }
}
