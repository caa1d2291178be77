//! Single matrix instructions in assembly, for the layouts that no compiled kernel here reaches.

use gpufloat::{
    Cpu,
    kernel::{Argument as A, Kernel},
    program::{Options, Source},
};

use super::refusals::module;
use crate::{common::resolve, kernels::launch};

/// A starts at v16, B at v24, and C at v32.
const FIRST: [u32; 3] = [16, 24, 32];

/// Two f16 between 0.5 and 1 in size, or one f32.
fn word(register: u32, lane: u32) -> u32 {
    (lane + 64 * register).wrapping_mul(0x9e_3779) & 0x83ff_83ff | 0x3800_3800
}

fn half(first: u32, lane: u32, place: u32) -> u64 {
    (word(first + place / 2, lane) >> (place % 2 * 16) & 0xffff).into()
}

/// What each lane has in v33 after these lines.
fn second_sums(chip: &str, wave: u32, lines: &str) -> gpufloat::Result<Vec<u64>> {
    let fill = |register: u32| {
        format!(
            "v_or_b32 v1, {}, v0\nv_mul_u32_u24 v1, 0x9e3779, v1\nv_and_b32 v1, 0x83ff83ff, v1\n\
            v_or_b32 v{register}, 0x38003800, v1\n",
            64 * register
        )
    };
    let body = format!("{}{lines}\nv_mov_b32 v1, v33", String::from_iter((16..40).map(fill)));
    let source = Source::amdgcn(&module(chip, &body), None).unwrap();
    let kernel = Kernel::new(chip.parse().unwrap(), &source, &Options::default()).unwrap();
    let mut y = vec![0_u32; wave as usize];
    kernel.run(Cpu::detect().unwrap(), &launch(1, wave as usize), vec![A::buffer(&mut y)])?;
    Ok(y.into_iter().map(u64::from).collect())
}

/// One sum, where each group of 16 lanes holds `share` of the 16 or 32 factors.
fn sum(chip: &str, name: &str, share: u32, [row, column]: [u32; 2], c: u64) -> u64 {
    let instruction = resolve(chip, name);
    let depth = instruction.dot_shape().unwrap().length as u32;
    let side = |first, line| (0..depth).map(move |k| half(first, k / share * 16 + line, k % share));
    let operands = Vec::from_iter(side(FIRST[0], row).chain(side(FIRST[1], column)).chain([c]));
    instruction.eval_bits(&operands).unwrap().results[0]
}

#[test]
fn sums_of_16_bits_lie_as_each_generation_has_them() {
    let name = "v_wmma_f16_16x16x16_f16";
    let line = format!("{name} v[32:35], v[16:19], v[24:27], v[32:35]");
    let both = |lane: u32| {
        let one =
            |i| sum("gfx1201", name, 8, [lane / 16 * 8 + i, lane % 16], half(FIRST[2], lane, i));
        one(2) | one(3) << 16
    };
    assert_eq!(second_sums("gfx1201", 32, &line).unwrap(), Vec::from_iter((0..32).map(both)));

    // On gfx11 the upper 16 lanes repeat the factors.
    let copy = |register| {
        format!(
            "v_permlanex16_b32 v1, v{register}, s4, s5\nv_cndmask_b32 v{register}, v{register}, v1, s6\n"
        )
    };
    let repeated = "s_mov_b32 s4, 0x76543210\ns_mov_b32 s5, 0xfedcba98\ns_mov_b32 s6, 0xffff0000\n"
        .to_owned()
        + &String::from_iter((16..32).map(copy));
    for high in [0, 1] {
        let line =
            format!("{repeated}{name} v[32:39], v[16:23], v[24:31], v[32:39] op_sel:[0,0,{high}]");
        let own = |lane: u32| {
            let new = sum("gfx1100", name, 16, [2 + lane / 16, lane % 16], half(33, lane, high));
            new << (16 * high) | half(33, lane, 1 - high) << (16 - 16 * high)
        };
        assert_eq!(second_sums("gfx1100", 32, &line).unwrap(), Vec::from_iter((0..32).map(own)));
    }
}

#[test]
fn a_constant_fills_both_halves_and_a_changed_overflow_mode_is_a_fault() {
    let zeros = String::from_iter((16..20).map(|register| format!("v_mov_b32 v{register}, 0\n")));
    let product = format!("{zeros}v_wmma_f16_16x16x16_f16 v[32:35], v[16:19], v[24:27], -0.5");
    let after = |line: &str| second_sums("gfx1201", 32, &format!("{line}\n{product}"));
    assert_eq!(after("s_round_mode 1"), Ok(vec![0xb800_b800; 32]));
    let error = after("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1").unwrap_err();
    assert!(error.to_string().contains("has changed fp16_ovfl"), "{error}");
}

#[test]
fn mfma_runs_on_cdna1_and_cdna4() {
    let moved =
        String::from_iter((0..4).map(|i| format!("v_accvgpr_write_b32 a{i}, v{}\n", 32 + i)));
    for (chip, name, share, factors) in [
        ("gfx908", "v_mfma_f32_16x16x16f16", 4, "v[16:17], v[24:25]"),
        ("gfx950", "v_mfma_f32_16x16x32_f16", 8, "v[16:19], v[24:27]"),
        ("gfx942", "v_mfma_f32_16x16x16f16", 4, "v[16:17], v[24:25]"),
    ] {
        let lines = format!("{moved}{name} a[0:3], {factors}, a[0:3]\nv_accvgpr_read_b32 v33, a1");
        let own = |lane: u32| {
            sum(chip, name, share, [lane / 16 * 4 + 1, lane % 16], word(33, lane).into())
        };
        assert_eq!(
            second_sums(chip, 64, &lines).unwrap(),
            Vec::from_iter((0..64).map(own)),
            "{chip}"
        );
    }
}

/// By AMD's matrix calculator, lane 16i + 4n + j has the sum (i, j) of block n, and lane 16k + 4n + i has its a(i, k).
#[test]
fn the_four_blocks_of_a_product_in_f64_interleave() {
    let lines = "v_cvt_f64_u32 v[16:17], v0\nv_cmp_gt_u32 vcc, 16, v0\nv_cndmask_b32 v1, 0, 1, vcc
        v_cvt_f64_u32 v[24:25], v1\nv_mfma_f64_4x4x4_4b_f64 v[32:33], v[16:17], v[24:25], 0
        v_cvt_u32_f64 v33, v[32:33]";
    let wanted = Vec::from_iter((0..64).map(|lane| lane % 16 / 4 * 4 + lane / 16));
    assert_eq!(second_sums("gfx942", 64, lines), Ok(wanted));
}
