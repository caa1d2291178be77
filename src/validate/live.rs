//! Checks a model against a card that is at hand.

use std::{sync::atomic::Ordering::Relaxed, time::Instant};

use super::{
    Options, Progress, Report,
    capture::{Digests, Vectors},
    check::Checker,
    column::Part,
    plan::Plan,
    report::EXAMPLES_PER_FORM,
    save::Folder,
};
use crate::{
    Cpu, Error, ErrorKind, Evaluator, Instruction, Result, Sweep, bulk::results_of, gpu::Card,
};

/// Runs every instruction of the card's model on `device` and on `cpu`, and compares the bits.
///
/// A form that the device refuses is passed over. Any other error ends the run, and so does
/// [`Options::stop`]; what was captured by then is kept.
pub fn live(
    card: &Card,
    device: &dyn Evaluator,
    cpu: Cpu,
    options: &Options,
    mut progress: impl FnMut(Progress),
) -> Result<Report> {
    let started = Instant::now();
    let mut checker = Checker::new(cpu, options, Report::new(card.chip, card.name.clone()))?;
    let plan = Plan::new(card.chip, options)?;
    checker.report.card = Some(card.clone());
    let open = |path| Folder::open(path, card, &mut checker, &mut progress);
    let folder = options.save.as_deref().map(open).transpose()?;
    let total = plan.groups.iter().map(Vec::len).sum::<usize>() + plan.sweeps.len();
    let mut run = Run { device, checker, folder, started, progress: &mut progress, done: 0, total };

    let outcome = (plan.groups.iter().try_for_each(|group| run.group(group)))
        .and_then(|()| plan.sweeps.iter().try_for_each(|instruction| run.sweep(instruction)));
    let Run { checker: Checker { report, .. }, folder, .. } = run;
    let outcome = match (outcome, report.passed_over.first()) {
        (Ok(()), Some(first)) if report.cases == 0 => Err(Error::new(
            ErrorKind::Unsupported,
            format!("nothing was checked: {}", first.reason),
        )),
        (outcome, _) => outcome,
    };
    match folder {
        Some(folder) => folder.close(&report, outcome),
        None => outcome.map_err(|error| report.cut_short(&error, "")),
    }
    .map(|()| report)
}

struct Run<'a> {
    device: &'a dyn Evaluator,
    checker: Checker<'a>,
    folder: Option<Folder>,
    started: Instant,
    progress: &'a mut dyn FnMut(Progress),
    done: usize,
    total: usize,
}

impl Run<'_> {
    /// Puts a question to the card, unless there is a reason to pass it over.
    fn ask<T>(
        &mut self,
        subject: &str,
        question: impl FnOnce(&dyn Evaluator) -> Result<T>,
    ) -> Result<Option<T>> {
        let Checker { options, report, .. } = &mut self.checker;
        (self.progress)(Progress { done: self.done, total: self.total, current: subject });
        if options.stop.load(Relaxed) {
            return Err(Error::new(ErrorKind::Fault, "the run was interrupted"));
        }
        let answer = match &mut self.folder {
            _ if options.time_limit.is_some_and(|limit| self.started.elapsed() > limit) => {
                Err(Error::new(ErrorKind::Unsupported, "the time ran out"))
            }
            Some(folder) => folder.attempt(subject, || question(self.device)),
            None => question(self.device),
        };
        match answer {
            Err(error) if error.kind() == ErrorKind::Unsupported => {
                report.pass_over(subject, error)
            }
            answer => return answer.map(Some).map_err(|error| error.at(subject)),
        }
        Ok(None)
    }

    /// Forms with the same types of operands share their cases, and a file.
    fn group(&mut self, forms: &[Instruction]) -> Result<()> {
        let types = forms[0].operands();
        let mut vectors = Vectors::of(Plan::cases(types, self.checker.options));
        let outcome =
            forms.iter().try_for_each(|instruction| self.cases(instruction, &mut vectors));
        let chip = self.checker.report.chip;
        self.folder.iter().try_for_each(|folder| folder.add_vectors(chip, types, &vectors))?;
        outcome
    }

    fn cases(&mut self, instruction: &Instruction, vectors: &mut Vectors) -> Result<()> {
        let form = self.checker.report.chip.form_of(instruction);
        self.done += 1;
        if self.checker.report.has_cases(&form) {
            return Ok(());
        }
        let operands = Vec::from_iter(vectors.operands.iter().map(Vec::as_slice));
        let columns = self.ask(&form, |device| {
            let results = results_of(device, instruction, &operands)?;
            let mut columns =
                Vec::from_iter([Part::Result, Part::SecondResult].into_iter().zip(results));
            if instruction.dot_shape().is_none()
                && let Some(flags) = device.flags(instruction, &operands)?
            {
                columns.push((Part::Flags, flags.iter().map(|it| it.bits().into()).collect()));
            }
            Ok(columns)
        })?;
        for (part, column) in columns.into_iter().flatten() {
            self.checker.cases(instruction, part, &vectors.operands, &column)?;
            vectors.forms.extend(self.folder.is_some().then(|| (format!("{form}{part}"), column)));
        }
        Ok(())
    }

    fn sweep(&mut self, instruction: &Instruction) -> Result<()> {
        let (report, sweep) = (&self.checker.report, Sweep::of(instruction)?);
        let form = report.chip.form_of(instruction);
        self.done += 1;
        // What could not run on a few cases will not on all.
        if !report.has_cases(&form) || report.has_sweep(&form) {
            return Ok(());
        }
        let all = Vec::from_iter(0..sweep.blocks());
        let blocks =
            self.ask(&format!("the sweep of {form}"), |it| it.digests(instruction, &all))?;
        let Some(digests) = blocks.map(|blocks| Digests { form, sweep, blocks }) else {
            return Ok(());
        };
        self.folder.iter().try_for_each(|folder| folder.add_digests(&digests))?;
        let differing = self.checker.sweep(instruction, &digests)?;
        for (earlier, block) in differing.into_iter().enumerate() {
            let narrowed =
                (earlier < EXAMPLES_PER_FORM).then(|| self.narrow(instruction, sweep, block.0));
            if !matches!(narrowed, Some(Ok(true))) {
                self.checker.report.block_differs(instruction, block);
            }
            narrowed.transpose()?;
        }
        Ok(())
    }

    /// Reports the first input of a block on which the two differ, and says whether there was one.
    fn narrow(&mut self, instruction: &Instruction, sweep: Sweep, block: u32) -> Result<bool> {
        for operands in sweep.pieces(block).map(|indices| sweep.columns(indices)) {
            let columns = Vec::from_iter(operands.iter().map(Vec::as_slice));
            let theirs = results_of(self.device, instruction, &columns)?.swap_remove(0);
            let ours = Part::Result.of_model(self.checker.cpu, instruction, &operands)?;
            if let Some(case) = (0..ours.len()).find(|case| theirs[*case] != ours[*case]) {
                self.checker.report.compare(
                    instruction,
                    Part::Result,
                    &operands,
                    &theirs[..=case],
                    &ours,
                );
                return Ok(true);
            }
        }
        Ok(false)
    }
}
