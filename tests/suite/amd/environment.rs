//! MODE, the sticky flags, and waves.

use gpufloat::{Alu, Denormals, Flags, Mode, Rounding, chip};
use serde_json::json;

use crate::command::{json, output, refuses};

fn recording(name: &str) -> Alu {
    let mut alu = Alu::new(chip(name).unwrap()).unwrap();
    alu.set_mode(alu.mode().with_dx10_clamp(false)).unwrap();
    alu
}

#[test]
fn every_field_lies_where_the_manual_puts_it() {
    let settings = [
        ("round32=up", 0x1),
        ("round16=down", 0x8),
        ("denorm32=flush-results", 0x10),
        ("denorm64=flush_inputs", 0x80),
        ("dx10_clamp=1", 0x100),
        ("IEEE=1", 0x200),
        ("excp_en=invalid+inexact", 0x21000),
        ("fp16_ovfl=1", 0x80_0000),
        ("graphics", 0x1f0),
        ("0xffffffff", u32::MAX),
    ];
    for (setting, bits) in settings {
        assert_eq!(
            Mode::parse(chip("gfx900").unwrap(), &format!("0,{setting}")),
            Ok(Mode::from_bits(bits))
        );
    }
    let mode = Mode::from_bits(0x80_219d);
    assert_eq!((mode.round32(), mode.round64()), (Rounding::Up, Rounding::TowardZero));
    assert_eq!(
        (mode.denorm32(), mode.denorm64()),
        (Denormals::FlushResults, Denormals::FlushInputs)
    );
    assert_eq!(
        (mode.dx10_clamp(), mode.ieee(), mode.excp_en(), mode.fp16_ovfl()),
        (true, false, Flags::DENORMAL, true)
    );
    assert_eq!(Mode::compute(chip("RDNA4").unwrap()), Ok(Mode::from_bits(0xf0)));
    assert!(mode.with_round32(Rounding::NearestAway).is_err());
}

#[test]
fn rounding_has_llvms_codes() {
    let codes = [[1, 8, 9, 10], [11, 2, 12, 13], [14, 15, 3, 16], [17, 18, 19, 0]];
    for bits in 0..16 {
        assert_eq!(
            Mode::from_bits(bits).llvm_rounding(),
            codes[bits as usize % 4][bits as usize / 4]
        );
    }
}

#[test]
fn flags_accumulate_unless_dx10_clamp_hides_them() {
    let mut alu = Alu::new(chip("gfx1100").unwrap()).unwrap();
    let outcome = alu.run_bits("v_mul_f32", &[0, 0x7f80_0000]).unwrap();
    assert_eq!(
        (outcome.flags, outcome.suppressed_flags, alu.flags()),
        (Flags::NONE, Flags::INVALID, Flags::NONE)
    );
    for mut alu in [recording("gfx1100"), Alu::new(chip("gfx1201").unwrap()).unwrap()] {
        alu.run_bits("v_mul_f32", &[0, 0x7f80_0000]).unwrap();
        alu.run_bits("v_mul_f32", &[1, 0x4000_0000]).unwrap();
        alu.run_bits("v_rcp_iflag_f32", &[0]).unwrap();
        assert_eq!(alu.flags(), Flags::INVALID | Flags::DENORMAL | Flags::INTEGER_DIVIDE_BY_ZERO);
        alu.clear_flags(!Flags::DENORMAL);
        assert_eq!(alu.flags(), Flags::DENORMAL);
    }
}

#[test]
fn the_environment_is_held_and_updated_as_in_c() {
    let mut alu = recording("gfx942");
    alu.set_environment(0x20_0000_82f0).unwrap();
    assert_eq!((alu.flags(), alu.mode().excp_en()), (Flags::INEXACT, Flags::OVERFLOW));
    let saved = alu.hold_environment();
    assert_eq!((saved, alu.environment()), (0x20_0000_82f0, 0x2f0));
    alu.set_rounding(Rounding::TowardZero).unwrap();
    assert_eq!(alu.run("v_add_f32", (f32::MAX, f32::MAX)), Ok(f32::MAX));
    assert_eq!((alu.rounding(), alu.take_traps()), (Some(Rounding::TowardZero), Flags::NONE));
    alu.update_environment(saved).unwrap();
    assert_eq!(
        (alu.environment(), alu.take_traps(), alu.take_traps()),
        (0x28_0000_82f0, Flags::OVERFLOW, Flags::NONE)
    );
    assert!(alu.set_environment(1 << 39).is_err() && Alu::new(chip("h100").unwrap()).is_err());
}

#[test]
fn inactive_lanes_keep_their_value_and_raise_nothing() {
    let (mut alu, mut x, mut y) = (recording("gfx1100"), [2.0_f32; 32], [7.0_f32; 32]);
    (x[1], x[2]) = (0.0, 3.0);
    alu.run_wave("v_rcp_f32", !0b10, &x, &mut y).unwrap();
    assert_eq!(([y[0], y[1], y[31]], alu.flags()), ([0.5, 7.0, 0.5], Flags::INEXACT));
    let error = recording("gfx900").run_wave("v_rcp_f32", !0, &x, &mut y).unwrap_err();
    assert_eq!(error.to_string(), "a wave of gfx900 has 64 lanes, not 32");
}

#[test]
fn the_command_reports_suppressed_flags_and_traps() {
    let answer = |mode| json(&format!("eval v_rcp_f32 0 --chip mi300x --mode {mode}"))[0].clone();
    let flags = |mode| {
        json!(["flags", "suppressed_flags", "traps"].map(|field| answer(mode)[field].clone()))
    };
    assert_eq!(flags("0x3f0"), json!([[], ["divide-by-zero"], []]));
    assert_eq!(
        flags("dx10_clamp=0,excp_en=divide-by-zero"),
        json!([["divide-by-zero"], [], ["divide-by-zero"]])
    );
    assert!(output("eval v_rcp_f32 0 --chip mi300x", "").contains("--mode dx10_clamp=0"));
    assert_eq!(
        output("batch v_div_scale_f32 --chip gfx1201 --flags", "3f800000 3f800000 7f000000"),
        "5f800000 1 00\n"
    );
}

#[test]
fn what_a_chip_or_an_instruction_lacks_is_refused() {
    refuses("eval v_add_f32 1 2 --chip gfx1201 --mode ieee=0", "", &["gfx1201 has no field ieee"]);
    refuses("eval v_add_f32 1 2 --chip gfx1201 --mode 0x3f0", "", &["no field dx10_clamp"]);
    refuses(
        "eval v_add_f32 1 2 --chip si --mode fp16_ovfl=1",
        "",
        &["gfx600 has no field fp16_ovfl"],
    );
    refuses("eval v_add_f32 1 2 --mode round32=upp", "", &["`up`"]);
    refuses("eval v_add_f32 1 2 --mode rnd32=up", "", &["`round32`"]);
    refuses("eval add.f32 1 2 --chip h100 --mode 0", "", &["no MODE register"]);
    refuses("eval 'v_cmp_lt_f32 mul:2' 1 2 --chip gfx900", "", &["no modifier `mul:2`"]);
    refuses("eval 'v_pk_add_f16 abs:[1,0]' 1 2", "", &["no modifier `abs`"]);
    refuses("eval 'v_add_f32 clmp' 1 2", "", &["`clamp`"]);
    refuses("eval 'v_add_f32 mul:2 div:2' 1 2", "", &["clashes"]);
    refuses("eval 'v_add_f32 neg:[1]' 1 2", "", &["2, not 1"]);
    refuses("eval 'v_ldexp_f32 neg:[0,1]' 1 2", "", &["operand 2"]);
    refuses("eval v_floor_f64 1 --chip gfx600", "", &["gfx600 lacks", "gfx700"]);
}
