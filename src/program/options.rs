//! The choices that a compiler would be given.

use std::str::FromStr;

use serde::Deserialize;

use crate::{Chip, Error, Mode, Result};

/// How a [`super::Source`] becomes instructions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// AMD's MODE register, as [`Mode::parse`] reads it.
    pub mode: Option<String>,
    /// The types of variables, joined by commas: one for all, such as `f16`, and `name=type` for
    /// any that differ. The default is f32.
    pub types: Option<String>,
    /// Whether a product is fused into a sum. By default it is, except on `x86` and `ieee`.
    pub contract: Option<bool>,
    /// Whether subnormals are flushed to zero: in f32, and on the CPUs in f64 too.
    pub ftz: bool,
    /// How GPUs divide and take square roots in f32.
    pub division: Division,
    /// nvcc's `--use_fast_math`: flushing, approximate division, and intrinsics for the library's functions.
    pub fast_math: bool,
    /// Which compiler turns CUDA into PTX: a name or the start of a version, such as `nvcc`, `12.9` or
    /// `nvrtc-13`; the path of one or of its toolkit; or `none`. The default is `GPUFLOAT_COMPILER`
    /// from the environment, or else the first that is found.
    pub compiler: Option<String>,
    /// More flags for compiling source, each with its value attached: `-DN=4`, `-Iinclude`, `-std=c++20`.
    pub flags: Vec<String>,
}

/// How GPUs divide and take square roots in f32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Division {
    /// Correctly rounded: the default of nvcc and of HIP.
    #[default]
    Precise,
    /// NVIDIA's `div.full`, as in Triton; on AMD, a product with the reciprocal.
    Fast,
    /// NVIDIA's `div.approx`, as under `--use_fast_math`; on AMD, the same as `Fast`.
    Approximate,
}

impl Options {
    pub(crate) fn parse_mode(&self, chip: Chip) -> Result<Option<Mode>> {
        self.mode.as_deref().map(|mode| Mode::parse(chip, mode)).transpose()
    }

    /// nvcc passes its `--fmad` on to ptxas.
    pub(crate) fn lets_ptxas_contract(&self) -> bool {
        self.contract != Some(false) && !self.flags.iter().any(|flag| flag.ends_with("-fmad=false"))
    }

    /// Those that are not the default, each as its name and its value, if it takes one.
    pub(crate) fn given(&self) -> impl Iterator<Item = (&'static str, Option<String>)> {
        let without_blanks = |text: &String| Some(text.split_whitespace().collect());
        let division = format!("{:?}", self.division).to_ascii_lowercase();
        let given = [
            self.mode.as_ref().map(|mode| ("mode", without_blanks(mode))),
            self.types.as_ref().map(|types| ("type", without_blanks(types))),
            self.contract.map(|on| ("contract", Some(if on { "on" } else { "off" }.into()))),
            self.ftz.then_some(("ftz", None)),
            (self.division != Division::default()).then_some(("division", Some(division))),
            self.fast_math.then_some(("use_fast_math", None)),
            self.compiler.as_ref().map(|compiler| ("compiler", Some(compiler.clone()))),
        ];
        let flags =
            Vec::from_iter(self.flags.iter().map(|flag| ("compiler-flag", Some(flag.clone()))));
        given.into_iter().flatten().chain(flags)
    }

    /// Takes one setting: `ftz`, `use_fast_math`, `contract=off`, `division=KIND`, `compiler=WHICH`, a
    /// compiler's flag, or a part of MODE.
    pub(crate) fn set(&mut self, setting: &str) -> Result<()> {
        match setting.split_once('=').unwrap_or((setting, "on")) {
            ("ftz", switch) => self.ftz = is_on(switch)?,
            ("use_fast_math" | "--use_fast_math", switch) => self.fast_math = is_on(switch)?,
            ("compiler", choice) => self.compiler = Some(choice.into()),
            _ if setting.starts_with('-') => self.flags.push(setting.into()),
            ("contract", switch) => self.contract = Some(is_on(switch)?),
            ("division", kind) => self.division = kind.parse()?,
            _ => {
                self.mode = Some(
                    self.mode.take().map_or(setting.into(), |mode| format!("{mode},{setting}")),
                )
            }
        }
        Ok(())
    }
}

fn is_on(switch: &str) -> Result<bool> {
    match switch {
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err(Error::unknown("switch", switch, ["on", "off"])),
    }
}

impl FromStr for Division {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names =
            [("precise", Self::Precise), ("fast", Self::Fast), ("approximate", Self::Approximate)];
        let found = names.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        let unknown = || Error::unknown("kind of division", name, names.map(|(name, _)| name));
        found.map(|(_, division)| *division).ok_or_else(unknown)
    }
}
