//! Gives each variable its place in memory and its initial value, when the code first names it.

use std::rc::Rc;

use super::{
    link::Linker,
    routine::Operand,
    syntax::{Variable, number},
    tokens::{Tokens, integer},
    unsupported,
};
use crate::{
    Result, Type,
    error::Quoted,
    machine::{
        MAX_GLOBAL_BYTES, MAX_LOCAL_BYTES, MAX_PARAMETER_BYTES, MAX_SHARED_BYTES, MAX_VARIABLES,
        Placed, Region, Scope, Space, Start, address_of, region_of,
    },
};

const LIMITS: [(Space, usize); 5] = [
    (Space::Parameters, MAX_PARAMETER_BYTES),
    (Space::Constants, 1 << 20),
    (Space::Shared, MAX_SHARED_BYTES),
    (Space::Local, MAX_LOCAL_BYTES),
    (Space::Global, MAX_GLOBAL_BYTES),
];
/// Functions have addresses only to be told apart. They lie in the region of null.
const FIRST_FUNCTION: u64 = 1 << 20;

impl<'a> Linker<'a> {
    /// Nothing, if the operand is no variable.
    pub fn variable(&mut self, operand: &Operand<'a>) -> Result<Option<Rc<Placed>>> {
        let declared = match operand {
            Operand::Variable(index) => match &self.frame_now().variables[*index] {
                Some(placed) => return Ok(Some(placed.clone())),
                None => self.frame_now().routine.variables[*index],
            },
            Operand::Name(name) if !name.starts_with('%') => match self.module.variable(name) {
                Some(declared) => declared,
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        let space = match declared.space {
            "global" => Space::Global,
            "const" => Space::Constants,
            "shared" => Space::Shared,
            _ => Space::Local,
        };
        if let (Space::Local, Operand::Variable(index)) = (space, operand) {
            let placed = self.place_in(space, declared)?;
            self.frames.last_mut().expect("a function is being linked").variables[*index] =
                Some(placed.clone());
            return Ok(Some(placed));
        }
        let key = std::ptr::from_ref(declared);
        if !self.statics.contains_key(&key) {
            if self.statics.len() == MAX_VARIABLES {
                return Err(unsupported(format!(
                    "the kernel names more than {MAX_VARIABLES} variables"
                )));
            }
            let placed = self.place_in(space, declared)?;
            self.statics.insert(key, placed.clone());
            self.initialise(declared, &placed)?;
        }
        Ok(Some(self.statics[&key].clone()))
    }

    pub fn place_in(&mut self, space: Space, variable: &Variable) -> Result<Rc<Placed>> {
        let refusal = |why: &str| unsupported(format!("{} {why}", Quoted(variable.name)));
        let kind = variable.kind.ok_or_else(|| refusal("has a type that is not supported"))?;
        if variable.is_external && space != Space::Shared {
            return Err(refusal("is defined in another module: link them first"));
        }
        let count = match variable.count {
            Some(0) if !variable.initial.is_empty() => {
                variable.initial.matches(',').count() as u64 + 1
            }
            count => count.unwrap_or(1),
        };
        let bytes = count.saturating_mul(kind.size() as u64);
        let regions = &mut self.code.regions;
        if space == Space::Global {
            regions.push(Region::empty(Quoted(variable.name).to_string(), Scope::Grid));
        }
        let index = if space == Space::Global { regions.len() - 1 } else { space as usize };
        let natural = if variable.is_vector { bytes.min(32) } else { kind.size() as u64 };
        let offset = (regions[index].size as u64)
            .next_multiple_of(variable.alignment.max(natural).clamp(1, 4096));
        let others = if space == Space::Global {
            regions[Space::Global as usize..].iter().map(|it| it.size as u64).sum()
        } else {
            offset
        };
        let (_, limit) = LIMITS[space as usize - 1];
        if bytes.saturating_add(others) > limit as u64 {
            return Err(refusal(&format!(
                "makes the kernel need more than {} KiB of its kind of memory",
                limit >> 10
            )));
        }
        regions[index].size = (offset + bytes) as usize;
        if matches!(space, Space::Global | Space::Constants) {
            regions[index].initial.resize((offset + bytes) as usize, 0);
        }
        Ok(Rc::new(Placed {
            name: variable.name.into(),
            space,
            address: address_of(index) + offset,
            bytes: bytes as usize,
            kind,
            is_array: variable.count.is_some(),
            is_untyped: variable.is_untyped,
            is_pointer: variable.is_pointer,
            is_initialised: !variable.initial.is_empty(),
            asks_for_shared: false,
        }))
    }

    fn initialise(&mut self, variable: &Variable<'a>, placed: &Placed) -> Result<()> {
        let refusal = || {
            unsupported(format!(
                "{} has an initial value that is not supported",
                Quoted(variable.name)
            ))
        };
        let (tokens, size) =
            (&mut Tokens::new(variable.initial, variable.line), placed.kind.size());
        let (mut offset, mut depth) = (placed.offset(), 0);
        while !tokens.peek().is_empty() {
            if tokens.takes("{") {
                depth += 1;
            } else if tokens.takes("}") {
                depth -= 1;
                // A short inner list would be padded, and the lengths of the dimensions are not kept.
                if depth > 0
                    && tokens.clone().all(|token| token == "}")
                    && offset != placed.offset() + placed.bytes
                {
                    return Err(refusal());
                }
            } else if !tokens.takes(",") {
                let bits = self.initial_value(tokens, placed.kind).map_err(|_| refusal())?;
                let initial = &mut self.code.regions[region_of(placed.address)].initial;
                let place = initial
                    .get_mut(offset..offset + size)
                    .filter(|_| offset < placed.offset() + placed.bytes);
                place.ok_or_else(refusal)?.copy_from_slice(&bits.to_le_bytes()[..size]);
                offset += size;
            }
        }
        Ok(())
    }

    /// A number or an address, or one byte of an address, as in `0xFF00(generic(name) + 4)`.
    fn initial_value(&mut self, tokens: &mut Tokens<'a>, kind: Type) -> Result<u64> {
        let (negated, word) = (tokens.takes("-"), tokens.word()?);
        match integer(word) {
            Some(mask) if tokens.takes("(") => {
                let word = tokens.word()?;
                let address = self.initial_address(word, tokens)?;
                tokens.expect(")").map(|()| (address & mask).unbounded_shr(mask.trailing_zeros()))
            }
            _ if word.starts_with(|first: char| first.is_ascii_digit() || first == '.') => {
                number(negated, word, kind)
            }
            _ => self.initial_address(word, tokens),
        }
    }

    fn initial_address(&mut self, word: &'a str, tokens: &mut Tokens<'a>) -> Result<u64> {
        let is_generic = word == "generic" && tokens.takes("(");
        let name = if is_generic {
            tokens.word().and_then(|name| tokens.expect(")").map(|()| name))?
        } else {
            word
        };
        self.nested += 1;
        let placed = if self.nested > crate::program::MAX_NESTING {
            Ok(None)
        } else {
            self.variable(&Operand::Name(name))
        };
        self.nested -= 1;
        let address =
            placed?.map(|placed| placed.address - if is_generic { 0 } else { placed.space.base() });
        let address = address
            .or_else(|| self.function_address(name))
            .ok_or_else(|| tokens.expected("a variable"))?;
        Ok(address.wrapping_add(if tokens.takes("+") { tokens.integer()? } else { 0 }))
    }

    pub fn function_address(&self, name: &str) -> Option<u64> {
        let index = self.module.place_of_function(name)?;
        Some(FIRST_FUNCTION + 16 * index as u64)
    }

    /// It follows all the static variables. This gives its offset.
    pub fn place_dynamic_shared(&mut self) -> usize {
        let region = &mut self.code.regions[Space::Shared as usize];
        let dynamic = self
            .module
            .variables
            .iter()
            .filter(|it| it.is_external && !self.dynamic_shared.is_empty());
        region.size = region.size.next_multiple_of(
            dynamic.map(|it| it.alignment.clamp(16, 4096) as usize).max().unwrap_or(1),
        );
        for register in &self.dynamic_shared {
            self.code.registers[*register].start = Start::Constant(region.size as u64);
        }
        region.size
    }
}

impl Placed {
    pub(in crate::ptx) fn is_dynamic_shared(&self) -> bool {
        self.space == Space::Shared && self.bytes == 0
    }
}
