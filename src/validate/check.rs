//! Compares what a card gave with the model, whether the card is at hand or was captured.

use super::{
    Options, Random, Report,
    capture::Digests,
    column::{Part, instruction_of},
    journal::Journal,
};
use crate::{Cpu, Evidence, Instruction, Result};

/// The blocks of each sweep that are checked when not all are.
const SAMPLED_BLOCKS: usize = 2;

pub(super) struct Checker<'a> {
    pub cpu: Cpu,
    pub options: &'a Options,
    pub wanted: Box<dyn Fn(&str) -> bool>,
    pub journal: Journal,
    pub report: Report,
}

/// A block of a sweep, with the card's digest and the model's.
pub(super) type DifferingBlock = (u32, u64, u64);

impl<'a> Checker<'a> {
    pub fn new(cpu: Cpu, options: &'a Options, report: Report) -> Result<Self> {
        let wanted = Box::new(options.filter()?);
        Ok(Self { cpu, options, wanted, journal: Journal::default(), report })
    }

    /// Nothing, if it is not wanted or not modelled.
    pub fn instruction(&mut self, form: &str) -> Result<Option<Instruction>> {
        if !(self.wanted)(form) {
            return Ok(None);
        }
        let chip = self.report.chip;
        let instruction = instruction_of(chip, form)?;
        if instruction.is_none() {
            self.report.pass_over(form, format_args!("the model of {chip} lacks it"));
        }
        Ok(instruction)
    }

    pub fn cases(
        &mut self,
        instruction: &Instruction,
        part: Part,
        operands: &[Vec<u64>],
        card: &[u64],
    ) -> Result<()> {
        let model = part.of_model(self.cpu, instruction, operands)?;
        if part == Part::Result {
            self.report.count_cases(instruction, card.len());
        }
        self.report.compare(instruction, part, operands, card, &model);
        Ok(())
    }

    /// The caller reports the blocks that differ.
    pub fn sweep(
        &mut self,
        instruction: &Instruction,
        card: &Digests,
    ) -> Result<Vec<DifferingBlock>> {
        let mut blocks: Vec<_> = (0..card.sweep.blocks()).collect();
        if instruction.evidence() == Evidence::Bounded {
            // A digest cannot be held to a bound. It waits for a better model.
            blocks.clear();
        } else if !self.options.exhaustive {
            let mut random = Random::new(self.options.seed, instruction.name());
            blocks.sort_by_cached_key(|_| random.next());
            blocks.truncate(SAMPLED_BLOCKS);
        }
        let expected: Vec<_> = blocks.iter().map(|block| card.blocks[*block as usize]).collect();
        self.report.count_blocks(instruction, card.sweep, blocks.len());

        let fingerprint = expected.iter().fold(0, |sum, digest| Random(sum ^ digest).next());
        let (version, chip, simd) = (env!("CARGO_PKG_VERSION"), self.report.chip, self.cpu.simd());
        let entry = format!("{version} {chip} {simd} {} {fingerprint:016x}", card.form);
        if self.journal.holds(&entry) {
            self.report.resumed_blocks += blocks.len() as u64;
            return Ok(Vec::new());
        }
        let model = self.cpu.digests(instruction, &blocks)?;
        if model == expected {
            self.journal.record(&entry)?;
        }
        let differing = (0..blocks.len()).filter(|i| expected[*i] != model[*i]);
        Ok(differing.map(|i| (blocks[i], expected[i], model[i])).collect())
    }
}
