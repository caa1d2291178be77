//! The `.approx` and `.full` forms: each is the short sequence that ptxas puts around the unit.

use super::{
    arithmetic::unit,
    convert::converter,
    mufu::{Function, mufu},
};
use crate::{
    Flags,
    Format::{F32, F64},
    Rounding::{NearestEven, TowardZero},
    Type,
    arith::Rule,
    isa::{Circuit, Part, Wire},
    models::ptx_syntax::Form,
    unit::{Operation::*, *},
};

const TURNS_PER_RADIAN: u64 = 0x3e22_f983;
const MINUS_126: u32 = (-126f32).to_bits();

const fn power(exponent: i32) -> u32 {
    F32.layout().power_of_two(exponent) as u32
}

fn function(form: &Form) -> Function {
    match form.mnemonic() {
        "rcp" => Function::Rcp,
        "rsqrt" => Function::Rsqrt,
        "sqrt" => Function::Sqrt,
        "ex2" => Function::Ex2,
        "lg2" => Function::Lg2,
        "sin" => Function::Sin,
        "cos" => Function::Cos,
        "tanh" => Function::Tanh,
        other => unreachable!("no row gives `{other}` to the approximate unit"),
    }
}

/// A whole instruction, whose flags are those of the function that it approximates.
fn approximating(form: &Form, sequence: impl Fn(&mut Circuit, Wire) -> Wire) -> Circuit {
    let (layout, flush) = (form.layout(), form.has("ftz"));
    let exact = |operation| unit(operation, layout.format, NearestEven, flush);
    let exceptions = |exact_at| Exceptions { layout, flush, exact_at };
    Circuit::elementwise(&[form.source()], form.result(), |circuit, operands| {
        let x = operands[0];
        let y = circuit.reporting(Flags::NONE, |circuit| sequence(circuit, x));
        match function(form) {
            Function::Sqrt => circuit.watch(exact(Sqrt), &[x]),
            Function::Lg2 => circuit.watch(exceptions(ExactAt::PowersOfTwo), &[x, y]),
            Function::Rcp | Function::Rsqrt => {
                circuit.watch(exceptions(ExactAt::PowersToPowers), &[x, y])
            }
            Function::Ex2 => circuit.watch(exceptions(ExactAt::Integers), &[x, y]),
            _ => circuit.watch(exceptions(ExactAt::Nowhere), &[x, y]),
        }
        y
    })
}

fn multiply(circuit: &mut Circuit, flush: bool, a: Wire, b: Wire) -> Wire {
    circuit.step(unit(Mul, F32, NearestEven, flush), &[a, b])
}

/// One of three constants: for |x| below 2^-126, up to 2^126, and above.
fn by_size(circuit: &mut Circuit, x: Wire, [small, ordinary, large]: [u32; 3]) -> Wire {
    let choose = rule!(|[x, ..]| {
        let magnitude = F32.layout().magnitude_of(x);
        let upper = if magnitude > power(126) { large } else { ordinary };
        if magnitude < power(-126) { small } else { upper }
    });
    circuit.step(choose, &[x])
}

pub(super) fn approximate(form: &Form) -> Circuit {
    let (function, one) = (function(form), power(0));
    approximating(form, |circuit, x| {
        // The unit takes a subnormal for zero, so it is scaled up, and the result is put right.
        let mut rescaled = |before, operation, after| {
            let scale = by_size(circuit, x, before);
            let scaled = multiply(circuit, false, x, scale);
            let y = mufu(circuit, function, scaled);
            let correction = if after == before { scale } else { by_size(circuit, x, after) };
            circuit.step(unit(operation, F32, NearestEven, false), &[y, correction])
        };
        let up = [power(24), one, one];
        match function {
            Function::Sin | Function::Cos => {
                let factor = circuit.constant(TURNS_PER_RADIAN);
                let turns = circuit.step(unit(Mul, F32, TowardZero, false), &[x, factor]);
                mufu(circuit, function, turns)
            }
            Function::Tanh => mufu(circuit, function, x),
            _ if form.has("ftz") => mufu(circuit, function, x),
            Function::Rcp => {
                rescaled([power(24), one, power(-2)], Mul, [power(24), one, power(-2)])
            }
            Function::Rsqrt => rescaled(up, Mul, [power(12), one, one]),
            Function::Sqrt => rescaled(up, Mul, [power(-12), one, one]),
            Function::Lg2 => rescaled(up, Sub, [24f32.to_bits(), 0, 0]),
            Function::Ex2 => gradual_ex2(circuit, x),
        }
    })
}

/// Before sm_52 the unit has no square root, so it is the reciprocal of the reciprocal root.
pub(super) fn sqrt_by_rsqrt(form: &Form) -> Circuit {
    let (one, flush) = (power(0), form.has("ftz"));
    approximating(form, |circuit, x| {
        let before = by_size(circuit, x, [power(24), one, one]);
        let scaled = multiply(circuit, flush, x, before);
        let reciprocal_root = mufu(circuit, Function::Rsqrt, scaled);
        let root = mufu(circuit, Function::Rcp, reciprocal_root);
        let after = by_size(circuit, x, [power(-12), one, one]);
        multiply(circuit, flush, root, after)
    })
}

/// Below -126 the unit would flush, so x is halved and the result is squared.
fn gradual_ex2(circuit: &mut Circuit, x: Wire) -> Wire {
    let if_low = rule!(|[x, factor, ..]| if x > MINUS_126 { factor } else { power(0) });
    let half = circuit.constant(power(-1).into());
    let before = circuit.step(if_low, &[x, half]);
    let scaled = multiply(circuit, false, x, before);
    let y = mufu(circuit, Function::Ex2, scaled);
    let after = circuit.step(if_low, &[x, y]);
    multiply(circuit, false, y, after)
}

/// a times the reciprocal of b, with both scaled where that would be flushed.
pub(super) fn approximate_divide(form: &Form) -> Circuit {
    let flush = form.has("ftz");
    let scales = [if flush { 0 } else { 24 }, 0, if form.has("full") { -2 } else { 0 }];
    let (kind, ftz) = (form.result(), if flush { ".ftz" } else { "" });
    Circuit::elementwise(&[kind; 2], kind, |circuit, operands| {
        let product = |circuit: &mut Circuit, factors: [Wire; 2], is_scaling| {
            let mut part = Part::new(format!("mul.rn{ftz}.f32"), Some("a * b"), kind, &factors);
            part.is_optional = is_scaling;
            let product = multiply(circuit, flush, factors[0], factors[1]);
            circuit.part(part, product)
        };
        let quotient = circuit.reporting(Flags::NONE, |circuit| {
            let scale = by_size(circuit, operands[1], scales.map(power));
            let [a, b] = [0, 1].map(|i| product(circuit, [operands[i], scale], true));
            let reciprocal = mufu(circuit, Function::Rcp, b);
            circuit.part(
                Part::new("rcp.approx.ftz.f32".into(), Some("1 / a"), kind, &[b]),
                reciprocal,
            );
            product(circuit, [a, reciprocal], false)
        });
        circuit.watch(unit(Div, F32, NearestEven, flush), operands);
        quotient
    })
}

/// The unit's own sine or cosine, of an angle in turns. Only machine code can name it.
pub(super) fn of_turns(name: &str) -> Option<Circuit> {
    let (function, meaning) = match name {
        "MUFU.SIN" => (Function::Sin, "sinpi(2 * a)"),
        "MUFU.COS" => (Function::Cos, "cospi(2 * a)"),
        _ => return None,
    };
    let kind = Type::Float(F32);
    let circuit = Circuit::elementwise(&[kind], kind, |circuit, x| {
        let y = circuit.reporting(Flags::NONE, |circuit| mufu(circuit, function, x[0]));
        circuit.watch(
            Exceptions { layout: *F32.layout(), flush: true, exact_at: ExactAt::Nowhere },
            &[x[0], y],
        );
        y
    });
    Some(Circuit { meaning: Some(meaning), ..circuit })
}

/// f16 and bf16 go through the f32 unit, whose result is cut short. Yet what is too large is infinite.
pub(super) fn approximate_narrow(form: &Form) -> Circuit {
    let format = form.result_format();
    let (beyond, infinity) = (power(format.bias() + 1), format.layout().largest as u32);
    let overflow =
        rule!(|[y, cut, ..]| if (beyond..=power(128)).contains(&y) { infinity } else { cut });
    approximating(form, |circuit, x| {
        let widened = circuit
            .step(Convert { flush: form.has("ftz"), ..converter(F32, format, NearestEven) }, &[x]);
        let y = mufu(circuit, function(form), widened);
        let cut = circuit.step(converter(format, F32, TowardZero), &[y]);
        circuit.step(overflow, &[y, cut])
    })
}

pub(super) fn approximate_high_word(form: &Form) -> Circuit {
    approximating(form, |circuit, x| high_word(circuit, function(form), x))
}

/// For an f64 the unit sees only the high word, and gives only that. The exponent goes round it.
fn high_word(circuit: &mut Circuit, function: Function, x: Wire) -> Wire {
    const NAN: u64 = 0x7fff_ffff << 32;
    let (binary64, binary32) = (F64.layout(), F32.layout());
    let exponent = move |x: u64| (binary64.magnitude_of(x) >> 52) as i64 - 1023;
    let root = i64::from(function == Function::Rsqrt);
    let reduce = rule!(
        wide | [x, ..] | ((127 + (exponent(x) & root)) as u64) << 23 | (x >> 32 & 0xf_ffff) << 3
    );
    let assemble = rule!(
        wide | [x, y, ..] | {
            let x = binary64.flush_if(true, x >> 32 << 32);
            let scale = i64::from(binary64.bias - binary32.bias) - (exponent(x) >> root);
            let high = (y >> 3) as i64 + (scale << 20);
            let ordinary =
                if (high < 1 << 20) | binary64.is_infinite(x) { 0 } else { (high as u64) << 32 };
            let magnitude = if binary64.is_zero(x) { binary64.largest } else { ordinary };
            let invalid = binary64.is_nan(x) | (root == 1) & (x > binary64.sign);
            if invalid { NAN } else { binary64.sign_of(x) | magnitude }
        }
    );
    let text = "The unit ignores the operand's low 32 bits, and gives zeros in the result's.";
    circuit.remark(Rule::Approximation, text, &[], |_| true);
    let text = "The approximate unit takes a subnormal operand for zero.";
    circuit.remark(Rule::Flush, text, &[x], |[x, ..]| binary64.is_subnormal(x));
    let reduced = circuit.step(reduce, &[x]);
    let y = mufu(circuit, function, reduced);
    circuit.step(assemble, &[x, y])
}

/// One step of third order on the unit's estimate.
pub(super) fn refined_rsqrt(form: &Form) -> Circuit {
    let binary64 = F64.layout();
    let [mul, fma] = [Mul, Fma].map(|operation| unit(operation, F64, NearestEven, false));
    let if_subnormal = |exponent| {
        rule!(
            wide | [x, ..] | {
                binary64.power_of_two(if binary64.is_subnormal(x) { exponent } else { 0 })
            }
        )
    };
    let or_special = rule!(
        wide | [x, y, ..]
            | match x {
                _ if binary64.is_nan(x) => x | binary64.quiet,
                _ if binary64.is_zero(x) => x | binary64.largest,
                _ if binary64.is_negative(x) => binary64.sign | binary64.nan,
                _ if binary64.is_infinite(x) => 0,
                _ => y,
            }
    );
    approximating(form, |circuit, x| {
        let [one, half, three_eighths] =
            [1.0, 0.5, 0.375].map(|c: f64| circuit.constant(c.to_bits()));
        let [before, after] = [54, 27].map(|exponent| circuit.step(if_subnormal(exponent), &[x]));
        let a = circuit.step(mul, &[x, before]);
        let y = high_word(circuit, Function::Rsqrt, a);
        let minus_a = circuit.step(Field { shift: 0, mask: u64::MAX, flip: binary64.sign }, &[a]);
        let square = circuit.step(mul, &[y, y]);
        let error = circuit.step(fma, &[minus_a, square, one]);
        let factor = circuit.step(fma, &[error, three_eighths, half]);
        let correction = circuit.step(mul, &[y, error]);
        let refined = circuit.step(fma, &[factor, correction, y]);
        let result = circuit.step(mul, &[refined, after]);
        circuit.step(or_special, &[x, result])
    })
}
