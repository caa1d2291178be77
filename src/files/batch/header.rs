//! Which column of a table holds which operand.

use super::cells;
use crate::{Result, error::Quoted, files::bad_file};

/// What a line of names says about the columns below it.
pub(super) struct Header {
    /// For each operand, its column.
    places: Vec<usize>,
    width: usize,
    delimiter: char,
    /// Whether every operand was found by its name.
    pub is_complete: bool,
}

/// A heading may go on after the name, as in `a:f32` or `x (hex)`.
fn name_in(heading: &str) -> &str {
    heading.split([':', '(', '[']).next().unwrap_or_default().trim()
}

pub(super) fn headings(line: &str) -> Vec<&str> {
    cells::columns(cells::trimmed(line)).into_iter().map(name_in).collect()
}

impl Header {
    /// Nothing, if the line names no operand. Those that it does not name take the other columns
    /// in order, if there are just as many.
    pub fn read(line: &str, names: &[String]) -> Result<Option<Self>> {
        let headings = headings(line);
        let columns_of = |name: &str| {
            let matching = |is_same: fn(&str, &str) -> bool| {
                Vec::from_iter(
                    (0..headings.len()).filter(|column| is_same(headings[*column], name)),
                )
            };
            let is_sole_spelling =
                names.iter().filter(|other| other.eq_ignore_ascii_case(name)).count() == 1;
            let exact = matching(|heading, name| heading == name);
            if exact.is_empty() && is_sole_spelling {
                matching(str::eq_ignore_ascii_case)
            } else {
                exact
            }
        };
        let mut named = Vec::new();
        for name in names {
            named.push(match columns_of(name)[..] {
                [] => None,
                [column] => Some(column),
                _ => return Err(bad_file(format_args!("two columns are called {}", Quoted(name)))),
            });
        }
        let missing = names.iter().zip(&named).find(|(_, column)| column.is_none());
        match missing {
            _ if named.iter().all(Option::is_none) => return Ok(None),
            Some((name, _)) if headings.len() != names.len() => {
                return Err(bad_file(format_args!("no column is called {}", Quoted(name))));
            }
            _ => {}
        }
        let mut others = (0..headings.len()).filter(|column| !named.contains(&Some(*column)));
        let places = named.iter().filter_map(|column| column.or_else(|| others.next())).collect();
        let (width, delimiter) = (headings.len(), cells::delimiter(cells::trimmed(line)));
        Ok(Some(Self { places, width, delimiter, is_complete: missing.is_none() }))
    }

    /// Then a line is split at one delimiter only, and those cells may hold any text.
    pub fn has_other_columns(&self) -> bool {
        self.width > self.places.len()
    }

    /// For each operand, its column.
    pub fn places(&self) -> &[usize] {
        &self.places
    }

    /// The operands on a line below it, in their own order.
    pub fn operands<'a>(&self, line: &'a str) -> Result<Vec<&'a str>> {
        let mut cells = match self.has_other_columns() {
            true if line.contains(self.delimiter) && self.delimiter != ' ' => {
                cells::columns_at(self.delimiter, line)
            }
            true => cells::columns(line),
            false => cells::operands(line)?,
        };
        while cells.len() > self.width && cells.pop_if(|last| last.is_empty()).is_some() {}
        if cells.len() != self.width {
            let (count, width) = (cells.len(), self.width);
            return Err(bad_file(format_args!(
                "the header has {width} cells, and this line {count}"
            )));
        }
        let cell = |place: &usize| match cells[*place] {
            "" => Err(bad_file(format_args!("cell {} is empty", place + 1))),
            cell => Ok(cell),
        };
        self.places.iter().map(cell).collect()
    }
}
