//! One instruction, cut into its mnemonic, its operands and its modifiers.

use super::{expression::integer, unsupported};
use crate::{Error, Result, error::Quoted, machine::Space};

/// Where the accumulation registers, and the scalar ones that have names, are counted from.
const FIRST_ACCUMULATOR: usize = 256;
pub(super) const VCC: usize = 128;
pub(super) const M0: usize = 130;
const FLAT_SCRATCH: usize = 132;
pub(super) const FIRST_TTMP: usize = 136;

/// One register of a wave.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Cell {
    Vector(usize),
    Scalar(usize),
    Exec,
    Scc,
    Mode,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place<'a> {
    /// The first, and how many.
    Vectors(usize, usize),
    Scalars(usize, usize),
    /// Its first word, and how many.
    Exec(usize, usize),
    Scc,
    /// Where a space lies among generic addresses.
    Aperture(Space),
    /// `null` or `off`.
    Nothing,
    /// A number, a label or an expression.
    Constant(&'a str),
}

#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub place: Place<'a>,
    /// Whether it is written `.h` or `.l`.
    pub is_high: Option<bool>,
    pub is_negated: bool,
    pub is_absolute: bool,
    pub is_sign_extended: bool,
}

/// Each modifier that is understood is taken, and any that is left is refused.
pub(super) struct Opcode<'a> {
    pub text: &'a str,
    /// Without its encoding.
    pub name: String,
    pub operands: Vec<Operand<'a>>,
    modifiers: Vec<&'a str>,
}

/// Cuts at each separator that is in no brackets.
pub(crate) fn split(text: &str, is_separator: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let cuts = move |character| {
        depth += i32::from("[(".contains(character)) - i32::from("])".contains(character));
        depth == 0 && is_separator(character)
    };
    text.split(cuts).map(str::trim).filter(|piece| !piece.is_empty())
}

impl<'a> Place<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let pair = |first, name: &str| match text.strip_prefix(name)? {
            "" => Some((first, 2)),
            "_lo" => Some((first, 1)),
            "_hi" => Some((first + 1, 1)),
            _ => None,
        };
        let numbered = |prefix: &str| {
            let rest = text.strip_prefix(prefix)?;
            let range =
                rest.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(rest);
            let (first, last) = range.split_once(':').unwrap_or((range, range));
            first.trim().parse::<usize>().ok().zip(last.trim().parse::<usize>().ok())
        };
        for (prefix, base, limit) in
            [("v", 0, 256), ("a", FIRST_ACCUMULATOR, 256), ("s", 0, 106), ("ttmp", FIRST_TTMP, 16)]
        {
            match numbered(prefix) {
                Some((first, last)) if first > last || last >= limit => {
                    return Err(unsupported(format!("there is no register {}", Quoted(text))));
                }
                Some((first, last)) if limit == 256 => {
                    return Ok(Self::Vectors(base + first, last - first + 1));
                }
                Some((first, last)) => return Ok(Self::Scalars(base + first, last - first + 1)),
                None => {}
            }
        }
        let named = pair(VCC, "vcc").or(pair(FLAT_SCRATCH, "flat_scratch"));
        Ok(match (text, named, pair(0, "exec")) {
            (_, Some((first, count)), _) => Self::Scalars(first, count),
            (.., Some((first, count))) => Self::Exec(first, count),
            ("m0", ..) => Self::Scalars(M0, 1),
            ("scc" | "src_scc", ..) => Self::Scc,
            ("src_shared_base", ..) => Self::Aperture(Space::Shared),
            ("src_private_base", ..) => Self::Aperture(Space::Local),
            ("null" | "off", ..) => Self::Nothing,
            _ => Self::Constant(text),
        })
    }

    /// How many registers it names.
    pub fn count(self) -> Option<usize> {
        match self {
            Self::Vectors(_, count) | Self::Scalars(_, count) | Self::Exec(_, count) => Some(count),
            _ => None,
        }
    }

    /// Some of its registers. A constant stands for itself in each.
    pub fn part(self, skipped: usize, count: usize) -> Self {
        match self {
            Self::Vectors(first, _) => Self::Vectors(first + skipped, count),
            Self::Scalars(first, _) => Self::Scalars(first + skipped, count),
            Self::Exec(first, _) => Self::Exec(first + skipped, count),
            other => other,
        }
    }
}

impl<'a> Operand<'a> {
    fn parse(mut text: &'a str) -> Result<Self> {
        let mut unwraps = |open: &str, close: &str| {
            let inner = text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
            let inner = inner.filter(|inner| {
                open != "-" || inner.starts_with(|it: char| it == '|' || it.is_alphabetic())
            });
            inner.map(|inner| text = inner.trim()).is_some()
        };
        let is_negated = unwraps("-", "") || unwraps("neg(", ")");
        let (is_absolute, is_sign_extended) =
            (unwraps("|", "|") || unwraps("abs(", ")"), unwraps("sext(", ")"));
        let half = [(".l", false), (".h", true)].into_iter().find_map(|(suffix, is_high)| {
            let place = Place::parse(text.strip_suffix(suffix)?).ok()?;
            matches!(place, Place::Vectors(_, 1)).then_some((place, Some(is_high)))
        });
        let (place, is_high) =
            half.map_or_else(|| Place::parse(text).map(|place| (place, None)), Ok)?;
        Ok(Self { place, is_high, is_negated, is_absolute, is_sign_extended })
    }

    pub fn of(place: Place<'a>) -> Self {
        Self {
            place,
            is_high: None,
            is_negated: false,
            is_absolute: false,
            is_sign_extended: false,
        }
    }

    pub fn has_sign_modifiers(&self) -> bool {
        self.is_negated || self.is_absolute
    }
}

impl<'a> Opcode<'a> {
    pub fn parse(text: &'a str, rest: &'a str) -> Result<Self> {
        let mut operands = Vec::from_iter(split(rest, |it| it == ','));
        let mut modifiers =
            Vec::from_iter(split(operands.pop().unwrap_or_default(), char::is_whitespace));
        operands.extend((!modifiers.is_empty()).then(|| modifiers.remove(0)));
        let name = text.to_ascii_lowercase().replace("v_dual_", "v_");
        let name = ["_dpp", "_sdwa", "_e32", "_e64"]
            .iter()
            .fold(&*name, |name, suffix| name.trim_end_matches(suffix));
        Ok(Self {
            text,
            name: name.into(),
            operands: operands.into_iter().map(Operand::parse).collect::<Result<_>>()?,
            modifiers,
        })
    }

    pub fn has(&self, word: &str) -> bool {
        self.name.split('_').any(|own| own == word)
    }

    pub fn has_modifier(&self, name: &str) -> bool {
        self.modifiers.iter().any(|word| word.split(':').next() == Some(name))
    }

    /// Takes the modifier of this name, and gives what follows its colon.
    pub fn take(&mut self, name: &str) -> Option<&'a str> {
        let value = |word: &'a str| {
            word.strip_prefix(name)
                .and_then(|rest| rest.strip_prefix(':').or(rest.is_empty().then_some("")))
        };
        let place = self.modifiers.iter().position(|word| value(word).is_some())?;
        value(self.modifiers.remove(place))
    }

    pub fn takes(&mut self, name: &str) -> bool {
        self.take(name).is_some()
    }

    pub fn take_number(&mut self, name: &str) -> Result<Option<i64>> {
        self.take(name).map(|value| integer(value).ok_or_else(|| self.misused())).transpose()
    }

    /// The numbers of a modifier such as `op_sel:[0,1]`.
    pub fn take_list(&mut self, name: &str) -> Result<Option<Vec<u32>>> {
        let read = |list: &str| -> Option<Vec<u32>> {
            list.strip_prefix('[')?
                .strip_suffix(']')?
                .split(',')
                .map(|it| it.trim().parse().ok())
                .collect()
        };
        self.take(name).map(|list| read(list).ok_or_else(|| self.misused())).transpose()
    }

    /// All that are left, as they were written.
    pub fn take_all(&mut self) -> Vec<&'a str> {
        std::mem::take(&mut self.modifiers)
    }

    pub fn finish(&self) -> Result<()> {
        let refusal = |word| {
            unsupported(format!("{} is not supported with {}", Quoted(self.text), Quoted(word)))
        };
        self.modifiers.first().map_or(Ok(()), |word| Err(refusal(word)))
    }

    /// Its operands, without their modifiers.
    pub fn places(&self) -> Vec<Place<'a>> {
        self.operands.iter().map(|operand| operand.place).collect()
    }

    /// Its operands, if it has so many.
    pub fn exactly<const COUNT: usize>(&self) -> Result<[Operand<'a>; COUNT]> {
        self.operands[..].try_into().map_err(|_| self.misused())
    }

    pub fn refusal(&self) -> Error {
        unsupported(format!("{} is not supported", Quoted(self.text)))
    }

    pub fn misused(&self) -> Error {
        unsupported(format!("{} does not take these operands", Quoted(self.text)))
    }
}
