//! Reads NVIDIA's PTX.
//!
//! The text is cut into tokens and parsed into a [`syntax::Module`]. What ptxas would do to its
//! floating point is written out, as new text with the same lines. That is read again, and linked
//! into one list of the machine's operations.

mod decode;
mod entry;
mod link;
mod operands;
mod origins;
mod rewrite;
mod routine;
mod straight;
mod syntax;
mod tokens;
mod variables;

use std::fmt::Display;

pub(crate) use decode::{Cooperation, ONE_THREAD, WHOLE_GRID};
pub(crate) use entry::Entry;
pub(crate) use rewrite::{Guesses, Rewritten, by_reason, lines, may_change};
pub(crate) use straight::{Argument, Assignment, rewrite_straight};

use crate::{Chip, Error, ErrorKind, Result, Vendor, machine::Linked, program::Options};

/// The longest PTX text that is read, in bytes.
pub(crate) const MAX_PTX_BYTES: usize = 16 << 20;
/// The most statements in a kernel, with those of each function counted for each call.
const MAX_STATEMENTS: usize = 250_000;

fn unsupported(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::BadProgram, cause)
}

fn refusal(line: usize, cause: impl Display) -> Error {
    unsupported(format!("line {line}: {cause}"))
}

pub(crate) fn check_chip(chip: Chip, language: &str) -> Result<()> {
    if chip.vendor() != Vendor::Nvidia {
        let message = format!("{language} runs on NVIDIA's chips, and not on {chip}");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok(())
}

impl Entry {
    /// Everything that the machine cannot run is refused here, by its line.
    pub fn compile(
        &self,
        chip: Chip,
        options: &Options,
        cooperation: Cooperation,
    ) -> Result<(Linked, Rewritten)> {
        check_chip(chip, "PTX")?;
        options.parse_mode(chip)?;
        let link = |text| link::link(chip, &syntax::Module::parse(text)?, self, cooperation);
        // The rewrites may take the text for sound once it links, and errors quote the user's own words.
        let functions = link(self.text())?.functions;
        let rewritten =
            rewrite::rewrite(chip, self.text(), &functions, options.lets_ptxas_contract())?;
        Ok((link(&rewritten.text)?, rewritten))
    }
}

/// PTX tells `min` and `max` of three values from those of two only by their operands. The models add a 3.
pub(crate) fn model_name(opcode: &str, sources: usize) -> String {
    match opcode.split_once('.') {
        Some((mnemonic @ ("min" | "max"), rest)) if sources == 3 => format!("{mnemonic}3.{rest}"),
        _ => opcode.into(),
    }
}
