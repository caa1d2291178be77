//! Rules of the dot and matrix units that no capture here reaches.

use gpufloat::{Evidence, Format, Type, half};
use num_bigint::BigInt;

use super::words;
use crate::common::{cpus, resolve};

/// The first products are given, and the others are zero.
fn sum(chip: &str, name: &str, [a, b]: [&str; 2], c: u64) -> u64 {
    let instruction = resolve(chip, name);
    let side =
        |text| words(text).into_iter().chain([0; 64]).take(instruction.dot_shape().unwrap().length);
    let columns = Vec::from_iter(side(a).chain(side(b)).chain([c]).map(|bits| [bits]));
    let mut all =
        Vec::from_iter(cpus().map(|cpu| cpu.map_bits(&instruction, &columns).unwrap()[0][0]));
    all.dedup();
    assert_eq!(all.len(), 1, "{name} on {chip}");
    all[0]
}

#[test]
fn corners_are_as_their_sources_describe() {
    for (chip, name, factors, c, wanted) in [
        // bf16 is cut off: 1.5078125^2 is nearer to 0x4012.
        ("gfx1100", "v_dot2_bf16_bf16", ["3fc1", "3fc1"], 0, 0x4011),
        // f16 is rounded once, so what lies below the last place of an f32 still breaks a tie.
        ("gfx1201", "v_dot2_f16_f16", ["1000 0001", "3c00 3800"], 0x3c00, 0x3c01),
        // RDNA3 flushes a bf16 accumulator, and RDNA4 keeps it.
        ("gfx1100", "v_wmma_bf16_16x16x16_bf16", ["0080", "3f80"], 0x007f, 0x0080),
        ("gfx1201", "v_wmma_bf16_16x16x16_bf16", ["0", "0"], 0x0001, 0x0001),
        // A tiny negative bf16 is -0, until another step follows.
        ("gfx1201", "v_dot2_bf16_bf16", ["8001", "3f00"], 0, 0x8000),
        ("gfx1201", "v_wmma_bf16_16x16x16_bf16", ["8001", "3f00"], 0, 0),
        // A tiny negative f16 accumulator is floored on a fine grid, and dropped from a coarse one.
        ("gfx1201", "v_wmma_f16_16x16x16_f16", ["4000 c000", "4000 4000"], 0x8001, 0x8004),
        ("gfx1201", "v_wmma_f16_16x16x16_f16", ["7800 f800", "7800 7800"], 0x8001, 0),
        ("gfx1100", "v_dot2_f16_f16", ["7e00", "0"], 0, 0xfe3d),
        ("gfx1201", "v_dot2_bf16_bf16", ["7fc0", "0"], 0, 0xfffd),
        ("gfx1201", "v_dot2_f16_f16", ["7c00", "0"], 0, 0xfe00),
        ("gfx1100", "v_dot2_f16_f16", ["0", "0"], 0x7c01, 0x7e01),
        // Only CDNA2 and CDNA3 flush the factors of dot2.
        ("gfx1030", "v_dot2_f32_f16", ["8001", "0400"], 0, 0xac80_0000),
        ("gfx942", "v_dot2_f32_f16", ["8001", "0400"], 0, 0),
        ("gfx908", "v_mfma_f32_4x4x4f16", ["7c00 fc00", "3c00 3c00"], 0, 0xffc0_0000),
        ("gfx908", "v_mfma_f32_4x4x2bf16", ["7f00 ff80", "7f00 3f80"], 0, 0xff80_0000),
    ] {
        assert_eq!(sum(chip, name, factors, c), wanted, "{name} on {chip} of {factors:?}");
    }
}

#[test]
fn cdna1_rounds_the_exact_sum_of_each_step() {
    let mut state = 1_u64;
    let mut random = |bits: u32| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        state >> (64 - bits)
    };
    // In units of 2^-300, of which every term is a multiple.
    let exact = |x: f64| {
        let (field, fraction) = (x.to_bits() >> 52 & 0x7ff, x.to_bits() & ((1 << 52) - 1));
        let magnitude: BigInt = (BigInt::from(fraction | 1 << 52) << field) >> (1075 - 300);
        if x < 0.0 { -magnitude } else { magnitude }
    };
    let of_f16: fn(u64) -> f64 = |bits| half::f16::from_bits(bits as u16).into();
    let of_bf16: fn(u64) -> f64 = |bits| half::bf16::from_bits(bits as u16).into();
    for (name, count, value) in
        [("v_mfma_f32_4x4x4f16", 4, of_f16), ("v_mfma_f32_4x4x2bf16", 2, of_bf16)]
    {
        let instruction = resolve("gfx908", name);
        for turn in 0..20_000 {
            // Short significands make ties, and the turns make terms that cancel.
            let mask = if turn % 2 == 0 { 0xffff } else { 0xffc0 };
            let mut x = Vec::from_iter((0..2 * count).map(|_| random(16) & mask));
            let mut c = f32::from_bits(random(32) as u32);
            match turn / 2 % 3 {
                0 => (x[1], x[count + 1]) = (x[0] ^ 0x8000, x[count]),
                1 => c = -(value(x[0]) * value(x[count])) as f32,
                _ => c = (value(x[0]) * value(x[count]) * 16777216.0) as f32,
            }
            let products = (0..count).map(|k| value(x[k]) * value(x[count + k]));
            let terms = Vec::from_iter(products.chain([c.into()]));
            if terms.iter().all(|term| term.is_finite()) {
                let total: BigInt = terms.into_iter().map(exact).sum();
                let wanted = Type::Float(Format::F32).parse(&format!("{total:#x}p-300")).unwrap();
                x.push(c.to_bits().into());
                assert_eq!(
                    instruction.eval_bits(&x).unwrap().results,
                    [wanted],
                    "{name} of {x:x?}"
                );
            }
        }
    }
}

#[test]
fn cdna3_takes_the_older_spellings() {
    for (older, name) in [
        ("v_mfma_f32_32x32x8f16", "v_mfma_f32_32x32x8_f16"),
        ("v_mfma_f32_32x32x4bf16", "v_mfma_f32_32x32x4_2b_bf16"),
        ("v_mfma_f32_16x16x16bf16_1k", "v_mfma_f32_16x16x16_bf16"),
        ("v_mfma_f32_16x16x8xf32", "v_mfma_f32_16x16x8_xf32"),
        ("v_mfma_f64_4x4x4f64", "v_mfma_f64_4x4x4_4b_f64"),
        ("v_smfmac_f32_16x16x64fp8bf8", "v_smfmac_f32_16x16x64_fp8_bf8"),
    ] {
        assert_eq!(resolve("gfx942", older).name(), name);
    }
}

#[test]
fn a_unit_whose_rule_is_unknown_says_so() {
    for (chip, name, products) in [
        ("gfx950", "v_mfma_f32_32x32x8_bf16", 8),
        ("gfx950", "v_mfma_f32_16x16x32_f16", 32),
        ("gfx942", "v_smfmac_f32_16x16x32_f16", 16),
        ("gfx906", "v_dot2_f32_f16", 2),
        ("gfx1012", "v_dot2c_f32_f16", 2),
    ] {
        let instruction = resolve(chip, name);
        assert_eq!(instruction.evidence(), Evidence::Bounded, "{name} on {chip}");
        assert_eq!(instruction.dot_shape().unwrap().length, products, "{name} on {chip}");
    }
}
