//! The true value of a formula, against which results are measured.

mod estimate;
#[rustfmt::skip]
mod functions;
mod real;
mod series;
mod special;

use estimate::ESTIMATE_ERROR;
pub(crate) use estimate::Estimate;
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

/// Real arithmetic on operands, with no rounding.
#[derive(Clone)]
pub(crate) enum Formula {
    Operand(usize),
    /// With its digits, where the value may not hold them all.
    Constant(Value, Option<Digits>),
    Pi,
    Apply(&'static Function, Vec<Formula>),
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
        self.snapped(operands).settle(operands, |_, later| Some(later.rounded(RIGHT_BITS)))
    }

    /// Whether it is one function of one operand, with no jump or kink but at zero or at a pole.
    pub fn is_smooth(&self) -> bool {
        matches!(self, Self::Apply(function, arguments) if matches!(arguments[..], [Self::Operand(_)]) && !function.is_step())
    }

    /// How many functions and operands it is made of.
    pub fn size(&self) -> usize {
        let Self::Apply(_, arguments) = self else { return 1 };
        1 + arguments.iter().map(Self::size).sum::<usize>()
    }

    /// As [`Self::value`], but slower: it also tells a short value from one that is a hair away.
    pub fn strict_value(&self, operands: &[Value]) -> Option<Value> {
        self.snapped(operands).settle_strictly(operands)
    }

    /// Some functions jump at a zero or a tie, where the last bits of an inexact argument would
    /// decide: `floor(0.1 * 10)`. So an argument of theirs whose true value is short becomes that.
    fn snapped(&self, operands: &[Value]) -> Self {
        let Self::Apply(function, arguments) = self else { return self.clone() };
        let snap = |argument: &Self| {
            let argument = argument.snapped(operands);
            let is_zero = |value: &Value| value.kind == Kind::Zero;
            let is_short = |value: &Value| value.significand as u64 == 0 && value.exponent < 64;
            let value = match argument.is_exact() {
                false if function.is_step() => argument.settle_strictly(operands).filter(is_short),
                false if function.jumps_at_zero() => {
                    argument.settle(operands, |_, later| Some(later.clone())).filter(is_zero)
                }
                _ => None,
            };
            value.map_or(argument, |value| Self::Constant(value, None))
        };
        Self::Apply(function, arguments.iter().map(snap).collect())
    }

    /// Whether long arithmetic gives it with no error at any precision.
    fn is_exact(&self) -> bool {
        match self {
            Self::Operand(_) => true,
            Self::Constant(_, digits) => digits.as_ref().is_none_or(|digits| digits.fives >= 0),
            Self::Pi => false,
            Self::Apply(function, arguments) => {
                function.keeps_all_digits() && arguments.iter().all(Self::is_exact)
            }
        }
    }

    fn settle_strictly(&self, operands: &[Value]) -> Option<Value> {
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
        let (mut earlier, mut agreed) = (self.at(operands, PRECISIONS[0], &mut false)?, None);
        let mut shrinks = false;
        for precision in &PRECISIONS[1..] {
            let mut has_cancelled = false;
            let later = self.at(operands, *precision, &mut has_cancelled)?;
            match (&earlier, &later) {
                // Digits that were not worked out may differ.
                _ if has_cancelled && PRECISIONS.last() != Some(precision) => {}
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
            shrinks = !matches!((&earlier, &later), (Number::Ordinary(a), Number::Ordinary(b)) if b.size() > a.size() - precision / 4);
            earlier = later;
        }
        match (agreed, earlier) {
            (Some(real), _) => Some(real.value()),
            (_, Number::Ordinary(last)) if last.size() > -PRECISIONS[4] || !shrinks => None,
            _ => Some(from_f64(0.0)),
        }
    }

    /// Sets `has_cancelled` if inexact terms of a sum leave nothing, or an inexact argument meets the end of a domain.
    fn at(&self, operands: &[Value], precision: i64, has_cancelled: &mut bool) -> Option<Number> {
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
        let are_exact = arguments.iter().all(Self::is_exact);
        let arguments = arguments.iter().map(|x| x.at(operands, precision, has_cancelled));
        let arguments = arguments.collect::<Option<Vec<_>>>()?;
        let estimate_from = |to_f64: fn(&Number) -> f64| {
            (function.estimate)(std::array::from_fn(|i| arguments.get(i).map_or(0.0, to_f64)))
        };
        let estimate = estimate_from(Number::f64);
        let mut result = || {
            let reals: Option<Vec<_>> = arguments.iter().map(Number::real).collect();
            match reals.and_then(|reals| (function.precise)(&reals, precision)) {
                None => {
                    let is_at_end = function.ends_at_a_whole_number()
                        && [1.0, 2.0].contains(&arguments[0].f64().abs());
                    *has_cancelled |= is_at_end && !are_exact;
                    Number::chosen(estimate_from(Number::within_f64), &arguments)
                }
                Some(real) if real.is_zero() => {
                    *has_cancelled |= function.is_sum() && !self.is_exact();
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
}

impl Number {
    fn of(value: Value) -> Self {
        let ordinary = Real::of(value).filter(|_| value.kind == Kind::Finite);
        ordinary.map_or_else(|| Self::Special(to_f64(value)), Self::Ordinary)
    }

    /// The result of a function that met an infinity, a NaN or a pole. It may be one of the
    /// arguments, as in `min(0.1, inf)`, and then has all its digits.
    fn chosen(result: f64, arguments: &[Self]) -> Self {
        match arguments.iter().find(|x| x.within_f64().abs() == result.abs() && result.abs() != 1.0)
        {
            Some(Self::Ordinary(real)) => Self::Ordinary(real.signed(result < 0.0)),
            _ => Self::of(from_f64(result)),
        }
    }

    /// As [`Self::f64`], but an ordinary value never becomes zero or infinite.
    fn within_f64(&self) -> f64 {
        match self {
            Self::Ordinary(_) => {
                self.f64().abs().clamp(f64::from_bits(1), f64::MAX).copysign(self.f64())
            }
            Self::Special(special) => *special,
        }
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
