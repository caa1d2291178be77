//! Units made from closures, for the bit rules that only one instruction has.

use super::{Inputs, Unit};
use crate::{
    Flags,
    arith::{Log, Observer},
};

/// A unit from `|inputs| result`: on 32-bit words; after `wide`, on 64-bit ones; or after `any`, on a
/// type `W` that is either. Where it has no branches and calls only what is inlined, it is its own
/// vector path.
macro_rules! rule {
    (|$inputs:pat_param| $result:expr) => {
        $crate::unit::Rule32($crate::unit::rule!(u32: |$inputs| $result))
    };
    (wide |$inputs:pat_param| $result:expr) => {
        $crate::unit::Rule64($crate::unit::rule!(u64: |$inputs| $result))
    };
    (any |$inputs:pat_param| $result:expr) => {
        $crate::unit::AnyWidthRule($crate::unit::rule!(|$inputs| $result), $crate::unit::rule!(wide |$inputs| $result))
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
pub(crate) fn plain<F: Fn(Inputs, &mut dyn Observer) -> u64>(definition: F) -> Plain<F> {
    Plain(definition)
}

pub(crate) struct Plain<F>(F);

impl<F: Fn(Inputs, &mut dyn Observer) -> u64 + Send + Sync + 'static> Unit for Plain<F> {
    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.0(inputs, log)
    }

    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.0(inputs, flags)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Rule32<F>(pub F);

impl<F: Fn(Inputs<u32>) -> u32 + Copy + Send + Sync + 'static> Unit for Rule32<F> {
    fn eval(&self, inputs: Inputs, _: &mut Flags) -> u64 {
        self.0(inputs.map(|word| word as u32)).into()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Rule64<F>(pub F);

impl<F: Fn(Inputs) -> u64 + Copy + Send + Sync + 'static> Unit for Rule64<F> {
    fn eval(&self, inputs: Inputs, _: &mut Flags) -> u64 {
        self.0(inputs)
    }
}

/// A [`Rule32`], and the same rule as a [`Rule64`].
#[derive(Clone, Copy)]
pub(crate) struct AnyWidthRule<N, U>(pub N, pub U);

impl<N: Unit, U: Unit> Unit for AnyWidthRule<N, U> {
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        self.1.eval(inputs, flags)
    }
}
