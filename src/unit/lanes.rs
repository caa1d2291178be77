//! The loops that run a unit over many lanes.

use super::{Inputs, Unit};
use crate::{Flags, Simd, format::Word};

/// How a slice call runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub simd: Simd,
    /// Without this, the flags that a vector path returns mean nothing.
    pub wants_flags: bool,
}

/// A unit's inputs and its output, all of one length.
pub(crate) struct Lanes<'a, W> {
    pub inputs: Inputs<&'a [W]>,
    pub output: &'a mut [W],
    pub settings: Settings,
}

impl<W: Word> Lanes<'_, W> {
    pub fn by_definition(&mut self, unit: &(impl Unit + ?Sized)) -> Flags {
        self.one_by_one(|inputs, flags| unit.eval(inputs, flags))
    }

    pub fn one_by_one(&mut self, eval: impl Fn(Inputs, &mut Flags) -> u64) -> Flags {
        each_lane(self.inputs, self.output, |inputs, _, flags| {
            W::cut(eval(inputs.map(W::into), flags))
        })
    }

    /// Replaces each output by `rule(inputs, output)`, in a loop that the compiler vectorises. For
    /// that, `rule` must be inlined, have no branches that depend on a lane, and own what it reads.
    #[inline(always)]
    pub fn each(&mut self, rule: impl Fn(Inputs<W>, W, &mut Flags) -> W) -> Flags {
        let (inputs, output) = (self.inputs, &mut *self.output);
        if self.settings.wants_flags {
            return self.settings.simd.run(
                #[inline(always)]
                move || each_lane(inputs, output, rule),
            );
        }
        // A second copy, from which the compiler drops all work on flags.
        self.settings.simd.run(
            #[inline(always)]
            move || _ = each_lane(inputs, output, rule),
        );
        Flags::NONE
    }

    /// Replaces each output that is a NaN of the host's float by `nan(inputs)`.
    #[inline(always)]
    pub fn patch_nans(&mut self, nan: impl Fn(Inputs<W>, &mut Flags) -> W) -> Flags {
        let output = &*self.output;
        let largest = self.settings.simd.run(
            #[inline(always)]
            || output.iter().fold(W::ZERO, |largest, x| largest.max(W::HOST.magnitude_of(*x))),
        );
        if !W::HOST.is_nan(largest) {
            return Flags::NONE;
        }
        self.each(
            #[inline(always)]
            move |inputs, output, flags| {
                let (marked, mut raised) = (W::HOST.is_nan(output), Flags::NONE);
                let nan = nan(inputs, &mut raised);
                flags.raise_if(marked, raised);
                if marked { nan } else { output }
            },
        )
    }
}

#[inline(always)]
fn each_lane<W: Word>(
    [a, b, c, d]: Inputs<&[W]>,
    output: &mut [W],
    rule: impl Fn(Inputs<W>, W, &mut Flags) -> W,
) -> Flags {
    let mut all = Flags::NONE;
    for ((((output, a), b), c), d) in output.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        let mut flags = Flags::NONE;
        *output = rule([*a, *b, *c, *d], *output, &mut flags);
        all |= flags;
    }
    all
}
