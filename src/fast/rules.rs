//! A rule without branches is its own vector loop.

use super::{
    Accelerated,
    vector::{Lanes, each},
};
use crate::{
    Flags,
    format::Word,
    unit::{AnyWidthRule, Inputs, Plain, Rule32, Rule64, Unit},
};

impl<F> Accelerated for Plain<F> where Self: Unit {}

impl<F: Fn(Inputs<u32>) -> u32 + Copy + Send + Sync + 'static> Accelerated for Rule32<F> {
    fn map<W: Word>(&self, lanes: Lanes<W>) -> Flags {
        lanes.in_32_bit_lanes(&|lanes| self.map_32(lanes))
    }
}

impl<F: Fn(Inputs<u32>) -> u32 + Copy> Rule32<F> {
    /// Apart from [`Accelerated::map`], so that it is compiled only once.
    fn map_32(&self, mut lanes: Lanes<u32>) -> Flags {
        let rule = self.0;
        each!(lanes, |inputs| rule(inputs))
    }
}

impl<F: Fn(Inputs) -> u64 + Copy + Send + Sync + 'static> Accelerated for Rule64<F> {
    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let rule = self.0;
        each!(lanes, |[a, b, c, d]| W::cut(rule([a.into(), b.into(), c.into(), d.into()])))
    }
}

impl<N: Accelerated, U: Accelerated> Accelerated for AnyWidthRule<N, U> {
    fn map<W: Word>(&self, lanes: Lanes<W>) -> Flags {
        if W::BITS == 32 { self.0.map(lanes) } else { self.1.map(lanes) }
    }
}
