//! PTX's syntax of modifiers and types joined by dots, which the `ieee` chip shares.
//!
//! A pattern such as `add|sub {rn|rz} {ftz} : f32|f64` stands for a family of forms. Each slot is a
//! choice of words, optional in braces, and the types follow the colon. A word in capitals names
//! a common choice, and `=` repeats the type before it.

pub(super) mod shared;

use super::language::meaning;
use crate::{Format, Rounding, Type, format::Layout};

/// One spelling of a pattern.
#[derive(Clone, Debug, Default)]
pub(super) struct Form {
    /// The mnemonic, then the modifiers.
    words: Vec<&'static str>,
    type_names: Vec<&'static str>,
}

/// An instruction's text, split up. Modifiers may come in any order and case.
pub(super) struct Request {
    words: Vec<String>,
    types: Vec<Type>,
}

#[derive(Clone, Copy)]
pub(super) struct Pattern(pub &'static str);

fn choices(slot: &'static str) -> impl Iterator<Item = &'static str> {
    slot.trim_matches(['{', '}']).split('|').flat_map(|word| {
        let choice = match word {
            "RND" => "rn|rz|rm|rp",
            "IRND" => "rni|rzi|rmi|rpi",
            "CMP" => "eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan",
            "CLASS" => "finite|infinite|number|notanumber|normal|subnormal",
            "INT" => "s8|s16|s32|s64|u8|u16|u32|u64",
            "ANY" => "f64|f32|tf32|f16|bf16|e4m3|e5m2|e4m3fnuz|e5m2fnuz|e8m0|e2m3|e3m2|e2m1",
            word => word,
        };
        choice.split('|')
    })
}

/// PTX has groups of four too, in which six bits take a byte.
fn type_named(word: &str) -> Option<Type> {
    let four = || {
        let format = Format::named(word.strip_suffix("x4")?).filter(|it| it.bits() <= 8)?;
        Some(Type::Packed { format, count: 4, stride: format.bits().next_power_of_two() })
    };
    Type::named(word).or_else(four)
}

impl Request {
    pub fn new(text: &str) -> Self {
        let text = text.trim().to_ascii_lowercase();
        let words = text.split('.').filter(|word| type_named(word).is_none()).map(String::from);
        Self { words: words.collect(), types: text.split('.').filter_map(type_named).collect() }
    }
}

impl Pattern {
    fn slots(self) -> [std::str::SplitWhitespace<'static>; 2] {
        let (words, types) = self.0.split_once(':').expect("a pattern has types");
        [words, types].map(str::split_whitespace)
    }

    /// The form that `request` spells, if it is one of this pattern's.
    pub fn matching(self, request: &Request) -> Option<Form> {
        let mut form = self.stem(request)?;
        for slot in self.slots()[0].clone().skip(1) {
            let offered =
                |word: &&str| request.words[1..].iter().any(|w| w.eq_ignore_ascii_case(word));
            match choices(slot).find(offered) {
                Some(word) => form.words.push(word),
                None if slot.starts_with('{') => {}
                None => return None,
            }
        }
        (form.words.len() == request.words.len()).then_some(form)
    }

    /// Every form with the mnemonic and types of `request`.
    pub fn variants(self, request: &Request) -> Vec<Form> {
        let modifiers = self.slots()[0].clone().skip(1);
        modifiers.fold(Vec::from_iter(self.stem(request)), with_each_word)
    }

    /// Every form; without `optional`, only those that leave the optional slots empty.
    pub fn forms(self, optional: bool) -> Vec<Form> {
        let [word_slots, type_slots] = self.slots();
        let typed = type_slots.fold(vec![Form::default()], with_each_type);
        word_slots.filter(|slot| optional || !slot.starts_with('{')).fold(typed, with_each_word)
    }

    /// The mnemonic and types of `request`, if this pattern has them.
    fn stem(self, request: &Request) -> Option<Form> {
        let [mut word_slots, type_slots] = self.slots();
        let mnemonic = choices(word_slots.next()?)
            .find(|word| request.words.first().is_some_and(|w| w == word))?;
        let mut form = Form { words: vec![mnemonic], type_names: Vec::new() };
        for (place, slot) in type_slots.enumerate() {
            let wanted = request.types.get(place).copied();
            form.type_names.push(form.type_choices(slot).find(|name| type_named(name) == wanted)?);
        }
        (form.type_names.len() == request.types.len()).then_some(form)
    }
}

fn with_each_word(forms: Vec<Form>, slot: &'static str) -> Vec<Form> {
    let mut longer = Vec::new();
    for form in forms {
        longer.extend(slot.starts_with('{').then(|| form.clone()));
        let with = |word| Form { words: [&form.words[..], &[word]].concat(), ..form.clone() };
        longer.extend(choices(slot).map(with));
    }
    longer
}

fn with_each_type(forms: Vec<Form>, slot: &'static str) -> Vec<Form> {
    let mut longer = Vec::new();
    for form in forms {
        let with =
            |name| Form { type_names: [&form.type_names[..], &[name]].concat(), ..form.clone() };
        longer.extend(form.type_choices(slot).map(with));
    }
    longer
}

impl Form {
    fn type_choices(&self, slot: &'static str) -> impl Iterator<Item = &'static str> + use<> {
        choices(if slot == "=" { self.type_names[0] } else { slot })
    }

    pub fn name(&self) -> String {
        [&self.words[..], &self.type_names].concat().join(".")
    }

    pub fn mnemonic(&self) -> &'static str {
        self.words[0]
    }

    /// The first modifier.
    pub fn selector(&self) -> &'static str {
        self.words[1]
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.words[1..].contains(&modifier)
    }

    fn types(&self) -> impl DoubleEndedIterator<Item = Type> {
        self.type_names.iter().filter_map(|name| type_named(name))
    }

    /// The first type: a conversion's destination.
    pub fn result(&self) -> Type {
        self.types().next().expect("a form has a type")
    }

    /// The last type: that of the operands.
    pub fn source(&self) -> Type {
        self.types().next_back().expect("a form has a type")
    }

    /// The format of the operands' elements.
    pub fn layout(&self) -> Layout {
        *self.source().format().expect("the row has floating-point operands").layout()
    }

    /// The format of the result's elements.
    pub fn result_format(&self) -> Format {
        self.result().format().expect("the row has a floating-point result")
    }

    pub fn rounding(&self) -> Rounding {
        let named = |word: &&str| match word.trim_end_matches('i') {
            "rna" => Some(Rounding::NearestAway),
            "rz" => Some(Rounding::TowardZero),
            "rp" => Some(Rounding::Up),
            "rm" => Some(Rounding::Down),
            "rs" => Some(Rounding::Stochastic),
            _ => None,
        };
        self.words.iter().find_map(named).unwrap_or_default()
    }

    /// What it computes. A conversion to an integer is measured against its operand.
    pub fn meaning(&self) -> Option<&'static str> {
        match self.is_integral() && self.result().format().is_some() {
            _ if self.has("abs") => None,
            _ if self.mnemonic() == "red" => self.words.iter().find_map(|word| meaning(word)),
            true => meaning(self.selector()),
            false => meaning(self.mnemonic()),
        }
    }

    /// Whether it rounds to an integral value.
    pub fn is_integral(&self) -> bool {
        choices("IRND|rnai|rsi").any(|word| self.has(word))
    }
}
