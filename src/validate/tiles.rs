//! Captures of matrix instructions. A line is a tile: A by rows, B by columns, C and D, with tabs
//! between them.

use std::fmt::Write;

use super::capture::word_of;
use crate::{DotShape, Result, Type, files::bad_file};

/// A column for each operand, with a case for each element of the tile; and the results.
pub(super) fn parse(line: &str, shape: DotShape) -> Result<(Vec<Vec<u64>>, Vec<u64>)> {
    let cells: Vec<_> = line.trim().split('\t').collect();
    if cells.len() != 4 || shape.scales.is_some() {
        return Err(bad_file("a tile is A, B, C and D, with tabs between them and with no scales"));
    }
    let words = |place: usize, kind: Type| {
        let word = |word| {
            word_of(word, kind.bits().div_ceil(4) as usize).and_then(|_| kind.parse_hex(word))
        };
        cells[place].split_whitespace().map(word).collect::<Result<Vec<_>>>()
    };
    let [a, b, sum] = [shape.a, shape.b, shape.sum].map(Type::Float);
    let (a, b, c, d, length) =
        (words(0, a)?, words(1, b)?, words(2, sum)?, words(3, sum)?, shape.length);
    let (rows, columns) = (a.len() / length, b.len() / length);
    if [a.len(), b.len(), c.len(), d.len()]
        != [rows * length, columns * length, rows * columns, rows * columns]
    {
        let (a, b, c, d) = (a.len(), b.len(), c.len(), d.len());
        return Err(bad_file(format_args!(
            "{a}, {b}, {c} and {d} words are no tile with a K of {length}"
        )));
    }
    let of_a =
        (0..length).map(|k| (0..c.len()).map(|case| a[case / columns * length + k]).collect());
    let of_b =
        (0..length).map(|k| (0..c.len()).map(|case| b[case % columns * length + k]).collect());
    Ok((of_a.chain(of_b).chain([c.clone()]).collect(), d))
}

/// A tile of one element for each case.
pub(super) fn text(types: &[Type], operands: &[Vec<u64>], results: &[u64]) -> String {
    let (mut text, length) = (String::new(), types.len() / 2);
    for (case, result) in results.iter().enumerate() {
        for (place, (kind, column)) in types.iter().zip(operands).enumerate() {
            let ends_cell = (place + 1) % length == 0 || place == 2 * length;
            _ = write!(text, "{}{}", kind.hex(column[case]), if ends_cell { '\t' } else { ' ' });
        }
        _ = writeln!(text, "{}", types[2 * length].hex(*result));
    }
    text
}
