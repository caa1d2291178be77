//! Pasted lines of assembly, and the steps of sequences.

use gpufloat::program::{Options, Program};

use super::{compiled, first_difference};
use crate::{
    command::{json, output, refuses},
    common::{columns, resolve},
    kernels::{HEADING, rewrites::machine_code},
};

#[test]
fn registers_become_operands_and_literals_are_bound() {
    for (line, operands, bits) in [
        ("fma.rn.f32 %f4, %f1, %f2, %f3;", "2 3 %f3=1", "0x40e00000"),
        ("\t@%p1 mul.ftz.f32 \t%f2, %f1, 0f3F000000; // half", "f1=3", "0x3fc00000"),
        ("{ add.f32 %0, %1, %2;}", "1 x2=2", "0x40400000"),
        ("DADD R2, R4, 0x3ff00000", "0", "0x3ff0000000000000"),
        ("HADD2.F32 R0, -RZ, R0.H1_H1", "1:2", "0x40000000"),
        ("v_max_f32 v0, -17, v1", "0", "0x00000000"),
        ("mul.f32 y, x, x", "3", "0x41100000"),
        ("add.rz.f64 %fd1, %fd1, -1.5;", "1", "0xbfe0000000000000"),
        ("div.full.f32 %r1, %r2, 0f437F0000;", "255", "0x3f800000"),
        ("v_fma_f32 v0, -v1, |v2|, 1.0 clamp", "1 -0.25", "0x3f400000"),
        ("v_mul_f32_e64 v0, neg(abs(s1)), 0x40400000 ; a comment", "-1", "0xc0400000"),
        ("v_fmac_f32_e32 v0, v1, v2", "2 3 v0=1", "0x40e00000"),
        ("v_fmamk_f32 v0, v1, 0x41200000, v2 // 000000001A04: 2E000501", "2 1", "0x41a80000"),
        ("v_add_f32 v0, 1, v1", "0", "0x00000001"),
        // As `llvm-mc -show-encoding` has them.
        ("v_add_f64 v[0:1], v[2:3], 0.1", "0", "0x3fb9999900000000"),
        ("v_add_f64 v[0:1], v[2:3], -1074790400", "0", "0xbff0000000000000"),
        ("v_add_f32 v0, 0101, v2", "0", "0x00000041"),
        ("v_add_f64 v[0:1], v[2:3], 0x40590000", "1", "0x4059400000000000"),
        ("v_cmp_lt_f32_e32 vcc, v0, v1", "1 2", "0x1"),
        ("FFMA.FTZ R0, R1, -R2, R3", "2 3 1", "0xc0a00000"),
        (
            "/*0070*/ @!P0 FMUL R5, |R2|.reuse, c[0x0][0x168] ;  /* 0x00005a0002057a20 */",
            "-2 3",
            "0x40c00000",
        ),
        ("FADD R0, -RZ, -1.5", "", "0xbfc00000"),
        ("FSEL R0, R1, -INF , !P0", "3 P0=1", "0xff800000"),
        ("HFMA2.MMA R0, -RZ, RZ, 1.875, 0 ;", "", "0x3f800000"),
        ("HADD2 R0, R1.H1_H1, -R2", "1:2 0.5:1", "0x3c003e00"),
        ("MUFU.RCP", "180", "0x3bb60b61"),
        ("MUFU.SIN R0, R1", "0.25", "0x3f800000"),
    ] {
        assert_eq!(json(&format!("eval '{line}' {operands}"))[0]["bits"], bits, "{line}");
    }
}

#[test]
fn a_line_goes_wherever_an_instruction_does() {
    assert_eq!(json("diff '@P0 FADD R0, R1, R2' add.f32 --samples 1000")["differences"], 0);
    assert_eq!(json("error 'FFMA R0, R1, -R2, 0.1' --samples 1000")[0]["ulp"]["error"], 0.5);
}

#[test]
fn what_is_not_understood_is_refused() {
    for (line, cause) in [
        ("FMUL.M2 R0, R1, R2", "`.M2`"),
        ("add.f32 y, x, 1", "no integer"),
        ("IMAD R0, R1, R2, R3", "only floating-point"),
        ("FMNMX R0, R1, R2, P0", "PT"),
        ("fma.rn.f32 %f4, %f1, %f2;", "takes 3 operands"),
        ("fma.rn.f33 %f4, %f1, %f2, %f3;", "nearest valid spelling is `fma.rn.f32`"),
        ("add.f32 a, b, c; add.f32 d, a, a;", "one line"),
        ("v_add_f32_dpp v0, v1, v2 row_shr:1", "DPP"),
        ("v_add_f32 v0, v1, v2 row_shr:1", "row_shr"),
    ] {
        refuses(&format!("eval '{line}' 1 2"), "", &[cause]);
    }
}

#[test]
fn a_name_is_suggested_only_when_it_is_near() {
    let refusal =
        |name: &str| gpufloat::chip("h100").unwrap().instruction(name).unwrap_err().to_string();
    assert!(refusal("fma.rn.f31").ends_with("is `fma.rn.f32`"));
    assert_eq!(refusal("good_morning"), "unknown instruction `good_morning`");
    assert!(!refusal("fma.rn.f32 x").contains("nearest"));
}

/// ptxas turns each form into one line, which must then give that form's bits.
#[test]
#[ignore = "needs tests/tools.sh"]
fn a_line_of_sass_is_the_instruction_that_it_came_from() {
    let forms = "add.rz.ftz.f32 sub.rn.sat.f32 mul.rp.f32 fma.rm.ftz.sat.f32 add.rm.f64 mul.rn.f64 fma.rz.f64 add.rn.f16x2 mul.rn.ftz.f16x2 \
        fma.rn.relu.f16x2 fma.rn.sat.f16x2 fma.rn.bf16x2 min.f32 max.ftz.NaN.f32 max.f16x2 min.NaN.bf16x2 rcp.approx.ftz.f32 \
        rsqrt.approx.ftz.f32 sqrt.approx.ftz.f32 ex2.approx.ftz.f32 lg2.approx.ftz.f32 tanh.approx.f32 neg.f32 abs.ftz.f32 \
        cvt.rmi.f32.f32 cvt.rni.ftz.f32.f32 cvt.rzi.f64.f64 cvt.rzi.s32.f32 cvt.rpi.ftz.u32.f32 cvt.rni.s64.f64 cvt.rmi.u64.f32 \
        cvt.rn.f32.s32 cvt.rp.f32.u32 cvt.rz.f64.s64 cvt.rm.f32.f64 cvt.f64.f32 cvt.rp.f16.f32 cvt.rn.f16x2.f32 cvt.rz.relu.bf16x2.f32 \
        setp.ltu.f32 setp.ge.ftz.f32 setp.neu.f64";
    let forms = Vec::from_iter(forms.split_whitespace().map(|name| resolve("sm_90", name)));
    let kernel = |(index, form): (usize, &gpufloat::Instruction)| {
        let loads = form.operands().iter().zip(0..).map(|(kind, place)| {
            format!(
                ".reg .b{0} x{place}; ld.global.b{0} x{place}, [p+{1}];",
                kind.bits(),
                8 * place
            )
        });
        let sources =
            String::from_iter((0..form.operands().len()).map(|place| format!(", x{place}")));
        let (result, store) = match form.results()[0].bits() {
            1 => ("pred".into(), "@y st.global.b64 [p], p".into()),
            bits => (format!("b{bits}"), format!("st.global.b{bits} [p], y")),
        };
        format!(
            ".entry k{index}(.param .u64 P) {{ .reg .b64 p; .reg .{result} y; ld.param.u64 p, [P]; {} {form} y{sources}; {store}; }}\n",
            String::from_iter(loads)
        )
    };
    let code = machine_code(
        "sm_90",
        &format!(
            "{}{}",
            HEADING.replace("sm_80", "sm_90"),
            String::from_iter(forms.iter().enumerate().map(kernel))
        ),
    );
    for (index, form) in forms.iter().enumerate() {
        let lines = Vec::from_iter(code[&format!("k{index}")].text.split("; "));
        let line = lines
            .iter()
            .find(|line| {
                line.starts_with(['F', 'D', 'H'])
                    || line.starts_with("MUFU")
                    || line.starts_with("I2F")
            })
            .unwrap();
        let pasted: Program = compiled("sm_90", line, &Options::default());
        // Which register holds which operand, by the address that it was loaded from.
        let place = |name: &String| {
            let load = lines
                .iter()
                .find(|line| line.starts_with("LDG") && line.contains(&format!(" {name},")))
                .unwrap();
            load.split_once("+0x").map_or(0, |(_, offset)| {
                usize::from_str_radix(offset.trim_end_matches(']'), 16).unwrap() / 8
            })
        };
        let names = pasted.operand_names();
        let arguments = Vec::from_iter(
            (0..names.len())
                .map(|own| &*names[names.iter().position(|name| place(name) == own).unwrap()]),
        );
        let reordered =
            compiled("sm_90", &format!("{form}({})", arguments.join(", ")), &Options::default());
        let mut inputs = columns(pasted.instruction(), 2000);
        if reordered.operand_names() != names {
            let theirs = super::results(
                reordered.instruction(),
                &Vec::from_iter(
                    arguments
                        .iter()
                        .map(|name| inputs[pasted.place_of_operand(name).unwrap()].clone()),
                ),
            );
            assert!(theirs == super::results(pasted.instruction(), &inputs), "{form}: {line}");
        } else if form.name().starts_with("setp") {
            // It may branch on the opposite.
            let [ours, theirs] = [pasted.instruction(), form].map(|it| super::results(it, &inputs));
            assert!(
                ours == theirs || ours.iter().zip(&theirs).all(|(a, b)| a != b),
                "{form}: {line}"
            );
        } else {
            inputs.truncate(names.len());
            assert_eq!(first_difference(pasted.instruction(), form, &inputs), None, "{form}");
        }
    }
}

#[test]
fn a_sequence_shows_its_steps() {
    let steps =
        |question: &str| {
            let answer = json(&format!("explain {question}"))[0].take();
            Vec::from_iter(
                answer["steps"].as_array().unwrap().iter().map(|step| {
                    format!("{} {}", step["instruction"], step["bits"]).replace('"', "")
                }),
            )
        };
    assert_eq!(
        steps("a/b 180 180 --division fast --chip mi300x"),
        ["v_rcp_f32 0x3bb60b60", "v_mul_f32 0x3f7fffff"]
    );
    assert_eq!(
        steps("div.full.f32 180 180 --chip h100"),
        ["rcp.approx.ftz.f32 0x3bb60b61", "mul.rn.f32 0x3f800000"]
    );
    assert_eq!(
        steps("div.full.f32 2^127 2^127 --chip h100"),
        [
            "mul.rn.f32 0x7e000000",
            "mul.rn.f32 0x7e000000",
            "rcp.approx.ftz.f32 0x01000000",
            "mul.rn.f32 0x3f800000"
        ]
    );
    assert_eq!(
        steps("seq_div_f32 1 3 --chip mi300x").last().unwrap(),
        "v_div_fixup_f32 0x3eaaaaab"
    );
    assert!(output("explain seq_div_fast_f32 180 180 --chip mi300x", "").contains("-0.7111 ulp"));
}
