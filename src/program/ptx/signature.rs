//! Finds a kernel's operands and results, and their types, by following its parameters through the
//! operations once, in order and without regard to branches.

use std::collections::{BTreeMap, HashMap};

use super::{
    integer::Function,
    kernel::{Access, Action, Kernel, OFFSET_BITS, Slot, address_of, width, write},
    link::unsupported,
};
use crate::{Format, Result, Type};

/// The most operands, or results, that a kernel may have.
const MAX_SLOTS: usize = 64;

/// What is known of a value.
#[derive(Clone, Copy, Default)]
struct Known {
    bits: Option<u64>,
    /// The region that it points into, if it is used as an address.
    region: Option<usize>,
    /// The address that it was loaded from, if it is still what the caller put there.
    source: Option<u64>,
    /// Its type, if a floating-point instruction made it.
    kind: Option<Type>,
}

#[derive(Clone, Copy)]
struct Use {
    access: Access,
    /// The type that instructions take it as, or that they gave it.
    seen: Option<Type>,
}

#[derive(Default)]
struct Tracer {
    /// For each parameter's region, its place; and for each region that a parameter may point to,
    /// the place of that parameter.
    places: HashMap<usize, usize>,
    /// The region that each 64-bit word of the parameters points to, if it is a pointer.
    pointers: BTreeMap<u64, usize>,
    loads: BTreeMap<u64, Use>,
    stores: BTreeMap<u64, Use>,
    memory: HashMap<u64, Known>,
}

fn region_of(address: u64) -> usize {
    (address >> OFFSET_BITS) as usize
}

pub(super) fn signature(kernel: &mut Kernel) -> Result<()> {
    let mut tracer = Tracer::default();
    tracer.places.extend(kernel.parameters.iter().map(|parameter| parameter.region).zip(0..));
    let constant = |bits: &u64| Known {
        bits: Some(*bits),
        region: Some(region_of(*bits)).filter(|region| (1..kernel.regions.len()).contains(region)),
        ..Known::default()
    };
    let mut registers: Vec<_> = kernel.registers.iter().map(constant).collect();
    // A loop that strides over the grid may be unrolled, yet it is only one element's worth.
    kernel.grid_size.iter().for_each(|register| registers[*register] = Known::default());
    for index in 0..kernel.operations.len() {
        let operation = &kernel.operations[index];
        let (output, inputs) = (
            operation.output,
            Vec::from_iter(operation.inputs.iter().map(|input| registers[*input])),
        );
        let result = match &operation.action {
            Action::Float(instruction, _) => {
                inputs
                    .iter()
                    .zip(instruction.operands())
                    .for_each(|(input, kind)| tracer.taken_as(input, *kind));
                Known { kind: Some(instruction.results()[0]), ..Known::default() }
            }
            Action::Integer(function) => tracer.compute(function, &inputs),
            &Action::Load(access) => tracer.load(kernel, access, inputs[0])?,
            Action::Store(access) => tracer.store(*access, inputs[0], inputs[1]),
            Action::Branch(_) | Action::Trap => continue,
        };
        output.iter().for_each(|output| registers[*output] = result);
    }
    tracer.bind(kernel)
}

impl Tracer {
    /// A use as a float outranks one as an integer.
    fn taken_as(&mut self, value: &Known, kind: Type) {
        let load = value.source.and_then(|source| self.loads.get_mut(&source));
        if let Some(load) = load.filter(|load| {
            width(load.access.kind) == width(kind) && load.seen.and_then(Type::format).is_none()
        }) {
            load.seen = Some(kind);
        }
    }

    fn compute(&mut self, function: &Function, inputs: &[Known]) -> Known {
        let kind = Type::Integer { signed: function.kind.signed, bits: function.kind.bits };
        inputs.iter().filter(|_| function.kind.signed).for_each(|input| self.taken_as(input, kind));
        let operands = inputs.iter().map(|input| {
            input.bits.filter(|_| {
                input.source.is_none() || matches!(function.name, "mov" | "add" | "sub")
            })
        });
        let operands: Option<Vec<_>> = operands.collect();
        let bits = operands.and_then(|known| {
            function.apply(std::array::from_fn(|i| known.get(i).copied().unwrap_or(0)))
        });
        let first = |field: fn(&Known) -> Option<_>| inputs.iter().find_map(field);
        match function.name {
            "mov" => Known { bits, ..inputs[0] },
            "add" | "sub" => {
                Known { bits, region: first(|input| input.region), ..Known::default() }
            }
            "selp" | "and" | "or" | "xor" => Known {
                bits,
                region: first(|input| input.region),
                source: inputs.iter().find_map(|input| input.source),
                kind: inputs.iter().find_map(|input| input.kind),
            },
            "mul.lo" | "mul.wide" if inputs.iter().any(|input| input.bits == Some(0)) => {
                Known { bits: Some(0), ..Known::default() }
            }
            _ => Known { bits, ..Known::default() },
        }
    }

    /// Where its offset is not known, an address is taken for the start of its region.
    fn locate(address: Known) -> Option<u64> {
        let region = address.region?;
        Some(address.bits.filter(|bits| region_of(*bits) == region).unwrap_or(address_of(region)))
    }

    fn load(&mut self, kernel: &mut Kernel, access: Access, address: Known) -> Result<Known> {
        let Some(address) = Self::locate(address) else { return Ok(Known::default()) };
        let region = region_of(address);
        let (None, Some(&place)) = (self.memory.get(&address), self.places.get(&region)) else {
            return Ok(self.memory.get(&address).copied().unwrap_or_default());
        };
        self.loads.entry(address).or_insert(Use { access, seen: None });
        let mut value = Known { source: Some(address), ..Known::default() };
        let may_point = matches!(access.kind, Type::Integer { bits: 64, .. })
            && kernel.parameters[place].region == region;
        if may_point {
            let target =
                self.pointers.get(&address).copied().map_or_else(|| kernel.allocate(0), Ok)?;
            self.pointers.insert(address, target);
            self.places.insert(target, place);
            (value.bits, value.region) = (Some(address_of(target)), Some(target));
        }
        Ok(value)
    }

    fn store(&mut self, access: Access, address: Known, value: Known) -> Known {
        let Some(address) = Self::locate(address) else { return value };
        if self.places.contains_key(&region_of(address)) {
            let copied = value.source.and_then(|source| self.loads.get(&source));
            let copied =
                copied.and_then(|load| load.seen.or(load.access.kind.format().map(Type::Float)));
            let seen = value.kind.or(copied).filter(|kind| width(*kind) == width(access.kind));
            let store = self.stores.entry(address).or_insert(Use { access, seen });
            store.seen = store.seen.or(seen);
        }
        self.memory.insert(address, value);
        value
    }

    /// Gives each pointer its memory, and lists the slots in the order of the parameters.
    fn bind(mut self, kernel: &mut Kernel) -> Result<()> {
        for (address, region) in std::mem::take(&mut self.pointers) {
            let accesses =
                self.loads.iter().chain(&self.stores).filter(|(at, _)| region_of(**at) == region);
            let end = accesses
                .map(|(at, used)| at - address_of(region) + width(used.access.kind) as u64)
                .max();
            // One that is neither followed nor computed with is a pointer that goes unused.
            if end.is_some() || self.loads[&address].seen.is_none() {
                let room = kernel.allocate(end.unwrap_or(0))?;
                kernel.regions[region] = kernel.regions[room].clone();
                let word = self
                    .loads
                    .remove(&address)
                    .and_then(|load| kernel.bytes(address, load.access.kind));
                word.into_iter()
                    .for_each(|word| write(&mut kernel.memory[word], address_of(region)));
            }
        }
        for parameter in kernel.parameters.iter().filter(|parameter| !parameter.is_returned) {
            if let Some(kind) =
                parameter.kind.filter(|kind| !matches!(kind, Type::Integer { bits: 64, .. }))
            {
                let access = Access { kind, is_untyped: parameter.is_untyped };
                self.loads
                    .entry(address_of(parameter.region))
                    .or_insert(Use { access, seen: None });
            }
        }
        let returned = kernel.parameters.iter().filter(|parameter| parameter.is_returned).count();
        [kernel.operands, kernel.results] =
            [&self.loads, &self.stores].map(|uses| self.slots(kernel, uses, returned));
        match (kernel.operands.len(), kernel.results.len()) {
            (_, 0) => Err(unsupported(
                "the kernel stores nothing through its parameters, so it has no result",
            )),
            (..=MAX_SLOTS, ..=MAX_SLOTS) => Ok(()),
            _ => Err(unsupported(format!(
                "the kernel has more than {MAX_SLOTS} operands or results, so it is not elementwise"
            ))),
        }
    }

    fn slots(&self, kernel: &Kernel, uses: &BTreeMap<u64, Use>, returned: usize) -> Vec<Slot> {
        let mut by_place = BTreeMap::<_, Vec<_>>::new();
        for (address, used) in uses
            .iter()
            .filter(|(address, used)| kernel.bytes(**address, used.access.kind).is_some())
        {
            by_place
                .entry(self.places[&region_of(*address)])
                .or_default()
                .push((*address, used.kind()));
        }
        let mut slots = Vec::new();
        for (place, words) in by_place {
            let stem = place
                .checked_sub(returned)
                .map_or("its return value".into(), |place| format!("p{place}"));
            let name =
                |index| if words.len() == 1 { stem.clone() } else { format!("{stem}_{index}") };
            slots.extend(words.iter().zip(0..).map(|(&(address, kind), index)| Slot {
                name: name(index),
                address,
                kind,
            }));
        }
        slots
    }
}

impl Use {
    /// With nothing to go by, untyped bits are a float, and nvcc's `u32` is C's `int`.
    fn kind(&self) -> Type {
        match (self.seen, self.access.kind) {
            (_, kind @ Type::Float(_)) | (Some(kind), _) => kind,
            (_, Type::Integer { bits: 32, .. }) if self.access.is_untyped => {
                Type::Float(Format::F32)
            }
            (_, Type::Integer { bits: 64, .. }) if self.access.is_untyped => {
                Type::Float(Format::F64)
            }
            (_, Type::Integer { bits: bits @ 32.., .. }) => Type::Integer { signed: true, bits },
            (_, kind) => kind,
        }
    }
}
