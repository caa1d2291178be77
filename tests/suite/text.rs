//! Formats, and numbers as text.

use gpufloat::{Class, ErrorKind, Float, Format, Format::*, Type};
use proptest::prelude::*;

use crate::patterns::{pattern, seeded};

fn bits(format: Format, text: &str) -> u64 {
    Float::parse(format, text).unwrap().bits()
}

fn every_value(format: Format) -> impl Iterator<Item = Float> {
    (0..1 << format.bits()).map(move |bits| Float::from_bits(format, bits).unwrap())
}

#[test]
fn every_documented_spelling_is_read() {
    let cases = [
        ("1.5", 0x3fc0_0000),
        ("-0", 0x8000_0000),
        ("1e-5", 0x3727_c5ac),
        ("70000.0f", 0x4788_b800),
        ("0x1.8p3", 0x4140_0000),
        ("-0X1.8P+3F", 0xc140_0000),
        ("2^-16", 0x3780_0000),
        ("-INF", 0xff80_0000),
        ("nan", 0x7fc0_0000),
        ("-nan", 0xffc0_0000),
        (".5", 0x3f00_0000),
        ("0x3F800000", 0x3f80_0000),
        ("0b11", 3),
        ("1e9999", 0x7f80_0000),
        ("1e-9999", 0),
    ];
    for (text, expected) in cases {
        assert_eq!(bits(F32, text), expected, "{text}");
    }
}

#[test]
fn a_decimal_is_rounded_once() {
    // By way of f64, each would first become the tie, and then round down to even.
    assert_eq!(bits(F16, "1.00048828125000000000000001"), 0x3c01);
    assert_eq!(bits(E2M1, "2.5000000000000000000001"), 0x5);
    assert_eq!((bits(F16, "1.00048828125"), bits(E2M1, "2.5")), (0x3c00, 0x4));
}

#[test]
fn bad_numbers_are_refused() {
    let long = "1".repeat(2001);
    for text in [
        "",
        "-",
        "1e",
        "e5",
        "1..2",
        "--1",
        "0x",
        "-0x10",
        "0x1.8",
        "0b2",
        "1e999999999",
        "2^1.5",
        "0x100000000",
        "é",
        &long,
    ] {
        assert_eq!(Float::parse(F32, text).unwrap_err().kind(), ErrorKind::BadNumber, "{text}");
    }
    for (format, text) in [(E2M1, "nan"), (E4M3, "inf"), (E8M0, "-1")] {
        assert!(Float::parse(format, text).unwrap_err().to_string().contains("has no"));
    }
}

#[test]
fn narrow_values_print_and_read_back() {
    for format in Format::ALL.iter().filter(|format| format.bits() <= 16) {
        for x in every_value(*format).filter(|x| !x.is_nan()) {
            for text in [x.exact(), x.shortest(), x.to_string()] {
                assert_eq!(Float::parse(*format, &text), Ok(x), "{text}");
            }
        }
    }
}

#[test]
fn the_limits_are_those_of_the_specifications() {
    let largest = [
        (F16, "65504.0"),
        (E4M3, "448.0"),
        (E5M2, "57344.0"),
        (E4M3Fnuz, "240.0"),
        (E5M2Fnuz, "57344.0"),
        (E2M3, "7.5"),
        (E3M2, "28.0"),
        (E2M1, "6.0"),
    ];
    for (format, text) in largest {
        assert_eq!(format.max_finite().to_string(), text);
    }
    assert_eq!(Float::parse(E8M0, "2^127"), Ok(E8M0.max_finite()));
    assert_eq!(Float::from_bits(F16, 0x7c01).unwrap().class(), Class::SignallingNan);
    assert_eq!(Float::from_bits(E4M3Fnuz, 0x80).unwrap().class(), Class::QuietNan);
}

#[test]
fn neighbours_walk_through_every_value_in_order() {
    for format in Format::ALL.iter().filter(|format| format.bits() <= 8) {
        let value = |x: Float| x.exact().parse::<f64>().unwrap();
        let mut sorted: Vec<_> = every_value(*format).filter(|x| !x.is_nan()).collect();
        sorted.sort_by(|a, b| value(*a).total_cmp(&value(*b)));
        for x in &sorted {
            let above = sorted.iter().map(|y| value(*y)).find(|y| *y > value(*x));
            let below = sorted.iter().map(|y| value(*y)).rfind(|y| *y < value(*x));
            assert_eq!((x.next_down().map(value), x.next_up().map(value)), (below, above), "{x:?}");
        }
    }
}

#[test]
fn sign_operations_touch_only_the_sign() {
    let float = |format, bits| Float::from_bits(format, bits).unwrap();
    assert_eq!(float(F16, 0xfc05).abs().bits(), 0x7c05);
    assert_eq!(float(Bf16, 0x7f81).copysign(float(F32, 1 << 31)).bits(), 0xff81);
    assert!(every_value(E8M0).all(|x| x.abs() == x && -x == x));
    assert_eq!([0, 0x80, 1].map(|bits| (-float(E4M3Fnuz, bits)).bits()), [0, 0x80, 0x81]);
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn f64_text_agrees_with_rusts(bits in pattern(Type::Float(F64))) {
        let (ours, theirs) = (Float::from_bits(F64, bits).unwrap(), f64::from_bits(bits));
        prop_assume!(theirs.is_finite());
        let digits = |text: &str| text.split('e').next().unwrap().replace(['.', '-'], "").trim_matches('0').to_owned();
        prop_assert_eq!(digits(&ours.exact()), digits(&format!("{theirs:.800e}")));
        prop_assert_eq!(digits(&ours.shortest()).len(), digits(&format!("{theirs:e}")).len());
        prop_assert_eq!(ours.shortest().parse::<f64>().unwrap().to_bits(), bits);
    }

    #[test]
    fn decimals_are_read_as_rust_reads_them(text in "-?[0-9]{1,30}\\.[0-9]{0,30}e-?[0-9]{1,2}") {
        prop_assert_eq!(bits(F32, &text), u64::from(text.parse::<f32>().unwrap().to_bits()));
        prop_assert_eq!(bits(F64, &text), text.parse::<f64>().unwrap().to_bits());
    }

    #[test]
    fn any_text_is_read_or_refused(text in "[-+0-9a-fxXpP.^_:é−in]{0,12}") {
        let read = Float::parse(E4M3, &text);
        prop_assert!(read.is_ok_and(|x| x.bits() < 256) || Type::Float(E4M3).parse(&text).is_err());
    }
}
