//! The worst error in each band, as a picture.

use std::fmt::{self, Display};

use super::{Accuracy, AccuracyReport};
use crate::query::report::measure::figure;

const LEFT: f64 = 80.0;
const TOP: f64 = 60.0;
const WIDTH: f64 = 800.0;
const HEIGHT: f64 = 320.0;
/// Okabe and Ito's, which stay apart for the colour-blind.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/// The vertical axis. With errors beyond a few ulps it is logarithmic.
#[derive(Clone, Copy)]
struct Scale {
    top: f64,
    is_logarithmic: bool,
}

impl Scale {
    fn reaching(worst: f64) -> Self {
        let is_logarithmic = worst > 16.0;
        let top = if is_logarithmic {
            (worst.log2() / 4.0).ceil() * 4.0
        } else {
            worst.max(0.5).log2().ceil().exp2()
        };
        Self { top, is_logarithmic }
    }

    fn y(self, ulps: f64) -> f64 {
        let level = if self.is_logarithmic { ulps.log2().max(0.0) } else { ulps };
        TOP + HEIGHT * (1.0 - level / self.top)
    }

    fn label(self, part: f64) -> String {
        if self.is_logarithmic { format!("2^{}", self.top * part) } else { figure(self.top * part) }
    }
}

impl AccuracyReport {
    /// An SVG of the worst error in each band, with a line for each chip.
    pub fn svg(&self) -> impl Display {
        fmt::from_fn(|f| {
            let errors =
                self.entries.iter().flat_map(|entry| &entry.bands).filter_map(|band| band.ulps);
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
                    line(entry, scale)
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
        let band = entry.bands.get((entry.bands.len() as f64 * part) as usize);
        if let Some(shown) = band.map(|band| &band.from).or(entry.bands.last().map(|band| &band.to))
        {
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
fn line(entry: &Accuracy, scale: Scale) -> String {
    let (step, mut is_drawing) = (WIDTH / entry.bands.len() as f64, false);
    let piece = |(index, band): (usize, &super::Band)| {
        let command =
            if std::mem::replace(&mut is_drawing, band.ulps.is_some()) { 'L' } else { 'M' };
        Some(format!(
            "{command}{:.1} {:.1}h{step:.2}",
            LEFT + step * index as f64,
            scale.y(band.ulps?)
        ))
    };
    entry.bands.iter().enumerate().filter_map(piece).collect()
}

fn escaped(text: impl Display) -> String {
    text.to_string()
        .replace(char::is_control, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
