//! Made by tests/promises/record: a use of every public item of the release.
#![allow(dead_code, unused, clippy::all)]

#[rustfmt::skip]
mod no_feature {
use gpufloat::*;
fn f0(a: quantize::Losses) -> quantize::Losses { match a { quantize::Losses { flushed: _flushed, saturated: _saturated, overflowed: _overflowed, nan: _nan, .. } => { let _: u64 = _flushed; let _: u64 = _saturated; let _: u64 = _overflowed; let _: u64 = _nan; loop {} }, _ => a } }
fn f1(a: Format, b: Format, c: (impl IntoIterator<Item = (u64,u64,)>)) -> quantize::Losses { <quantize::Losses>::count(a, b, c) }
fn f2(a: quantize::Losses) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::ops::Add<Output = quantize::Losses> { a }
fn f3(a: quantize::ScaleRule) -> quantize::ScaleRule { match a { quantize::ScaleRule::Floor => { quantize::ScaleRule::Floor }, quantize::ScaleRule::Up => { quantize::ScaleRule::Up }, _ => a } }
const _: () = assert!(matches!([quantize::ScaleRule::Floor as u8, quantize::ScaleRule::Up as u8], [0, 1]));
fn f5(a: quantize::ScaleRule) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::hash::Hash + std::str::FromStr<Err = Error> { a }
fn f6(a: Format, b: quantize::ScaleRule) -> Result<quantize::Quantizer> { <quantize::Quantizer>::mx(a, b) }
fn f7(a: f32) -> Result<quantize::Quantizer> { <quantize::Quantizer>::nvfp4(a) }
fn f8(a: &[f32]) -> Result<quantize::Quantizer> { <quantize::Quantizer>::nvfp4_for(a) }
fn f9(a: quantize::Quantizer) -> Format { <quantize::Quantizer>::element_format(a) }
fn f10(a: quantize::Quantizer) -> Format { <quantize::Quantizer>::scale_format(a) }
fn f11(a: quantize::Quantizer) -> usize { <quantize::Quantizer>::block_length(a) }
fn f12(a: quantize::Quantizer) -> f32 { <quantize::Quantizer>::tensor_scale(a) }
fn f13(a: quantize::Quantizer, b: Cpu, c: &[f32], d: &mut [u8], e: &mut [u8]) -> Result<quantize::Losses> { <quantize::Quantizer>::quantize(a, b, c, d, e) }
fn f14(a: quantize::Quantizer, b: Cpu, c: &[u8], d: &[u8], e: &mut [f32]) -> Result<()> { <quantize::Quantizer>::dequantize(a, b, c, d, e) }
fn f15(a: quantize::Quantizer) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug { a }
fn f16(a: Chip) -> Result<Alu> { <Alu>::new(a) }
fn f17(a: &Alu) -> Chip { <Alu>::chip(a) }
fn f18(a: &Alu) -> Mode { <Alu>::mode(a) }
fn f19(a: &mut Alu, b: Mode) -> Result<()> { <Alu>::set_mode(a, b) }
fn f20<A: Operands, R: Element>(a: &mut Alu, b: &str, c: A) -> Result<R> { <Alu>::run::<A, R>(a, b, c) }
fn f21(a: &mut Alu, b: &str, c: &[u64]) -> Result<Outcome> { <Alu>::run_bits(a, b, c) }
fn f22<'a, R: Element + bytemuck::Pod>(a: &mut Alu, b: &str, c: u64, d: (impl OperandSlices<'a>), e: &mut [R]) -> Result<()> { <Alu>::run_wave::<R>(a, b, c, d, e) }
fn f23(a: &mut Alu) -> Flags { <Alu>::take_traps(a) }
fn f24(a: &Alu) -> Flags { <Alu>::flags(a) }
fn f25(a: &mut Alu, b: Flags) { <Alu>::clear_flags(a, b) }
fn f26(a: &mut Alu, b: Flags) { <Alu>::raise_flags(a, b) }
fn f27(a: &Alu) -> Option<Rounding> { <Alu>::rounding(a) }
fn f28(a: &mut Alu, b: Rounding) -> Result<()> { <Alu>::set_rounding(a, b) }
fn f29(a: &Alu) -> u64 { <Alu>::environment(a) }
fn f30(a: &mut Alu, b: u64) -> Result<()> { <Alu>::set_environment(a, b) }
fn f31(a: &mut Alu) -> u64 { <Alu>::hold_environment(a) }
fn f32(a: &mut Alu, b: u64) -> Result<()> { <Alu>::update_environment(a, b) }
fn f33(a: Alu) -> impl Send + Sync + Unpin + Clone + std::fmt::Debug { a }
const _: Flags = <Flags>::NONE;
const _: Flags = <Flags>::INVALID;
const _: Flags = <Flags>::DENORMAL;
const _: Flags = <Flags>::DIVIDE_BY_ZERO;
const _: Flags = <Flags>::OVERFLOW;
const _: Flags = <Flags>::UNDERFLOW;
const _: Flags = <Flags>::INEXACT;
const _: Flags = <Flags>::INTEGER_DIVIDE_BY_ZERO;
const _: Flags = <Flags>::ALL;
const fn f43(a: u8) -> Flags { <Flags>::from_bits(a) }
const fn f44(a: Flags) -> u8 { <Flags>::bits(a) }
const fn f45(a: Flags) -> bool { <Flags>::is_empty(a) }
const fn f46(a: Flags, b: Flags) -> bool { <Flags>::contains(a, b) }
fn f47(a: Flags) -> (impl Iterator<Item = &'static str>) { <Flags>::names(a) }
fn f48(a: Flags) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + Default + PartialEq + Eq + std::hash::Hash + std::ops::BitOr<Output = Flags> + std::ops::BitOrAssign + std::ops::BitAnd<Output = Flags> + std::ops::Not<Output = Flags> + std::fmt::Display + std::fmt::Debug { a }
fn f49(a: Overflow) -> Overflow { match a { Overflow::Ieee => { Overflow::Ieee }, Overflow::Saturate => { Overflow::Saturate }, Overflow::SaturateInfinity => { Overflow::SaturateInfinity }, _ => a } }
const _: () = assert!(matches!([Overflow::Ieee as u8, Overflow::Saturate as u8, Overflow::SaturateInfinity as u8], [0, 1, 2]));
fn f51(a: Overflow) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::hash::Hash + std::fmt::Display { a }
fn f52(a: Rounding) -> Rounding { match a { Rounding::NearestEven => { Rounding::NearestEven }, Rounding::NearestAway => { Rounding::NearestAway }, Rounding::TowardZero => { Rounding::TowardZero }, Rounding::Up => { Rounding::Up }, Rounding::Down => { Rounding::Down }, Rounding::Stochastic => { Rounding::Stochastic }, _ => a } }
const _: () = assert!(matches!([Rounding::NearestEven as u8, Rounding::NearestAway as u8, Rounding::TowardZero as u8, Rounding::Up as u8, Rounding::Down as u8, Rounding::Stochastic as u8], [0, 1, 2, 3, 4, 5]));
fn f54(a: Rounding) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::hash::Hash + std::str::FromStr<Err = Error> + std::fmt::Display { a }
fn f55(a: Rule) -> Rule { match a { Rule::Exact => { Rule::Exact }, Rule::Rounding => { Rule::Rounding }, Rule::Tie => { Rule::Tie }, Rule::Flush => { Rule::Flush }, Rule::Overflow => { Rule::Overflow }, Rule::Saturation => { Rule::Saturation }, Rule::Nan => { Rule::Nan }, Rule::SignedZero => { Rule::SignedZero }, Rule::Clamp => { Rule::Clamp }, Rule::Approximation => { Rule::Approximation }, Rule::Bug => { Rule::Bug }, _ => a } }
const _: () = assert!(matches!([Rule::Exact as u8, Rule::Rounding as u8, Rule::Tie as u8, Rule::Flush as u8, Rule::Overflow as u8, Rule::Saturation as u8, Rule::Nan as u8, Rule::SignedZero as u8, Rule::Clamp as u8, Rule::Approximation as u8, Rule::Bug as u8], [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]));
fn f57(a: Rule) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display { a }
fn f58(a: Cpu, b: &Instruction, c: &[&[u8]], d: &mut [&mut [u8]]) -> Result<()> { <Cpu>::map_bytes(a, b, c, d) }
fn f59(a: Cpu, b: &Instruction, c: &[u32]) -> Result<Vec<u64>> { <Cpu>::digests(a, b, c) }
fn f60() -> Result<Cpu> { <Cpu>::detect() }
fn f61(a: Cpu, b: Simd) -> Cpu { <Cpu>::with_simd(a, b) }
fn f62(a: Cpu, b: usize) -> Cpu { <Cpu>::with_threads(a, b) }
fn f63(a: Cpu) -> Simd { <Cpu>::simd(a) }
fn f64(a: Cpu) -> usize { <Cpu>::threads(a) }
fn f65<'a, R: Element + bytemuck::Pod>(a: Cpu, b: &Instruction, c: (impl OperandSlices<'a>), d: &mut [R]) -> Result<()> { <Cpu>::map::<R>(a, b, c, d) }
fn f66<'a, R: Element + bytemuck::Pod>(a: Cpu, b: &Instruction, c: (impl OperandSlices<'a>), d: &mut [R]) -> Result<Flags> { <Cpu>::map_with_flags::<R>(a, b, c, d) }
fn f67(a: Cpu, b: &Instruction, c: &[(impl AsRef<[u64]>)]) -> Result<Vec<Vec<u64>>> { <Cpu>::map_bits(a, b, c) }
fn f68(a: Cpu) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Evaluator + Clone + Copy + std::fmt::Debug + PartialEq + Eq { a }
fn f69(a: Cpu) -> impl Evaluator { a }
fn f70(a: &OwnEvaluator, b: &Instruction, c: &[&[u64]]) -> Result<Vec<Vec<u64>>> { Evaluator::map_bits(a, b, c) }
fn f71(a: &OwnEvaluator, b: &Instruction, c: &[u32]) -> Result<Vec<u64>> { Evaluator::digests(a, b, c) }
fn f72<'a, R: Element + bytemuck::Pod>(a: &OwnEvaluator, b: &Instruction, c: (impl OperandSlices<'a>), d: &mut [R]) -> Result<()> { Evaluator::map::<R>(a, b, c, d) }
pub struct OwnEvaluator; impl Evaluator for OwnEvaluator { fn map_bits(self: &OwnEvaluator, b: &Instruction, c: &[&[u64]]) -> Result<Vec<Vec<u64>>> { loop {} } }
fn f74(a: Sweep) -> Sweep { match a { Sweep::A16 => { Sweep::A16 }, Sweep::A32 => { Sweep::A32 }, Sweep::A16B16 => { Sweep::A16B16 }, Sweep::A32A32 => { Sweep::A32A32 }, Sweep::Hi32 => { Sweep::Hi32 }, _ => a } }
const _: () = assert!(matches!([Sweep::A16 as u8, Sweep::A32 as u8, Sweep::A16B16 as u8, Sweep::A32A32 as u8, Sweep::Hi32 as u8], [0, 1, 2, 3, 4]));
fn f76(a: &Instruction) -> Result<Sweep> { <Sweep>::of(a) }
const fn f77(a: Sweep) -> u32 { <Sweep>::blocks(a) }
const fn f78(a: Sweep) -> u32 { <Sweep>::block_length(a) }
fn f79(a: Sweep) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::str::FromStr<Err = Error> + std::fmt::Display { a }
fn f80(a: DotShape) -> DotShape { match a { DotShape { length: _length, a: _a, b: _b, sum: _sum, scales: _scales, .. } => { let _: usize = _length; let _: Format = _a; let _: Format = _b; let _: Format = _sum; let _: Option<(Format,usize,)> = _scales; loop {} }, _ => a } }
fn f81(a: &DotShape) -> (impl Iterator<Item = (&'static str,Format,usize,)> + use<>) { <DotShape>::runs(a) }
fn f82(a: DotShape) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash { a }
fn f83(a: &Error) -> ErrorKind { <Error>::kind(a) }
fn f84(a: Error) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + std::fmt::Display + std::error::Error { a }
fn f85(a: ErrorKind) -> ErrorKind { match a { ErrorKind::UnknownName => { ErrorKind::UnknownName }, ErrorKind::Unsupported => { ErrorKind::Unsupported }, ErrorKind::BadNumber => { ErrorKind::BadNumber }, ErrorKind::BadOperands => { ErrorKind::BadOperands }, ErrorKind::BadProgram => { ErrorKind::BadProgram }, ErrorKind::BadFile => { ErrorKind::BadFile }, ErrorKind::Device => { ErrorKind::Device }, _ => a } }
const _: () = assert!(matches!([ErrorKind::UnknownName as u8, ErrorKind::Unsupported as u8, ErrorKind::BadNumber as u8, ErrorKind::BadOperands as u8, ErrorKind::BadProgram as u8, ErrorKind::BadFile as u8, ErrorKind::Device as u8], [0, 1, 2, 3, 4, 5, 6]));
fn f87(a: ErrorKind) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash { a }
use gpufloat::Result as _;
use gpufloat::float8 as _;
fn f90(a: Class) -> Class { match a { Class::Zero => { Class::Zero }, Class::Subnormal => { Class::Subnormal }, Class::Normal => { Class::Normal }, Class::Infinite => { Class::Infinite }, Class::QuietNan => { Class::QuietNan }, Class::SignallingNan => { Class::SignallingNan } } }
const _: () = assert!(matches!([Class::Zero as u8, Class::Subnormal as u8, Class::Normal as u8, Class::Infinite as u8, Class::QuietNan as u8, Class::SignallingNan as u8], [0, 1, 2, 3, 4, 5]));
fn f92(a: Class) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display { a }
fn f93(a: Format, b: u64) -> Result<Float> { <Float>::from_bits(a, b) }
const fn f94(a: Float) -> Format { <Float>::format(a) }
const fn f95(a: Float) -> u64 { <Float>::bits(a) }
fn f96(a: Float) -> bool { <Float>::is_sign_negative(a) }
fn f97(a: Float) -> u64 { <Float>::exponent_field(a) }
fn f98(a: Float) -> u64 { <Float>::fraction_field(a) }
fn f99(a: Float) -> bool { <Float>::is_nan(a) }
fn f100(a: Float) -> Class { <Float>::class(a) }
fn f101(a: Float) -> Float { <Float>::abs(a) }
fn f102(a: Float, b: Float) -> Float { <Float>::copysign(a, b) }
fn f103(a: Float) -> Option<Float> { <Float>::next_up(a) }
fn f104(a: Float) -> Option<Float> { <Float>::next_down(a) }
fn f105(a: Format, b: &str) -> Result<Float> { <Float>::parse(a, b) }
fn f106(a: Float) -> String { <Float>::exact(a) }
fn f107(a: Float) -> String { <Float>::shortest(a) }
fn f108(a: Float) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::ops::Neg<Output = Float> + std::fmt::Display { a }
fn f109(a: Format) -> Format { match a { Format::F64 => { Format::F64 }, Format::F32 => { Format::F32 }, Format::Tf32 => { Format::Tf32 }, Format::F16 => { Format::F16 }, Format::Bf16 => { Format::Bf16 }, Format::E4M3 => { Format::E4M3 }, Format::E5M2 => { Format::E5M2 }, Format::E4M3Fnuz => { Format::E4M3Fnuz }, Format::E5M2Fnuz => { Format::E5M2Fnuz }, Format::E8M0 => { Format::E8M0 }, Format::E2M3 => { Format::E2M3 }, Format::E3M2 => { Format::E3M2 }, Format::E2M1 => { Format::E2M1 }, _ => a } }
const _: () = assert!(matches!([Format::F64 as u8, Format::F32 as u8, Format::Tf32 as u8, Format::F16 as u8, Format::Bf16 as u8, Format::E4M3 as u8, Format::E5M2 as u8, Format::E4M3Fnuz as u8, Format::E5M2Fnuz as u8, Format::E8M0 as u8, Format::E2M3 as u8, Format::E3M2 as u8, Format::E2M1 as u8], [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]));
const _: &[Format] = <Format>::ALL;
const fn f112(a: Format) -> &'static [&'static str] { <Format>::names(a) }
const fn f113(a: Format) -> u32 { <Format>::bits(a) }
const fn f114(a: Format) -> u32 { <Format>::exponent_bits(a) }
const fn f115(a: Format) -> u32 { <Format>::fraction_bits(a) }
const fn f116(a: Format) -> i32 { <Format>::bias(a) }
const fn f117(a: Format) -> Float { <Format>::max_finite(a) }
const fn f118(a: Format) -> Float { <Format>::min_normal(a) }
fn f119(a: Format) -> Option<Float> { <Format>::infinity(a) }
fn f120(a: Format) -> Option<Float> { <Format>::nan(a) }
fn f121(a: Format) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::str::FromStr<Err = Error> + std::fmt::Display { a }
use gpufloat::half as _;
fn f123(a: Denormals) -> Denormals { match a { Denormals::Flush => { Denormals::Flush }, Denormals::FlushResults => { Denormals::FlushResults }, Denormals::FlushInputs => { Denormals::FlushInputs }, Denormals::Keep => { Denormals::Keep } } }
const _: () = assert!(matches!([Denormals::Flush as u8, Denormals::FlushResults as u8, Denormals::FlushInputs as u8, Denormals::Keep as u8], [0, 1, 2, 3]));
const fn f125(a: Denormals) -> bool { <Denormals>::flushes_inputs(a) }
const fn f126(a: Denormals) -> bool { <Denormals>::flushes_results(a) }
fn f127(a: Denormals) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash { a }
fn f128(a: f64) -> impl Element { a }
fn f129(a: f32) -> impl Element { a }
fn f130(a: half::f16) -> impl Element { a }
fn f131(a: half::bf16) -> impl Element { a }
fn f132(a: float8::F8E4M3) -> impl Element { a }
fn f133(a: float8::F8E5M2) -> impl Element { a }
fn f134(a: i8) -> impl Element { a }
fn f135(a: i16) -> impl Element { a }
fn f136(a: i32) -> impl Element { a }
fn f137(a: i64) -> impl Element { a }
fn f138(a: u8) -> impl Element { a }
fn f139(a: u16) -> impl Element { a }
fn f140(a: u32) -> impl Element { a }
fn f141(a: u64) -> impl Element { a }
fn f142(a: bool) -> impl Element { a }
fn f143(a: Evidence) -> Evidence { match a { Evidence::Exhaustive => { Evidence::Exhaustive }, Evidence::Sampled => { Evidence::Sampled }, Evidence::Documented => { Evidence::Documented }, Evidence::Inferred => { Evidence::Inferred }, Evidence::Bounded => { Evidence::Bounded }, _ => a } }
const _: () = assert!(matches!([Evidence::Exhaustive as u8, Evidence::Sampled as u8, Evidence::Documented as u8, Evidence::Inferred as u8, Evidence::Bounded as u8], [0, 1, 2, 3, 4]));
const _: &[Evidence] = <Evidence>::ALL;
fn f146(a: Evidence) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display { a }
fn f147<'a, R: Element + bytemuck::Pod>(a: &Instruction, b: (impl OperandSlices<'a>), c: &mut [R]) -> Result<()> { <Instruction>::map::<R>(a, b, c) }
fn f148<'a, R: Element + bytemuck::Pod>(a: &Instruction, b: (impl OperandSlices<'a>), c: &mut [R]) -> Result<Flags> { <Instruction>::map_with_flags::<R>(a, b, c) }
fn f149(a: &Instruction) -> Option<DotShape> { <Instruction>::dot_shape(a) }
fn f150<'s>(a: &'s Instruction) -> &'s str { <Instruction>::name(a) }
fn f151<'s>(a: &'s Instruction) -> &'s [Type] { <Instruction>::operands(a) }
fn f152<'s>(a: &'s Instruction) -> &'s [Type] { <Instruction>::results(a) }
fn f153(a: &Instruction) -> Evidence { <Instruction>::evidence(a) }
fn f154<'s>(a: &'s Instruction) -> &'s str { <Instruction>::basis(a) }
fn f155<'s>(a: &'s Instruction) -> (impl Iterator<Item = &'s str>) { <Instruction>::notes(a) }
fn f156<A: Operands, R: Element>(a: &Instruction, b: A) -> Result<R> { <Instruction>::eval::<A, R>(a, b) }
fn f157<A: Operands, R: Element>(a: &Instruction, b: A) -> Result<(R,Flags,)> { <Instruction>::eval_with_flags::<A, R>(a, b) }
fn f158(a: &Instruction, b: &[u64]) -> Result<Outcome> { <Instruction>::eval_bits(a, b) }
fn f159(a: &Instruction, b: &[(impl AsRef<str>)]) -> Result<Vec<u64>> { <Instruction>::parse_operands(a, b) }
fn f160(a: Instruction) -> impl Send + Sync + Unpin + Clone + std::fmt::Display + std::fmt::Debug { a }
const fn f161(a: u32) -> Mode { <Mode>::from_bits(a) }
const fn f162(a: Mode) -> u32 { <Mode>::bits(a) }
const fn f163(a: Mode) -> Rounding { <Mode>::round32(a) }
fn f164(a: Mode, b: Rounding) -> Result<Mode> { <Mode>::with_round32(a, b) }
const fn f165(a: Mode) -> Rounding { <Mode>::round64(a) }
fn f166(a: Mode, b: Rounding) -> Result<Mode> { <Mode>::with_round64(a, b) }
const fn f167(a: Mode) -> u32 { <Mode>::llvm_rounding(a) }
const fn f168(a: Mode) -> Denormals { <Mode>::denorm32(a) }
const fn f169(a: Mode, b: Denormals) -> Mode { <Mode>::with_denorm32(a, b) }
const fn f170(a: Mode) -> Denormals { <Mode>::denorm64(a) }
const fn f171(a: Mode, b: Denormals) -> Mode { <Mode>::with_denorm64(a, b) }
const fn f172(a: Mode) -> bool { <Mode>::dx10_clamp(a) }
const fn f173(a: Mode, b: bool) -> Mode { <Mode>::with_dx10_clamp(a, b) }
const fn f174(a: Mode) -> bool { <Mode>::ieee(a) }
const fn f175(a: Mode, b: bool) -> Mode { <Mode>::with_ieee(a, b) }
const fn f176(a: Mode) -> Flags { <Mode>::excp_en(a) }
const fn f177(a: Mode, b: Flags) -> Mode { <Mode>::with_excp_en(a, b) }
const fn f178(a: Mode) -> bool { <Mode>::fp16_ovfl(a) }
const fn f179(a: Mode, b: bool) -> Mode { <Mode>::with_fp16_ovfl(a, b) }
fn f180(a: Chip) -> Result<Mode> { <Mode>::compute(a) }
fn f181(a: Chip) -> Result<Mode> { <Mode>::graphics(a) }
fn f182(a: Chip, b: &str) -> Result<Mode> { <Mode>::parse(a, b) }
fn f183(a: Mode) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + PartialEq + Eq + std::hash::Hash + std::fmt::Display + std::fmt::Debug { a }
fn f184<'a, T: Element + bytemuck::Pod>(a: &'a [T]) -> impl OperandSlices<'a> { a }
fn f185<'a, T: Element + bytemuck::Pod>(a: &'a Vec<T>) -> impl OperandSlices<'a> { a }
fn f186<'a, T: Element + bytemuck::Pod, const N: usize>(a: &'a [T; N]) -> impl OperandSlices<'a> { a }
fn f187<'a, A: OperandSlices<'a>, B: OperandSlices<'a>>(a: (A,B,)) -> impl OperandSlices<'a> { a }
fn f188<'a, A: OperandSlices<'a>, B: OperandSlices<'a>, C: OperandSlices<'a>>(a: (A,B,C,)) -> impl OperandSlices<'a> { a }
fn f189<'a, A: OperandSlices<'a>, B: OperandSlices<'a>, C: OperandSlices<'a>, D: OperandSlices<'a>>(a: (A,B,C,D,)) -> impl OperandSlices<'a> { a }
fn f190<A: Element>(a: A) -> impl Operands { a }
fn f191<A: Element, B: Element>(a: (A,B,)) -> impl Operands { a }
fn f192<A: Element, B: Element, C: Element>(a: (A,B,C,)) -> impl Operands { a }
fn f193<A: Element, B: Element, C: Element, D: Element>(a: (A,B,C,D,)) -> impl Operands { a }
fn f194(a: Outcome) -> Outcome { match a { Outcome { results: _results, flags: _flags, suppressed_flags: _suppressed_flags, traps: _traps, .. } => { let _: Vec<u64> = _results; let _: Flags = _flags; let _: Flags = _suppressed_flags; let _: Flags = _traps; loop {} }, _ => a } }
fn f195(a: Outcome) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq { a }
fn f196(a: Type) -> Type { match a { Type::Float { 0: _0 } => { let _: Format = _0; Type::Float { 0: _0 } }, Type::Packed { format: _format, count: _count, stride: _stride, .. } => { let _: Format = _format; let _: u32 = _count; let _: u32 = _stride; loop {} }, Type::Integer { signed: _signed, bits: _bits, .. } => { let _: bool = _signed; let _: u32 = _bits; loop {} }, Type::Predicate => { Type::Predicate }, _ => a } }
const fn f197(a: Type) -> u32 { <Type>::bits(a) }
const fn f198(a: Type) -> usize { <Type>::size(a) }
const fn f199(a: Type) -> Option<Format> { <Type>::format(a) }
fn f200(a: Type, b: &str) -> Result<u64> { <Type>::parse(a, b) }
fn f201(a: Type, b: &str) -> Result<u64> { <Type>::parse_hex(a, b) }
fn f202(a: Type, b: u64) -> (impl std::fmt::Display) { <Type>::hex(a, b) }
fn f203(a: Type, b: u64) -> String { <Type>::value(a, b) }
fn f204(a: Type) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::str::FromStr<Err = Error> + std::fmt::Display { a }
fn f205() -> (impl Iterator<Item = &'static str>) { <Matmul>::preset_names() }
fn f206(a: &str) -> Result<Matmul> { <Matmul>::preset(a) }
fn f207(a: &Instruction) -> Result<Matmul> { <Matmul>::new(a) }
fn f208(a: Chip, b: Format, c: Format) -> Result<Matmul> { <Matmul>::for_formats(a, b, c) }
fn f209(a: Chip, b: Format, c: Format, d: Format) -> Result<Matmul> { <Matmul>::for_scaled_formats(a, b, c, d) }
fn f210(a: Matmul, b: Rounding) -> Result<Matmul> { <Matmul>::with_input_rounding(a, b) }
fn f211(a: Matmul, b: usize) -> Result<Matmul> { <Matmul>::with_promotion(a, b) }
fn f212(a: Matmul, b: usize) -> Result<Matmul> { <Matmul>::with_split_k(a, b) }
fn f213(a: Matmul, b: Format) -> Matmul { <Matmul>::with_output(a, b) }
fn f214<'s>(a: &'s Matmul) -> &'s Instruction { <Matmul>::instruction(a) }
fn f215(a: &Matmul) -> DotShape { <Matmul>::shape(a) }
fn f216(a: &Matmul) -> Format { <Matmul>::output(a) }
fn f217<R: Element + bytemuck::Pod>(a: &Matmul, b: Cpu, c: &Matrix<'_>, d: &Matrix<'_>, e: Option<&Matrix<'_>>, f: &mut [R]) -> Result<()> { <Matmul>::run::<R>(a, b, c, d, e, f) }
fn f218(a: Matmul) -> impl Send + Sync + Unpin + Clone + std::fmt::Debug { a }
fn f219<'a, T: Element + bytemuck::Pod>(a: &'a [T], b: usize, c: usize) -> Result<Matrix<'a>> { <Matrix<'a>>::new::<T>(a, b, c) }
fn f220<'a>(a: Matrix<'a>, b: Format) -> Matrix<'a> { <Matrix<'a>>::holding(a, b) }
fn f221<'a>(a: Matrix<'a>, b: Matrix<'a>) -> Matrix<'a> { <Matrix<'a>>::with_scales(a, b) }
fn f222<'a>(a: &Matrix<'a>) -> Matrix<'a> { <Matrix<'a>>::transposed(a) }
fn f223<'a>(a: &Matrix<'a>) -> [usize; 2] { <Matrix<'a>>::size(a) }
fn f224<'a>(a: Matrix<'a>) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone { a }
fn f225(a: Matrix<'_>) -> impl std::fmt::Display + std::fmt::Debug { a }
fn f226() -> (impl Iterator<Item = Chip>) { <Chip>::all() }
fn f227(a: Chip) -> &'static str { <Chip>::name(a) }
fn f228(a: Chip) -> &'static str { <Chip>::architecture(a) }
fn f229(a: Chip) -> &'static [&'static str] { <Chip>::products(a) }
fn f230(a: Chip) -> Vendor { <Chip>::vendor(a) }
fn f231(a: Chip) -> Option<u32> { <Chip>::compute_capability(a) }
fn f232(a: Chip) -> bool { <Chip>::is_fullest_target(a) }
fn f233(a: Chip, b: &str) -> Result<Instruction> { <Chip>::instruction(a, b) }
fn f234(a: Chip, b: &str, c: Mode) -> Result<Instruction> { <Chip>::instruction_in(a, b, c) }
fn f235(a: Chip) -> Vec<String> { <Chip>::instruction_names(a) }
fn f236(a: Chip) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::str::FromStr<Err = Error> + PartialEq + Eq + std::hash::Hash + std::fmt::Display + std::fmt::Debug { a }
fn f237(a: Vendor) -> Vendor { match a { Vendor::Ieee => { Vendor::Ieee }, Vendor::Nvidia => { Vendor::Nvidia }, Vendor::Amd => { Vendor::Amd }, Vendor::Cpu => { Vendor::Cpu }, _ => a } }
const _: () = assert!(matches!([Vendor::Ieee as u8, Vendor::Nvidia as u8, Vendor::Amd as u8, Vendor::Cpu as u8], [0, 1, 2, 3]));
fn f239(a: Vendor) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display { a }
fn f240(a: &str) -> Result<Chip> { chip(a) }
fn f241(a: Simd) -> Simd { match a { Simd::Scalar => { Simd::Scalar }, Simd::Portable => { Simd::Portable }, Simd::Avx2 => { Simd::Avx2 }, Simd::Avx512 => { Simd::Avx512 }, _ => a } }
const _: () = assert!(matches!([Simd::Scalar as u8, Simd::Portable as u8, Simd::Avx2 as u8, Simd::Avx512 as u8], [0, 1, 2, 3]));
fn f243() -> (impl Iterator<Item = Simd>) { <Simd>::available() }
fn f244(a: Simd) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + PartialOrd + Ord + std::hash::Hash + std::str::FromStr<Err = Error> + std::fmt::Display { a }
}

#[cfg(feature = "query")]
#[rustfmt::skip]
mod query_feature {
use gpufloat::*;
fn f0(a: program::Division) -> program::Division { match a { program::Division::Precise => { program::Division::Precise }, program::Division::Fast => { program::Division::Fast }, program::Division::Approximate => { program::Division::Approximate }, _ => a } }
const _: () = assert!(matches!([program::Division::Precise as u8, program::Division::Fast as u8, program::Division::Approximate as u8], [0, 1, 2]));
fn f2(a: program::Division) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::hash::Hash + std::str::FromStr<Err = Error> { a }
fn f3<'de>(a: program::Division) -> impl serde::Deserialize<'de> { a }
fn f4(a: program::Options) -> program::Options { match a { program::Options { mode: _mode, types: _types, contract: _contract, ftz: _ftz, division: _division, .. } => { let _: Option<String> = _mode; let _: Option<String> = _types; let _: Option<bool> = _contract; let _: bool = _ftz; let _: program::Division = _division; loop {} }, _ => a } }
fn f5(a: program::Options) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default + PartialEq + Eq { a }
fn f6<'de>(a: program::Options) -> impl serde::Deserialize<'de> { a }
fn f7(a: &str, b: Option<&str>) -> Result<program::Source> { <program::Source>::ptx(a, b) }
fn f8<'s>(a: &'s program::Source) -> Option<&'s str> { <program::Source>::instruction(a) }
fn f9(a: program::Source) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::str::FromStr<Err = Error> + std::fmt::Display + std::fmt::Debug { a }
fn f10(a: Chip, b: &program::Source, c: &program::Options) -> Result<program::Program> { <program::Program>::new(a, b, c) }
fn f11(a: &program::Program) -> Chip { <program::Program>::chip(a) }
fn f12<'s>(a: &'s program::Program) -> &'s program::Source { <program::Program>::source(a) }
fn f13<'s>(a: &'s program::Program) -> &'s Instruction { <program::Program>::instruction(a) }
fn f14<'s>(a: &'s program::Program) -> &'s [String] { <program::Program>::operand_names(a) }
fn f15<'s>(a: &'s program::Program) -> Vec<&'s str> { <program::Program>::listing(a) }
fn f16<'s>(a: &'s program::Program) -> &'s [String] { <program::Program>::notes(a) }
fn f17(a: &program::Program, b: &[(impl AsRef<str>)]) -> Result<Vec<u64>> { <program::Program>::parse_operands(a, b) }
fn f18(a: program::Program) -> impl Send + Sync + Unpin + Clone + std::fmt::Debug { a }
fn f19(a: query::About) -> query::About { match a { query::About { chip: _chip, source: _source, instruction: _instruction, mode: _mode, evidence: _evidence, notes: _notes, .. } => { let _: Chip = _chip; let _: String = _source; let _: String = _instruction; let _: Option<String> = _mode; let _: Evidence = _evidence; let _: Vec<String> = _notes; loop {} }, _ => a } }
fn f20(a: query::About) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f21(a: query::Accuracy) -> query::Accuracy { match a { query::Accuracy { about: _about, cases: _cases, complete: _complete, measured: _measured, unsettled: _unsettled, not_finite: _not_finite, not_finite_example: _not_finite_example, ulp: _ulp, absolute: _absolute, relative: _relative, along: _along, bands: _bands, .. } => { let _: query::About = _about; let _: u64 = _cases; let _: bool = _complete; let _: u64 = _measured; let _: u64 = _unsettled; let _: u64 = _not_finite; let _: Option<query::Worst> = _not_finite_example; let _: Option<query::Worst> = _ulp; let _: Option<query::Worst> = _absolute; let _: Option<query::Worst> = _relative; let _: Option<String> = _along; let _: Vec<query::Band> = _bands; loop {} }, _ => a } }
fn f22(a: query::Accuracy) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f23(a: query::AccuracyReport) -> query::AccuracyReport { match a { query::AccuracyReport { entries: _entries, .. } => { let _: Vec<query::Accuracy> = _entries; loop {} }, _ => a } }
fn f24(a: &query::AccuracyReport) -> (impl std::fmt::Display) { <query::AccuracyReport>::svg(a) }
fn f25(a: query::AccuracyReport) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f26(a: query::Band) -> query::Band { match a { query::Band { from: _from, to: _to, ulps: _ulps, .. } => { let _: query::Shown = _from; let _: query::Shown = _to; let _: Option<f64> = _ulps; loop {} }, _ => a } }
fn f27(a: query::Band) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f28(a: query::Worst) -> query::Worst { match a { query::Worst { error: _error, operands: _operands, result: _result, exact: _exact, .. } => { let _: Option<f64> = _error; let _: Vec<query::Operand> = _operands; let _: query::Shown = _result; let _: String = _exact; loop {} }, _ => a } }
fn f29(a: query::Worst) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f30(a: &program::Source, b: Option<&str>, c: &query::Chips, d: &program::Options, e: &query::Search, f: Cpu, g: (impl std::ops::FnMut(query::Progress<'_>))) -> Result<query::AccuracyReport> { query::accuracy(a, b, c, d, e, f, g) }
fn f31(a: query::Cast) -> query::Cast { match a { query::Cast { input: _input, format: _format, overflow: _overflow, rounding: _rounding, result: _result, flags: _flags, .. } => { let _: String = _input; let _: Format = _format; let _: Overflow = _overflow; let _: Rounding = _rounding; let _: query::Shown = _result; let _: Flags = _flags; loop {} }, _ => a } }
fn f32(a: query::Cast) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f33(a: query::CastReport) -> query::CastReport { match a { query::CastReport { casts: _casts, .. } => { let _: Vec<query::Cast> = _casts; loop {} }, _ => a } }
fn f34(a: query::CastReport) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f35(a: Format, b: &[(impl AsRef<str>)], c: Option<Format>) -> Result<query::CastReport> { query::cast(a, b, c) }
fn f36(a: query::Chips) -> query::Chips { match a { query::Chips::Handful => { query::Chips::Handful }, query::Chips::One => { query::Chips::One }, query::Chips::All => { query::Chips::All }, query::Chips::Named { 0: _0 } => { let _: Vec<Chip> = _0; query::Chips::Named { 0: _0 } }, _ => a } }
fn f37(a: &query::Chips, b: &program::Source, c: &program::Options) -> Result<Vec<program::Program>> { <query::Chips>::programs(a, b, c) }
fn f38(a: query::Chips) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default + PartialEq + Eq + std::str::FromStr<Err = Error> { a }
fn f39(a: query::DecodeReport) -> query::DecodeReport { match a { query::DecodeReport { entries: _entries, .. } => { let _: Vec<query::Decoded> = _entries; loop {} }, _ => a } }
fn f40(a: query::DecodeReport) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f41(a: query::Decoded) -> query::Decoded { match a { query::Decoded { format: _format, number: _number, exact: _exact, shortest: _shortest, class: _class, fields: _fields, below: _below, above: _above, chips: _chips, .. } => { let _: Format = _format; let _: query::Shown = _number; let _: String = _exact; let _: String = _shortest; let _: Class = _class; let _: String = _fields; let _: Option<query::Shown> = _below; let _: Option<query::Shown> = _above; let _: Vec<Chip> = _chips; loop {} }, _ => a } }
fn f42(a: query::Decoded) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f43(a: &str, b: &[Format]) -> Result<query::DecodeReport> { query::decode(a, b) }
fn f44(a: query::Cause) -> query::Cause { match a { query::Cause::NanBits => { query::Cause::NanBits }, query::Cause::Nan => { query::Cause::Nan }, query::Cause::SignedZero => { query::Cause::SignedZero }, query::Cause::Flush => { query::Cause::Flush }, query::Cause::Overflow => { query::Cause::Overflow }, query::Cause::Clamp => { query::Cause::Clamp }, query::Cause::Bug => { query::Cause::Bug }, query::Cause::Rounding => { query::Cause::Rounding }, query::Cause::Other => { query::Cause::Other }, _ => a } }
const _: () = assert!(matches!([query::Cause::NanBits as u8, query::Cause::Nan as u8, query::Cause::SignedZero as u8, query::Cause::Flush as u8, query::Cause::Overflow as u8, query::Cause::Clamp as u8, query::Cause::Bug as u8, query::Cause::Rounding as u8, query::Cause::Other as u8], [0, 1, 2, 3, 4, 5, 6, 7, 8]));
fn f46(a: query::Cause) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + PartialOrd + Ord + std::hash::Hash + std::fmt::Display + serde::Serialize { a }
fn f47(a: query::DiffReport) -> query::DiffReport { match a { query::DiffReport { sides: _sides, cases: _cases, complete: _complete, differences: _differences, largest_distance: _largest_distance, farthest: _farthest, causes: _causes, .. } => { let _: [query::About; 2] = _sides; let _: u64 = _cases; let _: bool = _complete; let _: u64 = _differences; let _: u64 = _largest_distance; let _: Option<query::Witness> = _farthest; let _: Vec<query::Finding> = _causes; loop {} }, _ => a } }
fn f48(a: query::DiffReport) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f49(a: query::Finding) -> query::Finding { match a { query::Finding { cause: _cause, count: _count, witness: _witness, .. } => { let _: query::Cause = _cause; let _: u64 = _count; let _: query::Witness = _witness; loop {} }, _ => a } }
fn f50(a: query::Finding) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f51(a: query::Side) -> query::Side { match a { query::Side { source: _source, chip: _chip, options: _options, .. } => { let _: program::Source = _source; let _: Option<Chip> = _chip; let _: program::Options = _options; loop {} }, _ => a } }
fn f52(a: program::Source, b: program::Options) -> query::Side { <query::Side>::new(a, b) }
fn f53(a: query::Side, b: &str) -> Result<query::Side> { <query::Side>::with(a, b) }
fn f54(a: query::Side) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug { a }
fn f55(a: query::Witness) -> query::Witness { match a { query::Witness { operands: _operands, results: _results, .. } => { let _: Vec<query::Operand> = _operands; let _: [Vec<query::Shown>; 2] = _results; loop {} }, _ => a } }
fn f56(a: query::Witness) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f57(a: [&query::Side; 2], b: &query::Search, c: Cpu, d: (impl std::ops::FnMut(query::Progress<'_>))) -> Result<query::DiffReport> { query::diff(a, b, c, d) }
fn f58(a: query::Answer) -> query::Answer { match a { query::Answer { chip: _chip, source: _source, instruction: _instruction, operands: _operands, kind: _kind, result: _result, further_results: _further_results, differs: _differs, exact: _exact, flags: _flags, suppressed_flags: _suppressed_flags, traps: _traps, flags_in_hardware: _flags_in_hardware, evidence: _evidence, basis: _basis, card: _card, notes: _notes, steps: _steps, first_exception: _first_exception, .. } => { let _: Chip = _chip; let _: String = _source; let _: String = _instruction; let _: Vec<query::Operand> = _operands; let _: Type = _kind; let _: query::Shown = _result; let _: Vec<query::Shown> = _further_results; let _: bool = _differs; let _: Option<query::Exact> = _exact; let _: Flags = _flags; let _: Flags = _suppressed_flags; let _: Flags = _traps; let _: bool = _flags_in_hardware; let _: Evidence = _evidence; let _: String = _basis; let _: Option<String> = _card; let _: Vec<String> = _notes; let _: Vec<query::Step> = _steps; let _: Option<usize> = _first_exception; loop {} }, _ => a } }
fn f59(a: query::Answer) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f60(a: query::Decision) -> query::Decision { match a { query::Decision { rule: _rule, text: _text, rounded: _rounded, .. } => { let _: Rule = _rule; let _: String = _text; let _: Option<query::RoundedBits> = _rounded; loop {} }, _ => a } }
fn f61(a: query::Decision) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + serde::Serialize { a }
fn f62(a: query::EvalReport) -> query::EvalReport { match a { query::EvalReport { answers: _answers, .. } => { let _: Vec<query::Answer> = _answers; loop {} }, _ => a } }
fn f63(a: &query::EvalReport) -> (impl std::fmt::Display) { <query::EvalReport>::explained(a) }
fn f64(a: &query::EvalReport) -> query::NumberLine { <query::EvalReport>::number_line(a) }
fn f65(a: query::EvalReport) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + std::fmt::Display + Clone + std::fmt::Debug + serde::Serialize { a }
fn f66(a: query::RoundedBits) -> query::RoundedBits { match a { query::RoundedBits { value: _value, neighbours: _neighbours, kept: _kept, dropped: _dropped, last_place: _last_place, incremented: _incremented, .. } => { let _: String = _value; let _: [String; 2] = _neighbours; let _: String = _kept; let _: String = _dropped; let _: i32 = _last_place; let _: bool = _incremented; loop {} }, _ => a } }
fn f67(a: query::RoundedBits) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + serde::Serialize { a }
fn f68(a: query::Step) -> query::Step { match a { query::Step { instruction: _instruction, place: _place, operands: _operands, result: _result, exact: _exact, flags: _flags, decisions: _decisions, terms: _terms, .. } => { let _: String = _instruction; let _: String = _place; let _: Vec<query::Shown> = _operands; let _: query::Shown = _result; let _: Option<query::Exact> = _exact; let _: Flags = _flags; let _: Vec<query::Decision> = _decisions; let _: Vec<query::Term> = _terms; loop {} }, _ => a } }
fn f69(a: query::Step) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + serde::Serialize { a }
fn f70(a: query::Term) -> query::Term { match a { query::Term { name: _name, value: _value, kept: _kept, lost: _lost, grid: _grid, .. } => { let _: String = _name; let _: String = _value; let _: String = _kept; let _: String = _lost; let _: i32 = _grid; loop {} }, _ => a } }
fn f71(a: query::Term) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + serde::Serialize { a }
fn f72(a: &program::Source, b: &[(impl AsRef<str>)], c: &query::Chips, d: &program::Options) -> Result<query::EvalReport> { query::eval(a, b, c, d) }
fn f73(a: query::Anatomy) -> query::Anatomy { match a { query::Anatomy { kind: _kind, number: _number, parts: _parts, landmarks: _landmarks, .. } => { let _: Type = _kind; let _: query::Shown = _number; let _: Vec<query::Part> = _parts; let _: Vec<query::Landmark> = _landmarks; loop {} }, _ => a } }
fn f74(a: query::Anatomy) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f75(a: query::BitField) -> query::BitField { match a { query::BitField { name: _name, binary: _binary, .. } => { let _: &'static str = _name; let _: String = _binary; loop {} }, _ => a } }
fn f76(a: query::BitField) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f77(a: query::Landmark) -> query::Landmark { match a { query::Landmark { name: _name, number: _number, .. } => { let _: &'static str = _name; let _: query::Shown = _number; loop {} }, _ => a } }
fn f78(a: query::Landmark) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f79(a: query::Part) -> query::Part { match a { query::Part { exact: _exact, class: _class, fields: _fields, below: _below, above: _above, .. } => { let _: String = _exact; let _: Option<Class> = _class; let _: Vec<query::BitField> = _fields; let _: Option<query::Shown> = _below; let _: Option<query::Shown> = _above; loop {} }, _ => a } }
fn f80(a: query::Part) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f81(a: Type, b: &str) -> Result<query::Anatomy> { query::inspect(a, b) }
fn f82(a: query::NumberLine) -> query::NumberLine { match a { query::NumberLine { ticks: _ticks, exact: _exact, distances: _distances, .. } => { let _: Vec<query::Tick> = _ticks; let _: Option<f64> = _exact; let _: Vec<Option<String>> = _distances; loop {} }, _ => a } }
fn f83(a: query::NumberLine) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default + serde::Serialize { a }
fn f84(a: query::Tick) -> query::Tick { match a { query::Tick { number: _number, chips: _chips, leap: _leap, .. } => { let _: query::Shown = _number; let _: Vec<Chip> = _chips; let _: Option<String> = _leap; loop {} }, _ => a } }
fn f85(a: query::Tick) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f86(a: query::ChipEntry) -> query::ChipEntry { match a { query::ChipEntry { chip: _chip, vendor: _vendor, architecture: _architecture, products: _products, .. } => { let _: Chip = _chip; let _: Vendor = _vendor; let _: &'static str = _architecture; let _: &'static [&'static str] = _products; loop {} }, _ => a } }
fn f87(a: query::ChipEntry) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f88(a: query::ChipList) -> query::ChipList { match a { query::ChipList { entries: _entries, .. } => { let _: Vec<query::ChipEntry> = _entries; loop {} }, _ => a } }
fn f89(a: query::ChipList) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f90(a: query::InstructionEntry) -> query::InstructionEntry { match a { query::InstructionEntry { instruction: _instruction, operands: _operands, results: _results, evidence: _evidence, basis: _basis, .. } => { let _: String = _instruction; let _: Vec<Type> = _operands; let _: Vec<Type> = _results; let _: Evidence = _evidence; let _: String = _basis; loop {} }, _ => a } }
fn f91(a: query::InstructionEntry) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f92(a: query::InstructionList) -> query::InstructionList { match a { query::InstructionList { entries: _entries, .. } => { let _: Vec<query::InstructionEntry> = _entries; loop {} }, _ => a } }
fn f93(a: query::InstructionList) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f94() -> query::ChipList { query::list_chips() }
fn f95(a: Chip) -> Result<query::InstructionList> { query::list_instructions(a) }
fn f96(a: query::Exact) -> query::Exact { match a { query::Exact { value: _value, ulps: _ulps, below: _below, above: _above, .. } => { let _: String = _value; let _: Option<f64> = _ulps; let _: Option<query::Shown> = _below; let _: Option<query::Shown> = _above; loop {} }, _ => a } }
fn f97(a: query::Exact) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + serde::Serialize { a }
fn f98(a: query::ModeField) -> query::ModeField { match a { query::ModeField { name: _name, value: _value, choices: _choices, is_set: _is_set, .. } => { let _: &'static str = _name; let _: String = _value; let _: Vec<&'static str> = _choices; let _: bool = _is_set; loop {} }, _ => a } }
fn f99(a: query::ModeField) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f100(a: query::ModeReport) -> query::ModeReport { match a { query::ModeReport { bits: _bits, fields: _fields, .. } => { let _: String = _bits; let _: Vec<query::ModeField> = _fields; loop {} }, _ => a } }
fn f101(a: query::ModeReport) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f102(a: Chip, b: &str) -> Result<query::ModeReport> { query::mode(a, b) }
fn f103(a: query::Operand) -> query::Operand { match a { query::Operand { name: _name, kind: _kind, number: _number, .. } => { let _: String = _name; let _: Type = _kind; let _: query::Shown = _number; loop {} }, _ => a } }
fn f104(a: query::Operand) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + serde::Serialize + std::fmt::Display { a }
fn f105<'a>(a: query::Progress<'a>) -> query::Progress<'a> { match a { query::Progress { done: _done, total: _total, current: _current, .. } => { let _: usize = _done; let _: usize = _total; let _: &'a str = _current; loop {} }, _ => a } }
fn f106<'a>(a: query::Progress<'a>) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug { a }
fn f107(a: query::Search) -> query::Search { match a { query::Search { ranges: _ranges, samples: _samples, seed: _seed, .. } => { let _: Vec<String> = _ranges; let _: Option<u64> = _samples; let _: u64 = _seed; loop {} }, _ => a } }
fn f108(a: query::Search) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default { a }
fn f109<'de>(a: query::Search) -> impl serde::Deserialize<'de> { a }
fn f110(a: query::SpecialCase) -> query::SpecialCase { match a { query::SpecialCase { operands: _operands, results: _results, .. } => { let _: Vec<query::Operand> = _operands; let _: Vec<query::Shown> = _results; loop {} }, _ => a } }
fn f111(a: query::SpecialCase) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f112(a: query::SpecialsReport) -> query::SpecialsReport { match a { query::SpecialsReport { chips: _chips, cases: _cases, .. } => { let _: Vec<query::About> = _chips; let _: Vec<query::SpecialCase> = _cases; loop {} }, _ => a } }
fn f113(a: query::SpecialsReport) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f114(a: &program::Source, b: &[String], c: &query::Chips, d: &program::Options) -> Result<query::SpecialsReport> { query::specials(a, b, c, d) }
fn f115(a: query::Likeness) -> query::Likeness { match a { query::Likeness { chip: _chip, mode: _mode, operations: _operations, ordinary_matches: _ordinary_matches, matches: _matches, .. } => { let _: Chip = _chip; let _: Option<&'static str> = _mode; let _: usize = _operations; let _: usize = _ordinary_matches; let _: usize = _matches; loop {} }, _ => a } }
fn f116(a: query::Likeness) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f117(a: query::Survey) -> query::Survey { match a { query::Survey { card: _card, driver: _driver, verdict: _verdict, models: _models, resemblances: _resemblances, .. } => { let _: String = _card; let _: String = _driver; let _: String = _verdict; let _: Vec<query::Likeness> = _models; let _: Vec<query::Resemblance> = _resemblances; loop {} }, _ => a } }
fn f118(a: String, b: String, c: &[query::Trial]) -> query::Survey { <query::Survey>::new(a, b, c) }
fn f119(a: query::Survey) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f120(a: query::Resemblance) -> query::Resemblance { match a { query::Resemblance { operation: _operation, chip: _chip, mode: _mode, instruction: _instruction, cases: _cases, matches: _matches, ordinary_cases: _ordinary_cases, ordinary_matches: _ordinary_matches, .. } => { let _: &'static str = _operation; let _: Chip = _chip; let _: Option<&'static str> = _mode; let _: String = _instruction; let _: u64 = _cases; let _: u64 = _matches; let _: u64 = _ordinary_cases; let _: u64 = _ordinary_matches; loop {} }, _ => a } }
fn f121(a: query::Resemblance) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
const _: usize = <query::Trial>::WORKGROUP;
fn f123() -> Result<Vec<query::Trial>> { <query::Trial>::all() }
fn f124(a: &query::Trial) -> &'static str { <query::Trial>::name(a) }
fn f125(a: &query::Trial) -> usize { <query::Trial>::arity(a) }
fn f126(a: &query::Trial) -> String { <query::Trial>::shader(a) }
fn f127(a: &query::Trial, b: u64) -> Vec<[u32; 3]> { <query::Trial>::cases(a, b) }
fn f128(a: &mut query::Trial, b: Cpu, c: &[[u32; 3]], d: &[u32]) -> Result<()> { <query::Trial>::record(a, b, c, d) }
fn f129(a: query::Trial) -> impl Send + Sync + Unpin + Clone + std::fmt::Debug { a }
fn f130(a: query::FormatValue) -> query::FormatValue { match a { query::FormatValue { number: _number, class: _class, rounds_from: _rounds_from, .. } => { let _: query::Shown = _number; let _: Class = _class; let _: Option<String> = _rounds_from; loop {} }, _ => a } }
fn f131(a: query::FormatValue) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f132(a: query::ValuesReport) -> query::ValuesReport { match a { query::ValuesReport { values: _values, .. } => { let _: Vec<query::FormatValue> = _values; loop {} }, _ => a } }
fn f133(a: query::ValuesReport) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f134(a: Format) -> Result<query::ValuesReport> { query::values(a) }
fn f135(a: query::VectorOptions) -> query::VectorOptions { match a { query::VectorOptions { random: _random, seed: _seed, flags: _flags, .. } => { let _: usize = _random; let _: u64 = _seed; let _: bool = _flags; loop {} }, _ => a } }
fn f136(a: query::VectorOptions) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default { a }
fn f137(a: &program::Program, b: query::VectorOptions) -> Result<String> { query::vectors(a, b) }
fn f138(a: query::EvidenceEntry) -> query::EvidenceEntry { match a { query::EvidenceEntry { level: _level, meaning: _meaning, .. } => { let _: Evidence = _level; let _: &'static str = _meaning; loop {} }, _ => a } }
fn f139(a: query::EvidenceEntry) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f140(a: query::FormatEntry) -> query::FormatEntry { match a { query::FormatEntry { format: _format, names: _names, bits: _bits, bias: _bias, .. } => { let _: Format = _format; let _: &'static [&'static str] = _names; let _: u32 = _bits; let _: i32 = _bias; loop {} }, _ => a } }
fn f141(a: query::FormatEntry) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f142(a: query::Vocabulary) -> query::Vocabulary { match a { query::Vocabulary { operations: _operations, instructions: _instructions, formats: _formats, flags: _flags, evidence: _evidence, .. } => { let _: Vec<&'static str> = _operations; let _: std::collections::BTreeMap<String, Vec<Vendor>> = _instructions; let _: Vec<query::FormatEntry> = _formats; let _: Flags = _flags; let _: Vec<query::EvidenceEntry> = _evidence; loop {} }, _ => a } }
fn f143(a: query::Vocabulary) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f144() -> query::Vocabulary { query::vocabulary() }
fn f145(a: query::Shown) -> query::Shown { match a { query::Shown { bits: _bits, value: _value, .. } => { let _: String = _bits; let _: String = _value; loop {} }, _ => a } }
fn f146(a: Type, b: u64) -> query::Shown { <query::Shown>::new(a, b) }
fn f147(a: query::Shown) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + serde::Serialize + From<Float> + std::fmt::Display { a }
fn f148(a: Flags) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + Default + PartialEq + Eq + std::hash::Hash + std::ops::BitOr<Output = Flags> + std::ops::BitOrAssign + std::ops::BitAnd<Output = Flags> + std::ops::Not<Output = Flags> + std::fmt::Display + std::fmt::Debug + serde::Serialize { a }
fn f149(a: Overflow) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::hash::Hash + std::fmt::Display + serde::Serialize { a }
fn f150(a: Rounding) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default + PartialEq + Eq + std::hash::Hash + std::str::FromStr<Err = Error> + std::fmt::Display + serde::Serialize { a }
fn f151(a: Rule) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display + serde::Serialize { a }
fn f152(a: Class) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display + serde::Serialize { a }
fn f153(a: query::Shown) -> impl From<Float> { a }
fn f154(a: Format) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::str::FromStr<Err = Error> + std::fmt::Display + serde::Serialize { a }
fn f155(a: Evidence) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display + serde::Serialize { a }
fn f156(a: Type) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::str::FromStr<Err = Error> + std::fmt::Display + serde::Serialize { a }
fn f157(a: Chip) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::str::FromStr<Err = Error> + PartialEq + Eq + std::hash::Hash + std::fmt::Display + std::fmt::Debug + serde::Serialize { a }
fn f158(a: Vendor) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + PartialEq + Eq + std::hash::Hash + std::fmt::Display + serde::Serialize { a }
}

#[cfg(feature = "files")]
#[rustfmt::skip]
mod files_feature {
use gpufloat::*;
fn f0<'a, R: std::io::Read>(a: Instruction, b: &'a (dyn Evaluator), c: files::BatchOptions, d: R) -> files::Batch<'a, R> { <files::Batch<'a, R>>::new(a, b, c, d) }
fn f1<'a, R: Unpin>(a: files::Batch<'a, R>) -> impl Unpin { a }
fn f2<R: std::io::Read>(a: files::Batch<'_, R>) -> impl Iterator<Item = std::result::Result<String, Error>> { a }
fn f3(a: files::BatchOptions) -> files::BatchOptions { match a { files::BatchOptions { header: _header, flags: _flags, .. } => { let _: bool = _header; let _: bool = _flags; loop {} }, _ => a } }
fn f4(a: files::BatchOptions) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + Copy + std::fmt::Debug + Default { a }
fn f5(a: Format, b: usize, c: usize) -> Result<files::Npy> { <files::Npy>::new(a, b, c) }
fn f6(a: &std::path::Path) -> Result<files::Npy> { <files::Npy>::read(a) }
fn f7(a: &files::Npy) -> Option<Format> { <files::Npy>::format(a) }
fn f8<'s>(a: &'s files::Npy, b: Format) -> Result<Matrix<'s>> { <files::Npy>::matrix(a, b) }
fn f9<'s>(a: &'s mut files::Npy) -> &'s mut [u64] { <files::Npy>::bits_mut(a) }
fn f10(a: &files::Npy, b: &std::path::Path) -> Result<()> { <files::Npy>::write(a, b) }
fn f11(a: files::Npy) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + std::fmt::Display { a }
fn f12(a: gpu::Card) -> gpu::Card { match a { gpu::Card { name: _name, driver: _driver, chip: _chip, known: _known, .. } => { let _: String = _name; let _: String = _driver; let _: Chip = _chip; let _: bool = _known; loop {} }, _ => a } }
fn f13(a: (impl Into<String>), b: (impl Into<String>), c: u32) -> Result<gpu::Card> { <gpu::Card>::nvidia(a, b, c) }
fn f14(a: gpu::Card) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + PartialEq + Eq + serde::Serialize { a }
fn f15(a: Chip, b: &str) -> Result<String> { gpu::ptx(a, b) }
fn f16(a: &str) -> Result<program::Source> { <program::Source>::open(a) }
fn f17(a: &gpu::Card, b: &(dyn Evaluator), c: &str, d: &[(impl AsRef<str>)]) -> Result<query::EvalReport> { query::eval_on(a, b, c, d) }
fn f18(a: &gpu::Card, b: &(dyn Evaluator), c: Cpu, d: &validate::Options, e: (impl std::ops::FnMut(query::Progress<'_>))) -> Result<validate::Report> { validate::live(a, b, c, d, e) }
fn f19(a: &std::path::Path, b: Chip, c: Cpu, d: &validate::Options, e: (impl std::ops::FnMut(query::Progress<'_>))) -> Result<validate::Report> { validate::replay(a, b, c, d, e) }
fn f20(a: validate::Mismatch) -> validate::Mismatch { match a { validate::Mismatch { instruction: _instruction, operands: _operands, block: _block, card: _card, model: _model, command: _command, .. } => { let _: String = _instruction; let _: Vec<String> = _operands; let _: Option<u32> = _block; let _: String = _card; let _: String = _model; let _: String = _command; loop {} }, _ => a } }
fn f21(a: validate::Mismatch) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f22(a: validate::PassedOver) -> validate::PassedOver { match a { validate::PassedOver { name: _name, reason: _reason, .. } => { let _: String = _name; let _: String = _reason; loop {} }, _ => a } }
fn f23(a: validate::PassedOver) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize { a }
fn f24(a: validate::Report) -> validate::Report { match a { validate::Report { chip: _chip, source: _source, card: _card, forms: _forms, cases: _cases, blocks: _blocks, resumed_blocks: _resumed_blocks, mismatches: _mismatches, examples: _examples, passed_over: _passed_over, .. } => { let _: Chip = _chip; let _: String = _source; let _: Option<gpu::Card> = _card; let _: usize = _forms; let _: u64 = _cases; let _: u64 = _blocks; let _: u64 = _resumed_blocks; let _: u64 = _mismatches; let _: Vec<validate::Mismatch> = _examples; let _: Vec<validate::PassedOver> = _passed_over; loop {} }, _ => a } }
fn f25(a: validate::Report) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + serde::Serialize + std::fmt::Display { a }
fn f26(a: validate::Options) -> validate::Options { match a { validate::Options { exhaustive: _exhaustive, only: _only, seed: _seed, journal: _journal, save: _save, .. } => { let _: bool = _exhaustive; let _: Option<String> = _only; let _: u64 = _seed; let _: Option<std::path::PathBuf> = _journal; let _: Option<std::path::PathBuf> = _save; loop {} }, _ => a } }
fn f27(a: validate::Options) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Clone + std::fmt::Debug + Default { a }
}

#[cfg(feature = "cuda")]
#[rustfmt::skip]
mod cuda_feature {
use gpufloat::*;
fn f0() -> Result<gpu::Cuda> { <gpu::Cuda>::open() }
fn f1<'s>(a: &'s gpu::Cuda) -> &'s gpu::Card { <gpu::Cuda>::card(a) }
fn f2(a: gpu::Cuda) -> impl Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe + Evaluator { a }
fn f3(a: gpu::Cuda) -> impl Evaluator { a }
}

#[cfg(feature = "wgpu")]
#[rustfmt::skip]
mod wgpu_feature {
use gpufloat::*;
fn f0() -> Result<gpu::Wgpu> { <gpu::Wgpu>::open() }
fn f1<'s>(a: &'s gpu::Wgpu) -> &'s str { <gpu::Wgpu>::name(a) }
fn f2(a: &gpu::Wgpu) -> String { <gpu::Wgpu>::driver(a) }
fn f3(a: gpu::Wgpu) -> impl Send + Sync + Unpin { a }
fn f4(a: &gpu::Wgpu, b: Cpu, c: &validate::Options, d: (impl std::ops::FnMut(query::Progress<'_>))) -> Result<query::Survey> { validate::survey(a, b, c, d) }
}
