//! Each instruction's kernel, made from its name and its types.

use std::fmt::Write;

use super::fragments;
use crate::{Chip, Error, ErrorKind, Instruction, Result, Type};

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
    let is_recent =
        instruction.dot_shape().is_some_and(|shape| shape.a.bits() == 8 && name.starts_with("mma"));
    // The oldest version that has the form on this target, so that older drivers can read it.
    let version = match chip.compute_capability() {
        Some(88 | 110) => "9.0",
        Some(100..) => "8.8",
        _ if is_recent => "8.7",
        _ => "8.1",
    };
    let sweep = include_str!("sweep.ptx");
    Ok(format!(
        "\
.version {version}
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

pub(super) fn threads_per_case(instruction: &Instruction) -> Result<u32> {
    let no_kernel = || {
        Error::new(
            ErrorKind::Unsupported,
            format!("there is no kernel that runs `{instruction}` on a card"),
        )
    };
    instruction
        .dot_shape()
        .map_or(Ok(1), |_| fragments::threads_per_case(instruction.name()).ok_or_else(no_kernel))
}

fn scalar_body(instruction: &Instruction) -> String {
    let (name, width) = (instruction.name(), instruction.results()[0].bits());
    let registers = &["a", "b", "c"][..instruction.operands().len()];

    let mut body = String::new();
    for (register, kind) in registers.iter().zip(instruction.operands()) {
        let bits = kind.bits();
        _ = writeln!(
            body,
            "    .reg .b{bits} {register};\n    ld.global.b{bits} {register}, [source];"
        );
        body += "    mad.wide.u32 source, n, 8, source;\n";
    }
    let operands = registers.join(", ");
    body + &match instruction.results()[0] {
        _ if name.starts_with("red.") => {
            format!("    st.global.b{width} [target], a;\n    {name} [target], b;")
        }
        Type::Predicate => format!(
            "    .reg .pred d;\n    {name} d, {operands};\n    @d st.global.u64 [target], 1;"
        ),
        _ => format!(
            "    .reg .b{width} d;\n    {name} d, {operands};\n    st.global.b{width} [target], d;"
        ),
    }
}
