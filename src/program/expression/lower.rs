//! Walks an expression, and gives each part its type.

use super::{
    F32_TYPE, F64_TYPE, Tree,
    dialect::Dialect,
    graph::{Graph, Origin, Role, Step, Term},
    rounded_function, scalar_type,
    tree::Node,
};
use crate::{
    Chip, Denormals, Error, ErrorKind, Format, Instruction, Mode, Result, Rounding, Type, Vendor,
    models::language::Optimiser, program::Options, sorted::sorted_by_key,
};

const HIP_FLUSHES: &str = "HIP flushes f32 subnormals on this chip unless told otherwise, and so does this expression. `--mode compute` keeps them.";

pub(super) struct Lowering<'a> {
    pub chip: Chip,
    pub mode: Option<Mode>,
    /// With all that the dialect and fast math imply.
    pub options: Options,
    pub dialect: Dialect,
    pub optimiser: Optimiser,
    names: &'a [String],
    pub default: Option<Type>,
    /// A variable that was not declared takes its type where it is first used.
    types: Vec<Option<Type>>,
    pub steps: Vec<Step>,
    pub remarks: Vec<String>,
    /// Whether the steps that are added now are `ieee`'s, in the place of the chip's own.
    pub stands_in: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// The part of the user's expression that is being lowered.
    pub text: &'a str,
    /// Within a recipe or a definition, what a, b, c and d stand for.
    pub arguments: Option<&'a [Term]>,
    /// That of an instruction which is called here.
    pub role: Role,
}

pub(super) fn refusal(message: String) -> Error {
    Error::new(ErrorKind::BadProgram, message)
}

impl<'a> Lowering<'a> {
    pub fn new(chip: Chip, tree: &Tree, names: &'a [String], options: &Options) -> Result<Self> {
        if !options.flags.is_empty() {
            return Err(refusal(
                "a compiler's own flags are for source files; an expression takes --division, --ftz, --contract and --use_fast_math".into(),
            ));
        }
        let dialect = Dialect::of(tree, chip)?;
        let (options, mut mode) = (dialect.options(options), options.parse_mode(chip)?);
        let is_pasted = tree.calls().all(|name| name.starts_with("v_") || name.starts_with("seq_"));
        let flushes_unasked =
            mode.is_none() && !options.ftz && chip.flushes_by_default() && !is_pasted;
        if (options.ftz || flushes_unasked) && chip.vendor() == Vendor::Amd {
            mode =
                Some(mode.map_or_else(|| Mode::compute(chip), Ok)?.with_denorm32(Denormals::Flush));
        }
        // Compilers count on rounding to nearest, and their changes of sign would undo any other.
        let rounds_nearest =
            mode.is_none_or(|mode| [mode.round32(), mode.round64()] == [Rounding::NearestEven; 2]);
        let optimiser = if rounds_nearest { dialect.optimiser(chip) } else { Optimiser::None };
        let (default, types) = declared_types(options.types.as_deref().unwrap_or_default(), names)?;
        let remarks = dialect.note(tree).into_iter().chain(flushes_unasked.then_some(HIP_FLUSHES));
        let (steps, remarks) = (Vec::new(), remarks.map(String::from).collect());
        Ok(Self {
            chip,
            mode,
            options,
            dialect,
            optimiser,
            names,
            default,
            types,
            steps,
            remarks,
            stands_in: false,
        })
    }

    /// Of a translated tree, with no product fused yet. The role is that of an instruction which is the whole of it.
    pub fn graph(&mut self, tree: &Tree, role: Role) -> Result<Graph> {
        let scope = Scope { text: &tree.text, arguments: None, role };
        let result = self.term(tree, None, scope)?;
        let (steps, remarks) = (std::mem::take(&mut self.steps), std::mem::take(&mut self.remarks));
        let operands = self.types.iter().flatten().copied().collect();
        let declared =
            sorted_by_key(Vec::from_iter(0..self.names.len()), |index| &self.names[*index]);
        Ok(Graph { operands, declared, steps, result, remarks, doubts: Vec::new() }.pruned())
    }

    pub fn contracts(&self) -> bool {
        self.options.contract.unwrap_or(self.chip.language().contracts)
    }

    fn plain_type(&self) -> Type {
        self.default.unwrap_or(F32_TYPE)
    }

    /// A number or a new variable takes the type that is `wanted`.
    pub fn term(&mut self, tree: &Tree, wanted: Option<Type>, scope: Scope) -> Result<Term> {
        let kind = wanted.unwrap_or(self.plain_type());
        match (&tree.node, scope.arguments) {
            (Node::Number(literal), _) => {
                let bits = kind.of_literal(*literal, &tree.text)?;
                let is_operand = self.names.is_empty() && scope.arguments.is_none();
                Ok(Term {
                    kind,
                    origin: if is_operand { Origin::Given(bits) } else { Origin::Constant(bits) },
                })
            }
            (Node::Variable(name), Some(arguments)) => {
                Ok(arguments[usize::from(name.as_bytes()[0] - b'a')])
            }
            (Node::Variable(name), None) => {
                let index = self
                    .names
                    .iter()
                    .position(|known| known == name)
                    .expect("the names are the tree's");
                Ok(Term {
                    kind: *self.types[index].get_or_insert(kind),
                    origin: Origin::Operand(index),
                })
            }
            (Node::Call(name, arguments), Some(_)) => self.call(name, arguments, scope),
            (Node::Call(name, arguments), None) => {
                self.call(name, arguments, Scope { text: &tree.text, ..scope })
            }
        }
    }

    /// Each argument but a number, which has no type of its own.
    pub fn typed(&mut self, arguments: &[Tree], scope: Scope) -> Result<Vec<Option<Term>>> {
        let typed = |tree: &Tree| {
            (!matches!(tree.node, Node::Number(_))).then(|| self.term(tree, None, scope))
        };
        arguments.iter().map(typed).map(Option::transpose).collect()
    }

    /// The widest type among them.
    pub fn common_type(&self, typed: &[Option<Term>]) -> Type {
        let types = Vec::from_iter(typed.iter().flatten().map(|term| term.kind));
        let types = if types.is_empty() { vec![self.plain_type()] } else { types };
        let formats = Vec::from_iter(types.iter().filter_map(|kind| kind.format()));
        // Formats of fewer than 16 bits, and tf32, only store values: arithmetic on them is in f32.
        match formats[..] {
            [first @ (Format::F16 | Format::Bf16), ..]
                if formats.iter().all(|other| *other == first) =>
            {
                Type::Float(first)
            }
            _ if formats.contains(&Format::F64) => F64_TYPE,
            _ => F32_TYPE,
        }
    }

    /// The arguments, all in this type.
    pub fn converted(
        &mut self,
        arguments: &[Tree],
        typed: Vec<Option<Term>>,
        kind: Type,
        scope: Scope,
    ) -> Result<Vec<Term>> {
        let converted = |(tree, term): (&Tree, Option<Term>)| match term {
            Some(term) => self.cast(kind, term, scope.text),
            None => self.term(tree, Some(kind), scope),
        };
        arguments.iter().zip(typed).map(converted).collect()
    }

    /// A step that is already there serves again. Only a product does not, unless the compiler simplifies, since each is fused by itself.
    pub fn push(
        &mut self,
        instruction: Instruction,
        inputs: Vec<Term>,
        text: &str,
        role: Role,
    ) -> Term {
        let instruction = match self.stands_in {
            true => instruction
                .renamed(format!("ieee::{instruction}"), Some(rounded_function::EVIDENCE)),
            false => instruction,
        };
        let kind = instruction.results()[0];
        let commutes = matches!(role, Role::Operation("add" | "mul")) && self.simplifies(kind);
        let is_same = |step: &Step| {
            (step.role, step.instruction.name()) == (role, instruction.name())
                && (step.inputs == inputs || commutes && step.inputs.iter().rev().eq(&inputs))
        };
        let is_shared = self.simplifies(kind) || role != Role::Operation("mul");
        let index =
            self.steps.iter().position(is_same).filter(|_| is_shared).unwrap_or_else(|| {
                let constants =
                    inputs.iter().map(|input| self.value(*input)).collect::<Option<Vec<_>>>();
                let constants = constants.filter(|_| matches!(role, Role::Operation(_)));
                let value =
                    constants.and_then(|it| Some(instruction.eval_bits(&it).ok()?.results[0]));
                self.steps.push(Step {
                    instruction,
                    inputs,
                    text: text.into(),
                    role,
                    value,
                    note: None,
                });
                self.steps.len() - 1
            });
        Term { kind, origin: Origin::Step(index) }
    }
}

/// The type for all, and that of each variable.
fn declared_types(text: &str, names: &[String]) -> Result<(Option<Type>, Vec<Option<Type>>)> {
    let (mut default, mut types) = (None, vec![None; names.len()]);
    for declaration in text.split(',').filter(|declaration| !declaration.trim().is_empty()) {
        let (place, kind) = match declaration.split_once('=') {
            Some((name, kind)) => {
                let place = names.iter().position(|known| known == name.trim());
                (
                    &mut types[place.ok_or_else(|| Error::unknown("variable", name, names))?],
                    kind.trim(),
                )
            }
            None => (&mut default, declaration.trim()),
        };
        *place = Some(
            scalar_type(kind)
                .or(Type::named(kind))
                .map_or_else(|| kind.parse().map(Type::Float), Ok)?,
        );
    }
    Ok((default, types))
}
