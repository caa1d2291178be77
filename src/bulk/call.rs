//! Chooses the way through one slice call, and shares it among threads.

use super::{dot, in_parallel, lookup, runner::run_circuit};
use crate::{
    Flags, Instruction, Result, Simd,
    fast::vector::Settings,
    isa::{Column, ColumnMut, Columns, Holder},
};

/// Fewer elements would not pay for a thread.
const THREADED: usize = 1 << 18;
/// The elements that a thread takes at a time. Small shares let one that starts late do less.
const SHARE: usize = 1 << 15;

/// A call whose columns have been checked.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub instruction: &'a Instruction,
    pub settings: Settings,
    pub threads: usize,
    pub length: usize,
}

impl Call<'_> {
    pub fn run(self, operands: &[Column], results: &mut [ColumnMut]) -> Result<Flags> {
        let Self { instruction, settings, length, .. } = self;
        let takes_shortcuts = || {
            let holders = operands
                .iter()
                .map(|column| column.holder)
                .chain(results.iter().map(|column| column.holder));
            let kinds = instruction.operands().iter().chain(instruction.results());
            let is_tight = holders.zip(kinds).all(|(holder, kind)| holder.bytes == kind.size());
            is_tight && settings.simd != Simd::Scalar && !settings.wants_flags
        };
        if let Some(element) = instruction.plan().element.as_ref().filter(|_| takes_shortcuts()) {
            return self.unpacked(element, operands, &mut results[0]);
        }
        let table = (lookup::pays(instruction, length, settings.simd) && takes_shortcuts())
            .then(|| lookup::table(instruction, settings));
        let least = if instruction.interpreter().is_some() { SHARE } else { THREADED };
        if length <= least || self.threads == 1 {
            return self.share(table, operands, results);
        }
        let mut result_shares: Vec<_> =
            results.iter_mut().map(|column| column.slice(0..length).chunks(SHARE)).collect();
        let shares = (0..length).step_by(SHARE).map(|start| {
            let range = start..length.min(start + SHARE);
            let operands: Vec<_> =
                operands.iter().map(|column| column.slice(range.clone())).collect();
            (operands, result_shares.iter_mut().flat_map(Iterator::next).collect::<Vec<_>>())
        });
        let flags = in_parallel(self.threads, shares, |(operands, mut results)| {
            self.share(table, &operands, &mut results)
        });
        flags.into_iter().try_fold(Flags::NONE, |all, flags| Ok(all | flags?))
    }

    /// A column of pairs is a column of single values, twice as long.
    fn unpacked(
        self,
        element: &Instruction,
        operands: &[Column],
        results: &mut ColumnMut,
    ) -> Result<Flags> {
        let operands = Columns::from_iter(
            operands
                .iter()
                .zip(element.operands())
                .map(|(column, kind)| Column { holder: Holder::smallest(*kind), ..*column }),
        );
        let results =
            ColumnMut { holder: Holder::smallest(element.results()[0]), bytes: results.bytes };
        Call { instruction: element, length: results.len(), ..self }.run(&operands, &mut [results])
    }

    fn share(
        self,
        table: Option<&[u64]>,
        operands: &[Column],
        results: &mut [ColumnMut],
    ) -> Result<Flags> {
        let Self { instruction, settings, .. } = self;
        let circuit = instruction.circuit();
        let flags = if let Some(table) = table {
            lookup::look_up(table, operands, &mut results[0]);
            Flags::NONE
        } else if let Some(unit) = circuit.dot_unit().filter(|_| settings.simd != Simd::Scalar) {
            dot::run(unit, operands, &mut results[0], settings.simd);
            Flags::NONE
        } else if let Some(interpreter) = instruction.interpreter() {
            interpreter(operands, results, settings)?
        } else {
            run_circuit(instruction, operands, results, settings)
        };
        Ok(flags & !circuit.hidden)
    }
}
