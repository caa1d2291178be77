//! Loads and stores, and the addresses that each family of them takes.

use crate::{
    Result, Type,
    amdgcn::{
        link::Linker,
        operand::{Opcode, Place},
        values::{BOOL, U16, U32, U64},
    },
    machine::{Access, Action, MOST_ACCESSED, Register, Space, region_of, unsigned},
};

/// They change no value.
const CACHE_HINTS: [&str; 8] = ["glc", "slc", "dlc", "sc0", "sc1", "nt", "th", "scope"];
const AT_THE_EDGE: &str = "this access lies at the edge of its buffer's range, or the buffer is not a raw one, and neither is modelled";

/// Where the lanes of one instruction go.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub register: Register,
    pub access: Access,
    /// The lanes that take part.
    pub guard: Register,
    /// Those that lie within a buffer's range. The others load zeros.
    pub is_in_range: Option<Register>,
}

/// What a mnemonic moves: its elements' type, and how many.
fn width(opcode: &Opcode) -> Option<(Type, usize)> {
    let of_word = |word: &str| match word {
        "byte" | "ubyte" | "b8" | "u8" => Some((unsigned(1), 1)),
        "sbyte" | "i8" => Some((Type::Integer { signed: true, bits: 8 }, 1)),
        "short" | "ushort" | "b16" | "u16" => Some((U16, 1)),
        "sshort" | "i16" => Some((Type::Integer { signed: true, bits: 16 }, 1)),
        "dword" => Some((U32, 1)),
        _ => {
            let words = word.strip_prefix("dwordx").and_then(|count| count.parse().ok());
            let words = words.or(word
                .strip_prefix('b')
                .and_then(|bits| bits.parse::<usize>().ok())
                .filter(|bits| bits % 32 == 0)
                .map(|bits| bits / 32));
            words.filter(|count| (1..=16).contains(count)).map(|count| (U32, count))
        }
    };
    let is_plain = |word: &&str| ["d16", "hi", "2addr", "stride64"].contains(word);
    match Vec::from_iter(opcode.name.split('_').skip(2).filter(|word| !is_plain(word)))[..] {
        [word] => of_word(word),
        _ => None,
    }
}

/// Takes them all, and says whether the access may be meant to see what other waves write.
fn take_cache_hints(opcode: &mut Opcode) -> bool {
    CACHE_HINTS
        .into_iter()
        .filter(|hint| opcode.takes(hint) && !["slc", "nt", "th"].contains(hint))
        .count()
        > 0
}

impl<'a> Linker<'a> {
    pub(super) fn scalar_load(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let ((kind, count), [to, base, further]) =
            (width(opcode).ok_or_else(|| opcode.refusal())?, opcode.exactly()?);
        let (mut address, mut offset) =
            (self.read_plain(base, U64)?, opcode.take_number("offset")?.unwrap_or(0));
        let added = self.read_plain(further, U32)?;
        match (further.place, self.values.code.constant_in(added)) {
            // Before gfx8, a constant counts words.
            (Place::Constant(_), Some(bits)) => {
                offset += i64::from(bits as i32) * if self.major < 8 { 4 } else { 1 }
            }
            _ => address = self.values.compute("offset", U64, &[address, added]),
        }
        take_cache_hints(opcode);
        let loaded = self.load_scalars(address, offset as u64, kind, count);
        let words = Vec::from_iter(loaded.into_iter().map(|value| self.values.extend(value, kind)));
        self.write_words(to.place, &words)
    }

    /// In every lane, so that a scalar register holds one value in all.
    pub fn load_scalars(
        &mut self,
        mut address: Register,
        offset: u64,
        kind: Type,
        count: usize,
    ) -> Vec<Register> {
        let mut access =
            Access { offset, may_be_misaligned: true, ..Access::new(Space::Generic, kind) };
        if let Some(known) = self
            .values
            .code
            .constant_in(address)
            .filter(|it| region_of(*it) == Space::Parameters as usize)
        {
            (address, access.space) = (self.values.constant(U32, known), Space::Parameters);
        }
        let values = Vec::from_iter((0..count).map(|_| self.values.temporary(kind)));
        for part in values.chunks(MOST_ACCESSED / 4) {
            self.values.emit(Action::Load(access), None, part, &[address]);
            access.offset = access.offset.wrapping_add(MOST_ACCESSED as u64);
        }
        values
    }

    pub(super) fn access(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        if opcode.operands.iter().any(|it| it.has_sign_modifiers()) {
            return Err(opcode.misused());
        }
        let is_load = match opcode.name.split('_').nth(1) {
            Some("load" | "read" | "read2" | "read2st64") => true,
            Some("store" | "write" | "write2" | "write2st64") => false,
            _ => return self.atomic(opcode),
        };
        let (kind, count) =
            width(opcode).filter(|(_, count)| *count <= 4).ok_or_else(|| opcode.refusal())?;
        let polls = take_cache_hints(opcode);
        let (mut address, data) = self.locate(opcode, is_load, kind.size() * count)?;
        address.access = Access {
            kind,
            polls,
            may_be_misaligned: self.major >= 9 || count > 1,
            ..address.access
        };
        let mut offsets = vec![0];
        if opcode.name.contains("2addr")
            || opcode.name.contains("read2")
            || opcode.name.contains("write2")
        {
            let stride =
                (kind.size() * count) as i64 * if opcode.name.contains("64_") { 64 } else { 1 };
            offsets = vec![opcode.take_number("offset0")?, opcode.take_number("offset1")?]
                .into_iter()
                .map(|it| it.unwrap_or(0).wrapping_mul(stride))
                .collect();
        }
        let at = |offset: &i64| Address {
            access: Access {
                offset: address.access.offset.wrapping_add_signed(*offset),
                ..address.access
            },
            ..address
        };
        let (is_half, is_high) = (
            opcode.has("d16"),
            opcode.has("hi") || opcode.operands.iter().any(|it| it.is_high == Some(true)),
        );
        match (is_load, &data[..]) {
            (true, &[to]) => {
                let loaded =
                    Vec::from_iter(offsets.iter().flat_map(|offset| self.load(at(offset), count)));
                let mut words =
                    Vec::from_iter(loaded.iter().map(|value| self.values.extend(*value, kind)));
                if is_half {
                    let half = if kind.size() == 2 {
                        loaded[0]
                    } else {
                        self.values.half(words[0], false)
                    };
                    words = vec![self.with_half(to, is_high, half)?];
                }
                self.write_words(to, &words)
            }
            (false, _) if data.len() == offsets.len() => {
                for (from, offset) in data.iter().zip(&offsets) {
                    let mut inputs = vec![address.register];
                    for word in self.read_words(*from, count)? {
                        let part = if is_high && kind.size() < 4 {
                            self.values.half(word, true)
                        } else {
                            word
                        };
                        inputs.push(self.low_bits(part, kind));
                    }
                    self.values.emit(
                        Action::Store(at(offset).access),
                        Some(address.guard),
                        &[],
                        &inputs,
                    );
                }
                Ok(())
            }
            _ => Err(opcode.misused()),
        }
    }

    fn load(&mut self, address: Address, count: usize) -> Vec<Register> {
        let values = Vec::from_iter((0..count).map(|_| self.values.temporary(address.access.kind)));
        self.values.emit(
            Action::Load(address.access),
            Some(address.guard),
            &values,
            &[address.register],
        );
        values.into_iter().map(|value| self.or_zero(address, value)).collect()
    }

    pub(super) fn or_zero(&mut self, address: Address, value: Register) -> Register {
        let zero = self.values.constant(unsigned(self.values.size_of(value)), 0);
        address
            .is_in_range
            .map_or(value, |is_in_range| self.values.select(is_in_range, value, zero))
    }

    /// The address, and the other operands in their order. With `returns`, the first of those comes before the address.
    pub(super) fn locate(
        &mut self,
        opcode: &mut Opcode<'a>,
        returns: bool,
        bytes: usize,
    ) -> Result<(Address, Vec<Place<'a>>)> {
        let mut places = opcode.places();
        let (family, offset) = (
            opcode.name.split('_').next().unwrap_or_default().to_owned(),
            opcode.take_number("offset")?.unwrap_or(0) as u64,
        );
        if family == "buffer" {
            return self.in_buffer(opcode, offset, bytes).map(|address| (address, vec![places[0]]));
        }
        let scalar = if family == "global" || family == "scratch" {
            places.pop()
        } else {
            Some(Place::Nothing)
        };
        let (Some(scalar), true) = (scalar, places.len() > usize::from(returns)) else {
            return Err(opcode.misused());
        };
        let vector = places.remove(usize::from(returns));
        let (register, space) = match (&*family, scalar) {
            ("ds", _) => (self.read(vector, U32)?, Space::Shared),
            ("scratch", _) => {
                let parts = [self.read(vector, U32)?, self.read(scalar, U32)?];
                (self.values.compute("add", U32, &parts), Space::Local)
            }
            (_, Place::Nothing) => (self.read(vector, U64)?, Space::Generic),
            _ => {
                let parts = [self.read(scalar, U64)?, self.read(vector, U32)?];
                (self.values.compute("offset", U64, &parts), Space::Generic)
            }
        };
        Ok((
            Address {
                register,
                access: Access { offset, ..Access::new(space, U32) },
                guard: self.exec(),
                is_in_range: None,
            },
            places,
        ))
    }

    /// Beyond a buffer's range, a load gives zeros and a store does nothing. Compilers mask accesses in this way.
    fn in_buffer(&mut self, opcode: &mut Opcode<'a>, offset: u64, bytes: usize) -> Result<Address> {
        let ([_, vector, descriptor, of_wave], exec) = (opcode.exactly()?, self.exec());
        let (words, of_wave) =
            (self.read_words(descriptor.place, 4)?, self.read_plain(of_wave, U32)?);
        let is_absolute = opcode.takes("addr64");
        if (is_absolute || opcode.takes("offen")) == (vector.place == Place::Nothing) {
            return opcode.finish().and(Err(opcode.misused()));
        }
        let within = self.read(if is_absolute { Place::Nothing } else { vector.place }, U32)?;
        let absolute =
            if is_absolute { self.read(vector.place, U64)? } else { self.values.constant(U64, 0) };
        self.uses_buffers = true;
        let values = &mut self.values;
        let (base, within) =
            (values.pack(words[0], words[1]), values.compute_with("add", U32, within, &[offset]));
        let [lanes_log, bytes] =
            [values.wave.ilog2() as usize, bytes].map(|number| values.constant(U32, number as u64));
        let register = values.compute("buffer.address", U64, &[base, within, of_wave, lanes_log]);
        let (register, access) =
            (values.compute("add", U64, &[register, absolute]), Access::new(Space::Generic, U32));
        if is_absolute {
            return Ok(Address { register, access, guard: exec, is_in_range: None });
        }
        let is_in_range = values.compute("buffer.holds", U32, &[words[2], within, of_wave, bytes]);
        let is_beyond = values.compute("setp.le", U32, &[words[2], within]);
        let is_clear = values.compute("or", BOOL, &[is_in_range, is_beyond]);
        let is_usual = self
            .is_raw(&words)
            .into_iter()
            .fold(is_clear, |all, holds| self.values.and(all, holds));
        let strays = self.values.compute("andn2", BOOL, &[exec, is_usual]);
        self.values.emit(Action::Trap(AT_THE_EDGE), Some(strays), &[], &[]);
        Ok(Address {
            register,
            access,
            guard: self.values.and(is_in_range, exec),
            is_in_range: Some(is_in_range),
        })
    }

    /// A raw buffer has no stride and adds no lane's number. On RDNA it also asks for a check of the offset alone.
    fn is_raw(&mut self, descriptor: &[Register]) -> [Register; 2] {
        let (mask, wanted) =
            if self.major >= 10 { (3 << 28 | 1 << 23, 3 << 28) } else { (1 << 23, 0) };
        [(descriptor[1], 0x3fff << 16, 0), (descriptor[3], mask, wanted)].map(
            |(word, mask, wanted)| {
                let field = self.values.compute_with("and", U32, word, &[mask]);
                self.values.compute_with("setp.eq", U32, field, &[wanted])
            },
        )
    }
}

impl Opcode<'_> {
    /// Takes the cache hints of an atomic, and says whether they ask for the old value.
    pub(super) fn take_return(&mut self) -> bool {
        let returns = self.has_modifier("glc")
            || self.has_modifier("sc0")
            || self.take("th").is_some_and(|hint| hint.contains("RETURN"));
        take_cache_hints(self);
        returns
    }
}
