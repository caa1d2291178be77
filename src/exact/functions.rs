//! The mathematical functions that expressions are written in.

use std::f64::consts::{FRAC_1_SQRT_2, PI, SQRT_2};

use super::{real::{MAX_BITS, Real}, series::*, special::{self, Bessel::*, bessel}};

pub(crate) struct Function {
    pub name: &'static str,
    pub arity: usize,
    /// Right to a few ulps. It also settles infinities, NaNs, poles and the sign of zero.
    pub(super) estimate: fn([f64; 3]) -> f64,
    /// To about `p` bits; nothing outside the domain.
    pub(super) precise: fn(&[Real], i64) -> Option<Real>,
}

macro_rules! functions {
    ($p:ident; $($name:ident($($argument:ident),+) => $estimate:expr, $precise:expr;)*) => {
        &[$(Function {
            name: stringify!($name),
            arity: [$(stringify!($argument)),+].len(),
            estimate: |[$($argument),+, ..]| $estimate,
            precise: |arguments, #[allow(unused_variables)] $p| {
                let [$($argument),+] = arguments else { return None };
                Some($precise)
            },
        }),*]
    };
}

pub(crate) const FUNCTIONS: &[Function] = functions! { p;
    add(a, b) => a + b, a + b;
    sub(a, b) => a - b, a - b;
    mul(a, b) => a * b, a * b;
    div(a, b) => a / b, quotient(a, b, p)?;
    fma(a, b, c) => libm::fma(a, b, c), &(a * b) + c;
    neg(a) => -a, -a;
    abs(a) => a.abs(), a.signed(false);
    copysign(a, b) => a.copysign(b), a.signed(nonzero(b)?.is_negative());
    min(a, b) => libm::fminimum_num(a, b), a.min(b).clone();
    max(a, b) => libm::fmaximum_num(a, b), a.max(b).clone();
    clamp(a, b, c) => libm::fminimum_num(libm::fmaximum_num(a, b), c), a.max(b).min(c).clone();
    floor(a) => a.floor(), floor(a);
    ceil(a) => a.ceil(), -&floor(&-a);
    trunc(a) => a.trunc(), floor(&a.signed(false)).signed(a.is_negative());
    round(a) => a.round(), floor(&(&a.signed(false) + &Real::new(1, -1))).signed(a.is_negative());
    rint(a) => a.round_ties_even(), nearest_even(a);
    fract(a) => a - a.floor(), a - &floor(a);
    rcp(a) => a.recip(), quotient(&one(), a, p)?;
    sqrt(a) => a.sqrt(), root(a, p)?;
    rsqrt(a) => a.sqrt().recip(), quotient(&one(), &root(a, p)?, p)?;
    cbrt(a) => libm::cbrt(a), exp(&log(&a.signed(false), p)?.over(&Real::whole(3), p), p).signed(a.is_negative());
    pow(a, b) => libm::pow(a, b), power(a, b, p)?;
    exp(a) => libm::exp(a), exp(a, p);
    exp2(a) => libm::exp2(a), exp(&(a * &ln2(p)), p);
    expm1(a) => libm::expm1(a), &exp(a, p) - &one();
    log(a) => libm::log(a), log(a, p)?;
    log2(a) => libm::log2(a), log(a, p)?.over(&ln2(p), p);
    log1p(a) => libm::log1p(a), log(&(a + &one()), p)?;
    sin(a) => a.sin(), sin(a, 0, p);
    cos(a) => a.cos(), sin(a, 1, p);
    tan(a) => a.tan(), quotient(&sin(a, 0, p), &sin(a, 1, p), p)?;
    sinpi(a) => half_turns(a, 0.0), sinpi(a, 0, p);
    cospi(a) => half_turns(a, 1.0), sinpi(a, 1, p);
    atan(a) => libm::atan(a), atan(a, p);
    tanh(a) => libm::tanh(a), &one() - &Real::whole(2).over(&(&exp(&(a + a), p) + &one()), p);
    erf(a) => libm::erf(a), erf(a, p);
    erfc(a) => libm::erfc(a), erfc(a, p);
    fmod(a, b) => libm::fmod(a, b), a - &(b * &floor(&whole_quotient(a, b)?.signed(false)).signed(a.is_negative() != b.is_negative()));
    remainder(a, b) => libm::remainder(a, b), a - &(b * &nearest_even(&whole_quotient(a, b)?));
    fdim(a, b) => libm::fdim(a, b), (a - b).max(Real::default());
    ldexp(a, b) => libm::scalbn(a, b as i32), a.times_power_of_two(i64::try_from(b.floor()).ok()?.clamp(-MAX_BITS, MAX_BITS));
    logb(a) => if a.is_normal() || a.is_subnormal() { libm::ilogb(a).into() } else { a.abs().ln() }, Real::whole(nonzero(a)?.size() - 1);
    hypot(a, b) => libm::hypot(a, b), (&(a * a) + &(b * b)).sqrt(p);
    rcbrt(a) => libm::cbrt(a).recip(), exp(&log(&a.signed(false), p)?.over(&Real::whole(-3), p), p).signed(a.is_negative());
    exp10(a) => libm::exp10(a), exp(&(a * &log(&Real::whole(10), p)?), p);
    log10(a) => libm::log10(a), log(a, p)?.over(&log(&Real::whole(10), p)?, p);
    asin(a) => libm::asin(a), angle(a, &root(&(&one() - &(a * a)), p)?, p);
    acos(a) => libm::acos(a), angle(&root(&(&one() - &(a * a)), p)?, a, p);
    atan2(a, b) => libm::atan2(a, b), angle(nonzero(a)?, b, p);
    sinh(a) => libm::sinh(a), (&exp(a, p) - &exp(&-a, p)).times_power_of_two(-1);
    cosh(a) => libm::cosh(a), (&exp(a, p) + &exp(&-a, p)).times_power_of_two(-1);
    asinh(a) => libm::asinh(a), log(&(&a.signed(false) + &(&(a * a) + &one()).sqrt(p + (-a.size()).clamp(0, MAX_BITS / 4))), p)?.signed(a.is_negative());
    acosh(a) => if a < 1.0 { f64::NAN } else { libm::acosh(a) }, log(&(a + &root(&(&(a * a) - &one()), p)?), p)?;
    atanh(a) => libm::atanh(a), (&log(&(&one() + a), p)? - &log(&(&one() - a), p)?).times_power_of_two(-1);
    erfcx(a) => special::estimate_erfcx(a), erfcx(a, p);
    erfinv(a) => special::estimate_erfinv(a), special::erfcinv(&(&one() - a), p)?;
    erfcinv(a) => special::estimate_erfcinv(a), special::erfcinv(a, p)?;
    normcdf(a) => libm::erfc(-a * FRAC_1_SQRT_2) / 2.0, erfc(&-&(a * &Real::new(1, -1).sqrt(p)), p).times_power_of_two(-1);
    normcdfinv(a) => 0.0 - SQRT_2 * special::estimate_erfcinv(2.0 * a), -&(&Real::whole(2).sqrt(p) * &special::erfcinv(&(a + a), p)?);
    lgamma(a) => libm::lgamma(a), special::lgamma(a, p)?;
    tgamma(a) => libm::tgamma(a), special::gamma(a, p)?;
    j0(a) => libm::j0(a), bessel(J, 0, a, p)?;
    j1(a) => libm::j1(a), bessel(J, 1, a, p)?;
    y0(a) => libm::y0(a), bessel(Y, 0, a, p)?;
    y1(a) => libm::y1(a), bessel(Y, 1, a, p)?;
    cyl_bessel_i0(a) => special::estimate_bessel_i(0, a), bessel(I, 0, a, p)?;
    cyl_bessel_i1(a) => special::estimate_bessel_i(1, a), bessel(I, 1, a, p)?;
};

/// What comparisons and `?:` are made of. A comparison takes a - b too, so that sides which are equal
/// are found to be, however they were worked out.
const LOGIC: &[Function] = functions! { p;
    less(d, a, b) => f64::from(if d.is_nan() { a < b } else { d < 0.0 }), { _ = (a, b); Real::whole(d.is_negative().into()) };
    equal(d, a, b) => f64::from(d == 0.0 || d.is_nan() && a == b), { _ = (a, b); Real::whole(d.is_zero().into()) };
    choose(c, a, b) => if c != 0.0 { a } else { b }, if c.is_zero() { b } else { a }.clone();
};

fn one() -> Real {
    Real::whole(1)
}

impl Function {
    /// It also answers to C's names for f64, such as `fmin`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = match name {
            "fabs" | "fmin" | "fmax" => &name[1..],
            "ln" => "log",
            "nearbyint" => "rint",
            "scalbn" => "ldexp",
            _ => name,
        };
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// The one that has this name in C for f32, such as `fminf`.
    pub fn named_for_f32(name: &str) -> Option<&'static Self> {
        Self::named(name.strip_suffix('f')?)
    }

    /// `less`, `equal` or `choose`.
    pub fn of_logic(name: &str) -> &'static Self {
        LOGIC.iter().find(|function| function.name == name).expect("it is one of the three")
    }

    /// Whether IEEE 754 or C fixes its result, so that a compiler needs no library for it.
    pub fn is_basic(&self) -> bool {
        self.is_step() || matches!(self.name, "add" | "sub" | "mul" | "div" | "fma" | "neg" | "abs" | "copysign" | "min" | "max" | "clamp" | "rcp" | "sqrt")
    }

    /// Whether the estimate is the true value.
    pub(super) fn is_exact(&self) -> bool {
        matches!(self.name, "neg" | "abs" | "copysign" | "min" | "max" | "clamp" | "less" | "equal" | "choose" | "fmod" | "remainder" | "logb")
            || self.is_step() && self.name != "fract"
    }

    pub(super) fn is_step(&self) -> bool {
        matches!(self.name, "floor" | "ceil" | "trunc" | "round" | "rint" | "fract")
    }

    pub(super) fn is_sum(&self) -> bool {
        matches!(self.name, "add" | "sub" | "fma" | "fdim")
    }

    /// Whether its precise value has no error of its own.
    pub(super) fn keeps_all_digits(&self) -> bool {
        self.is_exact() || self.is_step() || self.is_sum() || self.name == "mul"
    }

    /// Whether it has a pole or a jump at zero, or its domain ends there.
    pub(super) fn jumps_at_zero(&self) -> bool {
        matches!(self.name, "div" | "rcp" | "sqrt" | "rsqrt" | "cbrt" | "pow" | "log" | "log2" | "log10" | "copysign" | "rcbrt" | "atan2" | "less" | "equal" | "choose")
    }

    /// Whether it has a pole, or its domain ends, at a small whole number other than zero.
    pub(super) fn ends_at_a_whole_number(&self) -> bool {
        matches!(self.name, "asin" | "acos" | "acosh" | "atanh" | "log1p" | "erfinv" | "erfcinv" | "normcdfinv")
    }

    /// Whether an estimate of zero may be an underflow.
    pub(super) fn can_underflow(&self) -> bool {
        matches!(self.name, "exp" | "exp2" | "exp10" | "erfc" | "normcdf" | "pow" | "ldexp" | "tgamma")
    }
}

fn nonzero(x: &Real) -> Option<&Real> {
    (!x.is_zero()).then_some(x)
}

fn quotient(a: &Real, b: &Real, p: i64) -> Option<Real> {
    Some(a.over(nonzero(b)?, p))
}

/// Right beyond its units, and never whole or half unless it is so in truth.
fn whole_quotient(a: &Real, b: &Real) -> Option<Real> {
    quotient(a, b, (a.size() - nonzero(b)?.size()).max(0) + 8)
}

/// That of the point (x, y), which is not the origin.
fn angle(y: &Real, x: &Real, p: i64) -> Real {
    if x.signed(false) < y.signed(false) {
        return &pi(p).times_power_of_two(-1).signed(y.is_negative()) - &atan(&x.over(y, p), p);
    }
    let half_turn = if x.is_negative() { pi(p).signed(y.is_negative()) } else { Real::default() };
    &half_turn + &atan(&y.over(x, p), p)
}

fn root(x: &Real, p: i64) -> Option<Real> {
    (!x.is_negative()).then(|| x.sqrt(p))
}

fn floor(x: &Real) -> Real {
    Real::new(x.floor(), 0)
}

fn nearest_even(x: &Real) -> Real {
    let (up, is_tie) = (x.nearest(), !x.is_whole() && x.times_power_of_two(1).is_whole());
    Real::new(&up - u8::from(is_tie && up.bit(0)), 0)
}

fn power(a: &Real, b: &Real, p: i64) -> Option<Real> {
    let magnitude = exp(&(b * &log(&a.signed(false), p)?), p);
    let is_odd = !b.times_power_of_two(-1).is_whole();
    (!a.is_negative() || b.is_whole()).then(|| magnitude.signed(a.is_negative() && is_odd))
}

/// The sine of x half turns plus so many quarter turns.
fn half_turns(x: f64, quarters: f64) -> f64 {
    let whole = (x % 2.0 * 2.0).round();
    let (rest, quadrant) = ((x % 2.0 - whole / 2.0) * PI, (whole + quarters).rem_euclid(4.0));
    let value = if quadrant % 2.0 == 0.0 { libm::sin(rest) } else { libm::cos(rest) };
    match value {
        // IEEE 754 gives the sine's zeros the sign of x, and the cosine's none.
        0.0 => 0_f64.copysign(if quarters == 0.0 { x } else { 1.0 }),
        _ if quadrant < 2.0 => value,
        _ => -value,
    }
}
