//! Random kernels of floating-point arithmetic, with branches and loops.

use std::fmt::Write;

use gpufloat::Type;
use proptest::{prelude::Rng, test_runner::TestRng};

/// A thread has so many words of 8 bytes: its inputs, a small count, and its results.
pub const WORDS: usize = 32;
pub const INPUTS: usize = 4;
/// The kernel's second parameter. Its low bits are an ordinary value in each format.
pub const SCALAR: u64 = 0x3ff3_1234_3fab_3d57;

pub struct Writer<'a> {
    random: &'a mut TestRng,
    kind: &'a str,
    bits: u32,
    ftz: &'a str,
    text: String,
    /// The registers that may be read here, and whether each has been.
    values: Vec<(String, bool)>,
    names: usize,
    stored: usize,
}

impl<'a> Writer<'a> {
    pub fn kernel(name: &str, kind: &'a str, random: &'a mut TestRng) -> String {
        let bits = kind.parse::<Type>().unwrap().bits();
        let ftz = if kind == "f32" && random.next_u32().is_multiple_of(6) { ".ftz" } else { "" };
        let mut writer = Self {
            random,
            kind,
            bits,
            ftz,
            text: String::new(),
            values: Vec::new(),
            names: 0,
            stored: 0,
        };
        for input in 0..INPUTS {
            let name = writer.name();
            _ = writeln!(writer.text, "ld.global.b{bits} {name}, [at+{}];", 8 * input);
            writer.values.push((name, true));
        }
        if writer.below(2) == 0 {
            let name = writer.name();
            _ = writeln!(writer.text, "ld.param.b{bits} {name}, [scalar];");
            writer.values.push((name, true));
        }
        for _ in 0..=writer.below(2) {
            writer.straight(8);
            match writer.below(4) {
                0 => writer.branch(),
                1 => writer.repeat(),
                _ => {}
            }
        }
        writer.straight(4);
        writer.store_unread(0);
        let Self { text, names, .. } = writer;
        format!(
            ".entry {name}(.param .u64 memory, .param .b64 scalar) {{\n.reg .b{bits} v<{names}>; .reg .b64 at; .reg .b32 n, i; .reg .pred p;
ld.param.u64 at, [memory]; mov.u32 n, %tid.x; mad.wide.u32 at, n, {}, at; ld.global.u32 n, [at+{}];\n{text}ret;\n}}\n",
            8 * WORDS,
            8 * INPUTS
        )
    }

    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names - 1)
    }

    /// Recent values are likelier, so that chains form.
    fn value(&mut self) -> String {
        let reach = if self.below(3) == 0 { self.values.len() } else { 3 };
        let place = self.values.len() - 1 - self.below(reach);
        self.values[place].1 = true;
        self.values[place].0.clone()
    }

    fn operand(&mut self) -> String {
        if self.below(6) > 0 {
            return self.value();
        }
        let constant = ["1", "-1", "2", "255", "0.1", "0.5", "-3"][self.below(7)];
        let bits = self.kind.parse::<Type>().unwrap().parse(constant).unwrap();
        let literal = match self.kind {
            "f32" => format!("0f{bits:08X}"),
            "f64" => format!("0d{bits:016X}"),
            _ => format!("{bits:#x}"),
        };
        if self.kind != "f16" && self.below(2) == 0 {
            return literal;
        }
        let name = self.name();
        _ = writeln!(self.text, "mov.b{} {name}, {literal};", self.bits);
        name
    }

    fn straight(&mut self, most: usize) {
        let all = "mul mul mul mul add add add sub sub fma.rn neg abs mov max div.full div.approx rcp.approx";
        let choices = Vec::from_iter(
            all.split(' ').filter(|name| self.kind == "f32" || !name.starts_with(['d', 'r'])),
        );
        for _ in 0..=self.below(most) {
            let opcode = choices[self.below(choices.len())];
            let count = match opcode {
                "neg" | "abs" | "mov" | "rcp.approx" => 1,
                "fma.rn" => 3,
                _ => 2,
            };
            let (operands, name) =
                (Vec::from_iter((0..count).map(|_| self.operand())).join(", "), self.name());
            let suffix = if opcode == "mov" {
                format!(".b{}", self.bits)
            } else {
                format!("{}.{}", self.ftz, self.kind)
            };
            _ = writeln!(self.text, "{opcode}{suffix} {name}, {operands};");
            self.values.push((name, false));
        }
    }

    /// Stores most of what nothing has read, so that a little is dead, and forgets all from `first` on.
    fn store_unread(&mut self, first: usize) {
        for (name, is_read) in self.values.split_off(first).into_iter().rev() {
            if !is_read
                && INPUTS + 1 + self.stored < WORDS
                && (self.stored == 0 || self.below(8) > 0)
            {
                self.stored += 1;
                _ = writeln!(
                    self.text,
                    "st.global.b{} [at+{}], {name};",
                    self.bits,
                    8 * (INPUTS + self.stored)
                );
            }
        }
    }

    /// Some instructions, whose last result goes into `merged`.
    fn arm(&mut self, merged: &str, first: usize) {
        self.straight(4);
        let (last, is_read) = self.values.last_mut().unwrap();
        *is_read = true;
        _ = writeln!(self.text, "mov.b{} {merged}, {last};", self.bits);
        self.store_unread(first);
    }

    fn branch(&mut self) {
        let (merged, before, limit, first) =
            (self.name(), self.value(), 2 + self.below(4), self.values.len());
        _ = writeln!(
            self.text,
            "mov.b{} {merged}, {before};\nsetp.lt.u32 p, n, {limit};\n@p bra else_{merged};",
            self.bits
        );
        self.arm(&merged, first);
        _ = writeln!(self.text, "bra.uni end_{merged};\nelse_{merged}:");
        if self.below(2) == 0 {
            self.arm(&merged, first);
        }
        _ = writeln!(self.text, "end_{merged}:");
        self.values.push((merged, false));
    }

    fn repeat(&mut self) {
        let (carried, start) = (self.name(), self.value());
        let pragma = if self.below(2) == 0 { ".pragma \"nounroll\";\n" } else { "" };
        _ = write!(
            self.text,
            "mov.b{} {carried}, {start};\nmov.u32 i, 0;\nagain_{carried}:\n{pragma}",
            self.bits
        );
        self.values.push((carried.clone(), false));
        self.arm(&carried, self.values.len());
        _ = writeln!(self.text, "add.u32 i, i, 1;\nsetp.lt.u32 p, i, n;\n@p bra again_{carried};");
    }
}
