//! A formula's value in f64, with a bound on its error.

use std::f64::consts::PI;

use super::{Formula, from_f64, to_f64};

/// The relative error that is allowed for each function's estimate.
pub(super) const ESTIMATE_ERROR: f64 = 8.0 * f64::EPSILON;

/// The true value is within `radius` of `centre`. A NaN with a radius may yet be a number.
#[derive(Clone, Copy, Default)]
pub(crate) struct Estimate {
    pub centre: f64,
    pub radius: f64,
    /// The least that the magnitude can be. It is finite beside an infinite centre if some step on
    /// the way went beyond the range of f64.
    pub least: f64,
}

impl Estimate {
    fn new(centre: f64, radius: f64) -> Self {
        Self { centre, radius, least: centre.abs() - radius }
    }

    /// The ends of the range that the value lies in, unless it is known exactly.
    fn ends(self) -> Option<[f64; 2]> {
        match self.centre.is_infinite() {
            true => self.least.is_finite().then(|| [self.least.copysign(self.centre); 2]),
            false => {
                (self.radius != 0.0).then(|| [-1.0, 1.0].map(|by| self.centre + by * self.radius))
            }
        }
    }
}

impl Formula {
    /// A thousand times quicker than [`Self::value`], and it says how far it can be trusted.
    pub fn estimate(&self, operands: &[f64]) -> Estimate {
        let (function, arguments) = match self {
            Self::Operand(index) => return Estimate::new(operands[*index], 0.0),
            Self::Pi => return Estimate::new(PI, PI * ESTIMATE_ERROR),
            Self::Constant(value, _) => {
                let centre = to_f64(*value);
                let is_exact = from_f64(centre) == *value;
                return if is_exact { Estimate::new(centre, 0.0) } else { rounded(centre) };
            }
            Self::Apply(function, arguments) => (function, arguments),
        };
        let estimates: [_; 3] = std::array::from_fn(|i| {
            arguments.get(i).map(|argument| argument.estimate(operands)).unwrap_or_default()
        });
        let centres = estimates.map(|estimate| estimate.centre);
        let centre = (function.estimate)(centres);
        let is_ordinary = |x: f64| x != 0.0 && x.is_finite();
        let may_be_rounded = is_ordinary(centre)
            || centre != 0.0 && centres[..arguments.len()].iter().all(|x| is_ordinary(*x))
            || centre == 0.0 && function.can_underflow() && is_ordinary(centres[0]);
        let mut estimate = match may_be_rounded && !function.is_exact() {
            true => rounded(centre),
            false => Estimate::new(centre, 0.0),
        };
        for (i, argument) in estimates.iter().enumerate() {
            let Some(ends) = argument.ends() else { continue };
            let others = ends.map(|end| {
                let mut moved = centres;
                moved[i] = end;
                (function.estimate)(moved)
            });
            let distance = |other: f64| match other {
                _ if argument.centre.is_nan() => f64::INFINITY,
                _ if other == centre || other.is_nan() && centre.is_nan() => 0.0,
                _ => (other - centre).abs().min(f64::INFINITY),
            };
            estimate.radius += distance(others[0]).max(distance(others[1]));
            estimate.least = estimate.least.min(others[0].abs()).min(others[1].abs());
        }
        if centre.is_finite() { Estimate::new(centre, estimate.radius) } else { estimate }
    }
}

/// What is known of a value that was rounded to this, and perhaps overflowed or underflowed.
fn rounded(centre: f64) -> Estimate {
    match centre {
        _ if centre.is_finite() => {
            Estimate::new(centre, (centre.abs() * ESTIMATE_ERROR).max(f64::from_bits(1)))
        }
        _ => Estimate { centre, radius: 0.0, least: f64::MAX },
    }
}
