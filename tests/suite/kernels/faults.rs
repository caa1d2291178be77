//! What goes wrong in a kernel or a launch, and that the host's threads change nothing.

use gpufloat::{
    Cpu, ErrorKind,
    kernel::{Argument as A, Kernel, Launch},
};

use super::{HEADING, compiled, cuda::each, kernel_of, launch, run};

pub fn error_of(kernel: &Kernel, launch: &Launch, arguments: Vec<A>) -> String {
    kernel.run(Cpu::detect().unwrap(), launch, arguments).unwrap_err().to_string()
}

#[track_caller]
pub fn says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_fault_names_its_line_block_and_thread() {
    let mut y = vec![0.0_f32; 1000];
    for kernel in each("stray") {
        let error = kernel
            .run(
                Cpu::detect().unwrap(),
                &launch(40, 32),
                vec![A::buffer(&mut y).named("y"), 0.into()],
            )
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Fault);
        says(
            &error.to_string(),
            &[
                "line ",
                "(grids.cu:",
                "block (31,0,0), thread (8,0,0)",
                "out of bounds",
                "offset 4000 of y, which has 4000 bytes",
            ],
        );
        says(
            &error_of(&kernel, &launch(1, 1), vec![A::buffer(&mut y), (-1).into()]),
            &["offset -4 of p0"],
        );
        says(
            &error_of(&kernel, &launch(1, 1), vec![A::null(), 2.into()]),
            &["null pointer, at offset 8"],
        );
        says(
            &error_of(&kernel, &launch(1, 1), vec![A::read_only(&y), 0.into()]),
            &["p0, which is read-only"],
        );
    }
    y.fill(0.0);
    let mut short = launch(64, 64);
    short.max_steps = 100_000;
    for (entry, parts) in [
        ("misaligned", &["misaligned", "offset 2"][..]),
        ("stuck", &["barrier can never complete", "block (0,0,0), thread (0,0,0)"]),
        ("endless", &["100000 steps", "endless"]),
    ] {
        each(entry)
            .for_each(|kernel| says(&error_of(&kernel, &short, vec![A::buffer(&mut y)]), parts));
    }
    each("checked").for_each(|kernel| {
        says(
            &error_of(&kernel, &launch(1, 3), vec![A::read_only(&[1, 2, -3])]),
            &["assertion", "thread (2,0,0)"],
        )
    });
    each("reduction").for_each(|kernel| {
        says(
            &error_of(&kernel, &launch(1, 64), vec![A::read_only(&y), A::null(), 64.into()]),
            &["0 bytes of it dynamic"],
        )
    });
    each("wmma_f16").for_each(|kernel| {
        says(
            &error_of(
                &kernel,
                &launch(1, 16),
                vec![A::read_only(&y), A::within(0, 0), A::within(0, 0), 16.into()],
            ),
            &["all 32 threads"],
        );
    });
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn what_is_left_open_is_conspicuous() {
    let mut y = [0_u32; 32];
    for kernel in each("unwritten") {
        run(&kernel, &launch(1, 32), vec![A::buffer(&mut y)]);
        assert_eq!(y, [u32::MAX; 32]);
    }
    for kernel in each("naive_softmax") {
        says(
            &run(&kernel, &launch(1, 16), vec![A::read_only(&[0.0_f32; 16]), A::buffer(&mut y)])
                .to_string(),
            &["a shuffle reads a lane that takes no part"],
        );
    }
    for kernel in each("printing") {
        says(
            &run(&kernel, &launch(1, 1), vec![A::read_only(&[1.0_f32]), A::buffer(&mut y)])
                .to_string(),
            &["`printf`"],
        );
    }
}

#[test]
#[ignore = "needs tests/tools.sh"]
fn a_launch_is_checked_as_a_driver_would() {
    let x = [0.0_f32; 4];
    for kernel in each("kahan") {
        let refusal = |launch: Launch, arguments| error_of(&kernel, &launch, arguments);
        says(&refusal(launch(0, 1), vec![]), &["grid's size along x"]);
        says(
            &refusal(Launch::new([1; 3], [64, 32, 1]), vec![]),
            &["at most 1024 threads, not 2048"],
        );
        says(
            &refusal(launch(1, 1), vec![A::read_only(&x), A::null()]),
            &["takes 3 arguments", "not 2"],
        );
        says(
            &refusal(launch(1, 1), vec![A::read_only(&x), A::null(), 4.into()]),
            &["p2: the kernel takes u64 here, not s32"],
        );
        says(
            &refusal(launch(1, 1), vec![A::read_only(&x), A::null(), 4.0_f64.into()]),
            &["not f64"],
        );
        says(
            &refusal(launch(1, 1), vec![A::read_only(&x), A::within(0, 17), 4_u64.into()]),
            &["byte 17"],
        );
        let stopped = kernel.run_with_progress(
            Cpu::detect().unwrap(),
            &launch(1, 1),
            vec![A::null(), A::null(), 0_u64.into()],
            |_| false,
        );
        says(&stopped.unwrap_err().to_string(), &["interrupted"]);
    }
}

/// `body` has the thread's index in i, and the buffer in `at`.
pub fn around(body: &str) -> String {
    format!(
        "{HEADING}.entry k(.param .u64 memory) {{ .reg .b64 at, w, x; .reg .b32 i, a, b, c; .reg .b16 h; .reg .pred p, q;
ld.param.u64 at, [memory]; mov.u32 a, %ctaid.x; mov.u32 b, %ntid.x; mov.u32 i, %tid.x; mad.lo.u32 i, a, b, i;
{body}
ret; }}"
    )
}

#[test]
fn what_cannot_run_is_refused_by_name_and_line() {
    for (body, parts) in [
        (
            "tex.1d.v4.f32.s32 {a, a, a, a}, [w, {i}];",
            &["`tex.1d.v4.f32.s32` is not supported"][..],
        ),
        ("barrier.cluster.arrive;", &["`barrier.cluster.arrive`"]),
        ("tcgen05.shift.cta_group::1.down [a];", &["`tcgen05.shift.cta_group::1.down`"]),
        ("ld.global.quickly.u32 a, [at];", &["`.quickly`"]),
        ("add.wide.u32 a, a, a;", &["`add.wide.u32`"]),
        ("add.rn.fast.f32 a, a, a;", &["add.rn.fast.f32"]),
        ("shfl.sync.sideways.b32 a, a, 1, 31, -1;", &["`shfl.sync.sideways.b32`"]),
        ("bar.sync.twice 0;", &["`.twice`"]),
        ("setp.lt.odd.u32 p, a, b;", &["`.odd`"]),
        ("cvt.rn.u32.u16 a, h;", &["`.rn`"]),
        ("ld.global.v2.u32 a, [at];", &["with these operands"]),
        ("mov.u32 a, %clock;", &["`%clock`", "from run to run"]),
        ("add.u64 a, a, a;", &["`a` is declared as u32"]),
        ("add.u32 a, a, missing;", &["`missing` is not declared"]),
        (
            "add.u32 a, a, b\nadd.u32 a, a, b;",
            &["a semicolon or a comma is missing before `add.u32`"],
        ),
        ("{ add.u32 a, a, b\n}", &["semicolon"]),
        (
            "mma.sync.aligned.m8n8k4.col.row.f16.f16.f16.f16 {a, a, a, a}, {a, a}, {a, a}, {a, a, a, a};",
            &["m8n8k4"],
        ),
        (".shared .b8 huge[99999999999]; ld.shared.u32 a, [huge];", &["more than 227 KiB"]),
    ] {
        let refusal = compiled("sm_90a", &around(body), None).unwrap_err().to_string();
        assert!(refusal.starts_with("line 6: "), "{body}: {refusal}");
        says(&refusal, parts);
    }
}

#[test]
fn the_hosts_threads_change_nothing_even_where_blocks_race() {
    let own = "mad.wide.u32 w, i, 4, at;";
    for body in [
        // All write to one word; each reads what an earlier block wrote; each reads what a later one will.
        "st.global.u32 [at], i;".into(),
        format!("{own} ld.global.u32 a, [w]; mad.lo.u32 a, a, 3, i; st.global.u32 [w+4096], a;"),
        format!("{own} ld.global.u32 a, [w+4096]; add.u32 a, a, i; st.global.u32 [w], a;"),
        // A thread reads back its own write; an atomic's result is used; an atomic races with a read.
        format!(
            "{own} st.global.u32 [w], i; ld.global.u32 a, [w]; add.u32 a, a, a; st.global.u32 [w], a;"
        ),
        format!("{own} atom.global.add.u32 a, [at], i; st.global.u32 [w+4], a;"),
        format!(
            "{own} red.global.add.u32 [at], i; setp.eq.u32 p, i, 70000; @p ld.global.u32 a, [at]; @p st.global.u32 [w], a;"
        ),
        // What is written before a fault stays.
        format!("{own} st.global.u32 [w], 0; setp.eq.u32 p, i, 54321; @p trap;"),
    ] {
        let kernel = kernel_of("sm_90", &around(&body), None);
        let [one, two] = [1, 2].map(|threads| {
            let mut memory = Vec::from_iter(0..101_024_u32);
            let outcome = kernel.run(
                Cpu::detect().unwrap().with_threads(threads),
                &launch(1000, 100),
                vec![A::buffer(&mut memory)],
            );
            (memory, outcome.map(|report| report.to_string()))
        });
        assert!(one == two && one.0 != Vec::from_iter(0..101_024), "{body}");
    }
}
