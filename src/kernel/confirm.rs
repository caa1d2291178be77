//! Asks ptxas whether the guesses at its choices are right. If the kernel with each written out
//! gives the same machine code as the kernel itself, they are.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use object::{Object, ObjectSection};

use super::{Confirmation, Form, Kernel, Ptx};
use crate::{Chip, error::Visible};

impl Kernel {
    /// Checks the guesses with this ptxas, or else with that of the kernel's own compiler, in `CUDA_HOME`
    /// or on the `PATH`. Reports say what came of it. It is no error if there is none, or if that is too
    /// old for the file. AMD's assembly leaves nothing to guess.
    pub fn confirm(&mut self, ptxas: Option<&Path>) {
        if let Form::Ptx(ptx) = &mut self.form {
            ptx.confirm(self.chip, ptxas);
        }
    }
}

impl Ptx {
    fn confirm(&mut self, chip: Chip, ptxas: Option<&Path>) {
        if !self.rewritten.guesses.are_needed || self.rewritten.guesses.hang_on_version {
            return;
        }
        let in_toolkit = || {
            Some(PathBuf::from(std::env::var_os("CUDA_HOME")?).join("bin/ptxas"))
                .filter(|path| path.exists())
        };
        let program = ptxas
            .map(PathBuf::from)
            .or_else(|| self.entry.provenance.as_ref()?.ptxas())
            .or_else(in_toolkit)
            .unwrap_or("ptxas".into());
        let version = match Command::new(&program).arg("--version").output() {
            Err(_) if ptxas.is_none() => return,
            Err(error) => {
                return self
                    .leave_unconfirmed(format!("{} does not run: {error}", program.display()));
            }
            Ok(output) => crate::compiler::version_in(&String::from_utf8_lossy(&output.stdout)),
        };
        let name = format!("ptxas {}", version.unwrap_or("of unknown version".into()));
        let texts = [self.entry.text(), &self.rewritten.text];
        let mut codes = crate::bulk::in_parallel(2, texts.into_iter(), |text| {
            self.assembled(chip, &program, text)
        })
        .into_iter();
        match (codes.next().expect("there are two"), codes.next().expect("there are two")) {
            (Ok(own), Ok(explicit)) if own == explicit && !own.is_empty() => {
                let note = format!("{} confirms how each instruction rounds: with that written out, its machine code is the same.", Visible(&name));
                self.confirmation = Some(Confirmation { holds: true, note });
            }
            (Ok(_), Ok(_)) => self.leave_unconfirmed(format!("with them written out, {name} makes other machine code, as it often does for right ones too")),
            (Err(cause), _) | (_, Err(cause)) => self.leave_unconfirmed(format!("{name} does not take this file: {cause}")),
        }
    }

    fn leave_unconfirmed(&mut self, why: String) {
        let note = format!("The guesses at what ptxas does are unconfirmed: {}.", Visible(&why));
        self.confirmation = Some(Confirmation { holds: false, note });
    }

    /// The machine code and its constants, section by section.
    fn assembled(
        &self,
        chip: Chip,
        program: &Path,
        text: &str,
    ) -> Result<Vec<Vec<u8>>, Box<dyn std::error::Error + Send + Sync>> {
        let folder = tempfile::tempdir()?;
        // Each program reads the text as the library did, whatever the file's encoding was.
        std::fs::write(
            folder.path().join("kernel.ptx"),
            text.replace(|character: char| !character.is_ascii() || character == '\0', " "),
        )?;
        let [input, output] = ["kernel.ptx", "kernel.cubin"].map(|name| folder.path().join(name));
        let options = [
            format!("--gpu-name={chip}"),
            format!("--entry={}", self.entry.name()),
            format!("--fmad={}", self.contracts),
        ];
        let outcome =
            Command::new(program).args(options).arg(&input).arg("-o").arg(&output).output()?;
        if !outcome.status.success() {
            let complaint = String::from_utf8_lossy(&outcome.stderr);
            let first = complaint.lines().next().unwrap_or_default();
            return Err(first.split_once(": ").map_or(first, |(_, cause)| cause).into());
        }
        let cubin = std::fs::read(output)?;
        let file = object::File::parse(&*cubin)?;
        let matters = |section: &object::Section| {
            section
                .name()
                .is_ok_and(|name| name.starts_with(".text") || name.starts_with(".nv.constant"))
        };
        file.sections().filter(matters).map(|section| Ok(section.data()?.to_vec())).collect()
    }
}
