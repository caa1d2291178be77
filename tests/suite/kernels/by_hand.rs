//! The forms of Hopper's and Blackwell's instructions that Triton never writes, and their faults.

use std::{fs, process::Command};

use gpufloat::{
    Cpu, Evidence, Type,
    kernel::{Argument as A, Exception, Kernel, Report, TensorMap},
    program::{Options, Source},
};

use super::{
    bits, compiled,
    faults::{around, error_of, says},
    kernel_of, launch, noise, run,
};
use crate::common::{resolve, tool};

/// `body` also has `s`, which is the first 8 KiB of shared memory, and the barrier `bar`.
fn text(body: &str) -> String {
    let names =
        ".shared .align 1024 .b8 s[8192]; .shared .b64 bar; .reg .b32 r<12>; .reg .b64 d<6>;";
    around(&format!("{names} mov.u32 r0, s; {body}")).replace("sm_80", "sm_100")
}

fn ran<T: bytemuck::Pod>(chip: &str, body: &str, threads: usize, memory: &mut [T]) -> Report {
    run(&kernel_of(chip, &text(body), None), &launch(1, threads), vec![A::buffer(memory)])
}

const OWN_WORD: &str = "mad.wide.u32 w, i, 4, at;";
const INIT: &str = "setp.eq.u32 p, i, 0; @p mbarrier.init.shared.b64 [bar], 1; bar.sync 0;";

#[test]
fn a_phase_of_a_barrier_ends_once_all_threads_and_all_bytes_have_come() {
    let poll = |n: usize| {
        format!(
            "mbarrier.test_wait.parity.shared.b64 q, [bar], 0; selp.u32 a, 1, 0, q; st.global.u32 [at+{}], a;",
            4 * n
        )
    };
    let steps = [
        "mbarrier.init.shared.b64 [bar], 3; mbarrier.arrive.noComplete.shared.b64 x, [bar], 1;",
        "mbarrier.pending_count.b64 b, x; st.global.u32 [at+24], b; mbarrier.arrive_drop.expect_tx.shared.b64 _, [bar], 48;",
        "cp.async.mbarrier.arrive.shared.b64 [bar]; cp.async.mbarrier.arrive.noinc.shared.b64 [bar];",
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [s], [at+32], 32, [bar];",
        "mbarrier.complete_tx.relaxed.cta.shared.b64 [bar], 16;",
        "mbarrier.arrive.shared.b64 _, [bar], 2; cp.async.bulk.global.shared::cta.bulk_group [at+64], [s+16], 16;",
    ];
    let mut memory = Vec::from_iter(100..120_u32);
    ran(
        "H100",
        &String::from_iter(steps.iter().enumerate().map(|(n, it)| format!("{it} {}", poll(n)))),
        1,
        &mut memory,
    );
    assert_eq!(memory[..7], [0, 0, 0, 0, 1, 0, 3]);
    assert_eq!(memory[16..], [112, 113, 114, 115]);

    // The first warp waits for what the second writes later.
    let body = format!(
        "setp.eq.u32 p, i, 0; @p mbarrier.init.shared.b64 [bar], 64; bar.sync 0; setp.lt.u32 p, i, 32; @!p bra late;
        come: mbarrier.arrive.shared.b64 x, [bar]; wait: mbarrier.try_wait.shared.b64 q, [bar], x, 100; @!q bra wait;
        ld.shared.u32 a, [s]; {OWN_WORD} st.global.u32 [w], a; ret; late: st.shared.u32 [s], 7; bar.warp.sync -1; bra come;"
    );
    let mut memory = [0_u32; 64];
    ran("H100", &body, 64, &mut memory);
    assert_eq!(memory, [7; 64]);
}

#[test]
fn extremes_of_a_warp_and_of_three() {
    let mut x = noise(32, 1);
    (x[3], x[20]) = (-7.0, f32::NAN);
    let smallest_size = x.iter().map(|x| x.abs()).fold(1.0, f32::min);
    for (instruction, wanted) in [
        ("redux.sync.min.f32 a, a, -1", -7.0),
        ("redux.sync.max.abs.f32 a, a, -1", 7.0),
        ("redux.sync.min.abs.f32 a, a, -1", smallest_size),
        ("redux.sync.max.NaN.f32 a, a, -1", f32::from_bits(0x7fff_ffff)),
        ("max.f32 a, a, a, 2.0", 2.0),
        ("max.abs.f32 a, -3.0, a, 2.0", 3.0),
        ("min.ftz.NaN.f32 a, a, 2.0, 0f7fc00000", f32::from_bits(0x7fff_ffff)),
    ] {
        let mut memory = x.clone();
        ran(
            "B200",
            &format!("{OWN_WORD} ld.global.f32 a, [w]; {instruction}; st.global.f32 [w], a;"),
            32,
            &mut memory,
        );
        assert_eq!(memory[0].to_bits(), wanted.to_bits(), "{instruction}");
    }
}

#[test]
fn pairs_of_bf16_to_and_from_narrow_formats() {
    for (instructions, given, wanted) in [
        ("cvt.rn.bf16x2.e4m3x2 a, h;", 0xfe01, 0xc3e0_3b00),
        ("cvt.rn.relu.bf16x2.e5m2x2 a, h;", 0xbc01, 0x3780),
        (".reg .b8 n; cvt.u8.u16 n, h; cvt.rn.bf16x2.e2m1x2 a, n;", 0xf1, 0xc0c0_3f00),
        // Before these, Triton went through registers whose names differ only in their numbers.
        (
            "{ .reg .b32 t; .reg .f16 t<2>; cvt.rn.f16x2.e4m3x2 t, h; mov.b32 {t0, t1}, t; cvt.bf16.f16 h, t1; cvt.u32.u16 a, h; }",
            0xfe01,
            0xc3e0,
        ),
        // 1.1875 is a tie, and 512 is too large.
        ("cvt.rn.satfinite.e4m3x2.bf16x2 h, a; cvt.u32.u16 a, h;", 0xc400_3f98, 0xfe3a_u32),
    ] {
        let mut memory = [given];
        let body = format!(
            "ld.global.b32 a, [at]; ld.global.b16 h, [at]; {instructions} st.global.b32 [at], a;"
        );
        ran("sm_120a", &body, 1, &mut memory);
        assert_eq!(memory, [wanted], "{instructions}");
    }
}

#[test]
fn arithmetic_that_widens_its_first_operands() {
    let (x, c) = (gpufloat::half::f16::from_bits(0x0333), 3.3e-5_f32);
    let (in_f16, in_bf16) = (x.to_f32(), f32::from_bits(0x3fab << 16));
    for (instruction, wanted) in [
        ("add.f32.f16 a, h, b", in_f16 + c),
        ("sub.rn.sat.f32.f16 a, h, 1.0", 0.0),
        ("fma.rn.f32.f16 a, h, h, b", in_f16.mul_add(in_f16, c)),
        ("mov.b16 h, 0x3fab; sub.rn.f32.bf16 a, h, b", in_bf16 - c),
        ("mov.b16 h, 0x3fab; add.rp.f32.bf16 a, h, 0f00000001", in_bf16.next_up()),
    ] {
        let mut memory = [x.to_bits().into(), c.to_bits()];
        let body = format!(
            "ld.global.b16 h, [at]; ld.global.b32 b, [at+4]; {instruction}; st.global.b32 [at], a;"
        );
        ran("B200", &body, 1, &mut memory);
        assert_eq!(memory[0], wanted.to_bits(), "{instruction}");
    }
}

fn on_pairs(middle: &str) -> String {
    format!(
        "ld.global.b64 d0, [at]; ld.global.b64 d1, [at+8]; ld.global.b64 d2, [at+16]; {middle} st.global.b64 [at], d4;"
    )
}

fn ptxas_fuses(chip: &str, ptx: &str) -> bool {
    let (ptxas, nvdisasm, folder) = (tool("PTXAS"), tool("NVDISASM"), tempfile::tempdir().unwrap());
    let [source, cubin] = ["k.ptx", "k.cubin"].map(|name| folder.path().join(name));
    fs::write(&source, ptx).unwrap();
    let made =
        Command::new(ptxas).args(["-arch", chip, "-o"]).args([&cubin, &source]).output().unwrap();
    assert!(made.status.success(), "{}\n{ptx}", String::from_utf8_lossy(&made.stderr));
    let listing = Command::new(nvdisasm).arg("-c").arg(&cubin).output().unwrap().stdout;
    String::from_utf8(listing).unwrap().contains(" FFMA")
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn pairs_of_f32_are_fused_where_ptxas_fuses_them() {
    let x = [0.1, 0.3, 0.7, 0.9, -0.07, -0.27_f32];
    let product = "mul.f32x2 d3, d0, d1;";
    let halves = "mov.b64 {r0, r1}, d0; mov.b64 {r2, r3}, d1; mov.b64 {r4, r5}, d2;";
    // Each has the sign of its product, and whether sm_100 and sm_120 fuse it.
    for (middle, sign, fuse) in [
        (format!("{product} add.f32x2 d4, d3, d2;"), 1.0, [true, true]),
        (format!("{product} sub.f32x2 d4, d2, d3;"), -1.0, [true, true]),
        (format!("{product} add.f32x2 d4, d3, d2; st.global.b64 [at+8], d3;"), 1.0, [false, false]),
        (format!("{product} add.ftz.f32x2 d4, d3, d2;"), 1.0, [false, false]),
        (
            format!(
                "{product} {halves} mov.b64 {{r6, r7}}, d3; add.f32 r8, r6, r4; add.f32 r9, r7, r5; mov.b64 d4, {{r8, r9}};"
            ),
            1.0,
            [false, true],
        ),
        (
            format!(
                "{halves} mul.f32 r6, r0, r2; mul.f32 r7, r1, r3; mov.b64 d3, {{r6, r7}}; add.f32x2 d4, d3, d2;"
            ),
            1.0,
            [false, true],
        ),
        ("fma.rn.f32x2 d4, d0, d1, d2;".into(), 1.0, [true, true]),
    ] {
        let x = [x[0], x[1], sign * x[2], sign * x[3], x[4], x[5]];
        let [apart, fused] =
            [|a, b, c| a * b + c, f32::mul_add].map(|rule: fn(f32, f32, f32) -> f32| {
                [0, 1].map(|i| rule(sign * x[i], x[2 + i], x[4 + i]))
            });
        assert!(apart[0] != fused[0] && apart[1] != fused[1]);
        for (chip, fuses) in ["sm_100a", "sm_120a"].into_iter().zip(fuse) {
            let (ptx, mut memory) = (text(&on_pairs(&middle)), x);
            let kernel = kernel_of(chip, &ptx, None);
            run(&kernel, &launch(1, 1), vec![A::buffer(&mut memory)]);
            assert_eq!(
                bits(&memory[..2]),
                bits(if fuses { &fused } else { &apart }),
                "{chip}: {middle}"
            );
            assert_eq!(ptxas_fuses(chip, &ptx), fuses, "{chip}: {middle}");
            assert!(!fuses || ptxas_fuses(chip, kernel.explicit_ptx()));
        }
    }
}

#[test]
fn a_line_of_assembly_on_pairs_is_left_whole() {
    let mut command = crate::command::gpufloat("eval --chip sm_120");
    let printed = command.args(["sub.f32x2 d, a, b", "5:7", "1:2"]).output().unwrap().stdout;
    says(&String::from_utf8(printed).unwrap(), &["0x40a0000040800000"]);
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn where_versions_of_ptxas_differ_on_pairs_none_confirms_the_guess() {
    let named = text(&on_pairs("mul.rn.f32x2 d3, d0, d1; add.rn.f32x2 d4, d3, d2;"));
    let plain = named.replace(".rn.f32x2", ".f32x2");
    let repacked = plain
        .replace("add.f32x2", "mov.b64 {r0, r1}, d3; mov.b64 d5, {r0, r1}; add.f32x2")
        .replace("d4, d3", "d4, d5");
    assert!(ptxas_fuses("sm_100a", &named));
    for (ptx, contract, doubt) in [
        (named.clone(), None, Some("13.0 may fuse it")),
        (plain, Some(false), Some("13.0 may fuse it")),
        (repacked, None, Some("may see through")),
        (named.replace("version 8.8", "version 9.4"), None, None),
    ] {
        let mut options = Options::default();
        options.contract = contract;
        let source = Source::ptx(&ptx, None).unwrap();
        let mut kernel = Kernel::new("B200".parse().unwrap(), &source, &options).unwrap();
        if doubt != Some("may see through") {
            kernel.confirm(Some(&tool("PTXAS")));
        }
        let mut memory = [0.1, 0.3, 0.7, 0.9, -0.07, -0.27_f32];
        let report = run(&kernel, &launch(1, 1), vec![A::buffer(&mut memory)]);
        assert_eq!(memory[0], 0.1 * 0.7 - 0.07);
        assert_eq!(
            report.evidence,
            if doubt.is_some() { Evidence::Inferred } else { Evidence::Documented }
        );
        says(&report.notes.concat(), doubt.as_slice());
    }
}

/// Word 12i + j of the buffer is register j of thread i: a, b, c, and the scales of a and of b.
#[test]
fn narrow_factors_and_chosen_scales_lie_as_the_manual_says() {
    let random = Vec::from_iter(
        bits(&noise(32 * 12, 2)).iter().map(|it| it.wrapping_mul(0x9e37_79b9).rotate_left(9)),
    );
    let word = |place: usize| match place % 12 {
        ..4 => random[place] & 0x3c3c_3c3c,
        4..6 => random[place] & 0x3f3f_3f3f,
        6..10 => random[place] & 0x81ff_ffff | 0x4000_0000,
        _ => random[place] & 0x0707_0707 | 0x7878_7878,
    };
    let before = Vec::from_iter((0..32 * 12).map(word));
    let byte = |thread: usize, register: usize, byte: usize| {
        u64::from(before[12 * thread + register].to_le_bytes()[byte])
    };
    for (kind, suffix, scales) in [
        ("f8f6f4", "", ""),
        ("mxf8f6f4.block_scale.scale_vec::1X", ".ue8m0", ", r10, {3, 1}, r11, {2, 3}"),
    ] {
        let name =
            format!("mma.sync.aligned.m16n8k32.row.col.kind::{kind}.f32.e2m1.e3m2.f32{suffix}");
        let loads =
            String::from_iter((0..12).map(|j| format!("ld.global.b32 r{j}, [w+{}]; ", 4 * j)));
        let body = format!("mad.wide.u32 w, i, 48, at; {loads} {name} {{r6, r7, r8, r9}}, {{r0, r1, r2, r3}}, {{r4, r5}}, {{r6, r7, r8, r9}}{scales};
            st.global.v4.b32 [w], {{r6, r7, r8, r9}};");
        let (mut memory, model) = (before.clone(), resolve("sm_120a", &name));
        ran("sm_120a", &body, 32, &mut memory);
        for (thread, own) in (0..32).flat_map(|thread| (0..4).map(move |own| (thread, own))) {
            let (group, half, column) = (thread / 4, own / 2, thread % 4 * 2 + own % 2);
            let a = (0..32).map(|k| byte(4 * group + k % 16 / 4, k / 16 * 2 + half, k % 4) >> 2);
            let b = (0..32).map(|k| byte(4 * column + k % 16 / 4, 4 + k / 16, k % 4));
            let rest = [
                before[12 * thread + 6 + own].into(),
                byte(4 * group + 2 + half, 10, 3),
                byte(4 * column + 3, 11, 2),
            ];
            let case = Vec::from_iter(a.chain(b).chain(rest).take(model.operands().len()));
            assert_eq!(
                u64::from(memory[12 * thread + own]),
                model.eval_bits(&case).unwrap().results[0],
                "{name}"
            );
        }
    }
}

/// Rows of 32 bytes with no swizzle, whose second halves lie 2,048 bytes further.
const DESCRIPTOR: u64 = 1 << 46 | 8 << 32 | 128 << 16;
/// 128 x 24, in f16 with sums in f32.
const SHAPE: u32 = 8 << 24 | 3 << 17 | 1 << 4;

fn product(shape: u32, descriptor: u64) -> String {
    format!(
        "tcgen05.mma.cta_group::1.kind::f16 [8], {descriptor}, {}, {shape}, {{0, 0, 0, 0}}, 0;",
        descriptor + 256
    )
}

#[test]
fn a_product_whose_descriptor_is_data_and_whose_a_was_copied_to_tensor_memory() {
    let mut halves = Vec::from_iter(
        noise(4096, 3).into_iter().map(|x| gpufloat::half::f16::from_f32(x).to_bits()),
    );
    (halves[5 * 8], halves[2048 + 23 * 8]) = (0x7c00, 0);
    let model = resolve("B200", "tcgen05.mma.kind::f16.f32.f16.f16");
    let line = |first: usize, flip: u16| {
        Vec::from_iter((0..16).map(|k| u64::from(halves[first + k / 8 * 1024 + k % 8] ^ flip)))
    };
    let body = format!(
        "{INIT} ld.global.u32 c, [at+8192]; @!p bra done; mbarrier.expect_tx.shared.b64 [bar], 8192;
        cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [s], [at], 8192, [bar];
        tcgen05.cp.cta_group::1.128x256b [100], {DESCRIPTOR};
        tcgen05.mma.cta_group::1.kind::f16 [8], [100], {}, c, 0;
        tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [bar];
        done: mbarrier.try_wait.parity.shared.b64 q, [bar], 0; @!q bra done;
        and.b32 a, i, 96; shl.b32 a, a, 16; tcgen05.ld.sync.aligned.32x32b.x1.b32 {{b}}, [a+31]; {OWN_WORD} st.global.b32 [w], b;",
        DESCRIPTOR + 256
    );
    let (kernel, mut watched) = (kernel_of("B200", &text(&body), None), launch(1, 128));
    watched.traces_births = true;
    let words =
        Vec::from_iter(halves.chunks(2).map(|it| u32::from(it[0]) | u32::from(it[1]) << 16));
    for negates in [0, 1] {
        let mut memory = [words.clone(), vec![SHAPE | negates << 13]].concat();
        let births = run(&kernel, &watched, vec![A::buffer(&mut memory)]).births.unwrap();
        assert!(
            births.iter().any(|it| it.exception == Exception::Nan && it.count == 1),
            "{births:?}"
        );
        for (row, ours) in memory[..128].iter().enumerate() {
            let case =
                [line(8 * row, (negates << 15) as u16), line(2048 + 8 * 23, 0), vec![0]].concat();
            assert_eq!(u64::from(*ours), model.eval_bits(&case).unwrap().results[0]);
        }
    }
}

#[test]
fn columns_of_tensor_memory_are_handed_out_and_taken_back() {
    let take = |columns: u32, place: u32| {
        format!(
            "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [s], {columns}; ld.shared.u32 r{place}, [s]; st.global.u32 [at+{}], r{place};",
            4 * place
        )
    };
    let free = "tcgen05.dealloc.cta_group::1.sync.aligned.b32 r0, 64;".into();
    let mut memory = [9_u32; 4];
    ran(
        "B200",
        &[take(64, 0), take(256, 1), free, take(128, 2), take(32, 3)].concat(),
        32,
        &mut memory,
    );
    assert_eq!(memory, [0, 64, 320, 0]);
}

#[test]
fn misuse_is_a_fault_that_names_its_line() {
    let load = "cp.async.bulk.tensor.1d.shared::cta.global.mbarrier::complete_tx::bytes [s], [at, {0}], [bar];";
    let allocate = "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [s], 512;";
    for (body, cause) in [
        ("mbarrier.arrive.shared.b64 _, [bar];".into(), "not initialised"),
        (format!("{INIT} mbarrier.arrive.shared.b64 _, [bar], 2;"), "more arrivals"),
        (
            format!(
                "{INIT} mbarrier.inval.shared.b64 [bar]; mbarrier.try_wait.parity.shared.b64 q, [bar], 0;"
            ),
            "not initialised",
        ),
        (
            format!("{INIT} wait: mbarrier.try_wait.parity.shared.b64 q, [bar], 0; @!q bra wait;"),
            "endless",
        ),
        (load.into(), "it was never made"),
        ("cp.async.bulk.global.shared::cta.bulk_group [at+8], [s], 16;".into(), "misaligned"),
        ("cp.async.bulk.global.shared::cta.bulk_group [at], [s], 256;".into(), "offset 128 of p0"),
        ("cp.async.bulk.global.shared::cta.bulk_group [at], [s], -16;".into(), "out of bounds"),
        (allocate.repeat(2), "lacks so many free columns"),
        (
            "tcgen05.ld.sync.aligned.32x32b.x1.b32 {a}, [0x200000];".into(),
            "beyond its own 32 lanes",
        ),
        ("tcgen05.st.sync.aligned.32x32b.x2.b32 [511], {a, a};".into(), "of tensor memory"),
        (product(SHAPE | 4, DESCRIPTOR), "types or a mode"),
        (product(SHAPE + (8 << 24), DESCRIPTOR), "256 rows"),
        (product(SHAPE, DESCRIPTOR - (1 << 46)), "not one of Blackwell's"),
        (product(SHAPE, DESCRIPTOR | 1 << 61), "not supported"),
        (product(SHAPE, DESCRIPTOR + 400), "of shared memory"),
        (product(SHAPE, DESCRIPTOR).replace("[8]", "[500]"), "column 524"),
    ] {
        let mut short = launch(1, 32);
        short.max_steps = 100_000;
        let error = error_of(
            &kernel_of("B200", &text(&body), None),
            &short,
            vec![A::buffer(&mut [0_u8; 128])],
        );
        says(&error, &["line 6", cause]);
    }
}

#[test]
fn other_forms_are_refused_by_name() {
    for body in [
        "tcgen05.mma.cta_group::2.kind::f16 [a], w, w, a, p;",
        "tcgen05.mma.sp.cta_group::1.kind::f16 [a], w, w, [a], a, p;",
        "tcgen05.mma.ws.cta_group::1.kind::f16 [a], w, w, a, p;",
        "tcgen05.mma.cta_group::1.kind::f16 [a], w, w, a, p, 2;",
        "tcgen05.mma.cta_group::1.kind::mxf4 [a], w, w, a, p;",
        "tcgen05.cp.cta_group::1.128x256b.b8x16.b4x16_p64 [a], w;",
        "tcgen05.ld.sync.aligned.16x256b.x1.b32 {a}, [a];",
        "cp.async.bulk.tensor.3d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes [s], [w, {a, a, a}], [bar], {h};",
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [s], [w], a, [bar], h;",
        "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [w, {a}], [s];",
        "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.f32 [w], [s], 16;",
        "tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [s], 5, a;",
        "redux.sync.add.f32 a, a, -1;",
    ] {
        let error = compiled("B200", &text(body), None).unwrap_err().to_string();
        says(
            &error,
            &["line 6", body.split_once(' ').unwrap().0.get(..18).unwrap(), "is not supported"],
        );
    }
    let error = compiled("H100", &text(&product(SHAPE, DESCRIPTOR)), None).unwrap_err();
    says(&error.to_string(), &["line 6", "tcgen05.mma"]);
}

#[test]
fn a_tensor_map_from_the_host() {
    let body = format!(
        "{INIT} cvta.param.u64 x, map; ld.global.v2.u32 {{a, b}}, [at+64]; mbarrier.expect_tx.shared.b64 [bar], 64;
        cp.async.bulk.tensor.2d.shared::cta.global.mbarrier::complete_tx::bytes [s], [x, {{a, b}}], [bar];
        cp.async.bulk.global.shared::cta.bulk_group [at], [s], 64;
        cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [x, {{0, 0}}], [s];"
    );
    let kernel = kernel_of(
        "H100",
        &text(&body).replace("memory)", "memory, .param .align 64 .b8 map[128])"),
        None,
    );
    let mut sound = TensorMap::new("f32".parse().unwrap(), &[3, 6], &[2, 8]);
    (sound.strides[0], sound.fills_with_nan) = (8, true);
    let launched = |map: &TensorMap, offset: usize, [column, row]: [i32; 2]| {
        let mut memory = Vec::from_iter(0..48);
        (memory[16], memory[17]) = (column, row);
        let arguments = vec![A::buffer(&mut memory), A::within(0, offset).mapped(map.clone())];
        kernel.run(Cpu::detect().unwrap(), &launch(1, 1), arguments).map(|report| (memory, report))
    };
    let (memory, report) = launched(&sound, 96, [0, 2]).unwrap();
    assert_eq!(memory[..16], [[40, 41, 42, 43, 44, 45, -1, -1], [-1; 8]].concat());
    assert_eq!(
        memory[24..40],
        [[40, 41, 42, 43, 44, 45, 30, 31], [-1, -1, -1, -1, -1, -1, 38, 39]].concat()
    );
    says(&report.notes.concat(), &["filled with NaNs", "no multiple of 16 bytes"]);

    let refusal =
        |map: &TensorMap, offset, corner| launched(map, offset, corner).unwrap_err().to_string();
    says(&refusal(&sound, 100, [0, 0]), &["p1", "multiple of 16 bytes"]);
    says(&refusal(&sound, 96, [2, 0]), &["line 7", "misaligned"]);
    says(&refusal(&sound, 128, [0, 2]), &["line 7", "thread (0,0,0)", "out of bounds"]);
    let flaws: [(fn(&mut TensorMap), _); 9] = [
        (|map| map.strides[0] = 6, "strides must be multiples"),
        (|map| map.strides[0] = usize::MAX, "strides must be multiples"),
        (|map| map.strides[1] = 2, "last stride"),
        (|map| map.shape.clear(), "1 to 5 axes"),
        (|map| map.shape[0] = 0, "empty"),
        (|map| map.box_shape[0] = 257, "from 1 to 256"),
        (|map| map.swizzle = 64, "as wide as its swizzle"),
        (|map| map.kind = Type::Predicate, "of this type"),
        (|map| *map = TensorMap::new(map.kind, &[8], &[4]), "1 axes, and not 2"),
    ];
    for (spoil, cause) in flaws {
        let mut map = sound.clone();
        spoil(&mut map);
        says(&refusal(&map, 96, [0, 0]), &[cause]);
    }
    let misplaced = vec![A::buffer(&mut [0_u8; 0]).mapped(sound), A::null()];
    says(&error_of(&kernel, &launch(1, 1), misplaced), &["p0", "128 bytes"]);
}

/// a is the identity in its first four rows and twice that in the rest, so each sum shows one element of b.
#[test]
fn voltas_four_products_lie_as_the_manual_says() {
    let body = "mad.wide.u32 w, i, 32, at; ld.global.v4.b32 {r0, r1, r2, r3}, [w]; mov.u32 r4, 0;
        mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {r4, r5, r6, r7, r8, r9, r10, r11}, {r0, r1}, {r2, r3},
            {r4, r4, r4, r4, r4, r4, r4, r4};
        st.global.v4.b32 [w], {r4, r5, r6, r7}; st.global.v4.b32 [w+16], {r8, r9, r10, r11};";
    let of_b = |product: usize, k: usize, column: usize| (100 * product + 10 * k + column) as f32;
    let mut memory = [[gpufloat::half::f16::ZERO; 16]; 32];
    for (lane, own) in memory.iter_mut().enumerate() {
        own[lane % 4] = gpufloat::half::f16::from_f32((1 + lane / 16) as f32);
        for k in 0..4 {
            own[4 + k] =
                gpufloat::half::f16::from_f32(of_b(lane % 16 / 4, k, lane % 4 + lane / 16 * 4));
        }
    }
    let ptx = around(&format!(".reg .b32 r<12>; {body}")).replace("sm_80", "sm_70");
    run(&kernel_of("sm_70", &ptx, None), &launch(1, 32), vec![A::buffer(&mut memory)]);
    for (lane, sums) in bytemuck::cast::<_, [[f32; 8]; 32]>(memory).into_iter().enumerate() {
        let wanted = |i: usize| {
            (1 + lane / 16) as f32
                * of_b(lane % 16 / 4, (lane & 1) + (i & 2), (i & 4) + (lane & 2) + (i & 1))
        };
        assert_eq!(sums, std::array::from_fn(wanted), "lane {lane}");
    }
}
