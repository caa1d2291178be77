//! How a vendor-neutral operation becomes a chip's instructions, as its usual compiler does it.

use crate::{Format, Type};

pub(crate) struct Language {
    /// Whether a product is fused into a sum, unless the user says otherwise.
    pub contracts: bool,
    /// Whether flushing to zero concerns this format.
    pub flushes: fn(Format) -> bool,
    /// A type, as the names of instructions spell it.
    pub spell: fn(Type) -> String,
    /// The first recipe whose instructions exist, with the types that are needed, is taken.
    pub recipes: &'static [Recipe],
}

pub(crate) struct Recipe {
    /// A function, `cast`, `fms` for a b - c or `fnma` for c - a b; or `div` or `sqrt`, with
    /// `.fast` or `.approximate`.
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
    which is less accurate than the math library's.";
const SIGN_BIT: &str = "A change of sign is a mask on the sign bit, for which `ieee` stands.";

/// What serves any chip that has no recipe of its own.
#[rustfmt::skip]
pub(crate) const COMMON: &[Recipe] = &[
    recipe("fms", "fma(a, b, -c)"),
    recipe("fnma", "fma(-a, b, c)"),
    recipe("rcp", "1 / a"),
    recipe("rsqrt", "1 / sqrt(a)"),
    recipe("fract", "a - floor(a)"),
    recipe("clamp", "min(max(a, b), c)"),
    recipe("neg", "ieee::neg.{T}(a)").noting(SIGN_BIT),
    recipe("abs", "ieee::abs.{T}(a)").noting(SIGN_BIT),
    recipe("copysign", "ieee::copysign.{T}(b, a)").noting(SIGN_BIT),
];

/// The operation that a mnemonic names, as an expression in a, b and c.
pub(super) fn meaning(mnemonic: &str) -> Option<&'static str> {
    Some(match mnemonic {
        "add" | "red" => "a + b",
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
