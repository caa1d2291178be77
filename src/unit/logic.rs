//! Units that choose, compare and move bits, and never round.

use super::{Inputs, Logic, Nans};
use crate::{
    Flags,
    arith::{Log, Observer, Rule, Value},
    format::{Layout, Word},
};

/// What min and max do when one operand is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OneNan {
    /// The number wins.
    Loses,
    /// The number wins, but the first signalling NaN beats anything, as in IEEE 754-2008.
    LosesIfQuiet,
    /// The result is a NaN.
    Wins,
}

/// The lesser or greater of a and b, with -0 below +0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MinMax {
    pub layout: Layout,
    pub flush: bool,
    pub max: bool,
    pub one_nan: OneNan,
    pub nans: Nans,
}

impl Logic for MinMax {
    #[inline(always)]
    fn apply<W: Word>(self, [a, b, ..]: Inputs<W>, flags: &mut Flags) -> W {
        let layout = &self.layout;
        let (a, b) = (layout.flush_if(self.flush, a), layout.flush_if(self.flush, b));
        let (a_nan, b_nan) = (layout.is_nan(a), layout.is_nan(b));
        let signalling = layout.is_signalling(a) | layout.is_signalling(b);
        flags.raise_if(signalling, Flags::INVALID);
        let takes_b = a_nan | !b_nan & ((layout.rank(a) < layout.rank(b)) == self.max);
        let number = (if takes_b { b } else { a }) & W::cut(layout.sign | layout.magnitude);
        let nan = self.nans.choose(layout, layout, [a, b, W::ZERO], &mut Flags::default());
        if signalling & (self.one_nan == OneNan::LosesIfQuiet) {
            (if layout.is_signalling(a) { a } else { b }) | W::cut(layout.quiet)
        } else if a_nan & b_nan | (a_nan | b_nan) & (self.one_nan == OneNan::Wins) {
            nan
        } else {
            number
        }
    }

    fn describe(self, [a, b, ..]: Inputs, result: u64, log: &mut Log) {
        let layout = &self.layout;
        let [x, y] = [a, b].map(|bits| log.read(layout, self.flush, bits));
        let text = if layout.is_nan(result) {
            "An operand is a NaN, and here that makes the result one."
        } else {
            "One operand is a NaN, and the other wins."
        };
        log.decided_if(layout.is_nan(a) || layout.is_nan(b), Rule::Nan, text);
        let zeros = x == y.negated() && layout.is_zero(result);
        log.decided_if(zeros, Rule::SignedZero, "Here -0 counts as less than +0.");
    }
}

/// 1 if a stands to b in one of the given relations, and otherwise 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Compare {
    pub layout: Layout,
    pub flush: bool,
    pub relations: u8,
    /// Whether a quiet NaN is invalid too.
    pub signals: bool,
}

impl Compare {
    pub const LESS: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const GREATER: u8 = 4;
    pub const UNORDERED: u8 = 8;
}

impl Logic for Compare {
    #[inline(always)]
    fn apply<W: Word>(self, [a, b, ..]: Inputs<W>, flags: &mut Flags) -> W {
        let layout = &self.layout;
        let unordered = layout.is_nan(a) | layout.is_nan(b);
        let signalling = layout.is_signalling(a) | layout.is_signalling(b);
        flags.raise_if(signalling | unordered & self.signals, Flags::INVALID);
        let rank = |x: W| layout.rank(x.when(!layout.is_zero(layout.flush_if(self.flush, x))));
        let bit = |relation: u8, holds| W::cut(relation.into()).when(holds);
        let (a, b) = (rank(a), rank(b));
        let order = bit(Self::LESS, a < b) | bit(Self::EQUAL, a == b) | bit(Self::GREATER, a > b);
        let relation = if unordered { bit(Self::UNORDERED, true) } else { order };
        W::from(relation & W::cut(self.relations.into()) != W::ZERO)
    }

    fn describe(self, [a, b, ..]: Inputs, _: u64, log: &mut Log) {
        let unordered =
            [a, b].map(|bits| log.read(&self.layout, self.flush, bits)).contains(&Value::NAN);
        log.decided_if(
            unordered,
            Rule::Nan,
            "A NaN is neither below, above nor equal to anything.",
        );
    }
}

/// 1 if the bit of b for a's class is set, and otherwise 0. From bit 0, the classes are:
/// signalling NaN, quiet NaN, -inf, -normal, -subnormal, -0, +0, +subnormal, +normal, +inf.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Classify(pub Layout);

impl Classify {
    pub const NAN: u64 = 0b00_0000_0011;
    pub const INFINITE: u64 = 0b10_0000_0100;
    pub const NORMAL: u64 = 0b01_0000_1000;
    pub const SUBNORMAL: u64 = 0b00_1001_0000;
    pub const ZERO: u64 = 0b00_0110_0000;
}

impl Logic for Classify {
    #[inline(always)]
    fn apply<W: Word>(self, [a, classes, ..]: Inputs<W>, _: &mut Flags) -> W {
        let Self(layout) = self;
        let from_zero = W::from(!layout.is_zero(a))
            .plus(W::from(layout.magnitude_of(a) >= W::cut(layout.min_normal)))
            .plus(W::from(layout.is_infinite(a)));
        let number = if layout.is_negative(a) {
            W::cut(5).minus(from_zero)
        } else {
            W::cut(6).plus(from_zero)
        };
        let class = if layout.is_nan(a) { W::from(!layout.is_signalling(a)) } else { number };
        classes.shr_by(class) & W::ONE
    }
}

/// A copy that passes through the floating-point unit: it may flush, and a NaN follows the NaN
/// rule instead of having its sign changed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub layout: Layout,
    pub flush: bool,
    pub abs: bool,
    pub neg: bool,
    pub nans: Nans,
}

impl Logic for Move {
    #[inline(always)]
    fn apply<W: Word>(self, [a, ..]: Inputs<W>, _: &mut Flags) -> W {
        let layout = &self.layout;
        let sign = W::cut(layout.sign);
        let number = layout.flush_if(self.flush, a) & !sign.when(self.abs) ^ sign.when(self.neg);
        let nan = self.nans.choose(layout, layout, [a, W::ZERO, W::ZERO], &mut Flags::default());
        if layout.is_nan(a) { nan } else { number }
    }

    fn describe(self, [a, ..]: Inputs, _: u64, log: &mut Log) {
        if log.read(&self.layout, self.flush, a) == Value::NAN {
            let flags = log.flags;
            self.nans.choose(&self.layout, &self.layout, [a, 0, 0], log);
            log.flags = flags;
        }
    }
}

/// Limits a to the range from +0 to `upper`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clamp {
    pub layout: Layout,
    pub upper: u64,
    /// Without this, a NaN becomes +0.
    pub keeps_nan: bool,
}

impl Logic for Clamp {
    #[inline(always)]
    fn apply<W: Word>(self, [a, ..]: Inputs<W>, _: &mut Flags) -> W {
        let number = a.min(W::cut(self.upper)).when(!self.layout.is_negative(a));
        if self.layout.is_nan(a) { a.when(self.keeps_nan) } else { number }
    }

    fn describe(self, [a, ..]: Inputs, result: u64, log: &mut Log) {
        let text = match result {
            _ if self.layout.is_nan(a) => "The clamp turns a NaN into +0.",
            0 => "The value is negative, so it is clamped to +0.",
            _ => "The value is too large, so it is clamped to the upper limit.",
        };
        log.decided_if(result != a, Rule::Clamp, text);
    }
}

/// `(a >> shift & mask) ^ flip`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub shift: u32,
    pub mask: u64,
    pub flip: u64,
}

impl Logic for Field {
    #[inline(always)]
    fn apply<W: Word>(self, [a, ..]: Inputs<W>, _: &mut Flags) -> W {
        a >> self.shift & W::cut(self.mask) ^ W::cut(self.flip)
    }
}

/// b where a is not zero, and otherwise c.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Select;

impl Logic for Select {
    #[inline(always)]
    fn apply<W: Word>(self, [a, b, c, _]: Inputs<W>, _: &mut Flags) -> W {
        if a != W::ZERO { b } else { c }
    }
}

/// `a | b << shift`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pack {
    pub shift: u32,
}

impl Logic for Pack {
    #[inline(always)]
    fn apply<W: Word>(self, [a, b, ..]: Inputs<W>, _: &mut Flags) -> W {
        a | b << self.shift
    }
}

/// a with the sign of b, or with its opposite. Nothing else changes, even in a NaN.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CopySign {
    pub layout: Layout,
    pub opposite: bool,
}

impl Logic for CopySign {
    #[inline(always)]
    fn apply<W: Word>(self, [a, b, ..]: Inputs<W>, _: &mut Flags) -> W {
        self.layout.with_sign(self.layout.is_negative(b) ^ self.opposite, a)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Constant(pub u64);

impl Logic for Constant {
    #[inline(always)]
    fn apply<W: Word>(self, _: Inputs<W>, _: &mut Flags) -> W {
        W::cut(self.0)
    }
}
