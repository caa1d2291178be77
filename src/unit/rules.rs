//! Units made from closures, for the bit rules that only one instruction has.

use super::{Inputs, Lanes, Unit};
use crate::{
    Flags,
    arith::{Log, Observer},
    format::Word,
};

/// A unit from `|inputs| result`, on 32-bit words, or after `wide` on 64-bit ones. Where it has no
/// branches and calls only what is inlined, it is its own vector path.
macro_rules! rule {
    (|$inputs:pat_param| $result:expr) => {
        $crate::unit::narrow_rule(
            #[inline(always)]
            move |$inputs| $result,
        )
    };
    (wide |$inputs:pat_param| $result:expr) => {
        $crate::unit::wide_rule(
            #[inline(always)]
            move |$inputs| $result,
        )
    };
}
pub(crate) use rule;

pub(crate) fn narrow_rule(
    rule: impl Fn(Inputs<u32>) -> u32 + Copy + Send + Sync + 'static,
) -> impl Unit + Copy {
    Narrow(rule)
}

pub(crate) fn wide_rule(
    rule: impl Fn(Inputs) -> u64 + Copy + Send + Sync + 'static,
) -> impl Unit + Copy {
    Wide(rule)
}

/// A unit with a definition alone: slice calls run it one lane at a time.
pub(crate) fn plain(
    definition: impl Fn(Inputs, &mut dyn Observer) -> u64 + Send + Sync + 'static,
) -> impl Unit {
    Plain(definition)
}

struct Plain<F>(F);

impl<F: Fn(Inputs, &mut dyn Observer) -> u64 + Send + Sync + 'static> Unit for Plain<F> {
    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.0(inputs, log)
    }

    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.0(inputs, flags)
    }
}

#[derive(Clone, Copy)]
struct Narrow<F>(F);

impl<F: Fn(Inputs<u32>) -> u32 + Copy + Send + Sync + 'static> Unit for Narrow<F> {
    fn eval(&self, inputs: Inputs, _: &mut Flags) -> u64 {
        self.0(inputs.map(|word| word as u32)).into()
    }

    fn map<W: Word>(&self, lanes: Lanes<W>) -> Flags {
        lanes.in_narrow_lanes(&|lanes| self.map_words(lanes))
    }
}

impl<F: Fn(Inputs<u32>) -> u32 + Copy> Narrow<F> {
    fn map_words(&self, mut lanes: Lanes<u32>) -> Flags {
        let rule = self.0;
        super::lanes::each!(lanes, |inputs| rule(inputs))
    }
}

#[derive(Clone, Copy)]
struct Wide<F>(F);

impl<F: Fn(Inputs) -> u64 + Copy + Send + Sync + 'static> Unit for Wide<F> {
    fn eval(&self, inputs: Inputs, _: &mut Flags) -> u64 {
        self.0(inputs)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let rule = self.0;
        super::lanes::each!(lanes, |[a, b, c, d]| W::cut(rule([
            a.into(),
            b.into(),
            c.into(),
            d.into()
        ])))
    }
}
