//! The functions of CUDA's math API that are no vendor-neutral operation. A test holds each to the compiler.

use crate::{
    Format::{self, Bf16, F16},
    Type,
    models::{language::Definition, name_patterns::expand},
};

/// The body of what only the library can compute, or its lack of a meaning.
const NONE: &str = "";

/// The names, the parameters' types and then the result's, the body and the meaning. `{H}` stands for
/// f16 or bf16. In a name `{R}` stands for a rounding, and in a body for the same as PTX spells it.
/// The first row that fits is taken.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str, &str)] = &[
    ("__expf", "f32 f32", "ex2.approx{ftz}.f32(a * 1.4426950408889634)", "exp(a)"),
    ("__exp10f", "f32 f32", "ex2.approx{ftz}.f32(a * 3.321928094887362)", "exp10(a)"),
    ("__logf", "f32 f32", "lg2.approx{ftz}.f32(a) * 0.6931471805599453", "log(a)"),
    ("__log2f", "f32 f32", "lg2.approx{ftz}.f32(a)", "log2(a)"),
    ("__log10f", "f32 f32", "lg2.approx{ftz}.f32(a) * 0.30102999566398120", "log10(a)"),
    ("__powf", "f32 f32 f32", "ex2.approx{ftz}.f32(b * lg2.approx{ftz}.f32(a))", "pow(a, b)"),
    ("__sinf", "f32 f32", "sin.approx{ftz}.f32(a)", "sin(a)"),
    ("__cosf", "f32 f32", "cos.approx{ftz}.f32(a)", "cos(a)"),
    ("__tanf", "f32 f32", "div.approx{ftz}.f32(sin.approx{ftz}.f32(a), cos.approx{ftz}.f32(a))", "tan(a)"),
    ("__tanhf", "f32 f32", "tanh.approx.f32(a)", "tanh(a)"),
    ("__fdividef", "f32 f32 f32", "div.approx{ftz}.f32(a, b)", "a / b"),
    ("fdividef", "f32 f32 f32", "a / b", "a / b"),
    ("__saturatef", "f32 f32", "cvt{ftz}.sat.f32.f32(a)", "clamp(a, 0, 1)"),
    // It is correctly rounded, and so is this: no root of an f32 lies that near a tie. The sum only gives a NaN its usual bits.
    ("__frsqrt_rn", "f32 f32", "add.rn.f32(f32(rcp.rn.f64(sqrt.rn.f64(cvt{ftz}.f64.f32(a)))), -0)", "rsqrt(a)"),

    ("__fadd_{R}", "f32 f32 f32", "add.{R}{ftz}.f32(a, b)", "a + b"),
    ("__fsub_{R}", "f32 f32 f32", "sub.{R}{ftz}.f32(a, b)", "a - b"),
    ("__fmul_{R}", "f32 f32 f32", "mul.{R}{ftz}.f32(a, b)", "a * b"),
    ("__fdiv_{R}", "f32 f32 f32", "div.{R}{ftz}.f32(a, b)", "a / b"),
    ("__frcp_{R}", "f32 f32", "rcp.{R}{ftz}.f32(a)", "1 / a"),
    ("__fsqrt_{R}", "f32 f32", "sqrt.{R}{ftz}.f32(a)", "sqrt(a)"),
    ("__fmaf_{R}", "f32 f32 f32 f32", "fma.{R}{ftz}.f32(a, b, c)", "a * b + c"),
    ("__fmaf_ieee_{R}", "f32 f32 f32 f32", "fma.{R}.f32(a, b, c)", "a * b + c"),
    ("__dadd_{R}", "f64 f64 f64", "add.{R}.f64(a, b)", "a + b"),
    ("__dsub_{R}", "f64 f64 f64", "sub.{R}.f64(a, b)", "a - b"),
    ("__dmul_{R}", "f64 f64 f64", "mul.{R}.f64(a, b)", "a * b"),
    ("__ddiv_{R}", "f64 f64 f64", "div.{R}.f64(a, b)", "a / b"),
    ("__drcp_{R}", "f64 f64", "rcp.{R}.f64(a)", "1 / a"),
    ("__dsqrt_{R}", "f64 f64", "sqrt.{R}.f64(a)", "sqrt(a)"),
    ("__fma_{R}", "f64 f64 f64 f64", "fma.{R}.f64(a, b, c)", "a * b + c"),

    ("{l,ll}rintf", "f32 s64", "cvt.rni{ftz}.s64.f32(a)", "rint(a)"),
    ("{l,ll}rint", "f64 s64", "cvt.rni.s64.f64(a)", "rint(a)"),
    ("{l,ll}roundf", "f32 s64", NONE, "round(a)"),
    ("{l,ll}round", "f64 s64", NONE, "round(a)"),
    ("ilogbf", "f32 s32", NONE, "logb(a)"),
    ("ilogb", "f64 s32", NONE, "logb(a)"),
    ("rhypotf", "f32 f32 f32", NONE, "1 / hypot(a, b)"),
    ("rhypot", "f64 f64 f64", NONE, "1 / hypot(a, b)"),
    ("norm3df", "f32 f32 f32 f32", NONE, "hypot(hypot(a, b), c)"),
    ("norm3d", "f64 f64 f64 f64", NONE, "hypot(hypot(a, b), c)"),
    ("rnorm3df", "f32 f32 f32 f32", NONE, "1 / hypot(hypot(a, b), c)"),
    ("rnorm3d", "f64 f64 f64 f64", NONE, "1 / hypot(hypot(a, b), c)"),
    ("norm4df", "f32 f32 f32 f32 f32", NONE, "hypot(hypot(a, b), hypot(c, d))"),
    ("norm4d", "f64 f64 f64 f64 f64", NONE, "hypot(hypot(a, b), hypot(c, d))"),
    ("rnorm4df", "f32 f32 f32 f32 f32", NONE, "1 / hypot(hypot(a, b), hypot(c, d))"),
    ("rnorm4d", "f64 f64 f64 f64 f64", NONE, "1 / hypot(hypot(a, b), hypot(c, d))"),
    ("scalblnf", "f32 s64 f32", NONE, "ldexp(a, b)"),
    ("scalbln", "f64 s64 f64", NONE, "ldexp(a, b)"),
    ("nextafterf", "f32 f32 f32", NONE, NONE),
    ("nextafter", "f64 f64 f64", NONE, NONE),
    ("{j,y}nf", "s32 f32 f32", NONE, NONE),
    ("{j,y}n", "s32 f64 f64", NONE, NONE),

    ("__hadd", "{H} {H} {H}", "a + b", "a + b"),
    ("__hsub", "{H} {H} {H}", "a - b", "a - b"),
    ("__hmul", "{H} {H} {H}", "a * b", "a * b"),
    ("__hdiv", "{H} {H} {H}", "{H}(div.rn.f32(f32(a), f32(b)))", "a / b"),
    ("__hadd_rn", "{H} {H} {H}", "add.rn.{H}(a, b)", "a + b"),
    ("__hsub_rn", "{H} {H} {H}", "sub.rn.{H}(a, b)", "a - b"),
    ("__hmul_rn", "{H} {H} {H}", "mul.rn.{H}(a, b)", "a * b"),
    ("__hadd_sat", "{H} {H} {H}", "add.sat.{H}(a, b)", "clamp(a + b, 0, 1)"),
    ("__hsub_sat", "{H} {H} {H}", "sub.sat.{H}(a, b)", "clamp(a - b, 0, 1)"),
    ("__hmul_sat", "{H} {H} {H}", "mul.sat.{H}(a, b)", "clamp(a * b, 0, 1)"),
    ("__hfma", "{H} {H} {H} {H}", "fma.rn.{H}(a, b, c)", "a * b + c"),
    ("__hfma_sat", "{H} {H} {H} {H}", "fma.rn.sat.{H}(a, b, c)", "clamp(a * b + c, 0, 1)"),
    ("__hfma_relu", "{H} {H} {H} {H}", "fma.rn.relu.{H}(a, b, c)", "max(a * b + c, 0)"),
    ("__hneg", "{H} {H}", "neg.{H}(a)", "-a"),
    ("__habs", "{H} {H}", "abs.{H}(a)", "abs(a)"),
    ("__hmax", "{H} {H} {H}", "max.{H}(a, b)", "max(a, b)"),
    ("__hmin", "{H} {H} {H}", "min.{H}(a, b)", "min(a, b)"),
    ("__hmax_nan", "{H} {H} {H}", "max.NaN.{H}(a, b)", "a != a ? a : b != b ? b : max(a, b)"),
    ("__hmin_nan", "{H} {H} {H}", "min.NaN.{H}(a, b)", "a != a ? a : b != b ? b : min(a, b)"),
    ("__heq", "{H} {H} pred", "a == b", "a == b"),
    ("__hne", "{H} {H} pred", "a < b || a > b", "a < b || a > b"),
    ("__hlt", "{H} {H} pred", "a < b", "a < b"),
    ("__hle", "{H} {H} pred", "a <= b", "a <= b"),
    ("__hgt", "{H} {H} pred", "a > b", "a > b"),
    ("__hge", "{H} {H} pred", "a >= b", "a >= b"),
    ("__hequ", "{H} {H} pred", "!(a < b || a > b)", "!(a < b || a > b)"),
    ("__hneu", "{H} {H} pred", "a != b", "a != b"),
    ("__hltu", "{H} {H} pred", "!(a >= b)", "!(a >= b)"),
    ("__hleu", "{H} {H} pred", "!(a > b)", "!(a > b)"),
    ("__hgtu", "{H} {H} pred", "!(a <= b)", "!(a <= b)"),
    ("__hgeu", "{H} {H} pred", "!(a < b)", "!(a < b)"),
    ("__hisnan", "{H} pred", "a != a", "a != a"),
    ("hceil", "{H} {H}", "ceil(a)", "ceil(a)"),
    ("hfloor", "{H} {H}", "floor(a)", "floor(a)"),
    ("htrunc", "{H} {H}", "trunc(a)", "trunc(a)"),
    ("hrint", "{H} {H}", "rint(a)", "rint(a)"),
    ("hrcp", "f16 f16", "f16(rcp.approx.ftz.f32(f32(a)))", "1 / a"),
    ("hrcp", "bf16 bf16", "bf16(rcp.approx.f32(f32(a)))", "1 / a"),
    ("hsqrt", "f16 f16", "f16(sqrt.approx.ftz.f32(f32(a)))", "sqrt(a)"),
    ("hsqrt", "bf16 bf16", "bf16(sqrt.approx.f32(f32(a)))", "sqrt(a)"),
    ("hrsqrt", "f16 f16", "f16(rsqrt.approx.ftz.f32(f32(a)))", "rsqrt(a)"),
    ("hrsqrt", "bf16 bf16", "bf16(rsqrt.approx.f32(f32(a)))", "rsqrt(a)"),
    ("htanh_approx", "{H} {H}", "tanh.approx.{H}(a)", "tanh(a)"),
    ("hexp", "{H} {H}", NONE, "exp(a)"),
    ("hexp2", "{H} {H}", NONE, "exp2(a)"),
    ("hexp10", "{H} {H}", NONE, "exp10(a)"),
    ("hlog", "{H} {H}", NONE, "log(a)"),
    ("hlog2", "{H} {H}", NONE, "log2(a)"),
    ("hlog10", "{H} {H}", NONE, "log10(a)"),
    ("hsin", "{H} {H}", NONE, "sin(a)"),
    ("hcos", "{H} {H}", NONE, "cos(a)"),
    ("htanh", "{H} {H}", NONE, "tanh(a)"),

    ("__low2half", "f16x2 f16", "low(a)", NONE),
    ("__high2half", "f16x2 f16", "high(a)", NONE),
    ("__low2bfloat16", "bf16x2 bf16", "low(a)", NONE),
    ("__high2bfloat16", "bf16x2 bf16", "high(a)", NONE),
    ("__low2float", "{H}x2 f32", "f32(low(a))", NONE),
    ("__high2float", "{H}x2 f32", "f32(high(a))", NONE),
    ("__lowhigh2highlow", "{H}x2 {H}x2", "pair(high(a), low(a))", NONE),
    ("__half2half2", "f16 f16x2", "pair(a, a)", NONE),
    ("__bfloat162bfloat162", "bf16 bf16x2", "pair(a, a)", NONE),
    ("__halves2half2 make_half2", "f16 f16 f16x2", "pair(a, b)", NONE),
    ("__halves2bfloat162 make_bfloat162", "bf16 bf16 bf16x2", "pair(a, b)", NONE),
    ("__float2half2_rn", "f32 f16x2", "pair(__float2half(a), __float2half(a))", NONE),
    ("__float2bfloat162_rn", "f32 bf16x2", "pair(__float2bfloat16(a), __float2bfloat16(a))", NONE),
    ("__floats2half2_rn", "f32 f32 f16x2", "pair(__float2half(a), __float2half(b))", NONE),
    ("__floats2bfloat162_rn", "f32 f32 bf16x2", "pair(__float2bfloat16(a), __float2bfloat16(b))", NONE),
];

/// Each as a name ends in it, and as PTX has it.
const ROUNDINGS: [(&str, &str); 4] = [("rn", "rn"), ("rz", "rz"), ("ru", "rp"), ("rd", "rm")];

/// As the names of conversions spell them.
#[rustfmt::skip]
const TYPES: [(&str, &str); 11] = [
    ("float", "f32"), ("double", "f64"), ("half", "f16"), ("bfloat16", "bf16"), ("short", "s16"), ("ushort", "u16"),
    ("int", "s32"), ("uint", "u32"), ("ll", "s64"), ("ull", "u64"), ("longlong", "s64"),
];

/// The functions whose fast forms `--use_fast_math` takes.
pub(crate) const FAST_MATH: [&str; 10] =
    ["sin", "cos", "tan", "log", "log2", "log10", "exp", "exp10", "pow", "tanh"];

/// Of a function that takes either, `half` chooses between f16 and bf16.
pub(crate) fn definition(name: &str, half: Format) -> Option<Definition> {
    listed(name, half).or_else(|| conversion(name)).or_else(|| {
        let scalar = listed(&name.replacen('2', "", 1), half)?;
        let is_of_halves =
            name.starts_with("h2") || name.starts_with("__h") && !name.starts_with("__hal");
        is_of_halves.then_some(Definition { is_for_pairs: true, ..scalar })
    })
}

/// The names in the table, for a hint.
pub(crate) fn names() -> impl Iterator<Item = String> {
    ROWS.iter().flat_map(|(names, ..)| expand(&names.replace("{R}", "{rn,rz,ru,rd}")))
}

fn listed(name: &str, half: Format) -> Option<Definition> {
    let (suffix, rounding) =
        ROUNDINGS.into_iter().find(|(suffix, _)| name.ends_with(suffix)).unwrap_or_default();
    let rows = ROWS
        .iter()
        .filter(|(names, ..)| expand(&names.replace("{R}", suffix)).iter().any(|own| own == name));
    let (_, types, body, meaning) =
        rows.min_by_key(|(_, types, ..)| types.starts_with("bf16") != (half == Bf16))?;
    let spelled = |text: &str| {
        (text != NONE).then(|| text.replace("{H}", &half.to_string()).replace("{R}", rounding))
    };
    let mut takes = Vec::from_iter(spelled(types)?.split(' ').map(|name| name.parse().ok()));
    let gives = takes.pop()?;
    Some(Definition {
        takes,
        gives,
        body: spelled(body),
        meaning: spelled(meaning),
        is_for_pairs: false,
        note: None,
    })
}

/// Such as `__float2half_rz`, `__half2float` and `__float_as_int`.
fn conversion(name: &str) -> Option<Definition> {
    let name = name.strip_prefix("__")?;
    let (stem, rounding) = ROUNDINGS
        .into_iter()
        .find_map(|(suffix, rounding)| {
            Some((name.strip_suffix(suffix)?.strip_suffix('_')?, Some(rounding)))
        })
        .unwrap_or((name, None));
    let (from, rest) =
        TYPES.iter().find_map(|(word, kind)| Some((*kind, stem.strip_prefix(word)?)))?;
    let (is_of_bits, word) = rest
        .strip_prefix('2')
        .map_or((true, rest.strip_prefix("_as_")), |word| (false, Some(word)));
    let (from, to): (Type, Type) =
        (from.parse().ok()?, TYPES.iter().find(|(own, _)| Some(*own) == word)?.1.parse().ok()?);
    let is_half = |kind: Type| matches!(kind.format(), Some(F16 | Bf16));
    // The headers write those of halves in assembly, which no option changes.
    let flushes = [from, to].contains(&Type::Float(Format::F32))
        && from.format().is_some()
        && !is_half(from)
        && !is_half(to);
    let ftz = if flushes { "{ftz}" } else { "" };
    let (body, meaning) = match (from.format(), to.format(), rounding) {
        _ if from == to => return None,
        (.., None) if is_of_bits && from.bits() == to.bits() => (format!("bits.{to}(a)"), None),
        _ if is_of_bits => return None,
        (Some(_), None, Some(rounding)) => {
            let whole = [("rn", "rint"), ("rz", "trunc"), ("rp", "ceil"), ("rm", "floor")]
                .into_iter()
                .find(|it| it.0 == rounding)?
                .1;
            (format!("cvt.{rounding}i{ftz}.{to}.{from}(a)"), Some(format!("{whole}(a)")))
        }
        (None, None, _) | (Some(_), None, None) => return None,
        (Some(_), _, None) if from.bits() < to.bits() => {
            (format!("cvt.{to}.{from}(a)"), Some("a".into()))
        }
        (Some(_), _, None) if !is_half(to) => return None,
        (None, _, None) => return None,
        (.., rounding) => {
            (format!("cvt.{}{ftz}.{to}.{from}(a)", rounding.unwrap_or("rn")), Some("a".into()))
        }
    };
    Some(Definition {
        takes: vec![Some(from)],
        body: Some(body),
        gives: Some(to),
        meaning,
        is_for_pairs: false,
        note: None,
    })
}
