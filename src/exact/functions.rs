//! The mathematical functions that expressions are written in.

use std::f64::consts::PI;

use super::{real::Real, series::*};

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
    sin(a) => libm::sin(a), sin(a, 0, p);
    cos(a) => libm::cos(a), sin(a, 1, p);
    tan(a) => libm::tan(a), quotient(&sin(a, 0, p), &sin(a, 1, p), p)?;
    sinpi(a) => half_turns(a, 0.0), sinpi(a, 0, p);
    cospi(a) => half_turns(a, 1.0), sinpi(a, 1, p);
    atan(a) => libm::atan(a), atan(a, p);
    tanh(a) => libm::tanh(a), &one() - &Real::whole(2).over(&(&exp(&(a + a), p) + &one()), p);
    erf(a) => libm::erf(a), erf(a, p);
    erfc(a) => libm::erfc(a), erfc(a, p);
};

fn one() -> Real {
    Real::whole(1)
}

impl Function {
    /// It also answers to C's names, such as `fminf`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let find = |name: &str| {
            let name = match name {
                "fabs" | "fmin" | "fmax" => &name[1..],
                "ln" => "log",
                _ => name,
            };
            FUNCTIONS.iter().find(|function| function.name == name)
        };
        find(name).or_else(|| find(name.strip_suffix('f')?))
    }

    fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&self.name)
    }

    /// Whether the estimate is the true value.
    pub(super) fn is_exact(&self) -> bool {
        self.is_one_of(&["neg", "abs", "copysign", "min", "max", "clamp"])
            || self.is_step() && self.name != "fract"
    }

    pub(super) fn is_step(&self) -> bool {
        self.is_one_of(&["floor", "ceil", "trunc", "round", "rint", "fract"])
    }

    pub(super) fn is_sum(&self) -> bool {
        self.is_one_of(&["add", "sub", "fma"])
    }

    /// Whether its precise value has no error of its own.
    pub(super) fn keeps_all_digits(&self) -> bool {
        self.is_exact() || self.is_step() || self.is_sum() || self.name == "mul"
    }

    /// Whether it has a pole or a jump at zero, or its domain ends there.
    pub(super) fn jumps_at_zero(&self) -> bool {
        self.is_one_of(&["div", "rcp", "sqrt", "rsqrt", "cbrt", "pow", "log", "log2", "copysign"])
    }

    /// Whether an estimate of zero may be an underflow.
    pub(super) fn can_underflow(&self) -> bool {
        self.is_one_of(&["exp", "exp2", "erfc", "pow"])
    }
}

fn nonzero(x: &Real) -> Option<&Real> {
    (!x.is_zero()).then_some(x)
}

fn quotient(a: &Real, b: &Real, p: i64) -> Option<Real> {
    Some(a.over(nonzero(b)?, p))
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
    if quadrant < 2.0 { value } else { -value }
}
