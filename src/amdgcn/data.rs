//! Gives each variable or table its memory when the code first names it, and each label its address.

use super::{
    link::Linker,
    operand::split,
    refusal,
    syntax::{Statement, Symbol},
    unsupported,
    values::U8,
};
use crate::{
    Result,
    error::Quoted,
    machine::{
        MAX_GLOBAL_BYTES, MAX_VARIABLES, Placed, Region, Scope, Space, address_of, region_of,
    },
    program::MAX_NESTING,
};

/// Code has addresses only to be told apart. They lie in the region of null.
const FIRST_STATEMENT: u64 = 1 << 20;
/// A scalar load may read more than was asked for, up to the end of so many bytes.
const OVERREAD: usize = 16;

pub(super) fn address_of_statement(index: usize) -> u64 {
    FIRST_STATEMENT + 4 * index as u64
}

/// The bytes of a string in quotes, whose escapes are C's.
fn unquoted(text: &str) -> Option<Vec<u8>> {
    let (mut rest, mut bytes) = (text.strip_prefix('"')?.strip_suffix('"')?.as_bytes(), Vec::new());
    while let [first, after @ ..] = rest {
        let digits = after.iter().take(3).take_while(|digit| (b'0'..b'8').contains(digit)).count();
        let (byte, taken) = match (first, digits) {
            (b'\\', 1..) => (
                after[..digits].iter().fold(0_u8, |byte, digit| byte << 3 | (digit - b'0')),
                digits,
            ),
            (b'\\', _) => (
                b"\x08\x0c\n\r\t\"\\"
                    [b"bfnrt\"\\".iter().position(|it| Some(it) == after.first())?],
                1,
            ),
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &after[taken..];
    }
    Some(bytes)
}

impl<'a> Linker<'a> {
    /// The value of an operand that names a symbol. A relative one counts from its own place in the code.
    pub fn relocated(&mut self, text: &'a str) -> Result<u64> {
        let value = self.evaluate(text, 0)? as u64;
        let distance = value.wrapping_sub(self.program_counter + 4);
        let value = if text.contains("rel32@") { distance } else { value };
        Ok(if text.contains("@hi") { value >> 32 } else { value })
    }

    fn evaluate(&mut self, text: &'a str, depth: usize) -> Result<i64> {
        let module = self.module;
        module.evaluate(text, &mut |name| {
            let (symbol, variant) = name.split_once('@').unwrap_or((name, ""));
            let address = self.address(symbol, depth)?;
            if !variant.starts_with("gotpcrel") {
                return Ok(address);
            }
            let table = &mut self.values.code.regions[Space::Constants as usize];
            table.initial.extend(address.to_le_bytes());
            table.size = table.initial.len();
            Ok(Space::Constants.base() + table.size as u64 - 8)
        })
    }

    fn address(&mut self, name: &'a str, depth: usize) -> Result<u64> {
        if let Some(placed) = self.variables.iter().find(|placed| placed.name == name) {
            return Ok(placed.address);
        }
        let object = match self.module.symbols.get(name) {
            Some(Symbol::Label(index)) => return Ok(address_of_statement(*index)),
            Some(Symbol::Object(index)) => &self.module.objects[*index],
            _ => {
                return Err(unsupported(format!(
                    "{} is neither a register nor defined in this file",
                    Quoted(name)
                )));
            }
        };
        if self.variables.len() == MAX_VARIABLES || depth > MAX_NESTING {
            return Err(unsupported("the kernel names too many variables"));
        }
        let (regions, place) = (&mut self.values.code.regions, self.variables.len());
        let address = address_of(regions.len());
        regions.push(Region::empty(Quoted(name).to_string(), Scope::Grid));
        self.variables
            .push(Placed { is_array: true, ..Placed::new(name, Space::Global, address, U8) });
        let mut bytes = Vec::new();
        for statement in object {
            self.add_bytes(statement, &mut bytes, depth)
                .map_err(|error| refusal(statement.line, error))?;
        }
        let placed = &mut self.variables[place];
        (placed.bytes, placed.is_initialised) = (
            bytes.len(),
            object.iter().any(|it| it.mnemonic != ".zero") && bytes.iter().any(|byte| *byte != 0),
        );
        bytes.resize(bytes.len().next_multiple_of(OVERREAD), 0);
        let region = &mut self.values.code.regions[region_of(address)];
        (region.size, region.initial) = (bytes.len(), bytes);
        Ok(address)
    }

    fn add_bytes(
        &mut self,
        statement: &Statement<'a>,
        bytes: &mut Vec<u8>,
        depth: usize,
    ) -> Result<()> {
        let refusal =
            || unsupported(format!("this {} is not supported", Quoted(statement.mnemonic)));
        if let ".ascii" | ".asciz" | ".string" = statement.mnemonic {
            bytes.extend(unquoted(statement.rest).ok_or_else(refusal)?);
            bytes.extend((statement.mnemonic != ".ascii").then_some(0));
            return Ok(());
        }
        let values =
            split(statement.rest, |it| it == ',').map(|text| self.evaluate(text, depth + 1));
        let values = values.collect::<Result<Vec<_>>>()?;
        let (count, size, values) = match (statement.mnemonic, &values[..]) {
            (".byte", _) => (1, 1, values),
            (".short" | ".hword" | ".2byte", _) => (1, 2, values),
            (".long" | ".int" | ".4byte", _) => (1, 4, values),
            (".quad" | ".8byte", _) => (1, 8, values),
            (".zero" | ".space" | ".skip", &[count]) => (count, 1, vec![0]),
            (".zero" | ".space" | ".skip", &[count, byte]) => (count, 1, vec![byte]),
            (".fill", &[count, size @ 1..=4, value]) => (count, size as usize, vec![value]),
            _ => return Err(refusal()),
        };
        let once = Vec::from_iter(
            values.iter().flat_map(|value| value.to_le_bytes().into_iter().take(size)),
        );
        let taken: usize = self.values.code.regions.iter().map(|region| region.size).sum();
        if (count as u64).saturating_mul(once.len() as u64)
            > MAX_GLOBAL_BYTES.saturating_sub(taken + bytes.len()) as u64
        {
            return Err(unsupported(format!(
                "the kernel's variables need more than {} MiB",
                MAX_GLOBAL_BYTES >> 20
            )));
        }
        bytes.extend(once.repeat(count as usize));
        Ok(())
    }
}
