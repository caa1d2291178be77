//! What the functions for one case are made of. They use only integers, so the host's
//! floating-point environment is neither read nor changed.

mod normal;

use std::sync::Arc;

pub(super) use normal::Normal;

use crate::{
    Flags,
    unit::{Inputs, Unit},
};

/// A function of one case, with all decided that does not depend on the operands. Its inputs and
/// results pass in registers. If it was made without flags, those that it gives mean nothing.
pub(crate) type Ready = Box<dyn Fn(u64, u64, u64, u64) -> (u64, Flags) + Send + Sync>;

/// In a browser, each call costs far more than a specialised copy saves, and each copy is downloaded.
pub(crate) const SPECIALISES: bool = cfg!(not(target_family = "wasm"));

/// `work` must be inlined for its flags to be dropped where they are not wanted.
pub(super) fn ready(
    wants_flags: bool,
    work: impl Fn(Inputs) -> (u64, Flags) + Send + Sync + 'static,
) -> Ready {
    if wants_flags {
        Box::new(move |a, b, c, d| work([a, b, c, d]))
    } else {
        Box::new(move |a, b, c, d| (work([a, b, c, d]).0, Flags::NONE))
    }
}

/// The definition itself.
pub(super) fn as_defined(unit: Arc<impl Unit + ?Sized>) -> Ready {
    Box::new(move |a, b, c, d| evaluate(&*unit, [a, b, c, d]))
}

#[inline(always)]
pub(super) fn evaluate(unit: &(impl Unit + ?Sized), inputs: Inputs) -> (u64, Flags) {
    let mut flags = Flags::NONE;
    (unit.eval(inputs, &mut flags), flags)
}

#[cold]
#[inline(never)]
pub(super) fn fall_back(unit: &impl Unit, a: u64, b: u64, c: u64, d: u64) -> (u64, Flags) {
    evaluate(unit, [a, b, c, d])
}

/// A [`Ready`] function from `|inputs| outcome`. Where that is `None`, the unit's definition is asked.
macro_rules! shortcut {
    ($unit:ident, $wants_flags:expr, |$inputs:pat_param| $outcome:expr) => {
        $crate::fast::scalar::ready(
            $wants_flags,
            #[inline(always)]
            move |inputs @ [a, b, c, d]| {
                let $inputs = inputs;
                match $outcome {
                    Some(outcome) => outcome,
                    None => $crate::fast::scalar::fall_back(&$unit, a, b, c, d),
                }
            },
        )
    };
}
pub(super) use shortcut;
