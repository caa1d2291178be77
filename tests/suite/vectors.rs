//! Every vector path against the definition.

use gpufloat::{Chip, Cpu, Flags, Instruction, Type};

use crate::common::{case, columns, cpus, resolve, scalar_names};

fn flags_of(cpu: Cpu, instruction: &Instruction, columns: &[Vec<u64>]) -> (Vec<u64>, Flags) {
    let mut results = vec![0; columns[0].len()];
    let flags = match columns {
        [a] => cpu.map_with_flags(instruction, a, &mut results),
        [a, b] => cpu.map_with_flags(instruction, (a, b), &mut results),
        [a, b, c] => cpu.map_with_flags(instruction, (a, b, c), &mut results),
        [a, b, c, d] => cpu.map_with_flags(instruction, (a, b, c, d), &mut results),
        _ => unreachable!(),
    };
    (results, flags.unwrap())
}

/// Each column in the smallest integers that hold it, as bytes.
pub fn tight(kinds: &[Type], columns: &[Vec<u64>]) -> Vec<Vec<u8>> {
    let bytes = |(kind, words): (&Type, &Vec<u64>)| {
        words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(kind.size())).collect()
    };
    kinds.iter().zip(columns).map(bytes).collect()
}

/// Such columns take shortcuts of their own.
fn check_tight(cpu: Cpu, instruction: &Instruction, columns: &[Vec<u64>], results: &[Vec<u64>]) {
    let (operands, expected) =
        (tight(instruction.operands(), columns), tight(instruction.results(), results));
    let mut found = Vec::from_iter(expected.iter().map(|bytes| vec![0; bytes.len()]));
    let operands = Vec::from_iter(operands.iter().map(Vec::as_slice));
    cpu.map_bytes(
        instruction,
        &operands,
        &mut Vec::from_iter(found.iter_mut().map(Vec::as_mut_slice)),
    )
    .unwrap();
    assert!(found == expected, "{instruction} on tight columns at {}", cpu.simd());
}

pub fn check(instruction: &Instruction, length: usize) {
    check_cases(instruction, columns(instruction, length));
    crate::short_calls::check(instruction);
}

/// Checks the results of all cases together, and then every eighth alone, since a loop may be chosen
/// by what its lanes hold.
fn check_cases(instruction: &Instruction, columns: Vec<Vec<u64>>) {
    let length = columns[0].len();
    let outcomes: Vec<_> =
        (0..length).map(|i| instruction.eval_bits(&case(&columns, i)).unwrap()).collect();
    for cpu in cpus() {
        let place = |i| format!("{instruction} of {:x?} at {}", case(&columns, i), cpu.simd());
        let results = cpu.map_bits(instruction, &columns).unwrap();
        for (i, outcome) in outcomes.iter().enumerate() {
            assert_eq!(case(&results, i), outcome.results, "{}", place(i));
        }
        check_tight(cpu, instruction, &columns, &results);
        if columns.len() > 4 {
            continue;
        }
        let all = outcomes.iter().fold(Flags::NONE, |all, outcome| all | outcome.flags);
        assert_eq!(flags_of(cpu, instruction, &columns), (results[0].clone(), all), "{}", place(0));
        for i in (0..length).step_by(8) {
            let repeated: Vec<_> = columns.iter().map(|column| vec![column[i]; 32]).collect();
            let (results, flags) = flags_of(cpu, instruction, &repeated);
            assert_eq!(
                (results[0], flags),
                (outcomes[i].results[0], outcomes[i].flags),
                "{}",
                place(i)
            );
            assert_eq!(cpu.map_bits(instruction, &repeated).unwrap()[0], results, "{}", place(i));
        }
    }
}

#[test]
fn nvidia_is_the_same_at_every_level() {
    let chip: Chip = "sm_100a".parse().unwrap();
    scalar_names(chip).iter().for_each(|name| check(&chip.instruction(name).unwrap(), 2501));
}

#[test]
fn ieee_is_the_same_at_every_level_with_every_option() {
    let chip: Chip = "ieee".parse().unwrap();
    let mut checked = 0;
    for (turn, name) in chip.instruction_names().iter().enumerate() {
        let (mnemonic, rest) = name.split_once('.').unwrap();
        for (i, rounding) in ["", "rna.", "rz.", "rp.", "rm.", "rs."].into_iter().enumerate() {
            let flush = ["", "ftz.", "ftz_in.", "ftz_out."][(turn + i) % 4];
            let saturation = ["", "saturate.", "satfinite."][(turn / 4 + i) % 3];
            for options in [rounding.to_owned(), [rounding, flush, saturation].concat()] {
                if let Ok(instruction) = chip.instruction(&format!("{mnemonic}.{options}{rest}")) {
                    check(&instruction, 601);
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 4000, "{checked}");
}

#[test]
fn stochastic_rounding_steps_at_the_very_same_random_bits() {
    let operations = ["add", "sub", "mul", "fma", "div", "sqrt"];
    let formats = ["f64", "f32", "tf32", "bf16", "f16", "e5m2", "e2m3", "e8m0"];
    let arithmetic =
        operations.iter().flat_map(|op| formats.map(|format| format!("{op}.rs.{format}")));
    let sources = ["f64", "f32", "s64", "u32"];
    let casts = sources.iter().flat_map(|from| formats.map(|to| format!("cvt.rs.{to}.{from}")));
    let others = ["cvt.rsi.f32.f32", "cvt.rsi.s64.f64", "div.rs.ftz.f16", "fma.rs.ftz.e4m3"];
    for name in arithmetic.chain(casts).chain(others.map(String::from)) {
        let instruction = resolve("ieee", &name);
        let mut columns = columns(&instruction, 1500);
        let last = columns.len() - 1;
        for i in 0..1500 {
            let mut operands = case(&columns, i);
            let mut result = |random| {
                operands[last] = random;
                instruction.eval_bits(&operands).unwrap().results[0]
            };
            let lower = result(0);
            let raise = |stays: u64, bit: u32| {
                if result(stays | 1 << bit) == lower { stays | 1 << bit } else { stays }
            };
            let stays = (0..32).rev().fold(0_u64, raise);
            columns[last][i] = (stays + i as u64 / 8 % 2).min(u32::MAX.into());
        }
        crate::short_calls::check_cases(&instruction, &columns);
        check_cases(&instruction, columns);
    }
}

#[test]
fn long_slices_of_narrow_types_give_what_short_ones_give() {
    let sources = [
        ("sm_90", "tanh.approx.f16"),
        ("sm_90", "cvt.rni.s8.bf16"),
        ("gfx942", "v_cvt_f32_fp8"),
        ("ieee", "cvt.f64.e2m3"),
        ("ieee", "div.rp.e4m3"),
        ("ieee", "sub.e2m1"),
        ("sm_90", "ex2.approx.f16x2"),
        ("sm_90", "cvt.rn.f16x2.e4m3x2"),
        ("sm_90", "cvt.rzi.s64.f16"),
        ("sm_90", "cvt.rn.f64.s16"),
    ];
    for instruction in sources.map(|(chip, name)| resolve(chip, name)) {
        let (cpu, columns) = (Cpu::detect().unwrap(), columns(&instruction, 300_001));
        check_tight(cpu, &instruction, &columns, &cpu.map_bits(&instruction, &columns).unwrap());
    }
}

/// A conversion chooses its loop by the greatest integer of a chunk.
#[test]
fn integers_of_every_length_convert_as_the_definition_has_it() {
    let formats = ["f64", "f32", "tf32", "bf16", "f16", "e4m3", "e3m2", "e2m3", "e2m1", "e8m0"];
    for (to, from) in formats.iter().flat_map(|to| ["s64", "u64", "s32", "u32"].map(|it| (to, it)))
    {
        for rounding in ["rn", "rp"] {
            let instruction = resolve("ieee", &format!("cvt.{rounding}.{to}.{from}"));
            let bits = instruction.operands()[0].bits();
            for length in 1..=bits {
                let greatest = u64::MAX >> (64 - length);
                let magnitudes = [greatest, greatest / 2 + 1, greatest / 3, 0];
                let sign = |x: u64| if from.starts_with('s') { x.wrapping_neg() } else { x };
                let values = magnitudes.into_iter().chain(magnitudes.map(sign));
                let column = Vec::from_iter(values.map(|x| x & u64::MAX >> (64 - bits)));
                check_cases(&instruction, vec![column.repeat(4)]);
            }
        }
    }
}

#[test]
fn threads_change_nothing() {
    let instruction = resolve("sm_90", "fma.rz.ftz.f32");
    let columns = columns(&instruction, 800_003);
    let cpu = Cpu::detect().unwrap();
    assert!(
        flags_of(cpu, &instruction, &columns)
            == flags_of(
                cpu.with_simd(gpufloat::Simd::Scalar).with_threads(1),
                &instruction,
                &columns
            )
    );
}
