//! An expression that calls the vendor's math library is compiled whole, since the compiler fuses the
//! library's last product with what follows. Its graph is written as CUDA or HIP, a step on each line. No text of
//! the user's is in that.

use std::fmt::Write;

use super::{
    graph::{Graph, Origin, Role, Step, Term},
    moves, ptxas,
};
use crate::{
    Chip, Format, Instruction, Mode, Result, Type, Vendor,
    compiler::{Language, Unit},
    program::{Division, Options, Program, Source, elementwise},
};

/// `as` gives the same bits in another type, cut short or with zeros above.
const PRELUDE: &str = "typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64; \
    template <class To, class From> __device__ inline To as(From x) { \
    if (sizeof x != sizeof(To)) { u64 bits = 0; memcpy(&bits, &x, sizeof x); To y; memcpy(&y, &bits, sizeof y); return y; } \
    To y; memcpy(&y, &x, sizeof y); return y; }";

struct Writer<'a> {
    graph: &'a Graph,
    /// What the compiler is not to see into.
    given: Vec<Instruction>,
    is_for_amd: bool,
}

/// The type of the variable that holds a value, and its letter in inline assembly.
fn holder(kind: Type) -> (&'static str, char) {
    match (kind, kind.size()) {
        (Type::Float(Format::F32), _) => ("float", 'f'),
        (Type::Float(Format::F64), _) => ("double", 'd'),
        (_, ..=2) => ("u16", 'h'),
        (_, 4) => ("u32", 'r'),
        _ => ("u64", 'l'),
    }
}

/// As the library takes it.
fn declared(kind: Type) -> &'static str {
    match kind {
        Type::Float(Format::F16) => "__half",
        Type::Float(Format::Bf16) => "__nv_bfloat16",
        Type::Integer { signed: true, bits } => {
            ["short", "int", "long long"][bits.ilog2() as usize - 4]
        }
        _ => holder(kind).0,
    }
}

impl Writer<'_> {
    fn value(&mut self, term: Term, as_type: &str) -> String {
        let held = match term.origin {
            Origin::Operand(index) => format!("x{index}"),
            Origin::Constant(bits) => format!("{bits:#x}ull"),
            Origin::Step(index) => format!("v{index}"),
            Origin::Given(bits) => {
                let (name, statement) = (
                    holder(term.kind).0,
                    self.assembly(None, &moves::constant(term.kind, bits), &[], "y"),
                );
                format!("[] {{ {name} y; {statement} return y; }}()")
            }
        };
        format!("as<{as_type}>({held})")
    }

    /// Inline assembly has no predicates, so they pass through integers.
    fn assembly(
        &mut self,
        opcode: Option<String>,
        instruction: &Instruction,
        inputs: &[Term],
        to: &str,
    ) -> String {
        let opcode = opcode.unwrap_or_else(|| {
            let known = self
                .given
                .iter()
                .position(|it| it.name() == instruction.name() && !inputs.is_empty());
            self.given.extend(known.is_none().then(|| instruction.clone()));
            format!("given.{}", known.unwrap_or(self.given.len() - 1))
        });
        if self.is_for_amd {
            let whole = |kind: Type| if kind.size() == 8 { "u64" } else { "u32" };
            let bindings = inputs
                .iter()
                .zip(instruction.operands())
                .map(|(input, kind)| format!("\"v\"({})", self.value(*input, whole(*kind))));
            let (bindings, result) =
                (Vec::from_iter(bindings).join(", "), instruction.results()[0]);
            let (sources, name) = (
                String::from_iter((1..=inputs.len()).map(|place| format!(", %{place}"))),
                holder(result).0,
            );
            return format!(
                "{{ {} bits; asm(\"{opcode} %0{sources}\" : \"=v\"(bits) : {bindings}); {to} = as<{name}>(bits); }}",
                whole(result)
            );
        }
        let (mut before, mut sources, mut bindings) = (String::new(), String::new(), Vec::new());
        for ((input, kind), place) in inputs.iter().zip(instruction.operands()).zip(1..) {
            let (name, letter) = holder(*kind);
            bindings.push(format!("\"{letter}\"({})", self.value(*input, name)));
            if *kind == Type::Predicate {
                _ = write!(before, "setp.ne.u16 p{place}, %{place}, 0; ");
            }
            _ = write!(sources, ", {}{place}", if *kind == Type::Predicate { 'p' } else { '%' });
        }
        let result = instruction.results()[0];
        let (output, after) =
            if result == Type::Predicate { ("p0", " selp.u16 %0, 1, 0, p0;") } else { ("%0", "") };
        let (letter, bindings) = (holder(result).1, bindings.join(", "));
        format!(
            "asm(\"{{ .reg .pred p<5>; {before}{opcode} {output}{sources};{after} }}\" : \"={letter}\"({to}) : {bindings});"
        )
    }

    fn statement(&mut self, step: &Step, to: &str) -> String {
        let (instruction, result) = (&step.instruction, step.instruction.results()[0]);
        let name = holder(result).0;
        let opcode = ptxas::opcode(step).filter(|_| !self.is_for_amd);
        let is_native = (opcode.is_some() || self.is_for_amd && matches!(result, Type::Float(_)))
            && result.bits() >= 32;
        let mut values = || {
            Vec::from_iter(step.inputs.iter().map(|input| self.value(*input, declared(input.kind))))
        };
        let value = match step.role {
            Role::Library => format!("as<{name}>({instruction}({}))", values().join(", ")),
            Role::Operation("add") if is_native => values().join(" + "),
            Role::Operation("sub") if is_native => values().join(" - "),
            Role::Operation("mul") if is_native => values().join(" * "),
            Role::Operation("neg") if is_native => format!("-{}", values()[0]),
            _ => {
                return format!(
                    "{name} {to}; {}",
                    self.assembly(opcode, instruction, &step.inputs, to)
                );
            }
        };
        format!("{name} {to} = {value};")
    }

    /// The source, and the line of its first step.
    fn source(&mut self) -> (String, usize) {
        let Graph { operands, steps, result, .. } = self.graph;
        let calls =
            || steps.iter().filter(|step| step.role == Role::Library).map(|step| &step.instruction);
        let has_halves = calls()
            .flat_map(|it| it.operands().iter().chain(it.results()))
            .any(|kind| kind.bits() == 16);
        let (mut text, own) = match (self.is_for_amd, has_halves) {
            (true, _) => (String::from("#define memcpy __builtin_memcpy\n"), "threadIdx.x"),
            (false, true) => ("#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n".into(), "0"),
            (false, false) => (String::new(), "0"),
        };
        // Each operand is loaded, whether it is needed or not, since a parameter would be fused more freely.
        // clang needs no such force, and has no volatile load for the oldest chips.
        let volatile = if self.is_for_amd { "" } else { "volatile " };
        let pointers = String::from_iter(
            operands
                .iter()
                .enumerate()
                .map(|(index, kind)| format!("{volatile}{}* p{index}, ", holder(*kind).0)),
        );
        let loads = String::from_iter(
            self.graph.declared.iter().map(|index| format!(" auto x{index} = p{index}[{own}];")),
        );
        _ = writeln!(
            text,
            "{PRELUDE} extern \"C\" __global__ void expression({pointers}{}* y) {{{loads}",
            holder(result.kind).0
        );
        let first_line = text.lines().count() + 1;
        for (index, step) in steps.iter().enumerate() {
            text += &(self.statement(step, &format!("v{index}")) + "\n");
        }
        (
            text + &format!("y[{own}] = {}; }}", self.value(*result, holder(result.kind).0)),
            first_line,
        )
    }
}

pub(super) fn compile(
    chip: Chip,
    source: &Source,
    graph: &Graph,
    options: &Options,
    mode: Option<Mode>,
) -> Result<Program> {
    let mut writer = Writer { graph, given: Vec::new(), is_for_amd: chip.vendor() == Vendor::Amd };
    let (text, first_line) = writer.source();
    // Within the library, there is one kind of fast division unless all math is fast.
    let division = if options.division == Division::Precise || options.fast_math {
        Division::Precise
    } else {
        Division::Fast
    };
    let mut options = Options { types: None, division, ..options.clone() };
    let mut unit = Unit::new(Language::Cuda, &text, None, None)?;
    let outline = elementwise::Outline {
        operands: graph.operands.clone(),
        result: graph.result.kind,
        listing: graph.instructions().map(|instruction| instruction.name().into()).collect(),
        parts: graph
            .steps
            .iter()
            .enumerate()
            .map(|(index, step)| ((first_line + index) as u64, step.text.clone()))
            .collect(),
        notes: graph.notes(),
    };
    if writer.is_for_amd {
        // The assembler would not know `given`.
        let flushes = mode.is_some_and(|mode| mode.denorm32().flushes_results());
        (unit.wants_types, options.flags) =
            (false, vec!["-fno-integrated-as".into(), format!("--ftz={flushes}")]);
        let entry =
            crate::amdgcn::Entry { given: writer.given, ..unit.compile_for_amd(chip, &options)? };
        options.mode = mode.map(|mode| mode.to_string());
        return elementwise::compile_for_amd(chip, source, &entry, &options, outline);
    }
    let mut entry = unit.compile(chip, &options)?;
    entry.given = writer.given;
    elementwise::compile(chip, source, &entry, &options, Some(outline))
}
