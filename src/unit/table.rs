//! An approximate unit: an operand chooses a row of coefficients, from which the result is worked.

use super::{Inputs, Unit};
use crate::{
    Flags,
    arith::{Event, Log, Observer},
};

/// The most rows that a table has.
pub(crate) const ROWS: usize = 128;

/// What a table's rule may use. It is a constant in each loop, and the definition has only integers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Host {
    Integers,
    /// Floats that round to nearest, with an fma that is one instruction.
    Fma,
}

/// A [`Table`] from `|x| argument` and `|x, argument, row, host| result`, which have no branches.
macro_rules! table {
    ($rows:expr, $shift:expr, |$x:ident| $argument:expr, |$($given:pat_param),+| $result:expr) => {
        $crate::unit::Table::new($rows, $shift, #[inline(always)] move |$x| $argument, #[inline(always)] move |$($given),+| $result)
    };
}
pub(crate) use table;

pub(crate) struct Table<const N: usize, Reduce, Finish> {
    pub columns: Columns<N>,
    pub reduce: Reduce,
    pub finish: Finish,
}

impl<const N: usize, Reduce, Finish> Table<N, Reduce, Finish>
where
    Reduce: Fn(u32) -> u32 + Copy,
    Finish: Fn(u32, u32, [i32; N], Host) -> u32 + Copy,
{
    /// The row is `argument >> shift`, which the table must have.
    pub fn new(rows: &[[i32; N]], shift: u32, reduce: Reduce, finish: Finish) -> Self {
        let column = |i| std::array::from_fn(|row| rows.get(row).map_or(0, |row| row[i]));
        let words: [[i32; ROWS]; N] = std::array::from_fn(column);
        let padded = |row| std::array::from_fn(|i| words.get(i).map_or(0, |column| column[row]));
        let columns =
            Columns { words, rows: std::array::from_fn(padded), shift, height: rows.len() };
        Self { columns, reduce, finish }
    }
}

impl<const N: usize, Reduce, Finish> Unit for Table<N, Reduce, Finish>
where
    Reduce: Fn(u32) -> u32 + Copy + Send + Sync + 'static,
    Finish: Fn(u32, u32, [i32; N], Host) -> u32 + Copy + Send + Sync + 'static,
{
    fn eval(&self, [x, ..]: Inputs, _: &mut Flags) -> u64 {
        let argument = (self.reduce)(x as u32);
        let row = self.columns.rows[self.columns.row(argument)];
        (self.finish)(x as u32, argument, std::array::from_fn(|i| row[i]), Host::Integers).into()
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        log.sees(Event::Row(self.columns.row((self.reduce)(inputs[0] as u32))));
        self.eval(inputs, &mut log.flags)
    }
}

pub(crate) struct Columns<const N: usize> {
    pub words: [[i32; ROWS]; N],
    /// The same words, a row in each 16 bytes.
    pub rows: [[i32; 4]; ROWS],
    pub shift: u32,
    pub height: usize,
}

impl<const N: usize> Columns<N> {
    #[inline(always)]
    pub fn row(&self, argument: u32) -> usize {
        debug_assert!(((argument >> self.shift) as usize) < self.height);
        (argument >> self.shift) as usize % ROWS
    }
}
