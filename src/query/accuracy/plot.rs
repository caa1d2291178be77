//! The worst error in each band, as a picture.

use std::fmt::{self, Display};

use super::{Accuracy, AccuracyReport, Band, PlotAxis};
use crate::query::report::measure::figure;

const LEFT: f64 = 80.0;
const TOP: f64 = 60.0;
const WIDTH: f64 = 800.0;
const HEIGHT: f64 = 320.0;
/// Okabe and Ito's, which stay apart for the colour-blind.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/// The vertical axis, which has four steps. With errors beyond a few ulps, the first reaches 1 ulp and
/// the others are logarithmic.
#[derive(Clone, Copy)]
enum Scale {
    Linear { top: f64 },
    Logarithmic { doublings_per_step: f64 },
}

impl Scale {
    fn reaching(worst: f64) -> Self {
        match worst > 16.0 {
            true => Self::Logarithmic { doublings_per_step: (worst.log2() / 3.0).ceil() },
            false => Self::Linear { top: worst.max(0.5).log2().ceil().exp2() },
        }
    }

    fn y(self, ulps: f64) -> f64 {
        let part = match self {
            Self::Linear { top } => ulps / top,
            Self::Logarithmic { .. } if ulps <= 1.0 => ulps / 4.0,
            Self::Logarithmic { doublings_per_step } => {
                (1.0 + ulps.log2() / doublings_per_step) / 4.0
            }
        };
        TOP + HEIGHT * (1.0 - part)
    }

    fn label(self, part: f64) -> String {
        match self {
            Self::Linear { top } => figure(top * part),
            Self::Logarithmic { .. } if part <= 0.25 => figure(4.0 * part),
            Self::Logarithmic { doublings_per_step } => {
                format!("2^{}", (4.0 * part - 1.0) * doublings_per_step)
            }
        }
    }
}

impl Accuracy {
    fn plotted(&self) -> &[Band] {
        let is_linear = self.axis == PlotAxis::Linear && !self.linear_bands.is_empty();
        if is_linear { &self.linear_bands } else { &self.bands }
    }
}

impl AccuracyReport {
    /// An SVG of the worst error in each band, with a line for each chip.
    pub fn svg(&self) -> impl Display {
        fmt::from_fn(|f| {
            let errors =
                self.entries.iter().flat_map(Accuracy::plotted).filter_map(|band| band.ulps);
            let scale = Scale::reaching(errors.fold(0.0, f64::max));
            let height = TOP + HEIGHT + 60.0 + 18.0 * self.entries.len() as f64;
            writeln!(
                f,
                r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 960 {height}" font-family="sans-serif" font-size="13">"#
            )?;
            writeln!(f, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
            self.entries.first().map_or(Ok(()), |first| axes(f, first, scale))?;
            for (index, entry) in self.entries.iter().enumerate() {
                let colour = COLOURS[index % COLOURS.len()];
                writeln!(
                    f,
                    r#"<path fill="none" stroke-width="1.5" stroke="{colour}" d="{}"/>"#,
                    line(entry.plotted(), scale)
                )?;
                let y = TOP + HEIGHT + 60.0 + 18.0 * index as f64;
                writeln!(
                    f,
                    r#"<text x="{LEFT}" y="{y}" fill="{colour}">{}</text>"#,
                    escaped(&entry.about)
                )?;
            }
            writeln!(f, "</svg>")
        })
    }
}

fn axes(f: &mut fmt::Formatter<'_>, entry: &Accuracy, scale: Scale) -> fmt::Result {
    let (source, along) =
        (escaped(&entry.about.source), escaped(entry.along.as_deref().unwrap_or("nothing")));
    writeln!(
        f,
        r#"<text x="{LEFT}" y="32" font-size="16">{source}: the worst error in ulps, against {along}</text>"#
    )?;
    for part in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let (x, y) = (LEFT + WIDTH * part, TOP + HEIGHT * (1.0 - part));
        writeln!(f, r#"<path stroke="lightgray" d="M{LEFT} {y}h{WIDTH}M{x} {TOP}v{HEIGHT}"/>"#)?;
        writeln!(
            f,
            r#"<text x="{}" y="{}" text-anchor="end">{}</text>"#,
            LEFT - 8.0,
            y + 4.0,
            scale.label(part)
        )?;
        let bands = entry.plotted();
        let band = bands.get((bands.len() as f64 * part) as usize);
        if let Some(shown) = band.map(|band| &band.from).or(bands.last().map(|band| &band.to)) {
            writeln!(
                f,
                r#"<text x="{x}" y="{}" text-anchor="middle">{}</text>"#,
                TOP + HEIGHT + 20.0,
                shown.value
            )?;
        }
    }
    Ok(())
}

/// It breaks off where nothing was measured.
fn line(bands: &[Band], scale: Scale) -> String {
    let (step, mut is_drawing) = (WIDTH / bands.len() as f64, false);
    let piece = |(index, band): (usize, &Band)| {
        let command =
            if std::mem::replace(&mut is_drawing, band.ulps.is_some()) { 'L' } else { 'M' };
        Some(format!(
            "{command}{:.1} {:.1}h{step:.2}",
            LEFT + step * index as f64,
            scale.y(band.ulps?)
        ))
    };
    bands.iter().enumerate().filter_map(piece).collect()
}

fn escaped(text: impl Display) -> String {
    text.to_string()
        .replace(char::is_control, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
