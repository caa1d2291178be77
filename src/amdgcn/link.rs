//! Turns a kernel, and all that it can reach, into one list of operations.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use super::{
    Entry,
    decode::{Environment, falls_through},
    major, refusal,
    registers::Registers,
    start::Interface,
    syntax::{Module, Statement, Symbol, is_of_names},
    unsupported,
    values::Values,
};
use crate::{
    Chip, Instruction, Mode, Result,
    error::Quoted,
    machine::{
        Action, Linked, MAX_LOCAL_BYTES, MAX_SHARED_BYTES, Placed, Register, Space, Start,
        TileProduct,
    },
};

/// The most statements that a kernel may reach, and the most operations that they may become.
const MAX_STATEMENTS: usize = 250_000;
const MAX_OPERATIONS: usize = 8 * MAX_STATEMENTS;
/// What a thread's stack gets, where the compiler cannot tell how deep it grows.
const DYNAMIC_STACK_BYTES: u64 = 4096;
/// A buffer's descriptor has 48 bits of address, which reach so many regions.
const MAX_REGIONS_OF_BUFFERS: usize = 256;

pub(super) struct Linker<'a> {
    pub chip: Chip,
    pub major: u32,
    pub module: &'a Module<'a>,
    pub values: Values,
    pub registers: Registers,
    pub variables: Vec<Placed>,
    /// The one that the kernel starts with.
    pub mode: Mode,
    pub changes_mode: bool,
    /// The flags that each lane has raised, if the kernel ever looks at them.
    pub flags: Option<Register>,
    pub instructions: HashMap<String, Instruction>,
    pub products: HashMap<String, Arc<TileProduct>>,
    /// The machine's label for each statement that is jumped to.
    pub labels: BTreeMap<usize, usize>,
    /// Those of them that a jump through a register may lead to.
    pub indirect: BTreeSet<usize>,
    /// The place of the statement at hand.
    pub at: usize,
    /// Its address, as counted from the last `s_getpc`.
    pub program_counter: u64,
    pub uses_buffers: bool,
}

/// What a kernel can reach.
#[derive(Default)]
struct Reach {
    statements: BTreeSet<usize>,
    direct: BTreeSet<usize>,
    indirect: BTreeSet<usize>,
}

impl Reach {
    fn new(module: &Module, entry: usize) -> Result<Self> {
        let (mut reach, mut pending, mut objects) = (Self::default(), vec![entry], BTreeSet::new());
        while let Some(index) = pending.pop() {
            let Some(statement) =
                module.statements.get(index).filter(|_| reach.statements.insert(index))
            else {
                continue;
            };
            if reach.statements.len() > MAX_STATEMENTS {
                return Err(unsupported(format!(
                    "the kernel has more than {MAX_STATEMENTS} instructions"
                )));
            }
            pending.extend(falls_through(statement.mnemonic).then_some(index + 1));
            if statement.mnemonic.starts_with("s_swappc")
                || statement.mnemonic.starts_with("s_call")
            {
                reach.indirect.insert(index + 1);
            }
            let mut texts = vec![statement.rest];
            while let Some(text) = texts.pop() {
                // The label that a long branch counts from is not jumped to.
                for name in text
                    .split(|it| !is_of_names(it))
                    .filter(|name| !name.starts_with(".Lpost_getpc"))
                {
                    match module.symbols.get(name) {
                        Some(Symbol::Label(target)) => {
                            let is_direct = statement.mnemonic.contains("branch");
                            (if is_direct { &mut reach.direct } else { &mut reach.indirect })
                                .insert(*target);
                            pending.push(*target);
                        }
                        Some(Symbol::Object(object)) if objects.insert(*object) => {
                            texts.extend(module.objects[*object].iter().map(|data| data.rest))
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(reach)
    }
}

/// Another target of the same generation has the same instructions and the same state at the start.
fn check_target(chip: Chip, module: &Module) -> Result<Option<String>> {
    let Some(target) = module.target.and_then(|text| text.find("gfx").map(|start| &text[start..]))
    else {
        return Ok(None);
    };
    let own = target.split(':').next().unwrap_or(target);
    let is_alike = match own.strip_suffix("-generic") {
        Some(family) => {
            chip.name().starts_with(&family.replace('-', ""))
                && (family != "gfx9" || chip.name() < "gfx908" || chip.name() == "gfx90c")
        }
        None => own.parse::<Chip>().is_ok_and(|other| other.is_of_generation(chip)),
    };
    if !is_alike {
        return Err(unsupported(format!(
            "the assembly is for {}, and {chip} has other instructions",
            Quoted(own)
        )));
    }
    Ok((own != chip.name() && !own.ends_with("-generic"))
        .then(|| format!("The assembly is for {own}, so a real {chip} would not load it.")))
}

pub(super) fn link<'a>(
    chip: Chip,
    module: &'a Module<'a>,
    entry: &Entry,
    settings: Option<&str>,
) -> Result<Linked> {
    let notes = Vec::from_iter(check_target(chip, module)?);
    let descriptor = module
        .descriptors
        .iter()
        .find(|it| it.name == entry.name)
        .expect("it was chosen among these");
    let (field, at_descriptor) =
        (|name| descriptor.get(module, name), |cause: &str| refusal(descriptor.line, cause));
    let Some(Symbol::Label(first)) = module.symbols.get(descriptor.name).copied() else {
        return Err(at_descriptor("this kernel has no code"));
    };
    let metadata =
        match (module.metadata_of(descriptor.name)?, field("user_sgpr_kernarg_segment_ptr")?) {
            (None, Some(1..)) => {
                return Err(at_descriptor(
                    "`.amdgpu_metadata` does not tell this kernel's arguments",
                ));
            }
            (metadata, _) => metadata.unwrap_or_default(),
        };
    let is_wave32 = field("wavefront_size32")?
        .map_or(metadata.fields.number(".wavefront_size")? != Some(64), |it| it != 0);
    let stack =
        if field("uses_dynamic_stack")?.unwrap_or(0) != 0 { DYNAMIC_STACK_BYTES } else { 0 };
    let [local, shared] = [
        field("private_segment_fixed_size")?.unwrap_or(0).saturating_add(stack),
        field("group_segment_fixed_size")?.unwrap_or(0),
    ];
    if local > MAX_LOCAL_BYTES as u64 || shared > MAX_SHARED_BYTES as u64 {
        return Err(at_descriptor(&format!(
            "a kernel has at most {} KiB of scratch and {} KiB of LDS",
            MAX_LOCAL_BYTES >> 10,
            MAX_SHARED_BYTES >> 10
        )));
    }
    let (interface, reach) =
        (Interface::new(&metadata, &entry.declared, &entry.name)?, Reach::new(module, first)?);
    let mode = descriptor.mode(module, chip)?;
    let mode =
        settings.map_or(Ok(mode), |settings| Mode::parse(chip, &format!("{mode},{settings}")))?;

    let mut values = Values::new(if is_wave32 && major(chip) >= 10 { 32 } else { 64 });
    values.code.regions[Space::Parameters as usize].size = interface.bytes();
    values.code.regions[Space::Local as usize].size = local as usize;
    let environment =
        Environment::of(reach.statements.iter().map(|index| &module.statements[*index]));
    let mut linker = Linker {
        chip,
        major: major(chip),
        module,
        registers: Registers::default(),
        variables: Vec::new(),
        mode,
        changes_mode: environment.changes_mode,
        flags: environment.reads_flags.then(|| values.code.register(4, Start::Unwritten)),
        instructions: entry
            .given
            .iter()
            .enumerate()
            .map(|(place, it)| (format!("given.{place}"), it.clone()))
            .collect(),
        products: HashMap::new(),
        labels: reach
            .direct
            .union(&reach.indirect)
            .map(|target| (*target, values.code.label()))
            .collect(),
        indirect: reach.indirect,
        values,
        at: first,
        program_counter: 0,
        uses_buffers: false,
    };
    linker.values.line = descriptor.line;
    linker.start(descriptor, &interface)?;
    linker.translate(reach.statements.range(first..).chain(reach.statements.range(..first)))?;
    let mut code = linker.values.code;
    if linker.uses_buffers
        && code.regions.len() + interface.parameters.len() + linker.variables.len()
            > MAX_REGIONS_OF_BUFFERS
    {
        return Err(unsupported(
            "a kernel with buffer instructions has too many arguments and variables",
        ));
    }
    code.drop_dead()?;
    Ok(Linked {
        code,
        is_kernel: true,
        returns: Vec::new(),
        parameters: interface.parameters,
        variables: linker.variables,
        hidden: interface.hidden,
        static_shared: shared as usize,
        uses_dynamic_shared: true,
        required_block: metadata.required_block[..].try_into().ok(),
        most_threads: metadata.fields.number(".max_flat_workgroup_size")?.map(u64::from),
        notes,
        functions: Vec::new(),
    })
}

impl<'a> Linker<'a> {
    fn translate<'b>(&mut self, places: impl Iterator<Item = &'b usize>) -> Result<()> {
        const BEYOND: &str = "the wave runs past the end of the code";
        let statements = &self.module.statements;
        for at in places.copied() {
            let statement @ Statement { line, origin, .. } = &statements[at];
            if let Some(label) = self.labels.get(&at).copied() {
                self.settle_and_forget();
                self.values.code.place(label);
            }
            (self.at, self.values.line, self.values.origin) = (at, *line, origin.clone());
            self.decode(statement).map_err(|error| refusal(*line, error))?;
            if self.values.code.operations.len() > MAX_OPERATIONS {
                return Err(unsupported("the kernel is too long"));
            }
            if at + 1 == statements.len() {
                self.values.emit(Action::Trap(BEYOND), None, &[], &[]);
            }
        }
        self.labels
            .get(&statements.len())
            .into_iter()
            .for_each(|label| self.values.code.place(*label));
        self.values.emit(Action::Trap(BEYOND), None, &[], &[]);
        Ok(())
    }
}
