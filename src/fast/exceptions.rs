//! The flags of elementary functions, in a loop for each kind of function.

use super::{Accelerated, vector::Lanes};
use crate::{
    Flags,
    format::Word,
    unit::{ExactAt, Exceptions},
};

impl Accelerated for Exceptions {
    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let unit = *self;
        // The same rule each time. In the copies, the tests for other functions fall away.
        macro_rules! each {
            ($($exact_at:ident),*) => {
                match self.exact_at {
                    $(ExactAt::$exact_at => lanes.each(
                        #[inline(always)]
                        move |inputs, _, flags| Self { exact_at: ExactAt::$exact_at, ..unit }.apply(inputs, flags),
                    ),)*
                }
            };
        }
        each!(Nowhere, Integers, QuarterTurns, PowersOfTwo, PowersToPowers)
    }
}
