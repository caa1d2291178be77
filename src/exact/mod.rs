//! The true value of a formula, against which results are measured.

#[rustfmt::skip]
mod functions;
mod real;
mod series;

use std::f64::consts::PI;

pub(crate) use functions::{FUNCTIONS, Function};
use real::Real;

use crate::{
    Flags,
    Format::F64,
    Rounding,
    arith::{Kind, Rounder, Value},
    text::Digits,
};

/// A true value is right to this many bits, which is 59 beyond f64's.
pub(crate) const RIGHT_BITS: i64 = 112;
/// The working precisions. The last outlasts any cancellation within the range of f64.
const PRECISIONS: [i64; 6] = [160, 320, 640, 1280, 2560, 5120];
/// The relative error that is allowed for each function's estimate.
const ESTIMATE_ERROR: f64 = 8.0 * f64::EPSILON;

/// Real arithmetic on operands, with no rounding.
#[derive(Clone)]
pub(crate) enum Formula {
    Operand(usize),
    /// With its digits, where the value may not hold them all.
    Constant(Value, Option<Digits>),
    Pi,
    Apply(&'static Function, Vec<Formula>),
}

/// The true value is within `radius` of `centre`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Estimate {
    pub centre: f64,
    pub radius: f64,
}

/// A finite, nonzero value, or else what an f64 makes of it.
#[derive(Clone)]
enum Number {
    Ordinary(Real),
    Special(f64),
}

impl Formula {
    /// The value, right to [`RIGHT_BITS`]. There is none if it depends on how far out of reach
    /// another one lies, as `log(exp(1e30))` does.
    pub fn value(&self, operands: &[Value]) -> Option<Value> {
        self.settle(operands, |_, later| Some(later.rounded(RIGHT_BITS)))
    }

    /// As [`Self::value`], but slower: it also tells a short value from one that is a hair away.
    pub fn strict_value(&self, operands: &[Value]) -> Option<Value> {
        let hair = |x: &Real| (x - &x.rounded(RIGHT_BITS)).rounded(8);
        self.settle(operands, |earlier, later| {
            (hair(earlier) == hair(later)).then(|| later.clone())
        })
    }

    /// Raises the precision until two results in a row agree, and `conclude` is content with them. A
    /// value that shrinks at each is zero.
    fn settle(
        &self,
        operands: &[Value],
        conclude: impl Fn(&Real, &Real) -> Option<Real>,
    ) -> Option<Value> {
        let (mut earlier, mut agreed) = (self.at(operands, PRECISIONS[0])?, None);
        for precision in &PRECISIONS[1..] {
            let later = self.at(operands, *precision)?;
            match (&earlier, &later) {
                (Number::Ordinary(a), Number::Ordinary(b)) if a == b => return Some(b.value()),
                (Number::Ordinary(a), Number::Ordinary(b))
                    if a.rounded(RIGHT_BITS) == b.rounded(RIGHT_BITS) =>
                {
                    if let Some(real) = conclude(a, b) {
                        return Some(real.value());
                    }
                    agreed = Some(b.rounded(RIGHT_BITS));
                }
                (Number::Special(_), Number::Special(b)) => return Some(from_f64(*b)),
                _ => {}
            }
            earlier = later;
        }
        match (agreed, earlier) {
            (Some(real), _) => Some(real.value()),
            (_, Number::Ordinary(last)) if last.size() > -PRECISIONS[4] => None,
            _ => Some(from_f64(0.0)),
        }
    }

    fn at(&self, operands: &[Value], precision: i64) -> Option<Number> {
        let (function, arguments) = match self {
            Self::Operand(index) => return Some(Number::of(operands[*index])),
            Self::Constant(value, Some(digits)) if value.kind == Kind::Finite => {
                let magnitude = Real::of_digits(digits, precision);
                return Some(Number::Ordinary(magnitude.signed(value.negative)));
            }
            Self::Constant(value, _) => return Some(Number::of(*value)),
            Self::Pi => return Some(Number::Ordinary(series::pi(precision))),
            Self::Apply(function, arguments) => (function, arguments),
        };
        let arguments = arguments.iter().map(|x| x.at(operands, precision));
        let arguments = arguments.collect::<Option<Vec<_>>>()?;
        let estimate =
            (function.estimate)(std::array::from_fn(|i| arguments.get(i).map_or(0.0, Number::f64)));
        let result = || {
            let reals: Option<Vec<_>> = arguments.iter().map(Number::real).collect();
            match reals.and_then(|reals| (function.precise)(&reals, precision)) {
                None => Number::of(from_f64(estimate)),
                Some(real) if real.is_zero() => {
                    Number::Special(if estimate == 0.0 { estimate } else { 0.0 })
                }
                Some(real) => Number::Ordinary(real),
            }
        };
        // An argument that is out of reach lies anywhere from there to its limit, zero or infinity,
        // which is what the estimate took it for. So the result counts only if both ends agree.
        match arguments.iter().filter(|x| x.is_out_of_reach()).count() {
            0 => Some(result()),
            1 if !estimate.is_nan() => Some(result()).filter(|result| result.is_like(estimate)),
            _ => None,
        }
    }

    /// A thousand times quicker than [`Self::value`], and it says how far it can be trusted.
    pub fn estimate(&self, operands: &[f64]) -> Estimate {
        let (function, arguments) = match self {
            Self::Operand(index) => return Estimate { centre: operands[*index], radius: 0.0 },
            Self::Pi => return Estimate { centre: PI, radius: PI * ESTIMATE_ERROR },
            Self::Constant(value, _) => {
                let centre = to_f64(*value);
                let radius = if from_f64(centre) == *value { 0.0 } else { ESTIMATE_ERROR };
                return Estimate { centre, radius: radius * centre.abs().min(f64::MAX) };
            }
            Self::Apply(function, arguments) => (function, arguments),
        };
        let estimates: [_; 3] = std::array::from_fn(|i| {
            arguments.get(i).map(|argument| argument.estimate(operands)).unwrap_or_default()
        });
        let centres = estimates.map(|estimate| estimate.centre);
        let centre = (function.estimate)(centres);
        let mut radius = if centre.is_finite() && !function.is_exact() {
            centre.abs() * ESTIMATE_ERROR
        } else {
            0.0
        };
        for (i, argument) in estimates.iter().enumerate().filter(|(_, x)| x.radius != 0.0) {
            let moved = |by: f64| {
                let mut centres = centres;
                centres[i] += by;
                match (function.estimate)(centres) {
                    other if other == centre || other.is_nan() && centre.is_nan() => 0.0,
                    other => (other - centre).abs().min(f64::INFINITY),
                }
            };
            radius += moved(argument.radius).max(moved(-argument.radius));
        }
        Estimate { centre, radius }
    }
}

impl Number {
    fn of(value: Value) -> Self {
        let ordinary = Real::of(value).filter(|_| value.kind == Kind::Finite);
        ordinary.map_or_else(|| Self::Special(to_f64(value)), Self::Ordinary)
    }

    fn is_out_of_reach(&self) -> bool {
        matches!(self, Self::Ordinary(real) if real.value().is_out_of_reach())
    }

    /// Whether it is this limit, as nearly as can be told.
    fn is_like(&self, limit: f64) -> bool {
        match self {
            Self::Ordinary(_) if limit.is_normal() => {
                (self.f64() / limit - 1.0).abs() < ESTIMATE_ERROR
            }
            Self::Ordinary(_) => self.is_out_of_reach() && self.f64() == limit,
            Self::Special(special) => *special == limit,
        }
    }

    fn real(&self) -> Option<Real> {
        match self {
            Self::Ordinary(real) => Some(real.clone()),
            Self::Special(special) => (*special == 0.0).then(Real::default),
        }
    }

    fn f64(&self) -> f64 {
        match self {
            Self::Ordinary(real) => to_f64(real.value()),
            Self::Special(special) => *special,
        }
    }
}

pub(crate) fn to_f64(value: Value) -> f64 {
    let bits = Rounder::new(F64, Rounding::NearestEven).round(value, 0, &mut Flags::default());
    bits.map_or(f64::NAN, f64::from_bits)
}

pub(crate) fn from_f64(x: f64) -> Value {
    Value::decode(F64.layout(), x.to_bits())
}

pub(crate) fn pi() -> Value {
    series::pi(PRECISIONS[0]).value()
}

/// a - b, of finite values.
pub(crate) fn difference(a: Value, b: Value) -> Option<Value> {
    Some((&Real::of(a)? - &Real::of(b)?).value())
}
