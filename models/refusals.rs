//! Why an instruction was not found: the chip lacks it, its model does, or nobody has it.

use super::{Chip, Family, Vendor, amd, ieee, nvidia};
use crate::{Error, ErrorKind, error::Quoted};

impl Chip {
    pub(crate) fn lacks(self, text: &str) -> Error {
        let owners = Self::all().filter(|chip| !matches!(chip.find(text, None), Ok(None)));
        let owners: Vec<_> = owners.collect();
        if owners.is_empty() {
            return Self::unknown_instruction(text, [self]);
        }
        let (name, others) = (Quoted(text), Vec::from_iter(owners.iter().map(|chip| chip.name())));
        let others = others.join(", ");
        let mut message = match self.0.family {
            Family::Nvidia(target)
                if !target.has_tensor_cores && target.has_matrix_instruction(text) =>
            {
                format!(
                    "{name} is not modelled on this card: unlike other {self} chips it has no tensor \
                     cores, and how it runs their instructions is unknown"
                )
            }
            _ => format!("{self} lacks {name}; these chips have it: {others}"),
        };
        // `ieee` takes PTX's spelling, but needs no rounding where PTX does.
        if self.vendor() == Vendor::Nvidia && owners == [Self(&ieee::CHIP)] {
            let rounded = self.find(&text.replacen('.', ".rn.", 1), None).ok().flatten();
            message.extend(rounded.map(|rounded| format!("; {self} has `{rounded}`")));
        }
        Error::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn unknown_instruction(text: &str, chips: impl IntoIterator<Item = Self>) -> Error {
        let mnemonic = text.split_whitespace().next().unwrap_or_default();
        let of_amd =
            amd::unmodelled::kind_of(text).map(|kind| format!("no chip's model has {kind}"));
        if let Some(reason) = of_amd.as_deref().or(nvidia::unmodelled::reason(text)) {
            let message = format!("{} is not modelled: {reason}", Quoted(mnemonic));
            return Error::new(ErrorKind::UnknownName, message);
        }
        let spellings = |chip: Self| match chip.0.family {
            Family::Ieee => ieee::spellings_near(text),
            _ => chip.instruction_names(),
        };
        Error::unknown("instruction", mnemonic, chips.into_iter().flat_map(spellings))
    }
}
