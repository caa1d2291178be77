//! Turns a function, and all that it calls, into one list of operations.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
    sync::Arc,
};

use super::{
    Cooperation, Entry, MAX_STATEMENTS, refusal,
    routine::{Operand, Routine},
    syntax::{Function, Module, Variable},
    unsupported,
};
use crate::{
    Chip, Instruction, Result, Type,
    error::Quoted,
    machine::{Action, Code, Collective, Linked, Operation, Placed, Register, Space, Start},
    program::MAX_NESTING,
    sorted::sorted_by_key,
};

/// What a routine's names stand for, in one call of it.
pub(super) struct Frame<'a> {
    pub routine: Rc<Routine<'a>>,
    pub registers: Vec<Register>,
    pub variables: Vec<Option<Rc<Placed>>>,
    pub first_label: usize,
    /// The label at its end.
    pub end: usize,
}

pub(super) struct Linker<'a> {
    pub chip: Chip,
    pub module: &'a Module<'a>,
    pub cooperation: Cooperation,
    pub code: Code,
    /// The innermost is last.
    pub frames: Vec<Frame<'a>>,
    /// What the operations that are emitted next are given.
    pub line: usize,
    origin: Option<(Arc<str>, u64)>,
    pub guard: Option<Register>,
    /// The flag that `add.cc` and its kin set.
    pub carry: Register,
    /// The module's variables and the functions' static ones, by the address of their declaration.
    pub statics: HashMap<*const Variable<'a>, Rc<Placed>>,
    /// The registers that hold the address of dynamic shared memory, which is known only at the end.
    pub dynamic_shared: Vec<Register>,
    /// Threads that stand at different copies of one of these can still meet.
    pub collectives: HashMap<&'a str, Arc<dyn Collective>>,
    /// The names whose address the module may take, once an indirect call has needed them.
    pub taken_addresses: Option<HashSet<&'a str>>,
    /// The region that is tensor memory, once an instruction has needed it.
    pub tensor_region: Option<usize>,
    /// How many initial values are being read, each named by the one before.
    pub nested: usize,
    routines: HashMap<&'a str, Rc<Routine<'a>>>,
    instructions: HashMap<String, Instruction>,
    fixed: HashMap<(usize, Start), Register>,
    statements: usize,
}

pub(super) fn link<'a>(
    chip: Chip,
    module: &'a Module<'a>,
    entry: &Entry,
    cooperation: Cooperation,
) -> Result<Linked> {
    let given =
        entry.given.iter().enumerate().map(|(place, it)| (format!("given.{place}"), it.clone()));
    let instructions = given.collect();
    let entry = module.function(entry.name()).ok_or_else(|| unsupported("the entry is missing"))?;
    let mut code = Code::new();
    let carry = code.register(1, Start::Unwritten);
    let (frames, origin, statics, dynamic_shared, collectives, routines, fixed) =
        Default::default();
    let mut linker = Linker {
        chip,
        module,
        cooperation,
        code,
        frames,
        line: 1,
        origin,
        guard: None,
        carry,
        statics,
        dynamic_shared,
        collectives,
        routines,
        instructions,
        fixed,
        taken_addresses: None,
        tensor_region: None,
        nested: 0,
        statements: 0,
    };
    let mut interface =
        linker.enter(entry).map_err(|error| match error.to_string().starts_with("line ") {
            true => error,
            false => refusal(linker.line, error),
        })?;
    let static_shared = linker.place_dynamic_shared();
    let numbers = |directive: &str| {
        entry.directives.iter().find(|(own, _)| *own == directive).map(|(_, numbers)| numbers)
    };
    let digits = |word: &&str| word.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok();
    let newer = module
        .target
        .iter()
        .find_map(digits)
        .filter(|target| Some(*target) > chip.compute_capability());
    let variables =
        linker.statics.values().filter(|it| matches!(it.space, Space::Global | Space::Constants));
    let variables = Vec::from_iter(variables.map(|placed| Placed::clone(placed)));
    let variables = sorted_by_key(variables, |variable| variable.address);
    Ok(Linked {
        is_kernel: entry.is_kernel,
        parameters: interface.split_off(entry.returns.len()),
        returns: interface,
        variables,
        hidden: Vec::new(),
        static_shared,
        uses_dynamic_shared: !linker.dynamic_shared.is_empty(),
        required_block: numbers(".reqntid").map(|sizes| {
            std::array::from_fn(|axis| sizes.get(axis).map_or(1, |size| *size as u32))
        }),
        most_threads: numbers(".maxntid")
            .map(|sizes| sizes.iter().copied().fold(1, u64::saturating_mul)),
        notes: Vec::from_iter(newer.map(|target: u32| {
            format!("The PTX is for sm_{target}, so a real {chip} would not load it.")
        })),
        functions: linker.routines.keys().map(|name| (*name).into()).collect(),
        code: linker.code,
    })
}

impl<'a> Linker<'a> {
    /// It gives what the function returns and takes.
    fn enter(&mut self, entry: &'a Function<'a>) -> Result<Vec<Placed>> {
        let mut frame = self.frame(entry)?;
        let mut interface = Vec::new();
        for (place, variable) in entry.returns.iter().chain(&entry.parameters).enumerate() {
            self.line = variable.line;
            if variable.space != "param" {
                return Err(unsupported("the entry's parameters must be `.param`, and not `.reg`"));
            }
            let placed = self.place_in(
                if entry.is_kernel { Space::Parameters } else { Space::Local },
                variable,
            )?;
            frame.variables[place] = Some(placed.clone());
            interface.push(Placed::clone(&placed));
        }
        if let Some((directive, _)) = entry
            .directives
            .iter()
            .find(|(directive, _)| [".explicitcluster", ".reqnctapercluster"].contains(directive))
        {
            return Err(unsupported(format!(
                "{} is not supported: blocks do not run in clusters",
                Quoted(directive)
            )));
        }
        self.inline(frame).map(|()| interface)
    }

    fn frame(&mut self, function: &'a Function<'a>) -> Result<Frame<'a>> {
        if self.frames.iter().any(|frame| frame.routine.function.name == function.name) {
            return Err(unsupported(format!(
                "{} calls itself, and recursion is not supported",
                Quoted(function.name)
            )));
        }
        if self.frames.len() > MAX_NESTING {
            return Err(unsupported(format!("calls are nested more than {MAX_NESTING} deep")));
        }
        let routine = self.routine(function)?;
        // Declarations and labels count too, so that no arrangement of calls can take long.
        self.count(
            1 + routine
                .steps
                .len()
                .max(routine.labels.len())
                .max(routine.variables.len())
                .max(routine.registers.len() / 2),
        )?;
        let first_label = self.code.labels.len();
        self.code.labels.resize(first_label + routine.labels.len(), 0);
        Ok(Frame {
            registers: routine
                .registers
                .iter()
                .map(|register| self.temporary(register.kind))
                .collect(),
            variables: vec![None; routine.variables.len()],
            first_label,
            end: self.code.label(),
            routine,
        })
    }

    pub fn count(&mut self, statements: usize) -> Result<()> {
        self.statements += statements;
        match self.statements > MAX_STATEMENTS || self.code.operations.len() > 8 * MAX_STATEMENTS {
            true => {
                Err(unsupported(format!("the kernel has more than {MAX_STATEMENTS} instructions")))
            }
            false => Ok(()),
        }
    }

    fn routine(&mut self, function: &'a Function<'a>) -> Result<Rc<Routine<'a>>> {
        if !self.routines.contains_key(function.name) {
            self.routines.insert(function.name, Rc::new(Routine::of(function)?));
        }
        Ok(self.routines[function.name].clone())
    }

    fn inline(&mut self, frame: Frame<'a>) -> Result<()> {
        let (routine, first_label, end) = (frame.routine.clone(), frame.first_label, frame.end);
        self.frames.push(frame);
        let mut starts = Vec::new();
        for step in &routine.steps {
            starts.push(self.code.operations.len());
            let file_of = |number| {
                self.module.files.get(&number).and_then(|path| path.rsplit(['/', '\\']).next())
            };
            self.origin = step.origin.and_then(|[file, line]| {
                Some((crate::error::Visible(file_of(file)?).to_string().into(), line))
            });
            self.line = step.line;
            self.decode(step)?;
            self.count(0)?;
        }
        starts.push(self.code.operations.len());
        for (place, step) in self.code.labels[first_label..].iter_mut().zip(&routine.labels) {
            *place = starts[*step];
        }
        self.frames.pop();
        self.code.place(end);
        Ok(())
    }

    /// The callee's parameters in memory become other names for the caller's.
    pub fn call(
        &mut self,
        function: &'a Function<'a>,
        returns: &[Operand<'a>],
        arguments: &[Operand<'a>],
    ) -> Result<()> {
        if (function.returns.len(), function.parameters.len()) != (returns.len(), arguments.len())
            || function.is_kernel
        {
            return Err(unsupported(format!(
                "{} is not defined here with these parameters",
                Quoted(function.name)
            )));
        }
        let (mut frame, mut results) = (self.frame(function)?, Vec::new());
        let routine = frame.routine.clone();
        for (place, (theirs, own)) in
            returns.iter().chain(arguments).zip(&routine.interface).enumerate()
        {
            match (theirs, own) {
                (Operand::Variable(_), Operand::Variable(own)) => {
                    frame.variables[*own] = self.variable(theirs)?
                }
                (_, Operand::Register(own)) if place < returns.len() => {
                    results.push((theirs, routine.registers[*own].kind, frame.registers[*own]))
                }
                (_, Operand::Register(own)) => {
                    let kind = routine.registers[*own].kind;
                    let value = self.source(theirs, kind)?;
                    self.compute_into(frame.registers[*own], "mov", kind, &[value])?;
                }
                _ => {
                    return Err(unsupported(
                        "a `.param` of the callee needs a `.param` of the caller",
                    ));
                }
            }
        }
        let (line, origin) = (self.line, self.origin.clone());
        self.inline(frame)?;
        (self.line, self.origin) = (line, origin);
        results.into_iter().try_for_each(|(to, kind, value)| self.assign(to, "mov", kind, &[value]))
    }

    pub fn frame_now(&self) -> &Frame<'a> {
        self.frames.last().expect("a function is being linked")
    }

    pub fn float(&mut self, name: &str) -> Result<Instruction> {
        if !self.instructions.contains_key(name) {
            self.instructions.insert(name.into(), self.chip.instruction(name)?);
        }
        Ok(self.instructions[name].clone())
    }

    pub fn temporary(&mut self, kind: Type) -> Register {
        self.code.register(kind.size(), Start::Unwritten)
    }

    /// A register that is never written.
    pub fn fixed(&mut self, kind: Type, start: Start) -> Register {
        *self
            .fixed
            .entry((kind.size(), start))
            .or_insert_with(|| self.code.register(kind.size(), start))
    }

    pub fn constant(&mut self, kind: Type, bits: u64) -> Register {
        self.fixed(kind, Start::Constant(bits & kind.mask()))
    }

    pub fn emit(&mut self, action: Action, outputs: &[Register], inputs: &[Register]) {
        let (line, origin, guard) = (self.line, self.origin.clone(), self.guard);
        self.code.operations.push(Operation {
            line,
            origin,
            guard,
            action,
            inputs: inputs.into(),
            outputs: outputs.into(),
        });
    }

    /// Emits it for the threads in which the predicate holds, as well as any guard.
    pub fn emit_if(&mut self, predicate: Register, action: Action) -> Result<()> {
        self.only_if(predicate, |linker| {
            linker.emit(action, &[], &[]);
            Ok(())
        })
    }

    /// Likewise, for all that `emit` emits.
    pub fn only_if(
        &mut self,
        predicate: Register,
        emit: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let both = self.guard.map_or(Ok(predicate), |guard| {
            self.compute("and", Type::Predicate, &[guard, predicate])
        })?;
        let guard = self.guard.replace(both);
        emit(self)?;
        self.guard = guard;
        Ok(())
    }
}
