//! Checks a model against a card that is at hand.

use super::{
    Options, Progress, Report,
    capture::{Digests, Vectors},
    cases,
    report::EXAMPLES_PER_FORM,
    save::Saving,
};
use crate::{Cpu, Error, ErrorKind, Evaluator, Evidence, Instruction, Result, Sweep, gpu::Card};

/// Runs every instruction of the card's model on `device` and on `cpu`, and compares the bits.
pub fn live(
    card: &Card,
    device: &dyn Evaluator,
    cpu: Cpu,
    options: &Options,
    mut progress: impl FnMut(Progress),
) -> Result<Report> {
    let wanted = options.filter()?;
    let names: Vec<_> =
        card.chip.instruction_names().into_iter().filter(|name| wanted(name)).collect();
    if names.is_empty() {
        return Err(Error::new(
            ErrorKind::UnknownName,
            format!("nothing was checked: no instruction of {} fits the pattern", card.chip),
        ));
    }
    let saving = options.save.as_deref().map(Saving::begin).transpose()?;
    let mut report = Report::new(card.chip, card.name.clone());
    report.card = Some(card.clone());
    let (mut all_vectors, mut all_digests) = (Vec::<(_, Vectors)>::new(), Vec::new());
    for (done, name) in names.iter().enumerate() {
        progress(Progress { done, total: names.len(), current: name });
        let instruction = card.chip.instruction(name)?;
        let types = instruction.operands();
        let index = all_vectors.iter().position(|(known, _)| known == types).unwrap_or_else(|| {
            all_vectors.push((
                types.to_vec(),
                Vectors::of(cases::columns(types, super::RANDOM_CASES, options.seed)),
            ));
            all_vectors.len() - 1
        });
        let vectors = &mut all_vectors[index].1;
        let [theirs, ours] = match both(device, cpu, &instruction, &vectors.operands) {
            Err(error)
                if error.kind() == ErrorKind::Unsupported && instruction.dot_shape().is_some() =>
            {
                report.pass_over(name, error);
                continue;
            }
            results => results?,
        };
        report.count(&instruction, theirs.len() as u64);
        report.compare(&instruction, &vectors.operands, &theirs, &ours);
        vectors.forms.extend(saving.is_some().then(|| (name.clone(), theirs)));

        let bits: u32 = types.iter().map(|kind| kind.bits()).sum();
        let sweepable = bits <= 32
            || crate::chip("sm_90")?
                .instruction(name)
                .is_ok_and(|known| known.evidence() == Evidence::Exhaustive);
        if let (true, Ok(sweep)) = (options.exhaustive && sweepable, Sweep::of(&instruction)) {
            let blocks = compare_sweep(device, cpu, &instruction, sweep, &mut report)?;
            all_digests.push(Digests { form: name.clone(), sweep, blocks });
        }
    }
    if let (0, Some(first)) = (report.cases, report.passed_over.first()) {
        return Err(Error::new(
            ErrorKind::Unsupported,
            format!("nothing was checked: {}", first.reason),
        ));
    }
    if let Some(saving) = saving {
        saving.finish(card, options.seed, &all_vectors, &all_digests)?;
    }
    Ok(report)
}

/// The card's results, and the model's.
fn both(
    device: &dyn Evaluator,
    cpu: Cpu,
    instruction: &Instruction,
    operands: &[Vec<u64>],
) -> Result<[Vec<u64>; 2]> {
    let operands: Vec<_> = operands.iter().map(Vec::as_slice).collect();
    Ok([
        crate::bulk::results_of(device, instruction, &operands)?.swap_remove(0),
        cpu.map_bits(instruction, &operands)?.swap_remove(0),
    ])
}

/// Gives the card's digests.
fn compare_sweep(
    device: &dyn Evaluator,
    cpu: Cpu,
    instruction: &Instruction,
    sweep: Sweep,
    report: &mut Report,
) -> Result<Vec<u64>> {
    let blocks: Vec<_> = (0..sweep.blocks()).collect();
    let (theirs, ours) =
        (device.digests(instruction, &blocks)?, cpu.digests(instruction, &blocks)?);
    report.count_blocks(instruction, sweep, blocks.len());
    for (earlier, block) in
        (0..blocks.len()).filter(|block| theirs[*block] != ours[*block]).enumerate()
    {
        if earlier >= EXAMPLES_PER_FORM
            || !find_mismatches(device, cpu, instruction, sweep, blocks[block], report)?
        {
            report.block_differs(instruction, blocks[block], theirs[block], ours[block]);
        }
    }
    Ok(theirs)
}

/// Reports the first input of a block on which the two differ, and says whether there was one.
fn find_mismatches(
    device: &dyn Evaluator,
    cpu: Cpu,
    instruction: &Instruction,
    sweep: Sweep,
    block: u32,
    report: &mut Report,
) -> Result<bool> {
    for operands in sweep.pieces(block).map(|indices| sweep.columns(indices)) {
        let [theirs, ours] = both(device, cpu, instruction, &operands)?;
        if let Some(case) = (0..ours.len()).find(|case| theirs[*case] != ours[*case]) {
            report.compare(instruction, &operands, &theirs[..=case], &ours);
            return Ok(true);
        }
    }
    Ok(false)
}
