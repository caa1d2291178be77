//! What the name of a call stands for.

use super::{dialect, lower::refusal, scalar_type};
use crate::{
    Error, ErrorKind, Format, Result, Type,
    error::Quoted,
    exact::{FUNCTIONS, Function},
    models::{intrinsics, language::Definition},
};

const LIKE_PYTHON: &str = "C has no `%` for floats, so this is PyTorch's, whose result has the sign of the divisor. For C's remainder, write `fmod(x, y)`.";

/// Anything that can be called but an instruction.
pub(super) enum Callee {
    Cast(Type),
    /// One in C's syntax.
    CastInC(Type),
    Operation(&'static Function),
    /// The math library's function for f32, such as `expf`.
    InF32(&'static Function),
    /// One of CUDA's, which may depend on the type of its first argument.
    Intrinsic(Definition),
    Defined(Definition),
    /// A comparison, by the name of its recipe, and whether its operands are swapped.
    Comparison(&'static str, bool),
    Choice,
}

impl Callee {
    pub fn named(name: &str) -> Option<Self> {
        let defined = |arity, body| Self::Defined(Definition::generic(arity, body, body));
        Some(match name {
            "<" | ">" => Self::Comparison("lt", name == ">"),
            "<=" | ">=" => Self::Comparison("le", name == ">="),
            "==" => Self::Comparison("eq", false),
            "!=" => Self::Comparison("ne", false),
            "?:" => Self::Choice,
            "%" => Self::Defined(Definition {
                note: Some(LIKE_PYTHON),
                ..dialect::floored_remainder()
            }),
            _ if name.starts_with('(') => {
                Self::CastInC(scalar_type(name.trim_matches(['(', ')']))?)
            }
            "isnan" => defined(1, "a != a"),
            "isinf" => defined(1, "abs(a) == inf"),
            "isfinite" => defined(1, "abs(a) < inf"),
            "signbit" => defined(1, "copysign(1, a) < 0"),
            _ => (scalar_type(name).map(Self::Cast))
                .or_else(|| Function::named(name).map(Self::Operation))
                .or_else(|| Function::named_for_f32(name).map(Self::InF32))
                .or_else(|| intrinsics::definition(name, Format::F16).map(Self::Intrinsic))
                .or_else(|| dialect::definition(name).map(Self::Defined))?,
        })
    }

    pub fn arity(&self) -> usize {
        match self {
            Self::Cast(_) | Self::CastInC(_) => 1,
            Self::Operation(function) | Self::InF32(function) => function.arity,
            Self::Intrinsic(definition) | Self::Defined(definition) => definition.takes.len(),
            Self::Comparison(..) => 2,
            Self::Choice => 3,
        }
    }
}

pub(super) fn check_arity(name: &str, wanted: usize, given: usize) -> Result<()> {
    if given == wanted {
        return Ok(());
    }
    let noun = if wanted == 1 { "argument" } else { "arguments" };
    Err(refusal(format!("{} takes {wanted} {noun}, not {given}", Quoted(name))))
}

pub(super) fn unknown_function(name: &str) -> Error {
    let with_pointers =
        ["sincos", "sincospi", "__sincos", "frexp", "modf", "remquo", "norm", "rnorm"];
    if with_pointers
        .iter()
        .any(|own| name.strip_prefix(own).is_some_and(|rest| matches!(rest, "" | "f")))
    {
        let message = format!(
            "{} takes a pointer, which an expression lacks: call it from a `.cu` file",
            Quoted(name)
        );
        return Error::new(ErrorKind::Unsupported, message);
    }
    let neutral = FUNCTIONS.iter().map(|function| function.name);
    let known = neutral.clone().map(String::from).chain(neutral.map(|name| format!("{name}f")));
    dialect::refusal_of(name)
        .unwrap_or_else(|| Error::unknown("function", name, known.chain(intrinsics::names())))
}
