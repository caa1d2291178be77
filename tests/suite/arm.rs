//! The chip `arm`: its own rules, and on AArch64 the processor that runs the test.

use crate::common::resolve;

#[test]
fn nans_and_tininess_follow_arms_rules() {
    let (quiet, signalling, infinity) = (0x7fc0_0001, 0x7f80_0002, 0x7f80_0000);
    for (name, operands, bits, flags) in [
        ("fmadd.s", &[quiet, 0, quiet + 2][..], quiet + 2, "none"),
        ("fmadd.s", &[0, infinity, quiet], 0x7fc0_0000, "invalid"),
        ("fmin.s", &[quiet, signalling], 0x7fc0_0002, "invalid"),
        ("fmul.s", &[0x0080_0001, 0x3f7f_fffe], 0x0080_0000, "underflow, inexact"),
        ("fmul.s.ftz", &[0x0080_0001, 0x3f7f_fffe], 0, "underflow"),
    ] {
        let outcome = resolve("arm", name).eval_bits(operands).unwrap();
        assert_eq!((outcome.results[0], &*outcome.flags.to_string()), (bits, flags), "{name}");
    }
}

#[cfg(target_arch = "aarch64")]
#[test]
fn arm_gives_what_this_processor_gives() {
    use crate::common::{case, columns};

    /// Runs one instruction under this FPCR, with a in v0 and x0, b in v1 and c in v2. It gives v0,
    /// x0 and FPSR.
    type Native = fn([u64; 3], u64) -> (u64, u64, u64);

    macro_rules! native {
        ($($name:literal)+ => $($code:literal)+) => {
            (concat!($($name),+), (|[mut a, b, c], mut state| {
                let mut integer = a;
                // SAFETY: the test checks the processor's features, and FPCR is put back.
                unsafe {
                    std::arch::asm!(".arch_extension fp16", "mrs {old}, fpcr", "msr fpcr, {state}", "msr fpsr, xzr",
                        concat!($($code),+), "mrs {state}, fpsr", "msr fpcr, {old}",
                        old = out(reg) _, state = inout(reg) state,
                        inout("v0") a, in("v1") b, in("v2") c, inout("x0") integer);
                }
                (a, integer, state)
            }) as Native)
        };
    }
    macro_rules! each {
        ($s:literal: $($op:literal)+ => 1) => { vec![$(native!($op "." $s => $op " " $s "0, " $s "0")),+] };
        ($s:literal: $($op:literal)+ => 2) => { vec![$(native!($op "." $s => $op " " $s "0, " $s "0, " $s "1")),+] };
        ($s:literal: $($op:literal)+ => 3) => { vec![$(native!($op "." $s => $op " " $s "0, " $s "0, " $s "1, " $s "2")),+] };
        ($($op:literal $to:literal $from:literal),+) => { vec![$(native!($op "." $to "." $from => $op " " $to "0, " $from "0")),+] };
    }
    macro_rules! of_size {
        ($s:literal, $other:literal, $third:literal) => {
            [
                each!($s: "fsqrt" "fneg" "fabs" "frintn" "frinta" "frintz" "frintm" "frintp" => 1),
                each!($s: "fadd" "fsub" "fmul" "fdiv" "fmin" "fmax" "fminnm" "fmaxnm" => 2),
                each!($s: "fmadd" "fmsub" "fnmsub" => 3),
                each!("fcvt" $s $other, "fcvt" $s $third),
                each!("fcvtzs" "w" $s, "fcvtzu" "w" $s, "fcvtzs" "x" $s, "fcvtzu" "x" $s),
                each!("scvtf" $s "w", "ucvtf" $s "w", "scvtf" $s "x", "ucvtf" $s "x"),
            ].concat()
        };
    }

    if !std::arch::is_aarch64_feature_detected!("fp16") {
        return eprintln!("skipped: this processor lacks f16 arithmetic");
    }
    let natives =
        [of_size!("h", "s", "d"), of_size!("s", "h", "d"), of_size!("d", "h", "s")].concat();
    assert_eq!(natives.len(), gpufloat::chip("arm").unwrap().instruction_names().len());
    for (name, native) in natives {
        for (rounding, field) in ["", ".rp", ".rm", ".rz"].into_iter().zip(0..) {
            for (flush, switches) in [("", 0), (".ftz", 1 << 24 | 1 << 19)] {
                let instruction = resolve("arm", &format!("{name}{rounding}{flush}"));
                let (cases, kind) = (columns(&instruction, 3000), instruction.results()[0]);
                for operands in (0..3000).map(|index| case(&cases, index)) {
                    let padded = std::array::from_fn(|i| operands.get(i).copied().unwrap_or(0));
                    let (float, integer, state) = native(padded, switches | field << 22);
                    let bits = if kind.format().is_some() { float } else { integer };
                    // FPSR has AMD's order of flags, less the second.
                    let flags = (state & 1 | (state & 0x1e) << 1) as u8;
                    let ours = instruction.eval_bits(&operands).unwrap();
                    assert_eq!(
                        (ours.results[0], ours.flags.bits()),
                        (bits << (64 - kind.bits()) >> (64 - kind.bits()), flags),
                        "{instruction} of {operands:x?}"
                    );
                }
            }
        }
    }
}
