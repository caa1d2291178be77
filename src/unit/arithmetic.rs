//! The correctly rounded operations.

use super::{
    Inputs, Lanes, Nans, Prefer, RANDOM, Settings, Unit,
    carrier::{computes, odd_sum, widen_all, widened},
    lanes::each,
    narrow::{narrow_all, narrow_inexact},
    native, residual,
};
use crate::{
    Flags,
    Format::{Bf16, F16, F32, F64},
    Overflow, Rounding,
    arith::{Log, Observer, Rounder},
    format::{Layout, Word},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Add,
    Sub,
    Mul,
    Fma,
    Div,
    Sqrt,
}

impl Operation {
    pub fn named(mnemonic: &str) -> Self {
        match mnemonic {
            "add" => Self::Add,
            "sub" => Self::Sub,
            "mul" => Self::Mul,
            "fma" | "mad" => Self::Fma,
            "div" => Self::Div,
            "sqrt" => Self::Sqrt,
            _ => unreachable!("no row has the operation {mnemonic}"),
        }
    }

    pub fn arity(self) -> usize {
        match self {
            Self::Sqrt => 1,
            Self::Add | Self::Sub | Self::Mul | Self::Div => 2,
            Self::Fma => 3,
        }
    }
}

/// One operation, rounded once into a format that is no more precise than its operands'.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arithmetic {
    pub operation: Operation,
    pub from: Layout,
    /// Whether subnormal operands count as zero.
    pub flush: bool,
    pub rounder: Rounder,
    pub nans: Nans,
}

impl Arithmetic {
    #[inline(always)]
    fn define(
        &self,
        from: &Layout,
        to: &Layout,
        inputs: Inputs,
        observer: &mut impl Observer,
    ) -> u64 {
        let (rounder, rounding) = (&self.rounder, self.rounder.rounding);
        let digits = observer.digits(rounder.digits());
        // Reading and rounding in each arm keeps the values in registers.
        macro_rules! rounded {
            (|$($operand:ident $index:literal),+| $exact:expr) => {{
                $(let $operand = observer.read(from, self.flush, inputs[$index]);)+
                let exact = $exact;
                rounder.round_as(to, exact, inputs[RANDOM] as u32, observer)
            }};
        }
        let result = match self.operation {
            Operation::Add => rounded!(|a 0, b 1| a.add(b, rounding)),
            Operation::Sub => rounded!(|a 0, b 1| a.add(b.negated(), rounding)),
            Operation::Mul => rounded!(|a 0, b 1| a.mul(b)),
            Operation::Fma => rounded!(|a 0, b 1, c 2| a.mul(b).add(c, rounding)),
            Operation::Div => rounded!(|a 0, b 1| a.div(b, digits, observer)),
            Operation::Sqrt => rounded!(|a 0| a.sqrt(digits)),
        };
        result.unwrap_or_else(|| self.scalar_nan(inputs, observer))
    }

    #[inline(always)]
    pub fn nan<W: Word>(
        &self,
        [a, b, c, _]: Inputs<W>,
        observer: &mut (impl Observer + ?Sized),
    ) -> W {
        let (from, prefer) = (&self.from, self.nans.prefer);
        let vanishes = |x| from.vanishes(self.flush, x);
        let invalid_product = (self.operation == Operation::Fma)
            & (vanishes(a) & from.is_infinite(b) | from.is_infinite(a) & vanishes(b));
        observer.raise_if(invalid_product & (prefer != Prefer::InOrder), Flags::INVALID);
        let ignores_c =
            (prefer == Prefer::A) | (prefer == Prefer::Signalling) & !from.is_signalling(c);
        let c = c.when(!(invalid_product & ignores_c));
        self.nans.choose(from, &self.rounder.layout, [a, b, c], observer)
    }

    #[cold]
    fn scalar_nan(&self, inputs: Inputs, observer: &mut impl Observer) -> u64 {
        self.nan(inputs, observer)
    }

    /// Whether the host's own rounding does no harm. With twice the precision and two bits more,
    /// rounding to nearest twice is as good as once, except in an fma.
    fn may_round_twice(&self, settings: Settings) -> bool {
        self.rounder.rounding == Rounding::NearestEven
            && self.operation != Operation::Fma
            && !(settings.wants_flags || self.rounder.flush || self.from.is_scale())
    }

    fn fits_carrier<W: Word>(&self, settings: Settings) -> bool {
        // bf16 overflows where f32 does, and has sixteen bits less even among the subnormals.
        let shares_range = self.from.format == Bf16 && self.rounder.overflow == Overflow::Ieee;
        computes::<W>(&self.from) || shares_range && self.may_round_twice(settings)
    }

    /// Gives the flags, and whether any NaN of the carrier is left.
    fn in_carrier<W: Word>(&self, lanes: &mut Lanes<W>) -> (Flags, bool) {
        let (source, rounding, settings) =
            ((self.from, self.flush), self.rounder.rounding, lanes.settings);
        let (inputs, exact) = (lanes.inputs, lanes.take_spare());
        widen_all(source, inputs[0], exact, settings);
        let others = [1, 2].map(|i| match i < self.operation.arity() {
            true => widened(source, inputs[i], lanes.take_spare(), settings),
            false => inputs[i],
        });
        let mut pass = settings.pass(&others, exact);
        let product = |a: W, b: W| W::from_host(a.to_host() * b.to_host());
        let negation = W::cut(W::HOST.sign).when(self.operation == Operation::Sub);
        // A quotient or a root, rounded to nearest in the carrier, falls on a value or a midpoint of
        // the narrow format only if it is exact.
        let flags = match self.operation {
            Operation::Add | Operation::Sub if self.may_round_twice(settings) => {
                each!(pass, |[b, ..], a| W::from_host(a.to_host() + (b ^ negation).to_host()))
            }
            Operation::Add | Operation::Sub => {
                each!(pass, |[b, ..], a| odd_sum(a, b ^ negation, rounding))
            }
            Operation::Mul => each!(pass, |[b, ..], a| product(a, b)),
            Operation::Fma => each!(pass, |[b, c, ..], a| odd_sum(product(a, b), c, rounding)),
            Operation::Sqrt => each!(pass, |_, a| W::from_host(W::host_sqrt(a.to_host()))),
            Operation::Div => pass.each(
                #[inline(always)]
                |[b, ..], a, flags| {
                    let quotient = W::from_host(a.to_host() / b.to_host());
                    let pole = W::HOST.is_infinite(quotient) & !W::HOST.is_infinite(a);
                    flags.raise_if(pole, Flags::DIVIDE_BY_ZERO);
                    quotient
                },
            ),
        };
        let (rounded, has_nans) = match self.operation {
            Operation::Mul => narrow_all(&self.rounder, exact, lanes),
            _ => narrow_inexact(self, &self.rounder, exact, lanes),
        };
        (flags | rounded, has_nans)
    }

    fn patch_nans<W: Word>(self, lanes: &mut Lanes<W>) -> Flags {
        // The same rule each time. In the copies, what the host does fast is patched fast too.
        macro_rules! patch {
            ($prefer:ident, $operation:expr, $arity:literal) => {
                lanes.patch_nans(
                    #[inline(always)]
                    move |[a, b, c, _], flags| {
                        let (from, nans) =
                            (*W::HOST, Nans { prefer: Prefer::$prefer, ..self.nans });
                        let rounder = Rounder { layout: from, ..self.rounder };
                        let unit = Self { operation: $operation, from, rounder, nans, ..self };
                        unit.nan([a, b, c.when($arity == 3), W::ZERO], flags)
                    },
                )
            };
        }
        if self.nans.patch_if_default(lanes) {
            return Flags::NONE;
        }
        let is_host = self.rounder.layout.format == W::HOST.format;
        match (self.nans.prefer, self.operation == Operation::Fma) {
            (Prefer::A | Prefer::InOrder, false) if is_host => patch!(A, Operation::Add, 2),
            (Prefer::A, true) if is_host => patch!(A, Operation::Fma, 3),
            (Prefer::InOrder, true) if is_host => patch!(InOrder, Operation::Fma, 3),
            (Prefer::Signalling, false) if is_host => patch!(Signalling, Operation::Add, 2),
            (Prefer::Signalling, true) if is_host => patch!(Signalling, Operation::Fma, 3),
            (Prefer::B, _) if is_host => patch!(B, self.operation, 3),
            _ => lanes.patch_nans(
                #[inline(always)]
                move |inputs, flags| self.nan(inputs, flags),
            ),
        }
    }
}

impl Unit for Arithmetic {
    #[inline]
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        // The same definition each time. In the copies, the commonest layouts are constants.
        match (self.from.format, self.rounder.layout.format) {
            (F32, F32) => self.define(F32.layout(), F32.layout(), inputs, flags),
            (F64, F64) => self.define(F64.layout(), F64.layout(), inputs, flags),
            (F16, F16) => self.define(F16.layout(), F16.layout(), inputs, flags),
            _ => self.define(&self.from, &self.rounder.layout, inputs, flags),
        }
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(&self.from, &self.rounder.layout, inputs, log)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let settings = lanes.settings;
        let (flags, has_nans) = if native::serves::<W>(self, settings) {
            native::run(self, &mut lanes)
        } else if W::BITS == 64 && native::serves::<u32>(self, settings) {
            return lanes.in_narrow_lanes(&|lanes| self.map(lanes));
        } else if self.fits_carrier::<W>(settings) {
            self.in_carrier(&mut lanes)
        } else if residual::serves::<W>(self, settings) {
            return residual::run(self, &mut lanes);
        } else {
            return lanes.by_definition(self);
        };
        if has_nans { flags | self.patch_nans(&mut lanes) } else { flags }
    }

    fn needs_wide_lanes(&self, settings: Settings) -> bool {
        !native::serves::<u32>(self, settings) && !self.fits_carrier::<u32>(settings)
    }

    fn is_native(&self, settings: Settings) -> bool {
        native::serves::<u32>(self, settings) || native::serves::<u64>(self, settings)
    }
}
