//! Random kernels in which C leaves nothing open. Through clang for each of AMD's generations, they must give what
//! they give through NVRTC for an H100.

use std::fmt::Write;

use gpufloat::{
    kernel::{Argument as A, Kernel},
    program::{Options, Source},
};

use crate::{
    common::setting,
    kernels::{bits, launch, noise, run},
};

const INTEGERS: [&str; 8] = [
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long long",
    "U",
];
const FLOATS: [&str; 3] = ["__half", "float", "double"];
const THREADS: usize = 96;
/// The first of each type is the same in all threads, so that the scalar unit has work too.
const OF_EACH_TYPE: usize = 3;

struct Writer {
    state: u64,
    /// Whether only those are to be read.
    is_uniform: bool,
}

impl Writer {
    fn below(&mut self, count: usize) -> usize {
        self.state = self
            .state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % count
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn variable(&mut self, letter: char, kind: usize) -> String {
        format!("{letter}{kind}_{}", if self.is_uniform { 0 } else { self.below(OF_EACH_TYPE) })
    }

    fn integer(&mut self, kind: usize, depth: usize) -> String {
        let (name, unsigned, bits) =
            (INTEGERS[kind], if kind < 6 { "unsigned" } else { "U" }, 8 << (kind / 2));
        if depth == 0 {
            let own = if self.below(4) == 0 { self.below(8) } else { kind };
            return match self.below(6) {
                0 => format!(
                    "({name}){}",
                    self.pick(&[
                        "1",
                        "-3",
                        "7",
                        "24",
                        "255",
                        "0xff00",
                        "0x12345678",
                        "0x8000000000000001"
                    ])
                ),
                _ => format!("({name}){}", self.variable('i', own)),
            };
        }
        let [a, b] = [(); 2].map(|()| self.integer(kind, depth - 1));
        let text = match self.below(16) {
            0..=5 => format!(
                "({unsigned}){a} {} ({unsigned}){b}",
                self.pick(&["+", "+", "-", "*", "&", "|", "^", "& ~", "| ~"])
            ),
            6 => format!("({unsigned}){a} << ({b} & {})", bits - 1),
            7 => format!("{a} >> ({b} & {})", bits - 1),
            8 => format!("{a} >> {} & {}", self.below(bits), (1_u64 << self.below(bits)) - 1),
            9 => format!("{a} {} (({b} & 0x3f) + 1)", self.pick(&["/", "%"])),
            10 => format!("{}({a}, {b})", self.pick(&["least", "greatest", "rotated"])),
            11 => format!("{} ? {a} : {b}", self.condition(depth - 1)),
            12 => format!(
                "{}({a})",
                self.pick(&["__popc", "__clz", "__ffs", "__brev", "__popcll", "__clzll"])
            ),
            13 => format!("{}({a}, {b})", self.pick(&["__mulhi", "__umulhi"])),
            14 => {
                format!("(int)least(greatest(whole({}), -1e4f), 1e4f)", self.any_float(depth - 1))
            }
            _ => format!("__float_as_uint(whole({}))", self.any_float(depth - 1)),
        };
        format!("({name})({text})")
    }

    fn any_float(&mut self, depth: usize) -> String {
        let kind = self.below(3);
        self.float(kind, depth)
    }

    fn float(&mut self, kind: usize, depth: usize) -> String {
        if depth == 0 {
            return match self.below(6) {
                0 => format!(
                    "({})({}f)",
                    FLOATS[kind],
                    self.pick(&["0.5", "-4.0", "0.15915494", "3.7", "1e-6"])
                ),
                _ => self.variable('f', kind),
            };
        }
        let [a, b, c] = [(); 3].map(|()| self.float(kind, depth - 1));
        let text = match (self.below(10), kind) {
            (0..=3, _) => format!("{a} {} {b}", self.pick(&["+", "-", "*"])),
            (4, 1..) => format!("{a} / {b}"),
            (5, 0) => format!("__hfma({a}, {b}, {c})"),
            (5, _) => format!("fma({a}, -{b}, fabs({c}))"),
            (6, 1..) => {
                format!("{}(fabs({a}))", self.pick(&["sqrt", "floor", "rint", "ceil", "trunc"]))
            }
            (7, _) => format!("{} ? {a} : -{b}", self.condition(depth - 1)),
            (8, _) => {
                let from = self.below(if kind == 0 { 4 } else { 8 });
                format!(
                    "{}{}",
                    if kind == 0 { "(float)" } else { "" },
                    self.integer(from, depth - 1)
                )
            }
            _ => format!("whole({})", self.any_float(depth - 1)),
        };
        format!("({})({text})", FLOATS[kind])
    }

    fn condition(&mut self, depth: usize) -> String {
        let (relation, kind) = (self.pick(&["<", "<=", "==", "!=", ">", ">="]), self.below(11));
        let [a, b] = [(); 2].map(|()| {
            if kind < 8 { self.integer(kind, depth) } else { self.float(kind - 8, depth) }
        });
        match self.below(4) {
            0 if depth > 0 => format!(
                "({a} {relation} {b} {} {})",
                self.pick(&["&&", "||", "!="]),
                self.condition(0)
            ),
            _ => format!("({a} {relation} {b})"),
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        self.is_uniform = self.below(3) == 0;
        let (kind, own) =
            (self.below(11), if self.is_uniform { 0 } else { 1 + self.below(OF_EACH_TYPE - 1) });
        match self.below(12) {
            0 if depth > 0 => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.condition(1),
                self.block(depth - 1),
                self.block(depth - 1)
            ),
            1 if depth > 0 => format!(
                "for (int k = {} & 3; k > 0; k--) {{ {} if {} break; }}",
                self.integer(5, 1),
                self.block(depth - 1),
                self.condition(0)
            ),
            2 => format!(
                "own[{} % 20] = {}; i4_1 ^= own[{} % 20];",
                self.integer(5, 0),
                self.integer(4, 1),
                self.integer(5, 0)
            ),
            3 => format!(
                "i{0}_2 = (({1}*)x)[{2} % 64];",
                kind % 8,
                INTEGERS[kind % 8],
                self.integer(5, 0)
            ),
            _ if kind < 8 => format!("i{kind}_{own} = {};", self.integer(kind, 2)),
            _ => format!("f{}_{own} = {};", kind - 8, self.float(kind - 8, 2)),
        }
    }

    fn block(&mut self, depth: usize) -> String {
        Vec::from_iter((0..3).map(|_| self.statement(depth))).join("\n")
    }

    fn kernel(&mut self, index: usize) -> String {
        let (mut start, mut end) = (String::new(), String::new());
        for (place, (kind, own)) in
            (0..11_usize).flat_map(|kind| (0..OF_EACH_TYPE).map(move |own| (kind, own))).enumerate()
        {
            let from = if own == 0 { format!("x[{kind}]") } else { format!("x[t + {place}]") };
            let (name, value, stored) = match kind.checked_sub(8) {
                None => (
                    INTEGERS[kind],
                    format!(
                        "i{kind}_{own} = (U){from} * 0x9e3779b97f4a7c15 >> {}",
                        self.below(3) * 20
                    ),
                    format!("i{kind}_{own}"),
                ),
                Some(kind) => (
                    FLOATS[kind],
                    format!("f{kind}_{own} = __uint_as_float({from}) * 9"),
                    format!("bits(f{kind}_{own})"),
                ),
            };
            _ = writeln!(start, "{name} {value};");
            _ = writeln!(end, "y[t * 33 + {place}] = {stored};");
        }
        let body = Vec::from_iter((0..4).map(|_| self.block(2))).join("\n");
        format!(
            "extern \"C\" __global__ void k{index}(const unsigned* __restrict__ x, U* y) {{ int t = threadIdx.x, own[20] = {{}};\n{start}{body}\n{end}}}\n"
        )
    }
}

/// The vendors' NaNs differ, so none gets into an integer.
const HEADING: &str = "#include <cuda_fp16.h>
typedef unsigned long long U;
template <class T> __device__ T least(T a, T b) { return a < b ? a : b; }
template <class T> __device__ T greatest(T a, T b) { return a > b ? a : b; }
__device__ unsigned rotated(unsigned a, unsigned by) { return a << (by & 31) | a >> (-by & 31); }
__device__ float whole(float x) { return x == x ? x : 1; }
__device__ U bits(double x) { return x == x ? __double_as_longlong(x) : 1; }
";

#[test]
#[ignore = "needs tests/tools.sh"]
fn random_kernels_agree_with_nvidias() {
    let (mut writer, count) =
        (Writer { state: setting("SEED", 1) as u64, is_uniform: false }, setting("KERNELS", 6));
    let text = String::from_iter(
        [HEADING.into()].into_iter().chain((0..count).map(|index| writer.kernel(index))),
    );
    let x = bits(&noise(2 * THREADS + 64, 1));
    let results = |chip: &str, index: usize| {
        let mut options = Options::default();
        options.contract = Some(false);
        // Before gfx900, HIP would flush.
        options.flags.extend(chip.starts_with("gfx").then(|| "--ftz=false".into()));
        let kernel = Kernel::new(
            chip.parse().unwrap(),
            &Source::cuda(&text, Some(&format!("k{index}"))).unwrap(),
            &options,
        );
        let (kernel, mut y) = (
            kernel.unwrap_or_else(|error| panic!("k{index} on {chip}: {error}")),
            vec![0_u64; 33 * THREADS],
        );
        run(&kernel, &launch(1, THREADS), vec![A::read_only(&x), A::buffer(&mut y)]);
        y
    };
    let mut misses = Vec::new();
    for index in 0..count {
        let wanted = results("sm_90", index);
        for chip in ["gfx942", "gfx1100", "gfx90a", "gfx1201", "gfx1030", "gfx803"] {
            let miss = results(chip, index)
                .into_iter()
                .zip(&wanted)
                .enumerate()
                .find(|(_, (ours, wanted))| ours != *wanted);
            misses.extend(miss.map(|(place, pair)| {
                format!(
                    "k{index} on {chip}, thread {}, variable {}: {pair:x?}",
                    place / 33,
                    place % 33
                )
            }));
        }
    }
    let kept = concat!(env!("CARGO_TARGET_TMPDIR"), "/random.cu");
    std::fs::write(kept, &text).unwrap();
    assert!(misses.is_empty(), "in {kept}: {misses:#?}");
}
