//! The operations that WGSL reaches, and the models that a card's results are compared with.
//! Whoever has the card runs the shaders: wgpu, or a browser.

use serde::Serialize;

use crate::{
    Chip, Class, Cpu, Error, ErrorKind, Float, Format::F32, Instruction, Mode, Result, cases,
    sorted::sorted_by_key,
};

/// How many random cases follow the corners.
const RANDOM_CASES: usize = 8192;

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

/// One operation of WGSL, and how often a card has given the bits of each model that it might be.
#[derive(Clone, Debug)]
pub struct Trial {
    operation: &'static Operation,
    models: Vec<(Instruction, Resemblance)>,
}

impl Trial {
    /// The cases in one workgroup of a shader.
    pub const WORKGROUP: usize = 64;

    /// One for each operation, with nothing recorded.
    pub fn all() -> Result<Vec<Self>> {
        OPERATIONS.iter().map(Self::new).collect()
    }

    fn new(operation: &'static Operation) -> Result<Self> {
        let (name, _, forms) = operation;
        let mut models = Vec::new();
        for (chip, mode, list) in MODELS {
            let chip: Chip = chip.parse()?;
            let register = mode.map(|mode| Mode::parse(chip, mode)).transpose()?;
            // Not every generation has every form.
            let found = forms[list].split_whitespace().flat_map(|form| chip.find(form, register));
            for instruction in found.flatten() {
                let tally = Resemblance {
                    operation: name,
                    chip,
                    mode,
                    instruction: instruction.name().into(),
                    cases: 0,
                    matches: 0,
                    ordinary_cases: 0,
                    ordinary_matches: 0,
                };
                models.push((instruction, tally));
            }
        }
        Ok(Self { operation, models })
    }

    /// The operation's name.
    pub fn name(&self) -> &'static str {
        self.operation.0
    }

    /// How many operands it takes.
    pub fn arity(&self) -> usize {
        self.models[0].0.operands().len()
    }

    /// A compute shader that reads cases from binding 0, and writes a word for each to binding 1.
    pub fn shader(&self) -> String {
        let (workgroup, expression) = (Self::WORKGROUP, self.operation.1);
        format!(
            "@group(0) @binding(0) var<storage, read> cases: array<array<u32, 3>>;
             @group(0) @binding(1) var<storage, read_write> results: array<u32>;
             @compute @workgroup_size({workgroup})
             fn main(@builtin(global_invocation_id) id: vec3<u32>) {{
                 if id.x >= arrayLength(&results) {{ return; }}
                 let a = bitcast<f32>(cases[id.x][0]);
                 let b = bitcast<f32>(cases[id.x][1]);
                 let c = bitcast<f32>(cases[id.x][2]);
                 results[id.x] = bitcast<u32>({expression});
             }}"
        )
    }

    /// Corners crossed, then seeded random operands.
    pub fn cases(&self, seed: u64) -> Vec<[u32; 3]> {
        let columns = cases::columns(self.models[0].0.operands(), RANDOM_CASES, seed);
        let case = |i: usize| {
            [0, 1, 2].map(|operand| columns.get(operand).map_or(0, |column| column[i] as u32))
        };
        (0..columns[0].len()).map(case).collect()
    }

    /// Compares what the shader gave for these cases with every model.
    pub fn record(&mut self, cpu: Cpu, cases: &[[u32; 3]], results: &[u32]) -> Result<()> {
        if results.len() != cases.len() {
            let message = format!("there are {} results for {} cases", results.len(), cases.len());
            return Err(Error::new(ErrorKind::BadOperands, message));
        }
        let column = |i: usize| Vec::from_iter(cases.iter().map(|case| u64::from(case[i])));
        let columns = Vec::from_iter((0..self.arity()).map(column));
        let is_normal = |format, bits| Float::new(format, bits).class() == Class::Normal;
        for (instruction, tally) in &mut self.models {
            let format = instruction.results()[0].format().unwrap_or(F32);
            for (i, ours) in cpu.map_bits(instruction, &columns)?[0].iter().enumerate() {
                let ordinary = is_normal(format, *ours)
                    && columns.iter().all(|column| is_normal(F32, column[i]));
                let same = *ours == u64::from(results[i]);
                tally.cases += 1;
                tally.matches += u64::from(same);
                tally.ordinary_cases += u64::from(ordinary);
                tally.ordinary_matches += u64::from(ordinary && same);
            }
        }
        Ok(())
    }

    /// The closest first.
    pub(in crate::query) fn resemblances(&self) -> Vec<Resemblance> {
        let tallies = Vec::from_iter(self.models.iter().map(|(_, tally)| tally.clone()));
        sorted_by_key(tallies, |tally| std::cmp::Reverse(tally.matches))
    }
}
