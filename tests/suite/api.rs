//! The library, as a program meets it.

use gpufloat::{
    Chip, ErrorKind, Flags, chip,
    float8::{F8E4M3, F8E5M2},
    half::{bf16, f16},
};

use crate::common::resolve;

#[test]
fn every_listed_name_resolves_to_itself() {
    for chip in Chip::all() {
        for name in chip.instruction_names() {
            assert_eq!(chip.instruction(&name).unwrap().name(), name);
        }
    }
}

#[test]
fn modifiers_come_in_any_order_but_types_do_not() {
    assert_eq!(
        resolve("h100", "CVT.satfinite.RN.e4m3x2.f32.relu").name(),
        "cvt.rn.relu.satfinite.e4m3x2.f32"
    );
    assert_eq!(resolve("ieee", "cvt.half.float").name(), "cvt.f16.f32");
    for bad in [
        "",
        ".",
        "f32",
        "add",
        "add.rn.rz.f32",
        "add.rn.rn.f32",
        "add.f32.f32",
        "rn.add.f32",
        "cvt.f16.f32",
        "fma.f32",
    ] {
        assert!(chip("h100").unwrap().instruction(bad).is_err(), "{bad}");
    }
}

#[test]
fn native_types_go_in_and_come_out() {
    assert_eq!(resolve("h100", "fma.rn.f64").eval((2.0, 3.0, 1.0)), Ok(7.0));
    assert_eq!(resolve("h100", "add.f16").eval((f16::ONE, f16::ONE)), Ok(f16::from_f32(2.0)));
    assert_eq!(resolve("h100", "cvt.rz.bf16.f32").eval(1.999_f32), Ok(bf16::from_bits(0x3fff)));
    assert_eq!(
        resolve("h100", "cvt.rmi.s8.f32").eval_with_flags(-1.5_f32),
        Ok((-2_i8, Flags::INEXACT))
    );
    assert_eq!(resolve("h100", "setp.lt.f32").eval((1.0_f32, 2.0_f32)), Ok(true));
    let mut narrow = [F8E5M2::from_bits(0); 2];
    resolve("ieee", "cvt.e5m2.e4m3")
        .map(&[0x38, 0x7e].map(F8E4M3::from_bits), &mut narrow)
        .unwrap();
    assert_eq!(narrow.map(|x| x.to_bits()), [0x3c, 0x5f]);
}

#[test]
fn misuse_is_an_error_that_names_the_cause() {
    let add = resolve("h100", "add.f16");
    let errors = [
        (add.eval::<_, f16>(f16::ONE).err(), "takes 2 operands"),
        (add.eval::<_, f16>((1.0_f32, 1.0_f32)).err(), "f16 as operand 1"),
        (add.eval::<_, bf16>((1_u16, 1_u16)).err(), "f16 as result 1"),
        (add.eval::<_, u8>((1_u16, 1_u16)).err(), "u8 does not hold"),
        (add.eval::<_, u16>((1_u32, 0x10000_u32)).err(), "0x10000 does not fit"),
        (add.eval_bits(&[1; 9]).err(), "not 9"),
        (add.map((&[1_u16; 3], &[1_u16; 2]), &mut [0_u16; 3]).err(), "one length"),
        (add.map((&[1_u32], &[0x10000_u32]), &mut [0_u16]).err(), "does not fit"),
    ];
    for (error, cause) in errors {
        let error = error.expect(cause);
        assert!(
            error.kind() == ErrorKind::BadOperands && error.to_string().contains(cause),
            "{error}"
        );
    }
    assert_eq!(add.map_with_flags((&[0_u16; 0], &[0_u16; 0]), &mut [0_u16; 0]), Ok(Flags::NONE));
}

#[test]
fn approximate_forms_raise_the_flags_of_the_true_function() {
    let inexact = Flags::INEXACT;
    let cases = [
        ("rcp.approx.f32", 4.0_f32, Flags::NONE),
        ("rcp.approx.f32", 3.0, inexact),
        ("rcp.approx.ftz.f32", 1e-40, Flags::DIVIDE_BY_ZERO),
        ("rcp.approx.f32", f32::from_bits(1), Flags::OVERFLOW | inexact),
        ("rcp.approx.ftz.f32", 2f32.powi(127), Flags::UNDERFLOW | inexact),
        ("rsqrt.approx.f32", 2.0, inexact),
        ("rsqrt.approx.f32", 4.0, Flags::NONE),
        ("sqrt.approx.f32", -1.0, Flags::INVALID),
        ("lg2.approx.f32", 1.0, Flags::NONE),
        ("ex2.approx.f32", -3.0, Flags::NONE),
        ("ex2.approx.f32", 200.0, Flags::OVERFLOW | inexact),
        ("ex2.approx.f32", -200.0, Flags::UNDERFLOW | inexact),
        ("sin.approx.f32", f32::INFINITY, Flags::INVALID),
    ];
    for (name, x, flags) in cases {
        assert_eq!(
            resolve("h100", name).eval_with_flags::<_, f32>(x).unwrap().1,
            flags,
            "{name} of {x}"
        );
    }
}

#[test]
fn microscaling_formats_widen_exactly() {
    assert_eq!(resolve("b200", "cvt.rn.f16x2.e2m1x2").eval(0xf1_u8), Ok(0xc600_3800_u32));
    assert_eq!(resolve("b200", "cvt.rn.relu.f16x2.e2m3x2").eval(0x3f1f_u16), Ok(0x0000_4780_u32));
    assert_eq!(resolve("b200", "cvt.rn.f16x2.e3m2x2").eval(0x011f_u16), Ok(0x2c00_4f00_u32));
    assert_eq!(resolve("b200", "cvt.rn.bf16x2.ue8m0x2").eval(0xff00_u16), Ok(0x7fff_0040_u32));
}
