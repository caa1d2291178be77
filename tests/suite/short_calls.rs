//! Calls on one case, a short column and a wave against the definition, whatever state the host is
//! in. `vectors::check` runs these on every form that it is given.

use gpufloat::{Alu, Cpu, Flags, Instruction, Outcome, Type, program::Program};

use crate::{
    common::{case, columns, cpus, resolve},
    vectors::tight,
};

/// The default; every exception unmasked; and each directed rounding with both flushes, one of them
/// with all flags set.
const CONTROLS: [u32; 5] = [0x1f80, 0x0000, 0xbfc0, 0xdfff, 0xffc0];

/// Runs `work` under this MXCSR, and sees that it is left as it was, flags and all.
#[cfg(target_arch = "x86_64")]
#[inline(never)]
fn under<R>(control: u32, work: impl FnOnce() -> R) -> R {
    fn swap_mxcsr(new: u32) -> u32 {
        let mut old = 0;
        // SAFETY: both pointers are to live words, and the tests do no float arithmetic under it.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new) };
        old
    }
    let before = swap_mxcsr(control);
    let result = work();
    assert_eq!(swap_mxcsr(before), control, "the caller's MXCSR is put back");
    result
}

#[cfg(not(target_arch = "x86_64"))]
fn under<R>(_: u32, work: impl FnOnce() -> R) -> R {
    work()
}

fn mixed(x: u64) -> u64 {
    let x = (x ^ x >> 31).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (x ^ x >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

/// Values near 1 with runs of equal bits, so that sums cancel and roundings tie and carry.
fn everyday(kind: Type, seed: u64) -> u64 {
    let [bits, choice] = [mixed(seed), mixed(!seed) >> 8];
    let run = (1_u64 << (choice % 64)) - 1;
    let bits = [bits, bits & !run, bits | run, bits & run][(choice >> 6) as usize % 4];
    match kind {
        Type::Float(format) => {
            let width =
                format.bits() - format.exponent_bits() - u32::from(format.fraction_bits() > 0);
            let reach = [2, 8, 70][(choice >> 8) as usize % 3].min(format.bias() as u64);
            let exponent = format.bias() as u64 - reach + (choice >> 16) % (2 * reach + 1);
            let sign = u64::from(width > 0) & choice >> 12;
            sign << (format.bits() - 1) | exponent << width | bits & ((1 << width) - 1)
        }
        Type::Packed { format, count, stride, .. } => (0..count)
            .map(|i| everyday(Type::Float(format), mixed(seed) ^ u64::from(i)) << (i * stride))
            .sum(),
        _ => bits & u64::MAX >> (64 - kind.bits()),
    }
}

fn everyday_columns(instruction: &Instruction, length: u64) -> Vec<Vec<u64>> {
    let column = |(place, kind): (u64, &Type)| {
        (0..length).map(|i| everyday(*kind, i << 8 | place)).collect()
    };
    (0..).zip(instruction.operands()).map(column).collect()
}

pub fn check(instruction: &Instruction) {
    check_cases(instruction, &columns(instruction, 320));
    check_cases(instruction, &everyday_columns(instruction, 320));
}

pub fn check_cases(instruction: &Instruction, columns: &[Vec<u64>]) {
    for (turn, first) in (0..columns[0].len()).step_by(64).enumerate() {
        // Whole waves, and lengths that fill no vector.
        let lanes = [64, 64, 32, 61, 17, 64, 3][turn % 7].min(columns[0].len() - first);
        let wave = Vec::from_iter(columns.iter().map(|column| column[first..][..lanes].to_vec()));
        under(CONTROLS[turn % CONTROLS.len()], || {
            let outcomes =
                Vec::from_iter((0..lanes).map(|i| check_one(instruction, &case(&wave, i))));
            let sparse = mixed(turn as u64) & mixed(first as u64) & mixed(lanes as u64);
            for cpu in cpus() {
                for exec in [None, Some(!(1 << (turn % 64))), Some(sparse), Some(0)] {
                    check_wave(cpu, instruction, exec, &wave, &outcomes);
                }
            }
        });
    }
}

fn check_one(instruction: &Instruction, operands: &[u64]) -> Outcome {
    let expected = instruction.eval_bits(operands).unwrap();
    let (mut results, mut flags) = (vec![0; expected.results.len()], Flags::NONE);
    instruction.eval_into(operands, &mut results, Some(&mut flags)).unwrap();
    assert_eq!(
        (&results, flags),
        (&expected.results, expected.flags),
        "{instruction} {operands:x?}"
    );
    instruction.eval_into(operands, &mut results, None).unwrap();
    assert_eq!(results, expected.results, "{instruction} {operands:x?}");
    let typed = match *operands {
        [a] => (instruction.eval(a), instruction.eval_with_flags(a)),
        [a, b] => (instruction.eval((a, b)), instruction.eval_with_flags((a, b))),
        [a, b, c] => (instruction.eval((a, b, c)), instruction.eval_with_flags((a, b, c))),
        [a, b, c, d] => (instruction.eval((a, b, c, d)), instruction.eval_with_flags((a, b, c, d))),
        _ => return expected,
    };
    assert_eq!(typed, (Ok(results[0]), Ok((results[0], flags))), "{instruction} {operands:x?}");
    expected
}

fn check_wave(
    cpu: Cpu,
    instruction: &Instruction,
    exec: Option<u64>,
    wave: &[Vec<u64>],
    outcomes: &[Outcome],
) {
    const OLD: u64 = 1;
    let (kinds, operands) = (instruction.results(), tight(instruction.operands(), wave));
    let is_active = |lane: &usize| exec.is_none_or(|exec| exec >> lane & 1 == 1);
    let column = |result: usize| {
        let of_lane = |lane| if is_active(&lane) { outcomes[lane].results[result] } else { OLD };
        (0..outcomes.len()).map(of_lane).collect()
    };
    let expected = tight(kinds, &Vec::from_iter((0..kinds.len()).map(column)));
    let raised = (0..outcomes.len())
        .filter(is_active)
        .fold(Flags::NONE, |all, lane| all | outcomes[lane].flags);
    for mut flags in [None, Some(Flags::NONE)] {
        let mut found = tight(kinds, &vec![vec![OLD; outcomes.len()]; kinds.len()]);
        let sources = Vec::from_iter(operands.iter().map(Vec::as_slice));
        let mut destinations = Vec::from_iter(found.iter_mut().map(Vec::as_mut_slice));
        cpu.map_lanes(instruction, exec, &sources, &mut destinations, flags.as_mut()).unwrap();
        assert!(
            found == expected && flags.is_none_or(|flags| flags == raised),
            "{instruction} under {exec:x?} at {}: {flags:?}, {wave:x?}",
            cpu.simd()
        );
    }
}

#[test]
fn the_quick_arithmetic_is_the_definition_on_many_everyday_values() {
    let operations = ["add", "sub", "mul", "fma", "div", "sqrt"];
    let casts = ["f16.f32", "bf16.f64", "e4m3.f32", "e2m1.f16", "f32.s64", "f64.u64", "f32.f64"];
    for rounding in ["rn", "rna", "rz", "rp", "rm", "rs"] {
        let arithmetic = operations.iter().flat_map(|operation| {
            ["f64", "f32", "tf32", "f16"].map(|format| format!("{operation}.{rounding}.{format}"))
        });
        let casts = casts.map(|types| format!("cvt.{rounding}.{types}"));
        let integral = ["f32.f32", "f64.f64", "s32.f32", "u64.f64"]
            .map(|types| format!("cvt.{rounding}i.{types}"));
        for instruction in
            arithmetic.chain(casts).chain(integral).map(|name| resolve("ieee", &name))
        {
            let columns = everyday_columns(&instruction, 50_000);
            (0..50_000).for_each(|i| _ = check_one(&instruction, &case(&columns, i)));
        }
    }
}

#[test]
fn long_slices_leave_the_host_alone() {
    for name in
        ["add.rn.f32", "fma.rm.f64", "sqrt.rn.f32", "mul.bf16", "cvt.f64.f32", "ex2.approx.f32"]
    {
        let instruction = resolve("sm_90", name);
        let (columns, cpu) = (columns(&instruction, 300_001), Cpu::detect().unwrap());
        let expected = cpu.map_bits(&instruction, &columns).unwrap();
        for (cpu, control) in cpus().flat_map(|cpu| CONTROLS.map(|control| (cpu, control))) {
            assert!(
                under(control, || cpu.map_bits(&instruction, &columns)) == Ok(expected.clone())
            );
        }
    }
}

#[test]
fn an_alu_keeps_each_modes_instructions_apart() {
    let mut alu = Alu::new(gpufloat::chip("gfx1100").unwrap()).unwrap();
    for turn in 0..400 {
        let (unused, rounding) = ((turn % 100) << 24, turn % 3 % 2);
        alu.set_mode(gpufloat::Mode::from_bits(0x3f0 | unused | rounding)).unwrap();
        assert_eq!(alu.run("v_add_f32", (1.0_f32, 1e-30_f32)), Ok(0x3f80_0000 + rounding));
    }
}

#[test]
fn processors_and_expressions_take_the_same_paths() {
    for chip in ["x86", "arm"].map(|name| gpufloat::chip(name).unwrap()) {
        chip.instruction_names().iter().for_each(|name| check(&chip.instruction(name).unwrap()));
    }
    let long = vec!["a * b / (c + 1)"; 30].join(" - ");
    for text in ["b - a", "a", "2 / a + 0.5", "f16(max(a, b) * c + d)", "exp(a) / sqrt(b)", &long] {
        for chip in ["H100", "gfx942", "arm"].map(|name| gpufloat::chip(name).unwrap()) {
            let program = Program::new(chip, &text.parse().unwrap(), &Default::default());
            check(program.unwrap().instruction());
        }
    }
}
