//! What `map` does with one case: it loads the operands, runs the instruction, and stores what came of it.
//!
//! It finds the columns of operands at `s[20:21]` and of results at `s[22:23]`, the bytes of a column in
//! `s26`, and those before its own case in `v1`.

use crate::{Chip, DotShape, Format, Instruction, Result, Type, amdgcn::major, gpu::no_kernel};

/// The first vector register of each operand, and of the result.
const OPERANDS: [usize; 4] = [8, 16, 24, 32];
const RESULT: usize = 64;

fn registers(first: usize, count: usize) -> String {
    if count == 1 { format!("v{first}") } else { format!("v[{first}:{}]", first + count - 1) }
}

fn words(kind: Type) -> usize {
    kind.size().div_ceil(4)
}

struct Body<'a> {
    chip: Chip,
    instruction: &'a Instruction,
    mnemonic: &'a str,
    lines: Vec<String>,
}

pub(super) fn of(chip: Chip, instruction: &Instruction) -> Result<String> {
    let name = instruction.name();
    let mnemonic = name.split(' ').next().unwrap_or(name).trim_end_matches(".wave32");
    let mut body = Body { chip, instruction, mnemonic, lines: vec!["v_mov_b32 v3, 0".into()] };
    if let Some(reason) = body.obstacle() {
        return Err(no_kernel(reason));
    }
    let operands = match instruction.dot_shape() {
        Some(shape) => body.load_factors(shape),
        None => body.load_operands(),
    };
    body.run(operands);
    Ok(body.lines.join("\n"))
}

impl Body<'_> {
    fn has(&self, words: &[&str]) -> bool {
        self.mnemonic.split('_').any(|word| words.contains(&word))
    }

    fn obstacle(&self) -> Option<&'static str> {
        let is_long =
            self.instruction.dot_shape().is_none() && self.instruction.operands().len() > 4;
        [
            (self.has(&["seq"]), "it is a sequence of others"),
            (
                self.has(&["fmaak", "fmamk", "madak", "madmk"]),
                "one operand is a constant in its code",
            ),
            (self.mnemonic.ends_with(".wave64"), "HIP gives this chip waves of 32"),
            (self.has(&["smfmac", "swmmac"]), "it takes a sparse matrix"),
            (self.has(&["interp"]) && major(self.chip) < 11, "only a pixel shader has attributes"),
            (is_long, "it converts 32 values at once"),
        ]
        .into_iter()
        .find_map(|(holds, reason)| holds.then_some(reason))
    }

    /// Whether its last operand is in the result's register.
    fn accumulates(&self) -> bool {
        self.has(&["mac", "fmac", "dot2c", "dot2acc", "pkaccum"])
    }

    fn add(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    /// Leaves in `v2` the offset of the case in a column, and `v3` bytes more.
    fn locate(&mut self, column: usize) {
        self.add(format!("s_mul_i32 s27, s26, {column}\nv_add3_u32 v2, v1, s27, v3"));
    }

    fn load(&mut self, column: usize, to: usize) {
        self.locate(column);
        self.add(format!("global_load_dwordx2 {}, v2, s[20:21]", registers(to, 2)));
    }

    /// It stores `v[4:5]`.
    fn store(&mut self, column: usize) {
        self.locate(column);
        self.add("global_store_dwordx2 v2, v[4:5], s[22:23]");
    }

    /// These two give the operands as the instruction names them, with its result first.
    fn load_operands(&mut self) -> Vec<String> {
        let (kinds, results) = (self.instruction.operands(), self.instruction.results());
        let mut named = Vec::new();
        for kind in results {
            named.extend(match kind {
                Type::Predicate if self.has(&["cmpx"]) && major(self.chip) >= 10 => None,
                Type::Predicate => Some("{vcc}".into()),
                _ if self.has(&["s"]) => Some("s30".into()),
                _ => Some(registers(RESULT, words(*kind))),
            });
        }
        self.add(format!("v_mov_b32 v{RESULT}, 0"));
        for ((place, kind), first) in kinds.iter().enumerate().zip(OPERANDS) {
            if self.accumulates() && place + 1 == kinds.len() {
                self.load(place, RESULT);
                continue;
            }
            self.load(place, first);
            match kind {
                Type::Predicate => self.add(format!("v_cmp_ne_u32 {{vcc}}, 0, v{first}")),
                _ if self.has(&["s"]) => {
                    self.add(format!("v_readfirstlane_b32 s29, v{first}"));
                    named.push(self.signed(place, "s29".into()));
                }
                _ => named.push(self.signed(place, registers(first, words(*kind)))),
            }
        }
        named
    }

    /// Every row of A is a, every column of B is b, and all of C is c. So of a lane's share, only k matters.
    fn load_factors(&mut self, shape: DotShape) -> Vec<String> {
        let (sum, wave) = (Type::Float(shape.sum), self.chip.wave_sizes()[0]);
        let side = self
            .mnemonic
            .split('_')
            .nth(3)
            .and_then(|sizes| sizes.split('x').next()?.parse::<usize>().ok());
        let (bytes, share) = (Type::Float(shape.a).size(), self.factors_of_lane(shape, side));
        // Neighbouring lanes hold other rows, and lanes this far apart the next factors along K.
        let lines = wave * share / shape.length;
        let sums = match side {
            Some(side) if self.has(&["mfma"]) => side * lines / wave,
            _ if !self.has(&["wmma"]) => 1,
            // gfx12 keeps two sums of 16 bits in a register. Only the lower is read.
            _ if major(self.chip) >= 12 => 2 * sum.size(),
            _ => 8,
        };
        self.load(shape.place_of_c(), 4);
        for word in 0..sums * words(sum) {
            self.add(format!("v_mov_b32 v{}, v{}", RESULT + word, 4 + word % words(sum)));
        }
        let mut named = vec![registers(RESULT, sums * words(sum))];
        if self.has_sums_apart() {
            (0..sums).for_each(|word| self.add(format!("v_accvgpr_write_b32 a{word}, v4")));
            named[0] = format!("a[0:{}]", sums - 1);
        }
        self.add(format!("v_bfe_u32 v3, v0, {}, {}", lines.ilog2(), (wave / lines).ilog2()));
        self.add(format!("s_mul_i32 s27, s26, {share}\nv_mul_lo_u32 v3, v3, s27"));
        for (side, first) in OPERANDS[..2].iter().enumerate() {
            for k in 0..share {
                let (to, shift) = (first + k * bytes / 4, k * bytes % 4 * 8);
                self.load(shape.places(side, k).0, 4);
                self.add(match (bytes, shift) {
                    (8, _) => format!("v_mov_b32 v{to}, v4\nv_mov_b32 v{}, v5", to + 1),
                    (_, 0) => format!("v_mov_b32 v{to}, v4"),
                    _ => format!("v_lshl_or_b32 v{to}, v4, {shift}, v{to}"),
                });
            }
            named.push(registers(*first, share * bytes / 4));
        }
        self.add("v_mov_b32 v3, 0");
        named.extend((!self.accumulates()).then(|| named[0].clone()));
        named
    }

    /// CDNA1 keeps the sums of MFMA in registers of their own.
    fn has_sums_apart(&self) -> bool {
        self.has(&["mfma"]) && self.chip.name() == "gfx908"
    }

    /// `side` is the number of rows of a matrix.
    fn factors_of_lane(&self, shape: DotShape, side: Option<usize>) -> usize {
        let is_before_cdna3 = matches!(self.chip.name(), "gfx908" | "gfx90a");
        match (major(self.chip), shape.a) {
            (12.., _) if self.has(&["wmma"]) => 8,
            _ if !self.has(&["mfma"]) => shape.length,
            (_, Format::F32) => 1,
            (_, Format::Bf16) if is_before_cdna3 && !self.has(&["1k"]) => 2,
            _ => (8 / Type::Float(shape.a).size()).max(side.unwrap_or(0) * shape.length / 64),
        }
    }

    fn modifiers(&self) -> impl Iterator<Item = &str> {
        self.instruction.name().split(' ').skip(1)
    }

    /// The models write `neg` and `abs` as lists, and the assembler on each operand.
    fn signed(&self, place: usize, register: String) -> String {
        let is_set = |list: &str| {
            let digits = self.modifiers().find_map(|it| it.strip_prefix(list));
            digits
                .and_then(|digits| digits.split(',').nth(place))
                .is_some_and(|it| it.starts_with('1'))
        };
        let magnitude = if is_set("abs:[") { format!("|{register}|") } else { register };
        if is_set("neg:[") { format!("-{magnitude}") } else { magnitude }
    }

    fn run(&mut self, operands: Vec<String>) {
        // TRAPSTS, or on gfx12 EXCP_FLAG_USER, whose name differs between versions of LLVM.
        let flags = format!("hwreg({}, 0, 7)", if major(self.chip) >= 12 { 18 } else { 3 });
        let others =
            self.modifiers().filter(|it| !it.starts_with("abs:") && !it.starts_with("neg:"));
        let modifiers = String::from_iter(others.map(|modifier| format!(" {modifier}")));
        self.add(format!("v_mov_b32 v6, 0\ns_setreg_imm32_b32 {flags}, 0"));
        self.add(format!("{} {}{modifiers}", self.mnemonic, operands.join(", ")));
        if self.has_sums_apart() {
            self.add(format!("v_accvgpr_read_b32 v{RESULT}, a0"));
        }
        if self.has(&["cmpx"]) {
            self.add("v_mov_b32 v6, 1\ns_mov_{exec}, -1");
        }
        let results = self.instruction.results();
        for (column, kind) in results.iter().enumerate() {
            let (bits, lowest) = (kind.bits(), if self.has(&["mixhi"]) { 16 } else { 0 });
            let from = if self.has(&["s"]) { "s30".into() } else { format!("v{RESULT}") };
            self.add("v_mov_b32 v5, 0");
            self.add(match (kind, bits) {
                (Type::Predicate, _) if self.has(&["cmpx"]) => "v_mov_b32 v4, v6".into(),
                (Type::Predicate, _) => "v_cndmask_b32 v4, 0, 1, {vcc}".into(),
                (_, 64) => format!("v_mov_b32 v4, {from}\nv_mov_b32 v5, v{}", RESULT + 1),
                (_, 32) => format!("v_mov_b32 v4, {from}"),
                _ => format!("v_bfe_u32 v4, {from}, {lowest}, {bits}"),
            });
            self.store(column);
        }
        // The result has been stored, so its flags have arrived.
        self.add(format!("s_getreg_b32 s28, {flags}\nv_mov_b32 v4, s28\nv_mov_b32 v5, 0"));
        self.store(results.len());
    }
}
