//! The correctly rounded operations.

use super::{Inputs, Nans, Prefer, RANDOM, Unit};
use crate::{
    Flags,
    Format::{F16, F32, F64},
    SPECIALISES,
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
}

impl Unit for Arithmetic {
    #[inline]
    fn eval(&self, inputs: Inputs, flags: &mut Flags) -> u64 {
        // The same definition each time. In the copies, the commonest layouts are constants.
        match (self.from.format, self.rounder.layout.format) {
            (F32, F32) if SPECIALISES => self.define(F32.layout(), F32.layout(), inputs, flags),
            (F64, F64) if SPECIALISES => self.define(F64.layout(), F64.layout(), inputs, flags),
            (F16, F16) if SPECIALISES => self.define(F16.layout(), F16.layout(), inputs, flags),
            _ => self.define(&self.from, &self.rounder.layout, inputs, flags),
        }
    }

    fn observe(&self, inputs: Inputs, log: &mut Log) -> u64 {
        self.define(&self.from, &self.rounder.layout, inputs, log)
    }
}
