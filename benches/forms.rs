//! Every instruction in the registry, with the kind of work that it is and its nearest peers.

use std::collections::HashSet;

use gpufloat::{Chip, Cpu, Instruction, Mode, Type, Vendor};

use crate::{Columns, Operands, Peer};

/// Subnormals kept and flushed, each way, under each rounding. DX10_CLAMP is clear.
const MODES: [u32; 4] = [0x2f0, 0x2c1, 0x0d2, 0x0e3];

/// The kinds of work that have goals of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// f32 add, mul and fma.
    NvidiaBasic,
    /// The same, with flags.
    AmdBasic,
    /// Any other form that rounds exactly.
    Exact,
    /// An approximate function.
    NvidiaApproximate,
    /// One of AMD's.
    AmdApproximate,
    /// A matrix or dot instruction.
    Dot,
}

/// What SoftFloat and the host can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Operation {
    Add,
    Mul,
    Fma,
    Div,
    Sqrt,
    Compare,
    Min,
    CopySign,
    Integral,
    Narrow,
    Widen,
    ToInteger,
    FromInteger,
    ToLong,
    FromLong,
}

/// One instruction to time.
pub struct Form {
    /// Its chip's vendor and its name, and its MODE if that was chosen.
    pub label: String,
    /// What is timed.
    pub instruction: Instruction,
    /// Which goal it has.
    pub work: Work,
}

fn has_any(name: &str, parts: &str) -> bool {
    parts.split(' ').any(|part| name.contains(part))
}

impl Form {
    /// Each name of each vendor, on the newest chip that has it; and `ieee`'s stochastic forms.
    pub fn all() -> Vec<Self> {
        let (mut seen, mut forms) = (HashSet::new(), Vec::new());
        for chip in Vec::from_iter(Chip::all()).into_iter().rev() {
            for name in chip.instruction_names() {
                if seen.insert((chip.vendor(), name.clone())) {
                    forms.extend(Self::variants(chip, &name));
                }
            }
        }
        forms
    }

    fn variants(chip: Chip, name: &str) -> Vec<Self> {
        let (vendor, instruction) = (chip.vendor(), chip.instruction(name).unwrap());
        let is_basic =
            has_any(&name[..name.len().min(5)], "add. mul. fma.") && name.ends_with(".f32");
        let work = match vendor {
            _ if instruction.dot_shape().is_some() => Work::Dot,
            Vendor::Nvidia if has_any(name, "approx full") => Work::NvidiaApproximate,
            Vendor::Nvidia if is_basic => Work::NvidiaBasic,
            Vendor::Amd if ["v_add_f32", "v_mul_f32", "v_fma_f32"].contains(&name) => {
                let in_mode = |bits| Self {
                    label: format!("{vendor} {name} {bits:#x}"),
                    instruction: gpufloat::chip("gfx1100")
                        .and_then(|chip| chip.instruction_in(name, Mode::from_bits(bits)))
                        .unwrap(),
                    work: Work::AmdBasic,
                };
                return MODES.map(in_mode).into();
            }
            Vendor::Amd
                if has_any(name, "rcp rsq sqrt _exp_f _exp_l log sin cos fast seq_recip_f32") =>
            {
                Work::AmdApproximate
            }
            _ => Work::Exact,
        };
        let rounds = vendor == Vendor::Ieee
            && has_any(&name[..4], "add sub mul fma div sqrt cvt")
            && !name.contains(".r");
        let stochastic = rounds.then(|| chip.instruction(&name.replacen('.', ".rs.", 1)).unwrap());
        let all = [instruction].into_iter().chain(stochastic);
        all.map(|instruction| Self { label: format!("{vendor} {instruction}"), instruction, work })
            .collect()
    }

    /// The values that one case gives; for a matrix instruction, the products that it adds.
    pub fn elements_per_case(&self) -> usize {
        let count = |kind: &Type| match kind {
            Type::Packed { count, .. } => *count as usize,
            Type::Predicate => 0,
            _ => 1,
        };
        let values = self.instruction.results().iter().map(count).sum::<usize>().max(1);
        self.instruction.dot_shape().map_or(values, |shape| shape.length)
    }

    /// Its operands where nothing is hostile.
    pub fn ordinary(&self) -> Operands {
        let needs_positive = has_any(self.instruction.name(), "sqrt rsq lg2 log");
        if needs_positive { Operands::Positive } else { Operands::Ordinary }
    }

    /// Operands, and room for results, for so many elements.
    pub fn columns(&self, fill: Operands, elements: usize) -> Columns {
        let types = [self.instruction.operands(), self.instruction.results()];
        Columns::new(fill, types, elements / self.elements_per_case())
    }

    /// One slice call.
    pub fn run(&self, cpu: Cpu, columns: &mut Columns) {
        let instruction = &self.instruction;
        if !matches!(self.work, Work::NvidiaBasic | Work::AmdBasic) {
            let (operands, mut results) = columns.bytes();
            return cpu.map_bytes(instruction, &operands, &mut results).unwrap();
        }
        let ([a, b, c], results) = columns.typed::<f32, f32>();
        match (instruction.operands().len(), self.work) {
            (2, Work::NvidiaBasic) => cpu.map(instruction, (a, b), results),
            (_, Work::NvidiaBasic) => cpu.map(instruction, (a, b, c), results),
            (2, _) => cpu.map_with_flags(instruction, (a, b), results).map(drop),
            _ => cpu.map_with_flags(instruction, (a, b, c), results).map(drop),
        }
        .unwrap()
    }

    /// One scalar call for each case. It does nothing for a matrix instruction.
    pub fn call_by_call(&self, columns: &[Vec<u64>], results: &mut [u64]) {
        let instruction = &self.instruction;
        macro_rules! each {
            ($($column:ident),*) => {{
                $(let $column = &$column[..results.len()];)*
                for (i, result) in results.iter_mut().enumerate() {
                    *result = instruction.eval(($($column[i]),*)).unwrap();
                }
            }};
        }
        match columns {
            [a] => each!(a),
            [a, b] => each!(a, b),
            [a, b, c] => each!(a, b, c),
            [a, b, c, d] => each!(a, b, c, d),
            _ => {}
        }
    }

    /// SoftFloat's nearest operation.
    pub fn softfloat(&self) -> Peer {
        let (operation, bits) = self.nearest();
        Peer::softfloat(operation, bits)
    }

    /// The loops that its goal names.
    pub fn peers(&self) -> Vec<Peer> {
        if matches!(self.work, Work::NvidiaApproximate | Work::AmdApproximate) {
            return vec![Peer::exp2f()];
        }
        let (operation, bits) = self.nearest();
        [self.softfloat()].into_iter().chain(Peer::native(operation, bits)).collect()
    }

    /// The nearest plain operation, and the width of its floats.
    pub fn nearest(&self) -> (Operation, u32) {
        let (name, operands) = (self.instruction.name(), self.instruction.operands());
        let result = self.instruction.results()[0];
        let [from, to] =
            [operands[0], result].map(|kind| kind.format().map(|format| format.bits()));
        let operation = match (from, to) {
            _ if self.work == Work::Dot => return (Operation::Fma, to.unwrap_or(32)),
            _ if result == Type::Predicate => Operation::Compare,
            (None, _) if operands[0].bits() == 64 => Operation::FromLong,
            (None, _) => Operation::FromInteger,
            (_, None) if result.bits() == 64 => Operation::ToLong,
            (_, None) => Operation::ToInteger,
            _ if has_any(name, "min max med") => Operation::Min,
            _ if has_any(name, "abs neg copysign") => Operation::CopySign,
            _ if has_any(name, "fma mad mac fms fnm") => Operation::Fma,
            _ if has_any(name, "mul ldexp div_scale div_fixup preop") => Operation::Mul,
            _ if has_any(name, "div rcp recip") => Operation::Div,
            _ if has_any(name, "sqrt") => Operation::Sqrt,
            _ if has_any(name, "add sub") => Operation::Add,
            _ if to == from => Operation::Integral,
            _ if to < from => return (Operation::Narrow, from.unwrap_or(32).max(32)),
            _ if to == Some(64) => return (Operation::Widen, 32),
            _ => Operation::Widen,
        };
        (operation, from.or(to).unwrap_or(32))
    }
}
