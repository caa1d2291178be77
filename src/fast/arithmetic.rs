//! The correctly rounded operations: one case in a 64-bit word, or many on the host's floats.

use super::{
    Accelerated,
    scalar::{Normal, Ready, shortcut},
    vector::{
        HostLoop, Lanes, Settings,
        direction::Direction,
        each, error_term,
        host_float::{has_digits_for, odd_sum, widen_all, widened},
        narrow::{narrow_all, narrow_inexact},
        native,
    },
};
use crate::{
    Flags,
    Format::{Bf16, F16, F32, F64},
    Overflow, Rounding, SPECIALISES,
    arith::Rounder,
    format::{Layout, Word},
    unit::{Arithmetic, Inputs, Nans, Operation, Prefer},
};

impl Accelerated for Arithmetic {
    fn specialised(&self, wants_flags: bool) -> Option<Ready> {
        let (unit, rounding) = (*self, self.rounder.rounding);
        let product_is_exact = 2 * (unit.from.fraction_bits + 1) <= Normal::DIGITS;
        if unit.rounder.digits() > Normal::DIGITS
            || unit.from.is_scale()
            || unit.rounder.layout.is_scale()
            || unit.operation == Operation::Fma && !product_is_exact
        {
            return None;
        }
        // The same rule each time. In the copies, the operation and the commonest formats are constants.
        macro_rules! copies {
            ($from:expr, $to:expr, $direction:expr) => {
                copies!($from, $to, $direction; Add, Sub, Mul, Fma, Div, Sqrt)
            };
            ($from:expr, $to:expr, $direction:expr; $($operation:ident),*) => {
                match unit.operation {
                    $(Operation::$operation => shortcut!(unit, wants_flags, |inputs| {
                        unit.on_normal_values(Operation::$operation, [$from, $to], $direction, inputs)
                    }),)*
                }
            };
        }
        let direction = Direction::new(rounding);
        match (unit.from.format, unit.rounder.layout.format) {
            (F32, F32) if rounding == Rounding::NearestEven => {
                copies!(F32.layout(), F32.layout(), &Direction::nearest_even())
            }
            (F32, F32) => copies!(F32.layout(), F32.layout(), &direction),
            (F16, F16) => copies!(F16.layout(), F16.layout(), &direction),
            (F64, F64) => copies!(F64.layout(), F64.layout(), &direction),
            _ => copies!(&unit.from, &unit.rounder.layout, &direction),
        }
    }

    fn host_loop(&self, settings: Settings) -> Option<HostLoop> {
        HostLoop::new::<false>(self, settings)
    }

    fn map<W: Word>(&self, mut lanes: Lanes<W>) -> Flags {
        let settings = lanes.settings;
        let (flags, has_nans) = if native::serves::<W>(self, settings) {
            native::run(self, &mut lanes)
        } else if W::BITS == 64 && native::serves::<u32>(self, settings) {
            return lanes.in_32_bit_lanes(&|lanes| self.map(lanes));
        } else if self.fits_host_float::<W>(settings) {
            self.in_host_float(&mut lanes)
        } else if error_term::serves::<W>(self, settings) {
            return error_term::run(self, &mut lanes);
        } else {
            return lanes.by_definition(self);
        };
        if has_nans { flags | self.patch_nans(&mut lanes) } else { flags }
    }

    fn needs_64_bit_lanes(&self, settings: Settings) -> bool {
        !native::serves::<u32>(self, settings) && !self.fits_host_float::<u32>(settings)
    }

    fn is_native(&self, settings: Settings) -> bool {
        native::serves::<u32>(self, settings) || native::serves::<u64>(self, settings)
    }
}

impl Arithmetic {
    #[inline(always)]
    fn on_normal_values(
        &self,
        operation: Operation,
        [from, to]: [&Layout; 2],
        direction: &Direction<u64>,
        [a, b, c, random]: Inputs,
    ) -> Option<(u64, Flags)> {
        let (read, digits) = (|bits| Normal::read(from, bits), self.rounder.digits());
        let exact = match operation {
            Operation::Add => Normal::sum(from, a, b)?,
            Operation::Sub => Normal::sum(from, a, b ^ from.sign)?,
            Operation::Mul => read(a)?.mul(read(b)?),
            Operation::Fma => read(a)?.mul(read(b)?).add(read(c)?)?,
            Operation::Div => {
                Normal::of(read(a)?.value().div(read(b)?.value(), digits, &mut Flags::default()))?
            }
            Operation::Sqrt => Normal::of(read(a)?.value().sqrt(digits))?,
        };
        exact.round(to, direction, random, false)
    }

    /// Whether the host's own rounding does no harm. With twice the precision and two bits more,
    /// rounding to nearest twice is as good as once, except in an fma.
    fn may_round_twice(&self, settings: Settings) -> bool {
        self.rounder.rounding == Rounding::NearestEven
            && self.operation != Operation::Fma
            && !(settings.wants_flags || self.rounder.flush || self.from.is_scale())
    }

    fn fits_host_float<W: Word>(&self, settings: Settings) -> bool {
        // bf16 overflows where f32 does, and has sixteen bits less even among the subnormals.
        let shares_range = self.from.format == Bf16 && self.rounder.overflow == Overflow::Ieee;
        has_digits_for::<W>(&self.from) || shares_range && self.may_round_twice(settings)
    }

    /// Gives the flags, and whether any NaN of the host float is left.
    fn in_host_float<W: Word>(&self, lanes: &mut Lanes<W>) -> (Flags, bool) {
        let (source, rounding, settings) =
            ((self.from, self.flush), self.rounder.rounding, lanes.settings);
        let (inputs, exact) = (lanes.inputs, lanes.take_spare());
        widen_all(source, inputs[0], exact, settings);
        let others = [1, 2].map(|i| match i < self.operation.arity() {
            true => widened(source, inputs[i], lanes.take_spare(), settings),
            false => inputs[i],
        });
        let mut pass = settings.lanes(&others, exact);
        let product = |a: W, b: W| W::from_host(a.to_host() * b.to_host());
        let negation = W::cut(W::HOST.sign).when(self.operation == Operation::Sub);
        // A quotient or a root, rounded to nearest in the host float, falls on a value or a midpoint of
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
        if lanes.patch_default_nans(self.nans) {
            return Flags::NONE;
        }
        let is_host = SPECIALISES && self.rounder.layout.format == W::HOST.format;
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
