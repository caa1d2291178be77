//! A floating-point line of NVIDIA's machine code, as the PTX instruction that compiles to it. NVIDIA
//! documents none of this, so a test holds it to ptxas.

use super::{Line, Signed, Tree, is_number, number};
use crate::{Chip, Format, Result, Type, error::Quoted};

/// Each opcode, its mnemonic in PTX, the type of its operands, and those that it has when it is named alone.
#[rustfmt::skip]
const OPCODES: [(&str, &str, &str, &str); 25] = [
    ("FADD", "add", "f32", "a b"), ("FMUL", "mul", "f32", "a b"), ("FFMA", "fma", "f32", "a b c"),
    ("FADD32I", "add", "f32", "a b"), ("FMUL32I", "mul", "f32", "a b"), ("FFMA32I", "fma", "f32", "a b c"),
    ("DADD", "add", "f64", "a b"), ("DMUL", "mul", "f64", "a b"), ("DFMA", "fma", "f64", "a b c"),
    ("HADD2", "add", "f16x2", "a b"), ("HMUL2", "mul", "f16x2", "a b"), ("HFMA2", "fma", "f16x2", "a b c"),
    ("FMNMX", "min", "f32", "a b PT"), ("DMNMX", "min", "f64", "a b PT"), ("HMNMX2", "min", "f16x2", "a b PT"),
    ("FSETP", "setp", "f32", "PT a b PT"), ("DSETP", "setp", "f64", "PT a b PT"), ("FSEL", "selp", "f32", "a b p"),
    ("MUFU", "", "f32", "a"), ("FRND", "cvt", "f32", "a"), ("F2F", "cvt", "f32", "a"), ("F2FP", "cvt", "f32", "a b"),
    ("F2I", "cvt", "f32", "a"), ("I2F", "cvt", "s32", "a"), ("I2FP", "cvt", "s32", "a"),
];

fn row(opcode: &str) -> Option<(&str, &str, &str, &str)> {
    OPCODES.into_iter().find(|(own, ..)| opcode.split('.').next() == Some(own))
}

pub(super) fn is_opcode(opcode: &str) -> bool {
    row(opcode).is_some()
}

pub(super) fn usual_operands(opcode: &str) -> Vec<String> {
    ["y"]
        .into_iter()
        .chain(row(opcode).unwrap_or_default().3.split(' '))
        .map(String::from)
        .collect()
}

/// The words after an opcode, from which each that is understood is taken.
struct Words<'a>(Vec<&'a str>);

impl Words<'_> {
    /// What PTX has for the first of these, which are given as `SASS:ptx` and joined by blanks.
    fn take(&mut self, choices: &'static str) -> Option<&'static str> {
        let meaning = |word: &&str| {
            choices.split(' ').find_map(|choice| choice.strip_prefix(*word)?.strip_prefix(':'))
        };
        let (place, found) =
            self.0.iter().enumerate().find_map(|(place, word)| Some((place, meaning(word)?)))?;
        self.0.remove(place);
        Some(found)
    }
}

const FLOATS: &str = "F16:f16 BF16:bf16 F32:f32 F64:f64";
const INTEGERS: &str = "S8:s8 U8:u8 S16:s16 U16:u16 S32:s32 U32:u32 S64:s64 U64:u64";
const RELATIONS: &str = "LT:lt LE:le GT:gt GE:ge EQ:eq NE:ne LTU:ltu LEU:leu GTU:gtu GEU:geu EQU:equ NEU:neu NUM:num NAN:nan";
const FUNCTIONS: &str = "RCP:rcp.approx.ftz.f32 RSQ:rsqrt.approx.ftz.f32 SQRT:sqrt.approx.ftz.f32 EX2:ex2.approx.ftz.f32 \
    LG2:lg2.approx.ftz.f32 TANH:tanh.approx.f32 SIN:MUFU.SIN COS:MUFU.COS";

pub(super) fn tree(line: &Line, chip: Chip) -> Result<Tree> {
    let (opcode, mnemonic, kind, _) = row(&line.opcode).ok_or_else(|| {
        line.refusal("of SASS, only floating-point arithmetic and conversions are read")
    })?;
    let mut words = Words(line.opcode.split('.').skip(1).collect());
    let mut sources =
        Vec::from_iter(line.operands[1..].iter().map(|text| text.replace(".reuse", "")));
    let kind = words.take("BF16_V2:bf16x2").unwrap_or(kind);
    let ftz = words.take("FTZ:.ftz").unwrap_or("");
    let rounding = |words: &mut Words| words.take("RN:rn RZ:rz RM:rm RP:rp").unwrap_or("rn");
    let to_whole = |words: &mut Words| words.take("TRUNC:rzi FLOOR:rmi CEIL:rpi").unwrap_or("rni");
    let unknown = |what: &str| line.refusal(format_args!("what {what} does here is not modelled"));
    // This is how a half is widened.
    if let ("HADD2.F32", [zero, pair]) = (&*line.opcode, &sources[..]) {
        let (register, half) =
            pair.split_once('.').filter(|_| zero == "-RZ").ok_or_else(|| unknown("a sum"))?;
        let place = [("H0_H0", "low"), ("H1_H1", "high")]
            .into_iter()
            .find(|(own, _)| *own == half)
            .ok_or_else(|| unknown("this choice of halves"))?
            .1;
        return Ok(line.call(&format!("__{place}2float"), vec![line.register(register)?]));
    }
    let name = match (mnemonic, opcode) {
        ("add" | "mul" | "fma", _) => {
            // It only chooses the pipeline.
            words.take("MMA:");
            format!(
                "{mnemonic}.{}{ftz}{}.{kind}",
                rounding(&mut words),
                words.take("SAT:.sat RELU:.relu").unwrap_or("")
            )
        }
        ("min", _) => {
            let mnemonic = match sources.pop().as_deref() {
                Some("PT") => "min",
                Some("!PT") => "max",
                _ => {
                    return Err(line.refusal(
                        "its last operand must be PT for the minimum, or !PT for the maximum",
                    ));
                }
            };
            format!("{mnemonic}{ftz}{}.{kind}", words.take("NAN:.NaN").unwrap_or(""))
        }
        ("setp", _) => {
            words.take("AND:");
            if sources.len() != 4 || sources.pop().as_deref() != Some("PT") {
                return Err(unknown("joining it with another predicate"));
            }
            sources.remove(0);
            format!(
                "setp.{}{ftz}.{kind}",
                words.take(RELATIONS).ok_or_else(|| unknown("this comparison"))?
            )
        }
        ("selp", _) => {
            return selection(line, &sources)
                .filter(|_| words.0.is_empty() && ftz.is_empty())
                .ok_or_else(|| unknown("this form"))?;
        }
        (_, "MUFU") => words
            .take(FUNCTIONS)
            .filter(|_| ftz.is_empty())
            .ok_or_else(|| unknown("this function"))?
            .into(),
        (_, "FRND") => format!(
            "cvt.{}{ftz}.{kind}.{kind}",
            to_whole(&mut words),
            kind = words.take(FLOATS).unwrap_or(kind)
        ),
        (_, "F2I") => {
            words.take("NTZ:");
            let (to, from) =
                (words.take(INTEGERS).unwrap_or("s32"), words.take(FLOATS).unwrap_or(kind));
            format!("cvt.{}{ftz}.{to}.{from}", to_whole(&mut words))
        }
        (_, "I2F" | "I2FP") => {
            let (to, from) =
                (words.take(FLOATS).unwrap_or("f32"), words.take(INTEGERS).unwrap_or(kind));
            format!("cvt.{}{ftz}.{to}.{from}", rounding(&mut words))
        }
        (_, "F2FP") => {
            let (to, relu) =
                (words.take(FLOATS).unwrap_or("f16"), words.take("RELU:.relu").unwrap_or(""));
            words.take("F32:");
            words.take("PACK_AB:").ok_or_else(|| unknown("any form but PACK_AB"))?;
            format!("cvt.{}{ftz}{relu}.{to}x2.f32", rounding(&mut words))
        }
        _ => {
            let (to, from) = words
                .take(FLOATS)
                .zip(words.take(FLOATS))
                .ok_or_else(|| unknown("a form without two formats"))?;
            let widens = to.parse::<Type>()?.bits() > from.parse::<Type>()?.bits();
            format!(
                "cvt{}{ftz}.{to}.{from}",
                if widens { String::new() } else { format!(".{}", rounding(&mut words)) }
            )
        }
    };
    if let Some(word) = words.0.first() {
        return Err(unknown(&Quoted(&format!(".{word}")).to_string()));
    }
    let instruction = chip.instruction(&name)?;
    if matches!(instruction.operands()[0], Type::Packed { .. }) {
        sources = with_pairs_joined(sources);
    }
    line.applied(&instruction, &sources, |text, kind| source(line, text, kind))
}

fn selection(line: &Line, sources: &[String]) -> Option<Result<Tree>> {
    let [a, b, condition] = sources else { return None };
    let mut choices = [a, b].map(|text| source(line, text, Type::Float(Format::F32)));
    choices.rotate_left(condition.starts_with('!').into());
    let condition = match condition.trim_start_matches('!') {
        "PT" => Ok(number("PT", Type::Predicate, 1)),
        name => line.register(name),
    };
    Some(
        [condition]
            .into_iter()
            .chain(choices)
            .collect::<Result<_>>()
            .map(|arguments| line.call("?:", arguments)),
    )
}

/// A constant pair is written as two numbers, the upper one first.
fn with_pairs_joined(sources: Vec<String>) -> Vec<String> {
    let mut sources = sources.into_iter().peekable();
    let mut joined = Vec::new();
    while let Some(source) = sources.next() {
        joined.push(
            sources
                .next_if(|next| is_number(&source) && is_number(next))
                .map_or(source.clone(), |low| format!("{low}:{source}")),
        );
    }
    joined
}

fn source(line: &Line, text: &str, kind: Type) -> Result<Tree> {
    if is_number(text) {
        let bits = kind.parse(&text.replace("QNAN", "nan"))?;
        // An immediate has at most 32 bits, which in an f64 are the high ones.
        let is_high_word = kind.bits() == 64
            && kind.format().is_some()
            && text.starts_with("0x")
            && text.len() <= 10;
        return Ok(number(text, kind, if is_high_word { bits << 32 } else { bits }));
    }
    let (text, swizzle) =
        text.split_once(".H").map_or((text, None), |(text, swizzle)| (text, Some(swizzle)));
    let Signed { is_negated, is_absolute, text: name } = Signed::of(text);
    let mut tree = match name {
        "RZ" | "URZ" => number(name, kind, 0),
        _ => line.register(&name.replace("] [", "]["))?,
    };
    let (Some(format), count) = (kind.format(), kind.elements().count()) else {
        return if is_negated || is_absolute {
            Err(line.refusal("an integer with a sign is not modelled"))
        } else {
            Ok(tree)
        };
    };
    let signs =
        [("abs", is_absolute), ("neg", is_negated)].into_iter().filter(|(_, applies)| *applies);
    if count == 1 && swizzle.is_none() {
        return Ok(signs.fold(tree, |tree, (name, _)| {
            line.call(&format!("ieee::{name}.{format}"), vec![tree])
        }));
    }
    // The arithmetic that follows drops a NaN's sign anyway, so the chip's own negation serves.
    let half = if format == Format::Bf16 { "bfloat16" } else { "half" };
    tree = match swizzle.filter(|_| count == 2) {
        None if count == 2 => tree,
        Some("1_H0") => tree,
        Some(same @ ("0_H0" | "1_H1")) => {
            let element = line.call(
                &format!("__{}2{half}", if same == "0_H0" { "low" } else { "high" }),
                vec![tree],
            );
            line.call(&format!("__{half}2{half}2"), vec![element])
        }
        _ => return Err(line.refusal("this choice of halves is not modelled")),
    };
    Ok(signs.fold(tree, |tree, (name, _)| line.call(&format!("{name}.{kind}"), vec![tree])))
}
