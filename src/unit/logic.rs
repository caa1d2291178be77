//! Units that choose, compare and move bits, and never round.

use bitflags::bitflags;

use super::{Inputs, Logic, Nans, Prefer};
use crate::{
    Flags,
    arith::{Log, Observer, Rule, Value},
    format::{Bits, Layout},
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

impl MinMax {
    /// The lower key wins.
    #[inline(always)]
    fn key<W: Bits>(self, number: W) -> W {
        self.layout.rank(number) ^ (!W::ZERO).when(self.max)
    }

    /// The result where neither operand is a NaN.
    #[inline(always)]
    pub fn of_numbers<W: Bits>(self, a: W, b: W) -> W {
        self.pass_on(std::hint::select_unpredictable(self.key(b) < self.key(a), b, a))
    }

    #[inline(always)]
    fn pass_on<W: Bits>(self, number: W) -> W {
        self.layout.flush_if(self.flush, number) & W::cut(self.layout.sign | self.layout.magnitude)
    }
}

impl Logic for MinMax {
    const RAISES: bool = true;

    #[inline(always)]
    fn apply<W: Bits>(self, [a, b, ..]: Inputs<W>, flags: &mut Flags) -> W {
        let layout = &self.layout;
        flags.raise_if(layout.is_signalling(a) | layout.is_signalling(b), Flags::INVALID);
        let signalling_comes_first =
            (self.one_nan == OneNan::LosesIfQuiet) | (self.nans.prefer == Prefer::Signalling);
        // A NaN's key lies below or above that of every number.
        let key = |x: W, is_b: bool| {
            let turn = u64::from(is_b != (self.nans.prefer == Prefer::B));
            let place = if self.one_nan == OneNan::Wins { 2 } else { !1 };
            let quiet = W::cut(place + turn);
            let signalling = if signalling_comes_first { W::from(is_b) } else { quiet };
            let nan = if x & W::cut(layout.quiet) == W::ZERO { signalling } else { quiet };
            if layout.is_nan(x) { nan } else { self.key(x) }
        };
        let winner = if key(b, true) < key(a, false) { b } else { a };
        if layout.is_nan(winner) { self.nans.pass_on(layout, winner) } else { self.pass_on(winner) }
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

bitflags! {
    /// How one value can stand to another.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Relations: u8 {
        const LESS = 1;
        const EQUAL = 2;
        const GREATER = 4;
        const UNORDERED = 8;
    }
}

impl Relations {
    /// The outcomes of a [`Compare`] that gives `truth` in these relations, and otherwise 0.
    pub fn giving(self, truth: u64) -> [u64; 4] {
        [Self::LESS, Self::EQUAL, Self::GREATER, Self::UNORDERED]
            .map(|relation| truth.when(self.contains(relation)))
    }
}

/// One of four constants, by how a stands to b.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Compare {
    pub layout: Layout,
    pub flush: bool,
    /// If a is less, equal, greater or unordered.
    pub outcomes: [u64; 4],
    /// Whether a quiet NaN is invalid too.
    pub signals: bool,
}

impl Compare {
    #[inline(always)]
    pub fn between<W: Bits, T: PartialOrd>(self, a: T, b: T) -> W {
        let [less, equal, greater, unordered] = self.outcomes;
        let change = |outcome: u64, holds| W::cut(outcome ^ unordered).when(holds);
        W::cut(unordered) ^ change(less, a < b) ^ change(equal, a == b) ^ change(greater, a > b)
    }
}

impl Logic for Compare {
    const RAISES: bool = true;

    #[inline(always)]
    fn apply<W: Bits>(self, [a, b, ..]: Inputs<W>, flags: &mut Flags) -> W {
        let layout = &self.layout;
        let unordered = layout.is_nan(a) | layout.is_nan(b);
        let signalling = layout.is_signalling(a) | layout.is_signalling(b);
        flags.raise_if(signalling | unordered & self.signals, Flags::INVALID);
        let middle = W::ONE << (W::BITS - 1);
        let key = |x: W| {
            let magnitude = layout.magnitude_of(x).when(!layout.vanishes(self.flush, x));
            if layout.is_negative(x) { middle.minus(magnitude) } else { middle.plus(magnitude) }
        };
        if unordered { W::cut(self.outcomes[3]) } else { self.between(key(a), key(b)) }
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

bitflags! {
    /// The classes that [`Classify`] asks about, of either sign.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct Classes: u64 {
        const NAN = 0b00_0000_0011;
        const INFINITE = 0b10_0000_0100;
        const NORMAL = 0b01_0000_1000;
        const SUBNORMAL = 0b00_1001_0000;
        const ZERO = 0b00_0110_0000;
    }
}

impl Logic for Classify {
    #[inline(always)]
    fn apply<W: Bits>(self, [a, classes, ..]: Inputs<W>, _: &mut Flags) -> W {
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
    fn apply<W: Bits>(self, [a, ..]: Inputs<W>, _: &mut Flags) -> W {
        let layout = &self.layout;
        let sign = W::cut(layout.sign);
        let number = layout.flush_if(self.flush, a) & !sign.when(self.abs) ^ sign.when(self.neg);
        if layout.is_nan(a) { self.nans.pass_on(layout, a) } else { number }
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

impl Clamp {
    /// To the range from +0 to 1.
    pub fn unit_interval(layout: Layout, keeps_nan: bool) -> Self {
        Self { layout, upper: layout.power_of_two(0), keeps_nan }
    }
}

impl Logic for Clamp {
    #[inline(always)]
    fn apply<W: Bits>(self, [a, ..]: Inputs<W>, _: &mut Flags) -> W {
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
    fn apply<W: Bits>(self, [a, ..]: Inputs<W>, _: &mut Flags) -> W {
        a >> self.shift & W::cut(self.mask) ^ W::cut(self.flip)
    }
}

/// b where a is not zero, and otherwise c.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Select;

impl Logic for Select {
    #[inline(always)]
    fn apply<W: Bits>(self, [a, b, c, _]: Inputs<W>, _: &mut Flags) -> W {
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
    fn apply<W: Bits>(self, [a, b, ..]: Inputs<W>, _: &mut Flags) -> W {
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
    fn apply<W: Bits>(self, [a, b, ..]: Inputs<W>, _: &mut Flags) -> W {
        let flip = W::cut(self.layout.sign.when(self.opposite));
        self.layout.with_sign(self.layout.is_negative(b ^ flip), a)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Constant(pub u64);

impl Logic for Constant {
    #[inline(always)]
    fn apply<W: Bits>(self, _: Inputs<W>, _: &mut Flags) -> W {
        W::cut(self.0)
    }
}
