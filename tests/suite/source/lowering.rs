//! Random expressions, against the machine code that nvcc and clang make of the same text. `EXPRESSIONS`
//! makes a run longer, and `SEED` makes it another.

use std::{collections::HashMap, fs, process::Command};

use gpufloat::{
    Chip, Type, Vendor,
    program::{Options, Program},
};
use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};

use super::{compiled, of_type};
use crate::{
    common::{setting, tool},
    kernels::{nvcc, rewrites::machine_code, sass::Models},
};

const CASES: usize = 16;
const VARIABLES: [&str; 4] = ["a", "b", "c", "d"];

/// Text that means the same to C++, in which `T` is the type, and to us.
struct Writer<'a> {
    random: &'a mut TestRng,
    /// With `#` for each operand.
    forms: &'a [&'a str],
    /// The parts so far, which may come again.
    parts: Vec<String>,
}

impl Writer<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn expression(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 1 } else { 10 }) {
            0 => return VARIABLES[self.below(4)].into(),
            1 if !self.parts.is_empty() => {
                let place = self.below(self.parts.len());
                return self.parts[place].clone();
            }
            _ => {}
        }
        let form = self.forms[self.below(self.forms.len())];
        let constant =
            (form.matches('#').count() == 2 && self.below(4) == 0).then(|| self.below(2));
        let mut text = String::from(form);
        for place in 0..form.matches('#').count() {
            let operand = match constant == Some(place) {
                true => {
                    format!("K({})", ["1", "-1", "2", "255", "0.1", "0.5", "-3"][self.below(7)])
                }
                false => self.expression(depth - 1),
            };
            text = text.replacen('#', &operand, 1);
        }
        self.parts.push(text.clone());
        text
    }
}

const OPERATORS: [&str; 10] = [
    "(# * #)", "(# * #)", "(# * #)", "(# * #)", "(# + #)", "(# + #)", "(# + #)", "(# - #)",
    "(# - #)", "(-#)",
];

/// The first product is needed whole too, so the second is fused. Chance seldom makes such a one, and it must be right.
const SHARED_PRODUCT: &str = "(((a * b) + (c * d)) * (a * b))";

fn expressions(count: usize, more: &[&str], random: &mut TestRng) -> Vec<String> {
    let forms = [&OPERATORS, more].concat();
    let mut next = |index: usize| {
        Writer { random, forms: &forms, parts: Vec::new() }.expression(2 + index % 3)
    };
    let random = (0..).map(&mut next).filter(|text| text.len() > 1).take(count);
    random.chain([SHARED_PRODUCT.into()]).collect()
}

/// Each kernel has words of 8 bytes: four operands, and its result.
fn kernels(expressions: &[String], kind: &str, heading: &str, thread: &str) -> String {
    let kernel = |(index, text)| {
        format!(
            "extern \"C\" __attribute__((global)) void k{index}(long long* p) {{ p += 32 * {thread};
            T a = *(T*)p, b = *(T*)(p + 1), c = *(T*)(p + 2), d = *(T*)(p + 3); *(T*)(p + 4) = {text}; }}\n"
        )
    };
    let constant = if kind == "double" { "double" } else { "float" };
    format!(
        "{heading}\ntypedef {kind} T;\n#define K(x) T({constant}(x))\n{}",
        String::from_iter(expressions.iter().enumerate().map(kernel))
    )
}

#[derive(Debug, Default)]
struct Tally {
    expressions: usize,
    wrong: usize,
    /// Of the wrong ones, those with no note of doubt.
    quiet: usize,
    /// Those that would be wrong with no contraction.
    fused: usize,
}

impl Tally {
    /// `theirs` fills the fifth word, unless it gives false. A NaN's bits are left to the single instructions' tests.
    fn add(
        &mut self,
        chip: &str,
        text: &str,
        options: &Options,
        code: &str,
        random: &mut TestRng,
        mut theirs: impl FnMut(&mut [u64]) -> bool,
    ) {
        let (text, mut unfused) = (text.replace("K(", "("), options.clone());
        unfused.contract = Some(false);
        let programs = [options, &unfused].map(|options| compiled(chip, &text, options));
        let kind = programs[0].instruction().results()[0];
        let mut differs = [false; 2];
        for _ in 0..CASES {
            let mut memory = [(); 5].map(|()| {
                kind.parse(&(random.next_u64() as i64 as f64 / 2e18).to_string()).unwrap()
            });
            if theirs(&mut memory) {
                for (program, differs) in programs.iter().zip(&mut differs) {
                    let operands = Vec::from_iter(
                        program
                            .operand_names()
                            .iter()
                            .map(|name| memory[usize::from(name.as_bytes()[0] - b'a')]),
                    );
                    let ours = program.instruction().eval_bits(&operands).unwrap().results[0];
                    *differs |= ours != memory[4]
                        && ![ours, memory[4]].iter().all(|bits| kind.value(*bits).contains("nan"));
                }
            }
        }
        assert!(!differs[0] || text != SHARED_PRODUCT, "{chip} {:?}: {code}", options.types);
        let is_quiet =
            differs[0] && !programs[0].notes().iter().any(|note| note.starts_with("Unsure"));
        if is_quiet {
            println!(
                "{chip} {:?}: {text}\n  {}\n  {code}\n",
                options.types,
                programs[0].listing().join("; ")
            );
        }
        self.expressions += 1;
        self.wrong += usize::from(differs[0]);
        self.quiet += usize::from(is_quiet);
        self.fused += usize::from(differs[1]);
    }
}

fn seeded() -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &[setting("SEED", 1) as u8; 32])
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn random_expressions_give_the_bits_of_nvcc() {
    let (count, mut tally, mut models, random) =
        (setting("EXPRESSIONS", 80), Tally::default(), Models::default(), &mut seeded());
    let (in_f32, in_f64) = (
        ["(# / #)", "(# / #)", "fabs(#)", "sqrt(fabs(#))", "fmax(#, #)", "fma(#, #, #)"],
        ["fabs(#)", "fma(#, #, #)"],
    );
    let builds: [(_, _, _, &[&str], &[&str]); 6] = [
        ("sm_90", "f32", "float", &in_f32, &[]),
        ("sm_80", "f32", "float", &in_f32, &[]),
        ("sm_100", "f32", "float", &in_f32, &["--use_fast_math"]),
        ("sm_90", "f32", "float", &in_f32, &["--prec-div=false", "--prec-sqrt=false"]),
        ("sm_90", "f64", "double", &in_f64, &[]),
        ("sm_90", "f16", "__half", &["__habs(#)"], &[]),
    ];
    for (chip, kind, in_c, more, flags) in builds {
        let (texts, file) = (
            expressions(count, more, random),
            tempfile::Builder::new().suffix(".cu").tempfile().unwrap(),
        );
        fs::write(&file, kernels(&texts, in_c, "#include <cuda_fp16.h>", "threadIdx.x")).unwrap();
        let ptx =
            nvcc(file.path().to_str().unwrap(), &[&[&*format!("-arch={chip}")], flags].concat());
        let (code, mut options) = (machine_code(chip, &ptx), of_type(kind));
        options.fast_math = flags.len() == 1;
        options.division = if flags.len() == 2 { "fast" } else { "precise" }.parse().unwrap();
        for (index, text) in texts.iter().enumerate() {
            let code = &code[&format!("k{index}")];
            let listing = format!(
                "{flags:?} {}",
                ptx.split(".entry")
                    .nth(index + 1)
                    .unwrap()
                    .split("ld.")
                    .last()
                    .unwrap()
                    .replace(['\n', '\t', '%'], "")
            );
            tally.add(chip, text, &options, &listing, random, |memory| {
                code.run(memory, &mut models)
            });
        }
    }
    println!("{tally:?}");
    assert!(
        tally.wrong * 100 <= tally.expressions && tally.fused * 5 >= tally.expressions,
        "{tally:?}"
    );
}

/// One lane of AMD's code. Each line of arithmetic is read as a pasted one is.
struct Lane<'a> {
    chip: &'a str,
    options: Options,
    lines: HashMap<String, Program>,
    registers: HashMap<String, u32>,
}

impl Lane<'_> {
    /// `v[2:3]`, or as an operand's name has it, `v2_3`.
    fn words(name: &str) -> Vec<String> {
        let numbers = Vec::from_iter(
            name[1..].split(|it: char| !it.is_ascii_digit()).flat_map(str::parse::<u32>),
        );
        (numbers[0]..=numbers[numbers.len() - 1])
            .map(|number| format!("{}{number}", &name[..1]))
            .collect()
    }

    fn get(&self, name: &str) -> u64 {
        let words = Self::words(name)
            .into_iter()
            .rev()
            .map(|word| self.registers.get(&word).copied().unwrap_or(0));
        words.fold(0, |bits, word| bits << 32 | u64::from(word))
            >> if name.ends_with('h') { 16 } else { 0 }
    }

    fn set(&mut self, name: &str, bits: u64) {
        let old = self.get(name.trim_end_matches(['.', 'h']));
        let bits = match name.as_bytes()[name.len() - 1] {
            b'h' => old & 0xffff | bits << 16,
            b'l' => old & !0xffff | bits & 0xffff,
            _ => bits,
        };
        self.registers
            .extend(Self::words(name).into_iter().zip([bits as u32, (bits >> 32) as u32]));
    }

    /// The function takes its operands in the first registers, and gives its result there.
    fn run(&mut self, code: &str, kind: Type, memory: &mut [u64]) {
        let register = |place: usize| {
            if kind.bits() == 64 {
                format!("v[{}:{}]", 2 * place, 2 * place + 1)
            } else {
                format!("v{place}")
            }
        };
        (0..4).for_each(|place| self.set(&register(place), memory[place]));
        for line in code.lines().map(|line| line.split(';').next().unwrap().trim()) {
            let effects = Vec::from_iter(line.split(" :: ").filter_map(|line| self.effect(line)));
            effects.into_iter().for_each(|(to, bits)| self.set(to, bits));
        }
        memory[4] = self.get(&register(0)) & (u64::MAX >> (64 - kind.bits()));
    }

    fn effect<'a>(&mut self, line: &'a str) -> Option<(&'a str, u64)> {
        let (opcode, rest) = line.split_once(' ')?;
        let operands = Vec::from_iter(rest.split(", "));
        let whole = |text: &str| match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).unwrap(),
            None if text.starts_with(['v', 's']) => self.get(text),
            None if text.contains('.') && opcode.contains("b64") => {
                text.parse::<f64>().unwrap().to_bits()
            }
            None if text.contains('.') => text.parse::<f32>().unwrap().to_bits().into(),
            None => text.parse::<i64>().unwrap() as u64,
        };
        let bits = match opcode.trim_start_matches("v_dual").split('_').nth(1)? {
            "mov" | "movk" => whole(operands[1]),
            "brev" | "bfrev" => (whole(operands[1]) as u32).reverse_bits().into(),
            "xor" => whole(operands[1]) ^ whole(operands[2]),
            "and" => whole(operands[1]) & whole(operands[2]),
            "or" => whole(operands[1]) | whole(operands[2]),
            _ if !opcode.starts_with("v_") => return None,
            _ => {
                let program = self
                    .lines
                    .entry(line.into())
                    .or_insert_with(|| compiled(self.chip, line, &self.options))
                    .clone();
                let sources = program.operand_names().iter().zip(program.instruction().operands());
                let sources = Vec::from_iter(
                    sources.map(|(name, kind)| self.get(name) & (u64::MAX >> (64 - kind.bits()))),
                );
                program.instruction().eval_bits(&sources).unwrap().results[0]
            }
        };
        Some((operands[0], bits))
    }
}

fn clang(chip: &str, source: &str, flags: &[&str]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, source).unwrap();
    let made = Command::new(tool("CLANG"))
        .args([
            "-x",
            "hip",
            "--offload-device-only",
            "-nogpuinc",
            "-nogpulib",
            "-O3",
            "-S",
            "-o",
            "-",
        ])
        .arg(format!("--offload-arch={chip}"))
        .args(flags)
        .arg(file.path())
        .output()
        .unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    String::from_utf8(made.stdout).unwrap()
}

fn functions(expressions: &[String], kind: &str) -> String {
    let function = |(index, text)| {
        format!(
            "extern \"C\" __attribute__((device, used)) T f{index}(T a, T b, T c, T d) {{ return {text}; }}\n"
        )
    };
    format!(
        "typedef {kind} T;\n#define K(x) T(x)\n#define fabs __builtin_elementwise_abs\n#define fma __builtin_elementwise_fma\n{}",
        String::from_iter(expressions.iter().enumerate().map(function))
    )
}

/// Where clang packs products, it follows no rule; so that is turned off here, and a note warns of it.
#[test]
#[ignore = "needs tests/tools.sh"]
fn random_expressions_give_the_bits_of_clang() {
    let (count, mut tally, random) =
        (setting("EXPRESSIONS", 80) / 2, Tally::default(), &mut seeded());
    let chips = ["gfx600", "gfx803", "gfx900", "gfx906", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
    for (chip, (kind, in_c)) in chips.into_iter().flat_map(|chip| {
        [("f32", "float"), ("f64", "double"), ("f16", "_Float16")].map(|kind| (chip, kind))
    }) {
        if (chip, kind) == ("gfx600", "f16") {
            continue;
        }
        let texts = expressions(count, &["fabs(#)", "fma(#, #, #)"], random);
        let assembly = clang(chip, &functions(&texts, in_c), &["-fno-slp-vectorize"]);
        let mut lane = Lane {
            chip,
            options: Options::default(),
            lines: HashMap::new(),
            registers: HashMap::new(),
        };
        for (index, text) in texts.iter().enumerate() {
            let code = assembly
                .split_once(&format!("\nf{index}:"))
                .unwrap()
                .1
                .split_once("s_setpc")
                .unwrap()
                .0;
            let listing =
                Vec::from_iter(code.lines().map(str::trim).filter(|line| line.starts_with("v_")))
                    .join("; ");
            tally.add(chip, text, &of_type(kind), &listing, random, |memory| {
                lane.run(code, kind.parse().unwrap(), memory);
                true
            });
        }
    }
    println!("{tally:?}");
    assert!(
        tally.wrong * 50 <= tally.expressions && tally.fused * 4 >= tally.expressions,
        "{tally:?}"
    );
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn each_of_amds_chips_flushes_and_fuses_as_under_clang() {
    let source = "extern \"C\" __attribute__((global)) void k(float* p) { p += __builtin_amdgcn_workitem_id_x(); p[0] = p[1] * p[2] + p[3]; }";
    for chip in Chip::all().filter(|chip| chip.vendor() == Vendor::Amd) {
        for (flag, ftz, mode) in [
            ("-O3", false, None),
            ("-fgpu-flush-denormals-to-zero", true, None),
            ("-fno-gpu-flush-denormals-to-zero", false, Some("compute")),
        ] {
            let assembly = clang(chip.name(), source, &[flag]);
            let mut options = Options::default();
            (options.ftz, options.mode) = (ftz, mode.map(String::from));
            let ours = compiled(chip.name(), "a*b + c", &options);
            let theirs =
                [("v_fma", "v_fma_f32"), ("v_ma", "v_mad_f32"), ("v_mul_f32", "v_mul_f32")]
                    .into_iter()
                    .find(|(word, _)| {
                        assembly
                            .lines()
                            .any(|line| line.trim().starts_with(word) && line.contains("_f32"))
                    });
            assert_eq!(ours.listing()[0], theirs.unwrap().1, "{chip} {flag}");
            let flushes = ours.instruction().eval((0_f32, 0_f32, 1e-40_f32)) == Ok(0_f32);
            assert_eq!(flushes, assembly.contains("float_denorm_mode_32 0"), "{chip} {flag}");
        }
    }
}

#[test]
fn where_clang_follows_no_rule_a_note_says_so() {
    let is_unsure = |chip, text, kind| {
        compiled(chip, text, &of_type(kind)).notes().iter().any(|note| note.starts_with("Unsure"))
    };
    assert!(
        is_unsure("gfx942", "a*b + c*d", "f32")
            && is_unsure("gfx1100", "a*b + c*d", "f16")
            && is_unsure("gfx600", "a*b + c", "f16")
    );
    assert!(!is_unsure("gfx942", "a*b + c", "f32") && !is_unsure("gfx1100", "a*b + c*d", "f32"));
}

#[test]
fn an_instruction_that_is_named_runs_as_itself() {
    for (text, listing) in [
        ("add.f32(mul.f32(a, b), c)", &["mul.f32", "add.f32"][..]),
        ("div.full.f32(a, 255)", &["div.full.f32"]),
        ("__fmul_rn(a, b) + c", &["mul.rn.f32", "add.rn.f32"]),
        ("exp2(0.3)", &["ex2.approx.f32"]),
    ] {
        assert_eq!(compiled("h100", text, &Options::default()).listing(), listing);
    }
}
