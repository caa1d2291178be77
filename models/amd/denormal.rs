//! The flag that only AMD's chips have.

use crate::{
    Flags,
    fast::FastLogic,
    format::{Bits, Layout},
    unit::{Inputs, Logic},
};

/// Raises the flag for a subnormal among a, b and c, unless the result, d, is a NaN.
#[derive(Clone, Copy, Debug)]
pub(super) struct Denormal {
    pub operands: Layout,
    pub result: Layout,
}

impl Logic for Denormal {
    const RAISES: bool = true;

    #[inline(always)]
    fn apply<W: Bits>(self, [a, b, c, d]: Inputs<W>, flags: &mut Flags) -> W {
        let below = |x: W| self.operands.magnitude_of(x).minus(W::ONE);
        let subnormal = below(a).min(below(b)).min(below(c)) < W::cut(self.operands.min_normal - 1);
        flags.raise_if(subnormal & !self.result.is_nan(d), Flags::DENORMAL);
        d
    }
}

impl FastLogic for Denormal {}
