//! Calls on one case. All that they need is worked out when the instruction is resolved, so a call
//! is one check of its types and one jump.

use smallvec::{SmallVec, smallvec};

use super::{
    Circuit, Column, ColumnMut, Element, Instruction, Operands,
    element::{Holder, holders_of},
};
use crate::{
    Flags, Result, SPECIALISES, Simd,
    fast::{scalar::Ready, vector::Settings},
    unit::Inputs,
};

pub(super) struct ScalarCalls {
    /// Without flags, and with them. Where there are none, the sets below are empty.
    ready: [Ready; 2],
    /// The holders that each operand accepts, as in [`signature`].
    operand_holders: u64,
    result_holders: u16,
    /// The count of operands, if there is one result and the functions give it.
    arity: Option<usize>,
    masks: Inputs,
    recorded: Flags,
}

/// A set of holders for each of four operands, in 16 bits each. The top bit stands for no operand.
const fn signature(sets: [u16; 4], count: usize) -> u64 {
    let (mut signature, mut place) = (0, 0);
    while place < 4 {
        signature |= (if place < count { sets[place] } else { 1 << 15 } as u64) << (16 * place);
        place += 1;
    }
    signature
}

const fn signature_of(holders: &[&Holder]) -> u64 {
    let (mut sets, mut place) = ([0; 4], 0);
    while place < holders.len() {
        sets[place] = holders[place].bit;
        place += 1;
    }
    signature(sets, holders.len())
}

impl ScalarCalls {
    /// Without `is_wired`, the circuit only declares the types.
    pub fn new(circuit: &Circuit, is_wired: bool) -> Self {
        let make = || Some([circuit.ready(false)?, circuit.ready(circuit.records_flags())?]);
        let ready = if SPECIALISES && is_wired { make() } else { None };
        let (is_ready, count) = (ready.is_some(), circuit.operands.len());
        let operands = [0, 1, 2, 3].map(|i| circuit.operands.get(i).copied());
        let never = |_| -> Ready { Box::new(|_, _, _, _| unreachable!("no call has its types")) };
        Self {
            ready: ready.unwrap_or_else(|| std::array::from_fn(never)),
            operand_holders: signature(operands.map(|kind| kind.map_or(0, holders_of)), count),
            result_holders: if is_ready { holders_of(circuit.results[0]) } else { 0 },
            arity: (is_ready && circuit.results.len() == 1).then_some(count),
            masks: operands.map(|kind| kind.map_or(0, |kind| kind.mask())),
            recorded: !circuit.hidden,
        }
    }

    #[inline(always)]
    fn run(&self, [a, b, c, d]: Inputs, wants_flags: bool) -> (u64, Flags) {
        let (bits, flags) = self.ready[usize::from(wants_flags)](a, b, c, d);
        (bits, flags & self.recorded)
    }
}

impl Instruction {
    /// The first result, for one operand or a tuple of them. See [`Element`] for the types.
    #[inline]
    pub fn eval<A: Operands, R: Element>(&self, operands: A) -> Result<R> {
        Ok(self.eval_typed(operands, false)?.0)
    }

    /// As [`Self::eval`], with the flags that were raised. Where a chip has none in hardware,
    /// they are those that IEEE 754 would raise.
    #[inline]
    pub fn eval_with_flags<A: Operands, R: Element>(&self, operands: A) -> Result<(R, Flags)> {
        self.eval_typed(operands, true)
    }

    #[inline(always)]
    fn eval_typed<A: Operands, R: Element>(
        &self,
        operands: A,
        wants_flags: bool,
    ) -> Result<(R, Flags)> {
        let (calls, raw, wanted) =
            (self.scalar(), operands.to_raw(), const { signature_of(A::HOLDERS) });
        let fits = |(i, holder): (usize, &&Holder)| !holder.is_raw || raw[i] <= calls.masks[i];
        let is_ready = calls.operand_holders & wanted == wanted
            && calls.result_holders & R::HOLDER.bit != 0
            && A::HOLDERS.iter().enumerate().all(fits);
        let (bits, flags) = match is_ready {
            true => calls.run(raw, wants_flags),
            false => self.eval_checked(A::HOLDERS, R::HOLDER, raw[0], raw[1], raw[2], raw[3])?,
        };
        Ok((R::from_raw(bits), flags))
    }

    /// The operands come apart, so that the quick path never has to put them in memory.
    #[cold]
    fn eval_checked(
        &self,
        holders: &[&Holder],
        result: &Holder,
        a: u64,
        b: u64,
        c: u64,
        d: u64,
    ) -> Result<(u64, Flags)> {
        self.check_holders(holders.iter().copied(), [result].into_iter())?;
        let mut flags = Flags::NONE;
        Ok((self.first_result(&[a, b, c, d][..holders.len()], &mut flags)?, flags))
    }

    /// As [`Self::eval_into`], for the first result alone.
    pub(crate) fn first_result(&self, operands: &[u64], flags: &mut Flags) -> Result<u64> {
        let mut results: SmallVec<[_; 2]> = smallvec![0; self.results().len()];
        self.eval_into(operands, &mut results, Some(flags))?;
        Ok(results[0])
    }

    /// Writes every result, for operands given as raw bits. If `flags` is given, those that were
    /// raised and recorded are added to it; otherwise none is worked out.
    ///
    /// ```
    /// let add = gpufloat::chip("ieee")?.instruction("add.rp.f16")?;
    /// let (mut sum, mut flags) = ([0], gpufloat::Flags::NONE);
    /// add.eval_into(&[0x3c00, 0x0001], &mut sum, Some(&mut flags))?;
    /// assert_eq!((sum, flags), ([0x3c01], gpufloat::Flags::INEXACT));
    /// # Ok::<(), gpufloat::Error>(())
    /// ```
    #[inline]
    pub fn eval_into(
        &self,
        operands: &[u64],
        results: &mut [u64],
        flags: Option<&mut Flags>,
    ) -> Result<()> {
        let calls = self.scalar();
        let raw: Inputs = std::array::from_fn(|i| operands.get(i).copied().unwrap_or(0));
        let excess = raw.iter().zip(calls.masks).fold(0, |excess, (x, mask)| excess | x & !mask);
        let raised = match results {
            [result] if calls.arity == Some(operands.len()) && excess == 0 => {
                let raised;
                (*result, raised) = calls.run(raw, flags.is_some());
                raised
            }
            _ => self.define_into(operands, results)?,
        };
        if let Some(flags) = flags {
            *flags |= raised & calls.recorded;
        }
        Ok(())
    }

    /// Runs the definition, and gives all the flags that it raised, recorded or not.
    pub(super) fn define_into(&self, operands: &[u64], results: &mut [u64]) -> Result<Flags> {
        self.check_bits(operands)?;
        self.check_result_count(results.len())?;
        let (circuit, mut flags) = (self.circuit(), Flags::NONE);
        match self.interpreter() {
            Some(interpret) => {
                let operands = Vec::from_iter(operands.chunks(1).map(Column::of));
                let mut results = Vec::from_iter(results.chunks_mut(1).map(ColumnMut::of));
                let settings = Settings { simd: Simd::Scalar, wants_flags: true };
                flags = interpret(&operands, &mut results, settings)?;
            }
            None => circuit.eval(operands, &mut flags, |wires| {
                results
                    .iter_mut()
                    .zip(&circuit.result_wires)
                    .for_each(|(bits, wire)| *bits = wires[wire.0]);
            }),
        }
        Ok(flags)
    }
}
