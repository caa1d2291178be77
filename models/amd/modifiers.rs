//! What follows a mnemonic: `clamp`, `mul:2`, `neg:[1,0]` and the like.

use std::fmt;

use super::Generation;
use crate::{Error, ErrorKind, Result, Type, error::Quoted};

const MULTIPLIERS: [(&str, i32); 3] = [("mul:2", 1), ("mul:4", 2), ("div:2", -1)];
const LISTS: [&str; 6] = ["abs", "neg", "neg_lo", "neg_hi", "op_sel", "op_sel_hi"];

/// The modifiers that an instruction takes, split by blanks. `omod` stands for the multipliers, and
/// `clamp8` for a `clamp` that came with gfx8.
pub(super) type Takes = &'static str;

#[derive(Clone, Default)]
pub(super) struct Modifiers {
    pub clamp: bool,
    multiplier: Option<(&'static str, i32)>,
    /// A digit for each operand, in the order of the lists' names.
    lists: Vec<(&'static str, Vec<bool>)>,
}

fn refusal(message: String) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

impl Modifiers {
    pub fn parse(text: &str, takes: Takes, generation: Generation) -> Result<Self> {
        let taken = takes.split(' ').flat_map(|name| match name {
            "omod" => MULTIPLIERS.map(|(name, _)| name).to_vec(),
            "clamp8" if generation >= Generation::Gfx803 => vec!["clamp"],
            "clamp8" | "" => vec![],
            name => vec![name],
        });
        let taken: Vec<_> = taken.collect();
        let (mut modifiers, text) = (Self::default(), text.replace(", ", ","));
        for word in text.split_whitespace() {
            let (name, digits) = word
                .split_once(":[")
                .map_or((word, None), |(name, rest)| (name, rest.strip_suffix(']')));
            let known =
                || ["clamp"].into_iter().chain(MULTIPLIERS.map(|(name, _)| name)).chain(LISTS);
            let name = known()
                .find(|known| *known == name)
                .ok_or_else(|| Error::unknown("modifier", word, known()))?;
            if !taken.contains(&name) {
                let taken = if taken.is_empty() { "none".into() } else { taken.join(", ") };
                return Err(refusal(format!("there is no modifier `{name}`; it takes {taken}")));
            }
            let repeated = if LISTS.contains(&name) {
                let digit = |digit: &str| matches!(digit, "0" | "1").then_some(digit == "1");
                let digits = digits.and_then(|digits| digits.split(',').map(digit).collect());
                let malformed = || {
                    refusal(format!(
                        "{} needs a digit for each operand, as in `{name}:[1,0]`",
                        Quoted(word)
                    ))
                };
                let place = modifiers.lists.binary_search_by_key(&name, |(known, _)| known);
                modifiers.lists.insert(
                    place.unwrap_or_else(|place| place),
                    (name, digits.ok_or_else(malformed)?),
                );
                place.is_ok()
            } else if word != name {
                return Err(Error::unknown("modifier", word, [name]));
            } else if let Some(multiplier) = MULTIPLIERS.iter().find(|(known, _)| *known == name) {
                modifiers.multiplier.replace(*multiplier).is_some()
            } else {
                std::mem::replace(&mut modifiers.clamp, true)
            };
            if repeated {
                return Err(refusal(format!("{} clashes with an earlier modifier", Quoted(word))));
            }
        }
        Ok(modifiers)
    }

    /// Checks the lists against the operands that they turned out to be for.
    pub fn check(&self, operands: &[Type]) -> Result<()> {
        for (name, digits) in &self.lists {
            if digits.len() != operands.len() {
                return Err(refusal(format!(
                    "`{name}` needs one digit for each operand: {}, not {}",
                    operands.len(),
                    digits.len()
                )));
            }
            if let Some(place) =
                digits.iter().zip(operands).position(|(set, kind)| *set && kind.format().is_none())
            {
                return Err(refusal(format!(
                    "`{name}` does not apply to operand {}, which is no float",
                    place + 1
                )));
            }
        }
        Ok(())
    }

    /// Whether none is given but `clamp`, so that both halves of a pair are treated alike.
    pub fn is_at_most_clamp(&self) -> bool {
        self.multiplier.is_none() && self.lists.is_empty()
    }

    /// Whether any is set but `clamp`.
    pub fn changes_value(&self) -> bool {
        self.multiplier.is_some()
            || self.lists.iter().flat_map(|(_, digits)| digits).any(|set| *set)
    }

    /// The power of two that the result is multiplied by.
    pub fn multiplier(&self) -> Option<i32> {
        self.multiplier.map(|(_, exponent)| exponent)
    }

    /// An operand's digit in a list, if the list was given.
    pub fn digit(&self, list: &str, operand: usize) -> Option<bool> {
        self.lists.iter().find(|(name, _)| *name == list)?.1.get(operand).copied()
    }

    pub fn is_set(&self, list: &str, operand: usize) -> bool {
        self.digit(list, operand) == Some(true)
    }
}

/// Each modifier, after a blank.
impl fmt::Display for Modifiers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, digits) in &self.lists {
            let digits: Vec<_> = digits.iter().map(|set| if *set { "1" } else { "0" }).collect();
            write!(f, " {name}:[{}]", digits.join(","))?;
        }
        let words =
            self.clamp.then_some("clamp").into_iter().chain(self.multiplier.map(|(name, _)| name));
        words.into_iter().try_for_each(|word| write!(f, " {word}"))
    }
}
