//! Runs the few opcodes of machine code that random kernels need, for one thread. Arithmetic is the
//! single instructions' models; nothing here knows of the kernel machine or of its rewrites.

use std::collections::HashMap;

use gpufloat::{Instruction, Type};
use object::{Object, ObjectSection};

use super::random::SCALAR;
use crate::common::resolve;

struct Line {
    guard: Option<String>,
    opcode: String,
    operands: Vec<String>,
}

pub struct Sass {
    lines: Vec<Line>,
    labels: HashMap<String, usize>,
    /// The bank that holds its wide constants.
    constants: Vec<u8>,
    pub text: String,
}

impl Sass {
    /// Each kernel in the output of `nvdisasm -c`, by name.
    pub fn all(listing: &str, cubin: &[u8]) -> HashMap<String, Self> {
        let file = object::File::parse(cubin).unwrap();
        let read = |section: &str| {
            let (name, body) = section.split_once(':').unwrap();
            let bank = file.section_by_name(&format!(".nv.constant2.{name}"));
            let constants = bank.map_or(Vec::new(), |bank| bank.data().unwrap().into());
            let mut sass =
                Self { lines: Vec::new(), labels: HashMap::new(), constants, text: String::new() };
            for line in body.lines().map(str::trim) {
                if let Some(label) = line.strip_suffix(':') {
                    sass.labels.insert(label.into(), sass.lines.len());
                } else if let Some((_, text)) =
                    line.strip_prefix("/*").and_then(|line| line.split_once("*/"))
                {
                    let text = text.trim().trim_end_matches(';').trim().replace(".reuse", "");
                    sass.text += &format!("{text}; ");
                    let (guard, text) = text
                        .strip_prefix('@')
                        .and_then(|text| text.split_once(' '))
                        .map_or((None, &*text), |(guard, text)| (Some(guard.into()), text));
                    let (opcode, operands) = text.split_once(' ').unwrap_or((text, ""));
                    let operands =
                        operands.split(',').map(|operand| operand.trim().into()).collect();
                    sass.lines.push(Line { guard, opcode: opcode.into(), operands });
                }
            }
            (name.into(), sass)
        };
        listing.split("\n.text.").skip(1).map(read).collect()
    }

    /// Whether it only stores constants, or makes them with the plainest opcodes.
    pub fn is_known(&self) -> bool {
        let known = "LDC LDC.64 ULDC.64 MOV IMAD.MOV.U32 IMAD.MOV HFMA2.MMA CS2R PRMT STG.E STG.E.64 STG.E.U16 EXIT BRA NOP";
        self.lines.iter().all(|line| known.split(' ').any(|opcode| opcode == line.opcode))
    }

    /// The kernel has one pointer, so only an address's offset matters. It counts words of 8 bytes.
    /// This gives false if the thread takes the slow path of a division or a root, which is not followed.
    pub fn run(&self, memory: &mut [u64], models: &mut Models) -> bool {
        let (mut thread, mut next) =
            (Thread { registers: HashMap::new(), constants: &self.constants, models }, 0);
        loop {
            let Line { guard, opcode, operands } = &self.lines[next];
            next += 1;
            if guard.as_ref().is_some_and(|guard| !thread.holds(guard)) {
                continue;
            }
            let words = Vec::from_iter(opcode.split('.'));
            let word_at = |address: &str| {
                address.split_once("+0x").map_or(0, |(_, offset)| {
                    usize::from_str_radix(offset.trim_end_matches(']'), 16).unwrap() / 8
                })
            };
            match words[0] {
                "EXIT" => return true,
                "CALL" => return false,
                "BRA" => {
                    let [conditions @ .., target] = &operands[..] else { unreachable!() };
                    if conditions.iter().all(|condition| thread.holds(condition)) {
                        next = self.labels[target.trim_matches(['`', '(', ')'])];
                    }
                }
                "LDG" => {
                    thread.set(&operands[0], memory[word_at(&operands[1])], words.contains(&"64"))
                }
                "STG" => {
                    let bits = if words.contains(&"64") {
                        thread.wide(&operands[1])
                    } else {
                        thread.word(&operands[1]).into()
                    };
                    memory[word_at(&operands[0])] =
                        if words.contains(&"U16") { bits & 0xffff } else { bits };
                }
                "LDC" | "ULDC" | "LDCU" if words.contains(&"U16") => {
                    thread.set(&operands[0], thread.wide(&operands[1]) & 0xffff, false)
                }
                "LDC" | "ULDC" | "LDCU" => {
                    thread.set(&operands[0], thread.wide(&operands[1]), words.contains(&"64"))
                }
                // These only make the address, or steer the warp.
                "NOP" | "BSSY" | "BSYNC" | "S2R" | "S2UR" | "YIELD" | "WARPSYNC" | "BREAK" => {}
                _ => thread.compute(&words, operands),
            }
        }
    }
}

#[derive(Default)]
pub struct Models(HashMap<String, Instruction>);

struct Thread<'a> {
    registers: HashMap<String, u32>,
    constants: &'a [u8],
    models: &'a mut Models,
}

fn after(register: &str) -> String {
    if let Some((bank, offset)) = constant_place(register) {
        return format!("c[{bank:#x}][{:#x}]", offset + 4);
    }
    let (file, number) =
        register.split_at(register.find(char::is_numeric).unwrap_or(register.len()));
    number.parse().map_or(register.into(), |number: u32| format!("{file}{}", number + 1))
}

fn constant_place(text: &str) -> Option<(usize, usize)> {
    let (bank, offset) = text.strip_prefix("c[0x")?.strip_suffix(']')?.split_once("[0x")?;
    usize::from_str_radix(bank.trim_end_matches([']', ' ']), 16)
        .ok()
        .zip(usize::from_str_radix(offset, 16).ok())
}

fn is_register(text: &str) -> bool {
    text.trim_start_matches(['-', '|', '~', 'U']).starts_with(['R', 'c'])
}

fn is_predicate(text: &str) -> bool {
    text.trim_start_matches(['!', 'U']).starts_with('P')
}

impl Thread<'_> {
    fn eval(&mut self, name: &str, operands: &[u64]) -> u64 {
        self.models
            .0
            .entry(name.into())
            .or_insert_with(|| resolve("sm_90", name))
            .eval_bits(operands)
            .unwrap()
            .results[0]
    }

    fn holds(&self, text: &str) -> bool {
        let name = text.trim_start_matches('!');
        (name.ends_with("PT") || self.registers.get(name) == Some(&1)) != text.starts_with('!')
    }

    fn word(&self, text: &str) -> u32 {
        match text.split_at(1) {
            ("-", rest) => self.word(rest).wrapping_neg(),
            ("~", rest) => !self.word(rest),
            _ if text.starts_with("0x") => u32::from_str_radix(&text[2..], 16).unwrap(),
            ("c", _) => match constant_place(text) {
                Some((2, offset)) => bytemuck::pod_read_unaligned(&self.constants[offset..][..4]),
                // The parameters begin at 0x160, 0x210 or 0x380, by the chip.
                Some((_, 0x168 | 0x218 | 0x388)) => SCALAR as u32,
                Some((_, 0x16c | 0x21c | 0x38c)) => (SCALAR >> 32) as u32,
                _ => 0,
            },
            _ => self.registers.get(text).copied().unwrap_or(0),
        }
    }

    fn wide(&self, text: &str) -> u64 {
        u64::from(self.word(&after(text))) << 32 | u64::from(self.word(text))
    }

    fn set(&mut self, register: &str, bits: u64, is_wide: bool) {
        if !register.ends_with(['Z', 'T']) {
            self.registers.insert(register.into(), bits as u32);
            self.registers.extend(is_wide.then(|| (after(register), (bits >> 32) as u32)));
        }
    }

    /// A float with its sign changed as the operand says. In f16, `half` chooses one of a pair, and a
    /// swizzle such as `H0_NH1` names the upper first.
    fn float(&self, text: &str, kind: &str, half: usize) -> u64 {
        let parsed: Type = kind.parse().unwrap();
        if !is_register(text) {
            let value = parsed.parse(
                &text.to_lowercase().replace("qnan", "nan").replace('+', "").replace("e0", "e+0"),
            );
            return value.unwrap_or_else(|_| panic!("{text}"));
        }
        let (name, swizzle) =
            text.split_once('.').map_or((text, "H1_H0"), |(name, swizzle)| (name.trim(), swizzle));
        let (register, sign) = (name.trim_matches(['-', '|']), 1 << (parsed.bits() - 1));
        let bits = match kind {
            "f64" => self.wide(register),
            "f32" => self.word(register).into(),
            _ => (self.word(register)
                >> (16 * u32::from(swizzle.replace('N', "").as_bytes()[4 - 3 * half] - b'0'))
                & 0xffff)
                .into(),
        };
        let size = if name.contains('|') { bits & !sign } else { bits };
        if name.starts_with('-') != (half == 0 && swizzle.contains('N')) {
            size ^ sign
        } else {
            size
        }
    }

    fn compute(&mut self, words: &[&str], operands: &[String]) {
        let has = |word| words.contains(&word);
        let (to, from) = (&operands[0], &operands[1..]);
        let (ftz, last) = (if has("FTZ") { ".ftz" } else { "" }, &operands[operands.len() - 1]);
        let extreme = |thread: &Self| if thread.holds(last) { "min" } else { "max" };
        let values = Vec::from_iter(from.iter().filter(|operand| !is_predicate(operand)));
        let floats = |thread: &Self, kind| {
            Vec::from_iter(values.iter().map(|value| thread.float(value, kind, 0)))
        };
        let integer = |place: usize| self.word(values[place]);
        let result = match words[0].strip_prefix('U').unwrap_or(words[0]) {
            opcode @ ("FADD" | "FMUL" | "FFMA" | "DADD" | "DMUL" | "DFMA") => {
                let kind = if opcode.starts_with('D') { "f64" } else { "f32" };
                let result = self.eval(
                    &format!(
                        "{}.rn{ftz}{}.{kind}",
                        opcode[1..].to_lowercase(),
                        if has("SAT") { ".sat" } else { "" }
                    ),
                    &floats(self, kind),
                );
                let scales = [
                    ("M2", 2.0),
                    ("M4", 4.0),
                    ("M8", 8.0),
                    ("D2", 0.5),
                    ("D4", 0.25),
                    ("D8", 0.125_f32),
                ];
                let scale = scales.iter().find(|(word, _)| has(word));
                let scaled = scale.map_or(result, |(_, scale)| {
                    self.eval(&format!("mul.rn{ftz}.f32"), &[result, scale.to_bits().into()])
                });
                return self.set(to, scaled, kind == "f64");
            }
            opcode @ ("HADD2" | "HMUL2" | "HFMA2" | "HMNMX2" | "VHMNMX") => {
                let name = if opcode.contains("MNMX") {
                    format!("{}.f16", extreme(self))
                } else {
                    format!("{}.rn.f16", opcode[1..4].to_lowercase())
                };
                let [low, high] = [0, 1].map(|half| {
                    // A constant is written as two numbers, the upper one first.
                    let (mut rest, mut own) = (values.iter(), Vec::new());
                    while let Some(value) = rest.next() {
                        let pair = if is_register(value) {
                            [value; 2]
                        } else {
                            [rest.next().unwrap(), value]
                        };
                        own.push(self.float(pair[half], "f16", half));
                    }
                    if opcode == "VHMNMX" {
                        own = vec![self.eval(&name, &own[..2]), own[2]];
                    }
                    self.eval(&name, &own)
                });
                high << 16 | low
            }
            "MUFU" => self.eval(
                &format!("{}.approx.ftz.f32", words[1].to_lowercase().replace("rsq", "rsqrt")),
                &floats(self, "f32"),
            ),
            "FMNMX" | "FMNMX3" => {
                let name = format!("{}{ftz}.f32", extreme(self));
                floats(self, "f32").into_iter().reduce(|a, b| self.eval(&name, &[a, b])).unwrap()
            }
            "FCHK" => floats(self, "f32")
                .iter()
                .any(|bits| !(64..192).contains(&(bits >> 23 & 0xff)))
                .into(),
            "FSEL" => floats(self, "f32")[usize::from(!self.holds(last))],
            "SEL" => integer(usize::from(!self.holds(last))).into(),
            opcode @ ("FSETP" | "DSETP" | "ISETP") => {
                let holds = match (opcode, words[1]) {
                    ("ISETP", relation) => {
                        let order = if has("U32") {
                            integer(0).cmp(&integer(1))
                        } else {
                            (integer(0) as i32).cmp(&(integer(1) as i32))
                        };
                        relation.contains(['L', 'E', 'G'][(order as i8 + 1) as usize])
                            != (relation == "NE")
                    }
                    // It says whether the first is chosen, and then whether both are NaNs.
                    (_, "MAX") => {
                        let [a, b] = floats(self, "f64")[..] else { unreachable!() };
                        let [a, b] = [a, b].map(f64::from_bits);
                        self.set(&from[0], (a.is_nan() && b.is_nan()).into(), false);
                        !a.is_nan() && (b.is_nan() || a.total_cmp(&b).is_gt())
                    }
                    (_, relation) => {
                        let kind = if opcode == "DSETP" { "f64" } else { "f32" };
                        self.eval(
                            &format!("setp.{}{ftz}.{kind}", relation.to_lowercase()),
                            &floats(self, kind),
                        ) == 1
                    }
                };
                let other = self.holds(last);
                (if has("OR") {
                    holds || other
                } else if has("XOR") {
                    holds != other
                } else {
                    holds && other
                })
                .into()
            }
            "PLOP3" => {
                let row =
                    from[1..4].iter().fold(0, |row, input| 2 * row + u32::from(self.holds(input)));
                (integer(0) >> row & 1).into()
            }
            "LOP3" => {
                let skipped = usize::from(is_predicate(to));
                let [a, b, c, table] = [0, 1, 2, 3].map(|place| integer(skipped + place));
                let bits: u32 = (0..32)
                    .map(|bit| {
                        (table >> (4 * (a >> bit & 1) + 2 * (b >> bit & 1) + (c >> bit & 1)) & 1)
                            << bit
                    })
                    .sum();
                if skipped == 1 {
                    self.set(&from[0], bits.into(), false);
                }
                if skipped == 1 { (bits != 0).into() } else { bits.into() }
            }
            "PRMT" => {
                let bytes = u64::from(integer(2)) << 32 | u64::from(integer(0));
                (0..4)
                    .map(|place| {
                        (bytes >> (8 * (integer(1) >> (4 * place) & 7)) & 0xff) << (8 * place)
                    })
                    .sum()
            }
            "MOV" | "R2UR" if has("64") => return self.set(to, self.wide(values[0]), true),
            "MOV" | "R2UR" => integer(0).into(),
            "CS2R" => return self.set(to, 0, true),
            "IMAD" => integer(0).wrapping_mul(integer(1)).wrapping_add(integer(2)).into(),
            "IADD3" | "VIADD" | "IADD" => {
                (0..values.len()).map(integer).fold(0, u32::wrapping_add).into()
            }
            "VIMNMX" | "IMNMX" => (if self.holds(last) {
                integer(0).min(integer(1))
            } else {
                integer(0).max(integer(1))
            })
            .into(),
            "LEA" | "SHF" => 0,
            other => panic!("{other} is not known: {operands:?}"),
        };
        self.set(to, result, false);
    }
}
