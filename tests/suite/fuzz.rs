//! The parsers of expressions and of PTX give an answer or an error, whatever they are fed.
//! `PROPTEST_CASES` makes a run longer.

use std::{cell::Cell, fs};

use gpufloat::{
    Cpu,
    kernel::{Argument, Kernel, Launch},
    program::{Options, Source},
    query::{self, Chips},
};
use proptest::{prelude::*, sample::Index, test_runner::TestRunner};

use crate::{
    common::in_repository,
    kernels::{cuda::BUILDS, nvcc, triton::FOLDER},
    patterns::seeded,
};

const PTX_WORDS: &str = "{ } [ ] ( ) < > ; , . : @ ! | - + = \" /* // 0 -1 255 4294967296 18446744073709551615 99999999999999999999 0f7FC00000 0d0 \
        b8 b128 u16 s64 f16 f64 f16x2 pred v2 v4 local const param reg func bra call ret mov ld st cvt setp mad shl bfi div wide hi cc %tid \u{e9} \0";

/// Runs damaged copies of the seeds, and checks that some but not all got through.
fn survives(seeds: &[String], spare: &str, run: impl Fn(&str) -> gpufloat::Result<String>) {
    let is_word = |c: char| c.is_alphanumeric() || "_%$".contains(c);
    let pieces = |text: &str| {
        let characters: Vec<_> = text.chars().collect();
        Vec::from_iter(
            characters.chunk_by(|a, b| is_word(*a) && is_word(*b)).map(String::from_iter),
        )
    };
    let seeds: Vec<_> = seeds.iter().map(|seed| pieces(seed)).collect();
    let spare: Vec<_> = spare.split(' ').map(String::from).collect();
    let cases = std::env::var("PROPTEST_CASES").map_or(4000, |cases| cases.parse().unwrap());
    let (edits, ran) = (prop::collection::vec(any::<(Index, Index, u8)>(), 1..4), Cell::new(0));
    let outcome = TestRunner::new(seeded(cases)).run(&(any::<Index>(), edits), |(seed, edits)| {
        let mut text = seed.get(&seeds).clone();
        for (place, other, kind) in edits {
            let (place, own, new) =
                (place.index(text.len()), other.get(&text).clone(), other.get(&spare).clone());
            match kind % 8 {
                0 => text[place].clear(),
                1 => text.insert(place, new),
                2 => text.truncate(place + 1),
                3 | 4 => text[place] = own,
                _ => text[place] = new,
            }
        }
        ran.set(ran.get() + u32::from(run(&text.concat()).is_ok()));
        Ok(())
    });
    outcome.unwrap();
    assert!((cases / 50..cases).contains(&ran.get()), "{} ran", ran.get());
}

fn explained(source: Source) -> gpufloat::Result<String> {
    let program = Chips::One.programs(&source, &Options::default())?.remove(0);
    let operands = vec!["1"; program.operand_names().len()];
    Ok(query::eval(&source, &operands, &Chips::Handful, &Options::default())?
        .explained()
        .to_string())
}

#[test]
fn expressions() {
    let seeds = [
        "x*s - x*s",
        "e2m1(x/(s+0x1.8p3))*2^-16",
        "fma(a,-b,f16(c))/sqrt(min(a,1e-5f))",
        "int(exp(x))+u8(y)",
        "cvt.rz.f16.f32(tanh(x))*h",
        "'v_mul_f32 clamp'(a,pow(b,3))",
    ];
    let spare = "( ) , - + * / ^ ' :: . 0 -0 inf nan 1e9999 1e-9999 0xffffffffffffffffff 2^9999 f64 e8m0 tf32 s64 bf16 log sin clamp pi sm_60 \u{2212} \u{e9} \0";
    survives(&seeds.map(String::from), spare, |text| explained(text.parse()?));
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn kernels() {
    let read = |file: &str| fs::read_to_string(in_repository("tests/kernels").join(file)).unwrap();
    let mut seeds = vec![read("old.ptx"), read("inlined.ptx")];
    let ptx = nvcc("shapes.cu", &["-arch=sm_90"]);
    let mut parts = ptx.split(".visible .entry");
    let heading = parts.next().unwrap();
    // The endless loop would take all the time.
    let quick = parts.filter(|part| !part.contains("endless"));
    seeds.extend(quick.map(|part| format!("{heading}.visible .entry{part}")));
    survives(&seeds, PTX_WORDS, |text| explained(Source::ptx(text, None)?));
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn whole_kernels() {
    // Notes on lines and files would take most of the damage.
    let bare = |text: &str| {
        let code = text.split(".section").next().unwrap().lines().map(str::trim);
        Vec::from_iter(code.filter(|line| {
            !["//", ".loc\t", ".file", ".global .align 1 .b8 _ZN"]
                .iter()
                .any(|start| line.starts_with(start))
        }))
        .join("\n")
    };
    let mut seeds = vec![fs::read_to_string(in_repository("tests/kernels/saxpy.ptx")).unwrap()];
    let ptx = bare(&BUILDS.last().unwrap().1);
    let (heading, entries) = ptx.split_once(".visible .entry").unwrap();
    let short = entries.split(".visible .entry").filter(|entry| entry.len() < 8000);
    seeds.extend(short.map(|entry| format!("{heading}.visible .entry{entry}")));
    for name in ["softmax.sm_90", "f16.sm_90", "f16.sm_80"] {
        seeds.push(bare(&fs::read_to_string(FOLDER.join(format!("{name}.ptx"))).unwrap()));
    }
    let spare = format!(
        "{PTX_WORDS} shared sync up red arrive trans x2 m8n8k4 m16n8k8 m64n8k32 tf32 s8 e4m3 col 16 33 exit"
    );
    survives(&seeds, &spare, |text| launched("H100", &Source::ptx(text, None)?, text.len()));
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn whole_kernels_of_amd() {
    let spare = "v0 v[0:1] v[2:9] v255 s[0:3] s105 vcc exec exec_lo null off m0 -v1 |v2| v3.h 0x7fffffff -1 1.0 .LBB0_1 \
        offen offset:-8 clamp op_sel:[1,1] row_shr:1 quad_perm:[0,0,0,0] dst_sel:BYTE_1 glc hwreg(1,0,4) :: 4096 ( ) @ \
        s_setreg_b32 s_getreg_b32 s_setpc_b64 s_cmpk_eq_u32 v_movrels_b32 v_swap_b32 v_pk_add_u16 v_dot2_f32_f16 \
        ds_add_rtn_f32 ds_swizzle_b32 global_atomic_cmpswap v_mfma_f32_4x4x1_16b_f32 v_wmma_i32_16x16x16_iu8 .quad .zero";
    for chip in ["gfx942", "gfx1100", "gfx1201"] {
        let bare = |name| {
            let text = fs::read_to_string(FOLDER.join(format!("{name}.{chip}.s"))).unwrap();
            let is_noise = |line: &str| {
                ["//", ";", ".loc", ".Ltmp", ".byte", ".long", ".set", "s_wait", "s_delay", "s_nop"]
                    .iter()
                    .any(|it| line.starts_with(it))
            };
            Vec::from_iter(text.lines().filter(|line| !is_noise(line.trim()))).join("\n")
        };
        survives(&["add", "softmax", "atomic_sum", "f16"].map(bare), spare, |text| {
            launched(chip, &Source::amdgcn(text, None)?, text.len())
        });
    }
}

/// `variant` chooses what is observed.
fn launched(chip: &str, source: &Source, variant: usize) -> gpufloat::Result<String> {
    let kernel = Kernel::new(chip.parse()?, source, &Options::default())?;
    let (mut launch, mut memory) =
        (Launch::new([2, 1, 1], [128, 1, 1]), vec![[0_u32; 4096]; kernel.parameters().len()]);
    (launch.shared, launch.max_steps, launch.traces_births) =
        (1 << 15, 50_000, variant.is_multiple_of(8));
    let arguments = kernel.parameters().iter().zip(&mut memory).map(|(parameter, memory)| {
        match parameter.may_be_pointer() {
            true => Ok(Argument::buffer(memory)),
            false => parameter.parse("32"),
        }
    });
    let mut arguments = arguments.collect::<Result<Vec<_>, _>>()?;
    if variant % 4 == 1 && arguments.len() > 2 {
        let watched = arguments.remove(2).holding("f32".parse()?, &[]).watched(&[0]);
        arguments.insert(2, watched);
    }
    Ok(kernel.run(Cpu::detect()?, &launch, arguments)?.to_string())
}
