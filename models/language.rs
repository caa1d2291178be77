//! How a vendor-neutral operation becomes a chip's instructions, as its usual compiler does it.

use crate::{Format, Type};

pub(crate) struct Language {
    /// Whether a product is fused into a sum, unless the user says otherwise.
    pub contracts: bool,
    pub optimiser: Optimiser,
    /// Whether flushing to zero concerns this format.
    pub flushes: fn(Format) -> bool,
    /// A type, as the names of instructions spell it.
    pub spell: fn(Type) -> String,
    /// The first recipe whose instructions exist, with the types that are needed, is taken.
    pub recipes: &'static [Recipe],
}

/// What a compiler does to an expression, beyond choosing instructions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Optimiser {
    /// Nothing, but that a product goes into the sum in which it is written.
    None,
    /// nvcc's. It simplifies, and fuses a product that only additions need. Then ptxas has its turn.
    Nvvm,
    /// Today's LLVM, as in clang and Triton. It simplifies, and fuses a product into any sum.
    Llvm,
}

pub(crate) struct Recipe {
    /// A function, `cast`, or a comparison such as `lt`; `fms` for a b - c, `fnma` for c - a b, or
    /// `inverse` for 1 / a. With `.fast` or `.approximate` it serves under that kind of division; with
    /// `.twice`, where a fused product is rounded all the same; with `.library`, for the math library's.
    pub operation: &'static str,
    /// An expression in a, b and c. `{T}` stands for the result's type, `{F}` for that of a, and
    /// `{ftz}` for `.ftz` when flushing. `chip::name` borrows another chip's instruction, and spells
    /// types as PTX does.
    pub text: &'static str,
    pub note: Option<&'static str>,
}

pub(super) const fn recipe(operation: &'static str, text: &'static str) -> Recipe {
    Recipe { operation, text, note: None }
}

impl Recipe {
    pub(super) const fn noting(self, note: &'static str) -> Self {
        Self { note: Some(note), ..self }
    }
}

pub(super) const FAST_FORM: &str = "This is the hardware's fast form of the function, \
    which is less accurate than the math library's. That has an `f` after its name, as `expf` does.";
const SIGN_BIT: &str = "A change of sign is a mask on the sign bit, for which `ieee` stands.";

/// What serves any chip that has no recipe of its own.
#[rustfmt::skip]
pub(crate) const COMMON: &[Recipe] = &[
    recipe("fms", "fma(a, b, -c)"),
    recipe("fnma", "fma(-a, b, c)"),
    recipe("lt", "ieee::setp.lt{ftz}.{F}(a, b)"),
    recipe("le", "ieee::setp.le{ftz}.{F}(a, b)"),
    recipe("eq", "ieee::setp.eq{ftz}.{F}(a, b)"),
    recipe("ne", "ieee::setp.neu{ftz}.{F}(a, b)"),
    recipe("rcp", "1 / a"),
    recipe("rsqrt", "1 / sqrt(a)"),
    recipe("fract", "a - floor(a)"),
    recipe("clamp", "min(max(a, b), c)"),
    recipe("neg", "ieee::neg.{T}(a)").noting(SIGN_BIT),
    recipe("abs", "ieee::abs.{T}(a)").noting(SIGN_BIT),
    recipe("copysign", "ieee::copysign.{T}(b, a)").noting(SIGN_BIT),
];

/// A function that is written in terms of others.
#[derive(Clone)]
pub(crate) struct Definition {
    /// The type of each parameter. Those that have none share the widest of their arguments'.
    pub takes: Vec<Option<Type>>,
    /// An expression in a, b, c and d, in which `{ftz}` is as in a recipe. There is none for what only
    /// the vendor's library can compute.
    pub body: Option<String>,
    /// Where the vendor's library has it under the same name, the type of its result.
    pub gives: Option<Type>,
    /// What it computes, before any rounding.
    pub meaning: Option<String>,
    /// Whether it takes and gives pairs, and the rest is said of one element.
    pub is_for_pairs: bool,
    pub note: Option<&'static str>,
}

impl Definition {
    /// One for any type.
    pub fn generic(arity: usize, body: &str, meaning: &str) -> Self {
        let (body, meaning) = (Some(body.into()), Some(meaning.into()));
        Self {
            takes: vec![None; arity],
            body,
            gives: None,
            meaning,
            is_for_pairs: false,
            note: None,
        }
    }
}

/// The operation that a mnemonic names, as an expression in a, b and c.
pub(super) fn meaning(mnemonic: &str) -> Option<&'static str> {
    Some(match mnemonic {
        "add" => "a + b",
        "sub" => "a - b",
        "subrev" => "b - a",
        "mul" => "a * b",
        "div" => "a / b",
        "fma" | "fmac" | "mad" | "mac" => "a * b + c",
        "rcp" | "recip" => "rcp(a)",
        "sqrt" => "sqrt(a)",
        "rsqrt" | "rsq" => "rsqrt(a)",
        "ex2" | "exp" => "exp2(a)",
        "lg2" | "log" => "log2(a)",
        "sin" => "sin(a)",
        "cos" => "cos(a)",
        "tanh" => "tanh(a)",
        "abs" => "abs(a)",
        "neg" => "-a",
        "min" | "minimum" => "min(a, b)",
        "max" | "maximum" => "max(a, b)",
        "min3" => "min(min(a, b), c)",
        "max3" => "max(max(a, b), c)",
        "floor" | "rmi" => "floor(a)",
        "ceil" | "rpi" => "ceil(a)",
        "trunc" | "rzi" => "trunc(a)",
        "rndne" | "rni" => "rint(a)",
        "rnai" => "round(a)",
        "fract" => "fract(a)",
        "ldexp" => "a * exp2(b)",
        "cvt" => "a",
        _ => return None,
    })
}
