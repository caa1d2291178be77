//! Block formats and counts of losses, against the formulas in the host's arithmetic.

use gpufloat::{
    Cpu, ErrorKind, Float, Format, Simd,
    quantize::{Losses, Nvfp4Rule, Quantizer, ScaleRule},
};

const MX_ELEMENTS: [Format; 5] =
    [Format::E4M3, Format::E5M2, Format::E2M3, Format::E3M2, Format::E2M1];

fn value(format: Format, bits: u8) -> f64 {
    Float::from_bits(format, bits.into()).unwrap().exact().parse().unwrap()
}

/// The finite values that are not negative, in the order of their patterns.
fn ladder(format: Format) -> Vec<f64> {
    (0..=format.max_finite().bits() as u8).map(|bits| value(format, bits)).collect()
}

/// The pattern of the nearest magnitude; of two, the even one.
fn nearest(ladder: &[f64], x: f64) -> usize {
    let key = |&i: &usize| ((ladder[i] - x.abs().min(1e9)).abs().to_bits(), i % 2);
    (0..ladder.len()).min_by_key(key).unwrap()
}

/// More than one piece, and a short last block. Each run of 32 has a range of its own, and few
/// digits, so that there are ties.
fn samples(exponents: std::ops::Range<u32>) -> Vec<f32> {
    let sample = |i: u32| {
        let noise = i.wrapping_mul(0x9e37_79b9).rotate_left(13).wrapping_mul(0x85eb_ca6b);
        let top = exponents.start + i / 32 % exponents.len() as u32;
        let fraction = noise & if i.is_multiple_of(5) { 0x807f_ffff } else { 0x807c_0000 };
        f32::from_bits(fraction | top.saturating_sub(noise >> 23 & 15) << 23)
    };
    (0..17_005).map(sample).collect()
}

fn round_trip(quantizer: Quantizer, cpu: Cpu, values: &[f32]) -> (Vec<u8>, Vec<f32>, Losses) {
    let mut scales = vec![0; values.len().div_ceil(quantizer.block_length())];
    let (mut elements, mut restored) = (vec![0; values.len()], vec![0.0; values.len()]);
    let losses = quantizer.quantize(cpu, values, &mut elements, &mut scales).unwrap();
    quantizer.dequantize(cpu, &elements, &scales, &mut restored).unwrap();
    (scales, restored, losses)
}

type Shrink = fn(f32, f32, f32) -> f32;

const DIVIDE: Shrink = |x, s, t| x / (s * t);
const RECIPROCAL: Shrink = |x, s, t| x * (1.0 / t / s);

/// `scale` takes a block's largest magnitude to the scale's pattern, and to `s`. `shrink` takes x,
/// `s` and `t` to what is rounded.
fn check(
    quantizer: Quantizer,
    values: &[f32],
    shrink: Shrink,
    scale: impl Fn(f32) -> (u8, f32),
) -> Losses {
    let t = quantizer.tensor_scale();
    let ladder = ladder(quantizer.element_format());
    let (mut scales, mut restored, mut losses) = (Vec::new(), Vec::new(), Losses::default());
    for block in values.chunks(quantizer.block_length()) {
        let (bits, s) = scale(block.iter().fold(0.0, |amax, x| x.abs().max(amax)));
        scales.push(bits);
        for x in block {
            let scaled = f64::from(shrink(*x, s, t));
            let element = ladder[nearest(&ladder, scaled)];
            restored.push((element.copysign(scaled) as f32 * (s * t)).to_bits());
            losses.flushed += u64::from(*x != 0.0 && element == 0.0);
            losses.saturated += u64::from(scaled.abs() > ladder[ladder.len() - 1]);
        }
    }
    for cpu in [Cpu::detect().unwrap(), Cpu::detect().unwrap().with_simd(Simd::Scalar)] {
        let got = round_trip(quantizer, cpu, values);
        assert!(got.0 == scales, "the scales of {quantizer:?}");
        assert!(got.1.iter().map(|x| x.to_bits()).eq(restored.iter().copied()), "{quantizer:?}");
        assert_eq!(got.2, losses, "{quantizer:?}");
    }
    losses
}

#[test]
fn mx_follows_its_formulas() {
    let values = samples(0..255);
    let power = |exponent: i32| ((exponent + 127) as u8, 2_f64.powi(exponent) as f32);
    for element in MX_ELEMENTS {
        let max = ladder(element).pop().unwrap();
        let floor =
            check(Quantizer::mx(element, ScaleRule::Floor).unwrap(), &values, DIVIDE, |amax| {
                power((f64::from(amax).log2().floor() - max.log2().floor()).max(-127.0) as i32)
            });
        let up = check(Quantizer::mx(element, ScaleRule::Up).unwrap(), &values, DIVIDE, |amax| {
            power((-127..).find(|&e| f64::from(amax) <= max * 2_f64.powi(e)).unwrap())
        });
        assert!(floor.saturated > 0 && up.saturated == 0, "{element}");
    }
}

#[test]
fn nvfp4_follows_its_formulas() {
    let (values, scales) = (samples(110..140), ladder(Format::E4M3));
    let usual = Quantizer::nvfp4_for(&values).unwrap();
    let amax = values.iter().fold(0.0, |amax, x| x.abs().max(amax));
    assert_eq!(usual.tensor_scale(), amax / 2688.0);
    for quantizer in [usual, Quantizer::nvfp4(1.0).unwrap(), Quantizer::nvfp4(1e-3).unwrap()] {
        let t = quantizer.tensor_scale();
        let scale = |amax: f32| {
            let bits = nearest(&scales, (amax / 6.0 / t).max(0.015625).into());
            (bits as u8, scales[bits] as f32)
        };
        check(quantizer.with_nvfp4_rule(Nvfp4Rule::Divide).unwrap(), &values, DIVIDE, scale);
        let losses = check(quantizer, &values, RECIPROCAL, scale);
        assert!(losses.flushed > 0 && losses.saturated > 0);
    }
}

#[test]
fn a_special_value_spoils_its_own_block_only() {
    for special in [f32::NAN, f32::NEG_INFINITY] {
        let mut values = [0.0; 64];
        values[3] = special;
        let mx = [ScaleRule::Floor, ScaleRule::Up].map(|rule| Quantizer::mx(Format::E2M1, rule));
        for quantizer in mx.into_iter().chain([Quantizer::nvfp4_for(&values)]).map(Result::unwrap) {
            let (_, restored, losses) = round_trip(quantizer, Cpu::detect().unwrap(), &values);
            let (spoiled, rest) = restored.split_at(quantizer.block_length());
            assert!(spoiled.iter().all(|x| x.is_nan()) && rest.iter().all(|x| x.to_bits() == 0));
            assert_eq!(losses.nan, spoiled.len() as u64);
        }
    }
}

#[test]
fn each_fate_is_counted_once() {
    let pairs = [
        (1e-30, 0x00),
        (-0.0, 0x80),
        (57344.0, 0x7b),
        (-57345.0, 0xfb),
        (f32::INFINITY, 0x7b),
        (f32::INFINITY, 0x7c),
        (1e9, 0x7c),
        (f32::NAN, 0x00),
        (1e9, 0x7f),
    ];
    let pairs = pairs.map(|(before, after)| (before.to_bits().into(), after));
    let Losses { flushed, saturated, overflowed, nan, .. } =
        Losses::count(Format::F32, Format::E5M2, pairs);
    assert_eq!((flushed, saturated, overflowed, nan), (1, 2, 1, 2));
}

#[test]
fn bad_requests_are_refused() {
    let (cpu, nvfp4) = (Cpu::detect().unwrap(), Quantizer::nvfp4(1.0).unwrap());
    let refusals = [
        (Quantizer::mx(Format::F16, ScaleRule::Up).err(), ErrorKind::Unsupported),
        (Quantizer::nvfp4(-1.0).err(), ErrorKind::BadNumber),
        (Quantizer::nvfp4(f32::NAN).err(), ErrorKind::BadNumber),
        ("ceil".parse::<ScaleRule>().err(), ErrorKind::UnknownName),
        (nvfp4.quantize(cpu, &[0.0; 17], &mut [0; 17], &mut [0]).err(), ErrorKind::BadOperands),
        (nvfp4.dequantize(cpu, &[0x10], &[0], &mut [0.0]).err(), ErrorKind::BadOperands),
    ];
    for (error, kind) in refusals {
        assert_eq!(error.unwrap().kind(), kind);
    }
}
