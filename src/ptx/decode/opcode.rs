//! An instruction's name, from which a decoder takes each word that it understands. One that is
//! left over refuses the instruction, so no modifier is ever ignored.

use crate::{
    Error, Result, Type,
    error::Quoted,
    ptx::{syntax::type_named, unsupported},
};

pub(super) struct Opcode<'a> {
    pub text: &'a str,
    pub mnemonic: &'a str,
    words: Vec<&'a str>,
}

impl<'a> Opcode<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut words = text.split('.');
        Self { text, mnemonic: words.next().unwrap_or_default(), words: words.collect() }
    }

    pub fn names_a_float(&self) -> bool {
        self.words.iter().filter_map(|word| type_named(word)).any(|kind| kind.format().is_some())
            || self.words.iter().any(|word| word.starts_with("ue"))
    }

    /// Takes the first word of which `read` makes something.
    pub fn take_with<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (place, found) =
            self.words.iter().enumerate().find_map(|(place, word)| Some((place, read(word)?)))?;
        self.words.remove(place);
        Some(found)
    }

    /// Takes one of these words, which are joined by blanks.
    pub fn take_one(&mut self, choices: &str) -> Option<&'a str> {
        self.take_with(|word| choices.split(' ').any(|choice| choice == word).then_some(word))
    }

    /// As [`Self::takes`], but the word stays.
    pub fn has(&self, choices: &str) -> bool {
        choices.split(' ').any(|choice| self.words.contains(&choice))
    }

    pub fn takes(&mut self, choices: &str) -> bool {
        self.take_one(choices).is_some()
    }

    /// It is an error unless it has one of these words.
    pub fn needs(&mut self, choices: &str) -> Result<&'a str> {
        self.take_one(choices).ok_or_else(|| self.refusal())
    }

    /// As [`Self::needs`], for each of several.
    pub fn needs_all(&mut self, all: &[&str]) -> Result<()> {
        all.iter().try_for_each(|choices| self.needs(choices).map(drop))
    }

    /// The next type, and whether the text gives only its size.
    pub fn take_spelled_type(&mut self) -> Result<(Type, bool)> {
        let read = |word: &str| {
            Some((type_named(word)?, word.starts_with('b') && !word.starts_with("bf")))
        };
        self.take_with(read).ok_or_else(|| self.refusal())
    }

    pub fn take_type(&mut self) -> Result<Type> {
        self.take_spelled_type().map(|(kind, _)| kind)
    }

    /// The mnemonic and the words that are left, which are all taken.
    pub fn take_name(&mut self) -> String {
        Vec::from_iter([self.mnemonic].into_iter().chain(self.words.drain(..))).join(".")
    }

    /// The whole text, for a reader that is as strict.
    pub fn take_all(&mut self) -> &'a str {
        self.words.clear();
        self.text
    }

    pub fn finish(&self) -> Result<()> {
        self.words.first().map_or(Ok(()), |word| {
            Err(unsupported(format!(
                "{} is not supported: nothing is known of {} here",
                Quoted(self.text),
                Quoted(&format!(".{word}"))
            )))
        })
    }

    pub fn refusal(&self) -> Error {
        unsupported(format!("{} is not supported", Quoted(self.text)))
    }

    pub fn misused(&self) -> Error {
        unsupported(format!("{} is not supported with these operands", Quoted(self.text)))
    }
}
