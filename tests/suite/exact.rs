//! The chip `ieee` against the oracle: on every input of the formats up to 8 bits, and on seeded
//! ones of all formats with every option.

use std::collections::HashMap;

use gpufloat::{Instruction, Type};
use num_bigint::BigInt;
use proptest::{prelude::*, sample::select};

use crate::{
    common::resolve,
    oracle::{Number::*, *},
    patterns::{pattern, seeded},
};

const ROUNDINGS: [&str; 5] = ["rn", "rna", "rz", "rp", "rm"];

/// What an instruction of `ieee` should do.
#[derive(Clone, Copy, Debug)]
struct Request {
    operation: &'static str,
    from: Spec,
    to: Spec,
    flush_operands: bool,
    policy: Policy,
}

/// The bits, unless any NaN will do, and the flags.
type Expected = (Option<u64>, u8);

impl Request {
    fn plain(operation: &'static str, from: Spec, to: Spec, rounding: &'static str) -> Self {
        let policy = Policy { rounding, random: 0, flush: false, saturation: "" };
        Self { operation, from, to, flush_operands: false, policy }
    }

    fn instruction(&self) -> Instruction {
        let Self { operation, from, to, policy, .. } = self;
        let flush = [["", "ftz_out"], ["ftz_in", "ftz"]][usize::from(self.flush_operands)]
            [usize::from(policy.flush)];
        let rounding = policy.rounding.to_owned() + if *operation == "integral" { "i" } else { "" };
        let (mnemonic, source) = match *operation {
            "cvt" | "integral" => ("cvt", from.name),
            _ => (*operation, ""),
        };
        let words = [mnemonic, &rounding, flush, policy.saturation, to.name, source];
        resolve(
            "ieee",
            &words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join("."),
        )
    }

    fn expected(&self, operands: &[u64]) -> Expected {
        let (policy, point) = (&self.policy, self.from.point().max(self.to.point()));
        let x: Vec<_> = operands
            .iter()
            .map(|bits| self.from.decode(*bits, self.flush_operands, point))
            .collect();
        let exact = match self.operation {
            "add" => x[0].add(&x[1], policy),
            "sub" => x[0].add(&x[1].negated(), policy),
            "mul" => x[0].mul(&x[1], point),
            "fma" => x[0].mul(&x[1], point).add(&x[2], policy),
            "div" => x[0].div(&x[1], point),
            "sqrt" => x[0].sqrt(point),
            "integral" => x[0].integral(policy, point),
            _ => x[0].clone(),
        };
        if let Some((bits, flags)) = self.to.round(&exact, policy, point) {
            let pole = self.operation == "div" && x[1].is_zero() && matches!(x[0], Finite(..));
            return (Some(bits), flags | if pole { DIVIDE_BY_ZERO } else { 0 });
        }
        let bad_product =
            self.operation == "fma" && !x[..2].contains(&Nan) && x[0].mul(&x[1], point) == Nan;
        let signalling = operands.iter().any(|bits| self.from.is_signalling(*bits));
        (
            None,
            u8::from(!x.contains(&Nan) || bad_product || signalling || !self.to.has_nan())
                * INVALID,
        )
    }

    /// Where there is no NaN, the largest value stands in.
    fn is_nan_result(&self, bits: u64) -> bool {
        match self.to.has_nan() {
            true => {
                self.to.decode(bits, false, self.to.point()) == Nan && !self.to.is_signalling(bits)
            }
            false => bits == (1 << (self.to.width() - 1)) - 1,
        }
    }

    fn verify(&self, operands: &[u64], (bits, flags): Expected, got: (u64, gpufloat::Flags)) {
        let right = bits.map_or_else(|| self.is_nan_result(got.0), |bits| bits == got.0);
        assert!(
            right && flags == got.1.bits(),
            "{} of {operands:x?}: {got:x?}, not {bits:x?} with {flags:#x}",
            self.instruction()
        );
    }

    fn check(&self, instruction: &Instruction, operands: &[u64]) {
        let random = (self.policy.rounding == "rs").then_some(u64::from(self.policy.random));
        let outcome = instruction.eval_bits(&[operands, random.as_slice()].concat()).unwrap();
        self.verify(operands, self.expected(operands), (outcome.results[0], outcome.flags));
    }
}

fn small() -> impl Iterator<Item = (Spec, &'static str)> {
    SPECS
        .into_iter()
        .filter(|spec| spec.width() <= 8)
        .flat_map(|spec| ROUNDINGS.map(|rounding| (spec, rounding)))
}

fn pairs(spec: Spec) -> impl Iterator<Item = [u64; 2]> {
    (0..1 << (2 * spec.width())).map(move |both| [both >> spec.width(), both % (1 << spec.width())])
}

#[test]
fn small_formats_are_right_on_every_pair() {
    for ((spec, rounding), operation) in
        small().flat_map(|small| ["add", "sub", "mul", "div"].map(|name| (small, name)))
    {
        let request = Request::plain(operation, spec, spec, rounding);
        let instruction = request.instruction();
        pairs(spec).for_each(|operands| request.check(&instruction, &operands));
    }
}

#[test]
fn small_formats_are_right_on_every_triple() {
    for (spec, rounding) in small() {
        let request = Request::plain("fma", spec, spec, rounding);
        let (instruction, point) = (request.instruction(), spec.point());
        // Many pairs share a product, and the oracle is slow.
        let mut by_product = HashMap::new();
        for [a, b] in pairs(spec) {
            let product = spec.decode(a, false, point).mul(&spec.decode(b, false, point), point);
            let key = if product == Nan { Err([a, b]) } else { Ok(product) };
            let addends =
                || (0..1 << spec.width()).map(|c| request.expected(&[a, b, c])).collect::<Vec<_>>();
            for (c, expected) in (0..).zip(by_product.entry(key).or_insert_with(addends).iter()) {
                request.verify(
                    &[a, b, c],
                    *expected,
                    instruction.eval_with_flags((a, b, c)).unwrap(),
                );
            }
        }
    }
}

#[test]
fn small_formats_are_right_on_every_operand() {
    for (spec, rounding) in small() {
        let conversions = SPECS.map(|to| Request::plain("cvt", spec, to, rounding));
        for request in ["sqrt", "integral"]
            .map(|name| Request::plain(name, spec, spec, rounding))
            .iter()
            .chain(&conversions)
        {
            let instruction = request.instruction();
            (0..1 << spec.width()).for_each(|a| request.check(&instruction, &[a]));
        }
    }
}

/// A key that sorts as the numbers do.
fn order(spec: Spec, bits: u64) -> Option<(i8, Option<BigInt>)> {
    match spec.decode(bits, false, spec.point()) {
        Nan => None,
        Infinite(negative) => Some((if negative { -1 } else { 1 }, None)),
        finite => Some((0, finite.signed())),
    }
}

#[test]
fn small_formats_compare_rightly_on_every_pair() {
    for spec in SPECS.into_iter().filter(|spec| spec.width() <= 8) {
        let [lt, eq, geu, min, max] = ["setp.lt", "setp.eq", "setp.geu", "min", "max"]
            .map(|name| resolve("ieee", &format!("{name}.{}", spec.name)));
        for [a, b] in pairs(spec) {
            let (x, y) = (order(spec, a), order(spec, b));
            let ordered = x.is_some() && y.is_some();
            let signalling = u8::from(spec.is_signalling(a) || spec.is_signalling(b));
            let compare = |instruction: &Instruction| {
                instruction.eval_with_flags((a, b)).map(|(r, f): (bool, _)| (r, f.bits()))
            };
            assert_eq!(compare(&lt), Ok((ordered && x < y, u8::from(!ordered))));
            assert_eq!(compare(&eq), Ok((ordered && x == y, signalling)));
            assert_eq!(compare(&geu), Ok((!ordered || x >= y, u8::from(!ordered))));
            // Of two zeros, the negative one has the larger pattern.
            let a_first = x < y || x == y && a > b;
            let expected = match (&x, &y) {
                (None, None) => continue,
                (None, _) => (b, b),
                (_, None) => (a, a),
                _ if a_first => (a, b),
                _ => (b, a),
            };
            assert_eq!((min.eval((a, b)).unwrap(), max.eval((a, b)).unwrap()), expected);
        }
    }
}

fn policy() -> impl Strategy<Value = Policy> {
    let rounding = select(&["rn", "rna", "rz", "rp", "rm", "rs"][..]);
    (
        rounding,
        pattern(Type::Float(gpufloat::Format::F32)),
        any::<bool>(),
        select(&["", "saturate", "satfinite"][..]),
    )
        .prop_map(|(rounding, random, flush, saturation)| Policy {
            rounding,
            random: random as u32,
            flush,
            saturation,
        })
}

fn patterns(spec: Spec, count: usize) -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(pattern(Type::Float(spec.name.parse().unwrap())), count)
}

fn spec_and_patterns() -> impl Strategy<Value = (Spec, Vec<u64>)> {
    select(&SPECS[..]).prop_flat_map(|spec| (Just(spec), patterns(spec, 48)))
}

const INTEGERS: [&str; 8] = ["s8", "s16", "s32", "s64", "u8", "u16", "u32", "u64"];

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn arithmetic_is_right_with_every_option(
        (operation, arity) in select(&[("add", 2), ("sub", 2), ("mul", 2), ("fma", 3), ("div", 2), ("sqrt", 1), ("integral", 1)][..]),
        (spec, operands) in spec_and_patterns(),
        flush_operands: bool,
        policy in policy(),
    ) {
        let flush_operands = if operation == "integral" { policy.flush } else { flush_operands };
        let request = Request { operation, from: spec, to: spec, flush_operands, policy };
        let instruction = request.instruction();
        operands.windows(arity).for_each(|operands| request.check(&instruction, operands));
    }

    #[test]
    fn conversions_are_right_with_every_option(
        (from, operands) in spec_and_patterns(),
        to in select(&SPECS[..]),
        flush_operands: bool,
        policy in policy(),
    ) {
        let request = Request { operation: "cvt", from, to, flush_operands, policy };
        let instruction = request.instruction();
        operands.chunks(1).for_each(|operand| request.check(&instruction, operand));
    }

    #[test]
    fn conversions_to_integers_saturate((from, operands) in spec_and_patterns(), to in select(&INTEGERS[..]), policy in policy()) {
        let instruction = resolve("ieee", &format!("cvt.{}i.{to}.{}", policy.rounding, from.name));
        let (bits, point) = (instruction.results()[0].bits(), from.point());
        let least = if to.starts_with('s') { -(1i128 << (bits - 1)) } else { 0 };
        let most = least + (1 << bits) - 1;
        for a in operands {
            let x = from.decode(a, false, point);
            let rounded = x.integral(&policy, point);
            let (value, flags) = match rounded.signed().and_then(|whole| i128::try_from(whole >> point).ok()) {
                Some(value) if (least..=most).contains(&value) => (value, u8::from(rounded != x) * INEXACT),
                _ if x == Nan => (0, INVALID),
                _ => (if matches!(x, Finite(true, _) | Infinite(true)) { least } else { most }, INVALID),
            };
            let outcome = instruction.eval_bits(&[a, policy.random.into()][..instruction.operands().len()]).unwrap();
            prop_assert_eq!((outcome.results[0], outcome.flags.bits()), (value.rem_euclid(1 << bits) as u64, flags));
        }
    }

    #[test]
    fn conversions_from_integers_round_once(from in select(&INTEGERS[..]), to in select(&SPECS[..]), policy in policy(), seed: u64) {
        let (policy, point) = (Policy { flush: false, ..policy }, to.point());
        let name = format!("cvt.{}.{}.{}.{from}", policy.rounding, policy.saturation, to.name).replace("..", ".");
        let instruction = resolve("ieee", &name);
        let kind = instruction.operands()[0];
        for a in (0..64).flat_map(|shift| [seed >> shift, !(seed >> shift), seed << shift]).map(|a| a & u64::MAX >> (64 - kind.bits())) {
            let value: i128 = kind.value(a).parse().unwrap();
            let exact = Finite(value < 0, num_bigint::BigUint::from(value.unsigned_abs()) << point);
            let outcome = instruction.eval_bits(&[a, policy.random.into()][..instruction.operands().len()]).unwrap();
            prop_assert_eq!((outcome.results[0], outcome.flags.bits()), to.round(&exact, &policy, point).unwrap_or((0xff, INVALID)));
        }
    }
}
