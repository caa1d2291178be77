//! Each of AMD's instructions as a module of assembly, from gfx900 on.

mod body;

use std::fmt::Write;

use super::{GROUP, no_kernel};
use crate::{
    Chip, Error, ErrorKind, Instruction, Mode, Result,
    amdgcn::{DESCRIPTOR_MODE, major},
};

/// Each kernel, and the size of each of its parameters. Those of 8 bytes are pointers, but for `generate`'s last.
const ENTRIES: [(&str, &[usize]); 3] =
    [("map", &[8, 8, 4, 4]), ("generate", &[8, 4, 4, 4, 4, 8]), ("reduce", &[8, 4, 4, 8])];
const VECTOR_REGISTERS: usize = 96;
const SCALAR_REGISTERS: usize = 40;

/// A matrix instruction takes a whole wave, and so do those on scalar registers or on other lanes' values.
pub(super) fn threads_per_case(chip: Chip, instruction: &Instruction) -> u32 {
    let is_of_wave = ["v_mfma", "v_wmma", "v_s_", "v_interp"]
        .iter()
        .any(|it| instruction.name().starts_with(it));
    if is_of_wave { chip.wave_sizes()[0] as u32 } else { 1 }
}

pub(super) fn module(chip: Chip, instruction: &Instruction) -> Result<String> {
    let (generation, wave) = (major(chip), chip.wave_sizes()[0]);
    let mode = Mode::from_bits(instruction.circuit().mode.unwrap_or_default());
    if generation < 9 {
        return Err(no_kernel("ROCm 6 runs no chip before gfx900"));
    } else if !mode.excp_en().is_empty() {
        let message = "a MODE with `excp_en` is not run on a card, where a trap ends the process";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    // A bug of gfx11 wants at least 16 scalar registers filled at the start. The group's number is the last of them.
    let (group, filled) = match generation {
        11 => ("s15", 15),
        12.. => ("ttmp9", 2),
        _ => ("s2", 2),
    };
    let (vcc, exec) = if wave == 32 { ("vcc_lo", "b32 exec_lo") } else { ("vcc", "b64 exec") };
    let code = include_str!("kernels.s")
        .replace("{body}", &body::of(chip, instruction)?)
        .replace("{group}", group)
        .replace("{vcc}", vcc)
        .replace("{exec}", exec)
        // From gfx12 on, an atomic is by default one only within its compute unit.
        .replace("{scope}", if generation >= 12 { " scope:SCOPE_DEV" } else { "" });

    let mut text = String::from(".text\n");
    for line in code.lines().filter(|line| !line.is_empty() && !line.starts_with(';')) {
        _ = match line.strip_suffix(':') {
            Some(local) if local.starts_with('.') => writeln!(text, "{line}"),
            Some(entry) => {
                writeln!(text, ".globl {entry}\n.p2align 8\n.type {entry},@function\n{line}")
            }
            None => write!(text, "    {line}\n{}", pause(generation, line)),
        };
    }
    // The chip fetches instructions well ahead, so code must not end at the edge of its memory.
    text += &"    s_nop 0\n".repeat(256);
    text += ".section .rodata\n";
    for (entry, sizes) in ENTRIES {
        text += &descriptor(chip, (entry, sizes.iter().sum()), filled, mode)?;
    }
    Ok(text + &metadata(wave))
}

/// After every instruction the wave waits until it is done, so that no generation's list of hazards matters.
fn pause(generation: u32, line: &str) -> String {
    let for_memory = match (line.split('_').nth(1), generation) {
        (Some("load"), 12..) => "    s_wait_kmcnt 0\n    s_wait_loadcnt 0\n",
        (Some("load" | "store"), ..12) => "    s_waitcnt 0\n",
        _ => "",
    };
    let for_arithmetic = match generation {
        _ if line == "s_endpgm" => String::new(),
        12.. => "    s_wait_alu 0\n".into(),
        10 | 11 => "    s_nop 3\n    s_waitcnt_depctr 0\n".into(),
        _ => "    s_nop 7\n".repeat(if line.starts_with("v_mfma") { 4 } else { 1 }),
    };
    format!("{for_memory}{for_arithmetic}")
}

fn descriptor(
    chip: Chip,
    (entry, bytes): (&str, usize),
    filled: usize,
    mode: Mode,
) -> Result<String> {
    let mut fields = vec![
        ("kernarg_size", bytes),
        ("user_sgpr_kernarg_segment_ptr", 1),
        ("user_sgpr_count", filled),
        ("next_free_vgpr", VECTOR_REGISTERS),
        ("next_free_sgpr", SCALAR_REGISTERS),
    ];
    fields.extend((chip.wave_sizes()[0] == 32).then_some(("wavefront_size32", 1)));
    let has_one_file = ["gfx90a", "gfx94", "gfx95"].iter().any(|it| chip.name().starts_with(it));
    fields.extend(has_one_file.then_some(("accum_offset", VECTOR_REGISTERS)));
    let absent = chip.absent_mode_bits()?;
    for (name, lowest, width, _) in DESCRIPTOR_MODE {
        let value = mode.bits() >> lowest & ((1 << width) - 1);
        fields.extend((absent >> lowest & 1 == 0).then_some((name, value as usize)));
    }
    let lines = fields.iter().map(|(name, value)| format!("    .amdhsa_{name} {value}\n"));
    Ok(format!(
        ".p2align 6\n.amdhsa_kernel {entry}\n{}.end_amdhsa_kernel\n",
        String::from_iter(lines)
    ))
}

fn metadata(wave: usize) -> String {
    let mut text =
        String::from(".amdgpu_metadata\n---\namdhsa.version:\n  - 1\n  - 2\namdhsa.kernels:\n");
    for (entry, sizes) in ENTRIES {
        _ = writeln!(text, "  - .name: {entry}\n    .symbol: {entry}.kd");
        for (name, value) in [
            ("kernarg_segment_size", sizes.iter().sum()),
            ("kernarg_segment_align", 8),
            ("group_segment_fixed_size", 0),
            ("private_segment_fixed_size", 0),
            ("wavefront_size", wave),
            ("sgpr_count", SCALAR_REGISTERS),
            ("vgpr_count", VECTOR_REGISTERS),
            ("max_flat_workgroup_size", GROUP as usize),
        ] {
            _ = writeln!(text, "    .{name}: {value}");
        }
        text += "    .args:\n";
        for (place, size) in sizes.iter().enumerate() {
            let kind = match (size, place) {
                (8, ..5) => "global_buffer\n        .address_space: global",
                _ => "by_value",
            };
            let offset: usize = sizes[..place].iter().sum();
            _ = writeln!(
                text,
                "      - .offset: {offset}\n        .size: {size}\n        .value_kind: {kind}"
            );
        }
    }
    text + "...\n.end_amdgpu_metadata\n"
}
