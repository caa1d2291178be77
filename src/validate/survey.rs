//! Which of the models a card resembles, seen through a shader compiler.

use std::fmt;

use serde::Serialize;

use super::{Options, Progress, cases};
use crate::{Chip, Cpu, Error, ErrorKind, Format::F32, Result, Type, gpu::Wgpu, query::Table};

/// A name, the WGSL, and the forms of `ieee`, of NVIDIA and of AMD that it might become.
type Operation = (&'static str, &'static str, [&'static str; 3]);

#[rustfmt::skip]
const OPERATIONS: &[Operation] = &[
    ("add", "a + b", ["add.f32", "add.f32 add.ftz.f32", "v_add_f32"]),
    ("mul", "a * b", ["mul.f32", "mul.f32 mul.ftz.f32", "v_mul_f32"]),
    ("fma", "fma(a, b, c)", ["fma.f32", "fma.rn.f32 fma.rn.ftz.f32", "v_fma_f32 v_mad_f32"]),
    ("div", "a / b", ["div.f32", "div.rn.f32 div.full.f32 div.full.ftz.f32 div.approx.ftz.f32", "seq_div_f32 seq_div_fast_f32"]),
    ("rcp", "1.0 / a", ["", "rcp.rn.f32 rcp.approx.f32 rcp.approx.ftz.f32", "v_rcp_f32"]),
    ("rsqrt", "inverseSqrt(a)", ["", "rsqrt.approx.f32 rsqrt.approx.ftz.f32", "v_rsq_f32"]),
    ("sqrt", "sqrt(a)", ["sqrt.f32", "sqrt.rn.f32 sqrt.approx.f32 sqrt.approx.ftz.f32", "v_sqrt_f32"]),
    ("exp2", "exp2(a)", ["", "ex2.approx.f32 ex2.approx.ftz.f32", "v_exp_f32"]),
    ("log2", "log2(a)", ["", "lg2.approx.f32 lg2.approx.ftz.f32", "v_log_f32"]),
    ("fract", "fract(a)", ["", "", "v_fract_f32"]),
    ("trunc", "trunc(a)", ["cvt.rzi.f32.f32", "cvt.rzi.f32.f32 cvt.rzi.ftz.f32.f32", "v_trunc_f32"]),
    ("min", "min(a, b)", ["min.f32", "min.f32 min.ftz.f32", "v_min_f32"]),
    ("max", "max(a, b)", ["max.f32", "max.f32 max.ftz.f32", "v_max_f32"]),
    ("pack f16", "pack2x16float(vec2(a, b)) & 0xffffu", ["cvt.f16.f32 cvt.rz.f16.f32", "cvt.rn.f16.f32", "v_cvt_f16_f32"]),
];

/// Each model: the chip, its MODE, and which list of forms is its own.
const MODELS: [(&str, Option<&str>, usize); 6] = [
    ("ieee", None, 0),
    ("sm_90", None, 1),
    ("gfx600", Some("0x1c0"), 2),
    ("gfx1100", Some("0x1c0"), 2),
    ("gfx1100", Some("0x1f0"), 2),
    ("gfx1201", Some("0xf0"), 2),
];

/// How often a card gave each model's bits. A compiler stands in between, so this is no evidence
/// about the models.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Survey {
    /// What its driver calls the card.
    pub card: String,
    /// The driver.
    pub driver: String,
    /// For each operation, each model; the closest first.
    pub resemblances: Vec<Resemblance>,
}

/// One operation of the card, beside one model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Resemblance {
    /// The operation.
    pub operation: &'static str,
    /// The model's chip.
    pub chip: Chip,
    /// Its MODE, if it has one.
    pub mode: Option<&'static str>,
    /// Its instruction.
    pub instruction: String,
    /// All the cases.
    pub cases: u64,
    /// Those with the very same bits.
    pub matches: u64,
    /// The cases whose operands and modelled result are normal, where WGSL promises the most.
    pub ordinary_cases: u64,
    /// Those of them with the very same bits.
    pub ordinary_matches: u64,
}

/// Runs what WGSL reaches on the card, and compares it with every model that it might be.
pub fn survey(
    gpu: &Wgpu,
    cpu: Cpu,
    options: &Options,
    mut progress: impl FnMut(Progress),
) -> Result<Survey> {
    let wanted = options.filter()?;
    let operations: Vec<_> = OPERATIONS.iter().filter(|(name, ..)| wanted(name)).collect();
    if operations.is_empty() {
        let names: Vec<_> = OPERATIONS.iter().map(|(name, ..)| *name).collect();
        return Err(Error::new(
            ErrorKind::UnknownName,
            format!("nothing was checked: the operations are {}", names.join(", ")),
        ));
    }
    let mut resemblances = Vec::new();
    for (done, operation) in operations.iter().enumerate() {
        progress(Progress { done, total: operations.len(), current: operation.0 });
        resemblances.extend(compare(gpu, cpu, options, operation)?);
    }
    Ok(Survey { card: gpu.name().into(), driver: gpu.driver(), resemblances })
}

fn compare(
    gpu: &Wgpu,
    cpu: Cpu,
    options: &Options,
    (operation, wgsl, forms): &Operation,
) -> Result<Vec<Resemblance>> {
    let mut models = Vec::new();
    for (chip, mode, list) in MODELS {
        let chip: crate::Chip = chip.parse()?;
        let mode = mode.map(|mode| crate::Mode::parse(chip, mode)).transpose()?;
        // Not every generation has every form.
        for instruction in
            forms[list].split_whitespace().flat_map(|form| chip.find(form, mode)).flatten()
        {
            let (cases, matches, ordinary_cases, ordinary_matches) = Default::default();
            let name = instruction.name().into();
            let tally = Resemblance {
                operation,
                chip,
                mode,
                instruction: name,
                cases,
                matches,
                ordinary_cases,
                ordinary_matches,
            };
            models.push((instruction, tally));
        }
    }
    let types = vec![Type::Float(F32); models[0].0.operands().len()];
    let every_input = (0..1 << 12).map(|high| vec![(high << 20..(high + 1) << 20).collect()]);
    let batches: Box<dyn Iterator<Item = Vec<Vec<u64>>>> = match types.len() {
        1 if options.exhaustive => Box::new(every_input),
        _ => Box::new([cases::columns(&types, super::RANDOM_CASES, options.seed)].into_iter()),
    };
    for columns in batches {
        let case = |i: usize| {
            [0, 1, 2].map(|operand| columns.get(operand).map_or(0, |column| column[i] as u32))
        };
        let theirs = gpu.run(wgsl, &(0..columns[0].len()).map(case).collect::<Vec<_>>())?;
        for (instruction, tally) in &mut models {
            let format = instruction.results()[0].format().unwrap_or(F32);
            for (i, ours) in cpu.map_bits(instruction, &columns)?[0].iter().enumerate() {
                let is_normal =
                    |format, bits| crate::Float::new(format, bits).class() == crate::Class::Normal;
                let ordinary = is_normal(format, *ours)
                    && columns.iter().all(|column| is_normal(F32, column[i]));
                let same = *ours == u64::from(theirs[i]);
                tally.cases += 1;
                tally.matches += u64::from(same);
                tally.ordinary_cases += u64::from(ordinary);
                tally.ordinary_matches += u64::from(ordinary && same);
            }
        }
    }
    let mut tallies: Vec<_> = models.into_iter().map(|(_, tally)| tally).collect();
    tallies.sort_by_key(|tally| std::cmp::Reverse(tally.matches));
    Ok(tallies)
}

impl fmt::Display for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(&[
            "operation",
            "chip",
            "mode",
            "instruction",
            "same bits",
            "on normal values",
        ]);
        // Rounded down, so that only a full match shows as 100%.
        let share = |part: u64, whole: u64| {
            format!("{:.2}% of {whole}", (part * 10_000 / whole.max(1)) as f64 / 100.0)
        };
        for row in &self.resemblances {
            let (all, ordinary) =
                (share(row.matches, row.cases), share(row.ordinary_matches, row.ordinary_cases));
            table.row(&[
                &row.operation,
                &row.chip,
                &row.mode.unwrap_or_default(),
                &row.instruction,
                &all,
                &ordinary,
            ]);
        }
        writeln!(f, "{table}\ncard    {}\ndriver  {}", self.card, self.driver)?;
        writeln!(
            f,
            "\nA shader compiler stands in between, so this is no evidence for or against a model."
        )
    }
}
