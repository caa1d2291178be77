//! Follows values through a function, as ptxas does before it fuses: constants are folded, and copies,
//! negations and products with 1 are seen through.

use std::collections::{HashMap, HashSet};

use super::{Edits, Form, Guesses, Stretches, pairs::PAIR};
use crate::{
    Chip, Instruction, Type,
    ptx::{
        routine::{Operand, Routine, Step},
        syntax::{number, type_named},
    },
};

const FOLDED_FUNCTION: &str =
    "ptxas works out an approximate function of a constant itself, and its last bit may differ";

/// What an operand holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Term {
    Constant(u64),
    /// A value that one step made has that step's number.
    Value {
        id: usize,
        negated: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It makes a value of its own.
    Maker,
    Constant(u64),
    /// It gives what this operand of this step holds, or its negative.
    Copy {
        step: usize,
        operand: usize,
        negates: bool,
    },
}

pub(super) struct Values<'r, 'a> {
    chip: Chip,
    pub routine: &'r Routine<'a>,
    pub forms: &'r [Option<Form<'a>>],
    pub stretches: &'r Stretches,
    contracts: bool,
    /// Whether any sum takes what was unpacked, or loaded from local memory.
    pub reveals_to_sums: bool,
    pub roles: Vec<Role>,
    /// For each step, what each of its operands holds. The first stands for what the step gives.
    pub terms: Vec<Vec<Option<Term>>>,
    /// For each value, the steps that need it, once for each time that they name it.
    pub uses: HashMap<usize, Vec<usize>>,
    /// The values that outlast their stretch in a register which may hold others too, each with that register.
    pub lasting: HashMap<usize, usize>,
    /// For each negated value, a step and an operand that hold it as it was.
    originals: HashMap<usize, (usize, usize)>,
    /// What the other registers hold, at this point of a stretch.
    held: HashMap<usize, Term>,
    /// What the registers hold that only one step writes.
    singles: HashMap<usize, Term>,
    /// Those of them that the text reads before it writes them.
    read_early: HashSet<usize>,
    instructions: HashMap<String, Option<Instruction>>,
    next_id: usize,
}

impl<'r, 'a> Values<'r, 'a> {
    pub fn new(
        chip: Chip,
        routine: &'r Routine<'a>,
        forms: &'r [Option<Form<'a>>],
        stretches: &'r Stretches,
        contracts: bool,
    ) -> Self {
        let (steps, (uses, lasting, originals, held, singles, read_early, instructions)) =
            (routine.steps.len(), Default::default());
        let (roles, terms) = (vec![Role::Maker; steps], vec![Vec::new(); steps]);
        let is_sum = |reader: &usize| forms[*reader].is_some_and(|form| form.is_plain_sum());
        let reveals = |step: &&Step| {
            step.opcode.starts_with("ld.local")
                || step.mnemonic() == "mov" && step.writes().len() > 1
        };
        let reveals_to_sums = routine
            .steps
            .iter()
            .filter(reveals)
            .flat_map(Step::writes)
            .any(|register| stretches.readers[register].iter().any(is_sum));
        Self {
            chip,
            routine,
            forms,
            stretches,
            contracts,
            reveals_to_sums,
            roles,
            terms,
            uses,
            lasting,
            originals,
            held,
            singles,
            read_early,
            instructions,
            next_id: steps,
        }
    }

    pub fn trace(&mut self) {
        let (stretches, mut reads) = (self.stretches, Vec::new());
        for stretch in &stretches.all {
            (self.held, self.originals) = Default::default();
            reads.extend(stretch.steps.iter().map(|index| (*index, self.follow(*index))));
            for register in stretch
                .live_out
                .iter()
                .filter(|it| !stretches.is_single[**it] || self.read_early.contains(it))
            {
                if let Some(Term::Value { id, .. }) = self.held.get(register) {
                    self.lasting.insert(*id, *register);
                }
            }
        }
        for (index, reads) in reads.into_iter().rev() {
            if self.roles[index] == Role::Maker && !self.is_dead(index) {
                reads.into_iter().for_each(|id| self.uses.entry(id).or_default().push(index));
            }
        }
    }

    /// The steps that are needed, stretch after stretch.
    pub fn steps(&self) -> impl Iterator<Item = usize> {
        self.stretches.all.iter().flat_map(|stretch| stretch.steps.iter().copied())
    }

    /// Whether it is arithmetic whose result nothing needs.
    pub fn is_dead(&self, index: usize) -> bool {
        self.forms[index].is_some()
            && self.routine.steps[index].guard.is_none()
            && !self.uses.contains_key(&index)
            && !self.lasting.contains_key(&index)
    }

    fn term_in(&mut self, register: usize) -> Term {
        if let Some(term) = self.singles.get(&register) {
            return *term;
        }
        if self.stretches.is_single[register] && !self.held.contains_key(&register) {
            self.read_early.insert(register);
        }
        self.next_id += 1;
        *self.held.entry(register).or_insert(Term::Value { id: self.next_id, negated: false })
    }

    /// It gives the values that the step reads.
    fn follow(&mut self, index: usize) -> Vec<usize> {
        let step = &self.routine.steps[index];
        let kind = step.opcode.rsplit('.').next().and_then(type_named);
        let term_of = |(place, operand): (usize, &Operand)| match operand {
            Operand::Register(register) if place > 0 => Some(self.term_in(*register)),
            Operand::Number { negated, word } => {
                number(*negated, word, kind?).ok().map(Term::Constant)
            }
            _ => None,
        };
        let terms = Vec::from_iter(step.operands.iter().enumerate().map(term_of));
        self.terms[index] = terms;
        let ids = step.reads().into_iter().filter_map(|register| match self.term_in(register) {
            Term::Value { id, .. } => Some(id),
            Term::Constant(_) => None,
        });
        let reads = ids.collect();
        let (&[register], [Operand::Register(_), ..], None) =
            (&step.writes()[..], &step.operands[..], &step.guard)
        else {
            step.writes().iter().for_each(|register| _ = self.held.remove(register));
            return reads;
        };
        let is_exact = |operand: &Operand| !matches!(operand, Operand::Register(it) if Some(self.routine.registers[*it].kind.size()) != kind.map(Type::size));
        let may_copy = step.operands.iter().take(3).all(is_exact);
        self.roles[index] = self
            .fold(index)
            .map(Role::Constant)
            .or_else(|| self.copy(index).filter(|_| may_copy))
            .unwrap_or(Role::Maker);
        let term = match self.roles[index] {
            Role::Maker => Term::Value { id: index, negated: false },
            Role::Constant(bits) => Term::Constant(bits),
            Role::Copy { step, operand, negates } => match self.terms[step][operand] {
                Some(Term::Value { id, negated }) => {
                    if negates && !negated {
                        self.originals.insert(id, (step, operand));
                    } else if let (true, Some(&(step, operand))) =
                        (negates, self.originals.get(&id))
                    {
                        self.roles[index] = Role::Copy { step, operand, negates: false };
                    }
                    Term::Value { id, negated: negated != negates }
                }
                Some(Term::Constant(bits)) => {
                    let signs = kind
                        .into_iter()
                        .flat_map(Type::elements)
                        .map(|(element, shift)| 1 << (shift + element.bits() - 1));
                    Term::Constant(bits ^ if negates { signs.sum() } else { 0 })
                }
                None => {
                    self.roles[index] = Role::Maker;
                    Term::Value { id: index, negated: false }
                }
            },
        };
        if self.stretches.is_single[register] {
            self.singles.insert(register, term);
        }
        self.terms[index][0] = Some(term);
        self.held.insert(register, term);
        reads
    }

    pub fn constant(&self, index: usize, operand: usize) -> Option<u64> {
        match self.terms[index].get(operand)? {
            Some(Term::Constant(bits)) => Some(*bits),
            _ => None,
        }
    }

    fn eval(&mut self, name: &str, operands: &[u64]) -> Option<u64> {
        let instruction = self
            .instructions
            .entry(name.into())
            .or_insert_with(|| self.chip.instruction(name).ok());
        Some(instruction.as_ref()?.eval_bits(operands).ok()?.results[0])
    }

    /// The result, if all that a step reads is constant. ptxas folds no arithmetic in 16 bits.
    fn fold(&mut self, index: usize) -> Option<u64> {
        let step = &self.routine.steps[index];
        let operands = (1..step.operands.len())
            .map(|operand| self.constant(index, operand))
            .collect::<Option<Vec<_>>>()?;
        let (form, first) = (self.forms[index], *operands.first()?);
        match (step.mnemonic(), form) {
            ("mov", _) => Some(first),
            ("cvt" | "neg" | "abs", _) => self.eval(step.opcode, &operands),
            (_, Some(form)) if form.kind.format()?.bits() < 32 => None,
            ("div", Some(form)) if form.is_approximate() => {
                let ([scale, reciprocal], multiply) =
                    (divisor_parts(self.chip, form, *operands.get(1)?)?, form.nearest("mul"));
                let scaled = self.eval(&multiply, &[first, scale])?;
                self.eval(&multiply, &[scaled, reciprocal])
            }
            ("rcp" | "sqrt", Some(form)) if form.is_approximate() => {
                self.eval(&form.nearest(form.mnemonic), &operands)
            }
            (name, Some(form)) if form.is_approximate() => {
                let function: fn(f64) -> f64 = match name {
                    "ex2" => libm::exp2,
                    "lg2" => libm::log2,
                    "sin" => libm::sin,
                    "cos" => libm::cos,
                    _ => |x| 1.0 / libm::sqrt(x),
                };
                let _environment = crate::simd::DefaultEnvironment::enter();
                let ftz = form.ftz();
                let wide = self.eval(&format!("cvt{ftz}.f64.f32"), &operands)?;
                self.eval(
                    &format!("cvt.rn{ftz}.f32.f64"),
                    &[function(f64::from_bits(wide)).to_bits()],
                )
            }
            (_, Some(_)) => self.eval(step.opcode, &operands),
            _ => None,
        }
    }

    /// Whether a constant operand is 1 or -1, and if so, whether it is -1.
    pub fn unit_sign(&self, index: usize, operand: usize) -> Option<bool> {
        let (kind, bits) = (self.forms[index]?.kind, self.constant(index, operand)?);
        let layout = kind.format()?.layout();
        let all = |bits: u64| kind.elements().map(|(_, shift)| bits << shift).sum::<u64>();
        [0, layout.sign]
            .iter()
            .position(|sign| bits == all(layout.power_of_two(0) | sign))
            .map(|place| place == 1)
    }

    /// Where a step only takes the bare reciprocal of an operand that is one itself, the two cancel.
    /// This gives the step that took the first, and whether its result has been negated since.
    fn inverted(&self, index: usize, operand: usize) -> Option<(usize, bool)> {
        let is_bare = |form: Form| form.manner == Some("approx") && form.is_f32() && form.flushes;
        let Some(Term::Value { id, negated }) = *self.terms[index].get(operand)? else {
            return None;
        };
        let maker =
            (*self.forms.get(id)?).filter(|maker| maker.mnemonic == "rcp" && is_bare(*maker));
        (maker.is_some() && self.forms[index].is_some_and(is_bare)).then_some((id, negated))
    }

    fn copy(&self, index: usize) -> Option<Role> {
        let (step, terms) = (&self.routine.steps[index], &self.terms[index]);
        let of = |operand: usize, negates| Some(Role::Copy { step: index, operand, negates });
        let are_alike = terms.len() > 2 && terms[1].is_some() && terms[1] == terms[2];
        let Some(form) = self.forms[index] else {
            return of(1, false).filter(|_| {
                step.mnemonic() == "mov" && terms.len() == 2
                    || step.mnemonic() == "selp" && are_alike
            });
        };
        let by_unit = |unit: usize| of(3 - unit, self.unit_sign(index, unit)?);
        match form.mnemonic {
            _ if form.saturates || !self.contracts || form.kind == PAIR => None,
            "rcp" => self.inverted(index, 1).map(|(step, negates)| Role::Copy {
                step,
                operand: 1,
                negates,
            }),
            // One that flushes is an instruction of its own, unless it can go into a product that nothing else needs.
            "neg" if form.flushes => {
                let is_lone = matches!(step.operands[1], Operand::Register(it) if self.stretches.readers[it].len() == 1);
                let Some(Term::Value { id, .. }) = terms[1] else { return None };
                of(1, true).filter(|_| {
                    is_lone
                        && self.forms.get(id).is_some_and(|maker| {
                            maker.is_some_and(|it| it.is_product() && it.flushes)
                        })
                })
            }
            _ if form.flushes => None,
            // In 16 bits it stays an addition of -0, which changes a NaN.
            "cvt" if form.kind.size() > 2 => of(1, false),
            "neg" => of(1, true),
            "min" | "max" => of(1, false).filter(|_| are_alike && terms.len() == 3),
            "mul" if form.is_plain() || form.is_f32() && form.manner == Some("rn") => {
                by_unit(2).or_else(|| by_unit(1))
            }
            "div" if form.is_fast_division() => by_unit(2),
            _ => None,
        }
    }

    /// Writes out what was folded or seen through, wherever that can change a bit.
    pub fn simplify(&self, edits: &mut Edits, guesses: &mut Guesses) {
        for index in self.steps() {
            let (Some(form), line) = (self.forms[index], self.routine.steps[index].line) else {
                continue;
            };
            match self.roles[index] {
                _ if edits.has_replaced(index) => continue,
                Role::Constant(bits) if form.is_approximate() => {
                    if !matches!(form.mnemonic, "div" | "rcp") {
                        guesses.doubt(FOLDED_FUNCTION, line);
                    }
                    edits.replace(index, "mov.b32", &[format!("0f{bits:08X}")]);
                }
                Role::Copy { step, operand, negates }
                    if step != index || form.mnemonic != "neg" && form.manner != Some("rn") =>
                {
                    let source = edits.hold(step, operand, index);
                    edits.replace(
                        index,
                        &if negates {
                            format!("neg.{}", form.kind)
                        } else {
                            format!("mov.b{}", form.kind.bits())
                        },
                        &[source],
                    );
                }
                Role::Maker
                    if form.is_fast_division()
                        && (self.constant(index, 2).is_some()
                            || self.inverted(index, 2).is_some()) =>
                {
                    let factors = self.factors(index, index, edits);
                    edits.replace(index, &form.nearest("mul"), &factors);
                }
                _ => continue,
            }
            guesses.simplified.insert(line);
        }
    }

    /// The operands of the multiplication in which a product ends, as step `user` can name them.
    pub fn factors(&self, index: usize, user: usize, edits: &mut Edits) -> [String; 2] {
        let form = self.forms[index].expect("a product has a form");
        if form.mnemonic == "mul" {
            return [1, 2].map(|operand| edits.hold(index, operand, user));
        }
        if let Some((step, negated)) = self.inverted(index, 2) {
            let divisor = edits.hold(step, 1, user);
            return [edits.hold(index, 1, user), edits.negated_if(negated, divisor, index)];
        }
        match self.constant(index, 2).and_then(|divisor| divisor_parts(self.chip, form, divisor)) {
            Some([scale, reciprocal]) => {
                [edits.scaled(index, scale, user), format!("0f{reciprocal:08X}")]
            }
            None => edits.expand_division(index),
        }
    }
}

/// What a fast division scales both its operands by, and the correctly rounded reciprocal of this divisor after that.
fn divisor_parts(chip: Chip, form: Form, divisor: u64) -> Option<[u64; 2]> {
    let layout = form.kind.format()?.layout();
    let scale = layout.power_of_two(match layout.magnitude_of(divisor) {
        small if small < layout.min_normal && !form.flushes => 24,
        large if large > layout.power_of_two(126) && form.manner == Some("full") => -2,
        _ => 0,
    });
    let eval = |name: &str, operands: &[u64]| {
        Some(chip.instruction(name).ok()?.eval_bits(operands).ok()?.results[0])
    };
    Some([scale, eval("rcp.rn.ftz.f32", &[eval("mul.rn.f32", &[divisor, scale])?])?])
}
