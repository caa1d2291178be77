//! Units made from closures, for the bit rules that only one instruction has.

use super::{Inputs, Lanes, Logic, Settings, Unit};
use crate::{
    Flags,
    arith::{Log, Observer},
    format::Word,
};

/// A unit from `|inputs| result` or `|inputs, flags| result`, on 32-bit words, or after `wide` on
/// 64-bit ones. Where it has no branches and calls only what is inlined, it is its own vector path.
macro_rules! rule {
    (|$inputs:pat_param $(, $flags:ident)?| $result:expr) => {
        $crate::unit::narrow_rule(#[inline(always)] move |$inputs, _flags| { $(let $flags = _flags;)? $result })
    };
    (wide |$inputs:pat_param $(, $flags:ident)?| $result:expr) => {
        $crate::unit::wide_rule(#[inline(always)] move |$inputs, _flags| { $(let $flags = _flags;)? $result })
    };
}
pub(crate) use rule;

pub(crate) fn narrow_rule(
    rule: impl Fn(Inputs<u32>, &mut Flags) -> u32 + Copy + Send + Sync + 'static,
) -> impl Unit + Copy {
    Narrow(rule)
}

pub(crate) fn wide_rule(
    rule: impl Fn(Inputs, &mut Flags) -> u64 + Copy + Send + Sync + 'static,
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

impl<F: Fn(Inputs<u32>, &mut Flags) -> u32 + Copy + Send + Sync + 'static> Logic for Narrow<F> {
    #[inline(always)]
    fn apply<W: Word>(self, [a, b, c, d]: Inputs<W>, flags: &mut Flags) -> W {
        let low = |word: W| word.into() as u32;
        W::cut(self.0([low(a), low(b), low(c), low(d)], flags).into())
    }
}

#[derive(Clone, Copy)]
struct Wide<F>(F);

impl<F: Fn(Inputs, &mut Flags) -> u64 + Copy + Send + Sync + 'static> Unit for Wide<F> {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.0(inputs, flags)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        assert_eq!(W::BITS, 64);
        let rule = self.0;
        lanes.each(
            #[inline(always)]
            move |[a, b, c, d], _, flags| {
                W::cut(rule([a.into(), b.into(), c.into(), d.into()], flags))
            },
        )
    }

    fn needs_wide_lanes(&self, _: Settings) -> bool {
        true
    }
}
