//! Rules that no capture reaches, the compilers' sequences, and the vector paths.

use gpufloat::{Chip, Float, Mode};

use super::{chips, resolve_in};
use crate::{
    common::{case, columns, resolve},
    vectors,
};

#[test]
fn documented_rules_hold() {
    // Chip, mode, instruction, operands and results.
    let cases = [
        ("gfx600", "compute", "v_fract_f32", "-1e-30", "1.0"),
        ("gfx900", "compute", "v_fract_f32", "-1e-30", "0.99999994"),
        ("gfx600", "compute", "seq_fract_f32", "-1e-30", "0.99999994"),
        ("gfx900", "compute", "v_add_f32 neg:[1,0] abs:[0,1]", "1 -4", "3.0"),
        ("gfx900", "compute", "v_subrev_f32", "1 4", "3.0"),
        ("gfx900", "compute", "v_mul_f32 mul:2", "1 3", "3.0"),
        ("gfx900", "graphics,denorm32=flush", "v_mul_f32 mul:2", "1 3", "6.0"),
        ("gfx900", "compute", "v_mad_f32", "0x3f800001 0x3f7ffffe -1", "0.0"),
        ("gfx900", "compute", "v_mad_f32", "2^-126 0.5 0", "0.0"),
        ("gfx900", "compute", "v_pk_add_f16 neg_hi:[1,0] op_sel:[0,1]", "1:2 10:20", "21.0:18.0"),
        ("gfx942", "compute", "v_pk_mul_f32", "1:2 3:4", "3.0:8.0"),
        (
            "gfx906",
            "compute",
            "v_fma_mix_f32 op_sel_hi:[1,0,1] op_sel:[1,0,0]",
            "1:2 3 4:5",
            "10.0",
        ),
        ("gfx1100", "compute", "v_fma_mixlo_f16", "2^-40 1 1.00048828125", "1.0009765625"),
        ("gfx900", "compute", "v_mad_mixlo_f16", "2^-40 1 1.00048828125", "1.0"),
        ("gfx900", "compute", "v_mad_mixlo_f16", "2^-20 1 0", "0.0"),
        ("gfx906", "compute", "v_fma_mixlo_f16", "2^-20 1 0", "9.5e-7"),
        ("gfx600", "compute", "v_cubeid_f32", "1 -1 0.5", "3.0"),
        ("gfx600", "compute", "v_cubema_f32", "0 0 -0", "0.0"),
        ("gfx600", "round32=down", "v_cubema_f32", "0 0 -0", "-0.0"),
        ("gfx900", "graphics", "v_cubesc_f32 mul:2", "3 1 -4", "-6.0"),
        ("gfx1030", "compute", "v_interp_p1ll_f16", "2 0.25 1", "1.5"),
        ("gfx600", "compute", "v_mullit_f32", "2 3 0", "-3.4028235e38"),
        ("gfx803", "denorm32=flush", "v_max_f32", "0x1 0", "1e-45"),
        ("gfx900", "denorm32=flush", "v_max_f32", "0x1 0", "0.0"),
        ("gfx1100", "compute", "v_minmax_f32", "5 1 3", "3.0"),
        ("gfx900", "compute", "v_cmp_nlt_f32", "nan 1", "1"),
        ("gfx900", "compute", "v_cmp_lg_f16", "-0 0", "0"),
        ("gfx900", "compute", "v_cmp_class_f64", "-0x1p-1074 0x10", "1"),
        ("gfx900", "compute", "v_rndne_f32", "-0.5", "-0.0"),
        ("gfx900", "round64=up", "v_ldexp_f64", "1 -2147483648", "5e-324"),
        ("gfx900", "compute", "v_frexp_mant_f16", "-12", "-0.75"),
        ("gfx900", "compute", "v_frexp_exp_i16_f16", "2^-24", "-23"),
        ("gfx900", "denorm32=flush", "v_frexp_exp_i32_f32", "2^-140", "0"),
        ("gfx900", "compute", "v_cvt_f16_f32", "70000", "inf"),
        ("gfx900", "fp16_ovfl=1", "v_cvt_f16_f32", "70000", "65504.0"),
        ("gfx600", "round32=zero", "v_cvt_f16_f32", "70000", "65504.0"),
        ("gfx900", "compute", "v_cvt_pkrtz_f16_f32", "70000 -1", "65504.0:-1.0"),
        ("gfx900", "compute", "v_cvt_rpi_i32_f32", "0.49999997", "0"),
        ("gfx900", "compute", "v_cvt_rpi_i32_f32", "-2.5", "-2"),
        ("gfx900", "compute", "v_cvt_pk_u8_f32", "300 1 0x01000000", "16842496"),
        ("gfx900", "compute", "v_cvt_pknorm_i16_f32", "-2 0", "32769"),
        ("gfx900", "round32=zero", "v_cvt_pknorm_u16_f32", "0.999995 0", "65535"),
        ("gfx900", "compute", "v_cvt_off_f32_i4", "0xf8", "-0.5"),
        ("gfx900", "compute", "v_cvt_f32_ubyte2", "0x00ff0100", "255.0"),
        ("gfx942", "compute", "v_cvt_pk_f32_fp8", "0x7f40", "1.0:240.0"),
        ("gfx1201", "compute", "v_cvt_sr_fp8_f32", "1.0625 0x7fffffff", "1.0"),
        ("gfx1201", "compute", "v_cvt_sr_fp8_f32", "1.0625 0x80000000", "1.125"),
        ("gfx950", "compute", "v_cvt_scalef32_pk_fp4_f32", "5 -100 3.9", "2.0:-6.0"),
        ("gfx950", "compute", "v_cvt_scalef32_pk_bf16_fp4", "0.5:6 -4", "2.0:24.0"),
        ("gfx950", "compute", "v_cvt_scalef32_f32_fp8", "1 inf", "nan"),
        ("gfx1100", "compute", "v_rcp_f32", "180", "0.005555555"),
        ("gfx1100", "round32=up", "v_sin_f32", "1e-5", "6.283182e-5"),
        ("gfx1100", "compute", "seq_div_fast_f32", "180 180", "0.99999994"),
        ("gfx1100", "compute", "seq_recip_f32", "180", "0.005555555"),
        ("gfx1100", "compute", "seq_pk_recip_f32", "180:2", "0.0055555557:0.5"),
    ];
    for (chip, mode, name, operands, expected) in cases {
        let instruction = resolve_in(chip, mode, name);
        let bits = instruction.parse_operands(&operands.split(' ').collect::<Vec<_>>()).unwrap();
        let result = instruction.eval_bits(&bits).unwrap().results[0];
        assert_eq!(
            instruction.results()[0].value(result),
            expected,
            "{name} of {operands} on {chip}"
        );
    }
}

#[test]
fn two_groups_of_sixteen_interleave_and_widen_back() {
    let values: Vec<_> =
        (0..32).map(|i| if i < 16 { i as f32 / 4.0 } else { -1.0 }).chain([2.0]).collect();
    let operands: Vec<_> = values.iter().map(|value| value.to_bits().into()).collect();
    let mut packed =
        resolve("gfx950", "v_cvt_scalef32_2xpk16_fp6_f32").eval_bits(&operands).unwrap().results;
    packed.push(operands[32]);
    let pairs =
        resolve("gfx950", "v_cvt_scalef32_pk32_f32_fp6").eval_bits(&packed).unwrap().results;
    assert_eq!(pairs, (0..16).map(|i| operands[16 + i] << 32 | operands[i]).collect::<Vec<_>>());
}

#[test]
fn llvms_floor_is_right_except_for_tiny_negative_operands() {
    let (sequence, floor) = (resolve("gfx600", "seq_floor_f64"), resolve("gfx700", "v_floor_f64"));
    assert_eq!(sequence.eval(-(2f64.powi(-143))), Ok(0xbfef_ffff_ffff_ffff_u64));
    for x in
        columns(&floor, 20_000).remove(0).into_iter().map(f64::from_bits).filter(|x| x.is_finite())
    {
        let right = sequence.eval::<_, u64>(x) == floor.eval(x);
        assert_eq!(right, !(-(2f64.powi(-54))..0.0).contains(&x), "{x:e}");
    }
}

#[test]
fn the_division_sequences_are_correctly_rounded() {
    for (chip, format) in [
        ("gfx600", "f32"),
        ("gfx600", "f64"),
        ("gfx1100", "f16"),
        ("gfx1100", "f32"),
        ("gfx1201", "f64"),
    ] {
        let (sequence, exact) = (
            resolve(chip, &format!("seq_div_{format}")),
            resolve("ieee", &format!("div.{format}")),
        );
        let columns = columns(&exact, 300_000);
        for operands in (0..300_000).map(|i| case(&columns, i)) {
            let [ours, theirs] = [&sequence, &exact].map(|instruction| {
                let bits = instruction.eval_bits(&operands).unwrap().results[0];
                Float::from_bits(format.parse().unwrap(), bits).unwrap()
            });
            // The default NaNs differ in sign.
            assert!(
                ours == theirs || ours.is_nan() && -ours == theirs,
                "{operands:x?} on {chip}: {ours:x?}, not {theirs:x?}"
            );
        }
    }
}

#[test]
fn sin_and_cos_stay_near_the_true_values() {
    let (sin, cos) = (resolve("gfx1100", "v_sin_f32"), resolve("gfx1100", "v_cos_f32"));
    for x in (0x3000_0000..0x4100_0000).step_by(997).map(f32::from_bits) {
        let angle = f64::from(x) * std::f64::consts::TAU;
        for (instruction, truth) in [(&sin, angle.sin()), (&cos, angle.cos())] {
            let y: f32 = instruction.eval(x).unwrap();
            assert!((f64::from(y) - truth).abs() < 2e-7, "{instruction} of {x}");
        }
    }
}

#[test]
fn every_instruction_is_the_same_at_every_level_in_many_modes() {
    let modifiers = ["", " clamp", " mul:4", " neg:[1,0]", " div:2"];
    let mut turn = 0u32;
    for (chip, name) in chips()
        .flat_map(|chip: Chip| chip.instruction_names().into_iter().map(move |name| (chip, name)))
    {
        turn += 1;
        let plain = Mode::from_bits(turn.wrapping_mul(0x9e37_79b9) >> 24);
        let with_modifier = format!("{name}{}", modifiers[turn as usize % modifiers.len()]);
        let modes =
            [plain.with_ieee(turn.is_multiple_of(3)).with_fp16_ovfl(turn.is_multiple_of(4)), plain];
        let mut choices = modes
            .into_iter()
            .flat_map(|mode| [&with_modifier, &name].map(|text| chip.instruction_in(text, mode)));
        vectors::check(&choices.find_map(Result::ok).unwrap(), 301);
    }
}

#[test]
fn signalling_nans_pass_unchanged_without_ieee_except_where_they_cannot() {
    let cases: [(_, &[u64], _); 5] = [
        ("v_subrev_f32", &[0x7f80_0001, 0x7f80_0002], 0x7f80_0001),
        ("v_cvt_f16_f32", &[0xffa0_0000], 0xfd00),
        ("v_cvt_f16_f32", &[0x7f80_0001], 0x7e00),
        ("v_div_fixup_f32", &[0, 0, 0x7f80_0001], 0x7fc0_0001),
        ("v_div_fmas_f32", &[0x7f80_0001, 0, 0, 0], 0x7fc0_0001),
    ];
    for (name, operands, expected) in cases {
        assert_eq!(
            resolve_in("gfx1100", "ieee=0", name).eval_bits(operands).unwrap().results,
            [expected],
            "{name}"
        );
    }
}
