//! Chips, as people and their tools name them.
//!
//! A product's full name is some brands, a model, and some qualifiers, as in
//! `NVIDIA GeForce | RTX 4070 | Ti SUPER 16GB`. Only the model says which chip it is. Every word
//! must be accounted for, so that an unknown product never passes for a known one.

use std::sync::LazyLock;

use super::{Chip, Vendor, amd, name_patterns::expand, nvidia};
use crate::{Error, ErrorKind, Result, error::Quoted};

/// The longest name that is read, in bytes.
const MAX_NAME_BYTES: usize = 256;
const WHERE_TO_LOOK: &str = "`nvidia-smi --query-gpu=compute_cap --format=csv` or `rocminfo` prints \
    a card's target, and `gpufloat list` shows those that are modelled";

/// How a vendor's products are named. Each field holds patterns, with hyphens for blanks.
pub(super) struct Naming {
    /// What may come before the model.
    pub brands: &'static str,
    /// What may follow it, and never changes the chip. `#` stands for any number.
    pub qualifiers: &'static str,
    /// The models that were also sold with a chip older than any that is modelled.
    pub also_older: &'static str,
}

type Words = Vec<String>;

/// One vendor's [`Naming`] and models, split into words.
struct Catalogue {
    brands: Vec<Words>,
    qualifiers: Vec<Words>,
    /// No chip stands for one that is too old.
    models: Vec<(Words, Option<Chip>)>,
}

static CATALOGUES: LazyLock<[Catalogue; 2]> = LazyLock::new(|| {
    [Catalogue::new(Vendor::Nvidia, &nvidia::NAMING), Catalogue::new(Vendor::Amd, &amd::NAMING)]
});

pub(super) fn find(name: &str) -> Result<Chip> {
    let refusal = |message| Err(Error::new(ErrorKind::UnknownName, message));
    if name.len() > MAX_NAME_BYTES {
        return refusal(format!("the chip {} is longer than {MAX_NAME_BYTES} bytes", Quoted(name)));
    }
    if squashed(name) == "all" || name.contains(',') {
        return refusal(format!("one chip is needed here, not {}", Quoted(name)));
    }
    if let Some(chip) = by_alias(name) {
        return Ok(chip);
    }
    if let Some(target) = target_in(name) {
        let unmodelled = || format!("the target {} is not modelled; {WHERE_TO_LOOK}", Quoted(name));
        return by_alias(&target).map_or_else(|| refusal(unmodelled()), Ok);
    }
    match by_product(name)[..] {
        [Some(chip)] => Ok(chip),
        [] => match mistyped(name) {
            Some(alias) => Err(Error::unknown("chip", name, [alias])),
            None => refusal(format!("unknown chip {}; {WHERE_TO_LOOK}", Quoted(name))),
        },
        ref several => {
            let names = several.iter().map(|chip| chip.map_or("an older one", Chip::name));
            refusal(format!(
                "{} names several chips ({}), so give the target; {WHERE_TO_LOOK}",
                Quoted(name),
                Vec::from_iter(names).join(", ")
            ))
        }
    }
}

fn every_chip() -> impl Iterator<Item = Chip> {
    Chip::all().chain([Chip(&nvidia::WITHOUT_TENSOR_CORES)])
}

fn squashed(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace([' ', '_', '-'], "")
}

/// Its target, its listed products and its architecture.
fn aliases(chip: Chip) -> impl Iterator<Item = &'static str> {
    let architecture = chip.is_fullest_target().then_some(chip.architecture());
    let names = architecture.into_iter().flat_map(|names| names.split(", "));
    [chip.name()].into_iter().chain(chip.products().iter().copied()).chain(names)
}

fn by_alias(name: &str) -> Option<Chip> {
    let wanted = squashed(name);
    every_chip().find(|chip| aliases(*chip).any(|alias| squashed(alias) == wanted))
}

/// The target in what a compiler, `rocminfo` or `nvidia-smi` prints for one: `compute_80`, `8.6+PTX`
/// or `amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-`.
fn target_in(name: &str) -> Option<String> {
    let name = squashed(name);
    let name = name
        .trim_start_matches("hipv4")
        .trim_start_matches("amdgcnamdamdhsa")
        .trim_end_matches("+ptx");
    let is_numbered = |rest: &&str| rest.starts_with(|first: char| first.is_ascii_digit());
    if let Some(rest) = name.strip_prefix("gfx").filter(is_numbered) {
        let mut parts = rest.split(':');
        let number = parts.next()?;
        let is_feature = |part: &str| ["sramecc", "xnack"].contains(&part.trim_end_matches('+'));
        return parts.all(is_feature).then(|| format!("gfx{number}"));
    }
    let prefixed = ["sm", "compute", "lto"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let number = prefixed.or(name.contains('.').then_some(name)).filter(is_numbered)?;
    let number = number.replacen('.', "", 1);
    // Before CUDA 13, sm_110 was called sm_101.
    Some(
        number
            .strip_prefix("101")
            .map_or(format!("sm_{number}"), |suffix| format!("sm_110{suffix}")),
    )
}

/// Every chip that was sold under this name. `RX 6800/6800 XT` names two products, and both must
/// be known.
fn by_product(name: &str) -> Vec<Option<Chip>> {
    let name = undecorated(name);
    let (mut chips, mut series) = (Vec::new(), Words::new());
    for product in name.split('/') {
        let mut words = words_of(product);
        if words.first().is_some_and(|first| is_number(first)) {
            words.splice(..0, series.iter().cloned());
        }
        series = words.iter().take_while(|word| !is_number(word)).cloned().collect();
        let found = Vec::from_iter(CATALOGUES.iter().flat_map(|vendor| vendor.chips(&words)));
        if found.is_empty() {
            return Vec::new();
        }
        for chip in found {
            chips.extend((!chips.contains(&chip)).then_some(chip));
        }
    }
    chips
}

/// Without trade marks, or what `nvidia-smi -L` and Mesa put around a name.
fn undecorated(name: &str) -> String {
    let name = name.to_ascii_lowercase().replace("(tm)", " ").replace("(r)", " ");
    let name = name
        .split_once(": ")
        .filter(|(label, _)| label.starts_with("gpu "))
        .map_or(&*name, |(_, rest)| rest);
    let end = ["(uuid:", "(radv "].iter().find_map(|suffix| name.find(suffix));
    name[..end.unwrap_or(name.len())].into()
}

/// Runs of letters and runs of digits, in lower case. So `RTX4070Ti` is three words.
fn words_of(text: &str) -> Words {
    let characters = Vec::from_iter(text.to_ascii_lowercase().chars());
    let is_separator = |c: char| c.is_whitespace() || "-_.()\u{2122}\u{ae}".contains(c);
    let alike = |a: &char, b: &char| {
        a.is_ascii_digit() && b.is_ascii_digit() || a.is_ascii_lowercase() && b.is_ascii_lowercase()
    };
    characters.chunk_by(alike).filter(|run| !is_separator(run[0])).map(String::from_iter).collect()
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The words after `phrase`, if they begin with it.
fn after<'a>(phrase: &[String], words: &'a [String]) -> Option<&'a [String]> {
    let (head, rest) = words.split_at_checked(phrase.len())?;
    let fits = |(wanted, word): (&String, &String)| {
        if wanted == "#" { is_number(word) } else { wanted == word }
    };
    phrase.iter().zip(head).all(fits).then_some(rest)
}

impl Catalogue {
    fn new(vendor: Vendor, naming: &Naming) -> Self {
        let phrases = |patterns| Vec::from_iter(expand(patterns).iter().map(|name| words_of(name)));
        let models_of = |chip: Chip| {
            let listed = chip.products().iter().map(|name| words_of(name));
            listed.chain(phrases(chip.0.more_products)).map(move |words| (words, Some(chip)))
        };
        let models = every_chip().filter(|chip| chip.vendor() == vendor).flat_map(models_of);
        let older = phrases(naming.also_older).into_iter().map(|words| (words, None));
        Self {
            brands: phrases(naming.brands),
            qualifiers: phrases(naming.qualifiers),
            models: models.chain(older).collect(),
        }
    }

    /// The chips of the longest models that account for all the words.
    fn chips(&self, words: &[String]) -> Vec<Option<Chip>> {
        let unbranded = std::iter::successors(Some(words), |words| {
            self.brands.iter().find_map(|brand| after(brand, words))
        });
        let fits = |(model, chip): &&(Words, Option<Chip>)| {
            let mut rests = unbranded.clone().filter_map(|words| after(model, words));
            rests.any(|rest| self.are_qualifiers(rest, *chip))
        };
        let found = Vec::from_iter(self.models.iter().filter(fits));
        let longest = found.iter().map(|(model, _)| model.len()).max();
        found
            .iter()
            .filter(|(model, _)| Some(model.len()) == longest)
            .map(|(_, chip)| *chip)
            .collect()
    }

    /// The chip's own architecture is a qualifier too, as in `RTX 4000 Ada`.
    fn are_qualifiers(&self, words: &[String], chip: Option<Chip>) -> bool {
        let architecture = chip.map(|chip| words_of(chip.architecture()));
        let mut rests = std::iter::successors(Some(words), |words| {
            let phrases = self.qualifiers.iter().chain(&architecture);
            phrases.filter_map(|phrase| after(phrase, words)).min_by_key(|rest| rest.len())
        });
        rests.any(<[_]>::is_empty)
    }
}

/// The alias that was surely meant. One with other digits, or less a last letter, may well be
/// another chip, so is no help.
fn mistyped(name: &str) -> Option<&'static str> {
    let outline = |name: &str| {
        let mut digits = Vec::from_iter(name.chars().filter(char::is_ascii_digit));
        digits.dedup();
        (name.chars().next(), digits, name.chars().next_back())
    };
    let typed = squashed(name);
    every_chip().flat_map(aliases).find(|alias| {
        let alias = squashed(alias);
        outline(&alias) == outline(&typed) && strsim::osa_distance(&alias, &typed) == 1
    })
}
