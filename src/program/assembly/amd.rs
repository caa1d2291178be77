//! A line of AMD's assembly.

use super::{Line, Signed, Tree, is_number, number};
use crate::{Chip, Format, Result, Type, error::Quoted, text::parse_hex};

pub(super) fn tree(line: &Line, chip: Chip) -> Result<Tree> {
    if line.text.contains("::") || line.opcode.ends_with("_sdwa") || line.opcode.ends_with("_dpp") {
        return Err(line.refusal("give one plain operation, with no second one, SDWA or DPP"));
    }
    let mut operands = Vec::from_iter(line.operands.iter().map(String::as_str));
    let last = operands.pop().unwrap_or_default();
    let (last, modifiers) = last.split_once(char::is_whitespace).unwrap_or((last, ""));
    operands.push(last);
    let mnemonic = line.opcode.replace("v_dual_", "v_");
    let bare = chip.instruction(&mnemonic)?;
    let has = |words: &[&str]| mnemonic.split('_').any(|word| words.contains(&word));
    if has(&["interp"]) {
        return Err(line.refusal(format_args!(
            "it takes the attribute from other lanes or from LDS: give `{bare}` alone, with the values"
        )));
    }
    // Since RDNA, `v_cmpx` names no destination.
    let written = if has(&["cmpx"]) && operands.len() == 2 {
        0
    } else {
        bare.results().len().min(operands.len())
    };
    let mut sources = Vec::from_iter(operands[written..].iter().map(|text| Signed::of(text)));
    if has(&["fmac", "mac"]) {
        sources.push(Signed::of(operands[0]));
    } else if has(&["fmas"]) {
        sources.push(Signed::of("vcc"));
    }

    let mut name = format!("{mnemonic} {modifiers}");
    for (list, digits) in [
        ("neg", sources.iter().map(|it| it.is_negated).collect()),
        ("abs", Vec::from_iter(sources.iter().map(|it| it.is_absolute))),
    ] {
        if digits.contains(&true) {
            name += &format!(
                " {list}:[{}]",
                Vec::from_iter(digits.iter().map(|is_set| if *is_set { "1" } else { "0" }))
                    .join(",")
            );
        }
    }
    let texts = Vec::from_iter(sources.iter().map(|source| source.text));
    line.applied(&chip.instruction(&name)?, &texts, |text, kind| match is_number(text) {
        true => literal(line, text, kind).map(|value| number(text, kind, value)),
        false => line.register(&text.replace(".l", "_l").replace(".h", "_h")),
    })
}

/// A whole number is a bit pattern, even for a float. A literal has 32 bits, which in an f64 are the high ones.
fn literal(line: &Line, text: &str, kind: Type) -> Result<u64> {
    let element = kind.format().map_or(kind, Type::Float);
    if element != kind && !text.starts_with("0x") && text != "0" {
        return Err(line.refusal(format_args!(
            "what {} puts in the upper half depends on the chip: give its bits",
            Quoted(text)
        )));
    }
    if let Ok(whole @ -16..=64) = text.parse::<i64>() {
        return Ok(whole as u64 & kind.mask());
    }
    let is_f64 = kind == Type::Float(Format::F64);
    match text
        .starts_with("0x")
        .then(|| parse_hex(text))
        .transpose()?
        .or(text.parse::<i64>().ok().map(|whole| whole as u32 as u64))
    {
        Some(word @ 65..=0xffff_ffff) if is_f64 => Ok(word << 32),
        Some(word) => Ok(word),
        // The disassembler prints 1/(2 pi) to fewer digits than an f64 has.
        None if is_f64 && text.starts_with("0.15915494") => Ok(0x3fc4_5f30_6dc9_c882),
        None => element.parse(text),
    }
}
