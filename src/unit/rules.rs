//! Units made from closures, for the bit rules that only one instruction has.

use super::{Inputs, Lanes, Unit, each};
use crate::{
    Flags,
    arith::{Log, Observer},
    format::Word,
};

/// A unit from `|inputs| result`: on 32-bit words; after `wide`, on 64-bit ones; or after `any`, on a
/// type `W` that is either. Where it has no branches and calls only what is inlined, it is its own
/// vector path.
macro_rules! rule {
    (|$inputs:pat_param| $result:expr) => {
        $crate::unit::Narrow($crate::unit::rule!(u32: |$inputs| $result))
    };
    (wide |$inputs:pat_param| $result:expr) => {
        $crate::unit::Wide($crate::unit::rule!(u64: |$inputs| $result))
    };
    (any |$inputs:pat_param| $result:expr) => {
        $crate::unit::Either($crate::unit::rule!(|$inputs| $result), $crate::unit::rule!(wide |$inputs| $result))
    };
    ($word:ty: |$inputs:pat_param| $result:expr) => {{
        #[allow(dead_code)]
        type W = $word;
        $crate::unit::inferred::<W, _>(#[inline(always)] move |$inputs| $result)
    }};
}
pub(crate) use rule;

/// Gives a closure its types.
pub(crate) fn inferred<W, F: Fn(Inputs<W>) -> W>(rule: F) -> F {
    rule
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
pub(crate) struct Narrow<F>(pub F);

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
        each!(lanes, |inputs| rule(inputs))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Wide<F>(pub F);

impl<F: Fn(Inputs) -> u64 + Copy + Send + Sync + 'static> Unit for Wide<F> {
    fn eval(&self, inputs: Inputs, _: &mut Flags) -> u64 {
        self.0(inputs)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let rule = self.0;
        each!(lanes, |[a, b, c, d]| W::cut(rule([a.into(), b.into(), c.into(), d.into()])))
    }
}

/// One rule for narrow lanes, and the same for wide ones.
#[derive(Clone, Copy)]
pub(crate) struct Either<N, U>(pub N, pub U);

impl<N: Unit, U: Unit> Unit for Either<N, U> {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.1.eval(inputs, flags)
    }

    fn map<W: Word>(&self, lanes: Lanes<W>) -> Flags {
        if W::BITS == 32 { self.0.map(lanes) } else { self.1.map(lanes) }
    }
}
