//! What `std::`, `np.`, `torch.` and `tl.` mean on a GPU. What is not known of one is refused.

use super::{Tree, lower::refusal, names::Callee, tree::Node};
use crate::{
    Chip, Error, Float, Format, Result, Vendor,
    error::Quoted,
    exact::Function,
    models::language::{Definition, Optimiser},
    program::{Division, Options},
    text::Literal,
};

const LIKE_PYTORCH: &str = "As in PyTorch's eager kernels, nothing is fused across operators, 16-bit types are worked on in f32, and a tensor over a number is a product with the reciprocal, which older versions round otherwise.";
const ZEROS_AT_A_BOUND: &str =
    "Unsure: which zero comes of -0 at a bound of 0 depends on PyTorch's version.";
const LIKE_TRITON: &str =
    "As in Triton 3.9, `/` is the fast division. Triton's own PTX settles which products it fuses.";
const LITERALS: &str = "Each number has the type of what it is combined with. In C, one with a point and no `f` is a double: for that, write `f64(0.1)`.";

/// The owner of an expression's operators.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Neutral,
    /// It has a cast in C's syntax, a comparison, or a name from C or CUDA.
    C,
    PyTorch,
    Triton,
}

/// The owner of a prefix, and the rest of the name.
fn split(name: &str) -> Option<(&'static str, &str)> {
    #[rustfmt::skip]
    const PREFIXES: [(&str, &str); 10] = [
        ("std::", "std"), ("cuda::std::", "std"), ("np.", "np"), ("numpy.", "np"), ("torch.special.", "torch"),
        ("torch.nn.functional.", "torch"), ("torch.", "torch"), ("tl.math.", "tl"), ("tl.", "tl"),
        ("triton.language.", "tl"),
    ];
    PREFIXES.iter().find_map(|(prefix, owner)| Some((*owner, name.strip_prefix(prefix)?)))
}

/// PyTorch's `remainder`, as its CUDA kernel computes it.
pub(super) fn floored_remainder() -> Definition {
    let text = "fmod(a, b) != 0 && (b < 0) != (fmod(a, b) < 0) ? fmod(a, b) + b : fmod(a, b)";
    Definition::generic(2, text, text)
}

/// In a body, `library.exp` is the math library's function.
pub(super) fn definition(name: &str) -> Option<Definition> {
    let (owner, name) = split(name)?;
    let same = |arity, text: &str| Definition::generic(arity, text, text);
    let is_among = |names: &str| names.split(' ').any(|own| own == name);
    let of_library = |name: &str| {
        let function = Function::named(name).or(Function::named_for_f32(name))?;
        let call = format!("({})", ["a", "b", "c"][..function.arity].join(", "));
        let prefix = if Function::named(name).is_some() { "library." } else { "" };
        let mut definition = Definition::generic(
            function.arity,
            &format!("{prefix}{name}{call}"),
            &format!("{name}{call}"),
        );
        definition
            .takes
            .iter_mut()
            .skip(1)
            .filter(|_| function.name == "ldexp")
            .for_each(|kind| *kind = "s32".parse().ok());
        Some(definition)
    };
    Some(match (owner, name) {
        ("std", "min") => same(2, "b < a ? b : a"),
        ("std", "max") => same(2, "a < b ? b : a"),
        ("std", "clamp") => same(3, "a < b ? b : c < a ? c : a"),
        ("std" | "np" | "torch", "isnan" | "isinf" | "isfinite" | "signbit") => {
            match Callee::named(name)? {
                Callee::Defined(definition) => definition,
                _ => return None,
            }
        }
        ("std", _) if !is_among("add sub mul div neg rcp fract ln") => of_library(name)?,

        ("np" | "torch", "minimum") => same(2, "a != a ? a : b != b ? b : min(a, b)"),
        ("np" | "torch", "maximum") => same(2, "a != a ? a : b != b ? b : max(a, b)"),
        ("np" | "torch", "round") => same(1, "rint(a)"),
        ("np" | "torch", "reciprocal") => same(1, "1 / a"),
        ("np" | "torch", "square") => same(1, "a * a"),
        ("np", "float16" | "float32" | "float64") => same(1, &format!("{name}(a)")),
        ("np", _)
            if is_among("abs fabs sqrt floor ceil trunc rint copysign fmin fmax fmod ldexp") =>
        {
            of_library(name)?
        }

        ("torch", "sigmoid" | "expit") => {
            Definition::generic(1, "1 / (1 + library.exp(-a))", "1 / (1 + exp(-a))")
        }
        ("torch", "silu") => {
            Definition::generic(1, "a / (1 + library.exp(-a))", "a / (1 + exp(-a))")
        }
        ("torch", "gelu") => Definition::generic(
            1,
            "a * 0.5 * (1 + library.erf(a * 0.7071067811865476))",
            "a * 0.5 * (1 + erf(a / sqrt(2)))",
        ),
        ("torch", "gelu_tanh") => Definition::generic(
            1,
            "0.5 * a * (1 + library.tanh(0.7978845608028654 * fma(0.044715, a * a * a, a)))",
            "0.5 * a * (1 + tanh(sqrt(2 / pi) * (a + 0.044715 * a * a * a)))",
        ),
        ("torch", "relu") => {
            Definition { note: Some(ZEROS_AT_A_BOUND), ..same(1, "a != a ? a : max(a, 0)") }
        }
        ("torch", "clamp") => Definition {
            note: Some(ZEROS_AT_A_BOUND),
            ..same(3, "a != a ? a : b != b ? b : c != c ? c : min(max(a, b), c)")
        },
        ("torch", "xlogy") => Definition::generic(
            2,
            "b != b ? nan : a == 0 ? 0 : a * library.log(b)",
            "a == 0 ? 0 : a * log(b)",
        ),
        ("torch", "add") => same(2, "a + b"),
        ("torch", "sub") => same(2, "a - b"),
        ("torch", "mul") => same(2, "a * b"),
        ("torch", "div") => same(2, "a / b"),
        ("torch", "add_scaled") => same(3, "fma(c, b, a)"),
        ("torch", "pow") => of_library(name)?,
        ("torch", "**3") => same(1, "a * a * a"),
        ("torch", "remainder") => floored_remainder(),
        ("torch", "frac") => same(1, "a - trunc(a)"),
        ("torch", _)
            if is_among(
                "abs neg sqrt rsqrt floor ceil trunc copysign fmin fmax fmod hypot exp exp2 expm1 log log2 log10 log1p sin cos tan \
             asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc erfinv lgamma",
            ) =>
        {
            of_library(name)?
        }

        ("tl", "exp") => Definition::generic(1, "ex2.approx.f32(a * 1.4426950408889634)", "exp(a)"),
        ("tl", "exp2") => Definition::generic(1, "ex2.approx.ftz.f32(a)", "exp2(a)"),
        ("tl", "sqrt") => Definition::generic(1, "sqrt.approx.ftz.f32(a)", "sqrt(a)"),
        ("tl", "rsqrt") => Definition::generic(1, "rsqrt.approx.ftz.f32(a)", "rsqrt(a)"),
        ("tl", "sqrt_rn") => Definition::generic(1, "sqrt.rn.f32(a)", "sqrt(a)"),
        ("tl", "fdiv") => Definition::generic(2, "div.full.f32(a, b)", "a / b"),
        ("tl", "div_rn") => Definition::generic(2, "div.rn.f32(a, b)", "a / b"),
        ("tl", "floor") => Definition::generic(1, "cvt.rmi.ftz.f32.f32(a)", "floor(a)"),
        ("tl", "ceil") => Definition::generic(1, "cvt.rpi.ftz.f32.f32(a)", "ceil(a)"),
        ("tl", "sigmoid") => {
            Definition::generic(1, "div.full.f32(1, 1 + tl.exp(-a))", "1 / (1 + exp(-a))")
        }
        ("tl", "minimum") => same(2, "min(a, b)"),
        ("tl", "maximum") => same(2, "max(a, b)"),
        ("tl", "clamp") => same(3, "clamp(a, b, c)"),
        ("tl", "abs") => Definition::generic(1, "ieee::abs.f32(a)", "abs(a)"),
        ("tl", "mod") => Definition::generic(
            2,
            "abs(b) == inf ? a : fma(-trunc(div.rn.f32(a, b)), b, a)",
            "fmod(a, b)",
        ),
        ("tl", _) if is_among("fma log log2 cos") => of_library(name)?,
        _ => return None,
    })
}

/// Why a name with a prefix has no definition.
pub(super) fn refusal_of(name: &str) -> Option<Error> {
    let why = match split(name)?.0 {
        "std" => "it is not among the functions of <cmath> that are known here",
        "np" => {
            "NumPy runs on the CPU, and only its exactly rounded functions mean the same on a GPU. Name the GPU's own, such as `expf` or `torch.exp`"
        }
        "torch" => "how PyTorch's kernel computes it is not modelled",
        _ => "what Triton compiles it to is not modelled. Run the kernel's PTX",
    };
    Some(refusal(format!("{} is refused: {why}", Quoted(name))))
}

impl Dialect {
    /// One name of PyTorch's or of Triton's makes all the operators theirs.
    pub fn of(tree: &Tree, chip: Chip) -> Result<Self> {
        let uses =
            |owner| tree.calls().any(|name| split(name).is_some_and(|(own, _)| own == owner));
        match (uses("torch"), uses("tl"), chip.vendor()) {
            (false, false, _) => {
                Ok(if tree.calls().any(is_of_c) && !uses("np") { Self::C } else { Self::Neutral })
            }
            (true, true, _) => Err(refusal(
                "PyTorch and Triton give operators different meanings: use the names of only one"
                    .into(),
            )),
            (true, _, Vendor::Nvidia | Vendor::Amd) => Ok(Self::PyTorch),
            (true, ..) => {
                Err(refusal(format!("PyTorch's meanings are modelled on GPUs, and not on {chip}")))
            }
            (.., Vendor::Nvidia) => Ok(Self::Triton),
            _ => Err(refusal(format!(
                "Triton's meanings are modelled on NVIDIA's chips, and not on {chip}"
            ))),
        }
    }

    /// The options, with the owner's in place of those that were not given.
    pub fn options(self, given: &Options) -> Options {
        let mut options = given.clone();
        match self {
            Self::PyTorch => options.contract = given.contract.or(Some(false)),
            Self::Triton if given.division == Division::Precise => {
                options.division = Division::Fast
            }
            _ => {}
        }
        if given.fast_math {
            (options.ftz, options.division) = (true, Division::Approximate);
        }
        options
    }

    pub fn optimiser(self, chip: Chip) -> Optimiser {
        match self {
            Self::Neutral | Self::C => chip.language().optimiser,
            Self::PyTorch => Optimiser::None,
            Self::Triton => Optimiser::Llvm,
        }
    }

    pub fn note(self, tree: &Tree) -> Option<&'static str> {
        // A double that f32 holds exactly compares and converts as a float does.
        let is_double = |part: &Tree, meets_arithmetic: bool| {
            let Node::Number(literal @ Literal::Value(_)) = part.node else { return false };
            let is_short = literal
                .to_float(Format::F32)
                .map(Literal::Float)
                .and_then(|it| it.to_float(Format::F64))
                == literal.to_float(Format::F64);
            part.text.contains(['.', 'e']) && !has_suffix(part) && (meets_arithmetic || !is_short)
        };
        let has_double = |part: &Tree| match &part.node {
            Node::Call(name, operands)
                if matches!(
                    Callee::named(name),
                    Some(Callee::Operation(_) | Callee::Comparison(..) | Callee::Choice)
                ) =>
            {
                operands.iter().any(|operand| is_double(operand, Function::named(name).is_some()))
            }
            _ => false,
        };
        match self {
            Self::Neutral => None,
            Self::C => tree.parts().any(has_double).then_some(LITERALS),
            Self::PyTorch => Some(LIKE_PYTORCH),
            Self::Triton => Some(LIKE_TRITON),
        }
    }

    /// The tree in which each operator means what it does to the owner.
    pub fn translated(self, tree: &Tree) -> Result<Tree> {
        let (name, arguments) = match &tree.node {
            Node::Call(name, arguments) => (name, arguments),
            Node::Number(literal @ Literal::Value(_)) if self == Self::C && has_suffix(tree) => {
                return Ok(Tree {
                    node: Node::Number(Literal::Float(literal.to_float(Format::F32)?)),
                    ..tree.clone()
                });
            }
            _ => return Ok(tree.clone()),
        };
        let mut arguments =
            arguments.iter().map(|it| self.translated(it)).collect::<Result<Vec<_>>>()?;
        let call = |name: &str, arguments| Tree {
            node: Node::Call(name.into(), arguments),
            text: tree.text.clone(),
        };
        let number =
            |tree: &Tree| if let Node::Number(literal) = tree.node { Some(literal) } else { None };
        let numbers = arguments.iter().map(number).collect::<Option<Vec<_>>>();
        Ok(match (self, name.as_str(), numbers) {
            (_, "torch.where" | "np.where" | "numpy.where" | "tl.where", _) => {
                call("?:", arguments)
            }
            (Self::Neutral | Self::C, ..) => call(name, arguments),
            (_, _, Some(numbers)) if is_arithmetic(name) && numbers.len() == 2 => {
                Tree { node: in_python(name, [numbers[0], numbers[1]])?, text: tree.text.clone() }
            }
            (Self::Triton, "%", _) => call("tl.mod", arguments),
            (Self::PyTorch, "%", _) => call("torch.remainder", arguments),
            (Self::PyTorch, "torch.add" | "torch.sub" | "torch.mul", _) => {
                call(&name["torch.".len()..], arguments)
            }
            (Self::PyTorch, "torch.pow", _) if arguments.len() == 2 => {
                let exponent = number(&arguments[1]).map(|it| it.to_float(Format::F64));
                match exponent.transpose()?.and_then(|it| special_power(f64::from_bits(it.bits())))
                {
                    Some(names) => {
                        names.iter().fold(arguments.remove(0), |x, name| call(name, vec![x]))
                    }
                    None => call(name, arguments),
                }
            }
            (Self::PyTorch, "torch.div", _) if arguments.first().and_then(number).is_some() => {
                call(name, arguments)
            }
            (Self::PyTorch, "div" | "torch.div", _) if arguments.len() == 2 => {
                match [0, 1].map(|place| number(&arguments[place])) {
                    [_, Some(divisor)] => {
                        arguments[1].node = in_python("div", [Literal::parse("1")?, divisor])?;
                        call("mul", arguments)
                    }
                    [Some(_), _] => call(
                        "mul",
                        vec![call("torch.reciprocal", arguments.split_off(1)), arguments.remove(0)],
                    ),
                    _ => call(name, arguments),
                }
            }
            _ => call(name, arguments),
        })
    }
}

/// The functions that PyTorch applies in turn, for the exponents that it never gives to `pow`.
fn special_power(exponent: f64) -> Option<&'static [&'static str]> {
    Some(match exponent {
        -2.0 => &["torch.square", "torch.reciprocal"],
        -1.0 => &["torch.reciprocal"],
        -0.5 => &["torch.rsqrt"],
        0.5 => &["torch.sqrt"],
        1.0 => &[],
        2.0 => &["torch.square"],
        3.0 => &["torch.**3"],
        _ => return None,
    })
}

/// Whether PyTorch's kernel takes a number in f32, even beside a narrower tensor.
pub(super) fn keeps_numbers_wide(name: &str) -> bool {
    split(name) == Some(("torch", "add_scaled"))
}

/// Whether PyTorch's kernel holds its values in the tensor's own type. Then a NaN that it passes on
/// keeps its bits, and a cube is rounded after each product.
pub(super) fn stays_narrow(name: &str) -> bool {
    matches!(split(name), Some(("torch", "minimum" | "maximum" | "relu" | "clamp" | "**3")))
}

fn is_of_c(name: &str) -> bool {
    name.contains("std::")
        || matches!(
            Callee::named(name),
            Some(
                Callee::CastInC(_)
                    | Callee::InF32(_)
                    | Callee::Intrinsic(_)
                    | Callee::Comparison(..)
            )
        )
}

/// Whether a number ends in `f`.
pub(super) fn has_suffix(number: &Tree) -> bool {
    number
        .text
        .trim_end_matches([')', ' '])
        .strip_suffix(['f', 'F'])
        .is_some_and(|rest| !rest.ends_with(['n', 'N']))
}

pub(super) fn is_arithmetic(name: &str) -> bool {
    matches!(name, "add" | "sub" | "mul" | "div")
}

/// Python works on numbers in f64, before any tensor meets them.
fn in_python(operation: &str, numbers: [Literal; 2]) -> Result<Node> {
    let [a, b] = numbers.map(|number| number.to_float(Format::F64).map(Float::bits));
    let bits = crate::chip("ieee")?
        .instruction(&format!("{operation}.f64"))?
        .eval_bits(&[a?, b?])?
        .results[0];
    Ok(Node::Number(Literal::Float(Float::new(Format::F64, bits))))
}
