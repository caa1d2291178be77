//! Text in aligned columns.

use std::fmt::{self, Display};

/// A column with nothing under its heading is left out.
#[derive(Default)]
pub(crate) struct Table {
    indent: usize,
    has_headings: bool,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(headings: &[impl ToString]) -> Self {
        Self {
            indent: 0,
            has_headings: true,
            rows: vec![headings.iter().map(ToString::to_string).collect()],
        }
    }

    pub fn indented(indent: usize) -> Self {
        Self { indent, ..Self::default() }
    }

    pub fn row(&mut self, cells: &[&dyn Display]) {
        self.row_of(cells);
    }

    pub fn row_of(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            let widths = || {
                self.rows.iter().map(|row| row.get(column).map_or(0, |cell| cell.chars().count()))
            };
            let is_empty = widths().skip(self.has_headings.into()).max() == Some(0);
            widths().max().filter(|_| !is_empty)
        };
        let widths: Vec<_> =
            (0..self.rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
        for row in &self.rows {
            let cells = row
                .iter()
                .zip(&widths)
                .filter_map(|(cell, width)| Some(format!("{cell:0$}", (*width)?)));
            writeln!(f, "{:1$}{2}", "", self.indent, crate::query::joined(cells, "  ").trim_end())?;
        }
        Ok(())
    }
}
