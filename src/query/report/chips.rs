//! Which chips a question is put to.

use std::str::FromStr;

use crate::{
    Chip, Error, ErrorKind, Result, Vendor,
    program::{Options, Program, Source},
};

const FOR_INSTRUCTIONS: &[&str] = &[
    "ieee", "sm_70", "sm_80", "sm_90a", "sm_100a", "gfx600", "gfx900", "gfx942", "gfx1100",
    "gfx1201",
];
const FOR_EXPRESSIONS: &[&str] = &["sm_90a", "gfx942", "gfx1201", "x86", "arm"];

/// A choice of chips. It parses from `all`, or from names joined by commas.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Chips {
    /// A few well-known chips, of those that can run it.
    #[default]
    Handful,
    /// One chip: for an instruction, that of the handful which is best known; otherwise the first.
    One,
    /// The fullest target of every chip that can run it.
    All,
    /// These chips. It is an error if one cannot run it.
    Named(Vec<Chip>),
}

impl Chips {
    /// A program for each chip. Where only some are AMD's, MODE is for those alone.
    pub fn programs(&self, source: &Source, options: &Options) -> Result<Vec<Program>> {
        let fullest = || Chip::all().filter(|chip| chip.is_fullest_target());
        let chips: Vec<_> = match (self, source.instruction()) {
            (Self::Named(chips), _) => chips.clone(),
            (_, Some(name)) => {
                fullest().filter(|chip| !matches!(chip.find(name, None), Ok(None))).collect()
            }
            _ => fullest()
                .filter(|chip| source.vendor().is_none_or(|own| own == chip.vendor()))
                .collect(),
        };
        let is_amd = |chip: &Chip| chip.vendor() == Vendor::Amd;
        let without_mode = Options { mode: None, ..options.clone() };
        let compile = |chip: &Chip| {
            let ignores_mode = !is_amd(chip) && chips.iter().any(is_amd);
            Program::new(*chip, source, if ignores_mode { &without_mode } else { options })
        };
        if let Self::Named(_) = self {
            return chips.iter().map(compile).collect();
        }
        if options.mode.is_some() && source.instruction().is_none() {
            // A bad MODE must not pass for AMD's chips being unable to run it.
            let mut parsed =
                chips.iter().filter(|chip| is_amd(chip)).map(|chip| options.parse_mode(*chip));
            parsed.clone().find(Result::is_ok).or(parsed.next()).transpose()?;
        }
        let handful =
            if source.instruction().is_some() { FOR_INSTRUCTIONS } else { FOR_EXPRESSIONS };
        let (first, others): (Vec<_>, Vec<_>) =
            chips.iter().partition(|chip| *self == Self::All || handful.contains(&chip.name()));
        let mut refusal = None;
        // What does not compile for one chip is not compiled again for all the others.
        for chips in [first, others].into_iter().take(if source.is_source_code() { 1 } else { 2 }) {
            let mut found = Vec::new();
            for program in chips.into_iter().map(compile) {
                match program {
                    Ok(program) => found.push(program),
                    // A compiler that is missing must not pass for a chip being unable to run it.
                    Err(error) if error.kind() == ErrorKind::Device && *self != Self::All => {
                        return Err(error);
                    }
                    Err(error) => refusal = refusal.or(Some(error)),
                }
            }
            if *self == Self::One {
                let rank = |program: &Program| {
                    source.instruction().map(|_| program.instruction().evidence() as u8)
                };
                found = found.into_iter().min_by_key(rank).into_iter().collect();
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Err(refusal.unwrap_or_else(|| Chip::unknown_instruction(&source.to_string(), fullest())))
    }
}

impl FromStr for Chips {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().eq_ignore_ascii_case("all") {
            return Ok(Self::All);
        }
        text.split(',').map(str::parse).collect::<Result<_>>().map(Self::Named)
    }
}
