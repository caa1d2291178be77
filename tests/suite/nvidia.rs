//! NVIDIA's forms that no capture holds: against the PTX manual, and against the captured forms that ptxas makes them of.

use gpufloat::{Evidence, Instruction};
use half::f16;

use crate::{
    command::{output, refuses},
    common::{case, columns, resolve},
};

fn result(instruction: &Instruction, operands: &[u64]) -> u64 {
    instruction.eval_bits(operands).unwrap().results[0]
}

fn cases(instruction: &Instruction) -> impl Iterator<Item = Vec<u64>> + use<> {
    let columns = columns(instruction, 2000);
    (0..2000).map(move |index| case(&columns, index))
}

#[test]
fn values_by_the_manual() {
    #[rustfmt::skip]
    let table: &[(&str, &str, &[u64])] = &[
        ("set.lt.f32.f32", "1 2", &[0x3f80_0000]),
        ("set.lt.s32.f64", "1 nan", &[0]),
        ("set.ltu.s32.f64", "1 nan", &[0xffff_ffff]),
        ("set.eq.ftz.f16.f32", "1e-45 -0", &[0x3c00]),
        ("set.eq.f16.f32", "1e-45 -0", &[0]),
        ("set.gt.u16.bf16", "2 1", &[0xffff]),
        ("set.gt.u32.f16x2", "2:1 1:2", &[0x0000_ffff]),
        ("set.le.bf16x2.bf16x2", "2:1 1:2", &[0x3f80_0000]),
        ("setp.gt.f16x2", "2:1 1:2", &[1, 0]),
        ("setp.nan.bf16x2", "2:nan 1:2", &[0, 1]),
        ("slct.u16.f32", "1 2 -0", &[1]),
        ("slct.u16.f32", "1 2 nan", &[2]),
        ("slct.u16.f32", "1 2 -1e-45", &[2]),
        ("slct.ftz.f64.f32", "0x7ff0000000000001 2 -1e-45", &[0x7ff0_0000_0000_0001]),
        ("max3.f32", "1 nan -3", &[0x3f80_0000]),
        ("max3.abs.f32", "1 nan -3", &[0x4040_0000]),
        ("min3.NaN.f32", "1 2 nan", &[0x7fff_ffff]),
        ("min3.ftz.f32", "0 1 -1e-45", &[0x8000_0000]),
        ("fma.rn.oob.f16x2", "0x7ff74000 3 1", &[0x0000_4700]),
        ("fma.rn.oob.relu.bf16", "1 0x7ff7 1", &[0]),
        ("fma.rn.oob.bf16", "1 0x7fc0 1", &[0x7fff]),
        ("red.shared.add.f32", "1e-45 1e-45", &[2]),
        ("red.shared.add.f64", "0x7ff0000000000001 0x7ff8000000000002", &[0x7ff8_0000_0000_0001]),
        ("red.global.add.noftz.f16x2", "0x00013c00 0x00014000", &[0x0002_4200]),
        ("red.global.max.noftz.v2.bf16", "-1 2", &[0x4000]),
        ("red.global.min.noftz.v2.f16x2", "-1:3 2", &[0x4000_bc00]),
        ("cvt.rn.satfinite.e2m1x2.f16x2", "2.5:-100", &[0xf4]),
        ("cvt.rs.f16x2.f32", "65505 -65505 0x1fff0000", &[0x7c00_fbff]),
        ("cvt.rs.relu.satfinite.f16x2.f32", "65505 -1 0x1fff0000", &[0x7bff_0000]),
        ("cvt.rs.satfinite.e3m2x4.f32", "1 -1 100 0 0", &[0x0c2c_1f00]),
        ("cvt.rs.satfinite.e2m1x4.f32", "1 -1 100 0 0", &[0x2a70]),
    ];
    for (name, operands, wanted) in table {
        let instruction = resolve("B200", name);
        let operands = instruction.parse_operands(&Vec::from_iter(operands.split(' '))).unwrap();
        assert_eq!(instruction.eval_bits(&operands).unwrap().results, *wanted, "{name}");
    }
}

/// For a normal result, the random bits are added just below the last bit that is kept, and the rest is cut off.
#[test]
fn stochastic_rounding_adds_and_truncates() {
    let reversed = |half: u64| u64::from((half as u16).reverse_bits());
    for (name, single, dropped) in [
        ("cvt.rs.f16x2.f32", "cvt.rz.f16.f32", 13),
        ("cvt.rs.bf16x2.f32", "cvt.rz.bf16.f32", 16),
        ("cvt.rs.satfinite.e4m3x4.f32", "cvt.rz.e4m3.f32", 20),
    ] {
        let (instruction, truncate) = (resolve("B200", name), resolve("ieee", single));
        let width = truncate.results()[0].bits();
        for (mut operands, number) in cases(&instruction).zip(1_u64..) {
            let random = number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
            let (high, low) = (random >> 16, random & 0xffff);
            let addends = match dropped {
                20 => vec![reversed(high) << 4, high << 4, reversed(low) << 4, low << 4],
                _ => vec![high % (1 << dropped), low % (1 << dropped)],
            };
            operands.iter_mut().for_each(|bits| *bits = *bits & 0x80ff_ffff | 0x4000_0000);
            operands[addends.len()] = random;
            let each = operands.iter().zip(addends).map(|(x, it)| result(&truncate, &[x + it]));
            let wanted = each.fold(0, |higher, bits| higher << width | bits);
            assert_eq!(result(&instruction, &operands), wanted, "{name} of {operands:x?}");
        }
    }
}

/// The order is that of the routines in the machine code of ptxas 13.0.
#[test]
fn after_turing_m8n8k4_is_worked_out_in_f32() {
    let widen = |bits: u64| f16::from_bits(bits as u16).to_f32();
    let [wide, narrow] =
        ["f32", "f16"].map(|sum| resolve("A100", &format!("mma.m8n8k4.{sum}.f16")));
    for x in cases(&wide) {
        let sum = (0..4).fold(0.0, |sum, k| widen(x[k]).mul_add(widen(x[4 + k]), sum));
        let wanted = f32::from_bits(x[8] as u32) + sum;
        assert_eq!(
            result(&wide, &x) as u32,
            if wanted.is_nan() { !0 >> 1 } else { wanted.to_bits() }
        );
    }
    for x in cases(&narrow) {
        let product = |k: usize| widen(x[k]) * widen(x[4 + k]);
        let wanted =
            f16::from_f32(widen(x[8]) + (product(0) + product(1)) + (product(2) + product(3)));
        assert_eq!(
            result(&narrow, &x) as u16,
            if wanted.is_nan() { !0 >> 1 } else { wanted.to_bits() }
        );
    }
}

#[test]
fn hoppers_shorter_fp8_product_is_two_in_f16_and_an_addition() {
    let [whole, step, widen, add] =
        ["mma.m16n8k16.f32.e4m3", "mma.m16n8k8.f32.f16", "cvt.rn.f16x2.e4m3x2", "add.f32"]
            .map(|name| resolve("H100", name));
    assert_eq!([whole.evidence(), step.evidence()], [Evidence::Inferred, Evidence::Sampled]);
    for x in cases(&whole) {
        let sum = [0, 1].into_iter().fold(0, |sum, half| {
            let own =
                (0..32).filter(|k| k / 2 % 2 == half).map(|k| result(&widen, &[x[k]]) & 0xffff);
            result(&step, &Vec::from_iter(own.chain([sum])))
        });
        assert_eq!(result(&whole, &x), result(&add, &[x[32], sum]), "{x:x?}");
    }
}

#[test]
fn a_product_in_f64_rounds_each_step_as_it_is_told() {
    for rounding in ["rn", "rz", "rm", "rp"] {
        let [whole, fma] =
            [format!("mma.m8n8k4.{rounding}.f64.f64"), format!("fma.{rounding}.f64")]
                .map(|name| resolve("A100", &name));
        for x in cases(&whole) {
            let wanted = (0..4).fold(x[8], |sum, k| result(&fma, &[x[k], x[4 + k], sum]));
            assert_eq!(result(&whole, &x), wanted, "{rounding} of {x:x?}");
        }
    }
}

#[test]
fn a_sparse_product_is_the_dense_one_of_what_it_keeps_and_is_said_to_be_unknown() {
    for (chip, sparse, dense) in [
        ("A100", "mma.sp.m16n8k32.f32.bf16", "mma.m16n8k16.f32.bf16"),
        ("H100", "wgmma.sp.m64n128k64.f32.e4m3", "wgmma.m64n8k32.f32.e4m3"),
    ] {
        let [sparse, dense] = [sparse, dense].map(|name| resolve(chip, name));
        assert_eq!((sparse.evidence(), sparse.dot_shape()), (Evidence::Bounded, dense.dot_shape()));
        assert!(cases(&sparse).take(100).all(|x| result(&sparse, &x) == result(&dense, &x)));
    }
}

#[test]
fn a_pasted_maximum_of_three_needs_blackwell() {
    assert!(output("eval 'max.abs.f32 d, a, b, c;' 1 -3 2 --chip B200", "").contains("0x40400000"));
    refuses("eval 'max.f32 d, a, b, c;' 1 3 2 --chip H100", "", &["sm_90a lacks"]);
}
