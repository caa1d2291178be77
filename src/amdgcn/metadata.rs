//! What a module's metadata says of a kernel. It is YAML, of which LLVM prints only indented blocks.

use super::{expression::integer, refusal, syntax::Module};
use crate::{Result, error::Quoted};

/// The keys of one mapping.
#[derive(Default)]
pub(super) struct Fields<'a> {
    pub line: usize,
    pairs: Vec<(&'a str, &'a str)>,
}

#[derive(Default)]
pub(super) struct Metadata<'a> {
    pub fields: Fields<'a>,
    pub arguments: Vec<Fields<'a>>,
    /// Empty, unless the kernel needs a block of one size.
    pub required_block: Vec<u32>,
}

impl<'a> Fields<'a> {
    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.pairs
            .iter()
            .find(|(own, _)| *own == key)
            .map(|(_, value)| value.trim_matches(['\'', '"']))
    }

    pub fn number(&self, key: &str) -> Result<Option<u32>> {
        let read = |text| integer(text).and_then(|number| number.try_into().ok());
        let malformed = |text| refusal(self.line, format!("`{key}` cannot be {}", Quoted(text)));
        self.text(key).map(|text| read(text).ok_or_else(|| malformed(text))).transpose()
    }
}

impl<'a> Module<'a> {
    pub fn metadata_of(&self, name: &str) -> Result<Option<Metadata<'a>>> {
        // `column` is that of a kernel's own keys, and `list` the last of those.
        let (mut kernels, mut column, mut list) = (Vec::<Metadata>::new(), usize::MAX, "");
        let lines =
            self.metadata.iter().skip_while(|(_, text)| text.trim() != "amdhsa.kernels:").skip(1);
        for (line, text) in lines.copied().filter(|(_, text)| !text.trim().is_empty()) {
            let (begins, entry) = text
                .trim()
                .strip_prefix("- ")
                .map_or((false, text.trim()), |rest| (true, rest.trim()));
            let (key, value) =
                entry.split_once(':').map_or((entry, ""), |(key, value)| (key, value.trim()));
            if key.starts_with("amdhsa.") || key == "..." {
                break;
            } else if [key, value]
                .iter()
                .any(|text| text.starts_with(['{', '[', '*', '&']) && *text != "[]")
            {
                return Err(refusal(
                    line,
                    "the metadata must be in indented blocks, as `llvm-mc` prints it",
                ));
            }
            let indent = text.trim_end().len() - entry.len();
            column = column.min(indent);
            if begins && indent == column {
                kernels.push(Metadata {
                    fields: Fields { line, pairs: Vec::new() },
                    ..Metadata::default()
                });
            }
            let Some(kernel) = kernels.last_mut() else { continue };
            match list {
                _ if indent == column => {
                    kernel.fields.pairs.push((key, value));
                    list = key;
                }
                ".args" => {
                    kernel.arguments.extend(begins.then(|| Fields { line, pairs: Vec::new() }));
                    kernel
                        .arguments
                        .last_mut()
                        .into_iter()
                        .for_each(|last| last.pairs.push((key, value)));
                }
                ".reqd_workgroup_size" => kernel.required_block.extend(key.parse::<u32>()),
                _ => {}
            }
        }
        Ok(kernels.into_iter().find(|kernel| {
            kernel.fields.text(".symbol").and_then(|symbol| symbol.strip_suffix(".kd"))
                == Some(name)
        }))
    }
}
