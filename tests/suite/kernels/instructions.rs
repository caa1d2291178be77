//! Single instructions of a kernel. Those on integers are held to ptxas, which works them out itself
//! where the operands are constants.

use gpufloat::kernel::Argument as A;
use proptest::{
    prelude::Rng,
    test_runner::{RngAlgorithm, TestRng},
};

use super::{
    HEADING, faults::around, kernel_of, launch, rewrites::machine_code, run, sass::Models,
};

/// Each is its spellings, and the width of its result and of each operand. `n` is a count or a place,
/// and `p` a predicate. `c` is a number near zero: ptxas 13.0 folds `slct` as if the lowest integer were
/// not negative, so that one is held to the manual below.
const FORMS: &str = "
    add.T sub.T mul.lo.T mul.hi.T div.T rem.T min.T max.T: T T T
    mad.lo.T mad.hi.T sad.T: T T T T
    and.B or.B xor.B: T T T
    not.B cnot.B neg.S abs.S: T T
    shl.B shr.T: T T n
    setp.lt.T setp.le.T setp.gt.T setp.ge.T setp.eq.T setp.ne.T: p T T
    set.lt.u32.T set.ge.f32.T: 32 T T
    slct.T.s32: T T T c
    cvt.s64.T cvt.sat.u64.S: 64 T
    cvt.u8.T cvt.s8.T cvt.sat.u8.T cvt.sat.s8.T: 32 T
    mul.wide.s16 mul.wide.u16: 32 16 16
    mul.wide.s32 mul.wide.u32: 64 32 32
    mad.wide.s16 mad.wide.u16: 32 16 16 32
    mad.wide.s32 mad.wide.u32: 64 32 32 64
    add.sat.s32 sub.sat.s32 mul24.lo.s32 mul24.lo.u32 mul24.hi.s32 mul24.hi.u32 min.relu.s32 max.relu.s32: 32 32 32
    add.u16x2 min.s16x2 max.u16x2 max.relu.s16x2 cvt.pack.sat.s16.s32 cvt.pack.sat.u16.s32: 32 32 32
    mad.hi.sat.s32 mad24.lo.s32 mad24.hi.u32 mad24.hi.sat.s32 cvt.pack.sat.u8.s32.b32 cvt.pack.sat.s8.s32.b32: 32 32 32 32
    dp4a.s32.u32 dp4a.u32.s32 dp2a.lo.s32.s32 dp2a.hi.u32.s32: 32 32 32 32
    prmt.b32 prmt.b32.f4e prmt.b32.b4e prmt.b32.rc8 prmt.b32.ecl prmt.b32.ecr prmt.b32.rc16: 32 32 32 32
    shf.l.wrap.b32 shf.l.clamp.b32 shf.r.wrap.b32 shf.r.clamp.b32: 32 32 32 n
    popc.b32 clz.b32 brev.b32 bfind.u32 bfind.s32 bfind.shiftamt.u32 bfind.shiftamt.s32: 32 32
    popc.b64 clz.b64 bfind.u64 bfind.s64 bfind.shiftamt.s64: 32 64
    brev.b64: 64 64
    bfe.u32 bfe.s32: 32 32 n n
    bfe.u64 bfe.s64: 64 64 n n
    bfi.b32: 32 32 32 n n
    bfi.b64: 64 64 64 n n
    lop3.b32: 32 32 32 32 n
    bmsk.clamp.b32 bmsk.wrap.b32: 32 n n
    szext.clamp.s32 szext.wrap.s32 szext.clamp.u32 szext.wrap.u32: 32 32 n";

fn forms() -> Vec<(String, Vec<String>)> {
    let mut all = Vec::new();
    for (names, widths) in FORMS.lines().filter_map(|line| line.split_once(": ")) {
        for (name, kind) in names
            .split_whitespace()
            .flat_map(|name| ["u16", "s16", "u32", "s32", "u64", "s64"].map(|kind| (name, kind)))
        {
            let bits = &kind[1..];
            let name = name
                .replace(".T", &format!(".{kind}"))
                .replace(".B", &format!(".b{bits}"))
                .replace(".S", &format!(".s{bits}"));
            all.push((name, widths.split(' ').map(|width| width.replace('T', bits)).collect()));
        }
    }
    all.dedup();
    all
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn integer_instructions_give_what_ptxas_folds_them_to() {
    let (random, forms) = (&mut TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]), forms());
    let mut texts = Vec::new();
    for (name, widths) in &forms {
        let mut body = String::new();
        for case in 0..12 {
            let mut number = |width: &String| match (width.parse::<u32>(), random.next_u32() % 6) {
                (Err(_), _) if width == "c" => (random.next_u32() % 5).wrapping_sub(2).into(),
                (Err(_), _) => random.next_u64() % 70,
                (Ok(bits), 0) => 1 << (bits - 1),
                (Ok(bits), 1) => (u64::MAX >> (64 - bits)) - random.next_u64() % 3,
                (Ok(_), 2) => 1 + random.next_u64() % 300,
                (Ok(bits), _) => random.next_u64() >> (64 - bits),
            };
            let mut operands =
                Vec::from_iter(widths[1..].iter().map(|width| format!("{:#x}", number(width))));
            // Pairs cannot be written as constants.
            for (operand, place) in operands.iter_mut().zip(0..).filter(|_| name.ends_with("x2")) {
                body += &format!(
                    "mov.b32 pair{place}, {};",
                    std::mem::replace(operand, format!("pair{place}"))
                );
            }
            let operands = operands.join(", ");
            body += &match &*widths[0] {
                "p" => format!(
                    "{name} p, {operands}; selp.b32 r32, 1, 0, p; st.global.b32 [at+{}], r32;\n",
                    8 * case
                ),
                bits => format!(
                    "{name} r{bits}, {operands}; st.global.b{bits} [at+{}], r{bits};\n",
                    8 * case
                ),
            };
        }
        let registers = ".reg .b64 at, r64; .reg .b32 r32, pair<2>; .reg .b16 r16; .reg .pred p; ld.param.u64 at, [memory];";
        texts.push(format!(
            ".entry k{}(.param .u64 memory) {{ {registers}\n{body} ret; }}\n",
            texts.len()
        ));
    }
    let codes =
        machine_code("sm_90", &format!("{}{}", HEADING.replace("80", "90"), texts.concat()));
    let (mut unfolded, mut wrong) = (Vec::new(), Vec::new());
    for (text, (name, _)) in texts.iter().zip(&forms) {
        let (kernel, mut ours, mut theirs) =
            (kernel_of("sm_90", &format!("{HEADING}{text}"), None), [0_u64; 12], [0; 12]);
        run(&kernel, &launch(1, 1), vec![A::buffer(&mut ours)]);
        if !codes[kernel.name()].is_known() {
            unfolded.push(name);
            continue;
        }
        codes[kernel.name()].run(&mut theirs, &mut Models::default());
        wrong.extend((ours != theirs).then(|| format!("{text}{ours:x?}\n{theirs:x?}")));
    }
    println!("{} forms, of which ptxas does not fold {unfolded:?}", forms.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(unfolded.len() * 4 < forms.len());
}

/// What each thread of one block leaves in `a`.
fn results(threads: usize, body: &str) -> Vec<u32> {
    let (mut results, store) =
        (vec![0; threads], "mad.wide.u32 w, i, 4, at; st.global.u32 [w], a;");
    run(
        &kernel_of("sm_90a", &around(&format!("{body}\n{store}")), None),
        &launch(1, threads),
        vec![A::buffer(&mut results)],
    );
    results
}

/// By the PTX manual.
#[test]
fn those_that_ptxas_does_not_fold() {
    for (body, wanted) in [
        // After a subtraction, the carry means that nothing was borrowed.
        ("sub.cc.u32 b, 5, 3; addc.u32 a, 0, 0;", 1),
        ("sub.cc.u32 b, 3, 5; addc.u32 a, 0, 0;", 0),
        ("sub.cc.u32 b, 3, 5; subc.u32 a, 10, 2;", 7),
        ("add.cc.u32 b, -1, 1; addc.cc.u32 b, -1, 0; madc.lo.u32 a, 3, 4, 5;", 18),
        ("mad.hi.cc.u32 b, -1, -1, 2; addc.u32 a, b, 7;", 8),
        ("fns.b32 a, 0xaaaaaaaa, 2, 2;", 5),
        ("fns.b32 a, 0xaaaaaaaa, 2, -1;", 1),
        ("fns.b32 a, 0xaaaaaaaa, 2, 0;", u32::MAX),
        ("dp4a.s32.u32 a, 0xff020304, 0xff010101, 1000;", 754),
        ("dp2a.hi.s32.s32 a, 0xffff0003, 0x02fe0000, 100;", 92),
        ("cvt.pack.sat.u8.s32.b32 a, 300, -5, 0x12345678;", 0x5678_ff00),
        ("mov.b32 b, 0x3c004000; mov.b32 c, 0x40003c00; set.lt.f16x2.f16x2 a, b, c;", 0x3c00_0000),
        (
            "mov.b32 b, 0x3c004000; mov.b32 c, 0x40003c00; setp.gt.f16x2 p|q, b, c; selp.b32 a, 1, 0, p; @q add.u32 a, a, 2;",
            1,
        ),
        (
            "setp.eq.u32 q, i, 0; setp.lt.and.f32 p|q, 2.0, 1.0, q; selp.b32 a, 1, 0, p; @q add.u32 a, a, 2;",
            2,
        ),
        ("slct.s32.s32 a, 1, 2, 0x80000000;", 2),
        ("slct.ftz.u32.f32 a, 1, 2, 0f80000001;", 1),
        (".shared .b32 s; st.shared.u32 [s], 0x80; ld.shared.s8 a, [s];", 0xffff_ff80),
        (
            ".shared .b32 s; cvta.shared.u64 x, s; isspacep.shared p, x; isspacep.global q, x; xor.pred p, p, q; selp.b32 a, 1, 0, p;",
            1,
        ),
        // Shared memory adds with the thread's own adder, which keeps subnormals.
        (
            ".shared .b32 s; st.shared.u32 [s], 1; red.shared.add.f32 [s], 0f00000001; ld.shared.u32 a, [s];",
            2,
        ),
        ("st.global.u32 [at], 1; red.add.f32 [at], 0f00000001; ld.global.u32 a, [at];", 0),
        (
            "mov.b32 b, 0x3c004000; st.global.u32 [at], b; atom.global.add.noftz.f16x2 c, [at], b; ld.global.u32 a, [at]; sub.u32 a, a, c;",
            0x0400_0400,
        ),
        (
            "st.global.u32 [at], 0; atom.global.dec.u32 b, [at], 9; atom.global.min.s32 b, [at], -2; atom.global.exch.b32 a, [at], 1; add.u32 a, a, b;",
            7,
        ),
        (
            ".shared .align 16 .b32 s[4]; st.global.u32 [at], 0x11223344; cp.async.cg.shared.global [s], [at], 16, 3; cp.async.wait_all; ld.shared.u32 a, [s];",
            0x0022_3344,
        ),
        ("list: .branchtargets one, two; brx.idx 1, list; one: trap; two: mov.u32 a, 2;", 2),
    ] {
        assert_eq!(results(1, body), [wanted], "{body}");
    }
}

#[test]
fn threads_meet_wherever_they_stand() {
    let is_odd = "and.b32 b, i, 1; setp.eq.u32 p, b, 1;";
    type OfThread = fn(u32) -> u32;
    let cases: [(usize, String, OfThread); 8] = [
        // At two copies of one shuffle.
        (32, format!("{is_odd} @p bra odd; shfl.sync.bfly.b32 a, i, 1, 31, -1; bra end; odd: mul.lo.u32 c, i, 10; shfl.sync.bfly.b32 a, c, 1, 31, -1; end:"), |i| if i % 2 == 0 { 10 * (i + 1) } else { i - 1 }),
        // Only five bits of the lane count.
        (32, "shfl.sync.bfly.b32 a, i, 33, 31, -1;".into(), |i| i ^ 1),
        (32, "setp.eq.u32 p, i, 99; vote.sync.uni.pred q, p, -1; selp.u32 a, 1, 2, q;".into(), |_| 1),
        (64, "shfl.sync.idx.b32 a, i, 3, 0x181f, -1;".into(), |i| i / 8 * 8 + 3),
        (40, format!("{is_odd} vote.sync.any.pred q, p, -1; vote.sync.uni.pred p, q, -1; vote.sync.ballot.b32 a, p, -1;"), |i| if i < 32 { u32::MAX } else { 0xff }),
        (32, "shr.u32 b, i, 5; match.all.sync.b32 a|p, b, -1; @p elect.sync c|q, -1; @q mov.u32 a, 7;".into(), |i| if i == 0 { 7 } else { u32::MAX }),
        // One warp makes a value and only arrives; the other waits for it.
        (64, ".shared .b32 s; setp.lt.u32 p, i, 32; @p bra wait; st.shared.u32 [s], 9; bar.arrive 1, 64; bra end; wait: bar.sync 1, 64; end: ld.shared.u32 a, [s];".into(), |_| 9),
        (96, "setp.ge.u32 p, i, 70; mov.u32 a, 0; @p exit; setp.lt.u32 p, i, 70; bar.red.and.pred q, 0, p; selp.u32 a, 1, 2, q;".into(), |i| (i < 70).into()),
    ];
    for (threads, body, wanted) in cases {
        assert_eq!(
            results(threads, &body),
            Vec::from_iter((0..threads as u32).map(wanted)),
            "{body}"
        );
    }
}

#[test]
fn matrices_move_and_integers_multiply() {
    // Stored transposed and loaded as it lies, element (r, c) of the matrix is what was (c, r).
    let body = ".shared .align 16 .b16 s[64]; mad.lo.u32 b, i, 0x20002, 0x10000; mov.u32 c, s; mad.lo.u32 c, i, 16, c;
        stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [c], {b}; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {a}, [c];";
    assert_eq!(
        results(32, body),
        Vec::from_iter((0..32).map(|i| (i % 4 * 16 + i / 4) * 0x10001 + (8 << 16)))
    );
    // Row r of a is all -r, and column c of b is all c + 200.
    let body = "shr.u32 a, i, 2; neg.s32 b, a; prmt.b32 b, b, b, 0; add.u32 c, a, 200; prmt.b32 c, c, c, 0;
        mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {b, a}, {b}, {c}, {0, 5};";
    assert_eq!(
        results(32, body),
        Vec::from_iter((0..32).map(|i| (5 - 16 * (i / 4) * (201 + i % 4 * 2_i32)) as u32))
    );
}

/// Each 16 bytes of a row of b hold their own place in it, and a is all ones. So a sum tells which
/// two chunks its column read. The swizzle starts anew at the row that the descriptor's base offset names.
#[test]
fn a_warpgroup_negates_a_side_and_follows_the_base_offset() {
    let body = ".shared .align 1024 .b8 s[2048]; .reg .b32 d<4>;
        and.b32 b, i, 7; cvt.rn.f16.u32 h, b; mov.b32 b, {h, h}; mov.u32 c, s; mad.lo.u32 d0, i, 16, c;
        st.shared.v4.b32 [d0], {b, b, b, b}; bar.sync 0;
        add.u32 c, c, 128; shr.u32 c, c, 4; cvt.u64.u32 x, c; or.b64 x, x, 0x4002004000000000;
        mov.b32 b, 0x3c003c00; setp.eq.u32 p, i, 999; wgmma.fence.sync.aligned;
        wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, {b, b, b, b}, x, p, 1, -1, 0;
        wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; mov.b32 a, d1;";
    let sum = |column: u32| -8.0 * (column + (column ^ 1)) as f32;
    assert_eq!(results(128, body), Vec::from_iter((0..128).map(|i| sum(i % 4 * 2 + 1).to_bits())));
}
