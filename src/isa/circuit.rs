//! An instruction's meaning: units, and the wires between them.

use std::sync::Arc;

use super::{Type, dot::Dot};
use crate::{
    Flags,
    arith::{Event, Log, Observer, Rule},
    fast::{Accelerated, AnyUnit, scalar::Ready, vector::Settings},
    unit::{Constant, Field, Inputs, Pack},
};

/// Where a value comes from: the constant zero, then each operand, then each step's output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wire(pub usize);

impl Wire {
    pub const ZERO: Self = Self(0);
}

#[derive(Clone)]
pub(crate) struct Step {
    pub unit: Arc<dyn AnyUnit>,
    pub inputs: Inputs<Wire>,
    /// The unit's flags that count as the instruction's.
    pub reports: Flags,
    /// Whether it is there only for its flags, and can be left out when they are not wanted.
    pub only_watches: bool,
    /// Whether what it rounds is only a device of the model's, which no explanation may show.
    pub rounds_proxies: bool,
}

impl Step {
    /// The settings for this step, in a call that has these.
    pub fn settings(&self, call: Settings) -> Settings {
        Settings { wants_flags: call.wants_flags && !self.reports.is_empty(), ..call }
    }

    pub fn ready(&self, wants_flags: bool) -> Ready {
        self.unit.clone().ready(wants_flags && !self.reports.is_empty())
    }
}

/// What an explanation says of a rule that no shared step reports.
#[derive(Clone)]
pub(crate) struct Remark {
    rule: Rule,
    text: &'static str,
    inputs: Inputs<Wire>,
    applies: Arc<dyn Fn(Inputs) -> bool + Send + Sync>,
    /// The last wire that there was when it was made.
    after: Wire,
}

/// One of the instructions that a sequence is made of, as an explanation shows it.
#[derive(Clone)]
pub(crate) struct Part {
    pub name: String,
    /// As [`Circuit::meaning`].
    pub meaning: Option<&'static str>,
    pub operands: Vec<(Type, Wire)>,
    pub result: Type,
    /// Whether it is left out where it only passes its first operand on, as a scaling by 1 does.
    pub is_optional: bool,
    /// Both are set by [`Circuit::part`].
    output: Wire,
    last_wire: Wire,
}

impl Part {
    /// One whose operands and result are all of this type.
    pub fn new(name: String, meaning: Option<&'static str>, kind: Type, operands: &[Wire]) -> Self {
        let operands = operands.iter().map(|wire| (kind, *wire)).collect();
        Self {
            name,
            meaning,
            operands,
            result: kind,
            is_optional: false,
            output: Wire::ZERO,
            last_wire: Wire::ZERO,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Circuit {
    pub operands: Vec<Type>,
    pub steps: Vec<Step>,
    pub results: Vec<Type>,
    pub result_wires: Vec<Wire>,
    /// The flags that the chip's mode keeps from being recorded.
    pub hidden: Flags,
    /// The flags that the chip's mode turns into a trap.
    pub trapping: Flags,
    /// On AMD's chips, the MODE that it was made under.
    pub mode: Option<u32>,
    /// What would surprise a reader of the results, a sentence each.
    pub notes: Vec<&'static str>,
    pub remarks: Vec<Remark>,
    /// If it is a sequence, its instructions.
    pub parts: Vec<Part>,
    /// What it computes, before any rounding, as an expression in a, b and c.
    pub meaning: Option<&'static str>,
    /// Whether a wire within holds more than 32 bits, although no operand or result may.
    pub wide_within: bool,
    pub dot: Option<Dot>,
    /// Where packed operands are worked on place by place, the circuit for one place.
    pub element: Option<Box<Self>>,
}

fn connect(inputs: &[Wire]) -> Inputs<Wire> {
    std::array::from_fn(|i| inputs.get(i).copied().unwrap_or(Wire::ZERO))
}

impl Circuit {
    /// Declares the next operand. All come before the first step.
    pub fn operand(&mut self, kind: Type) -> Wire {
        debug_assert!(self.steps.is_empty());
        self.operands.push(kind);
        self.last_wire()
    }

    pub fn result(&mut self, kind: Type, wire: Wire) {
        self.results.push(kind);
        self.result_wires.push(wire);
    }

    pub fn noting(mut self, note: &'static str) -> Self {
        self.notes.push(note);
        self
    }

    pub fn last_wire(&self) -> Wire {
        Wire(self.operands.len() + self.steps.len())
    }

    /// Adds a step, and gives its output.
    pub fn step(&mut self, unit: impl Accelerated, inputs: &[Wire]) -> Wire {
        self.steps.push(Step {
            unit: Arc::new(unit),
            inputs: connect(inputs),
            reports: Flags::ALL,
            only_watches: false,
            rounds_proxies: false,
        });
        self.last_wire()
    }

    /// Adds a step that only raises flags.
    pub fn watch(&mut self, unit: impl Accelerated, inputs: &[Wire]) {
        self.step(unit, inputs);
        self.steps.last_mut().expect("a step was just added").only_watches = true;
    }

    /// Adds a step whose operands are proxies, made up to give the right result, and gives its output.
    pub fn step_on_proxies(&mut self, unit: impl Accelerated, inputs: &[Wire]) -> Wire {
        self.step(unit, inputs);
        self.steps.last_mut().expect("a step was just added").rounds_proxies = true;
        self.last_wire()
    }

    /// Has explanations say `text` whenever `applies` holds of these wires.
    pub fn remark(
        &mut self,
        rule: Rule,
        text: &'static str,
        inputs: &[Wire],
        applies: impl Fn(Inputs) -> bool + Send + Sync + 'static,
    ) {
        let (inputs, applies, after) = (connect(inputs), Arc::new(applies), self.last_wire());
        self.remarks.push(Remark { rule, text, inputs, applies, after });
    }

    /// Says that the steps since the last part make this one, and passes its output on.
    pub fn part(&mut self, part: Part, output: Wire) -> Wire {
        self.parts.push(Part { output, last_wire: self.last_wire(), ..part });
        output
    }

    /// Adds the steps of `other`, fed by these wires, and gives its first result.
    pub fn inline(&mut self, other: &Self, operands: &[Wire]) -> Wire {
        let mut wires = [&[Wire::ZERO], operands].concat();
        for step in &other.steps {
            self.steps.push(Step { inputs: step.inputs.map(|wire| wires[wire.0]), ..step.clone() });
            wires.push(self.last_wire());
        }
        self.wide_within |= other.is_wide();
        (self.hidden, self.trapping) = (self.hidden | other.hidden, self.trapping | other.trapping);
        wires[other.result_wires[0].0]
    }

    /// Whether any wire holds more than 32 bits.
    pub fn is_wide(&self) -> bool {
        self.wide_within || self.operands.iter().chain(&self.results).any(|kind| kind.bits() > 32)
    }

    /// Of the flags that the steps added by `build` raise, only `flags` count.
    pub fn reporting<R>(&mut self, flags: Flags, build: impl FnOnce(&mut Self) -> R) -> R {
        let first = self.steps.len();
        let built = build(self);
        self.limit_flags(first, flags);
        built
    }

    /// From the step `first` on, only `flags` count.
    pub fn limit_flags(&mut self, first: usize, flags: Flags) {
        self.steps[first..].iter_mut().for_each(|step| step.reports = step.reports & flags);
    }

    pub fn constant(&mut self, bits: u64) -> Wire {
        self.step(Constant(bits), &[])
    }

    /// The elements of a value, lowest first. A scalar is its own one element.
    pub fn unpack(&mut self, kind: Type, wire: Wire) -> Vec<Wire> {
        let Type::Packed { format, count, stride } = kind else { return vec![wire] };
        let mask = Type::Float(format).mask();
        (0..count).map(|i| self.step(Field { shift: i * stride, mask, flip: 0 }, &[wire])).collect()
    }

    /// The reverse of [`Self::unpack`].
    pub fn pack(&mut self, kind: Type, elements: &[Wire]) -> Wire {
        let stride = kind.bits() / elements.len() as u32;
        let higher = elements.iter().zip(0..).skip(1);
        higher.fold(elements[0], |low, (high, i)| {
            self.step(Pack { shift: i * stride }, &[low, *high])
        })
    }

    /// A whole instruction that applies `element` to its operands' elements, place by place.
    pub fn elementwise(
        operands: &[Type],
        result: Type,
        element: impl Fn(&mut Self, &[Wire]) -> Wire,
    ) -> Self {
        let mut circuit = Self::place_by_place(operands, result, &element);
        if let Type::Packed { format, .. } = result {
            let scalars =
                Vec::from_iter(operands.iter().flat_map(|kind| kind.format().map(Type::Float)));
            circuit.element =
                Some(Box::new(Self::place_by_place(&scalars, Type::Float(format), &element)));
        }
        circuit
    }

    /// As [`Self::elementwise`], where one unit takes the operands as they come.
    pub fn of_unit(operands: &[Type], result: Type, unit: impl Accelerated + Copy) -> Self {
        Self::elementwise(operands, result, |circuit, inputs| circuit.step(unit, inputs))
    }

    fn place_by_place(
        operands: &[Type],
        result: Type,
        element: &dyn Fn(&mut Self, &[Wire]) -> Wire,
    ) -> Self {
        let mut circuit = Self::default();
        let wires: Vec<_> = operands.iter().map(|kind| circuit.operand(*kind)).collect();
        let unpacked: Vec<_> =
            operands.iter().zip(wires).map(|(kind, wire)| circuit.unpack(*kind, wire)).collect();
        let place = |i: usize| unpacked.iter().map(|operand| operand[i]).collect::<Vec<_>>();
        let elements: Vec<_> =
            (0..unpacked[0].len()).map(|i| element(&mut circuit, &place(i))).collect();
        let packed = circuit.pack(result, &elements);
        circuit.result(result, packed);
        circuit
    }

    /// The steps that a call runs, each with its output.
    pub fn running(
        &self,
        wants_flags: bool,
    ) -> impl DoubleEndedIterator<Item = (&Step, Wire)> + Clone {
        let steps =
            self.steps.iter().zip((self.operands.len() + 1..self.last_wire().0 + 1).map(Wire));
        steps.filter(move |(step, _)| !step.only_watches || wants_flags && !step.reports.is_empty())
    }

    /// Whether the step is fed the operands as they come, and nothing else.
    pub fn takes_operands(&self, step: &Step) -> bool {
        let operand = |i: usize| if i < self.operands.len() { Wire(i + 1) } else { Wire::ZERO };
        self.operands.len() <= step.inputs.len() && step.inputs == std::array::from_fn(operand)
    }

    /// Whether the chip's mode lets any flag be recorded.
    pub fn records_flags(&self) -> bool {
        self.hidden != Flags::ALL
    }

    /// Runs the definition, and shows `read` the value of every wire.
    pub fn eval<R>(
        &self,
        operands: &[u64],
        flags: &mut Flags,
        read: impl FnOnce(&[u64]) -> R,
    ) -> R {
        let count = self.last_wire().0 + 1;
        let (mut few, mut many) = ([0; 24], Vec::new());
        let wires = few.get_mut(..count).unwrap_or_else(|| {
            many.resize(count, 0);
            &mut many
        });
        wires[1..=operands.len()].copy_from_slice(operands);
        for (step, output) in self.steps.iter().zip(operands.len() + 1..) {
            let mut raised = Flags::NONE;
            wires[output] = step.unit.eval(step.inputs.map(|wire| wires[wire.0]), &mut raised);
            *flags |= raised & step.reports;
        }
        read(wires)
    }

    /// Runs the definition, and gives the results and all that it reported.
    pub fn observe(&self, operands: &[u64]) -> (Vec<u64>, Log) {
        let mut log = Log::default();
        if let Some(unit) = self.dot_unit() {
            return (vec![unit.eval(operands, Some(&mut log))], log);
        }
        let mut wires = [&[0], operands].concat();
        self.observe_until(self.last_wire(), &mut wires, &mut log);
        (self.result_wires.iter().map(|wire| wires[wire.0]).collect(), log)
    }

    /// As [`Self::observe`], but it shows `see` each part with its operands, result and log, and gives
    /// the first result. Steps that follow the last part count as its own.
    pub fn observe_parts(
        &self,
        operands: &[u64],
        mut see: impl FnMut(&Part, Vec<u64>, u64, Log),
    ) -> u64 {
        let mut wires = [&[0], operands].concat();
        for (place, part) in self.parts.iter().enumerate() {
            let (mut log, is_last) = (Log::default(), place + 1 == self.parts.len());
            self.observe_until(
                if is_last { self.last_wire() } else { part.last_wire },
                &mut wires,
                &mut log,
            );
            let (operands, result) = (
                Vec::from_iter(part.operands.iter().map(|(_, wire)| wires[wire.0])),
                wires[part.output.0],
            );
            if !part.is_optional || operands[0] != result {
                see(part, operands, result, log);
            }
        }
        wires[self.result_wires[0].0]
    }

    /// Goes on from the wires that have a value, until `last` has one.
    fn observe_until(&self, last: Wire, wires: &mut Vec<u64>, log: &mut Log) {
        let is_first = wires.len() == self.operands.len() + 1;
        let is_due = |remark: &&Remark| is_first || remark.after.0 >= wires.len();
        let mut remarks = Vec::from_iter(self.remarks.iter().filter(is_due)).into_iter().peekable();
        let mut steps =
            self.steps[wires.len() - 1 - self.operands.len()..last.0 - self.operands.len()].iter();
        loop {
            let read = |inputs: Inputs<Wire>| inputs.map(|wire| wires[wire.0]);
            while let Some(remark) = remarks.next_if(|remark| remark.after.0 < wires.len()) {
                log.decided_if((remark.applies)(read(remark.inputs)), remark.rule, remark.text);
            }
            let Some(step) = steps.next() else { break };
            let mut own = Log::default();
            wires.push(step.unit.observe(read(step.inputs), &mut own));
            log.flags |= own.flags & step.reports;
            let is_hidden = |event: &Event| {
                step.only_watches || step.rounds_proxies && matches!(event, Event::Rounded(_))
            };
            log.events.extend(own.events.iter().filter(|event| !is_hidden(event)));
        }
    }
}
