//! The chips, and the registry that resolves their instructions.

mod amd;
mod captured;
mod cpu;
mod f32_bits;
mod ieee;
pub(crate) mod language;
pub(crate) mod name_patterns;
mod names;
mod nvidia;
mod ptx_syntax;
mod refusals;
mod remarks;

use std::{fmt, str::FromStr};

pub(crate) use amd::MODE_FIELDS;
pub use amd::{Alu, Denormals, Mode};
use language::Language;
pub(crate) use nvidia::intrinsics;

use crate::{Error, ErrorKind, Format, Instruction, Result, error::Quoted};

/// The longest instruction text that is read, in bytes.
const MAX_INSTRUCTION_BYTES: usize = 256;

/// A processor, as a compiler targets it: `sm_90`, `sm_90a`, `gfx942`, `x86`, or the vendor-free
/// `ieee`.
#[derive(Clone, Copy)]
pub struct Chip(&'static Spec);

/// Who makes a chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Vendor {
    /// Nobody: IEEE 754's rules, carried over to every format.
    Ieee,
    /// NVIDIA.
    Nvidia,
    /// AMD.
    Amd,
    /// The makers of x86-64 and AArch64 processors.
    Cpu,
}

struct Spec {
    name: &'static str,
    architecture: &'static str,
    /// Other names that select this chip. The first chip with an architecture answers to it.
    products: &'static [&'static str],
    /// Those that are too many to list, as patterns with hyphens for blanks.
    more_products: &'static str,
    family: Family,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Ieee,
    Nvidia(nvidia::Target),
    Amd(amd::Generation),
    Cpu(cpu::Host),
}

/// Finds a chip by target (`sm_90`), product (`H100`, `RTX 4090`) or architecture (`Hopper`), in
/// any case, and as drivers and compilers print them (`NVIDIA H100 80GB HBM3`, `compute_80`,
/// `gfx942:sramecc+:xnack-`). A product selects its `a` target where it has one. A name that is
/// unknown, or was given to several chips, is an error.
pub fn chip(name: &str) -> Result<Chip> {
    name.parse()
}

impl Chip {
    /// Every chip; for each vendor, the oldest architecture first.
    pub fn all() -> impl Iterator<Item = Self> {
        [&ieee::CHIP].into_iter().chain(nvidia::CHIPS).chain(amd::CHIPS).chain(cpu::CHIPS).map(Self)
    }

    /// The target's name, such as `sm_90a`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The architecture's name, such as `Hopper`, or its names, joined by commas.
    pub fn architecture(self) -> &'static str {
        self.0.architecture
    }

    /// The best known of the products whose names select this target.
    pub fn products(self) -> &'static [&'static str] {
        self.0.products
    }

    /// Who makes it.
    pub fn vendor(self) -> Vendor {
        match self.0.family {
            Family::Ieee => Vendor::Ieee,
            Family::Nvidia(_) => Vendor::Nvidia,
            Family::Amd(_) => Vendor::Amd,
            Family::Cpu(_) => Vendor::Cpu,
        }
    }

    /// For NVIDIA's chips, the number in the target's name.
    pub fn compute_capability(self) -> Option<u32> {
        match self.0.family {
            Family::Nvidia(target) => Some(target.sm),
            _ => None,
        }
    }

    /// Whether this is the fullest target of its silicon: `sm_90a` is, and `sm_90` is not.
    pub fn is_fullest_target(self) -> bool {
        self.compute_capability().is_none_or(|sm| sm < 90 || self.name().ends_with('a'))
    }

    /// Resolves an instruction, spelled as the vendor's assembler spells it. On AMD's chips it
    /// runs under [`Mode::compute`].
    pub fn instruction(self, text: &str) -> Result<Instruction> {
        self.find(text, None)?.ok_or_else(|| self.lacks(text))
    }

    /// Resolves one of AMD's instructions, to run under this MODE.
    pub fn instruction_in(self, text: &str, mode: Mode) -> Result<Instruction> {
        mode.check(self)?;
        self.find(text, Some(mode))?.ok_or_else(|| self.lacks(text))
    }

    /// The bits of the arithmetic fields that its MODE register lacks.
    pub(crate) fn absent_mode_bits(self) -> Result<u32> {
        match self.0.family {
            Family::Amd(generation) => Ok(generation.absent_mode_bits()),
            _ => Err(Error::new(
                ErrorKind::Unsupported,
                format!("{self} has no MODE register: only AMD's chips do"),
            )),
        }
    }

    /// Whether both have the same instructions.
    pub(crate) fn is_of_generation(self, other: Self) -> bool {
        self.0.family == other.0.family
    }

    /// The numbers of lanes that its waves can have.
    pub(crate) fn wave_sizes(self) -> &'static [usize] {
        match self.0.family {
            Family::Amd(generation) if generation.is_rdna() => &[32, 64],
            Family::Amd(_) => &[64],
            _ => &[32],
        }
    }

    /// The names of its instructions. Those of `ieee`, `x86` and `arm` leave out the optional
    /// modifiers, which combine freely.
    pub fn instruction_names(self) -> Vec<String> {
        match self.0.family {
            Family::Ieee => ieee::names(),
            Family::Nvidia(target) => target.names(),
            Family::Amd(generation) => generation.names(),
            Family::Cpu(host) => host.names(),
        }
    }

    /// The names of those matrix and dot instructions that may take these formats, and perhaps of
    /// a few more. The one that libraries prefer comes first.
    pub(crate) fn dot_names(self, formats: [Format; 2]) -> Vec<&'static str> {
        let mut names: Vec<_> = match self.0.family {
            Family::Nvidia(target) => target.dot_names(formats).collect(),
            Family::Amd(generation) => generation.dot_names(formats).collect(),
            Family::Ieee | Family::Cpu(_) => Vec::new(),
        };
        names.reverse();
        names
    }

    pub(crate) fn language(self) -> &'static Language {
        match self.0.family {
            Family::Ieee => &ieee::LANGUAGE,
            Family::Nvidia(_) => &nvidia::LANGUAGE,
            Family::Amd(_) => &amd::LANGUAGE,
            Family::Cpu(host) => host.language(),
        }
    }

    /// Whether its compiler flushes f32 unless told otherwise.
    pub(crate) fn flushes_by_default(self) -> bool {
        matches!(self.0.family, Family::Amd(generation) if generation.flushes_in_hip(self.name()))
    }

    /// Which variant of the recipes its compiler fuses a product with, if it does.
    pub(crate) fn fusion(self, mode: Option<Mode>, format: Format) -> Option<&'static str> {
        match (self.0.family, mode.or(Mode::compute(self).ok())) {
            (Family::Amd(generation), Some(mode)) => generation.fusion(self.name(), mode, format),
            _ => Some(""),
        }
    }

    /// Nothing, if this chip has no instruction of that name.
    pub(crate) fn find(self, text: &str, mode: Option<Mode>) -> Result<Option<Instruction>> {
        Ok(self.modelled(text, mode)?.map(|instruction| self.with_captured_evidence(instruction)))
    }

    /// With the evidence that its model states.
    fn modelled(self, text: &str, mode: Option<Mode>) -> Result<Option<Instruction>> {
        if text.len() > MAX_INSTRUCTION_BYTES {
            let message = format!(
                "the instruction {} is longer than {MAX_INSTRUCTION_BYTES} bytes",
                Quoted(text)
            );
            return Err(Error::new(ErrorKind::UnknownName, message));
        }
        Ok(match self.0.family {
            Family::Ieee => ieee::find(text),
            Family::Nvidia(target) => target.find(text),
            Family::Cpu(host) => host.find(text),
            Family::Amd(generation) => {
                generation.find(self, text, mode.map_or_else(|| Mode::compute(self), Ok)?)?
            }
        })
    }
}

impl FromStr for Chip {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        names::find(name)
    }
}

impl PartialEq for Chip {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name() && self.0.family == other.0.family
    }
}

impl Eq for Chip {}

impl std::hash::Hash for Chip {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl fmt::Display for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Chip({self})")
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ieee => "IEEE",
            Self::Nvidia => "NVIDIA",
            Self::Amd => "AMD",
            Self::Cpu => "CPU",
        })
    }
}
