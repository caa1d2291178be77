//! ptxas fuses a `mul` that names no rounding, if every use of its product is an `add` or a `sub`
//! that names none either.

use std::collections::{BTreeSet, HashMap};

use super::{
    integer::Function,
    kernel::{Action, Kernel, Operation, Register},
};
use crate::{Chip, Instruction, Result, Type};

/// The mnemonic, and the rest of the name, of an operation that may be fused.
fn loose(operation: &Operation) -> Option<(&str, &str, Type)> {
    let Action::Float(instruction, _) = &operation.action else { return None };
    let (mnemonic, rest) = instruction.name().split_once('.')?;
    let is_loose = matches!(mnemonic, "mul" | "add" | "sub") && !rest.starts_with('r');
    is_loose.then(|| (mnemonic, rest, instruction.results()[0]))
}

/// It gives the lines of each product and sum that were fused.
pub(super) fn fuse(chip: Chip, kernel: &mut Kernel) -> Result<Vec<(usize, usize)>> {
    let flow = Flow::of(kernel);
    let (mut fused, mut saves) = (Vec::new(), HashMap::new());
    for index in 0..kernel.operations.len() {
        let product = &kernel.operations[index];
        let (Some(("mul", modifiers, kind)), Some(register)) = (loose(product), product.output)
        else {
            continue;
        };
        let Some(uses) = flow.uses(kernel, index, register).filter(|_| !modifiers.contains("sat"))
        else {
            continue;
        };
        let sum_of = |place: &usize| {
            loose(&kernel.operations[*place]).filter(|(mnemonic, rest, _)| {
                *mnemonic != "mul" && rest.replace("sat.", "") == modifiers
            })
        };
        // A sum that was fused with another product already has this one as its addend.
        let is_taken = |place: &usize| fused.iter().any(|(_, sum)| sum == place);
        if !uses.iter().all(|place| sum_of(place).is_some() || is_taken(place)) {
            continue;
        }
        let (mut plans, mut is_needed) = (Vec::new(), false);
        for place in &uses {
            let inputs = &kernel.operations[*place].inputs;
            let Some((mnemonic, rest, _)) = sum_of(place) else {
                is_needed = true;
                continue;
            };
            is_needed |= inputs[0] == inputs[1];
            let (sign, is_first) =
                (if mnemonic == "sub" { signs(kind) } else { 0 }, inputs[0] == register);
            let flips = if is_first { [0, 0, sign, 0] } else { [sign, 0, 0, 0] };
            plans.push((
                *place,
                chip.instruction(&format!("fma.rn.{rest}"))?,
                flips,
                inputs[usize::from(is_first)],
            ));
        }
        if plans.is_empty() {
            continue;
        }
        let factors = [0; 2].map(|zero| kernel.register(zero));
        for (place, fma, flips, addend) in plans {
            replace(
                &mut kernel.operations[place],
                fma,
                flips,
                vec![factors[0], factors[1], addend],
            );
            fused.push((index, place));
        }
        saves.insert(index, (factors, kind, is_needed));
    }
    let lines = fused
        .iter()
        .map(|(product, sum)| (kernel.operations[*product].line, kernel.operations[*sum].line));
    let lines = BTreeSet::from_iter(lines).into_iter().collect();
    save_factors(kernel, &saves);
    Ok(lines)
}

fn signs(kind: Type) -> u64 {
    kind.elements().map(|(element, shift)| 1 << (shift + element.bits() - 1)).sum()
}

fn replace(sum: &mut Operation, fma: Instruction, flips: [u64; 4], inputs: Vec<Register>) {
    (sum.action, sum.inputs) = (Action::Float(fma, flips), inputs);
}

/// Each fused product gives way to copies of its factors, since those may change before the sum.
fn save_factors(kernel: &mut Kernel, saves: &HashMap<usize, ([Register; 2], Type, bool)>) {
    let mut moved_to = Vec::new();
    for (index, operation) in std::mem::take(&mut kernel.operations).into_iter().enumerate() {
        moved_to.push(kernel.operations.len());
        if let Some((factors, kind, is_needed)) = saves.get(&index) {
            for (copy, factor) in factors.iter().zip(&operation.inputs) {
                let action = Action::Integer(
                    Function::named("mov", kind.integer()).expect("any type can be moved"),
                );
                kernel.operations.push(Operation {
                    line: operation.line,
                    action,
                    output: Some(*copy),
                    inputs: vec![*factor],
                });
            }
            if !is_needed {
                continue;
            }
        }
        kernel.operations.push(operation);
    }
    moved_to.push(kernel.operations.len());
    kernel.labels.iter_mut().for_each(|place| *place = moved_to[*place]);
}

/// The operations that write and that read each register, in order.
struct Flow {
    writers: Vec<Vec<usize>>,
    readers: Vec<Vec<usize>>,
    /// The places where control may arrive or leave other than in a straight line.
    joints: BTreeSet<usize>,
}

impl Flow {
    fn of(kernel: &Kernel) -> Self {
        let none = vec![Vec::new(); kernel.registers.len()];
        let mut flow = Self { writers: none.clone(), readers: none, joints: BTreeSet::new() };
        for (index, operation) in kernel.operations.iter().enumerate() {
            operation.output.iter().for_each(|output| flow.writers[*output].push(index));
            operation.inputs.iter().for_each(|input| flow.readers[*input].push(index));
            if let Action::Branch(label) = operation.action
                && kernel.labels[label] < kernel.operations.len()
            {
                flow.joints.extend([index + 1, kernel.labels[label]]);
            }
        }
        flow
    }

    /// The uses of what the operation `index` writes. Where the register is written more than once,
    /// they are known only if a straight line leads to the next write, or to the end.
    fn uses(&self, kernel: &Kernel, index: usize, register: Register) -> Option<BTreeSet<usize>> {
        let (writers, readers) = (&self.writers[register], &self.readers[register]);
        if writers.len() == 1 {
            return Some(readers.iter().copied().collect());
        }
        let after = |places: &[usize]| places.partition_point(|place| *place <= index);
        let end = writers.get(after(writers)).copied().unwrap_or(kernel.operations.len());
        let uses = readers[after(readers)..].iter().copied().take_while(|place| *place <= end);
        self.joints.range(index + 1..=end).next().is_none().then(|| uses.collect())
    }
}
