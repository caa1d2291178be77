//! The scalar floating-point units of x86-64 and AArch64, to set beside the GPUs. Their control
//! registers are spelled as suffixes: `.rz`, `.rm` or `.rp`, and `.ftz`.

mod arm;
mod x86;

use super::{Family, Spec, language::Language};
use crate::{
    Evidence, Format, Instruction, Rounding, Type,
    arith::Rounder,
    isa::{Circuit, Wire},
    unit::*,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Host {
    X86,
    Arm,
}

#[rustfmt::skip]
pub(super) const CHIPS: &[Spec] = &[
    Spec { name: "x86", architecture: "x86-64", products: &["SSE", "AMD64"], more_products: "", family: Family::Cpu(Host::X86) },
    Spec { name: "arm", architecture: "AArch64", products: &["ARM64", "Graviton"], more_products: "", family: Family::Cpu(Host::Arm) },
];

/// A unit, with its control register set.
#[derive(Clone, Copy)]
struct Fpu {
    host: Host,
    rounding: Rounding,
    flush: bool,
}

/// Each instruction is offered to this by name, with its meaning and a way to build it.
type Offer<'a> = &'a mut dyn FnMut(String, Option<&'static str>, &dyn Fn() -> Circuit);

impl Host {
    pub fn names(self) -> Vec<String> {
        let (fpu, mut names) =
            (Fpu { host: self, rounding: Rounding::default(), flush: false }, Vec::new());
        fpu.offer(&mut |name, _, _| names.push(name));
        names
    }

    pub fn find(self, text: &str) -> Option<Instruction> {
        let text = text.trim().to_ascii_lowercase();
        let mut words: Vec<_> = text.split('.').collect();
        let mut take =
            |wanted| words.iter().position(|word| *word == wanted).map(|at| words.remove(at));
        let roundings =
            [("rz", Rounding::TowardZero), ("rm", Rounding::Down), ("rp", Rounding::Up)];
        let directed = roundings.into_iter().find(|(word, _)| take(*word).is_some());
        let flush = take("ftz");
        let fpu =
            Fpu { host: self, rounding: directed.unwrap_or_default().1, flush: flush.is_some() };
        let (stem, mut found) = (words.join("."), None);
        fpu.offer(&mut |name, meaning, build| {
            if name == stem {
                found = Some(Circuit { meaning, ..build() });
            }
        });
        words.extend(directed.map(|(word, _)| word).into_iter().chain(flush));
        let manual = match self {
            Self::X86 => "Intel's manual; the tests compare it with the processor that runs them",
            Self::Arm => "the pseudocode in Arm's manual",
        };
        Some(Instruction::new(words.join("."), found?, (Evidence::Documented, manual)))
    }

    pub fn language(self) -> &'static Language {
        match self {
            Self::X86 => &x86::LANGUAGE,
            Self::Arm => &arm::LANGUAGE,
        }
    }
}

impl Fpu {
    fn offer(self, offer: Offer) {
        match self.host {
            Host::X86 => x86::instructions(self, offer),
            Host::Arm => arm::instructions(self, offer),
        }
    }

    fn nans(self, format: Format) -> Nans {
        let layout = format.layout();
        match self.host {
            Host::X86 => {
                Nans { default: layout.sign | layout.nan, prefer: Prefer::InOrder, quiet: true }
            }
            Host::Arm => Nans { default: layout.nan, prefer: Prefer::Signalling, quiet: true },
        }
    }

    fn rounder(self, format: Format) -> Rounder {
        Rounder {
            flush: self.flush,
            tininess_before_rounding: self.host == Host::Arm,
            ..Rounder::new(format, self.rounding)
        }
    }

    fn unit(self, operation: Operation, format: Format) -> Arithmetic {
        let (rounder, nans) = (self.rounder(format), self.nans(format));
        Arithmetic { operation, from: rounder.layout, flush: self.flush, rounder, nans }
    }

    fn arithmetic(self, operation: Operation, format: Format) -> Circuit {
        uniform(format, operation.arity(), |circuit, x| {
            circuit.step(self.unit(operation, format), x)
        })
    }

    /// Neither host flushes the f16 side of a conversion.
    fn convert(self, to: Format, from: Format) -> Circuit {
        let rounder = Rounder { flush: self.flush && to != Format::F16, ..self.rounder(to) };
        let (flush, nans) = (self.flush && from != Format::F16, self.nans(to));
        let unit = Convert { from: *from.layout(), flush, integral: false, rounder, nans };
        Circuit::of_unit(&[Type::Float(from)], Type::Float(to), unit)
    }

    fn integral(self, format: Format, rounding: Rounding) -> Circuit {
        let (rounder, nans) = (Rounder::new(format, rounding), self.nans(format));
        let unit =
            Convert { from: rounder.layout, flush: self.flush, integral: true, rounder, nans };
        uniform(format, 1, |circuit, x| circuit.step(unit, x))
    }

    fn truncator(self, to: Type, from: Format, nan: u64) -> ToInteger {
        ToInteger {
            from: *from.layout(),
            flush: self.flush,
            to: to.integer(),
            rounding: Rounding::TowardZero,
            nan,
        }
    }

    fn integer_to_float(self, to: Format, from: Type) -> Circuit {
        let unit = FromInteger { from: from.integer(), rounder: self.rounder(to) };
        Circuit::of_unit(&[from], Type::Float(to), unit)
    }
}

/// An instruction whose operands and result have one format.
fn uniform(format: Format, arity: usize, build: impl Fn(&mut Circuit, &[Wire]) -> Wire) -> Circuit {
    Circuit::elementwise(&vec![Type::Float(format); arity], Type::Float(format), build)
}

const BASIC: [(&str, &str); 5] =
    [("add", "a + b"), ("sub", "a - b"), ("mul", "a * b"), ("div", "a / b"), ("sqrt", "sqrt(a)")];
