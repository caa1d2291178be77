//! The chip `x86` against the processor that runs the test.
#![cfg(target_arch = "x86_64")]

use std::arch::asm;

use crate::common::{case, columns, resolve};

/// Runs one instruction under this MXCSR, with a in xmm0 and rax, b in xmm1 and c in xmm2. It gives
/// xmm0, rax and the flags.
type Native = fn([u64; 3], u32) -> (u64, u64, u32);

macro_rules! natives {
    ($($name:literal $code:literal)*) => {
        [$(($name, (|[mut a, b, c], control| {
            let (mut integer, mut state) = (a, [control, 0]);
            // SAFETY: the test checks the processor's features, and MXCSR is put back.
            unsafe {
                asm!("stmxcsr [{0} + 4]", "ldmxcsr [{0}]", $code, "stmxcsr [{0}]", "ldmxcsr [{0} + 4]",
                    in(reg) &mut state, inout("xmm0") a, in("xmm1") b, in("xmm2") c, inout("rax") integer);
            }
            (a, integer, state[0])
        }) as Native)),*]
    };
}

#[test]
fn x86_gives_what_this_processor_gives() {
    if !(is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c")) {
        return eprintln!("skipped: this processor lacks FMA or F16C");
    }
    let natives = natives! {
        "addss" "addss xmm0, xmm1"  "subss" "subss xmm0, xmm1"  "mulss" "mulss xmm0, xmm1"
        "addsd" "addsd xmm0, xmm1"  "subsd" "subsd xmm0, xmm1"  "mulsd" "mulsd xmm0, xmm1"
        "divss" "divss xmm0, xmm1"  "minss" "minss xmm0, xmm1"  "maxss" "maxss xmm0, xmm1"
        "divsd" "divsd xmm0, xmm1"  "minsd" "minsd xmm0, xmm1"  "maxsd" "maxsd xmm0, xmm1"
        "sqrtss" "sqrtss xmm0, xmm0"  "roundss" "roundss xmm0, xmm0, 12"
        "sqrtsd" "sqrtsd xmm0, xmm0"  "roundsd" "roundsd xmm0, xmm0, 12"
        "vfmadd213ss" "vfmadd213ss xmm0, xmm1, xmm2"  "vfmadd213sd" "vfmadd213sd xmm0, xmm1, xmm2"
        "vfmsub213ss" "vfmsub213ss xmm0, xmm1, xmm2"  "vfmsub213sd" "vfmsub213sd xmm0, xmm1, xmm2"
        "vfnmadd213ss" "vfnmadd213ss xmm0, xmm1, xmm2"  "vfnmadd213sd" "vfnmadd213sd xmm0, xmm1, xmm2"
        "cvttss2si" "cvttss2si eax, xmm0"  "cvttss2siq" "cvttss2si rax, xmm0"
        "cvttsd2si" "cvttsd2si eax, xmm0"  "cvttsd2siq" "cvttsd2si rax, xmm0"
        "cvtsi2ss" "cvtsi2ss xmm0, eax"  "cvtsi2ssq" "cvtsi2ss xmm0, rax"
        "cvtsi2sd" "cvtsi2sd xmm0, eax"  "cvtsi2sdq" "cvtsi2sd xmm0, rax"
        "cvtss2sd" "cvtss2sd xmm0, xmm0"  "cvtsd2ss" "cvtsd2ss xmm0, xmm0"
        "vcvtps2ph" "vcvtps2ph xmm0, xmm0, 4"  "vcvtph2ps" "vcvtph2ps xmm0, xmm0"
    };
    assert_eq!(natives.len(), gpufloat::chip("x86").unwrap().instruction_names().len());
    for (name, native) in natives {
        for (rounding, field) in ["", ".rm", ".rp", ".rz"].into_iter().zip(0..) {
            for (flush, switches) in [("", 0x1f80), (".ftz", 0x9fc0)] {
                let instruction = resolve("x86", &format!("{name}{rounding}{flush}"));
                let (cases, kind) = (columns(&instruction, 3000), instruction.results()[0]);
                for operands in (0..3000).map(|index| case(&cases, index)) {
                    let padded = std::array::from_fn(|i| operands.get(i).copied().unwrap_or(0));
                    let (float, integer, state) = native(padded, switches | field << 13);
                    let bits = if kind.format().is_some() { float } else { integer };
                    // MXCSR has AMD's order of flags. Its denormal flag is not modelled.
                    let theirs =
                        (bits << (64 - kind.bits()) >> (64 - kind.bits()), state as u8 & 0x3d);
                    let ours = instruction.eval_bits(&operands).unwrap();
                    assert_eq!(
                        (ours.results[0], ours.flags.bits()),
                        theirs,
                        "{instruction} of {operands:x?}"
                    );
                }
            }
        }
    }
}
