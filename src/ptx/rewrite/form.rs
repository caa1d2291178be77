//! The floating-point instructions that ptxas may change.

use crate::{
    Format, Type,
    ptx::{routine::Step, syntax::type_named},
};

#[derive(Clone, Copy)]
pub(super) struct Form<'a> {
    pub mnemonic: &'a str,
    /// A rounding, `approx` or `full`. An instruction that names none is plain.
    pub manner: Option<&'a str>,
    pub flushes: bool,
    pub saturates: bool,
    pub kind: Type,
}

impl<'a> Form<'a> {
    pub fn of(step: &Step<'a>) -> Option<Self> {
        Self::named(step.opcode)
    }

    pub fn named(opcode: &'a str) -> Option<Self> {
        let mut words = opcode.split('.');
        let (mnemonic, kind) =
            (words.next()?, type_named(words.next_back()?).filter(|kind| kind.format().is_some())?);
        let mut form = Self { mnemonic, manner: None, flushes: false, saturates: false, kind };
        for word in words {
            match word {
                "ftz" => form.flushes = true,
                "sat" => form.saturates = true,
                "rn" | "rz" | "rm" | "rp" | "approx" | "full" => form.manner = Some(word),
                // A conversion into its own type may be a copy.
                _ if mnemonic == "cvt" && type_named(word) == Some(kind) => {}
                _ => return None,
            }
        }
        let known = "add sub mul fma div rcp sqrt rsqrt ex2 lg2 sin cos neg abs min max";
        (known.split(' ').any(|own| own == mnemonic) || opcode == format!("cvt.{kind}.{kind}"))
            .then_some(form)
    }

    pub fn is_f32(&self) -> bool {
        self.kind == Type::Float(Format::F32)
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.mnemonic, "add" | "sub" | "mul") && self.manner.is_none()
    }

    pub fn is_plain_sum(&self) -> bool {
        self.is_plain() && self.mnemonic != "mul"
    }

    pub fn is_approximate(&self) -> bool {
        matches!(self.manner, Some("approx" | "full")) && self.is_f32()
    }

    pub fn is_fast_division(&self) -> bool {
        self.mnemonic == "div" && self.is_approximate()
    }

    /// Whether it ends in a multiplication that names no rounding.
    pub fn is_product(&self) -> bool {
        match self.mnemonic {
            "mul" => self.is_plain() && !self.saturates,
            "rcp" => self.is_approximate() && !self.flushes,
            _ => self.is_fast_division(),
        }
    }

    pub fn leaves_a_choice(&self) -> bool {
        self.is_product() || self.is_plain()
    }

    /// The modifier, if it has it.
    pub fn ftz(&self) -> &'static str {
        if self.flushes { ".ftz" } else { "" }
    }

    /// The same modifiers and type, on an instruction that rounds to nearest.
    pub fn nearest(&self, mnemonic: &str) -> String {
        let (ftz, sat) = (self.ftz(), if self.saturates { ".sat" } else { "" });
        format!("{mnemonic}.rn{ftz}{sat}.{}", self.kind)
    }
}
