//! What the functions for one case are made of. They use only integers, so the host's
//! floating-point environment is neither read nor changed.

mod normal;

use std::sync::{Arc, LazyLock};

pub(super) use normal::Normal;

use crate::{
    Flags,
    unit::{Inputs, Unit},
};

/// A function of one case, with all decided that does not depend on the operands. Its inputs and
/// results pass in registers. If it was made without flags, those that it gives mean nothing.
pub(crate) type Ready = Box<dyn Fn(u64, u64, u64, u64) -> (u64, Flags) + Send + Sync>;

/// Whether one instruction counts leading zeros, or shifts by any register. Old x86 hosts lack that.
fn has_bit_instructions() -> bool {
    cfg_select! {
        target_arch = "x86_64" => {
            is_x86_feature_detected!("lzcnt") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2")
        }
        _ => true,
    }
}

/// `work` must be inlined for its flags to be dropped where they are not wanted.
pub(super) fn ready(
    wants_flags: bool,
    work: impl Fn(Inputs) -> (u64, Flags) + Send + Sync + 'static,
) -> Option<Ready> {
    /// A closure has the features of the function that it is written in.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "lzcnt,bmi1,bmi2"))]
    unsafe fn boxed(
        wants_flags: bool,
        work: impl Fn(Inputs) -> (u64, Flags) + Send + Sync + 'static,
    ) -> Ready {
        match wants_flags {
            true => Box::new(move |a, b, c, d| work([a, b, c, d])),
            false => Box::new(move |a, b, c, d| (work([a, b, c, d]).0, Flags::NONE)),
        }
    }
    // SAFETY: the features were detected.
    has_bit_instructions().then(|| unsafe { boxed(wants_flags, work) })
}

/// For a unit whose one input has at most eight bits. The first call works out every answer.
pub(super) fn tabulated(unit: impl Unit) -> Ready {
    let answers = LazyLock::new(move || -> Box<[_; 256]> {
        Box::new(std::array::from_fn(|a| evaluate(&unit, [a as u64, 0, 0, 0])))
    });
    Box::new(move |a, _, _, _| answers[usize::from(a as u8)])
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

/// Evaluates `$body` in a copy for each format, in which `$layout` is a constant.
macro_rules! with_layout {
    ($format:expr, $layout:ident => $body:expr) => {
        with_layout!($format, $layout => $body;
            F64 F32 Tf32 F16 Bf16 E4M3 E5M2 E4M3Fnuz E5M2Fnuz E8M0 E2M3 E3M2 E2M1;)
    };
    ($format:expr, $layout:ident => $body:expr; $($name:ident)*; $(_ => $others:expr)?) => {
        match $format {
            $($crate::Format::$name => {
                const $layout: &$crate::format::Layout = $crate::Format::$name.layout();
                $body
            })*
            $(_ => $others,)?
        }
    };
}
pub(super) use with_layout;
