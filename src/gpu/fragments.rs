//! The body of a tensor-core instruction's kernel.
//!
//! A case takes a whole tile, in which every row of A is a, every column of B is b, and all of C is
//! c. So of a thread's share of each matrix, only k matters.

use std::fmt::Write;

use crate::{DotShape, Format};

/// How many threads run one case. Nothing, for a form that no kernel is written for.
pub(super) fn threads_per_case(name: &str) -> Option<u32> {
    let is_written = !name.contains("kind::") && !name.contains(".sp");
    is_written.then_some(if name.starts_with("wgmma") { 128 } else { 32 })
}

/// It finds `source`, `target`, `n` and `thread` as the kernel `map` sets them.
pub(super) fn body(name: &str, shape: DotShape) -> String {
    let (is_small, element) = (name.contains("m8n8k4"), shape.a.bits() as usize);
    let (is_volta, word) = (is_small && shape.a == Format::F16, element.max(32));
    let per_word = word / element;
    // Four neighbouring threads share a line along K, except in Volta's form.
    let sharers = if is_volta { 1 } else { 4 };
    let (b_words, a_lines) = (shape.length / per_word / sharers, if is_small { 1 } else { 2 });
    let sums = if is_volta { 8 } else { 2 * a_lines } * shape.sum.bits() as usize / word;

    let mut text = format!(
        "    .reg .b{word} a<{b_words}>, b<{b_words}>, c, d<{sums}>, word;\n    .reg .b32 quad, k;\n    .reg .b64 address;\n    rem.u32 quad, thread, {sharers};\n"
    );
    let mut load = |register: &str, stride: usize, operand: usize, shift: usize, bits: usize| {
        _ = writeln!(text, "    mad.lo.u32 k, quad, {stride}, {operand};\n    mul.lo.u32 k, k, n;");
        _ = writeln!(
            text,
            "    mad.wide.u32 address, k, 8, source;\n    ld.global.b{word} word, [address];"
        );
        _ = match shift {
            0 => writeln!(text, "    mov.b{word} {register}, word;"),
            _ => writeln!(text, "    bfi.b32 {register}, word, {register}, {shift}, {bits};"),
        };
    };
    for (side, letter) in ["a", "b"].into_iter().enumerate() {
        for (index, place) in
            (0..b_words).flat_map(|index| (0..per_word).map(move |place| (index, place)))
        {
            let (operand, _) = shape.places(side, index * sharers * per_word + place);
            load(&format!("{letter}{index}"), per_word, operand, place * element, element);
        }
    }
    (0..word)
        .step_by(shape.sum.bits() as usize)
        .for_each(|shift| load("c", 0, shape.place_of_c(), shift, 16));

    let list = |count, name: &dyn Fn(usize) -> String| {
        format!("{{{}}}", Vec::from_iter((0..count).map(name)).join(", "))
    };
    let (a, d) = (
        list(a_lines * b_words, &|i| format!("a{}", i / a_lines)),
        list(sums, &|i| format!("d{i}")),
    );
    (0..sums).for_each(|i| _ = writeln!(text, "    mov.b{word} d{i}, c;"));
    if name.starts_with("wgmma") {
        let untransposed = if element == 16 { ", 0" } else { "" };
        text += include_str!("share_b.ptx");
        _ = writeln!(
            text,
            "    wgmma.fence.sync.aligned;\n    {name} {d}, {a}, descriptor, 1, 1, 1{untransposed};"
        );
        text += "    wgmma.commit_group.sync.aligned;\n    wgmma.wait_group.sync.aligned 0;\n";
    } else {
        _ = writeln!(text, "    {name} {d}, {a}, {}, {d};", list(b_words, &|i| format!("b{i}")));
    }
    text + &format!("    @leads st.global.b{} [target], d0;", shape.sum.bits())
}
