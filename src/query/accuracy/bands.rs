//! Divides the range of one operand into bands, in both ways that a plot can lay it out.

use std::str::FromStr;

use serde::Serialize;

use crate::{
    Error, Result,
    query::{Shown, search::Axis},
    simd::DefaultEnvironment,
};

const BAND_BITS: u32 = 9;
const MAX_BANDS: usize = 1 << BAND_BITS;
/// Over a wider ratio of magnitudes, a linear axis shows little but the largest.
const MAX_LINEAR_RATIO: f64 = 1024.0;

/// How a plot lays out its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PlotAxis {
    /// Each step holds equally many bit patterns, so it is about logarithmic.
    Patterns,
    /// Each step is equally wide.
    Linear,
}

impl FromStr for PlotAxis {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "patterns" => Ok(Self::Patterns),
            "linear" => Ok(Self::Linear),
            _ => Err(Error::unknown("axis", name, ["patterns", "linear"])),
        }
    }
}

/// Neighbouring values of one operand.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Band {
    /// The lowest.
    pub from: Shown,
    /// The highest.
    pub to: Shown,
    /// The worst error in ulps, if any case was measured.
    pub ulps: Option<f64>,
}

/// One of something for the bands of patterns, and one for the linear ones.
pub(super) type Both<T> = [T; 2];

/// The worst error in ulps in each band, or a negative number.
pub(super) fn unmeasured() -> Both<Vec<f64>> {
    [(); 2].map(|()| vec![-1.0; MAX_BANDS])
}

pub(super) struct Banding {
    /// Which operand it divides.
    pub place: usize,
    axis: Axis,
    /// How far a key shifts right to give its band of patterns.
    shift: u32,
    /// The first key of each linear band.
    starts: Vec<u64>,
}

impl Banding {
    /// Along the first operand that varies.
    pub fn new(axes: &[Axis]) -> Option<Self> {
        let (place, &axis) = axes.iter().enumerate().find(|(_, axis)| axis.count() > 1)?;
        let shift = (64 - (axis.last - axis.first).leading_zeros()).saturating_sub(BAND_BITS);
        let _environment = DefaultEnvironment::enter();
        let starts = axis.span().map_or(Vec::new(), |span| {
            // No band is narrower than the gaps between values, or some would hold none.
            let count = (((span.high - span.low) / span.widest_gap()) as usize).clamp(1, MAX_BANDS);
            let later = (1..count).map(|band| span.key_at(band as f64 / count as f64));
            let mut starts = Vec::from_iter([axis.first].into_iter().chain(later));
            starts.dedup();
            starts
        });
        Some(Self { place, axis, shift, starts })
    }

    pub fn bands_of(&self, bits: u64) -> Both<usize> {
        let key = self.axis.key(bits);
        let linear = self.starts.partition_point(|start| *start <= key).saturating_sub(1);
        [((key - self.axis.first) >> self.shift) as usize, linear]
    }

    pub fn bands(&self, worst: &Both<Vec<f64>>) -> Both<Vec<Band>> {
        let Self { axis, shift, .. } = *self;
        let of_patterns =
            (0..=(axis.last - axis.first) >> shift).map(|it| axis.first + (it << shift));
        let shown = |key| Shown::new(axis.kind, axis.bits(key));
        let bands = |starts: &[u64], worst: &[f64]| {
            let band = |(index, (start, ulps)): (usize, (&u64, &f64))| Band {
                from: shown(*start),
                to: shown(starts.get(index + 1).map_or(axis.last, |next| next - 1)),
                ulps: (*ulps >= 0.0).then_some(ulps.min(f64::MAX)),
            };
            starts.iter().zip(worst).enumerate().map(band).collect()
        };
        [bands(&Vec::from_iter(of_patterns), &worst[0]), bands(&self.starts, &worst[1])]
    }

    /// A range that holds zero is taken to be about the magnitudes from 1 up.
    pub fn suited_axis(&self) -> PlotAxis {
        let suits_linear = self.axis.span().is_some_and(|span| {
            let (low, high) = (span.low.abs(), span.high.abs());
            let least = if span.low <= 0.0 && span.high >= 0.0 { 1.0 } else { low.min(high) };
            low.max(high) <= least * MAX_LINEAR_RATIO
        });
        if suits_linear { PlotAxis::Linear } else { PlotAxis::Patterns }
    }
}
