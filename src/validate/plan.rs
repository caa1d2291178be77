//! What a live run asks of a card, and in which order.

use super::{Options, RANDOM_CASES};
use crate::{
    Chip, Error, ErrorKind, Format, Instruction, Mode, Result, Sweep, Type, Vendor, cases,
};

/// Between them, these give each field of MODE every value, but for the traps. Only the first has `dx10_clamp`,
/// under which no flags are recorded.
const MODES: [u32; 5] = [0x3f0, 0x2f0, 0x005, 0x25a, 0x80_02af];
const BRIEF_RANDOM_CASES: usize = 256;
/// The cases of a matrix instruction are long, and none compresses.
const BRIEF_LONG_CASES: usize = 512;
const APPROXIMATE: [&str; 9] = ["approx", "full", "rcp", "rsq", "sqrt", "exp", "log", "sin", "cos"];

pub(super) struct Plan {
    /// The forms, by the types of their operands.
    pub groups: Vec<Vec<Instruction>>,
    /// The shortest come first, and then the approximate units, of which manuals say least.
    pub sweeps: Vec<Instruction>,
}

fn is_approximate(instruction: &Instruction) -> bool {
    instruction.name().split(['.', '_']).any(|word| APPROXIMATE.contains(&word))
}

/// A sweep that does not cover every input is worth its time only where the rest matters little: to a
/// conversion that packs two values, and to a unit that looks at the top of an f64.
fn is_worth_sweeping(instruction: &Instruction) -> bool {
    match Sweep::of(instruction) {
        Ok(Sweep::A32A32) => {
            instruction.operands() == [Type::Float(Format::F32); 2]
                && matches!(instruction.results()[0], Type::Packed { .. })
        }
        Ok(Sweep::Hi32) => {
            is_approximate(instruction)
                && (instruction.name().contains("approx")
                    || instruction.stand_in_warning().is_some())
        }
        sweep => sweep.is_ok(),
    }
}

fn modes(chip: Chip, options: &Options) -> Result<Vec<Option<Mode>>> {
    if let Some(text) = &options.mode {
        return Ok(vec![Some(Mode::parse(chip, text)?)]);
    } else if chip.vendor() != Vendor::Amd {
        return Ok(vec![None]);
    }
    let absent = chip.absent_mode_bits()?;
    let mut modes = MODES.map(|bits| Some(Mode::from_bits(bits & !absent))).to_vec();
    modes.dedup();
    Ok(modes)
}

impl Plan {
    pub fn new(chip: Chip, options: &Options) -> Result<Self> {
        let (wanted, modes) = (options.filter()?, modes(chip, options)?);
        let (mut groups, mut sweeps) = (Vec::<Vec<Instruction>>::new(), Vec::new());
        for name in chip.instruction_names().iter().filter(|name| wanted(name)) {
            let forms = modes.iter().filter_map(|mode| chip.find(name, *mode).transpose());
            let mut forms = forms.collect::<Result<Vec<_>>>()?;
            if forms[0].dot_shape().is_some() {
                forms.truncate(1);
            }
            if (options.exhaustive || options.is_brief) && is_worth_sweeping(&forms[0]) {
                sweeps.push(forms[0].clone());
            }
            match groups.iter_mut().find(|group| group[0].operands() == forms[0].operands()) {
                Some(group) => group.extend(forms),
                None => groups.push(forms),
            }
        }
        if groups.is_empty() {
            let message = format!("nothing was checked: no instruction of {chip} fits the pattern");
            return Err(Error::new(ErrorKind::UnknownName, message));
        }
        sweeps.sort_by_key(|it| (Sweep::of(it).ok() != Some(Sweep::A16), !is_approximate(it)));
        Ok(Self { groups, sweeps })
    }

    pub fn cases(types: &[Type], options: &Options) -> Vec<Vec<u64>> {
        let random = if options.is_brief { BRIEF_RANDOM_CASES } else { RANDOM_CASES };
        let of_long = (options.is_brief && types.len() > 4).then_some(BRIEF_LONG_CASES);
        let most = options.most_cases.map(usize::from).or(of_long).unwrap_or(usize::MAX);
        // An even step would miss half the corners of the last operand.
        let thinned = |column: Vec<u64>| {
            let step = column.len().div_ceil(most) | 1;
            column.into_iter().step_by(step).collect()
        };
        cases::columns(types, random, options.seed).into_iter().map(thinned).collect()
    }
}
