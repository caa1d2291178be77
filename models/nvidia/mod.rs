//! NVIDIA's chips, as PTX shows them. They have no mode register and no flags.

mod approximate;
mod arithmetic;
mod atomic;
mod chips;
mod compare;
mod convert;
pub(crate) mod intrinsics;
mod language;
mod mufu;
mod presets;
mod rows;
mod stochastic;
mod tensor;
pub(super) mod unmodelled;

use std::collections::HashSet;

pub(super) use chips::{CHIPS, NAMING, WITHOUT_TENSOR_CORES};
pub(super) use language::LANGUAGE;
use rows::{Basis, ROWS, Row};

use super::ptx_syntax::{Form, Pattern, Request};
use crate::{
    Evidence, Format, Instruction, Type,
    isa::{Circuit, Wire},
    unit::{Clamp, Nans, Prefer},
};

/// The compute capability whose results were captured.
const MEASURED: u32 = 90;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Target {
    pub sm: u32,
    /// Whether it ends in `a` or `f`, and so has instructions that later chips may lack.
    specific: bool,
    /// Whether it ends in `a`, and so has instructions that the rest of its family may lack.
    is_of_one_chip: bool,
    pub has_tensor_cores: bool,
}

impl Target {
    fn rows(self) -> impl Iterator<Item = &'static Row> {
        ROWS.iter().filter(move |row| self.sm >= row.since && (row.is_on)(self))
    }

    pub fn find(self, text: &str) -> Option<Instruction> {
        if text.to_ascii_lowercase().contains("mma") {
            return self.find_matrix(text);
        }
        // Before sm_70, the unit takes its angle in a form of its own.
        if let Some(circuit) = approximate::of_turns(text).filter(|_| self.sm >= 70) {
            return Some(Instruction::new(
                text.into(),
                circuit,
                (Evidence::Inferred, "the last step of sm_90's `sin.approx` and `cos.approx`"),
            ));
        }
        let request = Request::new(text);
        self.rows().find_map(|row| {
            let form = Pattern(row.pattern).matching(&request)?;
            let circuit = Circuit { meaning: form.meaning(), ..(row.build)(&form) };
            let evidence = self.evidence(row.basis, &circuit);
            Some(Instruction::new(form.name(), circuit, evidence))
        })
    }

    pub fn names(self) -> Vec<String> {
        let mut seen = HashSet::new();
        let forms = self.rows().flat_map(|row| Pattern(row.pattern).forms(true));
        let scalar = forms.map(|form| form.name()).filter(|name| seen.insert(name.clone()));
        scalar.chain(self.matrix_names()).collect()
    }

    /// The captures sweep whatever can be swept; a test holds this rule to them.
    fn evidence(self, basis: Basis, circuit: &Circuit) -> (Evidence, &'static str) {
        match (basis, &circuit.operands[..], circuit.results[0]) {
            (Basis::Uncaptured(evidence), ..) => evidence,
            (Basis::CapturesFrom(sm, older), ..) if self.sm < sm => older,
            _ if self.sm != MEASURED => (Evidence::Inferred, "carried over from sm_90"),
            (_, [Type::Float(Format::F32), _], Type::Packed { .. }) => (
                Evidence::Exhaustive,
                "equals an H200 on every f32 in both halves at once, and on mixed samples",
            ),
            (_, operands, _) if is_swept(operands) => {
                (Evidence::Exhaustive, "equals an H200 on every input")
            }
            _ => (Evidence::Sampled, "equals every result captured from an H200"),
        }
    }
}

fn is_swept(operands: &[Type]) -> bool {
    let bits: u32 = operands.iter().map(|kind| kind.bits()).sum();
    bits <= if matches!(operands[0], Type::Packed { .. }) { 16 } else { 32 }
}

/// Below f64, every NaN result is the positive pattern of all ones. f64 keeps payloads.
fn nans(format: Format) -> Nans {
    match format {
        Format::F64 => Nans { default: 0xfff8_0000_0000_0000, prefer: Prefer::B, quiet: true },
        _ => Nans::always(format.layout().magnitude),
    }
}

/// `.sat` limits a result to [+0, 1] and turns NaN into +0; `.relu` only turns negatives into +0.
fn limit(circuit: &mut Circuit, form: &Form, result: Wire) -> Wire {
    let layout = *form.result_format().layout();
    if form.has("sat") {
        circuit.step(Clamp::unit_interval(layout, false), &[result])
    } else if form.has("relu") {
        circuit.step(Clamp { layout, upper: layout.largest, keeps_nan: true }, &[result])
    } else {
        result
    }
}
