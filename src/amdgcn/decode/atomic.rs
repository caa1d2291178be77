//! Atomics, in LDS and in global memory.

use super::float::Meaning;
use crate::{
    Denormals, Evidence, Format, Instruction, Mode, Result, Type,
    amdgcn::{
        functions::function,
        link::Linker,
        operand::{Opcode, Place},
        values::{U32, U64},
    },
    machine::{Access, Action, Register, Update},
};

const BASIS: &str =
    "LLVM's account of when the memory's adders flush; their NaNs are taken for the vector unit's";

/// The operation of an atomic, and the type that it works on.
fn operation(opcode: &Opcode) -> Option<(String, Type)> {
    let is_plain = |word: &&str| ["atomic", "rtn", "num", "pk", "x2"].contains(word);
    let words = Vec::from_iter(opcode.name.split('_').skip(1).filter(|word| !is_plain(word)));
    let bits = if opcode.has("x2") { 64 } else { 32 };
    let (name, kind) = match words[..] {
        [name @ ("smin" | "smax")] => (&name[1..], Type::Integer { signed: true, bits }),
        [name @ ("umin" | "umax")] => (&name[1..], Type::Integer { signed: false, bits }),
        [name @ ("fmin" | "fmax")] => {
            (&name[1..], Type::Float(if bits == 64 { Format::F64 } else { Format::F32 }))
        }
        [name] => (name, Type::Integer { signed: false, bits }),
        [name, kind] => (name, Type::named(kind).or(Type::named(&kind.replace('b', "u")))?),
        _ => return None,
    };
    let name = match name {
        "swap" | "wrxchg" | "storexchg" => "atom.exch".into(),
        "cmpswap" | "cmpst" | "cmpstore" => "atom.cas".into(),
        "inc" | "dec" | "rsub" => format!("atom.{name}"),
        "add" | "sub" | "min" | "max" | "and" | "or" | "xor" => name.into(),
        _ => return None,
    };
    (opcode.has("atomic") != opcode.name.starts_with("ds_")
        && opcode.has("pk") == (kind.size() == 2)
        && kind.size() > 1)
        .then_some((name, kind))
}

impl<'a> Linker<'a> {
    pub(super) fn atomic(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let (name, kind) = operation(opcode).ok_or_else(|| opcode.refusal())?;
        let (whole, returns) =
            (if kind.size() == 8 { U64 } else { U32 }, opcode.take_return() || opcode.has("rtn"));
        let (address, mut data) = self.locate(opcode, returns, whole.size())?;
        let (words, to) = (whole.size() / 4, *data.first().ok_or_else(|| opcode.misused())?);
        if returns && !opcode.name.starts_with("buffer") {
            data.remove(0);
        }
        // The machine's compare-and-swap takes what is compared first, as only `ds_cmpst` does.
        match (&*name, &data[..]) {
            ("atom.cas", &[both]) if both.count() == Some(2 * words) => {
                data = vec![both.part(words, words), both.part(0, words)]
            }
            ("atom.cas", [_, _]) => data.rotate_left(opcode.has("cmpstore").into()),
            (name, [_]) if name != "atom.cas" => {}
            _ => return Err(opcode.misused()),
        }
        let values =
            data.iter().map(|place| self.read(*place, whole)).collect::<Result<Vec<_>>>()?;
        let update = match kind.format() {
            None => Update::Integer(function(&name, kind).ok_or_else(|| opcode.refusal())?),
            Some(format) => Update::Float {
                global: self.in_memory(opcode, &name, format, false)?,
                shared: self.in_memory(opcode, &name, format, true)?,
            },
        };
        let update_at = |linker: &mut Self, offset: u64, values: &[Register]| {
            let access = Access {
                kind,
                polls: true,
                offset: address.access.offset.wrapping_add(offset),
                ..address.access
            };
            let (old, inputs) =
                (linker.values.temporary(kind), [&[address.register], values].concat());
            linker.values.emit(
                Action::Atomic(access, update.clone()),
                Some(address.guard),
                &[old],
                &inputs,
            );
            linker.or_zero(address, old)
        };
        let old = if kind.size() == 2 {
            let [low, high] = [false, true].map(|is_high| {
                let half = self.values.half(values[0], is_high);
                update_at(self, 2 * u64::from(is_high), &[half])
            });
            self.values.pack(low, high)
        } else {
            update_at(self, 0, &values)
        };
        self.write(if returns { to.part(0, words) } else { Place::Nothing }, old)
    }

    /// It always rounds to nearest. In f32, LDS flushes as MODE says, and global memory always did before gfx942 and gfx11.
    fn in_memory(
        &mut self,
        opcode: &Opcode,
        name: &str,
        format: Format,
        is_shared: bool,
    ) -> Result<Instruction> {
        let alias = Some((opcode.name.clone(), Some((Evidence::Inferred, BASIS))));
        if !["add", "min", "max"].contains(&name) {
            return Err(opcode.refusal());
        } else if format == Format::Bf16 && name == "add" {
            return Ok(crate::chip("ieee")?
                .instruction("add.rn.bf16")?
                .renamed(opcode.name.clone(), Some((Evidence::Inferred, BASIS))));
        }
        let keeps = self.major >= 11 || ["gfx942", "gfx950"].contains(&self.chip.name());
        let denormals = match is_shared {
            true => self.mode.denorm32(),
            false if keeps => Denormals::Keep,
            false => Denormals::Flush,
        };
        Meaning { text: format!("v_{name}_{format}"), alias }
            .under(self.chip, Mode::compute(self.chip)?.with_denorm32(denormals))
    }
}
