//! Each instruction's kernel, made from its name and its types.

use std::fmt::Write;

use super::{GROUP, fragments, no_kernel};
use crate::{Chip, Error, ErrorKind, Format, Instruction, Result, Type};

/// The PTX module that runs an instruction of an NVIDIA chip, with the kernels that sweep it.
///
/// The kernel `map` takes a column of 64-bit words for each operand, and gives one of results. It
/// loads the operands from memory, in order, so that the assembler can neither fold nor swap them.
pub fn ptx(chip: Chip, instruction: &str) -> Result<String> {
    let no_ptx = || {
        Error::new(ErrorKind::Unsupported, format!("{chip} runs no PTX: only NVIDIA's chips do"))
    };
    chip.compute_capability().ok_or_else(no_ptx)?;
    let instruction = chip.instruction(instruction)?;
    let (name, team) = (instruction.name(), threads_per_case(&instruction)?);
    let body = instruction
        .dot_shape()
        .map_or_else(|| scalar_body(&instruction), |shape| fragments::body(name, shape));
    let (major, minor) = lowest_version(chip, &instruction);
    let sweep = include_str!("sweep.ptx");
    Ok(format!(
        "\
.version {major}.{minor}
.target {chip}
.address_size 64

.visible .entry map(.param .u64 operands, .param .u64 results, .param .u32 length)
{{
    .reg .pred beyond, leads;
    .reg .b32 lane, threads, thread, n;
    .reg .b64 source, target;
    mov.u32 lane, %ctaid.x;
    mov.u32 threads, %ntid.x;
    mov.u32 thread, %tid.x;
    mad.lo.u32 lane, lane, threads, thread;
    rem.u32 threads, lane, {team};
    setp.eq.u32 leads, threads, 0;
    div.u32 lane, lane, {team};
    ld.param.u32 n, [length];
    setp.ge.u32 beyond, lane, n;
    @beyond ret;
    ld.param.u64 source, [operands];
    mad.wide.u32 source, lane, 8, source;
    ld.param.u64 target, [results];
    mad.wide.u32 target, lane, 8, target;
    @leads st.global.u64 [target], 0;

{body}
    ret;
}}
{sweep}"
    ))
}

/// The oldest version of PTX that has the form on this target, so that the oldest drivers can read it.
/// Nothing below 6.5, of CUDA 10.2, is asked for.
fn lowest_version(chip: Chip, instruction: &Instruction) -> (u8, u8) {
    let (name, sm) = (instruction.name(), chip.compute_capability().unwrap_or_default());
    let of_target = match (sm, chip.name().chars().last()) {
        (88 | 110, _) => (9, 0),
        (103 | 121, _) | (_, Some('f')) => (8, 8),
        (120, _) => (8, 7),
        (100, _) => (8, 6),
        (90, Some('a')) => (8, 0),
        (89 | 90, _) => (7, 8),
        (87, _) => (7, 4),
        (86, _) => (7, 1),
        (80, _) => (7, 0),
        _ => (6, 5),
    };
    let has = |word: &str| name.split('.').any(|own| own == word);
    let has_fp8 = name.contains("e4m3") || name.contains("e5m2");
    let of_form =
        match instruction.dot_shape() {
            Some(shape) if has("mma") && has_fp8 => {
                if (shape.length, shape.sum) == (32, Format::F32) { (8, 4) } else { (8, 7) }
            }
            _ if has("min3") || has("max3") => (8, 8),
            _ if has("rs") => (8, 7),
            _ if has("oob") || has("v2") => (8, 1),
            _ if has_fp8 && sm == 89 || !has_fp8 && has("satfinite") => (8, 1),
            _ if has("xorsign") => (7, 2),
            _ if name.ends_with(".f32.bf16") => (7, 1),
            _ if has("tanh") || has("ex2") && name.contains("f16") => (7, 0),
            _ => (0, 0),
        };
    of_target.max(of_form)
}

pub(super) fn threads_per_case(instruction: &Instruction) -> Result<u32> {
    let threads = |_| fragments::threads_per_case(instruction.name());
    let threads = instruction.dot_shape().map_or(Some(1), threads);
    threads
        .ok_or_else(|| no_kernel("it is sparse or has a `kind::`, and none is written for those"))
}

fn scalar_body(instruction: &Instruction) -> String {
    let (name, width) = (instruction.name(), instruction.results()[0].bits());
    let registers = &["a", "b", "c", "e", "f"][..instruction.operands().len()];

    let mut body = String::new();
    for (register, kind) in registers.iter().zip(instruction.operands()) {
        let bits = kind.bits();
        _ = writeln!(
            body,
            "    .reg .b{bits} {register};\n    ld.global.b{bits} {register}, [source];"
        );
        body += "    mad.wide.u32 source, n, 8, source;\n";
    }
    let operands = match registers {
        [values @ .., random] if values.len() == 4 => {
            format!("{{{}}}, {random}", values.join(", "))
        }
        _ => registers.join(", "),
    };
    let opcode = name.replace("min3", "min").replace("max3", "max");
    let statements = match instruction.results() {
        _ if name.starts_with("red.") => atomic_statements(name, width),
        [Type::Predicate] => {
            format!(".reg .pred d; {opcode} d, {operands}; @d st.global.u64 [target], 1;")
        }
        [_, _] => format!(
            ".reg .pred d, high; {opcode} d|high, {operands}; @d st.global.u64 [target], 1; \
             mad.wide.u32 target, n, 8, target; st.global.u64 [target], 0; @high st.global.u64 [target], 1;"
        ),
        _ => format!(".reg .b{width} d; {opcode} d, {operands}; st.global.b{width} [target], d;"),
    };
    format!("{body}    {}", statements.replace("; ", ";\n    "))
}

/// They leave at `target` what memory holds after b is applied to a.
fn atomic_statements(name: &str, width: u32) -> String {
    let bytes = width / 8;
    if name.contains(".shared") {
        format!(
            ".shared .align 8 .b64 cells[{GROUP}]; .reg .b32 cell; mov.u32 cell, cells; \
             mad.lo.u32 cell, thread, 8, cell; st.shared.b{width} [cell], a; {name} [cell], b; \
             ld.volatile.shared.b{width} a, [cell]; st.global.b{width} [target], a;"
        )
    } else if name.contains(".v2") {
        format!(
            "st.global.b{width} [target], a; {name} [target], {{b, b}}; st.volatile.global.b{width} [target+{bytes}], 0;"
        )
    } else {
        format!("st.global.b{width} [target], a; {name} [target], b;")
    }
}
