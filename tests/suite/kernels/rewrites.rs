//! What ptxas does to floating point, held to its own machine code. `KERNELS` makes a run longer, and
//! `SEED` makes it another.

use std::{collections::HashMap, fs, process::Command};

use gpufloat::{
    Cpu, Evidence, Type,
    kernel::{Argument, Kernel, Launch},
    program::{Options, Source},
};
use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};

use super::{
    HEADING, kernel_of,
    random::{INPUTS, SCALAR, WORDS, Writer},
    sass::{Models, Sass},
};
use crate::common::{setting, tool};

const THREADS: usize = 24;

pub fn machine_code(chip: &str, ptx: &str) -> HashMap<String, Sass> {
    let (ptxas, nvdisasm, folder) = (tool("PTXAS"), tool("NVDISASM"), tempfile::tempdir().unwrap());
    let [source, cubin] = ["k.ptx", "k.cubin"].map(|name| folder.path().join(name));
    fs::write(&source, ptx).unwrap();
    let made = Command::new(ptxas)
        .arg(format!("-arch={chip}"))
        .arg(source)
        .arg("-o")
        .arg(&cubin)
        .output()
        .unwrap();
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    let listing = Command::new(nvdisasm).arg("-c").arg(&cubin).output().unwrap().stdout;
    Sass::all(&String::from_utf8(listing).unwrap(), &fs::read(cubin).unwrap())
}

/// Ordinary values with full significands, and a count from 1 to 7.
pub fn memory(kind: &str, random: &mut TestRng) -> Vec<u64> {
    let kind: Type = kind.parse().unwrap();
    let mut word = |place: usize| match place % WORDS {
        ..INPUTS => kind.parse(&(random.next_u64() as i64 as f64 / 2e18).to_string()).unwrap(),
        INPUTS => 1 + random.next_u64() % 7,
        _ => 0,
    };
    (0..THREADS * WORDS).map(&mut word).collect()
}

fn launched(kernel: &Kernel, memory: &[u64]) -> (Vec<u64>, Vec<String>) {
    let (mut memory, launch) = (memory.to_vec(), Launch::new([1; 3], [THREADS as u32, 1, 1]));
    let report = kernel
        .run(Cpu::detect().unwrap(), &launch, vec![Argument::buffer(&mut memory), SCALAR.into()])
        .unwrap();
    (memory, report.notes)
}

#[derive(Debug, Default)]
struct Tally {
    kernels: usize,
    wrong: usize,
    /// Of the wrong ones, those with no note of doubt.
    quiet: usize,
    /// Those that are wrong even once ptxas is given the kernel with every choice written out.
    wrong_when_explicit: usize,
    /// Those that would be wrong with no rewrites at all.
    changed: usize,
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn random_kernels_give_the_bits_of_their_machine_code() {
    let (count, mut tally, mut models) =
        (setting("KERNELS", 50), Tally::default(), Models::default());
    let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &[setting("SEED", 1) as u8; 32]);
    for (chip, kind) in ["sm_80", "sm_90", "sm_100"]
        .into_iter()
        .flat_map(|chip| ["f32", "f64", "f16"].map(|kind| (chip, kind)))
    {
        let texts = Vec::from_iter(
            (0..count).map(|index| Writer::kernel(&format!("k{index}"), kind, random)),
        );
        let kernels = Vec::from_iter(
            texts.iter().map(|text| kernel_of(chip, &format!("{HEADING}{text}"), None)),
        );
        let explicit =
            String::from_iter(kernels.iter().map(|kernel| &kernel.explicit_ptx()[HEADING.len()..]));
        let code = machine_code(chip, &format!("{HEADING}{}", texts.concat()));
        let codes = [code, machine_code(chip, &format!("{HEADING}{explicit}"))];
        for (kernel, text) in kernels.iter().zip(&texts) {
            let before = memory(kind, random);
            let (ours, notes) = launched(kernel, &before);
            let [theirs, explicit] = codes.each_ref().map(|code| {
                let mut memory = before.clone();
                memory
                    .chunks_mut(WORDS)
                    .for_each(|own| assert!(code[kernel.name()].run(own, &mut models)));
                memory
            });
            let as_written = kernel_of(
                chip,
                &format!("{}{text}", HEADING.replace("sm_80", "sm_80, debug")),
                None,
            );
            tally.kernels += 1;
            tally.changed += usize::from(launched(&as_written, &before).0 != theirs);
            tally.wrong_when_explicit += usize::from(ours != explicit);
            if let Some(word) = (0..ours.len()).find(|word| ours[*word] != theirs[*word]) {
                tally.wrong += 1;
                tally.quiet += usize::from(!notes.iter().any(|note| note.starts_with("Unsure")));
                let code = &codes[0][kernel.name()].text;
                let place = format!(
                    "at {} with n = {}",
                    word % WORDS * 8,
                    before[word / WORDS * WORDS + INPUTS]
                );
                println!(
                    "{chip} {place}: {:#x} for {:#x}\n{notes:?}\n{text}{code}\n",
                    ours[word], theirs[word]
                );
            }
        }
    }
    println!("{tally:?}");
    assert!(
        tally.wrong * 100 <= tally.kernels && tally.wrong_when_explicit * 100 <= tally.kernels,
        "{tally:?}"
    );
    assert!(tally.changed * 10 >= tally.kernels, "{tally:?}");
}

/// A kernel that works on a, b, c and d in f32, and stores y.
fn around(body: &str) -> String {
    format!(
        "{HEADING}.entry k(.param .f32 A, .param .f32 B, .param .f32 C, .param .f32 D, .param .u64 Y) {{
.reg .f32 a, b, c, d, t, u, y; .reg .b64 at; .reg .pred p; ld.param.u64 at, [Y];
ld.param.f32 a, [A]; ld.param.f32 b, [B]; ld.param.f32 c, [C]; ld.param.f32 d, [D];
{body}
st.global.f32 [at], y; ret; }}"
    )
}

fn result_of(kernel: &Kernel, operands: [f32; 4]) -> (f32, gpufloat::kernel::Report) {
    let mut y = [0.0];
    let arguments =
        operands.into_iter().map(Argument::from).chain([Argument::buffer(&mut y)]).collect();
    let report =
        kernel.run(Cpu::detect().unwrap(), &Launch::new([1; 3], [1; 3]), arguments).unwrap();
    (y[0], report)
}

#[test]
fn known_cases_come_out_as_ptxas_has_them() {
    let tenths = [0.1, 0.7, 0.3, 0.9];
    for (body, operands, wanted) in [
        ("mul.f32 t, a, b; mul.f32 u, c, d; sub.f32 y, u, t;", tenths, f32::from_bits(0x3e4c_cccd)),
        ("div.full.f32 t, a, b; add.f32 y, t, c;", [180.0, 180.0, -1.0, 0.0], 2.421_438_7e-8),
        ("div.approx.f32 t, a, b; sub.f32 y, t, c;", [3.0, 3.0, 1.0, 0.0], 2.980_232_2e-8),
        // A parameter lets a product reach past a branch; the slow path of a division stops any other.
        (
            "mul.f32 t, a, b; setp.lt.f32 p, b, a; @p ret; sub.f32 y, c, t;",
            tenths,
            (-0.1_f32).mul_add(0.7, 0.3),
        ),
        (
            "max.f32 a, a, d; max.f32 b, b, d; mul.f32 t, a, b; div.rn.f32 u, c, b; add.f32 y, t, u;",
            [0.1, 10.0, -10.0, 0.0],
            0.0,
        ),
        ("mul.sat.f32 t, a, b; add.f32 y, t, c;", [2.0, 3.0, 0.5, 0.0], 1.5),
        // A product with one use is fused first, and then the other cannot be.
        (
            "mul.f32 t, a, b; mul.f32 u, c, d; sub.f32 u, t, u; add.f32 t, t, d; mul.rn.f32 y, t, u;",
            [0.1, 10.0, 1.0, 1.0],
            0.0,
        ),
        ("div.full.f32 y, a, 0f437F0000;", [7.0; 4], f32::from_bits(0x3ce0_e0e2)),
        ("mul.f32 t, a, b; neg.f32 u, t; add.f32 y, u, c;", tenths, (-0.1_f32).mul_add(0.7, 0.3)),
        (
            "mul.f32 a, a, b; { .reg .f32 b; mov.f32 b, c; sub.f32 y, b, a; }",
            tenths,
            (-0.1_f32).mul_add(0.7, 0.3),
        ),
        (
            "mul.f32 y, a, 0f3F800000;",
            [f32::from_bits(0x7f80_0001); 4],
            f32::from_bits(0x7f80_0001),
        ),
    ] {
        let kernel = kernel_of("sm_90", &around(body), None);
        let again = kernel_of("sm_90", kernel.explicit_ptx(), None);
        assert_eq!(kernel.explicit_ptx().lines().count(), around(body).lines().count());
        assert_eq!(
            [&kernel, &again].map(|kernel| result_of(kernel, operands).0.to_bits()),
            [wanted.to_bits(); 2],
            "{body}"
        );
    }
}

#[test]
fn nothing_is_fused_in_a_debug_build_or_without_contraction() {
    let (ptx, operands, mut options) =
        (around("mul.f32 t, a, b; add.f32 y, t, c;"), [0.1, 10.0, -1.0, 0.0], Options::default());
    assert_eq!(result_of(&kernel_of("sm_90", &ptx, None), operands).0, 0.1_f32.mul_add(10.0, -1.0));
    assert_eq!(
        result_of(&kernel_of("sm_90", &ptx.replace("sm_80", "sm_80, debug"), None), operands).0,
        0.0
    );
    options.contract = Some(false);
    let apart =
        Kernel::new("sm_90".parse().unwrap(), &Source::ptx(&ptx, None).unwrap(), &options).unwrap();
    assert_eq!(result_of(&apart, operands).0, 0.0);
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_doubt_names_its_line_until_ptxas_confirms_the_guess() {
    let ptx = around(
        "ex2.approx.f32 a, a; ex2.approx.f32 b, b; mul.f32 t, a, b; mov.f32 y, d; setp.lt.f32 p, a, b; @p bra over;\nadd.f32 y, t, c; over:",
    );
    let mut kernel = kernel_of("sm_90", &ptx, None);
    let report = result_of(&kernel, [1.0; 4]).1;
    assert!(
        report.evidence == Evidence::Inferred
            && report.notes[0].starts_with("Unsure of line 7: a branch"),
        "{report}"
    );

    let (ptxas, old) = (tool("PTXAS"), tool("OLD_PTXAS"));
    kernel.confirm(Some(&old));
    let report = result_of(&kernel, [1.0; 4]).1;
    assert!(
        report.evidence == Evidence::Inferred
            && report.notes[1].contains("ptxas 11.8.89 does not take this file"),
        "{report}"
    );
    kernel.confirm(Some(&ptxas));
    let report = result_of(&kernel, [1.0; 4]).1;
    assert!(
        report.evidence == Evidence::Sampled
            && report.notes[0].starts_with("ptxas 13.0.88 confirms"),
        "{report}"
    );

    // ptxas sees through local memory, so this guess is wrong.
    let mut wrong = kernel_of(
        "sm_90",
        &around(
            ".local .f32 l; mul.f32 t, a, b; st.local.f32 [l], t; ld.local.f32 u, [l]; add.f32 y, u, c;",
        ),
        None,
    );
    wrong.confirm(Some(&ptxas));
    let report = result_of(&wrong, [1.0; 4]).1;
    assert!(
        report.notes[0].starts_with("Unsure of line 7") && report.notes[1].contains("unconfirmed"),
        "{report}"
    );
}
