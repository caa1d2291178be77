//! Units made from closures, for the bit rules that only one instruction has.
//!
//! A closure without branches, marked `#[inline(always)]`, is its own vector path.

use super::{Inputs, Lanes, Logic, Settings, Unit};
use crate::{Flags, format::Word};

/// A rule on 32-bit words.
pub(crate) fn rule(
    rule: impl Fn(Inputs<u32>, &mut Flags) -> u32 + Copy + Send + Sync + 'static,
) -> impl Unit + Copy {
    Narrow(rule)
}

/// A rule on 64-bit words.
pub(crate) fn wide_rule(
    rule: impl Fn(Inputs, &mut Flags) -> u64 + Copy + Send + Sync + 'static,
) -> impl Unit + Copy {
    Wide(rule)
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
