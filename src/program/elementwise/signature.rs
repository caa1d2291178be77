//! Finds a kernel's operands and results, and their types, by following its parameters through the
//! operations once, in order and without regard to branches.

use std::collections::{BTreeMap, HashMap};

use crate::{
    Error, ErrorKind, Format, Result, Type,
    machine::{
        Access, Action, Code, Function, Linked, Operation, Placed, Region, Scope, Space, Start,
        Update, address_of, function, offset_of, region_of,
    },
    sorted::sorted_by_key,
};

/// The most operands, or results, that a kernel may have.
const MAX_SLOTS: usize = 64;
/// How far beyond a pointer one may lie, in bytes.
const MAX_REACH: usize = 1 << 20;

/// Where an operand is put, or a result is found.
pub(super) struct Slot {
    pub name: String,
    /// The user's own name for it.
    pub alias: Option<String>,
    /// The place of its parameter. A returned value has none.
    pub parameter: Option<usize>,
    pub address: u64,
    pub kind: Type,
    /// Whether an operand lies there, which a result then may leave as it is.
    pub is_operand: bool,
}

/// What is known of a value.
#[derive(Clone, Copy, Default)]
struct Known {
    bits: Option<u64>,
    /// The region that it points into, if it is used as an address.
    region: Option<usize>,
    /// Whether the text says that it is an address.
    is_address: bool,
    /// The address that it was loaded from, if it is still what the caller put there.
    source: Option<u64>,
    /// Its type, if a floating-point instruction made it.
    kind: Option<Type>,
}

#[derive(Clone, Copy)]
struct Use {
    kind: Type,
    is_untyped: bool,
    /// The type that instructions take it as, or that they gave it.
    seen: Option<Type>,
    /// Whether anything is computed from it, or it is passed on as a result.
    is_needed: bool,
    is_address: bool,
}

struct Tracer<'a> {
    /// What the function returns, and then what it takes.
    interface: Vec<&'a Placed>,
    /// Regions from this one on are made for the parameters that may be pointers.
    first_target: usize,
    /// For each of those, the address of the word that would point to it.
    pointers: Vec<u64>,
    loads: BTreeMap<u64, Use>,
    stores: BTreeMap<u64, Use>,
    memory: HashMap<u64, Known>,
}

/// The operands and the results. Each pointer is given its memory.
pub(super) fn signature(linked: &mut Linked, entry: &str) -> Result<[Vec<Slot>; 2]> {
    let Linked { code, returns, parameters, .. } = linked;
    let (pointers, loads, stores, memory) = Default::default();
    let mut tracer = Tracer {
        interface: returns.iter().chain(&*parameters).collect(),
        first_target: code.regions.len(),
        pointers,
        loads,
        stores,
        memory,
    };
    let start = |start| if let Start::Constant(bits) = start { Some(bits) } else { None };
    let mut registers = Vec::from_iter(
        code.registers.iter().map(|it| Known { bits: start(it.start), ..Known::default() }),
    );
    for operation in &code.operations {
        let inputs = Vec::from_iter(operation.inputs.iter().map(|input| registers[*input]));
        for (index, result) in tracer
            .follow(&operation.action, &inputs, operation.outputs.len())
            .into_iter()
            .enumerate()
        {
            operation.outputs.get(index).into_iter().for_each(|output| registers[*output] = result);
        }
    }
    let pointers = tracer.give_memory(&mut code.regions);
    fold_pointers(code, &pointers);
    for parameter in
        parameters.iter().filter(|it| !it.is_array && (it.bytes < 8 || it.kind.format().is_some()))
    {
        let declared = Use::new(parameter.kind, parameter.is_untyped);
        let own = tracer.loads.entry(parameter.address).or_insert(declared);
        if parameter.kind.format().is_some() && own.kind.size() == parameter.bytes {
            *own = declared;
        }
    }
    let refusal = |message: &str| Err(Error::new(ErrorKind::BadProgram, message));
    let slots = [&tracer.loads, &tracer.stores]
        .map(|uses| tracer.slots(uses, &code.regions, returns.len(), entry));
    match slots.each_ref().map(Vec::len) {
        [_, 0] => refusal("the kernel stores nothing through its parameters, so it has no result"),
        [..=MAX_SLOTS, ..=MAX_SLOTS] => Ok(slots),
        _ => refusal(&format!(
            "the kernel has more than {MAX_SLOTS} operands or results, so it is not elementwise: launch it with `gpufloat run`"
        )),
    }
}

/// A kernel's pointers are the same in every case, so what is worked out from them need only be done once.
fn fold_pointers(code: &mut Code, pointers: &HashMap<u64, u64>) {
    for index in 0..code.operations.len() {
        let Operation {
            action: Action::Load(access @ Access { space: Space::Parameters, .. }),
            inputs,
            outputs,
            ..
        } = &code.operations[index]
        else {
            continue;
        };
        let word = code
            .constant_in(inputs[0])
            .map(|base| access.space.base().wrapping_add(base).wrapping_add(access.offset));
        if let (Some(target), 1, 8) =
            (word.and_then(|word| pointers.get(&word)), outputs.len(), access.kind.size())
        {
            let (action, constant) = (
                Action::Integer(function("mov", access.kind).expect("any type can be copied")),
                code.register(8, Start::Constant(*target)),
            );
            (code.operations[index].action, code.operations[index].inputs) =
                (action, vec![constant]);
        }
    }
}

impl Tracer<'_> {
    /// What is known of an operation's outputs.
    fn follow(&mut self, action: &Action, inputs: &[Known], outputs: usize) -> Vec<Known> {
        let made_by = |tracer: &mut Self, instruction: &crate::Instruction, inputs: &[Known]| {
            inputs
                .iter()
                .zip(instruction.operands())
                .for_each(|(input, kind)| tracer.taken_as(input, Some(*kind)));
            Known { kind: Some(instruction.results()[0]), ..Known::default() }
        };
        match action {
            Action::Float(instruction) => vec![made_by(self, instruction, inputs)],
            Action::Integer(function) => vec![self.compute(function, inputs)],
            Action::Load(access) => {
                (0..outputs).map(|element| self.load(access, inputs[0], element)).collect()
            }
            Action::Store(access) => {
                inputs[1..]
                    .iter()
                    .enumerate()
                    .for_each(|(element, value)| self.store(access, inputs[0], element, *value));
                Vec::new()
            }
            Action::Atomic(access, update) => {
                let operands = [&[self.load(access, inputs[0], 0)], &inputs[1..]].concat();
                let new = match update {
                    Update::Integer(function) => self.compute(function, &operands),
                    Update::Float { global, .. } => made_by(self, global, &operands),
                };
                self.store(access, inputs[0], 0, new);
                vec![operands[0]]
            }
            _ => vec![Known::default(); outputs],
        }
    }

    /// A use as a float outranks one as an integer.
    fn taken_as(&mut self, value: &Known, kind: Option<Type>) {
        let Some(load) = value.source.and_then(|source| self.loads.get_mut(&source)) else {
            return;
        };
        load.is_needed = true;
        if load.seen.and_then(Type::format).is_none() {
            load.seen = kind.filter(|kind| kind.size() == load.kind.size()).or(load.seen);
        }
    }

    fn compute(&mut self, function: &Function, inputs: &[Known]) -> Known {
        let only_moves = matches!(function.name, "mov" | "cvta" | "extend" | "truncate");
        let is_known = |input: &Known| {
            input.bits.filter(|_| {
                input.source.is_none() || only_moves || matches!(function.name, "add" | "sub")
            })
        };
        let bits = inputs
            .iter()
            .map(is_known)
            .collect::<Option<Vec<_>>>()
            .map(|known| function.apply(&known));
        let is_signed = function.kind.integer().signed;
        if is_signed || !only_moves || function.name == "truncate" {
            inputs
                .iter()
                .for_each(|input| self.taken_as(input, is_signed.then_some(function.kind)));
        }
        // Of a pointer and a number that could be taken for one, the text tells which is which.
        let base = inputs
            .iter()
            .find(|input| input.is_address)
            .or(inputs.iter().find(|input| input.region.is_some()));
        let base = base.copied().unwrap_or_default();
        let pointer =
            Known { bits, region: base.region, is_address: base.is_address, ..Known::default() };
        match function.name {
            "cvta" => {
                inputs[0]
                    .source
                    .and_then(|source| self.loads.get_mut(&source))
                    .into_iter()
                    .for_each(|load| load.is_address = true);
                Known {
                    bits,
                    is_address: true,
                    region: inputs[0].region.or(bits.map(region_of)),
                    ..inputs[0]
                }
            }
            _ if only_moves => Known { bits, ..inputs[0] },
            "add" | "sub" => pointer,
            "selp" | "and" | "or" | "xor" => Known {
                source: inputs.iter().find_map(|it| it.source),
                kind: inputs.iter().find_map(|it| it.kind),
                ..pointer
            },
            "mul.lo" | "mul.wide" if inputs.iter().any(|input| input.bits == Some(0)) => {
                Known { bits: Some(0), ..Known::default() }
            }
            _ => Known { bits, ..Known::default() },
        }
    }

    /// Where its offset is not known, an address is taken for the start of its region.
    fn locate(access: &Access, address: Known, element: usize) -> Option<u64> {
        let offset = access.offset.wrapping_add((element * access.kind.size()) as u64);
        let exact =
            address.bits.map(|bits| bits.wrapping_add(access.space.base()).wrapping_add(offset));
        match address.region.filter(|_| !access.space.is_region()) {
            Some(region) => exact
                .filter(|exact| region_of(*exact) == region)
                .or(address_of(region).checked_add(offset).filter(|_| offset < 32))
                .or(Some(address_of(region))),
            None => exact,
        }
    }

    /// The place in the interface of the parameter that holds an address, or that points to it.
    fn place_of(&self, address: u64) -> Option<usize> {
        let word = match region_of(address).checked_sub(self.first_target) {
            Some(target) => *self.pointers.get(target)?,
            None => address,
        };
        self.interface
            .iter()
            .position(|placed| word.wrapping_sub(placed.address) < placed.bytes as u64)
    }

    fn load(&mut self, access: &Access, address: Known, element: usize) -> Known {
        let Some(address) = Self::locate(access, address, element) else { return Known::default() };
        let (None, Some(place)) = (self.memory.get(&address), self.place_of(address)) else {
            return self.memory.get(&address).copied().unwrap_or_default();
        };
        let (parameter, is_in_parameter) =
            (self.interface[place], region_of(address) < self.first_target);
        let is_address = is_in_parameter && parameter.is_pointer;
        self.loads
            .entry(address)
            .or_insert(Use { is_address, ..Use::new(access.kind, access.is_untyped) });
        let mut value = Known { source: Some(address), is_address, ..Known::default() };
        if is_in_parameter
            && matches!(
                [access.kind, parameter.kind],
                [Type::Integer { bits: 64, .. }, Type::Integer { .. }]
            )
        {
            let target =
                self.pointers.iter().position(|word| *word == address).unwrap_or_else(|| {
                    self.pointers.push(address);
                    self.pointers.len() - 1
                });
            (value.bits, value.region) =
                (Some(address_of(self.first_target + target)), Some(self.first_target + target));
        }
        value
    }

    fn store(&mut self, access: &Access, address: Known, element: usize, value: Known) {
        let Some(address) = Self::locate(access, address, element) else { return };
        if self.place_of(address).is_some() {
            self.taken_as(&value, None);
            let copied = value.source.and_then(|source| Some((source, self.loads.get(&source)?)));
            let declared = |source| {
                self.interface
                    .iter()
                    .find(|it| it.address == source && !it.is_array)
                    .map(|it| it.kind)
            };
            let copied = copied.and_then(|(source, load)| {
                declared(source)
                    .filter(|kind| kind.format().is_some())
                    .or(load.seen)
                    .or(load.kind.format().map(Type::Float))
            });
            let seen = value.kind.or(copied).filter(|kind| kind.size() == access.kind.size());
            let store =
                self.stores.entry(address).or_insert(Use::new(access.kind, access.is_untyped));
            store.seen = store.seen.or(seen);
        }
        self.memory.insert(address, value);
    }

    /// A word of the parameters is a pointer if it is followed, or else if nothing needs its value.
    /// This gives the address of each such word, and what it holds.
    fn give_memory(&mut self, regions: &mut Vec<Region>) -> HashMap<u64, u64> {
        let mut targets = HashMap::new();
        for word in self.pointers.clone() {
            let (target, load) = (address_of(regions.len()), self.loads[&word]);
            let accesses = [&self.loads, &self.stores]
                .into_iter()
                .flat_map(|uses| uses.range(target..target + MAX_REACH as u64));
            let size = accesses
                .map(|(address, used)| offset_of(*address) + used.kind.size())
                .max()
                .unwrap_or(0);
            let name = "what a pointer leads to for one case";
            regions.push(Region { size, ..Region::empty(name, Scope::Thread) });
            if size == 0 && load.is_needed && !load.is_address {
                // A count or a length, though `.b64` would pass for a float.
                self.loads.insert(word, Use { is_untyped: false, ..load });
            } else {
                self.loads.remove(&word);
                targets.insert(word, target);
                let Region { initial, size, .. } = &mut regions[region_of(word)];
                initial.resize(*size, crate::machine::UNWRITTEN);
                initial
                    .iter_mut()
                    .skip(offset_of(word))
                    .zip(target.to_le_bytes())
                    .for_each(|(byte, new)| *byte = new);
            }
        }
        targets
    }

    /// In the order of the parameters.
    fn slots(
        &self,
        uses: &BTreeMap<u64, Use>,
        regions: &[Region],
        returned: usize,
        entry: &str,
    ) -> Vec<Slot> {
        let is_within = |(address, used): &(&u64, &Use)| {
            offset_of(**address) + used.kind.size() <= regions[region_of(**address)].size
        };
        let words = uses.iter().filter(is_within).map(|(address, used)| (*address, used.kind()));
        let place_of = |(address, _): &(u64, Type)| {
            self.place_of(*address).expect("only what belongs to a parameter is listed")
        };
        let mut slots = Vec::new();
        for words in
            sorted_by_key(words.collect(), place_of).chunk_by(|a, b| place_of(a) == place_of(b))
        {
            let place = place_of(&words[0]);
            let stem = place
                .checked_sub(returned)
                .map_or("its return value".into(), |place| format!("p{place}"));
            let own = Some(&self.interface[place].name)
                .filter(|name| !name.starts_with(&format!("{entry}_param_")));
            for (&(address, kind), index) in words.iter().zip(0..) {
                let name = |stem: &String| {
                    if words.len() == 1 { stem.clone() } else { format!("{stem}_{index}") }
                };
                let is_operand = self
                    .loads
                    .range(..address + kind.size() as u64)
                    .next_back()
                    .is_some_and(|(start, load)| start + load.kind.size() as u64 > address);
                slots.push(Slot {
                    name: name(&stem),
                    alias: own.map(name),
                    parameter: place.checked_sub(returned),
                    address,
                    kind,
                    is_operand,
                });
            }
        }
        slots
    }
}

impl Use {
    fn new(kind: Type, is_untyped: bool) -> Self {
        Self { kind, is_untyped, seen: None, is_needed: false, is_address: false }
    }

    /// With nothing to go by, untyped bits are a float, and nvcc's `u32` is C's `int`.
    fn kind(&self) -> Type {
        match (self.seen, self.kind) {
            (_, kind @ Type::Float(_)) | (Some(kind), _) => kind,
            (_, Type::Integer { bits: 32, .. }) if self.is_untyped => Type::Float(Format::F32),
            (_, Type::Integer { bits: 64, .. }) if self.is_untyped => Type::Float(Format::F64),
            (_, Type::Integer { bits: bits @ 32.., .. }) => Type::Integer { signed: true, bits },
            (_, kind) => kind,
        }
    }
}
