//! Numbers in AMD's assembly, as LLVM's assembler reads and encodes them.

use crate::{Error, ErrorKind, Format, Result, Type, error::Quoted};

/// As in C, a leading zero makes it octal.
pub(crate) fn integer(text: &str) -> Option<i64> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let magnitude = match digits.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => u64::from_str_radix(digits, 16),
        Some(("0b", digits)) => u64::from_str_radix(digits, 2),
        _ => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    magnitude
        .ok()
        .map(|it| if digits.len() < text.len() { (it as i64).wrapping_neg() } else { it as i64 })
}

/// The bits of an operand of this type; nothing, if the text is no number.
///
/// A whole number is a bit pattern, even for a float. Beyond the inline constants a literal has 32
/// bits, which in an f64 are the high ones.
pub(crate) fn literal(text: &str, kind: Type) -> Option<Result<u64>> {
    let format = kind.format().unwrap_or(match kind.size() {
        8 => Format::F64,
        4 => Format::F32,
        _ => Format::F16,
    });
    let fits = |number: i64| (-(1 << 31)..1 << 32).contains(&number);
    let is_decimal = text.contains('.')
        && text.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit());
    Some(match (integer(text), format) {
        (Some(inline @ -16..=64), _) => Ok(inline as u64),
        (Some(word), _) if kind == Type::Float(Format::F64) && fits(word) => {
            Ok((word as u64) << 32)
        }
        (Some(number), _) if kind.size() == 8 || fits(number) => Ok(number as u64),
        (Some(_), _) => {
            let message = format!("{} does not fit in 32 bits", Quoted(text));
            Err(Error::new(ErrorKind::BadProgram, message))
        }
        // The disassembler prints 1/(2 pi) to fewer digits than an f64 has. In bf16 it is cut off, not rounded.
        (None, Format::F64) if text.starts_with("0.15915494") => Ok(0x3fc4_5f30_6dc9_c882),
        (None, Format::Bf16) if text.starts_with("0.15915494") => Ok(0x3e22),
        (None, _) if !is_decimal => return None,
        (None, Format::F64) => Type::Float(format).parse(text).map(|bits| bits >> 32 << 32),
        (None, _) => Type::Float(format).parse(text),
    })
}
