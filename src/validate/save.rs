//! Writes a capture folder, whole or not at all.

use std::{
    fmt::Write as _,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::{
    capture::{Digests, FORMAT_VERSION, MANIFEST, Manifest, UNFINISHED, Vectors},
    cases::signature,
    tiles,
};
use crate::{Result, Type, files::bad_file, gpu::Card};

/// A folder beside the one that was asked for, which takes that one's name when all is written.
pub(super) struct Saving {
    destination: PathBuf,
    staging: PathBuf,
}

impl Saving {
    /// Fails now, and not after a long run, if the folder cannot be made.
    pub fn begin(destination: &Path) -> Result<Self> {
        let failed = |error| bad_file(error).at(destination.display());
        if destination.exists() && destination.read_dir().map_err(failed)?.next().is_some() {
            return Err(
                bad_file("is not empty, and nothing is ever overwritten").at(destination.display())
            );
        }
        let destination: PathBuf =
            std::path::absolute(destination).map_err(failed)?.components().collect();
        let staging = destination.with_added_extension(format!("{}.partial", std::process::id()));
        fs::create_dir_all(staging.join("vectors"))
            .and_then(|()| fs::write(staging.join(UNFINISHED), ""))
            .map_err(failed)?;
        Ok(Self { destination, staging })
    }

    pub fn finish(
        self,
        card: &Card,
        seed: u64,
        vectors: &[(Vec<Type>, Vectors)],
        digests: &[Digests],
    ) -> Result<()> {
        let failed = |error| bad_file(error).at(self.destination.display());
        for (types, vectors) in vectors {
            // Only matrix instructions have more.
            if types.len() > 4 {
                fs::create_dir_all(self.staging.join("mma")).map_err(failed)?;
                for (form, results) in &vectors.forms {
                    self.compress(
                        &format!("mma/{form}.tsv.xz"),
                        &tiles::text(types, &vectors.operands, results),
                    )
                    .map_err(failed)?;
                }
                continue;
            }
            let text = vectors_text(card, types, vectors)?;
            self.compress(&format!("vectors/{}.tsv.xz", signature(types)), &text)
                .map_err(failed)?;
        }
        if !digests.is_empty() {
            self.compress("digests.tsv.xz", &digests.iter().map(digests_line).collect::<String>())
                .map_err(failed)?;
        }
        let (name, driver, chip) = (card.name.clone(), card.driver.clone(), card.chip.to_string());
        let manifest = Manifest { format_version: FORMAT_VERSION, card: name, driver, chip, seed };
        let manifest = serde_json::to_string_pretty(&manifest).map_err(bad_file)? + "\n";
        fs::write(self.staging.join(MANIFEST), manifest).map_err(failed)?;
        fs::remove_file(self.staging.join(UNFINISHED)).map_err(failed)?;
        // Only an empty folder can be removed, and on some systems it is in the way.
        _ = fs::remove_dir(&self.destination);
        fs::rename(&self.staging, &self.destination).map_err(|error| {
            failed(error).at(format_args!("the captures are in {}", self.staging.display()))
        })
    }

    fn compress(&self, name: &str, text: &str) -> io::Result<()> {
        let file = io::BufWriter::new(File::create(self.staging.join(name))?);
        let mut writer = lzma_rust2::XzWriter::new(file, lzma_rust2::XzOptions::with_preset(2))?;
        writer.write_all(text.as_bytes())?;
        writer.finish()?.into_inner()?.sync_all()
    }
}

/// A run that fails takes its unfinished folder with it.
impl Drop for Saving {
    fn drop(&mut self) {
        if self.staging.join(UNFINISHED).exists() {
            _ = fs::remove_dir_all(&self.staging);
        }
    }
}

fn vectors_text(card: &Card, types: &[Type], vectors: &Vectors) -> Result<String> {
    let mut columns: Vec<_> = ["a", "b", "c", "d"]
        .into_iter()
        .zip(types.iter().copied().zip(&vectors.operands))
        .collect();
    for (form, results) in &vectors.forms {
        columns.push((form, (card.chip.instruction(form)?.results()[0], results)));
    }
    let mut text = columns.iter().map(|(name, _)| *name).collect::<Vec<_>>().join("\t");
    for case in 0..vectors.operands[0].len() {
        for ((_, (kind, column)), place) in columns.iter().zip(0..) {
            _ = write!(text, "{}{}", if place == 0 { '\n' } else { '\t' }, kind.hex(column[case]));
        }
    }
    Ok(text + "\n")
}

fn digests_line(Digests { form, sweep, blocks }: &Digests) -> String {
    let blocks: Vec<_> = blocks.iter().map(|digest| format!("{digest:016x}")).collect();
    format!("{form}\t{sweep}\t{}\n", blocks.join(" "))
}
