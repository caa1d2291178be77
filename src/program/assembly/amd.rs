//! A line of AMD's assembly.

use super::{Line, Signed, Tree, is_number, number};
use crate::{Chip, Result, Type, error::Quoted};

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

fn literal(line: &Line, text: &str, kind: Type) -> Result<u64> {
    let element = kind.format().map_or(kind, Type::Float);
    if element != kind && !text.starts_with("0x") && text != "0" {
        return Err(line.refusal(format_args!(
            "what {} puts in the upper half depends on the chip: give its bits",
            Quoted(text)
        )));
    }
    let bits = super::amd_literal::literal(text, kind).unwrap_or_else(|| element.parse(text))?;
    Ok(if text.starts_with('-') { bits & kind.mask() } else { bits })
}
